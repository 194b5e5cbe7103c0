"""The steps that carry marks in a naive Bayes question, and the answers that its usual confusions lead to."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from sympy import Expr, Integer, Mul, S

from derivations.exams.key import record
from derivations.exams.questions.question import Found, Milestone, Task
from derivations.exams.scheme.mistakes import with_wrong_numbers, with_wrong_options
from derivations.inference.classifier.worksheet import Priors
from derivations.phrases import Phrase, words
from derivations.reading.data.examples import Examples
from render.document import Block, Paragraph, Steps, Table

Chances = dict[str, Expr]


def with_classifier_scheme(task: Task, table: Examples, priors: Priors, case: Sequence[bool]) -> Task:
    """The working is short already: each table or display is a step, with the sentence that leads to it."""
    steps: list[list[Block]] = [
        [*(before for before in task.solution[:place][-1:] if isinstance(before, Paragraph)), block]
        for place, block in enumerate(task.solution)
        if isinstance(block, Steps | Table)
    ]
    milestones = tuple(Milestone("working", blocks) for blocks in steps[:-1])
    task = replace(task, milestones=milestones, ending=steps[-1] if steps else ())
    wrong = _confusions(table, priors, case, is_smoothed=task.name != "plug_in")
    if isinstance(task.answer, record.Numbers):
        labels = [entry.label for entry in task.answer.entries]
        found = ((cause, [Found(name, None, float(each[name])) for name in labels]) for cause, each in wrong)
        return with_wrong_numbers(task, found)
    ranked = ((cause, each, sorted(each, key=each.__getitem__, reverse=True)) for cause, each in wrong)
    return with_wrong_options(task, ((cause, top[0]) for cause, each, top in ranked if each[top[0]] > each[top[-1]]))


def _confusions(
    table: Examples, priors: Priors, case: Sequence[bool], is_smoothed: bool
) -> Iterator[tuple[Phrase, Chances]]:
    none = Priors([0] * len(table.classes), 0, 0)
    used, other = (priors, none) if is_smoothed else (none, priors)
    factors = _factors(table, used, case)
    products = {
        "not_smoothed" if is_smoothed else "smoothed": _factors(table, other, case),
        "no_class_prior": {name: each[1:] for name, each in factors.items()},
        "present_only": {
            n: [f for f, has in zip(each, (True, *case), strict=True) if has] for n, each in factors.items()
        },
    }
    for cause, by_class in products.items():
        scores = {name: Mul(*each) for name, each in by_class.items()}
        if total := sum(scores.values()):
            yield words(f"exam_mistake.{cause}"), {name: score / total for name, score in scores.items()}
    yield words("exam_mistake.not_normalised"), {name: Mul(*each) for name, each in factors.items()}


def _factors(table: Examples, priors: Priors, case: Sequence[bool]) -> dict[str, list[Expr]]:
    """For each class its probability, and then that of each of the case's features."""
    factors = {}
    for name, added in zip(table.classes, priors.classes, strict=True):
        rows = [row for label, row in zip(table.labels, table.rows, strict=True) if label == name]
        total = Integer(len(rows)) + priors.present + priors.absent
        present = [(sum(column) + priors.present) / total for column in zip(*rows, strict=True)]
        share = (Integer(len(rows)) + added) / (len(table.rows) + sum(priors.classes))
        factors[name] = [share, *(chance if has else S.One - chance for chance, has in zip(present, case, strict=True))]
    return factors
