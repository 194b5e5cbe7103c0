"""``assess``: the marks for one question's working."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from derivations.checking.checker import check_page
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.page.outline import Statement
from derivations.errors import OutOfReachError
from derivations.exams.key import record
from derivations.exams.marking.asked import asked_in
from derivations.exams.marking.causes import cause_of
from derivations.exams.marking.follow_through import FollowThrough
from derivations.exams.working.assessment import Assessment, Line, Outcome, PartMark
from derivations.exams.working.finding import Finder
from derivations.exams.working.names import Names
from derivations.exams.working.offers import sentences_in
from derivations.exams.working.recounting import follows_from
from derivations.exams.working.results import Result
from derivations.exams.working.scoring import Evidence, shares_for
from derivations.exams.working.script import Script, pattern, script_of
from derivations.exams.working.setting import Setting, setting_of
from derivations.exams.working.steps import Review, Step
from derivations.exams.working.targets import Target
from derivations.phrases import wording, words
from derivations.phrases.language import cache_by_language
from derivations.reading.pages.formats import page_of
from derivations.reading.pages.page import Page
from derivations.reading.syntax.place import Span

_LONGEST = 20_000  # characters of one question's working


def assess(question: record.Question, working: Page | str, within: Span | None = None) -> Assessment:
    """Marks a page, or only what lies ``within`` a span of its text. A string is read as Markdown."""
    page = page_of(working, "working.md") if isinstance(working, str) else working
    within = within or Span(0, len(page.text))
    if len("".join(within.of(page.text).split())) > _LONGEST:
        return for_a_person(question, wording("working_doubt.too_long"))
    try:
        return _assessed(question, script_of(page, within, len(question.parts)), within.start)
    except (OutOfReachError, RecursionError) as obstacle:
        return for_a_person(question, str(words("working_doubt.failed", cause=str(obstacle))))


def for_a_person(question: record.Question, doubt: str) -> Assessment:
    return Assessment(tuple(_undecided(part, doubt) for part in question.parts))


def _undecided(part: record.Part, doubt: str) -> PartMark:
    return PartMark(part.name, 0, part.points, Outcome.UNDECIDED, wording("working_reason.undecided"), doubt)


@cache_by_language(1024)
def _prepared(stored: str) -> tuple[Setting, list[Target], FollowThrough]:
    """What is the same for every student who has this question."""
    question = record.Question.model_validate_json(stored)
    setting = setting_of(question)
    return (
        setting,
        [Target(part, asked_in(question, part), setting) for part in question.parts],
        FollowThrough(question),
    )


def _assessed(question: record.Question, script: Script, offset: int) -> Assessment:
    setting, targets, follow_through = _prepared(question.model_dump_json())
    context = PageContext.of(script.page)
    statements = context.table.statements
    findings = {finding.sign: finding for finding in check_page(script.page, context=context).steps}
    names = Names(setting, statements, script.page.text)
    review = Review(setting, names, findings)
    for statement in statements:
        if not statement.is_in_words:
            review.take(statement)
    results = Finder(script, names, targets, review.steps).results(statements)
    evidence = [Evidence(result, script) for result in results]
    owners = {statement: evidence[_owner(statement, script, results, review.steps)] for statement in statements}
    # Whoever is asked to find an error will quote it.
    steps = [step for step in review.steps if owners[step.statement].result.target.topic != "error"]
    for step in steps:
        owners[step.statement].steps.append(step)
    for statement, owner in owners.items():
        if owner.result.share_right < 1 and not any(step.stage for step in owner.steps if step.statement is statement):
            _weigh(statement, owner, review, names, setting)

    cells = {result.target.part.name: result.cell for result in results}
    miscount = next((step.miscount for step in review.steps if step.miscount), None)
    is_opaque = not script.labels and any(each.is_opaque for each in evidence if not each.result.final)
    marks: list[PartMark] = []
    for position, each in enumerate(evidence):
        result, part = each.result, each.result.target.part
        each.is_opaque |= _has_unread_words(script, position, results) or (is_opaque and not result.final)
        each.is_after_a_slip = any(mark.outcome is Outcome.SLIP for mark in marks)
        if result.share_right < 1 and result.cell:
            each.followed = follow_through(part.name, cells)
            each.is_recounted = miscount is not None and follows_from(miscount, result, setting)
            each.cause = None if each.followed else cause_of(question, part, result.cell)
        is_by_hand = isinstance(part.answer, record.ByHand)
        mark = _undecided(part, wording("exam_paper.for_a_person")) if is_by_hand else each.marked()
        if mark.points < mark.out_of and not mark.doubt and pattern("picture").search(script.written):
            mark = replace(mark, doubt=wording("working_doubt.picture"))
        marks.append(mark)
    parts = {statement: owner.result.target.part.name for statement, owner in owners.items()}
    return Assessment(tuple(marks), tuple(_line(step, script, offset, parts[step.statement]) for step in steps))


def _owner(statement: Statement, script: Script, results: Sequence[Result], steps: Sequence[Step]) -> int:
    """The part that a line counts for: that of its label, or else of the next result, or the first that has none."""
    if (position := script.part_at(statement.start)) is not None:
        return position
    answers = ((a.span.end, position) for position, result in enumerate(results) for a in result.final)
    ends = sorted(answers)
    if later := [position for end, position in ends if end > statement.start]:
        return later[0]
    stages = {step.stage for step in steps if step.statement is statement and step.stage}
    waiting = [position for position, result in enumerate(results) if not result.final]
    offered = [p for p in waiting if any(answer.statement is statement for answer in results[p].answers)]
    served = [p for p in waiting if stages <= set(shares_for(results[p].target))]
    return next(iter(offered or served or waiting), ends[-1][1] if ends else 0)


def _weigh(statement: Statement, owner: Evidence, review: Review, names: Names, setting: Setting) -> None:
    """Notes what a line that has no stage by its label shows: progress, or something that was not understood."""
    if any(answer.span.start <= statement.start < answer.span.end for answer in owner.result.final):
        return
    if setting.kernels and (stage := review.unlabelled(statement)):
        owner.stages.append(stage)
        return
    sides = [operand for operand in statement.operands if operand.side.tokens]
    is_beside_the_point = setting.kernels and all(
        side.expr is not None and side.expr.free_symbols and not names.is_about_the_question(side.expr)
        for side in sides
    )
    is_a_mention = not statement.signs and all(
        len(side.side.tokens) < 2 and not side.spelling[0][0].isdigit() for side in sides
    )
    owner.is_opaque |= not (is_beside_the_point or is_a_mention)


def _has_unread_words(script: Script, position: int, results: Sequence[Result]) -> bool:
    """Whether a part with no result has numerals or prose, which may hold one, other than to give up."""
    if results[position].final:
        return False
    numerals = re.finditer(r"(?<![\w.])[0-9]", script.prose)
    if any(script.part_at(numeral.start()) in (position, None) for numeral in numerals):
        return True
    answered = [answer.span for result in results for answer in result.final]
    sentences = (span for span in sentences_in(script) if script.part_at(span.start) in (position, None))
    unread = (s for s in sentences if not any(f.start < s.end and s.start < f.end for f in answered))
    formulas = [formula.span.start for formula in script.page.formulas]
    texts = (s.of(script.prose) for s in unread if not any(s.start <= start < s.end for start in formulas))
    return any(re.search(r"\w", text) and not pattern("gives_up").search(text) for text in texts)


def _line(step: Step, script: Script, offset: int, part: str) -> Line:
    statement = step.statement
    sign, first, text = statement.signs[step.place], statement.operands[0].side, script.page.text
    left = [first.span] if first.tokens and not step.place else []
    # A sign that the student gave in words has no text of its own.
    pieces = [*(span.of(text) for span in left), sign.span.of(text).strip() or sign.sign, step.right.side.span.of(text)]
    latex = " ".join(" ".join(pieces).split())
    return Line(latex, step.verdict, offset + [*left, sign.span][0].start, part, step.slip)
