"""Functions of three probabilities that add up to one, shaded on their triangle."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from derivations.compute.arrays import Array
from derivations.inference.topics.densities import Curve
from derivations.phrases import wording
from derivations.teaching.figures.framing import relative
from derivations.teaching.figures.scalar import Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
_STEPS = 121
_LEAST_TOP = 4.0  # twice the uniform density, which then has a middling shade
_INSET = 1e-7  # a density may be infinite on the edge itself


class Panel(Struct, frozen=True):
    """``shares`` has a grid for each of the three probabilities. Heights above ``top`` share the darkest shade."""

    series: Series
    shares: Array
    heights: Array
    top: float
    is_narrow: bool

    def draw(self, axes: "Axes", corners: Sequence[str]) -> None:
        from matplotlib.ticker import MaxNLocator

        x, y = np.tensordot(CORNERS.T, self.shares, axes=1)
        # Rounding keeps a flat density from being speckled by its last digits.
        heights, top = self.heights.round(9), round(self.top, 9)
        levels = MaxNLocator(9, steps=[1, 2, 2.5, 5, 10]).tick_values(0, top)
        extend = "max" if heights.max() > top else "neither"
        shades = axes.contourf(x, y, heights, levels, cmap="Blues", extend=extend)
        axes.fill(*CORNERS.T, fill=False, linewidth=0.8)
        if self.is_narrow:
            peak = np.argmax(heights)
            axes.plot(x.flat[peak], y.flat[peak], "o", markersize=20, fillstyle="none", color=self.series.pen.color)
        for name, corner, rise in zip(corners, CORNERS, (-10, -10, 8), strict=True):
            axes.annotate(name, corner, (0, rise), textcoords="offset points", ha="center", va="center")
        axes.set(aspect="equal", xlim=(-0.08, 1.08), ylim=(-0.1, 0.97))
        axes.set_title(self.series.label, weight="bold")
        axes.set_axis_off()
        label = wording("figure.relative_likelihood" if self.series.is_likelihood else "figure.density")
        bar = axes.inset_axes((0.1, -0.08, 0.8, 0.045))
        axes.figure.colorbar(shades, bar, orientation="horizontal", label=label, ticks=levels[::2], format="%g")


def panel(series: Series) -> Panel:
    """The grid is even, with more lines through the highest point in case the peak is narrow."""
    cuts = [np.linspace(_INSET, 1 - _INSET, _STEPS)] * 2
    for reach in (0.04, 0.004):
        peak = np.unravel_index(np.argmax(series.curve.logarithm(*_shares(*cuts))), [len(cut) for cut in cuts])
        around = np.linspace(-reach, reach, 41)
        cuts = [np.union1d(c, (c[i] + around).clip(_INSET, 1 - _INSET)) for c, i in zip(cuts, peak, strict=True)]
    shares = _shares(*cuts)
    logs = series.curve.logarithm(*shares)
    heights = relative(logs) if series.is_likelihood else np.exp(logs)
    areas = np.outer(*map(np.gradient, cuts)) * (1 - shares[0])
    top = heights.max()
    if _has_pole(series.curve):
        inner = (shares.min(axis=0) > 2 * _INSET) & (heights > 0)
        top = 2.5 * np.exp(np.average(np.log(heights[inner]), weights=(heights * areas)[inner]))
    is_narrow = areas[heights > top / 10].sum() < 0.01 * areas.sum()
    return Panel(series, shares, heights, top if series.is_likelihood else max(top, _LEAST_TOP), bool(is_narrow))


def draw_panels(panels: Sequence[Panel], corners: Sequence[str], sheet: "Figure") -> None:
    sheet.set_layout_engine("none")  # it cannot place axes of a fixed shape that have insets
    margins = {"left": 0.02, "right": 0.98, "bottom": 0.22, "top": 0.91, "wspace": 0.05}
    for one, axes in zip(panels, sheet.subplots(1, len(panels), squeeze=False, gridspec_kw=margins)[0], strict=True):
        one.draw(axes, corners)


def _shares(first: Array, second: Array) -> Array:
    """The first probability takes its share of one, and the second its share of what is left."""
    u, v = np.meshgrid(first, second, indexing="ij")
    return np.array([u, (1 - u) * v, (1 - u) * (1 - v)])


def _has_pole(curve: Curve) -> bool:
    """Whether the curve is still rising very near the middle of some edge."""
    nearer, near = (curve.logarithm(*np.where(np.eye(3), gap, (1 - gap) / 2)) for gap in (1e-14, 1e-12))
    return bool((nearer > near + 0.02).any())
