"""Claims about the numbers of a worked example, decided in exact fractions."""

import math
import operator
import statistics
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import sympy
from sympy import Basic, Expr, Indexed, Symbol
from sympy.core.relational import Relational

from derivations.errors import OutOfReachError
from derivations.terms import nodes
from derivations.terms.binding import free_variables, peel
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.symbols import owner
from derivations.terms.unfolding import unfold

_MOST_TERMS = 2000  # of a sum, and the same for an exponent or a factorial's argument

_RELATIONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_RELATIONS |= {">": operator.gt, ">=": operator.ge}


def _whole(number: Fraction) -> int:
    if number.denominator != 1 or abs(number) > _MOST_TERMS:
        raise OutOfReachError("not a small whole number")
    return int(number)


def _gamma(number: Fraction) -> Fraction:
    return Fraction(math.factorial(_whole(number) - 1))


_OF_LISTS: dict[type, Callable[[list[Fraction]], Any]] = {
    **dict.fromkeys((sympy.Add, sympy.Sum), sum),
    **dict.fromkeys((sympy.Mul, sympy.Product, sympy.And, nodes.Indicator), math.prod),
    **dict.fromkeys((sympy.Max, nodes.Largest), max),
    **dict.fromkeys((sympy.Min, nodes.Smallest), min),
    nodes.Median: statistics.median,
}
_FUNCTIONS: dict[type, Callable[..., Any]] = {
    sympy.Pow: lambda base, exponent: base ** _whole(exponent),
    sympy.Abs: abs,
    sympy.gamma: _gamma,
    sympy.factorial: lambda n: _gamma(n + 1),
    sympy.beta: lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    sympy.binomial: lambda n, k: math.comb(_whole(n), _whole(k)),
}


def holds_exactly(left: Expr, sign: Sign, right: Expr, context: Context) -> bool:
    """True if both sides are fractions at the context's values, and are so related."""
    try:
        sides = [unfold(side, context) for side in (left, right)]
        if not all(free_variables(side) <= context.values.keys() for side in sides):
            return False
        return bool(_RELATIONS[sign.operator](*(_value(side, context.values) for side in sides)))
    except (OutOfReachError, ArithmeticError, LookupError, ValueError, RecursionError):
        return False


def _value(expr: Basic, values: Mapping[Expr, Any]) -> Fraction:
    if expr.is_Rational or expr in (sympy.true, sympy.false):
        return Fraction(expr.p, expr.q) if expr.is_Rational else Fraction(bool(expr))
    if isinstance(expr, Symbol | Indexed):
        return _entry(expr, values)
    if isinstance(expr, sympy.Piecewise):
        return _value([value for value, case in expr.args if _value(case, values)][0], values)  # noqa: RUF015
    if isinstance(expr, sympy.Sum | sympy.Product | nodes.OrderStatistic):
        body, index, *ends = peel(expr)
        first, last = (_whole(_value(end, values)) for end in ends)
        args = [_value(body, {**values, index: sympy.Integer(i)}) for i in range(first, last + 1)]
    else:
        args = [_value(arg, values) for arg in expr.args]
    if isinstance(expr, Relational):
        return Fraction(_RELATIONS[expr.rel_op](*args))
    return Fraction(_OF_LISTS[type(expr)](args) if type(expr) in _OF_LISTS else _FUNCTIONS[type(expr)](*args))


def _entry(variable: Expr, values: Mapping[Expr, Any]) -> Fraction:
    value = values[owner(variable)]
    for index in variable.indices if isinstance(variable, Indexed) else ():
        if not isinstance(value, tuple) or (position := _whole(_value(index, values))) < 1:
            raise OutOfReachError("no such entry")
        value = value[position - 1]
    if isinstance(value, tuple):
        raise OutOfReachError("a vector is no number")
    return _value(value, {})
