"""Seeded points that satisfy a context, and the values of expressions there."""

import math
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

from mpmath import mp
from msgspec.structs import replace
from sympy import Basic, Eq, Rational
from sympy.core.relational import Relational

from derivations.numeric.compile.matrices import is_matrix_valued
from derivations.numeric.evaluate.arithmetic import Number, precise
from derivations.numeric.evaluate.frame import Budget, Place
from derivations.numeric.evaluate.obstacles import Undecided, Undefined
from derivations.numeric.sample.constraints import impose
from derivations.numeric.sample.matrix_constraints import impose_on_matrices
from derivations.numeric.sample.point import Point, Seed
from derivations.numeric.sample.space import SampleSpace
from derivations.phrases import words
from derivations.terms.context import Context
from derivations.terms.written import Minus, Terms

_ATTEMPTS = 300
_PLAIN_ATTEMPTS = 150  # after which a point is moved to meet an inequality such as 100 < x̄ < 101
_MOST_MISSES = 12  # in a row, if each attempt has a costly equation to meet
_MOST_WASTED, _LEAST_MISSES = 1_000_000, 6  # or fewer misses that have wasted so much more
_WHOLE_POINTS = 24
_MOST_VALUES = 60  # of one free index


def points(context: Context, *exprs: Basic, count: int = 8) -> Iterator[Point]:
    """Up to ``count`` draws of the variables of these expressions, each once for every value of their free indices.

    The points lie in the context's domains and meet its conditions, and are the same in every run. There are none if
    an expression cannot be evaluated at all. The expressions may still be undefined at a point.
    """
    try:
        sampler = Sampler(context, exprs)
        for point in islice(sampler.draws(), count):
            yield from sampler.cases(point)
    except Undecided:
        return


def evaluate(expr: Basic, point: Point) -> Number:
    """The value as an mpf, good to about 25 digits, or 9 if the expression holds an integral or a series.

    Raises ``NoValue`` where it is not real and finite, or cannot be found within the budget of work that the
    points of one call to ``points`` share.
    """
    try:
        value = point.space.program.compile(expr).run(point.frame(precise(30)))
    except OverflowError as error:
        raise Undecided(words("undecided.too_large")) from error
    return mp.make_mpf(precise(30).context.convert(value)._mpf_)


