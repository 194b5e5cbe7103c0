"""Judges a relation under each interpretation that the page allows."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Ge, Gt, Indexed, Integral, Le, Lt
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.interpretations import is_accidental, other_interpretations, repeats
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.one_entry import with_one_entry_varying
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.interpret.setting_up import Draft, comes_to_the_same, drafted
from derivations.checking.interpret.side_conditions import is_decimal, is_rounding, narrowed, unspoken
from derivations.checking.interpret.work import Work
from derivations.checking.page.conventions import CONVENTIONS, PARAMETERS
from derivations.checking.page.heads import are_alike, is_constant, is_variable, names_in
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.rounding import judged_to_its_digits
from derivations.checking.page.symbol_table import SymbolTable
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.proof.judge import Judgement, Verdict, given, unchecked
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.domain import POSITIVE
from derivations.terms.matrices import shape_of, spelt_shape
from derivations.terms.nodes import SimplexIntegral, Term
from derivations.terms.written import Bracket

RELATIONS = {Sign.LESS: Lt, Sign.AT_MOST: Le, Sign.GREATER: Gt, Sign.AT_LEAST: Ge}

_MOST_PRECEDENTS = 6
_NEARBY = 6  # statements before an inequality, among which its conditions are looked for


class Answer(Struct, frozen=True):
    """``obligation`` is what the judgement is about; there is none if that could not be set up.

    ``fallback`` replaces a refutation unless a small slip explains that.
    """

    judgement: Judgement
    obligation: ProofObligation | None = None
    fallback: Judgement | None = None

    @property
    def refuted_in(self) -> ProofObligation | None:
        return self.obligation if self.judgement.verdict is Verdict.WRONG else None


class StepChecker(Struct, frozen=True):
    """``precedents`` held by the customary conventions of their families. ``worked_out`` are evaluated integrals."""

    page: PageContext
    work: Work = field(default_factory=Work)
    precedents: tuple[tuple[Question, frozenset[str]], ...] = ()
    worked_out: frozenset[Operand] = frozenset()
    slip: Statement | None = None  # the last one with a wrong step

    @property
    def table(self) -> SymbolTable:
        return self.page.table

    def after(self, question: Question, verified: ProofObligation) -> "StepChecker":
        """The checker for the next step, which knows how this one was meant."""
        expansion, view, checker = verified.expansion, verified.expansion.view, self
        if expansion.ambiguities & CONVENTIONS and not view.readings & CONVENTIONS:
            precedents = (*self.precedents, (question, frozenset(expansion.families)))
            checker = replace(checker, precedents=precedents[-_MOST_PRECEDENTS:])
        if isinstance(question.left, Operand) and question.sides[0].has(Integral, SimplexIntegral):
            checker = replace(checker, worked_out=self.worked_out | {question.left})
        if (readings := view.readings - CONVENTIONS) and isinstance(question.right, Operand):
            settled = {} if view.spared is question.right else {question.right: readings}
            checker = replace(checker, page=replace(self.page, readings={**self.page.readings, **settled}))
        return checker

    def answer(self, question: Question) -> Answer:
        """Gamma(a, b) may take a rate or a scale, so its mean may be a/b or ab.

        A step is refuted only if it fails under each interpretation, and no usual side condition would make it hold.
        """
        first = self.attempt(question, Interpretation())
        if first.judgement.verified or first.obligation is None:
            return first
        best, tried = first, [first.obligation]
        has_values = first.judgement.reason != "judge.too_few_points"
        for view, note in other_interpretations(question, first.obligation, self.worked_out, has_values):
            other = self.attempt(question, view, tried)
            if other.obligation and other.judgement.verified and self._is_open(question, other.obligation):
                judgement = noted(other.judgement, note or _values_used(other.obligation))
                if not (first.refuted_in and is_accidental(question, other.obligation)):
                    return replace(other, judgement=judgement)
                best = replace(first, fallback=given() if repeats(question, view.preferred) else judgement)
            elif other.refuted_in and _explains_better(other.refuted_in, best):
                best = other
        if question.sign not in RELATIONS and (narrower := self._with_inequalities(question, first.obligation)):
            return narrower
        if best.judgement.verdict is Verdict.UNCHECKED and not any(first.obligation.opaque):
            best = self._with_positive_variables(question, first.obligation) or best
        return self._unless_conditional(question, best)

    def attempt(self, question: Question, view: Interpretation, tried: list[ProofObligation] | None = None) -> Answer:
        """The answer under one interpretation, unless that comes to the same as one already tried."""
        if any(comes_to_the_same(other, view) for other in tried or ()):
            return Answer(unchecked(""))
        try:
            obligation = self.obligation(question, view)
        except OutOfReachError as obstacle:
            return Answer(unchecked(obstacle.args[0]))
        if tried is None:
            return self._without_custom(question, obligation) or Answer(self.judged(question, obligation), obligation)
        if any(obligation.is_same_as(other) for other in tried):
            return Answer(unchecked(""))
        tried.append(obligation)
        # Most second attempts fail, and what fails with a guess fails without it.
        answer = Answer(self.judged(question, obligation), obligation)
        return (self._without_custom(question, obligation) if answer.judgement.verified else None) or answer

    def obligation(self, question: Question, view: Interpretation, independent: bool = False) -> ProofObligation:
        return self.draft(question, view, independent)[1]()

    def draft(self, question: Question, view: Interpretation, independent: bool = False) -> Draft:
        expansion = Expansion(self.page, question.at, view, question.sign is Sign.PROPORTIONAL, question.varying)
        expansion.assumptions.update(question.assumptions)
        if view.undefined:
            expansion.guess(words("guess.fixed"))
        written = [expansion.read(s) if isinstance(s, Operand) else s for s in (question.left, question.right)]
        sides, completed = drafted(written, expansion, (), independent, question.sign in RELATIONS)
        if not (entries := [v for v in question.varying if isinstance(v, Indexed)]):
            return sides, completed
        obligation = reduce(with_one_entry_varying, entries, completed())
        return obligation.sides, lambda: obligation

    def is_undefined(self, question: Question) -> bool:
        """Whether the left side is a call or a term for which the page has no formula."""
        expansion = Expansion(self.page, question.at, Interpretation())
        with suppress(OutOfReachError):
            left = expansion.read(question.left) if isinstance(question.left, Operand) else question.left
            return isinstance(expansion(left), Term | AppliedUndef)
        return False

    def obligation_if_any(self, question: Question, view: Interpretation) -> ProofObligation | None:
        with suppress(OutOfReachError):
            return self.obligation(question, view)
        return None

    def judged(
        self, question: Question, obligation: ProofObligation, is_brief: bool = False, may_prove: bool = True
    ) -> Judgement:
        claim, context = obligation.claim(question), obligation.context
        if not are_alike(claim.left, claim.right):
            left, right = (spelt_shape(shape_of(side)) for side in claim.parts)
            return unchecked(words("matrix_step.shapes", left=left, right=right))
        if question.sign in RELATIONS:
            context = context.assuming(*self._inequalities(question.at, obligation))
        if question.sign is Sign.PROPORTIONAL and not claim.variables:
            return unchecked(words("step.no_variable"))
        if (obligation.has_integral or _defines_a_kernel(question, obligation)) and (odd := obligation.unmatched):
            return unchecked(words("step.undefined", names=spelt(odd[0])))
        if by_integrands := self._by_integrands(question, obligation, is_brief):
            return by_integrands
        judge = partial(
            self.work.judge, context=context, may_prove=may_prove and obligation.is_general, is_brief=is_brief
        )
        if question.sign is Sign.ABOUT and not any(obligation.variables):
            return judged_to_its_digits(claim, context, judge)
        judgement = judge(claim)
        if judgement.verdict is Verdict.WRONG and question.sign is Sign.EQUAL and is_decimal(claim.right):
            rounded = judge(Claim(claim.left, Sign.ABOUT, claim.right))
            return noted(rounded, words("how.to_the_digits")) if rounded.verified else judgement
        return self._reservation(question, obligation) or judgement if judgement.verified else judgement

    def is_verified(self, question: Question, obligation: ProofObligation) -> bool:
        """For a variant whose verdict is not shown, so that a proof matters only where the test is not enough."""
        if question.sign in RELATIONS or obligation.has_integral:
            return self.judged(question, obligation).verified
        tested = self.judged(question, obligation, may_prove=False)
        return (self.judged(question, obligation) if tested.verdict is Verdict.UNCHECKED else tested).verified

    def _by_integrands(self, question: Question, obligation: ProofObligation, is_brief: bool) -> Judgement | None:
        """Derivatives of examples are slow to integrate, and that shows no more than equal integrands do."""
        inner = None if obligation.is_general or question.sign is not Sign.EQUAL else obligation.for_integrands
        return judgement if inner and (judgement := self.judged(question, inner, is_brief)).verified else None

    def _reservation(self, question: Question, obligation: ProofObligation) -> Judgement | None:
        """Why a step that has passed the judge's test may still be false."""
        if question.sign in RELATIONS and obligation.has_integral and not obligation.is_general:
            return unchecked(words("step.few_functions"))
        if lost := self.page.domains.lost_signs(obligation.sides[0], obligation.sides[1], question.at):
            return unchecked(words("step.side_condition", condition=words("guess.positive", name=spelt(lost[0]))))
        return None

    def _without_custom(self, question: Question, customary: ProofObligation) -> Answer | None:
        """The answer if the step holds with no guess, and under each convention that the page leaves open."""
        view = replace(customary.expansion.view, by_custom=False)
        if not customary.expansion.has_customs or view.readings & CONVENTIONS:
            return None
        others = sorted(customary.expansion.ambiguities.intersection(PARAMETERS))
        for readings in (*(view.readings | {other} for other in others), view.readings):
            obligation = self.obligation_if_any(question, replace(view, readings=readings))
            if obligation is None or not (judgement := self.judged(question, obligation, is_brief=True)).verified:
                return None
        return Answer(judgement, obligation)

    def _with_inequalities(self, question: Question, obligation: ProofObligation) -> Answer | None:
        """The answer if the step holds on its own conditions, such as "provided t < 1/s"."""
        own = self._inequalities(question.at, obligation, nearby=0)
        conditions = [
            c for c in own if names_in(c) <= frozenset.union(*obligation.variables) and c.rel_op in ("<", ">")
        ]
        narrower = replace(obligation, context=obligation.context.assuming(*conditions))
        judgement = self.judged(question, narrower) if conditions else None
        return Answer(judgement, narrower) if judgement and judgement.verified else None

    def _with_positive_variables(self, question: Question, obligation: ProofObligation) -> Answer | None:
        positive = replace(obligation, context=narrowed(obligation, POSITIVE, as_a_guess=True))
        if positive.context == obligation.context:
            return None
        judgement = self.judged(question, positive)
        return None if judgement.verdict is Verdict.UNCHECKED else Answer(judgement, positive)

    def _is_open(self, question: Question, obligation: ProofObligation) -> bool:
        """A second reading is ruled out by an earlier step that holds in the customary reading alone."""
        before, view = question.before, obligation.expansion.view
        if view.readings & CONVENTIONS:
            alike = (q for q, families in self.precedents if families == obligation.expansion.families)
            return not any(q.at.section == question.at.section and self.attempt(q, view, []).refuted_in for q in alike)
        if before is None or not view.readings or view.spared is question.left:
            return True
        spared = before.left if isinstance(before.left, Operand) else None
        views = (Interpretation(view.readings), Interpretation(view.readings, spared))
        return not self.attempt(before, Interpretation()).judgement.verified or not all(
            self.attempt(before, other, []).refuted_in for other in views
        )

    def _inequalities(self, at: Statement, obligation: ProofObligation, nearby: int = _NEARBY) -> Iterator[Basic]:
        """Those that the statement's own "if" gives, and the ones just before it in its section."""
        before = self.table.statements[max(at.position - nearby, 0) : at.position]
        for stated in (*(s for s in before if s.section == at.section), *self.table.asides[at.position]):
            sides = stated.exprs
            is_prose = (stated.host is not None or not stated.formula.is_display) and stated.reaches(at)
            if is_prose and len(sides) == len(stated.operands) == 2 and stated.signs[0].sign in RELATIONS:
                condition = RELATIONS[Sign(stated.signs[0].sign)](*sides, evaluate=False)
                if not condition.has(Term, AppliedUndef) and set(sides) != set(obligation.sides):
                    yield condition

    def _by_equations_beside(self, question: Question) -> Answer | None:
        """The answer with an equation from the words around the step put in, as in "because g′(β̂) = 0"."""
        at = question.at
        near = self.table.statements[max(at.position - 2, 0) : at.position + 4]
        in_words = (s for s in near if s.section == at.section and (s.host == at.position or not s.formula.is_display))
        for stated in (s for s in in_words if not s.is_denied and s is not at):
            if answer := self._with_equation(question, stated):
                if stated.host == at.position or stated.sentence is at.sentence:
                    return answer
                return Answer(unchecked(words("step.special_case"))) if stated.position < at.position else None
        is_carried = self.slip is not None and self.slip is not at and self._with_equation(question, self.slip)
        return Answer(unchecked(words("step.follows_a_slip"))) if is_carried else None

    def _with_equation(self, question: Question, stated: Statement) -> Answer | None:
        """Nothing, unless the step holds with the equation's last side in place of its first."""
        (left, right), old = question.sides, stated.operands[0].expr
        new = stated.equals[-1].expr if stated.equals else None
        if old is None or new is None or left == old or is_constant(old) or not left.has(old):
            return None
        if is_variable(old) and stated.sentence is not question.at.sentence and stated.host != question.at.position:
            return None  # a name's value is one of the interpretations
        left, right = (side.xreplace({old: Bracket(new)}) for side in (left, right))
        answer = self.attempt(replace(question, left=left, right=right), Interpretation())
        how = words("how.given", values=words("how.equation", left=spelt(old), right=spelt(new)))
        return Answer(noted(answer.judgement, how), answer.obligation) if answer.judgement.verified else None

    def _unless_conditional(self, question: Question, answer: Answer) -> Answer:
        if (obligation := answer.refuted_in) is None:
            return answer
        if is_rounding(obligation, answer.judgement):
            return Answer(unchecked(words("step.rounding")))
        if rewritten := self._by_equations_beside(question):
            return rewritten
        for condition, context in unspoken(obligation, question.sign in RELATIONS):
            if context != obligation.context and self.is_verified(question, replace(obligation, context=context)):
                return Answer(unchecked(words("step.side_condition", condition=condition)))
        return answer


