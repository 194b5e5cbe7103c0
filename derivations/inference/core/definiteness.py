"""Checks that the numbers given for a covariance, a precision or a scale are symmetric and positive definite."""

from fractions import Fraction
from itertools import combinations
from typing import Any

from derivations.columns import Rows, column_of
from derivations.compute.digits import typed
from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix

_ROUNDING = 1e-12  # relative; a matrix that a program has inverted is seldom symmetric to the last digit


def structured(numbers: tuple[Any, ...], matrix: Matrix, name: Phrase | str, levels: int) -> tuple[Value, ...]:
    """The numbers of a matrix, or of one for each observation, with any rounding error in its symmetry taken out."""
    if not matrix.structure.is_definite:
        return numbers
    if levels > 2:
        return tuple(
            structured(each, matrix, words("size.numbered", name=name, n=n), 2) for n, each in enumerate(numbers, 1)
        )
    symmetric, is_definite = _in_floats(numbers, name) if isinstance(numbers, Rows) else _exactly(numbers, name)
    if not is_definite:
        raise InputError(words("size.not_definite", name=name))
    return symmetric


def require_positive(numbers: tuple[Value, ...], name: Phrase | str) -> None:
    """For the diagonal of a covariance."""
    if (least := column_of(numbers).floats.min()) <= 0:
        raise InputError(words("size.not_positive", name=name, entry=f"{least:g}"))


def _exactly(rows: tuple[Any, ...], name: Phrase | str) -> tuple[tuple[Value, ...], bool]:
    """A symmetric matrix is positive definite if elimination meets only positive pivots."""
    left = [[Fraction(str(entry if entry.is_Rational else entry.evalf(50))) for entry in row] for row in rows]
    for i, j in combinations(range(len(rows)), 2):
        if (left[i][j] - left[j][i]) ** 2 > Fraction(_ROUNDING) ** 2 * abs(left[i][i] * left[j][j]):
            raise _asymmetry(rows, i, j, name)
    while left and left[0][0] > 0:
        (pivot, *top), *below = left
        left = [[entry - row[0] * above / pivot for entry, above in zip(row[1:], top, strict=True)] for row in below]
    places = range(len(rows))
    return tuple(tuple(rows[min(i, j)][max(i, j)] for j in places) for i in places), not left


def _in_floats(rows: Rows, name: Phrase | str) -> tuple[Rows, bool]:
    import numpy as np

    floats, scales = rows.floats, np.sqrt(abs(rows.floats.diagonal()))
    for i, j in np.argwhere(abs(floats - floats.T) > _ROUNDING * np.outer(scales, scales)):
        raise _asymmetry(rows, int(i), int(j), name)
    symmetric = np.triu(floats) + np.triu(floats, 1).T
    least = np.linalg.eigvalsh(symmetric / np.outer(scales, scales))[0] if scales.all() else 0
    return Rows(symmetric), bool(least > len(rows) * np.finfo(float).eps)


def _asymmetry(rows: tuple[Any, ...], i: int, j: int, name: Phrase | str) -> InputError:
    entries = {"above": typed(rows[i][j]), "below": typed(rows[j][i])}
    return InputError(words("size.not_symmetric", name=name, i=i + 1, j=j + 1, **entries))
