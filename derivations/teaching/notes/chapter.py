"""A chapter: an author's prose, with derivations in place of its ``derive`` blocks."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from derivations.errors import InputError
from derivations.inference.topics.syllabus import EXAMPLE
from derivations.phrases import words
from derivations.phrases.lettering import lettered
from derivations.reading.data.files import read_text
from derivations.teaching.figures.plots import plot
from derivations.teaching.notes.blocks import located
from derivations.teaching.notes.classifying import classifier_blocks
from derivations.teaching.notes.concept import concept_blocks
from derivations.teaching.notes.edition import HANDOUT, Edition, Remarks
from derivations.teaching.notes.exercises import Piece, solving, statement
from derivations.teaching.notes.lessons import Lessons
from derivations.teaching.notes.model_block import Request, Summary, read_block
from derivations.teaching.notes.proofreading import proofread
from derivations.teaching.notes.quotes import Quoter
from derivations.teaching.notes.settings import Settings, read_settings
from derivations.teaching.notes.stretches import stretches
from derivations.teaching.notes.summary import summary_table
from derivations.teaching.pages.detail import Abridger
from derivations.teaching.pages.pages import derivation_blocks, legend, table_block
from render.document import Block, Document, Heading, Listing, Steps, walk
from render.prose import cleaned, read_prose

# Blocks that stand alone, by the key that marks them. Each is built from itself, its chapter and the heading level.
_SUBJECTS: dict[str, Callable[[Listing, Path, int, Settings], Piece]] = {
    "classifier": classifier_blocks,
    "concept": concept_blocks,
}
_PLOTS_OF_THE_MODEL = ("prior", "graph")


def build_chapter(path: Path, edition: Edition = HANDOUT, remarks: Remarks | None = None) -> Document:
    """The author's own formulas are checked if there are ``remarks`` to add to."""
    source = cleaned(read_text(path))
    settings = read_settings(source, path)
    with lettered(settings.notation):
        return _built(source, path, settings, edition, remarks)


def _built(source: str, path: Path, settings: Settings, edition: Edition, remarks: Remarks | None) -> Document:
    if not (prose := read_prose(source)):
        raise InputError(words("chapter_error.empty", path=str(path)))
    requests = _requests(prose, path, settings)
    columns = {column for request in requests.values() if isinstance(request, Summary) for column in request.columns}
    lessons = Lessons(path, [request for request in requests.values() if isinstance(request, Request)], columns)
    notices = remarks.notices if remarks else []

    blocks = {line: request for line, request in requests.items() if not isinstance(request, Summary)}
    quoted = Quoter(path, lessons, not edition.solutions).quoted(stretches(source, blocks), notices.append)
    document: list[Block] = []
    level, exercises, abridger = 2, 0, Abridger()
    for block in read_prose("\n".join(stretch.text for stretch in quoted)):
        if not (isinstance(block, Listing) and block.line in requests):
            level = min(block.level + 1, 6) if isinstance(block, Heading) else level
            document.append(block)
        elif isinstance(request := requests[block.line], Summary):
            solved = ((lessons.problem(each).model, lessons.for_table(each)) for each in lessons.summarised)
            document.append(table_block(summary_table(solved, request.columns)))
        else:
            if request:
                plots = request.plots if edition.solutions else _discreet(request, lessons, notices)
                piece = _piece(request, plots, lessons, level, abridger)
            else:
                with lettered(settings.notation._replace(respelt=True)):
                    piece = _SUBJECTS[str(_subject_of(block))](block, path, level, settings)
            exercises += piece.statement is not None
            document += piece.blocks(exercises, level, edition)
    if remarks:
        proofread(path, quoted, lessons, remarks)
    return _with_legend(document)


def _piece(request: Request, plots: Sequence[str], lessons: Lessons, level: int, abridger: Abridger) -> Piece:
    derivations = solving(request, lessons) if request.is_exercise else lessons.shown(request)
    # A solution may be printed elsewhere, so it neither leans on the chapter nor stands in for any of it.
    abridger = Abridger() if request.is_exercise else abridger
    derivations = [abridger.abridged(each, request.settings.detail) for each in derivations]
    blocks = [part for each in derivations for part in derivation_blocks(each, level if request.has_titles else None)]
    is_derived = request.has_derivations or (lessons.sharing(request) and not request.is_exercise)
    runs = (lambda: lessons.solution(request).runs) if is_derived else dict
    problem = lessons.problem(request)
    with located(lessons.path, request.line):
        blocks += [plot(kind, problem, kind, runs) for kind in plots]
    return Piece(blocks, request.settings, statement(request, lessons) if request.is_exercise else None)


def _discreet(request: Request, lessons: Lessons, notices: list[str]) -> list[str]:
    """The figures that answer no earlier exercise. A derivation that does is only reported."""
    exercises, place = () if request.is_exercise else lessons.set_on(request), f"{lessons.path}:{request.line}"
    shown = lessons.shown(request) if exercises else ()
    if any(derivation.topic == EXAMPLE for derivation in shown):
        shown = lessons.solution(request).derivations
    for exercise in exercises:
        if asked := [each.topic for each in shown if each.topic in (exercise.topics or [EXAMPLE])]:
            notices.append(str(words("chapter_notice.shows_answer", place=place, topic=asked[0], line=exercise.line)))
    is_after = any(exercise.line < request.line for exercise in exercises)
    held = [kind for kind in request.plots if is_after and kind not in _PLOTS_OF_THE_MODEL]
    notices += (str(words("chapter_notice.figure_held", place=place, kind=kind)) for kind in held)
    return [kind for kind in request.plots if kind not in held]


def _with_legend(document: Document) -> Document:
    """The legend ends the first section that has marks, so that the reader meets the two together."""
    first = next((n for n, block in enumerate(document) if isinstance(block, Steps)), len(document))
    end = next((n for n in range(first, len(document)) if isinstance(document[n], Heading)), len(document))
    return [*document[:end], *legend(document), *document[end:]]


def _requests(prose: Sequence[Block], path: Path, settings: Settings) -> dict[int, Request | Summary | None]:
    """What each block asks for, by its line, or None if it stands alone.

    All are read first, so that a slip in the last costs no waiting.
    """
    requests: dict[int, Request | Summary | None] = {}
    question = None
    names: set[str | None] = set()
    for block in walk(prose):
        if isinstance(block, Listing) and _is_derive(block):
            if block not in prose:
                with located(path, block.line):
                    raise InputError(words("chapter_error.nested"))
            if _subject_of(block):
                requests[block.line] = None
                continue
            request = requests[block.line] = read_block(block, path, question, settings)
            if isinstance(request, Request):
                question = request.question
                if request.name in names:
                    with located(path, block.line):
                        raise InputError(words("quote_error.same_name", name=str(request.name)))
                names |= {request.name} - {None}
    return requests


def _is_derive(block: Listing) -> bool:
    return block.language.lower().strip("{}. ") == "derive"


def _subject_of(block: Listing) -> str | None:
    keys = re.findall(r"(?m)^\s*(\w+)\s*[:：]", block.text.lower()) if _is_derive(block) else ()
    return next((key for key in keys if key in _SUBJECTS), None)
