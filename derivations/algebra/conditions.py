"""The conditions under which a value lies in a domain, in the form a book states them: a > 1."""

from collections.abc import Callable, Iterable
from itertools import combinations_with_replacement

from msgspec.structs import replace
from sympy import Add, And, Basic, Expr, Ge, Gt, Indexed, Max, Min, Mul, Piecewise, Symbol
from sympy.core.relational import Relational

from derivations.algebra.powers import in_factors
from derivations.algebra.signs import sign_of
from derivations.terms.binding import conjuncts, substitute
from derivations.terms.context import Context
from derivations.terms.domain import Domain


def margins(value: Expr, domain: Domain) -> list[Expr]:
    """The distances from the domain's finite ends, which are positive inside it."""
    above = [] if domain.lower.is_infinite else [value - domain.lower]
    return above if domain.upper.is_infinite else [*above, domain.upper - value]


def inside(value: Expr, domain: Domain) -> list[Basic]:
    """That the value is at no end which the domain excludes, as a variance of 0 is."""
    ends = (value, domain.lower, domain.includes_lower), (domain.upper, value, domain.includes_upper)
    return [Gt(a, b, evaluate=False) for a, b, is_in in ends if not (is_in or a.is_infinite or b.is_infinite)]


def lies_outside(value: Expr, domain: Domain, context: Context) -> bool:
    """Whether the value is certainly not in the domain's interior."""
    return any(sign_of(in_factors(margin, context), context) in (0, -1) for margin in margins(value, domain))


def conditions_for(positives: Iterable[Expr], context: Context) -> tuple[Basic, ...]:
    """Inequalities that together make all these expressions positive; none that the context or the others imply."""
    doubtful: list[Expr] = []
    for expr in positives:
        # Brackets are turned the way that agrees with what is needed already.
        so_far = context.assuming(*(Gt(base, 0) for base in doubtful))
        doubtful += [base for base in _unsigned_bases(in_factors(expr, so_far), context) if base not in doubtful]
    conditions: list[Basic] = []
    for base in sorted(doubtful, key=lambda base: (len(base.free_symbols), base.as_coeff_Add()[0])):
        if sign_of(base, supposing(context, conditions)) is None:
            conditions.append(solved(Gt, base))
    return tuple(conditions)


def strict_conditions_for(positives: Iterable[Expr], context: Context) -> tuple[Basic, ...]:
    """The same, with those that fail only at an end that a domain includes, as N > 1 does for a whole number N ≥ 1."""
    positives = list(positives)
    conditions = conditions_for(positives, context)
    for name in sorted({name for expr in positives for name in expr.free_symbols if name.is_Symbol}, key=str):
        domain = context.domain_of(name)
        is_zero_at_end = any(substitute(expr, {name: domain.lower}) == 0 for expr in positives if expr.is_Add)
        is_bounded = any(condition.gts == name for condition in conditions)
        if (domain.integer or domain.includes_lower) and is_zero_at_end and not is_bounded:
            conditions += (Gt(name, domain.lower),)
    return conditions


def _unsigned_bases(product: Expr, context: Context) -> list[Expr]:
    """The bases of unknown sign, each the way round in which it helps to make the product positive."""
    unsigned, sign = [], 1
    for factor in Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if sign_of(factor, context) is None or (not exponent.is_Integer and sign_of(base, context) is None):
            unsigned.append((base, exponent))
        elif sign_of(factor, context) == -1:
            sign = -sign
    turned = next((base for base, exponent in unsigned if exponent.is_odd and sign < 0), None)
    return [-base if base == turned else base for base, _ in unsigned]


def solved(relation: type[Relational], gap: Expr) -> Basic:
    """gap > 0 as a book writes it: a > 1 for 2a - 2, and N_0 > N_1 for N_0 - N_1."""
    constant, rest = gap.as_coeff_Add()
    taken = Add(*(term for term in Add.make_args(rest) if term.could_extract_minus_sign()))
    if taken in (0, rest):
        slope, variable = (rest - 2 * taken).as_coeff_Mul()
        return relation(constant / slope, variable) if taken != 0 else relation(variable, -constant / slope)
    return relation(rest - taken, -constant - taken) if constant < 0 else relation(gap - taken, -taken)


def decisive(extreme: Expr, context: Context) -> Expr:
    """A maximum or minimum, without any argument that another, or the mean of two others, always beats."""
    if not isinstance(extreme, Max | Min):
        return extreme
    side, kept = 1 if isinstance(extreme, Max) else -1, list(extreme.args)
    for candidate in extreme.args:
        rivals = combinations_with_replacement([other for other in kept if other != candidate], 2)
        if any(sign_of((a + b) / 2 - candidate, context) in (0, side) for a, b in rivals):
            kept.remove(candidate)
    return extreme.func(*kept)


def usual_case(estimate: Expr) -> tuple[Expr, tuple[Basic, ...]]:
    """The formula for a peak inside the range, and when it applies: x̄ and x̄ > 0, for max(0, x̄)."""
    if isinstance(estimate, Piecewise):
        value, condition = estimate.args[0]
        return value, conjuncts(condition)
    if isinstance(estimate, Max | Min) and len(estimate.args) == 2 and estimate.args[0].is_number:
        end, (value, conditions) = estimate.args[0], usual_case(estimate.args[1])
        return value, (*conditions, Gt(value, end) if isinstance(estimate, Max) else Gt(end, value))
    return estimate, ()


def in_each_case(change: Callable[[Expr], Expr], expr: Expr) -> Expr:
    """The change, made to each value and to each side of a condition if the expression is given by cases."""

    def changed(part: Basic) -> Basic:
        if isinstance(part, Relational):
            turned = solved(Ge if "=" in part.rel_op else Gt, change(part.gts) - change(part.lts))
            return turned.reversed if turned.lhs.is_number else turned
        return And(*map(changed, part.args), evaluate=False) if isinstance(part, And) else part

    if not isinstance(expr, Piecewise):
        return change(expr)
    return Piecewise(*((change(value), changed(condition)) for value, condition in expr.args), evaluate=False)


def supposing(context: Context, conditions: Iterable[Basic]) -> Context:
    """The context under the conditions. One that bounds a single variable also narrows its domain."""
    for condition in conditions:
        context = context.assuming(condition)
        greater, lesser = condition.gts, condition.lts
        if isinstance(greater, Symbol | Indexed) and lesser.is_number and not context.domain_of(greater).integer:
            context = context.within({greater: replace(context.domain_of(greater), lower=lesser, includes_lower=False)})
    return context
