"""The MAP estimate: where the posterior is highest."""

from functools import partial

from sympy import exp

from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.finite import FinitePosterior
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.estimation.estimates import estimates
from derivations.inference.estimation.maximum import Goal, Maximum
from derivations.inference.estimation.mle import reach
from derivations.models.model import Mixture
from derivations.terms.nodes import written_out
from derivations.terms.written import plain


def posterior_mode(board: Board, analysis: Analysis, posterior: Posterior) -> None:
    names, unknowns = analysis.names, analysis.model.unknowns
    hats = {unknown: names.estimate(unknown, "MAP") for unknown in unknowns}
    if isinstance(posterior, FinitePosterior):
        ((theta, hat),) = hats.items()
        board.say("finite.mode", hat=hat)
        analysis.report("map", Example.by_unknown, {theta: partial(posterior.mode, hat, board.context)})
        return
    g, formula = names.function("g", "h")(*names.posterior.subjects), posterior.log_kernel(board.context)
    board.say("map.question", g=g)
    board.define(g, formula, "map.log_kernel")
    if isinstance(posterior, ClosedPosterior):
        board.start(names.posterior)
        board.proportional(exp(g), names.posterior.subjects, "map.exponentiate")

    ranges = {unknown: posterior.ranges()[unknown] for unknown in unknowns}
    goal = Goal(g, plain(written_out(formula)), ranges, hats, posterior.named, posterior.spelt_out)
    is_mixture = any(isinstance(prior, Mixture) for prior in analysis.model.priors)
    if is_mixture or any(domain.integer for domain in ranges.values()):
        board.say("map.mixture" if is_mixture else "map.whole_numbers")
        maximum = Maximum(goal, board.context, profile=goal.formula)
    else:
        maximum = reach(board, analysis, goal)
    analysis.report("map", estimates, maximum, "map.label")
