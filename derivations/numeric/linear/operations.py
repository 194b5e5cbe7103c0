"""The operations of linear algebra on values. Each takes a number for a 1 × 1 matrix, and counts its work."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from derivations.columns import are_many
from derivations.numeric.evaluate.arithmetic import Number, Rows
from derivations.numeric.evaluate.array import (
    Array,
    Large,
    Size,
    Value,
    entries_of,
    grid_of,
    is_matrix,
    mapped,
    matrix_of,
    misfit,
    size_of,
    tabulated,
)
from derivations.numeric.evaluate.frame import Frame
from derivations.numeric.evaluate.obstacles import Undefined
from derivations.numeric.linear.elimination import Factorisation
from derivations.phrases import words

_Operation = TypeVar("_Operation", bound=Callable[..., Value])


def _or_in_floats(entries: Callable[..., int] = lambda *operands: 0) -> Callable[[_Operation], _Operation]:
    """Leaves an operation to its namesake in ``floats`` if an operand is large, or the result has many ``entries``."""

    def decorate(operation: _Operation) -> _Operation:
        @wraps(operation)
        def either(frame: Frame, *operands: Value) -> Value:
            if not any(isinstance(each, Large | Rows) for each in operands) and not are_many(entries(*operands)):
                return operation(frame, *operands)
            from derivations.numeric.linear.floats import InFloats  # NumPy is slow to load

            return InFloats(frame).apply(operation.__name__, *operands)

        return either  # type: ignore[return-value]

    return decorate


def _count(value: Value) -> int:
    rows, columns = size_of(value)
    return rows * columns


def _outer_count(left: Value, right: Value) -> int:
    return size_of(left)[0] * size_of(right)[1]


@_or_in_floats(lambda size, number: size[0] * size[1])
def filled(frame: Frame, size: Size, number: Number) -> Value:
    return tabulated(size, lambda i, j: number)


@_or_in_floats(lambda size, *entries: len(entries))
def listed(frame: Frame, size: Size, *entries: Number) -> Value:
    """The matrix with these entries, row by row."""
    return tabulated(size, lambda i, j: entries[i * size[1] + j])


@_or_in_floats(lambda vector: _count(vector) ** 2)
def diagonal(frame: Frame, vector: Value) -> Value:
    entries = entries_of(vector)
    return tabulated((len(entries), len(entries)), lambda i, j: entries[i] if i == j else 0)


@_or_in_floats(lambda *parts: sum(map(_count, parts)))
def stacked(frame: Frame, *parts: Value) -> Value:
    """One below the other."""
    return matrix_of([row for part in parts for row in grid_of(part)])


@_or_in_floats()
def transposed(frame: Frame, matrix: Value) -> Value:
    return Array(list(zip(*matrix.rows, strict=True))) if isinstance(matrix, Array) else matrix


@_or_in_floats()
def total(frame: Frame, *terms: Value) -> Value:
    frame.spend(len(terms) * _count(terms[0]) // 4)
    add, rows = frame.math.total, zip(*map(grid_of, terms), strict=True)
    return matrix_of([list(map(add, zip(*row, strict=True))) for row in rows])


@_or_in_floats()
def scaled(frame: Frame, matrix: Value, factor: Number) -> Value:
    frame.spend(_count(matrix) // 4)
    multiply = frame.math.product
    return mapped(lambda entry: multiply((entry, factor)), matrix)


@_or_in_floats(_outer_count)
def times(frame: Frame, left: Value, right: Value) -> Value:
    frame.spend(_outer_count(left, right) * (1 + left.size[1]) // 4)
    return matrix_of(frame.math.dots(left.rows, list(zip(*right.rows, strict=True))))


def product(frame: Frame, *factors: Value) -> Value:
    """Of neighbours, those with the smallest product go first, so that XᵀRX never passes through N × N."""
    numbers, matrices = [f for f in factors if not is_matrix(f)], list(filter(is_matrix, factors))
    while len(matrices) > 1:
        at = min(range(len(matrices) - 1), key=lambda at: _outer_count(*matrices[at : at + 2]))
        result = times(frame, *matrices[at : at + 2])
        matrices[at : at + 2] = [result] if is_matrix(result) else []
        numbers += [] if is_matrix(result) else [result]
    if not matrices:
        return frame.math.product(numbers)
    return scaled(frame, matrices[0], frame.math.product(numbers)) if numbers else matrices[0]


@_or_in_floats()
def inverse(frame: Frame, matrix: Value) -> Value:
    size = size_of(matrix)[0]
    frame.spend(size**3)
    factors = Factorisation(frame.math, grid_of(matrix))
    columns = [factors.solve([int(i == j) for i in range(size)]) for j in range(size)]
    return tabulated((size, size), lambda i, j: columns[j][i])


@_or_in_floats()
def determinant(frame: Frame, matrix: Value) -> Number:
    frame.spend(size_of(matrix)[0] ** 3 // 3)
    return Factorisation(frame.math, grid_of(matrix)).determinant()


@_or_in_floats()
def trace(frame: Frame, matrix: Value) -> Number:
    return frame.math.total([row[place] for place, row in enumerate(grid_of(matrix))])


@_or_in_floats()
def squared_norm(frame: Frame, matrix: Value) -> Number:
    entries = entries_of(matrix)
    return frame.math.dot(entries, entries)


@_or_in_floats()
def entry(frame: Frame, matrix: Value, row: int, column: int) -> Number:
    """Counted from 1."""
    rows, columns = size_of(matrix)
    if not (1 <= row <= rows and 1 <= column <= columns):
        raise Undefined(words("undefined.outside_vector"))
    return grid_of(matrix)[row - 1][column - 1]


@_or_in_floats()
def spelt_out(frame: Frame, matrix: Value) -> Value:
    """The matrix entry by entry, even if it is large."""
    return matrix


def fitted(frame: Frame, value: Value, size: Size) -> Value:
    """The value as a matrix of this size. The number 0 fits any."""
    if size_of(value) == size:
        return value
    if is_matrix(value) or value:
        raise misfit(size_of(value), size)
    return filled(frame, size, 0)
