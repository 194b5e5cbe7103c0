"""A list or a table, divided into the texts of its values."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count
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
_MARK = re.compile(f"[,; \t{_QUOTES}]")
_NUMBER_WORDS = r"(?:pi|e|true|false|na|nan|null|none|inf|n/a)\b|(?:sqrt|log|ln|exp)\("
_HEADING = re.compile(rf"[\s,;{_QUOTES}]*(?!{_NUMBER_WORDS})[^\W\dπ]", re.IGNORECASE)
_ROW_LABELS = re.compile(r'(?:""|id|index|no\.?|row)?[,;\t]', re.IGNORECASE)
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
    is_filled = [bool(line.strip(",; \t\xa0")) for line in every]
    numbers, texts = list(compress(count(1), is_filled)), list(compress(every, is_filled))
    start = next((i for i, line in enumerate(texts) if line.strip('",;') and not _HEADING.match(line)), 0)
    if start and not _columns(texts[start - 1]):
        raise InputError(f"a value is missing (line {numbers[start - 1]})")
    if start and _holds_data(texts[start - 1]):
        raise InputError(f"line {numbers[start - 1]} mixes words and numbers, so it is neither a heading nor data")
    heading, numbers, texts = texts[start - 1] if start else "", numbers[start:], texts[start:]
    if not _MARK.search("".join(texts)):
        return [Column(numbers, texts)] if texts else []
    lines = list(zip(numbers, texts, strict=True))
    comma = _comma(lines, heading)
    if len(lines) == 1 and comma == "," and ";" in lines[0][1] and "," in lines[0][1].partition(";")[0]:
        lines = [(lines[0][0], part) for part in lines[0][1].split(";") if part.strip()]
    rows = [Row(number, _cells(line, comma, number)) for number, line in lines]
    if comma == "," and all(line.rstrip().endswith(",") for _, line in lines[:-1]) and lines[-1][1].rstrip()[-1] != ",":
        return [Row(row.line, [cell]) for row in rows for cell in row.cells] if len(rows) > 1 else rows
    if _ROW_LABELS.match(heading) and _is_numbered(rows):
        return [Row(row.line, row.cells[1:]) for row in rows]
    if len(columns := _columns(heading)) > 1 and len({len(row.cells) for row in rows}) > 1:
        ragged = next(row for row in rows if len(row.cells) != len(columns))
        raise InputError(f"line {ragged.line} has {len(ragged.cells)} values, but the heading names {len(columns)}")
    return rows


def _holds_data(line: str) -> bool:
    """Lines such as "x, 1, 2" and "about 0.8" must not vanish as headings; "face 1, face 2" is one."""
    has_number = [bool(re.search(r"(?:^|\s)[-+]?[0-9.]*[0-9]\s*$", column.strip('"'))) for column in _columns(line)]
    return any(has_number) and not (len(has_number) > 1 and all(has_number))


def _columns(heading: str) -> list[str]:
    return re.findall(r'"[^"]+"|[^,;\t"]*[^\s,;"][^,;\t"]*', heading)


def _is_numbered(rows: list[Row]) -> bool:
    """Whether the first column only counts the rows, as R and pandas write it."""
    firsts = [row.cells[0] if len(row.cells) > 1 else "" for row in rows]
    return any(firsts == [str(i + origin) for i in range(len(rows))] for origin in (0, 1))


def _comma(lines: list[tuple[int, str]], heading: str) -> str:
    """What a comma stands for: a separator (","), a decimal point (".") or a mark between thousands ("")."""
    fields = [
        (number, field)
        for number, line in lines
        if "," in line
        for field in re.findall(r'"[^"]*"|[^\s;"]+', line)
        if "," in field.strip(",")
    ]
    bare = [field.strip('",') for _, field in fields]
    is_decimal, is_grouped = (all(map(form.fullmatch, bare)) for form in (_DECIMAL_COMMA, _THOUSANDS))
    if not fields or not (is_decimal or is_grouped):
        return ","
    number, example = fields[0][0], bare[0]
    is_quoted = all(field.startswith('"') for _, field in fields)
    is_alone = len(lines) == 1 and not re.search(r"[;\s]", lines[0][1].strip(" ;\t")) and not heading
    if not is_quoted and (is_alone or (len(_columns(heading)) > 1 and "," in heading)):
        return ","
    if is_decimal and is_grouped:
        raise InputError(
            f"the comma in {example} may mark thousands or decimals; write a point or none (line {number})"
        )
    if is_grouped:
        return ""
    is_column = len(_columns(heading)) == 1
    is_delimited = ";" in heading or any("\t" in line.strip() for _, line in lines)
    is_padded = any(re.search(",0[0-9]", field) for field in bare)
    is_listed = any(";" in line.strip("; ") for _, line in lines) and (
        len(lines) > 1 or len(fields) < len(lines[0][1].strip("; ").split(";"))
    )
    if is_quoted or is_column or is_delimited or is_padded or is_listed:
        return "."
    whole, _, fraction = example.partition(",")
    raise InputError(
        f"{example} may be one number or two; write {whole}.{fraction} for a decimal, or [{whole}, {fraction}] for "
        f"a row (line {number})"
    )


def _cells(line: str, comma: str, number: int) -> list[str]:
    if comma != ",":
        line = re.sub(r"(?<=[0-9]),(?=[0-9])", comma, line) if '"' not in line else _in_quotes(line, comma)
    if grouped := _PADDED_GROUP.search(line) or (not line.isascii() and _SPACED_GROUP.search(line)):
        raise InputError(f"{grouped[0]} may be one number or several; do not group digits (line {number})")
    line = _QUOTE.sub("", line).strip().strip(",; \t")
    if not line or _GAP.search(line):
        raise InputError(f"a value is missing (line {number})")
    return line.replace(",", " ").replace(";", " ").split()


def _in_quotes(line: str, comma: str) -> str:
    return re.sub(r'"[^"]*"', lambda quoted: quoted[0].replace(",", comma), line)
