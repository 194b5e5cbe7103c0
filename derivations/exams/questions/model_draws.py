"""The numbers of one variant of a question on a model: its settings, and its data."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from random import Random

from pydantic import JsonValue
from sympy import Add, Expr, Integer

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import typed
from derivations.errors import InputError, OutOfReachError, about
from derivations.exams.key.specification import ModelSpec, QuestionSpec
from derivations.exams.questions.drawing import draw_observations, draw_unknowns, pick, pick_size
from derivations.exams.questions.question import RejectedDrawError
from derivations.inference.core.normalisation import require_distributions
from derivations.inference.core.problem import Problem, pose
from derivations.inference.core.settings import NEXT, allows
from derivations.inference.core.statement import requirement
from derivations.phrases import words
from derivations.reading.data.numbers import read_list
from derivations.reading.models.model import read_model
from derivations.reading.syntax.spelling import nearest
from derivations.teaching.pages.arguments import as_text, text_or_file_in
from derivations.terms.binding import depends
from derivations.terms.context import Context, Value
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
            self._truth = self._read_truth()

    def __call__(self, random: Random) -> Problem:
        chosen = {name: choices[pick(random, len(choices))] for name, choices in self._choices.items()}
        with self._rejecting():
            problem = self._posed(chosen, **self._observed)
        if self._spec.size is None:
            return problem
        rows = self._observations(problem.values, pick_size(random, self._spec.size), random)
        with self._rejecting():
            return self._posed(chosen, data=as_text(rows, "data"))

    def _posed(self, chosen: Mapping[str, str], **observed: str) -> Problem:
        settings = {name: value for name, value in chosen.items() if name != "at"}
        return pose(self.model, values=settings, at=chosen.get("at"), **observed)

    def _require(self, name: str, chosen: Mapping[str, str]) -> None:
        """Refuses a value that is wrong in itself. One that only clashes with another is left to be drawn again."""
        try:
            self._posed(chosen)
        except InputError as error:
            if str(error).startswith((f"--set {name}:", f"--{name}")):
                raise InputError(self._explained(error)) from error

    def _observations(self, values: Mapping[Expr, Value], size: int, random: Random) -> tuple[Value, ...]:
        model, values = self.model, {**values, **self._truth, self.model.size: Integer(size)}
        for known in model.knowns:
            entries = values.get(owner(known))
            if depends(known, model.index) and isinstance(entries, tuple):
                if len(entries) not in (1, size):
                    raise InputError(words("exam_draw.size", name=name_of(known), count=len(entries)))
                values[owner(known)] = entries * (size // len(entries))
        try:
            values = draw_unknowns(model, values, random)
            self._require_truth(values)
            return draw_observations(model, values, size, random)
        except MissingValueError as missing:
            raise InputError(words("exam_draw.unset", name=name_of(missing.variable))) from missing
        except OutOfReachError as obstacle:
            raise RejectedDrawError(words("exam_draw.undrawable", cause=str(obstacle))) from obstacle

    def _read_truth(self) -> dict[Expr, Value]:
        unknowns = {name_of(unknown): unknown for unknown in self.model.unknowns}
        truth: dict[Expr, Value] = {}
        for written, value in self._spec.truth.items():
            if (unknown := unknowns.get(plain_name(written))) is None:
                near = nearest(written, unknowns)
                refusal = "exam_truth.misspelt" if near else "exam_truth.no_unknown"
                raise InputError(words(refusal, name=written, near=near or "", known=", ".join(unknowns)))
            numbers = read_list(value if isinstance(value, str) else as_text(value, written))
            is_vector = unknown != owner(unknown)
            if (len(numbers) > 1) != is_vector or isinstance(numbers[0], tuple):
                raise InputError(words("exam_truth.vector" if is_vector else "exam_truth.number", name=written))
            if is_vector and Add(*numbers) != 1:
                raise InputError(words("exam_truth.total", name=written, total=typed(Add(*numbers))))
            truth[owner(unknown)] = numbers if is_vector else numbers[0]
        drawn = {owner(prior.variate) for prior in self.model.priors}
        lacking = [name for name, unknown in unknowns.items() if owner(unknown) not in {*truth, *drawn}]
        if lacking and self._spec.size:
            raise InputError(words("exam_truth.no_prior", name=lacking[0]))
        return truth

    def _require_truth(self, values: Mapping[Expr, Value]) -> None:
        calculator, categories = Calculator(Context(values=values)), self.model.categories
        for unknown in self.model.unknowns:
            value, domain = values[owner(unknown)], self.model.context.domain_of(unknown)
            if categories and isinstance(value, tuple) and len(value) != (size := calculator(categories.size)):
                raise InputError(words("exam_truth.length", name=name_of(unknown), entries=len(value), size=size))
            for entry in value if isinstance(value, tuple) else (value,):
                if not allows(domain, entry, calculator):
                    needed = requirement(unknown, domain)
                    raise RejectedDrawError(words("exam_truth.not_allowed", value=typed(entry), needed=needed))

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
