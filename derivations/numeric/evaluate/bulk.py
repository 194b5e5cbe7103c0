"""Sums, products and order statistics over bulky data, with the body evaluated for all rows at once.

The results have about twelve good digits, so they are compared as those of integrals are. A statistic that takes only
arithmetic has forty, since most of those of Σ x² may cancel against N x̄².
"""

import decimal
import math
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Expr, Indexed, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from derivations.numeric.evaluate.arithmetic import FLOATING, Exact, Inexact, LogOfZero, Number, precise
from derivations.numeric.evaluate.frame import Care, Code, Frame, key_of
from derivations.terms import nodes, written
from derivations.terms.columns import Column, column_of
from derivations.terms.context import Context

_WORK = 500  # of one operation on all rows, however many: the budget allows for the size of the data
_ERROR = 1e-14
_TINY = 1e-250  # a sum this small may have lost its terms to underflow


def _special(name: str) -> Callable[..., Any]:
    def apply(*args: Any) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(*args)

    return apply


_FUNCTIONS: dict[type, Callable[..., Any]] = {
    **dict.fromkeys((sympy.Add, written.Terms), lambda *terms: reduce(np.add, terms)),
    **dict.fromkeys((sympy.Mul, written.Factors), lambda *factors: reduce(np.multiply, factors)),
    **dict.fromkeys((sympy.Pow, written.Power), np.power),
    **{getattr(sympy, name): getattr(np, name) for name in ("exp", "sign", "floor", "sin", "cos", "tan", "tanh")},
    written.Minus: np.negative,
    written.Over: np.divide,
    sympy.Abs: np.abs,
    sympy.atan: np.arctan,
    sympy.Max: lambda *values: reduce(np.maximum, values),
    sympy.Min: lambda *values: reduce(np.minimum, values),
    sympy.loggamma: _special("gammaln"),
    sympy.polygamma: _special("polygamma"),
    sympy.erf: _special("erf"),
}
_RELATIONS = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
}  # fmt: skip

_ARITHMETIC: dict[type, Callable[..., Any]] = {
    **dict.fromkeys((sympy.Add, written.Terms), lambda *terms: reduce(operator.add, terms)),
    **dict.fromkeys((sympy.Mul, written.Factors), lambda *factors: reduce(operator.mul, factors)),
    **dict.fromkeys((sympy.Pow, written.Power), lambda base, power: base * base if power == 2 else base**power),
    written.Minus: operator.neg,
    written.Over: operator.truediv,
}
_DECIMALS = decimal.Context(prec=50, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)

Recipe = decimal.Decimal | Column | tuple[Any, ...]  # a tuple holds a kind of operation, and its operands


class _Unsuited(Exception):
    """The body has to be evaluated row by row."""


