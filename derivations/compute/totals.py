"""Sums, products and order statistics with more terms than are worth working out exactly."""

import decimal
import operator
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
from sympy import Expr, Float, Indexed, Product, Sum, exp, log

from derivations.compute.arrays import Array, ArrayFunction
from derivations.compute.precision import as_number
from derivations.decimals import DIGITS, WIDE, from_decimal
from derivations.errors import OutOfReachError
from derivations.phrases import words

_MOST_TERMS = 200_000  # of a series
_BUDGET = 100_000_000  # terms of a series times observations


class _NotRationalError(Exception):
    """The terms take more than the four operations of arithmetic."""


def total(kind: type, terms: ArrayFunction, positions: range, may_cancel: bool) -> Expr:
    """A ``Sum`` or a ``Product``. If most of its digits may cancel, as those of Σ x² do against N x̄², it has fifty."""
    if may_cancel and any(column.needs_decimals for column in terms.columns.values()):
        with suppress(_NotRationalError, decimal.DecimalException), decimal.localcontext(WIDE):
            return _in_decimals(kind, terms, positions)
    if kind is Sum:
        return Float(np.sum(terms(_as_array(positions))), DIGITS)
    logs, signs = terms.log_and_sign(_as_array(positions))
    return exp(Float(np.sum(logs), DIGITS)) * int(np.prod(signs))


def precise_sum(terms: ArrayFunction, positions: range) -> Expr:
    """To fifty digits, many times as fast as SymPy adds a few hundred terms."""
    return as_number(terms.precisely(_as_array(positions)).sum())


def series(terms: ArrayFunction, start: int) -> Expr:
    """The value of an infinite sum whose terms die away quickly."""
    logs, signs = terms.log_and_sign(_as_array(range(start, start + min(_MOST_TERMS, _BUDGET // terms.cost))))
    scaled = signs * np.exp(logs - logs.max())
    if not np.abs(scaled[scaled.size // 2 :]).sum() <= 1e-10 * np.abs(scaled).sum():
        raise OutOfReachError(words("uncomputed.series"))
    return Float(scaled.sum()) * exp(Float(logs.max()))


def positions_of(ranks: list[int], terms: ArrayFunction, positions: range) -> list[int]:
    """Where the terms are that have these ranks, counted from 0 for the smallest."""
    return [positions[place] for place in np.argpartition(terms(_as_array(positions)), ranks)[ranks]]


def _as_array(positions: range) -> Array:
    return np.arange(positions.start, positions.stop, dtype=float)


def _in_decimals(kind: type, terms: ArrayFunction, positions: range) -> Expr:
    """For terms that take only the four operations. Σ log x is the logarithm of a product."""

    def evaluated(expr: Expr) -> Any:
        if expr.is_number and (number := expr.evalf(DIGITS)).is_Float:
            return decimal.Decimal(str(number))
        if isinstance(expr, Indexed) and expr.indices == terms.variables:
            return terms.columns[expr.base].decimals[_as_array(positions).astype(int) - 1]
        if expr.is_Pow and expr.exp.is_Integer:
            base = evaluated(expr.base)
            return base * base if expr.exp == 2 else base ** int(expr.exp)
        if expr.is_Add or expr.is_Mul:
            return reduce(operator.add if expr.is_Add else operator.mul, map(evaluated, expr.args))
        raise _NotRationalError

    is_logarithm = kind is Sum and isinstance(terms.expr, log)
    values = np.broadcast_to(evaluated(terms.expr.args[0] if is_logarithm else terms.expr), len(positions))
    if is_logarithm and values.min() <= 0:
        raise _NotRationalError
    found = values.prod().ln() if is_logarithm else values.prod() if kind is Product else values.sum()
    return from_decimal(found)
