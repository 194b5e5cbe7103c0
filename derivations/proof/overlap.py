"""Lets a derivation go on from a row that has a proof, while a second core tests that row.

The test of a proof nearly always agrees. If one does not, all is derived again, with each row tested in its turn. So
the result is always that of one core.
"""

import os
import signal
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from derivations.logic.rules import Rule
from derivations.numeric.evaluate.frame import Budget
from derivations.processes import may_fork
from derivations.proof.judge import Judge, Judgement, foreseen, judge
from derivations.terms.claim import Claim
from derivations.terms.context import Context

_Result = TypeVar("_Result")

_WORTH_A_FORK = 12  # rows


def overlapped(derive: Callable[[Judge], _Result], jobs: int | None) -> _Result:
    """What ``derive(judge)`` gives. ``jobs`` is the most processes, or None for every core."""
    if may_fork(jobs):
        with closing(_Backlog()) as backlog:
            try:
                result = derive(backlog.judge)
            except Exception:
                if backlog.is_confirmed():
                    raise
            else:
                if backlog.is_confirmed():
                    return result
    return derive(judge)


class _Backlog:
    """The verdicts that have been foreseen. A fork has their claims already, and answers with its exit status."""

    def __init__(self) -> None:
        self._waiting: list[Callable[[], bool]] = []
        self._child = 0
        self._is_open = self._has_held = True

    def judge(self, claim: Claim, context: Context, budget: Budget, rule: Rule) -> Judgement:
        if not (self._is_open and self._has_held):
            return judge(claim, context, budget, rule)
        expected, settled = foreseen(claim, context, rule)
        if expected is None:
            return judge(claim, context, budget, settled)
        self._waiting.append(lambda: _are_alike(judge(claim, context, budget, settled), expected))
        if len(self._waiting) >= _WORTH_A_FORK and self._has_ended(os.WNOHANG):
            self._hand_over()
        return expected

    def is_confirmed(self) -> bool:
        return self._has_held and self._waiting_hold() and self._has_ended(0) and self._has_held

    def close(self) -> None:
        self._is_open = False
        if self._child:
            with suppress(ProcessLookupError):
                os.kill(self._child, signal.SIGKILL)
            self._has_ended(0)

    def _hand_over(self) -> None:
        with suppress(OSError):  # the system has no room for a process, so the rows wait for this one
            self._child = os.fork()
            if not self._child:
                status = 1
                try:
                    status = int(not self._waiting_hold())
                finally:
                    os._exit(status)
            self._waiting = []

    def _waiting_hold(self) -> bool:
        return all(holds() for holds in self._waiting)

    def _has_ended(self, options: int) -> bool:
        """Whether no child is at work. One that was killed, or whose status is lost, has confirmed nothing."""
        if self._child:
            try:
                ended, status = os.waitpid(self._child, options)
            except ChildProcessError:
                ended, status = self._child, 1
            if ended:
                self._child, self._has_held = 0, self._has_held and status == 0
        return not self._child


def _are_alike(first: Judgement, second: Judgement) -> bool:
    return first == second and first.theorem == second.theorem
