"""Rows as a table: its heading, the labels that pandas and R give its rows, and what counts as a missing value."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, zip_longest
from operator import itemgetter
from typing import NamedTuple

from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.reading.data.rows import Grid, Row

# A spreadsheet's errors, in any of its languages: #DIV/0!, #NAME?, #N/A, #NV.
SPREADSHEET_ERROR = r"#(?:[¡¿]?[A-ZÄÖÜ/0]+[!?]|N/[A-Z]|N[VB]\b)"

# Letter case matters, since Na and Nan are names.
_MISSING = re.compile(rf"|NA|na|N/A|n/a|[nN]\.[aA]\.?|NaN|nan|NAN|<NA>|NULL|null|\?|{SPREADSHEET_ERROR}")
# What stands where a number should: 1.5, <0.5, a dash, sqrt(2), TRUE. "2024 survey" is a name.
_VALUE = re.compile(
    r"[\W_]*+(?:\d(?!.*[^\W\d]{3})|(?:true|false)$)|[\W\d]*(?:(?:sqrt|frac|log|ln|exp|pi)[({/*]|π)|\W+pi$|[-–—.?]+$",
    re.IGNORECASE,
)
ROW_NUMBERS = re.compile(r"#|id|index|no\.?|nr\.?|row|unnamed: 0|번호|序号", re.IGNORECASE)
_LONGEST_TITLE = 6  # rows


class Table(NamedTuple):
    """Columns of equal length, and the line of each row. Without a heading there are no names."""

    names: Sequence[str]
    columns: Sequence[Sequence[str]]
    lines: Sequence[int]
    labels: Sequence[str] = ()


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def missing_value(cell: str, place: Phrase, fault: Phrase | None = None) -> InputError:
    placed = words("data.placed", fault=fault or words("data.missing"), place=place)
    return InputError(words("data.cell_holds", fault=placed, cell=cell) if cell else placed)


def on_line(line: int) -> Phrase:
    return words("data.line", line=line)


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return cells[0] in ("0", "1") and list(cells) == list(map(str, range(int(cells[0]), int(cells[0]) + len(cells))))


def body_start(rows: Sequence[Row], value_words: Collection[str]) -> int:
    """How many rows stand above the values, which may be these words. The last is the heading; others a title."""

    def values(row: Row) -> int:
        return sum(bool(_VALUE.match(cell)) or is_missing(cell) or cell.lower() in value_words for cell in row if cell)

    def is_title(row: Row, heading: Row, below: Row) -> bool:
        return _filled(row) != _filled(below) and (not values(row[:1]) or _filled(row) < _filled(heading))

    # Above a row of names, a row of another width is a title even if it holds a number.
    headings = ((n, pair) for n, pair in enumerate(pairwise(rows[:_LONGEST_TITLE])) if any(pair[0][1:]))
    top = max((n for n, p in headings if not values(p[0]) and all(is_title(row, *p) for row in rows[:n])), default=0)
    start = next((place for place in range(top, len(rows)) if values(rows[place])), None)
    if start is None:
        return int(len(rows) > 1)
    # Rows that lack their values, such as "Ana,", belong to the body if a full heading stands above them.
    full = [n for n in range(top, start) if _filled(rows[n]) >= _filled(rows[start]) > 1]
    if full and all(row[0] and len(row) == len(rows[start]) for row in rows[full[-1] + 1 : start]):
        return full[-1] + 1
    if start + 1 == len(rows):
        return start
    first, second = rows[start : start + 2]
    # pandas numbers the columns that have no names, and a heading may hold a name such as "No" or "2020".
    is_numbered = not first[0] and second[0] and first[1:] == tuple(map(str, range(len(first) - 1)))
    return start + bool(is_numbered or values(first) < min(_filled(first), values(second)))


def table_of(grid: Grid, start: int, has_labels: bool = False) -> Table:
    """The rows from ``start`` on, under the row before. Empty columns are left out, and row labels set apart."""
    body = grid.below(start)
    names = list(grid.rows[start - 1]) if start else []
    if has_labels and 0 < len(names) < len(body.rows[0]):
        names.insert(0, "")
    lengths = set(map(len, body.rows))
    if names and lengths != {len(names)}:
        _require_width(body, names, grid.lines[start - 1])
    rows = body.rows if len(lengths) == 1 else [row + ("",) * (max(lengths) - len(row)) for row in body.rows]
    columns = [list(map(itemgetter(place), rows)) for place in range(max(lengths))]
    kept = [(name, cells) for name, cells in zip_longest(names, columns, fillvalue="") if name or any(cells)]
    labels = kept.pop(0)[1] if len(kept) > 1 and (has_labels or (names and _are_labels(*kept[0]))) else ()
    if "" in labels:
        raise InputError(words("data.no_label", line=body.lines[labels.index("")]))
    return Table([name for name, _ in kept] if names else (), [cells for _, cells in kept], body.lines, labels)


def _require_width(body: Grid, names: Sequence[str], heading_line: int) -> None:
    for row, line in zip(body.rows, body.lines, strict=True):
        if any(row[len(names) :]) or any(names[len(row) :]):
            found, named = (max(place for place, cell in enumerate(each, 1) if cell) for each in (row, names))
            raise InputError(words("data.row_width", line=line, count=found, heading_line=heading_line, names=named))


def has_unheaded_labels(grid: Grid, start: int, text: str, in_rows: bool = False) -> bool:
    """Whether the heading leaves out a first column of row labels, as in R's write.table and a printed data frame."""
    rows = grid.rows[start:]
    if not start or any(len(row) != len(grid.rows[start - 1]) + 1 or not row[-1] for row in rows[:2]):
        return False
    firsts, first_name = [row[0] for row in rows], grid.rows[start - 1][0]
    is_quoted = f'"{first_name}"' in text and re.search(rf'(?m)^ *"{re.escape(firsts[0])}"[^"\n]', text)
    is_indented = in_rows and re.search(rf"(?m)^[ \t]+{re.escape(first_name)}", text)
    return bool(is_quoted or is_indented) or (len(rows) > 2 and grid.separator in (" ", "\t") and counts_rows(firsts))


def _are_labels(name: str, cells: Sequence[str]) -> bool:
    """Under a name, only numbers that count the rows are labels. Without one, a filter may have left gaps."""
    if name:
        return bool(ROW_NUMBERS.fullmatch(name)) and counts_rows(cells)
    return len(set(cells)) >= min(3, len(cells))


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))
