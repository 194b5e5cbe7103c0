"""A drawn question as the lecturer has set it: with the story, and with each part's wording and points."""

from dataclasses import replace
from string import ascii_lowercase

from derivations.exams.key import record
from derivations.exams.key.specification import QuestionSpec
from derivations.exams.questions.question import Question, Task
from derivations.teaching.pages.filling import joined
from render.document import Paragraph, Text
from render.prose import read_prose


def as_set(question: Question, spec: QuestionSpec) -> Question:
    derived, tasks = {task.name: task for task in question.tasks}, []
    for position, (part, points) in enumerate(zip(spec.parts, spec.shares, strict=True)):
        if part.ask:
            task = derived[part.ask[0]]
        else:
            name = ascii_lowercase[position] if spec.part else "text"
            task = Task(name, (), read_prose(part.answer), (), record.ByHand(model_answer=part.answer))
        tasks.append(replace(task, prompt=_wording(part.text) or task.prompt, points=points, lines=part.lines))
    return replace(question, statement=[*read_prose(spec.text), *question.statement], tasks=tuple(tasks))


def _wording(text: str) -> Text:
    return joined([block.text for block in read_prose(text) if isinstance(block, Paragraph)])
