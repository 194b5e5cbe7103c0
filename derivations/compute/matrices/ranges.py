"""Sums, products and stacks over observations: term by term for a few, and in floats for many at once."""

from collections.abc import Iterator
from decimal import localcontext
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from sympy import Add, Basic, Dummy, Expr, Float, Mul, Piecewise, Product, S, Sum, Symbol, exp, log, sqrt

from derivations.columns import Keyed, are_many, column_of, keyed, unkeyed
from derivations.compute.matrices.entries import (
    LARGEST_PRECISE,
    Entries,
    UndefinedError,
    added,
    alike,
    as_number,
    finite,
    in_floats,
    scaled,
)
from derivations.compute.matrices.evaluation import Evaluator, spread
from derivations.compute.matrices.products import chained, product, summed_products, total
from derivations.compute.matrices.scalars import Scalars
from derivations.compute.matrices.tails import without_cancellation
from derivations.decimals import DIGITS, WIDE
from derivations.terms.binding import RANGED, at_index, depends, free_variables, peel, substitute
from derivations.terms.context import Context
from derivations.terms.matrices import Dot, Inverse, Matrix, MatrixNode, Norm, Stack, Trace, Transpose, is_number

_MOST_TERMS, _MOST_IRRATIONAL_TERMS = 200, 8  # that are worked out one by one
_CHUNK = 2_500_000  # numbers of one array that runs with an index


def array_of(expr: Expr, shape: tuple[int, int], calculator: Scalars) -> Entries | None:
    try:
        with localcontext(WIDE), np.errstate(all="ignore"):
            return np.broadcast_to(finite(_Fixed(calculator)(expr)), shape)
    except UndefinedError:
        return None


def number_of(expr: Expr, calculator: Scalars) -> Expr | None:
    """Of a 1 × 1 node, or of a range with matrices in its body. None for one that is to be taken term by term."""
    evaluator = _Fixed(calculator)
    try:
        with localcontext(WIDE), np.errstate(all="ignore"):
            if isinstance(expr, Norm):
                return sqrt(as_number(evaluator.squares(expr.args[0]).item()))
            if isinstance(expr, MatrixNode):
                return as_number(evaluator(expr).item())
            if not isinstance(expr, Sum | Product) or not evaluator.is_long(expr):
                return None
            return evaluator.product_over(expr) if isinstance(expr, Product) else as_number(evaluator.kept(expr).item())
    except UndefinedError:
        return S.NaN


