"""Maximum likelihood."""

from sympy import log

from derivations.algebra.powers import Powers
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.statement import within
from derivations.inference.estimation.edges import say_at_ends
from derivations.inference.estimation.estimates import estimates
from derivations.inference.estimation.lagrange import maximise_on_simplex
from derivations.inference.estimation.maximum import Goal, Maximum, maximise
from derivations.inference.estimation.newton import by_newton, response_in
from derivations.models.support import allowed_range, narrowed, range_without_prior, restricted
from derivations.phrases import words


def maximum_likelihood(board: Board, analysis: Analysis, likelihood: Likelihood) -> Maximum:
    names, p = analysis.names, analysis.names.likelihood
    ell = names.function("ell", "Lambda")(*p.given)
    formula = likelihood.statistics.named(Powers.of(likelihood.formula, board.context).log)

    board.say("mle.question", theta=p.given)
    ranges = {unknown: range_without_prior(unknown, analysis.model) for unknown in analysis.model.unknowns}
    if borrowed := tuple(within(u, domain) for u, domain in ranges.items() if not allowed_range(u, analysis.model)):
        board.say("mle.range_of_prior", ranges=borrowed)
    board.context = board.context.within(ranges)
    ranges, constraints = restricted(ranges, analysis.model)
    for bound in likelihood.bounds:
        ranges[bound.lhs] = narrowed(ranges[bound.lhs], bound, analysis.model)
    if likelihood.bounds:
        bounded = dict.fromkeys(bound.lhs for bound in likelihood.bounds)
        board.say("mle.range", ranges=tuple(within(unknown, ranges[unknown]) for unknown in bounded))
    board.define(ell, log(p), "mle.log_likelihood")
    reason = words("mle.log_of_power" if likelihood.formula.is_Pow else "mle.take_logs")
    if likelihood.bounds:
        reason = words("page.in_turn", first=words("mle.indicator_is_one"), then=reason)
    board.equals(formula, reason)
    board.keep(formula)

    hats = {unknown: names.estimate(unknown) for unknown in analysis.model.unknowns}
    goal = Goal(ell, formula, ranges, hats, likelihood.statistics.named, constraints=constraints)
    maximum = reach(board, analysis, goal)
    if maximum.peak:
        say_at_ends(board, maximum.peak, likelihood.statistics.names)
    analysis.report("mle", estimates, maximum, "mle.label")
    return maximum


def reach(board: Board, analysis: Analysis, goal: Goal) -> Maximum:
    if (response := response_in(goal, board.context)) is not None:
        return by_newton(board, goal, response, analysis.names)
    categories = analysis.unknown_categories
    return maximise_on_simplex(board, goal, categories, analysis.names) if categories else maximise(board, goal)
