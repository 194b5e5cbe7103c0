"""Students' answers, as a spreadsheet saves them."""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from derivations.errors import InputError, about
from derivations.phrases import vocabulary, words
from derivations.reading.data.rows import Row, divided, has_decimal_commas
from derivations.reading.data.tables import has_unheaded_labels, is_missing
from derivations.reading.syntax.spelling import folded, nearest

_IDENTITY = ("student", "variant")
_COLUMNS = vocabulary("submissions")["columns"]
_MOST_FAULTS = 10


class Submission(Struct, frozen=True):
    """One student's row. A student who was absent has neither a variant nor answers.

    ``details`` are the other columns that may tell who it is, such as a student number.
    """

    line: int
    student: str
    variant: str | None
    answers: dict[str, str]
    details: dict[str, str]

    @property
    def identity(self) -> list[str]:
        """What tells namesakes apart: the columns that are known to identify, or else all the others."""
        known = [cell for heading, cell in self.details.items() if cell and identifies(heading)]
        return known or list(filter(None, self.details.values()))


class Sheet(Struct, frozen=True):
    """``unmarked`` are the headings that look like a part's, but are not in the key."""

    submissions: list[Submission]
    has_decimal_commas: bool
    unmarked: list[str]


def read_sheet(text: str, parts: Sequence[str], variants: Sequence[str], by_hand: Collection[str] = ()) -> Sheet:
    """A part that is marked by hand need not have a column."""
    columns = [*_IDENTITY, *parts]
    grid = divided(text)
    if not grid.rows:
        raise InputError(words("sheet_error.empty", columns=", ".join(columns)))
    wanted = set(map(heading_of, columns))
    start = 1 + max(
        range(len(grid.rows)), key=lambda place: len(wanted.intersection(map(heading_of, grid.rows[place])))
    )
    heading, heading_line, body = grid.rows[start - 1], grid.lines[start - 1], grid.below(start)
    if grid.separator == " " and body.rows and has_unheaded_labels(grid, start, text):
        heading = ("", *heading)
    with about(words("sheet_error.line", line=heading_line)):
        places = _places(heading, columns, by_hand)
    others = {cell: place for place, cell in enumerate(heading) if place not in places.values()}
    unmarked = [cell for cell in others if re.match(r"[0-9]+\.[A-Za-z]", cell)]
    details = {cell: place for cell, place in others.items() if cell not in unmarked and _is_about_the_student(cell)}
    submissions, faults = [], []
    lines: dict[tuple[str, ...], int] = {}
    for row, line in zip(body.rows, body.lines, strict=True):
        try:
            submission = _submission(row, line, heading, places, details, variants)
            who = (submission.student, *submission.identity)
            if (first := lines.setdefault(tuple(map(folded, who)), line)) != line:
                raise InputError(words("sheet_error.twice", student=submission.student, line=first))
            submissions.append(submission)
        except InputError as fault:
            faults.append(f"{words('sheet_error.line', line=line)}: {fault}")
    if faults:
        more = [str(words("sheet_error.more", count=len(faults) - _MOST_FAULTS))] if faults[_MOST_FAULTS:] else []
        raise InputError("\n  ".join([*faults[:_MOST_FAULTS], *more]))
    if not submissions:
        raise InputError(words("sheet_error.no_students", line=heading_line))
    # Between commas, a quoted "0,5" shows only how one student writes.
    answers = (cell for submission in submissions for cell in submission.answers.values() if grid.separator != ",")
    return Sheet(submissions, has_decimal_commas(answers, grid.separator), unmarked)


def identifies(heading: str) -> bool:
    return bool(re.fullmatch(_COLUMNS["identifying"], heading_of(heading)))


def _is_about_the_student(heading: str) -> bool:
    return not re.fullmatch(_COLUMNS["about_the_answers"], heading_of(heading))


def _places(heading: Row, columns: Sequence[str], optional: Collection[str]) -> dict[str, int]:
    """An optional column that is not there has a place past the end of every row."""
    found = list(map(heading_of, heading))
    others = [cell for cell in heading if heading_of(cell) not in map(heading_of, columns)]
    for column in columns:
        if found.count(heading_of(column)) > 1:
            raise InputError(words("sheet_error.two_columns", column=column))
    if missing := [column for column in columns if heading_of(column) not in found and column not in optional]:
        near = {column: nearest(column, others) for column in missing}
        named = ", ".join(str(words("sheet_error.near", column=c, near=n)) if n else f"'{c}'" for c, n in near.items())
        raise InputError(words("sheet_error.no_column", columns=named))
    return {c: found.index(heading_of(c)) if heading_of(c) in found else len(found) for c in columns}


def _submission(
    row: Row, line: int, heading: Row, places: dict[str, int], details: dict[str, int], variants: Sequence[str]
) -> Submission:
    if any(row[len(heading) :]):
        raise InputError(words("sheet_error.too_wide", cells=len(row), headings=len(heading)))
    answers, others = (
        {c: row[place] if place < len(row) else "" for c, place in each.items()} for each in (places, details)
    )
    student, variant = (" ".join(answers.pop(column).split()) for column in _IDENTITY)
    if is_missing(student):
        raise InputError(words("sheet_error.no_student"))
    if is_missing(variant) and not all(map(is_missing, answers.values())):
        raise InputError(words("sheet_error.no_variant", student=student))
    known = None if is_missing(variant) else _variant(variant, variants, student)
    return Submission(line, student, known, answers, others)


def _variant(written: str, variants: Sequence[str], student: str) -> str:
    if written in variants:
        return written
    for variant in variants:
        if identifier(variant) == identifier(written):
            return variant
    refusal = "sheet_error.variant" if variants[1:] else "sheet_error.only_variant"
    raise InputError(words(refusal, student=student, variant=written, first=variants[0], last=variants[-1]))


def identifier(text: str) -> str:
    """A spreadsheet makes 1 or 1.0 of 01, unless it is guarded as '01 or ="01"."""
    return re.sub(r"^0+(?=[0-9])|[.,]0+$", "", folded(text).strip("='\""))


def heading_of(text: str) -> str:
    return re.sub(r"^q(?=[0-9])", "", "".join(filter(str.isalnum, folded(text))))
