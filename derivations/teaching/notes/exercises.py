"""A block set as an exercise: what it states and asks, and its solution."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill as wrapped

from msgspec import Struct
from msgspec.structs import replace

from derivations.inference.core.problem import Problem
from derivations.inference.core.worked import as_typed, equation
from derivations.inference.core.worked_setting import stated
from derivations.inference.topics.syllabus import EXAMPLE
from derivations.phrases import Phrase, phrase_book, words
from derivations.proof.derivation import Derivation
from derivations.teaching.notes.edition import Edition
from derivations.teaching.notes.lessons import Lessons
from derivations.teaching.notes.model_block import Question, Request
from derivations.teaching.notes.settings import Settings
from derivations.teaching.pages.filling import fill, joined, said
from derivations.teaching.pages.pages import derivation_blocks, without_remarks
from render.document import Block, Heading, Items, Listing, Paragraph

# The sentences that state only the first few numbers, or none.
_ABRIDGED = (
    "example.long_data", "plates.long_sample", "plates.unlisted_data", "plates.state_as_given",
    "matrix_numbers.many_rows", "matrix_numbers.one_row", "matrix_numbers.as_given",
)  # fmt: skip
_LISTING_WIDTH = 72


class Piece(Struct, frozen=True):
    """What a block becomes. For an exercise, which has a ``statement``, the ``working`` is its solution."""

    working: Sequence[Block]
    settings: Settings
    statement: Sequence[Block] | None = None

    def blocks(self, number: int, level: int, edition: Edition) -> list[Block]:
        marks, reasons = self.settings.marks and edition.marks, self.settings.reasons and edition.reasons
        working = without_remarks(self.working, marks, reasons)
        if self.statement is None:
            return working
        asked = [Heading(level, said("exercise.title", number=number)), *without_remarks(self.statement)]
        inner = (replace(b, level=min(level + 1, 6)) if isinstance(b, Heading) else b for b in working)
        return (
            [*asked, Heading(level, said("exercise.solution", number=number)), *inner] if edition.solutions else asked
        )


def sentences(*phrases: Phrase) -> list[Block]:
    return [Paragraph(joined(map(fill, phrases)))] if phrases else []


def listed(tasks: Iterable[Phrase]) -> list[Block]:
    items = tuple((Paragraph(fill(task)),) for task in dict.fromkeys(tasks))
    return [Items(items, start=1)] if items[1:] else [item for (item,) in items]


def statement(request: Request, lessons: Lessons) -> list[Block]:
    """The model, the numbers, and what to find."""
    problem = lessons.problem(request)
    model = lessons.solution(request, ["model"]).derivations[0]
    blocks = [*derivation_blocks(model, None), *_numbers(problem, request.question)]
    derived = [derivation.topic for derivation in lessons.shown(request)]
    topics = [t for t in request.topics if t != EXAMPLE] or [t for t in derived if t not in ("model", EXAMPLE)]
    tasks = [words(f"task.{topic}", theta=problem.model.estimated or problem.model.unknowns) for topic in topics]
    tasks += [words("exercise.with_numbers")] if EXAMPLE in derived else []
    tasks += [words(key if (key := f"sketch.{kind}") in phrase_book() else "sketch.other") for kind in request.plots]
    return blocks + listed(tasks)


def solving(request: Request, lessons: Lessons) -> Iterator[Derivation]:
    """The derivations of the solution. Where the lecture has derived all of them, the numbers are enough."""
    derivations = [each for each in lessons.shown(request) if each.topic != "model" or "model" in request.topics]
    has_numbers = any(derivation.topic == EXAMPLE for derivation in derivations)
    taught, setting = lessons.taught(request) if has_numbers else set(), set(stated(lessons.problem(request)))
    for derivation in derivations:
        if derivation.topic == EXAMPLE:
            parts = tuple(part for part in derivation.parts if not (isinstance(part, Phrase) and part in setting))
            yield replace(derivation, parts=parts)
        elif derivation.topic not in taught:
            yield derivation


def _numbers(problem: Problem, question: Question) -> Iterator[Block]:
    phrases = list(stated(problem))
    if problem.at is not None:
        phrases.append(words("exercise.at", value=as_typed(problem.at)))
    if problem.at_knowns:
        phrases.append(words("exercise.at", value=tuple(equation(*known) for known in problem.at_knowns.items())))
    yield from sentences(*phrases)
    if not any(phrase.key in _ABRIDGED for phrase in phrases):
        return
    named = (*question.samples, *question.values, *question.start)
    for intro, text in (
        (words("exercise.whole_data"), question.data),
        (words("exercise.counts"), question.counts),
        *((words("exercise.all_data", name=name), text) for name, text in named if len(text) > _LISTING_WIDTH),
    ):
        if text:
            rows = text.strip().splitlines()
            is_column = not any(set(row.strip()) & set(",; \t") for row in rows)
            rows = [", ".join(rows)] if is_column else rows
            yield from sentences(intro)
            yield Listing("\n".join(wrapped(row, _LISTING_WIDTH, break_on_hyphens=False) for row in rows), "", 0)
