"""An exam as a bank of Moodle questions, with a category for each question and its variants in it."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import floor, lcm, log10
from pathlib import Path

from derivations.exams import papers
from derivations.exams.key import record
from derivations.exams.key.specification import ExamSpec, QuestionSpec
from derivations.exams.marking.numbers import margin_of
from derivations.exams.questions.question import Question, Task
from derivations.exams.variants import Variant
from derivations.phrases import wording, words
from derivations.teaching.pages.filling import fill
from derivations.teaching.pages.formats import without_macros
from derivations.teaching.pages.pages import legend
from derivations.terms.written import Power
from render.document import Document, Text, plain_text
from render.formats.moodle import Category, ChoiceGap, Item, NumberGap, Request, is_cloze, to_moodle

_LEAST_MARGIN = 1e-9  # Moodle adds 1e-14 to each, so that a key of 1e-22 would accept 0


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
    if any(isinstance(task.answer, record.Formulas) for task in tasks):
        requests = [Request(papers.request(spec, question, position), []) for position in range(len(tasks))]
    else:
        weights = _weights(tasks, spec.points)
        adds_up = sum(map(sum, weights)) == spec.points
        requests = [
            _request(papers.request(spec, question, position, Fraction(sum(each)) if adds_up else None), task, each)
            for position, (task, each) in enumerate(zip(tasks, weights, strict=True))
        ]
        if not adds_up and is_cloze([gap for request in requests for gap in request.gaps]):
            name = wording("exam_moodle.reweighted").format(name=name, points=f"{float(spec.points):g}")
    statement = [*papers.statement(spec, question), *papers.precision(question, "exam_moodle.precision")]
    return Item(name, float(spec.points), without_macros(statement), requests, _feedback(spec, question))


def _feedback(spec: QuestionSpec, question: Question) -> Document:
    blocks = list(papers.solution(spec, question))
    return blocks + legend(blocks)


def _weights(tasks: Sequence[Task], points: Fraction) -> list[list[int]]:
    """Of each part's gaps. A cloze question's mark is their sum, and they are whole numbers.

    They add up to the points, as evenly as they can. Where the points are too few or not whole, they are in proportion.
    """
    counts = [len(task.entries) for task in tasks]
    if points.denominator > 1 or points < sum(counts):
        return [[lcm(*counts) // count] * count for count in counts]
    totals = list(counts)
    for _ in range(int(points) - sum(counts)):
        totals[totals.index(min(totals))] += 1
    return [[(total + place) // count for place in range(count)] for total, count in zip(totals, counts, strict=True)]


def _request(text: Text, task: Task, weights: Sequence[int]) -> Request:
    answer = task.answer
    if isinstance(answer, record.Choice):
        return Request(text, [ChoiceGap((), weights[0], answer.options, answer.right)])
    assert isinstance(answer, record.Numbers)
    gaps = []
    for entry, number, weight in zip(task.entries, answer.entries, weights, strict=True):
        label = entry.label if task.entries[1:] else ()
        value, margin = number.value, margin_of(number, answer.tolerance)
        if value and margin < _LEAST_MARGIN and abs(value) < 1:
            power = -floor(log10(abs(value)))
            value, margin = (float(Decimal(each).scaleb(power)) for each in (value, margin))
            phrase = "exam_moodle.scaled_entry" if label else "exam_moodle.scaled"
            text = (*text, " ", *fill(words(phrase, label=plain_text(label), factor=Power(10, power))))
        gaps.append(NumberGap(label, weight, value, margin))
    return Request(text, gaps)
