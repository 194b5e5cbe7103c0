"""Curves of one unknown on shared axes, or bars if its values can be counted."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from derivations import notation
from derivations.compute.arrays import Array
from derivations.compute.digits import typed
from derivations.compute.search import data_hints
from derivations.errors import InputError
from derivations.families.supports import listed_values
from derivations.inference.topics.densities import Curve, Densities
from derivations.phrases import wording, words
from derivations.teaching.figures import framing
from derivations.teaching.figures.canvas import Pen
from derivations.terms.symbols import name_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_BARS = 30  # groups of them; more values are drawn as steps
_MOST_NAMED = 12  # values that each get a tick


class Series(Struct, frozen=True):
    """A likelihood has no scale of its own, unlike a density."""

    label: str
    pen: Pen
    curve: Curve
    is_likelihood: bool = False


class Trace(Struct, frozen=True):
    series: Series
    points: Array
    heights: Array


class Chart(Struct, frozen=True):
    """``top`` is the height to make room for, and ``first_share`` how much of the first curve's mass is in view.

    ``ticks`` name the values of a discrete unknown; a continuous one has None.
    """

    name: str
    traces: tuple[Trace, ...]
    top: float
    first_share: float
    ticks: tuple[str, ...] | None = None

    @property
    def has_pole(self) -> bool:
        return any(trace.heights.max() > 1.1 * self.top for trace in self.traces)

    def draw(self, sheet: "Figure") -> None:
        axes = sheet.subplots()
        if self.ticks is None or len(self.ticks) > _MOST_BARS:
            self._lines(axes)
        else:
            self._bars(axes, self.ticks)
        quantity = "density" if self.ticks is None else "probability"
        quantity = "relative_likelihood" if self.traces[-1].series.is_likelihood else quantity
        axes.set_xlabel(self.name, style="italic", size="large")
        axes.set_ylabel(wording(f"figure.{quantity}"))
        axes.set_ylim(0, 1.06 * self.top)
        if len(self.traces) > 1:
            sheet.legend(loc="outside upper center", ncols=len(self.traces), handlelength=2.4, columnspacing=1.4)

    def _lines(self, axes: "Axes") -> None:
        steps = self.ticks is not None
        for place, trace in enumerate(self.traces):
            pen = trace.series.pen
            axes.plot(
                trace.points,
                trace.heights,
                color=pen.color,
                linestyle=pen.linestyle,
                drawstyle="steps-mid" if steps else "default",
                label=trace.series.label,
                zorder=3 + len(self.traces) - place,  # the last is solid, and would hide dashes on the same path
            )
        last = self.traces[-1]
        fill = {"color": last.series.pen.color, "alpha": 0.12, "linewidth": 0}
        axes.fill_between(last.points, last.heights, step="mid" if steps else None, **fill)  # type: ignore[arg-type]
        axes.margins(x=1e-6)  # just enough for a tick at each end
        has_long_labels = np.abs(last.points).max() > 1e4 * np.ptp(last.points)
        axes.locator_params(axis="x", nbins=5 if has_long_labels else 8, steps=[1, 2, 5, 10])

    def _bars(self, axes: "Axes", ticks: Sequence[str]) -> None:
        places, width = np.arange(len(ticks)), 0.8 / len(self.traces)
        for place, trace in enumerate(self.traces):
            pen = trace.series.pen
            axes.bar(
                places - 0.4 + (place + 0.5) * width,
                trace.heights,
                width * 0.9,
                facecolor="white" if pen.hatch else pen.color,
                edgecolor=pen.color,
                hatch=pen.hatch,
                linewidth=0.8,
                label=trace.series.label,
            )
        every = -(-len(ticks) // _MOST_NAMED)
        axes.set_xticks(places[::every], ticks[::every])


def chart(densities: Densities, series: Sequence[Series]) -> Chart:
    """The last series is the subject, which the range is chosen for."""
    domain = densities.domain
    found = (_discrete if domain.integer or domain.points else _continuous)(densities, series)
    if not series[-1].is_likelihood:
        return found
    return replace(found, traces=tuple(replace(t, heights=t.heights / found.top) for t in found.traces), top=1)


def _faintest(series: Sequence[Series]) -> list[float]:
    return [framing.CONTEXT] * (len(series) - 1) + [framing.SUBJECT]


def _continuous(densities: Densities, series: Sequence[Series]) -> Chart:
    profiles = [framing.profile(one.curve, data_hints(densities.calculator.context.values)) for one in series]
    *others, subject = (
        (framing.likelihood_span if one.is_likelihood else framing.density_span)(found, faint)
        for one, found, faint in zip(series, profiles, _faintest(series), strict=True)
    )
    shown = framing.frame(subject, others[::-1], densities.axis)
    traces, tops = [], []
    for one, found in zip(series, profiles, strict=True):
        points = framing.trace(found, shown)
        logs = one.curve.logarithm(points)
        heights = framing.relative(logs) if one.is_likelihood else np.exp(logs)
        if one.is_likelihood:
            heights /= np.sum(np.diff(points) * (heights[1:] + heights[:-1])) / 2
        traces.append(Trace(one, points, heights))
        tops.append(framing.height_needed(found, points, heights))
    return Chart(notation.text(densities.unknown), tuple(traces), max(tops), profiles[0].share_in(shown))


def _discrete(densities: Densities, series: Sequence[Series]) -> Chart:
    listed = sorted(listed_values(densities.domain), key=float)
    points = np.array(listed, dtype=float) if listed else _integers(densities, series)
    traces = []
    for one in series:
        logs = one.curve.logarithm(points)
        weights = framing.relative(logs)
        if one.is_likelihood and not weights.any():
            raise InputError(words("plot_error.impossible", name=name_of(densities.unknown)))
        traces.append(Trace(one, points, weights / weights.sum() if one.is_likelihood else np.exp(logs)))
    ticks = tuple(map(typed, listed)) or tuple(f"{point:.0f}" for point in points)
    top = max(trace.heights.max() for trace in traces)
    return Chart(notation.text(densities.unknown), tuple(traces), top, traces[0].heights.sum(), ticks)


def _integers(densities: Densities, series: Sequence[Series]) -> Array:
    *others, subject = map(framing.integer_span, (one.curve for one in series), _faintest(series))
    shown = framing.frame(subject, others[::-1], densities.axis)
    return np.arange(np.ceil(shown.lower), np.floor(shown.upper) + 1)
