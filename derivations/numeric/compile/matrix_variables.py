"""Matrices that a derivative, an evaluation or a call varies, and derivatives that are matrices.

A name is bound to a function of a frame and of the name's indices, which gives the whole matrix.
"""

from collections.abc import Callable

from msgspec.structs import replace

from derivations.numeric.evaluate.arithmetic import Arithmetic, Number, Rows, whole
from derivations.numeric.evaluate.array import Array, Large, Value, entries_of, mapped, size_of
from derivations.numeric.evaluate.calculus import finer, slope
from derivations.numeric.evaluate.frame import Code, Frame, Index, Vector
from derivations.numeric.evaluate.variables import Bindings, Variable
from derivations.numeric.linear import operations as linear


class _Constant:
    """One matrix for all indices, in whichever arithmetic asks for it."""

    def __init__(self, value: Value, math: Arithmetic) -> None:
        self._value, self._known = value, {math: value}

    def __call__(self, frame: Frame, index: Index) -> Value:
        if frame.math not in self._known:
            is_floats = isinstance(self._value, Large)
            self._known[frame.math] = self._value if is_floats else mapped(frame.math.number, self._value)
        return self._known[frame.math]


class _Varying(_Constant, Rows):
    """One that differs from row to row of the data, and so must not be taken for a constant of a sum."""


def matrix_variable(key: str, code: Code, size: Code, family: Code, indices: list[Code]) -> Variable:
    """A matrix, or one of a family such as μ_k while the others keep their values."""

    def bind(frame: Frame, value: Value) -> Bindings:
        value = linear.fitted(frame, value, size.run(frame))
        varies = isinstance(value, Rows) or any(isinstance(entry, Rows) for entry in entries_of(value))
        own = (_Varying if varies else _Constant)(value, frame.math)
        if not indices:
            return {key: own}
        if varies:
            raise TypeError
        place = tuple(whole(index.run(frame)) for index in indices)
        others: Vector = family.run(frame)
        return {key: lambda inner, index: (own if index == place else others)(inner, index)}

    return Variable(key, code, bind, () if indices else (key,), needs=(size,))


def mirrored_variable(code: Code, inner: Variable, involution: Callable[[Frame, Value], Value]) -> Variable:
    """The transpose or the inverse of a matrix."""
    return replace(inner, code=code, bind=lambda frame, value: inner.bind(frame, involution(frame, value)))


def entry_variable(code: Code, matrix: Variable, row: Code, column: Code, is_symmetric: bool) -> Variable:
    def bind(frame: Frame, value: Number) -> Bindings:
        i, j = (whole(index.run(frame)) - 1 for index in (row, column))
        change = frame.math.total([value, -code.run(frame)])
        return matrix.bind(frame, moved(frame, matrix.code.run(frame), i, j, change, is_symmetric))

    return Variable(matrix.key, code, bind)


def moved(frame: Frame, matrix: Value, i: int, j: int, change: Number, is_symmetric: bool) -> Value:
    """In a symmetric matrix, an entry shares its change with its mirror image. That makes df = tr(G dX)."""
    size, entries = size_of(matrix), entries_of(linear.spelt_out(frame, matrix))
    places = {(i, j), (j, i)} if is_symmetric else {(i, j)}
    share = frame.math.quotient(change, len(places))
    for row, column in places:
        entries[row * size[1] + column] += share
    return linear.listed(frame, size, *entries)


def partial(body: Code, variable: Variable, is_symmetric: bool, layout: str) -> Code:
    """Central differences, entry by entry.

    ``layout`` is ``"like"`` if the body or the variable is a number, so that the result has the shape of the other.
    Otherwise the derivative by each entry is one of its ``"rows"`` or ``"columns"``.
    """

    def run(frame: Frame) -> Value:
        fine = finer(frame)
        x = linear.spelt_out(fine, variable.code.run(fine))
        (rows, columns), entries = size_of(x), entries_of(x)
        least = max(map(abs, entries)) / 1000  # an entry that is nearly 0 needs a step all the same

        def by_entry(i: int, j: int) -> Value:
            def at(change: Number) -> Value:
                frame.spend(body.size + 10)
                bindings = variable.bind(fine, moved(fine, x, i, j, change, is_symmetric))
                return linear.spelt_out(fine, body.run(fine.binding(bindings)))

            return slope(frame, fine, body, at, max(abs(entries[i * columns + j]), least))

        found = {(i, j): by_entry(i, j) for i in range(rows) for j in range(i + 1 if is_symmetric else columns)}
        slopes = [found.get((i, j), found.get((j, i))) for i in range(rows) for j in range(columns)]
        flat = [entry for each in slopes for entry in entries_of(each)]
        if layout == "like":
            return linear.listed(frame, slopes[0].size if isinstance(slopes[0], Array) else (rows, columns), *flat)
        by_rows = linear.listed(frame, (len(slopes), len(flat) // len(slopes)), *flat)
        return by_rows if layout == "rows" else linear.transposed(frame, by_rows)

    return Code.of(run, [body, variable.code]).memoised()
