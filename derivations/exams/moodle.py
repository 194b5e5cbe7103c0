"""An exam as a bank of Moodle questions, with a category for each question and its variants in it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm
from pathlib import Path

from derivations.exams import papers, record
from derivations.exams.question import Question, Task
from derivations.exams.specification import ExamSpec, QuestionSpec
from derivations.exams.variants import Variant
from derivations.phrases import wording
from derivations.teaching.formats import without_macros
from derivations.teaching.pages import legend
from render.document import Document
from render.moodle import Category, ChoiceGap, Gap, Item, NumberGap, Request, to_moodle

_AROUND_ZERO = 1e-9  # no share of 0 is a tolerance


def moodle_xml(exam: ExamSpec, variants: Sequence[Variant], templates: Path | None = None) -> str:
    categories = []
    for number, spec in enumerate(exam.questions, 1):
        name = wording("exam_moodle.question").format(number=number)
        items = [
            _item(wording("exam_moodle.variant").format(question=name, id=each.id), spec, each.questions[number - 1])
            for each in variants
        ]
        categories.append(Category((exam.title, name), items))
    return to_moodle(categories, templates)


def _item(name: str, spec: QuestionSpec, question: Question) -> Item:
    """Moodle cannot compare formulas, so a question that asks for one has no gaps and is marked by hand."""
    tasks = question.tasks
    is_by_hand = any(isinstance(task.answer, record.Formulas) for task in tasks)
    requests = [
        Request(papers.request(spec, question, position), [] if is_by_hand else list(_gaps(task, weight)))
        for position, (task, weight) in enumerate(zip(tasks, _weights(tasks, spec.points), strict=True))
    ]
    statement = [*papers.statement(spec, question), *papers.precision(question, "exam_moodle.precision")]
    return Item(name, float(spec.points), without_macros(statement), requests, _feedback(spec, question))


def _feedback(spec: QuestionSpec, question: Question) -> Document:
    blocks = list(papers.solution(spec, question))
    return blocks + legend(blocks)


def _weights(tasks: Sequence[Task], points: Fraction) -> list[int]:
    """Of a gap in each part. They are whole numbers: the points themselves if possible, or else in proportion."""
    shares = [points / len(tasks) / len(task.entries) for task in tasks]
    if any(share.denominator > 1 for share in shares):
        common = lcm(*(len(task.entries) for task in tasks))
        return [common // len(task.entries) for task in tasks]
    return list(map(int, shares))


def _gaps(task: Task, weight: int) -> Iterator[Gap]:
    answer = task.answer
    if isinstance(answer, record.Choice):
        yield ChoiceGap((), weight, answer.options, answer.right)
    elif isinstance(answer, record.Numbers):
        for entry, number in zip(task.entries, answer.entries, strict=True):
            tolerance = abs(number.value) * answer.tolerance or _AROUND_ZERO
            yield NumberGap(entry.label if task.entries[1:] else (), weight, number.value, tolerance)
