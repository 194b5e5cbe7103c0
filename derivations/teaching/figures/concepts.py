"""The number game in pictures."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from derivations.inference.concepts.belief import Belief
from derivations.phrases import Phrase, wording, words
from derivations.teaching.figures.canvas import PALETTE, figure
from derivations.teaching.pages.filling import said
from render.document import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Sheet

_MOST_BARS = 36  # for the whole space; a larger one shows only its leaders
_LEADERS = 15
_MOST_QUOTED = 8  # examples in a caption
_MOST_CHECKPOINTS = 60
_LONGEST_LABEL = 36


def bars(name: str, belief: Belief) -> Figure:
    """Prior, likelihood and posterior, side by side."""
    is_whole = len(belief.space.hypotheses) <= _MOST_BARS
    shown = belief.space.hypotheses if is_whole else belief.consistent[:_LEADERS]
    least = belief.smallest[0]
    columns = {
        "prior": [h.prior for h in shown],
        # As a part of the highest, since the likelihood itself soon underflows.
        "likelihood": [belief.likelihood(h) / belief.likelihood(least) if h in belief.consistent else 0 for h in shown],
        "posterior": [belief.probability(h) if h in belief.consistent else 0 for h in shown],
    }

    def draw(sheet: "Sheet") -> None:
        panels = sheet.subplots(1, len(columns), sharey=True)
        for axes, (role, values) in zip(panels, columns.items(), strict=True):
            axes.barh(range(len(shown)), list(map(float, values)), height=0.7, color=PALETTE[role].color)
            axes.set_xlabel(wording(f"concept_figure.{role}_axis"))
            axes.grid(axis="y", color="0.9", linewidth=0.5)
            axes.set_axisbelow(True)
            axes.locator_params(axis="x", nbins=3)
            axes.tick_params(axis="y", length=0)
        panels[0].set_yticks(range(len(shown)), [_label(h.name) for h in shown], fontsize=8.5)
        panels[0].set_ylim(len(shown) - 0.4, -0.6)

    key = "concept_figure.posterior" if is_whole else "concept_figure.top_posterior"
    caption = said(key, data=_quoted(belief.data), count=str(len(shown)))
    return figure(name, caption, draw, height=0.7 + 0.125 * len(shown))


def predictive(name: str, belief: Belief) -> Figure:
    def draw(sheet: "Sheet") -> None:
        _draw_predictive(sheet.subplots(), belief)

    return figure(name, said("concept_figure.predictive", data=_quoted(belief.data)), draw, height=2.0)


def plug_in(name: str, belief: Belief) -> Figure:
    def draw(sheet: "Sheet") -> None:
        _draw_predictive(axes := sheet.subplots(), belief)
        accepted = [number for number, answer in belief.plug_in.items() if answer]
        axes.plot(accepted, [1] * len(accepted), "o", markersize=5, color=PALETTE["likelihood"].color, mfc="white")

    return figure(name, said("concept_figure.plug_in", data=_quoted(belief.data)), draw, height=2.0)


def convergence(name: str, belief: Belief) -> Figure:
    """The posterior of the hypotheses that come nearest to winning, against the number of examples."""

    def draw(sheet: "Sheet") -> None:
        total = len(belief.data)
        counts = sorted({*range(1, total, 1 + total // _MOST_CHECKPOINTS), total})
        beliefs = [Belief(belief.data[:count], belief.space) for count in counts]
        history = [{h: float(then.probability(h)) for h in then.consistent} for then in beliefs]
        leaders = sorted(history[0], key=lambda h: -max(chances.get(h, 0) for chances in history))
        axes = sheet.subplots()
        for hypothesis, role in zip(leaders, ("posterior", "likelihood", "other", "prior"), strict=False):
            chances, pen = [then.get(hypothesis, 0) for then in history], PALETTE[role]
            axes.plot(counts, chances, color=pen.color, linestyle=pen.linestyle, marker=".", markersize=4)
        axes.set(xlabel=wording("concept_figure.seen"), ylabel=wording("concept.posterior"), ylim=(-0.03, 1.03))
        axes.locator_params(axis="x", integer=True)
        labels = [_label(h.name) for h in leaders[: len(axes.lines)]]
        sheet.legend(axes.lines, labels, loc="outside upper center", ncols=2)

    return figure(name, said("concept_figure.convergence"), draw, height=2.8)


FIGURES: dict[str, Callable[[str, Belief], Figure]] = {
    "posterior": bars,
    "predictive": predictive,
    "plug_in": plug_in,
    "convergence": convergence,
}


def _draw_predictive(axes: "Axes", belief: Belief) -> None:
    chances, examples = belief.predictive, sorted(set(belief.data))
    axes.bar(list(chances), list(map(float, chances.values())), width=0.75, color=PALETTE["posterior"].color)
    axes.plot(examples, [1.12] * len(examples), "v", color="black", markersize=4)
    axes.set(xlabel=wording("concept_figure.number"), ylabel=wording("concept_figure.belongs"))
    axes.set(xlim=(0, belief.space.largest + 1), ylim=(0, 1.18), yticks=[0, 0.5, 1])
    axes.locator_params(axis="x", integer=True, nbins=11, steps=[1, 2, 5, 10])


def _quoted(data: Sequence[int]) -> Phrase:
    if len(data) > _MOST_QUOTED:
        return words("concept_figure.many", count=str(len(data)))
    return words("concept_figure.some" if data[1:] else "concept_figure.one", data=", ".join(map(str, data)))


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
