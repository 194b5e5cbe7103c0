"""A matrix of numbers. One that is 1 × 1 is never held as such: it is its number."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from derivations.numeric.evaluate.arithmetic import Number
from derivations.numeric.evaluate.obstacles import Undefined
from derivations.phrases import words

Value: TypeAlias = Any  # a number, an Array or a Large
Size: TypeAlias = tuple[int, int]  # rows and columns
Grid: TypeAlias = Sequence[Sequence[Number]]


class Array:
    """The rows of a matrix, in the numbers of one arithmetic. They are never changed."""

    __slots__ = ("rows", "size")

    def __init__(self, rows: Grid) -> None:
        self.rows, self.size = rows, (len(rows), len(rows[0]))

    def __bool__(self) -> bool:
        return any(map(any, self.rows))


class Large:
    """A matrix with many entries, or one for each row of the data. Only ``linear.floats`` can work with it."""

    size: Size


def matrix_of(rows: Grid) -> Value:
    return Array(rows) if len(rows) > 1 or len(rows[0]) > 1 else rows[0][0]


def tabulated(size: Size, entry: Callable[[int, int], Number]) -> Value:
    """The matrix with these entries, whose rows and columns are counted from 0."""
    return matrix_of([[entry(i, j) for j in range(size[1])] for i in range(size[0])])


def is_matrix(value: Value) -> bool:
    return isinstance(value, Array | Large)


def size_of(value: Value) -> Size:
    return value.size if isinstance(value, Array | Large) else (1, 1)


def grid_of(value: Value) -> Grid:
    return value.rows if isinstance(value, Array) else [[value]]


def entries_of(value: Value) -> list[Number]:
    """Row by row."""
    return [entry for row in grid_of(value) for entry in row]


def folded(entries: Iterable[Number], size: Size) -> Value:
    """The matrix whose entries, row by row, are these."""
    entries, (rows, columns) = list(entries), size
    return matrix_of([entries[row * columns : (row + 1) * columns] for row in range(rows)])


def mapped(function: Callable[..., Number], *values: Value) -> Value:
    """The function of the entries that stand at the same place in matrices of one size."""
    if not isinstance(values[0], Array):
        return function(*values)
    return Array([list(map(function, *rows)) for rows in zip(*(value.rows for value in values), strict=True)])


def misfit(found: Size, needed: Size) -> Undefined:
    return Undefined(words("undefined.misfit", found=spelt_size(found), needed=spelt_size(needed)))


def spelt_size(size: Size) -> str:
    return " × ".join(map(str, size))
