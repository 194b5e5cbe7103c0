"""A fitted mixture over its data, and the climb that led to it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from derivations import notation
from derivations.compute.arrays import Array
from derivations.errors import InputError
from derivations.inference.topics.fitted import Fitted
from derivations.inference.topics.regions import ellipse
from derivations.phrases import wording, words
from derivations.teaching.figures.canvas import COMPONENTS, PALETTE, Pen
from derivations.teaching.figures.plane import scatter
from derivations.terms.domain import Domain
from derivations.terms.symbols import name_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PLACES = 600
_MOST_BARS, _FEWEST_BINS, _MOST_BINS = 40, 8, 60
_MOST_NAMED = 8  # components in the legend
_MOST_MARKED = 40  # iterations that each get a dot
_DATA = "#D9D9D9"


class Component(Struct, frozen=True):
    label: str
    pen: Pen
    numbers: Array


def drawing_of(fitted: Fitted, names: Sequence[str]) -> tuple[str, Callable[["Figure"], None]]:
    """The kind of picture that suits the data, and its drawing. ``names`` are for the axes of the data."""
    data, observation = fitted.data, fitted.observation
    if data.shape[1] == 2:
        if not (fitted.labels and observation.family and observation.family.is_normal):
            raise InputError(words("fit_error.ellipses", name=name_of(observation.variate)))
        outlines = _components(fitted, lambda label: ellipse(*fitted.arguments(label)).outline)
        return "ellipses", partial(_draw_ellipses, data, outlines, names)
    is_discrete, data = observation.support.integer, data[:, 0]
    lowest, highest = _range(data, observation.support)
    has_bars = is_discrete and highest - lowest < _MOST_BARS
    points = np.linspace(lowest, highest, _PLACES + 1)
    points = np.unique(points.round()) if is_discrete else (points[1:] + points[:-1]) / 2  # an end may be a pole
    points = points[(lowest <= points) & (points <= highest)]
    parts = _components(fitted, lambda label: fitted.share(label, points))
    marks = _draw_bars if has_bars else partial(_draw_curves, is_discrete)
    draw = partial(marks, data, points, parts, fitted.density(points))
    quantity = wording("figure.probability" if is_discrete else "figure.density")
    return "bars" if has_bars else "curves" if parts else "curve", partial(_on_axes, draw, names[0], quantity)


def draw_progress(heights: Sequence[float], first: int, labels: tuple[str, str], sheet: "Figure") -> None:
    axes, marker = sheet.subplots(), "o" if len(heights) <= _MOST_MARKED else ""
    axes.plot(
        range(first, first + len(heights)), heights, color=PALETTE["posterior"].color, marker=marker, markersize=4
    )
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.set(xlabel=labels[0], ylabel=labels[1])


def _components(fitted: Fitted, numbers: Callable[[int], Array]) -> list[Component]:
    z = notation.text(fitted.latent)
    labels = (f"{z} = {label}" if len(fitted.labels) <= _MOST_NAMED else "" for label in fitted.labels)
    return list(map(Component, labels, cycle(COMPONENTS), map(numbers, fitted.labels)))


def _range(data: Array, support: Domain) -> tuple[float, float]:
    """The data and a margin, within the ends of the support."""
    margin = 0.15 * (np.ptp(data) or abs(data[0]) or 1)
    lower = float(support.lower) if support.lower.is_number else -np.inf
    upper = float(support.upper) if support.upper.is_number else np.inf
    return max(data.min() - margin, lower), min(data.max() + margin, upper)


def _on_axes(draw: Callable[["Axes"], None], name: str, quantity: str, sheet: "Figure") -> None:
    draw(axes := sheet.subplots())
    axes.set_xlabel(name, style="italic", size="large")
    axes.set_ylabel(quantity)
    sheet.legend(loc="outside upper center", ncols=5, handlelength=2.4, columnspacing=1.4)


def _draw_curves(
    is_discrete: bool, data: Array, points: Array, parts: Sequence[Component], total: Array, axes: "Axes"
) -> None:
    # Rice's rule, since those that go by the spread blur components that lie far apart.
    count = int(np.clip(2.5 * len(data) ** (1 / 3), _FEWEST_BINS, _MOST_BINS))
    width = np.ceil((np.ptp(data) + 1) / count)
    bins = np.arange(data.min(), data.max() + width + 1, width) - 0.5 if is_discrete else count
    heights, *_ = axes.hist(data, bins, density=True, color=_DATA, ec="white", lw=0.5, label=wording("plane.data"))  # type: ignore[arg-type]
    for part in parts:
        axes.plot(points, part.numbers, color=part.pen.color, linestyle=part.pen.linestyle, label=part.label, zorder=3)
    axes.plot(points, total, color="black", linewidth=1.1, label=wording("fit.total"))
    tallest = float(np.max(heights))
    axes.set_ylim(0, 1.06 * max(tallest, min(total.max(), 3 * tallest)))
    axes.margins(x=0)


def _draw_bars(data: Array, points: Array, parts: Sequence[Component], total: Array, axes: "Axes") -> None:
    shares = [np.mean(data == point) for point in points]
    axes.bar(points - 0.2, shares, 0.38, color="#B3B3B3", label=wording("plane.data"))
    below = np.zeros(len(points))
    for part in parts or [Component(wording("fit.total"), COMPONENTS[0], total)]:
        look = {"fc": "white" if part.pen.hatch else part.pen.color, "ec": part.pen.color, "hatch": part.pen.hatch}
        axes.bar(points + 0.2, part.numbers, 0.38, below, linewidth=0.8, label=part.label, **look)  # type: ignore[arg-type]
        below = below + part.numbers
    axes.set_ylim(0, 1.06 * max(*shares, *total))
    axes.locator_params(axis="x", integer=True)


def _draw_ellipses(data: Array, outlines: Sequence[Component], names: Sequence[str], sheet: "Figure") -> None:
    axes = scatter(sheet, data, names, PALETTE["prior"].color)
    for part in outlines:
        axes.fill(*part.numbers.T, color=part.pen.color, alpha=0.1, linewidth=0)
        axes.plot(*part.numbers.T, color=part.pen.color, linestyle=part.pen.linestyle, label=part.label, zorder=3)
        axes.plot(*part.numbers[:-1].mean(axis=0), color=part.pen.color, marker="+", markersize=9, zorder=3)
    sheet.legend(loc="outside upper center", ncols=5)
