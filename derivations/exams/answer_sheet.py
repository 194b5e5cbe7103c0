"""Students' answers, as a spreadsheet saves them."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import StringIO

from derivations.errors import InputError
from derivations.reading.cells import Row
from derivations.reading.spelling import nearest

_SEPARATORS = ",;\t|"
_IDENTITY = ("student", "variant")
_MOST_FAULTS = 10


@dataclass(frozen=True)
class Script:
    """One student's row. A student who was absent has neither a variant nor answers."""

    line: int
    student: str
    variant: str | None
    answers: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    """``strays`` are the headings that look like a part's, but are not in the key."""

    scripts: list[Script]
    has_decimal_commas: bool
    strays: list[str]


def read_sheet(text: str, parts: Sequence[str], variants: Sequence[str]) -> Sheet:
    columns = [*_IDENTITY, *parts]
    separator = max(_SEPARATORS, key=lambda separator: _fitness(text, separator, columns))
    rows = list(_rows(text, separator))
    if not rows:
        raise InputError(f"it is empty; it needs the columns {', '.join(columns)}")
    heading = max(rows, key=lambda row: _named(row, columns))
    places = _places(heading, columns)
    scripts, faults = [], []
    lines: dict[str, int] = {}
    for row in rows[rows.index(heading) + 1 :]:
        try:
            script = _script(row, heading, places, variants)
            if (first := lines.setdefault(_folded(script.student), row.line)) != row.line:
                raise InputError(f"the student '{script.student}' is also on line {first}")
            scripts.append(script)
        except InputError as fault:
            faults.append(f"line {row.line}: {fault}")
    if faults:
        more = [f"and {len(faults) - _MOST_FAULTS} more"] if len(faults) > _MOST_FAULTS else []
        raise InputError("\n  ".join([*faults[:_MOST_FAULTS], *more]))
    if not scripts:
        raise InputError(f"there are no students below the headings on line {heading.line}")
    others = (cell for place, cell in enumerate(heading.cells) if place not in places.values())
    strays = [cell for cell in others if re.match(r"[0-9]+\.[A-Za-z]", cell)]
    return Sheet(scripts, _has_decimal_commas(scripts, separator), strays)


def _has_decimal_commas(scripts: list[Script], separator: str) -> bool:
    """Whether 2,857 is surely less than 3."""
    cells = (cell for script in scripts for cell in script.answers.values())
    return separator == ";" or (separator == "\t" and any(re.fullmatch(r"-?0,[0-9]+", cell) for cell in cells))


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything."""
    # Without strictness, a quotation mark that is never closed would swallow the students below it.
    reader = csv.reader(StringIO(text.lstrip("\ufeff")), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(line, [cell.strip() for cell in cells])
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {line} cannot be read as a row; look at its quotation marks") from None


def _fitness(text: str, separator: str, columns: Sequence[str]) -> int:
    """The most columns that one line names, if it is divided at this separator."""
    return max(_named(Row(0, line.split(separator)), columns) for line in text.split("\n"))


def _named(row: Row, columns: Sequence[str]) -> int:
    return len(set(map(_heading, row.cells)) & set(map(_heading, columns)))


def _places(heading: Row, columns: Sequence[str]) -> dict[str, int]:
    found = list(map(_heading, heading.cells))
    others = [cell for cell in heading.cells if _heading(cell) not in map(_heading, columns)]
    for column in columns:
        if found.count(_heading(column)) > 1:
            raise InputError(f"line {heading.line}: two columns are headed '{column}'")
    if missing := [column for column in columns if _heading(column) not in found]:
        hints = (f" (is it '{near}'?)" if (near := nearest(column, others)) else "" for column in missing)
        named = ", ".join(f"'{column}'{hint}" for column, hint in zip(missing, hints, strict=True))
        raise InputError(f"line {heading.line}: there is no column {named}")
    return {column: found.index(_heading(column)) for column in columns}


def _script(row: Row, heading: Row, places: dict[str, int], variants: Sequence[str]) -> Script:
    if any(row.cells[len(heading.cells) :]):
        raise InputError(
            f"it has {len(row.cells)} cells under {len(heading.cells)} headings; "
            'put an answer with several values in quotes, as in "1/4, 3/4"'
        )
    answers = {column: row.cells[place] if place < len(row.cells) else "" for column, place in places.items()}
    student, variant = (" ".join(answers.pop(column).split()) for column in _IDENTITY)
    if not student:
        raise InputError("the student is missing")
    if not variant and any(answers.values()):
        raise InputError(f"'{student}' has answers but no variant")
    return Script(row.line, student, _variant(variant, variants, student) if variant else None, answers)


def _variant(written: str, variants: Sequence[str], student: str) -> str:
    if written in variants:
        return written
    for variant in variants:
        if _identifier(variant) == _identifier(written):
            return variant
    known = f"{variants[0]} to {variants[-1]}" if len(variants) > 1 else f"only {variants[0]}"
    raise InputError(f"'{student}' has the unknown variant '{written}'; the key has {known}")


def _identifier(text: str) -> str:
    """A spreadsheet makes 1 or 1.0 of 01, unless it is guarded as '01 or ="01"."""
    return re.sub(r"^0+(?=[0-9])|[.,]0+$", "", _folded(text).strip("='\""))


def _heading(text: str) -> str:
    return re.sub(r"^q(?=[0-9])", "", "".join(filter(str.isalnum, _folded(text))))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
