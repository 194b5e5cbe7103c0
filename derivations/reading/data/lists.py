"""A list or a table of numbers, as it is typed or saved, divided into the texts of its values."""

import re
from collections.abc import Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data import tables
from derivations.reading.data.printed import SERIES_FOOTER, in_brackets, tidied
from derivations.reading.data.rows import DECIMAL_COMMA, THOUSANDS, Grid, divided, has_decimal_commas
from derivations.reading.data.tables import Table, counts_rows, missing_value, on_line, table_of

_VALUE_WORDS = ("pi", "e", "inf", "none", "k.a.", "missing", "absent")  # never a heading
_QUOTES = dict.fromkeys(map(ord, "\"'“”‘’"))
_LOOSE = re.compile(r"[,;\s'“”‘’]")
_GROUPED = re.compile(
    r"(?<![0-9.,])[1-9][0-9]{0,2}(?:(?:[, ][0-9]{3})*[, ]0[0-9]{2}|[\xa0\u202f\u2009][0-9]{3})(?![0-9])"
)
_POINTED = re.compile("[.,]|e-")
_SPACED_NUMBER = re.compile(r"-?(?:[0-9]{1,2}(?: [0-9]{3})+(?:[.,][0-9]+)?|[0-9]+ [0-9]+/[0-9]+)")


class Listing(NamedTuple):
    table: Table
    is_decimal: bool = False  # whether a comma in a number is its decimal point
    is_nested: bool = False  # whether the rows were in brackets of their own


def listing_of(text: str, in_rows: bool = False) -> Listing:
    """One list is one column, however it is spread over lines.

    If the numbers are expected ``in_rows``, a semicolon or the end of a line ends a row, and 1,5 is two numbers unless
    something shows that it is one.
    """
    text = tidied(text)
    insides, is_nested = in_brackets(text)
    if len(insides) == 1 and ";" in insides[0]:
        text = insides[0]
    elif insides:
        rows = [_values_in(inside, 1) for inside in insides]
        return Listing(_nested(rows) if is_nested else _column([(1, rows[0])]), is_nested=is_nested)
    footer = SERIES_FOOTER.search(text) if "dtype" in text else None
    grid = divided(text[: footer.start()] if footer else text)
    if not grid.rows:
        raise InputError(words("data.empty"))
    start = tables.body_start(grid.rows, _VALUE_WORDS)
    if footer:
        return Listing(table_of(grid.below(start), 0, has_labels=True)._replace(names=[footer[1] or ""]))
    listing = _saved(grid, start, text, in_rows)
    if len(listing.table.columns) == 1:
        _require_no_gap(grid, start, text)
    if start:
        _require_heading(grid.rows[start - 1], grid.lines[start - 1])
    else:
        _require_no_numbered_heading(listing.table)
    return listing


def _saved(grid: Grid, start: int, text: str, in_rows: bool) -> Listing:
    names = grid.rows[start - 1] if start else ()
    has_labels = tables.has_unheaded_labels(grid, start, text, in_rows)
    # Words between spaces are a title, unless there is one for each column.
    has_columns = has_labels or (len(names) > 1 and (grid.separator != " " or len(names) == len(grid.rows[start])))
    body = grid.below(start)
    cells = "" if has_columns else "".join(chain.from_iterable(body.rows))
    in_numbers = "," in cells and _are_commas_in_numbers(body, bool(names) or '"' in text, in_rows)
    if has_columns or (not grid.separator and (in_numbers or not _LOOSE.search(cells))):
        table = table_of(grid, start, has_labels)
    else:
        table = _typed(body, in_numbers, in_rows)
        table = table._replace(names=names) if len(names) == len(table.columns) else table
    with_commas = chain.from_iterable(column for column in table.columns if "," in "".join(column))
    return Listing(table, has_decimal_commas(with_commas, grid.separator if has_columns else ""))


def _typed(body: Grid, are_commas_in_numbers: bool, in_rows: bool) -> Table:
    """Rows with no heading to count their cells, in which any separator will do. Unequal rows are one list."""
    placed = list(zip(body.lines, body.rows, strict=True))
    if are_commas_in_numbers:
        rows = [(line, "\n".join(row).strip("\n").split("\n")) for line, row in placed]
    elif len(placed) == 1 and body.separator == ";" and re.search("[, ]" if in_rows else ",", body.rows[0][0]):
        rows = [(line, _values_in(cell, line)) for line, row in placed for cell in row if cell]
    else:
        mark = body.separator if body.separator in (",", ";") else " "
        rows = [(line, _values_in(mark.join(row), line)) for line, row in placed]
    ends = [row[-1] for row in body.rows]
    if len(rows) == 1 or (body.separator == "," and ends[-1] and not any(ends[:-1])):
        return _column(rows)
    if len({len(row) for _, row in rows}) > 1:
        _require_one_list(rows, body)
        if in_rows:
            raise _ragged(rows)
        return _column(rows)
    return Table((), list(zip(*(row for _, row in rows), strict=True)), [line for line, _ in rows])


