"""One more arithmetic, in which a number may hold all rows of the data, so that a sum runs its body only once.

In floats the results have about twelve good digits, so they are compared as those of integrals are. A statistic that
takes only the four operations has forty, since most of those of Σ x² may cancel against N x̄².
Whatever cannot be done for all rows at once raises ``TypeError``, and is then done row by row.
"""

import decimal
import math
import operator
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
from msgspec import Struct
from sympy import Product, Sum

from derivations.columns import Column, column_of
from derivations.equality import PartlyCompared
from derivations.numeric.evaluate.arithmetic import (
    FLOATING,
    RELATIONS,
    Arithmetic,
    Exact,
    Number,
    Rows,
    log_size,
    precise,
)
from derivations.numeric.evaluate.array import is_matrix
from derivations.numeric.evaluate.frame import Code, Effort, Frame, Index
from derivations.numeric.evaluate.obstacles import Inexact, LogOfZero
from derivations.numeric.evaluate.ranges import ranks_of

_WORK = 500  # of one operation on all rows, however many: the budget allows for the size of the data
_ERROR = 1e-14
_TINY = 1e-250  # a sum this small may have lost its terms to underflow
_DECIMALS = decimal.Context(prec=50, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


def _special(name: str) -> Callable[..., Any]:
    def apply(*args: Any) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(*args)

    return apply


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "sin", "cos", "tan", "tanh")},
    **RELATIONS,
    "atan": np.arctan,
    "max": lambda *values: reduce(np.maximum, values),
    "min": lambda *values: reduce(np.minimum, values),
    "psi": _special("polygamma"),
    "erf": _special("erf"),
}


class Floats(Rows):
    """Floats, or their logarithms and signs if they come from an exponential or would leave the range of floats."""

    def __init__(self, floats: Any = None, logs: Any = None, signs: Any = 1.0) -> None:
        self.is_plain = logs is None
        if self.is_plain:
            self.floats = floats
        else:
            self.logs, self.signs = logs, signs

    @cached_property
    def floats(self) -> Any:
        with np.errstate(under="ignore"):
            return self.signs * np.exp(self.logs)

    @cached_property
    def logs(self) -> Any:
        with np.errstate(divide="ignore"):
            return np.log(np.abs(self.floats))

    @cached_property
    def signs(self) -> Any:
        return np.sign(self.floats)

    @classmethod
    def of(cls, number: Number) -> "Floats":
        number = FLOATING.number(number)
        is_float = isinstance(number, int | float)
        return cls(np.float64(number)) if is_float else cls(logs=log_size(number), signs=1.0 if number > 0 else -1.0)

    def __neg__(self) -> "Floats":
        return Floats(-self.floats) if self.is_plain else Floats(logs=self.logs, signs=-self.signs)

    def total(*terms: "Floats") -> "Floats":
        with suppress(FloatingPointError):
            total = reduce(np.add, (term.floats for term in terms))
            if all(term.is_plain for term in terms) or np.abs(total).min() > _TINY:
                return Floats(total)
        largest = reduce(np.maximum, (term.logs for term in terms))
        largest = np.where(np.isneginf(largest), 0, largest)  # in a row whose terms are all 0
        scaled = Floats(sum(Floats(logs=term.logs - largest, signs=term.signs).floats for term in terms))
        return Floats(logs=largest + scaled.logs, signs=scaled.signs)

    def product(*factors: "Floats") -> "Floats":
        if all(factor.is_plain for factor in factors):
            with suppress(FloatingPointError):
                return Floats(reduce(np.multiply, (factor.floats for factor in factors)))
        return Floats(logs=sum(factor.logs for factor in factors), signs=math.prod(f.signs for f in factors))

    def quotient(self, bottom: "Floats") -> "Floats":
        if self.is_plain and bottom.is_plain:
            with suppress(FloatingPointError):
                return Floats(self.floats / bottom.floats)
        return Floats(logs=self.logs - bottom.logs, signs=self.signs / bottom.signs)

    def power(self, exponent: "Floats") -> "Floats":
        if self.is_plain:
            with suppress(FloatingPointError):
                return Floats(self.floats**exponent.floats)
        signs = 1.0 if np.min(self.signs) > 0 else np.power(self.signs, exponent.floats)
        return Floats(logs=exponent.floats * self.logs, signs=signs)

    def log(self) -> "Floats":
        if not self.is_plain and np.min(self.signs) <= 0:
            raise FloatingPointError
        return Floats(np.log(self.floats) if self.is_plain else self.logs)

    def exp(self) -> "Floats":
        return Floats(logs=self.floats)

    def gamma(self) -> "Floats":
        return Floats(logs=np.where(self.floats > 0, _special("gammaln")(self.floats), np.nan))

    def beta(self, other: "Floats") -> "Floats":
        return Floats(logs=self.gamma().logs + other.gamma().logs - self.total(other).gamma().logs)

    def binomial(self, chosen: "Floats") -> "Floats":
        n, k = self.floats, chosen.floats
        return Floats(logs=Floats(n + 1).gamma().logs - Floats(k + 1).gamma().logs - Floats(n - k + 1).gamma().logs)


