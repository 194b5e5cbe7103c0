"""Whether a claim holds at one point: an equation, an inequality, a rounding, a root or a proportion."""

from contextlib import suppress
from fractions import Fraction
from math import inf

from msgspec.structs import replace
from sympy import Add, Expr, Integral, Max, Min, Rational, S

from derivations.numeric.evaluate.arithmetic import Arithmetic, Number, precise
from derivations.numeric.evaluate.frame import Effort, key_of
from derivations.numeric.evaluate.numerals import rounding_of
from derivations.numeric.evaluate.obstacles import NoValue, Undecided, Undefined
from derivations.numeric.sample.comparison import (
    Comparison,
    Sides,
    compare,
    compare_approximately,
    compare_closely,
    compare_exactly,
)
from derivations.numeric.sample.point import Point
from derivations.numeric.sample.refutation import not_proportional, refuted
from derivations.numeric.sample.sampling import Sampler
from derivations.phrases import words
from derivations.terms.claim import Claim, Sign
from derivations.terms.nodes import At

_ORDERS = {Sign.LESS: {-1}, Sign.AT_MOST: {-1, 0}, Sign.GREATER: {1}, Sign.AT_LEAST: {0, 1}}
_TIE = 1e-20  # of a side, which rounding error does not reach
_DIGITS_OF_A_ZERO = 100  # a point that was moved onto an equation has 130


class Inconclusive(Undecided):
    """The claim fails at this point, yet may be meant so loosely that it is not wrong."""


