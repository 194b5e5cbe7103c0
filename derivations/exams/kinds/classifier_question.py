"""A question on the naive Bayes classifier of a table."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from msgspec.structs import replace
from sympy import Expr, Integer

from derivations.errors import InputError, about
from derivations.exams.drawing.chance import RejectedDrawError, pick, pick_several, pick_size
from derivations.exams.key.specification import ClassifierSpec
from derivations.exams.questions.givens import blocks_of
from derivations.exams.questions.model_draws import given_in, typed_in
from derivations.exams.questions.question import Found, Question, Task, choice_task, numerical_task
from derivations.exams.scheme.classifier import with_classifier_scheme
from derivations.inference.classifier.lessons import classify
from derivations.inference.classifier.worksheet import Priors
from derivations.inference.core.solution import Quantity, Solution
from derivations.inference.core.worked import as_typed
from derivations.phrases import wording, words
from derivations.proof.derivation import Derivation, Part, Step, Table
from derivations.reading.data.examples import Examples, read_case, read_table
from derivations.teaching.notes.classifying import class_prior, feature_prior
from derivations.teaching.pages.arguments import one_of
from derivations.teaching.pages.reply import result_json
from render.document import Block

_TOPIC_OF = {"plug_in": "plug_in", "predictive": "smoothed", "class": "smoothed"}


class ClassifierQuestions:
    def __init__(self, spec: ClassifierSpec, folder: Path) -> None:
        self._spec = spec
        text = typed_in(spec.classifier, "classifier", folder)
        with about("classifier"):
            self._table = table = read_table(text, spec.class_column)
        with about("ask"):
            self._topics = ["counts", *(_TOPIC_OF[one_of(tuple(_TOPIC_OF), name, "result")] for name in spec.ask)]
        if spec.size and spec.size[1] > len(table.rows):
            raise InputError(words("exam_draw.few_rows", rows=len(table.rows)))
        given = given_in(spec, folder, "class_prior", "feature_prior", "case")
        with about("class_prior"):
            classes = class_prior(given.get("class_prior", "1"), table).classes
        with about("feature_prior"):
            self._priors = feature_prior(given.get("feature_prior", "1"), table)
        self._class_counts = dict(zip(table.classes, [*classes] * len(table.classes), strict=False))
        with about("case"):
            self._case = read_case(given["case"], table.features) if "case" in given else None

    def __call__(self, random: Random) -> Question:
        table = self._rows(random)
        table.require_printable()
        case = self._case or tuple(bool(pick(random, 2)) for _ in table.features)
        priors = replace(self._priors, classes=[self._class_counts[name] for name in table.classes])
        solution = classify(table, priors, case, self._topics)
        unshown = {derivation.topic: _working(derivation) for derivation in solution.derivations}
        tasks = tuple(
            self._task(name, solution, table, [*unshown.pop("counts", ()), *unshown.pop(_TOPIC_OF[name], ())])
            for name in self._spec.ask
        )
        return Question(
            statement=self._statement(table, priors, case),
            tasks=tuple(with_classifier_scheme(task, table, priors, case) for task in tasks),
            settings={"case": list(map(int, case))},
            data=[[label, *map(int, row)] for label, row in zip(table.labels, table.rows, strict=True)],
            results={name: result_json(result) for name, result in solution.results.items()},
        )

    def _rows(self, random: Random) -> Examples:
        table = self._table
        if self._spec.size is None:
            return table
        kept = sorted(pick_several(random, len(table.rows), pick_size(random, self._spec.size)))
        drawn = replace(table, labels=tuple(table.labels[n] for n in kept), rows=tuple(table.rows[n] for n in kept))
        if len(drawn.classes) < len(table.classes):
            raise RejectedDrawError(words("exam_draw.class_left_out"))
        return drawn

    def _statement(self, table: Examples, priors: Priors, case: Sequence[bool]) -> list[Block]:
        rows = [(label, *map(Integer, map(int, row))) for label, row in zip(table.labels, table.rows, strict=True)]
        rows.append((wording("exam_classifier.new"), *map(Integer, map(int, case))))
        parts: list[Part] = [words("exam_classifier.table"), Table((table.class_column, *table.features), tuple(rows))]
        if "smoothed" in self._topics:
            counts = zip(table.classes, priors.classes, strict=True)
            classes = tuple(words("exam_classifier.count", count=_typed(count), name=name) for name, count in counts)
            present, absent = _typed(priors.present), _typed(priors.absent)
            parts.append(words("exam_classifier.smoothing", classes=classes, present=present, absent=absent))
        return blocks_of(parts)

    def _task(self, name: str, solution: Solution, table: Examples, working: list[Block]) -> Task:
        chances = solution.results["plug_in" if name == "plug_in" else "predictive"]
        if not (isinstance(chances, Quantity) and isinstance(chances.exact, tuple)):
            raise RejectedDrawError(words("exam_draw.zero_scores"))
        by_class = dict(zip(table.classes, chances.exact, strict=True))
        prompt = words(f"exam_classifier.{name}")
        if name != "class":
            found = [Found(label, by_class[label], float(by_class[label])) for label in self._table.classes]
            return numerical_task(name, prompt, working, found, self._spec.tolerance)
        best, *tied = (label for label, chance in by_class.items() if chance == max(by_class.values()))
        if tied:
            raise RejectedDrawError(words("exam_draw.classes_tie", first=best, second=tied[0]))
        return choice_task(name, prompt, working, self._table.classes, best)


def _working(derivation: Derivation) -> list[Block]:
    """The derivation without the table of examples, which the question has printed."""
    return blocks_of(
        part
        for part in derivation.parts
        if not isinstance(part, Table) or any(isinstance(cell, Step) for cell in part.rows[0])
    )


def _typed(count: Expr | int) -> Expr:
    return as_typed(Integer(count) if isinstance(count, int) else count)
