"""An exam as a bank of Moodle questions, with a category for each question and its variants in it."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm
from pathlib import Path

from derivations.exams.blanks import blanks
from derivations.exams.key import record
from derivations.exams.papers.key import solution
from derivations.exams.papers.worksheet import precision, request
from derivations.exams.questions.question import Question, Task, Variant
from derivations.phrases import Phrase, words
from derivations.teaching.pages.formats import without_macros
from derivations.teaching.pages.pages import legend
from render.document import Text
from render.formats.moodle import Bank, ChoiceGap, NumberGap, Request, is_cloze

_LEAST_MARGIN = 1e-9  # Moodle adds 1e-14 to each, so that a key of 1e-22 would accept 0


def moodle_xml(title: str, variants: Sequence[Variant], templates: Path | None) -> str:
    bank = Bank(templates)
    for number, questions in enumerate(zip(*(variant.questions for variant in variants), strict=True), 1):
        category = words("exam_moodle.question", number=number)
        bank.add_category(title, str(category))
        for variant, question in zip(variants, questions, strict=True):
            _add(bank, words("exam_moodle.variant", question=category, id=variant.id), question)
    return bank.xml()


def _add(bank: Bank, name: Phrase, question: Question) -> None:
    """Moodle cannot compare formulas, so a question that asks for one has no gaps and is marked by hand."""
    tasks, points = question.tasks, question.points
    if any(isinstance(task.answer, record.Formulas | record.ByHand) for task in tasks):
        requests = [Request(request(question, position), []) for position in range(len(tasks))]
    else:
        weights = _weights(tasks, points)
        adds_up = sum(map(sum, weights)) == points
        requests = [
            _request(request(question, position, Fraction(sum(each)) if adds_up else None), task, each)
            for position, (task, each) in enumerate(zip(tasks, weights, strict=True))
        ]
        if not adds_up and is_cloze([gap for each in requests for gap in each.gaps]):
            name = words("exam_moodle.reweighted", name=name, points=f"{float(points):g}")
    statement = without_macros([*question.statement, *precision(question, "exam_moodle.precision")])
    worked = list(solution(question))
    bank.add_question(str(name), float(points), statement, requests, worked + legend(worked))


def _weights(tasks: Sequence[Task], points: Fraction) -> list[list[int]]:
    """Of each part's gaps. A cloze question's mark is their sum, and they are whole numbers.

    They add up to the points, as evenly as they can. Where the points are too few or not whole, they are in proportion.
    """
    counts = [len(blanks(task, _LEAST_MARGIN)) or 1 for task in tasks]
    shares = [task.points for task in tasks]
    if len(set(shares)) == 1 and points.denominator == 1 and points >= sum(counts):
        totals = list(counts)
        for _ in range(int(points) - sum(counts)):
            totals[totals.index(min(totals))] += 1
    elif all(share.denominator == 1 and share >= count for share, count in zip(shares, counts, strict=True)):
        totals = list(map(int, shares))
    else:
        of_a_gap = [share / count for share, count in zip(shares, counts, strict=True)]
        unit = Fraction(gcd(*(each.numerator for each in of_a_gap)), lcm(*(each.denominator for each in of_a_gap)))
        totals = [int(share / unit) for share in shares]
    return [[(total + place) // count for place in range(count)] for total, count in zip(totals, counts, strict=True)]


def _request(text: Text, task: Task, weights: Sequence[int]) -> Request:
    if isinstance(task.answer, record.Choice):
        return Request(text, [ChoiceGap((), weights[0], task.answer.options, task.answer.right)])
    numbers = blanks(task, _LEAST_MARGIN)
    gaps = [
        NumberGap(each.label, weight, each.value, each.margin) for each, weight in zip(numbers, weights, strict=True)
    ]
    return Request((*text, *(part for each in numbers for part in each.scaling)), gaps)