class _Fixed(Evaluator):
    """For formulas in which no index is free."""

    def by_rule(self, expr: Expr) -> Entries:
        is_costly = isinstance(expr, Sum | Stack | Inverse | Dot)
        return self.kept(expr) if is_costly and max(self.shape(expr)) <= LARGEST_PRECISE else super().by_rule(expr)

    def kept(self, expr: Expr) -> Entries:
        return _statistic(expr, keyed(self.calculator.context.values, free_variables(expr)), type(self.calculator))

    def is_long(self, ranged: Expr) -> bool:
        """Whether its terms are taken all at once."""
        body, index, _, _ = peel(ranged)
        count, each = len(self._positions(ranged)), self._largest(body, index, Matrix)
        most = _MOST_IRRATIONAL_TERMS if body.has(exp, log) else _MOST_TERMS
        if count <= most and (are_many(each) or not are_many(count * each)):
            return False
        return not any(depends(part, index) and part.has(MatrixNode) for part in body.atoms(*RANGED, Piecewise))

    def over_range(self, ranged: Expr) -> Entries:
        body, index, _, _ = peel(ranged)
        if not self.is_long(ranged):
            terms = [self(at_index(body, index, position)) for position in self._positions(ranged)]
            if isinstance(ranged, Sum):
                return added(self(S.Zero), *terms)
            return np.vstack([np.broadcast_to(row, self.shape(body)) for row in alike(*terms)])
        if isinstance(ranged, Sum):
            return added(*(run.total(term) for run in self._runs(ranged) for term in Add.make_args(body)))
        parts = [run.each(body)[:, 0] for run in self._runs(ranged)]
        return np.vstack(parts) if len(parts) > 1 else parts[0]

    def product_over(self, ranged: Product) -> Expr:
        logarithm, sign = 0.0, 1.0
        for run in self._runs(ranged):
            function, coordinates = run.function(peel(ranged)[0])
            logs, signs = function.log_and_sign(*coordinates)
            logarithm, sign = logarithm + logs.sum(), sign * signs.prod()
        return S.NaN if np.isnan(logarithm + sign) else int(sign) * exp(Float(logarithm, DIGITS))

    def _positions(self, ranged: Expr) -> range:
        _, _, first, last = peel(ranged)
        return range(int(self.calculator(first)), int(self.calculator(last)) + 1)

    def _runs(self, ranged: Expr) -> Iterator["_Running"]:
        """The range in pieces that are small enough to hold."""
        (body, index, _, _), positions = peel(ranged), self._positions(ranged)
        is_outer_product = isinstance(ranged, Sum) and all(map(_is_outer_product, Add.make_args(body)))
        step = max(1, _CHUNK // self._largest(body, index, Matrix if is_outer_product else MatrixNode))
        return (_Running(self, index, positions[start : start + step]) for start in range(0, len(positions), step))

    def _largest(self, body: Expr, index: Symbol, kind: type) -> int:
        """How many entries the largest such part has that varies with the index."""
        return max((prod(self.shape(part)) for part in body.atoms(kind) if depends(part, index)), default=1)


@lru_cache(maxsize=128)
def _statistic(expr: Expr, values: Keyed, calculator: type[Scalars]) -> Entries:
    """Every result needs the same few small matrices, such as XᵀX."""
    return Evaluator.by_rule(_Fixed(calculator(Context(values=unkeyed(values)))), expr)


class _Running(Evaluator):
    """For all positions of an index at once, along a first axis."""

    def __init__(self, fixed: _Fixed, index: Symbol, positions: range) -> None:
        super().__init__(fixed.calculator)
        self._fixed, self._index, self._positions = fixed, index, positions
        self._known: dict[Expr, Entries] = {}

    def __call__(self, expr: Expr) -> Entries:
        if expr not in self._known:
            self._known[expr] = super().__call__(expr) if depends(expr, self._index) else self._fixed(expr)
        return self._known[expr]

    def each(self, expr: Expr) -> Entries:
        """With the first axis even if it does not vary."""
        return np.broadcast_to(in_floats(self(expr)), (len(self._positions), *self.shape(expr)))

    def scalar(self, expr: Expr) -> Entries:
        function, coordinates = self.function(expr)
        return np.reshape(function(*coordinates), (-1, 1, 1))

    def function(self, expr: Expr) -> tuple[Any, list[Entries]]:
        """A number as a function of the index and of its 1 × 1 parts, and the values of all those."""
        parts: dict[Basic, Basic] = {part: Dummy() for part in _outermost(expr) if depends(part, self._index)}
        function = self.calculator.function(
            without_cancellation(substitute(expr, parts)), [self._index, *parts.values()]
        )
        counting = np.arange(self._positions.start, self._positions.stop, dtype=float)
        return function, [counting, *(self.each(part).ravel() for part in parts)]

    def place(self, index: Expr, size: int) -> Any:
        if not depends(index, self._index):
            return super().place(index, size)
        places = self(index).ravel().astype(int) - 1
        if places.min() < 0 or places.max() >= size:
            raise UndefinedError
        return places

    def named(self, matrix: Matrix) -> Entries:
        numbers = column_of(self.calculator.given(matrix.base)).floats
        if matrix.indices == (self._index,):
            chosen = numbers[self._positions.start - 1 : self._positions.stop - 1]
        else:
            chosen = numbers[tuple(map(self.place, matrix.indices, numbers.shape))]
        return chosen.reshape(len(self._positions), *self.shape(matrix))

    def total(self, term: Expr) -> Entries:
        """The sum over the positions. What does not vary at the ends of a product is taken out of it."""
        scales, matrices = spread(term) if not is_number(term) else (term, [])
        constant = Mul(*(factor for factor in Mul.make_args(scales) if not depends(factor, self._index)))
        weight = scales / constant
        if isinstance(weight, Dot) and not matrices:
            weight, matrices = spread(weight)
        varying = [place for place, factor in enumerate(matrices) if depends(factor, self._index)]
        if not varying:
            return scaled(total(self.each(weight)), self(Dot(constant, *matrices)))
        first, last = varying[0], varying[-1] + 1
        chain = [*map(self, matrices[:first]), self._total(weight, matrices[first:last]), *map(self, matrices[last:])]
        return scaled(self(constant), chained(chain))

    def _total(self, weight: Expr, factors: list[Expr]) -> Entries:
        first, *middle = factors
        if middle and is_number(Dot(*factors)) and not any(depends(factor, self._index) for factor in middle[:-1]):
            # Σ xᵀAy is tr(A Σ yxᵀ), which keeps all its digits.
            outer = summed_products(self.each(middle[-1]), scaled(self.each(weight), self.each(first)))
            return total(chained([*map(self, middle[:-1]), outer]).diagonal())
        if not middle:
            each = self.each(first)
            return product(self.each(weight).reshape(1, -1), each.reshape(len(each), -1)).reshape(each.shape[1:])
        cut = min(range(1, len(factors)), key=lambda place: self.shape(factors[place])[0])
        left, right = (self.each(Dot(*part) if part[1:] else part[0]) for part in (factors[:cut], factors[cut:]))
        return summed_products(left if weight == 1 else left * self.each(weight), right)


def _outermost(expr: Basic) -> list[Basic]:
    return [expr] if isinstance(expr, MatrixNode) else [node for arg in expr.args for node in _outermost(arg)]


def _is_outer_product(term: Expr) -> bool:
    """Whether it is u vᵀ, whose sum is found without forming any term."""
    _, factors = spread(term)
    return len(factors) == 2 and isinstance(factors[1], Transpose) and not term.has(Trace, Inverse)
