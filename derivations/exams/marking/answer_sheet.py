"""Students' answers, as a spreadsheet saves them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derivations.errors import InputError, about
from derivations.phrases import words
from derivations.reading.data.rows import Row, divided, has_decimal_commas
from derivations.reading.data.tables import has_unheaded_labels, is_missing
from derivations.reading.syntax.spelling import folded, nearest

_IDENTITY = ("student", "variant")
_MOST_FAULTS = 10


@dataclass(frozen=True)
class Submission:
    """One student's row. A student who was absent has neither a variant nor answers."""

    line: int
    student: str
    variant: str | None
    answers: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    """``unmarked`` are the headings that look like a part's, but are not in the key."""

    submissions: list[Submission]
    has_decimal_commas: bool
    unmarked: list[str]


def read_sheet(text: str, parts: Sequence[str], variants: Sequence[str]) -> Sheet:
    columns = [*_IDENTITY, *parts]
    grid = divided(text)
    if not grid.rows:
        raise InputError(words("sheet_error.empty", columns=", ".join(columns)))
    wanted = set(map(_heading, columns))
    start = 1 + max(range(len(grid.rows)), key=lambda place: len(wanted.intersection(map(_heading, grid.rows[place]))))
    heading, heading_line, body = grid.rows[start - 1], grid.lines[start - 1], grid.below(start)
    if grid.separator == " " and body.rows and has_unheaded_labels(grid, start, text):
        heading = ("", *heading)
    with about(words("sheet_error.line", line=heading_line)):
        places = _places(heading, columns)
    submissions, faults = [], []
    lines: dict[str, int] = {}
    for row, line in zip(body.rows, body.lines, strict=True):
        try:
            submission = _submission(row, line, heading, places, variants)
            if (first := lines.setdefault(folded(submission.student), line)) != line:
                raise InputError(words("sheet_error.twice", student=submission.student, line=first))
            submissions.append(submission)
        except InputError as fault:
            faults.append(f"{words('sheet_error.line', line=line)}: {fault}")
    if faults:
        more = [str(words("sheet_error.more", count=len(faults) - _MOST_FAULTS))] if faults[_MOST_FAULTS:] else []
        raise InputError("\n  ".join([*faults[:_MOST_FAULTS], *more]))
    if not submissions:
        raise InputError(words("sheet_error.no_students", line=heading_line))
    others = (cell for place, cell in enumerate(heading) if place not in places.values())
    unmarked = [cell for cell in others if re.match(r"[0-9]+\.[A-Za-z]", cell)]
    # Between commas, a quoted "0,5" shows only how one student writes.
    answers = (cell for submission in submissions for cell in submission.answers.values() if grid.separator != ",")
    return Sheet(submissions, has_decimal_commas(answers, grid.separator), unmarked)


def _places(heading: Row, columns: Sequence[str]) -> dict[str, int]:
    found = list(map(_heading, heading))
    others = [cell for cell in heading if _heading(cell) not in map(_heading, columns)]
    for column in columns:
        if found.count(_heading(column)) > 1:
            raise InputError(words("sheet_error.two_columns", column=column))
    if missing := [column for column in columns if _heading(column) not in found]:
        near = {column: nearest(column, others) for column in missing}
        named = ", ".join(str(words("sheet_error.near", column=c, near=n)) if n else f"'{c}'" for c, n in near.items())
        raise InputError(words("sheet_error.no_column", columns=named))
    return {column: found.index(_heading(column)) for column in columns}


def _submission(row: Row, line: int, heading: Row, places: dict[str, int], variants: Sequence[str]) -> Submission:
    if any(row[len(heading) :]):
        raise InputError(words("sheet_error.too_wide", cells=len(row), headings=len(heading)))
    answers = {column: row[place] if place < len(row) else "" for column, place in places.items()}
    student, variant = (" ".join(answers.pop(column).split()) for column in _IDENTITY)
    if is_missing(student):
        raise InputError(words("sheet_error.no_student"))
    if is_missing(variant) and not all(map(is_missing, answers.values())):
        raise InputError(words("sheet_error.no_variant", student=student))
    return Submission(line, student, None if is_missing(variant) else _variant(variant, variants, student), answers)


def _variant(written: str, variants: Sequence[str], student: str) -> str:
    if written in variants:
        return written
    for variant in variants:
        if _identifier(variant) == _identifier(written):
            return variant
    refusal = "sheet_error.variant" if variants[1:] else "sheet_error.only_variant"
    raise InputError(words(refusal, student=student, variant=written, first=variants[0], last=variants[-1]))


def _identifier(text: str) -> str:
    """A spreadsheet makes 1 or 1.0 of 01, unless it is guarded as '01 or ="01"."""
    return re.sub(r"^0+(?=[0-9])|[.,]0+$", "", folded(text).strip("='\""))


def _heading(text: str) -> str:
    return re.sub(r"^q(?=[0-9])", "", "".join(filter(str.isalnum, folded(text))))
