"""The evidence: the probability of the data, averaged over the prior."""

from sympy import Expr

from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.inference.summaries.counts import in_any_order
from derivations.phrases import words


def evidence(board: Board, analysis: Analysis, posterior: Posterior) -> Expr | None:
    """Returns its formula, if it has one."""
    if analysis.model.improper_priors:
        board.say("improper.no_evidence")
        for key in ("evidence", "evidence_of_counts")[: 2 if posterior.likelihood.statistics.counts else 1]:
            analysis.state(key, Quantity(note=words("improper.no_evidence")))
        return None
    name = analysis.names.evidence
    support = analysis.model.observation.support
    board.say("evidence.probability" if support.integer or support.points else "evidence.density")
    formula = posterior.evidence(board)
    if isinstance(posterior, ClosedPosterior):
        board.result({name: formula})
    analysis.report("evidence", Example.work, name, formula, board.context, "evidence.label", with_log=True)
    if posterior.likelihood.statistics.counts:
        board.say("evidence.of_counts")
        of_counts = in_any_order(board, analysis, posterior.likelihood, name)
        analysis.report("evidence_of_counts", Example.fix, of_counts, board.context, "evidence.counts_label")
    return formula
