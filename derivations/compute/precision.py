"""Arithmetic to fifty digits on arrays, for formulas whose terms cancel in floats.

exp(N x̄ μ/σ² - N μ²/2σ²) is such a formula: at x̄ = 10⁴ and σ = 0.01, floats keep only four of its digits.
"""

import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from mpmath import MPContext
from numpy.typing import NDArray
from sympy import Expr

from derivations.columns import Column
from derivations.decimals import DIGITS

MP = MPContext()
MP.dps = DIGITS

_LONGEST_BASE = 2000  # bits; a point beside an end may have half a million
_LARGEST_EXPONENT = 1e200  # beyond it, mpmath would take minutes over a number that is as good as 0 or ∞


def precise(values: Any) -> Any:
    """Floats or SymPy numbers as an array of numbers with fifty digits."""
    return np.frompyfunc(_converted, 1, 1)(values)


def floats(values: Any) -> NDArray[np.float64]:
    return np.asarray(values, dtype=float)


@lru_cache(maxsize=8)
def precise_column(column: Column) -> Any:
    return precise(np.array(list(column.entries), dtype=object))


def as_number(value: Any) -> Expr:
    return sympy.Float(MP.mpf(value), DIGITS)


def _converted(value: Any) -> Any:
    return _constant(value) if isinstance(value, Expr) else MP.convert(value)


@lru_cache(maxsize=1 << 10)
def _constant(value: Expr) -> Any:
    if value.is_Rational:
        return MP.mpf(value.p) / value.q
    return MP.convert(value.evalf(DIGITS)._to_mpmath(MP.prec)) if value.is_extended_real else MP.nan


def _real(function: Callable[..., Any], arity: int = 1) -> Any:
    """The function, entry by entry, with NaN where it has no real value."""

    def apply(*args: Any) -> Any:
        try:
            value = function(*args)
        except (ValueError, ZeroDivisionError, OverflowError):
            return MP.nan
        return MP.nan if isinstance(value, MP.mpc) else value

    return np.frompyfunc(apply, arity, 1)


def _exp(x: Any) -> Any:
    return MP.exp(x * MP.inf if abs(x) > _LARGEST_EXPONENT else x)


def _power(base: Any, exponent: Any) -> Any:
    base = MP.fadd(base, 0, prec=_LONGEST_BASE)
    return base**exponent if abs(exponent) < 100 or base <= 0 else _exp(exponent * MP.log(base))


def _times(first: Any, second: Any) -> Any:
    """A change of sign keeps every digit, so that 1 - θ is right however close θ is to 1."""
    return MP.fneg(second, exact=True) if first == -1 else first * second


_multiply = _real(_times, 2)

FUNCTIONS: dict[type, Callable[..., Any]] = {
    sympy.Mul: lambda *factors: reduce(_multiply, factors),
    sympy.Pow: _real(_power, 2),
    sympy.exp: _real(_exp),
    sympy.Abs: _real(operator.abs),
    sympy.polygamma: _real(lambda order, x: MP.psi(int(order), x), 2),
    **{
        getattr(sympy, name): _real(getattr(MP, name))
        for name in ("log", "gamma", "loggamma", "erf", "sign", "floor", "sin", "cos", "tan", "atan", "tanh")
    },
    sympy.sinh: _real(lambda x: (_exp(x) - _exp(-x)) / 2),
    sympy.cosh: _real(lambda x: (_exp(x) + _exp(-x)) / 2),
}
