"""Reports for programs: JSON, and GitHub's workflow commands."""

from collections.abc import Iterator, Sequence

from derivations.proof.judge import Verdict
from derivations.reading.pages.page import Place
from derivations.reports.records import CheckedFile, Step


def as_data(files: Sequence[CheckedFile]) -> dict[str, object]:
    return {"version": 1, "files": [_file(file) for file in files]}


def _file(file: CheckedFile) -> dict[str, object]:
    return {
        "path": file.path,
        "steps": [_step(step, file) for step in file.steps],
        "warnings": [_where(notice.mark.place, file) | {"message": notice.message} for notice in file.warnings],
        **({"error": file.error} if file.error else {}),
    }


def _step(step: Step, file: CheckedFile) -> dict[str, object]:
    return _where(step.place, file) | {
        "end_line": step.end_line,
        "verdict": step.verdict.value,
        "message": step.message,
        "counterexample": None if step.counterexample is None else dict(step.counterexample),
        "suggestion": step.suggestion,
    }


def _where(place: Place, file: CheckedFile) -> dict[str, object]:
    r"""A place has a path of its own only in a file that came in by \input."""
    return {
        **({"path": place.path} if place.path != file.path else {}),
        **({"cell": place.cell} if place.cell else {}),
        "line": place.line,
        "column": place.column,
    }
