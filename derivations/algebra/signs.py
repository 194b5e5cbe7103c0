"""The sign that an expression keeps throughout a scope, by argument rather than by sampling.

Zero counts as either sign: these are signs "wherever the expression does not vanish".
"""

from math import prod

from sympy import (
    Abs,
    Add,
    Basic,
    Expr,
    Indexed,
    Max,
    Min,
    Mul,
    Product,
    S,
    Sum,
    Symbol,
    Tuple,
    beta,
    binomial,
    exp,
    factorial,
    gamma,
)
from sympy import log as logarithm
from sympy.core.relational import Relational

from derivations.algebra.binding import free_variables, peel, substitute
from derivations.algebra.derivative import derivative
from derivations.algebra.nodes import Indicator, OrderStatistic
from derivations.algebra.scope import Domain, Scope

_DEPTH = 3  # how many variables are pushed to the ends of their domains


def sign_of(expr: Expr, scope: Scope, depth: int = _DEPTH) -> int | None:
    """1 if the expression is never negative, -1 if it is never positive, 0 if it is zero, and None if unknown."""
    if expr.is_number:
        return 0 if expr.is_zero else 1 if expr.is_extended_positive else -1 if expr.is_extended_negative else None
    if isinstance(expr, exp | Abs | Indicator | binomial | factorial):
        return 1
    if isinstance(expr, logarithm):
        return sign_of(expr.args[0] - 1, scope, depth)
    if isinstance(expr, Sum | Product | OrderStatistic):
        body, index, first, last = peel(expr)
        inner = sign_of(body, scope.within({index: Domain(first, last, integer=True)}), depth)
        return None if isinstance(expr, Product) and inner != 1 else inner
    if expr.is_Pow:
        base = 1 if expr.exp.is_even else sign_of(expr.base, scope, depth)
        return base if base == 1 or expr.exp.is_odd else None
    signs = [sign_of(arg, scope, depth) for arg in expr.args] if not isinstance(expr, Indexed) else []
    if expr.is_Mul:
        return None if None in signs else prod(sign or 0 for sign in signs)
    if isinstance(expr, Max) and 1 in signs:
        return 1
    if isinstance(expr, Add | Max | Min) and len(set(signs)) == 1 and signs[0]:
        return signs[0]
    if isinstance(expr, gamma | beta):
        return 1 if set(signs) == {1} else None
    if expr.is_Add and (sign := _by_squaring(expr, signs, scope, depth)):
        return sign
    return _from_context(expr, scope, depth - 1) if depth and isinstance(expr, Add | Symbol | Indexed) else None


def gap(inequality: Relational) -> Expr:
    """The greater side less the smaller."""
    return inequality.gts - inequality.lts


def _by_squaring(terms: Expr, signs: list[int | None], scope: Scope, depth: int) -> int | None:
    """√a + b has the sign of the root if a ≥ b²."""
    rooted = [any(factor.as_base_exp()[1] == S.Half for factor in Mul.make_args(term)) for term in terms.args]
    if rooted.count(True) != 1:
        return None
    position = rooted.index(True)
    root, rest = terms.args[position], terms - terms.args[position]
    excess = sign_of((root**2 - rest**2).expand(), scope, depth)
    return signs[position] if excess in (0, 1) else sign_of(rest, scope, depth) if excess == -1 else None


def _from_context(expr: Expr, scope: Scope, depth: int) -> int | None:
    for condition in scope.conditions:
        if condition.rel_op in ("<", "<=", ">", ">="):
            for sign in (1, -1):
                if sign_of(sign * expr - gap(condition), scope, 0) in (0, 1):
                    return sign
    for variable in _variables(expr):
        domain = scope.domain_of(variable)
        if domain.lower.is_infinite and domain.upper.is_infinite:
            continue
        slope = sign_of(derivative(expr, variable), scope, depth)
        if not slope:
            continue
        # A monotone function is least at one end of the domain and greatest at the other.
        for sign, end in zip((slope, -slope), (domain.lower, domain.upper), strict=True):
            if not end.is_infinite and sign_of(substitute(expr, {variable: end}), scope, depth) in (0, sign):
                return sign
    body = None if expr.is_Add else scope.definition_of(expr)
    return None if body is None else sign_of(body, scope, depth + 1)


def _variables(expr: Basic) -> list[Expr]:
    """The symbols and entries that the expression has a derivative by."""
    rigid = [*(entry.indices for entry in expr.atoms(Indexed)), *(r.limits for r in expr.atoms(Sum, Product))]
    rigid += [(part,) for part in expr.atoms(OrderStatistic, Max, Min, Indicator)]
    smooth = free_variables(expr) - free_variables(Tuple(*(part for parts in rigid for part in parts)))
    entries = {e for e in expr.atoms(Indexed) if e.base in smooth and free_variables(e) <= free_variables(expr)}
    return sorted(entries | {variable for variable in smooth if isinstance(variable, Symbol)}, key=str)
