"""Lines of data as a spreadsheet, pandas or R saves them: a heading, perhaps row labels, and the values."""

import re
from collections.abc import Sequence
from itertools import compress, count, repeat

from derivations.errors import InputError
from derivations.reading.cells import (
    QUOTES,
    Column,
    Row,
    cells_of,
    is_one_column,
    meaning_of_commas,
    names_in,
    without_commas,
)

_VALUE_WORDS = r"(?:pi|e|true|false|na|nan|null|none|inf|n/a|n\.a|k\.a|missing|absent)\b|(?:sqrt|log|ln|exp)\("
_HEADING = re.compile(rf"[\s,;{QUOTES}]*(?!{_VALUE_WORDS})[^\W\dπ]", re.IGNORECASE)
_ROW_LABELS = re.compile(r'^("?(?:id|index|no\.?|row|)"?)([,;\t])', re.IGNORECASE)
_NUMBERED_COLUMNS = re.compile(r'(?:"")?([,;\t])0(?:\1[0-9]+)*')  # the heading that pandas gives columns without names
_TOTAL = re.compile(r"(?:grand |row )?totals?|summe|gesamt|sum", re.IGNORECASE)
_SPACED_NUMBER = re.compile(r"\s*-?(?:[0-9]{1,2}(?: [0-9]{3})+(?:[.,][0-9]+)?|[0-9]+ [0-9]+/[0-9]+)\s*")


def read_grid(text: str) -> tuple[Sequence[Row | Column], list[str]]:
    """The rows, and the names that a heading gives their columns."""
    every = text.split("\n")
    is_filled = list(map(str.strip, every, repeat(",; \t\xa0")))
    numbers, texts = list(compress(count(1), is_filled)), list(compress(every, is_filled))
    if texts and _NUMBERED_COLUMNS.fullmatch(texts[0]) and _unlabelled(texts[0], texts[1:]):
        texts[0] = re.sub("[0-9]+", "column", texts[0])
    # If all lines are words, the first is a heading and the fault lies with the second.
    firsts = (i for i, line in enumerate(texts) if line.strip('",;') and not _HEADING.match(line))
    start = next(firsts, int(len(texts) > 1))
    if start and not names_in(texts[start - 1]):
        raise InputError(f"a value is missing (line {numbers[start - 1]})")
    if start and _holds_data(texts[start - 1]):
        raise InputError(f"line {numbers[start - 1]} mixes words and numbers, so it is neither a heading nor data")
    heading, numbers, texts = texts[start - 1] if start else "", numbers[start:], texts[start:]
    if unlabelled := _unlabelled(heading, texts):
        if "" in unlabelled:
            raise InputError(f"a value is missing (line {numbers[unlabelled.index('')]})")
        heading, texts = _ROW_LABELS.sub(r"row\2", heading), unlabelled
    names = names_in(heading)[bool(unlabelled) :]
    if len(names) > 2 and _TOTAL.fullmatch(names[-1]):
        raise InputError(f"the column '{names[-1]}' would be read as data; remove it")
    return _body(numbers, texts, heading, len(names), bool(unlabelled)), names


def _body(numbers: list[int], texts: list[str], heading: str, named: int, had_labels: bool) -> Sequence[Row | Column]:
    """The lines below a heading, with their numbers in the file."""
    body = "\n".join(texts)
    if is_one_column(body):
        return [Column(numbers, texts)] if texts else []
    comma = meaning_of_commas(numbers, texts, heading)
    if comma != "," and is_one_column(pointed := without_commas(body, comma)):
        return [Column(numbers, pointed.split("\n"))]
    lines = list(zip(numbers, texts, strict=True))
    if len(lines) == 1 and comma == "," and ";" in body and "," in body.partition(";")[0]:
        lines = [(numbers[0], part) for part in body.split(";") if part.strip()]
    rows = [Row(number, cells_of(line, comma, number)) for number, line in lines]
    is_run_on = all(line.rstrip().endswith(",") for _, line in lines[:-1]) and lines[-1][1].rstrip()[-1] != ","
    if comma == "," and is_run_on and not had_labels:
        return [Row(row.line, [cell]) for row in rows for cell in row.cells] if len(rows) > 1 else rows
    is_ragged = len({len(row.cells) for row in rows}) > 1
    if had_labels or (is_ragged and named > 1):
        if odd := next((row for row in rows if len(row.cells) != named), None):
            raise InputError(f"line {odd.line} has {len(odd.cells)} values, but the heading names {named}")
    elif is_ragged:
        _require_one_list(rows, [line for _, line in lines])
    return rows


def _require_one_list(rows: list[Row], lines: list[str]) -> None:
    """Lines of unequal lengths are one list, unless they look like a column of long numbers or a table with a gap."""
    longer = [(row, line) for row, line in zip(rows, lines, strict=True) if len(row.cells) > 1]
    if all(_SPACED_NUMBER.fullmatch(line) for _, line in longer):
        row, line = longer[0]
        raise InputError(f"{line.strip()} may be one number or several; write one without a space (line {row.line})")
    widths = [len(row.cells) for row in rows]
    is_wrapped = len(set(widths[:-1])) == 1 and widths[-1] < widths[0]
    is_delimited = any(len(counts := {line.count(mark) for line in lines}) == 1 and 0 not in counts for mark in ",;\t")
    firsts = [row.cells[0] for row in rows]
    if len(rows) > 2 and (is_delimited or not is_wrapped) and (_are_counting(firsts[1:]) or _are_counting(firsts[:-1])):
        short = rows[widths.index(min(widths))]
        raise InputError(f"the first column seems to number the rows, and line {short.line} lacks a value")


def _are_counting(labels: list[str]) -> bool:
    return any(labels == list(map(str, range(first, first + len(labels)))) for first in (0, 1))


def _unlabelled(heading: str, lines: list[str]) -> list[str]:
    """The lines without their first column, if that only names the rows, as R and pandas write it; otherwise none."""
    if not (first := _ROW_LABELS.match(heading)):
        return []
    name, separator = first.groups()
    label, body = re.compile(rf'^"? *([0-9]+)"? *{separator} *', re.MULTILINE), "\n".join(lines)
    _, *parts = label.split(body + "\n")
    labels, rests = parts[::2], parts[1::2]
    if name.strip('"'):
        # Under a name, only numbers that count the rows are labels. Without one, a filter may have left gaps.
        labels = labels if len(labels) == len(lines) and _are_counting(labels) else []
    if 0 < len(labels) < len(lines):
        raise InputError("the first column has no heading, so it labels the rows, but some rows have no label")
    return list(map(str.rstrip, rests)) if labels else []


def _holds_data(line: str) -> bool:
    """Lines such as "x, 1, 2" and "about 0.8" must not vanish as headings; "face 1, face 2" is one."""
    names = names_in(line)
    has_number = [bool(re.search(r"(?:^|\s)[-+]?[0-9.]*[0-9]$", name)) for name in names]
    are_numbered = len(names) > 1 and all(has_number) and all(map(_HEADING.match, names))
    return any(has_number) and not are_numbered
