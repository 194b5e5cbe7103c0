"""A list or a table, divided into the texts of its values."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, repeat
from typing import NamedTuple

from derivations.errors import InputError


class Row(NamedTuple):
    line: int
    cells: list[str]


class Column(NamedTuple):
    """One value to a line. A row for each would take too long in a file of a million."""

    lines: list[int]
    cells: list[str]


# A spreadsheet's error, such as #DIV/0! or #N/A, is a bad value and no comment.
_COMMENT = re.compile(r"^[ \t]*(?:#(?![A-Z/0]+[!?]|N/A)|```).*|[ \t]#[ \t].*", re.MULTILINE)
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("、"): ord(","), 0x3000: ord(" ")}
_WRAPPED = re.compile(r"(?:[\w.]+\s*(?:=|<-)\s*)?(?:(?:c|(?:np\.)?array)(?=\())?([(\[{].*[)\]}])[,;]?", re.DOTALL)
_INNERMOST = re.compile(
    r"(?<![\w\\}^*/-])[(\[{]([^(\[{}\])]*(?:(?<=[A-Za-z])\([^()]*\)[^(\[{}\])]*)*)[)\]}](?![\w^*/])"
)
_QUOTES = "\"'“”‘’"
_QUOTE = re.compile(f"[{_QUOTES}]")
_MARKS = f",; \t{_QUOTES}"
_NUMBER_WORDS = r"(?:pi|e|true|false|na|nan|null|none|inf|n/a)\b|(?:sqrt|log|ln|exp)\("
_HEADING = re.compile(rf"[\s,;{_QUOTES}]*(?!{_NUMBER_WORDS})[^\W\dπ]", re.IGNORECASE)
_ROW_LABELS = re.compile(r'^("?(?:id|index|no\.?|row|)"?)([,;\t])', re.IGNORECASE)
_NUMBERED_COLUMNS = re.compile(r",0(?:,[0-9]+)*")  # the heading that pandas gives columns without names
_INNER_COMMA = re.compile(r",(?<=[0-9],)(?=[0-9])")
_DECIMAL_COMMA = re.compile(r"[-+−]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_PADDED_GROUP = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:[, ][0-9]{3})*[, ]0[0-9]{2}(?![0-9])")
_SPACED_GROUP = re.compile(r"[0-9]+[\xa0\u202f\u2009][0-9]{3}(?![0-9])")
_GAP = re.compile(r"[,;]\s*[,;]")
_OPERATOR = re.compile(r"(?:(?<!\s)\s+)?([/*^])\s*|(?<! ) +(%)")


def rows_of(text: str) -> tuple[Sequence[Row | Column], bool]:
    """The rows, and whether they were in brackets of their own."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\x1a", "")
    text = _COMMENT.sub("", text) if "#" in text or "`" in text else text
    text = text if text.isascii() else text.translate(_WIDE)
    if any(sign in text for sign in "/*^%") and re.search(r"\s[/*^%]|[/*^]\s", text):
        text = _OPERATOR.sub(r"\1\2", text)
    wrapped = _WRAPPED.fullmatch(text.strip())
    rows, is_nested = (wrapped and _bracketed(wrapped[1])) or (_table(text), False)
    if not rows:
        raise InputError("the list holds no numbers")
    return rows, is_nested


def placed(rows: Sequence[Row | Column]) -> Iterator[tuple[int, int, str]]:
    """Each value's line, its position in that line, and its text."""
    for row in rows:
        for position, cell in enumerate(row.cells):
            yield (row.line, position + 1, cell) if isinstance(row, Row) else (row.lines[position], 1, cell)


def _bracketed(text: str) -> tuple[Sequence[Row | Column], bool] | None:
    insides, around = _INNERMOST.findall(text), _INNERMOST.sub("", text)
    if not insides or around.strip("()[]{},; \t\n"):
        return None
    if sum(map(around.count, "([{")) != sum(map(around.count, ")]}")):
        raise InputError("the brackets of the list do not match")
    if len(insides) == 1 and ";" in insides[0]:
        return _table(insides[0]), False
    return [Row(1, _cells(inside, ",", 1)) for inside in insides], len(insides) > 1 or bool(around.strip())


def _table(text: str) -> Sequence[Row | Column]:
    every = text.split("\n")
    is_filled = list(map(str.strip, every, repeat(",; \t\xa0")))
    numbers, texts = list(compress(count(1), is_filled)), list(compress(every, is_filled))
    if texts and _NUMBERED_COLUMNS.fullmatch(texts[0]) and _unlabelled(texts[0], texts[1:]):
        texts[0] = texts[0].replace(",", ",column_")
    start = next((i for i, line in enumerate(texts) if line.strip('",;') and not _HEADING.match(line)), 0)
    if start and not _columns(texts[start - 1]):
        raise InputError(f"a value is missing (line {numbers[start - 1]})")
    if start and _holds_data(texts[start - 1]):
        raise InputError(f"line {numbers[start - 1]} mixes words and numbers, so it is neither a heading nor data")
    heading, numbers, texts = texts[start - 1] if start else "", numbers[start:], texts[start:]
    if not (unlabelled := _unlabelled(heading, texts)):
        return _body(numbers, texts, heading, had_labels=False)
    if "" in unlabelled:
        raise InputError(f"a value is missing (line {numbers[unlabelled.index('')]})")
    return _body(numbers, unlabelled, _ROW_LABELS.sub(r"row\2", heading), had_labels=True)


