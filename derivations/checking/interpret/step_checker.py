"""Whether a relation holds in some way of understanding it that the page leaves open."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from sympy import Basic, Expr, Ge, Gt, Integral, Le, Lt, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.expansion import Expansion, Interpretation
from derivations.checking.interpret.obligation import ProofObligation, set_up
from derivations.checking.interpret.side_conditions import is_decimal, is_rounding, narrowed, unspoken
from derivations.checking.page.domains import Domains
from derivations.checking.page.heads import is_constant, is_variable, names_in
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.rounding import judged_to_its_digits
from derivations.checking.page.symbol_table import Fact, Standing, SymbolTable
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.numeric.evaluate.frame import Budget
from derivations.proof.judge import Judgement, Verdict, given, judge, unchecked
from derivations.reading.names.vocabulary import Ambiguity
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE
from derivations.terms.nodes import Partial, SimplexIntegral, Term

RELATIONS = {Sign.LESS: Lt, Sign.AT_MOST: Le, Sign.GREATER: Gt, Sign.AT_LEAST: Ge}

_MOST_RIVAL_DEFINITIONS = 8
_MOST_PRECEDENTS = 6
_WORK_FOR_A_STEP = 12_000_000  # in the judge's operations
_WORK_OF_SETTING_UP = 40_000
_ORDINARY_WORK = 200_000  # what a judgement may always take
_COSTLY_WORK_FOR_A_PAGE = 120_000_000  # what all judgements together may take beyond that
_EARNED_BY_A_CHEAP_STEP = 1_000_000
# A writer keeps to one convention, but may leave out brackets on one side and not on the other.
_CONVENTIONS = (Ambiguity.OTHER_PARAMETER, Ambiguity.PRECISION, Ambiguity.BINARY_LOGARITHM, Ambiguity.DECIMAL_LOGARITHM)


@dataclass(frozen=True)
class Question:
    """left sign right, at a statement. A side is an operand of the page, or an expression made from one.

    ``before`` is the relation that leads up to the left side, if that was verified. ``known`` are names that the left
    side depends on without showing them.
    """

    left: Operand | Expr
    sign: Sign
    right: Operand | Expr
    at: Statement
    varying: tuple[Expr, ...] = ()
    before: "Question | None" = None
    known: frozenset[str] = frozenset()

    @property
    def sides(self) -> tuple[Expr, Expr]:
        left, right = (side.expr if isinstance(side, Operand) else side for side in (self.left, self.right))
        return left, right


@dataclass(frozen=True)
class Answer:
    """``obligation`` is the understanding that the judgement is about; there is none if that could not be set up.

    ``fallback`` replaces a refutation unless a small slip explains that.
    """

    judgement: Judgement
    obligation: ProofObligation | None = None
    fallback: Judgement | None = None

    @property
    def refuted_in(self) -> ProofObligation | None:
        return self.obligation if self.judgement.verdict is Verdict.WRONG else None


@dataclass
class StepChecker:
    table: SymbolTable
    domains: Domains
    # The steps that held by the customary conventions, and the families in them.
    _precedents: list[tuple[Question, set[str]]] = field(default_factory=list)
    _habits: set[Ambiguity] = field(default_factory=set)  # the second readings that this writer has been seen to mean
    _worked_out: set[Operand] = field(default_factory=set)  # the integrals that a verified step has evaluated
    _work_left: int = _WORK_FOR_A_STEP
    _costly_work_left: int = _COSTLY_WORK_FOR_A_PAGE

    def begin_step(self) -> None:
        self._work_left = _WORK_FOR_A_STEP

    def judge(self, claim: Claim, context: Context) -> Judgement:
        """The judge's verdict. Raises ``OutOfReachError`` once the step has had its share of work."""
        if self._work_left <= 0:
            raise OutOfReachError("it takes too much work to decide")
        budget = Budget() if self._costly_work_left > 0 else Budget(_ORDINARY_WORK)
        judgement = judge(claim, context, budget)
        excess = min(budget.spent, budget.most) - _ORDINARY_WORK
        if excess > 0:
            self._costly_work_left -= excess
        elif judgement.verified:
            # A long book has many costly steps, but also many cheap ones between them.
            self._costly_work_left = min(self._costly_work_left + _EARNED_BY_A_CHEAP_STEP, _COSTLY_WORK_FOR_A_PAGE)
        self._work_left -= budget.spent + _WORK_OF_SETTING_UP
        return judgement

    def answer(self, question: Question) -> Answer:
        """Verified if it holds in any open view. Refuted if it fails in all, and no usual unspoken condition helps."""
        first = self.attempt(question, Interpretation())
        if (
            first.judgement.verified
            and first.obligation
            and first.obligation.expansion.doubts.intersection(_CONVENTIONS)
        ):
            self._precedents.append((question, first.obligation.expansion.families))
        if first.judgement.verified and question.sign is Sign.EQUAL and isinstance(question.left, Operand):
            self._worked_out.update([question.left] if question.sides[0].has(Integral, SimplexIntegral) else [])
        if first.judgement.verified or first.obligation is None:
            return first
        best, tried = first, [first.obligation]
        for view, note in self._views(question, first.obligation):
            other = self.attempt(question, view, tried)
            if other.obligation is None:
                continue
            if other.judgement.verified and self._is_open(question, other.obligation):
                judgement = noted(other.judgement, note or _assumptions(other.obligation))
                if not (first.refuted_in and _is_by_accident(question, other.obligation)):
                    if isinstance(question.right, Operand) and view.spared is not question.right:
                        question.right.settled |= view.rivals.difference(_CONVENTIONS)
                        self._habits |= question.right.settled
                    return replace(other, judgement=judgement)
                best = replace(first, fallback=given() if _repeats(question, view.preferred) else judgement)
            elif (
                other.refuted_in
                and view.with_assumptions
                and not view.with_constraints
                and not any(other.obligation.variables)
            ):
                # With the page's numbers put in, a failure is a matter of arithmetic.
                best = other
            elif (
                other.refuted_in and view.with_independence and first.obligation.opaque != other.obligation.opaque
            ) or (other.refuted_in and view.preferred and _is_closer(other.obligation, best)):
                best = other
        if best.judgement.verdict is Verdict.UNCHECKED and not any(first.obligation.opaque):
            positive = replace(first.obligation, context=narrowed(first.obligation, POSITIVE))
            retried = (
                self.judged(question, positive) if positive.context != first.obligation.context else best.judgement
            )
            best = best if retried.verdict is Verdict.UNCHECKED else Answer(retried, positive)
        return self._unless_excused(question, best)

    def attempt(self, question: Question, view: Interpretation, tried: list[ProofObligation] | None = None) -> Answer:
        """The answer in one view, unless that comes to the same as one of the settings already tried."""
        try:
            obligation = self.obligation(question, view)
        except OutOfReachError as obstacle:
            return Answer(unchecked(str(obstacle)))
        if tried is not None:
            if any((obligation.sides, obligation.context) == (other.sides, other.context) for other in tried):
                return Answer(unchecked("it was tried before"))
            tried.append(obligation)
        return Answer(self.judged(question, obligation), obligation)

    def obligation(self, question: Question, view: Interpretation, independent: bool = False) -> ProofObligation:
        expansion = Expansion(self.table, self.domains, question.at, view, question.sign is Sign.PROPORTIONAL)
        sides = [expansion.read(s) if isinstance(s, Operand) else s for s in (question.left, question.right)]
        return set_up(sides, expansion, question.varying, independent=independent)

    def judged(self, question: Question, obligation: ProofObligation) -> Judgement:
        (left, right), context = obligation.sides, obligation.context
        if question.sign in RELATIONS:
            context = context.assuming(*self._inequalities(question.at, obligation))
        claim = claim_of(question, obligation)
        if question.sign is Sign.PROPORTIONAL and not claim.variables:
            return unchecked("neither side shows the variable in which they are proportional")
        if obligation.has_integral and (odd := obligation.unmatched):
            return unchecked(f"it depends on what {spelt(odd[0])} means, which the page does not define")
        if question.sign is Sign.ABOUT and not any(obligation.variables):
            return judged_to_its_digits(claim, partial(self.judge, context=context))
        judgement = self.judge(claim, context)
        if judgement.verdict is Verdict.WRONG and question.sign is Sign.EQUAL and is_decimal(right):
            rounded = self.judge(Claim(left, Sign.ABOUT, right), context)
            return noted(rounded, "to the digits shown") if rounded.verified else judgement
        return judgement

    def _views(self, question: Question, first: ProofObligation) -> Iterator[tuple[Interpretation, str]]:
        expansion = first.expansion
        labels = Tuple(*question.sides).atoms(Term)
        if question.at.speaks_of_independence and labels and all(label.operator != "Cov" for label in labels):
            yield Interpretation(with_independence=True), "by independence"
        if any(isinstance(fact.head.name, Term) for fact in expansion.used):
            yield Interpretation(with_terms=False), "by the rules of probability"
        shared = frozenset.intersection(*map(names_in, question.sides))
        yield Interpretation(with_assumptions=True, unassumed=shared), ""
        yield Interpretation(with_assumptions=True), ""
        yield Interpretation(with_constraints=True), ""
        yield Interpretation(with_constraints=True, with_assumptions=True), ""
        operands = [side for side in (question.left, question.right) if isinstance(side, Operand)]
        for rival in sorted(expansion.doubts):
            for spared in [None] if rival in _CONVENTIONS else [None, *operands]:
                yield Interpretation(frozenset({rival}), spared), f"if {rival.value}"
        reaches = frozenset(expansion.doubts.difference(_CONVENTIONS))
        if len(reaches) > 1:
            yield Interpretation(reaches), "if " + " and ".join(rival.value for rival in sorted(reaches))
        habits = reaches & self._habits
        rivals = [other for others in expansion.used.values() for other in others[:4]]
        rivals = [fact for fact in rivals if fact.body not in self._worked_out]
        for fact in rivals[:_MOST_RIVAL_DEFINITIONS]:
            for read in dict.fromkeys((frozenset(), habits)):
                yield (
                    Interpretation(read, preferred=fact),
                    f"by another of the page's formulas for {spelt(fact.head.name)}",
                )
        if Tuple(*first.sides).has(Partial):
            yield Interpretation(undefined=names_in(question.sides[1])), "with the names on the right held fixed"
        elif not Tuple(*first.sides).has(Integral):
            yield Interpretation(with_symbols=False), ""
            yield Interpretation(with_symbols=False, with_constraints=True), ""

    def _is_open(self, question: Question, obligation: ProofObligation) -> bool:
        """A second reading is ruled out by an earlier step that holds in the customary reading alone."""
        before, view = question.before, obligation.expansion.view
        if view.rivals.intersection(_CONVENTIONS):
            alike = (
                q for q, families in self._precedents[-_MOST_PRECEDENTS:] if families == obligation.expansion.families
            )
            return not any(q.at.section == question.at.section and self.attempt(q, view).refuted_in for q in alike)
        if before is None or not view.rivals or view.spared is question.left:
            return True
        spared = before.left if isinstance(before.left, Operand) else None
        views = (Interpretation(view.rivals), Interpretation(view.rivals, spared))
        return not self.attempt(before, Interpretation()).judgement.verified or not all(
            self.attempt(before, other).refuted_in for other in views
        )

    def _inequalities(self, at: Statement, obligation: ProofObligation) -> Iterator[Basic]:
        """Those that the statement's own "if" gives, and the ones just before it in its section."""
        nearby = [s for s in self.table.statements[max(at.position - 6, 0) : at.position] if s.section == at.section]
        for stated in (*nearby, *self.table.asides[at.position]):
            sides = stated.exprs
            is_prose = stated.host is not None or not stated.formula.is_display
            if is_prose and len(sides) == len(stated.operands) == 2 and stated.signs[0].sign in RELATIONS:
                condition = RELATIONS[Sign(stated.signs[0].sign)](*sides, evaluate=False)
                if not condition.has(Term, AppliedUndef) and set(sides) != set(obligation.sides):
                    yield condition

    def _unless_excused(self, question: Question, answer: Answer) -> Answer:
        if (obligation := answer.refuted_in) is None:
            return answer
        if is_rounding(obligation, answer.judgement):
            return Answer(unchecked("the sides differ only by what rounding on the way could explain"))
        for condition, context in unspoken(obligation, question.sign in RELATIONS):
            if context != obligation.context and self.judged(question, replace(obligation, context=context)).verified:
                return Answer(unchecked(f"it holds only if {condition}, which the page does not say"))
        return answer


