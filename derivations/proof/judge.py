"""The one judge. Nothing else makes a verdict."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from functools import partial

from msgspec import Struct
from msgspec.structs import force_setattr, replace
from sympy import Basic

from derivations.equality import PartlyCompared
from derivations.logic.rules import Rule, by_algebra
from derivations.logic.theorem import Theorem, assumed, weakened
from derivations.notation import spelt
from derivations.numeric.evaluate.frame import Budget
from derivations.numeric.evaluate.obstacles import NoValue, Undecided, Undefined
from derivations.numeric.sample.refutation import Readable, Refuted
from derivations.numeric.trial.trial import Trial, letting_vary
from derivations.phrases import Phrase, words
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.claim import Claim
from derivations.terms.context import Context
from derivations.terms.matrices import ShapeError
from derivations.terms.unfolding import parts_of


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    GIVEN = "given"
    WRONG = "wrong"
    UNCHECKED = "unchecked"


class Judgement(PartlyCompared, frozen=True):
    """A counterexample holds values by name (``K``, ``N_1``), and those of the ``left side`` and ``right side``.
    A matrix is a list of rows there, and a vector a list of numbers.

    ``theorem`` is what later steps may build on. For a step that was only tested, it assumes the step itself.
    """

    verdict: Verdict
    message: str = ""
    counterexample: Mapping[str, Readable] | None = None
    theorem: Theorem | None = None
    reason: str = ""  # the key of the phrase that says why it is unchecked

    incidental = ("theorem", "reason")

    def __post_init__(self) -> None:
        if self.verdict is Verdict.PROVED and (self.theorem is None or self.theorem.doubts):
            raise ValueError("only a theorem whose assumptions are all stated is proved")

    @property
    def verified(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)

    @property
    def guesses(self) -> list[str]:
        """What the step was verified under, though nobody had stated it."""
        return _guesses(self.theorem.doubts if self.theorem else ())


Judge = Callable[[Claim, Context, Budget, Rule], Judgement]


def given(theorem: Theorem | None = None) -> Judgement:
    """For a definition, an assumption or a named theorem."""
    return Judgement(Verdict.GIVEN, theorem=theorem)


def unchecked(why: str | Phrase) -> Judgement:
    return Judgement(Verdict.UNCHECKED, str(why), reason=why.key if isinstance(why, Phrase) else "")


def misshapen(why: Phrase, shapes: Mapping[str, Readable]) -> Judgement:
    """For a claim that its shapes rule out. They are its counterexample."""
    return Judgement(Verdict.WRONG, str(why), shapes)


def judge(claim: Claim, context: Context, budget: Budget | None = None, rule: Rule = by_algebra) -> Judgement:
    """Tests the claim at seeded points and, if it survives, has the rule try to prove it.

    It is proved if the theorem's assumptions are all stated, and otherwise tested. With no proof, it is tested only
    if it holds at enough informative points. A new budget shows the cost.
    """
    if context.variables and not context.are_numbers(parts_of(claim.parts, context)):
        return unchecked(words("judge.not_numbers"))
    try:
        trial = Trial(claim, context, budget)
        trial.run()
        if theorem := _proof(claim, context, rule):
            how = words("judge.by_arithmetic" if trial.test.is_exact else "judge.by_algebra")
        else:
            count = trial.confirm()
            theorem = assumed(claim, Origin.TESTED, context)
            how = words("judge.at_points", count=count) if count > 1 else words("judge.numerically")
    except Refuted as refuted:
        return Judgement(Verdict.WRONG, str(refuted), refuted.counterexample)
    except (Undecided, ShapeError) as obstacle:
        return unchecked(str(obstacle))
    except Undefined as obstacle:
        return unchecked(words("judge.too_few_points", why=str(obstacle)))
    except (RecursionError, OverflowError):
        return unchecked(words("judge.too_large"))
    if needed := [spelt(c) for c in trial.sampler.space.conditions if c.is_Equality and _needs(claim, context, c)]:
        how = words("judge.using", how=how, constraints=tuple(needed))
    return _verdict_on(theorem, how)


class Report(Struct, frozen=True):
    """A judgement without its theorem, which no other process can be given, and the work that it took."""

    verdict: Verdict
    message: str
    counterexample: Mapping[str, Readable] | None
    reason: str
    work: int

    @classmethod
    def of(cls, judgement: Judgement, budget: Budget) -> "Report":
        return cls(judgement.verdict, judgement.message, judgement.counterexample, judgement.reason, budget.spent)


def recalled(report: Report, claim: Claim, context: Context, budget: Budget, rule: Rule) -> Judgement:
    """What ``judge`` has said in another process, when it was given just these. A proof is made again."""
    budget.spent, theorem = report.work, None
    if report.verdict in (Verdict.PROVED, Verdict.TESTED):
        theorem = _proof(claim, context, rule) or assumed(claim, Origin.TESTED, context)
    return Judgement(report.verdict, report.message, report.counterexample, theorem, report.reason)


class Forecast:
    """What ``judge`` will say of a claim if it passes the test. That is no verdict until it has been confirmed."""

    def __init__(self, claim: Claim, context: Context, budget: Budget, rule: Rule) -> None:
        proof = _proof(claim, context, rule)
        self.claim, self.judgement = claim, _verdict_on(proof or assumed(claim, Origin.TESTED, context), "")
        self._judged = partial(judge, claim, context, budget, _Settled(proof))

    def outcome(self) -> str | None:
        """The judge's words if it agrees, and otherwise None."""
        found, expected = self._judged(), self.judgement
        return found.message if (found.verdict, found.theorem) == (expected.verdict, expected.theorem) else None

    def confirm(self, message: str) -> None:
        """The words tell how the test went, so the judgement has had to do without them."""
        force_setattr(self.judgement, "message", message)


