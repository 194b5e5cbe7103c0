"""Random values of any distribution, from its density alone, rounded as a lecturer would write them."""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, count
from random import Random

from sympy import Expr, Integer, Rational, S, Symbol, Tuple

from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.families.continuous import GAMMA
from derivations.families.family import Distribution
from derivations.families.supports import over
from derivations.models.model import Mixture, Model
from derivations.phrases import words
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.symbols import owner
from derivations.terms.written import plain

_TAIL = 0.002  # of the probability at each end, which is never drawn: one wild value makes a poor exercise
_SHARES = [_TAIL + (1 - 2 * _TAIL) * n / 1000 for n in range(1001)]
_MOST_VALUES = 5000
_STEPS_BETWEEN_QUARTILES = 4  # at least, after rounding
_X = Symbol("drawn value")

Values = Mapping[Expr, Value]


def pick(random: Random, count: int) -> int:
    """A position below the count. Of Python's generator, only ``random()`` is promised never to change."""
    return int(random.random() * count)


def pick_size(random: Random, size: tuple[int, int]) -> int:
    return size[0] + pick(random, size[1] - size[0] + 1)


def pick_several(random: Random, count: int, wanted: int) -> list[int]:
    """So many different positions below the count."""
    return sorted(range(count), key=lambda _: random.random())[:wanted]


def pick_weighted(weights: Sequence[Expr], random: Random) -> int:
    totals = list(accumulate(map(float, weights)))
    return bisect(totals, random.random() * totals[-1])


def draw_unknowns(model: Model, values: Values, random: Random) -> dict[Expr, Value]:
    """The values, with one from its prior for each unknown that has none."""
    drawn = dict(values)
    for prior in model.priors:
        if owner(prior.variate) not in drawn:
            drawn[owner(prior.variate)] = _draw(prior, drawn, random)
    return drawn


def draw_observations(model: Model, values: Values, size: int, random: Random) -> tuple[Value, ...]:
    one = model.observation
    differs = any(depends(known, model.index) for known in model.knowns)
    members = (one.substituted({model.index: Integer(n)}) if differs else one for n in range(1, size + 1))
    return tuple(_draw(member, values, random) for member in members)


def _draw(distribution: Distribution | Mixture, values: Values, random: Random) -> Value:
    calculator = Calculator(Context(values=values))
    if isinstance(distribution, Mixture):
        weights = [calculator(weight) for weight in distribution.weights]
        return _draw(distribution.components[pick_weighted(weights, random)], values, random)
    if distribution.total is not None:
        return _vector(distribution, calculator, random)
    density, support = _density(distribution.formula, distribution.variate), distribution.support
    used = free_variables(Tuple(density, support.lower, support.upper))
    table = _quantile_table(density, support, tuple(item for item in values.items() if item[0] in used))
    return table[pick(random, len(table))]


@lru_cache(maxsize=256)
def _density(formula: Expr, variate: Expr) -> Expr:
    return substitute(plain(formula), {variate: _X})


def _vector(distribution: Distribution, calculator: Calculator, random: Random) -> Value:
    """Counts are tallied from single draws, and shares are Gamma variates over their sum."""
    categories, last = distribution.categories, distribution.positional[-1]
    assert categories is not None
    positions = range(1, int(calculator(categories.size)) + 1)
    weights = [calculator(categories.entry(last, k)) for k in positions]
    if distribution.support.integer:
        faces = [pick_weighted(weights, random) + 1 for _ in range(int(calculator(distribution.total)))]
        return tuple(Integer(faces.count(k)) for k in positions)
    parts: list[Expr] = [_draw(GAMMA(_X, {"shape": weight, "rate": S.One}), {}, random) for weight in weights]
    return tuple(part / sum(parts) for part in parts)


@lru_cache(maxsize=4096)
def _quantile_table(density: Expr, support: Domain, values: tuple[tuple[Expr, Value], ...]) -> Sequence[Expr]:
    """The values at evenly spaced probabilities."""
    table = _discrete_table if support.integer or support.points else _continuous_table
    return table(density, support, Calculator(Context(values=dict(values))))


def _continuous_table(density: Expr, support: Domain, calculator: Calculator) -> Sequence[Expr]:
    points = list(map(float, calculator.quantiles(over(density, _X, support), _SHARES)))
    spread = points[3 * len(points) // 4] - points[len(points) // 4]
    if not 0 < spread < math.inf:
        raise OutOfReachError(words("exam_draw.no_spread"))
    unit = Rational(10) ** math.floor(math.log10(spread / _STEPS_BETWEEN_QUARTILES))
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
        if totals[-1] > _SHARES[-1] or value > upper:
            break
        if len(seen) > _MOST_VALUES:
            raise OutOfReachError(words("exam_draw.too_spread", most=f"{_MOST_VALUES:,}"))
        seen.append(value)
        totals.append(totals[-1] + float(Calculator(calculator.context.fixing({_X: value}))(mass)))
    return [seen[min(bisect(totals, share), len(seen)) - 1] for share in _SHARES]
