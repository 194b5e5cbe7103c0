"""Products of arrays.

XᵀX has the square of X's condition number, so in floats a column with a mean of 10⁸ and a deviation of 1 would leave it
no digits. A long product with a small result is therefore added up without rounding, and goes on in decimals.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from derivations.compute.matrices.entries import (
    LARGEST_PRECISE,
    Entries,
    alike,
    finite,
    in_decimals,
    in_floats,
    is_float,
)

# 2¹³ products of two whole numbers of 20 bits add up to one of 53 bits, which a float holds.
_BITS, _BLOCK = 20, 1 << 13
_SLICES = 3
_MOST_EXACT_PRODUCTS = 20_000


def chained(factors: Sequence[Entries]) -> Entries:
    """The longest inner dimension is summed over first, so that X (XᵀX)⁻¹ Xᵀ y never has an N × N part."""
    chain = list(factors)

    def merit(place: int) -> tuple[int, int]:
        (rows, inner), columns = chain[place].shape[-2:], chain[place + 1].shape[-1]
        return inner, -rows * columns

    while len(chain) > 1:
        place = max(range(len(chain) - 1), key=merit)
        chain[place : place + 2] = [product(chain[place], chain[place + 1])]
    return chain[0]


def product(first: Entries, second: Entries) -> Entries:
    left, right = alike(first, second)
    if left.ndim == right.ndim == 2:
        if is_float(left) and max(len(left), right.shape[1]) <= LARGEST_PRECISE:
            return _without_rounding(finite(left), finite(right))
        if not is_float(left) and left.size * right.shape[1] > _MOST_EXACT_PRODUCTS:
            left, right = in_decimals(left), in_decimals(right)
    # One large product is many times as fast as a small one for each observation.
    elif right.ndim == 2:
        return (left.reshape(-1, len(right)) @ right).reshape(*left.shape[:-1], -1)
    elif left.ndim == 2:
        return product(right.swapaxes(-1, -2), left.T).swapaxes(-1, -2)
    return left @ right


def summed_products(left: Entries, right: Entries) -> Entries:
    """Σ_n A_n B_n, which is the product of the A_n side by side and the B_n one below another."""
    return product(left.swapaxes(0, 1).reshape(left.shape[1], -1), right.reshape(-1, right.shape[2]))


def total(array: Entries) -> Entries:
    """The sum of all entries, as a 1 × 1 array."""
    return product(array.reshape(1, -1), np.full((array.size, 1), 1.0 if is_float(array) else Fraction(1)))


def _without_rounding(left: Entries, right: Entries) -> Entries:
    """Each factor is cut into slices of short whole numbers, whose products floats hold exactly (Ozaki's scheme)."""
    rows, columns = len(left), right.shape[1]
    row_powers, column_powers = _powers(left.T), _powers(right)
    whole = np.zeros((_SLICES * rows, _SLICES * columns), dtype=object)
    for start in range(0, len(right), _BLOCK):
        block = slice(start, start + _BLOCK)
        exact = _slices(left.T[block], row_powers).T @ _slices(right[block], column_powers)
        whole += exact.astype(np.int64).astype(object)
    parts = whole.reshape(_SLICES, rows, _SLICES, columns)
    joined = sum(parts[i, :, j] << _BITS * (2 * _SLICES - 2 - i - j) for i, j in np.ndindex(_SLICES, _SLICES))
    row_units, column_units = (
        np.array([Decimal(2) ** (int(power) - _BITS * _SLICES) for power in powers])
        for powers in (row_powers, column_powers)
    )
    return np.asarray(np.outer(row_units, column_units) * joined)


def _powers(matrix: Entries) -> Entries:
    """For each column, the exponent of a power of 2 that exceeds its entries."""
    return np.frexp(np.maximum(matrix.max(axis=0), -matrix.min(axis=0)))[1]  # type: ignore[no-any-return]


def _slices(matrix: Entries, powers: Entries) -> Entries:
    rest = np.ldexp(in_floats(matrix), _BITS - powers)
    slices = np.empty((len(rest), _SLICES, rest.shape[1]))
    for place in range(_SLICES):
        slices[:, place] = leading = np.rint(rest)
        rest -= leading
        rest *= 1 << _BITS
    return slices.reshape(len(rest), -1)
