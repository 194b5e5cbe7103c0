"""Derivatives as a writer means them: by a symbol, by one entry of a vector, or by a power such as σ²."""

from contextlib import suppress
from functools import lru_cache

from sympy import (
    Abs,
    Add,
    Basic,
    Eq,
    Expr,
    Function,
    Indexed,
    Integral,
    Max,
    Min,
    Mul,
    Piecewise,
    Pow,
    Product,
    Rel,
    S,
    Sum,
    Symbol,
    ceiling,
    floor,
    log,
    sign,
)
from sympy.core.function import AppliedUndef, ArgumentIndexError

from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import fresh, name_of
from derivations.terms.written import Node


class _Same(Node):
    """1 if two indices are equal, otherwise 0: the derivative of one entry by another."""


@lru_cache(maxsize=1 << 12)
def derivative(expr: Expr, variable: Expr) -> Expr:
    """The derivative of a plain expression, neither expanded nor simplified.

    The index of an entry is taken to lie in the range of a sum from 0 or 1 to a plain size, such as K.
    Steps, such as an indicator, have the derivative 0. Raises ``OutOfReachError`` where no rule applies.
    """
    rate = S.One
    if isinstance(variable, Pow):
        variable, rate = variable.base, variable.base ** (1 - variable.exp) / variable.exp
    if not isinstance(variable, Symbol | Indexed):
        raise OutOfReachError(words("terms.no_variable", variable=variable))
    result = _change(expr, variable, rate)
    return result.xreplace({same: Indicator(Eq(*same.args, evaluate=False)) for same in result.atoms(_Same)})


def _change(expr: Expr, variable: Expr, rate: Expr) -> Expr:
    """How fast the expression changes when the variable changes at this rate."""
    if expr == variable:
        return rate
    if not (expr.has(variable) if isinstance(variable, _Same) else depends(expr, variable)):
        return S.Zero
    if isinstance(expr, Indicator | sign | floor | ceiling):
        return S.Zero
    if isinstance(expr, Indexed) and isinstance(variable, Indexed):
        if expr.base != variable.base:
            return S.Zero
        return rate * Mul(*map(_same, expr.indices, variable.indices))
    if isinstance(expr, Sum | Product | Integral):
        return _change_of_range(expr, variable, rate)
    changes = [_change(arg, variable, rate) if isinstance(arg, Expr) else S.One for arg in expr.args]
    return Add(*(Mul(*slope(expr, place), change) for place, change in enumerate(changes) if change != 0))


def slope(expr: Expr, place: int) -> tuple[Expr, ...]:
    """The factors of the derivative by the argument in this place."""
    argument, before, after = expr.args[place], expr.args[:place], expr.args[place + 1 :]
    match expr:
        case Add():
            return ()
        case Mul():
            return (*before, *after)
        case Pow():
            return (expr, log(expr.base)) if place else (expr.exp, expr.base ** (expr.exp - 1))
        case Abs():
            return (sign(argument),)
        case Max() | Min():
            strictly, weakly = (">", ">=") if isinstance(expr, Max) else ("<", "<=")
            others = [(other, strictly) for other in before] + [(other, weakly) for other in after]
            return tuple(Indicator(Rel(argument, other, relation)) for other, relation in others)
        case Function() if not isinstance(expr, AppliedUndef | Piecewise):
            with suppress(ArgumentIndexError):
                return (expr.fdiff(place + 1),)
    raise OutOfReachError(words("terms.no_derivative", formula=expr))


def _same(index: Expr, other: Expr) -> Expr:
    gap = index - other
    return (S.One if gap == 0 else S.Zero) if gap.is_Number else _Same(index, other)


def _change_of_range(ranged: Expr, variable: Expr, rate: Expr) -> Expr:
    body, bound, first, last = peel(ranged)
    if depends(variable, bound):
        renamed = fresh({name_of(v) for v in ranged.atoms(Symbol) | variable.atoms(Symbol)}, "l", "j", "i")
        body, bound = substitute(body, {bound: renamed}), renamed
    inside = _change(body, variable, rate)
    if isinstance(ranged, Integral):
        moves = [(end, side * _change(end, variable, rate)) for end, side in ((last, 1), (first, -1))]
        at_ends = Add(*(substitute(body, {bound: end}) * move for end, move in moves if move != 0))
        return at_ends + (Integral(inside, (bound, first, last)) if inside != 0 else S.Zero)
    if isinstance(variable, Symbol) and depends(last - first, variable):
        raise OutOfReachError(words("terms.counts_terms", variable=variable, formula=ranged))
    if isinstance(ranged, Product):
        return ranged * _summed(inside / body, bound, first, last)
    return _summed(inside, bound, first, last)


def _summed(body: Expr, index: Symbol, first: Expr, last: Expr) -> Expr:
    """The sum of a derivative, in which a test for one value of the index picks out that term."""
    for same in sorted(body.atoms(_Same), key=str):
        if same.args[0] == index:
            chosen = same.args[1]
            # A derivative is linear in each test.
            picked = _is_among(chosen, first, last) * substitute(_change(body, same, S.One), {index: chosen})
            return picked + _summed(_without(body, same), index, first, last)
    return Sum(body, (index, first, last)) if body != 0 else S.Zero


def _is_among(index: Expr, first: Expr, last: Expr) -> Expr:
    """1 if the index lies in the range. A sum from 2, or to K - 1, leaves some entries out."""
    ends = (index - first, first in (0, 1)), (last - index, not last.is_Add)
    return Mul(*(Indicator(gap >= 0) for gap, is_whole in ends if gap.is_Number or not is_whole))


def _without(expr: Basic, same: _Same) -> Expr:
    if expr == same:
        return S.Zero
    if not expr.has(same):
        return expr
    args = [_without(arg, same) for arg in expr.args]
    return S.Zero if isinstance(expr, Sum | Integral) and args[0] == 0 else expr.func(*args)
