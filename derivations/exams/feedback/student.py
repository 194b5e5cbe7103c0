"""One student's page. It is made from that student's marks alone."""

import re
from collections.abc import Iterator, Sequence

from derivations.exams.feedback.lines import explained, quoted, working
from derivations.exams.feedback.parts import letter, points, right_answer, subject
from derivations.exams.feedback.work import Work
from derivations.exams.key import record
from derivations.exams.working.assessment import Assessment, Line, Outcome, PartMark
from derivations.phrases import wording
from derivations.teaching.pages.filling import joined, said
from render.document import Block, Document, Heading, Paragraph, Rule, SmallPrint, Styled, Table, Text


def student_page(title: str, work: Work) -> Document:
    heading = said("feedback_student.title", title=title) if title else said("feedback_student.untitled")
    details = [said("feedback_student.detail", name=name, value=value) for name, value in work.details.items() if value]
    variant = [said("feedback_student.variant", variant=work.variant.id)] if work.variant else []
    page: list[Block] = [Heading(1, heading), Paragraph(joined([_strong((work.student,)), *details, *variant], " · "))]
    if not work.questions:
        return [*page, Paragraph(said("feedback_student.unmarked"))]
    page += _marks(work)
    for number, (question, assessment) in enumerate(work.questions, 1):
        page += [Heading(2, said("feedback_student.question", number=number)), *_question(question, assessment)]
    if any(assessment.lines for _, assessment in work.questions):
        page += [Rule(), SmallPrint(said("feedback_student.legend"))]
    return page


def _strong(text: Text) -> Text:
    return (Styled("strong", text),)


def _marks(work: Work) -> Iterator[Block]:
    marks = [each.mark for each in work.parts]
    is_provisional = any(mark.doubt for mark in marks)
    total, out_of = points(work.total) + "*" * is_provisional, points(sum(mark.out_of for mark in marks))
    yield Paragraph(_strong(said("feedback_student.total", points=total, out_of=out_of)))
    header = tuple(said(f"feedback_student.{key}") for key in ("part", "subject", "points", "out_of"))
    rows = (
        (
            each.label,
            subject(each.part),
            points(each.mark.points) + "*" * bool(each.mark.doubt),
            points(each.mark.out_of),
        )
        for each in work.parts
    )
    yield Table(header, tuple(tuple((cell,) for cell in row) for row in rows), "llrr")
    if is_provisional:
        yield SmallPrint(said("feedback_student.provisional_total"))


def _question(question: record.Question, assessment: Assessment) -> Iterator[Block]:
    for position, (part, mark) in enumerate(zip(question.parts, assessment.parts, strict=True)):
        name = subject(part)
        gaps = {"points": points(mark.points) + "*" * bool(mark.doubt), "out_of": points(mark.out_of)}
        opening = letter(question, position)
        yield Heading(3, said("feedback_student.heading", letter=opening, subject=name[0].upper() + name[1:], **gaps))
        yield from _part(question, part, mark, [line for line in assessment.lines if line.part == part.name])
    if others := [line for line in assessment.lines if line.part not in {part.name for part in question.parts}]:
        yield Heading(3, said("feedback_student.other_lines"))
        yield from working(others)


def _part(question: record.Question, part: record.Part, mark: PartMark, lines: Sequence[Line]) -> Iterator[Block]:
    yield from working(lines)
    result = mark.result.strip("$ ").rpartition("$")[2] if lines else mark.result
    if _bare(result) not in _bare("".join(line.latex for line in lines)):
        yield Paragraph((wording("feedback_student.answer"), " ", quoted(result)))
    is_waiting = mark.doubt and mark.outcome is not Outcome.UNDECIDED
    yield Paragraph(joined([(mark.reason,), *([said("feedback_student.provisional")] if is_waiting else [])]))
    # Of a bare result that is wrong, the reason has said all, unless its likely cause is known.
    if (slip := mark.slip) and slip.cause != wording("working_slip.result"):
        yield explained(slip, () if slip.repair else _keys_lines(question, part, slip.stage))
    is_wrong = mark.outcome is Outcome.FOLLOWS or mark.points < mark.out_of
    if is_wrong and mark.outcome is not Outcome.UNDECIDED and (answer := right_answer(part.answer)):
        yield Paragraph((wording("feedback_student.right_answer"), " ", *answer))


def _keys_lines(question: record.Question, part: record.Part, stage: str) -> list[str]:
    """The key's step at this stage, after the part's earlier ones and the question's first, which defines names."""
    steps = [step for each in question.parts[: question.parts.index(part) + 1] for step in each.steps]
    reach = max((place + 1 for place, step in enumerate(steps) if step.stage == stage), default=0)
    shown = (step for place, step in enumerate(steps[:reach]) if place in (0, reach - 1) or step in part.steps)
    return list(dict.fromkeys(line for step in shown for line in step.lines))


def _bare(latex: str) -> str:
    return re.sub(r"\\\\|[\s&$]", "", latex)
