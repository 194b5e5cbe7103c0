"""A counterexample, told in small readable numbers."""

from fractions import Fraction
from typing import TypeAlias

from mpmath import nstr

from derivations.numeric.evaluate.arithmetic import Number, magnitude, precise
from derivations.numeric.evaluate.array import Array, entries_of, size_of, spelt_size
from derivations.numeric.linear.operations import spelt_out
from derivations.numeric.sample.comparison import Comparison
from derivations.numeric.sample.point import Point
from derivations.phrases import Phrase, words

Readable: TypeAlias = "int | float | str | list[Readable]"

_MOST_SHOWN = 6  # rows or columns of a matrix in a message


class Refuted(Exception):
    def __init__(self, message: Phrase, counterexample: dict[str, Readable]) -> None:
        super().__init__(message)
        self.counterexample = counterexample


def readable(value: Number, digits: int = 6) -> Readable:
    """A number as JSON can hold it: an integer, a short float, or text if it is beyond the range of floats.

    A matrix is a list of rows, and a vector a list of numbers.
    """
    if isinstance(value, Array):
        return _readable_matrix(value, digits)
    if isinstance(value, int | Fraction) and value.denominator == 1 and abs(value.numerator) < 10**40:
        return int(value)
    close = precise(60).context.convert(precise(60).number(value))
    if close and abs(magnitude(close)) > 990 and not 1e-300 < abs(close) < 1e300:
        return str(nstr(close, digits))
    return float(nstr(close, digits)) if digits <= 15 else str(nstr(close, digits))


def _readable_matrix(matrix: Array, digits: int) -> Readable:
    """What rounding has left of a 0 is shown as that, and 2.0 as 2."""
    largest = max(map(abs, entries_of(matrix)))

    def entry(number: Number) -> Readable:
        shown = readable(number if abs(number) * 10 ** (digits + 16) > largest else 0, digits)
        return int(shown) if isinstance(shown, float) and shown.is_integer() and abs(shown) < 1e6 else shown

    return [list(map(entry, row)) if len(row) > 1 else entry(row[0]) for row in matrix.rows]


def named_values(point: Point) -> dict[str, Readable]:
    sizes, matrices = point.space.sizes, point.space.matrices
    values = {place: value for place, value in point.drawn.items() if place[0] not in matrices.named}
    for place, matrix in matrices.holding(point.drawn).items():
        frame = point.frame(precise(30))
        values[place] = spelt_out(frame, point.space.program.compile(matrix).run(frame))
    # A size that the page does not name shows in the matrices themselves.
    shown = (place for place in values if not (place[0] in sizes and place[0].endswith("#")))
    places = sorted(shown, key=lambda place: (place[0] not in sizes, "[" in place[0], place))
    return {_name(*place): readable(values[place]) for place in places} | point.indices


def _name(key: str, index: tuple[int, ...]) -> str:
    return key.replace("[]", "_" if index else "") + ",".join(map(str, index))


def _shown(value: Readable) -> str:
    if not isinstance(value, list):
        return str(value)
    shown = list(map(_shown, value))
    return f"[{', '.join(shown if len(shown) <= _MOST_SHOWN else [*shown[: _MOST_SHOWN - 1], '…'])}]"


def listed(values: dict[str, Readable]) -> str:
    shown = [f"{name} = {_shown(value)}" for name, value in values.items()]
    return ", ".join(shown if len(shown) <= 16 else [*shown[:15], "…"])


def refuted(point: Point, found: Comparison, key: str) -> Refuted:
    """The phrase gets the sides with enough digits to tell them apart."""
    for digits in (6, 10, 15, 30, 60):
        sides = {"left": readable(found.left, digits), "right": readable(found.right, digits)}
        if sides["left"] != sides["right"] or not found.order:
            break
    values, what = named_values(point), words(key, left=_shown(sides["left"]), right=_shown(sides["right"]))
    if (left := size_of(found.left)) != (right := size_of(found.right)):
        what = words("refuted.shapes", left_size=spelt_size(left), right_size=spelt_size(right))
    message = words("refuted.at", where=listed(values), what=what) if values else what
    return Refuted(message, values | {f"{side} side": value for side, value in sides.items()})


def not_proportional(point: Point, other: Point, here: tuple[Number, ...], there: tuple[Number, ...]) -> Refuted:
    values = named_values(point)
    changed = {name: value for name, value in named_values(other).items() if values.get(name) != value}
    a, b, c, d = map(readable, (*here, *there))
    message = words("refuted.ratio", a=str(a), b=str(b), here=listed(values), c=str(c), d=str(d), there=listed(changed))
    second = {f"second {name}": value for name, value in (changed | {"left side": c, "right side": d}).items()}
    return Refuted(message, values | {"left side": a, "right side": b} | second)
