"""A variant's key, and the marker's table of all answers."""

from collections.abc import Iterator, Sequence

from derivations.exams.key import record
from derivations.exams.key.specification import ExamSpec
from derivations.exams.papers.worksheet import letter_of, opening, request
from derivations.exams.questions.marks import with_marks
from derivations.exams.questions.question import Entry, Question, Task
from derivations.exams.variants import Variant
from derivations.phrases import wording, words
from derivations.teaching.pages.filling import joined, said
from derivations.teaching.pages.pages import legend
from render.document import Block, Heading, Paragraph, SmallPrint, Styled, Table, Text


def key(exam: ExamSpec, variant: Variant) -> list[Block]:
    blocks: list[Block] = [Heading(1, (exam.title,)), Paragraph(said("exam_key.head", id=variant.id))]
    for number, question in enumerate(variant.questions, 1):
        blocks += [*opening(number, question), *solution(question)]
    return blocks + legend(blocks)


def answer_table(exam: ExamSpec, variants: Sequence[Variant]) -> list[Block]:
    """A row for each variant. A formula that is the same in all of them is given once, below."""
    columns: dict[tuple[str, str], list[Text]] = {}
    formulas = []
    for number, question in enumerate(variants[0].questions, 1):
        for position, task in enumerate(question.tasks):
            part, name = f"{number}{letter_of(question, position)}", f"{number}.{task.name}"
            if isinstance(task.answer, record.ByHand):
                continue
            tasks = [each.questions[number - 1].tasks[position] for each in variants]
            if isinstance(task.answer, record.Formulas) and all(other.entries == task.entries for other in tasks):
                formulas.append(Paragraph((*said("exam_table.formula", part=part, name=name), " ", *_in_full(task))))
            else:
                columns[part, name] = list(map(_brief, tasks))
    header = (said("exam_table.variant"), *((part,) for part, _ in columns))
    rows = tuple(zip([(each.id,) for each in variants], *columns.values(), strict=True))
    names = tuple(words("exam_table.column", part=part, name=name) for part, name in columns)
    table: list[Block] = [
        Table(header, rows, "l" + "c" * len(columns), is_dense=True),
        SmallPrint(said("exam_table.columns", columns=names)),
    ]
    return [Heading(1, (exam.title,)), *(table if columns else ()), *formulas]


def solution(question: Question) -> Iterator[Block]:
    for position, task in enumerate(question.tasks):
        if wanted := request(question, position):
            yield Heading(3, wanted)
        if isinstance(task.answer, record.ByHand):
            yield from (*task.solution, SmallPrint(said("exam_paper.by_hand")))
            continue
        answer = Paragraph((Styled("strong", said("exam_key.answer")), " ", *_in_full(task)), concludes=True)
        yield from with_marks(task.solution, answer, task.points)


def _in_full(task: Task) -> Text:
    def value(entry: Entry) -> Text:
        if entry.exact and entry.decimal:
            return *entry.exact, wording("exam_key.in_decimals"), *entry.decimal
        return entry.exact or entry.decimal

    label = wording("exam_key.after_label")
    values = [(*entry.label, label, *value(entry)) if task.entries[1:] else value(entry) for entry in task.entries]
    return joined(values, wording("exam_key.separator"))


def _brief(task: Task) -> Text:
    return joined([entry.decimal or entry.exact for entry in task.entries], wording("page.comma"))
