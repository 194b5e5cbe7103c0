"""The numerical test of a claim: a search for a counterexample."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from sympy import Add, Expr, Integral, Max, Min, Rational, S

from derivations.numeric.evaluate.arithmetic import Arithmetic, Divergent, Number, Undecided, Undefined, precise
from derivations.numeric.evaluate.frame import Budget, Care, key_of
from derivations.numeric.evaluate.numerals import rounding_of
from derivations.numeric.sample.comparison import (
    Comparison,
    Reading,
    compare,
    compare_approximately,
    compare_closely,
    compare_exactly,
)
from derivations.numeric.sample.point import Point
from derivations.numeric.sample.refutation import listed, named_values, not_proportional, refuted
from derivations.numeric.sample.sampling import Sampler
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At
from derivations.terms.symbols import owner

_ORDERS = {Sign.EQUAL: {0}, Sign.LESS: {-1}, Sign.AT_MOST: {-1, 0}, Sign.GREATER: {1}, Sign.AT_LEAST: {0, 1}}
_POINTS = 8
_POINTS_ON_SIMPLEX = 3  # of two, three and two entries, each with an integral for every value of an index
_POINTS_FOR_REGIONS = 44  # an inequality or a threshold may fail in one region alone
# After this much work, this many points suffice.
_THRIFT = ((1_000_000, 2), (60_000, 3))


class Trial:
    """``run`` returns the number of points at which the claim held, or raises ``Refuted`` or ``Undefined``."""

    def __init__(self, claim: Claim, context: Context, budget: Budget | None = None) -> None:
        self.claim = claim
        self._keys = frozenset(map(key_of, claim.variables))
        self._rounding = rounding_of(claim.right) if claim.sign is Sign.ABOUT else None
        if claim.sign is Sign.ABOUT and not self._rounding and not claim.solves and rounding_of(claim.left):
            self.claim, self._rounding = replace(claim, left=claim.right, right=claim.left), rounding_of(claim.left)
        if claim.sign is Sign.PROPORTIONAL:
            if not claim.variables:
                raise Undecided("nothing says in which variable the sides are proportional")
            varying = set(map(owner, claim.variables))
            context = context.freeing(*(head for head in context.definitions if owner(head) in varying))
            context = replace(context, values={name: v for name, v in context.values.items() if name not in varying})
        if claim.solves and claim.sign not in (Sign.EQUAL, Sign.ABOUT):
            raise Undecided("only a value can solve an equation")
        self._residuals = tuple(At(expr, claim.left, claim.right) for expr in claim.solves)
        self.context = context
        self.is_exact = claim.sign is Sign.EQUAL  # whether all that was compared were fixed fractions
        self.sampler = Sampler(context, self._residuals or (claim.left, claim.right), budget)
        self._compile = self.sampler.survey.program.compile
        self._care = Care.SEARCHING  # until one point has shown that no peak is missed
        self._stuck = set(self.sampler.survey.sizes)  # those that have been 1 at every point so far

    def run(self, most: int | None = None) -> int:
        held = self._run(most)
        if self._stuck and not most:
            # Conditions that are hard to meet may leave only sums of one term, in which too much is true.
            raise Undecided(f"it could be tested only where {min(self._stuck)} = 1")
        return held

    def _run(self, most: int | None) -> int:
        survey, sign = self.sampler.survey, self.claim.sign
        regional = survey.thresholds or sign not in (Sign.EQUAL, Sign.PROPORTIONAL, Sign.ABOUT)
        wanted = most or (_POINTS_FOR_REGIONS if regional else _POINTS_ON_SIMPLEX if survey.simplices else _POINTS)
        held = missed = 0
        obstacle = Undefined("no point that meets the conditions")
        for point in self.sampler.draws():
            try:
                self._try(point)
            except Divergent as error:
                where = listed(named_values(point))
                raise Undecided(f"{error} at {where}" if where else str(error)) from error
            except Undecided:
                if held >= 3:
                    return held
                raise
            except Undefined as error:
                obstacle, missed = error, missed + 1
                if missed > 60 + 10 * held:
                    break
                continue
            held, self._care = held + 1, Care.QUICK
            self._stuck = {key for key in self._stuck if point.drawn.get((key, ())) == 1 and point.span(key)[1] > 1}
            spent = self.sampler.budget.spent // (4 if regional else 1)
            if not point.drawn or held >= wanted or any(spent > work and held >= few for work, few in _THRIFT):
                return held
        if held < 4:
            raise obstacle
        return held

    def _try(self, point: Point) -> None:
        """Tests every value of the free indices. The point counts if the claim is defined for any of them."""
        cases = self.sampler.cases(point)
        obstacles = []
        for case in cases:
            try:
                self._test(case)
            except (Undecided, Divergent):
                raise
            except Undefined as error:
                obstacles.append(error)
        if len(obstacles) == len(cases):
            raise obstacles[0]

    def _test(self, point: Point) -> None:
        claim = self.claim
        if claim.solves and self._rounding:
            for expr in claim.solves:
                self._test_rounded_root(expr, point, *self._rounding)
        elif claim.solves:
            for residual in self._residuals:
                if (found := self._compare(residual, S.Zero, point)).order:
                    self._reject_approximation()
                    raise refuted(point, found, "it is no solution: the equation's sides are {left} and {right}")
        elif claim.sign is Sign.PROPORTIONAL:
            self._test_ratio(point)
        elif self._rounding:
            self._test_rounding(point, *self._rounding)
        elif (found := self._compare(claim.left, claim.right, point)).order not in _ORDERS.get(claim.sign, {0}):
            self._reject_approximation()
            if not found.order and not self._is_true_tie(point):
                raise Undefined("sides that are too close to tell apart")
            raise refuted(point, found, "the left side is {left} and the right side is {right}")
        elif self.sampler.survey.thresholds and point.drawn and not found.left and self._is_hollow():
            raise Undefined("nothing but zero on both sides")

    def _is_true_tie(self, point: Point) -> bool:
        """Whether the sides of a strict inequality are equal, and not just close, as 1 - exp(-90) is to 1."""
        read = self._reading(self.claim.left, self.claim.right, point)
        if found := compare_exactly(read, point.budget.exact):
            return not found.order
        if any(point.is_rough(self._compile(side)) for side in (self.claim.left, self.claim.right)):
            return False
        return all(abs(value) < 10 for value in point.drawn.values()) and not compare(read, 300).order

    def _is_hollow(self) -> bool:
        """Whether agreeing on zero says nothing: both sides may be switched off at this point."""
        return all(self._compile(side).kinked for side in (self.claim.left, self.claim.right))

    def _reject_approximation(self) -> None:
        if self.claim.sign is Sign.ABOUT:
            raise Undecided("no digits say how close the sides are meant to be")

    def _reading(self, left: Expr, right: Expr, point: Point) -> Reading:
        codes = self._compile(left), self._compile(right)

        def read(math: Arithmetic, care: Care) -> tuple[Number, Number]:
            frame = point.frame(math, care)
            frame.spend(codes[0].size + codes[1].size)
            return codes[0].run(frame), codes[1].run(frame)

        return read

    def _compare(self, left: Expr, right: Expr, point: Point) -> Comparison:
        read = self._reading(left, right, point)
        approximate = point.is_rough(self._compile(left)) or point.is_rough(self._compile(right))
        if not approximate and not point.drawn:
            with suppress(Undefined):
                read(precise(30), Care.QUICK)  # draws whatever is left to chance
        found = None if point.drawn or approximate else compare_exactly(read, point.budget.exact)
        self.is_exact &= found is not None and not point.drawn and not point.indices
        if found:
            return found
        if approximate:
            return compare_closely(read) if self._rounding else compare_approximately(read, self._care)
        return compare(read, 30 if point.drawn else 60)

    def _test_rounding(self, point: Point, value: Fraction, unit: Fraction) -> None:
        for side in (-1, 1):
            found = self._compare(self.claim.left, Rational(value + side * unit / 2), point)
            if not found.order and point.is_rough(self._compile(self.claim.left)):
                # A value half way between two roundings may go to either, if it is known to be just there.
                beyond = self._compare(self.claim.left, Rational(value + side * unit * Fraction(3, 5)), point)
                if not beyond.order:
                    raise Undecided("it shows more digits than a numerical integral or series can confirm")
            if found.order == side:
                if point.drawn:
                    raise Undecided("the approximation holds for some values at best")
                shown = Comparison(found.left, value, side)
                raise refuted(point, shown, "the value is {left}, which does not round to {right}")

    def _test_rounded_root(self, expr: Expr, point: Point, value: Fraction, unit: Fraction) -> None:
        """A root lies between the ends of the rounding interval if the sign changes there, and not through a pole."""

        def at(x: Fraction) -> Comparison:
            return self._compare(At(expr, self.claim.left, Rational(x)), S.Zero, point)

        a, b = value - unit / 2, value + unit / 2
        low, middle, high = at(a), at(value), at(b)
        if not (low.order and middle.order and high.order):
            return
        heights = [precise(30).number(found.left) for found in (low, middle, high)]
        size = list(map(abs, heights))
        if low.order == middle.order == high.order:
            if size[1] < min(size[0], size[2]):
                raise Undefined("a root at which the sign may not change")
            raise refuted(point, middle, "no root rounds to this value, at which the sides are {left} and {right}")
        if _is_continuous(expr, self.claim.left):
            return
        if abs(heights[0] - 2 * heights[1] + heights[2]) < max(size) / 64:
            return  # a pole or a jump would not leave the three in line
        a, b = (a, value) if low.order != middle.order else (value, b)
        for _ in range(8):
            half = (a + b) / 2
            middle = at(half)
            a, b = (half, b) if middle.order == low.order else (a, half)
        if abs(precise(30).number(middle.left)) > max(size) / 8:
            raise Undefined("a change of sign that may be a pole or a jump")

    def _test_ratio(self, point: Point) -> None:
        left, right = self._compile(self.claim.left), self._compile(self.claim.right)

        def sides(at: Point, math: Arithmetic, care: Care = Care.QUICK) -> tuple[Number, Number]:
            frame = at.frame(math, care)
            frame.spend(left.size + right.size)
            return left.run(frame), right.run(frame)

        here = sides(point, precise(30))
        if not any(here):
            raise Undefined("nothing but zero on both sides")
        is_rough = point.is_rough(left) or point.is_rough(right)
        constant = self._keys.isdisjoint([*point.indices, *(key for key, _ in point.drawn)])
        for other in self.sampler.moved(point, self._keys):

            def crossed(math: Arithmetic, care: Care, other: Point = other) -> tuple[Number, Number]:
                (a, b), (c, d) = sides(point, math, care), sides(other, math, care)
                return a * d, b * c

            if (other.drawn, other.indices) == (point.drawn, point.indices) and not constant:
                continue
            try:
                found = compare_approximately(crossed, self._care) if is_rough else compare(crossed)
            except Undecided:
                raise
            except Undefined:
                continue
            if found.order:
                raise not_proportional(point, other, here, sides(other, precise(30)))
            if found.left:
                return
        raise Undefined("a side that is zero, or a variable that cannot move")


def _is_continuous(expr: Expr, variable: Expr) -> bool:
    """Whether it is a number plus an integral that has the variable only as a limit, perhaps kept within bounds."""
    integral, *others = [term for term in Add.make_args(expr) if term.has(variable)] or [expr]
    if others or not isinstance(integral, Integral) or integral.function.has(variable):
        return False
    ends = [end for _, *ends in integral.limits for end in ends if end.has(variable)]
    return all(not part.has(variable) for end in ends for part in _bounded(end) - {variable})


def _bounded(end: Expr) -> set[Expr]:
    return set().union(*map(_bounded, end.args)) if isinstance(end, Min | Max) else {end}
