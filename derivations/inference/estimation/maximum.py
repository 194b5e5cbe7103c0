"""Maximising a function of several unknowns, one unknown at a time.

Each stage finds the best value of one unknown for any values of the rest and puts it in, which leaves a function of
fewer unknowns. As every stage finds a global maximum, so does the whole.
"""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Expr, Function, Max, Min, S, Tuple, count_ops

from derivations.algebra.collecting import assembled, collect
from derivations.algebra.conditions import decisive, in_each_case
from derivations.algebra.matrices import tidied
from derivations.algebra.powers import under_one_radical
from derivations.algebra.rational import factored, is_zero, length
from derivations.inference.core.board import Board
from derivations.inference.core.statement import within
from derivations.inference.estimation.ascent import Ascent
from derivations.inference.estimation.edges import by_cases
from derivations.inference.estimation.matrix_peaks import find_matrix_peak, gradient_of
from derivations.inference.estimation.peaks import (
    Abbreviation,
    Edge,
    Peak,
    Slope,
    find_crossing,
    find_peak,
    slope_of,
    with_totals,
)
from derivations.logic.rules import by_algebra
from derivations.logic.theorem import Theorem, chained
from derivations.phrases import Phrase, words
from derivations.terms.binding import RANGED, depends, substitute, substitute_entries
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.matrices import Dot, Matrix, MatrixNode, is_number
from derivations.terms.nodes import At
from derivations.terms.symbols import Name, whole

_LONGEST_INSERTED = 3  # operations in an estimate that later stages write out, rather than refer to by its hat


class Goal(Struct, frozen=True):
    """To maximise ``function``, such as ℓ(μ, σ), which equals ``formula``; ``hats`` name the maximisers.

    ``named`` shortens a formula with the names of statistics, and ``spelt_out`` gives a result its final form.
    ``constraints`` restrict the unknowns in ways that their ranges cannot, as a ≤ b does. The maximum is sought
    without them, and stands only if it meets them.
    """

    function: Expr
    formula: Expr
    ranges: Mapping[Expr, Domain]
    hats: Mapping[Expr, Expr]
    named: Abbreviation = lambda expr: expr
    spelt_out: Abbreviation = lambda expr: expr
    constraints: tuple[Basic, ...] = ()

    @property
    def has_entries(self) -> bool:
        """Whether an unknown such as μ_k stands for several."""
        return any(whole(unknown) != unknown for unknown in self.hats)

    @property
    def constraints_at_hats(self) -> tuple[Basic, ...]:
        return tuple(substitute(constraint, self.hats) for constraint in self.constraints)


class Maximum(Struct, frozen=True):
    """``estimates`` may mention one another's hats. The other unknowns maximise ``profile``, which needs a search.

    ``failure`` says why there is no single maximum, whatever the data. ``ascent`` has what Newton's method needs.
    """

    goal: Goal
    context: Context
    estimates: Mapping[Expr, Expr] = field(default_factory=dict)
    conditions: tuple[Basic, ...] = ()
    profile: Expr = S.Zero
    failure: Phrase | None = None
    ascent: Ascent | None = None
    peak: Peak | None = None  # of the only unknown

    @property
    def provisos(self) -> tuple[Basic, ...]:
        """All that the data must meet for the estimates to be the maximum."""
        return *self.conditions, *self.goal.constraints_at_hats

    @property
    def unsolved(self) -> list[Expr]:
        return [unknown for unknown in self.goal.ranges if unknown not in self.estimates]


class _Stage(Struct, frozen=True):
    """``formula`` is greatest where the peak's unknown is ``best``, if the conditions hold."""

    formula: Expr
    peak: Peak
    best: Expr
    conditions: tuple[Basic, ...]


def maximise(board: Board, goal: Goal) -> Maximum:
    function, formula, remaining = goal.function, goal.formula, list(goal.ranges)
    stages: list[_Stage] = []
    failure = None
    while remaining:
        slopes = [_slope(formula, unknown, goal, board.context) for unknown in remaining]
        if (peak := _easiest_peak(formula, slopes, board.context, goal.named)) is None:
            failure = _no_closed_form(board, function, slopes, has_others=bool(stages))
            break
        unknown = peak.slope.unknown
        remaining.remove(unknown)
        if failure := _unattained(board, function, peak):
            break
        if remaining:
            board.say("maximum.hold_fixed", theta=unknown, others=tuple(remaining))
        name = unknown if depends(peak.value, *remaining) else goal.hats[unknown]
        stages.append(_Stage(formula, peak, *_settle(board, function, peak, name)))
        board.context = board.context.freeing(unknown)
        if remaining and (hats := _hats_of_entries(board, goal, stages, remaining)):
            function, formula = _profile(board, function, goal, hats, remaining)
        elif remaining:
            last = replace(goal, function=function, formula=formula)
            function, formula = _profile(board, function, last, {unknown: _short(stages[-1], name)}, remaining)

    estimates = _in_hats({stage.peak.slope.unknown: stage.best for stage in stages}, goal, board.context)
    for unknown, value in estimates.items():
        if board.context.definition_of(goal.hats[unknown]) in (None, value):
            board.context = board.context.defining({goal.hats[unknown]: value})
        else:
            board.rewrite(goal.hats[unknown], value)
    conditions = tuple(_with(condition, goal.hats) for stage in stages for condition in stage.conditions)
    maximum = Maximum(goal, board.context, estimates, conditions, formula, failure)
    if estimates and not failure:
        _conclude(board, maximum, stages)
    return replace(maximum, context=board.context, peak=stages[0].peak if stages and len(goal.ranges) == 1 else None)


