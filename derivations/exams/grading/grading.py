"""``grade``: marks a sheet or a folder, applies the marker's decisions, and writes the feedback."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from derivations.errors import about
from derivations.exams.grading.answer_sheet import identifies, read_sheet
from derivations.exams.grading.decisions import Decisions
from derivations.exams.grading.grades import Grades, Marked, parts_of
from derivations.exams.grading.handed_in import FileMarker, handed_in
from derivations.exams.grading.sheet_marks import marked_rows
from derivations.exams.key import record
from derivations.phrases import words
from derivations.phrases.language import speaking
from derivations.processes import in_processes, processes_for
from derivations.reading.data.files import read_text
from derivations.reports.batch import work_in
from derivations.teaching.pages.arguments import File, language_in

DECISIONS = "decisions.csv"

Progress = Callable[[Iterator[Marked], int], Iterable[Marked]]


def grade(
    key: File,
    answers: File,
    feedback: File | None = None,
    decisions: File | None = None,
    jobs: int | None = 1,
    progress: Progress | None = None,
    lang: str | None = None,
) -> Grades:
    """Marks a sheet of typed answers, or a folder with a file of working for each student, against a ``key.json``.

    ``feedback`` is a folder for the students' pages and the lecturer's. ``decisions`` is the marker's sheet, which is
    started if it is not there; by default a ``decisions.csv`` beside the key is read. ``jobs`` is the most processes to
    use, or None for every core. ``progress`` wraps the results, given their number. ``lang`` is the
    language of the feedback; the default is the exam's.
    """
    key_file, source = Path(key), Path(answers)
    stored = read_text(key_file)
    with about(key):
        exam = record.read_key(stored)
    with speaking(language_in(lang) or exam.lang):
        parts = {column: part for variant in exam.variants for column, part in parts_of(variant).items()}
        decisions_file = Path(decisions) if decisions else key_file.with_name(DECISIONS)
        decided, notices = Decisions(decisions_file, exam), []
        if source.is_dir():
            own = [key_file, decisions_file, *([Path(feedback, "students"), Path(feedback)] if feedback else [])]
            files = handed_in(source, [path for path in own if not source.resolve().is_relative_to(path.resolve())])
            marker = FileMarker(exam, {f.student: variant for f in files if (variant := decided.variant_of(f.student))})
            count, work = len(files), sum(work_in(file.path) for file in files)
            stream = in_processes(marker, files, processes_for(count, work, jobs), marker.unmarked)
        else:
            text = read_text(source)
            by_hand = [column for column, part in parts.items() if isinstance(part.answer, record.ByHand)]
            with about(answers):
                sheet = read_sheet(text, list(parts), [variant.id for variant in exam.variants], by_hand)
            count, stream = len(sheet.submissions), marked_rows(exam, str(key), sheet)
            notices += [str(words("sheet_error.unmarked", column=column)) for column in sheet.unmarked]
        students = decided.applied(list(progress(stream, count) if progress else stream))
        notices += decided.notices(students)
        if feedback:
            notices.append(_saved_feedback(Path(feedback), exam, students, notices))
        if decisions:
            notices += decided.start(students)
        return Grades(tuple(parts), tuple(students), tuple(notices))


def _saved_feedback(folder: Path, key: record.Key, students: Sequence[Marked], notices: Sequence[str]) -> str:
    # Only feedback needs the template engine, which is slow to import.
    from derivations.exams.feedback.saving import save_feedback
    from derivations.exams.feedback.work import Work

    variants = {variant.id: variant for variant in key.variants}
    works = [
        Work(
            each.student,
            # Any other column may be the marker's private note.
            {heading: cell for heading, cell in each.details.items() if identifies(heading)},
            variants.get(each.variant_id or ""),
            each.assessments,
            each.doubt,
        )
        for each in students
    ]
    return save_feedback(folder, key.title, works, notices)
