"""``solve``: every derivation for one model."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

from derivations.columns import is_bulky
from derivations.errors import InputError
from derivations.inference.core.problem import Problem, pose
from derivations.inference.core.solution import Result, Solution
from derivations.inference.topics.syllabus import further_estimates, has_further_estimates, work_out
from derivations.phrases import words
from derivations.phrases.language import language, speaking
from derivations.phrases.lettering import lettered, lettering
from derivations.processes import begun, may_fork
from derivations.proof.derivation import Derivation
from derivations.teaching.pages.arguments import File, as_source, as_sources, as_text, language_in, names_in
from derivations.teaching.pages.detail import Abridger, Detail, detail_in
from derivations.teaching.pages.notation_choice import lettering_in
from derivations.teaching.pages.reply import Json, reply, result_json
from derivations.teaching.pages.shown import Shown
from render.document import Block


class Solved(Shown):
    """Prints as text and shows itself typeset in Jupyter. Each result is an attribute: ``.mle["theta"].expr``."""

    def __init__(
        self, solution: Solution, unshown: Callable[[], Mapping[str, Json]] = dict, detail: Detail = Detail.NORMAL
    ) -> None:
        self._solution, self._unshown = solution, unshown
        self._detail, self._language, self._lettering = detail, language(), lettering()

    @property
    def results(self) -> Mapping[str, Result]:
        return self._solution.results

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return self._solution.derivations

    def json(self) -> str:
        """It has room for results that the page leaves out unless they are asked for."""
        with lettered(self._lettering):
            whole = reply(self._solution, self._unshown())
            return json.dumps(whole, indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    def code(self) -> str:
        """A NumPy program that runs the derived algorithms: EM, the Gibbs sampler or coordinate ascent."""
        from derivations.inference.running.program import program  # NumPy is slow to load

        if not self._solution.runs:
            raise InputError(words("program.no_algorithm"))
        return program(self._solution.runs.values())

    def blocks(self) -> list[Block]:
        from derivations.teaching.pages.pages import derivation_blocks, legend  # which JSON does without

        with speaking(self._language), lettered(self._lettering):
            abridger = Abridger()
            shown = [abridger.abridged(derivation, self._detail) for derivation in self.derivations]
            blocks = [block for derivation in shown for block in derivation_blocks(derivation, title_level=2)]
            return blocks + legend(blocks)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self.results:
            raise AttributeError(words("argument_error.no_result", name=name, known=", ".join(self.results)))
        return self.results[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.results]


def solve(
    model: File,
    data: object = None,
    counts: object = None,
    set: Mapping[str, object] | None = None,
    at: object = None,
    show: str | Sequence[str] | None = None,
    plot: File | None = None,
    start: Mapping[str, object] | None = None,
    truth: Mapping[str, object] | None = None,
    null: Mapping[str, object] | None = None,
    lang: str | None = None,
    detail: str = "normal",
    notation: str = "",
    jobs: int | None = 1,
    for_json: bool = False,
) -> Solved:
    """Derives the model's results, checks each step, and works an example if there are data.

    ``data``, ``counts``, ``at`` and the values in ``set`` are text, files, numbers, lists, arrays or data frames.
    For several observed variables, ``data`` is a mapping from their names, or a table with a column for each.
    ``start`` has the present values of unknowns, for Gibbs sampling, EM and mean field.
    ``truth`` has the parameters' true values, for moments and for judging estimators, and ``null`` a hypothesis.
    A float stands for its shortest decimal, so 0.1 is 1/10. ``show`` names the topics wanted; the default is all.
    ``plot`` is a .png, .svg or .pdf file in which to draw the prior, the likelihood and the posterior, or for
    other models than one sample the fitted mixture, or else the plate diagram. ``lang`` is "en", "ko" or "zh".
    ``detail`` is "brief", "normal" or "full". It shortens the page, and never the JSON or ``derivations``.
    ``notation`` names the letters that you prefer, as in "size=n, index=i, log=ln".
    ``jobs`` is the most processes to use, or None for every core. It changes no result, and nor does ``for_json``,
    which lets a second core start on the results that only ``.json()`` has.

    >>> solve("x ~ Bernoulli(theta)", data=[1, 0, 1]).mle["theta"].exact
    2/3
    """
    level = detail_in(detail)
    letters = lettering_in(notation)
    with lettered(letters):
        problem = pose(
            as_text(model, "model"),
            as_sources(data, "data") if isinstance(data, Mapping | None) else as_source(data, "data"),
            None if counts is None else as_text(counts, "counts"),
            as_sources(set, "set"),
            None if at is None else as_source(at, "at"),
            as_sources(start, "start"),
            as_sources(truth, "truth"),
            as_sources(null, "null"),
        )
        unshown = nullcontext(dict) if show is not None else _unshown(problem, early=for_json and may_fork(jobs))
        with unshown as further_results, speaking(language_in(lang)):
            solution = cache(lambda: work_out(problem, None if show is None else names_in(show), jobs=jobs))
            # A plot that cannot be drawn is refused before the long work, and a file is replaced only after it.
            save_plot = None if plot is None else _drawn(problem, Path(plot), solution)
            solved = Solved(solution(), further_results, level)
            if save_plot:
                save_plot()
            return solved


def _unshown(problem: Problem, early: bool) -> AbstractContextManager[Callable[[], Mapping[str, Json]]]:
    """What gives the results that only the JSON has. If ``early``, a fork derives them while the block runs."""

    def results() -> Mapping[str, Json]:
        return {topic: result_json(result) for topic, result in further_estimates(problem).items()}

    if not has_further_estimates(problem):
        return nullcontext(dict)
    # A fork would have to sum bulky data again.
    return begun(results) if early and not any(map(is_bulky, problem.values.values())) else nullcontext(results)


def _drawn(problem: Problem, path: Path, solution: Callable[[], Solution]) -> Callable[[], object]:
    """Draws the plot, and returns what saves it."""
    from derivations.teaching.figures import plots  # NumPy is slow to load
    from derivations.teaching.figures.canvas import FORMATS
    from derivations.teaching.pages.saving import require_replaceable, save

    form = path.suffix.lower().removeprefix(".")
    if form not in FORMATS:
        raise InputError(words("plot_error.suffix", path=str(path), suffixes=", ".join(f".{f}" for f in FORMATS)))
    if (folder := next(parent for parent in path.absolute().parents if parent.exists())).is_file():
        raise InputError(words("saving_error.not_a_folder", folder=str(folder)))
    image = plots.fullest_figure(problem, path.stem, lambda: solution().runs).image(form)
    require_replaceable(path.parent, {path.name: image}, "solve")
    return partial(save, path.parent, {path.name: image}, "solve")
