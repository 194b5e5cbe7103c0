"""Where a curve is worth looking at, and the points that trace it there."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from derivations.compute.arrays import Array
from derivations.compute.search import Axis, local_maxima
from derivations.errors import OutOfReachError
from derivations.inference.topics.densities import Curve
from derivations.phrases import words

# The fractions of its height down to which a curve is followed.
SUBJECT, CONTEXT = 0.005, 0.1
_WIDEST = 8  # a frame's width, in widths of the curve that it is about
_REFINEMENTS = 40
_POINTS = 601
_MOST_TERMS = 2_000_000  # integers that are tried, times observations


class Profile(Struct, frozen=True):
    """A curve at nodes that crowd wherever it has mass. ``heights`` are relative to the highest."""

    curve: Curve
    nodes: Array
    heights: Array
    poles: tuple[float, ...]

    def quantiles(self, *shares: float) -> Array:
        return np.interp(shares, self._shares_below(), self.nodes)

    def share_in(self, frame: Axis) -> float:
        return float(np.ptp(np.interp([frame.lower, frame.upper], self.nodes, self._shares_below())))

    def above(self, level: float) -> Axis:
        """The least interval outside which the curve stays below a fraction of its height."""
        high = np.flatnonzero(self.heights >= level)
        return Axis(self.nodes[max(high[0] - 1, 0)], self.nodes[min(high[-1] + 1, self.nodes.size - 1)])

    def _shares_below(self) -> Array:
        totals = np.cumsum([0, *np.diff(self.nodes) * (self.heights[1:] + self.heights[:-1])])
        return np.asarray(totals / totals[-1])


def profile(curve: Curve, hints: Array) -> Profile:
    """``hints`` are places where a narrow peak is likely."""
    axis, cost = Axis(curve.ends[0], curve.ends[-1]), max(function.cost for function, _ in curve.pieces)
    hints = np.concatenate([hints, curve.ends])
    peaks = local_maxima(lambda u: curve.logarithm(axis.position(u)), [axis], hints, cost)
    nodes = np.unique(axis.position(np.concatenate([axis.grid(_POINTS, hints), *peaks])))
    nodes = nodes[(axis.lower < nodes) & (nodes < axis.upper)]
    logs = curve.logarithm(nodes)
    for _ in range(_REFINEMENTS):
        heights = relative(logs)
        masses = np.diff(nodes) * np.maximum(heights[1:], heights[:-1])
        coarse = np.flatnonzero((masses > masses.sum() / 200) | (np.abs(np.diff(heights)) > 0.02))
        halfway = (nodes[coarse] + nodes[coarse + 1]) / 2
        nodes, logs = np.insert(nodes, coarse + 1, halfway), np.insert(logs, coarse + 1, curve.logarithm(halfway))
    return Profile(curve, nodes, relative(logs), tuple(end for end in curve.ends if _is_pole(curve, end)))


def relative(logs: Array) -> Array:
    """Heights as fractions of the greatest finite one."""
    finite = np.isfinite(logs)
    highest = logs[finite].max() if finite.any() else 0
    return np.asarray(np.exp(np.where(finite, logs, -np.inf) - highest))


def density_span(density: Profile, faint: float) -> Axis:
    """Beside a pole or a spike any height looks faint, so mass counts too."""
    if density.poles:
        return Axis(*density.quantiles(0.002, 0.998))
    return _hull(density.above(faint), Axis(*density.quantiles(0.1, 0.9)))


def likelihood_span(likelihood: Profile, faint: float) -> Axis:
    """A likelihood need not have a finite area, or even fall away, so its slow tails are cut short."""
    if likelihood.poles:
        return density_span(likelihood, faint)
    visible, core, ends = likelihood.above(faint), likelihood.above(0.5), likelihood.curve.ends
    levels_off = np.isinf([ends[0], ends[-1]]) & (likelihood.heights[[0, -1]] >= 0.5)
    if not levels_off.any():
        return _within(visible, _padded(core, 5))
    shoulders = [end for end, is_level in zip((core.lower, core.upper), levels_off, strict=True) if not is_level]
    shoulder = shoulders[0] if shoulders else 0.0
    reach = 10 * max(abs(shoulder), 1)
    return _within(visible, Axis(shoulder - reach, shoulder + reach))


def integer_span(curve: Curve, faint: float) -> Axis:
    """Each value takes up a width of one, and a few neighbours are kept even where one value has all the mass."""
    cost, first = max(function.cost for function, _ in curve.pieces), np.ceil(curve.ends[0])
    count = max(_POINTS, _MOST_TERMS // cost)
    first = first if np.isfinite(first) else min(curve.ends[-1] - count, -count // 2)
    values = np.arange(first, min(first + count, curve.ends[-1] + 1))
    heights = relative(curve.logarithm(values))
    visible = values[heights >= faint]
    if not visible.size or visible[-1] == values[-1] < curve.ends[-1]:
        raise OutOfReachError(words("plot_error.no_range", count=f"{count:,}"))
    return Axis(visible[0] - 1.5, visible[-1] + 1.5)


def frame(subject: Axis, others: Sequence[Axis], limits: Axis) -> Axis:
    """A range that shows the subject, and as much of the others as leaves its shape plain to see."""
    shown = subject
    for other in others:
        fits = _width(_hull(shown, other)) <= _WIDEST * _width(subject)
        shown = _hull(shown, other) if fits else _within(_hull(shown, other), _hull(shown, _padded(subject, 0.3)))
    near, shown = _padded(shown, 0.4), _padded(shown, 0.06)
    return Axis(
        limits.lower if near.lower <= limits.lower else shown.lower,
        limits.upper if near.upper >= limits.upper else shown.upper,
    )


def trace(found: Profile, shown: Axis) -> Array:
    """Even steps, the curve's own nodes for a narrow peak, and a point on each side of any jump."""
    step = 1e-9 * _width(shown)
    even = np.linspace(shown.lower + step, shown.upper - step, _POINTS)
    points = np.concatenate([even, found.nodes, np.add.outer(found.curve.ends, [-step, step]).ravel()])
    return np.unique(points[(even[0] <= points) & (points <= even[-1])])


def height_needed(found: Profile, points: Array, heights: Array) -> float:
    """The greatest of the heights, except right beside a pole."""
    distances = np.abs(np.subtract.outer(points, found.poles))
    return float(heights[(distances > 0.015 * np.ptp(points)).all(axis=1)].max())


def _is_pole(curve: Curve, end: float) -> bool:
    if np.isinf(end):
        return False
    steps = np.array([[1e-14, -1e-14], [1e-12, -1e-12]]) * (abs(end) or 1e-20)
    nearer, near = curve.logarithm(end + steps).max(axis=1)
    return bool(nearer > near + 0.02)


def _width(span: Axis) -> float:
    return span.upper - span.lower


def _padded(span: Axis, widths: float) -> Axis:
    return Axis(span.lower - widths * _width(span), span.upper + widths * _width(span))


def _hull(first: Axis, second: Axis) -> Axis:
    return Axis(min(first.lower, second.lower), max(first.upper, second.upper))


def _within(span: Axis, limits: Axis) -> Axis:
    return Axis(max(span.lower, limits.lower), min(span.upper, limits.upper))
