"""The wrong answers to expect for a part: those candidates that are possible, and clearly not the right answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from functools import reduce
from itertools import chain, tee
from math import isclose
from typing import Any

from msgspec.structs import replace
from sympy import Expr, Symbol, Tuple, nan, zoo

from derivations import notation
from derivations.algebra.powers import neat
from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.exams.key import record
from derivations.exams.key.formulas import context_of
from derivations.exams.key.prefix import from_prefix, to_prefix
from derivations.exams.questions.question import Entry, Found, FoundArray, Mistake, Task, numerical_task
from derivations.exams.scheme.confusions import Confusion, Confusions, Formulas, statistics_of
from derivations.inference.core.example import with_value
from derivations.inference.core.solution import Quantity
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.phrases import Phrase
from derivations.proof.judge import Verdict, judge
from derivations.teaching.pages.filling import fill
from derivations.terms.binding import at_index, free_variables, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.domain import POSITIVE, REAL, UNIT, Domain
from derivations.terms.matrices import Matrix, ShapeError, is_number
from derivations.terms.symbols import key_of
from derivations.terms.written import plain

Numbers = Sequence[Found | FoundArray]

_MOST = 3
_ROUNDING = 1e-6
_MARGIN = 2.1  # tolerances between two answers, so that no typed number counts as both
_ESTIMATES = ("mle", "map", "posterior_mean", "method_of_moments", "em")
_UNCOMPUTABLE = (OutOfReachError, ShapeError, ArithmeticError, IndexError, TypeError)


def with_wrong_numbers(task: Task, candidates: Iterable[tuple[Phrase, Numbers]]) -> Task:
    assert isinstance(task.answer, record.Numbers)
    tolerance, taken, mistakes = task.answer.tolerance, [_flat([entry.value for entry in task.answer.entries])], []
    for cause, found in candidates:
        values = _flat([each.value for each in found])
        if not any(_are_close(values, other, _MARGIN * tolerance) for other in taken):
            taken.append(values)
            wrong = numerical_task(task.name, (), (), found, Fraction(tolerance))
            assert isinstance(wrong.answer, record.Numbers)
            mistakes.append(Mistake(fill(cause), wrong.entries, wrong.answer.entries))
        if len(mistakes) == _MOST:
            break
    return replace(task, mistakes=tuple(mistakes))


def with_wrong_options(task: Task, candidates: Iterable[tuple[Phrase, str]]) -> Task:
    assert isinstance(task.answer, record.Choice)
    causes: dict[str, Phrase] = {}
    for cause, option in candidates:
        if option in task.answer.options and option not in task.answer.right:
            causes.setdefault(option, cause)
    mistakes = (Mistake(fill(cause), (Entry((), (option,)),), option=option) for option, cause in causes.items())
    return replace(task, mistakes=tuple(mistakes)[:_MOST])


def range_of(result: str, unknown: object, general: SymbolicSolution) -> Domain:
    """Where an answer must lie for a student to leave it standing."""
    model, name = general.model, result.rpartition(".")[2]
    if result.partition(".")[0] in _ESTIMATES and unknown in model.unknowns and not isinstance(unknown, Matrix):
        return model.context.domain_of(unknown)
    if name in ("predictive", "evidence", "evidence_of_counts"):
        return UNIT if model.is_one_sample and model.observation.support.integer else POSITIVE
    is_positive = name.endswith(("variance", "error", "mse", "statistic")) and not isinstance(unknown, Matrix)
    return UNIT if name in ("p_value", "prior_weight") else POSITIVE if is_positive else REAL


class Expected:
    """The wrong answers to one part of a model's question. Their formulas are found once, and only as they are needed.

    ``neighbours`` are other results that may be given for this one. An entry outside its ``domain`` would be noticed.
    """

    def __init__(
        self,
        result: str,
        topic: str,
        general: SymbolicSolution,
        spellings: Sequence[str] = (),
        neighbours: Iterable[Confusion] = (),
        domains: Sequence[Domain] = (),
    ) -> None:
        self._asked, self._spellings = (result, topic, general), spellings
        (self._neighbours,), self._domains = tee(neighbours, 1), domains
        self._found: dict[Formulas, tuple[Formulas, Iterator[Confusion]]] = {}
        self._by_formulas: dict[str, tuple[Mistake, ...]] = {}

    def in_numbers(
        self,
        task: Task,
        right: Sequence[Quantity],
        found: Callable[[list[Quantity]], Numbers],
        context: Context | None = None,
    ) -> Task:
        """``found`` labels quantities as the task's own are. The ``context`` has values that their recipes lack."""
        recipes = [each.recipe for each in right if each.recipe and each.recipe.share is None]
        if len(recipes) < len(right):
            return task
        context = reduce(Context.joined, (recipe.context for recipe in recipes), context or Context())
        kept = {
            *statistics_of(self._asked[2]),
            *(name for each in right if each.expr is not None for name in _names(each.expr)),
        }
        formulas, candidates = self._confusions(tuple(recipe.formula for recipe in recipes), context, kept)
        calculator = Calculator(context)
        # Wrong formulas are trusted only with values at which the right ones give the key's answer.
        again = _evaluated(formulas, right, calculator) if formulas else None
        if not again or not _are_close(_flat([q.value for q in again]), _flat([q.value for q in right]), _ROUNDING):
            return task
        evaluated = ((cause, _evaluated(wrong, right, calculator)) for cause, wrong in candidates)
        possible = ((cause, found(each)) for cause, each in evaluated if each and self._is_possible(each, calculator))
        return with_wrong_numbers(task, possible)

    def in_formulas(self, task: Task, right: Sequence[Quantity], settings: Mapping[Expr, Value]) -> Task:
        """The answer has those of the ``settings`` that are single numbers in place of their names."""
        assert isinstance(task.answer, record.Formulas)
        if (key := repr(task.answer.entries)) not in self._by_formulas:
            self._by_formulas[key] = tuple(self._refuted(task, task.answer, right, settings))
        return replace(task, mistakes=self._by_formulas[key])

    def _refuted(
        self, task: Task, answer: record.Formulas, quantities: Sequence[Quantity], settings: Mapping[Expr, Value]
    ) -> Iterator[Mistake]:
        context, right = context_of(answer), tuple(from_prefix(entry.expr) for entry in answer.entries)
        usable = _names(Tuple(*right, *context.definitions, *context.domains))
        _, topic, general = self._asked
        derived = tuple(each.recipe.formula if each.recipe else each.formula for each in quantities)
        formulas, candidates = self._confusions(derived, general.context(topic), usable)
        numbers = {name: value for name, value in settings.items() if name.is_Symbol and name in general.model.knowns}
        varying = tuple(map(from_prefix, answer.proportional_in))

        def verdicts(ours: Formulas, theirs: Formulas) -> Iterator[Verdict]:
            sign = Sign.PROPORTIONAL if varying else Sign.EQUAL
            return (judge(Claim(a, sign, b, varying), context).verdict for a, b in zip(ours, theirs, strict=True))

        def settled(some: Formulas) -> Formulas:
            return tuple(neat(substitute(formula, numbers), context) for formula in some)

        if len(formulas) != len(right) or not set(verdicts(settled(formulas), right)) <= {
            Verdict.PROVED,
            Verdict.TESTED,
        }:
            return
        taken = [right]
        for cause, candidate in candidates:
            with suppress(*_UNCOMPUTABLE):
                wrong = settled(candidate)
                is_usable = _names(Tuple(*wrong)) <= usable and not Tuple(*wrong).has(nan, zoo)
                if is_usable and all(Verdict.WRONG in verdicts(wrong, other) for other in taken):
                    shown = [notation.arrange(formula) for formula in wrong]
                    stored = [
                        record.Formula(label=entry.label, latex=notation.latex(each), expr=to_prefix(each))
                        for entry, each in zip(answer.entries, shown, strict=True)
                    ]
                    entries = tuple(Entry(e.label, fill(each)) for e, each in zip(task.entries, shown, strict=True))
                    taken.append(wrong)
                    yield Mistake(fill(cause), entries, stored)
            if taken[_MOST:]:
                return

    def _confusions(
        self, formulas: Formulas, context: Context, kept: set[Expr]
    ) -> tuple[Formulas, Iterator[Confusion]]:
        """The right formulas in the kept names, and the wrong ones. A copy of a ``tee`` replays what it has yielded."""
        if formulas not in self._found:
            self._found[formulas] = (), iter(())
            with suppress(*_UNCOMPUTABLE):
                confusions = Confusions(*self._asked, formulas, context, set(map(key_of, kept)), self._spellings)
                alike = (each for each in copy(self._neighbours) if len(each[1]) == len(formulas))
                self._found[formulas] = confusions.right, tee(chain(alike, confusions), 1)[0]
        right, candidates = self._found[formulas]
        return right, copy(candidates)

    def _is_possible(self, wrong: Sequence[Quantity], calculator: Calculator) -> bool:
        for quantity, domain in zip(wrong, self._domains, strict=False):
            with suppress(*_UNCOMPUTABLE):  # the range may move with another unknown
                lower, upper = map(float, calculator.ends(domain))
                if not all(lower < value < upper for value in _flat(quantity.value)):
                    return False
        return True


