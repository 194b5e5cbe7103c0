"""Entries in a worked example: as a table or as rows, each judged."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
from msgspec.structs import replace
from sympy import Expr, Float, Indexed, Integer, Sum, Symbol, Tuple

from derivations.columns import Rows
from derivations.compute.digits import is_readable, rounded, to_hundredths
from derivations.compute.plates.blocks import evaluated, indices_of, value_of
from derivations.compute.plates.translation import range_of
from derivations.inference.core.board import Board, Reason, UnverifiedStepError
from derivations.inference.core.example import Example, found_as, with_value
from derivations.inference.core.solution import Quantity
from derivations.inference.core.worked import write_number
from derivations.inference.core.worked_matrices import confirm_matrix, is_printable, write_matrix
from derivations.inference.running.entries import Entries, Evaluator, Place, at, with_plates
from derivations.logic.theorem import instance, using
from derivations.phrases import Filling, words
from derivations.proof.derivation import Step, Table
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Blocks, Matrix, is_number
from derivations.terms.nodes import Partial, Term
from derivations.terms.symbols import fresh, owner, vector
from derivations.terms.unfolding import parts_of
from derivations.terms.written import Numeral

_MOST_ROWS, _FIRST_ROWS, _MOST_COLUMNS, _MOST_MATRICES = 15, 5, 8, 6
_MOST_SINGLE = 15  # rows that the judge takes one by one
_MOST_CONFIRMED = 10**6  # terms in all the entries of a long table
_LONGEST_CELL, _LONGEST_ROW = 7, 15  # characters of an exact number
_FOUND = Symbol("found")  # stands for numbers that are too many to list in an assumption
_NEGLIGIBLE = 1e-7  # beside 1 and the largest entry, an entry whose digits may be all rounding error


class Sheet:
    """Part of a worked example. ``state`` has values beside the data, and ``found`` those that an iteration gave."""

    def __init__(
        self, example: Example, context: Context, state: Mapping[Expr, Value] = {}, found: Mapping[Expr, Value] = {}
    ) -> None:
        plates = with_plates(example.problem.model, context).fixing({**state, **found})
        self._example, self.board = example, example.board(plates.assume(*(found_as(name, _FOUND) for name in found)))
        # Every variable has its number here, and an entry that breaks a condition is left out.
        self._exactly = replace(self.board.context, conditions=())
        self.entries = Evaluator(self._exactly, exact=not found)
        self.arrays = self.entries.arrays
        # In floats, the judge does all rows at once.
        long = {name: array for name, array in self.arrays.items() if np.ndim(array) and len(array) > _MOST_SINGLE}
        self.board.context = self.context = self._exactly.fixing({n: Rows(np.asarray(long[n], float)) for n in long})
        self.is_long = bool(long)
        self._longest = max(map(len, long.values()), default=0)

    def take(self, name: Expr, floats: Any) -> None:
        """From here on the judge is given these numbers for a name, and nothing about them counts as proved."""
        value = Rows(floats) if np.ndim(floats) and len(floats) > _MOST_SINGLE else value_of(floats)
        self.context = self.context.fixing({owner(name): value}).assume(found_as(name, _FOUND))

    def confirm(self, entries: Entries) -> None:
        """Has all entries of a long table judged at once, by their squared errors. Later rows then start from them.

        Of many groups in long data, each of which takes the judge a pass over all rows, only those shown are judged.
        """
        length = max(entries.shape, default=0)
        if length <= _MOST_ROWS or not (is_number(entries.name) and entries.exist.all()):
            return
        if length == self._longest or entries.floats.size * self._longest <= _MOST_CONFIRMED:
            shown = vector(fresh(self._example.problem.model.names, "shown").name)
            error = (entries.name - shown[entries.indices]) / value_of(np.abs(entries.floats).max() or 1)
            # With the rows outermost, what all columns share, such as a denominator, is worked out once.
            total = Sum(error**2, *((index, *range_of(index, self.context)) for index in reversed(entries.indices)))
            self.board.context = self._about(entries).fixing({shown: Rows(entries.floats)})
            self.board.confirm(Claim(1 + 10**6 * total, Sign.ABOUT, Numeral("1.0")))
        if isinstance(entries.name, Indexed):
            self.take(entries.name, entries.floats)

    def quantity(self, entries: Entries, general: Quantity, label: Reason) -> Quantity:
        """The general result with these numbers, once those that are shown have been judged."""
        self.write(entries, label)
        if not entries.exist.all():
            gaps = (entries.at(place) for place in np.ndindex(entries.shape) if not entries.exist[place])
            why = words("running.no_entry", names=tuple(islice(gaps, _FIRST_ROWS)))
            values = np.where(np.isfinite(entries.floats), entries.floats, np.array(None)).tolist()
            return replace(self._example.without_value(general, why), value=values if entries.exist.any() else None)
        self._example.evaluated.add(entries.name)
        if len(entries.exact) == entries.exist.size:
            return replace(with_value(general, entries.nested()), note=general.note)
        return replace(general, value=entries.floats.tolist())

    def write(self, entries: Entries, label: Reason) -> None:
        shape = entries.shape
        if len(shape) in (1, 2) and is_number(entries.name) and np.prod(shape[1:]) <= _MOST_COLUMNS:
            self._write_table(entries)
        else:
            for place in islice(np.ndindex(shape), _MOST_MATRICES):
                if entries.exist[place]:
                    self._write_row(entries, place, label)
            if entries.exist.size > _MOST_MATRICES:
                self.board.say("running.first_entries", name=entries.name, count=entries.exist.size)
        self.confirm(entries)

    def height(self, name: Expr, formula: Expr, number: float, label: Reason) -> None:
        """A row for a logarithm. One whose name is new is given the formula as its meaning."""
        self.board.context = self.context.defining({name: formula}) if name.is_Symbol else self.context
        self.board.claim(name, Sign.ABOUT, to_hundredths(number) if abs(number) >= 10 else _decimal(number), label)

    def _write_table(self, entries: Entries) -> None:
        """It is joined to a table just above it that runs over the same index."""
        (index, *across), (length, *width) = entries.indices, entries.shape
        count, columns = length if length <= _MOST_ROWS else _FIRST_ROWS, list(np.ndindex(*width))
        header = tuple(at(entries.name, across, column) for column in columns)
        cells = [tuple(self._cell(entries, (row, *column)) for column in columns) for row in range(count)]
        parts, more = self.board.parts, [words("running.first_rows", count=length)] * (count < length)
        last = len(parts) - 1 - len(more)
        table = parts[last] if last >= 0 and parts[last + 1 :] == more else None
        if isinstance(table, Table) and (table.header[0], len(table.rows)) == (index, count):
            joined = table.header + header
            if len(set(joined)) == len(joined) <= _MOST_COLUMNS:
                parts[last] = Table(joined, tuple(map(tuple.__add__, table.rows, cells)))
                return
        parts += [Table((index, *header), tuple((Integer(row), *each) for row, each in enumerate(cells, 1))), *more]

    def _cell(self, entries: Entries, place: Place) -> Step | Filling:
        if not entries.exist[place]:
            return words("running.no_value")
        self.board.context, exact = self._about(entries, place), entries.exact.get(place)
        is_short = isinstance(exact, Integer) or (exact is not None and all(map(_is_short, entries.exact.values())))
        claim = Claim(entries.at(place), Sign.EQUAL, exact) if is_short else self._rounding(entries, place)
        return self.board.judged(claim, "example.from_data")

    def _write_row(self, entries: Entries, place: Place, label: Reason) -> None:
        board, name, exact = self.board, entries.at(place), entries.exact.get(place)
        board.context = self._about(entries, place)
        if not (is_number(name) or is_printable(*(*entries.floats[place].shape, 1)[:2])):
            confirm_matrix(board, name, exact or value_of(entries.floats[place]))
        elif exact is None or (is_number(name) and not is_readable(exact, _LONGEST_ROW)):
            claim = self._rounding(entries, place)
            board.solves(name, claim.right, claim.solves, label, Sign.ABOUT)
        elif is_number(name):
            board.start(name)
            write_number(board, exact, label, self._example.spread_in_data(exact))
        else:
            board.start(name)
            write_matrix(board, exact, label, self._example.spreads_in_data(exact))

    def _about(self, entries: Entries, place: Place = ()) -> Context:
        """The context for an entry. E[θ_j] is defined only as it is written, and so needs a theorem for each j."""
        if self.is_long and not entries.exact:
            self._take_picked(entries.name)
        context, name = self._exactly if entries.exact else self.context, entries.name
        for index, position in zip(entries.indices, place, strict=False) if isinstance(name, Term) else ():
            context = using(instance(name, index, Integer(position + 1), context), context)
            name = at(name, [index], (position,))
        return context

    def _take_picked(self, name: Expr) -> None:
        """The judge would add up the data again for each n in μ̂[g_n]."""
        context = self.context.freeing_fixed()
        entries = (part for part in parts_of([name], context) if isinstance(part, Indexed | Matrix))
        for head in {context.head_of(entry) for entry in entries if Tuple(*entry.indices).has(Indexed)} - {None}:
            self.take(head, np.nan_to_num(evaluated(head, indices_of(head, context), context, self.arrays)))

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

        if is_number(name) and floats > 1 and entries.are_whole and not zeros:
            return Claim(name, Sign.ABOUT, Numeral(str(int(floats))))
        floor = _NEGLIGIBLE * max(np.nanmax(np.abs(entries.floats)), 1.0)
        if np.abs(floats).min() <= floor:
            try:
                Board(self.board.context, ()).confirm(claim(0.0))
            except UnverifiedStepError:
                return claim(floor)
        return claim(0.0)


def _is_short(number: Expr) -> bool:
    return number.is_Integer or is_readable(number, _LONGEST_CELL)


def _decimal(number: float, spread: float | None = None) -> Expr:
    """With one more digit if a float is too close to half way between two roundings to tell."""
    step = 1e-6 * (spread or 1e-3 * abs(number))
    if rounded(number - step, spread) == rounded(number + step, spread):
        return rounded(number, spread)
    return rounded(number, min(spread or np.inf, abs(number) / 100) / 10)
