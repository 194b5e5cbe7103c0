"""A quick look at many candidates for a right side, so that only the promising ones go before the judge."""

from itertools import islice

from sympy import Expr

from derivations.numeric.evaluate.arithmetic import FLOATING
from derivations.numeric.evaluate.array import Value, entries_of, mapped, size_of
from derivations.numeric.evaluate.frame import key_of
from derivations.numeric.evaluate.obstacles import NoValue, Undefined
from derivations.numeric.linear.operations import spelt_out
from derivations.numeric.sample.point import Point
from derivations.numeric.sample.sampling import Sampler
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.matrices import ShapeError

_TOLERANCE = 1e-5
_TINY = 1e-4
_FAILURES = (NoValue, OverflowError, RecursionError, ShapeError)


class Screen:
    """Compares in floating point at one point, and for ∝ at a second. Where it cannot tell, the candidate passes."""

    def __init__(self, claim: Claim, context: Context) -> None:
        self._points: list[Point] = []
        self._values: list[Value] = []
        self._has_a_zero = False
        if claim.sign not in (Sign.EQUAL, Sign.PROPORTIONAL) or claim.solves:
            return
        try:
            self._sampler = Sampler(context, (claim.left, claim.right))
            for point in islice(self._sampler.draws(), 6):
                # Where a side is 0, so are many candidates that have nothing else to speak for them.
                if self._settle_on(self._sampler.cases(point)[0], claim) and not self._has_a_zero:
                    break
        except _FAILURES:
            self._points = []

    def passes(self, right: Expr) -> bool:
        if not self._points:
            return True
        try:
            values = [self._value(right, point) for point in self._points]
        except _FAILURES:
            return False
        ours, theirs = self._values[0], values[0]
        if size_of(ours) != size_of(theirs):
            return bool(right == 0 and max(map(abs, entries_of(ours))) <= _TOLERANCE * _TINY)
        first, second = entries_of(ours), entries_of(theirs)
        if len(values) == 2:
            if not (any(second) or self._has_a_zero):
                return False  # 0 would pass for a multiple of anything
            first, second = [first[0] * entries_of(values[1])[0]], [second[0] * entries_of(self._values[1])[0]]
        gap = max(abs(a - b) for a, b in zip(first, second, strict=True))
        return bool(gap <= _TOLERANCE * max(*map(abs, first + second), 0 if len(values) == 2 else _TINY))

    def _settle_on(self, point: Point, claim: Claim) -> bool:
        try:
            right = self._value(claim.right, point)
            values, points = [self._value(claim.left, point)], [point]
            if claim.variables:
                keys = frozenset(map(key_of, claim.variables))
                points += islice(self._sampler.moved(point, keys), 1)
                values += [self._value(claim.left, other) for other in points[1:]]
        except Undefined:
            return False
        if len(points) == 1 + bool(claim.variables):
            self._points, self._values = points, values
            self._has_a_zero = not all(any(entries_of(value)) for value in (right, *values))
        return bool(self._points)

    def _value(self, expr: Expr, point: Point) -> Value:
        frame = point.frame(FLOATING)
        return mapped(float, spelt_out(frame, self._sampler.space.program.compile(expr).run(frame)))
