"""Maximum likelihood."""

from sympy import log

from derivations.algebra.powers import Powers
from derivations.inference.board import Board
from derivations.inference.desk import Desk
from derivations.inference.estimation.estimates import estimates
from derivations.inference.estimation.lagrange import maximise_on_simplex
from derivations.inference.estimation.maximum import Goal, Maximum, maximise
from derivations.inference.likelihood import Likelihood
from derivations.inference.statement import within
from derivations.inference.support import allowed_range, narrowed, range_without_prior, restricted


def maximum_likelihood(board: Board, desk: Desk, likelihood: Likelihood) -> Maximum:
    names, p = desk.names, desk.names.likelihood
    ell = names.function("ell", "Lambda")(*p.given)
    formula = likelihood.statistics.named(Powers.of(likelihood.formula, board.scope).log)

    board.say("mle.question", theta=p.given)
    ranges = {unknown: range_without_prior(unknown, desk.model) for unknown in desk.model.unknowns}
    if borrowed := tuple(within(u, domain) for u, domain in ranges.items() if not allowed_range(u, desk.model)):
        board.say("mle.range_of_prior", ranges=borrowed)
    board.scope = board.scope.within(ranges)
    ranges, constraints = restricted(ranges, desk.model)
    for bound in likelihood.bounds:
        ranges[bound.lhs] = narrowed(ranges[bound.lhs], bound, desk.model)
    if likelihood.bounds:
        bounded = dict.fromkeys(bound.lhs for bound in likelihood.bounds)
        board.say("mle.range", ranges=tuple(within(unknown, ranges[unknown]) for unknown in bounded))
    board.define(ell, log(p), "mle.log_likelihood")
    board.equals(formula, "mle.take_logs")
    board.remember({ell: formula})

    hats = {unknown: names.estimate(unknown) for unknown in desk.model.unknowns}
    goal = Goal(ell, formula, ranges, hats, likelihood.statistics.named, constraints=constraints)
    maximum = reach(board, desk, goal)
    desk.report("mle", estimates, maximum, "mle.label")
    return maximum


def reach(board: Board, desk: Desk, goal: Goal) -> Maximum:
    categories = desk.unknown_categories
    return maximise_on_simplex(board, goal, categories, desk.names) if categories else maximise(board, goal)
