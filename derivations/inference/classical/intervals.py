"""Confidence intervals at the level 95%: Wald's for a large sample, and an exact one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace
from sympy import Basic, Expr, S, Tuple

from derivations.algebra.conditions import lies_outside
from derivations.algebra.powers import under_one_radical
from derivations.algebra.rational import roots, shortest
from derivations.algebra.signs import sign_of
from derivations.calculus.forms import simplest
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.errors import OutOfReachError
from derivations.families.continuous import NORMAL
from derivations.inference.classical.pivots import Pivot, find_pivot
from derivations.inference.classical.reference import LOWER_SHARE, UPPER_SHARE, Quantiles
from derivations.inference.classical.sampling import Sampling, tried
from derivations.inference.classical.tails import by_tails
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.inference.estimation.curvature import Information
from derivations.inference.estimation.estimates import is_interior
from derivations.inference.estimation.information import Irregularity, is_estimated
from derivations.inference.estimation.maximum import Maximum
from derivations.phrases import Phrase, words
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import POSITIVE
from derivations.terms.nodes import Partial, term
from derivations.terms.symbols import Name, name_of
from derivations.terms.written import Factors, Minus, Terms

Interval = Callable[[Example], Quantity]


def confidence_intervals(
    board: Board, analysis: Analysis, maximum: Maximum, information: Information | Irregularity, sampling: Sampling
) -> None:
    board.context = board.context.freeing(analysis.model.size)  # the counts are those of the observations again
    board.say("confidence_interval.question")
    if isinstance(information, Irregularity):
        board.parts.append(why := words("confidence_interval.irregular"))
        wald: dict[Expr, Interval] = dict.fromkeys(analysis.model.unknowns, partial(_blank, why))
    else:
        wald = _wald(board, analysis, maximum)
    exact: dict[Expr, Interval] = {}
    for unknown in sampling.estimators:
        if isinstance(found := tried(board, partial(_exact, board, analysis, sampling, unknown)), Phrase):
            board.parts.append(why := words("confidence_interval.no_exact", theta=unknown, why=found))
            found = partial(_blank, why)
        exact[unknown] = found
    analysis.report("confidence_interval", lambda e: {"wald": e.by_unknown(wald), "exact": e.by_unknown(exact)})


def _blank(why: Phrase, _: Example) -> Quantity:
    return Quantity(closed_form=False, note=why)


def _ends(analysis: Analysis, name: Expr, *sides: str) -> list[Expr]:
    subscript = Name.of(name_of(name)).subscript
    return [analysis.names.marked(name, subscript=",".join(filter(None, (subscript, side)))) for side in sides]


def _wald(board: Board, analysis: Analysis, maximum: Maximum) -> dict[Expr, Interval]:
    z, u = analysis.names.symbol("z_0.975"), analysis.names.symbol("u", "j")
    normal = NORMAL(u, {"mean": S.Zero, "var": S.One})
    quantile = Quantiles(normal.named, u, normal.support, {z: UPPER_SHARE})
    board.say("confidence_interval.wald", z=z)
    quantile.define(board)
    analysis.later(quantile.find, board.context)
    intervals: dict[Expr, Interval] = {}
    for unknown, hat in maximum.goal.hats.items():
        margin, ends = Factors(z, term("se", hat)), _ends(analysis, hat, "L", "U")
        board.define(ends[0], Terms(hat, Minus(margin)), "confidence_interval.lower")
        board.define(ends[1], Terms(hat, margin), "confidence_interval.upper")
        intervals[unknown] = partial(_wald_interval, unknown, ends, maximum, board.context)
    return intervals


def _wald_interval(unknown: Expr, ends: list[Expr], maximum: Maximum, context: Context, example: Example) -> Quantity:
    general = _general(example, ends, context)
    if not example.problem.has_data:
        return general
    if not is_estimated(example, unknown):
        return example.without_value(general, words("confidence_interval.needs_estimate"))
    if not is_interior(example, maximum):
        return example.without_value(general, words("confidence_interval.on_edge"))
    return _worked(example, general, ends, context, "wald")


def _exact(board: Board, analysis: Analysis, sampling: Sampling, unknown: Expr) -> Interval:
    if isinstance(estimator := sampling.estimators[unknown], Phrase):
        raise OutOfReachError(estimator)
    ends = _ends(analysis, unknown, "lo", "hi")
    if estimator.known_law().is_discrete:
        return by_tails(board, analysis, unknown, estimator, ends)
    pivot = find_pivot(board, analysis, sampling, unknown, estimator)
    q = pivot.distribution.variate
    points = _ends(analysis, q, "L", "U")
    shares = dict(zip(points, (LOWER_SHARE, UPPER_SHARE), strict=True))
    quantiles = Quantiles(pivot.distribution.named, q, pivot.distribution.support, shares)
    board.say("confidence_interval.quantiles", q=q, points=tuple(points))
    quantiles.define(board)
    direction = sign_of(simplest(derivative(pivot.function, unknown), board.context), board.context)
    if not direction:
        raise OutOfReachError(words("confidence_interval.not_monotone"))
    board.confirm(Claim(direction * Partial(pivot.function, unknown), Sign.AT_LEAST, S.Zero))
    board.say("confidence_interval.rises" if direction > 0 else "confidence_interval.falls", q=q, theta=unknown)
    formulas = {}
    for end, point in zip(ends, points[::direction], strict=True):
        formulas[end] = _solved(pivot.function - point, unknown, board.context)
        zero = substitute(pivot.function, {unknown: end}) - point
        board.solves(end, formulas[end], [zero], words("confidence_interval.solve", q=q, point=point))
    board.context = board.context.defining(formulas)
    board.result(formulas)
    conditions = (analysis.model.size > 1,) if estimator.gaussian or len(pivot.statistics) > 1 else ()
    return partial(_exact_interval, ends, pivot, quantiles, conditions, board.context)


def _solved(equation: Expr, unknown: Expr, context: Context) -> Expr:
    found = [root for root in roots(equation, unknown) if not lies_outside(root, context.domain_of(unknown), context)]
    if len(found) != 1:
        raise OutOfReachError(words("confidence_interval.not_solved"))
    return under_one_radical(shortest(found[0], simplest(found[0], context)), context)


def _exact_interval(
    ends: list[Expr],
    pivot: Pivot,
    quantiles: Quantiles,
    conditions: Sequence[Basic],
    context: Context,
    example: Example,
) -> Quantity:
    context = context.defining(pivot.statistics)
    general = _general(example, ends, context)
    if not example.problem.has_data:
        return general
    example, calculator = example.given({}), Calculator(example.board(context).context)
    try:
        if not all(example.holds(condition, calculator) for condition in conditions):
            return example.without_value(general, words("confidence_interval.too_few"))
        if any(calculator(name) == 0 for name in pivot.statistics if context.domain_of(name) == POSITIVE):
            return example.without_value(general, words("confidence_interval.degenerate"))
        example.fix_each(pivot.statistics, context, "example.from_data")
        quantiles.find(example, context)
    except MissingValueError as missing:
        return example.without_value(general, words("example.needs", name=ends[0], variable=missing.variable))
    return _worked(example, general, ends, context, "exact")


def _general(example: Example, ends: list[Expr], context: Context) -> Quantity:
    return replace(example.general(Tuple(*map(context.definition_of, ends)), context), closed_form=False)


def _worked(example: Example, general: Quantity, ends: list[Expr], context: Context, kind: str) -> Quantity:
    """The value is [lower, upper], or for a vector a list of such pairs."""
    lower, upper = (
        example.work(
            end,
            context.definition_of(end),
            context,
            f"confidence_interval.{kind}_{side}",
            spread=_width(example, ends, context),
        )
        for end, side in zip(ends, ("lower", "upper"), strict=True)
    )
    if lower.value is None or upper.value is None:
        return replace(general, note=lower.note or upper.note)
    pair: list[Any] = [lower.value, upper.value]
    value = list(map(list, zip(*pair, strict=True))) if isinstance(lower.value, list) else pair
    return replace(general, value=value, spread=lower.spread)


def _width(example: Example, ends: list[Expr], context: Context) -> float | None:
    """Which tells how many digits the ends need."""
    with suppress(OutOfReachError):
        if not example.is_vector(ends[0]):
            width = Calculator(example.board(context).context).number(ends[1] - ends[0])
            return float(width) if width else None
    return None
