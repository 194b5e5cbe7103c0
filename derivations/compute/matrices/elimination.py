"""Inverses and determinants. A matrix that is not exact is singular if it is so to within rounding, after scaling."""

from decimal import Decimal
from math import prod

import numpy as np
from sympy import Expr, Float, S, exp

from derivations.compute.matrices.entries import (
    LARGEST_PRECISE,
    Entries,
    UndefinedError,
    as_number,
    finite,
    in_decimals,
    in_floats,
    is_exact,
    is_float,
)
from derivations.decimals import DIGITS

_LARGEST_EXACT = 10  # rows; beyond that, the fractions are too long to read
# Collinear columns that were rounded to floats leave a pivot of 10⁻³² in XᵀX, and more once they are centred.
_LEAST_PIVOT = Decimal("1e-22")
_SWEEPS = 12  # of scaling, each of which halves the imbalance in the exponents


def inverse(matrix: Entries) -> Entries:
    if matrix.ndim > 2:
        try:
            return np.linalg.inv(matrix)
        except np.linalg.LinAlgError:
            raise UndefinedError from None
    rows, balanced, columns = _balanced(matrix)
    if is_float(balanced):
        found = np.linalg.inv(balanced) if _has_full_rank(balanced) else None
    else:
        found = _gauss_jordan(balanced)[1]
    if found is None:
        raise UndefinedError
    return found * np.outer(columns, rows)  # type: ignore[no-any-return]


def determinant(matrix: Entries) -> Expr:
    rows, balanced, columns = _balanced(matrix)
    if not is_float(balanced):
        size, _ = _gauss_jordan(balanced)
        return as_number(size / prod(rows) / prod(columns)) if size else S.Zero
    if not _has_full_rank(balanced):
        return S.Zero
    sign, logarithm = np.linalg.slogdet(balanced)
    return int(sign) * exp(Float(logarithm - np.log(rows).sum() - np.log(columns).sum(), DIGITS))


def product_of(diagonal: Entries) -> Expr:
    """The determinant of a diagonal matrix."""
    if not is_float(diagonal):
        return as_number(prod(diagonal.flat))
    if not finite(diagonal).all():
        return S.Zero
    return int(np.sign(diagonal).prod()) * exp(Float(np.log(abs(diagonal)).sum(), DIGITS))


def _balanced(matrix: Entries) -> tuple[Entries, Entries, Entries]:
    """Factors for the rows and columns that bring the largest entry of each near 1 (Ruiz), and between them the result.

    All are in the kind of number that suits the size.
    """
    if is_exact(matrix) and len(matrix) <= _LARGEST_EXACT:
        ones = np.ones(len(matrix), dtype=object)
        return ones, matrix, ones
    if len(matrix) <= LARGEST_PRECISE:
        matrix, base = in_decimals(matrix), np.array(Decimal(10))
        sizes = np.array([[entry.adjusted() if entry else -np.inf for entry in row] for row in matrix])
    else:
        matrix, base = finite(in_floats(matrix)), np.array(2.0)
        sizes = np.log2(abs(matrix))
    down, across = np.zeros(len(matrix)), np.zeros(len(matrix))
    for _ in range(_SWEEPS):
        now = sizes + down[:, None] + across
        down -= np.nan_to_num(now.max(axis=1), neginf=0) / 2
        across -= np.nan_to_num(now.max(axis=0), neginf=0) / 2
    rows, columns = (base ** np.rint(powers).astype(int).astype(base.dtype) for powers in (down, across))
    return rows, matrix * np.outer(rows, columns), columns


def _has_full_rank(matrix: Entries) -> bool:
    return bool(np.linalg.matrix_rank(matrix, hermitian=np.array_equal(matrix, matrix.T)) == len(matrix))


def _gauss_jordan(matrix: Entries) -> tuple[Decimal, Entries | None]:
    """The determinant and the inverse, by exchange steps. The pivot is the largest entry left, which shows the rank."""
    table, least = matrix.copy(), 0 if is_exact(matrix) else _LEAST_PIVOT
    rows, columns, size = np.arange(len(table)), np.arange(len(table)), 1 + 0 * table[0, 0]
    for k in range(len(table)):
        i, j = (k + int(place) for place in np.unravel_index(abs(table[k:, k:]).argmax(), table[k:, k:].shape))
        table[[k, i]], rows[[k, i]] = table[[i, k]], rows[[i, k]]
        table[:, [k, j]], columns[[k, j]] = table[:, [j, k]], columns[[j, k]]
        if abs(pivot := table[k, k]) <= least:
            return 0 * size, None
        size *= pivot if (i == k) == (j == k) else -pivot
        row, column = table[k] / pivot, table[:, k].copy()
        table -= np.outer(column, row)
        table[k], table[:, k] = row, -column / pivot
        table[k, k] = 1 / pivot
    return size, table[np.ix_(columns.argsort(), rows.argsort())]