def _slope(formula: Expr, unknown: Expr, goal: Goal, context: Context) -> Slope:
    if isinstance(unknown, Matrix):
        return gradient_of(formula, unknown, goal.named)
    return slope_of(formula, unknown, goal.ranges[unknown], context, goal.named)


def _easiest_peak(formula: Expr, slopes: list[Slope], context: Context, named: Abbreviation) -> Peak | None:
    # An unknown that another's range depends on has to wait for that other.
    ends = Tuple(*(end for slope in slopes for end in (slope.domain.lower, slope.domain.upper)))
    ready = [slope for slope in slopes if not depends(ends, slope.unknown)] or slopes
    peaks = [peak for slope in ready if (peak := _peak(formula, slope, context, named))]
    return min(peaks, key=lambda peak: _difficulty(peak, [slope.unknown for slope in slopes]), default=None)


def _short(stage: _Stage, name: Expr) -> Expr:
    """What later stages write for the estimate: its hat, if it has one yet and its formula is long."""
    is_long = length(stage.best) > _LONGEST_INSERTED or stage.best.has(*RANGED, Dot) or stage.best != stage.peak.value
    return name if is_long and name != stage.peak.slope.unknown else stage.best


def _hats_of_entries(board: Board, goal: Goal, stages: list[_Stage], remaining: list[Expr]) -> dict[Expr, Expr]:
    """The hats of entries that were solved in terms of one another, once all are settled. Their formulas are long."""
    waiting = [stage for stage in stages if goal.hats[stage.peak.slope.unknown] not in board.context.definitions]
    are_entries = all(whole(stage.peak.slope.unknown) != stage.peak.slope.unknown for stage in waiting)
    if not (waiting and are_entries) or any(depends(stage.best, *remaining) for stage in stages):
        return {}
    for stage in reversed(waiting):
        board.define(goal.hats[stage.peak.slope.unknown], _with(stage.best, goal.hats), "maximum.insert")
    return {stage.peak.slope.unknown: goal.hats[stage.peak.slope.unknown] for stage in stages}


def _stage_by_stage(stages: list[_Stage], claim: Claim, context: Context) -> Theorem | None:
    """ℓ(μ, v) ≤ ℓ(x̄, v) ≤ ℓ(x̄, v̂): each stage's inequality, joined to the next by algebra."""
    rows, reached = [], claim.left
    for stage in stages:
        if (inequality := stage.peak.theorem(stage.formula, stage.best, context)) is None:
            return None
        rows += [by_algebra(Claim(reached, Sign.EQUAL, stage.formula), context), inequality]
        reached = inequality.claim.right
    return chained([*rows, by_algebra(Claim(reached, Sign.EQUAL, claim.right), context)], context)


def _difficulty(peak: Peak, remaining: list[Expr]) -> tuple[int, ...]:
    """A peak that may leave its range is best left until the other unknowns are out of it."""
    others = sum(depends(peak.value, unknown) for unknown in remaining)
    return bool(others and peak.conditions), others, count_ops(peak.value)


def _settle(board: Board, function: Expr, peak: Peak, name: Expr) -> tuple[Expr, tuple[Basic, ...]]:
    """Shows where the maximum is. Returns its place, and any conditions without which that is not known."""
    context, is_final = board.context, name != peak.slope.unknown
    peak.argue(board, function, name)
    if peak.conditions and is_final and is_number(name) and (cases := by_cases(peak, context)):
        cases.argue(board, name, context)
        return cases.estimate, ()
    return peak.value, peak.conditions


def _conclude(board: Board, maximum: Maximum, stages: list[_Stage]) -> None:
    goal, context = maximum.goal, board.context
    # For entries such as μ_k, the stages' own arguments stand alone: a search over all of them would be slow.
    if not goal.has_entries:
        _none_better(board, maximum, stages)
    if goal.constraints:
        board.say("maximum.constraints", constraints=goal.constraints)
    shown = {
        goal.hats[unknown]: in_each_case(lambda part: under_one_radical(goal.spelt_out(part), context), estimate)
        for unknown, estimate in maximum.estimates.items()
    }
    board.result(shown, provided=maximum.provisos)


