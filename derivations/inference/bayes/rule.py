"""Bayes' rule, by whichever route the prior allows."""

from derivations.families.family import Distribution
from derivations.families.supports import listed_values
from derivations.inference.bayes.conjugacy import closed_updates, derive_closed
from derivations.inference.bayes.finite import derive_finite
from derivations.inference.bayes.mixture import component_updates, derive_mixture
from derivations.inference.bayes.numerical import derive_numerical
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.statement import described
from derivations.models.model import Mixture
from derivations.models.support import require_whole_priors


def derive_posterior(board: Board, analysis: Analysis, likelihood: Likelihood) -> Posterior:
    require_whole_priors(analysis.model)
    first, *others = analysis.model.priors
    board.say("posterior.question", theta=analysis.names.likelihood.given)
    if isinstance(first, Distribution) and not (others or first.improper) and (values := listed_values(first.support)):
        return derive_finite(board, analysis, likelihood, first, values)
    if likelihood.bounds:
        board.say("posterior.range", ranges=tuple(described(*item) for item in likelihood.ranges.items()))
    if isinstance(first, Mixture) and not others and (updates := component_updates(analysis, likelihood, first, board)):
        return derive_mixture(board, analysis, likelihood, first, updates)
    if updates := closed_updates(analysis, likelihood, board):
        return derive_closed(board, analysis, likelihood, updates)
    return derive_numerical(board, analysis, likelihood)
