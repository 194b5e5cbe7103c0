"""What every method works with."""

from collections.abc import Callable, Collection
from typing import Concatenate, ParamSpec

from sympy import Expr, Indexed

from derivations.families.supports import Categories
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Result
from derivations.models.model import Model
from derivations.models.naming import Naming
from derivations.terms.symbols import owner

Evaluation = Callable[[Example], object]
_P = ParamSpec("_P")


class Analysis:
    """One model, the symbols handed out for it so far, and the results to evaluate once there are data.

    A method sees no data, so a model is derived once for all the variants of an exam. It reports a function of an
    ``Example`` instead, whose other arguments, such as the board's context, are taken as they are at that moment.
    ``tested`` are the unknowns that the null hypothesis fixes, whatever its numbers; it is empty if there is none.
    A ``concise`` analysis states what completing a square gives, as an exam's answer may, and does not derive it.
    Of one that is not ``shown`` only the results are read, so a mean may be judged in one step.
    """

    def __init__(self, model: Model, tested: Collection[Expr] = (), concise: bool = False, shown: bool = True) -> None:
        self.model, self.is_concise, self.is_shown = model, concise, shown
        self.tested = tuple(unknown for unknown in model.unknowns if owner(unknown) in tested)
        self.names = Naming(model)
        self._evaluations: list[Evaluation] = []

    @property
    def unknown_categories(self) -> Categories | None:
        """The range of k, if the unknown is a vector θ_k."""
        return self.model.categories if any(isinstance(u, Indexed) for u in self.model.unknowns) else None

    def later(
        self, evaluation: Callable[Concatenate[Example, _P], object], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> None:
        self._evaluations.append(lambda example: evaluation(example, *args, **kwargs))

    def report(
        self, key: str, evaluation: Callable[Concatenate[Example, _P], Result], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> None:
        """The evaluation gives the result under the key, such as ``mle``."""
        self.later(lambda example: example.results.update({key: evaluation(example, *args, **kwargs)}))

    def state(self, key: str, result: Result) -> None:
        """A result that is the same for all data."""
        self.report(key, lambda _: result)

    def clear(self) -> tuple[Evaluation, ...]:
        """Hands over the evaluations that have been reported so far."""
        evaluations, self._evaluations = tuple(self._evaluations), []
        return evaluations
