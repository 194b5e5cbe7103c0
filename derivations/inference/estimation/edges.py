"""Where the maximum is when the peak falls outside the range: at the end towards which the function rises."""

from dataclasses import dataclass

from sympy import And, Basic, Expr, Max, Min, Piecewise, S

from derivations.algebra.binding import substitute
from derivations.algebra.conditions import conditions_for, supposing
from derivations.algebra.derivative import derivative
from derivations.algebra.powers import in_factors, under_one_radical
from derivations.algebra.scope import POSITIVE, REAL, Scope
from derivations.algebra.signs import sign_of
from derivations.inference.board import Board
from derivations.inference.estimation.peaks import Peak, Stationary, radicands, with_totals
from derivations.proof.claim import Claim, Sign
from derivations.proof.judge import judge


@dataclass(frozen=True)
class Monotone:
    """Under the conditions, ``slope`` keeps one sign in ``scope``, so the maximum is at ``end``."""

    conditions: tuple[Basic, ...]
    slope: Claim
    scope: Scope
    end: Expr


@dataclass(frozen=True)
class Cases:
    """``estimate`` is the maximiser in every case: max(0, x̄) for a normal mean that may not be negative."""

    peak: Peak
    monotone: tuple[Monotone, ...]
    ends: tuple[Expr, ...]
    estimate: Expr

    def argue(self, board: Board, name: Expr, scope: Scope) -> None:
        """``scope`` is the one from before the peak was supposed to lie inside the range."""
        domain = self.peak.slope.domain
        for case in self.monotone:
            board.scope = case.scope
            board.say("maximum.otherwise", conditions=case.conditions)
            board.claim(case.slope.left, case.slope.sign, case.slope.right, "maximum.everywhere")
            board.say("maximum.at_lower_end" if case.end == domain.lower else "maximum.at_upper_end", end=case.end)
        if not self.monotone:
            board.say("maximum.nearest_end")
        if not all(domain.includes_lower if end == domain.lower else domain.includes_upper for end in self.ends):
            board.say("maximum.end_excluded")
        board.scope = scope
        board.define(name, self.estimate, "maximum.all_cases")


def by_cases(peak: Peak, scope: Scope) -> Cases | None:
    """The maximum for data that break the peak's conditions too, if it can be shown where it then is."""
    if not isinstance(peak, Stationary) or _rises_then_falls(peak, scope):
        return _nearest_in_range(peak, scope)
    each_broken = [tuple(c.negated if c == broken else c for c in peak.conditions) for broken in peak.conditions]
    cases = tuple(case for conditions in each_broken if (case := _monotone(peak, conditions, scope)))
    pieces = [(under_one_radical(peak.value, scope), And(*peak.conditions))]
    pieces += [(case.end, And(*case.conditions)) for case in cases]
    return Cases(peak, cases, tuple(case.end for case in cases), Piecewise(*pieces, evaluate=False)) if cases else None


def _rises_then_falls(peak: Stationary, scope: Scope) -> bool:
    """Whether the slope has the sign of root - θ throughout the range, wherever the root may be."""
    unknown, root = peak.slope.unknown, peak.value
    if any(sign_of(radicand, scope) != 1 for radicand in radicands(root)) or (carrier := _carrier(peak, scope)) is None:
        return False
    is_positive = sign_of(root, scope) == sign_of(unknown, scope) == 1
    return _sign(derivative(carrier, unknown), scope.within({unknown: POSITIVE if is_positive else REAL})) == -1


def _nearest_in_range(peak: Peak, scope: Scope) -> Cases:
    domain, nearest, ends = peak.slope.domain, under_one_radical(peak.value, scope), []
    for extreme, end, side in ((Max, domain.lower, 1), (Min, domain.upper, -1)):
        if not end.is_infinite and conditions_for([side * (with_totals(peak.value, scope) - end)], scope):
            nearest = extreme(end, nearest, evaluate=False)
            ends.append(end)
    return Cases(peak, (), tuple(ends), nearest)


def _monotone(peak: Stationary, conditions: tuple[Basic, ...], scope: Scope) -> Monotone | None:
    # A named statistic is drawn directly, since few samples of the data may break a condition.
    named = {symbol for condition in conditions for symbol in condition.free_symbols if symbol in scope.domains}
    scope = supposing(scope.freeing(*(name for name in named if not scope.domain_of(name).integer)), conditions)
    domain, direction = peak.slope.domain, _direction(peak, scope)
    end, sign = (domain.upper, Sign.AT_LEAST) if direction == 1 else (domain.lower, Sign.AT_MOST)
    slope = Claim(peak.fraction, sign, S.Zero)
    is_shown = direction and not end.is_infinite and judge(slope, scope).verified
    return Monotone(conditions, slope, scope, end) if is_shown else None


def _direction(peak: Stationary, scope: Scope) -> int | None:
    """The sign that the slope keeps, read off the ends of the range if it falls or is a straight line between them."""
    unknown, domain = peak.slope.unknown, peak.slope.domain
    if (carrier := _carrier(peak, scope)) is None:
        return None
    at_lower, at_upper = (
        None if end.is_infinite else _sign(substitute(carrier, {unknown: end}), scope)
        for end in (domain.lower, domain.upper)
    )
    bend = derivative(carrier, unknown)
    if -1 in (_sign(bend, scope), sign_of(peak.curvature, scope)):
        return -1 if at_lower == -1 else 1 if at_upper == 1 else None
    return at_lower if at_lower == at_upper and derivative(bend, unknown) == 0 else None


def _carrier(peak: Stationary, scope: Scope) -> Expr | None:
    """The factor of the slope that has its sign: N_1 - Nθ for a coin."""
    rest = sign_of(peak.fraction / peak.equation, scope)
    return rest * peak.equation if rest else None


def _sign(expr: Expr, scope: Scope) -> int | None:
    return sign_of(in_factors(with_totals(expr, scope), scope), scope)
