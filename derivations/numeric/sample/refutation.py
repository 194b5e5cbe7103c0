"""A counterexample, told in small readable numbers."""

from fractions import Fraction

from mpmath import nstr

from derivations.numeric.evaluate.arithmetic import Number, precise
from derivations.numeric.sample.comparison import Comparison
from derivations.numeric.sample.point import Point
from derivations.phrases import Phrase, words

Readable = int | float | str


class Refuted(Exception):
    def __init__(self, message: Phrase, counterexample: dict[str, Readable]) -> None:
        super().__init__(message)
        self.counterexample = counterexample


def readable(value: Number, digits: int = 6) -> Readable:
    """A number as JSON can hold it: an integer, a short float, or text if it is beyond the range of floats."""
    if isinstance(value, int | Fraction) and value.denominator == 1 and abs(value.numerator) < 10**40:
        return int(value)
    close = precise(60).context.convert(precise(60).number(value))
    if close and not 1e-300 < abs(close) < 1e300:
        return str(nstr(close, digits))
    return float(nstr(close, digits)) if digits <= 15 else str(nstr(close, digits))


def named_values(point: Point) -> dict[str, Readable]:
    sizes = point.space.sizes
    drawn = sorted(point.drawn.items(), key=lambda item: (item[0][0] not in sizes, bool(item[0][1]), item[0]))
    named = {key.replace("[]", "_") + ",".join(map(str, index)): readable(value) for (key, index), value in drawn}
    return named | point.indices


def listed(values: dict[str, Readable]) -> str:
    shown = [f"{name} = {value}" for name, value in values.items()]
    return ", ".join(shown if len(shown) <= 16 else [*shown[:15], "…"])


def refuted(point: Point, found: Comparison, key: str) -> Refuted:
    """The phrase gets the sides with enough digits to tell them apart."""
    for digits in (6, 10, 15, 30, 60):
        sides = {"left": readable(found.left, digits), "right": readable(found.right, digits)}
        if sides["left"] != sides["right"] or not found.order:
            break
    values, what = named_values(point), words(key, left=str(sides["left"]), right=str(sides["right"]))
    message = words("refuted.at", where=listed(values), what=what) if values else what
    return Refuted(message, values | {f"{side} side": value for side, value in sides.items()})


def not_proportional(point: Point, other: Point, here: tuple[Number, ...], there: tuple[Number, ...]) -> Refuted:
    values = named_values(point)
    changed = {name: value for name, value in named_values(other).items() if values.get(name) != value}
    a, b, c, d = map(readable, (*here, *there))
    message = words("refuted.ratio", a=str(a), b=str(b), here=listed(values), c=str(c), d=str(d), there=listed(changed))
    second = {f"second {name}": value for name, value in (changed | {"left side": c, "right side": d}).items()}
    return Refuted(message, values | {"left side": a, "right side": b} | second)
