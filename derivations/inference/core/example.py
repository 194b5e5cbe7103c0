"""The worked example: each general result, evaluated for the data and judged again."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sympy import Basic, Expr, Float, Integer, Sum, Tuple, log

from derivations.algebra.sums import unshadowed
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import is_readable, rounded, to_hundredths
from derivations.compute.spread import spread_of_mean, spreads_of_means
from derivations.errors import OutOfReachError
from derivations.inference.core.board import Board, Reason, UnverifiedStepError
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Quantity, Recipe, Result, Run
from derivations.inference.core.worked import (
    is_numerical,
    logarithm_of,
    sums_in,
    with_factorials,
    with_numbers,
    write_number,
)
from derivations.inference.core.worked_matrices import (
    blocks_of,
    confirm_matrix,
    is_long_data,
    is_printable,
    write_matrix,
)
from derivations.inference.core.worked_setting import stated
from derivations.logic.rules import Rule, by_algebra
from derivations.logic.theorem import Theorem, instance, using
from derivations.notation import arrange
from derivations.numeric.evaluate.frame import WORK
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Display, Part, Step, Table
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import at_index, depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Determinant, Matrix, is_number
from derivations.terms.nodes import OrderStatistic, Term
from derivations.terms.symbols import name_of, owner
from derivations.terms.unfolding import unfold

_LONGEST_CELL = 13
_LARGEST_LOGARITHM = 700  # a number beyond the range of a float is shown by its logarithm


class _Column(Struct, frozen=True):
    heading: Expr
    cells: tuple[Step, ...]


class _Sheet(Board):
    """A board that also records the steps that the judge refuses, which a method may pass over in a sentence."""

    most_work = 3 * WORK  # a variance rests on three integrals

    def __init__(self, context: Context, parts: list[Part], refused: list[UnverifiedStepError]) -> None:
        super().__init__(context, (), parts)
        self._refused = refused

    def judged(self, claim: Claim, reason: Reason, rule: Rule = by_algebra) -> Step:
        try:
            return super().judged(claim, reason, rule)
        except UnverifiedStepError as error:
            self._refused.append(error)
            raise


class Example:
    """Collects the numbers of each topic, and the results. Without data it writes nothing, and gives formulas."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.has_numbers = problem.has_data
        self.values: dict[Expr, Value] = dict(problem.values)
        self.results: dict[str, Result] = {}
        self.evaluated: set[Expr] = set()
        self.restated: dict[Expr, Theorem] = {}  # values in a form that loses fewer digits for these data
        self.topic = ""
        self.statistics: list[Expr] = [size for *_, size in problem.model.samples]
        self.runs: dict[str, Run] = {}
        self.refused: list[UnverifiedStepError] = []
        self._parts: dict[str, list[Part]] = defaultdict(list)
        self._columns: dict[str, list[_Column]] = defaultdict(list)
        self._sums_shown: set[Expr] = set()
        self._stated: set[tuple[str, Expr, Expr]] = set()  # by topic, name and value
        self._searched: list[Assumption] = []
        self._unproved: list[Assumption] = []  # values that were only tested, as is any row that uses one

    def given(self, values: Mapping[Expr, Value]) -> "Example":
        """The same example with further values, such as the true parameters, which give numbers even without data."""
        view = copy(self)
        view.values, view.has_numbers = {**self.values, **values}, self.has_numbers or bool(values)
        view.statistics, view._searched = list(self.statistics), list(self._searched)
        view._unproved = list(self._unproved)
        return view

    def board(self, context: Context, conditions: Sequence[Basic] = ()) -> Board:
        """A board for the current topic's numbers. What a derivation supposed for its own sake is dropped."""
        context = replace(context, conditions=(*self.problem.model.context.conditions, *conditions)).fixing(self.values)
        for name, theorem in self.restated.items():
            context = using(theorem, context) if name in context.definitions else context
        return _Sheet(context.assume(*self._searched, *self._unproved), self._parts[self.topic], self.refused)

    def general(
        self, formula: Expr, context: Context, conditions: Sequence[Basic] = (), name: Expr | None = None
    ) -> Quantity:
        expr = _in_full(formula, tuple(context.definitions.items()), tuple(self.statistics))
        note = words("example.provided", conditions=tuple(conditions)) if conditions else None
        recipe = Recipe(formula, context.freeing(*self.statistics).fixing(self.values), tuple(conditions), name)
        return Quantity(arrange(unshadowed(formula)), expr, not is_numerical(expr), note=note, recipe=recipe)

    def work(
        self,
        name: Expr,
        formula: Expr,
        context: Context,
        label: Reason,
        conditions: Sequence[Basic] = (),
        with_log: bool = False,
        spread: float | None = None,
    ) -> Quantity:
        """The result ``name = formula``, with its number if the data and the settings give one."""
        quantity = self.general(formula, context, conditions, name)
        if not self.has_numbers:
            return quantity
        board = self.board(context, conditions)
        calculator = Calculator(board.context)
        formula = self.restated[name].claim.right if name in self.restated else formula
        try:
            if broken := [condition for condition in conditions if not self.holds(condition, calculator)]:
                key = "matrix_numbers.fails" if Tuple(*broken).has(Determinant) else "example.fails"
                return self.without_value(quantity, words(key, name=name, conditions=tuple(broken)))
            if not (is_number(name) and is_number(formula)):
                return self._work_matrix(board, name, formula, quantity, label)
            numbers = [n for n in map(calculator.number, self.entries(formula)) if n is not None]
            if len(numbers) < len(self.entries(formula)):
                return self.without_value(quantity, words("example.not_finite", name=name))
            numbers = [number.evalf(50) for number in numbers] if is_numerical(formula) else numbers
            if self.is_vector(formula):
                self.tabulate(name, self._cells(board.context, name, numbers))
            else:
                spread = spread or self.spread_in_data(numbers[0])
                self._write(board, name, formula, numbers[0], label, spread)
        except MissingValueError as missing:
            return self.without_value(quantity, words("example.needs", name=name, variable=missing.variable))
        except OutOfReachError as obstacle:
            return self.without_value(quantity, words("example.out_of_reach", name=name, why=str(obstacle)))
        self.evaluated.add(name)
        exact = tuple(numbers) if self.is_vector(formula) else numbers[0]
        quantity = replace(with_value(quantity, exact), note=quantity.note, spread=spread)  # it keeps its conditions
        return replace(quantity, log_value=logarithm_of(numbers[0])) if with_log else quantity

    def quietly(self, formula: Expr, context: Context) -> Quantity:
        """A result that is judged like any other, but is not worth a row."""
        topic, self.topic = self.topic, ""
        quantity = self.work(formula, formula, context, "example.from_data")
        self.topic = topic
        return quantity

    def fix(
        self,
        name: Expr,
        context: Context,
        label: Reason,
        conditions: Sequence[Basic] = (),
        spread: float | None = None,
        written: Expr | None = None,
    ) -> Quantity:
        """Works out a defined name, and lets later results use its exact value. ``written`` is another form of it."""
        formula = context.definition_of(name) if written is None else written
        quantity = self.work(name, formula, context, label, conditions, spread=spread)
        if quantity.exact is not None and not isinstance(name, Term):
            self.values[owner(name)] = quantity.exact
        return quantity

    def found_by_search(self, name: Expr, value: Value) -> None:
        """Gives a name a value that no formula stands behind, so that nothing about it counts as proved."""
        self.values[owner(name)] = value
        self._searched.append(found_as(name, value))

    def fix_each(self, names: Iterable[Expr], context: Context, label: Reason) -> list[Quantity]:
        return [self.fix(name, context, label) for name in names]

    def by_unknown(self, evaluations: Mapping[Expr, Callable[["Example"], Result]]) -> Result:
        return {name_of(unknown): evaluation(self) for unknown, evaluation in evaluations.items()}

    def summarise(self, statistics: Sequence[Expr], context: Context) -> None:
        """Works out the statistics, whose names every later formula keeps."""
        self.statistics += statistics
        self.fix_each(statistics, context, "example.from_data")

    def without_value(self, quantity: Quantity, why: Phrase) -> Quantity:
        if self.has_numbers and why not in self._parts[self.topic]:
            self._parts[self.topic].append(why)
        return replace(quantity, note=why)

    def tabulate(self, name: Expr, cells: Iterable[Step]) -> None:
        """Adds a column to the table that has a row for each category."""
        self._columns[self.topic].append(_Column(name, tuple(cells)))

    def is_vector(self, expr: Basic) -> bool:
        categories = self.problem.model.categories
        return categories is not None and depends(expr, categories.index)

    def entries(self, expr: Basic) -> list[Expr]:
        """The expression for each category in turn, or alone if it is the same for all."""
        categories = self.problem.model.categories
        if not (categories and self.is_vector(expr)):
            return [expr]
        count = int(Calculator(Context(values=self.values))(categories.size))
        return [at_index(expr, categories.index, k) for k in range(1, count + 1)]

    def holds(self, condition: Basic, calculator: Calculator) -> bool:
        return all(map(calculator.holds, self.entries(condition)))

    def parts(self, topics: Collection[str], remarks: Callable[[str], Iterable[Part]] = lambda _: ()) -> Iterator[Part]:
        columns = [column for topic in topics for column in self._columns[topic]]
        if columns and (categories := self.problem.model.categories):
            rows = zip(*(column.cells for column in columns), strict=True)
            header = (categories.index, *(column.heading for column in columns))
            yield Table(header, tuple((Integer(k), *cells) for k, cells in enumerate(rows, 1)))
        for topic in topics:
            yield from self._parts[topic]
            if self._columns[topic] or any(isinstance(part, Display) for part in self._parts[topic]):
                yield from remarks(topic)

    def withdraw(self, topic: str) -> None:
        self._parts.pop(topic, None)
        self._columns.pop(topic, None)

    def setting(self) -> Iterator[Phrase]:
        """The sentences that state the data and the settings."""
        return stated(self.problem)

    def spread_in_data(self, number: Expr) -> float | None:
        """How closely a sample pins down a number that lies among its values."""
        return next(filter(None, (spread_of_mean(rows, number) for rows in self._samples)), None)

    def spreads_in_data(self, value: Value) -> list[float | None]:
        return next(filter(None, (spreads_of_means(rows, value) for rows in self._samples)), [])

    @property
    def _samples(self) -> list[Value]:
        return [self.problem.values[owner(name)] for name in self.problem.model.observed if self.problem.has_data]

    def _work_matrix(self, board: Board, name: Expr, formula: Expr, general: Quantity, label: Reason) -> Quantity:
        calculator, shaped = Calculator(board.context), name if is_number(formula) else formula
        if is_long_data(shaped, calculator):
            return general
        if (value := calculator.entries(shaped)) is None:
            return self.without_value(general, words("example.not_finite", name=name))
        if is_printable(*calculator.shape(shaped)):
            self._write_sums(board, name, formula)
            label = self._write_formula(board, name, formula, label)
            write_matrix(board, value, label, self.spreads_in_data(value))
        else:
            confirm_matrix(board, name, value)
        self.evaluated.add(name)
        return replace(with_value(general, value), note=general.note)

    def _cells(self, context: Context, name: Expr, numbers: Sequence[Expr]) -> Iterator[Step]:
        assert self.problem.model.categories is not None
        index = self.problem.model.categories.index
        for k, (entry, number) in enumerate(zip(self.entries(name), numbers, strict=True), 1):
            sign, shown = (Sign.EQUAL, number) if is_readable(number, _LONGEST_CELL) else (Sign.ABOUT, rounded(number))
            inside = using(instance(name, index, Integer(k), context), context) if isinstance(name, Term) else context
            yield _Sheet(inside, [], self.refused).judged(Claim(entry, sign, shown), "example.from_data")

    def _write(
        self, board: Board, name: Expr, formula: Expr, number: Expr, label: Reason, spread: float | None
    ) -> None:
        if label == "example.from_data" and (self.topic, name, number) in self._stated:
            return
        self._stated.add((self.topic, name, number))
        self._write_sums(board, name, formula)
        is_short = number.is_Rational and is_readable(number)
        if not is_short and abs(logarithm_of(number) or 0) > _LARGEST_LOGARITHM:
            board.claim(log(name), Sign.ABOUT, to_hundredths(log(number.evalf(50))), label)
        elif write_number(board, number, self._write_formula(board, name, formula, label), spread):
            return
        if name.is_Symbol:
            self._unproved.append(found_as(name, number))

    def _write_sums(self, board: Board, name: Expr, formula: Expr) -> None:
        """A row for each sum over the data that has not had one."""
        calculator = Calculator(board.context)
        self._sums_shown |= set(sums_in(formula)) if name in self.statistics else set()
        searched = [name for name, value in self.values.items() if isinstance(value, Float)]
        searched += [name for found in self._searched for name in found.about if isinstance(self.values[name], tuple)]
        for statistic in sums_in(formula):
            is_of_data = not (is_numerical(statistic) or depends(statistic, *searched))
            if statistic not in self._sums_shown and statistic != formula and is_of_data:
                board.start(statistic)
                if is_number(statistic):
                    write_number(board, calculator(statistic), "example.from_data")
                elif is_printable(*calculator.shape(statistic)) and (value := calculator.entries(statistic)):
                    write_matrix(board, value, "example.from_data")
                self._sums_shown.add(statistic)

    def _write_formula(self, board: Board, name: Expr, formula: Expr, label: Reason) -> Reason:
        """Begins the name's chain, with the numbers in its formula if they are short. Gives the next row's label."""
        board.start(name)
        if isinstance(formula, OrderStatistic | Sum) or name in self.statistics:
            return label
        if (inserted := with_numbers(arrange(formula), Calculator(board.context))) is None:
            return label
        board.equals(inserted, label)
        if (spelt_out := with_factorials(inserted)) is not None:
            board.equals(spelt_out, "algebra.as_factorials")
        return "example.continued"


@lru_cache(maxsize=1 << 10)
def _in_full(formula: Expr, definitions: tuple[tuple[Expr, Expr], ...], statistics: tuple[Expr, ...]) -> Expr:
    """The formula in the model's own symbols and the statistics, which is the same for all data."""
    return unshadowed(unfold(formula, Context(definitions=dict(definitions)).freeing(*statistics)))


def found_as(name: Expr, value: Value) -> Assumption:
    """That a search has found this value."""
    claim = Claim(name, Sign.ABOUT, blocks_of(value) if isinstance(name, Matrix) else value)
    return Assumption(claim, Origin.TESTED, frozenset({owner(name)}))


def with_value(quantity: Quantity, exact: Value) -> Quantity:
    known = quantity.closed_form and _is_readable(exact)
    return replace(quantity, exact=exact if known else None, value=_in_floats(exact), note=None)


def _is_readable(value: Value) -> bool:
    return all(map(_is_readable, value)) if isinstance(value, tuple) else is_readable(value)


def _in_floats(value: Value) -> Any:
    return list(map(_in_floats, value)) if isinstance(value, tuple) else float(value)
