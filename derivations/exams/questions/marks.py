"""A mark scheme: a part's points, shared among the steps that carry marks."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import count


def shares(points: Fraction, steps: int) -> list[Fraction]:
    """Round marks that add up to the points. Later steps get what is over, and the last any odd fraction."""
    if not points:
        return [points] * steps
    unit = next(unit for unit in _units() if points // unit >= steps)
    each, over = divmod(points // unit, steps)
    marks = [unit * (each + (position >= steps - over)) for position in range(steps)]
    return [*marks[:-1], points - sum(marks[:-1])]


def written(points: Fraction) -> str:
    """0.25, or 4/3 where no decimal is exact."""
    has_decimal = 10**6 % points.denominator == 0
    return f"{Decimal(points.numerator) / points.denominator:f}" if has_decimal else str(points)


def _units() -> Iterator[Fraction]:
    for power in count():
        yield from (Fraction(1, parts * 10**power) for parts in (1, 2, 4))
