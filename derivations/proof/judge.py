"""The one judge. Nothing else makes a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from sympy import Basic

from derivations.logic.proving import is_proved
from derivations.numeric.evaluate.arithmetic import Undecided, Undefined
from derivations.numeric.evaluate.frame import Budget
from derivations.numeric.evaluate.wording import Readable, spelt
from derivations.numeric.sample.refutation import Refuted
from derivations.numeric.sample.trial import Trial
from derivations.terms.claim import Claim
from derivations.terms.context import Context


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    GIVEN = "given"
    WRONG = "wrong"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Judgement:
    """A counterexample holds values by name (``K``, ``N_1``), and those of the ``left side`` and ``right side``."""

    verdict: Verdict
    message: str = ""
    counterexample: Mapping[str, Readable] | None = None

    @property
    def verified(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)


def given() -> Judgement:
    """For a definition, an assumption or a named theorem."""
    return Judgement(Verdict.GIVEN)


def unchecked(why: str) -> Judgement:
    return Judgement(Verdict.UNCHECKED, why)


def judge(claim: Claim, context: Context, budget: Budget | None = None) -> Judgement:
    """Tests the claim at seeded points and, if it survives, tries to prove it. A new budget shows what that cost."""
    try:
        trial = Trial(claim, context, budget)
        count = trial.run()
    except Refuted as refuted:
        return Judgement(Verdict.WRONG, str(refuted), refuted.counterexample)
    except Undecided as obstacle:
        return unchecked(str(obstacle))
    except Undefined as obstacle:
        return unchecked(f"too few points could be tested, because of {obstacle}")
    except (RecursionError, OverflowError):
        return unchecked("it is too large or too deeply nested to evaluate")
    needed = [spelt(c) for c in trial.sampler.survey.conditions if c.is_Equality and _needs(claim, context, c)]
    using = f", using {' and '.join(needed)}" if needed else ""
    if trial.is_exact:
        return Judgement(Verdict.PROVED, "holds in exact arithmetic")
    if is_proved(claim, trial.context):
        return Judgement(Verdict.PROVED, f"follows by algebra{using}")
    return Judgement(Verdict.TESTED, (f"holds at {count} points" if count > 1 else "holds numerically") + using)


def _needs(claim: Claim, context: Context, constraint: Basic) -> bool:
    """Whether the claim fails without this constraint."""
    try:
        Trial(claim, replace(context, conditions=tuple(c for c in context.conditions if c != constraint))).run(most=1)
    except Refuted:
        return True
    except (Undefined, OverflowError):
        pass
    return False