def _names(formula: Any) -> set[Expr]:
    return set(free_variables(plain(formula)))


def _evaluated(formulas: Formulas, like: Sequence[Quantity], calculator: Calculator) -> list[Quantity] | None:
    with suppress(*_UNCOMPUTABLE):
        values = [_value(formula, quantity.value, calculator) for formula, quantity in zip(formulas, like, strict=True)]
        quantities = [
            with_value(replace(q, closed_form=q.exact is not None), v) for q, v in zip(like, values, strict=True)
        ]
        if all(len(_flat(ours.value)) == len(_flat(q.value)) for ours, q in zip(quantities, like, strict=True)):
            return quantities
    return None


def _value(formula: Expr, like: object, calculator: Calculator) -> Value:
    """In the shape of the right value, which for a formula with a free index is a list."""
    if not isinstance(like, list):
        value: Value | None = calculator.number(formula)
    elif not is_number(formula) and not any(
        matrix.indices for matrix in formula.atoms(Matrix) if _free(matrix, formula)
    ):
        value = calculator.entries(formula)
    else:
        context = calculator.context
        unset = (name for name in free_variables(formula) if name not in context.values and not context.head_of(name))
        index = min((name for name in unset if isinstance(name, Symbol)), key=str, default=None)
        entries = (formula if index is None else at_index(formula, index, k) for k in range(1, len(like) + 1))
        value = tuple(_value(entry, inner, calculator) for entry, inner in zip(entries, like, strict=True))
    if value is None:
        raise ArithmeticError
    return value


def _free(matrix: Matrix, formula: Expr) -> bool:
    return not free_variables(formula).isdisjoint(matrix.indices)


def _flat(values: Any) -> list[float]:
    return [number for value in values for number in _flat(value)] if isinstance(values, list) else [values]


def _are_close(ours: Sequence[float], theirs: Sequence[float], share: float) -> bool:
    return all(isclose(a, b, rel_tol=share) for a, b in zip(ours, theirs, strict=True))
