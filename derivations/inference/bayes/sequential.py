"""Updating one observation at a time."""

from derivations.algebra.binding import substitute
from derivations.algebra.scope import Scope
from derivations.algebra.unfolding import unfold
from derivations.algebra.written import Factors, plain
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.update import joint_kernel
from derivations.inference.board import Board, NotApplicableError
from derivations.inference.desk import Desk
from derivations.inference.recognition import recognise
from derivations.proof.claim import Sign


def one_at_a_time(board: Board, desk: Desk, posterior: ClosedPosterior) -> None:
    """Yesterday's posterior, as today's prior, gives what all the data give at once."""
    model, statistics, found = desk.model, posterior.likelihood.statistics, posterior.stages[0].update
    theta, size, names = found.prior.variate, model.size, desk.names
    board.scope = statistics.attached(board.scope)
    new = model.observation.substituted({model.index: size + 1})
    kernel = joint_kernel(desk, plain(new.formula) * plain(found.posterior.formula), [theta], statistics, board.scope)
    match = recognise(kernel, theta, found.posterior.support, [found.posterior], only=True)
    if match is None or posterior.likelihood.bounds or not found.is_conjugate:
        raise NotApplicableError

    x = new.whole(new.variate)
    board.say("sequential.question", x=x)
    later = names.p(*names.posterior.subjects, given=(names.data, x))
    board.remember({names.p(x, given=names.likelihood.given): new.formula})
    joint = Factors(names.p(x, given=names.likelihood.given), names.posterior)
    board.given(later, Sign.PROPORTIONAL, joint, "sequential.bayes")
    board.equals(Factors(new.formula, found.posterior.named), "posterior.insert")
    board.proportional(kernel.expr, later.subjects, "posterior.collect")
    board.say("sequential.compare", family=found.family.name, size=size + 1)
    for stepwise, at_once in zip(match.distribution.arguments.values(), found.arguments.values(), strict=True):
        in_sums = unfold(at_once, Scope(definitions=statistics.definitions))
        board.claim(stepwise, Sign.EQUAL, substitute(in_sums, {size: size + 1}), "sequential.same")
    board.say("sequential.moral")
