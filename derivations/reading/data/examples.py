"""A table of labelled examples with binary features, as a lecturer types it or a spreadsheet saves it."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from io import StringIO

from derivations.errors import InputError
from derivations.reading.cells import Row
from derivations.reading.spelling import suggestion

_SEPARATORS = ",;\t|，； "
_TRUTH = {"1": True, "yes": True, "true": True, "0": False, "no": False, "false": False}
_VALUES = "write 1 or 0, yes or no, or true or false"
_CLASS_HEADINGS = ("class", "label")
_NUMBERING_HEADINGS = ("", "#", "id", "index", "no.", "nr", "nr.", "number", "row")
_LAYOUT = re.compile(r"#\s.*|sep=.|[-:|\s]+|```\w*")  # a comment, Excel's hint, or Markdown's rule or fence
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NV|[A-Z/0]+[!?])")
_MOST = {"examples": 500, "features": 30, "classes": 8}


@dataclass(frozen=True)
class Examples:
    """Each example has a label and a row, which says of each feature whether it is present."""

    class_column: str
    features: tuple[str, ...]
    labels: tuple[str, ...]
    rows: tuple[tuple[bool, ...], ...]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """In the order in which they first appear."""
        return tuple(dict.fromkeys(self.labels))


def read_table(text: str, class_column: str | None = None, first_line: int = 1) -> Examples:
    """Unless it is named, the class column is the one headed "class" or "label", or else the one that is not binary."""
    heading, body = _heading_and_body(_rows(text, first_line))
    columns = _columns(heading, body)
    chosen = _class_column(columns, class_column, heading.line)
    lines = [row.line for row in body]
    labels = _labels(columns.pop(chosen), lines)
    rows = tuple(
        tuple(_value(cells[place], name, f" (line {line})") for name, cells in columns.items())
        for place, line in enumerate(lines)
    )
    table = Examples(chosen, tuple(columns), labels, rows)
    if len(table.classes) < 2:
        raise InputError(f"every example is in the class '{labels[0]}', and a classifier needs at least two")
    for kind, items in {"examples": rows, "features": table.features, "classes": table.classes}.items():
        if len(items) > _MOST[kind]:
            raise InputError(f"the table has {len(items)} {kind}, and a worked example takes at most {_MOST[kind]}")
    return table


def read_case(text: str, features: Sequence[str]) -> tuple[bool, ...]:
    """A value for each feature: in order, as in ``1, 0``, or by name, as in ``late=no, urgent=yes``."""
    if "=" not in text:
        cells = re.findall(r"[^\s,;，；、()\[\]]+", text)
        if len(cells) != len(features):
            raise InputError(f"the case has {len(cells)} values, but the features are {', '.join(features)}")
        return tuple(map(_value, cells, features))
    *parts, rest = re.split(r"=\s*([^\s,;，；、]*)[\s,;，；、]*", text)
    values: dict[str, bool] = {}
    for written, cell in zip(parts[::2], parts[1::2], strict=True):
        if (name := _named(_tidy(written), features, "feature")) in values:
            raise InputError(f"the case gives '{name}' twice")
        values[name] = _value(cell, name)
    if rest:
        raise InputError(f"expected NAME=VALUE in the case, not '{rest}'")
    if missing := [name for name in features if name not in values]:
        raise InputError(f"the case has no value for '{missing[0]}'")
    return tuple(values[name] for name in features)


def _rows(text: str, first_line: int) -> list[Row]:
    """The rows that hold anything, divided at the separator that gives the most binary cells."""
    lines = ("" if _LAYOUT.fullmatch(line.strip()) else line.strip(" ") for line in text.lstrip("\ufeff").split("\n"))
    text = "\n".join(lines)

    def divided(separator: str) -> list[Row]:
        reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)
        rows, line = [], first_line
        try:
            for cells in reader:
                rows.append(Row(line, list(map(_tidy, cells))))
                line = first_line + reader.line_num
        except csv.Error:
            raise InputError(f"line {line} cannot be read as a row of a table") from None
        return [row for row in rows if any(row.cells)]

    separators = [separator for separator in _SEPARATORS if separator in text] or [","]
    return max(map(divided, separators), key=lambda rows: sum(_binary_cells(row.cells) for row in rows))


def _heading_and_body(rows: list[Row]) -> tuple[Row, list[Row]]:
    """Lines of a single cell above the heading are a title."""
    start = next((place for place, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), None)
    if start is None:
        raise InputError("a table needs a class column and at least one feature, separated by commas")
    heading, *body = rows[start:]
    if _binary_cells(heading.cells) >= sum(map(bool, heading.cells)) - 1:
        raise InputError(f"line {heading.line} holds an example, but the first row must name the columns")
    if not body:
        raise InputError(f"the table has a heading (line {heading.line}) but no examples")
    return heading, body


def _columns(heading: Row, body: list[Row]) -> dict[str, list[str]]:
    """The cells under each name, without any column that is empty or only numbers the rows."""
    width = _width(heading)
    for row in body:
        if _width(row) > width or len(row.cells) < width:
            found, named = (sum(map(bool, each.cells)) for each in (row, heading))
            raise InputError(f"line {row.line} has {found} values, but the heading on line {heading.line} has {named}")
    numberings = [[str(origin + place) for place in range(len(body))] for origin in (0, 1)]
    columns: dict[str, list[str]] = {}
    for place, name in enumerate(heading.cells[:width]):
        cells = [row.cells[place] for row in body]
        # A filter leaves gaps in the labels of pandas, which stand first and have no name.
        are_labels = not (name or place) and all(map(str.isdecimal, cells)) and _binary_cells(cells) < len(cells)
        if not (name or any(cells)) or are_labels or (name.lower() in _NUMBERING_HEADINGS and cells in numberings):
            continue
        if not name:
            raise InputError(f"column {place + 1} has no name (line {heading.line})")
        if name in columns:
            raise InputError(f"two columns are named '{name}' (line {heading.line})")
        columns[name] = cells
    if len(columns) < 2:
        raise InputError(f"a table needs a class column and at least one feature (line {heading.line})")
    return columns


def _class_column(columns: dict[str, list[str]], named: str | None, line: int) -> str:
    if named:
        return _named(_tidy(named), list(columns), "column")
    headed = [name for name in columns if name.lower() in _CLASS_HEADINGS]
    # A feature with a slip in it is still mostly binary, and gets a message of its own.
    worded = [name for name, cells in columns.items() if 2 * _binary_cells(cells) < len(cells)]
    candidates = headed or worded
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        names = " and ".join(f"'{name}'" for name in candidates[:2])
        raise InputError(f"{names} (line {line}) both look like the class; remove one, or in it {_VALUES}")
    raise InputError(f"every column is binary (line {line}), so name the class with a line 'class: NAME'")


def _labels(cells: list[str], lines: list[int]) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for cell, line in zip(cells, lines, strict=True):
        if not cell or _SPREADSHEET_ERROR.fullmatch(cell):
            raise InputError(f"the class is missing (line {line})")
        if (first := spellings.setdefault(_folded(cell).rstrip("."), cell)) != cell:
            raise InputError(f"the class '{cell}' (line {line}) is nearly '{first}'; write them alike, or rename one")
    return tuple(cells)


def _named(name: str, names: Sequence[str], kind: str) -> str:
    if name not in names:
        hint = suggestion(name, names) or f"; choose from {', '.join(names)}"
        raise InputError(f"the table has no {kind} '{name}'{hint}")
    return name


def _value(cell: str, feature: str, place: str = "") -> bool:
    if (truth := _truth(cell)) is None:
        fault = f"cannot be '{cell}'" if cell else "has no value"
        raise InputError(f"'{feature}' {fault}{place}; {_VALUES}")
    return truth


def _truth(cell: str) -> bool | None:
    return _TRUTH.get(re.sub(r"(?<=^[01])[.,]0{1,2}$", "", _folded(cell)))


def _binary_cells(cells: Sequence[str]) -> int:
    return sum(_truth(cell) is not None for cell in cells)


def _width(row: Row) -> int:
    return max(place for place, cell in enumerate(row.cells, 1) if cell)


def _folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold()


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())
