"""The value of a named matrix that is neither bound nor defined: the context's numbers, or free ones of its structure.

A free matrix is built from numbers that may each move alone, so that no search or solver can break its structure.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from derivations.columns import are_many
from derivations.numeric.evaluate.arithmetic import Number, Rows
from derivations.numeric.evaluate.array import Size, Value, misfit
from derivations.numeric.evaluate.frame import Frame, Index
from derivations.numeric.evaluate.obstacles import Undecided, Undefined
from derivations.numeric.linear import operations as linear
from derivations.phrases import words
from derivations.terms.matrices import Structure

_MOST_FREE_ENTRIES = 10_000


def named(frame: Frame, key: str, index: Index, size: Size, is_vector: bool) -> Value:
    """The numbers of a vector have no index for the column."""
    if (entries := frame.source.column(key)) is not None:
        return _fixed(frame, key, entries, index, size)
    if size[0] * size[1] > _MOST_FREE_ENTRIES:
        raise Undecided(words("undecided.too_much_work"))

    def free(i: int, j: int) -> Number:
        return frame.free(key, (*index, i + 1) if is_vector else (*index, i + 1, j + 1))

    def table(entry: Callable[[int, int], Number]) -> Value:
        return linear.listed(frame, size, *(entry(i, j) for i in range(size[0]) for j in range(size[1])))

    match frame.source.structure(key):
        case Structure.SYMMETRIC:
            return table(lambda i, j: free(max(i, j), min(i, j)))
        case Structure.DIAGONAL:
            return table(lambda i, j: free(i, j) if i == j else 0)
        case Structure.DEFINITE:  # by Cholesky's factor, whose diagonal is positive
            root = table(lambda i, j: free(i, j) if i >= j else 0)
            return linear.product(frame, root, linear.transposed(frame, root))
        case Structure.ORTHOGONAL:  # by Cayley's transform of a skew matrix, which the first number may reflect
            one_plus_skew = table(lambda i, j: 1 if i == j else free(i, j) if i > j else -free(j, i))
            signs = table(lambda i, j: 0 if i != j else -1 if i == 0 and free(0, 0) < 0 else 1)
            one_minus_skew = linear.transposed(frame, one_plus_skew)
            return linear.product(frame, signs, one_minus_skew, linear.inverse(frame, one_plus_skew))
    return table(free)


def _fixed(frame: Frame, key: str, entries: Any, index: Index, size: Size) -> Value:
    if any(isinstance(place, Rows) for place in index) or are_many(size[0] * size[1]):
        from derivations.numeric.linear.floats import InFloats  # NumPy is slow to load

        return InFloats(frame).data(entries, index, size)
    for place in index:
        if not isinstance(entries, tuple) or not 1 <= place <= len(entries):
            raise Undefined(words("undefined.outside_vector"))
        entries = entries[place - 1]
    numbers = _numbers(frame, key, entries, index)
    height = len(entries) if isinstance(entries, tuple) else 1
    if (found := (height, len(numbers) // max(height, 1))) != size:
        raise misfit(found, size)
    frame.spend(len(numbers))
    return linear.listed(frame, size, *numbers)


def _numbers(frame: Frame, key: str, entries: Any, index: Index) -> list[Number]:
    if isinstance(entries, tuple):
        return [x for place, entry in enumerate(entries, 1) for x in _numbers(frame, key, entry, (*index, place))]
    return [frame.math.number(Fraction(entries.p, entries.q)) if entries.is_Rational else frame.free(key, index)]
