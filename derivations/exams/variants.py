"""The variants of an exam: the same for one seed, and no two with the same answers."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

from derivations.errors import InputError, about
from derivations.exams.drawing.chance import RejectedDrawError
from derivations.exams.key.specification import (
    ClassifierSpec,
    ErrorSpec,
    GameSpec,
    ModelSpec,
    NumericalSpec,
    QuestionSpec,
    TextSpec,
)
from derivations.exams.kinds.classifier_question import ClassifierQuestions
from derivations.exams.kinds.error_question import ErrorQuestions
from derivations.exams.kinds.game_question import GameQuestions
from derivations.exams.models.model_question import ModelQuestions
from derivations.exams.questions.hand_sized import require_small_denominators
from derivations.exams.questions.question import Question, Variant
from derivations.exams.questions.setting import as_set
from derivations.phrases import words

_MOST_REJECTED = 200  # draws of a question in a row that are poor, or that only repeat a variant
_SPARE_DRAWS = 30  # in all, to keep one question's answers from coming up again

# Each does a question's general work once, when it is made, and then draws any number of variants.
_GENERATORS: dict[type[QuestionSpec], Callable[[Any, Path], Callable[[Random], Question]]] = {
    ModelSpec: ModelQuestions,
    ErrorSpec: ErrorQuestions,
    GameSpec: GameQuestions,
    ClassifierSpec: ClassifierQuestions,
    TextSpec: lambda spec, folder: lambda random: Question((), ()),
}


class _Source:
    """Draws one question for variant after variant, and while that is easy, with answers that it has not yet had."""

    def __init__(self, spec: QuestionSpec, number: int, folder: Path) -> None:
        self._place = words("exam_file.question", number=number)
        with about(self._place):
            self._generator = _GENERATORS[type(spec)](spec, folder)
        self._spec = spec
        self._seen: set[str] = set()
        self._spare_draws = _SPARE_DRAWS

    def draw(self, random: Random) -> Question:
        with about(self._place):
            question = self._accepted(random)
            while _answers([question]) in self._seen and self._spare_draws:
                self._spare_draws -= 1
                question = self._accepted(random)
            self._seen.add(_answers([question]))
            return as_set(question, self._spec)

    def _accepted(self, random: Random) -> Question:
        for _ in range(_MOST_REJECTED):
            try:
                question = self._generator(random)
                if isinstance(self._spec, NumericalSpec) and self._spec.max_denominator:
                    for task in question.tasks:
                        require_small_denominators(task.name, task.answer, self._spec.max_denominator)
                return question
            except RejectedDrawError as error:
                last = str(error).rstrip(". ")
        raise InputError(words("exam_draw.all_rejected", cause=last))


def draw_variants(specs: Sequence[QuestionSpec], path: Path, wanted: int, seed: int) -> Iterator[Variant]:
    """A variant depends only on the seed and on those before it, so asking for more keeps the earlier ones."""
    with about(path):
        sources = [_Source(spec, number, path.parent) for number, spec in enumerate(specs, 1)]
    taken: set[str] = set()
    for position in range(1, wanted + 1):
        randoms = [Random(f"{seed}/{position}/{number}") for number in range(1, len(sources) + 1)]
        with about(path):
            questions = list(map(_Source.draw, sources, randoms))
            for turn in list(range(len(sources))) * _MOST_REJECTED:
                if _answers(questions) not in taken:
                    break
                questions[turn] = sources[turn].draw(randoms[turn])
            else:
                raise InputError(words("exam_draw.few_variants", wanted=wanted, found=len(taken)))
        taken.add(_answers(questions))
        yield Variant(f"{position:02}", tuple(questions))


def _answers(questions: list[Question]) -> str:
    """As they are printed, since a difference in a later digit would not stop a student from copying."""
    return repr([entry.decimal or entry.exact for each in questions for task in each.tasks for entry in task.entries])
