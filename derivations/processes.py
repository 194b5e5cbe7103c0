"""Uses further cores when that is quicker: a pool for one task on many items, or a fork for work on the side."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any, Generic, TypeVar

from derivations.phrases.language import in_this_language

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Work is estimated in characters. A new process must import SymPy, which takes about as long as checking this many.
_WORTH_A_SPAWN = 8_000
_WORTH_A_FORK = 2_000  # a fork has the imports already, and only its caches to fill
_MOST_PROCESSES = 61  # the limit on Windows
_LEAST_TURNS = 12  # for each process, so that all end at about the same time
_MOST_TOGETHER = 4  # items in one turn

_task: Callable[[Any], Any]  # of this worker, which gets it once and not with each item


def processes_for(items: int, characters: int, jobs: int | None) -> int:
    """As many as the work is worth. ``jobs`` is the most, or None for every core."""
    if min(jobs or _cores(), items) < 2:
        return 1
    import multiprocessing  # which is slow to load, and of no use in a browser

    # The first of all the methods is the default. Asking for it outright would stop the caller from choosing another.
    method = multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]
    worth = characters // (_WORTH_A_FORK if method == "fork" else _WORTH_A_SPAWN)
    return min(jobs or _cores(), items, worth, _MOST_PROCESSES)


def may_fork(jobs: int | None) -> bool:
    """Whether a second core is allowed, and a copy of this process is safe. It is not on macOS, nor among threads."""
    return sys.platform == "linux" and min(jobs or 2, _cores()) > 1 and threading.active_count() == 1


class Fork(Generic[_Item]):
    """A copy of this process, which has its formulas and caches already, and sends back what its work finds.

    One that fails in any way sends no more, so its owner must be able to do the same work.
    """

    def __init__(self, work: Callable[[Callable[[_Item], None]], object]) -> None:
        from multiprocessing import Pipe  # which is slow to load, and of no use in a browser

        self._id: int | None = None
        self._incoming, outgoing = Pipe(duplex=False)
        with outgoing, suppress(OSError):  # the system may have no room for it
            self._id = os.fork()
            if not self._id:
                try:
                    self._incoming.close()  # so that the fork ends if its owner does
                    work(outgoing.send)
                finally:
                    os._exit(0)

    def received(self, wait: bool = False) -> Iterator[_Item]:
        """What has been sent since the last call. With ``wait``, all that is still to come as well."""
        with suppress(EOFError, OSError):  # the fork has ended
            while wait or self._incoming.poll():
                yield self._incoming.recv()

    def close(self) -> None:
        self._incoming.close()
        with suppress(ChildProcessError, ProcessLookupError):  # the program may reap its children itself
            if self._id and os.waitpid(self._id, os.WNOHANG) == (0, 0):
                os.kill(self._id, signal.SIGKILL)
                os.waitpid(self._id, 0)
        self._id = None


@contextmanager
def begun(task: Callable[[], _Result]) -> Iterator[Callable[[], _Result]]:
    """The task, which a fork does while the block runs. Called after it, it has the fork's result, or starts afresh."""
    results: list[_Result] = []
    with closing(Fork[_Result](lambda send: send(task()))) as fork:
        yield lambda: results[0] if results else task()
        results += islice(fork.received(wait=True), 1)


def in_processes(
    task: Callable[[_Item], _Result], items: Sequence[_Item], processes: int, if_killed: Callable[[_Item], _Result]
) -> Iterator[_Result]:
    """The results in the order of the items."""
    if processes < 2:
        yield from map(task, items)
        return
    from concurrent.futures import BrokenExecutor

    # Neighbours, such as the chapters of one book, have formulas in common, which one process remembers.
    waiting, together = deque(items), max(1, min(len(items) // (_LEAST_TURNS * processes), _MOST_TOGETHER))
    while waiting:
        with suppress(BrokenExecutor):
            for result in _pooled(task, list(waiting), processes, together):
                waiting.popleft()
                yield result
        if waiting:
            # A process that dies takes its pool along, so the item that may have killed it gets a pool of its own.
            suspect, together = waiting.popleft(), 1
            try:
                yield from _pooled(task, [suspect], 1, 1)
            except BrokenExecutor:
                yield if_killed(suspect)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _pooled(
    task: Callable[[_Item], _Result], items: Sequence[_Item], processes: int, together: int
) -> Iterator[_Result]:
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(processes, initializer=_take_on, initargs=(in_this_language(task),)) as pool:
        yield from pool.map(_run, items, chunksize=together)


def _take_on(task: Callable[[Any], Any]) -> None:
    global _task
    _task = task


def _run(item: Any) -> Any:
    return _task(item)
