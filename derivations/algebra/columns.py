"""The fixed entries of a vector, with what is worth working out only once when there are a million of them."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MANY = 1000  # distinct numbers, beyond which exact arithmetic on each is too slow


class Column:
    """Known by the identity of its tuple, since hashing that would read all of it. Get one from ``column_of``."""

    def __init__(self, entries: tuple[Any, ...]) -> None:
        self.entries = entries

    def __hash__(self) -> int:
        return id(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Column) and self.entries is other.entries

    @cached_property
    def floats(self) -> "NDArray[Any]":
        import numpy as np

        return np.array(_floats(self.entries))

    @cached_property
    def is_bulky(self) -> bool:
        """Whether it holds so many distinct numbers that they are handled as floats."""
        if len(self.entries) <= _MANY or isinstance(self.entries[0], tuple):
            return False
        if len(set(map(id, self.entries))) <= _MANY:
            return False
        import numpy as np

        return np.unique(self.floats).size > _MANY

    def extremes(self) -> list[int]:
        """The positions, counted from 1, of the least and the greatest entry."""
        return sorted({int(self.floats.argmin()) + 1, int(self.floats.argmax()) + 1})


def column_of(entries: tuple[Any, ...]) -> Column:
    return _shared(Column(entries)) if len(entries) > _MANY else Column(entries)


def is_bulky(value: object) -> bool:
    return isinstance(value, tuple) and column_of(value).is_bulky


@lru_cache(maxsize=8)
def _shared(column: Column) -> Column:
    return column


def _floats(entries: tuple[Any, ...]) -> list[Any]:
    """Dividing a fraction out is many times quicker than SymPy's own conversion."""
    return [_floats(e) if isinstance(e, tuple) else e.p / e.q if e.is_Rational else float(e) for e in entries]
