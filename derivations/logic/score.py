"""The rule that a score has mean zero, by which the Fisher information needs no integral."""

from collections.abc import Mapping

from sympy import Add, Expr, Integral, Sum, Tuple

from derivations.logic.deciding import holds
from derivations.logic.rules import Rule
from derivations.logic.theorem import Theorem, sealed
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Partial


def by_mean_of_score(total: Theorem, multiples: Mapping[Expr, Expr]) -> Rule:
    """From ∫ p dx = 1 follows ∫ (c + Σ m_θ ∂log p/∂θ) p dx = c, for any c and multiples m_θ that are free of x.

    It differentiates under the integral sign, as one may in a regular family: the range must not move with θ.
    """
    if total.claim.sign is not Sign.EQUAL or total.claim.right != 1:
        raise ValueError("the premise must say that an integral is 1")

    def rule(claim: Claim, context: Context) -> Theorem | None:
        kind, mean = type(total.claim.left), claim.right
        if claim.sign is not Sign.EQUAL or kind not in (Integral, Sum) or not isinstance(claim.left, kind):
            return None
        (body, x, *ends), (density, variate, *support) = peel(claim.left), peel(total.claim.left)
        is_regular = ends == support and not depends(Tuple(*ends), *multiples)
        if not is_regular or depends(Tuple(mean, *multiples.values(), total.claim.left), x):
            return None
        density = substitute(density, {variate: x})
        slopes = (multiple * Partial(density, theta) for theta, multiple in multiples.items())
        pointwise = Claim(body, Sign.EQUAL, Add(mean * density, *slopes))
        inside = context.freeing(x).within({x: Domain(*ends, integer=kind is Sum)})
        return sealed(claim, context, total.assumptions) if holds(pointwise, inside) else None

    return rule
