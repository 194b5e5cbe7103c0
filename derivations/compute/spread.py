"""How closely the data pin a number down, which says how many of its digits are worth showing."""

import math
from collections.abc import Mapping

from sympy import Expr, Float

from derivations.compute.calculator import Calculator
from derivations.compute.digits import MOST_DIGITS, SIGNIFICANT_DIGITS
from derivations.decimals import DIGITS
from derivations.errors import OutOfReachError
from derivations.terms.binding import substitute
from derivations.terms.context import Value
from derivations.terms.domain import Domain

_SAMPLE = 20  # observations that are looked at


def spread_about(
    logarithm: Expr, centres: Mapping[Expr, Expr], unknown: Expr, domain: Domain, calculator: Calculator
) -> float | None:
    """The power of ten by which an unknown can leave its centre before a log density changes by 1/2.

    For a normal density that is its deviation, rounded down. It is None if the usual digits are enough for it.
    """
    try:
        numbers = {name: calculator.number(centre) for name, centre in centres.items()}
        point = {name: Float(number.evalf(DIGITS), DIGITS) for name, number in numbers.items() if number is not None}
        if len(point) < len(centres) or not 1e-290 < abs(centre := point[unknown]) < 1e290:
            return None
        lower, upper = calculator.ends(domain.substituted(point))

        def height(step: float) -> Expr | None:
            return calculator.number(substitute(logarithm, {**point, unknown: centre + step}))

        if (top := height(0)) is None:
            return None
        for digits in range(SIGNIFICANT_DIGITS, MOST_DIGITS + 1):
            step = 10.0 ** (math.floor(math.log10(abs(centre))) + 2 - digits)
            heights = (height(side) for side in (step, -step) if lower < centre + side < upper)
            if any(other is not None and abs(other - top) <= 0.5 for other in heights):
                return step if digits > SIGNIFICANT_DIGITS else None
    except OutOfReachError:
        return None
    return step


def spreads_of_means(rows: Value, vector: Value) -> list[float | None]:
    """``spread_of_mean`` for each entry of a vector that is as long as an observation. Otherwise there are none."""
    if not (isinstance(rows, tuple) and isinstance(rows[0], tuple)) or len(vector) != len(rows[0]):
        return []
    if isinstance(vector[0], tuple):
        return []
    some = [rows[n] for n in range(0, len(rows), len(rows) // _SAMPLE + 1)]
    spreads = map(spread_of_mean, zip(*some, strict=True), vector)
    return [spread and spread * math.sqrt(len(some) / len(rows)) for spread in spreads]


def spread_of_mean(rows: Value, number: Expr) -> float | None:
    """Roughly the standard error of the data's mean, for a number that lies among them and far from 0."""
    if not isinstance(rows, tuple) or isinstance(rows[0], tuple):
        return None
    some = [float(rows[n]) for n in range(0, len(rows), len(rows) // _SAMPLE + 1)]
    width = max(some) - min(some)
    is_among = min(some) - width <= float(number) <= max(some) + width and 0 < width < abs(float(number))
    return width / math.sqrt(len(rows)) if is_among else None
