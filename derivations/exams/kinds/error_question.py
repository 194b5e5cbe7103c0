"""A question that shows a derivation with one slip in it, and asks which line is wrong."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

from msgspec.structs import replace

from derivations.errors import InputError, about
from derivations.exams.drawing.chance import pick_several
from derivations.exams.key.specification import ErrorSpec
from derivations.exams.questions.givens import blocks_of, unmarked
from derivations.exams.questions.model_draws import typed_in
from derivations.exams.questions.question import Question, choice_task
from derivations.exams.scheme.mistakes import with_wrong_options
from derivations.exams.slips.slips import Slipped, slips
from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import EXAMPLE, TOPICS, SymbolicSolution
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Display, Step
from derivations.teaching.pages.arguments import one_of
from render.document import Block, Steps

_CONVENTIONS = {"em.freeze": "exam_graph.held", "mean_field.families": "exam_graph.named_factors"}


class ErrorQuestions:
    def __init__(self, spec: ErrorSpec, folder: Path) -> None:
        text = typed_in(spec.model, "model", folder)
        with about("model"):
            model = pose(text).model
        with about("find_error"):
            topic = one_of(tuple(t for t in TOPICS if t not in ("model", EXAMPLE)), spec.find_error.lower(), "topic")
            general = SymbolicSolution(model, [topic], concise=True)
        self._topic = topic
        self._title = general.derivations[topic].title
        self._model = general.derivations["model"]
        # Without these, a line that holds r_nk fixed would look wrong, and the factors' names would mean nothing.
        parts = (part for name in general.needs(topic) for part in general.derivations[name].parts)
        self._conventions = [
            replace(part, key=_CONVENTIONS[part.key])
            for part in parts
            if isinstance(part, Phrase) and part.key in _CONVENTIONS
        ]
        derivations = [general.derivations[name] for name in general.needs(topic)]
        self._candidates = [cache(lambda plant=plant: self._question(plant)) for plant in slips(derivations)]

    def __call__(self, random: Random) -> Question:
        count = len(self._candidates)
        for position in pick_several(random, count, count):
            if question := self._candidates[position]():
                return question
        raise InputError(words("exam_draw.no_slip", topic=self._topic))

    def _question(self, plant: Callable[[], Slipped | None]) -> Question | None:
        if (slipped := plant()) is None:
            return None
        stated = {step.claim for step in self._model.steps}
        preamble = tuple(replace(step, continues=False) for step in slipped.preamble if step.claim not in stated)
        statement = [
            *unmarked(blocks_of(self._model.parts)),
            *unmarked(blocks_of([words("exam_error.granted"), Display(preamble)] if preamble else [])),
            *blocks_of([words("exam_error.attempt", title=self._title), *self._conventions]),
            *_numbered(slipped.lines),
        ]
        number = str(slipped.wrong + 1)
        found = words("exam_error.found", number=number, kind=slipped.kind)
        solution = blocks_of([found, Display((replace(slipped.correct, continues=False),))])
        options = [str(n) for n in range(1, len(slipped.lines) + 1)]
        task = replace(choice_task("error", words("exam_error.ask"), solution, options, number), ending=solution)
        later = [
            (words("exam_mistake.next_line"), str(slipped.wrong + 2)),
            (words("exam_mistake.last_line"), options[-1]),
        ]
        return Question(statement, (with_wrong_options(task, later),))


def _numbered(lines: tuple[Step, ...]) -> list[Block]:
    """Each line has its number where its verdict would be."""
    # A reason keeps a short line from running on from the one before.
    labelled = (
        replace(step, reason=words("exam_error.line", number=str(number), reason=step.reason))
        for number, step in enumerate(lines, 1)
    )
    (steps,) = blocks_of([Display(tuple(labelled))])
    assert isinstance(steps, Steps)
    return [replace(steps, rows=tuple(replace(row, mark="") for row in steps.rows))]