def _body(numbers: list[int], texts: list[str], heading: str, had_labels: bool) -> Sequence[Row | Column]:
    """The lines below a heading, with their numbers in the file."""
    body = "\n".join(texts)
    if _is_one_column(body):
        return [Column(numbers, texts)] if texts else []
    comma = _comma(numbers, texts, heading)
    if comma != "," and _is_one_column(pointed := _INNER_COMMA.sub(comma, body)):
        return [Column(numbers, pointed.split("\n"))]
    lines = list(zip(numbers, texts, strict=True))
    if len(lines) == 1 and comma == "," and ";" in body and "," in body.partition(";")[0]:
        lines = [(numbers[0], part) for part in body.split(";") if part.strip()]
    rows = [Row(number, _cells(line, comma, number)) for number, line in lines]
    is_run_on = all(line.rstrip().endswith(",") for _, line in lines[:-1]) and lines[-1][1].rstrip()[-1] != ","
    if comma == "," and is_run_on and not had_labels:
        return [Row(row.line, [cell]) for row in rows for cell in row.cells] if len(rows) > 1 else rows
    named = len(_columns(heading)) - had_labels
    if had_labels or (named > 1 and len({len(row.cells) for row in rows}) > 1):
        _require_width(rows, named)
    return rows


def _is_one_column(text: str) -> bool:
    return not any(mark in text for mark in _MARKS)


def _require_width(rows: list[Row], named: int) -> None:
    if ragged := next((row for row in rows if len(row.cells) != named), None):
        raise InputError(f"line {ragged.line} has {len(ragged.cells)} values, but the heading names {named}")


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
        labels = labels if any(labels == list(map(str, range(n, n + len(lines)))) for n in (0, 1)) else []
    if 0 < len(labels) < len(lines):
        raise InputError("the first column has no heading, so it labels the rows, but some rows have no label")
    return list(map(str.rstrip, rests)) if labels else []


def _holds_data(line: str) -> bool:
    """Lines such as "x, 1, 2" and "about 0.8" must not vanish as headings; "face 1, face 2" is one."""
    has_number = [bool(re.search(r"(?:^|\s)[-+]?[0-9.]*[0-9]\s*$", column.strip('"'))) for column in _columns(line)]
    return any(has_number) and not (len(has_number) > 1 and all(has_number))


def _columns(heading: str) -> list[str]:
    return re.findall(r'"[^"]+"|[^,;\t"]*[^\s,;"][^,;\t"]*', heading)


def _comma(numbers: list[int], lines: list[str], heading: str) -> str:
    """What a comma stands for: a separator (","), a decimal point (".") or a mark between thousands ("")."""
    fields = [field for field in re.findall(r'"[^"\n]*"|[^\s;"]+', "\n".join(lines)) if "," in field.strip(",")]
    bare = [field.strip('",') for field in fields]
    is_decimal, is_grouped = (all(map(form.fullmatch, bare)) for form in (_DECIMAL_COMMA, _THOUSANDS))
    if not fields or not (is_decimal or is_grouped):
        return ","
    number, example = next(n for n, line in zip(numbers, lines, strict=True) if fields[0] in line), bare[0]
    is_quoted = all(field.startswith('"') for field in fields)
    is_alone = len(lines) == 1 and not re.search(r"[;\s]", lines[0].strip(" ;\t")) and not heading
    if not is_quoted and (is_alone or (len(_columns(heading)) > 1 and "," in heading)):
        return ","
    if is_decimal and is_grouped:
        raise InputError(
            f"the comma in {example} may mark thousands or decimals; write a point or none (line {number})"
        )
    if is_grouped:
        return ""
    is_column = len(_columns(heading)) == 1
    if is_quoted or is_column or ";" in heading or "\t" in heading.strip():
        return "."
    is_tabbed = any("\t" in line.strip() for line in lines)
    is_padded = any(re.search(",0[0-9]", field) for field in bare)
    is_listed = any(";" in line.strip("; ") for line in lines) and (
        len(lines) > 1 or len(fields) < len(lines[0].strip("; ").split(";"))
    )
    if is_tabbed or is_padded or is_listed:
        return "."
    whole, _, fraction = example.partition(",")
    raise InputError(
        f"{example} may be one number or two; write {whole}.{fraction} for a decimal, or [{whole}, {fraction}] for "
        f"a row (line {number})"
    )


def _cells(line: str, comma: str, number: int) -> list[str]:
    if comma != ",":
        line = _INNER_COMMA.sub(comma, line) if '"' not in line else _in_quotes(line, comma)
    if grouped := _PADDED_GROUP.search(line) or (not line.isascii() and _SPACED_GROUP.search(line)):
        raise InputError(f"{grouped[0]} may be one number or several; do not group digits (line {number})")
    line = _QUOTE.sub("", line).strip().strip(",; \t")
    if not line or _GAP.search(line):
        raise InputError(f"a value is missing (line {number})")
    return line.replace(",", " ").replace(";", " ").split()


def _in_quotes(line: str, comma: str) -> str:
    return re.sub(r'"[^"]*"', lambda quoted: quoted[0].replace(",", comma), line)
