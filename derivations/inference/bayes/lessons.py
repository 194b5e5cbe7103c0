"""What a conjugate posterior teaches: shrinkage, updating one observation at a time, and the rule of succession."""

from collections.abc import Mapping

from sympy import Add, Expr, Indexed, Limit, S, Symbol, oo

from derivations.algebra.binding import RANGED, depends, substitute, substitute_entries
from derivations.algebra.nodes import Term, term
from derivations.algebra.powers import in_factors
from derivations.algebra.scope import Scope
from derivations.algebra.signs import sign_of
from derivations.algebra.sums import tidy_sums, with_named_sums
from derivations.algebra.unfolding import unfold
from derivations.algebra.written import Factors, Minus, Terms, plain
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.posterior import Average
from derivations.inference.bayes.update import joint_kernel
from derivations.inference.board import Board, NotApplicableError
from derivations.inference.desk import Desk
from derivations.inference.estimation.maximum import Maximum
from derivations.inference.integrals import expectation, over
from derivations.inference.kernel import Kernel
from derivations.inference.recognition import recognise
from derivations.proof.claim import Sign


def shrinkage(
    board: Board, desk: Desk, posterior: ClosedPosterior, means: Mapping[Expr, Average], maximum: Maximum
) -> None:
    """The posterior mean is w · prior mean + (1 - w) · MLE."""
    prior, size = posterior.stages[0].update.prior, desk.model.size
    theta, hat = prior.variate, maximum.goal.hats[prior.variate]
    before = expectation(theta, prior, board.scope)
    if before is None or before[1] or theta not in maximum.estimates:
        raise NotApplicableError
    prior_mean, estimate = with_named_sums(before[0], posterior.sums), maximum.estimates[theta]
    mean = posterior.in_full(means[theta].formula)
    counts = posterior.likelihood.statistics.counts
    free = {counts[0]: size - Add(*counts[1:])} if len(counts) > 1 else {}
    weight = in_factors(substitute((mean - estimate) / (prior_mean - estimate), free), board.scope)
    rest = in_factors(1 - weight, board.scope)
    if (
        weight.has(*RANGED)
        or depends(weight, *counts)
        or {sign_of(share, board.scope) for share in (weight, rest)} != {1}
    ):
        raise NotApplicableError

    w, after = desk.names.symbol("w"), term("E", theta, given=(desk.names.data,))
    board.say("shrinkage.question")
    board.define(
        term("E", theta),
        over(Factors(theta, desk.names.prior(prior)), theta, prior.support, prior.categories),
        "shrinkage.prior_mean",
    )
    board.equals(prior_mean, "shrinkage.as_before")
    board.remember({term("E", theta): prior_mean})
    board.claim(after, Sign.EQUAL, mean, "posterior_mean.label")
    board.equals(Terms(Factors(weight, prior_mean), Factors(rest, estimate)), "shrinkage.split")
    board.define(w, weight, "shrinkage.weight")
    board.result({after: Terms(Factors(w, term("E", theta)), Factors(Terms(1, Minus(w)), hat))})
    board.say("shrinkage.limit", size=size)
    scope = board.scope
    board.scope = scope.freeing(size, *posterior.likelihood.statistics.names)
    board.claim(Limit(weight, size, oo), Sign.EQUAL, S.Zero, "shrinkage.fades")
    board.scope = scope
    board.say("shrinkage.moral", size=size)
    desk.results["prior_weight"] = desk.example.fix(w, board.scope, "shrinkage.weight")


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


def succession(board: Board, desk: Desk, posterior: ClosedPosterior, chances: Mapping[Term, Expr]) -> None:
    """The predictive under the flat member of the prior's family."""
    prior = posterior.stages[0].update.prior
    flat = recognise(Kernel(S.One, {}, board.scope, prior.categories), prior.variate, prior.support, [prior], only=True)
    constants = [plain(argument) for argument in prior.arguments.values()]
    if not (flat and chances and all(isinstance(c, Symbol | Indexed) for c in constants)):
        raise NotApplicableError
    if len(set(constants)) < len(constants):
        raise NotApplicableError

    values = dict(zip(constants, flat.distribution.arguments.values(), strict=True))
    board.say("succession.question")
    for constant, value in values.items():
        board.define(constant, value, "succession.flat")
    results = {}
    for name, chance in chances.items():
        formula = substitute(posterior.in_full(chance), {total: whole for whole, total in posterior.sums.items()})
        for constant, value in values.items():
            formula = (
                substitute(formula, {constant: value})
                if constant.is_Symbol
                else substitute_entries(formula, constant, value)
            )
        results[name] = tidy_sums(formula)
    board.result(results)
    board.say("succession.moral")
