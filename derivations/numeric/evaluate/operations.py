"""Compiled arithmetic, functions, conditions and finite ranges."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from derivations.numeric.evaluate.arithmetic import Arithmetic, LogOfZero, Number, Pole, Undefined, whole
from derivations.numeric.evaluate.frame import Code, Frame
from derivations.phrases import words

Tally = list[tuple[Number, int]]  # values, each with how often it occurs

_RELATIONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_LONG = 40  # a range beyond this is worth grouping by equal data


def constant(value: Fraction) -> Code:
    if value.denominator == 1 and abs(value) < 1 << 64:
        integer = value.numerator
        return Code(lambda frame: integer)
    converted: dict[int, Number] = {}

    def run(frame: Frame) -> Number:
        if frame.math.digits not in converted:
            converted[frame.math.digits] = frame.math.number(value)
        return converted[frame.math.digits]

    return Code(run)


def hoisted(parts: list[Code]) -> list[Code]:
    """The parts, of which those that read less than the whole are memoised: a loop may leave them unchanged."""
    reads = frozenset().union(*(part.reads for part in parts))
    return [part.memoised() if part.reads < reads else part for part in parts]


def applied(function: Callable[..., Number], parts: list[Code], work: int = 0) -> Code:
    """A function of the arithmetic and the values of the parts, which costs this many extra operations."""
    parts = hoisted(parts)
    runs = [part.run for part in parts]
    match runs:
        case [only]:
            code = Code.of(lambda frame: function(frame.math, only(frame)), parts)
        case [first, second]:
            code = Code.of(lambda frame: function(frame.math, first(frame), second(frame)), parts)
        case _:
            code = Code.of(lambda frame: function(frame.math, *[run(frame) for run in runs]), parts)
    return replace(code, size=code.size + work)


def total(parts: list[Code]) -> Code:
    parts = hoisted(parts)
    runs = [part.run for part in parts]
    return Code.of(lambda frame: frame.math.total([run(frame) for run in runs]), parts)


def product(parts: list[Code]) -> Code:
    """A product in which 0 log 0 is 0, and an indicator of 0 excuses a factor that is undefined off its support."""
    parts = hoisted(parts)
    runs = [part.run for part in parts]

    def run(frame: Frame) -> Number:
        try:
            return frame.math.product([run(frame) for run in runs])
        except Pole:
            raise
        except Undefined as error:
            if any(_vanishes(part, frame) for part in parts if part.kinked or isinstance(error, LogOfZero)):
                return 0
            raise

    return Code.of(run, parts)


def _vanishes(factor: Code, frame: Frame) -> bool:
    try:
        return not factor.run(frame)
    except Undefined:
        return False


def kinked(function: Callable[..., tuple[Number, object]], parts: list[Code]) -> Code:
    """A function with steps or corners, which returns its value and the branch that it took."""
    parts = hoisted(parts)
    runs = [part.run for part in parts]

    def run(frame: Frame) -> Number:
        value, branch = function(frame.math, *[run(frame) for run in runs])
        if frame.trace is not None:
            frame.trace.append(branch)
        return value

    code = Code.of(run, parts)
    return replace(code, kinked=True, switches=code.reads)


def relation(sign: str, left: Code, right: Code) -> Code:
    """1 where it holds, and otherwise 0."""
    holds = _RELATIONS[sign]

    def decide(math: Arithmetic, a: Number, b: Number) -> tuple[int, bool]:
        outcome = holds(a, b) if type(a) is int and type(b) is int else holds(math.total([a, -b]), 0)
        return int(outcome), outcome

    return kinked(decide, [left, right])


def cases(pieces: list[tuple[Code, Code]]) -> Code:
    """The first value whose condition holds. The others need not be defined."""

    def run(frame: Frame) -> Number:
        for value, condition in pieces:
            if condition.run(frame):
                return value.run(frame)
        raise Undefined(words("undefined.no_case"))

    return replace(Code.of(run, [part for piece in pieces for part in piece]), kinked=True)


def floor(math: Arithmetic, value: Number) -> tuple[int, int]:
    nearest = whole(value // 1 if isinstance(value, int | float | Fraction) else math.function("floor", value))
    below = nearest if math.total([value, -nearest - 1]) else nearest + 1
    return below, below


def add_up(math: Arithmetic, tally: Tally) -> Number:
    return math.total([value if times == 1 else value * times for value, times in tally])


def multiply_up(math: Arithmetic, tally: Tally) -> Number:
    return math.product([value if times == 1 else math.power(value, times) for value, times in tally])


def ranked(share: Fraction) -> Callable[[Arithmetic, Tally], Number]:
    """The value this far through the sorted values, or the mean of the two that are equally near."""

    def statistic(math: Arithmetic, tally: Tally) -> Number:
        if not tally:
            raise Undefined(words("undefined.no_values"))
        tally = sorted(tally)
        ends = list(accumulate(times for _, times in tally))
        rank = share * (ends[-1] - 1)
        low, high = (tally[sum(end <= place for end in ends)][0] for place in (rank // 1, -(-rank // 1)))
        return low if low == high else math.quotient(low + high, 2)

    return statistic


def ranged(
    combine: Callable[[Arithmetic, Tally], Number],
    body: Code,
    index: str,
    ends: Sequence[Code],
    columns: Callable[[], list[str] | None],
    at_once: Callable[[Frame, range], Number | None],
) -> Code:
    """A sum, product or order statistic. ``columns`` names the vectors that the index selects from, if that is all.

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
        return combine(frame.math, tally)

    return Code.of(run, ends, body, [index])
