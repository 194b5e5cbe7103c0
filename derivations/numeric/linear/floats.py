"""Linear algebra in NumPy, for a matrix with many entries, or for one matrix for each row of the data.

A small result goes back to the frame's arithmetic, with about twelve good digits. A perturbed evaluation moves each
operand and result by more than its rounding error, to show how much that matters.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache, reduce
from math import prod
from typing import Any

import numpy as np

from derivations.columns import are_many, column_of
from derivations.numeric.evaluate.arithmetic import Exact, Number, Rows
from derivations.numeric.evaluate.array import Large, Size, Value, grid_of, matrix_of, misfit, size_of
from derivations.numeric.evaluate.bulk import Floats
from derivations.numeric.evaluate.frame import Effort, Frame, Index
from derivations.numeric.evaluate.obstacles import Inexact, Pole, Undecided, Undefined
from derivations.numeric.linear.splitting import needs_more_digits, product_in_parts
from derivations.phrases import words

_MOST_ENTRIES = 20_000_000
_MOST_IN_BATCH = 1 << 18  # entries, which then stay in the processor's cache
_FLOAT_DIGITS = 12  # those that can be trusted in a matrix of floats
_OPERAND_ERROR, _RESULT_ERROR = 2e-15, 3e-14


class Crowded(Exception):
    """A batch would take too much memory. No more than ``rows`` rows of the data should be taken at once."""

    def __init__(self, rows: int) -> None:
        self.rows = rows


class _Dense(Large):
    def __init__(self, floats: Any) -> None:
        self.floats, self.size = floats, floats.shape[-2:]


class _Batch(_Dense, Rows):
    """Its first axis runs over the rows of the data."""


class Outer(_Batch):
    """A column times a row, for each row of the data. Its sum over them is one product of the two tables."""

    def __init__(self, columns: Any, rows: Any, written_out: Callable[[], Any]) -> None:
        self.columns, self.rows, self._written_out = columns, rows, written_out
        self.size = columns.shape[1], rows.shape[1]

    @cached_property
    def floats(self) -> Any:
        return self._written_out()


class _Diagonal(Large):
    def __init__(self, entries: Any) -> None:
        self.entries, self.size = entries, (len(entries), len(entries))


class InFloats:
    def __init__(self, frame: Frame) -> None:
        if isinstance(frame.math, Exact):
            raise Inexact
        self._frame, self._is_perturbed = frame, frame.effort is Effort.PERTURBED

    def apply(self, operation: str, *operands: Value) -> Value:
        try:
            with np.errstate(all="raise", under="ignore"):
                return getattr(self, operation)(*operands)
        except FloatingPointError as error:
            raise Undecided(words("undecided.too_large")) from error

    def array(self, value: Value) -> Any:
        """With two axes, and one more before them if it differs from row to row of the data."""
        if isinstance(value, _Diagonal):
            self._afford(value.size)
            return np.diag(value.entries)
        if isinstance(value, _Dense):
            floats = value.floats
        elif isinstance(value, Floats):
            floats = np.reshape(value.floats, (-1, 1, 1))
        else:
            floats = np.array([list(map(_float, row)) for row in grid_of(value)])
        self._frame.source.budget.spend(30 + floats.size // 300)
        return _shaken(floats, _OPERAND_ERROR) if self._is_perturbed else floats

    def value(self, floats: Any) -> Value:
        if floats.ndim == 3:
            return Floats(floats[:, 0, 0]) if floats.shape[1:] == (1, 1) else _Batch(floats)
        return _Dense(floats) if are_many(floats.size) else self._entry_by_entry(floats)

    def data(self, entries: tuple[Any, ...], index: Index, size: Size) -> Value:
        floats = column_of(entries).floats
        if len(index) > floats.ndim:
            raise Undefined(words("undefined.outside_vector"))
        if any(isinstance(place, Rows) for place in index[1:]):
            raise TypeError
        places = [_places(place, length) for place, length in zip(index, floats.shape, strict=False)]
        floats, batch = floats[tuple(places)], (-1,) * any(isinstance(place, Rows) for place in index)
        rows, columns = [*floats.shape[len(batch) :], 1, 1][:2]
        if (rows, columns) != size:
            raise misfit((rows, columns), size)
        self._afford(floats.shape, is_batch=bool(batch), is_new=False)
        return self.value(floats.reshape(*batch, *size))

    def filled(self, size: Size, number: Number) -> Value:
        self._afford(size)
        return self.value(np.full(size, float(number)))

    def listed(self, size: Size, *entries: Number) -> Value:
        floats = [entry.floats if isinstance(entry, Floats) else _float(entry) for entry in entries]
        flat = np.stack(np.broadcast_arrays(*floats), -1) if any(map(np.ndim, floats)) else np.array(floats)
        return self.value(flat.reshape(*flat.shape[:-1], *size))

    def diagonal(self, vector: Value) -> Value:
        floats = self.array(vector)
        return (
            _Diagonal(floats[:, 0])
            if floats.ndim == 2
            else self._broadcast(np.multiply, floats, np.eye(size_of(vector)[0]))
        )

    def stacked(self, *parts: Value) -> Value:
        arrays = list(map(self.array, parts))
        batch = np.broadcast_shapes(*(floats.shape[:-2] for floats in arrays))
        return self.value(np.concatenate([np.broadcast_to(a, batch + a.shape[-2:]) for a in arrays], axis=-2))

    def transposed(self, matrix: Value) -> Value:
        kind = _Batch if isinstance(matrix, _Batch) else _Dense
        return kind(matrix.floats.swapaxes(-1, -2)) if isinstance(matrix, _Dense) else matrix

    def total(self, *terms: Value) -> Value:
        if all(isinstance(term, _Diagonal) for term in terms):
            return _Diagonal(sum(term.entries for term in terms))
        return self._broadcast(np.add, *map(self.array, terms))

    def scaled(self, matrix: Value, factor: Number) -> Value:
        if isinstance(matrix, _Diagonal) and not isinstance(factor, Rows):
            return _Diagonal(matrix.entries * _float(factor))
        return self._broadcast(np.multiply, self.array(matrix), self.array(factor))

    def times(self, left: Value, right: Value) -> Value:
        if isinstance(left, _Diagonal):
            if isinstance(right, _Diagonal):
                return _Diagonal(left.entries * right.entries)
            return self.value(left.entries[:, None] * self.array(right))
        if isinstance(right, _Diagonal):
            return self.value(self.array(left) * right.entries)
        first, second = self.array(left), self.array(right)
        if first.ndim == second.ndim == 3 and left.size[1] == 1:
            return Outer(first[:, :, 0], second[:, 0], lambda: self._product(first, second))
        product = self._product(first, second)
        if product.ndim == 3 or are_many(product.size) or not needs_more_digits(first, second, product):
            return self.value(product)
        exact, rest = product_in_parts(first, second)
        math, parts = self._frame.math, np.stack([*exact, _shaken(rest, _RESULT_ERROR * self._is_perturbed)], axis=-1)
        return matrix_of([[math.total(list(map(math.number, entry))) for entry in row] for row in parts.tolist()])

    def _product(self, first: Any, second: Any) -> Any:
        shape = (*np.broadcast_shapes(first.shape[:-2], second.shape[:-2]), first.shape[-2], second.shape[-1])
        self._afford(shape, is_batch=len(shape) == 3, depth=first.shape[-1])
        if len(shape) == 2:
            return first @ second
        return np.einsum("...ij,...jk->...ik", first, second, optimize=first.ndim != second.ndim)

    def inverse(self, matrix: Value) -> Value:
        if isinstance(matrix, _Diagonal) and matrix.entries.all():
            return _Diagonal(1 / matrix.entries)
        if isinstance(matrix, _Diagonal) or (inverse := self._inverse(self.array(matrix))) is None:
            raise Pole(words("undefined.singular"))
        return self.value(inverse)

    def determinant(self, matrix: Value) -> Number:
        """By its logarithm, since that of a large matrix is seldom within the range of floats."""
        if isinstance(matrix, _Diagonal):
            if not matrix.entries.all():
                return 0
            sign, size = np.sign(matrix.entries).prod(), np.log(np.abs(matrix.entries)).sum()
        elif self._inverse(floats := self.array(matrix)) is None:
            return 0
        else:
            sign, size = np.linalg.slogdet(floats)
        math = self._frame.math
        return math.product([self._number(sign), math.function("exp", self._number(size))])

    def trace(self, matrix: Value) -> Number:
        is_diagonal = isinstance(matrix, _Diagonal)
        return self._number(matrix.entries.sum() if is_diagonal else np.trace(self.array(matrix), axis1=-2, axis2=-1))

    def squared_norm(self, matrix: Value) -> Number:
        floats = matrix.entries[:, None] if isinstance(matrix, _Diagonal) else self.array(matrix)
        return self._number(np.square(floats).sum(axis=(-2, -1)))

    def entry(self, matrix: Value, row: Number, column: Number) -> Number:
        if isinstance(matrix, Rows) and any(isinstance(place, Rows) for place in (row, column)):
            raise TypeError
        i, j = (
            _places(place, length, may_slice=False)
            for place, length in zip((row, column), size_of(matrix), strict=True)
        )
        if isinstance(matrix, _Diagonal):
            return self._number(matrix.entries[i] * (i == j))
        return self._number((matrix.floats if isinstance(matrix, _Dense) else self.array(matrix))[..., i, j])

    def spelt_out(self, matrix: Value) -> Value:
        if isinstance(matrix, Rows):
            raise TypeError
        self._frame.spend(2 * prod(matrix.size))
        return self._entry_by_entry(self.array(matrix))

    def _entry_by_entry(self, floats: Any) -> Value:
        if not np.isfinite(floats).all():
            raise Undecided(words("undecided.too_large"))
        rows = (_shaken(floats, _RESULT_ERROR) if self._is_perturbed else floats).tolist()
        return matrix_of([list(map(self._frame.math.number, row)) for row in rows])

    def _number(self, floats: Any) -> Number:
        return self.value(np.asarray(floats)[..., None, None])

    def _broadcast(self, function: Any, *arrays: Any) -> Value:
        shape = np.broadcast_shapes(*(floats.shape for floats in arrays))
        self._afford(shape, is_batch=len(shape) == 3)
        return self.value(reduce(function, arrays))

    def _inverse(self, floats: Any) -> Any:
        """None if it is singular up to rounding, by a measure that does not depend on the scales of the rows."""
        self._afford(floats.shape, depth=2 * floats.shape[-1])
        try:
            inverse = np.linalg.inv(floats)
            if np.abs(floats * inverse.swapaxes(-1, -2)).max() < 10**_FLOAT_DIGITS:
                return inverse
        except np.linalg.LinAlgError:
            pass
        if floats.ndim == 3:
            raise TypeError
        return None

    def _afford(self, shape: tuple[int, ...], is_batch: bool = False, depth: int = 1, is_new: bool = True) -> None:
        """For a result of this shape, each of whose entries takes ``depth`` multiplications."""
        entries = prod(shape)
        if is_batch and entries > _MOST_IN_BATCH and shape[0] > 1:
            raise Crowded(max(_MOST_IN_BATCH * shape[0] // entries, 1))
        if is_new and entries > _MOST_ENTRIES:
            raise Undecided(words("undecided.too_much_work"))
        self._frame.source.budget.spend(is_new * entries * (30 + depth) // 10_000)


def _float(number: Number) -> float:
    if number and not 1e-300 < abs(number) < 1e300:
        raise Undecided(words("undecided.too_large"))
    return float(number)


def _places(place: Number, length: int, may_slice: bool = True) -> Any:
    """An index that is counted from 1, as NumPy takes it."""
    places = np.rint(place.floats if isinstance(place, Floats) else float(place)).astype(int) - 1
    if places.min() < 0 or places.max() >= length:
        raise Undefined(words("undefined.outside_vector"))
    is_run = may_slice and places.ndim and (np.diff(places) == 1).all()
    return slice(places[0], places[-1] + 1) if is_run else places


def _shaken(floats: Any, error: float) -> Any:
    """Each entry is off by a share of its own, of at least half this error."""
    noise = _noise(floats.size.bit_length(), error)
    return floats * noise[: floats.size].reshape(floats.shape)


@lru_cache(maxsize=24)
def _noise(bits: int, error: float) -> Any:
    shares = np.random.default_rng(bits).uniform(-0.5, 0.5, min(1 << bits, 1 << 16))
    return np.resize(1 + error * (shares + np.copysign(0.5, shares)), 1 << bits)
