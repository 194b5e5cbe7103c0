"""The blackboard on which a derivation is written. No step gets onto it without a verdict."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from sympy import And, Basic, Expr, Piecewise, Symbol

from derivations.algebra.sums import unshadowed
from derivations.errors import OutOfReachError
from derivations.logic.deciding import is_same
from derivations.logic.quoted import Quotation, quoted
from derivations.logic.rules import Rule, by_algebra, by_integration
from derivations.logic.theorem import Theorem, assumed, chain, defined, resting_on, using, weakened
from derivations.notation import arrange, text
from derivations.numeric.evaluate.frame import WORK, Budget
from derivations.phrases import Filling, Phrase
from derivations.proof.derivation import Display, Part, Step
from derivations.proof.judge import Judge, Judgement, given, judge
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.matrices import MatrixNode
from derivations.terms.nodes import Density
from derivations.terms.parts import atoms, has


class UnverifiedStepError(OutOfReachError):
    """The judge did not confirm a step that the engine wrote, so its derivation is withheld."""


class NotApplicableError(Exception):
    """The topic has nothing to say about this model."""


Reason = Phrase | str

_BY_LINEARITY = by_integration()


class Board:
    """Sentences and steps, in order. ``context`` is what may be assumed at this point; ``focus`` the unknowns."""

    most_work = WORK  # for one step

    def __init__(
        self, context: Context, focus: Sequence[Expr], parts: list[Part] | None = None, judge: Judge = judge
    ) -> None:
        self.context, self._judge = context, judge
        self.focus = tuple(focus)
        self.parts = [] if parts is None else parts
        self._granted = context.conditions  # those that a result need not mention
        self._doubts: set[Assumption] = set()  # of every row so far
        self._last: Expr | None = None
        self._rows: list[Theorem] = []  # of the chain that is being written

    @property
    def last(self) -> Expr:
        """The right side of the last row, or the left side of a chain that has just been started."""
        return self._last

    @property
    def theorem(self) -> Theorem:
        """The chain so far, from its first left side to its last right side."""
        theorem, *rest = self._rows
        for row in rest:
            theorem = chain(theorem, row, self.context)
        return theorem

    @property
    def is_proved(self) -> bool:
        """Whether no row of the chain so far rests on a test or a guess."""
        return not any(row.doubts for row in self._rows)

    def say(self, key: str, /, **gaps: Filling) -> None:
        self.parts.append(Phrase(key, gaps))

    def start(self, left: Expr) -> None:
        """Begins a chain, which ``equals``, ``proportional`` and ``then`` go on with."""
        self._last, self._rows = self._arranged(left), []

    def resume(self, theorem: Theorem) -> None:
        """Goes on with an earlier chain after a sentence. The next row shows its left side again."""
        self._last, self._rows = self._arranged(theorem.claim.right), [theorem]

    def equals(self, right: Expr, reason: Reason, rule: Rule = by_algebra) -> None:
        """The next row of the chain, unless it would only repeat the row before."""
        if not self._repeats(right):
            self.then(Sign.EQUAL, right, reason, rule)

    def proportional(self, right: Expr, variables: Sequence[Expr], reason: Reason) -> None:
        if not self._repeats(right):
            self._write(self.judged(Claim(self.last, Sign.PROPORTIONAL, right, tuple(variables)), reason))

    def then(self, sign: Sign, right: Expr, reason: Reason, rule: Rule = by_algebra) -> None:
        self._write(self.judged(Claim(self.last, sign, right), reason, rule))

    def claim(self, left: Expr, sign: Sign, right: Expr, reason: Reason, rule: Rule = by_algebra) -> None:
        self.start(left)
        self.then(sign, right, reason, rule)

    def solves(
        self, unknown: Expr, value: Expr, zeros: Sequence[Expr], reason: Reason, sign: Sign = Sign.EQUAL
    ) -> None:
        """unknown = value, judged by whether it makes each of the expressions zero."""
        self.start(unknown)
        self._write(self.judged(Claim(unknown, sign, value, solves=tuple(zeros)), reason))

    def by(self, axiom: Theorem, reason: Reason, written: Expr | None = None) -> None:
        """Begins a chain with a statement of the model or a named theorem. An equation gives its name a meaning.

        ``written`` is shown in place of the right side, to which it must be equal: θ for p(x = 1 | θ), say.
        """
        if not axiom.is_axiom:
            raise ValueError("a row that is not stated has to be judged")
        axiom = self._restated(axiom, written)
        claim = axiom.claim
        self.start(claim.left)
        printed = replace(claim, left=self.last, right=self._arranged(claim.right, claim.left))
        # SymPy may have multiplied a number into a bracket, and the next row goes on from what is printed.
        row = axiom if is_same(claim.right, printed.right, self.context) else self._restated(axiom, printed.right)
        self._write(self._step(printed, reason, given(row)))
        if claim.sign is Sign.EQUAL:
            self.context = using(axiom, self.context)

    def recall(self, theorem: Theorem, formula: Expr | None = None, rule: Rule = _BY_LINEARITY) -> Theorem:
        """Without a row, lets an equation's name stand for its right side, or for a formula that is equal to that."""
        theorem = self._restated(theorem, formula, rule)
        self.context = using(theorem, self.context)
        return theorem

    def define_implicitly(self, left: Expr, right: Expr) -> None:
        """An equation that defines a new name in it, as P(θ < q) = 1/2 defines the median q."""
        self.start(left)
        claim = Claim(self.last, Sign.EQUAL, self._arranged(right, left))
        self._write(self._step(claim, "board.definition", given(assumed(claim, Origin.STATED, self.context))))

    def quote(self, quotation: Quotation, left: Expr, sign: Sign, right: Expr) -> None:
        """Begins a chain with a case of a well-known theorem."""
        self.by(quoted(quotation, Claim(left, sign, right), self.context), quotation.value)

    def define(self, name: Expr, body: Expr, reason: Reason) -> None:
        """A new name for a formula."""
        self.by(defined(name, body, self.context), reason)

    def keep(self, formula: Expr | None = None) -> None:
        """Lets the name that began the chain stand for the last row, or for a formula that is judged equal to that."""
        theorem = self._restated(self.theorem, formula)
        self.context = using(theorem, self.context)

    def confirm(self, claim: Claim, rule: Rule = by_algebra) -> Theorem:
        """Has a claim judged that is not worth a row. The result rests on it as on any row."""
        theorem = self._confirmed(claim, rule)[1]
        self._doubts |= theorem.doubts
        return theorem

    def rewrite(self, name: Expr, formula: Expr) -> None:
        """Lets a name stand for another form of its value, once the judge has confirmed that."""
        claim = Claim(name, Sign.EQUAL, formula)
        self.context = using(by_algebra(claim, self.context) or self.confirm(claim), self.context)

    def grant(self, *conditions: Basic) -> None:
        """Conditions that the question itself sets, and that a result therefore need not mention."""
        self._granted += conditions
        self.context = self.context.assuming(*conditions)

    def suppose_only(self, conditions: Sequence[Basic]) -> None:
        """Drops whatever else has been supposed since the board was opened."""
        self.context = replace(self.context, conditions=tuple(dict.fromkeys((*self._granted, *conditions))))

    def result(
        self,
        results: Mapping[Expr, Expr],
        sign: Sign = Sign.EQUAL,
        variables: Sequence[Expr] = (),
        provided: Sequence[Basic] = (),
    ) -> None:
        """The box. It is as strong as the weakest row before it, and is judged under no unstated condition."""
        context, steps = self.context, []
        self.suppose_only(provided)
        for left, right in results.items():
            shown = Piecewise((right, And(*provided, evaluate=False)), evaluate=False) if provided else right
            step = self.judged(Claim(left, sign, shown, tuple(variables)), "board.result", self._with_doubts)
            assert step.judgement.theorem is not None
            context = resting_on(step.judgement.theorem, context)
            steps.append(step)
        self.context = context
        self.parts.append(Display(tuple(steps), is_result=True))

    def judged(self, claim: Claim, reason: Reason, rule: Rule = by_algebra) -> Step:
        """The claim as it will be printed, with the judge's confirmation."""
        left = claim.left if claim.left is self._last else self._arranged(claim.left)
        printed = replace(claim, left=left, right=self._arranged(claim.right, claim.left))
        return self._step(printed, reason, self._confirmed(printed, rule)[0])

    def _confirmed(self, claim: Claim, rule: Rule = by_algebra) -> tuple[Judgement, Theorem]:
        judgement = self._judge(claim, self.context, Budget(self.most_work), rule)
        if judgement.theorem is None:
            step = f"{text(claim.left)} {claim.sign} {text(claim.right)}"
            why = Phrase("board.unverified", {"step": step, "verdict": judgement.verdict, "why": judgement.message})
            raise UnverifiedStepError(why)
        return judgement, judgement.theorem

    def _restated(self, theorem: Theorem, formula: Expr | None, rule: Rule = _BY_LINEARITY) -> Theorem:
        if formula is None or formula == theorem.claim.right:
            return theorem
        link = Claim(theorem.claim.right, Sign.EQUAL, formula)
        return chain(theorem, rule(link, self.context) or self._confirmed(link, rule)[1], self.context)

    def _with_doubts(self, claim: Claim, context: Context) -> Theorem | None:
        theorem = by_algebra(claim, context)
        return theorem and weakened(theorem, self._doubts, context)

    def _repeats(self, right: Expr) -> bool:
        sides = self._arranged(right, self.last), self.last
        # Typesetting is slow, and most rows differ in their very letters. Some nodes do not show all of theirs.
        first, second = ({symbol.name for symbol in atoms(side, Symbol)} for side in sides)
        may_be_alike = first == second or any(has(side, MatrixNode, Density) for side in sides)
        return may_be_alike and text(sides[0]) == text(sides[1])

    def _arranged(self, expr: Expr, *neighbours: Expr) -> Expr:
        return arrange(unshadowed(expr, *neighbours), self.focus)

    def _step(self, claim: Claim, reason: Reason, judgement: Judgement) -> Step:
        phrase = reason if isinstance(reason, Phrase) else Phrase(reason)
        return Step(claim, phrase, judgement, self.context, bool(self._rows) and claim.left == self._last)

    def _write(self, step: Step) -> None:
        display = self.parts[-1] if self.parts else None
        if isinstance(display, Display) and not display.is_result:
            self.parts[-1] = Display((*display.steps, step))
        else:
            self.parts.append(Display((replace(step, continues=False),)))
        assert step.judgement.theorem is not None
        self._last = step.claim.right
        self._rows.append(step.judgement.theorem)
        self._doubts |= step.judgement.theorem.doubts
