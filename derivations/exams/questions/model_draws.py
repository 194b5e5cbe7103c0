"""The numbers of one variant of a question on a model: its settings, and its data."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from random import Random

from pydantic import JsonValue
from sympy import Expr, Integer

from derivations.compute.calculator import MissingValueError
from derivations.errors import InputError, OutOfReachError, about
from derivations.exams.drawing.chance import RejectedDrawError, pick, pick_size
from derivations.exams.drawing.designs import draw_design
from derivations.exams.drawing.distributions import draw_observations, draw_unknowns
from derivations.exams.drawing.truth import fitted_truth, read_truth, require_allowed
from derivations.exams.key.specification import ModelSpec, QuestionSpec
from derivations.inference.core.arrays import designs_of, matrices_of
from derivations.inference.core.normalisation import require_distributions
from derivations.inference.core.problem import Problem, pose
from derivations.inference.core.settings import NEXT
from derivations.phrases import words
from derivations.reading.models.model import read_model
from derivations.teaching.pages.arguments import as_text, text_or_file_in
from derivations.terms.binding import depends
from derivations.terms.context import Value
from derivations.terms.symbols import name_of, owner, plain_name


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

    def __init__(self, spec: ModelSpec, folder: Path) -> None:
        self._spec = spec
        self._observed = given_in(spec, folder, "data", "counts")
        fixed = spec.set | ({} if spec.at is None else {"at": spec.at})
        self._choices = {
            plain_name(name): [typed_in(choice, f"{key}: {name}", folder) for choice in choices]
            for key, table in (("set", {name: [value] for name, value in fixed.items()}), ("vary", spec.vary))
            for name, choices in table.items()
        }
        text = typed_in(spec.model, "model", folder)
        with about("model"):
            self.model = read_model(text, [name for name in self._choices if name != "at" and not name.endswith(NEXT)])
            require_distributions(self.model)
        self.has_data = bool(self._observed or spec.size)
        first = {name: choices[0] for name, choices in self._choices.items()}
        for name, choices in self._choices.items():
            for choice in choices:
                self._require(name, first | {name: choice})
        with about("truth"):
            self._truth = read_truth(self.model, spec.truth, is_needed=bool(spec.size))

    def __call__(self, random: Random) -> Problem:
        chosen = {name: choices[pick(random, len(choices))] for name, choices in self._choices.items()}
        with self._rejecting():
            problem = self._posed(chosen, **self._observed)
        if self._spec.size is None:
            return problem
        size = pick_size(random, self._spec.size)
        try:
            truth = self._fitted_truth(problem)
            if matrices_of(self.model):
                chosen |= {name.name: str(truth[name]) for name in self.model.dimensions if name in truth}
                size, designs = self._designs({**problem.values, **truth}, size, random)
                chosen |= designs
                with self._rejecting():
                    problem = self._posed(chosen)
            rows = self._observations({**problem.values, **truth}, size, random)
        except MissingValueError as missing:
            raise InputError(words("exam_draw.unset", name=name_of(missing.variable))) from missing
        except OutOfReachError as obstacle:
            raise RejectedDrawError(words("exam_draw.undrawable", cause=str(obstacle))) from obstacle
        with self._rejecting():
            return self._posed(chosen, data=_in_rows(rows))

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

    def _posed(self, chosen: Mapping[str, str], **observed: str) -> Problem:
        settings = {name: value for name, value in chosen.items() if name != "at"}
        return pose(self.model, observed.get("data"), observed.get("counts"), settings, chosen.get("at"))

    def _require(self, name: str, chosen: Mapping[str, str]) -> None:
        """Refuses a value that is wrong in itself. One that only clashes with another is left to be drawn again."""
        try:
            self._posed(chosen)
        except InputError as error:
            if str(error).startswith((f"--set {name}:", f"--{name}")):
                raise InputError(self._explained(error)) from error

    def _observations(self, values: Mapping[Expr, Value], size: int, random: Random) -> tuple[Value, ...]:
        model, values = self.model, {**values, self.model.size: Integer(size)}
        for known in model.knowns:
            entries = values.get(owner(known))
            if depends(known, model.index) and isinstance(entries, tuple):
                if len(entries) not in (1, size):
                    raise InputError(words("exam_draw.size", name=name_of(known), count=len(entries)))
                values[owner(known)] = entries * (size // len(entries))
        values = draw_unknowns(model, values, random)
        require_allowed(model, values)
        return draw_observations(model, values, size, random)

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
        key = "at" if message.startswith("--at") else next(iter(self._observed), "size")
        return f"{key}: {message.removeprefix(f'--{key}:').replace('--', '').strip()}"


def _in_rows(values: tuple[Value, ...]) -> str:
    """A number, a vector or a matrix for each observation. Matrices stand one below the other."""
    are_matrices = isinstance(values[0], tuple) and isinstance(values[0][0], tuple)
    return as_text([row for matrix in values for row in matrix] if are_matrices else values, "data")
