"""A quick look at many candidates for a right side, so that only the promising ones go before the judge."""

from itertools import islice

from sympy import Expr

from derivations.numeric.evaluate.arithmetic import FLOATING, NoValue, Undefined
from derivations.numeric.evaluate.frame import key_of
from derivations.numeric.sample.point import Point
from derivations.numeric.sample.sampling import Sampler
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context

_TOLERANCE = 1e-5


class Screen:
    """Compares in floating point at one point, and for ∝ at a second. Where it cannot tell, the candidate passes."""

    def __init__(self, claim: Claim, context: Context) -> None:
        self._points: list[Point] = []
        self._values: list[float] = []
        if claim.sign not in (Sign.EQUAL, Sign.PROPORTIONAL) or claim.solves:
            return
        try:
            self._sampler = Sampler(context, (claim.left, claim.right))
            for point in islice(self._sampler.draws(), 6):
                if self._settle_on(self._sampler.cases(point)[0], claim):
                    break
        except (NoValue, OverflowError, RecursionError):
            self._points = []

    def passes(self, right: Expr) -> bool:
        if not self._points:
            return True
        try:
            values = [self._value(right, point) for point in self._points]
        except (NoValue, OverflowError, RecursionError):
            return False
        ours, theirs = self._values[0], values[0]
        if len(values) == 2:
            ours, theirs = ours * values[1], theirs * self._values[1]
        return abs(ours - theirs) <= _TOLERANCE * max(abs(ours), abs(theirs), 0 if len(values) == 2 else 1e-4)

    def _settle_on(self, point: Point, claim: Claim) -> bool:
        try:
            self._value(claim.right, point)
            values, points = [self._value(claim.left, point)], [point]
            if claim.variables:
                keys = frozenset(map(key_of, claim.variables))
                points += islice(self._sampler.moved(point, keys), 1)
                values += [self._value(claim.left, other) for other in points[1:]]
        except Undefined:
            return False
        if len(points) == 1 + bool(claim.variables):
            self._points, self._values = points, values
        return bool(self._points)

    def _value(self, expr: Expr, point: Point) -> float:
        return float(self._sampler.space.program.compile(expr).run(point.frame(FLOATING)))