class Rows:
    """The values of an index, for all of which a body is evaluated."""

    def __init__(self, context: Context, compile: Callable[[Basic], Code], frame: Frame, index: Symbol, span: range):
        self._context, self._compile, self._frame, self._index, self._span = context, compile, frame, index, span
        self._disturbance = 0.0

    def combined(self, kind: type, body: Expr) -> Number | None:
        """The sum, product or order statistic, or None if floats cannot be trusted with it."""
        frame, code = self._frame, self._compile(body)
        if isinstance(frame.math, Exact):
            raise Inexact
        frame.source.budget.spend(min(_WORK, len(self._span)) * code.size)
        if kind in (sympy.Sum, sympy.Product) and self._is_statistic(code):
            with suppress(_Unsuited, decimal.DecimalException):
                return frame.math.number(self._statistic(kind, self._unwrapped(body)))
        # A second opinion moves the data and the result by their rounding error, to show how much that matters.
        error = _ERROR if frame.care is Care.SECOND_OPINION else 0.0
        self._disturbance = 0.0 if code.kinked else error / 16
        try:
            with np.errstate(all="raise", under="ignore"):
                terms = self._logarithms(body) if kind is sympy.Product else self._values(body)
                mass = float(np.abs(terms).sum())
        except (_Unsuited, LogOfZero):
            return None
        except FloatingPointError:
            mass = math.inf
        if not math.isfinite(mass) or (mass < _TINY and not code.kinked):
            return self._by_logarithms(body, error) if kind is sympy.Sum else None
        if issubclass(kind, nodes.OrderStatistic):
            return self._ranked(kind, code, terms)
        total = frame.math.number(float(terms.sum()) + error * mass)
        return frame.math.function("exp", total) if kind is sympy.Product else total

    def _by_logarithms(self, body: Expr, error: float) -> Number | None:
        """A sum of positive terms that floats do not hold, such as Σ xᵏ far out in k."""
        try:
            with np.errstate(all="raise", under="ignore"):
                logs = self._logarithms(body)
                largest = float(np.max(logs))
                logarithm = largest + math.log(np.exp(logs - largest).sum()) + error * (1 + abs(largest))
        except (_Unsuited, FloatingPointError, LogOfZero):
            return None
        return self._frame.math.function("exp", logarithm) if math.isfinite(logarithm) else None

    def _is_statistic(self, body: Code) -> bool:
        """Whether it reads the data alone. A body that is taken about a mean or an estimate has digits to spare."""
        keys = body.reads - {key_of(self._index)}
        columns = [column_of(entries) for entries in map(self._frame.source.column, keys) if entries]
        return len(columns) == len(keys) and any(column.needs_decimals for column in columns)

    def _statistic(self, kind: type, body: Basic) -> Number:
        if kind is sympy.Sum and isinstance(body, sympy.log) and len(body.args) == 1:
            return precise(50).log(_in_decimals(sympy.Product, self._recipe(body.args[0]), self._span))
        return _in_decimals(kind, self._recipe(body), self._span)

    def _recipe(self, expr: Basic) -> Recipe:
        """The body with numbers for its names. Many claims share one, and so its sum."""
        if not self._varies(expr):
            return decimal.Decimal(str(self._compile(expr).run(self._frame.using(precise(50)))))
        expr = self._unwrapped(expr)
        if isinstance(expr, Indexed):
            return self._column(expr)
        if type(expr) not in _ARITHMETIC:
            raise _Unsuited
        operands = [self._recipe(arg) for arg in expr.args]
        if isinstance(expr, sympy.Pow | written.Power) and operands[1] not in range(-9, 10):
            raise _Unsuited
        return type(expr), *operands

    def _ranked(self, kind: type[nodes.OrderStatistic], body: Code, values: Any) -> Number:
        """Floats find the rows, which then give their values with all their digits."""
        last = len(values) - 1
        ranks = {nodes.Smallest: [0], nodes.Largest: [last], nodes.Median: [last // 2, (last + 1) // 2]}[kind]
        places = np.argpartition(values, ranks)[ranks]
        found = [body.run(self._frame.binding({key_of(self._index): self._span[place]})) for place in places]
        return self._frame.math.quotient(self._frame.math.total(found), len(found))

    def _varies(self, expr: Basic) -> bool:
        return key_of(self._index) in self._compile(expr).reads

    def _unwrapped(self, expr: Basic) -> Basic:
        """What a name or a bracket stands for."""
        if isinstance(expr, written.Bracket | nodes.Indicator):
            return self._unwrapped(expr.args[0])
        if isinstance(expr, nodes.Density):
            return self._unwrapped(expr.formula)
        is_name = isinstance(expr, nodes.Term | AppliedUndef) or (
            isinstance(expr, Indexed) and key_of(expr) not in self._frame.bound
        )
        return (
            self._unwrapped(self._context.definitions[expr]) if is_name and expr in self._context.definitions else expr
        )

    def _values(self, expr: Basic) -> Any:
        if not self._varies(expr):
            value = FLOATING.number(self._compile(expr).run(self._frame))
            if not isinstance(value, int | float):
                raise _Unsuited
            return np.float64(value)
        expr = self._unwrapped(expr)
        if expr == self._index:
            return np.arange(self._span.start, self._span.stop, dtype=float)
        if isinstance(expr, Indexed):
            return self._data(expr)
        if isinstance(expr, sympy.log) and len(expr.args) == 1:
            return self._logarithms(expr.args[0])
        if isinstance(expr, Relational):
            return 1.0 * _RELATIONS[expr.rel_op](*map(self._values, expr.args))
        if type(expr) not in _FUNCTIONS:
            raise _Unsuited
        return _FUNCTIONS[type(expr)](*map(self._values, expr.args))

    def _logarithms(self, expr: Basic) -> Any:
        """Taken factor by factor where all are positive, so that a small density does not underflow."""
        if not self._varies(expr):
            value = self._compile(expr).run(self._frame)
            return np.float64(FLOATING.log(value)) if value > 0 else np.log(np.float64(-1))
        expr = self._unwrapped(expr)
        try:
            match expr, expr.args:
                case sympy.exp(), [exponent]:
                    return self._values(exponent)
                case sympy.Mul() | written.Factors(), factors:
                    return reduce(np.add, map(self._logarithms, factors))
                case written.Over(), [top, bottom]:
                    return self._logarithms(top) - self._logarithms(bottom)
                case sympy.Pow() | written.Power(), [base, exponent]:
                    return self._values(exponent) * self._logarithms(base)
                case sympy.gamma() | sympy.factorial(), [argument]:
                    values = self._values(argument) + isinstance(expr, sympy.factorial)
                    return np.where(values > 0, _special("gammaln")(values), np.nan)
        except FloatingPointError:
            pass  # some factor is not positive, though the whole may be
        values = self._values(expr)
        if np.min(values) < _TINY:
            raise FloatingPointError
        return np.log(values)

    def _data(self, entry: Indexed) -> Any:
        values = self._column(entry).floats[self._span.start - 1 : self._span.stop - 1]
        return values * (1 + self._disturbance) if self._disturbance else values

    def _column(self, entry: Indexed) -> Column:
        key, span = key_of(entry), self._span
        entries = None if key in self._frame.bound else self._frame.source.column(key)
        if entries is None or entry.indices != (self._index,) or span.start < 1 or span.stop - 1 > len(entries):
            raise _Unsuited
        return column_of(entries)


@lru_cache(maxsize=32)
def _in_decimals(kind: type, recipe: Recipe, span: range) -> Number:
    """A sum, or a product of positive factors."""

    def values(part: Recipe) -> Any:
        if isinstance(part, tuple):
            return _ARITHMETIC[part[0]](*map(values, part[1:]))
        return part.decimals[span.start - 1 : span.stop - 1] if isinstance(part, Column) else part

    with decimal.localcontext(_DECIMALS):
        terms = np.broadcast_to(values(recipe), len(span))
        if kind is sympy.Product and terms.min() <= 0:
            raise _Unsuited
        return precise(50).context.mpf(str(terms.sum() if kind is sympy.Sum else terms.prod()))
