"""Seeded random numbers that are short to write."""

import math
from fractions import Fraction
from functools import lru_cache
from random import Random

from derivations.numeric.evaluate.arithmetic import Number
from derivations.numeric.evaluate.frame import Index

_PLAIN_ENTRIES = (1, 2, 0, -1, 1, 2, 3, -2)
_PLAIN_NUMBERS = (2, 3)


@lru_cache(maxsize=1 << 14)
def chances(number: int, key: str, index: Index) -> tuple[float, ...]:
    """Random numbers that depend on the variable alone, so that neighbouring claims meet the same points."""
    random = Random(f"{number} {key} {index}")
    return tuple(random.random() for _ in range(8))


def plain_numbers(is_entry: bool, lower: Number, upper: Number) -> list[int]:
    next_above = [] if lower == -math.inf else [math.floor(lower) + 1]
    choices = (_PLAIN_ENTRIES if is_entry else _PLAIN_NUMBERS, next_above)
    return next(filter(None, ([x for x in numbers if lower < x < upper] for numbers in choices)), [])


def random_integer(chance: float, lower: Number, upper: Number, spread: float) -> int:
    """For a range that is endless on at least one side."""
    reach = max(3, round(1.5 * spread))
    if lower == -math.inf and upper == math.inf:
        return math.floor((2 * chance - 1) * reach)
    # Counts of zero leave much undefined, so they are rare unless the spread is small.
    step = math.floor(chance * reach + (0.8 if spread > 1 else 0))
    return int(lower + step if upper == math.inf else upper - step)


@lru_cache(maxsize=1 << 14)
def random_decimal(
    chance: float, least: Number, most: Number, spread: float, number: int, attempt: int
) -> Fraction | None:
    """A decimal with few digits, and with more at each attempt; None if it is too round, or rounds out of range."""
    lower, upper = float(least), float(most)
    if upper - lower < math.inf:
        width = upper - lower
        value = lower + width * (0.04 + 0.92 * chance)
    elif lower == -math.inf and upper == math.inf:
        # In some points all free values have one sign.
        width, value = spread, spread * (chance - (0.3, 0.5, 0.5, 0.0, 1.0)[number % 5])
    else:
        width, step = spread, spread * chance + min(0.3, spread / 4)
        value = lower + step if upper == math.inf else upper - step
    scale = 10 ** (2 + attempt // 2 - math.floor(math.log10(min(width, 9))))
    decimal = Fraction(round(value / (1 / scale)), scale)
    return decimal if least < decimal < most and decimal.denominator > 2 else None
