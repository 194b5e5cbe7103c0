"""How a result about a distribution is boxed, and evaluated at the true parameters."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from sympy import Basic, Expr, Integer

from derivations.errors import OutOfReachError
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.core.worked import is_numerical
from derivations.inference.distributions.law import supposed
from derivations.inference.distributions.means import NoMeanError
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.context import Context, Value

Evaluation = Callable[[Example], Result]


class Boxed(Struct, frozen=True):
    """``name = formula``, if the conditions hold."""

    name: Expr
    formula: Expr
    conditions: tuple[Basic, ...]
    context: Context
    label: str

    def general(self, example: Example) -> Quantity:
        return example.general(self.formula, self.context, self.conditions)

    def __call__(self, example: Example, further: Mapping[Expr, Value] | None = None) -> Quantity:
        """Its value at the truth, and at any further values."""
        view = at_truth(example, further)
        if view is None or depends(self.formula, example.problem.model.index):
            return self.general(example)
        return view.work(self.name, self.formula, self.context, self.label, self.conditions)


def at_truth(example: Example, further: Mapping[Expr, Value] | None = None) -> Example | None:
    """None unless the truth is given, or nothing is unknown."""
    model, truth = example.problem.model, example.problem.truth
    if model.unknowns and not truth:
        return None
    lengths = [Integer(len(value)) for value in truth.values() if isinstance(value, tuple)]
    sizes = {model.categories.size: lengths[0]} if model.categories and lengths else {}
    view = example.given({**sizes, **truth, **(further or {})})
    view.has_numbers = True
    return view


def boxed(board: Board, name: Expr, formula: Expr, conditions: Sequence[Basic], label: str) -> Boxed:
    """An integral that is left is not worth a box."""
    if not is_numerical(formula):
        with supposed(board, conditions):
            board.result({name: formula}, provided=conditions)
    elif conditions:
        board.say("average.finite_if", conditions=tuple(conditions))
    return Boxed(name, formula, tuple(conditions), board.context, label)


def or_blank(
    board: Board, derive: Callable[[], Evaluation], blank: Callable[[Quantity], Result] | None = None
) -> Evaluation:
    """The evaluation of one result among several. If it is not derived, the others still are."""
    parts, context, refused = list(board.parts), board.context, []
    try:
        return derive()
    except NoMeanError as absent:
        quantity = Quantity(note=words("mean.absent", why=str(absent)))
    except OutOfReachError as obstacle:
        if isinstance(obstacle, UnverifiedStepError):
            board.parts[:], refused = parts, [obstacle]
        board.context = context
        board.parts.append(why := words("board.out_of_reach", why=str(obstacle)))
        quantity = Quantity(closed_form=False, note=why)

    def evaluation(example: Example) -> Result:
        example.refused += refused  # lecture notes are not built with such a gap
        return blank(quantity) if blank else quantity

    return evaluation


def among_moments(example: Example, key: str, evaluation: Evaluation) -> None:
    """Several topics share the result ``moments``."""
    others = example.results.get("moments")
    example.results["moments"] = {**(others if isinstance(others, Mapping) else {}), key: evaluation(example)}
