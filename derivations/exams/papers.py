"""What is printed: a variant's worksheet, its key, and the marker's table of all answers."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from string import ascii_lowercase

from derivations.exams.key import record
from derivations.exams.key.specification import ExamSpec
from derivations.exams.questions.marks import with_marks, written
from derivations.exams.questions.question import Entry, Question, Task
from derivations.exams.variants import Variant
from derivations.phrases import Filling, wording, words
from derivations.teaching.pages.filling import joined, said
from derivations.teaching.pages.pages import legend
from render.document import Block, Heading, Paragraph, SmallPrint, Space, Steps, Styled, Table, Text
from render.prose import read_prose

_LEAST_ROOM, _MOST_ROOM = 3, 12  # lines of handwriting
_MOST_DIGITS = 17  # of a float
_BLANK = "_" * 40


def worksheet(exam: ExamSpec, variant: Variant) -> list[Block]:
    total = sum((question.points for question in variant.questions), Fraction())
    blocks: list[Block] = [
        Heading(1, (exam.title,)),
        Paragraph(said("exam_sheet.head", id=variant.id, points=_in_words(total))),
        Paragraph(said("exam_sheet.name", blank=_BLANK)),
        *read_prose(exam.text),
    ]
    for number, question in enumerate(variant.questions, 1):
        blocks += [*_opening(number, question), *precision(question)]
        for position, task in enumerate(question.tasks):
            blocks += [Paragraph(request(question, position)), Space(_room(task))]
    return blocks


def key(exam: ExamSpec, variant: Variant) -> list[Block]:
    blocks: list[Block] = [Heading(1, (exam.title,)), Paragraph(said("exam_key.head", id=variant.id))]
    for number, question in enumerate(variant.questions, 1):
        blocks += [*_opening(number, question), *solution(question)]
    return blocks + legend(blocks)


def answer_table(exam: ExamSpec, variants: Sequence[Variant]) -> list[Block]:
    """A row for each variant. A formula that is the same in all of them is given once, below."""
    columns: dict[tuple[str, str], list[Text]] = {}
    formulas = []
    for number, question in enumerate(variants[0].questions, 1):
        for position, task in enumerate(question.tasks):
            part, name = f"{number}{_letter(question, position)}", f"{number}.{task.name}"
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


def precision(question: Question, phrase: str = "exam_sheet.precision") -> list[Block]:
    tolerances = [task.answer.tolerance for task in question.tasks if isinstance(task.answer, record.Numbers)]
    if not tolerances:
        return []
    # Rounding to d significant digits is off by less than 5/10^d of the number.
    digits = next((digits for digits in range(2, _MOST_DIGITS) if 5 / 10**digits <= tolerances[0]), _MOST_DIGITS)
    return [SmallPrint(said(phrase, percent=f"{100 * tolerances[0]:g}", digits=digits))]


def request(question: Question, position: int, points: Fraction | None = None) -> Text:
    """The wording of one part, with its letter, the order of its values and its points, by default an even share."""
    task, letter = question.tasks[position], _letter(question, position)
    labels = joined([entry.label for entry in task.entries], wording("exam_key.separator"))
    order = (" ", *said("exam_ask.order"), " ", *labels, ".") if task.entries[1:] else ()
    if not letter:
        return *task.prompt, *order
    worth = said("exam_sheet.part_points", points=_in_words(points or question.part_points))
    return letter, " ", *task.prompt, *order, " ", *worth


def solution(question: Question) -> Iterator[Block]:
    for position, task in enumerate(question.tasks):
        answer = Paragraph((Styled("strong", said("exam_key.answer")), " ", *_in_full(task)), concludes=True)
        yield Heading(3, request(question, position))
        yield from with_marks(task.solution, answer, question.part_points)


def _in_words(points: Fraction) -> Filling:
    return words("exam_sheet.one_point" if points == 1 else "exam_sheet.points", count=written(points))


def _opening(number: int, question: Question) -> list[Block]:
    heading = said("exam_sheet.question", number=number, points=_in_words(question.points))
    return [Heading(2, heading), *question.statement]


def _letter(question: Question, position: int) -> str:
    return f"({ascii_lowercase[position % len(ascii_lowercase)]})" if question.tasks[1:] else ""


def _room(task: Task) -> int:
    """By the length of the solution, which does not tell the answer."""
    rows = sum(len(block.rows) for block in task.solution if isinstance(block, Steps | Table))
    return min(max(rows // 2, _LEAST_ROOM), _MOST_ROOM)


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
