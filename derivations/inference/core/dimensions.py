"""The sizes of a model's vectors and matrices, as their numbers tell them, and those numbers in their shapes."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from sympy import Expr, Integer

from derivations.errors import InputError
from derivations.inference.core.arrays import Array, matrices_of
from derivations.inference.core.definiteness import require_positive, structured
from derivations.inference.core.settings import NEXT
from derivations.models.model import Model
from derivations.phrases import Phrase, words
from derivations.terms.context import Value
from derivations.terms.domain import POSITIVE
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of

MOST_DIMENSIONS = 100  # of an unknown


class Dimensions:
    """Each size that is known so far, with what told it."""

    def __init__(self, model: Model, values: Mapping[Expr, Value]) -> None:
        self._model = model
        self._limited = {size for unknown in model.unknowns if isinstance(unknown, Matrix) for size in unknown.shape}
        self._told: dict[Expr, tuple[int, Phrase]] = {}
        self._sample_sizes = [size for _, _, size in model.samples]
        for size in self._sample_sizes:
            if isinstance(count := values.get(size), Integer):
                self._tell(size, int(count), words("size.observations", count=count))
        for size in {size for matrix in matrices_of(model) for size in self._axes(Array(matrix, ()))} & set(values):
            if size in self._sample_sizes:
                continue
            if not (isinstance(count := values[size], Integer) and count > 0):
                raise InputError(words("size.not_whole", size=size))
            self._tell(
                size, int(count), words("size.set" if size in model.dimensions else "size.told", size=size, count=count)
            )

    @property
    def values(self) -> dict[Expr, Value]:
        """The number of observations is left to the data."""
        sizes = (size for size in self._told if size.is_Symbol and size not in self._sample_sizes)
        return {size: Integer(self._told[size][0]) for size in sorted(sizes, key=str)}

    def fitted(self, arrays: Sequence[Array]) -> list[Array]:
        """The arrays, nested as their shapes say. One number for a vector whose size nothing tells is left out."""
        fitted = []
        for array in sorted(arrays, key=self._uncertainty):
            if (numbers := self._nested(array)) is not None:
                if self._model.context.domain_of(array.matrix) == POSITIVE:
                    require_positive(numbers, self._name(array))
                numbers = structured(numbers, array.matrix, self._name(array), len(self._axes(array)))
                fitted.append(replace(array, numbers=numbers))
        return fitted

    def _axes(self, array: Array) -> tuple[Expr, ...]:
        rows, columns = array.matrix.shape
        plate = () if array.is_next else tuple(self._model.plates[index][2] for index in array.matrix.indices)
        return (*plate, rows) if columns == 1 else (*plate, rows, columns)

    def _uncertainty(self, array: Array) -> int:
        """Those whose layout shows their sizes come first, and the others are fitted to them."""
        axes, is_flat = len(self._axes(array)), not isinstance(array.numbers[0], tuple)
        if is_flat and len(array.numbers) == 1:
            return 4 if axes == 1 else 3 if array.matrix.indices else 1
        return 2 * (axes == 3 or (is_flat and axes == 2))

    def _nested(self, array: Array) -> tuple[Value, ...] | None:
        axes, numbers = self._axes(array), array.numbers
        if len(axes) == 1:
            return self._vector(array, axes[0])
        if len(array.matrix.indices) > 1:
            raise InputError(words("size.two_labels", name=name_of(array.matrix)))
        if not isinstance(numbers[0], tuple):
            numbers = tuple(zip(numbers)) if self._is_column(array, axes) else (numbers,)
        counts = [len(numbers), len(numbers[0])]
        if len(axes) == 3:
            numbers = self._stacked(array, numbers, axes)
            counts = [len(numbers), counts[0] // len(numbers), counts[1]]
        elif axes[0] == axes[1] and counts[0] != counts[1]:
            raise InputError(words("size.not_square", name=self._name(array), rows=counts[0], columns=counts[1]))
        for axis, count in zip(axes, counts, strict=True):
            # One vector or matrix stands for that of every group.
            if count > 1 or axis in self._sample_sizes or axis in array.matrix.shape:
                self._tell(axis, count, self._source(array, axis, counts))
        return numbers

    def _vector(self, array: Array, size: Expr) -> tuple[Value, ...] | None:
        numbers = array.numbers
        if isinstance(first := numbers[0], tuple):
            if len(numbers) > 1 and len(first) > 1:
                raise InputError(
                    words("size.not_a_vector", name=self._name(array), rows=len(numbers), columns=len(first))
                )
            numbers = tuple(number for row in numbers for number in row)
        elif len(numbers) == 1 and not array.is_next:
            return None if (count := self._known(size)) is None else numbers * count
        self._tell(size, len(numbers), self._source(array, size, [len(numbers)]))
        return numbers

    def _is_column(self, array: Array, axes: Sequence[Expr]) -> bool:
        """A flat list is a column or a row, whichever fits. Where both do, data are one observation."""
        rows, columns, length = self._known(axes[0]), self._known(axes[-1]), len(array.numbers)
        as_column, as_row = (
            rows in (None, length) and columns in (None, 1),
            rows in (None, 1) and columns in (None, length),
        )
        if as_column != as_row:
            return as_column
        if array.matrix in self._model.observed:
            return columns == 1 or rows == length
        return axes[0] != axes[-1] and columns != length

    def _stacked(self, array: Array, rows: tuple[Value, ...], axes: Sequence[Expr]) -> tuple[Value, ...]:
        """A matrix for each observation, from their rows one below the other."""
        width, count = len(rows[0]), self._known(axes[0])
        height = width if axes[1] == axes[2] else self._known(axes[1]) or max(len(rows) // (count or 1), 1)
        if len(rows) % height:
            raise InputError(words("size.not_stacked", name=self._name(array), rows=len(rows), height=height))
        return tuple(rows[start : start + height] for start in range(0, len(rows), height))

    def _known(self, size: Expr) -> int | None:
        return int(size) if size.is_Integer else self._told[size][0] if size in self._told else None

    def _tell(self, size: Expr, count: int, source: Phrase) -> None:
        if size.is_Integer:
            self._told.setdefault(size, (int(size), words("size.in_model", count=size)))
        known, earlier = self._told.setdefault(size, (count, source))
        if known != count:
            raise InputError(words("size.disagree", first=earlier, second=source))
        if size in self._limited and count > MOST_DIMENSIONS:
            raise InputError(words("size.too_large", source=source, most=MOST_DIMENSIONS))

    def _source(self, array: Array, axis: Expr, counts: Sequence[int]) -> Phrase:
        axes, name = self._axes(array), self._name(array)
        count = counts[axes.index(axis)]
        if axis not in array.matrix.shape:
            is_data = array.matrix in self._model.observed and not self._model.observed[1:]
            return (
                words("size.observations", count=count) if is_data else words("size.given_for", name=name, count=count)
            )
        name = words("size.each", name=name) if axes[0] not in array.matrix.shape else name
        if array.matrix.shape[1] == 1:
            return words("size.entries" if count > 1 else "size.one_entry", name=name, count=count)
        key = "size.square" if axes[-2] == axes[-1] else "size.rows" if axis == axes[-2] else "size.columns"
        return words(key, name=name, rows=counts[-2], columns=counts[-1])

    def _name(self, array: Array) -> Phrase | str:
        if self._model.observed == (array.matrix,):
            return "--at" if array.is_next else words("size.observation")
        index = f"_{array.matrix.indices[0]}" if array.matrix.indices else ""
        return name_of(array.matrix) + (NEXT if array.is_next else index)
