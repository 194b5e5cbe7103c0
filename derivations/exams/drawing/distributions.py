"""Random values of any distribution, from its density alone, rounded as a lecturer would write them."""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from itertools import count
from random import Random

from sympy import Basic, Expr, Integer, S, Symbol, Tuple

from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.exams.drawing.chance import SHARES, pick, pick_weighted, unit_for
from derivations.exams.drawing.matrices import draw_matrix
from derivations.families.continuous import GAMMA
from derivations.families.family import Distribution
from derivations.families.supports import over
from derivations.models.model import Mixture, Model
from derivations.phrases import words
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix, MatrixNode
from derivations.terms.symbols import owner
from derivations.terms.written import plain

_MOST_VALUES = 5000
_X = Symbol("drawn value")

Values = Mapping[Expr, Value]


def draw_unknowns(model: Model, values: Values, random: Random) -> dict[Expr, Value]:
    """The values, with one from its prior for each unknown that has none."""
    drawn = dict(values)
    for prior in model.priors:
        if owner(prior.variate) not in drawn:
            drawn[owner(prior.variate)] = draw(prior, drawn, random)
    return drawn


def draw_observations(model: Model, values: Values, size: int, random: Random) -> tuple[Value, ...]:
    one = model.observation
    differs = any(depends(known, model.index) for known in model.knowns)
    members = (one.substituted({model.index: Integer(n)}) if differs else one for n in range(1, size + 1))
    return tuple(draw(member, values, random) for member in members)


def draw(distribution: Distribution | Mixture, values: Values, random: Random) -> Value:
    calculator = Calculator(Context(values=values))
    if isinstance(distribution, Mixture):
        weights = [calculator(weight) for weight in distribution.weights]
        return draw(distribution.components[pick_weighted(weights, random)], values, random)
    if distribution.total is not None:
        return _vector(distribution, calculator, random)
    if isinstance(distribution.variate, Matrix):
        return draw_matrix(distribution, calculator, random, partial(_chi_squared, random))
    density = _without_matrices(_density(distribution.formula, distribution.variate), calculator)
    support = distribution.support
    used = free_variables(Tuple(density, support.lower, support.upper))
    table = _quantile_table(density, support, tuple(item for item in values.items() if item[0] in used))
    return table[pick(random, len(table))]


@lru_cache(maxsize=256)
def _density(formula: Expr, variate: Expr) -> Expr:
    return substitute(plain(formula), {variate: _X})


def _without_matrices(expr: Basic, calculator: Calculator) -> Expr:
    """With the number for each wᵀx_n, so that it is not worked out again at every point of the density."""
    if isinstance(expr, MatrixNode):
        return calculator(expr)
    return expr.func(*(_without_matrices(arg, calculator) for arg in expr.args)) if expr.has(MatrixNode) else expr


def _chi_squared(random: Random, degrees: Expr) -> Expr:
    return draw(GAMMA(_X, {"shape": degrees / 2, "rate": S.Half}), {}, random)


def _vector(distribution: Distribution, calculator: Calculator, random: Random) -> Value:
    """Counts are tallied from single draws, and shares are Gamma variates over their sum."""
    categories, last = distribution.categories, distribution.positional[-1]
    assert categories is not None
    positions = range(1, int(calculator(categories.size)) + 1)
    weights = [calculator(categories.entry(last, k)) for k in positions]
    if distribution.support.integer:
        faces = [pick_weighted(weights, random) + 1 for _ in range(int(calculator(distribution.total)))]
        return tuple(Integer(faces.count(k)) for k in positions)
    parts: list[Expr] = [draw(GAMMA(_X, {"shape": weight, "rate": S.One}), {}, random) for weight in weights]
    return tuple(part / sum(parts) for part in parts)


@lru_cache(maxsize=4096)
def _quantile_table(density: Expr, support: Domain, values: tuple[tuple[Expr, Value], ...]) -> Sequence[Expr]:
    """The values at evenly spaced probabilities."""
    table = _discrete_table if support.integer or support.points else _continuous_table
    return table(density, support, Calculator(Context(values=dict(values))))


def _continuous_table(density: Expr, support: Domain, calculator: Calculator) -> Sequence[Expr]:
    points = list(map(float, calculator.quantiles(over(density, _X, support), SHARES)))
    spread = points[3 * len(points) // 4] - points[len(points) // 4]
    if not 0 < spread < math.inf:
        raise OutOfReachError(words("exam_draw.no_spread"))
    unit = unit_for(spread)
    lower, upper = (float(end / unit) for end in calculator.ends(support))
    # A value is never rounded on to an end of the support, or beyond it.
    least = math.floor(lower) + 1 if math.isfinite(lower) else lower
    most = math.ceil(upper) - 1 if math.isfinite(upper) else upper
    steps = [min(max(round(point / float(unit)), least), most) for point in points]
    multiples = {step: step * unit for step in set(steps)}
    return [multiples[step] for step in steps]


def _discrete_table(mass: Expr, support: Domain, calculator: Calculator) -> Sequence[Expr]:
    lower, upper = calculator.ends(support)
    if lower.is_infinite:
        raise OutOfReachError(words("exam_draw.no_least"))
    seen: list[Expr] = []
    totals = [0.0]
    for value in support.points or map(Integer, count(int(lower))):
        if totals[-1] > SHARES[-1] or value > upper:
            break
        if len(seen) > _MOST_VALUES:
            raise OutOfReachError(words("exam_draw.too_spread", most=f"{_MOST_VALUES:,}"))
        seen.append(value)
        totals.append(totals[-1] + float(Calculator(calculator.context.fixing({_X: value}))(mass)))
    return [seen[min(bisect(totals, share), len(seen)) - 1] for share in SHARES]
