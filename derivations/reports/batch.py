"""Checks many documents."""

from collections.abc import Iterator, Sequence
from functools import partial

from derivations.processes import in_processes, processes_for
from derivations.reports.documents import Document, Text
from derivations.reports.examining import examine
from derivations.reports.records import CheckedFile

_COST_OF_A_FILE = 100  # characters


def examine_all(documents: Sequence[Document], model: str | None, jobs: int | None) -> Iterator[CheckedFile]:
    """The results in the order of the documents."""
    processes = processes_for(len(documents), sum(map(work_in, documents)), jobs)
    return in_processes(partial(examine, model=model, jobs=jobs if processes < 2 else 1), documents, processes, _killed)


def work_in(document: Document) -> int:
    try:
        return _COST_OF_A_FILE + (len(document.text) if isinstance(document, Text) else document.stat().st_size)
    except (OSError, ValueError):
        return 0


def _killed(document: Document) -> CheckedFile:
    return CheckedFile(str(document), error="the process that checked it died, perhaps for want of memory")
