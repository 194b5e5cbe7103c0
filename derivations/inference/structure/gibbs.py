"""Gibbs sampling: the full conditional of each unknown."""

from derivations.compute.plates.algorithms import GibbsSampler
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.running.factors import factor_results
from derivations.inference.structure.conditionals import derive_conditional
from derivations.inference.structure.joint import Joint


def derive_gibbs(board: Board, analysis: Analysis, joint: Joint) -> GibbsSampler:
    factors = {}
    board.say("gibbs.question")
    for unknown in analysis.model.unknowns:
        board.say("gibbs.next", theta=analysis.model.draw(unknown))
        factors[unknown] = derive_conditional(board, analysis, joint, unknown, "star").factor
    board.say("gibbs.sweep" if all(factor.distribution.family for factor in factors.values()) else "gibbs.metropolis")
    analysis.report("gibbs", factor_results, factors)
    return GibbsSampler(factors)
