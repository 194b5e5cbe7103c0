"""Formulas as NumPy functions of the unknowns, for search and quadrature over many points at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Basic, Expr, Float, Indexed, Product, Sum, exp, gamma, log

from derivations.algebra.binding import peel
from derivations.algebra.nodes import Indicator
from derivations.algebra.powers import as_gammas
from derivations.algebra.scope import Value
from derivations.algebra.written import plain
from derivations.errors import OutOfReachError
from derivations.inference.numerics.calculator import Calculator, MissingValueError

Array = NDArray[np.float64]
Point = Mapping[Expr, Any]

_CHUNK = 2_000_000  # numbers held at once: points times observations


def _special(name: str) -> Callable[..., Array]:
    def apply(*args: Array) -> Array:
        import scipy.special

        return getattr(scipy.special, name)(*args)  # type: ignore[no-any-return]

    return apply


_FUNCTIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: reduce(np.add, terms),
    sympy.Mul: lambda *factors: reduce(np.multiply, factors),
    sympy.Max: lambda *values: reduce(np.maximum, values),
    sympy.Min: lambda *values: reduce(np.minimum, values),
    sympy.Pow: np.float_power,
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


def _floats(value: Value) -> Any:
    """Dividing a fraction out is many times quicker than SymPy's own conversion."""
    if isinstance(value, tuple):
        return [_floats(entry) for entry in value]
    return value.p / value.q if value.is_Rational else float(value)


class ArrayFunction:
    """A formula for the data, as a function of some variables. It is NaN wherever the formula is undefined."""

    def __init__(self, expr: Expr, variables: Sequence[Expr], calculator: Calculator) -> None:
        self._variables = tuple(variables)
        self._expr = as_gammas(calculator.in_terms_of(as_gammas(plain(expr)), frozenset(variables)))
        self._columns = {}
        for entry in self._expr.atoms(Indexed):
            if entry.base not in calculator.scope.values:
                raise MissingValueError(entry)
            self._columns[entry.base] = np.array(_floats(calculator.scope.values[entry.base]))
        self.cost = max((column.size for column in self._columns.values()), default=1)

    def __call__(self, *coordinates: Array) -> Array:
        return self._in_chunks(self._value, coordinates)

    def log_and_sign(self, *coordinates: Array) -> tuple[Array, Array]:
        """The logarithm of the absolute value, which does not underflow, and the sign."""
        logs = self._in_chunks(lambda expr, point: self._logarithm(expr, point)[0], coordinates)
        return logs, self._in_chunks(lambda expr, point: self._logarithm(expr, point)[1], coordinates)

    def logarithm(self, *coordinates: Array) -> Array:
        return self._in_chunks(lambda expr, point: self._logarithm(expr, point)[0], coordinates)

    def _in_chunks(self, evaluate: Callable[[Basic, Point], Any], coordinates: Sequence[Array]) -> Array:
        arrays = np.broadcast_arrays(*coordinates) or (np.zeros(()),)
        flat = [np.ravel(array) for array in arrays]
        values, step = np.empty(flat[0].size), max(1, _CHUNK // self.cost)
        with np.errstate(all="ignore"):
            for start in range(0, values.size, step):
                point = {v: array[start : start + step] for v, array in zip(self._variables, flat, strict=False)}
                values[start : start + step] = evaluate(self._expr, point)
        return values.reshape(arrays[0].shape)

    def _value(self, expr: Basic, point: Point) -> Any:
        if expr in point:
            return point[expr]
        if expr.is_number:
            return float(expr) if expr.is_extended_real else np.nan
        if isinstance(expr, Indexed):
            return self._columns[expr.base][tuple(np.int64(self._value(i, point)) - 1 for i in expr.indices)]
        if isinstance(expr, Sum | Product):
            return self._over_range(np.sum if isinstance(expr, Sum) else np.prod, self._value, expr, point)
        if isinstance(expr, log):
            size, sign = self._logarithm(expr.args[0], point)
            return np.where(sign < 0, np.nan, size)
        if expr.func not in _FUNCTIONS:
            raise OutOfReachError(f"{expr.func.__name__} cannot be evaluated numerically")
        return _FUNCTIONS[expr.func](*(self._value(arg, point) for arg in expr.args))

    def _logarithm(self, expr: Basic, point: Point) -> tuple[Any, Any]:
        if expr.is_number and expr.is_real and expr != 0:
            return float(log(abs(expr.evalf()))), float(sympy.sign(expr))
        if expr.is_Mul:
            sizes, signs = zip(*(self._logarithm(factor, point) for factor in expr.args), strict=True)
            return reduce(np.add, sizes), reduce(np.multiply, signs)
        if isinstance(expr, exp):
            return self._value(expr.args[0], point), 1.0
        if expr.is_Pow:
            (size, sign), exponent = self._logarithm(expr.base, point), self._value(expr.exp, point)
            sign = np.float_power(np.where(sign == 0, 1.0, sign), exponent)
            return np.where(np.isnan(sign), np.nan, np.where(exponent == 0, 0.0, exponent * size)), sign
        if isinstance(expr, gamma):
            argument = self._value(expr.args[0], point)
            return _special("gammaln")(argument), _special("gammasgn")(argument)
        if isinstance(expr, Product):
            size = self._over_range(np.sum, lambda body, at: self._logarithm(body, at)[0], expr, point)
            return size, self._over_range(np.prod, lambda body, at: self._logarithm(body, at)[1], expr, point)
        if expr.is_Add:
            terms = [self._logarithm(term, point) for term in expr.args]
            largest = np.nan_to_num(reduce(np.maximum, (size for size, _ in terms)), neginf=0.0)
            scaled = sum(sign * np.exp(size - largest) for size, sign in terms)
            return largest + np.log(np.abs(scaled)), np.sign(scaled)
        value = self._value(expr, point)
        return np.log(np.abs(value)), np.sign(value)

    def _over_range(self, fold: Callable[..., Any], of: Callable[[Basic, Point], Any], expr: Expr, point: Point) -> Any:
        body, index, first, last = peel(expr)
        positions = np.arange(int(first), int(last) + 1, dtype=float)
        inner = {variable: np.expand_dims(values, -1) for variable, values in point.items()}
        return fold(of(body, {**inner, index: positions}) + 0 * positions, axis=-1)


def long_range(ranged: Expr, calculator: Calculator) -> Expr:
    """A sum or product over more distinct observations than are worth adding exactly."""
    body, index, first, last = peel(ranged)
    function = ArrayFunction(body, [index], calculator)
    function.cost = 1
    positions = np.arange(int(calculator(first)), int(calculator(last)) + 1, dtype=float)
    if isinstance(ranged, Sum):
        return Float(np.sum(function(positions)))
    logs, signs = function.log_and_sign(positions)
    return exp(Float(np.sum(logs))) * int(np.prod(signs))
