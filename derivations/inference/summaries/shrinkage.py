"""The posterior mean as a compromise between the prior and the data."""

from collections.abc import Mapping

from sympy import Add, Expr, Limit, S, oo

from derivations.algebra.powers import in_factors
from derivations.algebra.signs import sign_of
from derivations.algebra.sums import with_named_sums
from derivations.families.integrals import by_integrals, expectation
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.posterior import Average
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, NotApplicableError
from derivations.inference.core.example import Example
from derivations.inference.estimation.maximum import Maximum
from derivations.logic.probability import expected_value
from derivations.terms.binding import RANGED, depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.nodes import term
from derivations.terms.written import Factors, Minus, Terms


def shrinkage(
    board: Board, analysis: Analysis, posterior: ClosedPosterior, means: Mapping[Expr, Average], maximum: Maximum
) -> None:
    """The posterior mean is w · prior mean + (1 - w) · MLE."""
    prior, size = posterior.stages[0].update.prior, analysis.model.size
    theta, hat = prior.variate, maximum.goal.hats[prior.variate]
    before = None if prior.improper else expectation(theta, prior, board.context)
    if before is None or before.conditions or theta not in maximum.estimates:
        raise NotApplicableError
    prior_mean, estimate = with_named_sums(before.value, posterior.sums), maximum.estimates[theta]
    mean = posterior.in_full(means[theta].formula)
    counts = posterior.likelihood.statistics.counts
    free = {counts[0]: size - Add(*counts[1:])} if len(counts) > 1 else {}
    weight = in_factors(substitute((mean - estimate) / (prior_mean - estimate), free), board.context)
    rest = in_factors(1 - weight, board.context)
    if (
        weight.has(*RANGED)
        or depends(weight, *counts)
        or {sign_of(share, board.context) for share in (weight, rest)} != {1}
    ):
        raise NotApplicableError

    w, after = analysis.names.symbol("w"), term("E", theta, given=(analysis.names.data,))
    board.say("shrinkage.question")
    rule = expected_value(term("E", theta), analysis.names.prior(prior), prior.over, board.context)
    board.by(rule, "shrinkage.prior_mean")
    board.equals(prior_mean, "shrinkage.as_before", by_integrals(before.integrals, board.context))
    board.keep(prior_mean)
    board.claim(after, Sign.EQUAL, mean, "posterior_mean.label")
    board.equals(Terms(Factors(weight, prior_mean), Factors(rest, estimate)), "shrinkage.split")
    board.define(w, weight, "shrinkage.weight")
    board.result({after: Terms(Factors(w, term("E", theta)), Factors(Terms(1, Minus(w)), hat))})
    board.say("shrinkage.limit", size=size)
    context = board.context
    board.context = context.freeing(size, *posterior.likelihood.statistics.names)
    board.claim(Limit(weight, size, oo), Sign.EQUAL, S.Zero, "shrinkage.fades")
    board.context = context
    board.say("shrinkage.moral", size=size)
    analysis.report("prior_weight", Example.fix, w, board.context, "shrinkage.weight")
