"""A variant's worksheet."""

from fractions import Fraction
from string import ascii_lowercase

from msgspec.structs import replace

from derivations.exams.key import record
from derivations.exams.key.specification import ExamSpec
from derivations.exams.questions.marks import written
from derivations.exams.questions.question import Question, Task, Variant
from derivations.phrases import Filling, wording, words
from derivations.teaching.pages.filling import joined, said
from render.document import Block, Heading, Paragraph, RunningHead, SmallPrint, Space, Steps, Table, Text, plain_text
from render.prose import read_prose

_LEAST_ROOM, _MOST_ROOM = 3, 12  # lines of handwriting
_ROOM_FOR_A_POINT = 2
_MOST_DIGITS = 17  # of a float
_BLANK = "_" * 40


def worksheet(exam: ExamSpec, variant: Variant) -> list[Block]:
    total = sum((question.points for question in variant.questions), Fraction())
    blocks: list[Block] = [
        RunningHead(str(words("exam_sheet.name", blank=_BLANK)), folio("exam_paper.folio", variant)),
        Heading(1, (exam.title,)),
        Paragraph(said("exam_sheet.head", id=variant.id, points=in_words(total))),
        *read_prose(exam.text),
    ]
    notes = [note for question in variant.questions for note in precision(question)]
    is_said_once = len(notes) > 1 and len(set(notes)) == 1
    blocks += notes[:1] if is_said_once else []
    for number, question in enumerate(variant.questions, 1):
        blocks += [*opening(number, replace(question, hidden=())), *(() if is_said_once else precision(question))]
        for position, task in enumerate(question.tasks):
            if wanted := request(question, position):
                blocks.append(Paragraph(wanted))
            blocks.append(Space(task.lines or _room(task)))
    return blocks


def folio(phrase: str, variant: Variant) -> str:
    """The right side of a running head, in which the page numbers are still gaps."""
    return str(words(phrase, id=variant.id, page="{page}", pages="{pages}"))


def precision(question: Question, phrase: str = "exam_sheet.precision") -> list[Block]:
    tolerances = [task.answer.tolerance for task in question.tasks if isinstance(task.answer, record.Numbers)]
    if not tolerances:
        return []
    # Rounding to d significant digits is off by less than 5/10^d of the number.
    digits = next((digits for digits in range(2, _MOST_DIGITS) if 5 / 10**digits <= tolerances[0]), _MOST_DIGITS)
    return [SmallPrint(said(phrase, percent=f"{100 * tolerances[0]:g}", digits=digits))]


def request(question: Question, position: int, points: Fraction | None = None) -> Text:
    """The wording of one part, with its letter, the order of its values and its points."""
    task, letter = question.tasks[position], letter_of(question, position)
    has_commas = any("," in plain_text(entry.label) for entry in task.entries)
    labels = joined(
        [each.label for each in task.entries], wording("exam_key.separator" if has_commas else "page.enumeration")
    )
    order = (said(task.order), (*labels, wording("page.full_stop"))) if task.entries[1:] and task.tells_order else ()
    asked = joined(filter(None, (task.prompt, task.notes, *order)))
    if not letter:
        return asked
    worth = said("exam_sheet.part_points", points=in_words(points or task.points))
    return letter, " ", *joined((asked, worth))


def in_words(points: Fraction) -> Filling:
    return words("exam_sheet.one_point" if points == 1 else "exam_sheet.points", count=written(points))


def opening(number: int, question: Question) -> list[Block]:
    heading = said("exam_sheet.question", number=number, points=in_words(question.points))
    return [Heading(2, heading), *question.statement, *question.hidden]


def letter_of(question: Question, position: int) -> str:
    return f"({ascii_lowercase[position % len(ascii_lowercase)]})" if question.tasks[1:] else ""


def _room(task: Task) -> int:
    """By the length of the solution or by the points, which do not tell the answer."""
    if isinstance(task.answer, record.ByHand):
        return min(max(round(_ROOM_FOR_A_POINT * task.points), _LEAST_ROOM), _MOST_ROOM)
    rows = sum(len(block.rows) for block in task.solution if isinstance(block, Steps | Table))
    return min(max(rows // 2, _LEAST_ROOM), _MOST_ROOM)
