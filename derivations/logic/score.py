"""The rule that a score has mean zero, by which the Fisher information needs no integral."""

from collections.abc import Mapping

from sympy import Add, Expr, Integral, Sum, Tuple

from derivations.logic.deciding import holds, throughout
from derivations.logic.maximum import is_smooth
from derivations.logic.rules import Rule
from derivations.logic.theorem import Theorem, sealed
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Partial
from derivations.terms.symbols import owner
from derivations.terms.unfolding import unfold, variables_read


def by_mean_of_score(total: Theorem, multiples: Mapping[Expr, Expr]) -> Rule:
    """From ∫ p dx = 1 follows ∫ (c + Σ m_θ ∂log p/∂θ) p dx = c, for any c and multiples m_θ that are free of x.

    It differentiates under the integral sign, as one may in a regular family: θ is free to move, the range does not
    move with it, and the density is smooth in it.
    """
    if total.claim.sign is not Sign.EQUAL or total.claim.right != 1 or total.claim.solves:
        raise ValueError("the premise must say that an integral is 1")

    def rule(claim: Claim, context: Context) -> Theorem | None:
        kind, mean = type(total.claim.left), claim.right
        if claim.sign is not Sign.EQUAL or claim.solves or kind not in (Integral, Sum) or type(claim.left) is not kind:
            return None
        (body, x, *ends), (density, variate, *support) = peel(claim.left), peel(total.claim.left)
        constraints = (condition for condition in context.conditions if condition.is_Equality)
        held = variables_read(Tuple(*ends, *constraints, *context.values), context)
        constants = variables_read(Tuple(mean, *ends, *multiples.values()), context)
        if ends != support or x in constants or not held.isdisjoint(map(owner, multiples)):
            return None
        inside = throughout(Domain(ends[0], ends[1], integer=kind is Sum), x, context)
        density = unfold(density, inside.freeing(variate, *multiples))
        if x != variate and depends(density, x):
            return None
        density = substitute(density, {variate: x})
        if not all(is_smooth(density, theta, inside) for theta in multiples):
            return None
        slopes = (multiple * Partial(density, theta) for theta, multiple in multiples.items())
        pointwise = Claim(body, Sign.EQUAL, Add(mean * density, *slopes))
        return sealed(claim, context, total.assumptions) if holds(pointwise, inside) else None

    return rule
