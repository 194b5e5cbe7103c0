"""What a formula does at an end of its range: its limit, and whether its integral converges there."""

from msgspec import Struct
from sympy import Add, Basic, Expr, Limit, Mul, S, Symbol, exp, gamma, log, oo, pi, tan

from derivations.algebra.collecting import collect
from derivations.algebra.conditions import strict_conditions_for
from derivations.algebra.powers import as_gammas, in_factors
from derivations.algebra.rational import is_zero
from derivations.algebra.signs import sign_of
from derivations.calculus.forms import tidy
from derivations.families.kernel import Kernel, simplified
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.written import plain

_MOST_DERIVATIVES = 3  # for L'Hôpital's rule


def ends_of(domain: Domain) -> tuple[Expr, Expr]:
    return plain(domain.lower), plain(domain.upper)


def is_infinite(value: Expr) -> bool:
    return value in (oo, -oo)


def limit_at(expr: Expr, x: Symbol, end: Expr, context: Context, tries: int = _MOST_DERIVATIVES) -> Expr | None:
    """As x tends to an end of its domain from the inside. The limit may be infinite."""
    if not depends(expr, x) or expr == x:
        return end if expr == x else expr
    leading = expr.is_Add and is_infinite(end) and _leading_term(expr, x, end, 1 if end > 0 else -1, context)
    if leading and sign_of(leading[0], context) == 1 and (side := sign_of(leading[1], context)):
        return side * oo
    limits = [limit_at(arg, x, end, context, tries) for arg in expr.args]
    if None in limits:
        return None
    value = _at_limits(expr, limits, context)
    if value is not None and not value.has(S.NaN, S.ComplexInfinity):
        return value if is_infinite(value) or not is_zero(value) else S.Zero
    above, below = expr.as_numer_denom()
    sides = [limit_at(side, x, end, context, 0) for side in (above, below)] if tries and below != 1 else [None]
    if all(side == 0 for side in sides) or all(map(is_infinite, sides)):
        return limit_at(in_factors(derivative(above, x) / derivative(below, x), context), x, end, context, tries - 1)
    return None


def _at_limits(expr: Expr, limits: list[Expr], context: Context) -> Expr | None:
    if (expr.is_Add or expr.is_Mul) and any(map(is_infinite, limits)):
        signs = [limit if is_infinite(limit) else sign_of(limit, context) if expr.is_Mul else 0 for limit in limits]
        return None if None in signs else expr.func(*signs)
    if expr.is_Pow:
        return _of_power(expr.base, limits[0], limits[1], context)
    if isinstance(expr, tan) and abs(limits[0]) == pi / 2:
        return limits[0] * oo
    return -oo if isinstance(expr, log) and limits[0] == 0 else expr.func(*limits)


def _of_power(formula: Expr, base: Expr, exponent: Expr, context: Context) -> Expr | None:
    if is_infinite(exponent):
        return exp(side * exponent) if (side := sign_of(base - 1, context)) else None
    if not (base == 0 or is_infinite(base)):
        return base**exponent
    if not (side := sign_of(exponent, context)):
        return None
    if (side > 0) == (base == 0):
        return S.Zero
    sign = S.One if exponent.is_even else sign_of(formula if base == 0 else base, context)
    return sign * oo if sign == 1 or (sign and exponent.is_odd) else None


class Tail(Struct, frozen=True):
    """Near the ``end`` a formula is close to ``size`` times this ``power`` of the ``distance`` from it, or from 0."""

    end: Expr
    distance: Expr
    power: Expr
    size: Expr

    @property
    def margin(self) -> Expr:
        """The integral converges at this end if, and only if, this is positive."""
        return -self.power - 1 if is_infinite(self.end) else self.power + 1


def _tail(body: Expr, x: Symbol, support: Domain, end: Expr, context: Context) -> Tail | None:
    context = context.within({x: support.interior})
    side = 1 if end == oo or end == plain(support.lower) != -oo else -1
    distance = side * (x if is_infinite(end) else x - end)
    kernel = Kernel.of(_by_stirling(as_gammas(body), x) if end == oo else body, [x], context)
    power, size = S.Zero, kernel.constant
    for function, coefficient in kernel.terms.items():
        value = limit_at(function, x, end, context)
        if value is not None and not is_infinite(value):
            size *= exp(value) ** coefficient
            continue
        leading = isinstance(function, log) and _leading_term(function.args[0], x, end, side, context)
        if not leading:
            return None
        power, size = power + coefficient * leading[0], size * leading[1] ** coefficient
    return Tail(end, distance, power.expand(), simplified(size, context))


def _by_stirling(body: Expr, x: Symbol) -> Expr:
    """Far out, Γ(x + a) is close to Γ(x) xᵃ."""
    return body.replace(gamma, lambda z: gamma(z) if depends(z - x, x) else gamma(x) * x ** (z - x))


def _leading_term(polynomial: Expr, x: Symbol, end: Expr, side: int, context: Context) -> tuple[Expr, Expr] | None:
    """Its power of the distance, and the coefficient of that."""
    near = substitute(polynomial, {x: side * x + (0 if is_infinite(end) else end)})
    context = context.within({x: Domain(S.Zero)})
    terms = {f: c for f, c in collect(tidy(near, context), [x], context).items() if not is_zero(c)}
    powers = {S.Zero if f == 1 else f.as_base_exp()[1]: c for f, c in terms.items() if f.as_base_exp()[0] in (1, x)}
    beats = 1 if is_infinite(end) else -1
    for power, coefficient in powers.items() if len(powers) == len(terms) else ():
        if all(sign_of(power - other, context) in (0, beats) for other in powers):
            return power, coefficient
    return None


def tails_of(body: Expr, x: Symbol, support: Domain, context: Context) -> list[Tail]:
    """At each end where an integral or a series might diverge, if the body behaves like a power there."""
    ends = [end for end in ends_of(support)[::-1] if is_infinite(end) or not (support.integer or support.points)]
    tails = (_tail(body, x, support, end, context) for end in ends)
    return [tail for tail in tails if tail and sign_of(tail.size, context)]


def exponential_rate(body: Expr, x: Symbol, support: Domain, end: Expr, context: Context) -> Expr | None:
    """The limit of log(body) / |x| at an infinite end, if it is finite. A heavy tail has the rate 0."""
    context = context.within({x: support.interior})
    terms = Kernel.of(_by_stirling(as_gammas(body), x), [x], context).terms
    rates = [limit_at(function / x, x, end, context) for function in terms] if is_infinite(end) else [None]
    if any(rate is None or is_infinite(rate) for rate in rates):
        return None
    return Add(*map(Mul, terms.values(), rates)) * (1 if end > 0 else -1)


def convergence(body: Expr, x: Symbol, support: Domain, context: Context) -> tuple[Basic, ...]:
    """The conditions that the ends of the support are seen to put on the integral of the body."""
    rates = (exponential_rate(body, x, support, end, context) for end in ends_of(support))
    margins = (tail.margin for tail in tails_of(body, x, support, context))
    return strict_conditions_for([*margins, *(-rate for rate in rates if rate)], context)


def limit(body: Expr, x: Symbol, support: Domain, end: Expr) -> Expr:
    """The notation for ``limit_at``."""
    return Limit(body, x, end, "+" if end == plain(support.lower) else "-")