def noted(judgement: Judgement, note: Phrase | None) -> Judgement:
    return replace(judgement, message=str(words("how.noted", how=judgement.message, note=note))) if note else judgement


def described(judgement: Judgement, how: Phrase) -> Judgement:
    """A verified judgement in other words, which still name its guesses."""
    if judgement.guesses:
        how = words("judge.guessing", how=how, guesses=tuple(judgement.guesses))
    return replace(judgement, message=str(how)) if judgement.verified else judgement


def explained(refutation: Judgement, key: str, **values: object) -> Judgement:
    """A refutation whose counterexample is the ``why`` of a phrase that says what it shows."""
    return replace(refutation, message=str(words(key, why=refutation.message, **values)))


def _defines_a_kernel(question: Question, obligation: ProofObligation) -> bool:
    """p(θ | x) ∝ θ² can be neither verified nor wrong, as long as p(θ | x) has no formula."""
    label, (left, right) = question.sides[0], obligation.opaque
    is_unknown = not right and any(found == label for found, _ in left)
    return question.sign is Sign.PROPORTIONAL and is_unknown and depends(label, *obligation.claim(question).variables)


def _explains_better(refuted: ProofObligation, best: Answer) -> bool:
    """Whether it has the page's numbers put in, or another of its formulas that has the names of the other side."""
    view, (left, right) = refuted.expansion.view, refuted.variables
    if view.with_assumptions and not view.with_constraints and not left | right:
        return True
    is_balanced = view.preferred is not None and left == right and not any(refuted.opaque)
    return is_balanced and best.obligation is not None and not best.fallback and len(set(best.obligation.variables)) > 1


def _values_used(obligation: ProofObligation) -> Phrase | None:
    facts = filter(obligation.expansion.table.is_assumed, obligation.expansion.used)
    values = tuple(words("how.equation", left=spelt(f.statement.operands[0].expr), right=spelt(f.value)) for f in facts)
    return words("how.given", values=values) if values else None
