"""The array of a plain formula in which all definitions have been unfolded."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from sympy import Add, Expr, Mul, Piecewise, S, Sum, true

from derivations.columns import are_many, column_of
from derivations.compute.matrices import elimination
from derivations.compute.matrices.entries import (
    Entries,
    UndefinedError,
    added,
    alike,
    as_number,
    from_numbers,
    reciprocals,
    scaled,
)
from derivations.compute.matrices.products import chained, total
from derivations.compute.matrices.scalars import Scalars
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.matrices import (
    Blocks,
    Determinant,
    Diagonal,
    Dot,
    Entry,
    Identity,
    Inverse,
    Matrix,
    MatrixNode,
    Norm,
    Ones,
    Stack,
    Trace,
    Transpose,
    Unit,
    is_number,
    shape_of,
)
from derivations.terms.products import dot, factors_of, transposed

_MOST_ENTRIES = 30_000_000
_LARGE_SQUARE = 500  # rows, beyond which I - H is multiplied out rather than formed


class Evaluator:
    """The rule for each node. A number is a 1 × 1 array, and so is the 0 that stands for any zero matrix."""

    def __init__(self, calculator: Scalars) -> None:
        self.calculator, self.shape = calculator, calculator.shape

    def __call__(self, expr: Expr) -> Entries:
        if is_number(expr) and not isinstance(expr, MatrixNode):
            return self.scalar(expr)
        return self.by_rule(expr)

    def scalar(self, expr: Expr) -> Entries:
        return from_numbers(((self.calculator(expr),),))

    def over_range(self, ranged: Expr) -> Entries:
        """A ``Sum`` of matrices or a ``Stack``."""
        raise NotImplementedError

    def by_rule(self, expr: Expr) -> Entries:
        if expr.func not in _RULES:
            raise OutOfReachError(words("uncomputed.function", name=expr.func.__name__))
        rows, columns = self.shape(expr)
        if rows * columns > _MOST_ENTRIES:
            raise OutOfReachError(words("matrix_numbers.too_large", rows=rows, columns=columns))
        return _RULES[expr.func](self, expr)

    def place(self, index: Expr, size: int) -> Any:
        """Of an entry, counted from 0."""
        if not 1 <= (position := int(self.calculator(index))) <= size:
            raise UndefinedError
        return position - 1

    def named(self, matrix: Matrix) -> Entries:
        value, (rows, columns) = self.calculator.given(matrix.base), self.shape(matrix)
        is_large = are_many(rows * columns)
        numbers: Any = column_of(value).floats if is_large else value
        for index in matrix.indices:
            numbers = numbers[self.place(index, len(numbers))]
        return (numbers if is_large else from_numbers(_read(numbers))).reshape(rows, columns)

    def ones(self, size: Expr) -> Entries:
        rows = int(self.calculator(size))
        return np.full((rows, 1), 1.0 if are_many(rows) else Fraction(1))

    def unit(self, unit: Unit) -> Entries:
        ones = self.ones(unit.args[1])
        is_there = np.expand_dims(self.place(unit.args[0], len(ones)), (-1, -2)) == np.arange(len(ones))[:, None]
        return np.where(is_there, ones, 0 * ones) if is_there.ndim == 2 else is_there.astype(float)

    def entry(self, entry: Entry) -> Entries:
        matrix, i, j = entry.args
        rows, columns = shape_of(matrix)
        return self.product(Dot(Transpose(Unit(i, rows)), matrix, Unit(j, columns)))

    def diagonal(self, matrix: Expr) -> Entries | None:
        """The diagonal as a column, if the form of the matrix shows that it has no other entries."""
        if not _is_diagonal(matrix):
            return None
        if isinstance(matrix, Identity):
            return self.ones(matrix.args[0])
        if isinstance(matrix, Diagonal) or is_number(matrix):
            return self(matrix if is_number(matrix) else matrix.args[0])
        parts = [part for part in map(self.diagonal, matrix.args) if part is not None]
        if isinstance(matrix, Inverse):
            return reciprocals(parts[0])
        return added(*parts) if matrix.is_Add else reduce(scaled, parts)

    def square(self, matrix: Identity | Diagonal) -> Entries:
        column = self.diagonal(matrix)
        assert column is not None
        return np.asarray(column * np.eye(column.shape[-2], dtype=int).astype(column.dtype))

    def product(self, product: Expr) -> Entries:
        scale, factors = spread(product)
        if terms := self._multiplied_out(factors):
            return scaled(self(scale), added(*map(self, terms)))
        return scaled(self(scale), chained(self.links(factors))) if scale != 1 else chained(self.links(factors))

    def links(self, factors: list[Expr]) -> list[Entries]:
        """The arrays of the factors, in which a diagonal matrix has scaled its neighbour."""
        arrays: list[Entries] = []
        first = next((factor for factor in factors if not _is_diagonal(factor)), factors[0])
        start = factors.index(first)
        for factor in factors[start:]:
            if arrays and (column := self.diagonal(factor)) is not None:
                arrays[-1] = scaled(arrays[-1], column.swapaxes(-1, -2))
            else:
                arrays.append(self(factor))
        for column in map(self.diagonal, factors[:start]):
            assert column is not None
            arrays[0] = scaled(column, arrays[0])
        return arrays

    def inverse(self, inverse: Inverse) -> Entries:
        is_diagonal = _is_diagonal(inverse) and not is_number(inverse)
        return self.square(inverse) if is_diagonal else elimination.inverse(self(inverse.args[0]))

    def determinant(self, node: Determinant) -> Entries:
        column = self.diagonal(node.args[0])
        array = self(node.args[0]) if column is None else column
        if array.ndim > 2:
            return np.reshape(np.linalg.det(array) if column is None else array.prod(axis=1), (-1, 1, 1))
        return from_numbers(((elimination.determinant(array) if column is None else elimination.product_of(array),),))

    def trace(self, node: Trace) -> Entries:
        if (column := self.diagonal(node.args[0])) is not None:
            return _sum_of(column)
        scale, factors = spread(node.args[0])
        if terms := self._multiplied_out(factors):
            return scaled(self(scale), added(*(self(Trace(term)) for term in terms)))
        # The product is turned round to where it is smallest.
        turn = min(range(len(factors)), key=lambda place: self.shape(factors[place])[0])
        array = chained(self.links(factors[turn:] + factors[:turn]))
        return scaled(self(scale), _sum_of(array.diagonal(axis1=-2, axis2=-1)[..., None]))

    def norm(self, node: Norm) -> Entries:
        squares = self.squares(node.args[0])
        return np.sqrt(squares) if squares.ndim > 2 else from_numbers(((as_number(squares.item()) ** S.Half,),))

    def squares(self, matrix: Expr) -> Entries:
        return self(Trace(Dot(Transpose(matrix), matrix)))

    def blocks(self, node: Blocks) -> Entries:
        heights, widths = ([int(self.calculator(size)) for size in sizes] for sizes in (node.heights, node.widths))
        arrays = alike(*(self(block) for row in node.args for block in row))
        runs, blocks = np.broadcast_shapes(*(array.shape[:-2] for array in arrays)), iter(arrays)
        return np.block([[np.broadcast_to(next(blocks), (*runs, h, w)) for w in widths] for h in heights])

    def case(self, cases: Piecewise) -> Entries:
        for formula, condition in cases.args:
            if self.calculator(condition) is true:
                return self(formula)
        raise UndefinedError

    def _multiplied_out(self, factors: list[Expr]) -> list[Expr]:
        """The terms of a product, if one of its factors is a sum that is too large to form."""
        for place, factor in enumerate(factors):
            if factor.is_Add and min(self.shape(factor)) > _LARGE_SQUARE and not _is_diagonal(factor):
                return [dot(*factors[:place], term, *factors[place + 1 :]) for term in factor.args]
        return []


_RULES: dict[type, Callable[[Evaluator, Any], Entries]] = {
    Matrix: lambda of, node: of.named(node),
    Identity: Evaluator.square,
    Diagonal: Evaluator.square,
    Ones: lambda of, node: of.ones(node.args[0]),
    Unit: Evaluator.unit,
    Entry: Evaluator.entry,
    Transpose: lambda of, node: of(node.args[0]).swapaxes(-1, -2),
    Inverse: Evaluator.inverse,
    Determinant: Evaluator.determinant,
    Trace: Evaluator.trace,
    Norm: Evaluator.norm,
    Blocks: Evaluator.blocks,
    Piecewise: Evaluator.case,
    Add: lambda of, node: added(*map(of, node.args)),
    Mul: Evaluator.product,
    Dot: Evaluator.product,
    Sum: lambda of, node: of.over_range(node),
    Stack: lambda of, node: of.over_range(node),
}


def spread(product: Expr) -> tuple[Expr, list[Expr]]:
    """The scale and the matrices of a product, which may itself be 1 × 1, with (AB)ᵀ as BᵀAᵀ."""
    if isinstance(product, Transpose) and isinstance(product.args[0], Mul | Dot):
        return spread(transposed(product.args[0]))
    if not isinstance(product, Mul | Dot):
        return S.One, [product]
    parts = [factors_of(arg) if is_number(arg) else spread(arg) for arg in product.args]
    return Mul(*(scale for scale, _ in parts)), [factor for _, factors in parts for factor in factors] or [S.One]


def _is_diagonal(matrix: Expr) -> bool:
    if is_number(matrix) or isinstance(matrix, Identity | Diagonal):
        return True
    return isinstance(matrix, Add | Mul | Dot | Inverse | Transpose) and all(map(_is_diagonal, matrix.args))


def _sum_of(column: Entries) -> Entries:
    return column.sum(axis=1, keepdims=True) if column.ndim > 2 else total(column)


def _read(value: Any) -> Any:
    """A long list makes its numbers only as they are asked for, which NumPy would not do."""
    return [_read(entry) for entry in value] if isinstance(value, tuple) else value
