"""Lets a derivation go on from a row while a second core tests that row.

A row that the engine writes nearly always passes. If one does not, all is derived again, with each row tested in its
turn. So the result is always that of one core.
"""

from collections import deque
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from derivations.logic.rules import Rule
from derivations.numeric.evaluate.frame import Budget
from derivations.processes import Fork, may_fork
from derivations.proof.judge import Forecast, Judge, Judgement, judge
from derivations.terms.claim import Claim
from derivations.terms.context import Context

_Derived = TypeVar("_Derived")
_Result = TypeVar("_Result")

# Work is counted in tests of an equation.
_WORTH_A_FORK = 40
_WORTH_A_LAST_FORK = 8
_WORK_FOR_AN_INEQUALITY = 8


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
    """The forecasts that are not yet confirmed. Forks test them from the first on, and this process from the last."""

    def __init__(self) -> None:
        self._forecasts: deque[Forecast] = deque()
        self._fork: Fork[str | None] | None = None
        self._outstanding = 0  # answers of the fork
        self._is_open = self._has_held = True

    def judge(self, claim: Claim, context: Context, budget: Budget, rule: Rule) -> Judgement:
        if not (self._is_open and self._has_held):
            return judge(claim, context, budget, rule)
        try:
            forecast = Forecast(claim, context, budget, rule)
        except Exception:  # the test comes first in ``judge``, and may not let the rule get that far
            return judge(claim, context, budget, rule)
        self._forecasts.append(forecast)
        self.hand_over(_WORTH_A_FORK)
        return forecast.judgement

    def hand_over(self, least: int) -> None:
        """Starts a fork if there is this much work for it, and the one before has done its own."""
        self._collect()
        if self._has_held and not self._outstanding and sum(map(_work_for, self._forecasts)) >= least:
            self._end_fork()
            self._fork = Fork(self._test_all)
            self._outstanding = len(self._forecasts)

    def is_confirmed(self) -> bool:
        self._collect()
        while self._forecasts and self._has_held:
            last = self._forecasts.pop()
            self._settle(last, _outcome(last))
            self._collect()
        return self._has_held

    def close(self) -> None:
        self._is_open = False
        self._end_fork()

    def _test_all(self, send: Callable[[str | None], None]) -> None:
        for forecast in self._forecasts:
            send(_outcome(forecast))

    def _collect(self) -> None:
        for outcome in self._fork.received() if self._fork else ():
            self._outstanding -= 1
            if self._forecasts:
                self._settle(self._forecasts.popleft(), outcome)

    def _settle(self, forecast: Forecast, outcome: str | None) -> None:
        if outcome is None:
            self._has_held = False
        else:
            forecast.confirm(outcome)

    def _end_fork(self) -> None:
        if self._fork:
            self._fork.close()


def _outcome(forecast: Forecast) -> str | None:
    try:
        return forecast.outcome()
    except Exception:  # which is to be raised in its own place
        return None


def _work_for(forecast: Forecast) -> int:
    return _WORK_FOR_AN_INEQUALITY if forecast.claim.sign.is_inequality else 1
