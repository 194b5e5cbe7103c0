"""Definite integrals, by the trapezoid rule after a change of variable that is fitted to the integrand's peak.

The range is first stretched over the whole line, where singular ends and long tails decay exponentially. The
integrand is handled by its logarithm until the peak is found, so no peak is too sharp, too far out or too small.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

from derivations.proof.arithmetic import FLOATING, Divergent, Number, Undecided, Undefined, log_size, widened

_COARSE = (-24.0, -11.0, -5.1, -2.6, -1.1, 0.13, 1.3, 2.9, 5.3, 11.0, 24.0)
_FINE = (-24.0, -16.0, -11.0, *(step / 16 + 0.021 for step in range(-128, 129)), 11.0, 16.0, 24.0)
_REACH = 680.0  # as far along the line as floats go
_NEGLIGIBLE = 1e-14
_HALVINGS = 7


class Unsettled(Undefined):
    """Refining the grid did not settle the value."""


@dataclass(frozen=True)
class Estimate:
    """The value of an integral or series, and that of its absolute value, to which the error is proportional."""

    value: Number
    mass: Number

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value + other.value, self.mass + other.mass)


@dataclass(frozen=True)
class _Peak:
    place: float
    height: float  # a logarithm
    width: float


def integrate(f: Callable[[Number], Number], lower: float, upper: float, tolerance: float, search: bool) -> Estimate:
    """The integral of a smooth function, once two grids agree. With ``search``, it looks harder for peaks."""
    grid = _FINE if search else _COARSE
    g = _stretched(f, lower, upper)
    peaks = _peaks(g, grid)
    if all(abs(a.place - b.place) < 12 * min(a.width, b.width) for a, b in pairwise(peaks)):
        return _trapezoid(g, peaks, tolerance)
    # Peaks that lie far apart become the ends of shorter ranges, where the grid is densest.
    ends = [lower, *sorted(float(_position(peak.place, lower, upper)[0]) for peak in peaks), upper]
    pieces = [_stretched(f, a, b) for a, b in pairwise(ends) if a < b]
    return sum((_trapezoid(g, _peaks(g, _COARSE), tolerance) for g in pieces), start=Estimate(0, 0))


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

    probes = [float(_position(u, lower, upper)[0]) for u in (*_FINE[:3], *_FINE[3:-3:8], *_FINE[-3:])]
    seen = [(x, branches(x)) for x in probes]
    ends = [lower, *(end for (a, at_a), (b, at_b) in pairwise(seen) for cut in cuts(a, b, at_a, at_b) for end in cut)]
    pieces = zip(ends[::2], [*ends[1::2], upper], strict=True)
    return [(a, b) for a, b in pieces if not math.isclose(a, b, rel_tol=1e-14)]


def _stretched(f: Callable[[Number], Number], lower: float, upper: float) -> Callable[[float], Number]:
    def g(u: float) -> Number:
        x, slope = _position(u, lower, upper)
        return FLOATING.product((f(x), slope))

    return g


def _position(u: float, lower: float, upper: float) -> tuple[Number, float]:
    """The point of the range that u stands for, and its derivative by u."""
    if math.isinf(lower) and math.isinf(upper):
        return math.sinh(u), math.cosh(u)
    if math.isinf(upper):
        end, offset, slope = lower, math.exp(u), math.exp(u)
    elif math.isinf(lower):
        end, offset, slope = upper, -math.exp(-u), math.exp(-u)
    else:
        share = 1 / (1 + math.exp(abs(u)))
        gap = (upper - lower) * share
        end, offset, slope = (lower, gap, gap * (1 - share)) if u < 0 else (upper, -gap, gap * (1 - share))
    # Close to an end, a float would lose the distance from it.
    return (end + offset if abs(offset) > 1e-7 * abs(end) else widened(end) + offset), slope


def _peaks(g: Callable[[float], Number], grid: tuple[float, ...]) -> list[_Peak]:
    def height(u: float) -> float:
        try:
            return log_size(g(u))
        except Undefined as error:
            # Far out, floats fail on integrands that are sound. The sum over the tail has the last word.
            if abs(u) < 10 or isinstance(error, Undecided):
                raise
            return -math.inf

    scan = [(u, height(u)) for u in grid]
    for _ in range(2):
        while scan[-1][1] > scan[-2][1]:
            if abs(u := 1.5 * scan[-1][0]) > _REACH:
                raise Divergent("an integral does not converge")
            scan.append((u, height(u)))
        scan.reverse()
    brackets = [(a, b, c) for a, b, c in zip(scan, scan[1:], scan[2:], strict=False) if a[1] < b[1] >= c[1]]
    if not brackets and any(level > -math.inf for _, level in scan):
        raise Undefined("an integral that does not converge")
    if len(brackets) > 12:
        raise Undefined("an integrand that oscillates")
    peaks = [_climb(height, *bracket) for bracket in brackets]
    return [peak for peak in peaks if peak.height > max(other.height for other in peaks) - 35]


def _climb(height: Callable[[float], float], *bracket: tuple[float, float]) -> _Peak:
    """Narrows a bracket by golden sections, until its ends are almost as high as its middle."""
    (a, at_a), (b, at_b), (c, at_c) = bracket
    for _ in range(70):
        if at_b - min(at_a, at_c) < 3:
            curvature = 2 * ((at_b - at_a) / (b - a) + (at_b - at_c) / (c - b)) / (c - a)
            return _Peak(b, at_b, max(curvature, 0.25) ** -0.5)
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
    raise Unsettled("an integrand with a pole or a jump")


def _trapezoid(g: Callable[[float], Number], peaks: list[_Peak], tolerance: float) -> Estimate:
    if not peaks:
        return Estimate(0, 0)
    centre = max(peaks, key=lambda peak: peak.height)
    scale = FLOATING.function("exp", centre.height)
    spread = 2.5 * centre.width

    def term(t: float) -> float:
        u = centre.place + spread * math.sinh(t)
        if abs(u) > _REACH:
            raise Undefined("an integral that does not converge")
        return float(g(u) / scale) * math.cosh(t)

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
    total = step * math.fsum(terms)
    for _ in range(_HALVINGS):
        terms += [term(extent[0] + (j + 0.5) * step) for j in range(round((extent[1] - extent[0]) / step))]
        step /= 2
        mass = step * sum(map(abs, terms))
        if not math.isfinite(mass):
            break
        before, total = total, step * math.fsum(terms)
        if abs(total - before) <= tolerance * mass:
            return Estimate(FLOATING.product((scale, spread, total)), FLOATING.product((scale, spread, mass)))
    raise Unsettled("an integral whose value does not settle")
