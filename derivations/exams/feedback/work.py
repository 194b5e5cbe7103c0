"""One student's marks, beside the parts of the key that they are for."""

from collections.abc import Mapping
from functools import cached_property
from math import fsum

from msgspec import Struct

from derivations.exams.feedback.parts import letter
from derivations.exams.key import record
from derivations.exams.working.assessment import Assessment, Line, PartMark


class MarkedPart(Struct, frozen=True):
    """``label`` is as on the worksheet, such as "2(b)". ``slip`` is the first of its lines that is wrong."""

    label: str
    part: record.Part
    mark: PartMark
    slip: Line | None


class Work(Struct, frozen=True, dict=True):
    """``details`` are the other identifying columns. ``doubt`` says why there are no marks, if there are none."""

    student: str
    details: Mapping[str, str]
    variant: record.Variant | None
    assessments: tuple[Assessment, ...]
    doubt: str = ""

    @cached_property
    def questions(self) -> list[tuple[record.Question, Assessment]]:
        return list(zip(self.variant.questions if self.variant else (), self.assessments, strict=False))

    @cached_property
    def parts(self) -> list[MarkedPart]:
        return [
            MarkedPart(
                f"{number}{letter(question, position)}",
                part,
                mark,
                next((line for line in assessment.lines if line.slip and line.part == part.name), None),
            )
            for number, (question, assessment) in enumerate(self.questions, 1)
            for position, (part, mark) in enumerate(zip(question.parts, assessment.parts, strict=True))
        ]

    @property
    def total(self) -> float:
        return fsum(each.mark.points for each in self.parts)
