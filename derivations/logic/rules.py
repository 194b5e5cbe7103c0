"""The rules that decide a claim: algebra, and integrals of densities."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from sympy import Add, Basic, Expr, Integral, Mul, S, Sum, Symbol

from derivations.errors import OutOfReachError
from derivations.logic.deciding import holds
from derivations.logic.normal_form import are_equal, are_proportional
from derivations.logic.theorem import Theorem, chained, sealed
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.nodes import SimplexIntegral
from derivations.terms.symbols import vector
from derivations.terms.unfolding import unfold

Rule = Callable[[Claim, Context], Theorem | None]


def by_algebra(claim: Claim, context: Context) -> Theorem | None:
    """The sides have one normal form, or their difference has a sign that the domains and conditions show."""
    return sealed(claim, context) if holds(claim, context) else None


def by_rewriting(theorem: Theorem) -> Rule:
    """The claim is the theorem, with each side in another form."""

    def rule(claim: Claim, context: Context) -> Theorem | None:
        before = by_algebra(Claim(claim.left, Sign.EQUAL, theorem.claim.left), context)
        after = by_algebra(Claim(theorem.claim.right, Sign.EQUAL, claim.right), context)
        return chained([before, theorem, after], context)

    return rule


def integrates_to_one(total: Expr, proper: Iterable[Basic], context: Context) -> Theorem:
    """The named theorem that ``total``, a family's density integrated or summed over its support, is 1.

    ``proper`` are the conditions that the family puts on its arguments. One that does not follow stays a guess.
    """
    claim = Claim(total, Sign.EQUAL, S.One)
    return sealed(claim, context, [Assumption(each, Origin.STATED) for each in (claim, *proper)])


def by_integration(*densities: Theorem) -> Rule:
    """Algebra, after each integral of a multiple of one of these densities is replaced by that multiple.

    With ∫ Beta(θ | a, b) dθ = 1, it shows that ∫ θ^(a-1) (1-θ)^(b-1) dθ = B(a, b).
    """
    if not all(theorem.claim.sign is Sign.EQUAL and theorem.claim.right == 1 for theorem in densities):
        raise ValueError("each premise must say that an integral is 1")

    def rule(claim: Claim, context: Context) -> Theorem | None:
        if not holds(claim, context, partial(_integrated, totals=[theorem.claim.left for theorem in densities])):
            return None
        return sealed(claim, context, (assumption for theorem in densities for assumption in theorem.assumptions))

    return rule


def _integrated(expr: Expr, context: Context, totals: Sequence[Expr]) -> tuple[Expr, Context]:
    known = [unfold(total, context) for total in totals]

    def value(integral: Expr) -> Expr:
        nonlocal context
        alike = [total for total in known if _have_one_range(total, integral, context)]
        if not alike:
            return integral
        point, context = _any_point(integral, context)
        body, *densities = (substitute(_body(each), {_variable(each): point}) for each in (integral, *alike))
        if (whole := _multiple(body, densities, point, context)) is not None:
            return whole
        multiples = [_multiple(term, densities, point, context) for term in _terms(body, point)]
        return integral if None in multiples else Add(*multiples)

    return expr.replace(lambda part: isinstance(part, Integral | SimplexIntegral | Sum), value), context


def _multiple(body: Expr, densities: Sequence[Expr], point: Expr, context: Context) -> Expr | None:
    """The ratio to a density, if that is the same at every point."""
    return next((body / d for d in densities if are_proportional(body, d, (point,), context)), None)


def _terms(body: Expr, point: Expr) -> list[Expr]:
    sums = (Add.make_args(factor) if depends(factor, point) else [factor] for factor in Mul.make_args(body))
    return [Mul(*factors) for factors in product(*sums)]


def _any_point(integral: Expr, context: Context) -> tuple[Expr, Context]:
    """A new name for an arbitrary point of the range."""
    name = f"#point{len(context.domains)}"
    if isinstance(integral, SimplexIntegral):
        return vector(name), context.within({vector(name)[Symbol("#k")]: POSITIVE})
    domain = Domain(*peel(integral)[2:])
    return Symbol(name), context.within({Symbol(name): replace(domain, integer=isinstance(integral, Sum))})


def _have_one_range(first: Expr, second: Expr, context: Context) -> bool:
    if type(first) is not type(second):
        return False
    ends = (each.args[2:] if isinstance(each, SimplexIntegral) else peel(each)[2:] for each in (first, second))
    try:
        return all(a == b or are_equal(a, b, context) for a, b in zip(*ends, strict=True))
    except OutOfReachError:
        return False


def _body(integral: Expr) -> Expr:
    return integral.args[0] if isinstance(integral, SimplexIntegral) else peel(integral)[0]


def _variable(integral: Expr) -> Expr:
    return integral.args[1] if isinstance(integral, SimplexIntegral) else peel(integral)[1]
