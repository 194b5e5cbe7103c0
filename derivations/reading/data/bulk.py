"""Tables whose columns are arrays: those given in Python, and long files, whose cells would fill the memory."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, islice
from typing import TYPE_CHECKING, Any

from derivations.errors import InputError
from derivations.reading.data.lists import Listing, listing_of
from derivations.reading.data.rows import divided
from derivations.reading.data.tables import Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

Source = str | Listing  # numbers as a user gives them

_LONG = 1_000_000  # characters
_HEAD = 300  # lines, from which the layout of the rest is told
_NUMERAL = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?")
_LINE = re.compile(r"^.*", re.MULTILINE)


class Cells(Sequence[str]):
    """A column that is held as an array. A float's text is the shortest decimal that gives it back."""

    def __init__(self, array: "NDArray[Any]") -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, place: Any) -> Any:
        return Cells(self.array[place]) if isinstance(place, slice) else str(self.array[place])

    def __iter__(self) -> Iterator[str]:
        return map(str, self.array.tolist() if self.array.dtype == float else self.array)

    def floats(self) -> "NDArray[Any] | None":
        """The array, if it holds just the numbers that its texts do."""
        import numpy as np

        is_plain = self.array.dtype == float or self.array.dtype.kind in "biu"
        return self.array if is_plain and np.isfinite(self.array).all() else None


def listed(source: Source) -> Listing:
    return listing_of(source) if isinstance(source, str) else source


def listed_in_floats(source: Source, in_rows: bool) -> Listing:
    """Like ``listed``, but a long table's numbers keep only the digits of a float."""
    if not isinstance(source, str):
        return source
    return (len(source) > _LONG and _long_table(source, in_rows)) or listing_of(source, in_rows)


def _long_table(text: str, in_rows: bool) -> Listing | None:
    """None unless all its lines are laid out as the first are. The ordinary reader then says what is amiss."""
    head = "\n".join(islice(lines_of(text), _HEAD))
    try:
        table, is_decimal, is_nested = listing_of(head, in_rows)
    except InputError:
        return None
    grid, firsts = divided(head), [table.labels] * bool(table.labels) + list(table.columns)
    if (
        is_nested
        or len(table.columns) < 2
        or len(table.lines) < _HEAD // 2
        or (is_decimal and "." in text[len(head) :])
    ):
        return None
    if [row[: len(firsts)] for row in grid.rows[-len(table.lines) :]] != list(zip(*firsts, strict=True)):
        return None
    kinds = [float if all(map(_NUMERAL.fullmatch, cells)) else object for cells in firsts]
    kinds += [object] * (len(grid.rows[-1]) - len(firsts))
    body = (line.replace(",", ".") if is_decimal else line for line in islice(lines_of(text), table.lines[0] - 1, None))
    if (columns := _columns(body, grid.separator, kinds)) is None or any(map(any, columns[len(firsts) :])):
        return None
    lines = [line for line in compress(count(1), map(str.strip, lines_of(text))) if line >= table.lines[0]]
    labels = columns.pop(0) if table.labels else ()
    return Listing(Table(table.names, columns[: len(table.columns)], lines, labels))


def lines_of(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def _columns(lines: Iterator[str], separator: str, kinds: Sequence[type]) -> list[Sequence[str]] | None:
    import numpy as np

    fields = [(str(place), kind) for place, kind in enumerate(kinds)]
    try:
        rows = np.loadtxt(
            filter(str.strip, lines), fields, comments=None, delimiter=separator.strip(" ") or None, quotechar='"'
        )
    except ValueError:
        return None
    return [Cells(rows[name]) if kind is float else list(map(str.strip, rows[name])) for name, kind in fields]
