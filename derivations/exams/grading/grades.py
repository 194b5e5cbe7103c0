"""A class's marks, and what a person should look at."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from io import StringIO
from math import fsum

from msgspec import Struct

from derivations.exams.key import record
from derivations.exams.working.assessment import Assessment, PartMark
from derivations.phrases import wording, words
from derivations.teaching.pages.shown import Shown
from render.document import Document, Items, Paragraph, Table

# A spreadsheet that is set to semicolons starts a new cell after each.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[-=+@＝＋－＠])")
_LONGEST_QUOTED = 60  # characters


class Marked(Struct, frozen=True):
    """One student's marks. ``label`` is the name, with whatever tells it apart from a namesake's.

    ``details`` are a sheet's other columns. ``fingerprints`` has one for each part's answer, by its column, or one
    under ``""`` for all. Work that could not be marked has no assessments, and a ``doubt``.
    """

    student: str
    label: str
    variant_id: str | None
    assessments: tuple[Assessment, ...]
    fingerprints: Mapping[str, str]
    details: Mapping[str, str]
    line: int | None = None
    doubt: str = ""

    @property
    def marks(self) -> dict[str, PartMark]:
        return {f"{n}.{mark.name}": mark for n, each in enumerate(self.assessments, 1) for mark in each.parts}

    @property
    def queries(self) -> list["Query"]:
        if self.doubt:
            return [Query(self.line, self.label, wording("doubt.every_part"), "", self.doubt)]
        doubtful = ((column, mark) for column, mark in self.marks.items() if mark.doubt)
        return [Query(self.line, self.label, column, mark.result, mark.doubt, mark.points) for column, mark in doubtful]


class Query(Struct, frozen=True):
    """An answer whose ``points`` are provisional. ``line`` is its row, if it is in a sheet."""

    line: int | None
    student: str
    part: str
    answer: str
    reason: str
    points: float = 0

    def __str__(self) -> str:
        answer = self.answer if len(self.answer) <= _LONGEST_QUOTED else f"{self.answer[:_LONGEST_QUOTED]}..."
        part = words("doubt.so_far", part=self.part, points=in_figures(self.points)) if self.points else self.part
        gaps = {"student": self.student, "part": str(part), "reason": self.reason}
        query = words("doubt.query", line=self.line, **gaps) if self.line else words("doubt.file_query", **gaps)
        text = f"{query}: {answer}" if answer and answer not in self.reason else str(query)
        return "".join(character if character.isprintable() else " " for character in text)


class Grades(Shown, Struct, frozen=True):
    """``points`` holds each student's points by part, in the order of the sheet or the folder."""

    parts: tuple[str, ...]
    students: tuple[Marked, ...]
    notices: tuple[str, ...]

    @property
    def points(self) -> dict[str, dict[str, float]]:
        none = dict.fromkeys(self.parts, 0.0)
        return {each.label: none | {c: mark.points for c, mark in each.marks.items()} for each in self.students}

    @property
    def totals(self) -> dict[str, float]:
        return {student: round(fsum(points.values()), 9) for student, points in self.points.items()}

    @property
    def queries(self) -> tuple[Query, ...]:
        return tuple(query for each in self.students for query in each.queries)

    def csv(self) -> str:
        return as_csv(self._rows())

    def blocks(self) -> Document:
        header, *rows = (tuple((cell,) for cell in row) for row in self._rows())
        remarks = tuple((Paragraph((str(remark),)),) for remark in (*self.notices, *self.queries))
        alignment = ("r" * (len(self.parts) + 1)).rjust(len(header), "l")
        return [Table(header, tuple(rows), alignment), *([Items(remarks)] if remarks else [])]

    def _rows(self) -> Iterator[list[str]]:
        yield ["student", *self.students[0].details, *self.parts, "total"]
        for each, points, total in zip(self.students, self.points.values(), self.totals.values(), strict=True):
            yield [each.student, *each.details.values(), *map(in_figures, (*points.values(), total))]


def parts_of(variant: record.Variant) -> dict[str, record.Part]:
    """Each part by its column."""
    return {f"{n}.{part.name}": part for n, question in enumerate(variant.questions, 1) for part in question.parts}


def fingerprint(*answer: str) -> str:
    """It opens with a letter, so that no spreadsheet takes it for a number."""
    return "k" + sha256(" ".join(" ".join(answer).split()).encode(errors="replace")).hexdigest()[:7]


def in_figures(points: float) -> str:
    return f"{round(points, 4):.10g}"


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows([_FORMULA_START.sub(r"\1'", cell) for cell in row] for row in rows)
    return text.getvalue()
