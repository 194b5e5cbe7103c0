"""A question as one variant has it, whatever its kind."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from msgspec import Struct, field
from pydantic import JsonValue
from sympy import Expr, Tuple

from derivations.compute.digits import is_readable, rounded
from derivations.exams.key import record
from derivations.exams.questions.hand_sized import has_long_fraction
from derivations.exams.questions.marks import shares
from derivations.inference.core.worked_matrices import blocks_of
from derivations.phrases import Filling
from derivations.teaching.pages.filling import fill
from derivations.teaching.pages.reply import exact_json, exact_text
from derivations.terms.context import Value
from derivations.terms.matrices import Blocks
from render.document import Document, Steps, Text, plain_text

_LONGEST_EXACT = 26  # characters of a value that is worth printing beside its decimal
_NOISE = 1e-9  # beside the largest entry of a matrix


class Entry(Struct, frozen=True):
    """One value of an answer as it is printed: exactly, as a decimal, or both."""

    label: Text
    exact: Text = ()
    decimal: Text = ()


class Milestone(Struct, frozen=True):
    """A step that carries marks, at one of the stages of ``record.Step``."""

    stage: str
    blocks: Document

    @property
    def lines(self) -> list[str]:
        """Its rows in LaTeX, which are the step and the definitions of its names."""
        rows = (row for block in self.blocks if isinstance(block, Steps) for row in block.rows)
        return [
            " ".join(m.latex for m in (row.left and row.left.whole, row.sign, row.right.whole) if m) for row in rows
        ]


class Mistake(Struct, frozen=True):
    """A wrong answer to expect, as it is printed and as it is stored."""

    cause: Text
    entries: tuple[Entry, ...]
    stored: Sequence[record.Number | record.Array | record.Formula] = ()
    option: str | None = None

    def recorded(self) -> record.Mistake:
        return record.Mistake(cause=plain_text(self.cause), entries=list(self.stored), option=self.option)


class Task(Struct, frozen=True):
    """One part of a question: what is asked, how it is solved, and what counts as right.

    ``notes`` follow the prompt even if the lecturer rewords it. ``lines`` is the room that they chose to write in.
    The short key has the ``milestones`` and then the ``ending``, which earns the marks for the answer. ``order``
    names the phrase that asks for several entries.
    """

    name: str
    prompt: Text
    solution: Document
    entries: tuple[Entry, ...]
    answer: record.Answer
    points: Fraction = Fraction(1)
    lines: int | None = None
    notes: Text = ()
    tells_order: bool = True
    milestones: tuple[Milestone, ...] = ()
    ending: Document = ()
    mistakes: tuple[Mistake, ...] = ()
    order: str = "exam_ask.order"

    @property
    def marks(self) -> list[Fraction]:
        """For each milestone, and last for the answer."""
        return shares(self.points, len(self.milestones) + 1)

    def recorded(self) -> record.Part:
        milestones = zip((*self.milestones, Milestone("answer", ())), self.marks, strict=True)
        steps = [record.Step(stage=each.stage, points=float(marks), lines=each.lines) for each, marks in milestones]
        mistakes = [mistake.recorded() for mistake in self.mistakes]
        return record.Part(
            name=self.name, points=float(self.points), answer=self.answer, steps=steps, mistakes=mistakes
        )


class Question(Struct, frozen=True):
    """``statement`` holds the givens, and no trace of the answers. The fields after ``tasks`` are for the key.

    ``hidden`` states the model, if the worksheet does not.
    """

    statement: Document
    tasks: tuple[Task, ...]
    settings: dict[str, JsonValue] = field(default_factory=dict)
    data: list[JsonValue] | dict[str, JsonValue] = field(default_factory=list)
    results: dict[str, JsonValue] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    model: str = ""
    follow_through: record.Rules = field(default_factory=record.Rules)
    hidden: Document = ()

    @property
    def points(self) -> Fraction:
        return sum((task.points for task in self.tasks), Fraction())

    def recorded(self) -> record.Question:
        parts = [task.recorded() for task in self.tasks]
        return record.Question(
            set=self.settings,
            data=self.data,
            results=self.results,
            parts=parts,
            roles=self.roles,
            model=self.model,
            follow_through=self.follow_through,
        )


class Variant(Struct, frozen=True):
    id: str
    questions: tuple[Question, ...]

    def recorded(self) -> record.Variant:
        return record.Variant(id=self.id, questions=[question.recorded() for question in self.questions])


class Found(Struct, frozen=True):
    """A number that the judge has confirmed. A numerical result has no exact value."""

    label: Filling
    exact: Expr | None
    value: float
    spread: float | None = None


class FoundArray(Struct, frozen=True):
    """The same for a vector, or for a matrix by its rows. A list has a value for each group, and prints on one line."""

    label: Filling
    exact: Value | None
    value: list[float] | list[list[float]]
    is_list: bool = False


def numerical_task(
    name: str, prompt: Filling, solution: Document, found: Sequence[Found | FoundArray], tolerance: Fraction
) -> Task:
    entries = tuple(_entry(each) if isinstance(each, Found) else _array_entry(each) for each in found)
    numbers = [_number(each) if isinstance(each, Found) else _array(each) for each in found]
    return Task(name, fill(prompt), solution, entries, record.Numbers(entries=numbers, tolerance=float(tolerance)))


def choice_task(name: str, prompt: Filling, solution: Document, options: Sequence[str], right: str) -> Task:
    answer = record.Choice(options=list(options), right=[right])
    return Task(name, fill(prompt), solution, (Entry((), (right,)),), answer)


def _number(found: Found) -> record.Number:
    exact = None if found.exact is None else exact_text(found.exact)
    return record.Number(label=plain_text(fill(found.label)), exact=exact, value=found.value)


def _array(found: FoundArray) -> record.Array:
    label, exact = plain_text(fill(found.label)), None if found.exact is None else exact_json(found.exact)
    value = found.value if exact else _without_noise(found.value)
    return record.Array.model_validate({"label": label, "exact": exact, "value": value})


def _without_noise(value: list[Any]) -> list[Any]:
    """A search leaves 1e-17 where the answer is 0, and no student's 0 would be within a share of that."""
    largest = max(abs(entry) for row in value for entry in (row if isinstance(row, list) else [row]))

    def cleaned(part: Any) -> Any:
        return list(map(cleaned, part)) if isinstance(part, list) else part if abs(part) > _NOISE * largest else 0.0

    return list(map(cleaned, value))


def _array_entry(found: FoundArray) -> Entry:
    label, stored = fill(found.label), _array(found)
    rounded_rows = Blocks(*([rounded(number.value) for number in row] for row in stored.rows))
    exact = None if found.exact is None else blocks_of(found.exact, lambda entry: entry)
    entries = [] if exact is None else [entry for row in exact.args for entry in row]
    if found.is_list and stored.is_vector:
        rounded_rows, exact = Tuple(*(row[0] for row in rounded_rows.args)), Tuple(*entries) if entries else None
    decimal = fill(rounded_rows)
    if exact is None or not all(is_readable(entry, _LONGEST_EXACT // 2) for entry in entries):
        return Entry(label, decimal=decimal)
    return Entry(label, fill(exact), () if all(entry.is_Integer for entry in entries) else decimal)


def _entry(found: Found) -> Entry:
    label, exact = fill(found.label), found.exact
    if exact is None or not is_readable(exact, _LONGEST_EXACT):
        return Entry(label, decimal=fill(rounded(found.value, found.spread)))
    if exact.is_Integer:
        return Entry(label, fill(exact))
    return Entry(label, () if has_long_fraction(exact) else fill(exact), fill(rounded(exact, found.spread)))
