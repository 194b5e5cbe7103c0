"""An Excel workbook, as the text that Excel would save of it."""

import csv
import warnings
from datetime import date
from io import BytesIO, StringIO

from openpyxl import load_workbook

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.archives import LARGEST_UNPACKED, unpacked_size


def as_csv(data: bytes, name: str) -> str:
    """The sheet that was open when the workbook was saved, with a line for each row and the values of formulas."""
    try:
        rows = _rows(data) if unpacked_size(BytesIO(data)) <= LARGEST_UNPACKED else None
    except Exception:  # a damaged workbook fails in the library in a dozen ways
        raise InputError(words("files.damaged_workbook", name=name)) from None
    if rows is None:
        raise InputError(words("files.large_workbook", name=name, most=LARGEST_UNPACKED // 10**6))
    width, text = max(map(len, rows), default=0), StringIO()
    csv.writer(text, lineterminator="\n").writerows(row and row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def _rows(data: bytes) -> list[list[str]]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        sheet = load_workbook(BytesIO(data), read_only=True, data_only=True).active
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = [list(map(_shown, row)) for row in sheet.iter_rows(values_only=True)]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    return rows


def _shown(value: object) -> str:
    """Excel keeps 15 digits of a number, and makes the date 05-Jul of a typed 5/7."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, date):
        return f"{value:%d-%b}"
    return "" if value is None else str(value)
