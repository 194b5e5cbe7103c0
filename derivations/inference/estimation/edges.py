"""Where the maximum is when the peak falls outside the range: at the end towards which the function rises."""

from collections.abc import Sequence

from msgspec import Struct
from sympy import And, Basic, Eq, Expr, Gt, Max, Min, Mul, Piecewise, S, Sum, fraction

from derivations.algebra.conditions import conditions_for, solved, supposing
from derivations.algebra.powers import in_factors, under_one_radical
from derivations.algebra.signs import sign_of
from derivations.inference.core.board import Board
from derivations.inference.estimation.peaks import Peak, Stationary, radicands, with_totals
from derivations.proof.judge import judge
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import POSITIVE, REAL


class Monotone(Struct, frozen=True):
    """Under the conditions, ``slope`` keeps one sign in ``context``, so the maximum is at ``end``."""

    conditions: tuple[Basic, ...]
    slope: Claim
    context: Context
    end: Expr


class Cases(Struct, frozen=True):
    """``estimate`` is the maximiser in every case: max(0, x̄) for a normal mean that may not be negative."""

    peak: Peak
    monotone: tuple[Monotone, ...]
    ends: tuple[Expr, ...]
    estimate: Expr

    def argue(self, board: Board, name: Expr, context: Context) -> None:
        """``context`` is the one from before the peak was supposed to lie inside the range."""
        domain = self.peak.slope.domain
        for case in self.monotone:
            board.context = case.context
            board.say("maximum.otherwise", conditions=case.conditions)
            board.claim(case.slope.left, case.slope.sign, case.slope.right, "maximum.everywhere")
            board.say("maximum.at_lower_end" if case.end == domain.lower else "maximum.at_upper_end", end=case.end)
        if not self.monotone:
            board.say("maximum.nearest_end")
        if not all(domain.includes_lower if end == domain.lower else domain.includes_upper for end in self.ends):
            board.say("maximum.end_excluded")
        board.context = context
        board.define(name, self.estimate, "maximum.all_cases")


def by_cases(peak: Peak, context: Context) -> Cases | None:
    """The maximum for data that break the peak's conditions too, if it can be shown where it then is."""
    if not isinstance(peak, Stationary) or _rises_then_falls(peak, context):
        return _nearest_in_range(peak, context)
    each_broken = [tuple(c.negated if c == broken else c for c in peak.conditions) for broken in peak.conditions]
    cases = tuple(case for conditions in each_broken if (case := _monotone(peak, conditions, context)))
    pieces = [(under_one_radical(peak.value, context), And(*peak.conditions))]
    pieces += [(case.end, And(*case.conditions)) for case in cases]
    return Cases(peak, cases, tuple(case.end for case in cases), Piecewise(*pieces, evaluate=False)) if cases else None


def say_at_ends(board: Board, peak: Peak, statistics: Sequence[Expr]) -> None:
    """Names the data that put the root on an end of the range, where the derivative need not be zero."""
    context, domain = board.context, peak.slope.domain
    ends = (("lower", domain.lower, domain.includes_lower), ("upper", domain.upper, domain.includes_upper))
    if not isinstance(peak, Stationary) or peak.conditions:
        return
    for side, end in ((side, end) for side, end, is_included in ends if is_included):
        margin = (peak.value - end) * (1 if side == "lower" else -1)
        factors = Mul.make_args(fraction(in_factors(with_totals(margin, context), context))[0])
        of_data = [factor for factor in factors if factor.has(Sum, *statistics)]
        if len(of_data) == 1 and _rises_then_falls(peak, context):
            condition = Eq(*solved(Gt, of_data[0]).args, evaluate=False)
            board.say(f"maximum.root_at_{side}_end", condition=condition, end=end)


def _rises_then_falls(peak: Stationary, context: Context) -> bool:
    """Whether the slope has the sign of root - θ throughout the range, wherever the root may be."""
    unknown, root = peak.slope.unknown, peak.value
    if any(sign_of(radicand, context) != 1 for radicand in radicands(root)):
        return False
    is_positive = sign_of(root, context) == sign_of(unknown, context) == 1
    across = context.within({unknown: POSITIVE if is_positive else REAL})
    return _sign(derivative(peak.sign_of_slope(context), unknown), across) == -1


def _nearest_in_range(peak: Peak, context: Context) -> Cases:
    domain, nearest, ends = peak.slope.domain, under_one_radical(peak.value, context), []
    for extreme, end, side in ((Max, domain.lower, 1), (Min, domain.upper, -1)):
        if not end.is_infinite and conditions_for([side * (with_totals(peak.value, context) - end)], context):
            nearest = extreme(end, nearest, evaluate=False)
            ends.append(end)
    return Cases(peak, (), tuple(ends), nearest)


def _monotone(peak: Stationary, conditions: tuple[Basic, ...], context: Context) -> Monotone | None:
    # A named statistic is drawn directly, since few samples of the data may break a condition.
    named = {symbol for condition in conditions for symbol in condition.free_symbols if symbol in context.domains}
    context = supposing(context.freeing(*(name for name in named if not context.domain_of(name).integer)), conditions)
    domain, direction = peak.slope.domain, _direction(peak, context)
    end, sign = (domain.upper, Sign.AT_LEAST) if direction == 1 else (domain.lower, Sign.AT_MOST)
    # The sign may show term by term, as that of a/θ - b/(1 - θ) does.
    slope = Claim(peak.slope.collected if sign_of(peak.slope.collected, context) else peak.fraction, sign, S.Zero)
    is_shown = direction and not end.is_infinite and judge(slope, context).verified
    return Monotone(conditions, slope, context, end) if is_shown else None


def _direction(peak: Stationary, context: Context) -> int | None:
    """The sign that the slope keeps, read off the ends of the range if it falls or is a straight line between them."""
    unknown, domain = peak.slope.unknown, peak.slope.domain
    carrier = peak.sign_of_slope(context)
    at_lower, at_upper = (
        None if end.is_infinite else _sign(substitute(carrier, {unknown: end}), context)
        for end in (domain.lower, domain.upper)
    )
    bend = derivative(carrier, unknown)
    if -1 in (_sign(bend, context), sign_of(peak.curvature, context)):
        return -1 if at_lower == -1 else 1 if at_upper == 1 else None
    return at_lower if at_lower == at_upper and derivative(bend, unknown) == 0 else None


def _sign(expr: Expr, context: Context) -> int | None:
    return sign_of(in_factors(with_totals(expr, context), context), context)
