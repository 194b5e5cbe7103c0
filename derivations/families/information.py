"""The Fisher information of one draw: the mean of its log density's curvature."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sympy import Dummy, Expr, S, Tuple

from derivations.algebra.collecting import collect
from derivations.algebra.powers import Powers, cancel_gammas, in_factors, neat
from derivations.algebra.rational import factored, partial_fractions, roots
from derivations.families.family import Distribution
from derivations.families.integrals import expectation
from derivations.families.supports import listed_values
from derivations.logic.rules import Rule, by_algebra
from derivations.logic.score import by_mean_of_score
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.written import plain


def information_about(unknown: Expr, unknowns: Sequence[Expr], one: Distribution, context: Context) -> Expr | None:
    """The diagonal entry for this unknown, if it has a closed form."""
    logarithm = Powers.of(cancel_gammas(plain(one.formula)), context).log
    bend = neat(-derivative(derivative(logarithm, unknown), unknown), context)
    if not depends(bend, one.variate):
        return bend
    scores = {each: neat(derivative(logarithm, each), context) for each in unknowns}
    found = mean_curvature(bend, scores, one, context)
    return found[0] if found else None


def mean_curvature(
    bend: Expr, scores: Mapping[Expr, Expr], one: Distribution, context: Context
) -> tuple[Expr, str, Rule] | None:
    """The value of E[bend], the reason for it, and the rule that proves it."""
    if listed_values(one.support) and (summed := expectation(bend, one, context)):
        return summed[0], "information.sum_over_values", by_algebra
    if parts := _in_scores(bend, scores, one.variate, context):
        mean, multiples = parts
        rule = by_mean_of_score(one.integrates_to_one(context), multiples)
        return in_factors(mean, context), "information.score_has_mean_zero", rule
    direct = expectation(partial_fractions(bend, one.variate), one, context)
    return (direct[0], "average.term_by_term", by_algebra) if direct and not direct[1] else None


def _in_scores(
    bend: Expr, scores: Mapping[Expr, Expr], x: Expr, context: Context
) -> tuple[Expr, dict[Expr, Expr]] | None:
    """The constant c and the multiples m for which bend = c + Σ m_θ score_θ, if there are any."""
    blanks = {unknown: Dummy() for unknown in scores}
    rest: dict[Expr, Expr] = defaultdict(int, collect(bend, [x], context))
    for unknown, score in scores.items():
        for function, coefficient in collect(score, [x], context).items():
            rest[function] -= blanks[unknown] * coefficient
    solution = Tuple(rest.pop(S.One, S.Zero), *blanks.values())
    equations = list(rest.values())
    while equations:
        if (equation := factored(equations.pop(0))) == 0:
            continue
        if (blank := next((blank for blank in blanks.values() if equation.has(blank)), None)) is None:
            return None
        solved = {blank: roots(equation, blank)[0]}
        solution, *equations = (substitute(expr, solved) for expr in (solution, *equations))
    mean, *multiples = substitute(solution, dict.fromkeys(blanks.values(), S.Zero))
    return mean, dict(zip(scores, multiples, strict=True))