def _are_commas_in_numbers(body: Grid, is_marked: bool, in_rows: bool) -> bool:
    """Whether 1,5 is one number, as a heading or quotation marks show. With nothing to tell, it is refused."""
    found = [cell for cell in chain.from_iterable(body.rows) if "," in cell]
    is_decimal, is_grouped = (all(map(form.fullmatch, found)) for form in (DECIMAL_COMMA, THOUSANDS))
    is_alone = len(body.rows) == len(body.rows[0]) == 1 and not is_marked
    if is_alone or not (is_decimal or is_grouped):
        return False
    is_listed = body.separator == ";" and (len(body.rows) > 1 or len(found) < sum(map(bool, body.rows[0])))
    is_padded = re.search(",0[0-9]", " ".join(found))
    if is_marked or is_grouped or is_listed or is_padded or body.separator in ("\t", "|"):
        return True
    if in_rows:
        return False
    whole, _, fraction = found[0].partition(",")
    line = next(line for row, line in zip(body.rows, body.lines, strict=True) if found[0] in row)
    raise InputError(words("data.one_number_or_two", whole=whole, fraction=fraction, line=line))


def _values_in(written: str, line: int) -> list[str]:
    if grouped := _GROUPED.search(written):
        raise InputError(words("data.grouped_digits", text=grouped[0], line=line))
    written = written.translate(_QUOTES).strip().strip(",; \t")
    if not written or re.search(r"[,;]\s*[,;]", written):
        raise missing_value("", on_line(line))
    return written.replace(",", " ").replace(";", " ").split()


def _column(rows: Sequence[tuple[int, list[str]]]) -> Table:
    return Table((), [[cell for _, row in rows for cell in row]], [line for line, row in rows for _ in row])


def _nested(rows: list[list[str]]) -> Table:
    for position, row in enumerate(rows, start=1):
        if len(row) != len(rows[0]):
            raise InputError(words("data.unequal_rows", row=position, count=len(row), first=len(rows[0])))
    return Table((), list(zip(*rows, strict=True)), [1] * len(rows))


def _ragged(rows: Sequence[tuple[int, list[str]]]) -> InputError:
    first_line, first = rows[0]
    position, (line, row) = next((n, placed) for n, placed in enumerate(rows, 1) if len(placed[1]) != len(first))
    if line == first_line:
        return InputError(words("data.unequal_rows", row=position, count=len(row), first=len(first)))
    return InputError(words("columns.ragged", line=line, count=len(row), first_line=first_line, first=len(first)))


def _require_heading(row: Sequence[str], line: int) -> None:
    """Lines such as "x, 1, 2" and "about 0.8" must not vanish as headings; "face 1, face 2" is one."""
    names = [name for name in row if name]
    is_numbered = not row[0] and all(map(str.isdecimal, names))
    has_number = any(re.fullmatch(r"[-+]?[0-9.]*[0-9]", name) for name in names)
    is_measure = len(names) == 1 and re.search(r"^[-+]?[0-9]|\s[-+]?[0-9.,]*[0-9]$", names[0])
    if not is_numbered and (has_number or is_measure):
        raise InputError(words("data.mixed_line", line=line))


def _require_no_numbered_heading(table: Table) -> None:
    """pandas heads nameless columns 0, 1, ..., and writes a point in each of its decimals, even in 3.0."""
    is_numbered = all(column[0] == str(place) for place, column in enumerate(table.columns))
    is_tall = len(table.lines) > 1 and len(set(table.lines[:3])) == len(table.lines[:3])
    if is_numbered and is_tall and any(all(map(_POINTED.search, islice(cells, 1, None))) for cells in table.columns):
        raise InputError(words("data.numbered_heading", line=table.lines[0]))


def _require_no_gap(grid: Grid, start: int, text: str) -> None:
    """In one column, a blank row is how a spreadsheet saves a missing value. Double spacing is no such thing."""
    first, last = grid.lines[max(start - 1, 0)], grid.lines[-1] + text.rstrip().endswith('\n""')
    gaps = [line for line in grid.blanks if first < line <= last]
    if not gaps or any(sum(map(bool, row)) > 1 for row in grid.rows[start:]):
        return
    lines = grid.lines[max(start - 1, 0) :]
    if len(lines) < 3 or '""' in text or {after - before for before, after in pairwise(lines)} != {2}:
        raise InputError(words("data.blank_row", line=gaps[0]))


def _require_one_list(rows: Sequence[tuple[int, list[str]]], body: Grid) -> None:
    """Lines of unequal lengths are one list, unless they look like a column of long numbers or a table with a gap."""
    longer = [(line, " ".join(row)) for line, row in rows if len(row) > 1]
    if body.separator == " " and all(_SPACED_NUMBER.fullmatch(written) for _, written in longer):
        line, written = longer[0]
        raise InputError(words("data.spaced_digits", text=written, line=line))
    widths, firsts = [len(row) for _, row in rows], [row[0] for _, row in rows]
    is_wrapped = len(set(widths[:-1])) == 1 and widths[-1] < widths[0]
    short = rows[widths.index(min(widths))][0]
    if len(set(map(len, body.rows))) == 1 and body.separator and len(rows) > 2:
        if not is_wrapped or counts_rows(firsts[:-1]):
            raise missing_value("", on_line(short))
    elif len(rows) > 2 and not is_wrapped and (counts_rows(firsts[1:]) or counts_rows(firsts[:-1])):
        raise InputError(words("data.short_row", line=short))