def claim_of(question: Question, obligation: ProofObligation) -> Claim:
    everything = Tuple(*obligation.sides, *obligation.context.definitions.values())
    varying = tuple(variable for variable in question.varying if depends(everything, variable))
    return Claim(obligation.sides[0], question.sign, obligation.sides[1], varying)


def _is_by_accident(question: Question, obligation: ProofObligation) -> bool:
    """Whether a step holds for a reason that its writer did not have in mind.

    A value was not put in if both sides still have its name. A formula that was only announced proves nothing about
    a copy of itself. And a row is meant to follow from the row above it.
    """
    used, preferred = obligation.expansion.used, obligation.expansion.view.preferred
    assumed = (fact for fact in used if fact.standing is Standing.ASSUMED)
    values = (f.head.name for f in assumed if is_constant(f.value) or names_in(f.head.name) & question.at.varied)
    if any(is_variable(name) and all(depends(side, name) for side in question.sides) for name in values):
        return True
    if preferred is None:
        return False
    passed_over = (other.statement for other in used.get(preferred, ()))
    at = question.at
    is_below = any(row.formula == at.formula and row.position == at.position - 1 for row in passed_over)
    return _repeats(question, preferred) or (is_below and preferred.statement.formula != at.formula)


def _is_closer(obligation: ProofObligation, best: Answer) -> bool:
    """Whether another of the page's formulas has the names of the other side, where the likeliest one does not."""
    is_balanced = obligation.variables[0] == obligation.variables[1] and not any(obligation.opaque)
    return is_balanced and best.obligation is not None and not best.fallback and len(set(best.obligation.variables)) > 1


def _repeats(question: Question, fact: Fact | None) -> bool:
    return fact is not None and len(fact.statement.signs) == 1 and tuple(fact.statement.exprs) == question.sides


def _assumptions(obligation: ProofObligation) -> str:
    facts = [fact for fact in obligation.expansion.used if fact.standing is Standing.ASSUMED]
    stated = (f"{spelt(fact.statement.operands[0].expr)} = {spelt(fact.value)}" for fact in facts)
    return f"given {', '.join(stated)}" if facts else ""


def noted(judgement: Judgement, note: str) -> Judgement:
    return replace(judgement, message=f"{judgement.message}, {note}") if note else judgement
