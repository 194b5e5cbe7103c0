"""Which of two values is the greater, as far as rounding error lets anyone tell."""

import math
from collections.abc import Callable

from msgspec import Struct

from derivations.numeric.evaluate.arithmetic import Arithmetic, Exact, Number, magnitude, pessimistic, precise
from derivations.numeric.evaluate.frame import Effort
from derivations.numeric.evaluate.obstacles import Inexact, Undecided, Undefined
from derivations.phrases import words

Sides = Callable[[Arithmetic, Effort], tuple[Number, Number]]

_MOST_DIGITS = 700
_LOST_IN_ROUNDING = words("undefined.swamped")


class Comparison(Struct, frozen=True):
    """``order`` is the sign of left - right."""

    left: Number
    right: Number
    order: int


def compare_exactly(read: Sides, exact: Exact) -> Comparison | None:
    """The comparison of two fractions, or None if the values are not fractions of a workable size."""
    try:
        left, right = read(exact, Effort.QUICK)
    except (Inexact, Undecided):
        return None
    return Comparison(left, right, (left > right) - (left < right))


def compare(read: Sides, digits: int = 30) -> Comparison:
    """Agreement at one precision counts, but a difference only if it is found again at twice that precision, and
    is a thousand times the bound on its rounding error there.

    Raises ``Undefined`` if the two precisions settle nothing.
    """
    tolerance = 10.0 ** (8 - digits)
    rough = read(precise(digits), Effort.QUICK)
    if _agree(rough, tolerance):
        return Comparison(*rough, 0)
    left, right = fine = read(precise(2 * digits), Effort.QUICK)
    gap, noise = abs(left - right), _distance(fine, rough)
    # What is left of a zero shrinks with the precision.
    if _agree(fine, tolerance) or gap <= 1e-20 * noise < 1e-30:
        return Comparison(left, right, 0)
    # Two precisions can both cancel to 0, as they do in 1 - 1/(1 + e⁻²⁰⁰).
    if gap > 1000 * max(noise, error := _rounding_error(read, fine, 2 * digits)):
        return Comparison(left, right, 1 if left > right else -1)
    if gap > 1000 * error or 2 * digits > _MOST_DIGITS:
        raise Undefined(_LOST_IN_ROUNDING)
    return compare(read, min(4 * digits, _MOST_DIGITS))


def _rounding_error(read: Sides, sides: tuple[Number, Number], digits: int) -> Number:
    try:
        return _distance(sides, read(pessimistic(digits), Effort.QUICK))
    except Undefined:
        return math.inf


def compare_approximately(read: Sides, effort: Effort) -> Comparison:
    """The same for values that come from integrals or series, where a difference must be found on two grids."""
    rough = read(precise(30), effort)
    if _agree(rough, 1e-8):
        return Comparison(*rough, 0)
    left, right = fine = read(precise(30), Effort.PERTURBED)
    gap, size, noise = abs(left - right), max(abs(left), abs(right)), _distance(fine, rough)
    # An integral that cancels, as the mean of a score does, leaves nothing but its error.
    are_zero = not (left and right) or all(abs(a) <= 10 * abs(a - b) for a, b in zip(fine, rough, strict=True))
    if _agree(fine, 1e-8) or (gap <= 10 * noise and noise < (1e-7 if are_zero else 1e-6 * size)):
        return Comparison(left, right, 0)
    if gap > 1000 * noise and gap > 1e-7 * size:
        return Comparison(left, right, 1 if left > right else -1)
    if effort is Effort.QUICK:
        return compare_approximately(read, Effort.SEARCHING)
    raise Undefined(_LOST_IN_ROUNDING)


def compare_closely(read: Sides) -> Comparison:
    """For an integral or series against a threshold: a tie is declared only within the error of the two grids."""
    rough = read(precise(30), Effort.SEARCHING)
    left, right = fine = read(precise(40), Effort.PERTURBED)
    noise = _distance(fine, rough)
    if abs(left - right) > 10 * noise:
        return Comparison(left, right, 1 if left > right else -1)
    if noise > 1e-7 * (max(abs(left), abs(right)) if right else 1):
        raise Undefined(_LOST_IN_ROUNDING)
    return Comparison(left, right, 0)


def _agree(sides: tuple[Number, Number], tolerance: float) -> bool:
    left, right = sides
    gap = left - right
    # Sides that agree mostly do so by a wide margin, which their powers of two show.
    if not gap or magnitude(gap) - magnitude(left) < math.frexp(tolerance)[1] - 3 < -3:
        return True
    return bool(abs(gap) <= tolerance * max(abs(left), abs(right)))


def _distance(sides: tuple[Number, Number], others: tuple[Number, Number]) -> Number:
    return abs(sides[0] - others[0]) + abs(sides[1] - others[1])
