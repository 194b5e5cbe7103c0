"""A class's marks, from the key of an exam and a sheet of answers."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from math import fsum, isclose
from pathlib import Path

from pydantic import JsonValue, ValidationError

from derivations.errors import InputError
from derivations.exams.key import record
from derivations.exams.marking.answer_sheet import Script, read_sheet
from derivations.exams.marking.marking import Marker
from derivations.exams.marking.typed_labels import Asked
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
        text = f"line {self.line}, {self.student}, {self.part}: {self.reason}" + (f": {answer}" if answer else "")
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
    variants = {variant.id: _parts(variant) for variant in _read_key(key).variants}
    columns = tuple(dict.fromkeys(column for parts in variants.values() for column in parts))
    text = read_text(answers)
    try:
        sheet = read_sheet(text, columns, list(variants))
    except InputError as error:
        raise InputError(f"{answers}: {error}") from None
    markers: dict[tuple[str, Asked], Marker] = {}  # variants share their general formulas
    queries: list[Query] = []

    def points_for(script: Script, column: str) -> float:
        if script.variant is None or column not in variants[script.variant]:
            return 0
        part, asked = variants[script.variant][column]
        if (identity := (part.answer.model_dump_json(), asked)) not in markers:
            try:
                markers[identity] = Marker(part.answer, asked, sheet.has_decimal_commas)
            except InputError as error:
                raise InputError(f"{key}: variant {script.variant}, {column}: {error}") from None
        mark = markers[identity](script.answers[column])
        if mark.doubt:
            queries.append(Query(script.line, script.student, column, script.answers[column], mark.doubt))
        return part.points if mark.is_right else 0

    points = {script.student: {column: points_for(script, column) for column in columns} for script in sheet.scripts}
    queries += [Query(s.line, s.student, "every part", "", "blank") for s in sheet.scripts if s.variant is None]
    notices = tuple(f"the column '{stray}' is not in the key, and was not marked" for stray in sheet.strays)
    return Grades(columns, points, tuple(sorted(queries, key=lambda query: query.line)), notices)


def _parts(variant: record.Variant) -> dict[str, tuple[record.Part, Asked]]:
    """Each part by its column."""
    return {
        f"{number}.{part.name}": (part, _asked(question, part))
        for number, question in enumerate(variant.questions, 1)
        for part in question.parts
    }


def _asked(question: record.Question, part: record.Part) -> Asked:
    name = part.name.removesuffix("_formula")
    result = question.results.get(name)
    family = result.get("family") if isinstance(result, dict) else None
    roles = [*question.roles.items()]
    if name == "mle" and isinstance(result, dict):
        roles += [(unknown, "xbar") for unknown, estimate in result.items() if _is_the_mean(estimate, question.data)]
    return Asked(name, family if isinstance(family, str) else None, tuple(roles), _outcome(question, name))


def _outcome(question: record.Question, result: str) -> str:
    """What the probability is of: the next observation, by default a 1, or the best hypothesis of a number game."""
    if result == "predictive" and "case" not in question.set:
        return str(question.set.get("at", 1))
    best = question.results.get("map")
    return str(best[0]) if result == "posterior" and best and isinstance(best, list) else ""


def _is_the_mean(estimate: JsonValue, data: Sequence[JsonValue]) -> bool:
    value = estimate.get("value") if isinstance(estimate, dict) else None
    numbers = [number for number in data if isinstance(number, int | float)]
    return isinstance(value, float) and bool(numbers) and isclose(value, fsum(numbers) / len(data))


def _read_key(path: str | Path) -> record.Key:
    advice = "give the key.json that `derive exam` wrote, and then the answers"
    try:
        stored = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: this is not valid JSON (line {error.lineno}); {advice}") from None
    version = stored.get("version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > 1:
        raise InputError(f"{path}: this key has version {version}, and needs a later release of derive")
    try:
        key = record.Key.model_validate(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the file"
        raise InputError(f"{path}: this is not an exam's key ({place}: {fault['msg'].lower()}); {advice}") from None
    if not key.variants:
        raise InputError(f"{path}: this key has no variants")
    return key