class _Settled(Struct, frozen=True):
    """A rule that has been tried on a claim."""

    theorem: Theorem | None

    def __call__(self, _claim: Claim, _context: Context) -> Theorem | None:
        return self.theorem


def _proof(claim: Claim, context: Context, rule: Rule) -> Theorem | None:
    """The rule's theorem, if it has proved what it was asked to, and not merely assumed it."""
    theorem = rule(claim, letting_vary(claim, context))
    if theorem is None or theorem.claim != claim or (theorem.is_axiom and by_algebra(claim, context) is None):
        return None
    # Another rule may draw on premises, whose conditions need not hold here.
    return theorem if rule is by_algebra or isinstance(rule, _Settled) else weakened(theorem, (), context)


def _verdict_on(theorem: Theorem, how: Phrase | str) -> Judgement:
    """For a theorem whose claim has passed the numerical test."""
    if guesses := _guesses(theorem.doubts):
        how = words("judge.guessing", how=how, guesses=tuple(guesses))
    if any(doubt.origin is Origin.TESTED and doubt.claim != theorem.claim for doubt in theorem.doubts):
        how = words("judge.after_tested", how=how)
    return Judgement(Verdict.TESTED if theorem.doubts else Verdict.PROVED, str(how), theorem=theorem)


def _guesses(doubts: Iterable[Assumption]) -> list[str]:
    return sorted({_in_words(doubt.claim) for doubt in doubts if doubt.origin is Origin.GUESSED})


def _in_words(claim: Claim | Basic | Phrase) -> str:
    if isinstance(claim, Claim):
        return f"{spelt(claim.left)} {claim.sign} {spelt(claim.right)}"
    return str(claim) if isinstance(claim, Phrase) else spelt(claim)


def _needs(claim: Claim, context: Context, constraint: Basic) -> bool:
    """Whether the claim fails without this constraint."""
    try:
        Trial(claim, replace(context, conditions=tuple(c for c in context.conditions if c != constraint))).run(most=1)
    except Refuted:
        return True
    except (NoValue, OverflowError):
        pass
    return False
