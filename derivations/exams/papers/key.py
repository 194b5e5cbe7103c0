"""A variant's key and its full solutions, and the marker's table of all answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from msgspec.structs import replace

from derivations.exams.key import record
from derivations.exams.key.specification import ExamSpec
from derivations.exams.papers.worksheet import folio, letter_of, opening, request
from derivations.exams.questions.marks import written
from derivations.exams.questions.question import Entry, Question, Task, Variant
from derivations.phrases import wording
from derivations.teaching.pages.filling import joined, said
from derivations.teaching.pages.pages import legend
from render.document import (
    Block,
    Code,
    Document,
    Heading,
    Paragraph,
    RunningHead,
    SmallPrint,
    Steps,
    Styled,
    Table,
    Text,
    plain_text,
)

_LONGEST_FRACTION = 9  # characters of a wrong answer that is worth printing exactly


def key(exam: ExamSpec, variant: Variant) -> list[Block]:
    """For each part the answer, the steps that carry marks, and the wrong answers to expect."""
    blocks = _paper(exam, variant, "exam_scheme.head", _marked)
    return [*blocks, SmallPrint(said("exam_scheme.foot", id=variant.id))]


def solutions(exam: ExamSpec, variant: Variant) -> list[Block]:
    return _paper(exam, variant, "exam_scheme.full_head", _derived)


def _paper(exam: ExamSpec, variant: Variant, head: str, part: Callable[[Task], Iterable[Block]]) -> list[Block]:
    blocks: list[Block] = [
        RunningHead("", folio("exam_paper.folio", variant)),
        Heading(1, (exam.title,)),
        Paragraph(said(head, id=variant.id)),
    ]
    for number, question in enumerate(variant.questions, 1):
        blocks += [*opening(number, question), *_parts(question, part)]
    return blocks + legend(blocks)


def answer_table(exam: ExamSpec, variants: Sequence[Variant]) -> list[Block]:
    """A row for each variant. A formula that is the same in all of them is given once, below."""
    columns: dict[tuple[str, str], list[Text]] = {}
    formulas: list[Block] = []
    for number, question in enumerate(variants[0].questions, 1):
        for position, task in enumerate(question.tasks):
            part, name = f"{number}{letter_of(question, position)}", f"{number}.{task.name}"
            if isinstance(task.answer, record.ByHand):
                continue
            tasks = [each.questions[number - 1].tasks[position] for each in variants]
            if isinstance(task.answer, record.Formulas) and all(other.entries == task.entries for other in tasks):
                formulas.append(Paragraph((*said("exam_table.formula", part=part), " ", *_in_full(task))))
                formulas.append(SmallPrint(joined([said("exam_table.column"), (Code(name),)])))
            else:
                columns[part, name] = list(map(_brief, tasks))
    header = (said("exam_table.variant"), *((part,) for part, _ in columns))
    rows = tuple(zip([(each.id,) for each in variants], *columns.values(), strict=True))
    names = joined([(Code(name),) for _, name in columns], wording("page.enumeration"))
    table: list[Block] = [
        Table(header, rows, "l" + "c" * len(columns), is_dense=True),
        SmallPrint(joined([said("exam_table.columns"), names])),
    ]
    return [Heading(1, (exam.title,)), *(table if columns else ()), *formulas]


def solution(question: Question) -> Iterator[Block]:
    return _parts(question, _derived)


def _parts(question: Question, part: Callable[[Task], Iterable[Block]]) -> Iterator[Block]:
    for position, task in enumerate(question.tasks):
        if wanted := request(question, position):
            yield Heading(3, wanted)
        if isinstance(task.answer, record.ByHand):
            yield from (*task.solution, SmallPrint(said("exam_paper.by_hand")))
        else:
            yield from part(task)


def _derived(task: Task) -> list[Block]:
    return [*task.solution, replace(_answer(task), concludes=True)]


def _marked(task: Task) -> Iterator[Block]:
    *marks, last = task.marks
    steps = [block for step, share in zip(task.milestones, marks, strict=True) for block in _worth(step.blocks, share)]
    yield from [_answer(task)] if task.ending else _worth([_answer(task)], last)
    for are_rows, group in groupby(steps, lambda block: isinstance(block, Steps)):
        blocks = list(group)
        yield from [Steps(tuple(row for b in blocks if isinstance(b, Steps) for row in b.rows))] if are_rows else blocks
    yield from _worth(task.ending, last) if task.ending else ()
    if task.mistakes:
        rows = tuple((_in_short(mistake.entries), mistake.cause) for mistake in task.mistakes)
        yield Table((said("exam_scheme.wrong"), said("exam_scheme.cause")), rows, "ll")


def _worth(blocks: Document, marks: Fraction) -> list[Block]:
    """The blocks with their marks, after the last row or sentence."""
    tag = Styled("strong", said("exam_key.marks", marks=written(marks)))
    place = max(place for place, block in enumerate(blocks) if isinstance(block, Steps | Paragraph))
    block = blocks[place]
    if isinstance(block, Steps):
        *rows, last = block.rows
        block = replace(block, rows=(*rows, replace(last, reason=(*last.reason, " ", tag))))
    elif isinstance(block, Paragraph):
        block = replace(block, text=(*block.text, " ", tag))
    return [*blocks[:place], block, *blocks[place + 1 :]]


def _answer(task: Task) -> Paragraph:
    return Paragraph((Styled("strong", said("exam_key.answer")), " ", *_in_full(task)))


def _in_short(entries: Sequence[Entry]) -> Text:
    """A lone number in both its forms, since a student may give either, and several values as decimals."""
    if not entries[1:] and entries[0].decimal and 0 < len(plain_text(entries[0].exact)) <= _LONGEST_FRACTION:
        return *entries[0].exact, wording("exam_key.in_decimals"), *entries[0].decimal
    return joined([entry.decimal or entry.exact for entry in entries], wording("exam_key.separator"))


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
