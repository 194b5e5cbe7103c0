"""A drawn question as the lecturer has set it: with the story, and with each part's wording and points."""

from string import ascii_lowercase

from msgspec.structs import replace

from derivations.errors import InputError, about
from derivations.exams.key import record
from derivations.exams.key.specification import GameSpec, ModelSpec, PartSpec, QuestionSpec
from derivations.exams.questions.places import Places, filled, places_of
from derivations.exams.questions.question import Question, Task
from derivations.phrases import words
from derivations.teaching.pages.filling import joined
from derivations.teaching.pages.places import places_in
from render.document import Block, Equation, Math, Paragraph, Text
from render.measure import guessed_width
from render.prose import read_prose

_AT_A_VALUE = ("predictive", "distribution.density")


def as_set(question: Question, spec: QuestionSpec) -> Question:
    texts = [spec.text, *(text for part in spec.parts for text in (part.text, part.answer))]
    places = places_of(question) if any(map(places_in, texts)) else {}
    with about("text"):
        story = read_prose(filled(spec.text, places))
    derived, tasks = {task.name: task for task in question.tasks}, []
    for position, (part, points) in enumerate(zip(spec.parts, spec.shares, strict=True)):
        with about(words("exam_part.part", number=position + 1) if spec.part else "answer"):
            _require_at(spec, part)
            name = ascii_lowercase[position] if spec.part else "text"
            task = derived[part.ask[0]] if part.ask else _by_hand(name, part, places)
            prompt = joined(map(_in_line, read_prose(filled(part.text, places)))) or task.prompt
        tasks.append(replace(task, prompt=prompt, points=points, lines=part.lines))
    return replace(question, statement=[*story, *question.statement], tasks=tuple(tasks))


def _by_hand(name: str, part: PartSpec, places: Places) -> Task:
    answer = filled(part.answer, places)
    return Task(name, (), read_prose(answer), (), record.ByHand(model_answer=answer))


def _in_line(block: Block) -> Text:
    if isinstance(block, Equation):
        latex = " ".join(block.whole.split())
        return (Math(latex, latex, guessed_width(latex)),)
    if not isinstance(block, Paragraph):
        raise InputError(words("exam_part.only_sentences"))
    return block.text


def _require_at(spec: QuestionSpec, part: PartSpec) -> None:
    """Only a part's own wording states ``at``, so where that varies, the lecturer's must state it too."""
    varies = "at" in spec.vary if isinstance(spec, ModelSpec) else isinstance(spec, GameSpec) and spec.at is None
    is_reworded = part.text and part.ask and part.ask[0] in _AT_A_VALUE
    if varies and is_reworded and "at" not in places_in(spec.text) | places_in(part.text):
        raise InputError(words("exam_place.no_at"))
