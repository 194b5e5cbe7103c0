"""A question as one variant has it, whatever its kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from pydantic import JsonValue
from sympy import Expr

from derivations.compute.digits import is_readable, rounded
from derivations.errors import InputError
from derivations.exams.key import record
from derivations.phrases import Filling
from derivations.teaching.pages.filling import fill
from derivations.teaching.pages.reply import exact_text
from render.document import Document, Text, plain_text

_LONGEST_EXACT = 26  # characters of a value that is worth printing beside its decimal


class RejectedDrawError(InputError):
    """These numbers make a poor question, and others may make a good one."""


@dataclass(frozen=True)
class Entry:
    """One value of an answer as it is printed: exactly, as a decimal, or both."""

    label: Text
    exact: Text = ()
    decimal: Text = ()


@dataclass(frozen=True)
class Task:
    """One part of a question: what is asked, how it is solved, and what counts as right."""

    name: str
    prompt: Text
    solution: Document
    entries: tuple[Entry, ...]
    answer: record.Answer


@dataclass(frozen=True)
class Question:
    """``statement`` holds the givens, and no trace of the answers. The fields after ``tasks`` go into the key."""

    statement: Document
    tasks: tuple[Task, ...]
    settings: dict[str, JsonValue] = field(default_factory=dict)
    data: list[JsonValue] = field(default_factory=list)
    results: dict[str, JsonValue] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    points: Fraction = Fraction(1)

    @property
    def part_points(self) -> Fraction:
        return self.points / len(self.tasks)

    def recorded(self) -> record.Question:
        parts = [record.Part(name=task.name, points=float(self.part_points), answer=task.answer) for task in self.tasks]
        return record.Question(set=self.settings, data=self.data, results=self.results, parts=parts, roles=self.roles)


@dataclass(frozen=True)
class Found:
    """A number that the judge has confirmed. A numerical result has no exact value."""

    label: Filling
    exact: Expr | None
    value: float
    spread: float | None = None


def numerical_task(name: str, prompt: Filling, solution: Document, found: Sequence[Found], tolerance: Fraction) -> Task:
    entries = tuple(map(_entry, found))
    numbers = [
        record.Number(
            label=plain_text(entry.label),
            exact=None if number.exact is None else exact_text(number.exact),
            value=number.value,
        )
        for entry, number in zip(entries, found, strict=True)
    ]
    return Task(name, fill(prompt), solution, entries, record.Numbers(entries=numbers, tolerance=float(tolerance)))


def choice_task(name: str, prompt: Filling, solution: Document, options: Sequence[str], right: str) -> Task:
    answer = record.Choice(options=list(options), right=[right])
    return Task(name, fill(prompt), solution, (Entry((), (right,)),), answer)


def _entry(found: Found) -> Entry:
    label, exact = fill(found.label), found.exact
    if exact is None or not is_readable(exact, _LONGEST_EXACT):
        return Entry(label, decimal=fill(rounded(found.value, found.spread)))
    if exact.is_Integer:
        return Entry(label, fill(exact))
    return Entry(label, fill(exact), fill(rounded(exact, found.spread)))
