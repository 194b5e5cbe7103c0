"""Lets a derivation go on from a row that has a proof, while a second core tests that row.

The test of a proof nearly always agrees. If one does not, all is derived again, with each row tested in its turn. So
the result is always that of one core.
"""

from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from derivations.logic.rules import Rule
from derivations.numeric.evaluate.frame import Budget
from derivations.processes import Fork, may_fork
from derivations.proof.judge import Judge, Judgement, foreseen, judge
from derivations.terms.claim import Claim
from derivations.terms.context import Context

_Derived = TypeVar("_Derived")
_Result = TypeVar("_Result")

_WORTH_A_FORK = 20  # rows
_WORTH_A_LAST_FORK = 6


def overlapped(derive: Callable[[Judge], _Derived], use: Callable[[_Derived], _Result], jobs: int | None) -> _Result:
    """What ``use(derive(judge))`` gives. ``jobs`` is the most processes, or None for every core."""
    if may_fork(jobs):
        with closing(_Backlog()) as backlog:
            try:
                derived = derive(backlog.judge)
                backlog.hand_over(_WORTH_A_LAST_FORK)
                result = use(derived)
            except Exception:
                if backlog.is_confirmed():
                    raise
            else:
                if backlog.is_confirmed():
                    return result
    return use(derive(judge))


class _Backlog:
    """The verdicts that have been foreseen. A fork is given all that wait, once the one before it has agreed."""

    def __init__(self) -> None:
        self._waiting: list[Callable[[], bool]] = []
        self._fork: Fork | None = None
        self._is_open = True

    def judge(self, claim: Claim, context: Context, budget: Budget, rule: Rule) -> Judgement:
        if not self._is_open:
            return judge(claim, context, budget, rule)
        expected, settled = foreseen(claim, context, rule)
        if expected is None:
            return judge(claim, context, budget, settled)
        self._waiting.append(lambda: _are_alike(judge(claim, context, budget, settled), expected))
        self.hand_over(_WORTH_A_FORK)
        return expected

    def hand_over(self, least: int) -> None:
        if len(self._waiting) >= least and self._forks_agree(wait=False):
            self._fork, self._waiting = Fork(self._waiting_hold), []

    def is_confirmed(self) -> bool:
        return self._waiting_hold() and self._forks_agree(wait=True)

    def close(self) -> None:
        self._is_open = False
        if self._fork:
            self._fork.close()

    def _waiting_hold(self) -> bool:
        return all(holds() for holds in self._waiting)

    def _forks_agree(self, wait: bool) -> bool:
        return self._fork is None or bool(self._fork.answer(wait))


def _are_alike(first: Judgement, second: Judgement) -> bool:
    return first == second and first.theorem == second.theorem
