"""A part of a question that asks for a general formula."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace
from sympy import Add, Basic, Eq, Expr, Gt, Piecewise, S, Symbol, Tuple

from derivations.algebra.conditions import conditions_for, supposing, usual_case
from derivations.algebra.powers import neat
from derivations.errors import InputError
from derivations.exams.key.formulas import formulas_answer
from derivations.exams.questions.givens import blocks_of
from derivations.exams.questions.question import Entry, Task
from derivations.exams.questions.results import FUNCTIONS, KERNELS, Component, components
from derivations.inference.core.arrays import matrices_of
from derivations.inference.core.board import Board
from derivations.inference.core.solution import Result
from derivations.inference.topics.results import TOPIC_OF
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.notation import arrange
from derivations.phrases import Filling, Phrase, words
from derivations.proof.judge import judge
from derivations.teaching.pages.filling import fill, joined, said
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import owner
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain
from render.document import Document, plain_text


class FormulaRequest:
    def __init__(self, name: str, result: str, what: Filling, general: SymbolicSolution, found: Result) -> None:
        self._name, self._model = name, general.model
        self._parts = components(result, found, general.model)
        if not all(part.quantity.formula is not None and part.quantity.closed_form for part in self._parts):
            refusal = "exam_draw.no_function" if result in FUNCTIONS else "exam_draw.no_formula"
            raise InputError(words(refusal, result=result))
        if matrices_of(self._model):
            self._parts = list(map(_in_stated_names, self._parts))
        context, named = general.context(TOPIC_OF[result]), list[Expr]()
        if "likelihood" in general.needs(TOPIC_OF[result]):
            statistics = general.outcome("likelihood").statistics
            context, named = _for_all_data(statistics.attached(context), general), list(statistics.definitions)
        provisos = [condition for part in self._parts for condition in _provisos(part)]
        self.leaves_out_the_ends = False
        for place, part in enumerate(self._parts if result == "map" else ()):
            if usual := _textbook_mode(part.quantity.expr, self._model.knowns, context):
                mode = statistics.named(neat(usual[0], context))
                self._parts[place] = replace(part, quantity=replace(part.quantity, formula=mode, expr=mode))
                provisos += usual[1]
                self.leaves_out_the_ends = True
        in_symbols = context.freeing(*named, self._model.size)
        self._provisos = tuple(dict.fromkeys(unfold(condition, in_symbols) for condition in provisos))
        self._context = supposing(context, [each for each in self._provisos if each not in context.conditions])
        self._kernel_of = tuple(map(owner, general.model.unknowns)) if result in KERNELS else ()
        sentences = self._notation()
        if self._provisos:
            sentences.append(words("exam_ask.assume", conditions=self._provisos))
        self._prompt, self._notes = said("exam_ask.formula", what=what), joined(map(fill, sentences))
        self._tasks: dict[object, Task] = {}

    def task(self, derivation: Document, values: Mapping[Expr, Value]) -> Task:
        """With those of the values that are single numbers put in."""
        numbers = {name: value for name, value in values.items() if name.is_Symbol and name in self._model.knowns}
        if (key := tuple(numbers.items())) not in self._tasks:
            self._tasks[key] = self._task(derivation, numbers)
        return self._tasks[key]

    def _task(self, derivation: Document, numbers: Mapping[Expr, Value]) -> Task:
        board = Board(replace(self._context, values={}).defining(numbers), ())
        formulas = {}
        for part in self._parts:
            board.start(part.quantity.formula)
            if depends(part.quantity.formula, *numbers):
                board.equals(neat(substitute(plain(board.last), numbers), self._context), "exam_key.insert")
            formulas[fill(part.label)] = board.last
        labelled = {plain_text(label): formula for label, formula in formulas.items()}
        entries = tuple(Entry(label, fill(formula)) for label, formula in formulas.items())
        answer = formulas_answer(labelled, board.context, self._kernel_of)
        return Task(
            self._name, self._prompt, [*derivation, *blocks_of(board.parts)], entries, answer, notes=self._notes
        )

    def _notation(self) -> list[Phrase]:
        """What a student cannot know from the model: the names of statistics, and of a new observation."""
        used = free_variables(Tuple(*(part.quantity.expr for part in self._parts), *self._provisos))
        definitions = {head: body for head, body in self._context.definitions.items() if owner(head) in used}
        names = tuple(Eq(head, body, evaluate=False) for head, body in definitions.items())
        stated = {*map(owner, (*self._model.context.domains, *definitions)), self._model.size}
        heads = (head for head in self._context.domains if isinstance(head, Symbol | Matrix))
        new = tuple(head for head in heads if owner(head) in used - stated)
        return [
            words(key, names=found) for key, found in (("exam_ask.new", new), ("exam_ask.notation", names)) if found
        ]


def _in_stated_names(part: Component) -> Component:
    """Without names such as m_N, which stand for another part of the answer."""
    quantity = part.quantity
    if free_variables(quantity.formula) <= free_variables(quantity.expr):
        return part
    return replace(part, quantity=replace(quantity, formula=arrange(quantity.expr)))


def _textbook_mode(mode: Expr, knowns: Collection[Expr], context: Context) -> tuple[Expr, tuple[Basic, ...]] | None:
    """The mode inside the range with its conditions, if a strong enough prior meets them whatever the data.

    A textbook gives (N_1 + a - 1)/(N + a + b - 2) for the prior Beta(a, b), and has a > 1 and b > 1 in mind.
    """
    value, conditions = usual_case(mode)
    if not isinstance(mode, Piecewise):
        conditions = conditions_for([plain(each.gts - each.lts) for each in conditions], context)
    is_usual = all(isinstance(each, Gt) and _is_met_by_the_prior(each, knowns, context) for each in conditions)
    return (value, conditions) if conditions and is_usual else None


def _is_met_by_the_prior(condition: Gt, knowns: Collection[Expr], context: Context) -> bool:
    terms = Add.make_args(plain(condition.lhs - condition.rhs).expand())
    of_the_data = [term for term in terms if not (term.is_number or depends(term, *knowns))]
    return depends(condition, *knowns) and judge(Claim(Add(*of_the_data), Sign.AT_LEAST, S.Zero), context).verified


def _provisos(part: Component) -> tuple[Basic, ...]:
    """The conditions without which the result does not exist, or has another formula."""
    note = part.quantity.note
    conditions = note.gaps["conditions"] if note and note.key == "example.provided" else ()
    assert isinstance(conditions, tuple)
    return conditions


def _for_all_data(context: Context, general: SymbolicSolution) -> Context:
    """The context without what the derivation supposed of the data on its way, such as x̄ > 0."""
    model, given = general.model, general.context("likelihood")
    supposed = [
        condition
        for condition in context.conditions
        if not (condition.is_Equality or condition in given.conditions)
        and depends(unfold(condition, context), owner(model.observation.variate))
    ]
    narrowed = {head: given.domain_of(head) for head in context.domains if any(head in c.args for c in supposed)}
    return replace(context.within(narrowed), conditions=tuple(c for c in context.conditions if c not in supposed))
