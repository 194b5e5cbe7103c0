"""An Excel workbook, as the text that Excel would save of it."""

import csv
import warnings
from collections.abc import Iterator
from datetime import date
from io import BytesIO, StringIO

from openpyxl import load_workbook

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.archives import MOST_ROWS, too_much, unpacked

_MOST_ELEMENTS = 20_000_000  # a cell takes two
_MOST_CELLS = 30_000_000  # with the empty ones between them
_LONGEST_TEXT = 100_000_000  # characters; many cells may share one long text


def as_csv(data: bytes, name: str) -> str:
    """The sheet that was open when the workbook was saved, with a line for each row and the values of formulas."""
    try:
        unpacked(data, name, _MOST_ELEMENTS)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            lines = list(_lines(data, name))
    except (InputError, MemoryError):
        raise
    except Exception:  # a damaged workbook fails in the library in a dozen ways
        raise InputError(words("files.damaged_workbook", name=name)) from None
    widest = max((width for _, width in lines), default=0)
    if widest * sum(1 for _, width in lines if width) > _MOST_CELLS:
        raise too_much(name, "cells", _MOST_CELLS)
    return "".join(f"{line}{',' * (widest - width)}\n" if width else "\n" for line, width in lines)


def _lines(data: bytes, name: str) -> Iterator[tuple[str, int]]:
    """Each row as far as it is filled, and its number of cells."""
    sheet = load_workbook(BytesIO(data), read_only=True, data_only=True).active
    sheet.reset_dimensions()  # some programs state them wrongly
    cells = characters = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        row = ["" if value is None else _shown(value) for value in values]
        cells, characters = cells + len(row), characters + len(row) + sum(map(len, row))
        if number > MOST_ROWS:
            raise too_much(name, "rows", MOST_ROWS)
        if cells > _MOST_CELLS:
            raise too_much(name, "cells", _MOST_CELLS)
        if characters > _LONGEST_TEXT:
            raise too_much(name, "text", _LONGEST_TEXT)
        while row and not row[-1]:
            row.pop()
        csv.writer(line := StringIO(), lineterminator="\n").writerow(row)
        yield line.getvalue()[:-1], len(row)


def _shown(value: object) -> str:
    """Excel keeps 15 digits of a number, and makes the date 05-Jul of a typed 5/7."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, date):
        return f"{value:%d-%b}"
    return str(value)
