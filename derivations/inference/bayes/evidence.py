"""The evidence: the probability of the data, averaged over the prior."""

from derivations.algebra.written import Factors
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.board import Board
from derivations.inference.counts import arrangements
from derivations.inference.desk import Desk
from derivations.inference.example import Example


def evidence(board: Board, desk: Desk, posterior: Posterior) -> None:
    name = desk.names.evidence
    support = desk.model.observation.support
    board.say("evidence.probability" if support.integer or support.points else "evidence.density")
    formula = posterior.evidence(board)
    board.remember({name: formula})
    if isinstance(posterior, ClosedPosterior):
        board.result({name: formula})
    desk.report("evidence", Example.work, name, formula, board.scope, "evidence.label", with_log=True)
    if posterior.likelihood.statistics.counts:
        subjects, orders = arrangements(desk, posterior.likelihood)
        board.say("evidence.of_counts")
        board.define(desk.names.p(*subjects), Factors(orders, name), "counts.add_sequences")
        desk.report("evidence_of_counts", Example.fix, desk.names.p(*subjects), board.scope, "evidence.counts_label")
