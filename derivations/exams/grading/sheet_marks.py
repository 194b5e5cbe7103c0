"""The marks for each row of a sheet of typed answers."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from derivations.errors import about
from derivations.exams.grading.answer_sheet import Sheet, Submission
from derivations.exams.grading.grades import Marked, fingerprint
from derivations.exams.grading.typed import Markers, TypedMarker
from derivations.exams.key import record
from derivations.exams.working.assessment import Assessment
from derivations.phrases import wording, words
from derivations.reading.syntax.spelling import folded


def marked_rows(key: record.Key, key_name: str, sheet: Sheet) -> Iterator[Marked]:
    questions = {variant.id: variant.questions for variant in key.variants}
    sharing, shared = Counter(folded(row.student) for row in sheet.submissions), Markers()

    @cache
    def marker(variant: str, number: int) -> TypedMarker:
        with about(words("key_error.part", key=key_name, variant=variant, number=number)):
            return TypedMarker(questions[variant][number - 1], sheet.has_decimal_commas, shared)

    def assessed(row: Submission) -> Iterator[Assessment]:
        for number, question in enumerate(questions[row.variant] if row.variant else (), 1):
            yield marker(row.variant, number)({p.name: row.answers[f"{number}.{p.name}"] for p in question.parts})

    for row in sheet.submissions:
        has_namesake = sharing[folded(row.student)] > 1 and row.identity
        label = f"{row.student} ({', '.join(row.identity)})" if has_namesake else row.student
        prints = {column: fingerprint(row.variant or "", cell) for column, cell in row.answers.items()}
        doubt = "" if row.variant else wording("doubt.blank")
        yield Marked(row.student, label, row.variant, tuple(assessed(row)), prints, row.details, row.line, doubt)
