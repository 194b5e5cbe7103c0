"""Formulas as NumPy functions of the unknowns, for search and quadrature over many points at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Basic, Expr, Indexed, Product, Sum, exp, gamma, log

from derivations.columns import Column
from derivations.compute import precision
from derivations.equality import PartlyCompared
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.binding import peel
from derivations.terms.nodes import Indicator

Array = NDArray[np.float64]
Point = Mapping[Expr, Any]

_CHUNK = 200_000  # numbers held at once: points times observations


def _special(name: str) -> Callable[..., Array]:
    def apply(*args: Array) -> Array:
        import scipy.special

        return getattr(scipy.special, name)(*args)  # type: ignore[no-any-return]

    return apply


@lru_cache(maxsize=1 << 10)
def _constant(expr: Basic) -> float | None:
    """The value of a number, which is NaN if it is not real. None for anything else."""
    return (float(expr) if expr.is_extended_real else np.nan) if expr.is_number else None


@lru_cache(maxsize=1 << 10)
def _log_constant(expr: Basic) -> tuple[float, float] | None:
    """The logarithm and the sign of a real number other than 0. None for anything else."""
    if expr.is_number and expr.is_real and expr != 0:
        return float(log(abs(expr.evalf()))), float(sympy.sign(expr))
    return None


_FUNCTIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: reduce(np.add, terms),
    sympy.Mul: lambda *factors: reduce(np.multiply, factors),
    sympy.Max: lambda *values: reduce(np.maximum, values),
    sympy.Min: lambda *values: reduce(np.minimum, values),
    sympy.Pow: np.power,
    sympy.Abs: np.abs,
    sympy.atan: np.arctan,
    **{getattr(sympy, name): getattr(np, name) for name in ("exp", "sign", "floor", "sin", "cos", "tan")},
    **{getattr(sympy, name): getattr(np, name) for name in ("sinh", "cosh", "tanh")},
    sympy.gamma: _special("gamma"),
    sympy.loggamma: _special("gammaln"),
    sympy.polygamma: _special("polygamma"),
    sympy.erf: _special("erf"),
    Indicator: lambda truth: truth * 1.0,
    sympy.Eq: np.equal,
    sympy.Lt: np.less,
    sympy.Le: np.less_equal,
    sympy.Gt: np.greater,
    sympy.Ge: np.greater_equal,
}


class ArrayFunction(PartlyCompared, frozen=True, dict=True):
    """A formula in some variables and columns of data, made by ``Calculator.function``. It is NaN where undefined."""

    expr: Expr
    variables: tuple[Expr, ...]
    columns: Mapping[Expr, Column]

    incidental = ("columns",)

    @cached_property
    def cost(self) -> int:
        """About how many terms one value takes."""
        sizes = (column.floats.size for column in self.columns.values())
        return max(sizes, default=1) if self.expr.has(Sum, Product) else 1

    def __call__(self, *coordinates: Array) -> Array:
        return self._in_chunks(lambda expr, point: [self._value(expr, point)], coordinates, 1)[0]

    def log_and_sign(self, *coordinates: Array) -> tuple[Array, Array]:
        """The logarithm of the absolute value, which does not underflow, and the sign."""
        logs, signs = self._in_chunks(self._logarithm, coordinates, 2)
        return logs, signs

    def logarithm(self, *coordinates: Array) -> Array:
        return self.log_and_sign(*coordinates)[0]

    def precisely(self, *coordinates: Any) -> Any:
        """The values to fifty digits, at about a thousand times the cost."""
        arrays = np.broadcast_arrays(*(np.asarray(x, dtype=object) for x in coordinates))
        point = {v: precision.precise(array.ravel()) for v, array in zip(self.variables, arrays, strict=True)}
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._precise(self.expr, point), arrays[0].size).reshape(arrays[0].shape)

    def _precise(self, expr: Basic, point: Point) -> Any:
        if expr in point:
            return point[expr]
        if expr.is_number:
            return np.asarray(precision.precise(np.array(expr, dtype=object)), dtype=object)
        if isinstance(expr, Indexed):
            places = (np.asarray(self._precise(i, point), dtype=int) - 1 for i in expr.indices)
            return precision.precise_column(self.columns[expr.base])[tuple(places)]
        if isinstance(expr, Sum | Product):
            terms, _ = np.broadcast_arrays(self._precise(*_spread(expr, point)), _positions(expr))
            return terms.sum(axis=-1) if isinstance(expr, Sum) else terms.prod(axis=-1)
        function = precision.FUNCTIONS.get(expr.func) or _function(expr)
        return function(*(self._precise(arg, point) for arg in expr.args))

    def _in_chunks(
        self, evaluate: Callable[[Basic, Point], Any], coordinates: Sequence[Array], count: int
    ) -> list[Array]:
        """The ``count`` results of an evaluation, at every point."""
        arrays = np.broadcast_arrays(*coordinates) or (np.zeros(()),)
        flat = [np.ravel(array) for array in arrays]
        results, step = np.empty((count, flat[0].size)), max(1, _CHUNK // self.cost)
        with np.errstate(all="ignore"):
            for start in range(0, flat[0].size, step):
                point = {v: array[start : start + step] for v, array in zip(self.variables, flat, strict=False)}
                for result, values in zip(results, evaluate(self.expr, point), strict=True):
                    result[start : start + step] = values
        return [result.reshape(arrays[0].shape) for result in results]

    def _value(self, expr: Basic, point: Point) -> Any:
        if expr in point:
            return point[expr]
        if (constant := _constant(expr)) is not None:
            return constant
        if isinstance(expr, Indexed):
            column = self.columns[expr.base].floats
            if len(expr.indices) == 1 and point.get(expr.indices[0]) is _counting(1, len(column)):
                return column
            return column[tuple(np.int64(self._value(i, point)) - 1 for i in expr.indices)]
        if isinstance(expr, Sum | Product):
            terms, _ = np.broadcast_arrays(self._value(*_spread(expr, point)), _positions(expr))
            return terms.sum(axis=-1) if isinstance(expr, Sum) else terms.prod(axis=-1)
        if isinstance(expr, log):
            size, sign = self._logarithm(expr.args[0], point)
            return np.where(sign < 0, np.nan, size)
        args = [self._value(arg, point) for arg in expr.args]
        value = _function(expr)(*args)
        if (expr.is_Mul or expr.is_Pow) and _may_overflow(expr):
            large = [value for arg, value in zip(expr.args, args, strict=True) if _may_overflow(arg)]
            is_sound = reduce(np.logical_and, map(_is_ordinary, large))
            if not is_sound.all():
                size, sign = self._logarithm(expr, point)
                return np.where(is_sound, value, sign * np.exp(size))
        return value

    def _logarithm(self, expr: Basic, point: Point) -> tuple[Any, Any]:
        if constant := _log_constant(expr):
            return constant
        if expr.is_Mul:
            sizes, signs = zip(*(self._logarithm(factor, point) for factor in expr.args), strict=True)
            return reduce(np.add, sizes), reduce(np.multiply, signs)
        if isinstance(expr, exp):
            return self._value(expr.args[0], point), 1.0
        if expr.is_Pow:
            (size, sign), exponent = self._logarithm(expr.base, point), self._value(expr.exp, point)
            if expr.exp.is_Integer:
                return exponent * size, np.where(sign == 0, 1.0, sign) if expr.exp.is_odd else 1.0
            sign = np.float_power(np.where(sign == 0, 1.0, sign), exponent)
            return np.where(np.isnan(sign), np.nan, np.where(exponent == 0, 0.0, exponent * size)), sign
        if isinstance(expr, gamma):
            argument = self._value(expr.args[0], point)
            return _special("gammaln")(argument), _special("gammasgn")(argument)
        if isinstance(expr, Product):
            logs, units, _ = np.broadcast_arrays(*self._logarithm(*_spread(expr, point)), _positions(expr))
            return np.sum(logs, axis=-1), np.prod(units, axis=-1)
        # A polynomial has no terms that are worth keeping as logarithms.
        if expr.is_Add and not _is_polynomial(expr):
            sizes, signs = zip(*(self._logarithm(term, point) for term in expr.args), strict=True)
            return _log_of_sum(*(np.stack(np.broadcast_arrays(*each), axis=-1) for each in (sizes, signs)))
        value = self._value(expr, point)
        if isinstance(expr, Sum) and not _is_ordinary(value).all():
            logs, units, _ = np.broadcast_arrays(*self._logarithm(*_spread(expr, point)), _positions(expr))
            return _log_of_sum(logs, units)
        return np.log(np.abs(value)), np.sign(value)


def _function(expr: Basic) -> Callable[..., Any]:
    if expr.func not in _FUNCTIONS:
        raise OutOfReachError(words("uncomputed.function", name=expr.func.__name__))
    return _FUNCTIONS[expr.func]


@lru_cache(maxsize=1 << 10)
def _may_overflow(expr: Basic) -> bool:
    """Σ xᵏ may overflow where its root does not, and eˣ where eˣ/(1 + eˣ) does not."""
    return bool(expr.has(Sum, exp))


def _log_of_sum(logs: Array, signs: Array) -> tuple[Array, Array]:
    """The logarithm and the sign of a sum along the last axis, from those of its terms."""
    largest = np.nan_to_num(logs.max(axis=-1), neginf=0.0)
    scaled = np.sum(signs * np.exp(logs - np.expand_dims(largest, -1)), axis=-1)
    return largest + np.log(np.abs(scaled)), np.sign(scaled)


def _is_ordinary(values: Array) -> NDArray[np.bool_]:
    """Which of them have neither overflowed nor lost digits to underflow."""
    return np.asarray(np.isfinite(values) & (np.abs(values) > 1e-290))


def _positions(ranged: Expr) -> Array:
    _, _, first, last = peel(ranged)
    return _counting(int(first), int(last))


@lru_cache(maxsize=8)
def _counting(first: int, last: int) -> Array:
    return np.arange(first, last + 1, dtype=float)


def _spread(ranged: Expr, point: Point) -> tuple[Expr, Point]:
    """The body of a sum or product, and the point with a last axis along which its index runs."""
    body, index, _, _ = peel(ranged)
    inner = {variable: np.expand_dims(values, -1) for variable, values in point.items()}
    return body, {**inner, index: _positions(ranged)}


def _is_polynomial(expr: Basic) -> bool:
    """Whether it is one of low degree, with numbers that floats hold."""
    if expr.is_Pow:
        return bool(expr.exp == 2 and _is_polynomial(expr.base))
    if expr.is_Add or expr.is_Mul:
        return all(map(_is_polynomial, expr.args))
    return bool(1e-50 < abs(expr) < 1e50 if expr.is_Rational else expr.is_Symbol or isinstance(expr, Indexed))
