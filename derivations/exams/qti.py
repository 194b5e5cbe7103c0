"""An exam as quizzes for Canvas, whose items take one answer each."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from derivations.exams.blanks import blanks
from derivations.exams.key import record
from derivations.exams.key.specification import ExamSpec
from derivations.exams.papers.key import solution
from derivations.exams.papers.worksheet import letter_of, precision, request
from derivations.exams.questions.question import Question, Variant
from derivations.phrases import words
from derivations.teaching.pages.filling import said
from derivations.teaching.pages.formats import without_macros
from derivations.teaching.pages.pages import legend
from render.document import Block, Paragraph
from render.formats.qti import Choices, Group, Interval, Item, Quiz, to_qti
from render.prose import read_prose

_LEAST_MARGIN = 1e-4  # Canvas keeps four decimal places of an answer


def qti_package(exam: ExamSpec, variants: Sequence[Variant], templates: Path | None) -> bytes:
    """Canvas draws each item by itself, and would mix the parts of different variants.

    So it is left to draw only if every question is one item. Otherwise each variant is a quiz.
    """
    instructions = read_prose(exam.text)
    papers = [
        [_items(instructions, number, variant, question) for number, question in enumerate(variant.questions, 1)]
        for variant in variants
    ]
    if variants[1:] and all(len(items) == 1 for paper in papers for items in paper):
        groups = [
            Group(str(words("exam_moodle.question", number=number)), [item for (item,) in versions])
            for number, versions in enumerate(zip(*papers, strict=True), 1)
        ]
        quizzes = [Quiz(exam.title, without_macros(instructions), groups)]
    else:
        quizzes = [
            Quiz(
                str(words("exam_qti.quiz", title=exam.title, id=variant.id)),
                without_macros(instructions),
                [item for items in paper for item in items],
            )
            for variant, paper in zip(variants, papers, strict=True)
        ]
    return to_qti(quizzes, templates)


def _items(instructions: Sequence[Block], number: int, variant: Variant, question: Question) -> list[Item]:
    """Each repeats the statement, so that it can be shown alone. The last has the worked solution."""

    def expanded(blocks: Sequence[Block], before: Sequence[Block] = ()) -> Sequence[Block]:
        """What comes before the blocks may define macros."""
        earlier = [*instructions, *before]
        return without_macros([*earlier, *blocks])[len(without_macros(earlier)) :]

    items = []
    for position, task in enumerate(question.tasks):
        name = words("exam_qti.item", number=number, letter=letter_of(question, position), id=variant.id)
        asked = list(_asked(question, position))
        for place, (blocks, answer) in enumerate(asked, 1):
            title = words("exam_qti.one_of", name=name, place=place, count=len(asked)) if asked[1:] else name
            items.append(
                Item(str(title), float(task.points / len(asked)), expanded([*question.statement, *blocks]), answer)
            )
    worked = list(solution(question))
    return [*items[:-1], replace(items[-1], feedback=expanded([*worked, *legend(worked)], question.statement))]


def _asked(question: Question, position: int) -> Iterator[tuple[list[Block], Interval | Choices | None]]:
    task, wanted = question.tasks[position], request(question, position)
    if not isinstance(task.answer, record.Numbers):
        choices = Choices(task.answer.options, task.answer.right) if isinstance(task.answer, record.Choice) else None
        yield [Paragraph(wanted)] if wanted else [], choices
    for blank in blanks(task, _LEAST_MARGIN):
        which = (*said("exam_qti.only"), " ", *blank.label, ".") if blank.label else ()
        paragraphs = (Paragraph(text) for text in (wanted, (*which, *blank.scaling)) if text)
        yield [*paragraphs, *precision(question, "exam_moodle.precision")], Interval(blank.value, blank.margin)
