"""Newton's method on the gradient and the Hessian that have been derived for a concave function."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from operator import mul

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Expr, Float, S, Symbol, Tuple, expand_mul

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.decimals import DIGITS
from derivations.errors import OutOfReachError
from derivations.inference.core.board import Board, Reason
from derivations.inference.core.example import Example, found_as, with_value
from derivations.inference.core.solution import Quantity
from derivations.inference.core.worked_matrices import as_rows, in_decimals, is_printable
from derivations.inference.estimation.separation import rises_for_ever
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Blocks, Determinant, Dot, Inverse, Matrix, is_number
from derivations.terms.symbols import Name, name_of, owner, vector
from derivations.terms.unfolding import unfold

Point = tuple[Expr, ...]  # the entries of all the unknowns, one after another

_MOST_STEPS, _MOST_HALVINGS = 200, 60
_USUAL_STEPS = 10  # after which it is asked whether there is a maximum at all
_SHOWN_STEPS = 3
_SHORT = 1e-6  # a step, against the way so far, after which the next would be lost in rounding
_LEVEL = 1e-9  # a fall in height, against its size, that may be rounding error
_NOISE = 1e-12  # in a step or an entry, against the width of the peak


class Ascent(Struct, frozen=True):
    """``hats`` takes each unknown, a number or a vector, to the name of its estimate.

    The formulas are plain, in the unknowns and in names that ``context`` defines. With several unknowns the gradient
    and the Hessian are ``Blocks``, in the order of ``hats``.
    """

    hats: Mapping[Expr, Expr]
    height: Expr
    gradient: Expr
    hessian: Expr
    context: Context

    @property
    def step(self) -> Expr:
        return -Dot(Inverse(self.hessian), self.gradient)


class _NoMaximumError(Exception):
    def __init__(self, why: Phrase) -> None:
        self.why = why


def climb(example: Example, ascent: Ascent, label: Reason) -> dict[str, Quantity]:
    """The estimate of each unknown by its name, which later results may use. Without a maximum, a note says why."""
    blank, hats = Quantity(closed_form=False), tuple(ascent.hats.values())
    why = words("example.needs_data")
    try:
        if example.problem.has_data:
            return _worked(example, _Hill(example, ascent), label)
    except _NoMaximumError as error:
        why = error.why
    except MissingValueError as missing:
        why = words("example.needs", name=hats, variable=missing.variable)
    except OutOfReachError as obstacle:
        why = words("example.out_of_reach", name=hats, why=str(obstacle))
    return dict.fromkeys(map(name_of, ascent.hats), example.without_value(blank, why))


class _Hill:
    """The function for the data."""

    def __init__(self, example: Example, ascent: Ascent) -> None:
        self.ascent, self._model = ascent, example.problem.model
        self.context = example.board(ascent.context).context
        self._sizes = [Calculator(self.context).shape(unknown)[0] for unknown in ascent.hats]
        self.origin: Point = (Float(0, DIGITS),) * sum(self._sizes)

    def split(self, point: Sequence[Expr]) -> list[Value]:
        entries = iter(point)
        parts = zip(self.ascent.hats, self._sizes, strict=True)
        return [next(entries) if is_number(unknown) else tuple(islice(entries, size)) for unknown, size in parts]

    def at(self, point: Point) -> Context:
        return self.context.fixing(dict(zip(map(owner, self.ascent.hats), self.split(point), strict=True)))

    def path(self) -> list[tuple[Point, Expr]]:
        """Each iterate, with the share of Newton's step that led to it. The last is the maximum."""
        start, hats = Calculator(self.at(self.origin)), tuple(self.ascent.hats.values())
        if start(Determinant(self.ascent.hessian)) == 0:
            raise _NoMaximumError(words("ascent.collinear", name=hats))
        curvature = as_rows(start.entries(self.ascent.hessian) or ())
        path, height = [(self.origin, S.One)], start.number(self.ascent.height)
        while len(path) <= _MOST_STEPS and height is not None:
            if len(path) == _USUAL_STEPS:
                self._require_maximum()
            point = path[-1][0]
            if (step := Calculator(self.at(point)).entries(self.ascent.step)) is None:
                break
            if self._length(step, curvature) <= _SHORT * self._length(point, curvature) + _NOISE:
                return [*path, (_moved(point, step, S.One), S.One)]
            share, height = self._rise(point, step, height)
            path.append((_moved(point, step, share), share))
        self._require_maximum()
        raise OutOfReachError(words("ascent.no_convergence"))

    def errors(self, point: Point) -> list[float]:
        """The width of the peak in each entry."""
        covariance = Calculator(self.at(point)).array(Inverse(-self.ascent.hessian))
        if covariance is None or min(covariance.diagonal()) <= 0:
            raise OutOfReachError(words("ascent.no_convergence"))
        return [math.sqrt(variance) for variance in covariance.diagonal()]

    def _rise(self, point: Point, step: Point, height: Expr) -> tuple[Expr, Expr | None]:
        """The first of 1, 1/2, 1/4, ... of the step that does not lead down, and the height there."""
        for share in (S.Half**halvings for halvings in range(_MOST_HALVINGS)):
            there = Calculator(self.at(_moved(point, step, share))).number(self.ascent.height)
            if there is not None and there > (height - _LEVEL * abs(height) if share == 1 else height):
                return share, there
        return S.Zero, None

    @staticmethod
    def _length(way: Point, curvature: Sequence[Value]) -> float:
        """By the curvature at the start. The curvature on the way to infinity fades, and makes any step seem short."""
        rows = zip(way, curvature, strict=True)
        return math.sqrt(abs(sum(x * sum(map(mul, row, way)) for x, row in rows)))

    def _require_maximum(self) -> None:
        """A term without the observations comes from a prior, and holds its unknowns back."""
        model, hats = self._model, tuple(self.ascent.hats.values())
        terms = Add.make_args(expand_mul(unfold(self.ascent.height, self.context), deep=False))
        priors = Tuple(*(term for term in terms if not depends(term, model.size)))
        free = [unknown for unknown in self.ascent.hats if not depends(priors, unknown)]
        if free and rises_for_ever(model, free, Calculator(self.context)):
            is_of_counts = model.observation.support.upper.is_infinite
            raise _NoMaximumError(words("ascent.zeros_apart" if is_of_counts else "ascent.separable", name=hats))


