"""The numbers of a name that has indices, as a result and as judged rows or a table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from sympy import (
    Basic,
    Expr,
    Float,
    Indexed,
    Integer,
    Pow,
    Symbol,
    Tuple,
    beta,
    exp,
    gamma,
    log,
    loggamma,
    pi,
    polygamma,
)

from derivations.columns import Rows, is_bulky
from derivations.compute.calculator import Calculator
from derivations.compute.digits import is_readable, rounded, to_hundredths
from derivations.compute.plates.blocks import arrays_of, evaluated, indices_of, value_of
from derivations.compute.plates.tree import Arrays
from derivations.errors import OutOfReachError
from derivations.inference.core.board import Board, Reason, UnverifiedStepError
from derivations.inference.core.example import Example, found_as, with_value
from derivations.inference.core.solution import Quantity
from derivations.inference.core.worked import write_number
from derivations.inference.core.worked_matrices import confirm_matrix, is_printable, write_matrix
from derivations.logic.theorem import instance, using
from derivations.models.model import Model
from derivations.phrases import Filling, words
from derivations.proof.derivation import Step, Table
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.matrices import Blocks, Matrix, is_number
from derivations.terms.nodes import Indicator, Partial, Term
from derivations.terms.symbols import owner
from derivations.terms.unfolding import parts_of
from derivations.terms.written import Numeral

Place = tuple[int, ...]  # of an entry, counted from 0

_MOST_ROWS, _FIRST_ROWS, _MOST_COLUMNS, _MOST_MATRICES = 15, 5, 8, 6
_MOST_EXACT = 400  # numbers in the data and in the result
_MOST_SINGLE = 40  # rows that the judge takes one by one
_LONGEST_CELL = 13
_FOUND = Symbol("found")  # stands for numbers that are too many to list in an assumption
_NEGLIGIBLE = 1e-7  # beside the largest entry or observation, an entry whose digits may be all rounding error


@dataclass(frozen=True)
class Entries:
    """``floats`` has an axis for each index and then those of a matrix. An entry that does not exist is not finite.

    If they were found by a search, they are judged as the peak of the ``objective``.
    """

    name: Expr
    indices: tuple[Symbol, ...]
    floats: Any
    exact: Mapping[Place, Value]
    objective: Expr | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.floats.shape[: len(self.indices)])

    @cached_property
    def exist(self) -> Any:
        return np.isfinite(self.floats).reshape(*self.shape, -1).all(axis=-1)

    def at(self, place: Place) -> Expr:
        return _at(self.name, self.indices, place)


class Sheet:
    """Part of a worked example. ``state`` has values beside the data, and ``found`` those that an iteration gave."""

    def __init__(
        self, example: Example, context: Context, state: Mapping[Expr, Value] = {}, found: Mapping[Expr, Value] = {}
    ) -> None:
        self._example, self._is_exact = example, not found
        plates = with_plates(example.problem.model, context).fixing({**state, **found})
        self.board = example.board(plates.assume(*(found_as(name, _FOUND) for name in found)))
        # Every variable has its number here, and an entry that breaks a condition is left out.
        context = replace(self.board.context, conditions=())
        self.arrays = arrays_of(context.values, context)
        self.board.context = self.context = context if self._is_small(()) else context.fixing(_in_bulk(self.arrays))

    def entries(self, name: Expr, formula: Expr, conditions: Sequence[Basic] = (), floats: Any = None) -> Entries:
        """``floats`` are the numbers, if they have been found already."""
        indices = indices_of(Tuple(name, formula), self.context)
        floats = np.array(evaluated(formula, indices, self.context, self.arrays) if floats is None else floats, float)
        for condition in conditions:
            floats[~self._holds(condition, indices)] = np.nan
        entries = Entries(name, indices, floats, {})
        self._fix_picked(formula)
        exact = dict(self._exactly(entries, formula)) if self._is_small(floats) and self._is_rational(formula) else {}
        for place, value in exact.items():
            floats[place] = np.array(value, dtype=float)
        return replace(entries, exact=exact)

    def quantity(self, entries: Entries, general: Quantity, label: Reason) -> Quantity:
        """The general result with these numbers, once those that are shown have been judged."""
        self.write(entries, label)
        if not entries.exist.all():
            gaps = (entries.at(place) for place in np.ndindex(entries.shape) if not entries.exist[place])
            why = words("running.no_entry", names=tuple(islice(gaps, _FIRST_ROWS)))
            values = np.where(np.isfinite(entries.floats), entries.floats, None).tolist()
            return replace(self._example.without_value(general, why), value=values if entries.exist.any() else None)
        self._example.evaluated.add(entries.name)
        if len(entries.exact) == entries.exist.size:
            return replace(with_value(general, _nested(entries.exact, entries.shape)), note=general.note)
        return replace(general, value=entries.floats.tolist())

    def write(self, entries: Entries, label: Reason) -> None:
        shape = entries.shape
        if len(shape) in (1, 2) and is_number(entries.name) and np.prod(shape[1:]) <= _MOST_COLUMNS:
            self._write_table(entries)
            return
        for place in islice(np.ndindex(shape), _MOST_MATRICES):
            if entries.exist[place]:
                self._write_row(entries, place, label)
        if entries.exist.size > _MOST_MATRICES:
            self.board.say("running.first_entries", name=entries.name, count=entries.exist.size)

    def height(self, name: Expr, formula: Expr, number: float, label: Reason) -> None:
        """A row for a logarithm. One whose name is new is given the formula as its meaning."""
        self.board.context = self.context.defining({name: formula}) if name.is_Symbol else self.context
        self.board.claim(name, Sign.ABOUT, to_hundredths(number) if abs(number) >= 10 else _decimal(number), label)
        self.board.context = self.context

    def _fix_picked(self, formula: Expr) -> None:
        """For long data, the judge is given the numbers of a name such as μ̂[g_n], or it would add them up N times."""
        if any(map(is_bulky, self.context.values.values())):
            entries = (part for part in parts_of([formula], self.context) if isinstance(part, Indexed | Matrix))
            heads = {self.context.head_of(entry) for entry in entries if Tuple(*entry.indices).has(Indexed)}
            for head in heads - {None}:
                floats = evaluated(head, indices_of(head, self.context), self.context, self.arrays)
                found = self.context.fixing({owner(head): value_of(np.nan_to_num(floats))})
                self.board.context = self.context = found.assume(found_as(head, _FOUND))

    def _holds(self, condition: Basic, indices: Sequence[Symbol]) -> Any:
        """For each entry, whether it does so at all values of its other indices."""
        every = tuple(dict.fromkeys((*indices, *indices_of(condition, self.context))))
        holds = evaluated(Indicator(condition), every, self.context, self.arrays).astype(bool)
        if self._is_small(holds) and self._is_rational(condition):  # a variance of 0 is seldom so in floats
            for place in np.ndindex(holds.shape):
                with suppress(OutOfReachError):
                    holds[place] &= self._calculator.holds(_at(condition, every, place))
        return holds.all(axis=tuple(range(len(indices), len(every))))

    @cached_property
    def _calculator(self) -> Calculator:
        return Calculator(self.context)

    def _is_small(self, result: Any) -> bool:
        return self._is_exact and bool(sum(map(np.size, (result, *self.arrays.values()))) <= _MOST_EXACT)

    def _is_rational(self, formula: Basic) -> bool:
        parts = parts_of([formula], self.context.freeing_fixed())
        has_root = any(isinstance(part, Pow) and part.exp.is_Rational and part.exp.q > 1 for part in parts)
        kinds = exp | log | gamma | loggamma | beta | polygamma
        return not (has_root or pi in parts or any(isinstance(part, kinds) for part in parts))

    def _exactly(self, entries: Entries, formula: Expr) -> Iterator[tuple[Place, Value]]:
        evaluate = self._calculator.number if is_number(entries.name) else self._calculator.entries
        for place in np.ndindex(entries.shape):
            with suppress(OutOfReachError):
                if entries.exist[place] and (value := evaluate(_at(formula, entries.indices, place))) is not None:
                    yield place, value

    def _write_table(self, entries: Entries) -> None:
        """It is joined to a table just above it that runs over the same index."""
        (index, *across), (length, *width) = entries.indices, entries.shape
        count, columns = length if length <= _MOST_ROWS else _FIRST_ROWS, list(np.ndindex(*width))
        header = tuple(_at(entries.name, across, column) for column in columns)
        cells = [tuple(self._cell(entries, (row, *column)) for column in columns) for row in range(count)]
        parts, more = self.board.parts, [words("running.first_rows", count=length)] * (count < length)
        last = len(parts) - 1 - len(more)
        table = parts[last] if last >= 0 and parts[last + 1 :] == more else None
        is_alike = isinstance(table, Table) and table.header[0] == index and len(table.rows) == count
        if (
            is_alike
            and isinstance(table, Table)
            and len({*table.header, *header}) == len(table.header + header) <= _MOST_COLUMNS
        ):
            parts[last] = Table(table.header + header, tuple(map(tuple.__add__, table.rows, cells)))
            return
        parts += [Table((index, *header), tuple((Integer(row), *each) for row, each in enumerate(cells, 1))), *more]

    def _cell(self, entries: Entries, place: Place) -> Step | Filling:
        if not entries.exist[place]:
            return words("running.no_value")
        self.board.context, exact = self._about(entries, place), entries.exact.get(place)
        is_short = exact is not None and is_readable(exact, _LONGEST_CELL)
        claim = Claim(entries.at(place), Sign.EQUAL, exact) if is_short else self._rounding(entries, place)
        return self.board.judged(claim, "example.from_data")

    def _write_row(self, entries: Entries, place: Place, label: Reason) -> None:
        board, name, exact = self.board, entries.at(place), entries.exact.get(place)
        board.context = self._about(entries, place)
        if not (is_number(name) or is_printable(*(*entries.floats[place].shape, 1)[:2])):
            confirm_matrix(board, name, exact or value_of(entries.floats[place]))
        elif exact is None:
            claim = self._rounding(entries, place)
            board.solves(name, claim.right, claim.solves, label, Sign.ABOUT)
        elif is_number(name):
            board.start(name)
            write_number(board, exact, label, self._example.spread_in_data(exact))
        else:
            board.start(name)
            write_matrix(board, exact, label, self._example.spreads_in_data(exact))

    def _about(self, entries: Entries, place: Place) -> Context:
        """A term such as E[θ_j] is defined only as it is written, and so needs a theorem for each j."""
        context, name = self.context, entries.name
        for index, position in zip(entries.indices, place, strict=True) if isinstance(name, Term) else ():
            context = using(instance(name, index, Integer(position + 1), context), context)
            name = _at(name, [index], (position,))
        return context

    def _rounding(self, entries: Entries, place: Place) -> Claim:
        """Four digits of each number, unless it is tiny and the judge finds that those are noise."""
        name, floats = entries.at(place), entries.floats[place]
        zeros = () if entries.objective is None else (Partial(entries.objective, name),)
        rows = np.reshape(floats, (len(floats), -1) if np.ndim(floats) else (1, 1)).tolist()
        spreads = self._example.spreads_in_data(value_of(floats)) if np.ndim(floats) else []
        spreads = spreads or [None if np.ndim(floats) else self._example.spread_in_data(Float(floats))] * len(rows)

        def claim(floor: float) -> Claim:
            zero = Numeral(f"{0:.{max(int(-np.log10(floor or 1)) - 1, 3)}f}")
            shown = [
                [_decimal(x, s) if abs(x) > floor else zero for x in row] for row, s in zip(rows, spreads, strict=True)
            ]
            return Claim(name, Sign.ABOUT, shown[0][0] if is_number(name) else Blocks(*shown), solves=zeros)

        floor = _NEGLIGIBLE * max(np.nanmax(np.abs(entries.floats)), 1.0)
        if np.abs(floats).min() <= floor:
            try:
                Board(self.board.context, ()).confirm(claim(0.0))
            except UnverifiedStepError:
                return claim(floor)
        return claim(0.0)


def with_plates(model: Model, context: Context) -> Context:
    """With the range of each index, which the context of one sample leaves out."""
    return context.within({index: Domain(first, last, integer=True) for index, first, last in model.plates.values()})


def _in_bulk(arrays: Arrays) -> dict[Expr, Value]:
    """The long ones in floats, with which the judge does all rows at once."""
    return {
        name: Rows(array.astype(float, copy=False))
        for name, array in arrays.items()
        if np.ndim(array) and len(array) > _MOST_SINGLE
    }


def _decimal(number: float, spread: float | None = None) -> Expr:
    """With one more digit if a float is too close to half way between two roundings to tell."""
    step = 1e-6 * (spread or 1e-3 * abs(number))
    if rounded(number - step, spread) == rounded(number + step, spread):
        return rounded(number, spread)
    return rounded(number, min(spread or np.inf, abs(number) / 100) / 10)


def _at(expr: Basic, indices: Sequence[Symbol], place: Place) -> Expr:
    return substitute(expr, {index: Integer(position + 1) for index, position in zip(indices, place, strict=True)})


def _nested(values: Mapping[Place, Value], shape: Place, place: Place = ()) -> Value:
    return tuple(_nested(values, shape[1:], (*place, i)) for i in range(shape[0])) if shape else values[place]
