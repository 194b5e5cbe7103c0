"""An exact interval from a count, which has no pivot: all the values at which the count is in neither tail."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, S, Sum, Tuple, log

from derivations.algebra.powers import Powers
from derivations.algebra.signs import sign_of
from derivations.calculus.forms import simplest
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import rounded
from derivations.errors import OutOfReachError
from derivations.inference.classical.reference import LOWER_SHARE, UPPER_SHARE
from derivations.inference.classical.sampling import Estimator
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.phrases import words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.nodes import Partial
from derivations.terms.written import Over, plain

_MOST_TERMS = 20_000


class _End(Struct, frozen=True):
    """The value of the unknown at which the chance of a count up to ``last`` is the ``share``."""

    name: Expr
    last: Expr
    share: Expr


class _Tails(Struct, frozen=True):
    unknown: Expr
    domain: Domain
    count: Expr
    support: Domain
    below: Expr  # the chance of a count up to ``count``
    ends: Sequence[_End]
    context: Context


def by_tails(
    board: Board, analysis: Analysis, unknown: Expr, estimator: Estimator, names: Sequence[Expr]
) -> Callable[[Example], Quantity]:
    """For a binomial count, this is the interval of Clopper and Pearson."""
    law, j, domain = estimator.known_law(), analysis.names.symbol("j", "i", "l"), board.context.domain_of(unknown)
    s, support, others = law.x, law.support, [u for u in analysis.model.unknowns if u != unknown]
    if not support.integer or support.lower.is_infinite or not unknown.is_Symbol or domain.integer:
        raise OutOfReachError(words("confidence_interval.no_pivot"))
    if depends(law.formula, *others) or depends(Tuple(support.lower, support.upper), *analysis.model.unknowns):
        raise OutOfReachError(words("confidence_interval.no_pivot"))
    # If the score rises with the count, the likelihood ratio is monotone, and so is each tail.
    score = derivative(Powers.of(law.formula, board.context).log, unknown)
    step = simplest(substitute(score, {s: s + 1}) - score, board.context)
    if not (direction := sign_of(step, board.context)):
        raise OutOfReachError(words("confidence_interval.not_monotone"))
    board.say("confidence_interval.discrete", s=s, theta=unknown)
    mixed = Partial(log(Over(substitute(law.distribution.named, {s: s + 1}), law.distribution.named)), unknown)
    context, board.context = board.context, board.context.within({s: replace(support, upper=support.upper - 1)})
    board.claim(mixed, Sign.EQUAL, step, "maximum.differentiate")
    board.then(Sign.AT_LEAST if direction > 0 else Sign.AT_MOST, S.Zero, "maximum.everywhere")
    board.context = context
    board.say("confidence_interval.higher" if direction > 0 else "confidence_interval.lower_counts", theta=unknown, s=s)
    below = Sum(substitute(law.distribution.named, {s: j}), (j, plain(support.lower), s))
    tails = [(s - 1, UPPER_SHARE), (s, LOWER_SHARE)][::direction]
    ends = [_End(name, *tail) for name, tail in zip(names, tails, strict=True)]
    for end in ends:
        board.define_implicitly(substitute(below, {s: end.last, unknown: end.name}), end.share)
    board.say("confidence_interval.conservative", s=s)
    context = board.context.defining({s: estimator.statistics[0]}).within(dict.fromkeys(names, domain))
    return partial(_interval, _Tails(unknown, domain, s, support, below, ends, context))


def _interval(tails: _Tails, example: Example) -> Quantity:
    general = Quantity(closed_form=False)
    if not example.problem.has_data:
        return general
    example = example.given({})
    example.fix(tails.count, tails.context, "example.from_data")
    sheet = example.board(tails.context)
    calculator = Calculator(sheet.context)
    try:
        first, last = calculator.ends(tails.support)
        if calculator(tails.count) - first > _MOST_TERMS:
            return example.without_value(general, words("confidence_interval.too_many", most=_MOST_TERMS))
        limits = calculator.ends(tails.domain)
        values = [
            _root(tails, end, limits, calculator) if first <= calculator(end.last) < last else None
            for end in tails.ends
        ]
    except MissingValueError as missing:
        return example.without_value(
            general, words("example.needs", name=tails.ends[0].name, variable=missing.variable)
        )
    numbers = [float(limit) if value is None else value for value, limit in zip(values, limits, strict=True)]
    for end, value, limit, side in zip(tails.ends, values, limits, ("lower", "upper"), strict=True):
        if value is None:
            sheet.say("confidence_interval.at_the_end", name=end.name, end=limit)
            continue
        zero = substitute(tails.below, {tails.count: end.last, tails.unknown: end.name}) - end.share
        digits = rounded(value, numbers[1] - numbers[0])
        sheet.solves(end.name, digits, [zero], f"confidence_interval.exact_{side}", Sign.ABOUT)
    return replace(general, value=numbers)


def _root(tails: _Tails, end: _End, limits: tuple[Expr, Expr], calculator: Calculator) -> float | None:
    """None if the chance does not reach the share anywhere in the range."""
    import numpy as np
    from scipy.optimize import brentq

    body, j, first, _ = peel(tails.below)
    terms = calculator.function(body, [tails.unknown, j])
    counts = np.arange(int(calculator(first)), int(calculator(end.last)) + 1, dtype=float)
    lower, upper = map(float, limits)

    def excess(theta: float) -> float:
        return float(np.exp(terms.logarithm(np.full_like(counts, theta), counts)).sum()) - float(plain(end.share))

    sizes = np.exp2(np.arange(-40.0, 41))
    origin = lower if np.isfinite(lower) else upper if np.isfinite(upper) else 0
    near_ends = [lower + (upper - lower) * sizes, upper - (upper - lower) * sizes] if np.isfinite(upper - lower) else []
    points = np.unique(np.concatenate(near_ends or [origin - sizes, origin + sizes]))
    heights = [(p, h) for p in points if lower < p < upper and np.isfinite(h := excess(p))]
    brackets = (pair for pair in pairwise(heights) if pair[0][1] * pair[1][1] <= 0)
    return next((float(brentq(excess, a, b, xtol=1e-300)) for (a, _), (b, _) in brackets), None)
