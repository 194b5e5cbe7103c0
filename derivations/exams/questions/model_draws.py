"""The numbers of one variant of a question on a model: its settings, and its data."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

from pydantic import JsonValue
from sympy import Expr, Integer

from derivations.compute.calculator import MissingValueError
from derivations.errors import InputError, OutOfReachError, about
from derivations.exams.drawing.chance import RejectedDrawError, pick, pick_size
from derivations.exams.drawing.designs import draw_design
from derivations.exams.drawing.distributions import draw_observations, draw_unknowns
from derivations.exams.drawing.graph import draw_graph
from derivations.exams.drawing.truth import fitted_truth, read_truth, require_allowed
from derivations.exams.key.specification import ModelSpec, QuestionSpec
from derivations.exams.questions.hand_sized import coarser
from derivations.inference.core.arrays import designs_of, matrices_of
from derivations.inference.core.censored import without_marks
from derivations.inference.core.normalisation import require_distributions
from derivations.inference.core.problem import Problem, pose
from derivations.inference.core.samples import WHOLE, headings_of
from derivations.inference.core.settings import NEXT
from derivations.inference.topics.results import OF_ESTIMATOR
from derivations.phrases import words
from derivations.reading.models.model import read_model
from derivations.teaching.pages.arguments import as_text, text_or_file_in
from derivations.terms.binding import depends
from derivations.terms.context import Value
from derivations.terms.symbols import name_of, owner, plain_name

_Texts = dict[str, str]  # values as ``solve`` takes them, by name
_Drawn = tuple[_Texts, dict[Expr, Value]]  # the settings, and the values of all variables


def given_in(spec: QuestionSpec, folder: Path, *keys: str) -> dict[str, str]:
    """The values of those of the keys that the question has."""
    return {key: typed_in(value, key, folder) for key in keys if (value := getattr(spec, key)) is not None}


def typed_in(value: JsonValue, key: str, folder: Path) -> str:
    """A value of the exam file as ``solve`` takes it. A file is looked for beside the exam."""
    if not isinstance(value, str):
        return as_text(value, key)
    with about(key):
        return text_or_file_in(value, folder)


class Draws:
    """Checks every value of the file when it is made, so that a mistake is never taken for an unlucky draw."""

    def __init__(self, spec: ModelSpec, folder: Path, states_truth: bool = False) -> None:
        self._spec = spec
        if spec.truth and not (spec.size or states_truth):
            raise InputError(words("exam_file.truth"))
        self._stated_truth = _each_in(spec.truth, "truth", folder) if states_truth else {}
        samples = _each_in(spec.data, "data", folder) if isinstance(spec.data, dict) else None
        self._observed: Mapping[str, Any] = (
            given_in(spec, folder, "data", "counts") if samples is None else {"data": samples}
        )
        self._start, self._drawn_state = _each_in(spec.start, "from", folder), list[Expr]()
        fixed = spec.set | ({} if spec.at is None else {"at": spec.at})
        self._choices = {
            plain_name(name): [typed_in(choice, f"{key}: {name}", folder) for choice in choices]
            for key, table in (("set", {name: [value] for name, value in fixed.items()}), ("vary", spec.vary))
            for name, choices in table.items()
        }
        self.text = text = typed_in(spec.model, "model", folder)
        with about("model"):
            settled = [name for name in self._choices if name != "at" and not name.endswith(NEXT)]
            columns = headings_of(self._observed.get("data") if samples is None else None)
            self.model = read_model(text, settled, samples or (), columns)
            require_distributions(self.model)
        with about("data"):
            data = samples or ({WHOLE: self._observed["data"]} if "data" in self._observed else {})
            self.model, _ = without_marks(self.model, {plain_name(name): values for name, values in data.items()})
        self._null = _each_in(spec.null, "null", folder)
        self.has_data = bool(self._observed or spec.size)
        first = {name: choices[0] for name, choices in self._choices.items()}
        for name, choices in self._choices.items():
            for choice in choices:
                self._require(name, first | {name: choice})
        with about("truth"):
            self._truth = read_truth(self.model, spec.truth, bool(spec.size)) if self.model.is_one_sample else {}
            self._true_state = _each_in(spec.truth, "truth", folder)
            for unknown in self.model.estimated if spec.size else ():
                if name_of(unknown) not in self._true_state:
                    raise InputError(words("exam_truth.no_prior", name=name_of(unknown)))

    @property
    def like(self) -> Problem:
        """A problem without numbers, which tells the unknowns that the null hypothesis fixes."""
        try:
            return pose(self.model, null=self._null)
        except InputError as error:
            raise InputError(self._explained(error)) from error

    def has_truth_for(self, result: str) -> bool:
        """Whether the question gives all that makes a number of a result about the true distribution."""
        further = {"kl": bool(self._null), "distribution.density": "at" in self._choices}
        further |= dict.fromkeys(OF_ESTIMATOR, self.has_data)
        return bool(self._stated_truth or not self.model.unknowns) and further.get(result, True)

    def require_state(self, needs: Collection[Expr], conditions: Collection[Expr], needs_a_start: bool) -> None:
        """Those of the ``conditions`` that the file does not give keep the values from which the data are drawn."""
        lacking = [u for u in self.model.unknowns if u in {*needs, *conditions} and name_of(u) not in self._start]
        for unknown in lacking:
            if unknown in needs or not self._spec.size:
                raise InputError(words("exam_graph.no_state", name=name_of(unknown)))
        if needs_a_start and not self._start:
            raise InputError(words("exam_graph.no_start"))
        self._drawn_state = lacking

    def __call__(self, random: Random) -> Problem:
        chosen = {name: choices[pick(random, len(choices))] for name, choices in self._choices.items()}
        with self._rejecting():
            problem = self._posed(chosen, **self._observed)
        if self._spec.size is None:
            return problem
        try:
            draw = self._one_sample if self.model.is_one_sample else self._graph
            chosen, values = draw(chosen, problem, self._spec.size, random)
        except MissingValueError as missing:
            raise InputError(words("exam_draw.unset", name=name_of(missing.variable))) from missing
        except OutOfReachError as obstacle:
            raise RejectedDrawError(words("exam_draw.undrawable", cause=str(obstacle))) from obstacle
        if (decimals := self._spec.decimals) is not None:
            context = self.model.context
            values |= {owner(x): coarser(values[owner(x)], decimals, context.domain_of(x)) for x in self.model.observed}
        data = {name_of(x): _as_list(values, x) for x in self.model.observed}
        with self._rejecting():
            return self._posed(chosen, {name_of(x): _as_list(values, x) for x in self._drawn_state}, data=data)

    def _one_sample(self, chosen: _Texts, problem: Problem, sizes: tuple[int, int], random: Random) -> _Drawn:
        size, truth = pick_size(random, sizes), self._fitted_truth(problem)
        if matrices_of(self.model):
            chosen |= {name.name: str(truth[name]) for name in self.model.dimensions if name in truth}
            size, designs = self._designs({**problem.values, **truth}, size, random)
            chosen |= designs
            with self._rejecting():
                problem = self._posed(chosen)
        return chosen, self._observations({**problem.values, **truth}, size, random)

    def _graph(self, chosen: _Texts, problem: Problem, sizes: tuple[int, int], random: Random) -> _Drawn:
        """The truth is read as a state is. It may tell the number of groups, which the data alone may not show."""
        model = self.model
        lengths = [*model.dimensions, *(limits[2] for limits in model.plates.values() if limits not in model.samples)]

        def told(values: Mapping[Expr, Value]) -> _Texts:
            return {size.name: str(values[size]) for size in lengths if size in values}

        try:
            truth = pose(model, values=chosen | told(problem.values), start=self._true_state)
        except InputError as error:  # other settings may fit it
            message = "truth: " + str(error).removeprefix("--from").lstrip(": ")
            raise (RejectedDrawError if self._spec.vary else InputError)(message) from error
        values = draw_graph(model, {**truth.values, **truth.state}, sizes, random)
        drawn = (known for known in model.knowns if owner(known) in values.keys() - truth.values.keys())
        return chosen | told(values) | {name_of(known): _as_list(values, known) for known in drawn}, values

    def _fitted_truth(self, problem: Problem) -> dict[Expr, Value]:
        try:
            return fitted_truth(self.model, self._truth, problem.values)
        except InputError as error:  # other settings may fit it
            raise (RejectedDrawError if self._spec.vary else InputError)(f"truth: {error}") from error

    def _designs(self, values: Mapping[Expr, Value], size: int, random: Random) -> tuple[int, dict[str, str]]:
        """The number of observations, and the inputs that were not given. X β is one vector of ``size`` entries."""
        count, drawn = size, {}
        for design in designs_of(self.model):
            if (rows := values.get(design.base)) is None:
                rows = draw_design(design, size, values, random)
                drawn[name_of(design)] = _in_rows(rows)
            is_tall = self._spec.size == (len(rows), len(rows)) and len(rows) > len(rows[0])
            if not design.indices and (is_tall or name_of(design) in drawn):
                count = 1
        return count, drawn

    def _posed(self, chosen: Mapping[str, str], state: Mapping[str, str] = {}, **observed: Any) -> Problem:
        settings = {name: value for name, value in chosen.items() if name != "at"}
        data, counts = observed.get("data"), observed.get("counts")
        start = {**self._start, **state}
        return pose(self.model, data, counts, settings, chosen.get("at"), start, self._stated_truth, self._null)

    def _require(self, name: str, chosen: Mapping[str, str]) -> None:
        """Refuses a value that is wrong in itself. One that only clashes with another is left to be drawn again."""
        try:
            self._posed(chosen)
        except InputError as error:
            if str(error).startswith((f"--set {name}:", f"--{name}")):
                raise InputError(self._explained(error)) from error

    def _observations(self, values: Mapping[Expr, Value], size: int, random: Random) -> dict[Expr, Value]:
        model, values = self.model, {**values, self.model.size: Integer(size)}
        for known in model.knowns:
            entries = values.get(owner(known))
            if depends(known, model.index) and isinstance(entries, tuple):
                if len(entries) not in (1, size):
                    raise InputError(words("exam_draw.size", name=name_of(known), count=len(entries)))
                values[owner(known)] = entries * (size // len(entries))
        values = draw_unknowns(model, values, random)
        require_allowed(model, values)
        return values | {owner(model.observation.variate): draw_observations(model, values, size, random)}

    @contextmanager
    def _rejecting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise RejectedDrawError(self._explained(error)) from error

    def _explained(self, error: InputError) -> str:
        """A message of ``solve``, with the file's keys for its options."""
        message, varied = str(error), [f"--set {plain_name(name)}:" for name in self._spec.vary]
        if message.startswith("--set"):
            is_varied = message.startswith((*varied, "--set:")) and varied
            return ("vary" if is_varied else "set") + ":" + message.removeprefix("--set").removeprefix(":")
        if message.startswith("--from"):
            return "from: " + message.removeprefix("--from").lstrip(": ")
        for option in ("null", "truth"):
            if message.startswith(f"--{option}"):
                return f"{option}: " + message.removeprefix(f"--{option}").lstrip(": ")
        key = "at" if message.startswith("--at") else next(iter(self._observed), "size")
        return f"{key}: {message.removeprefix(f'--{key}:').replace('--', '').strip()}"


def _each_in(table: Mapping[str, JsonValue], key: str, folder: Path) -> _Texts:
    return {plain_name(name): typed_in(value, f"{key}: {name}", folder) for name, value in table.items()}


def _as_list(values: Mapping[Expr, Value], name: Expr) -> str:
    value = values[owner(name)]
    return _in_rows(value) if isinstance(value, tuple) else as_text(value, name_of(name))


def _in_rows(values: tuple[Value, ...]) -> str:
    """A number, a vector or a matrix for each observation. Matrices stand one below the other."""
    are_matrices = isinstance(values[0], tuple) and isinstance(values[0][0], tuple)
    return as_text([row for matrix in values for row in matrix] if are_matrices else values, "data")
