"""The rules that show a point to be a global maximum."""

from contextlib import suppress

from msgspec.structs import replace
from sympy import Eq, Expr, Ge, Gt, Indexed, Max, Min, Piecewise, Pow, S, Sum, Tuple, exp, gamma, log, loggamma, oo
from sympy.core.function import Application

from derivations.errors import OutOfReachError
from derivations.logic.deciding import simplest_first, throughout
from derivations.logic.normal_form import are_equal, is_nonnegative, is_positive
from derivations.logic.theorem import Theorem, sealed
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import conjuncts, depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.matrices import Determinant, Dot, Inverse, Trace
from derivations.terms.nodes import Indicator
from derivations.terms.products import is_definite
from derivations.terms.unfolding import parts_of, unfold, variables_read
from derivations.terms.written import plain


def first_derivative_test(
    function: Expr, unknown: Expr, best: Expr, domain: Domain, factor: Expr, context: Context
) -> Theorem | None:
    """f(θ) ≤ f(best) on the domain, because f rises up to that point and falls after it.

    ``factor`` has the sign of the slope, falls as θ grows, and is 0 at the peak: N_1 - Nθ for a coin. ``best`` is the
    peak, an end of the domain, the peak cut off at the ends, or one of these in each of several cases.
    """
    context = context.freeing(unknown)
    # The function must rise all the way to the peak, and not only where a condition on θ holds.
    inside = throughout(domain.interior, unknown, context)
    claim = Claim(function, Sign.AT_MOST, substitute(function, {unknown: plain(best)}))
    parts = parts_of([function, best, factor, domain.lower, domain.upper], context)
    if not context.are_numbers(parts) or unknown in variables_read(Tuple(best, domain.lower, domain.upper), context):
        return None
    for attempt in simplest_first(parts, [unknown], inside):
        with suppress(OutOfReachError, RecursionError):
            f, height, value, carrier, *ends = (
                unfold(e, attempt) for e in (function, claim.right, best, factor, domain.lower, domain.upper)
            )
            # A name for a function of θ hides that θ from the substitution.
            is_plain = not depends(height, unknown) and is_smooth(f, unknown, attempt)
            if is_plain and _peaks_at(value, derivative(f, unknown), carrier, unknown, Domain(*ends), attempt):
                return sealed(claim, context, _lies_between(unknown, *ends))
    return None


def gibbs_inequality(weight: Expr, probability: Indexed, categories: Tuple, context: Context) -> Theorem:
    """The named theorem that Σ c_k log θ_k is greatest at θ_k = c_k / Σ c_k, over probability vectors θ."""
    if probability.base in variables_read(weight, context):
        raise ValueError("the weights must be free of the probabilities")
    heights = (Sum(weight * log(p), categories) for p in (probability, weight / Sum(weight, categories)))
    claim = Claim(next(heights), Sign.AT_MOST, next(heights))
    needs = Ge(weight, 0), Ge(probability, 0), Eq(Sum(probability, categories), 1, evaluate=False)
    return sealed(claim, context, [Assumption(each, Origin.STATED) for each in (claim, *needs)])


def log_determinant_inequality(
    weight: Expr, scatter: Expr, precision: Expr, constant: Expr, context: Context
) -> Theorem | None:
    """The named theorem that a constant + c log|Λ| - tr(SΛ) is greatest at Λ = c S⁻¹, over definite matrices Λ."""

    def is_above_zero(number: Expr) -> bool:
        return is_positive(unfold(number, context), context)

    forms = scatter, unfold(scatter, context)
    if not is_definite(precision, is_above_zero) or not any(is_definite(s, is_above_zero, False) for s in forms):
        return None
    best = weight * Inverse(scatter)
    heights = (constant + weight * log(Determinant(each)) - Trace(Dot(scatter, each)) for each in (precision, best))
    claim = Claim(next(heights), Sign.AT_MOST, next(heights))
    needs = Gt(weight, 0, evaluate=False), Gt(Determinant(scatter), 0, evaluate=False)
    return sealed(claim, context, [Assumption(each, Origin.STATED) for each in (claim, *needs)])


def _lies_between(unknown: Expr, lower: Expr, upper: Expr) -> list[Assumption]:
    """θ ≥ max(a, b) as θ ≥ a and θ ≥ b. Each is only a guess unless the context shows it."""
    floors = lower.args if isinstance(lower, Max) else (lower,)
    ceilings = upper.args if isinstance(upper, Min) else (upper,)
    needs = [Ge(unknown, end) for end in floors if end != -oo] + [Ge(end, unknown) for end in ceilings if end != oo]
    return [Assumption(need, Origin.STATED) for need in needs]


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
    return (
        _contains(wider, root, root, context)
        and _contains(wider, domain.lower, domain.upper, context)
        and is_smooth(carrier, unknown, across)
        and is_nonnegative(-derivative(carrier, unknown), across)
    )


def _contains(domain: Domain, lower: Expr, upper: Expr, context: Context) -> bool:
    ends = (domain.lower, lower, 1), (domain.upper, upper, -1)
    return all(
        end.is_infinite or (not inner.is_infinite and is_nonnegative(side * (inner - end), context))
        for end, inner, side in ends
    )


def is_smooth(function: Expr, unknown: Expr, context: Context) -> bool:
    """No kink, pole or end of a logarithm lies inside the unknown's domain."""
    parts = [part for part in function.atoms(Application, Indicator, Pow) if depends(part, unknown)]
    if not all(isinstance(part, Pow | exp | log | gamma | loggamma) for part in parts):
        return False
    singular = (p for p in parts if not isinstance(p, exp) and not (p.is_Pow and p.exp.is_Integer and p.exp > 0))
    return all(is_positive(part.args[0], context) for part in singular if depends(part.args[0], unknown))
