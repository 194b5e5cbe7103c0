"""The numbers of a name that has indices: in floats, and as fractions too where the data are few."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Expr, Integer, Pow, Symbol, Tuple, beta, exp, gamma, log, loggamma, pi, polygamma

from derivations.compute.calculator import Calculator
from derivations.compute.plates.blocks import arrays_of, evaluated, indices_of
from derivations.errors import OutOfReachError
from derivations.models.model import Model
from derivations.terms.binding import substitute
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.matrices import is_number
from derivations.terms.nodes import Indicator
from derivations.terms.unfolding import parts_of

Place = tuple[int, ...]  # of an entry, counted from 0

_MOST_EXACT = 400  # numbers in the data and in the result


class Entries(Struct, frozen=True, dict=True):
    """``floats`` has an axis for each index and then those of a matrix. An entry that does not exist is not finite.

    If they were found by a search, they are judged as the peak of the ``objective``.
    """

    name: Expr
    indices: tuple[Symbol, ...]
    floats: Any
    exact: Mapping[Place, Value] = field(default_factory=dict)
    objective: Expr | None = None

    @property
    def shape(self) -> Place:
        return tuple(self.floats.shape[: len(self.indices)])

    @cached_property
    def exist(self) -> Any:
        return np.isfinite(self.floats).reshape(*self.shape, -1).all(axis=-1)

    @cached_property
    def are_whole(self) -> bool:
        """Whether they look like counts."""
        return bool(((self.floats % 1 == 0) & (self.floats < 1e9)).all())

    def at(self, place: Place) -> Expr:
        return at(self.name, self.indices, place)

    def nested(self, place: Place = ()) -> Value:
        """The exact values, if all entries have one."""
        if len(place) == len(self.shape):
            return self.exact[place]
        return tuple(self.nested((*place, position)) for position in range(self.shape[len(place)]))


class Evaluator:
    """At a context's values. If those are not ``exact``, but the end of a search, no fractions are made of them."""

    def __init__(self, context: Context, exact: bool) -> None:
        self._context, self._exact, self._calculator = context, exact, Calculator(context)
        self.arrays = arrays_of(context.values, context)

    def __call__(self, name: Expr, formula: Expr, conditions: Sequence[Basic] = (), floats: Any = None) -> Entries:
        """``floats`` are the numbers, if they have been found already. An entry that breaks a condition has none."""
        indices = indices_of(Tuple(name, formula), self._context)
        floats = np.array(evaluated(formula, indices, self._context, self.arrays) if floats is None else floats, float)
        for condition in conditions:
            floats[~self._holds(condition, indices)] = np.nan
        entries = Entries(name, indices, floats)
        exact = dict(self._fractions(entries, formula)) if self._has_fractions(formula, floats) else {}
        for place, value in exact.items():
            floats[place] = np.array(value, dtype=float)
        return replace(entries, exact=exact)

    def _holds(self, condition: Basic, indices: Sequence[Symbol]) -> Any:
        """For each entry, whether it does so at all values of its other indices."""
        every = tuple(dict.fromkeys((*indices, *indices_of(condition, self._context))))
        holds = evaluated(Indicator(condition), every, self._context, self.arrays).astype(bool)
        if self._has_fractions(condition, holds):  # a variance of 0 is seldom so in floats
            for place in np.ndindex(holds.shape):
                with suppress(OutOfReachError):
                    holds[place] &= self._calculator.holds(at(condition, every, place))
        return holds.all(axis=tuple(range(len(indices), len(every))))

    def _has_fractions(self, formula: Basic, result: Any) -> bool:
        if not self._exact or sum(map(np.size, (result, *self.arrays.values()))) > _MOST_EXACT:
            return False
        parts = parts_of([formula], self._context.freeing_fixed())
        has_root = any(isinstance(part, Pow) and part.exp.is_Rational and part.exp.q > 1 for part in parts)
        kinds = exp | log | gamma | loggamma | beta | polygamma
        return not (has_root or pi in parts or any(isinstance(part, kinds) for part in parts))

    def _fractions(self, entries: Entries, formula: Expr) -> Iterator[tuple[Place, Value]]:
        evaluate = self._calculator.number if is_number(entries.name) else self._calculator.entries
        for place in np.ndindex(entries.shape):
            with suppress(OutOfReachError):
                if entries.exist[place] and (value := evaluate(at(formula, entries.indices, place))) is not None:
                    yield place, value


def at(expr: Basic, indices: Sequence[Symbol], place: Place) -> Expr:
    return substitute(expr, {index: Integer(position + 1) for index, position in zip(indices, place, strict=True)})


def with_plates(model: Model, context: Context) -> Context:
    """With the range of each index, which the context of one sample leaves out."""
    return context.within({index: Domain(first, last, integer=True) for index, first, last in model.plates.values()})
