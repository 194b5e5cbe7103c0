"""The marker's own decisions: a small sheet, which derive starts and from then on only reads."""

from collections.abc import Iterator, Mapping, Sequence
from math import isclose
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from derivations.errors import InputError, about
from derivations.exams.grading.answer_sheet import heading_of, identifier
from derivations.exams.grading.grades import Marked, as_csv, in_figures, parts_of
from derivations.exams.key import record
from derivations.exams.working.assessing import for_a_person
from derivations.exams.working.assessment import Outcome, PartMark
from derivations.phrases import wording, words
from derivations.reading.data.files import read_text
from derivations.reading.data.numbers import read_number
from derivations.reading.data.rows import divided
from derivations.reading.data.tables import is_missing
from derivations.teaching.pages.saving import reporting

_NEEDED = ("student", "part", "decision")
_COLUMNS = (*_NEEDED, "comment", "so_far", "out_of", "why", "answer", "fingerprint")
_VARIANT = "variant"  # in place of a part


class Decision(Struct, frozen=True):
    """``comment`` is for the student. With a ``fingerprint``, the points are only for the answer that has it."""

    line: int
    student: str
    points: float
    comment: str
    fingerprint: str


class Decisions:
    def __init__(self, path: Path, key: record.Key) -> None:
        self._path, self._key = path, key
        self._parts = parts_of(key.variants[0])
        self._points: dict[str, dict[str, Decision]] = {}
        self._variants: dict[str, str] = {}
        if path.exists():
            text = read_text(path)
            with about(path):
                self._read(text)

    def variant_of(self, student: str) -> str | None:
        return self._variants.get(identifier(student))

    def applied(self, students: Sequence[Marked]) -> list[Marked]:
        return [self._applied_to(each, self._points.get(identifier(each.label), {})) for each in students]

    def notices(self, students: Sequence[Marked]) -> Iterator[str]:
        """That the file was used, and which of its students are not in this class."""
        present = {identifier(each.label) for each in students}
        if self._points or self._variants:
            yield str(words("marker_decision.read", path=str(self._path)))
        for decision in (d for student, own in self._points.items() if student not in present for d in own.values()):
            gaps = {"path": str(self._path), "line": decision.line, "student": decision.student}
            yield str(words("marker_decision.no_student", **gaps))

    def start(self, students: Sequence[Marked]) -> Iterator[str]:
        """Writes a row for all that needs a look, unless the file is there already."""
        if not self._path.exists():
            rows = [_COLUMNS, *(row for each in students for row in self._open_rows(each))]
            with reporting(self._path), self._path.open("x", encoding="utf-8-sig", newline="") as file:
                file.write(as_csv(rows))
            yield str(words("marker_decision.started", path=str(self._path)))

    def _open_rows(self, marked: Marked) -> Iterator[Sequence[str]]:
        if marked.doubt and marked.line is None and self._key.variants[1:]:
            yield marked.label, _VARIANT, "", "", "", "", marked.doubt, "", ""
        marks = marked.marks
        for column, part in self._parts.items():
            mark = marks.get(column)
            if why := marked.doubt or (mark.doubt if mark else ""):
                points, answer = (mark.points, " ".join(mark.result.split())) if mark else (0, "")
                figures = map(in_figures, (points, part.points))
                yield marked.label, column, "", "", *figures, why, answer, _fingerprint(marked, column)

    def _read(self, text: str) -> None:
        grid = divided(text)
        heading = list(map(heading_of, grid.rows[0])) if grid.rows else _NEEDED
        if missing := tuple(column for column in _NEEDED if column not in heading):
            raise InputError(words("sheet_error.no_column", columns=missing))
        for row, line in zip(grid.rows[1:], grid.lines[1:], strict=True):
            cells = dict.fromkeys(_COLUMNS, "") | dict(zip(heading, row, strict=False))
            with about(words("sheet_error.line", line=line)):
                if any(row[len(heading) :]):
                    raise InputError(words("marker_decision.too_wide"))
                if not is_missing(cells["decision"]):
                    self._take(cells, line)

    def _take(self, cells: Mapping[str, str], line: int) -> None:
        student, part, decided = identifier(cells["student"]), heading_of(cells["part"]), cells["decision"]
        if part == _VARIANT:
            variants = {identifier(variant.id): variant.id for variant in self._key.variants}
            if identifier(decided) not in variants:
                raise InputError(words("marker_decision.no_variant", variant=decided))
            self._variants[student] = variants[identifier(decided)]
            return
        if (column := next((column for column in self._parts if heading_of(column) == part), None)) is None:
            raise InputError(words("marker_decision.no_part", part=cells["part"], parts=tuple(self._parts)))
        points, most = read_number(decided.replace(",", ".")), self._parts[column].points
        is_all = points.is_Rational and isclose(points, most, abs_tol=0.005)  # 1.33 of 4/3
        if not (is_all or (points.is_Rational and 0 <= points <= most)):
            raise InputError(words("marker_decision.points", points=decided, most=in_figures(most)))
        own = self._points.setdefault(student, {})
        if column in own:
            raise InputError(words("marker_decision.twice", line=own[column].line))
        comment = "" if is_missing(cells["comment"]) else cells["comment"]
        seen = "" if is_missing(cells["fingerprint"]) else cells["fingerprint"]
        own[column] = Decision(line, cells["student"], most if is_all else float(points), comment, seen)

    def _applied_to(self, marked: Marked, decisions: Mapping[str, Decision]) -> Marked:
        def decided(column: str, mark: PartMark) -> PartMark:
            if (decision := decisions.get(column)) is None:
                return mark
            if decision.fingerprint not in ("", _fingerprint(marked, column)):
                return replace(mark, doubt=str(words("marker_decision.changed", line=decision.line)))
            reason = decision.comment or wording("marker_decision.by_the_marker")
            slip = mark.slip if decision.points < mark.out_of else None
            return replace(mark, points=decision.points, outcome=Outcome.DECIDED, reason=reason, doubt="", slip=slip)

        if not decisions:
            return marked
        # Every variant has the same parts.
        unmarked = (for_a_person(question, marked.doubt) for question in self._key.variants[0].questions)
        assessments = (
            replace(each, parts=tuple(decided(f"{number}.{mark.name}", mark) for mark in each.parts))
            for number, each in enumerate(marked.assessments or unmarked, 1)
        )
        return replace(marked, assessments=tuple(assessments), doubt="")


def _fingerprint(marked: Marked, column: str) -> str:
    return marked.fingerprints.get(column) or marked.fingerprints[""]
