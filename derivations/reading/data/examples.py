"""A table of labelled examples with binary features, as a lecturer types it or a spreadsheet saves it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from msgspec import Struct

from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.reading.data import tables
from derivations.reading.data.rows import Grid, in_pieces
from derivations.reading.data.tables import Table, is_missing, missing_value, on_line
from derivations.reading.syntax.spelling import advice, folded

_TRUTH = {"1": True, "yes": True, "true": True, "0": False, "no": False, "false": False}
_CLASS_HEADINGS = ("class", "label")
_NAME_HEADINGS = ("id", "number", "name", "student", "patient", "nom", "이름", "姓名")
_LINE_END = re.compile(r"\n(?!sep=)(\w?)")
_MOST = {"examples": 100_000, "features": 1000, "classes": 100}
_MOST_PRINTED = {"examples": 500, "features": 30, "classes": 8}
_MOST_NAMED = 30  # features in a message
LARGEST_TABLE = 250_000_000  # bytes; the most examples and features take 200 million as 0 and 1


class Examples(Struct, frozen=True, dict=True):
    """Each example has a label and a row, with a byte for each feature: 1 if it is present, and else 0."""

    class_column: str
    features: tuple[str, ...]
    labels: tuple[str, ...]
    rows: tuple[bytes, ...]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """In the order in which they first appear."""
        return tuple(dict.fromkeys(self.labels))

    @cached_property
    def counts(self) -> tuple[tuple[int, ...], ...]:
        """For each class, the number of its examples, and then how many of them have each feature."""
        members: dict[str, list[bytes]] = {name: [] for name in self.classes}
        for label, row in zip(self.labels, self.rows, strict=True):
            members[label].append(row)
        width, blocks = len(self.features), ((len(rows), b"".join(rows)) for rows in members.values())
        return tuple((size, *(block[place::width].count(1) for place in range(width))) for size, block in blocks)

    def require_printable(self) -> None:
        """A table that students work from is printed whole."""
        sizes = {"examples": len(self.rows), "features": len(self.features), "classes": len(self.classes)}
        _require_within(_MOST_PRINTED, "examples.too_many_to_print", **sizes)


def read_table(text: str, class_column: str | None = None, first_line: int = 1) -> Examples:
    """Unless it is named, the class column is the one headed "class" or "label", or else the one that is not binary."""
    features: list[str] = []
    labels: list[str] = []
    rows: list[bytes] = []
    spellings: dict[str, str] = {}
    for piece, heading_line in _pieces(text, first_line):
        columns = _columns(piece, heading_line)
        if not features:
            chosen = _class_column(columns, class_column, heading_line)
            features = [name for name, cells in columns.items() if name != chosen and not _are_names(name, cells)]
        labels += _labels(columns[chosen], piece.lines, spellings)
        if not features:
            raise InputError(words("examples.no_features", line=heading_line))
        _require_within(
            _MOST, "examples.too_many", examples=len(labels), features=len(features), classes=len(spellings)
        )
        rows += _rows({name: columns[name] for name in features}, piece.lines)
    if len(spellings) < 2:
        raise InputError(words("examples.one_class", label=labels[0]))
    return Examples(chosen, tuple(features), tuple(labels), tuple(rows))


def _require_within(most: Mapping[str, int], refusal: str, **sizes: int) -> None:
    for what, size in sizes.items():
        if size > most[what]:
            raise InputError(words(refusal, most=f"{most[what]:,}", what=what))


def read_case(text: str, features: Sequence[str]) -> tuple[bool, ...]:
    """A value for each feature: in order, as in ``1, 0``, or by name, as in ``late=no, urgent=yes``."""
    if "=" not in text:
        cells = re.findall(r"[^\s,;，；、()\[\]]+", text)
        if len(cells) != len(features):
            names = ", ".join(features) if len(features) <= _MOST_NAMED else f"{len(features):,}"
            raise InputError(words("examples.case_length", count=len(cells), features=names))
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


def _pieces(text: str, first_line: int) -> Iterator[tuple[Table, int]]:
    """The table's cells, a few rows at a time, and the line of its heading."""
    grids = in_pieces(text, first_line)
    grid = next(grids)
    if not (grid.separator and grid.rows):
        raise InputError(words("examples.no_columns"))
    # Telling a heading from an example is slow work, which a hopelessly wide table is spared.
    _require_within(_MOST, "examples.too_many", features=max(map(len, grid.rows)) // 20)
    if len(grid.rows) == 1:
        raise InputError(words("examples.no_rows", line=grid.lines[0]))
    start = tables.body_start(grid.rows, _TRUTH)
    has_labels = tables.has_unheaded_labels(grid, start, text)
    if not start or (sum(map(bool, grid.rows[start - 1])) < 2):
        raise InputError(words("examples.no_heading", line=grid.lines[start]))
    heading, line = grid.rows[start - 1], grid.lines[start - 1]
    _require_within(_MOST, "examples.too_many", examples=_least_rows(text, line - first_line + 1))
    yield (first := tables.table_of(grid, start, has_labels)), line
    for rest in (rest for rest in grids if rest.rows):
        headed = Grid([heading, *rest.rows], [line, *rest.lines], rest.separator, [])
        yield tables.table_of(headed, 1, bool(first.labels)), line


def _least_rows(text: str, skipped: int) -> int:
    """The lines after the first few that are surely rows. Counting them is much quicker than reading them."""
    if '"' in text:  # a cell may hold a line break
        return 0
    return sum(1 for end in islice(_LINE_END.finditer(text), skipped - 1, None) if end[1])


def _columns(table: Table, line: int) -> dict[str, Sequence[str]]:
    columns: dict[str, Sequence[str]] = {}
    for place, (name, cells) in enumerate(zip(map(_tidy, table.names), table.columns, strict=True), 1):
        if not name:
            raise InputError(words("examples.unnamed_column", column=place + bool(table.labels), line=line))
        if name in columns:
            raise InputError(words("examples.repeated_column", name=name, line=line))
        columns[name] = cells
    return columns


def _class_column(columns: Mapping[str, Sequence[str]], named: str | None, line: int) -> str:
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


def _labels(cells: Sequence[str], lines: Sequence[int], spellings: dict[str, str]) -> Iterator[str]:
    """``spellings`` has the classes that were met before, and gains the new ones."""
    labels: dict[str, str] = {}
    for cell, line in zip(cells, lines, strict=True):
        if cell not in labels:
            labels[cell] = label = _tidy(cell)
            if is_missing(label):
                raise missing_value(label, on_line(line), words("examples.no_class"))
            if (first := spellings.setdefault(folded(label).rstrip("."), label)) != label:
                raise InputError(words("examples.similar_classes", label=label, line=line, other=first))
        yield labels[cell]


def _rows(columns: Mapping[str, Sequence[str]], lines: Sequence[int]) -> list[bytes]:
    truths = {cell: _truth(cell) for cell in set[str]().union(*columns.values())}
    known = {cell: truth for cell, truth in truths.items() if truth is not None}
    if len(known) < len(truths):
        unread = ((n, name) for n in range(len(lines)) for name in columns if columns[name][n] not in known)
        place, name = next(unread)
        raise _not_binary(_tidy(columns[name][place]), name, on_line(lines[place]))
    block = b"".join(bytes(map(known.__getitem__, cells)) for cells in columns.values())
    return [block[place :: len(lines)] for place in range(len(lines))]


def _named(name: str, names: Sequence[str], refusal: str) -> str:
    if name not in names:
        raise InputError(words(refusal, name=name, advice=advice(name, names)))
    return name


def _value(cell: str, feature: str) -> bool:
    if (truth := _truth(cell)) is None:
        raise _not_binary(cell, feature)
    return truth


def _not_binary(cell: str, feature: str, place: Phrase | None = None) -> InputError:
    fault = words("examples.no_value", name=feature)
    if place and is_missing(cell):
        return missing_value(cell, place, fault)
    fault = words("examples.wrong_value", name=feature, cell=cell) if cell else fault
    return InputError(
        words("examples.not_binary", fault=words("data.placed", fault=fault, place=place) if place else fault)
    )


def _truth(cell: str) -> bool | None:
    return _TRUTH.get(re.sub(r"(?<=^[01])[.,]0{1,2}$", "", folded(cell)))


def _binary_cells(cells: Sequence[str]) -> int:
    return sum(count for cell, count in Counter(cells).items() if _truth(cell) is not None)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())
