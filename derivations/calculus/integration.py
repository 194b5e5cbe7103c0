"""A definite integral, by the first technique that works: a kernel, an antiderivative, a substitution, symmetry."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace
from sympy import Abs, Expr, Pow, S, Symbol, exp, log, oo

from derivations.algebra.conditions import margins, strict_conditions_for, supposing
from derivations.algebra.powers import as_gammas
from derivations.algebra.rational import roots, shortest
from derivations.algebra.signs import gap, sign_of
from derivations.calculus import series
from derivations.calculus.antiderivatives import antiderivative
from derivations.calculus.forms import multiplied_out, simplest, tidy
from derivations.calculus.inverses import branches, compare
from derivations.calculus.limits import convergence, ends_of, is_infinite, limit_at
from derivations.calculus.route import Route, Row, added, times
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.families.integrals import integrate
from derivations.families.kernel import Kernel, simplified
from derivations.families.supports import listed_values, over
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import POSITIVE, REAL, UNIT, Domain
from derivations.terms.nodes import Indicator
from derivations.terms.written import Minus, Terms, plain

_FEW = 3


class Integrand(Struct, frozen=True):
    """A body, to be integrated or summed over a support.

    Each change of variable uses up one of the ``spare`` symbols. The families of ``preferred`` are tried first.
    """

    body: Expr
    x: Symbol
    support: Domain
    context: Context
    spare: Sequence[Symbol] = ()
    preferred: Sequence[Distribution] = ()

    @property
    def inside(self) -> Context:
        return self.context.within({self.x: self.support if self.support.integer else self.support.interior})

    @property
    def has_few_terms(self) -> bool:
        """Whether it is a sum that is best written out at once."""
        values = listed_values(self.support)
        return bool(values) and (len(values) <= _FEW or self.body.has(Indicator) or bool(self.support.points))

    @property
    def written(self) -> Expr:
        """With the constants in front."""
        constant, varying = simplified(self.body, self.inside).as_independent(self.x, as_Add=False)
        varying = series.as_term(varying, self.x, self.inside) if self.support.integer else varying
        return times(constant, over(varying, self.x, self.support))

    def in_new_variable(self, body: Expr, support: Domain) -> "Integrand":
        new = replace(self, body=body, x=self.spare[0], support=support, spare=self.spare[1:])
        return replace(new, body=tidy(body, new.inside))


def directly(integrand: Integrand) -> Route | None:
    """With no change of variable."""
    if integrand.has_few_terms:
        return _written_out(integrand)
    if integrand.support.integer:
        found = series.summed(integrand.body, integrand.x, integrand.support, integrand.inside)
        return found.after(Row(integrand.written, words("average.collect"))) if found else _as_kernel(integrand)
    return _as_kernel(integrand) or by_antiderivative(integrand)


def evaluate(integrand: Integrand) -> Route | None:
    """By any technique."""
    techniques = (
        (_by_shifting, _written_out) if integrand.support.integer else (_at_the_corner, _by_substitution, _by_folding)
    )
    for technique in (directly, *(techniques if integrand.spare else ()), _term_by_term):
        with suppress(OutOfReachError):
            if found := technique(integrand):
                return found
    return None


def _written_out(integrand: Integrand) -> Route | None:
    values = listed_values(integrand.support)
    return series.written_out(integrand.body, integrand.x, values, integrand.context) if values else None


def _as_kernel(integrand: Integrand) -> Route | None:
    x, support = integrand.x, integrand.support
    body = as_gammas(integrand.body) if support.integer else integrand.body
    found = integrate(body, x, support, integrand.context, None, integrand.preferred)
    if found is None or not found.kernel.terms:
        return None
    arguments = zip(found.family.parameters, found.distribution.positional, strict=True)
    needed = (margin for parameter, value in arguments for margin in margins(plain(value), parameter.domain))
    conditions = strict_conditions_for(
        [*map(gap, found.conditions), *(m for m in needed if m.is_polynomial())], integrand.context
    )
    context, kernel = supposing(integrand.inside, conditions), found.kernel.expr
    # The family may write the same kernel with another constant, as it does x + c for 1 + x/c.
    density = as_gammas(found.distribution.formula) if support.integer else found.distribution.formula
    anywhere = {x: S.Zero if is_infinite(lower := ends_of(support)[0]) else lower}
    mass = simplified(tidy(substitute(simplified(kernel / density, context), anywhere), context), context)
    mass = (
        _in_roots(found.normaliser, context)
        if not support.integer and _is_as_written(found.kernel, density, x)
        else mass
    )
    constant, reason = found.kernel.constant, words("average.kernel_of", family=found.family.title)
    rows = (
        Row(
            times(constant, over(series.as_term(kernel, x, context) if support.integer else kernel, x, support)),
            words("average.collect"),
        ),
        Row(times(constant, mass), reason, (found.distribution,)),
        Row(simplest(simplified(constant * mass, context), context)),
    )
    is_finite_sum = support.integer and not any(map(is_infinite, ends_of(support)))
    return Route(rows, () if is_finite_sum else conditions)


def _in_roots(mass: Expr, context: Context) -> Expr:
    return mass.replace(exp, lambda exponent: exp(simplest(tidy(exponent, context), context)))


def _is_as_written(kernel: Kernel, density: Expr, x: Symbol) -> bool:
    return Kernel.of(density, [x], kernel.context).terms.keys() == kernel.terms.keys()


def by_antiderivative(integrand: Integrand) -> Route | None:
    x, context = integrand.x, integrand.inside
    if (primitive := antiderivative(integrand.body, x, context)) is None:
        return None
    lower, upper = (limit_at(primitive, x, end, context) for end in ends_of(integrand.support))
    if lower is None or upper is None or is_infinite(lower) or is_infinite(upper):
        return None
    difference = upper - lower if 0 in (lower, upper) else Terms(upper, Minus(lower))
    rows = (
        Row(integrand.written, words("average.collect")),
        Row(difference, words("integral.antiderivative", primitive=primitive)),
        Row(shortest(value := tidy(upper - lower, context), simplest(value, context))),
    )
    return Route(rows, convergence(integrand.body, x, integrand.support, context))


def _at_the_corner(integrand: Integrand) -> Route | None:
    """Each side of an absolute value on its own. The whole line is folded instead."""
    (lower, upper), corner = ends_of(integrand.support), _centre(integrand)
    if not integrand.body.has(Abs) or corner is None or (lower, upper) == (-oo, oo):
        return None
    if not compare(lower, corner, integrand.context) == compare(corner, upper, integrand.context) == -1:
        return None
    sides = [replace(integrand, support=Domain(*ends)) for ends in ((lower, corner), (corner, upper))]
    sides = [replace(side, body=tidy(side.body, side.inside)) for side in sides]
    left, right = (None if side.body.has(Abs) else evaluate(side) for side in sides)
    split = Row(Terms(*(side.written for side in sides)), words("integral.split", corner=corner))
    return added([left, right], integrand.context).after(split) if left and right else None


def _by_substitution(integrand: Integrand) -> Route | None:
    x, u = integrand.x, integrand.spare[0]
    for function in dict.fromkeys(_substitutions(integrand)):
        with suppress(OutOfReachError):
            branch, *others = branches(function, x, integrand.support, u, integrand.context)
            body = substitute(integrand.body, {x: branch.inverse}) * branch.direction * derivative(branch.inverse, u)
            new = integrand.in_new_variable(body, branch.image)
            if not others and (found := evaluate(new)):
                return found.after(Row(new.written, words("integral.substitute", u=u, function=function)))
    return None


def _substitutions(integrand: Integrand) -> Iterator[Expr]:
    """The function in an exponent, a power inside a bracket, and the line that moves the ends to 0 and 1."""
    x, context, (lower, upper) = integrand.x, integrand.inside, ends_of(integrand.support)
    if Domain(lower, upper) not in (REAL, POSITIVE, UNIT):
        yield upper - x if lower == -oo else x - lower if upper == oo else (x - lower) / (upper - lower)
    for function, coefficient in Kernel.of(integrand.body, [x], context).terms.items():
        inner = function.args[0] if isinstance(function, log) else function
        for part in sorted(inner.atoms(Pow, exp, log), key=str):
            if isinstance(part, log) and part.args[0] == x:
                yield (sign_of(part, context) or 1) * part
            elif depends(part, x) and (isinstance(part, exp) or part.args[0] == x):
                yield -coefficient * part if part == function and sign_of(coefficient, context) == -1 else part


def _by_folding(integrand: Integrand) -> Route | None:
    """The two halves of the line, on either side of a centre. Each must converge on its own."""
    x, u = integrand.x, integrand.spare[0]
    if ends_of(integrand.support) != (-oo, oo) or (centre := _centre(integrand)) is None:
        return None
    halves = [integrand.in_new_variable(substitute(integrand.body, {x: centre + s * u}), POSITIVE) for s in (1, -1)]
    right, left = map(evaluate, halves)
    if not (right and left):
        return None
    both = added([right, left], integrand.context)
    folded = replace(halves[0], body=simplest(halves[0].body + halves[1].body, halves[0].inside))
    reason = words("integral.fold", x=x, centre=centre, u=u)
    if folded.body == 0:
        return replace(both, rows=(Row(S.Zero, words("integral.odd", centre=centre)),))
    return replace(evaluate(folded) or both, conditions=both.conditions).after(Row(folded.written, reason))


def _centre(integrand: Integrand) -> Expr | None:
    """The one corner, or the vertex of the one parabola."""
    x = integrand.x
    lines = [corner.args[0] for corner in integrand.body.atoms(Abs)]
    lines = lines or [power.base for power in integrand.body.atoms(Pow) if power.exp == 2 and power.base != x] or [x]
    centres = {root for line in lines if depends(line, x) for root in roots(line, x)} or {S.Zero}
    return centres.pop() if len(centres) == 1 else None


def _by_shifting(integrand: Integrand) -> Route | None:
    """A series whose first term is 0 starts one later, and one that lacks its first term gets it back."""
    x, u, (lower, upper) = integrand.x, integrand.spare[0], ends_of(integrand.support)
    if is_infinite(lower):
        return None
    if substitute(integrand.body, {x: lower}) == 0:
        body = series.cancel_factorials(substitute(integrand.body, {x: u + lower + 1}), u)
        new = integrand.in_new_variable(body, Domain(S.Zero, upper - lower - 1, integer=True))
        found = evaluate(new)
        row = Row(new.written, words("integral.shift", u=u, function=x - lower - 1))
        return found and found.after(row)
    whole = replace(integrand, support=replace(integrand.support, lower=lower - 1))
    first = substitute(integrand.body, {x: lower - 1})
    if lower != 1 or first.has(S.NaN, S.ComplexInfinity) or not (found := _as_kernel(whole)):
        return None
    rows = [replace(row, formula=Terms(row.formula, Minus(first))) for row in found.rows[:-1]]
    rows[0] = replace(rows[0], reason=words("integral.first_term"))
    value = Row(simplest(found.value - first, integrand.context))
    return replace(found, rows=(*rows, value))


def _term_by_term(integrand: Integrand) -> Route | None:
    terms, routes = multiplied_out(integrand.body, integrand.x, integrand.inside), []
    for term in terms if len(terms) > 1 else ():
        if not (route := evaluate(replace(integrand, body=term))):
            return None
        routes.append(route)
    return added(routes, integrand.context) if routes else None
