"""Pivots: functions of the data and of one unknown whose distribution holds no unknown."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from sympy import Expr, S, Sum, Symbol, sqrt

from derivations.errors import OutOfReachError
from derivations.families.continuous import EXPONENTIAL, GAMMA, NORMAL, STUDENT_T
from derivations.families.family import Distribution
from derivations.inference.classical.sampling import Estimator, Sampling, numbered, tried
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.distributions.law import Law
from derivations.inference.distributions.transformations import transformed
from derivations.logic.quoted import Quotation
from derivations.notation import text
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends
from derivations.terms.claim import Sign
from derivations.terms.nodes import Density
from derivations.terms.written import Minus, Over, Power, Terms, plain


class Pivot(Struct, frozen=True):
    """``function`` has the ``distribution``. ``statistics`` says what the names in it stand for."""

    function: Expr
    distribution: Distribution
    statistics: dict[Expr, Expr]


def find_pivot(board: Board, analysis: Analysis, sampling: Sampling, unknown: Expr, estimator: Estimator) -> Pivot:
    law, q = estimator.known_law(), numbered(analysis, "q", unknown)
    if nuisances := [u for u in analysis.model.unknowns if u != unknown and depends(_all_of(law.distribution), u)]:
        return _studentised(board, analysis, sampling, unknown, estimator, nuisances, q)
    for function in dict.fromkeys(_standardised(law, unknown)):
        found = tried(board, partial(_if_pivotal, board, law, function, unknown, q))
        if not isinstance(found, Phrase):
            return Pivot(function, found, {law.x: estimator.statistics[0]})
    raise OutOfReachError(words("confidence_interval.no_pivot"))


def _all_of(distribution: Distribution) -> Expr:
    return distribution.over(plain(distribution.formula))


def _standardised(law: Law, unknown: Expr) -> Iterator[Expr]:
    """The statistic without its location or its scale, as the family's arguments or the support's ends tell them."""
    named = law.distribution.named
    if isinstance(named, Density) and named.family in (GAMMA.name, EXPONENTIAL.name):
        yield 2 * named.arguments[-1] * named.variate
    if isinstance(named, Density) and named.family == NORMAL.name:
        yield (named.variate - named.arguments[0]) / sqrt(named.arguments[1])
    for place in (*(plain(end) for end in (law.support.upper, law.support.lower)), unknown):
        if depends(place, unknown):
            yield from (law.x / place, law.x - place, law.x * place)


def _if_pivotal(board: Board, law: Law, function: Expr, unknown: Expr, q: Symbol) -> Distribution:
    board.say("confidence_interval.try", theta=unknown, q=q, function=function)
    distribution = transformed(board, law, function, q).distribution
    if depends(_all_of(distribution), unknown) or not depends(function, unknown):
        raise OutOfReachError(words("confidence_interval.no_pivot"))
    board.say("confidence_interval.is_pivot", theta=unknown, q=q)
    return distribution


def _studentised(
    board: Board,
    analysis: Analysis,
    sampling: Sampling,
    unknown: Expr,
    estimator: Estimator,
    nuisances: list[Expr],
    q: Symbol,
) -> Pivot:
    """The mean of a normal sample, in units of its own estimated standard error."""
    model, law = analysis.model, estimator.known_law()
    for other in (sampling.estimators[nuisance] for nuisance in nuisances):
        if isinstance(other, Phrase) or other.gaussian is None:
            continue
        each, normal = other.gaussian
        centre, size, scatter = plain(normal.positional[0]), model.size, other.known_law().x
        if estimator.statistics == (Sum(each, model.observations),) and not depends(centre, *nuisances):
            function = Over(Terms(Over(law.x, size), Minus(centre)), Power(scatter / (size * (size - 1)), S.Half))
            student = STUDENT_T(q, {"df": size - 1, "location": S.Zero, "scale": S.One})
            board.say("confidence_interval.student", theta=unknown, q=q, function=function, s=law.x, r=scatter)
            board.context = board.context.within({q: student.support})
            board.quote(Quotation.STUDENT, law.density_of(q), Sign.EQUAL, student.named)
            return Pivot(plain(function), student, {law.x: estimator.statistics[0], scatter: other.statistics[0]})
    raise OutOfReachError(words("confidence_interval.nuisance", nuisances=tuple(map(text, nuisances))))
