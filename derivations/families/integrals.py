"""Integration without antiderivatives: an integrand that is a family's kernel integrates to its normaliser."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Basic, Expr, Indexed, S, Symbol, exp

from derivations.algebra.collecting import assembled, collect
from derivations.algebra.conditions import supposing
from derivations.algebra.powers import cancel_gammas, neat
from derivations.algebra.sums import tidy_sums, unshadowed
from derivations.families.family import Distribution, Family
from derivations.families.kernel import Kernel, simplified
from derivations.families.recognition import recognise
from derivations.families.supports import Categories, listed_values, over
from derivations.logic.rules import Rule, by_integration, moment
from derivations.logic.theorem import Theorem
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.nodes import At, Partial
from derivations.terms.symbols import fresh
from derivations.terms.written import Factors, plain


class Integration(Struct, frozen=True):
    """∫ integrand = constant · ∫ kernel = constant · normaliser = value, if the conditions hold."""

    kernel: Kernel
    family: Family
    distribution: Distribution
    normaliser: Expr
    value: Expr
    conditions: tuple[Basic, ...]


class Moment(Struct, frozen=True):
    """E[exp(tx)] is the ``integral``, of the kernel of a ``tilted`` distribution, and comes to ``generating``.

    Its ``derivative`` of this order at t = 0 is ``value``.
    """

    t: Symbol
    order: int
    integral: Expr
    tilted: Integration
    generating: Expr
    value: Expr

    @property
    def derivative(self) -> Expr:
        return At(Partial(self.generating, *[self.t] * self.order), self.t, S.Zero)

    def theorem(self, context: Context) -> Theorem | None:
        rule = by_integration(self.tilted.distribution.integrates_to_one(context))
        generating = rule(Claim(self.integral, Sign.EQUAL, self.generating), context)
        return generating and moment(generating, self.t, self.order, context)


class Expectation(NamedTuple):
    """A mean that is finite under the conditions, with the densities and moments whose integrals gave it."""

    value: Expr
    conditions: tuple[Basic, ...] = ()
    integrals: tuple[Distribution | Moment, ...] = ()


def by_integrals(integrals: Iterable[Distribution | Moment], context: Context) -> Rule:
    """The rule that proves what was found from these integrals."""
    known = (
        each.theorem(context) if isinstance(each, Moment) else each.integrates_to_one(context) for each in integrals
    )
    return by_integration(*filter(None, known))


def integrate(
    integrand: Expr,
    variable: Expr,
    support: Domain,
    context: Context,
    categories: Categories | None = None,
    preferred: Iterable[Distribution] = (),
) -> Integration | None:
    """The integral over the support, if the integrand is a multiple of a known density there."""
    if categories and categories.index in free_variables(integrand):
        running = fresh({symbol.name for symbol in integrand.atoms(Symbol)}, "l", "j")
        integrand = unshadowed(integrand)
        categories, variable = replace(categories, index=running), variable.base[(*variable.indices[:-1], running)]
    context = context.within({variable: support})
    kernel = Kernel.of(integrand, [variable], context, categories)
    match = recognise(kernel, variable, support, preferred)
    if match is None:
        return None
    context = supposing(context, match.conditions)
    mass = normaliser(match.distribution, kernel, context).replace(
        exp, lambda exponent: simplified(exp(exponent), context)
    )
    value = simplified(cancel_gammas(simplified(kernel.constant * mass, context)), context)
    return Integration(kernel, match.family, match.distribution, mass, value, match.conditions)


def normaliser(distribution: Distribution, kernel: Kernel, context: Context) -> Expr:
    """∫ kernel, for a kernel that is proportional to the distribution's density."""
    density = Kernel.of(tidy_sums(distribution.formula), [distribution.variate], context, kernel.categories)
    return 1 / density.constant


def expectation(function: Expr, distribution: Distribution, context: Context) -> Expectation | None:
    """E[function] in closed form."""
    x, support, density = distribution.variate, distribution.support, plain(distribution.formula)
    if not depends(function, x):
        return Expectation(function, (), (distribution,))
    if values := listed_values(support):
        return Expectation(neat(Add(*(substitute(function * density, {x: value}) for value in values)), context))
    if whole := integrate(function * density, x, support, context, distribution.categories, [distribution]):
        return Expectation(whole.value, whole.conditions, (whole.distribution,))
    if found := moment_by_generating_function(function, distribution, context):
        return Expectation(found.value, (), (found,))
    terms = collect(function, [x], context)
    means = [] if list(terms) == [function] else [expectation(part, distribution, context) for part in terms]
    parts = [mean for mean in means if mean]
    if not means or len(parts) < len(means):
        return None
    value = Add(*(coefficient * part.value for coefficient, part in zip(terms.values(), parts, strict=True)))
    conditions = tuple(dict.fromkeys(condition for part in parts for condition in part.conditions))
    return Expectation(neat(value, context), conditions, tuple(each for part in parts for each in part.integrals))


def moment_by_generating_function(power: Expr, distribution: Distribution, context: Context) -> Moment | None:
    """E[xʳ] as the r-th derivative of E[exp(tx)] at t = 0."""
    x, (base, order) = distribution.variate, power.as_base_exp()
    if base != x or isinstance(x, Indexed) or not (order.is_Integer and order > 0):
        return None
    t = fresh(
        {v.name for v in free_variables(distribution.formula) | set(context.domains) if v.is_Symbol}, "t", "u", "z"
    )
    tilted = integrate(exp(t * x) * plain(distribution.formula), x, distribution.support, context)
    if tilted is None or tilted.conditions:
        return None
    value = generating = tilted.value.replace(
        exp, lambda exponent: exp(assembled(collect(exponent, [t], context), context))
    )
    for _ in range(order):
        value = derivative(value, t)
    integral = over(Factors(exp(t * x), distribution.named), x, distribution.support)
    return Moment(t, int(order), integral, tilted, generating, neat(substitute(value, {t: S.Zero}).expand(), context))
