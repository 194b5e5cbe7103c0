"""A point: exact values for the variables of a context, each drawn when it is first needed."""

import math
from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from msgspec import Struct
from sympy import Expr

from derivations.columns import Column, are_many, column_of
from derivations.numeric.evaluate.arithmetic import Arithmetic, Number, precise
from derivations.numeric.evaluate.array import mapped
from derivations.numeric.evaluate.frame import Budget, Code, Effort, Frame, Index, Memos, Place
from derivations.numeric.evaluate.obstacles import Inexact, Undecided, Undefined
from derivations.numeric.sample.chance import chances, plain_numbers, random_decimal, random_integer
from derivations.numeric.sample.space import Bound, SampleSpace
from derivations.phrases import words
from derivations.terms.matrices import Structure

# How far values stray from the ends of their ranges, point by point. The first points are the easiest to read.
_SPREADS = (4.0, 4.0, 1.0, 9.0, 4.0, 25.0, 2.0, 0.3, 9.0, 4.0, 90.0)
# The first point makes a short counterexample. Most have enough data for any statistic, and some have hardly any.
_SIZES = ((2, 3, 2), (4, 5, 6), (6, 7, 5), (1, 2, 3), (7, 8, 6), (3, 4, 5), (5, 6, 8))
_SMALL_SIZES = (2, 3, 2, 2, 4, 3, 3, 2, 1, 5, 2)
_FARTHEST_END = 10**100


class Seed(Struct, frozen=True):
    """``number`` picks the point. ``moved`` names variables that are drawn as in the point ``number + shift``.

    A point that ``is_plain`` has small whole numbers where it can. It is easy to read, but says little for a claim.
    """

    number: int
    moved: frozenset[str] = frozenset()
    shift: int = 0
    is_plain: bool = False

    def of(self, key: str) -> int:
        return self.number + self.shift if key in self.moved else self.number


class _Choice(Struct, frozen=True):
    value: Number
    share: Number = 0  # 1/n if it is one of n values


