"""A table of labelled examples with binary features, as a lecturer types it or a spreadsheet saves it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.reading.data import tables
from derivations.reading.data.rows import divided
from derivations.reading.data.tables import Table, is_missing, missing_value, on_line
from derivations.reading.syntax.spelling import advice, folded

_TRUTH = {"1": True, "yes": True, "true": True, "0": False, "no": False, "false": False}
_CLASS_HEADINGS = ("class", "label")
_NAME_HEADINGS = ("id", "number", "name", "student", "patient", "nom", "이름", "姓名")
_MOST_EXAMPLES, _MOST_FEATURES, _MOST_CLASSES = 500, 30, 8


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
    written, heading_line = _written(text, first_line)
    columns, lines = _columns(written, heading_line), written.lines
    chosen = _class_column(columns, class_column, heading_line)
    labels = _labels(columns.pop(chosen), lines)
    if not (columns := {name: cells for name, cells in columns.items() if not _are_names(name, cells)}):
        raise InputError(words("examples.no_features", line=heading_line))
    rows = tuple(
        tuple(_value(cells[place], name, on_line(line)) for name, cells in columns.items())
        for place, line in enumerate(lines)
    )
    table = Examples(chosen, tuple(columns), labels, rows)
    if len(table.classes) < 2:
        raise InputError(words("examples.one_class", label=labels[0]))
    for excess, count, most in (
        ("examples.too_many_examples", len(rows), _MOST_EXAMPLES),
        ("examples.too_many_features", len(table.features), _MOST_FEATURES),
        ("examples.too_many_classes", len(table.classes), _MOST_CLASSES),
    ):
        if count > most:
            raise InputError(words(excess, count=count, most=most))
    return table


def read_case(text: str, features: Sequence[str]) -> tuple[bool, ...]:
    """A value for each feature: in order, as in ``1, 0``, or by name, as in ``late=no, urgent=yes``."""
    if "=" not in text:
        cells = re.findall(r"[^\s,;，；、()\[\]]+", text)
        if len(cells) != len(features):
            raise InputError(words("examples.case_length", count=len(cells), features=", ".join(features)))
        return tuple(map(_value, cells, features))
    *parts, rest = re.split(r"=\s*([^\s,;，；、]*)[\s,;，；、]*", text)
    values: dict[str, bool] = {}
    for written, cell in zip(parts[::2], parts[1::2], strict=True):
        if (name := _named(_tidy(written), features, "examples.no_feature")) in values:
            raise InputError(words("examples.case_repeats", name=name))
        values[name] = _value(cell, name)
    if rest:
        raise InputError(words("examples.case_unread", text=rest))
    if missing := [name for name in features if name not in values]:
        raise InputError(words("examples.case_lacks", name=missing[0]))
    return tuple(values[name] for name in features)


def _written(text: str, first_line: int) -> tuple[Table, int]:
    """The table's cells, and the line of its heading."""
    grid = divided(text, first_line)
    if not (grid.separator and grid.rows):
        raise InputError(words("examples.no_columns"))
    if len(grid.rows) == 1:
        raise InputError(words("examples.no_rows", line=grid.lines[0]))
    start = tables.body_start(grid.rows, _TRUTH)
    has_labels = tables.has_unheaded_labels(grid, start, text)
    if not start or (sum(map(bool, grid.rows[start - 1])) < 2):
        raise InputError(words("examples.no_heading", line=grid.lines[start]))
    return tables.table_of(grid, start, has_labels), grid.lines[start - 1]


def _columns(table: Table, line: int) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for place, (name, cells) in enumerate(zip(map(_tidy, table.names), table.columns, strict=True), 1):
        if not name:
            raise InputError(words("examples.unnamed_column", column=place + bool(table.labels), line=line))
        if name in columns:
            raise InputError(words("examples.repeated_column", name=name, line=line))
        columns[name] = list(map(_tidy, cells))
    return columns


def _class_column(columns: dict[str, list[str]], named: str | None, line: int) -> str:
    if named:
        return _named(_tidy(named), list(columns), "examples.no_column")
    headed = [name for name in columns if name.lower() in _CLASS_HEADINGS]
    # A feature with a slip or a gap in it is still mostly binary, and gets a message of its own.
    worded = [name for name, cells in columns.items() if 2 * _binary_cells(cells) < len(cells)]
    candidates = headed or [name for name in worded if not _are_names(name, columns[name])]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InputError(words("examples.two_class_columns", first=candidates[0], second=candidates[1], line=line))
    if worded:
        raise InputError(words("examples.only_names", name=worded[0], line=line))
    raise InputError(words("examples.all_binary", line=line))


def _are_names(heading: str, cells: Sequence[str]) -> bool:
    """Whether the column tells the examples apart, as a class does not. Two students may share a name."""
    if _binary_cells(cells) * 2 >= len(cells):
        return False
    if heading.lower() in _NAME_HEADINGS:
        return 2 * len(set(cells)) > len(cells)
    return len(set(cells)) == len(cells) > 2 and all(re.search(r"[^\W\d]", c) and not is_missing(c) for c in cells)


def _labels(cells: list[str], lines: Sequence[int]) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for cell, line in zip(cells, lines, strict=True):
        if is_missing(cell):
            raise missing_value(cell, on_line(line), words("examples.no_class"))
        if (first := spellings.setdefault(folded(cell).rstrip("."), cell)) != cell:
            raise InputError(words("examples.similar_classes", label=cell, line=line, other=first))
    return tuple(cells)


def _named(name: str, names: Sequence[str], refusal: str) -> str:
    if name not in names:
        raise InputError(words(refusal, name=name, advice=advice(name, names)))
    return name


def _value(cell: str, feature: str, place: Phrase | None = None) -> bool:
    if (truth := _truth(cell)) is not None:
        return truth
    fault = words("examples.no_value", name=feature)
    if place and is_missing(cell):
        raise missing_value(cell, place, fault)
    fault = words("examples.wrong_value", name=feature, cell=cell) if cell else fault
    raise InputError(
        words("examples.not_binary", fault=words("data.placed", fault=fault, place=place) if place else fault)
    )


def _truth(cell: str) -> bool | None:
    return _TRUTH.get(re.sub(r"(?<=^[01])[.,]0{1,2}$", "", folded(cell)))


def _binary_cells(cells: Sequence[str]) -> int:
    return sum(_truth(cell) is not None for cell in cells)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())
