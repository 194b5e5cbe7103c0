"""Data as points in a plane: under the band of a regression, or with the ellipses of their mean."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from derivations.compute.arrays import Array
from derivations.inference.topics.regions import Band, Ellipse
from derivations.phrases import wording
from derivations.teaching.figures.canvas import PALETTE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_POINTS = 2000  # that are drawn; more would only blot, and make a large file
_WIDEST_VIEW = 3  # times the extent of the data and the posterior, to which a prior may widen the frame


def draw_band(band: Band, names: Sequence[str], sheet: "Figure") -> None:
    axes, pen = scatter(sheet, band.data, names), PALETTE["posterior"]
    axes.plot(band.places, band.centre, color=pen.color, label=wording("plane.mean"), zorder=3)
    fill = {"color": pen.color, "alpha": 0.16, "linewidth": 0, "label": wording("plane.band")}
    axes.fill_between(band.places, band.lower, band.upper, **fill)  # type: ignore[arg-type]
    axes.margins(x=0)
    sheet.legend(loc="outside upper center", ncols=3)


def draw_ellipses(data: Array, ellipses: dict[str, Ellipse], names: Sequence[str], sheet: "Figure") -> None:
    """The keys are ``prior`` and ``posterior``."""
    axes = scatter(sheet, data, names)
    axes.fill(*ellipses["posterior"].outline.T, color=PALETTE["posterior"].color, alpha=0.16, linewidth=0)
    if not shows_prior(data, ellipses):
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for kind, ellipse in ellipses.items():
        pen, label = PALETTE[kind], wording(f"figure.{kind}")
        axes.plot(*ellipse.outline.T, color=pen.color, linestyle=pen.linestyle, label=label, zorder=3)
        axes.plot(*ellipse.centre, color=pen.color, marker="+", zorder=3)
    sheet.legend(loc="outside upper center", ncols=3)


def shows_prior(data: Array, ellipses: dict[str, Ellipse]) -> bool:
    """Whether a view of all of it leaves the rest large enough to see."""
    subject = np.vstack([data, ellipses["posterior"].outline])
    whole = np.vstack([subject, ellipses["prior"].outline])
    return bool((np.ptp(whole, axis=0) <= _WIDEST_VIEW * np.ptp(subject, axis=0)).all())


def scatter(sheet: "Figure", data: Array, names: Sequence[str], color: str = PALETTE["likelihood"].color) -> "Axes":
    axes = sheet.subplots()
    some = data[np.linspace(0, len(data) - 1, min(len(data), MOST_POINTS)).round().astype(int)]
    size, alpha = (16, 1.0) if len(some) <= 100 else (5, 0.5)
    axes.scatter(
        some[:, 0], some[:, 1], s=size, color=color, alpha=alpha, linewidths=0, label=wording("plane.data"), zorder=2
    )
    axes.set_xlabel(names[0], style="italic", size="large")
    axes.set_ylabel(names[1], style="italic", size="large")
    return axes