class _Decimals(Rows, Struct, frozen=True, eq=False):
    """Fifty digits, for the four operations. A logarithm can only be added up, as that of the product."""

    values: Any

    @classmethod
    def of(cls, number: Number) -> "_Decimals":
        return cls(decimal.Decimal(str(number)))

    def __neg__(self) -> "_Decimals":
        return _Decimals(-self.values)

    def total(*terms: "_Decimals") -> "_Decimals":
        return _Decimals(reduce(operator.add, (term.values for term in terms)))

    def product(*factors: "_Decimals") -> "_Decimals":
        return _Decimals(reduce(operator.mul, (factor.values for factor in factors)))

    def quotient(self, bottom: "_Decimals") -> "_Decimals":
        return _Decimals(self.values / bottom.values)

    def power(self, exponent: "_Decimals") -> "_Decimals":
        if np.ndim(exponent.values) or exponent.values not in range(-9, 10):
            raise TypeError
        size = self.values * self.values if abs(exponent.values) == 2 else self.values ** abs(exponent.values)
        return _Decimals(1 / size if exponent.values < 0 else size)

    def log(self) -> "_LogOf":
        return _LogOf(self.values)


class _LogOf(Rows, Struct, frozen=True, eq=False):
    argument: Any


class Bulk(Arithmetic):
    """The arithmetic of an outer frame, in which the operands may also be rows of one kind."""

    def __init__(self, outer: Frame, span: range, kind: type[Floats | _Decimals], disturbance: float = 0.0) -> None:
        self.outer, self._single, self.span, self._kind, self._disturbance = outer, outer.math, span, kind, disturbance
        self.digits, self.cost = outer.math.digits, min(_WORK, len(span))
        self.positions = Floats(_positions(span))
        self.invariants: dict[Code, Number] = {}  # what reads the row alone, and so is the same throughout a loop

    def run(self, body: Code, index: str) -> Any:
        frame = self.outer.binding({index: self.positions}, _BulkFrame)
        frame.math = self
        value = body.run(frame)
        return value if isinstance(value, Rows) or is_matrix(value) else self._kind.of(value)

    def entries(self, key: str, index: tuple[Number, ...]) -> Rows:
        entries, start, stop = self.outer.source.column(key), self.span.start - 1, self.span.stop - 1
        is_run = len(index) == 1 and index[0] is self.positions
        if entries is None or (start < 0 or stop > len(entries) if is_run else self._kind is _Decimals):
            raise TypeError
        if self._kind is _Decimals:
            return _Decimals(column_of(entries).decimals[start:stop])
        floats = column_of(entries).floats[start:stop] if is_run else _picked(column_of(entries).floats, index)
        with np.errstate(under="ignore"):
            return Floats(floats * (1 + self._disturbance) if self._disturbance else floats)

    def number(self, value: Number) -> Number:
        return value if isinstance(value, Rows) else self._single.number(value)

    def constant(self, name: str) -> Number:
        return self._single.constant(name)

    def total(self, terms: Sequence[Number]) -> Number:
        return self._on_rows("total", *terms) if _has_rows(terms) else self._single.total(terms)

    def product(self, factors: Sequence[Number]) -> Number:
        return self._on_rows("product", *factors) if _has_rows(factors) else self._single.product(factors)

    def quotient(self, *args: Number) -> Number:
        return self._on_rows("quotient", *args) if _has_rows(args) else self._single.quotient(*args)

    def power(self, *args: Number) -> Number:
        return self._on_rows("power", *args) if _has_rows(args) else self._single.power(*args)

    def log(self, *args: Number) -> Number:
        return self._on_rows("log", *args) if _has_rows(args) else self._single.log(*args)

    def gamma(self, *args: Number) -> Number:
        return self._on_rows("gamma", *args) if _has_rows(args) else self._single.gamma(*args)

    def beta(self, *args: Number) -> Number:
        return self._on_rows("beta", *args) if _has_rows(args) else self._single.beta(*args)

    def binomial(self, *args: Number) -> Number:
        return self._on_rows("binomial", *args) if _has_rows(args) else self._single.binomial(*args)

    def function(self, name: str, *args: Number) -> Number:
        return self._on_rows(name, *args) if _has_rows(args) else self._single.function(name, *args)

    def switch(self, name: str, *args: Number) -> tuple[Number, Hashable]:
        return (self._on_rows(name, *args), None) if _has_rows(args) else self._single.switch(name, *args)

    def _on_rows(self, name: str, *args: Number) -> Rows:
        rows: list[Any] = [arg if isinstance(arg, Rows) else self._kind.of(arg) for arg in args]
        if all(isinstance(each, self._kind) for each in rows):
            if hasattr(self._kind, name):
                return getattr(self._kind, name)(*rows)  # type: ignore[no-any-return]
            if self._kind is Floats and name in _FUNCTIONS:
                return Floats(np.asarray(_FUNCTIONS[name](*(each.floats for each in rows)), dtype=float))
        raise TypeError


