"""The rules that argue by cases: the values of a variable, and which term of a sum is the largest."""

from msgspec.structs import replace
from sympy import Add, Expr, S, Sum, Symbol, log

from derivations.errors import OutOfReachError
from derivations.logic.deciding import holds, throughout
from derivations.logic.rules import Rule
from derivations.logic.theorem import Theorem, sealed
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Largest
from derivations.terms.unfolding import names_reached, unfold


def by_cases(variable: Expr, rule: Rule) -> Rule:
    """The rule shows the claim for each value of a variable that has only a few, such as 0 and 1."""

    def in_each_case(claim: Claim, context: Context) -> Theorem | None:
        domain = context.domain_of(variable)
        is_short = domain.integer and domain.lower.is_Integer and domain.upper.is_Integer
        if claim.variables or claim.solves or not (is_short or domain.points):
            return None
        values = ({variable: S(value)} for value in domain.points or range(domain.lower, domain.upper + 1))
        # A name for s_k takes another value in each term of a sum over k.
        left, right = unfold(claim.left, context), unfold(claim.right, context)
        cases = [replace(claim, left=substitute(left, v), right=substitute(right, v)) for v in values]
        shown = [theorem for case in cases if (theorem := rule(case, context)) and theorem.claim == case]
        if not shown or len(shown) < len(cases):
            return None
        return sealed(claim, context, (assumption for theorem in shown for assumption in theorem.assumptions))

    return in_each_case


def term_by_term(rule: Rule) -> Rule:
    """Σ f_n + Σ g_n = c over n = 1..N, because the rule shows that f_n + g_n = c / N for each n."""

    def for_each_term(claim: Claim, context: Context) -> Theorem | None:
        sums = Add.make_args(unfold(claim.left, context))
        if claim.sign is not Sign.EQUAL or claim.solves or not all(isinstance(each, Sum) for each in sums):
            return None
        (index, first, last), *others = {peel(each)[1:] for each in sums}
        is_free = index in names_reached([claim.right, first, last], context)
        if others or is_free or not holds(Claim(last, Sign.AT_LEAST, first), context):
            return None
        one = Claim(Add(*(peel(each)[0] for each in sums)), Sign.EQUAL, claim.right / (last - first + 1))
        shown = rule(one, throughout(Domain(first, last, integer=True), index, context))
        return sealed(claim, context, shown.assumptions) if shown and shown.claim == one else None

    return for_each_term


def by_summands(claim: Claim, context: Context) -> Theorem | None:
    """Σ f_n + Σ g_n + c = Σ h_n + d, because f_n + g_n = h_n for each n, and c = d.

    The normal form splits a sum into its terms, and so cannot put fractions over one denominator inside it.
    """
    if claim.sign is not Sign.EQUAL or claim.solves:
        return None
    try:
        difference = unfold(claim.left, context) - unfold(claim.right, context)
    except OutOfReachError:
        return None
    terms = [term.as_coeff_Mul() for term in Add.make_args(difference)]
    sums = [(number, total) for number, total in terms if isinstance(total, Sum)]
    if len(ranges := {peel(total)[1:] for _, total in sums}) != 1:
        return None
    ((index, first, last),) = ranges
    each = Claim(Add(*(number * peel(total)[0] for number, total in sums)), Sign.EQUAL, S.Zero)
    rest = Claim(difference - Add(*(number * total for number, total in sums)), Sign.EQUAL, S.Zero)
    is_shown = holds(each, throughout(Domain(first, last, integer=True), index, context)) and holds(rest, context)
    return sealed(claim, context) if is_shown else None


def by_largest_term(claim: Claim, context: Context) -> Theorem | None:
    """Bounds a sum such as Σ exp(s_k - max s), because no s_k exceeds the maximum and one of them equals it."""
    total, top, ratio = unfold(claim.left, context), Symbol("#top"), Symbol("#ratio")
    if not isinstance(total, Sum) or claim.solves or claim.sign not in (Sign.AT_LEAST, Sign.AT_MOST):
        return None
    body, index, first, last = peel(total)
    for largest in body.atoms(Largest):
        entry, own, *ends = peel(largest)
        # Any number up to the maximum is the maximum plus the logarithm of a ratio in (0, 1].
        each = substitute(body, {largest: top, substitute(entry, {own: index}): top + log(ratio)})
        if ends != [first, last] or depends(largest, index) or depends(each, index):
            continue
        needs = [Claim(last, Sign.AT_LEAST, first)]
        if claim.sign is Sign.AT_MOST:
            needs += [Claim(each, Sign.AT_MOST, claim.right / (last - first + 1))]
        else:
            needs += [Claim(each, Sign.AT_LEAST, S.Zero), replace(claim, left=substitute(each, {ratio: S.One}))]
        if all(holds(need, context.within({ratio: Domain(S.Zero, S.One, includes_upper=True)})) for need in needs):
            return sealed(claim, context)
    return None
