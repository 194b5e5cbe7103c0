"""The blackboard on which a derivation is written. No step gets onto it without a verdict."""

from collections.abc import Mapping, Sequence

from sympy import And, Basic, Expr, Piecewise

from derivations.algebra.sums import unshadowed
from derivations.errors import OutOfReachError
from derivations.notation import arrange, text
from derivations.numeric.evaluate.frame import WORK, Budget
from derivations.proof.derivation import Display, Filling, Part, Phrase, Step
from derivations.proof.judge import Judgement, given, judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context


class UnverifiedStepError(OutOfReachError):
    """The judge did not confirm a step that the engine wrote, so its derivation is withheld."""


class NotApplicableError(Exception):
    """The topic has nothing to say about this model."""


def words(key: str, /, **gaps: Filling) -> Phrase:
    return Phrase(key, gaps)


Reason = Phrase | str


class Board:
    """Sentences and steps, in order. ``context`` is what may be assumed at this point; ``focus`` the unknowns."""

    most_work = WORK  # for one step

    def __init__(self, context: Context, focus: Sequence[Expr], parts: list[Part] | None = None) -> None:
        self.context = context
        self.focus = tuple(focus)
        self.parts = [] if parts is None else parts
        self._last: Expr | None = None
        self._continues = False

    def say(self, key: str, /, **gaps: Filling) -> None:
        self.parts.append(Phrase(key, gaps))

    def start(self, left: Expr) -> None:
        """Begins a chain, which ``equals``, ``proportional`` and ``then`` go on with."""
        self._last, self._continues = self._arranged(left), False

    def equals(self, right: Expr, reason: Reason) -> None:
        """The next row of the chain, unless it would only repeat the row before."""
        if text(self._arranged(right, self.last)) != text(self.last):
            self.then(Sign.EQUAL, right, reason)

    def proportional(self, right: Expr, variables: Sequence[Expr], reason: Reason) -> None:
        if text(self._arranged(right, self.last)) != text(self.last):
            self._write(self.judged(Claim(self.last, Sign.PROPORTIONAL, right, tuple(variables)), reason))

    def then(self, sign: Sign, right: Expr, reason: Reason) -> None:
        self._write(self.judged(Claim(self.last, sign, right), reason))

    def claim(self, left: Expr, sign: Sign, right: Expr, reason: Reason) -> None:
        self.start(left)
        self.then(sign, right, reason)

    def solves(
        self, unknown: Expr, value: Expr, zeros: Sequence[Expr], reason: Reason, sign: Sign = Sign.EQUAL
    ) -> None:
        """unknown = value, judged by whether it makes each of the expressions zero."""
        self.start(unknown)
        self._write(self.judged(Claim(unknown, sign, value, solves=tuple(zeros)), reason))

    def given(self, left: Expr, sign: Sign, right: Expr, reason: Reason) -> None:
        """An assumption or a named theorem, which makes no claim to check."""
        self.start(left)
        self._write(self._step(Claim(self.last, sign, self._arranged(right, left)), reason, given()))

    def by_definition(self, right: Expr, reason: Reason) -> None:
        """A row that only spells out the notation of the row before."""
        if text(self._arranged(right, self.last)) != text(self.last):
            self._write(self._step(Claim(self.last, Sign.EQUAL, self._arranged(right, self.last)), reason, given()))

    def define(self, name: Expr, body: Expr, reason: Reason) -> None:
        self.given(name, Sign.EQUAL, body, reason)
        self.remember({name: body})

    def remember(self, definitions: Mapping[Expr, Expr]) -> None:
        """Lets names stand for what they have been defined as, or shown to equal, without another row."""
        self.context = self.context.defining(definitions)

    def result(
        self,
        results: Mapping[Expr, Expr],
        sign: Sign = Sign.EQUAL,
        variables: Sequence[Expr] = (),
        provided: Sequence[Basic] = (),
    ) -> None:
        """The box. A formula that holds only for some data stands in it with its conditions."""
        if provided:
            condition = And(*provided, evaluate=False)
            results = {left: Piecewise((right, condition), evaluate=False) for left, right in results.items()}
        claims = (Claim(left, sign, right, tuple(variables)) for left, right in results.items())
        self.parts.append(Display(tuple(self.judged(claim, "board.result") for claim in claims), is_result=True))

    def judged(self, claim: Claim, reason: Reason) -> Step:
        """The claim as it will be printed, with the judge's confirmation."""
        left, right = self._arranged(claim.left), self._arranged(claim.right, claim.left)
        printed = Claim(left, claim.sign, right, claim.variables, claim.solves)
        judgement = judge(printed, self.context, Budget(self.most_work))
        if not judgement.verified:
            step = f"{text(left)} {claim.sign} {text(right)}"
            raise UnverifiedStepError(f"the step {step} is {judgement.verdict}: {judgement.message}")
        return self._step(printed, reason, judgement)

    @property
    def last(self) -> Expr:
        """The right side of the last row, or the left side of a chain that has just been started."""
        return self._last

    def _arranged(self, expr: Expr, *neighbours: Expr) -> Expr:
        return arrange(unshadowed(expr, *neighbours), self.focus)

    def _step(self, claim: Claim, reason: Reason, judgement: Judgement) -> Step:
        phrase = reason if isinstance(reason, Phrase) else Phrase(reason)
        return Step(claim, phrase, judgement, self.context, self._continues and claim.left == self._last)

    def _write(self, step: Step) -> None:
        display = self.parts[-1] if self.parts else None
        if isinstance(display, Display) and not display.is_result:
            self.parts[-1] = Display((*display.steps, step))
        else:
            self.parts.append(Display((Step(step.claim, step.reason, step.judgement, step.context),)))
        self._last, self._continues = step.claim.right, True
