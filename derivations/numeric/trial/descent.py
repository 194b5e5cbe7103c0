"""A search downhill for the narrow region in which an inequality fails, as (w − 4)² ≥ 0.01 does near 4."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import islice
from math import inf

from derivations.numeric.evaluate.arithmetic import Number
from derivations.numeric.evaluate.frame import Place
from derivations.numeric.sample.point import Point
from derivations.numeric.sample.sampling import Sampler

Slack = Callable[[Point], Number]  # by how much the inequality holds; infinite where that cannot be told

_STRIDES = (Fraction(1), Fraction(1), Fraction(1, 10), Fraction(1, 10), Fraction(1, 100))  # one for each sweep
_STARTS = 2
_MOVES = 120  # tried from one start
_DOUBLINGS = 8  # of a stride that keeps paying
_SLIDES = 300  # points tried from one start
_WORK_OF_A_SLIDE = 800_000
_NUDGE = Fraction(1, 10**6)
_LONGEST_SLIDE = 3
_SHORTENINGS = 8  # of a step that does not pay


def suspects(sampler: Sampler, slack: Slack, points: Iterable[Point]) -> Iterator[Point]:
    """Points with a negative slack, reached from the tightest of these.

    Matrices have so many entries that all must move at once, and those of the smallest point are the quickest to.
    """
    space, starts = sampler.space, sorted(points, key=slack)
    if space.matrices.named and not any(condition.is_Equality for condition in space.conditions):
        starts.sort(key=lambda start: len(start.drawn) if slack(start) < inf else inf)
        larger = [start for start in starts if len(start.drawn) > 1.5 * len(starts[0].drawn)]
        searches = [islice(_slides(sampler, slack, start), _SLIDES) for start in starts[:_STARTS] + larger[:1]]
    else:
        searches = [islice(_moves(sampler, slack, start), _MOVES) for start in starts[:_STARTS]]
    for tried in searches:
        yield from islice((point for point, spare in tried if spare < 0), 1)


def _reals(point: Point) -> list[Place]:
    regions = {place: point.space.region(*place) for place in point.drawn}
    return [place for place, region in regions.items() if not (region.integer or region.points)]


def _slides(sampler: Sampler, slack: Slack, best: Point) -> Iterator[tuple[Point, Number]]:
    """The method of Broyden, Fletcher, Goldfarb and Shanno, with slopes from finite differences."""
    import numpy as np  # it is slow to load

    reals, least = _reals(best), slack(best)
    if not reals or not 0 < least < inf:
        return
    scale, inverse, earlier = least, np.eye(len(reals)), None
    enough = sampler.budget.spent + _WORK_OF_A_SLIDE
    while sampler.budget.spent < enough:
        slopes = []
        for place in reals:
            point = sampler.shifted(best, {place: _NUDGE})
            yield point or best, (spare := slack(point) if point else least)
            slopes.append(float((spare - least) / scale) / float(_NUDGE))
        gradient = np.array(slopes)
        if not 0 < np.abs(gradient).max() < 1e100:
            return
        if earlier and (curvature := (change := gradient - earlier[0]) @ (taken := earlier[1])) > 1e-100:
            turn = np.eye(len(reals)) - np.outer(taken, change) / curvature
            inverse = turn @ inverse @ turn.T + np.outer(taken, taken) / curvature
        way = -inverse @ gradient
        way /= max(1, np.abs(way).max() / _LONGEST_SLIDE)
        for step in (np.round(way / 3**attempt, 6) for attempt in range(_SHORTENINGS)):
            point = sampler.shifted(best, {at: Fraction(f"{by:.6f}") for at, by in zip(reals, step, strict=True)})
            if point and (spare := slack(point)) < least:
                break
        else:
            return
        yield point, spare
        best, least, earlier = point, spare, (gradient, step)


def _moves(sampler: Sampler, slack: Slack, best: Point) -> Iterator[tuple[Point, Number]]:
    """One real variable at a time."""
    least, reals = slack(best), _reals(best)
    for place, stride in ((place, way * stride) for stride in _STRIDES for place in reals for way in (1, -1)):
        for doubling in range(_DOUBLINGS):
            if (point := sampler.shifted(best, {place: stride * 2**doubling})) is None:
                break
            yield point, (spare := slack(point))
            if spare >= least:
                break
            best, least = point, spare
