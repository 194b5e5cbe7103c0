"""A part of a question that asks for a general formula."""

from collections.abc import Mapping
from dataclasses import replace

from sympy import Eq, Expr

from derivations.algebra.binding import depends, free_variables, substitute
from derivations.algebra.powers import neat
from derivations.algebra.scope import Scope, Value
from derivations.algebra.symbols import owner
from derivations.algebra.written import plain
from derivations.errors import InputError
from derivations.exams.formulas import formulas_answer
from derivations.exams.givens import blocks_of
from derivations.exams.question import Entry, Task
from derivations.exams.results import FUNCTIONS, KERNELS, TOPIC_OF, components
from derivations.inference.board import Board, words
from derivations.inference.solution import Result
from derivations.inference.syllabus import General
from derivations.proof.derivation import Filling, Phrase
from derivations.teaching.filling import fill
from render.document import Document, Text, plain_text


class FormulaRequest:
    def __init__(self, name: str, result: str, what: Filling, general: General, found: Result) -> None:
        self._name, self._model = name, general.model
        self._parts = components(result, found, general.model)
        if not all(part.quantity.formula is not None and part.quantity.closed_form for part in self._parts):
            advice = "" if result in FUNCTIONS else "; ask for its number, with 'size' or 'data'"
            raise InputError(f"no general formula was found for '{result}' in this model{advice}")
        self._scope: Scope = general.outcome("likelihood").statistics.attached(general.scope(TOPIC_OF[result]))
        self._kernel_of = tuple(map(owner, general.model.unknowns)) if result in KERNELS else ()
        sentences = [words("exam_ask.formula", what=what), *self._notation()]
        self._prompt: Text = tuple(piece for sentence in sentences for piece in (" ", *fill(sentence)))[1:]
        self._tasks: dict[object, Task] = {}

    def task(self, derivation: Document, values: Mapping[Expr, Value]) -> Task:
        """With those of the values that are single numbers put in."""
        numbers = {name: value for name, value in values.items() if name.is_Symbol and name in self._model.knowns}
        if (key := tuple(numbers.items())) not in self._tasks:
            self._tasks[key] = self._task(derivation, numbers)
        return self._tasks[key]

    def _task(self, derivation: Document, numbers: Mapping[Expr, Value]) -> Task:
        board = Board(replace(self._scope, values={}).defining(numbers), ())
        formulas = {}
        for part in self._parts:
            board.start(part.quantity.formula)
            if depends(part.quantity.formula, *numbers):
                board.equals(neat(substitute(plain(board.last), numbers), self._scope), "exam_key.insert")
            formulas[fill(part.label)] = board.last
        labelled = {plain_text(label): formula for label, formula in formulas.items()}
        entries = tuple(Entry(label, fill(formula)) for label, formula in formulas.items())
        answer = formulas_answer(labelled, board.scope, self._kernel_of)
        return Task(self._name, self._prompt, [*derivation, *blocks_of(board.parts)], entries, answer)

    def _notation(self) -> list[Phrase]:
        """What a student cannot know from the model: the names of statistics, and of a new observation."""
        used = {variable for part in self._parts for variable in free_variables(part.quantity.expr)}
        definitions = {head: body for head, body in self._scope.definitions.items() if owner(head) in used}
        names = tuple(Eq(head, body, evaluate=False) for head, body in definitions.items())
        stated = {*map(owner, (*self._model.scope.domains, *definitions)), self._model.size}
        new = tuple(head for head in self._scope.domains if head.is_Symbol and head in used - stated)
        return [
            words(key, names=found) for key, found in (("exam_ask.new", new), ("exam_ask.notation", names)) if found
        ]
