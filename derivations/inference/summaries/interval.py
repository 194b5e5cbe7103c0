"""The central credible interval."""

import sys
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from sympy import Expr, Max, Min, Rational, Symbol

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import rounded
from derivations.errors import OutOfReachError
from derivations.families.continuous import BETA
from derivations.families.supports import over
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Recipe, Result
from derivations.inference.core.worked import logarithm_of
from derivations.numeric.evaluate.numerals import rounding_of
from derivations.phrases import words
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.symbols import Name, name_of
from derivations.terms.written import Numeral, plain

LEVEL = 0.95
_SHARES_BELOW = {"lower": Numeral("0.025"), "upper": Numeral("0.975")}
_MOST_CATEGORIES = 20


def credible_interval(board: Board, analysis: Analysis, posterior: Posterior) -> None:
    intervals: dict[Expr, Callable[[Example], Result]] = {}
    board.say("credible_interval.question")
    for unknown, support in posterior.ranges().items():
        variable = Symbol(name_of(unknown))
        if isinstance(posterior, ClosedPosterior) and analysis.unknown_categories:
            variable = analysis.names.symbol("u")
            share, total = posterior.stages[0].update.posterior.positional[0], list(posterior.totals)[-1]
            board.say("credible_interval.one_category", theta=unknown)
            density = BETA(variable, {"a": share, "b": total - share}).named
        elif (density := posterior.marginal(board, unknown)) is None:
            board.say("credible_interval.no_density", theta=unknown)
            intervals[unknown] = partial(_without_density, unknown)
            continue
        ends = {
            side: analysis.names.marked(unknown, subscript=side[0].upper() + Name.of(name_of(unknown)).subscript)
            for side in _SHARES_BELOW
        }
        for side, end in ends.items():
            board.define_implicitly(over(density, variable, Domain(support.lower, end)), _SHARES_BELOW[side])
        intervals[unknown] = partial(_interval, density, variable, support, ends, board.context)
    analysis.report("credible_interval", Example.by_unknown, intervals)


def _without_density(unknown: Expr, _: Example) -> Result:
    blank = Quantity(closed_form=False, note=words("credible_interval.no_density", theta=unknown))
    return {"level": LEVEL, **dict.fromkeys(_SHARES_BELOW, blank)}


def _interval(
    density: Expr, variable: Symbol, support: Domain, ends: dict[str, Expr], context: Context, example: Example
) -> Result:
    found: dict[str, Result] = {"level": LEVEL}
    blank = Quantity(closed_form=False)
    if not example.problem.has_data:
        return found | dict.fromkeys(ends, blank)

    sheet = example.board(context)
    densities, shares = example.entries(density), [float(plain(share)) for share in _SHARES_BELOW.values()]
    if len(densities) > _MOST_CATEGORIES:
        raise OutOfReachError(words("credible_interval.too_many", most=_MOST_CATEGORIES))
    try:
        points = [Calculator(sheet.context).quantiles(over(one, variable, support), shares) for one in densities]
    except MissingValueError as missing:
        why = words("example.needs", name=ends["lower"], variable=missing.variable)
        return found | dict.fromkeys(ends, example.without_value(blank, why))

    bounds = Calculator(sheet.context).ends(support)
    for (side, end), values in zip(ends.items(), zip(*points, strict=True), strict=True):
        claims = []
        recipe = Recipe(over(density, variable, support), sheet.context, share=float(plain(_SHARES_BELOW[side])))
        for entry, one, value, (lower, upper) in zip(example.entries(end), densities, values, points, strict=True):
            shown = rounded(value, float(upper - lower))
            share = over(one, variable, Domain(support.lower, _kept_inside(entry, shown, *bounds)))
            claims.append(Claim(entry, Sign.ABOUT, shown, solves=(share - _SHARES_BELOW[side],)))
        if example.is_vector(end):
            example.tabulate(end, [sheet.judged(claim, "example.numerically") for claim in claims])
            found[side] = replace(blank, value=list(map(float, values)), recipe=recipe)
        else:
            sheet.solves(end, claims[0].right, claims[0].solves, f"credible_interval.{side}", Sign.ABOUT)
            found[side] = replace(_end(values[0], float(points[0][1] - points[0][0])), recipe=recipe)
    return found


def _end(value: Expr, width: float) -> Quantity:
    """An end that is too small for a float also has its logarithm."""
    underflows = 0 < value < sys.float_info.min
    return Quantity(
        closed_form=False, value=float(value), log_value=logarithm_of(value) if underflows else None, spread=width
    )


def _kept_inside(end: Expr, shown: Expr, lower: Expr, upper: Expr) -> Expr:
    """The end, cut off at the support if the numbers that round to it reach beyond that."""
    value, unit = map(Rational, rounding_of(shown) or (0, 0))
    end = Min(end, upper) if value + unit / 2 > upper else end
    return Max(end, lower) if value - unit / 2 < lower else end
