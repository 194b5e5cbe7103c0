"""The likelihood ratio statistic."""

from collections import defaultdict
from contextlib import suppress

from sympy import Add, Expr, Mul, S, Sum, log, numer

from derivations.algebra.powers import neat
from derivations.algebra.rational import length, shortest
from derivations.algebra.sums import tidy_sums
from derivations.inference.classical.hypothesis import Hypothesis, Statistic, at
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.estimation.curvature import may_simplify
from derivations.inference.estimation.maximum import Maximum
from derivations.phrases.lettering import lettering
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.written import Bracket, Factors, Minus, Terms, plain


def likelihood_ratio(board: Board, analysis: Analysis, maximum: Maximum, hypothesis: Hypothesis) -> Statistic:
    """-2 log Λ, which is twice the drop in the log-likelihood."""
    goal, name = maximum.goal, analysis.names.symbol("G", "D")
    varying = Add(*(part for part in Add.make_args(goal.formula) if depends(part, *goal.hats)))
    best, null = at(varying, goal.hats), at(varying, hypothesis.point)
    board.say("tests.ratio", name=name, log=lettering().log)
    heights = Terms(at(goal.function, goal.hats), Minus(at(goal.function, hypothesis.point)))
    board.define(name, Factors(2, heights), "tests.twice_the_drop")
    board.equals(formula := Factors(2, Terms(best, Minus(Bracket(null) if null.is_Add else null))), "tests.insert")
    board.keep(formula)
    if categories := analysis.unknown_categories:
        each = Add(*(whole.function for whole in varying.atoms(Sum)))
        shorter = 2 * Sum(_joined(at(each, goal.hats) - at(each, hypothesis.point)), categories.range)
    else:
        shorter = _doubled(best - null, maximum, hypothesis.restricted, board.context)
    if length(shorter) < length(plain(formula)):
        with suppress(UnverifiedStepError):
            board.equals(shorter, "algebra.join_logarithms")
            board.keep(formula := shorter)
    board.result({name: formula})
    return Statistic(name, formula)


def _doubled(drop: Expr, free: Maximum, restricted: Maximum | None, context: Context) -> Expr:
    """With the logarithms joined, and the estimates put into the other terms if those come out shorter so."""
    estimates = {m.goal.hats[u]: value for m in (free, restricted) if m for u, value in m.estimates.items()}
    logarithms = Add(*(part for part in Add.make_args(drop) if _logarithm_in(part) is not None))
    forms = [rest := drop - logarithms]
    if may_simplify(rest, list(free.goal.hats.values())):
        cancelled = Add(*(_with_estimates(part, estimates) for part in Add.make_args(rest)))
        multiplied_out = free.goal.named(tidy_sums(substitute(cancelled, estimates).expand()))
        forms = [neat(form, context) for form in (rest, cancelled, multiplied_out)]
    return Add(*(2 * part for part in Add.make_args(_joined(logarithms) + shortest(*forms))))


def _with_estimates(part: Expr, estimates: dict[Expr, Expr]) -> Expr:
    """Σ (x_n - μ̂)²/v̂ is N."""
    forms = [part]
    for hat in reversed(estimates):
        forms += [substitute(form, {hat: estimates[hat]}) for form in forms]
    return shortest(*forms)


def _logarithm_in(part: Expr) -> Expr | None:
    return next((factor for factor in Mul.make_args(part) if isinstance(factor, log)), None)


def _joined(logarithms: Expr) -> Expr:
    """c log(a/b) for c log a - c log b."""
    arguments: dict[Expr, Expr] = defaultdict(lambda: S.One)
    for part in Add.make_args(logarithms):
        if (logarithm := _logarithm_in(part)) is not None:
            sign = -1 if (weight := part / logarithm).could_extract_minus_sign() else 1
            arguments[sign * weight] *= logarithm.args[0] ** sign
    return Add(*(-c * log(1 / ratio) if numer(ratio) == 1 else c * log(ratio) for c, ratio in arguments.items()))
