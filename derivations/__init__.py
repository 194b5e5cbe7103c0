"""Step-by-step statistical derivations, with every step checked."""

from importlib import import_module
from typing import TYPE_CHECKING

from derivations.errors import InputError, OutOfReachError

if TYPE_CHECKING:
    from derivations.exams.building import exam
    from derivations.exams.grading.grading import grade
    from derivations.reports.report import check
    from derivations.teaching.notes.building import notes
    from derivations.teaching.notes.concept import concept
    from derivations.teaching.notes.solving import solve

__all__ = ["InputError", "OutOfReachError", "check", "concept", "exam", "grade", "notes", "solve"]

# Loaded on first use, because SymPy is slow to import and `derive --help` does not need it.
_HOMES = {
    "check": "derivations.reports.report",
    "concept": "derivations.teaching.notes.concept",
    "exam": "derivations.exams.building",
    "grade": "derivations.exams.grading.grading",
    "notes": "derivations.teaching.notes.building",
    "solve": "derivations.teaching.notes.solving",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
