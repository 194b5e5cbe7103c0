"""A chapter: an author's prose, with derivations in place of its ``derive`` blocks."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from derivations.errors import InputError
from derivations.inference.core.solution import Run, Solution
from derivations.inference.topics.syllabus import TOPICS, work_out
from derivations.models.model import Model
from derivations.phrases import words
from derivations.proof.derivation import Derivation
from derivations.reading.data.files import read_text
from derivations.teaching.figures.plots import plot
from derivations.teaching.notes.blocks import located
from derivations.teaching.notes.classifying import classifier_blocks
from derivations.teaching.notes.concept import concept_blocks
from derivations.teaching.notes.model_block import Question, Request, Summary, read_block
from derivations.teaching.notes.settings import Settings, read_settings
from derivations.teaching.notes.summary import summary_table
from derivations.teaching.pages.pages import derivation_blocks, legend, table_block
from render.document import Block, Document, Heading, Listing, Steps, walk
from render.prose import read_prose

# Blocks that stand alone, by the key that marks them. Each is built from itself, its chapter and the heading level.
_SUBJECTS: dict[str, Callable[[Listing, Path, int], Sequence[Block]]] = {
    "classifier": classifier_blocks,
    "concept": concept_blocks,
}


def build_chapter(path: Path) -> Document:
    source = read_text(path)
    settings = read_settings(source, path)
    prose = read_prose(source)
    if not prose:
        raise InputError(words("chapter_error.empty", path=str(path)))
    requests = _requests(prose, path, settings)

    questions = [request for request in requests.values() if isinstance(request, Request) and request.has_derivations]
    columns = {column for request in requests.values() if isinstance(request, Summary) for column in request.columns}

    @cache
    def derive(question: Question) -> tuple[Model, Solution]:
        """Works a question out once, for all the blocks that share it."""
        problem = question.posed()
        asked = [request.topics for request in questions if request.question == question]
        wanted = {topic for some in asked for topic in some}
        wanted |= {column for column in columns if problem.model.priors or column == "mle"}
        topics = [topic for topic in TOPICS if topic in wanted] if all(asked) else None
        return problem.model, work_out(problem, topics, strict=True)

    def derived(request: Request) -> tuple[Model, Solution]:
        with located(path, request.line):
            return derive(request.question)

    document: list[Block] = []
    level = 1
    for block in prose:
        request = requests.get(block.line) if isinstance(block, Listing) else None
        if isinstance(request, Summary):
            document.append(table_block(summary_table(map(derived, questions), request.columns)))
        elif request:
            with located(path, request.line):
                if request.has_derivations:
                    _, solution = derive(request.question)
                    for derivation in _shown(request, solution.derivations):
                        document += derivation_blocks(derivation, min(level + 1, 6) if request.has_titles else None)
                is_shared = any(other.question == request.question for other in questions)
                runs = partial(_runs, derive, request.question) if is_shared else dict
                document += [plot(kind, request.question.posed(), kind, runs) for kind in request.plots]
        elif isinstance(block, Listing) and (subject := _subject_of(block)):
            document += _SUBJECTS[subject](block, path, min(level + 1, 6))
        else:
            level = block.level if isinstance(block, Heading) else level
            document.append(block)
    return _with_legend(document)


def _runs(derive: Callable[[Question], tuple[Model, Solution]], question: Question) -> Mapping[str, Run]:
    return derive(question)[1].runs


def _with_legend(document: Document) -> Document:
    """The legend ends the first section that has marks, so that the reader meets the two together."""
    first = next((n for n, block in enumerate(document) if isinstance(block, Steps)), len(document))
    end = next((n for n in range(first, len(document)) if isinstance(document[n], Heading)), len(document))
    return [*document[:end], *legend(document), *document[end:]]


def _requests(prose: Sequence[Block], path: Path, settings: Settings) -> dict[int, Request | Summary]:
    """What each block asks for, by its line. All are read first, so that a slip in the last costs no waiting."""
    requests: dict[int, Request | Summary] = {}
    question = None
    for block in walk(prose):
        if isinstance(block, Listing) and _is_derive(block):
            if block not in prose:
                with located(path, block.line):
                    raise InputError(words("chapter_error.nested"))
            if _subject_of(block):
                continue
            request = requests[block.line] = read_block(block, path, question, settings)
            question = request.question if isinstance(request, Request) else question
    return requests


def _is_derive(block: Listing) -> bool:
    return block.language.lower().strip("{}. ") == "derive"


def _subject_of(block: Listing) -> str | None:
    keys = re.findall(r"(?m)^\s*(\w+)\s*[:：]", block.text.lower()) if _is_derive(block) else ()
    return next((key for key in keys if key in _SUBJECTS), None)


def _shown(request: Request, derivations: Sequence[Derivation]) -> Sequence[Derivation]:
    for topic in request.topics:
        if not any(derivation.topic == topic for derivation in derivations):
            raise InputError(words("chapter_error.nothing", topic=topic))
    return [d for topic in request.topics for d in derivations if d.topic == topic] or derivations
