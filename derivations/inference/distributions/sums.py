"""The distribution of a sum of independent draws, by its moment generating function."""

from collections.abc import Iterator
from functools import cache

from sympy import Dummy, Expr, S, Symbol, exp, oo

from derivations.algebra.powers import Powers, in_factors
from derivations.algebra.rational import is_zero
from derivations.calculus.forms import simplest, tidy
from derivations.calculus.integration import Integrand, directly
from derivations.calculus.limits import ends_of, is_infinite
from derivations.errors import OutOfReachError
from derivations.families.continuous import CHI_SQUARED, GAMMA, INVERSE_GAUSSIAN, NORMAL
from derivations.families.discrete import BINOMIAL, NEGATIVE_BINOMIAL, POISSON
from derivations.families.family import Distribution, Family
from derivations.families.integrals import by_integrals
from derivations.families.recognition import solve_for_blanks
from derivations.families.supports import over
from derivations.inference.core.board import Board
from derivations.inference.core.worked import is_numerical
from derivations.inference.distributions.generating import generating_function
from derivations.inference.distributions.law import Law, supposed
from derivations.inference.distributions.means import NoMeanError, recall
from derivations.logic.generating import same_generating_function
from derivations.logic.quoted import Quotation
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.written import Factors, Power

# The families in which a sum of independent members is again a member.
_ADDITIVE = NORMAL, CHI_SQUARED, GAMMA, INVERSE_GAUSSIAN, POISSON, BINOMIAL, NEGATIVE_BINOMIAL


def summed(board: Board, law: Law, size: Expr, s: Symbol) -> Law:
    """Writes the derivation of p(s), where s is the sum of this many independent draws."""
    t = law.t
    board.say("sum.question", s=s, size=size, x=law.x)
    try:
        one = generating_function(board, law)
    except NoMeanError as absent:  # the sum has a distribution all the same
        raise OutOfReachError(str(absent)) from None
    if is_numerical(one.formula):
        raise OutOfReachError(words("sum.no_generating_function", x=text(law.x)))
    lower, upper = (end if is_infinite(end) else size * end for end in ends_of(law.support))
    support = Domain(lower, upper, law.support.integer)
    with supposed(board, one.conditions):
        recall(board, one)
        board.quote(Quotation.INDEPENDENT_SUM, law.moment("E", exp(t * s)), Sign.EQUAL, Power(one.name, size))
        board.equals(formula := simplest(one.formula**size, board.context), "sum.insert")
        of_sum, member = board.theorem, next(_members(one.formula, t, size, s, support, board.context), None)
        if member is None or member.family is None:
            raise OutOfReachError(words("sum.no_family", function=text(formula)))
        board.say("sum.candidate", family=member.family.title)
        route = directly(Integrand(exp(t * s) * member.formula, s, support, board.context, preferred=[member]))
        densities = [density for row in (route.rows if route else ()) for density in row.densities]
        integral = over(Factors(exp(t * s), member.named), s, support)
        reason = words("average.kernel_of", family=member.family.title)
        board.claim(integral, Sign.EQUAL, formula, reason, by_integrals(densities, board.context))
    if not (theorem := same_generating_function(of_sum, board.theorem, law.density_of(s), t, board.context)):
        raise OutOfReachError(words("sum.not_near_zero", t=text(t)))
    board.say("sum.unique", variate=member.variate, family=member.family.title)
    board.context = board.context.within({s: support})
    board.recall(theorem)
    return law.of(member if member.variate == s else Distribution(s, member.named, support))


def _members(one: Expr, t: Symbol, size: Expr, s: Symbol, support: Domain, context: Context) -> Iterator[Distribution]:
    """Those whose cumulants are ``size`` times those of one draw. A sum with an end is measured from there."""
    lower, upper = ends_of(support)
    side, origin = (1, lower) if lower != -oo else (-1, upper) if upper != oo else (1, S.Zero)
    slope = size * derivative(Powers.of(one, context).log, t) - origin
    slope = side * substitute(slope, {t: side * t})
    for family in _ADDITIVE:
        domains, own, theirs = _cumulant_slope(family, t)
        if own.integer != support.integer or sum(map(is_infinite, ends_of(own))) != sum(
            map(is_infinite, (lower, upper))
        ):
            continue
        gaps = [theirs - slope, derivative(theirs - slope, t)][: len(domains)]
        values = solve_for_blanks([in_factors(substitute(gap, {t: S.Zero}), context) for gap in gaps], domains, context)
        if values and is_zero(_in_lowest_terms(substitute(gaps[0], values), context)):
            arguments = {blank.name: simplest(tidy(values[blank], context), context) for blank in domains}
            yield family(side * (s - origin), arguments)


def _in_lowest_terms(expr: Expr, context: Context) -> Expr:
    """With the brackets under its roots factored, so that equal roots are seen to be equal."""
    rooted = expr.replace(lambda p: p.is_Pow and not p.exp.is_Integer, lambda p: in_factors(p.base, context) ** p.exp)
    return tidy(rooted, context)


@cache
def _cumulant_slope(family: Family, t: Symbol) -> tuple[dict[Expr, Domain], Domain, Expr]:
    """Blanks for the arguments, the support, and the derivative of the logarithm of the generating function."""
    blanks = {Dummy(p.name): p.domain if p.domain.integer else p.domain.interior for p in family.parameters}
    member, context = family(Dummy("x"), {blank.name: blank for blank in blanks}), Context(blanks)
    route = directly(Integrand(exp(t * member.variate) * member.formula, member.variate, member.support, context))
    assert route is not None
    return blanks, member.support, derivative(Powers.of(route.value, context).log, t)
