"""The one reader of delimited text: it finds the separator, divides the lines into cells, and reads their commas."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, islice, pairwise
from operator import not_
from typing import NamedTuple

from derivations.errors import InputError
from derivations.phrases import words

Row = tuple[str, ...]

DECIMAL_COMMA = re.compile(r"[-+−]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+|%)?")
THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")

_SEPARATORS = "\t;；|,，"  # of two that fit equally well, the earlier is less likely to be part of a cell
_SAMPLE = 200  # lines from which the separator is told
_PIECE = 2_000_000  # characters
_REMARK = re.compile(r'^ *+(?:#(?: .*)?|```.*|"?sep=.?"?[,;\t]*) *$', re.MULTILINE)  # a comment, a fence, Excel's hint
_MARKDOWN_RULE = re.compile(r"(?=.*(?:---|\| *:?-))[-:| ]+")
_NUMBER_WITH_COMMA = re.compile(rf"(?<![^\s;|])(?:{DECIMAL_COMMA.pattern}|{THOUSANDS.pattern})(?![^\s;|])")
_ONLY_NUMBERS = re.compile(r"[\W_]*+\d(?:[\W\d_]|[eE])*+")
_POINTED_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}\.[0-9]{3}")


class Grid(NamedTuple):
    """The rows that hold anything, with the line on which each starts. ``blanks`` are the lines of the others."""

    rows: list[Row]
    lines: list[int]
    separator: str  # empty if there is one cell to a line
    blanks: list[int]

    def below(self, place: int) -> "Grid":
        return self._replace(rows=self.rows[place:], lines=self.lines[place:])


def divided(text: str, first_line: int = 1, separator: str = "") -> Grid:
    """Cells between commas, semicolons, tabs, bars or spaces, without their quotation marks and outer spaces."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n")
    texts = text.split("\n")
    layout = _layout(text, texts)
    for place in layout:
        texts[place] = ""
    separator = separator or _separator(list(map(_beginning, islice(filter(str.strip, texts), _SAMPLE))))
    if separator or '"' in text:
        rows, lines = _records(texts, separator, first_line)
    else:  # much quicker for a column of a million
        rows, lines = list(zip(map(str.strip, texts))), list(range(first_line, first_line + len(texts)))
    is_filled = list(map(any, rows))
    empty = compress(lines, map(not_, is_filled))
    blanks = [line for line in empty if line - first_line not in layout]
    return Grid(list(compress(rows, is_filled)), list(compress(lines, is_filled)), separator, blanks)


def in_pieces(text: str, first_line: int = 1) -> Iterator[Grid]:
    """The same a few rows at a time, since the cells of a large table take many times the memory of its text."""
    start, separator = 0, ""
    while True:
        end = text.find("\n", start + _PIECE)
        if end >= 0 and text.count('"', start, end) % 2:  # a cell may hold a line break
            end = text.find("\n", max(end, text.find('"', end, end + _PIECE)))
        piece = text[start:end] if end >= 0 else text[start:]
        yield (grid := divided(piece, first_line, separator))
        if end < 0:
            return
        start, first_line, separator = end + 1, first_line + piece.count("\n") + 1, grid.separator


def has_decimal_commas(cells: Iterable[str], separator: str) -> bool:
    """Whether 2,857 is surely less than 3. A cell such as 0,5 or 1,200.5 settles it, and failing that, semicolons."""
    numbers = (cell for cell in cells if "," in cell and _NUMBER_WITH_COMMA.fullmatch(cell))
    is_decimal = False
    for cell in numbers:
        if not (DECIMAL_COMMA.fullmatch(cell) and THOUSANDS.fullmatch(cell)):
            return not THOUSANDS.fullmatch(cell)
        is_decimal = separator == ";"
    return is_decimal


def with_points(cells: Sequence[str], lines: Sequence[int], is_decimal: bool) -> Sequence[str]:
    """The cells with 1.5 for 1,5 and 1200.5 for 1,200.5. ``is_decimal`` is what ``has_decimal_commas`` found."""
    text = "".join(cells)
    if is_decimal and "." in text and (grouped := next(filter(_POINTED_THOUSANDS.fullmatch, cells), None)):
        raise InputError(words("data.point_and_comma", text=grouped))
    if "," not in text:
        return cells
    form, point = (DECIMAL_COMMA, ".") if is_decimal else (THOUSANDS, "")
    marked = [] if is_decimal else list(filter(THOUSANDS.fullmatch, cells))
    if marked and all(map(DECIMAL_COMMA.fullmatch, marked)):
        line = lines[cells.index(marked[0])]
        raise InputError(words("data.unclear_comma", text=marked[0], line=line))
    return [cell.replace(",", point) if form.fullmatch(cell) else cell for cell in cells]


def _layout(text: str, texts: list[str]) -> set[int]:
    """The places of the lines that are no rows at all, and so are not blank rows either."""
    has_remarks = any(sign in text for sign in ("#", "```", "sep="))
    remarks = compress(count(), map(_REMARK.match, texts)) if has_remarks else ()
    rules = (
        place
        for place, (above, line) in enumerate(pairwise(texts[:_SAMPLE]), 1)
        if _MARKDOWN_RULE.fullmatch(line) and not _ONLY_NUMBERS.fullmatch(above)
    )
    return {*remarks, *islice(rules, 1)}


def _beginning(line: str) -> str:
    """Of a very long line, enough to tell its separator, without half a number at the end."""
    return line if len(line) < 10_000 else line[:10_000].rstrip("0123456789").rstrip(",")


def _separator(sample: list[str]) -> str:
    """The mark that the most lines hold equally often, or else a space. The comma of a number is no such mark."""
    lines = [re.sub(r'"[^"]*"', lambda cell: re.sub(r"\W", "_", cell[0]), line).strip(" ") for line in sample]
    # A title says nothing about the table, and a heading may have spaces in it.
    start = next((place for place, line in enumerate(lines) if _ONLY_NUMBERS.fullmatch(line)), int(len(lines) > 1))
    body, headed = "".join(lines[start:]), _NUMBER_WITH_COMMA.sub("", "\n".join(lines[max(start - 1, 0) :]))

    def agreeing(mark: str) -> int:
        return max(Counter(line.count(mark) for line in lines if mark in line).values())

    marks = [mark for mark in _SEPARATORS if mark in headed and (mark in body or 2 * agreeing(mark) > len(lines))]
    return max(marks, key=agreeing, default=" " if " " in body else "")


def _drained(texts: list[str], separator: str) -> Iterator[str]:
    """Each line, without spaces around it or after a quoted cell. It leaves the list, to make room for its cells."""
    texts.reverse()
    while texts:
        line = texts.pop().strip(" ")
        if '" ' in line and separator.strip(" "):
            line = re.sub(rf'" +(?={re.escape(separator)})', '"', line)
        if line or texts:
            yield line + "\n" if texts else line


def _records(texts: list[str], separator: str, first_line: int) -> tuple[list[Row], list[int]]:
    # Without strictness, a quotation mark that is never closed would swallow the rows below it.
    reader = csv.reader(_drained(texts, separator), delimiter=separator or "\t", skipinitialspace=True, strict=True)
    rows, lines = [], [first_line]
    try:
        for cells in reader:
            rows.append(tuple(map(str.strip, cells)))
            lines.append(first_line + reader.line_num)
    except csv.Error:
        raise InputError(words("data.unclosed_quote", line=lines[-1])) from None
    return rows, lines[:-1]
