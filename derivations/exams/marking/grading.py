"""A class's marks, from the key of an exam and a sheet of answers."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import StringIO
from math import fsum
from pathlib import Path

from derivations.errors import about
from derivations.exams.key import record
from derivations.exams.marking.answer_sheet import Submission, read_sheet
from derivations.exams.marking.asked import asked_in
from derivations.exams.marking.labels import Asked
from derivations.exams.marking.marker import Marker
from derivations.phrases import wording, words
from derivations.reading.data.files import read_text
from derivations.teaching.pages.shown import Shown
from render.document import Document, Items, Paragraph, Table

# A spreadsheet that is set to semicolons starts a new cell after each.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[-=+@＝＋－＠])")
_LONGEST_QUOTED = 60  # characters


@dataclass(frozen=True)
class Query:
    """An answer that scored 0 without being found wrong."""

    line: int
    student: str
    part: str
    answer: str
    reason: str

    def __str__(self) -> str:
        answer = self.answer if len(self.answer) <= _LONGEST_QUOTED else f"{self.answer[:_LONGEST_QUOTED]}..."
        query = words("doubt.query", line=self.line, student=self.student, part=self.part, reason=self.reason)
        text = f"{query}: {answer}" if answer else str(query)
        return "".join(character if character.isprintable() else " " for character in text)


@dataclass(frozen=True, repr=False)
class Grades(Shown):
    """``points`` holds each student's points by part, in the order of the sheet."""

    parts: tuple[str, ...]
    points: Mapping[str, Mapping[str, float]]
    queries: tuple[Query, ...]
    notices: tuple[str, ...]

    @property
    def totals(self) -> dict[str, float]:
        return {student: round(fsum(points.values()), 9) for student, points in self.points.items()}

    def csv(self) -> str:
        text = StringIO()
        rows = ([_FORMULA_START.sub(r"\1'", cell) for cell in row] for row in self._rows())
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue()

    def blocks(self) -> Document:
        header, *rows = (tuple((cell,) for cell in row) for row in self._rows())
        remarks = tuple((Paragraph((str(remark),)),) for remark in (*self.notices, *self.queries))
        return [Table(header, tuple(rows), "l".ljust(len(header), "r")), *([Items(remarks)] if remarks else [])]

    def _rows(self) -> Iterator[list[str]]:
        yield ["student", *self.parts, "total"]
        for student, total in self.totals.items():
            yield [student, *(f"{round(points, 4):.10g}" for points in (*self.points[student].values(), total))]


def grade(key: str | Path, answers: str | Path) -> Grades:
    """Marks a CSV file with the columns ``student``, ``variant`` and ``QUESTION.RESULT`` against a ``key.json``."""
    stored = read_text(key)
    with about(key):
        variants = {variant.id: _parts(variant) for variant in record.read_key(stored).variants}
    columns = tuple(dict.fromkeys(column for parts in variants.values() for column in parts))
    text = read_text(answers)
    with about(answers):
        sheet = read_sheet(text, columns, list(variants))
    markers: dict[tuple[str, Asked], Marker] = {}  # variants share their general formulas
    queries: list[Query] = []

    def points_for(submission: Submission, column: str) -> float:
        if submission.variant is None or column not in variants[submission.variant]:
            return 0
        part, asked = variants[submission.variant][column]
        if (identity := (part.answer.model_dump_json(), asked)) not in markers:
            with about(words("key_error.part", key=str(key), variant=submission.variant, column=column)):
                markers[identity] = Marker(part.answer, asked, sheet.has_decimal_commas)
        mark = markers[identity](submission.answers[column])
        if mark.doubt:
            queries.append(Query(submission.line, submission.student, column, submission.answers[column], mark.doubt))
        return part.points if mark.is_right else 0

    points = {
        submission.student: {column: points_for(submission, column) for column in columns}
        for submission in sheet.submissions
    }
    absent = (submission for submission in sheet.submissions if submission.variant is None)
    queries += [Query(s.line, s.student, wording("doubt.every_part"), "", wording("doubt.blank")) for s in absent]
    notices = tuple(str(words("sheet_error.unmarked", column=column)) for column in sheet.unmarked)
    return Grades(columns, points, tuple(sorted(queries, key=lambda query: query.line)), notices)


def _parts(variant: record.Variant) -> dict[str, tuple[record.Part, Asked]]:
    """Each part by its column."""
    return {
        f"{number}.{part.name}": (part, asked_in(question, part))
        for number, question in enumerate(variant.questions, 1)
        for part in question.parts
    }