class _BulkFrame(Frame):
    """It leaves whatever reads no rows to the outer frame, which has more digits and remembers its results."""

    __slots__ = ()
    math: Bulk

    def free(self, key: str, index: Index = ()) -> Number:
        return self.math.entries(key, index) if _has_rows(index) else self.math.outer.free(key, index)

    def memoise(self, key: Hashable, code: Code) -> Number:
        read = [self.bound[name] for name in code.reads if name in self.bound]
        if len(read) == 1 < len(self.bound) and read[0] is self.math.positions:
            if code not in self.math.invariants:
                self.math.invariants[code] = code.run(self)
            return self.math.invariants[code]
        if _has_rows(read):
            return code.run(self)
        singles = {name: value for name, value in self.bound.items() if not isinstance(value, Rows)}
        return self.math.outer.binding(singles).memoise(key, code)

    def using(self, math: Arithmetic) -> Frame:
        raise TypeError


class _Statistic(PartlyCompared, frozen=True):
    """A sum or product of the data alone. Many claims share one, so it is known by its formula and its data."""

    kind: type
    formula: Hashable
    columns: tuple[Column, ...]
    span: range
    terms: Callable[[], Rows]

    incidental = ("terms",)


def at_once(kind: type, body: Code, index: str, formula: Hashable, frame: Frame, span: range) -> Number | None:
    """The sum, product or order statistic of the body over a range, or None if it has to be found row by row."""
    if isinstance(frame.math, Exact):
        raise Inexact
    if isinstance(frame.math, Bulk):
        return None
    frame.source.budget.spend(min(_WORK, len(span)) * body.size)
    # A body that is taken about a mean or an estimate has digits to spare.
    keys = sorted(body.reads - {index})
    columns = tuple(column_of(entries) for entries in map(frame.source.column, keys) if entries)
    is_statistic = len(columns) == len(keys) and frame.bound.keys().isdisjoint(keys)
    if is_statistic and kind in (Sum, Product) and any(column.needs_decimals for column in columns):
        bulk = Bulk(frame.using(precise(50)), span, _Decimals)
        total = _in_decimals(_Statistic(kind, formula, columns, span, lambda: bulk.run(body, index)))
        if total is not None:
            return frame.math.number(total)
    with suppress(TypeError, FloatingPointError, LogOfZero), np.errstate(all="raise"):
        return in_floats(kind, body, index, frame, span)
    return None


@lru_cache(maxsize=32)
def _in_decimals(statistic: _Statistic) -> Number | None:
    with suppress(TypeError, decimal.DecimalException), decimal.localcontext(_DECIMALS):
        terms, number = statistic.terms(), precise(50).context.mpf
        if isinstance(terms, _Decimals):
            values = np.broadcast_to(terms.values, len(statistic.span))
            return number(str(values.sum() if statistic.kind is Sum else values.prod()))
        if isinstance(terms, _LogOf) and statistic.kind is Sum and terms.argument.min() > 0:
            return precise(50).log(number(str(terms.argument.prod())))
    return None


def in_floats(kind: type, body: Code, index: str, frame: Frame, span: range) -> Number:
    # A perturbed evaluation moves the data and the result by their rounding error, to show how much that matters.
    error = _ERROR if frame.effort is Effort.PERTURBED else 0.0
    terms: Floats = Bulk(frame, span, Floats, 0.0 if body.kinked else error / 16).run(body, index)

    def total(values: Any) -> Number:
        values = np.broadcast_to(values, len(span))
        if not math.isfinite(mass := float(np.abs(values).sum())):
            raise FloatingPointError
        return frame.math.number(float(values.sum()) + error * mass)

    if kind not in (Sum, Product):
        if np.isnan(terms.floats).any():
            raise FloatingPointError
        # Floats find the rows, which then give their values with all their digits.
        ranks = ranks_of(kind, len(span))
        places = np.argpartition(np.broadcast_to(terms.floats, len(span)), ranks)[ranks]
        return frame.math.quotient(frame.math.total([body.run(frame.binding({index: span[at]})) for at in places]), 2)
    if kind is Product:
        sign = int(np.prod(np.broadcast_to(terms.signs, len(span))))
        return sign and sign * frame.math.function("exp", total(terms.logs))
    if terms.is_plain:
        return total(terms.floats)
    largest = float(np.max(terms.logs))
    scale = frame.math.function("exp", frame.math.number(largest + error * abs(largest)))
    return frame.math.product([total(Floats(logs=terms.logs - largest, signs=terms.signs).floats), scale])


@lru_cache(maxsize=8)
def _positions(span: range) -> Any:
    return np.arange(span.start, span.stop, dtype=float)


def _picked(floats: Any, index: tuple[Number, ...]) -> Any:
    """The entries at labels, as in μ[z_n], or those of one column, as in r_nk."""
    places = [np.rint(place.floats if isinstance(place, Floats) else float(place)).astype(int) - 1 for place in index]
    if len(places) != floats.ndim or any(
        p.min() < 0 or p.max() >= n for p, n in zip(places, floats.shape, strict=True)
    ):
        raise TypeError
    return floats[tuple(places)]


def _has_rows(values: Sequence[Any]) -> bool:
    return any(isinstance(value, Rows) for value in values)
