"""Bayes' rule, by whichever route the prior allows."""

from derivations.families.family import Distribution
from derivations.families.model import Mixture
from derivations.families.supports import listed_values
from derivations.inference.bayes.conjugacy import closed_updates, derive_closed
from derivations.inference.bayes.finite import derive_finite
from derivations.inference.bayes.mixture import component_updates, derive_mixture
from derivations.inference.bayes.numerical import derive_numerical
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.board import Board
from derivations.inference.desk import Desk
from derivations.inference.likelihood import Likelihood
from derivations.inference.statement import described


def derive_posterior(board: Board, desk: Desk, likelihood: Likelihood) -> Posterior:
    first, *others = desk.model.priors
    board.say("posterior.question", theta=desk.names.likelihood.given)
    if isinstance(first, Distribution) and not others and (values := listed_values(first.support)):
        return derive_finite(board, desk, likelihood, first, values)
    if likelihood.bounds:
        board.say("posterior.range", ranges=tuple(described(*item) for item in likelihood.ranges.items()))
    if isinstance(first, Mixture) and not others and (updates := component_updates(desk, likelihood, first, board)):
        return derive_mixture(board, desk, likelihood, first, updates)
    if updates := closed_updates(desk, likelihood, board):
        return derive_closed(board, desk, likelihood, updates)
    return derive_numerical(board, desk, likelihood)
