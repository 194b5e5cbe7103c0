"""A search downhill for the narrow region in which an inequality fails, as (w − 4)² ≥ 0.01 does near 4."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import islice

from derivations.numeric.evaluate.arithmetic import Number
from derivations.numeric.sample.point import Point
from derivations.numeric.sample.sampling import Sampler

Slack = Callable[[Point], Number]  # by how much the inequality holds; infinite where that cannot be told

_STRIDES = (Fraction(1), Fraction(1), Fraction(1, 10), Fraction(1, 10), Fraction(1, 100))  # one for each sweep
_STARTS = 2
_MOVES = 120  # tried from one start
_DOUBLINGS = 8  # of a stride that keeps paying


def suspects(sampler: Sampler, slack: Slack, points: Iterable[Point]) -> Iterator[Point]:
    """Points with a negative slack, reached from the tightest of these by moving one real variable at a time."""
    for start in sorted(points, key=slack)[:_STARTS]:
        tried = islice(_moves(sampler, slack, start), _MOVES)
        yield from islice((point for point, spare in tried if spare < 0), 1)


def _moves(sampler: Sampler, slack: Slack, best: Point) -> Iterator[tuple[Point, Number]]:
    least = slack(best)
    regions = {place: sampler.space.region(*place) for place in best.drawn}
    reals = [place for place, region in regions.items() if not (region.integer or region.points)]
    for place, stride in ((place, way * stride) for stride in _STRIDES for place in reals for way in (1, -1)):
        for doubling in range(_DOUBLINGS):
            if (point := sampler.shifted(best, place, stride * 2**doubling)) is None:
                break
            yield point, (spare := slack(point))
            if spare >= least:
                break
            best, least = point, spare
