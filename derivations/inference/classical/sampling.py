"""The maximum likelihood estimator as a random variable: the statistic behind it, and how that is distributed."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace
from sympy import Abs, Basic, Dummy, Expr, Max, S, Sum, Symbol

from derivations.algebra.collecting import collect
from derivations.algebra.conditions import usual_case
from derivations.algebra.powers import neat
from derivations.algebra.signs import gap, sign_of
from derivations.algebra.sums import tidy_sums, total, unnested, unshadowed
from derivations.errors import OutOfReachError
from derivations.families.continuous import GAMMA
from derivations.families.discrete import BINOMIAL
from derivations.families.family import Distribution
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.distributions.law import Law, one_observation
from derivations.inference.distributions.statistics import law_of
from derivations.inference.distributions.transformations import transformed
from derivations.inference.estimation.maximum import Maximum
from derivations.logic.quoted import Quotation
from derivations.logic.rules import by_algebra
from derivations.models.model import Model
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import Largest, Median, OrderStatistic, Smallest
from derivations.terms.symbols import name_of
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain

_T = TypeVar("_T")


class Estimator(Struct, frozen=True):
    """``formula`` is in the observations themselves, which enter it through the ``statistics`` alone.

    If there is just one, ``law`` is its distribution, or the reason why that is not known. ``gaussian`` is the normal
    variable whose scatter it is, if it is one. The formula is ``partial`` if some samples have another estimate.
    """

    hat: Expr
    formula: Expr
    statistics: tuple[Expr, ...]
    law: Law | Phrase
    partial: bool
    gaussian: tuple[Expr, Distribution] | None = None

    def known_law(self) -> Law:
        if isinstance(self.law, Phrase):
            raise OutOfReachError(self.law)
        return self.law


class Sampling(Struct, frozen=True):
    """``one`` is the law of an observation, where that is a number."""

    one: Law | None
    estimators: Mapping[Expr, Estimator | Phrase]


def tried(board: Board, derive: Callable[[], _T]) -> _T | Phrase:
    """What the derivation finds, or else the obstacle that it meets, and then it leaves nothing on the board."""
    parts, context = list(board.parts), board.context
    try:
        return derive()
    except OutOfReachError as obstacle:
        board.parts[:], board.context = parts, context
        if isinstance(obstacle, UnverifiedStepError):
            return words("sampling_distribution.unconfirmed")
        return words("sampling_distribution.why", why=str(obstacle))


def numbered(analysis: Analysis, letter: str, unknown: Expr) -> Symbol:
    """A symbol for something that each unknown has one of: s, or s_1 and s_2."""
    unknowns = analysis.model.unknowns
    wish = f"{letter}_{unknowns.index(unknown) + 1}" if unknowns[1:] else letter
    return analysis.names.symbol(wish, purpose=f"{letter} of {name_of(unknown)}")


def sampling_distribution(board: Board, analysis: Analysis, likelihood: Likelihood, maximum: Maximum) -> Sampling:
    model = analysis.model
    board.context = likelihood.statistics.attached(board.context)
    one = None if analysis.unknown_categories else one_observation(board, analysis)
    board.say("sampling_distribution.question", unknowns=model.unknowns)
    estimators: dict[Expr, Estimator | Phrase] = {}
    for unknown, hat in maximum.goal.hats.items():
        if maximum.failure or unknown in maximum.unsolved or depends(maximum.estimates[unknown], *_searched(maximum)):
            estimators[unknown] = words("sampling_distribution.no_formula")
            board.say("sampling_distribution.no_estimator", hat=hat)
        else:
            estimators[unknown] = _estimator(board, analysis, one, maximum, unknown)
    return Sampling(one, estimators)


def _searched(maximum: Maximum) -> list[Expr]:
    return [maximum.goal.hats[unknown] for unknown in maximum.unsolved]


def _estimator(board: Board, analysis: Analysis, one: Law | None, maximum: Maximum, unknown: Expr) -> Estimator:
    hat, x = maximum.goal.hats[unknown], analysis.model.observation.variate
    estimate, cases = usual_case(maximum.estimates[unknown])
    formula = _in_the_data(estimate, analysis.model, board.context)
    board.confirm(Claim(estimate, Sign.EQUAL, formula))
    statistics = tuple(dict.fromkeys(_statistics(formula, x)))
    is_partial = bool(cases) or not all(_is_sure(proviso, maximum, analysis) for proviso in maximum.provisos)
    estimator = Estimator(hat, formula, statistics, words("sampling_distribution.several"), is_partial)
    if len(statistics) == 1 and not isinstance(statistics[0], Median):
        found = tried(board, lambda: _with_law(board, analysis, one, estimator, unknown))
        estimator = replace(estimator, law=found) if isinstance(found, Phrase) else found
    elif len(statistics) == 1:
        estimator = replace(estimator, law=words("sampling_distribution.median"))
    if isinstance(estimator.law, Phrase):
        board.say("sampling_distribution.unknown", hat=hat, why=estimator.law)
    return estimator


def _in_the_data(estimate: Expr, model: Model, context: Context) -> Expr:
    """With no names of statistics. Sums within sums are multiplied out only if that leaves it linear in them."""
    x, formula = model.observation.variate, unshadowed(unfold(estimate, context))
    if formula == Max(Largest(x, model.observations), -Smallest(x, model.observations)):
        return Largest(Abs(x), model.observations)
    if not any(is_nested(statistic, x) for statistic in _statistics(formula, x)):
        return neat(tidy_sums(formula), context)
    flat = tidy_sums(unnested(formula))
    return formula if linear_weights(flat, x, context) is None else flat


def is_nested(statistic: Expr, x: Expr) -> bool:
    return bool(_statistics(peel(statistic)[0], x))


def linear_weights(formula: Expr, x: Expr, context: Context) -> dict[Expr, Expr] | None:
    """The multiple of 1 and of each sum over the observations, if the formula is made of just those."""
    blanks = {statistic: Dummy() for statistic in _statistics(formula, x)}
    if not all(isinstance(statistic, Sum) and not is_nested(statistic, x) for statistic in blanks):
        return None
    weights = collect(substitute(formula, blanks), list(blanks.values()), context)
    sums = {S.One: S.One} | {blank: statistic for statistic, blank in blanks.items()}
    return {sums[blank]: weight for blank, weight in weights.items()} if weights.keys() <= sums.keys() else None


def _statistics(expr: Basic, x: Expr) -> list[Expr]:
    """The outermost sums and order statistics of the observations."""
    if isinstance(expr, Sum | OrderStatistic):
        return [expr] if depends(expr, x) else []
    return [found for arg in expr.args for found in _statistics(arg, x)]


def _is_sure(proviso: Basic, maximum: Maximum, analysis: Analysis) -> bool:
    """Whether it fails at most on a boundary that continuous data reach with probability 0."""
    support, context = analysis.model.observation.support, replace(maximum.context, conditions=())
    is_continuous = not (support.integer or support.points)
    return is_continuous and sign_of(unfold(gap(proviso), context), context) == 1


def _with_law(board: Board, analysis: Analysis, one: Law | None, estimator: Estimator, unknown: Expr) -> Estimator:
    (statistic,), model = estimator.statistics, analysis.model
    s = numbered(analysis, "s", unknown)
    board.say("sampling_distribution.statistic", hat=estimator.hat, s=s, statistic=statistic)
    if one is None:
        return replace(estimator, law=_of_count(board, analysis, unknown, s))
    if not is_nested(statistic, model.observation.variate):
        law = law_of(board, analysis, one, statistic, s)
        return replace(estimator, law=law)
    function, normal = _gaussian(board, analysis, one, statistic)
    scatter = GAMMA(s, {"shape": (model.size - 1) / 2, "rate": 1 / (2 * plain(normal.positional[1]))})
    board.say(
        "sampling_distribution.scatter", several=model.size > 1, variance=normal.positional[1], freedom=model.size - 1
    )
    board.context = board.context.within({s: scatter.support})
    board.grant(model.size > 1)
    board.quote(Quotation.NORMAL_SCATTER, one.density_of(s), Sign.EQUAL, scatter.named)
    return replace(estimator, law=one.of(scatter), gaussian=(function, normal))


def _of_count(board: Board, analysis: Analysis, unknown: Expr, s: Symbol) -> Law:
    model = analysis.model
    draws = total(model.observation.total or S.One, model.observations)
    count, name = BINOMIAL(s, {"n": draws, "p": unknown}), model.p(s, given=analysis.names.likelihood.given)
    board.context = board.context.within({s: count.support})
    board.quote(Quotation.CATEGORY_COUNT, name, Sign.EQUAL, count.named)
    return Law(count, name, analysis.names)


def _gaussian(board: Board, analysis: Analysis, one: Law, statistic: Expr) -> tuple[Expr, Distribution]:
    """The normal y = f(x) for which the statistic is Σ (y_n - ȳ)², with its distribution."""
    model, x = analysis.model, analysis.model.observation.variate
    inner = next(iter(peel(statistic)[0].atoms(Sum)), None)
    if inner is not None and isinstance(statistic, Sum) and not depends(one.formula, model.index):
        each = substitute(peel(inner)[0], {peel(inner)[1]: model.index})
        scatter = Sum(each**2, model.observations) - Sum(each, model.observations) ** 2 / model.size
        if by_algebra(Claim(statistic, Sign.EQUAL, scatter), board.context):
            function = substitute(each, {x: one.x})
            law = one if each == x else transformed(board, one, function, analysis.names.symbol("y", "z", "w"))
            if law.distribution.family and law.distribution.family.is_normal:
                return each, law.distribution
    raise OutOfReachError(words("sampling_distribution.nested"))
