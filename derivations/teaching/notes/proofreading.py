"""Checks the formulas in an author's own prose, under the model that is in force where each stands."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from derivations.phrases import words
from derivations.proof.derivation import Display
from derivations.proof.judge import Verdict
from derivations.reading.pages.definitions import DEFINERS
from derivations.reading.pages.front_matter import FRONT_MATTER
from derivations.teaching.notes.edition import Remarks
from derivations.teaching.notes.lessons import Lessons
from derivations.teaching.notes.model_block import Request
from derivations.teaching.notes.stretches import Stretch
from derivations.teaching.pages.pages import derivation_blocks, without_remarks
from render.document import Equation, Math, walk
from render.formats.markdown import to_markdown
from render.prose import read_prose

if TYPE_CHECKING:
    from derivations.reports.records import Step

_RELATION = re.compile(r"[=<>≤≥≠≈∝≡∼]|\\(?:[lg](?:eq?|eqslant|t)|neq?|approx|propto|equiv|sim(?:eq)?)(?![a-z])")

# The opening ends in a formula that claims nothing, where all of it is in force.
_DIVIDER = "$0$\n\n# Text\n\n"
_VERIFIED = (Verdict.PROVED, Verdict.TESTED)
_Steps = dict[tuple[int, int], "Step"]
_PASSED_OVER = re.compile(r"<!--\s*unchecked\s*-->", re.IGNORECASE)


def proofread(path: Path, stretches: Sequence[Stretch], lessons: Lessons, remarks: Remarks) -> None:
    for _, group in groupby(stretches, lambda stretch: _model(stretch.request)):
        run = list(group)
        if not any(_RELATION.search(latex) for stretch in run for latex in _formulas(stretch.text)):
            continue
        earlier = "\n".join(stretch.text for stretch in stretches if stretch.line < run[0].line)
        wrong = _wrong(run, earlier, lessons, lambda why: remarks.notices.append(_unchecked(path, why)))
        remarks.slips += (_described(step, f"{path}:{line}") for (line, _), step in sorted(wrong.items()))


def _wrong(run: Sequence[Stretch], earlier: str, lessons: Lessons, fail: Callable[[str], None]) -> _Steps:
    """The wrong steps, other than those that are right for the model of the block on their other side."""
    steps, error = _checked(run, earlier, run[0].request, lessons)
    if error:
        fail(error)
    wrong = {place: step for place, step in steps.items() if step.verdict is Verdict.WRONG}
    for n, stretch in enumerate(run):
        here = [place for place in wrong if 0 <= place[0] - stretch.line <= stretch.text.count("\n")]
        if not (here and stretch.rival and _model(stretch.rival) != _model(stretch.request)):
            continue
        again = _checked([stretch], earlier, stretch.rival, lessons)[0]
        if right := [place for place in here if place in again and again[place].verdict in _VERIFIED]:
            # One slip gives one alarm, so these would have hidden later ones.
            wrong = {place: step for place, step in wrong.items() if place not in right}
            wrong |= _wrong(run[n + 1 :], earlier, lessons, fail) if run[n + 1 :] else {}
    return wrong


def _unchecked(path: Path, why: str) -> str:
    return str(words("chapter_notice.unchecked", chapter=str(path), why=why))


def _model(request: Request | None) -> str | None:
    return request.question.model if request else None


def _formulas(markdown: str) -> Iterator[str]:
    return (node.latex for node in walk(read_prose(markdown)) if isinstance(node, Math | Equation))


def _checked(
    run: Sequence[Stretch], earlier: str, request: Request | None, lessons: Lessons
) -> tuple[_Steps, str | None]:
    """The author's steps by line and column, checked on a page that opens with what the blocks establish."""
    # The checker is slow to import, and most chapters do not need it.
    from derivations.reports.documents import Text
    from derivations.reports.examining import examine

    paragraphs = re.split(r"(\n[ \t]*\n)", "\n".join(stretch.text for stretch in run))
    text = "".join("\n" * each.count("\n") if _PASSED_OVER.search(each) else each for each in paragraphs)
    front = found[0] if (found := FRONT_MATTER.match(earlier or text)) else ""
    text = text if earlier else "\n" * front.count("\n") + text.removeprefix(front)
    macros = (f"${latex}$" for latex in _formulas(earlier) if set(re.findall(r"\\[A-Za-z]+", latex)) & set(DEFINERS))
    opening = "\n\n".join([front, *macros, _established(request, lessons) if request else "", _DIVIDER])
    is_comparable = request and lessons.problem(request).model.is_one_sample
    checked = examine(
        Text(opening + text, "chapter.md"), _model(request) if is_comparable else None, opening.count("\n")
    )
    shift = run[0].line - 1 - opening.count("\n")
    own = (step for step in checked.steps if step.place.line + shift >= run[0].line)
    return {(step.place.line + shift, step.place.column): step for step in own}, checked.error


def _established(request: Request, lessons: Lessons) -> str:
    """The model, the names that its derivations bring in, and their results. The numbers are left out, since prose
    often supposes others."""
    model = lessons.solution(request, ["model"]).derivations[0]
    steps = (step for _, step in lessons.steps(request.question.model))
    recalled = replace(model, parts=(*model.parts, *(Display((step,)) for step in steps)))
    return to_markdown(without_remarks(list(derivation_blocks(recalled, None))))


def _described(step: "Step", place: str) -> str:
    from derivations.reports.words import advice

    key = "chapter_notice.wrong_with_repair" if step.suggestion else "chapter_notice.wrong"
    formula = f"{step.left} {step.sign} {step.right}".strip()
    return str(words(key, place=place, formula=formula, why=step.message, advice=advice(step) or ""))
