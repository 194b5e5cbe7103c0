"""The numbers that an online quiz asks for, each in a box of its own."""

from collections.abc import Iterator
from decimal import Decimal
from math import floor, log10

from msgspec import Struct

from derivations.exams.key import record
from derivations.exams.marking.numbers import margin_of
from derivations.exams.questions.question import Task
from derivations.phrases import wording
from derivations.teaching.pages.filling import joined, said
from derivations.terms.written import Power
from render.document import Text, plain_text


class Blank(Struct, frozen=True):
    """The margin is absolute. ``scaling`` is a sentence, with a space before it, if a multiple is asked for."""

    label: Text
    value: float
    margin: float
    scaling: Text = ()


def blanks(task: Task, least_margin: float) -> list[Blank]:
    """A small number whose margin is finer than the quiz can tell is asked for times a power of ten."""
    if not isinstance(task.answer, record.Numbers):
        return []
    found = []
    for label, number in _numbers(task, task.answer):
        value, margin, scaling = number.value, margin_of(number, task.answer.tolerance), Text()
        if value and margin < least_margin and abs(value) < 1:
            power = -floor(log10(abs(value)))
            value, margin = (float(Decimal(each).scaleb(power)) for each in (value, margin))
            phrase = "exam_moodle.scaled_entry" if label else "exam_moodle.scaled"
            scaling = (" ", *said(phrase, label=plain_text(label), factor=Power(10, power)))
        found.append(Blank(label, value, margin, scaling))
    return found


def _numbers(task: Task, answer: record.Numbers) -> Iterator[tuple[Text, record.Number]]:
    """With the label of each. A vector or a matrix is given entry by entry, row by row."""
    for entry, value in zip(task.entries, answer.entries, strict=True):
        label = entry.label if task.entries[1:] else ()
        if isinstance(value, record.Number):
            yield label, value
            continue
        phrase = "exam_moodle.entry" if value.is_vector else "exam_moodle.cell"
        for i, row in enumerate(value.rows, 1):
            for j, number in enumerate(row, 1):
                yield joined(filter(None, (label, said(phrase, row=i, column=j))), wording("page.comma")), number
