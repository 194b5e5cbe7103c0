"""The figures that a model can be asked for, each with its caption."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from sympy import Indexed, Symbol

from derivations import notation
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.errors import InputError, OutOfReachError
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Run
from derivations.inference.topics.densities import Densities, derive_densities
from derivations.inference.topics.fitted import Fitted, mixed_over
from derivations.inference.topics.regions import design_of, is_about_a_mean, mean_ellipses, predictive_band
from derivations.inference.topics.syllabus import work_out
from derivations.models.model import Model
from derivations.phrases import wording, words
from derivations.teaching.figures.canvas import PALETTE, WIDTH, Pen, figure
from derivations.teaching.figures.fitting import draw_progress, drawing_of
from derivations.teaching.figures.graph.diagram import diagram_of
from derivations.teaching.figures.graph.graph import Kind, graph_of
from derivations.teaching.figures.plane import MOST_POINTS, draw_band, draw_ellipses, shows_prior
from derivations.teaching.figures.scalar import Series, chart
from derivations.teaching.figures.triangle import draw_panels, panel
from derivations.teaching.pages.filling import joined, said
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner
from render.document import Figure, Text

PLOTS = ("prior", "likelihood", "posterior", "narrowing", "band", "graph", "fit", "progress")
# The posterior on its way, in lighter tints of its own colour.
_EARLIER = (Pen("#56B4E9", ":", "...."), Pen("#2B93CE", "-.", "xxxx"))

Runs = Callable[[], Mapping[str, Run]]  # those of a solution that is worked out anyway, by topic


def fullest_figure(problem: Problem, name: str, runs: Runs = dict) -> Figure:
    """What shows the most of this problem."""
    if problem.model.is_one_sample:
        return plot(fullest_plot(problem), problem, name)
    with suppress(InputError, OutOfReachError):
        return plot("fit", problem, name, runs)
    return plot("graph", problem, name)


def fullest_plot(problem: Problem) -> str:
    """For one sample."""
    if problem.model.dimensions and design_of(problem.model):
        return "band"
    return "likelihood" if not problem.model.priors else "posterior" if problem.has_data else "prior"


def plot(kind: str, problem: Problem, name: str, runs: Runs = dict) -> Figure:
    """One of the ``PLOTS``. Its numbers are worked out now, so that whatever stands in its way is reported now."""
    try:
        if kind == "graph":
            return _plate_diagram(problem.model, name)
        if kind in ("fit", "progress"):
            return (_fit if kind == "fit" else _progress)(problem, name, runs)
        if not problem.model.is_one_sample:
            raise InputError(words("diagram_error.one_sample", kind=kind))
        if kind == "band" or problem.model.dimensions:
            return _in_the_plane(kind, problem, name)
        _require_drawable(kind, problem)
        densities = derive_densities(problem)
        series = _series(kind, densities)
        return (_on_a_line if len(densities.entries) == 1 else _on_the_triangle)(kind, densities, series, name)
    except MissingValueError as missing:
        raise InputError(words("plot_error.unset", name=name_of(missing.variable))) from missing


def _plate_diagram(model: Model, name: str) -> Figure:
    graph = graph_of(model)
    diagram, kinds = diagram_of(graph, WIDTH), {node.kind for node in graph.nodes}
    remarks = {"graph": True, "hidden": Kind.HIDDEN in kinds, "fixed": Kind.FIXED in kinds, "plate": True}
    caption = joined(said(f"diagram.{key}") for key, applies in remarks.items() if applies)
    return figure(name, caption, diagram.draw, diagram.height)


def _fit(problem: Problem, name: str, runs: Runs) -> Figure:
    _require_iteration("fit", problem)
    latent, x = mixed_over(problem), problem.model.observed[0]
    method, run = _run(problem, runs)
    if not run.end:
        raise InputError(words("fit_error.no_end", method=words(f"fit.{method}")))
    fitted = Fitted(run, latent)
    size, width = fitted.data.shape
    kind, draw = drawing_of(fitted, _entry_names(x, problem) if width > 1 else [notation.text(Symbol(name_of(x)))])
    data = words("figure.one_datum" if size == 1 else "figure.data", size=f"{size:,}")
    thinned = [said("plane.thinned", count=f"{MOST_POINTS:,}")] if width > 1 and size > MOST_POINTS else []
    caption = joined([said(f"fit.after_{method}", data=data), said(f"fit.{kind}", z=latent), *thinned])
    return figure(name, caption, draw, height=3.8 if width > 1 else 3.0)


def _progress(problem: Problem, name: str, runs: Runs) -> Figure:
    _require_iteration("progress", problem)
    method, run = _run(problem, runs)
    if not run.heights:
        raise InputError(words("fit_error.no_end", method=words(f"fit.{method}")))
    labels = wording(f"progress.{method}_step"), wording(f"progress.{method}_height")
    caption = joined([said(f"progress.{method}"), *([] if run.end else [said("progress.no_end")])])
    return figure(name, caption, partial(draw_progress, run.heights, int(method != "em"), labels), height=2.6)


def _require_iteration(kind: str, problem: Problem) -> None:
    model = problem.model
    if not (model.priors[1:] or (model.priors and model.estimated)):
        raise InputError(words("fit_error.no_iteration", kind=kind))
    if not problem.has_data:
        raise InputError(words("plot_error.no_data", kind=kind))


def _run(problem: Problem, runs: Runs) -> tuple[str, Run]:
    method = "em" if problem.model.estimated else "mean_field"
    run = runs().get(method) or work_out(problem, ["em" if method == "em" else "elbo"]).runs.get(method)
    if run is None:
        raise InputError(words("fit_error.no_end", method=words(f"fit.{method}")))
    return method, run


def _require_drawable(kind: str, problem: Problem) -> None:
    model = problem.model
    if len(model.unknowns) != 1:
        names = ", ".join(map(name_of, model.unknowns)) or wording("plot_error.none")
        raise InputError(words("plot_error.unknowns", names=names))
    if kind != "likelihood" and not model.priors:
        raise InputError(words("plot_error.no_prior", kind=kind))
    if kind in ("prior", "narrowing") and model.improper_priors:
        raise InputError(words("improper.no_plot", kind=kind))
    if kind != "prior" and not problem.has_data:
        raise InputError(words("plot_error.no_data", kind=kind))
    if isinstance(unknown := model.unknowns[0], Indexed):
        size = model.categories.size if model.categories and model.categories.index in unknown.indices else model.size
        if size == model.size or problem.values.get(size, size) != 3:
            raise InputError(words("plot_error.vector", name=name_of(unknown)))
        if kind == "narrowing":
            raise InputError(words("plot_error.narrowing", name=name_of(unknown)))


def _series(kind: str, densities: Densities) -> list[Series]:
    if kind == "likelihood":
        return [Series(wording("figure.likelihood"), PALETTE["likelihood"], densities.likelihood(), True)]
    prior = Series(wording("figure.prior"), PALETTE["prior"], densities.prior())
    if kind == "prior":
        return [prior]
    if kind == "posterior":
        likelihood = Series(wording("figure.scaled_likelihood"), PALETTE["likelihood"], densities.likelihood(), True)
        posterior = Series(wording("figure.posterior"), PALETTE["posterior"], densities.posterior())
        return [likelihood, posterior] if densities.model.improper_priors else [prior, likelihood, posterior]
    sizes = _stages(densities.size)
    pens = (*_EARLIER, PALETTE["posterior"])[-len(sizes) :]
    labels = (f"{notation.text(densities.model.size)} = {size:,}" for size in sizes)
    return [prior, *map(Series, labels, pens, map(densities.posterior, sizes))]


def _stages(size: int) -> list[int]:
    """Up to three sizes in equal ratios. Four times the data halve the width, and a greater step is hard to see."""
    ratio = min(size ** (1 / 3), 4)
    return sorted({round(size / ratio**power) for power in range(3)})


def _on_a_line(kind: str, densities: Densities, series: Sequence[Series], name: str) -> Figure:
    found, is_improper = chart(densities, series), kind == "posterior" and densities.model.improper_priors
    remarks = {
        "area" if found.ticks is None else "total": kind == "posterior",
        "wide_prior": len(series) > 1 and not is_improper and found.first_share < 0.5,
        "pole": found.has_pole,
    }
    subject = "without_prior" if is_improper else kind
    caption = _caption(densities, subject, *(key for key, applies in remarks.items() if applies))
    return figure(name, caption, found.draw, height=2.8)


def _on_the_triangle(kind: str, densities: Densities, series: Sequence[Series], name: str) -> Figure:
    panels = [panel(one) for one in series if kind == "likelihood" or not one.is_likelihood]
    corners = [wording("figure.corner").format(theta=notation.text(entry)) for entry in densities.entries]
    remarks = ["ring"] if any(one.is_narrow for one in panels) else []
    caption = _caption(densities, f"triangle_{kind}", "triangle", *remarks)
    return figure(name, caption, partial(draw_panels, panels, corners), height=3.2)


def _in_the_plane(kind: str, problem: Problem, name: str) -> Figure:
    model, design = problem.model, design_of(problem.model)
    if not (design if kind == "band" else kind == "posterior" and is_about_a_mean(model)) or not model.priors:
        is_band_of_another = kind == "band" and not model.dimensions
        raise InputError(words("plane_error.band" if is_band_of_another else "plane_error.model"))
    if not problem.has_data:
        raise InputError(words("plot_error.no_data", kind=kind))
    y, size = model.observation.variate, len(problem.values[owner(model.observation.variate)])
    data = words("figure.one_datum" if size == 1 else "figure.data", size=f"{size:,}")
    thinned = [said("plane.thinned", count=f"{MOST_POINTS:,}")] if size > MOST_POINTS else []
    if design:
        band = predictive_band(problem, design)
        caption = joined([said("plane.band_caption", y=Symbol(name_of(y)), data=data), *thinned])
        labels = [_entry_names(design, problem)[band.column], notation.text(Symbol(name_of(y)))]
        return figure(name, caption, partial(draw_band, band, labels), height=3.4)
    if len(names := _entry_names(y, problem)) != 2:
        raise InputError(words("plane_error.dimension", name=name_of(y), size=len(names)))
    points, ellipses = mean_ellipses(problem)
    wide = [] if shows_prior(points, ellipses) else [said("plane.wide_prior")]
    caption = joined([said("plane.ellipse_caption", theta=model.unknowns[0], data=data), *wide, *thinned])
    return figure(name, caption, partial(draw_ellipses, points, ellipses, names), height=3.8)


def _entry_names(rows: Matrix, problem: Problem) -> Sequence[str]:
    """The headings of the table's columns, or else x₁, x₂, ..."""
    size, _ = Calculator(Context(values=problem.values)).shape(rows)
    return problem.headings.get(rows) or [notation.text(rows.base[place]) for place in range(1, size + 1)]


def _caption(densities: Densities, *sentences: str) -> Text:
    data = words("figure.one_datum" if densities.size == 1 else "figure.data", size=f"{densities.size:,}")
    return joined(said(f"caption.{key}", theta=owner(densities.unknown), data=data) for key in sentences)
