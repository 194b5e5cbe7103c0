"""What every method works with."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec

from sympy import Indexed

from derivations.families.family import Categories
from derivations.families.model import Model
from derivations.inference.example import Example
from derivations.inference.naming import Naming
from derivations.inference.solution import Result

Tail = Callable[[Example], object]
_P = ParamSpec("_P")


class Desk:
    """One model, the symbols handed out for it so far, and what is left to do once there are data.

    A method sees no data. It leaves a tail instead: a function of an ``Example``, whose other arguments, such as the
    board's scope, are taken as they are at that moment.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.names = Naming(model)
        self._tails: list[Tail] = []

    @property
    def unknown_categories(self) -> Categories | None:
        """The range of k, if the unknown is a vector θ_k."""
        return self.model.categories if any(isinstance(u, Indexed) for u in self.model.unknowns) else None

    def later(self, tail: Callable[Concatenate[Example, _P], object], /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        self._tails.append(lambda example: tail(example, *args, **kwargs))

    def report(
        self, key: str, tail: Callable[Concatenate[Example, _P], Result], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> None:
        """A tail whose value is the result under the key."""
        self.later(lambda example: example.results.update({key: tail(example, *args, **kwargs)}))

    def state(self, key: str, result: Result) -> None:
        """A result that is the same for all data."""
        self.report(key, lambda _: result)

    def clear(self) -> tuple[Tail, ...]:
        """Hands over the tails that have been left so far."""
        tails, self._tails = tuple(self._tails), []
        return tails
