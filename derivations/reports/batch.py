"""Checks many documents, in several processes when that is quicker."""

import multiprocessing
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from itertools import repeat

from derivations.reports.documents import Document, Text
from derivations.reports.examining import examine
from derivations.reports.records import CheckedFile

# Work is estimated in characters. A new process must import SymPy, which takes about as long as checking this many.
_WORTH_A_SPAWN = 8_000
_WORTH_A_FORK = 2_000  # a fork has the imports already, and only its caches to fill
_COST_OF_A_FILE = 100
_MOST_PROCESSES = 61  # the limit on Windows


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def examine_all(documents: Sequence[Document], model: str | None, jobs: int) -> Iterator[CheckedFile]:
    """The results in the order of the documents."""
    processes = min(jobs, len(documents), sum(map(_work, documents)) // _worth_a_process(), _MOST_PROCESSES)
    if processes < 2:
        yield from map(examine, documents, repeat(model))
        return
    waiting = deque(documents)
    while waiting:
        with suppress(BrokenExecutor):
            for checked in _pooled(list(waiting), model, processes):
                waiting.popleft()
                yield checked
        if waiting:
            yield _alone(waiting.popleft(), model)


def _worth_a_process() -> int:
    # The first of all the methods is the default. Asking for it outright would stop the caller from choosing another.
    method = multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]
    return _WORTH_A_FORK if method == "fork" else _WORTH_A_SPAWN


def _pooled(documents: Sequence[Document], model: str | None, processes: int) -> Iterator[CheckedFile]:
    with ProcessPoolExecutor(processes) as pool:
        yield from pool.map(examine, documents, repeat(model))


def _alone(document: Document, model: str | None) -> CheckedFile:
    """A process that dies takes its pool along, so the document that may have killed it gets a pool of its own."""
    try:
        (checked,) = _pooled([document], model, 1)
    except BrokenExecutor:
        return CheckedFile(str(document), error="the process that checked it died, perhaps for want of memory")
    return checked


def _work(document: Document) -> int:
    try:
        return _COST_OF_A_FILE + (len(document.text) if isinstance(document, Text) else document.stat().st_size)
    except (OSError, ValueError):
        return 0