class Point:
    """Values that satisfy a context. ``indices`` gives the free indices theirs, and ``drawn`` all other variables."""

    def __init__(self, space: SampleSpace, seed: Seed, budget: Budget) -> None:
        self.space, self.seed, self.budget = space, seed, budget
        self.drawn: dict[Place, Number] = {}
        self.indices: dict[str, int] = {}
        self._choices: dict[Place, _Choice] = {}
        self.unsure = False  # whether some value was set without regard to one of its bounds
        self._drawing: list[str] = []
        self._taken: set[tuple[int, int]] = set()  # the drawn values as ratios, which are quicker to hash
        # Frames are not kept: they lead back here, and a point in a cycle would have to wait for the collector.
        self._memos: dict[tuple[Arithmetic, Effort], Memos] = {}
        self._whole: Point | None = None  # this point without values for its free indices

    def at(self, indices: dict[str, int]) -> "Point":
        """The same point, with these values of its free indices."""
        point = Point(self.space, self.seed, self.budget)
        point.drawn, point._choices, point._taken, point._memos = self.drawn, self._choices, self._taken, self._memos
        point._whole, point.indices = self._whole or self, indices
        return point

    @property
    def draw(self) -> Hashable:
        """What tells it from other points: the values as they were drawn, before any was moved onto an equation."""
        return frozenset(self._choices.items())

    @property
    def share(self) -> Number:
        """The part of the domain that this draw covers: 1/6 for a coin and a die of three faces, and 0 for a real."""
        return math.prod(choice.share for choice in self._choices.values())

    @property
    def has_size_one(self) -> bool:
        """Whether a sum has at most one term though it could have more, so that too much is true."""
        sizes = (key for key in self.space.sizes if self.drawn.get((key, ())) in (0, 1))
        return any(self.span(key)[1] > 1 for key in sizes)

    def frame(self, math: Arithmetic, effort: Effort = Effort.QUICK) -> Frame:
        frame = Frame(self, math, effort, self._memos.get((math, effort)))
        frame.bound.update(self.indices)
        self._memos[math, effort] = frame.memos
        return frame

    def value(self, key: str, index: Index) -> Number:
        if key in self.space.fixed:
            fixed = _entry(self.space.fixed[key], index)
            return _fraction(fixed) if fixed.is_Rational else self.exactly(self.space.program.compile(fixed), {})
        if (place := (key, index)) not in self.drawn:
            self.budget.spend(150)
            lower, upper = self.span(key, index)
            if place not in self.drawn:  # circular bounds have drawn it by now
                choice = self._choices[place] = self._chosen(key, index, lower, upper)
                self.drawn[place] = choice.value
                self._taken.add(choice.value.as_integer_ratio())
        return self.drawn[place]

    def number(self, key: str, index: Index, math: Arithmetic) -> Number:
        if key in self.space.fixed and not (fixed := _entry(self.space.fixed[key], index)).is_Rational:
            return self.space.program.compile(fixed).run(self.frame(math))
        return math.number(self.value(key, index))

    def column(self, key: str) -> tuple[Any, ...] | None:
        value = self.space.fixed.get(key)
        return value if isinstance(value, tuple) else None

    def is_approximate(self, code: Code) -> bool:
        return bool(code.depth) or not self.space.bulky.isdisjoint(code.reads) or self._has_large_matrix

    @cached_property
    def _has_large_matrix(self) -> bool:
        shapes = (map(self.space.program.compile, shape) for shape in self.space.matrices.shapes)
        return any(are_many(self.exactly(rows, {}) * self.exactly(columns, {})) for rows, columns in shapes)

    def structure(self, key: str) -> Structure:
        return self.space.matrices.structure(key)

    def groups(self, keys: tuple[str, ...], start: int, stop: int) -> list[tuple[int, int]]:
        return _groups(tuple(column_of(self.space.fixed[key]) for key in keys), start, stop)

    def set(self, values: dict[Place, Number]) -> None:
        self.drawn.update(values)
        self._taken.clear()
        self._taken.update(value.as_integer_ratio() for value in self.drawn.values())
        self._memos.clear()
        self.unsure = True

    def exactly(self, code: Code, bound: dict[str, Any]) -> Number:
        """A value as a fraction, which is exact if it can be and otherwise has 150 digits."""
        try:
            return code.run(self.frame(self.budget.exact).binding(bound))
        except Inexact:
            return mapped(as_fraction, code.run(self.frame(precise(150)).binding(bound)))

    def is_inside(self) -> bool:
        """Whether every value lies within its bounds."""
        for (key, index), value in list(self.drawn.items()):
            region = self.space.region(key, index)
            if region.integer and value.denominator != 1:
                return False
            if region.points and value not in self._listed(key, index):
                return False
            for bound in region.bounds:
                end = self._end(bound, index)
                if (value > end if bound.is_upper else value < end) or (value == end and not bound.included):
                    return False
        return True

    def span(self, key: str, index: Index = ()) -> tuple[Number, Number]:
        """The least and greatest value of a variable, which may be infinite."""
        region = self.space.region(key, index)
        if region.span:
            return region.span
        lower, upper = -math.inf, math.inf
        self._drawing.append(key)
        try:
            for bound in region.bounds:
                if not bound.code.reads.isdisjoint(self._drawing[:-1]) or self._drawing.count(key) > 2:
                    (self._whole or self).unsure = True  # the bounds are circular
                    continue
                end = self._end(bound, index)
                if region.integer:
                    inward = -1 if bound.is_upper else 1
                    end = inward * (math.ceil(inward * end) if bound.included else math.floor(inward * end) + 1)
                lower, upper = (lower, min(upper, end)) if bound.is_upper else (max(lower, end), upper)
        finally:
            self._drawing.pop()
        if not any(bound.code.reads for bound in region.bounds):
            region.span = lower, upper
        return lower, upper

    def _end(self, bound: Bound, index: Index) -> Number:
        return self.exactly(bound.code, dict(zip(bound.formals, index, strict=False)))

    def _listed(self, key: str, index: Index) -> list[Number]:
        return [self.exactly(code, {}) for code in self.space.region(key, index).points]

    def _chosen(self, key: str, index: Index, lower: Number, upper: Number) -> _Choice:
        region, number = self.space.region(key, index), self.seed.of(key)
        chance = chances(number, key, index)[0]
        if region.points and (listed := [value for value in self._listed(key, index) if lower <= value <= upper]):
            # At first a symbol takes its values in turn, so that none of a short list is passed over.
            place = number if number < len(listed) and not index else int(chance * len(listed))
            return _Choice(listed[place], Fraction(1, len(listed)))
        if lower > upper or (lower == upper and not region.integer) or region.points:
            raise Undefined(words("undefined.empty_domain"))
        if _FARTHEST_END < abs(lower) < math.inf or _FARTHEST_END < abs(upper) < math.inf:
            raise Undecided(words("undecided.too_large"))
        if not region.integer:
            plain = plain_numbers(bool(index), lower, upper) if self.seed.is_plain else []
            return _Choice(plain[int(chance * len(plain))] if plain else self._new_real(key, index, lower, upper))
        if self.space.matrices.lengths and not index:
            wishes = self.space.matrices.sizes(self.space.sizes - self.space.small, number)
            if key in wishes and lower <= wishes[key] <= upper:
                return _Choice(wishes[key])
        if (count := upper - lower + 1) < math.inf:
            return _Choice(int(lower + math.floor(chance * count)), Fraction(1, count))
        if key in self.space.sizes and not index and upper == math.inf:
            return _Choice(self._size(key, number, max(lower, 0)))
        return _Choice(random_integer(chance, lower, upper, self._spread(number)))

    def _spread(self, number: int) -> float:
        """Every third point reaches as far as one of the numbers at which the claim may switch."""
        if (breakpoints := self.space.breakpoints) and number % 3 == 2:
            return 2.5 * breakpoints[number // 3 % len(breakpoints)]
        return _SPREADS[number % len(_SPREADS)]

    def _new_real(self, key: str, index: Index, lower: Number, upper: Number) -> Fraction:
        """A value that no other variable has, since equal values would hide a slip, or fake one."""
        number = self.seed.of(key)
        for attempt, chance in enumerate(chances(number, key, index)):
            value = random_decimal(chance, lower, upper, self._spread(number), number, attempt)
            if value is not None and value.as_integer_ratio() not in self._taken:
                return value
        raise Undefined(words("undefined.narrow_domain"))

    def _size(self, key: str, number: int, least: int) -> int:
        if key in self.space.simplices:
            return max(least, (2, 3, 2, 2, 2)[number % 5])
        wishes = _SIZES[number % len(_SIZES)]
        turn = int(chances(number, key, ())[0] * 3) if number % len(_SIZES) != 3 else 0
        size = _SMALL_SIZES[number % len(_SMALL_SIZES)] if key in self.space.small else wishes[turn]
        size += least - 1 if least > size else 0
        taken = {value for (other, index), value in self.drawn.items() if other in self.space.sizes and not index}
        while size in taken and number % 10 != 9:
            size += 1
        return size


def as_fraction(value: Number) -> Number:
    if isinstance(value, int):
        return value
    negative, mantissa, exponent, _ = value._mpf_
    if abs(exponent) > 100_000:
        raise Undecided(words("undecided.too_large"))
    return (-1) ** negative * int(mantissa) * Fraction(2) ** exponent


def _entry(value: Any, index: Index) -> Expr:
    for place in index:
        if not isinstance(value, tuple) or not 1 <= place <= len(value):
            raise Undefined(words("undefined.outside_vector"))
        value = value[place - 1]
    if isinstance(value, tuple):
        raise Undefined(words("undefined.vector"))
    return value


def _fraction(value: Expr) -> Number:
    return value.p if value.q == 1 else Fraction(value.p, value.q)


@lru_cache(maxsize=8)
def _groups(columns: tuple[Column, ...], start: int, stop: int) -> list[tuple[int, int]]:
    # Rows are told apart by identity first, which runs at the speed of C; only the survivors are compared.
    identities = [list(map(id, column.entries[start - 1 : stop - 1])) for column in columns]
    rows = identities[0] if len(columns) == 1 else list(zip(*identities, strict=True))
    places = dict(zip(rows, range(start, stop), strict=True))
    groups: dict[tuple[Any, ...], tuple[int, int]] = {}
    for row, times in Counter(rows).items():
        values = tuple(column.entries[places[row] - 1] for column in columns)
        groups[values] = places[row], times + groups.get(values, (0, 0))[1]
    return list(groups.values())
