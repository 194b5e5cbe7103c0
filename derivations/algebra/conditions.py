"""The conditions under which a value lies in a domain, in the form a book states them: a > 1."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations_with_replacement

from sympy import Basic, Expr, Gt, Indexed, Max, Min, Mul, Symbol

from derivations.algebra.powers import in_factors
from derivations.algebra.scope import Domain, Scope
from derivations.algebra.signs import sign_of


def margins(value: Expr, domain: Domain) -> list[Expr]:
    """The distances from the domain's finite ends, which are positive inside it."""
    ends = ((domain.lower, value - domain.lower), (domain.upper, domain.upper - value))
    return [margin for end, margin in ends if not end.is_infinite]


def lies_outside(value: Expr, domain: Domain, scope: Scope) -> bool:
    """Whether the value is certainly not in the domain's interior."""
    return any(sign_of(in_factors(margin, scope), scope) in (0, -1) for margin in margins(value, domain))


def conditions_for(positives: Iterable[Expr], scope: Scope) -> tuple[Basic, ...]:
    """Inequalities that together make all these expressions positive; none that the scope or the others imply."""
    doubtful: list[Expr] = []
    for expr in positives:
        # Brackets are turned the way that agrees with what is needed already.
        so_far = scope.assuming(*(Gt(base, 0) for base in doubtful))
        for factor in Mul.make_args(in_factors(expr, so_far)):
            base, exponent = factor.as_base_exp()
            if sign_of(factor, scope) is None or (not exponent.is_Integer and sign_of(base, scope) is None):
                doubtful += [] if base in doubtful else [base]
    conditions: list[Basic] = []
    for base in sorted(doubtful, key=lambda base: (len(base.free_symbols), base.as_coeff_Add()[0])):
        if sign_of(base, supposing(scope, conditions)) is None:
            constant, rest = base.as_coeff_Add()
            slope, variable = rest.as_coeff_Mul()
            conditions.append(Gt(variable, -constant / slope) if slope > 0 else Gt(-constant / slope, variable))
    return tuple(conditions)


def decisive(extreme: Expr, scope: Scope) -> Expr:
    """A maximum or minimum, without any argument that another, or the mean of two others, always beats."""
    if not isinstance(extreme, Max | Min):
        return extreme
    side, kept = 1 if isinstance(extreme, Max) else -1, list(extreme.args)
    for candidate in extreme.args:
        rivals = combinations_with_replacement([other for other in kept if other != candidate], 2)
        if any(sign_of((a + b) / 2 - candidate, scope) in (0, side) for a, b in rivals):
            kept.remove(candidate)
    return extreme.func(*kept)


def supposing(scope: Scope, conditions: Iterable[Basic]) -> Scope:
    """The scope under the conditions. One that bounds a single variable also narrows its domain."""
    for condition in conditions:
        scope = scope.assuming(condition)
        greater, lesser = condition.gts, condition.lts
        if isinstance(greater, Symbol | Indexed) and lesser.is_number and not scope.domain_of(greater).integer:
            scope = scope.within({greater: replace(scope.domain_of(greater), lower=lesser, includes_lower=False)})
    return scope
