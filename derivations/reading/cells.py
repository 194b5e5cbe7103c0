"""The values in a line of data, and what its commas stand for."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivations.errors import InputError

QUOTES = "\"'“”‘’"

_QUOTE = re.compile(f"[{QUOTES}]")
_INNER_COMMA = re.compile(r",(?<=[0-9],)(?=[0-9])")
_DECIMAL_COMMA = re.compile(r"[-+−]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+|%)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_PADDED_GROUP = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:[, ][0-9]{3})*[, ]0[0-9]{2}(?![0-9])")
_SPACED_GROUP = re.compile(r"[0-9]+[\xa0\u202f\u2009][0-9]{3}(?![0-9])")
_POINTED_GROUP = re.compile(r"(?<![0-9])[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9])")
_GAP = re.compile(r"[,;]\s*[,;]")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Column(NamedTuple):
    """One value to a line. A row for each would take too long in a file of a million."""

    lines: list[int]
    cells: list[str]


def placed(rows: Sequence[Row | Column]) -> Iterator[tuple[int, int, str]]:
    """Each value's line, its position in that line, and its text."""
    for row in rows:
        for position, cell in enumerate(row.cells):
            yield (row.line, position + 1, cell) if isinstance(row, Row) else (row.lines[position], 1, cell)


def is_one_column(text: str) -> bool:
    return not any(mark in text for mark in f",; \t{QUOTES}")


def names_in(heading: str) -> list[str]:
    return [name.strip(' "') for name in re.findall(r'"[^"]+"|[^,;\t"]*[^\s,;"][^,;\t"]*', heading)]


def meaning_of_commas(numbers: list[int], lines: list[str], heading: str) -> str:
    """What a comma stands for: a separator (","), a decimal point (".") or a mark between thousands ("")."""
    fields = [field for field in re.findall(r'"[^"\n]*"|[^\s;"]+', "\n".join(lines)) if "," in field.strip(",")]
    bare = [field.strip('",') for field in fields]
    is_decimal, is_grouped = (all(map(form.fullmatch, bare)) for form in (_DECIMAL_COMMA, _THOUSANDS))
    if not fields or not (is_decimal or is_grouped):
        return ","
    number, example = next(n for n, line in zip(numbers, lines, strict=True) if fields[0] in line), bare[0]
    is_quoted = all(field.startswith('"') for field in fields)
    is_alone = len(lines) == 1 and not re.search(r"[;\s]", lines[0].strip(" ;\t")) and not heading
    has_columns = (len(names_in(heading)) > 1 and "," in heading) or heading.rstrip().endswith(",")
    if not is_quoted and (is_alone or has_columns):
        return ","
    if is_decimal and is_grouped:
        raise InputError(
            f"the comma in {example} may mark thousands or decimals; write a point or none (line {number})"
        )
    if is_grouped:
        return ""
    is_column = len(names_in(heading)) == 1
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


def without_commas(text: str, meaning: str) -> str:
    """The text with its numbers' commas replaced by what they stand for."""
    if meaning == "." and "." in text and (grouped := _POINTED_GROUP.search(text)):
        raise InputError(f"{grouped[0]} has a point, but other numbers have a decimal comma; do not group digits")
    return _INNER_COMMA.sub(meaning, text)


def cells_of(line: str, comma: str, number: int) -> list[str]:
    if comma != ",":
        line = without_commas(line, comma) if '"' not in line else _in_quotes(line, comma)
    if grouped := _PADDED_GROUP.search(line) or (not line.isascii() and _SPACED_GROUP.search(line)):
        raise InputError(f"{grouped[0]} may be one number or several; do not group digits (line {number})")
    line = _QUOTE.sub("", line).strip().strip(",; \t")
    if not line or _GAP.search(line):
        raise InputError(f"a value is missing (line {number})")
    return line.replace(",", " ").replace(";", " ").split()


def _in_quotes(line: str, comma: str) -> str:
    return re.sub(r'"[^"]*"', lambda quoted: quoted[0].replace(",", comma), line)
