"""A chapter: an author's prose, with derivations in place of its ``derive`` blocks."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from derivations.errors import InputError
from derivations.inference.problem import pose
from derivations.inference.syllabus import TOPICS, work_out
from derivations.proof.derivation import Derivation
from derivations.reading.files import read_text
from derivations.teaching.blocks import Question, Request, located, read_block
from derivations.teaching.pages import derivation_blocks, legend
from render.document import Block, Document, Heading, Listing, walk
from render.prose import read_prose


def build_chapter(path: Path) -> Document:
    prose = read_prose(read_text(path))
    requests = _requests(prose, path)

    @cache
    def derive(question: Question) -> tuple[Derivation, ...]:
        """Works a question out once, for all the blocks that share it."""
        asked = [request.topics for request in requests.values() if request.question == question]
        topics = [topic for topic in TOPICS if any(topic in some for some in asked)] if all(asked) else None
        problem = pose(question.model, question.data, question.counts, dict(question.values), question.at)
        return work_out(problem, topics, strict=True).derivations

    document: list[Block] = []
    level, legend_place = 1, 0
    for block in prose:
        if isinstance(block, Listing) and (request := requests.get(block.line)):
            with located(path, request.line):
                for derivation in _shown(request, derive):
                    document += derivation_blocks(derivation, min(level + 1, 6) if request.has_titles else None)
            if not legend_place and legend(document):
                legend_place = len(document)
        else:
            level = block.level if isinstance(block, Heading) else level
            document.append(block)
    # The legend follows the first marks that the reader meets.
    return [*document[:legend_place], *legend(document), *document[legend_place:]]


def _requests(prose: Sequence[Block], path: Path) -> dict[int, Request]:
    """What each block asks for, by its line. All are read first, so that a slip in the last costs no waiting."""
    requests: dict[int, Request] = {}
    question = None
    for block in walk(prose):
        if isinstance(block, Listing) and block.language.lower().strip("{}. ") == "derive":
            if block not in prose:
                raise InputError(f"{path}, line {block.line}: a derive block cannot stand in a list or a quotation")
            requests[block.line] = read_block(block, path, question, TOPICS)
            question = requests[block.line].question
    return requests


def _shown(request: Request, derive: Callable[[Question], tuple[Derivation, ...]]) -> Sequence[Derivation]:
    derivations = derive(request.question)
    for topic in request.topics:
        if not any(derivation.topic == topic for derivation in derivations):
            raise InputError(f"there is nothing to show for '{topic}'; does it need a prior, data or 'at'?")
    return [d for topic in request.topics for d in derivations if d.topic == topic] or derivations
