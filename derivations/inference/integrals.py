"""Integration without antiderivatives: an integrand that is a family's kernel integrates to its normaliser."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sympy import Add, Basic, Expr, Indexed, S, Symbol, exp

from derivations.algebra.binding import depends, free_variables, substitute
from derivations.algebra.collecting import assembled, collect
from derivations.algebra.conditions import supposing
from derivations.algebra.derivative import derivative
from derivations.algebra.nodes import At, Partial
from derivations.algebra.powers import cancel_gammas, neat
from derivations.algebra.scope import Domain, Scope
from derivations.algebra.sums import tidy_sums, unshadowed
from derivations.algebra.symbols import fresh
from derivations.algebra.written import plain
from derivations.families.family import Categories, Distribution, Family
from derivations.families.supports import listed_values
from derivations.inference.kernel import Kernel, simplified
from derivations.inference.recognition import recognise


@dataclass(frozen=True)
class Integration:
    """∫ integrand = constant · ∫ kernel = constant · normaliser = value, if the conditions hold."""

    kernel: Kernel
    family: Family
    distribution: Distribution
    normaliser: Expr
    value: Expr
    conditions: tuple[Basic, ...]


@dataclass(frozen=True)
class Moment:
    """E[exp(tx)] is ``generating``, by the integral of a ``family``'s kernel, and its ``derivative`` is ``value``."""

    t: Symbol
    family: Family
    generating: Expr
    derivative: Expr
    value: Expr


def integrate(
    integrand: Expr,
    variable: Expr,
    support: Domain,
    scope: Scope,
    categories: Categories | None = None,
    preferred: Iterable[Distribution] = (),
) -> Integration | None:
    """The integral over the support, if the integrand is a multiple of a known density there."""
    if categories and categories.index in free_variables(integrand):
        running = fresh({symbol.name for symbol in integrand.atoms(Symbol)}, "l", "j")
        integrand = unshadowed(integrand)
        categories, variable = replace(categories, index=running), variable.base[running]
    scope = scope.within({variable: support})
    kernel = Kernel.of(integrand, [variable], scope, categories)
    match = recognise(kernel, variable, support, preferred)
    if match is None:
        return None
    scope = supposing(scope, match.conditions)
    mass = normaliser(match.distribution, kernel, scope).replace(exp, lambda exponent: simplified(exp(exponent), scope))
    value = simplified(cancel_gammas(simplified(kernel.constant * mass, scope)), scope)
    return Integration(kernel, match.family, match.distribution, mass, value, match.conditions)


def normaliser(distribution: Distribution, kernel: Kernel, scope: Scope) -> Expr:
    """∫ kernel, for a kernel that is proportional to the distribution's density."""
    density = Kernel.of(tidy_sums(distribution.formula), [distribution.variate], scope, kernel.categories)
    return 1 / density.constant


def expectation(function: Expr, distribution: Distribution, scope: Scope) -> tuple[Expr, tuple[Basic, ...]] | None:
    """E[function] in closed form, with the conditions under which it is finite."""
    x, support, density = distribution.variate, distribution.support, plain(distribution.formula)
    if not depends(function, x):
        return function, ()
    if values := listed_values(support):
        return neat(Add(*(substitute(function * density, {x: value}) for value in values)), scope), ()
    if whole := integrate(function * density, x, support, scope, distribution.categories, [distribution]):
        return whole.value, whole.conditions
    if moment := moment_by_generating_function(function, distribution, scope):
        return moment.value, ()
    terms = collect(function, [x], scope)
    means = [] if list(terms) == [function] else [expectation(part, distribution, scope) for part in terms]
    if not means or None in means:
        return None
    value = Add(*(coefficient * mean[0] for coefficient, mean in zip(terms.values(), means, strict=True) if mean))
    return neat(value, scope), tuple(dict.fromkeys(condition for mean in means if mean for condition in mean[1]))


def moment_by_generating_function(power: Expr, distribution: Distribution, scope: Scope) -> Moment | None:
    """E[xʳ] as the r-th derivative of E[exp(tx)] at t = 0."""
    x, (base, order) = distribution.variate, power.as_base_exp()
    if base != x or isinstance(x, Indexed) or not (order.is_Integer and order > 0):
        return None
    t = fresh({v.name for v in free_variables(distribution.formula) | set(scope.domains) if v.is_Symbol}, "t", "u", "z")
    tilted = integrate(exp(t * x) * plain(distribution.formula), x, distribution.support, scope)
    if tilted is None or tilted.conditions:
        return None
    value = generating = tilted.value.replace(
        exp, lambda exponent: exp(assembled(collect(exponent, [t], scope), scope))
    )
    for _ in range(order):
        value = derivative(value, t)
    written = At(Partial(generating, *[t] * int(order)), t, S.Zero)
    return Moment(t, tilted.family, generating, written, neat(substitute(value, {t: S.Zero}).expand(), scope))
