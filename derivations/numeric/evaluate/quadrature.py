"""Definite integrals, by the trapezoid rule after a change of variable that is fitted to the integrand's peak.

The range is first stretched over the whole line, where singular ends and long tails decay exponentially. The
integrand is handled by its logarithm until the peak is found, so no peak is too sharp, too far out or too small.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from itertools import count, pairwise
from typing import Any

from msgspec import Struct

from derivations.numeric.evaluate.arithmetic import FLOATING, Arithmetic, Number, log_size, precise, widened
from derivations.numeric.evaluate.obstacles import Divergent, Undefined
from derivations.phrases import words

ERROR = 1e-11  # of an integral or series, relative to its mass

_COARSE = (-24.0, -11.0, -5.1, -2.6, -1.1, 0.13, 1.3, 2.9, 5.3, 11.0, 24.0)
_FINE = (-24.0, -16.0, -11.0, *(step / 16 + 0.021 for step in range(-128, 129)), 11.0, 16.0, 24.0)
_REACH = 680.0  # as far along the line as floats go
_NEGLIGIBLE = 1e-14
_HALVINGS = 7
_HIGHEST = 1e8  # logarithm of a peak, whose last digit in a float is then 10⁻⁸


class Unsettled(Undefined):
    """Refining the grid did not settle the value."""


class Estimate(Struct, frozen=True):
    """The value of an integral or series, and that of its absolute value, to which the error is proportional."""

    value: Number
    mass: Number

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value + other.value, self.mass + other.mass)


class _Peak(Struct, frozen=True):
    place: float
    height: float  # a logarithm
    width: float


def integrate(
    f: Callable[[Number], Number],
    lower: Number,
    upper: Number,
    tolerance: float,
    search: bool,
    arithmetic: Arithmetic = FLOATING,
) -> Estimate:
    """The integral of a smooth function, once two grids agree. With ``search``, it looks harder for peaks.

    The nodes are placed in the ``arithmetic``, which has to be that of ``f``.
    """
    g = _stretched(f, lower, upper, arithmetic)
    peaks = _peaks(g, _FINE if search else _COARSE)
    if all(abs(a.place - b.place) < 12 * min(a.width, b.width) for a, b in pairwise(peaks)):
        return _trapezoid(g, peaks, tolerance, arithmetic)
    # Peaks that lie far apart become the ends of shorter ranges, where the grid is densest.
    ends = [lower, *sorted(float(_placing(lower, upper)(peak.place)[0]) for peak in peaks), upper]
    pieces = [_stretched(f, a, b, arithmetic) for a, b in pairwise(ends) if a < b]
    return sum((_trapezoid(g, _peaks(g, _COARSE), tolerance, arithmetic) for g in pieces), start=Estimate(0, 0))


def smooth_pieces(branches: Callable[[float], Hashable], lower: float, upper: float) -> list[tuple[float, float]]:
    """The range, cut wherever the integrand changes the branches that it takes."""

    def cuts(a: float, b: float, at_a: Hashable, at_b: Hashable) -> Iterator[tuple[float, float]]:
        if at_a == at_b:
            return
        middle = 0.0 if a < 0 < b else (a + b) / 2
        if not a < middle < b or b - a < 1e-30:
            yield a, b
            return
        at_middle = branches(middle)
        yield from cuts(a, middle, at_a, at_middle)
        yield from cuts(middle, b, at_middle, at_b)

    position = _placing(lower, upper)
    probes = [float(position(u)[0]) for u in (*_FINE[:3], *_FINE[3:-3:8], *_FINE[-3:])]
    seen = [(x, branches(x)) for x in probes]
    ends = [lower, *(end for (a, at_a), (b, at_b) in pairwise(seen) for cut in cuts(a, b, at_a, at_b) for end in cut)]
    pieces = zip(ends[::2], [*ends[1::2], upper], strict=True)
    return [(a, b) for a, b in pieces if not math.isclose(a, b, rel_tol=1e-14)]


def _stretched(
    f: Callable[[Number], Number], lower: Number, upper: Number, arithmetic: Arithmetic
) -> Callable[[float], Number]:
    position = _placing(lower, upper, math if arithmetic is FLOATING else precise(arithmetic.digits).context)

    def g(u: float) -> Number:
        if abs(u) > _REACH:
            return continued(u)
        x, slope = position(u)
        return FLOATING.product((f(x), slope))

    def continued(u: float) -> Number:
        """Beyond the reach of floats, an integrand that has become a power of the distance from an end stays one."""
        near, middle, far = (g(math.copysign(_REACH - back, u)) for back in (200, 100, 0))
        if math.isinf(upper if u > 0 else lower) or not (near and middle and far):
            raise Undefined(words("undefined.divergent_integral"))
        fall = log_size(near / middle)
        if fall < 1e-3 or abs(log_size(middle / far) - fall) > 1e-9 * fall:
            raise Undefined(words("undefined.divergent_integral"))
        return FLOATING.product((far, FLOATING.function("exp", -fall / 100 * (abs(u) - _REACH))))

    return g


def _placing(lower: Number, upper: Number, functions: Any = math) -> Callable[[Number], tuple[Number, Number]]:
    """Gives the point of the range that u stands for, and its derivative by u."""
    has_lower, has_upper = not math.isinf(lower), not math.isinf(upper)

    def position(u: Number) -> tuple[Number, Number]:
        if not has_upper:
            end, offset = lower, (slope := functions.exp(u))
        elif not has_lower:
            end, offset = upper, -(slope := functions.exp(-u))
        else:
            share = 1 / (1 + functions.exp(abs(u)))
            gap = FLOATING.product((upper - lower, share))
            end, offset, slope = (lower, gap, gap * (1 - share)) if u < 0 else (upper, -gap, gap * (1 - share))
        # Close to an end, a float would lose the distance from it.
        return (end + offset if abs(offset) > 1e-7 * abs(end) else widened(end) + offset), slope

    return position if has_lower or has_upper else lambda u: (functions.sinh(u), functions.cosh(u))


def _peaks(g: Callable[[float], Number], grid: tuple[float, ...]) -> list[_Peak]:
    def height(u: float) -> Number:
        try:
            return _height(g(u))
        except Undefined:
            # Far out, floats fail on integrands that are sound. The sum over the tail has the last word.
            if abs(u) < 10:
                raise
            return -math.inf

    scan = [(u, height(u)) for u in grid]
    for _ in range(2):
        while scan[-1][1] > scan[-2][1]:
            if abs(u := 1.5 * scan[-1][0]) > _REACH:
                raise Divergent(words("undefined.divergent_integral"))
            scan.append((u, height(u)))
        scan.reverse()
    brackets = [(a, b, c) for a, b, c in zip(scan, scan[1:], scan[2:], strict=False) if a[1] < b[1] >= c[1]]
    if not brackets and any(level > -math.inf for _, level in scan):
        raise Undefined(words("undefined.divergent_integral"))
    if len(brackets) > 12:
        raise Undefined(words("undefined.oscillating"))
    peaks = [_climb(height, *bracket) for bracket in brackets]
    return [peak for peak in peaks if peak.height > max(other.height for other in peaks) - 35]


def _height(value: Number) -> Number:
    """The logarithm of its size. Of a vast one, a float would not keep the units that tell a peak from its slopes."""
    height = log_size(value)
    return precise(60).log(abs(value)) if 1e9 < abs(height) < math.inf else height


def _climb(height: Callable[[float], float], *bracket: tuple[float, float]) -> _Peak:
    """Narrows a bracket by golden sections, until its ends are almost as high as its middle."""
    (a, at_a), (b, at_b), (c, at_c) = bracket
    for _ in range(90):
        if at_b - min(at_a, at_c) < 3:
            curvature = 2 * ((at_b - at_a) / (b - a) + (at_b - at_c) / (c - b)) / (c - a)
            return _Peak(b, at_b, max(float(curvature), 0.25) ** -0.5)
        u = b + 0.382 * (c - b if c - b > b - a else a - b)
        if u == b:
            break
        at_u = height(u)
        if at_u > at_b:
            (u, at_u), (b, at_b) = (b, at_b), (u, at_u)
        if u < b:
            a, at_a = u, at_u
        else:
            c, at_c = u, at_u
    raise Unsettled(words("undefined.pole_or_jump"))


def _is_noisy(g: Callable[[float], Number], peak: _Peak) -> bool:
    """Whether rounding error shows in the eighth digit. Over so short a step, a smooth function is straight."""
    left, middle, right = (g(peak.place + side * 1e-5 * peak.width) for side in (-1, 0, 1))
    return bool(abs(peak.height) > _HIGHEST or abs(left - 2 * middle + right) > 2e-8 * abs(middle))


def _trapezoid(g: Callable[[float], Number], peaks: list[_Peak], tolerance: float, arithmetic: Arithmetic) -> Estimate:
    if not peaks:
        return Estimate(0, 0)
    centre = max(peaks, key=lambda peak: peak.height)
    if arithmetic is FLOATING and _is_noisy(g, centre):
        raise Unsettled(words("undefined.noisy_integrand"))
    place, scale, spread = arithmetic.number(centre.place), abs(g(centre.place)), 2.5 * centre.width

    def term(t: float) -> float:
        return float(g(place + spread * math.sinh(t)) / scale) * math.cosh(t)

    step = 0.4
    terms = [term(0.0)]
    extent = []
    for side in (-1, 1):
        farthest = max(math.asinh(side * (peak.place - centre.place) / spread) for peak in peaks)
        for steps in count(1):
            t = side * steps * step
            terms.append(term(t))
            # A small term may be a zero of the integrand, so the tail needs a second look.
            if abs(t) > farthest and abs(terms[-1]) < _NEGLIGIBLE and abs(term(t + side * step / 4)) < _NEGLIGIBLE:
                extent.append(t)
                break
    total, change = step * math.fsum(terms), math.inf
    for _ in range(_HALVINGS):
        terms += [term(extent[0] + (j + 0.5) * step) for j in range(round((extent[1] - extent[0]) / step))]
        step /= 2
        mass = step * sum(map(abs, terms))
        if not math.isfinite(mass):
            break
        before, total = total, step * math.fsum(terms)
        earlier, change = change, abs(total - before)
        # Changes that are slight and have stopped shrinking are rounding error, which then sets the estimate's own.
        is_noise = earlier / 10 < change < 1e-8 * mass
        if change <= tolerance * mass or is_noise:
            mass = max(mass, 3 * max(change, earlier) / ERROR) if is_noise else mass
            return Estimate(FLOATING.product((scale, spread, total)), FLOATING.product((scale, spread, mass)))
    raise Unsettled(words("undefined.unsettled_integral"))
