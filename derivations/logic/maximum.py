"""The rules that show a point to be a global maximum."""

from dataclasses import replace

from sympy import Abs, Eq, Expr, Ge, Indexed, Max, Min, Piecewise, Pow, S, Sum, Tuple, log, sign

from derivations.errors import OutOfReachError
from derivations.logic.deciding import simplest_first
from derivations.logic.normal_form import are_equal, is_nonnegative, is_positive
from derivations.logic.theorem import Theorem, sealed
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import conjuncts, depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.nodes import Indicator
from derivations.terms.unfolding import parts_of, unfold
from derivations.terms.written import plain


def first_derivative_test(
    function: Expr, unknown: Expr, best: Expr, domain: Domain, factor: Expr, context: Context
) -> Theorem | None:
    """f(θ) ≤ f(best) on the domain, because f rises up to that point and falls after it.

    ``factor`` has the sign of the slope, falls as θ grows, and is 0 at the peak: N_1 - Nθ for a coin. ``best`` is the
    peak, an end of the domain, the peak cut off at the ends, or one of these in each of several cases.
    """
    context = context.freeing(unknown).within({unknown: domain.interior})
    parts = parts_of([function, best, factor, domain.lower, domain.upper], context)
    for attempt in simplest_first(parts, [unknown], context):
        try:
            f, value, carrier, lower, upper = (
                unfold(e, attempt) for e in (function, best, factor, domain.lower, domain.upper)
            )
            if _is_smooth(f, unknown, attempt) and _peaks_at(
                value, derivative(f, unknown), carrier, unknown, Domain(lower, upper), attempt
            ):
                return sealed(Claim(function, Sign.AT_MOST, substitute(function, {unknown: plain(best)})), context)
        except (OutOfReachError, RecursionError):
            continue
    return None


def gibbs_inequality(weight: Expr, probability: Indexed, categories: Tuple, context: Context) -> Theorem:
    """The named theorem that Σ c_k log θ_k is greatest at θ_k = c_k / Σ c_k, over probability vectors θ."""
    if depends(weight, probability):
        raise ValueError("the weights must be free of the probabilities")
    heights = (Sum(weight * log(p), categories) for p in (probability, weight / Sum(weight, categories)))
    claim = Claim(next(heights), Sign.AT_MOST, next(heights))
    needs = Ge(weight, 0), Ge(probability, 0), Eq(Sum(probability, categories), 1, evaluate=False)
    return sealed(claim, context, [Assumption(each, Origin.STATED) for each in (claim, *needs)])


def _peaks_at(value: Expr, slope: Expr, carrier: Expr, unknown: Expr, domain: Domain, context: Context) -> bool:
    if isinstance(value, Piecewise):
        cases = ((piece, context.assuming(*conjuncts(condition))) for piece, condition in value.args)
        return all(_peaks_at(piece, slope, carrier, unknown, domain, case) for piece, case in cases)
    if value in (domain.lower, domain.upper):
        return is_nonnegative(slope if value == domain.upper else -slope, context)
    root, uncut = _uncut(value, domain)
    return (
        not depends(root, unknown)
        and _contains(uncut, root, root, context)
        and is_nonnegative(slope / carrier, context)
        and are_equal(substitute(carrier, {unknown: root}), S.Zero, context)
        and any(_falls(carrier, unknown, root, domain, wider, context) for wider in (domain, POSITIVE, REAL))
    )


def _uncut(value: Expr, domain: Domain) -> tuple[Expr, Domain]:
    """The root in min(b, max(a, root)), and the domain without each end at which that is cut off."""
    if isinstance(value, Max) and len(value.args) == 2 and domain.lower in value.args:
        return _uncut(value.args[1 - value.args.index(domain.lower)], replace(domain, lower=REAL.lower))
    if isinstance(value, Min) and len(value.args) == 2 and domain.upper in value.args:
        return _uncut(value.args[1 - value.args.index(domain.upper)], replace(domain, upper=REAL.upper))
    return value, domain


def _falls(carrier: Expr, unknown: Expr, root: Expr, domain: Domain, wider: Domain, context: Context) -> bool:
    """Whether the carrier falls across an interval that holds both the domain and the root."""
    across = context.within({unknown: wider})
    across = replace(across, conditions=tuple(c for c in across.conditions if not depends(c, unknown)))
    return (
        _contains(wider, root, root, context)
        and _contains(wider, domain.lower, domain.upper, context)
        and _is_smooth(carrier, unknown, across)
        and is_nonnegative(-derivative(carrier, unknown), across)
    )


def _contains(domain: Domain, lower: Expr, upper: Expr, context: Context) -> bool:
    ends = (domain.lower, lower, 1), (domain.upper, upper, -1)
    return all(
        end.is_infinite or (not inner.is_infinite and is_nonnegative(side * (inner - end), context))
        for end, inner, side in ends
    )


def _is_smooth(function: Expr, unknown: Expr, context: Context) -> bool:
    """No kink, pole or end of a logarithm lies inside the unknown's domain."""
    if any(depends(kink, unknown) for kink in function.atoms(Abs, sign, Max, Min, Indicator, Piecewise)):
        return False
    singular = (part for part in function.atoms(Pow, log) if not (part.is_Pow and part.exp.is_Integer and part.exp > 0))
    return all(is_positive(part.args[0], context) for part in singular if depends(part.args[0], unknown))
