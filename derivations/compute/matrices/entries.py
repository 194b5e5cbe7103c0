"""Arrays of three kinds, from the finest to the coarsest: of fractions, of fifty-digit decimals, and of floats.

The last two axes are the rows and the columns. Only floats may have one more before those, for an index that runs.
"""

from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Float, Rational

from derivations.decimals import DIGITS, from_decimal

Entries = NDArray[Any]

LARGEST_PRECISE = 120  # rows or columns of a matrix that is worked on in decimals
_RESIDUE = Decimal(10) ** (6 - DIGITS)  # the share of its terms that rounding may leave of a sum that is 0


class UndefinedError(ArithmeticError):
    """A matrix has an entry that is not a real number, or is inverted and has no inverse."""


def from_numbers(numbers: Any) -> Entries:
    """From nested tuples of SymPy's numbers."""
    array = np.array(numbers, dtype=object)
    if all(number.is_Rational for number in array.flat):
        return _each(lambda number: Fraction(number.p, number.q), array)
    return _each(_decimal, array)


def as_number(entry: Fraction | Decimal | float) -> Expr:
    if isinstance(entry, Fraction):
        return Rational(entry.numerator, entry.denominator)
    if isinstance(entry, Decimal):
        return from_decimal(entry)
    return Float(finite(np.asarray(entry)).item(), DIGITS)


def is_exact(array: Entries) -> bool:
    return isinstance(array.flat[0], Fraction)


def is_float(array: Entries) -> bool:
    return bool(array.dtype != object)


def in_floats(array: Entries) -> Entries:
    return np.asarray(array, dtype=float)


def in_decimals(array: Entries) -> Entries:
    if is_exact(array):
        return _each(lambda entry: Decimal(entry.numerator) / entry.denominator, array)
    return _each(Decimal, finite(array)) if is_float(array) else array


def alike(*arrays: Entries) -> list[Entries]:
    """All in the kind of the coarsest."""
    if any(map(is_float, arrays)):
        return list(map(in_floats, arrays))
    return list(arrays if all(map(is_exact, arrays)) else map(in_decimals, arrays))


def finite(array: Entries) -> Entries:
    if is_float(array) and not np.isfinite(array).all():
        raise UndefinedError
    return array


def added(*terms: Entries) -> Entries:
    parts = alike(*terms)
    total: Entries = reduce(np.add, parts)
    if is_float(total) or is_exact(total):
        return total
    # Scaling would make a matrix of what is left of Σ x² - N x̄² for a constant column.
    largest: Any = reduce(np.maximum, map(abs, parts))
    return np.where(abs(total) < _RESIDUE * largest, np.array(Decimal(0)), total)


def scaled(first: Entries, second: Entries) -> Entries:
    """The product entry by entry, in which a single row or column stands for all."""
    return np.multiply(*alike(first, second))


def reciprocals(array: Entries) -> Entries:
    if not array.all():
        raise UndefinedError
    return 1 / array


def _decimal(number: Expr) -> Decimal:
    approximation = number.evalf(DIGITS)
    if not (approximation.is_Number and approximation.is_finite):
        raise UndefinedError
    return Decimal(str(approximation))


def _each(function: Any, array: Entries) -> Entries:
    return np.asarray(np.frompyfunc(function, 1, 1)(array), dtype=object)
