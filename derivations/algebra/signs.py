"""The sign that an expression keeps throughout a context, by argument rather than by sampling.

Zero counts as either sign: these are signs "wherever the expression does not vanish".
"""

from collections.abc import Hashable
from functools import lru_cache
from math import prod

from msgspec.structs import replace
from sympy import (
    Abs,
    Add,
    Basic,
    Dummy,
    Expr,
    Indexed,
    Max,
    Min,
    Mul,
    Pow,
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

from derivations.terms.binding import depends, free_variables, peel, substitute
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.matrices import Determinant, MatrixNode, MultivariateGamma, Norm
from derivations.terms.nodes import Density, Indicator, Largest, OrderStatistic, Smallest
from derivations.terms.parts import atoms, by_spelling, is_longer
from derivations.terms.products import is_definite, is_square_form
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain

_DEPTH = 3  # how many variables are pushed to the ends of their domains
_LARGEST = 80  # operations in an expression for which that is tried


def sign_of(expr: Expr, context: Context, depth: int = _DEPTH) -> int | None:
    """1 if the expression is never negative, -1 if it is never positive, 0 if it is zero, and None if unknown."""
    known = _signs_within(context.key)
    if (expr, depth) not in known:
        known[expr, depth] = _sign(expr, context, depth)
    return known[expr, depth]


@lru_cache(maxsize=256)
def _signs_within(_context: Hashable) -> dict[tuple[Expr, int], int | None]:
    """The signs that have been found so far. One argument meets the same parts many times."""
    return {}


def _sign(expr: Expr, context: Context, depth: int) -> int | None:
    if expr.is_number:
        return 0 if expr.is_zero else 1 if expr.is_extended_positive else -1 if expr.is_extended_negative else None
    if isinstance(expr, exp | Abs | Indicator | binomial | factorial | Norm | MultivariateGamma | Density):
        return 1
    if isinstance(expr, MatrixNode):
        return _of_matrices(expr, context)
    if isinstance(expr, logarithm):
        return sign_of(expr.args[0] - 1, context, depth)
    if isinstance(expr, Sum | Product | OrderStatistic):
        body, index, first, last = peel(expr)
        inner = sign_of(body, context.within({index: Domain(first, last, integer=True)}), depth)
        return None if isinstance(expr, Product) and inner != 1 else inner
    if expr.is_Pow:
        # An even power is never negative, nor is an even root wherever it is real.
        is_even = expr.exp.is_even or (expr.exp.is_Rational and expr.exp.q % 2 == 0)
        base = 1 if is_even else sign_of(expr.base, context, depth)
        return base if base == 1 or expr.exp.is_odd else None
    return _from_arguments(expr, context, depth)


def is_semidefinite(matrix: Expr, context: Context) -> bool:
    """Whether its form shows that, as it stands or with its names written out."""
    forms = matrix, unfold(matrix, context)
    return matrix == 0 or any(is_definite(form, lambda c: sign_of(c, context) == 1, strictly=False) for form in forms)


def _of_matrices(number: Expr, context: Context) -> int | None:
    if isinstance(number, Determinant):
        return 1 if is_semidefinite(number.args[0], context) else None
    forms = number, unfold(number, context)
    return 1 if any(is_square_form(form, lambda c: sign_of(c, context) == 1) for form in forms) else None


def _from_arguments(expr: Expr, context: Context, depth: int) -> int | None:
    signs = [sign_of(arg, context, depth) for arg in expr.args] if not isinstance(expr, Indexed) else []
    if expr.is_Mul:
        return None if None in signs else prod(sign or 0 for sign in signs)
    if isinstance(expr, Max) and 1 in signs:
        return 1
    if isinstance(expr, Add | Max | Min) and len(set(signs)) == 1 and signs[0]:
        return signs[0]
    if isinstance(expr, gamma | beta):
        return 1 if set(signs) == {1} else None
    if expr.is_Add and (sign := _by_squaring(expr, signs, context, depth) or _by_one_term(expr, context, depth)):
        return sign
    return _from_context(expr, context, depth - 1) if depth and isinstance(expr, Add | Symbol | Indexed) else None


def gap(inequality: Relational) -> Expr:
    """The greater side less the smaller."""
    return inequality.gts - inequality.lts


def _by_squaring(terms: Expr, signs: list[int | None], context: Context, depth: int) -> int | None:
    """√a + b has the sign of the root if a ≥ b²."""
    rooted = [any(factor.as_base_exp()[1] == S.Half for factor in Mul.make_args(term)) for term in terms.args]
    if rooted.count(True) != 1:
        return None
    position = rooted.index(True)
    root, rest = terms.args[position], terms - terms.args[position]
    squared = (root**2 - rest**2).expand()
    if _radicands(squared) >= _radicands(terms):  # squaring would go on for ever
        return None
    excess = sign_of(squared, context, depth)
    return signs[position] if excess in (0, 1) else sign_of(rest, context, depth) if excess == -1 else None


def _radicands(expr: Expr) -> set[Expr]:
    powers = (factor.as_base_exp() for term in Add.make_args(expr) for factor in Mul.make_args(term))
    return {base for base, exponent in powers if exponent.is_Rational and exponent.q == 2}


def _by_one_term(terms: Expr, context: Context, depth: int) -> int | None:
    """No term exceeds the largest or falls short of the smallest, so max x - min x is at least x_n - x_n."""
    names = {name: context.definitions[name] for name in free_variables(terms) & context.definitions.keys()}
    terms = substitute(terms, {name: body for name, body in names.items() if body.has(OrderStatistic, Sum)})
    extremes = atoms(terms, Smallest, Largest)
    if not extremes:
        return None
    if len(extremes) == len(atoms(terms, Sum)) == 1:
        return _sum_against_extreme(terms, next(iter(extremes)), context, depth)
    weights = {extreme: terms.coeff(extreme) for extreme in extremes}
    rest = terms - Add(*(weight * extreme for extreme, weight in weights.items()))
    ranges = {extreme.args[1] for extreme in extremes}
    if len(ranges) != 1 or rest.has(OrderStatistic) or not all(weight.is_number for weight in weights.values()):
        return None
    ((index, first, last),) = ranges
    if depends(rest, index):
        return None
    one = substitute(terms, {extreme: extreme.args[0] for extreme in extremes})
    sign = sign_of(one, context.within({index: Domain(first, last, integer=True)}), depth)
    if len(extremes) == 1:
        return sign
    excess, *others = {1 if (w > 0) == isinstance(extreme, Largest) else -1 for extreme, w in weights.items()}
    return excess if not others and sign in (0, excess) else None


def _sum_against_extreme(terms: Expr, extreme: Expr, context: Context, depth: int) -> int | None:
    """Σ log x_n - N log min x is a sum of terms log x_n - log min x, each of which is 0 at worst."""
    (total,), (value, (index, first, last)), blank = atoms(terms, Sum), extreme.args, Dummy()
    if total.args[1:] != extreme.args[1:] or depends(derivative(terms.xreplace({total: blank}), blank), blank):
        return None
    each = terms.xreplace({total: (last - first + 1) * total.function}).xreplace({extreme: blank})
    context = context.within({index: Domain(first, last, integer=True)})
    rate = sign_of(derivative(each, blank).xreplace({blank: extreme}), context, depth)
    if not rate:
        return None
    excess = rate if isinstance(extreme, Largest) else -rate
    return excess if sign_of(each.xreplace({blank: value}), context, depth) in (0, excess) else None


def _from_context(expr: Expr, context: Context, depth: int) -> int | None:
    for condition in context.conditions:
        if condition.rel_op in ("<", "<=", ">", ">="):
            multiples = dict.fromkeys((gap(condition), gap(condition).primitive()[1] * expr.primitive()[0]))
            for sign in (1, -1):
                if any(sign_of(sign * expr - known, context, 0) in (0, 1) for known in multiples):
                    return sign
    for variable in _variables(expr):
        domain = context.domain_of(variable)
        if domain.lower.is_infinite and domain.upper.is_infinite:
            continue
        if not (slope := _direction(expr, variable, context, depth)):
            continue
        # A monotone function is least at one end of the domain and greatest at the other.
        for sign, end in zip((slope, -slope), (domain.lower, domain.upper), strict=True):
            if not end.is_infinite and sign_of(substitute(expr, {variable: end}), context, depth) in (0, sign):
                return sign
    constant, rest = expr.as_coeff_Add()
    multiple, name = rest.as_coeff_Mul()
    body = context.definition_of(name)
    return None if body is None else sign_of(constant + multiple * plain(body), context, depth + 1)


def _direction(expr: Expr, variable: Expr, context: Context, depth: int) -> int | None:
    """Whether the expression rises or falls across the variable's whole domain, where no condition may be relied on."""
    context = replace(context, conditions=tuple(c for c in context.conditions if not depends(c, variable)))
    poles = (power.base for power in atoms(expr, Pow) if power.exp.is_negative and depends(power.base, variable))
    if not all(sign_of(pole, context, max(depth, 1)) for pole in poles):
        return None
    return sign_of(derivative(expr, variable), context, depth)


@lru_cache(maxsize=1 << 12)
def _variables(expr: Basic) -> tuple[Expr, ...]:
    """The symbols and entries that the expression has a derivative by, if it is short enough to try them."""
    if is_longer(expr, _LARGEST):
        return ()
    rigid = [*(entry.indices for entry in atoms(expr, Indexed)), *(r.limits for r in atoms(expr, Sum, Product))]
    rigid += [
        (part,) for part in atoms(expr, OrderStatistic, Max, Min, Indicator, MatrixNode, MultivariateGamma, Density)
    ]
    smooth = free_variables(expr) - free_variables(Tuple(*(part for parts in rigid for part in parts)))
    entries = {e for e in atoms(expr, Indexed) if e.base in smooth and free_variables(e) <= free_variables(expr)}
    return tuple(sorted(entries | {variable for variable in smooth if isinstance(variable, Symbol)}, key=by_spelling))
