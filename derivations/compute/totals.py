"""Sums, products and order statistics over more distinct observations than are worth adding exactly."""

import decimal
import operator
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
from sympy import Expr, Float, Indexed, Integer, Product, Sum, Symbol, exp, log

from derivations.compute.arrays import ArrayFunction
from derivations.compute.calculator import Calculator
from derivations.compute.precision import DIGITS, as_number
from derivations.terms.binding import free_variables, peel, substitute
from derivations.terms.columns import column_of
from derivations.terms.nodes import Largest, OrderStatistic, Smallest
from derivations.terms.written import plain

_WIDE = decimal.Context(prec=DIGITS, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


class _NotRationalError(Exception):
    """The body takes more than the four operations of arithmetic."""


def long_range(ranged: Expr, calculator: Calculator) -> Expr:
    body, index, first, last = peel(ranged)
    function = ArrayFunction(body, [index], calculator)
    function.cost = 1
    positions = np.arange(int(calculator(first)), int(calculator(last)) + 1)
    if isinstance(ranged, OrderStatistic):
        end = positions.size - 1
        ranks = {Smallest: [0], Largest: [end]}.get(type(ranged), [end // 2, (end + 1) // 2])
        places = positions[np.argpartition(function(positions.astype(float)), ranks)[ranks]]
        return sum(calculator(substitute(body, {index: Integer(int(place))})) for place in places) / len(ranks)
    if _is_statistic(ranged, calculator):
        with suppress(_NotRationalError, decimal.DecimalException):
            return _in_decimals(ranged, positions, calculator)
    if isinstance(ranged, Sum):
        return Float(np.sum(function(positions.astype(float))), DIGITS)
    logs, signs = function.log_and_sign(positions.astype(float))
    return exp(Float(np.sum(logs), DIGITS)) * int(np.prod(signs))


def precise_sum(total: Sum, calculator: Calculator) -> Expr:
    """To fifty digits, many times as fast as SymPy adds a few hundred terms."""
    body, index, first, last = peel(total)
    positions = np.arange(int(calculator(first)), int(calculator(last)) + 1, dtype=float)
    return as_number(ArrayFunction(body, [index], calculator).precisely(positions).sum())


def _is_statistic(ranged: Expr, calculator: Calculator) -> bool:
    """Whether its terms are of the data alone. One that is taken about a mean or an estimate has digits to spare."""
    body, index, _, _ = peel(ranged)
    columns = [calculator.context.values.get(variable) for variable in free_variables(body) - {index}]
    if body.has(Float) or not all(isinstance(column, tuple) for column in columns):
        return False
    return any(column_of(column).needs_decimals for column in columns if isinstance(column, tuple))


def _in_decimals(ranged: Expr, positions: Any, calculator: Calculator) -> Expr:
    """A sum such as Σ x² or Σ log x to fifty digits, since most of them may cancel against N x̄² or N log x̄."""
    body, index, _, _ = peel(ranged)
    body = calculator.in_terms_of(plain(body), frozenset([index]))
    is_logarithm = isinstance(ranged, Sum) and isinstance(body, log)
    with decimal.localcontext(_WIDE):
        terms = _decimals(body.args[0] if is_logarithm else body, index, positions, calculator)
        terms = np.broadcast_to(terms, positions.shape)
        if is_logarithm and terms.min() <= 0:
            raise _NotRationalError
        total = terms.prod().ln() if is_logarithm else terms.prod() if isinstance(ranged, Product) else terms.sum()
        return Float(total.scaleb(-total.adjusted()), DIGITS) * Float(10, DIGITS) ** total.adjusted()


def _decimals(expr: Expr, index: Symbol, positions: Any, calculator: Calculator) -> Any:
    if expr.is_number and (number := expr.evalf(DIGITS)).is_Float:
        return decimal.Decimal(str(number))
    if isinstance(expr, Indexed) and expr.indices == (index,):
        return column_of(calculator.context.values[expr.base]).decimals[positions - 1]
    if expr.is_Pow and expr.exp.is_Integer:
        base = _decimals(expr.base, index, positions, calculator)
        return base * base if expr.exp == 2 else base ** int(expr.exp)
    if expr.is_Add or expr.is_Mul:
        parts = (_decimals(arg, index, positions, calculator) for arg in expr.args)
        return reduce(operator.add if expr.is_Add else operator.mul, parts)
    raise _NotRationalError