def _moved(point: Point, step: Point, share: Expr) -> Point:
    return tuple(Float(x + share * change, DIGITS) for x, change in zip(point, step, strict=True))


def _worked(example: Example, hill: _Hill, label: Reason) -> dict[str, Quantity]:
    ascent, path = hill.ascent, hill.path()
    errors = hill.errors(path[-1][0])
    points = [tuple(x if abs(x) > _NOISE * e else Float(0) for x, e in zip(p, errors, strict=True)) for p, _ in path]
    is_short = is_printable(len(errors), 1)
    board = Board(hill.context, ())
    board.say("ascent.start" if is_short else "ascent.unprinted", name=tuple(ascent.hats.values()), steps=len(path) - 1)
    for count in range(1, min(_SHOWN_STEPS + 1, len(path) - 1) if is_short else 0):
        share = path[count][1]
        reason = words("ascent.step" if share == 1 else "ascent.halved", share=share)
        shown = _confirmed(example, hill, points[count - 1], share, points[count], ())
        _write(board, hill, [_iterate(unknown, count) for unknown in ascent.hats], points[count], shown, reason)
    shown = _confirmed(example, hill, points[-1], S.One, points[-1], errors)
    if is_short:
        board.say("ascent.end", steps=len(path) - 1)
        _write(board, hill, list(ascent.hats.values()), points[-1], shown, label)
    example.board(ascent.context).parts.extend(board.parts)
    found = {}
    for (unknown, hat), value in zip(ascent.hats.items(), hill.split(points[-1]), strict=True):
        example.found_by_search(hat, value)
        found[name_of(unknown)] = with_value(Quantity(closed_form=False), value)
    return found


def _confirmed(
    example: Example, hill: _Hill, start: Point, share: Expr, end: Point, errors: Sequence[float]
) -> list[Expr]:
    """The digits of the end, once the judge has found that Newton's step from the start leads to them.

    A point that the step leaves where it is has a gradient of 0.
    """
    board = example.board(hill.ascent.context)
    board.context = hill.at(start)
    following = Blocks(*([unknown] for unknown in hill.ascent.hats)) + share * hill.ascent.step
    shown = in_decimals(following, end, board.context, errors)
    board.judged(Claim(following, Sign.ABOUT, shown), "ascent.step")
    return [row[0] for row in shown.args]


def _write(board: Board, hill: _Hill, names: Sequence[Expr], point: Point, digits: list[Expr], label: Reason) -> None:
    for name, value, shown in zip(names, hill.split(point), hill.split(digits), strict=True):
        board.context = board.context.fixing({owner(name): value}).assume(found_as(name, value))
        board.claim(name, Sign.ABOUT, shown if is_number(name) else Blocks(*([entry] for entry in shown)), label)


def _iterate(unknown: Expr, count: int) -> Expr:
    spelling = str(replace(Name.of(name_of(unknown)), superscript=f"({count})"))
    return unknown.named(vector(spelling)) if isinstance(unknown, Matrix) else Symbol(spelling)
