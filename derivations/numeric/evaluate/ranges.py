"""Compiled sums, products and order statistics over finite ranges."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from sympy import Product, Sum

from derivations.numeric.evaluate.arithmetic import Number, whole
from derivations.numeric.evaluate.frame import Code, Frame
from derivations.numeric.evaluate.obstacles import Undefined
from derivations.phrases import words
from derivations.terms.nodes import Largest, Smallest

_LONG = 40  # a range beyond this is worth grouping by equal data


def ranged(
    combine: Callable[[Frame, list[tuple[Number, int]]], Number],
    body: Code,
    index: str,
    ends: Sequence[Code],
    columns: Callable[[], list[str] | None],
    at_once: Callable[[Frame, range], Number | None],
) -> Code:
    """``columns`` names the vectors that the index selects from, if that is all it does.

    ``at_once`` may give the value for a long range without a loop.
    """
    first, last = ends
    run_body = body.run

    def places(frame: Frame, start: int, stop: int) -> Iterable[tuple[int, int]]:
        keys = columns() if stop - start > _LONG and start > 0 else None
        data = [() if key in frame.bound else frame.source.column(key) or () for key in keys or ()]
        if keys is None or any(len(column) < stop - 1 for column in data):
            frame.spend((stop - start) * (body.size + 1))
            return ((place, 1) for place in range(start, stop))
        groups = frame.source.groups(tuple(keys), start, stop) if keys else [(start, stop - start)]
        frame.spend(len(groups) * (body.size + 1))
        return groups

    def run(frame: Frame) -> Number:
        start, stop = whole(first.run(frame)), whole(last.run(frame)) + 1
        if stop < start:
            raise Undefined(words("undefined.backwards"))
        if stop - start > _LONG and (value := at_once(frame, range(start, stop))) is not None:
            return value
        inner = frame.binding({})
        tally = []
        for inner.bound[index], times in places(frame, start, stop):
            tally.append((run_body(inner), times))
        return combine(frame, tally)

    return Code.of(run, ends, body, [index])


def ranks_of(statistic: type, count: int) -> list[int]:
    """The two places among the sorted values whose mean an order statistic is."""
    if statistic in (Smallest, Largest):
        return [0 if statistic is Smallest else count - 1] * 2
    return [(count - 1) // 2, count // 2]


def combined(kind: type, frame: Frame, tally: list[tuple[Number, int]]) -> Number:
    """``tally`` has the values, each with how often it occurs."""
    math = frame.math
    if kind is Sum:
        return math.total([value if times == 1 else value * times for value, times in tally])
    if kind is Product:
        return math.product([value if times == 1 else math.power(value, times) for value, times in tally])
    if not tally:
        raise Undefined(words("undefined.no_values"))
    tally = sorted(tally)
    ends = list(accumulate(times for _, times in tally))
    low, high = (tally[sum(end <= rank for end in ends)][0] for rank in ranks_of(kind, ends[-1]))
    return low if low == high else math.quotient(low + high, 2)