class Patience:
    """Ends a search that has missed several times in a row, and at so high a cost that five hits would be too dear."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self._start, self._misses = budget, budget.spent, 0

    def ends(self) -> bool:
        """Counts a miss."""
        self._misses += 1
        wasted = self._budget.spent - self._start
        return self._misses > 1 and wasted * min(self._misses / _LEAST_MISSES, 1) > _MOST_WASTED


class Sampler:
    def __init__(self, context: Context, exprs: tuple[Basic, ...], budget: Budget | None = None) -> None:
        self.space = SampleSpace(context, exprs)
        self.budget = budget or Budget()
        self.is_exhausted = False
        self._indices = self.space.free_indices(*exprs)
        self._conditions = [(c, self.space.free_indices(c)) for c in self.space.conditions]

    def draws(self) -> Iterator[Point]:
        """The valid points. They end once a finite domain is exhausted, as it is by one point if it has no variable."""
        shares: dict[Hashable, Number] = {}
        most = _MOST_MISSES if any(self._is_costly_equation(c) for c, _ in self._conditions) else math.inf
        # An inequality may be met only once the plain attempts are over, however much those have cost.
        may_give_up, patience = all(c.is_Equality for c, _ in self._conditions), Patience(self.budget)
        latest = 0
        for number in range(_ATTEMPTS):
            point = Point(self.space, Seed(number), self.budget)
            if self._settle(point, set()):
                latest, may_give_up = number, False
                yield point
            elif number - latest >= most or (may_give_up and patience.ends()):
                return
            if number < _PLAIN_ATTEMPTS and point.share:
                shares[point.draw] = point.share
                if sum(shares.values()) == 1:
                    self.is_exhausted = True
                    return

    def plain_draws(self) -> Iterator[Point]:
        """Valid points of small whole numbers, those with the smallest matrices first."""
        seeds = (Seed(number, is_plain=True) for number in self.space.matrices.by_size(_WHOLE_POINTS))
        return (point for seed in seeds if self._settle(point := Point(self.space, seed, self.budget), set()))

    def cases(self, point: Point) -> list[Point]:
        """The point with each value of the free indices."""
        return [case for case in _every(point, self._indices) if self._suits(case)]

    def moved(self, point: Point, keys: frozenset[str]) -> Iterator[Point]:
        """Valid points that differ from this one in these variables alone."""
        for shift in range(1, 25):
            other = Point(self.space, replace(point.seed, moved=keys, shift=shift), self.budget)
            other.set({place: value for place, value in point.drawn.items() if place[0] not in keys})
            if self._settle(other, set(other.drawn), [place for place in point.drawn if place[0] in keys]):
                if keys.isdisjoint(point.indices):
                    yield other.at(point.indices)
                elif cases := [case for case in self.cases(other) if _moves_only(keys, point, case)]:
                    yield cases[-shift % len(cases)]

    def shifted(self, point: Point, shifts: dict[Place, Number]) -> Point | None:
        """The point with some values shifted, if it is still valid once the others are back on the equations."""
        other = Point(self.space, point.seed, self.budget)
        other.set(point.drawn | {place: point.drawn[place] + shift for place, shift in shifts.items()})
        return other if self._settle(other, set(shifts)) else None

    def _settle(self, point: Point, held: set[Place], needed: Iterable[Place] = ()) -> bool:
        """Puts the point on the equations, and says whether it then meets every condition and bound."""
        try:
            for key in self.space.leading:
                point.value(key, ())
            for place in needed:
                point.value(*place)
            for condition, indices in self._conditions:
                if condition.is_Equality and not self._is_about_indices(condition):
                    for case in _every(point, indices):
                        (impose_on_matrices if _is_between_matrices(condition) else impose)(condition, case, held)
                    point.unsure = True
                elif point.seed.number >= _PLAIN_ATTEMPTS and not indices and not self._holds(condition, point):
                    impose(_barely_met(condition, point.seed.number), point, set(held))
            return (
                all(
                    self._holds(condition, case)
                    for condition, indices in self._conditions
                    if not self._is_about_indices(condition)
                    for case in _every(point, indices)
                )
                and (not point.unsure or point.is_inside())
                and bool(self.cases(point))
            )
        except Undefined:
            return False

    def _is_costly_equation(self, condition: Basic) -> bool:
        """No point can be moved onto one with an integral or a series, since those have too few digits."""
        return condition.is_Equality and (
            _is_between_matrices(condition) or self.space.program.compile(condition).depth > 0
        )

    def _is_about_indices(self, condition: Basic) -> bool:
        """A condition such as j ≠ k picks among the values of the free indices, and cannot hold for all of them."""
        reads = self.space.program.compile(condition).reads
        return not reads.isdisjoint(self.space.free_indices(condition)) and not any("[" in key for key in reads)

    def _suits(self, case: Point) -> bool:
        chosen = [c for c, indices in self._conditions if indices and set(indices) <= set(self._indices)]
        return all(self._holds(condition, case) for condition in chosen if self._is_about_indices(condition))

    def _holds(self, condition: Basic, point: Point) -> bool:
        return bool(self.space.program.compile(condition).run(point.frame(precise(30))))


def _barely_met(condition: Basic, number: int) -> Basic:
    """An equation on which an inequality holds with a little to spare; for any other condition, one that is void."""
    if not isinstance(condition, Relational) or condition.rel_op == "!=":
        return Eq(0, 0, evaluate=False)
    return Eq(Terms(condition.gts, Minus(condition.lts)), Rational(1, 2 + number % 97), evaluate=False)


def _is_between_matrices(relation: Basic) -> bool:
    return any(map(is_matrix_valued, relation.args))


def _moves_only(keys: frozenset[str], point: Point, case: Point) -> bool:
    """Whether some of these free indices have other values, and the rest have the same."""
    changed = {key for key, value in case.indices.items() if point.indices[key] != value}
    return bool(changed) and changed <= keys


def _every(point: Point, indices: list[str]) -> Iterator[Point]:
    if not indices:
        yield point
        return
    point.budget.spend(50)
    first, last = point.span(indices[0])
    first = max(first, min(last, 0) - _MOST_VALUES)
    last = first + (2 if point.indices or indices[1:] else 4) if last == math.inf else last
    for value in [*range(first, min(last, first + _MOST_VALUES)), last] if first <= last else []:
        yield from _every(point.at(point.indices | {indices[0]: value}), indices[1:])