class PointTest:
    """Called with a point, it raises ``Refuted`` or ``Undefined``, or says whether more than 0 = 0 was seen there."""

    def __init__(self, claim: Claim, sampler: Sampler) -> None:
        if claim.sign is Sign.ABOUT and not claim.solves and not rounding_of(claim.right) and rounding_of(claim.left):
            claim = replace(claim, left=claim.right, right=claim.left)
        self._claim, self._sampler, self._compile = claim, sampler, sampler.space.program.compile
        self._rounding = rounding_of(claim.right) if claim.sign is Sign.ABOUT else None
        residuals = [(At(expr, claim.left, claim.right), S.Zero) for expr in claim.solves]
        self._pairs = residuals or [(claim.left, claim.right)]
        self._effort = Effort.SEARCHING
        self.is_exact = claim.sign is Sign.EQUAL  # whether all that was compared were fixed fractions

    def __call__(self, point: Point) -> bool:
        if self._claim.sign is Sign.PROPORTIONAL:
            self._test_ratio(point)
        elif not self._rounding:
            return max(self._test_order(left, right, point) for left, right in self._pairs)
        elif self._claim.solves:
            for expr in self._claim.solves:
                self._test_rounded_root(expr, point, *self._rounding)
        else:
            self._test_rounding(point, *self._rounding)
        return True

    def stop_searching_for_peaks(self) -> None:
        """Once one point has shown that no integrand hides a peak."""
        self._effort = Effort.QUICK

    def is_true_zero(self, point: Point) -> bool:
        """Whether 0 = 0 survives a closer look, as log(1 + e⁻⁹⁰) = 0 does not, nor an integral that met no mass."""
        try:
            for pair in self._pairs:
                for read in self._numbers(*pair, point):
                    if self._is_approximate(point, *pair):
                        read(precise(30), Effort.PERTURBED)
                    elif compare(read, _DIGITS_OF_A_ZERO).order:
                        return False
        except NoValue:
            return False
        return True

    def slack(self, point: Point) -> Number:
        """By how much an inequality holds in its tightest case. Integrals and series are too costly to ask."""
        left, right = self._claim.left, self._claim.right
        with suppress(Undefined, OverflowError):
            if not self._is_approximate(point, left, right):
                values = (
                    self._sides(left, right, case)(precise(30), Effort.QUICK) for case in self._sampler.cases(point)
                )
                way = 1 if self._claim.sign in (Sign.GREATER, Sign.AT_LEAST) else -1
                return min(way * (a - b) + _TIE * abs(a) for a, b in values)
        return inf

    def _test_order(self, left: Expr, right: Expr, point: Point) -> bool:
        if self._claim.sign is Sign.ABOUT and self._are_plainly_apart(left, right, point):
            raise Inconclusive(words("undecided.no_digits"))
        found = self._compare(left, right, point)
        if found.order not in _ORDERS.get(self._claim.sign, {0}):
            if self._claim.sign is Sign.ABOUT:
                raise Inconclusive(words("undecided.no_digits"))
            if not found.order and not self._is_true_tie(point):
                raise Undefined(words("undefined.too_close"))
            raise refuted(point, found, "refuted.no_solution" if self._claim.solves else "refuted.sides")
        if found.left or found.right:
            return True
        if point.drawn and self._compile(left).kinked and self._compile(right).kinked:
            raise Undefined(words("undefined.both_zero"))  # both sides may be switched off at this point
        return False

    def _are_plainly_apart(self, left: Expr, right: Expr, point: Point) -> bool:
        """A first look at integrals. It refutes nothing, so it need not be confirmed on a finer grid."""
        if not self._is_approximate(point, left, right):
            return False
        a, b = self._sides(left, right, point)(precise(30), self._effort)
        return bool(abs(a - b) > 1e-3 * max(abs(a), abs(b), 1e-3))

    def _is_true_tie(self, point: Point) -> bool:
        """Whether the sides of a strict inequality are equal, and not just close, as 1 - exp(-90) is to 1."""
        sides = self._claim.left, self._claim.right
        read = self._sides(*sides, point)
        if found := compare_exactly(read, point.budget.exact):
            return not found.order
        is_modest = all(abs(value) < 10 for value in point.drawn.values())
        return is_modest and not self._is_approximate(point, *sides) and not compare(read, 300).order

    def _is_approximate(self, point: Point, *exprs: Expr) -> bool:
        return any(point.is_approximate(self._compile(expr)) for expr in exprs)

    def _sides(self, left: Expr, right: Expr, point: Point) -> Sides:
        codes = self._compile(left), self._compile(right)
        known: dict[tuple[Arithmetic, Effort], tuple[Number, Number]] = {}

        def read(math: Arithmetic, effort: Effort) -> tuple[Number, Number]:
            point.budget.spend((codes[0].size + codes[1].size) * math.cost)
            if (math, effort) not in known:
                frame = point.frame(math, effort)
                known[math, effort] = codes[0].run(frame), codes[1].run(frame)
            return known[math, effort]

        return read

    def _numbers(self, left: Expr, right: Expr, point: Point) -> list[Sides]:
        """The pairs of numbers that are equal if the sides are."""
        return [self._sides(left, right, point)]

    def _compare(self, left: Expr, right: Expr, point: Point) -> Comparison:
        is_approximate = self._is_approximate(point, left, right)
        return self._compare_sides(self._sides(left, right, point), point, is_approximate, bool(self._rounding))

    def _compare_sides(self, read: Sides, point: Point, is_approximate: bool, closely: bool = False) -> Comparison:
        if is_approximate:
            self.is_exact = False
            return compare_closely(read) if closely else compare_approximately(read, self._effort)
        if not point.drawn:
            with suppress(NoValue):
                read(precise(30), Effort.QUICK)  # draws whatever is left to chance
        found = None if point.drawn else compare_exactly(read, point.budget.exact)
        self.is_exact &= found is not None and not point.drawn and not point.indices
        return found or compare(read, 30 if point.drawn else 60)

    def _test_rounding(self, point: Point, value: Fraction, unit: Fraction) -> None:
        read = self._sides(self._claim.left, S.Zero, point)
        if found := self._misrounded(read, point, self._is_approximate(point, self._claim.left), value, unit):
            raise refuted(point, found, "refuted.rounding")

    def _misrounded(
        self, read: Sides, point: Point, is_approximate: bool, value: Fraction, unit: Fraction
    ) -> Comparison | None:
        """How the left side compares with a value, if it does not round to that."""

        def against(share: Fraction) -> Comparison:
            def sides(math: Arithmetic, effort: Effort) -> tuple[Number, Number]:
                return read(math, effort)[0], math.number(value + share * unit)

            return self._compare_sides(sides, point, is_approximate, closely=True)

        for side in (-1, 1):
            found = against(Fraction(side, 2))
            # A value half way between two roundings may go to either, if it is known to be just there.
            if not found.order and is_approximate and not against(Fraction(3 * side, 5)).order:
                raise Undecided(words("undecided.too_many_digits_shown"))
            if found.order == side:
                if point.drawn:
                    raise Inconclusive(words("undecided.for_some_values"))
                return Comparison(found.left, value, side)
        return None

    def _test_rounded_root(self, expr: Expr, point: Point, value: Fraction, unit: Fraction) -> None:
        """A root lies between the ends of the rounding interval if the sign changes there, and not through a pole."""

        def at(x: Fraction) -> Comparison:
            return self._compare(At(expr, self._claim.left, Rational(x)), S.Zero, point)

        a, b = value - unit / 2, value + unit / 2
        low, middle, high = at(a), at(value), at(b)
        if not (low.order and middle.order and high.order):
            return
        heights = [precise(30).number(found.left) for found in (low, middle, high)]
        size = list(map(abs, heights))
        if low.order == middle.order == high.order:
            if size[1] < min(size[0], size[2]):
                raise Undefined(words("undefined.double_root"))
            raise refuted(point, middle, "refuted.rounded_root")
        # A pole or a jump would not leave the three in line.
        if _is_continuous(expr, self._claim.left) or abs(heights[0] - 2 * heights[1] + heights[2]) < max(size) / 64:
            return
        a, b = (a, value) if low.order != middle.order else (value, b)
        for _ in range(8):
            half = (a + b) / 2
            middle = at(half)
            a, b = (half, b) if middle.order == low.order else (a, half)
        if abs(precise(30).number(middle.left)) > max(size) / 8:
            raise Undefined(words("undefined.change_of_sign"))

    def _test_ratio(self, point: Point) -> None:
        """Compares the ratio of the sides here with that at a point where only the claim's variables differ."""
        sides, keys = self._pairs[0], frozenset(map(key_of, self._claim.variables))
        here = self._sides(*sides, point)
        values = here(precise(30), Effort.QUICK)
        if not any(values):
            raise Undefined(words("undefined.both_zero"))
        is_constant = keys.isdisjoint([*point.indices, *(key for key, _ in point.drawn)])
        for other in self._sampler.moved(point, keys):
            if (other.drawn, other.indices) == (point.drawn, point.indices) and not is_constant:
                continue
            there = self._sides(*sides, other)
            found = self._compare_ratios(here, there, self._is_approximate(point, *sides))
            if found and found.order:
                raise not_proportional(point, other, values, there(precise(30), Effort.QUICK))
            if found and found.left:
                return
        raise Undefined(words("undefined.no_ratio"))

    def _compare_ratios(self, here: Sides, there: Sides, is_approximate: bool) -> Comparison | None:
        def crossed(math: Arithmetic, effort: Effort) -> tuple[Number, Number]:
            (a, b), (c, d) = here(math, effort), there(math, effort)
            return a * d, b * c

        with suppress(Undefined):
            return compare_approximately(crossed, self._effort) if is_approximate else compare(crossed)
        return None


def _is_continuous(expr: Expr, variable: Expr) -> bool:
    """Whether it is a number plus an integral that has the variable only as a limit, perhaps kept within bounds."""
    integral, *others = [term for term in Add.make_args(expr) if term.has(variable)] or [expr]
    if others or not isinstance(integral, Integral) or integral.function.has(variable):
        return False
    ends = [end for _, *ends in integral.limits for end in ends if end.has(variable)]
    return all(not part.has(variable) for end in ends for part in _bounded(end) - {variable})


def _bounded(end: Expr) -> set[Expr]:
    return set().union(*map(_bounded, end.args)) if isinstance(end, Min | Max) else {end}
