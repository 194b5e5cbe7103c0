"""Whether a vector or a matrix of numbers, as a student types it, is the key's."""

from functools import partial

from sympy import ImmutableMatrix

from derivations.exams.key import record
from derivations.exams.marking.entries import Typed
from derivations.exams.marking.matrices import Grid, readings, transposed
from derivations.exams.marking.numbers import all_right, is_the_number, number_in, value_of
from derivations.exams.marking.sentences import DoubtError
from derivations.phrases import words
from derivations.terms.context import Value


def is_the_array(typed: Typed, key: record.Array, tolerance: float) -> bool:
    """Each entry is marked as a number is. A side that is no single matrix, such as A⁻¹b, is working."""
    rows = key.rows if typed.power == 1 else _inverse(key)
    *steps, result = (_fitted(side, key) for side in typed.sides)
    if result is None:
        raise DoubtError(words("doubt.no_matrix"))
    if _shape(result) != _shape(rows):
        found, wanted = (" × ".join(map(str, _shape(grid))) for grid in (result, rows))
        raise DoubtError(words("doubt.size", found=found, wanted=wanted))
    grids = [grid for grid in (*steps, result) if grid]
    if any(_shape(grid) != _shape(rows) for grid in grids):
        raise DoubtError(words("doubt.sides"))
    return all_right(
        partial(is_the_number, Typed(tuple(grid[i][j] for grid in grids)), number, tolerance, True)
        for i, row in enumerate(rows)
        for j, number in enumerate(row)
    )


def array_in(typed: Typed, key: record.Array) -> Value:
    """The last side of the answer, as a vector or a matrix like the key's."""
    grid = _fitted(typed.sides[-1], key)
    if grid is None or _shape(grid) != _shape(key.rows):
        raise DoubtError(words("doubt.no_matrix"))
    matrix = ImmutableMatrix([list(map(number_in, row)) for row in grid])
    if typed.power != 1:
        if not matrix.is_square or matrix.det() == 0:
            raise DoubtError(words("doubt.no_matrix"))
        matrix = matrix.inv()
    return tuple(matrix) if key.is_vector else tuple(map(tuple, matrix.tolist()))


def _fitted(side: str, key: record.Array) -> Grid | None:
    """The reading that has the key's size, or else the usual one. A vector may lie or stand."""
    wanted = _shape(key.rows)
    grids = [transposed(grid) if key.is_vector and not grid[1:] else grid for grid in readings(side, wanted[0])]
    if wanted == (1, 1) and not grids:
        return [[side.strip("[]")]]
    return min(grids, key=lambda grid: _shape(grid) != wanted, default=None)


def _shape(rows: Grid | list[list[record.Number]]) -> tuple[int, int]:
    return len(rows), len(rows[0])


def _inverse(key: record.Array) -> list[list[record.Number]]:
    """The precision for a covariance, or the other way round."""
    values = [[value_of(number.exact, number.value) for number in row] for row in key.rows]
    is_exact = all(is_exact for row in values for _, is_exact in row)
    matrix = ImmutableMatrix([[value for value, _ in row] for row in values])
    if not matrix.is_square or matrix.det() == 0:
        raise DoubtError(words("doubt.labels", labels=key.label))
    return [
        [record.Number(label=key.label, exact=str(value) if is_exact else None, value=float(value)) for value in row]
        for row in matrix.inv().tolist()
    ]
