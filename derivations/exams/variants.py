"""The variants of an exam: the same for one seed, and no two with the same answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random

from derivations.errors import InputError
from derivations.exams.classifier_question import ClassifierSetter
from derivations.exams.error_question import ErrorSetter
from derivations.exams.game_question import GameSetter
from derivations.exams.model_question import ModelSetter
from derivations.exams.question import Question, Setter, SpoiltError
from derivations.exams.specification import (
    ClassifierSpec,
    ErrorSpec,
    ExamSpec,
    GameSpec,
    ModelSpec,
    QuestionSpec,
    about,
)

_PATIENCE = 200  # draws of a question in a row that are spoilt, or that only repeat a variant


@dataclass(frozen=True)
class Variant:
    id: str
    questions: tuple[Question, ...]


def draw_variants(exam: ExamSpec, wanted: int, seed: int) -> Iterator[Variant]:
    """A variant depends only on the seed and on those before it, so asking for more keeps the earlier ones."""
    setters = []
    for number, spec in enumerate(exam.questions, 1):
        with about(f"{exam.path}: question {number}"):
            setters.append(_setter(spec, exam.path.parent))
    taken: set[str] = set()
    for position in range(1, wanted + 1):
        with about(exam.path):
            streams = [_draws(s, number, Random(f"{seed}/{position}/{number}")) for number, s in enumerate(setters, 1)]
            questions = list(map(next, streams))
            for attempt in count():
                if (answers := _answers(questions)) not in taken:
                    break
                if attempt == _PATIENCE * len(streams):
                    raise InputError(
                        f"{wanted} variants are wanted, but only {len(taken)} with different answers could be found; "
                        "add values to 'vary', or widen 'size'"
                    )
                questions[attempt % len(streams)] = next(streams[attempt % len(streams)])
        taken.add(answers)
        yield Variant(f"{position:02}", tuple(questions))


def _setter(spec: QuestionSpec, folder: Path) -> Setter:
    match spec:
        case ErrorSpec():
            return ErrorSetter(spec, folder)
        case GameSpec():
            return GameSetter(spec, folder)
        case ClassifierSpec():
            return ClassifierSetter(spec, folder)
    assert isinstance(spec, ModelSpec)
    return ModelSetter(spec, folder)


def _draws(setter: Setter, number: int, random: Random) -> Iterator[Question]:
    while True:
        with about(f"question {number}"):
            question = _unspoilt(setter, random)
        yield question


def _unspoilt(setter: Setter, random: Random) -> Question:
    for _ in range(_PATIENCE - 1):
        try:
            return setter(random)
        except SpoiltError:
            continue
    try:
        return setter(random)
    except SpoiltError as error:
        raise InputError(f"{str(error).rstrip('. ')} (and no other draw did better)") from error


def _answers(questions: list[Question]) -> str:
    """As they are printed, since a difference in a later digit would not stop a student from copying."""
    return repr([entry.decimal or entry.exact for each in questions for task in each.tasks for entry in task.entries])
