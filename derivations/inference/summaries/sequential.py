"""Updating one observation at a time."""

from derivations.families.recognition import recognise
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.update import joint_kernel
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, NotApplicableError
from derivations.inference.summaries.predictive import new_draw
from derivations.logic.probability import bayes_rule
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.unfolding import unfold
from derivations.terms.written import Factors, plain


def one_at_a_time(board: Board, analysis: Analysis, posterior: ClosedPosterior) -> None:
    """Yesterday's posterior, as today's prior, gives what all the data give at once."""
    model, statistics, found = analysis.model, posterior.likelihood.statistics, posterior.stages[0].update
    theta, size, names = found.prior.variate, model.size, analysis.names
    board.context = statistics.attached(board.context)
    new = model.observation.substituted({model.index: size + 1})
    kernel = joint_kernel(
        analysis, plain(new.formula) * plain(found.posterior.formula), [theta], statistics, board.context
    )
    match = recognise(kernel, theta, found.posterior.support, [found.posterior], only=True)
    if match is None or posterior.likelihood.bounds or not found.is_conjugate:
        raise NotApplicableError

    x = new.whole(new.variate)
    board.say("sequential.question", x=x)
    later = names.p(*names.posterior.subjects, given=(names.data, x))
    likelihood, independent = new_draw(board, analysis, x, new.formula)
    board.by(bayes_rule(later, likelihood, names.posterior, board.context, independent), "sequential.bayes")
    board.equals(Factors(new.formula, found.posterior.named), "posterior.insert")
    board.proportional(kernel.expr, later.subjects, "posterior.collect")
    board.say("sequential.compare", family=found.family.title, size=size + 1)
    for stepwise, at_once in zip(match.distribution.arguments.values(), found.arguments.values(), strict=True):
        in_sums = unfold(at_once, Context(definitions=statistics.definitions))
        board.claim(stepwise, Sign.EQUAL, substitute(in_sums, {size: size + 1}), "sequential.same")
    board.say("sequential.moral")
