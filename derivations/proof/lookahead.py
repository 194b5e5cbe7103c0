"""Has a second core test claims before this one comes to them.

The test of a claim depends on nothing but the claim, its context and its budget. So a report on the very same three is
what this process would have found, and any other is never used.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from derivations.logic.rules import Rule, by_algebra
from derivations.numeric.evaluate.frame import Budget
from derivations.processes import Fork
from derivations.proof.fingerprint import fingerprint
from derivations.proof.judge import Judge, Judgement, Report, judge, recalled
from derivations.terms.claim import Claim
from derivations.terms.context import Context

_Keyed = tuple[bytes, Report]


@contextmanager
def looking_ahead(later_work: Callable[[Judge], object]) -> Iterator[Judge]:
    """A judge that has the reports of a fork, in which the later work is done for their sake alone."""
    with closing(Fork[_Keyed](lambda send: later_work(partial(_reporting, send)))) as fork:
        yield partial(_recalling, fork, {})


def _key(claim: Claim, context: Context, budget: Budget, rule: Rule) -> bytes:
    """The rule is ``by_algebra``, or one that proves nothing."""
    return fingerprint((claim, context, budget.spent, budget.most, rule is by_algebra))


def _reporting(send: Callable[[_Keyed], None], claim: Claim, context: Context, budget: Budget, rule: Rule) -> Judgement:
    key = _key(claim, context, budget, rule)
    judgement = judge(claim, context, budget, rule)
    send((key, Report.of(judgement, budget)))
    return judgement


def _recalling(
    fork: Fork[_Keyed], reports: dict[bytes, Report], claim: Claim, context: Context, budget: Budget, rule: Rule
) -> Judgement:
    reports.update(fork.received())
    if found := reports.get(_key(claim, context, budget, rule)):
        return recalled(found, claim, context, budget, rule)
    return judge(claim, context, budget, rule)
