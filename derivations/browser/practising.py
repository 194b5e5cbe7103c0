"""The view Practise: a student's own working towards one result, marked line by line as an exam's would be."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from random import Random

from markupsafe import Markup
from msgspec.structs import replace

from derivations.browser.hints import Hints
from derivations.browser.reply import Fields, Option, Reply, Underline, parts, reading
from derivations.errors import InputError, OutOfReachError
from derivations.exams.feedback.lines import as_typed, explained, working
from derivations.exams.key import record
from derivations.exams.key.specification import ModelSpec
from derivations.exams.models.model_question import ModelQuestions
from derivations.exams.questions.question import Question
from derivations.exams.working.assessing import assess
from derivations.exams.working.assessment import Assessment, Line, PartMark, Slip
from derivations.inference.topics.results import TOPIC_OF
from derivations.inference.topics.topics import topics_of
from derivations.models.model import Model
from derivations.phrases import wording, words
from derivations.proof.judge import Verdict
from derivations.reading.models.model import read_model
from derivations.reading.pages.formats import page_of
from derivations.reading.pages.page import Page
from derivations.teaching.pages.filling import joined, said
from render.document import Block, Paragraph, plain_text
from render.formats.html import to_html_fragment

_BAYESIAN = ("posterior", "posterior_mean", "posterior_variance", "map", "predictive", "evidence")
_CLASSICAL = ("mle", "fisher_information", "standard_error", "method_of_moments", "bias", "variance")
_RESULTS = (*_BAYESIAN, *_CLASSICAL, "moments.mean", "moments.variance")
_RELATION = re.compile(r"[=∝]|\\propto")
_UNDECIDED = (Verdict.GIVEN, Verdict.UNCHECKED)
_SUM_OF_DATA = re.compile(r"(?:[Σ∑] ?|\\sum )[xy]\b(?![\u0304(])")  # with no index, Σx might be a product
_DISPLAYS = re.compile(r"\$\$|\\\[|\\begin\{")
_BARE_LATEX = re.compile(r"(?m)^(?!.*(?:\$|\\\())((?:[^\W\d_]{2,}[,:]? )*)(.*[\\{].*)$")


def practised(fields: Fields) -> Reply:
    """``hint`` is as in ``Hints.up_to``."""
    with reading("model", fields["model"]):
        model = read_model(fields["model"])
    offered = _results_for(model)
    result = fields["result"] if fields.get("result") in offered else offered[0]
    options = [Option(each, _title(each, model), each == result) for each in offered]
    try:
        question, recorded, hints = _exercise(fields["model"], result)
    except (InputError, OutOfReachError) as error:  # another result may be within reach
        return Reply(options=options, error=str(error).removeprefix("ask: "))
    text = fields.get("working", "")
    typed = text.split("\n")
    text = _SUM_OF_DATA.sub(r"\g<0>_i", text)
    page = page_of(text if _DISPLAYS.search(text) else _BARE_LATEX.sub(r"\1$$\2$$", text), "working.md")
    assessment = assess(recorded, page)
    lines = _with_wrong_results(assessment)
    standing = _standing(assessment.parts[0], lines)
    asked = int(hint) if (hint := fields.get("hint", "")).isdecimal() else 0
    shown, following = ([], None) if standing == "arrived" else hints.up_to(asked, page, assessment)
    (task,) = question.tasks
    statement = [*question.statement, Paragraph(joined([task.prompt, task.notes]))]
    summary = wording(f"practice.{standing}")
    sections = (statement, list(_marked(typed, page, lines)), shown)
    html = parts().practised(*(Markup(to_html_fragment(blocks)) for blocks in sections), standing, summary)
    slips = ((page.place(line.start).line, line.slip) for line in lines if line.slip)
    underlines = [Underline("working", line, 1, len(typed[line - 1]), slip.message) for line, slip in slips]
    return Reply(html, summary, underlines, options, {} if following is None else {"hint": str(following)})


def _results_for(model: Model) -> list[str]:
    topics = topics_of(model) if model.is_one_sample else {}
    offered = [each for each in _RESULTS if TOPIC_OF[each] in topics and (model.priors or each not in _BAYESIAN)]
    if not offered:
        raise InputError(words("practice.one_sample"))
    return offered


def _title(result: str, model: Model) -> str:
    return plain_text(said(f"exam_result.{result.replace('.', '_')}", theta=model.unknowns))


@lru_cache(maxsize=16)
def _exercise(model: str, result: str) -> tuple[Question, record.Question, Hints]:
    questions = ModelQuestions(ModelSpec.model_construct(model=model, ask=(result,)), Path())
    question = questions(Random(0))
    recorded = question.recorded()
    return question, recorded, Hints(questions.general, result, recorded)


def _with_wrong_results(assessment: Assessment) -> list[Line]:
    """A result that nothing above it decides is still known to be wrong, unless it comes after a slip."""
    lines = list(assessment.lines)
    for end in () if assessment.first_slip else assessment.parts[0].wrong_at:
        place = bisect_left(lines, end, key=lambda line: line.start) - 1
        if place >= 0 and lines[place].verdict in _UNDECIDED:
            slip = Slip(wording("working_slip.result"), wording("practice.not_the_result"))
            lines[place] = replace(lines[place], verdict=Verdict.WRONG, slip=slip)
    return lines


def _marked(typed: Sequence[str], page: Page, lines: Sequence[Line]) -> Iterator[Block]:
    """The steps with their verdicts. A slip gets its counterexample, but finding the repair is the exercise."""
    waiting: list[Line] = []
    is_line_by_line = not any(map(_DISPLAYS.search, typed))
    for number, text in enumerate(typed, 1):
        own = [line for line in lines if page.place(line.start).line == number]
        remarks = [explained(replace(line.slip, repair="")) for line in own if line.slip]
        if not own and _RELATION.search(text):
            remarks.append(Paragraph((*said("practice.unread", line=number), as_typed(text))))
        elif not own and text.strip() and is_line_by_line:
            remarks.append(Paragraph((as_typed(text),)))
        waiting += own
        if remarks:
            yield from (*working(waiting), *remarks)
            waiting = []
    yield from working(waiting)


def _standing(mark: PartMark, lines: Sequence[Line]) -> str:
    has_slip = any(line.verdict is Verdict.WRONG for line in lines)
    if mark.is_right:
        return "right_after_a_slip" if has_slip else "arrived"
    if has_slip:
        return "slip"
    return "other_result" if mark.wrong_at else "not_yet" if lines else "empty"
