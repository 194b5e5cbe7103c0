"""The rules about a moment generating function that is finite near 0: it gives the moments, and fixes the density."""

from sympy import Expr, Gt, Integral, Lt, S, Sum, Symbol, exp
from sympy.core.relational import Relational

from derivations.logic.deciding import holds
from derivations.logic.maximum import is_smooth
from derivations.logic.theorem import Theorem, sealed
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At, Partial, Term
from derivations.terms.unfolding import names_reached
from derivations.terms.written import plain


def moment_from_generating_function(generating: Theorem, moment: Term, t: Symbol, context: Context) -> Theorem | None:
    """If E[exp(tT)] = M(t) near t = 0, then E[Tʳ] is the r-th derivative of M at 0."""
    statistic, order = moment.subjects[0].as_base_exp()
    premises = _near_zero(generating, t, context)
    is_moment = moment.operator == "E" and order.is_Integer and order > 0
    if premises is None or not (is_moment and _generates(generating, statistic, moment, t, context)):
        return None
    slope = At(Partial(generating.claim.right, *[t] * order), t, S.Zero)
    return sealed(Claim(moment, Sign.EQUAL, slope), context, premises)


def same_generating_function(
    generating: Theorem, integral: Theorem, density: Term, t: Symbol, context: Context
) -> Theorem | None:
    """If E[exp(ts)] = M(t) = ∫ exp(ts) f(s) ds near t = 0, then p(s) = f(s)."""
    first, second = generating.claim, integral.claim
    if second.sign is not Sign.EQUAL or second.solves or not isinstance(second.left, Integral | Sum):
        return None
    body, s, *_ = peel(second.left)
    formula = plain(body) * exp(-t * s)
    premises = [_near_zero(theorem, t, context) for theorem in (generating, integral)]
    if premises[0] is None or premises[1] is None or density.subjects != (s,) or depends(formula, t):
        return None
    if not (_generates(generating, s, density, t, context) and plain(first.right) == plain(second.right)):
        return None
    return sealed(Claim(density, Sign.EQUAL, formula), context, premises[0] + premises[1])


def _generates(generating: Theorem, statistic: Expr, like: Term, t: Symbol, context: Context) -> bool:
    """Whether the theorem gives E[exp(t statistic)], under the same conditions as the other term."""
    claim, name = generating.claim, generating.claim.left
    if claim.sign is not Sign.EQUAL or claim.solves or not isinstance(name, Term) or name.operator != "E":
        return False
    is_tilt = holds(Claim(name.subjects[0], Sign.EQUAL, exp(t * statistic)), context)
    return is_tilt and name.given == like.given and t not in names_reached([statistic, *like.given], context)


def _near_zero(theorem: Theorem, t: Symbol, context: Context) -> list[Assumption] | None:
    """Its other assumptions, if those about t are strict inequalities that hold at 0, and so hold nearby too."""
    about_t = {a for a in theorem.assumptions if isinstance(a.claim, Relational) and depends(a.claim, t)}
    for assumption in about_t:
        condition = assumption.claim
        if not isinstance(condition, Gt | Lt) or assumption.origin is not Origin.STATED:
            return None
        margin = plain(condition.gts - condition.lts)
        at_zero = Claim(substitute(margin, {t: S.Zero}), Sign.GREATER, S.Zero)
        if not (is_smooth(margin, t, context) and holds(at_zero, context)):
            return None
    is_free = not any(depends(condition, t) for condition in context.conditions) and t not in context.values
    return list(theorem.assumptions - about_t) if is_free else None
