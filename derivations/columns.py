"""The fixed entries of a vector or matrix, with what is worth working out only once when there are a million."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Context, Decimal
from functools import cached_property, lru_cache
from itertools import starmap
from operator import eq
from typing import TYPE_CHECKING, Any, SupportsIndex

from sympy import Expr, Rational

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MANY = 1000  # distinct numbers, beyond which exact arithmetic on each is too slow
_SOME = 60  # distinct numbers, beyond which a loop over floats is slower than NumPy
_QUICK = 100_000  # entries
_FIFTY_DIGITS = Context(prec=50)


def exact_decimals(texts: Iterable[str]) -> Iterator[Expr]:
    return starmap(Rational.from_coprime_ints, map(Decimal.as_integer_ratio, map(Decimal, texts)))


class Decimals(tuple[Any, ...]):
    """A tuple of exact numbers, made from their digits and converted only as they are read.

    A million SymPy numbers take seconds to make, and of bulky data hardly any are needed.
    """

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return self._exact[place]
        return next(exact_decimals([super().__getitem__(place)]))

    def __iter__(self) -> Iterator[Expr]:
        return iter(self._exact)

    def __reversed__(self) -> Iterator[Expr]:
        return iter(self._exact[::-1])

    def __contains__(self, number: object) -> bool:
        return number in self._exact

    def __add__(self, other: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*self, *other)

    def __radd__(self, other: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*other, *self)

    def __mul__(self, times: SupportsIndex) -> tuple[Any, ...]:
        return self._exact * times

    @property
    def texts(self) -> Iterator[str]:
        return super().__iter__()

    @cached_property
    def _exact(self) -> tuple[Expr, ...]:
        """Kept, with one object for equal texts, because entries are grouped by their identity."""
        distinct = list(dict.fromkeys(self.texts))
        return tuple(map(dict(zip(distinct, exact_decimals(distinct), strict=True)).__getitem__, self.texts))


class Rows(tuple[Any, ...]):
    """A tuple of rows that is held as one array of floats, because it has too many numbers to make each exact.

    A row that is read is made of exact numbers: the shortest decimals that give its floats.
    """

    floats: "NDArray[Any]"

    def __new__(cls, floats: "NDArray[Any]") -> "Rows":
        rows = super().__new__(cls)
        rows.floats = floats.view()
        rows.floats.flags.writeable = False
        return rows

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (self.floats,)

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return rows_of(self.floats[place])
        return _exact_row(self.floats[place])

    def __iter__(self) -> Iterator[tuple[Expr, ...]]:
        return map(_exact_row, self.floats)

    def __reversed__(self) -> Iterator[tuple[Expr, ...]]:
        return map(_exact_row, self.floats[::-1])

    def __contains__(self, row: object) -> bool:
        return any(row == each for each in self)

    def __add__(self, other: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*self, *other)

    def __radd__(self, other: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*other, *self)

    def __mul__(self, times: SupportsIndex) -> tuple[Any, ...]:
        return Rows(self.floats[list(range(len(self))) * times])

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Rows):
            return self.floats.shape == other.floats.shape and bool((self.floats == other.floats).all())
        return isinstance(other, tuple) and len(self) == len(other) and all(map(eq, self, other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.floats.shape)

    def __repr__(self) -> str:
        return f"Rows({self.floats!r})"


def rows_of(floats: "NDArray[Any]") -> tuple[tuple[Expr, ...], ...]:
    """The rows of a 2-D array: exact if they are few, and otherwise ``Rows``."""
    return Rows(floats) if are_many(floats.size) else tuple(map(_exact_row, floats))


def are_many(count: int) -> bool:
    """Whether a matrix with this number of entries is held as ``Rows``."""
    return count > _MANY


def _exact_row(floats: "NDArray[Any]") -> Any:
    if floats.ndim == 1:
        return tuple(exact_decimals(map(repr, floats.tolist())))
    return tuple(map(_exact_row, floats)) if floats.ndim else next(exact_decimals([repr(float(floats))]))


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
        """The entries as an array, with an axis for each level of the tuple."""
        import numpy as np

        if isinstance(self.entries, Rows):
            return self.entries.floats
        if isinstance(self.entries, Decimals):
            return np.fromiter(map(float, self.entries.texts), float, len(self.entries))
        return np.array(_floats(self.entries))

    @cached_property
    def decimals(self) -> "NDArray[Any]":
        """The entries of a flat column as Python's decimals, which keep all their digits and are quick to add."""
        import numpy as np

        if isinstance(self.entries, Decimals):
            return np.fromiter(map(Decimal, self.entries.texts), object, len(self.entries))
        return np.array([_decimal(entry) for entry in self.entries], dtype=object)

    @cached_property
    def needs_decimals(self) -> bool:
        """Whether its statistics are added up with all their digits: if that is quick, or it lies far from 0."""
        if isinstance(self.entries, Rows):
            return False
        return len(self.entries) <= _QUICK or bool(abs(self.floats.mean()) > 10 * self.floats.std())

    @cached_property
    def is_bulky(self) -> bool:
        """Whether it holds so many distinct numbers that they are handled as floats."""
        if isinstance(self.entries, Rows):
            return True
        if len(self.entries) <= _MANY or isinstance(self.entries[0], tuple):
            return False
        if not isinstance(self.entries, Decimals) and len(set(map(id, self.entries))) <= _MANY:
            return False
        return any(len(set(some.tolist())) > _MANY for some in (_spread(self.floats), self.floats))

    @cached_property
    def is_worth_an_array(self) -> bool:
        """Whether work on it in floats is quicker for all entries at once than for each distinct one in turn."""
        return len(self.entries) > _SOME and self.floats.ndim == 1 and len(set(_spread(self.floats).tolist())) > _SOME

    def extremes(self) -> list[int]:
        """The positions, counted from 1, of the least and the greatest entry."""
        return sorted({int(self.floats.argmin()) + 1, int(self.floats.argmax()) + 1})


def _spread(entries: Any) -> Any:
    """A few thousand entries from all over a list, which mostly tell whether it has many distinct ones."""
    return entries[:: len(entries) // (8 * _MANY) + 1]


def is_varied(texts: Sequence[str]) -> bool:
    return len(set(_spread(texts))) > _MANY


def column_of(entries: tuple[Any, ...]) -> Column:
    return _shared(Column(entries)) if len(entries) > _SOME else Column(entries)


Keyed = frozenset[tuple[Expr, Expr | Column]]


def keyed(values: Mapping[Expr, Any], names: Iterable[Expr]) -> Keyed:
    """The values of those names that have one, in a form that is quick to hash."""
    pairs = ((name, values[name]) for name in names if name in values)
    return frozenset((name, column_of(value) if isinstance(value, tuple) else value) for name, value in pairs)


def unkeyed(values: Keyed) -> dict[Expr, Any]:
    return {name: value.entries if isinstance(value, Column) else value for name, value in values}


def is_bulky(value: object) -> bool:
    return isinstance(value, tuple) and column_of(value).is_bulky


@lru_cache(maxsize=8)
def _shared(column: Column) -> Column:
    return column


def _decimal(entry: Expr) -> Decimal:
    return _FIFTY_DIGITS.divide(entry.p, entry.q) if entry.is_Rational else Decimal(str(entry.evalf(50)))


def _floats(entries: tuple[Any, ...]) -> list[Any]:
    """Dividing a fraction out is many times quicker than SymPy's own conversion."""
    return [_floats(e) if isinstance(e, tuple) else e.p / e.q if e.is_Rational else float(e) for e in entries]