def _none_better(board: Board, maximum: Maximum, stages: list[_Stage]) -> None:
    goal, context = maximum.goal, board.context
    highest, rule = substitute(goal.function, goal.hats), partial(_stage_by_stage, stages)
    if maximum.unsolved:
        # The formulas must be the best for any values of the unknowns that are left to a search.
        board.context = context.defining({goal.hats[unknown]: unknown for unknown in maximum.unsolved})
        board.confirm(Claim(goal.function, Sign.AT_MOST, highest), rule)
        board.context = context
    else:
        board.say("maximum.check")
        board.claim(goal.function, Sign.AT_MOST, highest, "maximum.none_better", rule)


def _peak(formula: Expr, slope: Slope, context: Context, named: Abbreviation) -> Peak | None:
    if is_zero(named(slope.collected)):
        return None
    if isinstance(slope.unknown, Matrix):
        return find_matrix_peak(slope, context)
    return find_crossing(formula, slope, context) or find_peak(slope, context, named)


def _in_hats(stages: Mapping[Expr, Expr], goal: Goal, context: Context) -> dict[Expr, Expr]:
    """Each stage's value, with the later estimates written out where that is shorter than naming them."""
    estimates: dict[Expr, Expr] = {}
    for unknown, value in reversed(list(stages.items())):
        named = _with(value, goal.hats)
        spelt_out = _with(named, {goal.hats[later]: estimate for later, estimate in estimates.items()})
        if spelt_out != named and not named.has(MatrixNode) and not goal.has_entries:
            spelt_out = goal.named(factored(decisive(with_totals(spelt_out, context), context)))
            is_shorter = isinstance(named, Max | Min) or count_ops(spelt_out) < count_ops(named)
            named = spelt_out if is_shorter else named
        estimates[unknown] = named
    return {unknown: estimates[unknown] for unknown in goal.ranges if unknown in estimates}


def _profile(
    board: Board, last: Expr, goal: Goal, best: Mapping[Expr, Expr], remaining: list[Expr]
) -> tuple[Expr, Expr]:
    """The goal's function with these values put in, under the name that follows the last one."""

    def regrouped(terms: Expr) -> Expr:
        is_linear = all(f == 1 or f in remaining for f in collect(terms, remaining, board.context))
        return assembled(collect(terms, remaining, board.context), board.context) if is_linear else terms

    name = Name.of(last.name)
    profile = Function(str(Name(name.stem, name.accents, _next(name.subscript))))(*map(whole, remaining))
    inserted = tidied(_with(goal.formula, best))
    inserted = inserted.replace(lambda part: part.is_Add and not part.has(*RANGED, MatrixNode), regrouped)
    board.say("maximum.profile", rest=tuple(remaining))
    board.define(profile, _at(goal.function, best), "board.definition")
    board.equals(inserted, "maximum.insert")
    board.keep(inserted)
    board.say("maximum.next", rest=tuple(remaining))
    return profile, inserted


def _next(subscript: str) -> str:
    """The subscripts of ℓ, ℓ_1, ℓ_2, or of Q_μ, Q_1, Q_2."""
    return str(int(subscript) + 1 if subscript.isdigit() else 1)


def _with(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """The formula with these values for the unknowns. An entry such as μ_k speaks for all entries."""
    for unknown in (unknown for unknown in values if whole(unknown) != unknown):
        expr = substitute_entries(expr, unknown, values[unknown])
    return substitute(expr, {unknown: value for unknown, value in values.items() if whole(unknown) == unknown})


def _at(function: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """ℓ(μ̂) for ℓ(μ), and Q(μ) at μ_k = μ̂_k for entries."""
    call = substitute(function, {unknown: value for unknown, value in values.items() if whole(unknown) == unknown})
    for unknown in (unknown for unknown in values if whole(unknown) != unknown):
        call = At(call, unknown, values[unknown])
    return call


def _unattained(board: Board, function: Expr, peak: Peak) -> Phrase | None:
    """Says so if a monotone function runs off towards an end that is not part of the range."""
    domain = peak.slope.domain
    rises = peak.value == domain.upper
    included = domain.integer or (domain.includes_upper if rises else domain.includes_lower)
    if not isinstance(peak, Edge) or (included and not peak.value.is_infinite):
        return None
    peak.slope.show(board, function)
    board.then(Sign.AT_LEAST if rises else Sign.AT_MOST, S.Zero, "maximum.everywhere")
    failure = words("maximum.unattained", theta=peak.slope.unknown, end=peak.value)
    board.parts.append(failure)
    return failure


def _no_closed_form(board: Board, function: Expr, slopes: list[Slope], has_others: bool) -> Phrase | None:
    """Shows the equations that are left, or that the function is flat."""
    for slope in slopes:
        slope.show(board, function)
        if is_zero(slope.collected):
            board.equals(S.Zero, "maximum.cancel")
            is_bounded = slope.domain.lower.has(*RANGED) or slope.domain.upper.has(*RANGED)
            key = "maximum.flat" if is_bounded and not has_others else "maximum.not_identifiable"
            failure = words(key, theta=slope.unknown, range=within(slope.unknown, slope.domain))
            board.parts.append(failure)
            return failure
    board.say("maximum.no_closed_form", theta=tuple(slope.unknown for slope in slopes))
    return None
