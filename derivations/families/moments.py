"""The mean of a statistic such as log x, from the fact that a score has mean zero."""

from collections.abc import Mapping

from msgspec import Struct
from sympy import Add, Expr, S

from derivations.algebra.collecting import collect, combined
from derivations.algebra.powers import Powers, neat
from derivations.families.family import Distribution
from derivations.families.integrals import by_integrals, expectation
from derivations.logic.rules import Rule
from derivations.logic.score import by_mean_of_score
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.written import plain


class Mean(Struct, frozen=True):
    """``rule`` proves that the statistic's integral against the density is ``value``."""

    value: Expr
    rule: Rule


def mean_of(statistic: Expr, distribution: Distribution, context: Context) -> Mean | None:
    """For a distribution whose arguments are plain names."""
    logarithm = Powers.of(plain(distribution.formula), context).log
    scores = {
        argument: collect(derivative(logarithm, argument), [distribution.variate], context)
        for argument in distribution.arguments.values()
    }
    if found := _by_scores(statistic, scores, context):
        return Mean(found[0], by_mean_of_score(distribution.integrates_to_one(context), found[1]))
    direct = expectation(statistic, distribution, context)
    return Mean(direct.value, by_integrals(direct.integrals, context)) if direct and not direct.conditions else None


def _by_scores(
    statistic: Expr, scores: Mapping[Expr, Mapping[Expr, Expr]], context: Context
) -> tuple[Expr, dict[Expr, Expr]] | None:
    """Solves the simplest score that has the statistic in it, after solving the others for its other statistics."""
    if statistic == 1:
        return S.One, {}
    argument = min((name for name in scores if statistic in scores[name]), key=lambda n: len(scores[n]), default=None)
    if argument is None:
        return None
    score, rest = scores[argument], {name: other for name, other in scores.items() if name != argument}
    shares = {other: -weight / score[statistic] for other, weight in score.items() if other != statistic}
    parts = {other: found for other in shares if (found := _by_scores(other, rest, context))}
    if len(parts) < len(shares):
        return None
    value = Add(*(shares[other] * mean for other, (mean, _) in parts.items()))
    inherited = ((name, shares[other] * m) for other, (_, multiples) in parts.items() for name, m in multiples.items())
    return neat(value.expand(), context), combined([(argument, 1 / score[statistic]), *inherited])
