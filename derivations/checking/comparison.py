"""Whether a relation holds in some way of understanding it that the page leaves open."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from sympy import Basic, Expr, Ge, Gt, Integral, Le, Lt, Tuple
from sympy.core.function import AppliedUndef

from derivations.algebra.binding import depends
from derivations.algebra.nodes import Partial, SimplexIntegral, Term
from derivations.algebra.scope import POSITIVE, Scope
from derivations.checking.domains import Domains
from derivations.checking.excuses import is_decimal, is_rounding, narrowed, unspoken
from derivations.checking.expansion import Expansion, View
from derivations.checking.heads import is_constant, is_variable, names_in
from derivations.checking.ledger import Fact, Ledger, Standing
from derivations.checking.outline import Operand, Statement
from derivations.checking.rounding import judged_to_its_digits
from derivations.checking.setting import Setting, set_up
from derivations.errors import OutOfReachError
from derivations.proof.claim import Claim, Sign
from derivations.proof.frame import Budget
from derivations.proof.judge import Judgement, Verdict, given, judge, unchecked
from derivations.proof.wording import spelt
from derivations.reading.vocabulary import Rival

RELATIONS = {Sign.LESS: Lt, Sign.AT_MOST: Le, Sign.GREATER: Gt, Sign.AT_LEAST: Ge}

_MOST_RIVAL_DEFINITIONS = 8
_MOST_PRECEDENTS = 6
_WORK_FOR_A_STEP = 12_000_000  # in the judge's operations
_WORK_OF_SETTING_UP = 40_000
_ORDINARY_WORK = 200_000  # what a judgement may always take
_COSTLY_WORK_FOR_A_PAGE = 120_000_000  # what all judgements together may take beyond that
_EARNED_BY_A_CHEAP_STEP = 1_000_000
# A writer keeps to one convention, but may leave out brackets on one side and not on the other.
_CONVENTIONS = (Rival.OTHER_PARAMETER, Rival.PRECISION, Rival.BINARY_LOGARITHM, Rival.DECIMAL_LOGARITHM)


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
    """``setting`` is the understanding that the judgement is about; there is none if that could not be set up.

    ``fallback`` replaces a refutation unless a small slip explains that.
    """

    judgement: Judgement
    setting: Setting | None = None
    fallback: Judgement | None = None

    @property
    def refuted_in(self) -> Setting | None:
        return self.setting if self.judgement.verdict is Verdict.WRONG else None


@dataclass
class Examiner:
    ledger: Ledger
    domains: Domains
    # The steps that held by the customary conventions, and the families in them.
    _precedents: list[tuple[Question, set[str]]] = field(default_factory=list)
    _habits: set[Rival] = field(default_factory=set)  # the second readings that this writer has been seen to mean
    _worked_out: set[Operand] = field(default_factory=set)  # the integrals that a verified step has evaluated
    _work_left: int = _WORK_FOR_A_STEP
    _costly_work_left: int = _COSTLY_WORK_FOR_A_PAGE

    def begin_step(self) -> None:
        self._work_left = _WORK_FOR_A_STEP

    def judge(self, claim: Claim, scope: Scope) -> Judgement:
        """The judge's verdict. Raises ``OutOfReachError`` once the step has had its share of work."""
        if self._work_left <= 0:
            raise OutOfReachError("it takes too much work to decide")
        budget = Budget() if self._costly_work_left > 0 else Budget(_ORDINARY_WORK)
        judgement = judge(claim, scope, budget)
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
        first = self.attempt(question, View())
        if first.judgement.verified and first.setting and first.setting.expansion.doubts.intersection(_CONVENTIONS):
            self._precedents.append((question, first.setting.expansion.families))
        if first.judgement.verified and question.sign is Sign.EQUAL and isinstance(question.left, Operand):
            self._worked_out.update([question.left] if question.sides[0].has(Integral, SimplexIntegral) else [])
        if first.judgement.verified or first.setting is None:
            return first
        best, tried = first, [first.setting]
        for view, note in self._views(question, first.setting):
            other = self.attempt(question, view, tried)
            if other.setting is None:
                continue
            if other.judgement.verified and self._is_open(question, other.setting):
                judgement = noted(other.judgement, note or _assumptions(other.setting))
                if not (first.refuted_in and _is_by_accident(question, other.setting)):
                    if isinstance(question.right, Operand) and view.spared is not question.right:
                        question.right.settled |= view.rivals.difference(_CONVENTIONS)
                        self._habits |= question.right.settled
                    return replace(other, judgement=judgement)
                best = replace(first, fallback=given() if _repeats(question, view.preferred) else judgement)
            elif (
                other.refuted_in
                and view.with_assumptions
                and not view.with_constraints
                and not any(other.setting.variables)
            ):
                # With the page's numbers put in, a failure is a matter of arithmetic.
                best = other
            elif (other.refuted_in and view.with_independence and first.setting.opaque != other.setting.opaque) or (
                other.refuted_in and view.preferred and _is_closer(other.setting, best)
            ):
                best = other
        if best.judgement.verdict is Verdict.UNCHECKED and not any(first.setting.opaque):
            positive = replace(first.setting, scope=narrowed(first.setting, POSITIVE))
            retried = self.judged(question, positive) if positive.scope != first.setting.scope else best.judgement
            best = best if retried.verdict is Verdict.UNCHECKED else Answer(retried, positive)
        return self._unless_excused(question, best)

    def attempt(self, question: Question, view: View, tried: list[Setting] | None = None) -> Answer:
        """The answer in one view, unless that comes to the same as one of the settings already tried."""
        try:
            setting = self.setting(question, view)
        except OutOfReachError as obstacle:
            return Answer(unchecked(str(obstacle)))
        if tried is not None:
            if any((setting.sides, setting.scope) == (other.sides, other.scope) for other in tried):
                return Answer(unchecked("it was tried before"))
            tried.append(setting)
        return Answer(self.judged(question, setting), setting)

    def setting(self, question: Question, view: View, independent: bool = False) -> Setting:
        expansion = Expansion(self.ledger, self.domains, question.at, view, question.sign is Sign.PROPORTIONAL)
        sides = [expansion.read(s) if isinstance(s, Operand) else s for s in (question.left, question.right)]
        return set_up(sides, expansion, question.varying, independent=independent)

    def judged(self, question: Question, setting: Setting) -> Judgement:
        (left, right), scope = setting.sides, setting.scope
        if question.sign in RELATIONS:
            scope = scope.assuming(*self._inequalities(question.at, setting))
        claim = claim_of(question, setting)
        if question.sign is Sign.PROPORTIONAL and not claim.variables:
            return unchecked("neither side shows the variable in which they are proportional")
        if setting.has_integral and (odd := setting.unmatched):
            return unchecked(f"it depends on what {spelt(odd[0])} means, which the page does not define")
        if question.sign is Sign.ABOUT and not any(setting.variables):
            return judged_to_its_digits(claim, partial(self.judge, scope=scope))
        judgement = self.judge(claim, scope)
        if judgement.verdict is Verdict.WRONG and question.sign is Sign.EQUAL and is_decimal(right):
            rounded = self.judge(Claim(left, Sign.ABOUT, right), scope)
            return noted(rounded, "to the digits shown") if rounded.verified else judgement
        return judgement

    def _views(self, question: Question, first: Setting) -> Iterator[tuple[View, str]]:
        expansion = first.expansion
        labels = Tuple(*question.sides).atoms(Term)
        if question.at.speaks_of_independence and labels and all(label.operator != "Cov" for label in labels):
            yield View(with_independence=True), "by independence"
        if any(isinstance(fact.head.name, Term) for fact in expansion.used):
            yield View(with_terms=False), "by the rules of probability"
        shared = frozenset.intersection(*map(names_in, question.sides))
        yield View(with_assumptions=True, unassumed=shared), ""
        yield View(with_assumptions=True), ""
        yield View(with_constraints=True), ""
        yield View(with_constraints=True, with_assumptions=True), ""
        operands = [side for side in (question.left, question.right) if isinstance(side, Operand)]
        for rival in sorted(expansion.doubts):
            for spared in [None] if rival in _CONVENTIONS else [None, *operands]:
                yield View(frozenset({rival}), spared), f"if {rival.value}"
        reaches = frozenset(expansion.doubts.difference(_CONVENTIONS))
        if len(reaches) > 1:
            yield View(reaches), "if " + " and ".join(rival.value for rival in sorted(reaches))
        habits = reaches & self._habits
        rivals = [other for others in expansion.used.values() for other in others[:4]]
        rivals = [fact for fact in rivals if fact.body not in self._worked_out]
        for fact in rivals[:_MOST_RIVAL_DEFINITIONS]:
            for read in dict.fromkeys((frozenset(), habits)):
                yield View(read, preferred=fact), f"by another of the page's formulas for {spelt(fact.head.name)}"
        if Tuple(*first.sides).has(Partial):
            yield View(undefined=names_in(question.sides[1])), "with the names on the right held fixed"
        elif not Tuple(*first.sides).has(Integral):
            yield View(with_symbols=False), ""
            yield View(with_symbols=False, with_constraints=True), ""

    def _is_open(self, question: Question, setting: Setting) -> bool:
        """A second reading is ruled out by an earlier step that holds in the customary reading alone."""
        before, view = question.before, setting.expansion.view
        if view.rivals.intersection(_CONVENTIONS):
            alike = (
                q for q, families in self._precedents[-_MOST_PRECEDENTS:] if families == setting.expansion.families
            )
            return not any(q.at.section == question.at.section and self.attempt(q, view).refuted_in for q in alike)
        if before is None or not view.rivals or view.spared is question.left:
            return True
        spared = before.left if isinstance(before.left, Operand) else None
        views = (View(view.rivals), View(view.rivals, spared))
        return not self.attempt(before, View()).judgement.verified or not all(
            self.attempt(before, other).refuted_in for other in views
        )

    def _inequalities(self, at: Statement, setting: Setting) -> Iterator[Basic]:
        """Those that the statement's own "if" gives, and the ones just before it in its section."""
        nearby = [s for s in self.ledger.statements[max(at.position - 6, 0) : at.position] if s.section == at.section]
        for stated in (*nearby, *self.ledger.asides[at.position]):
            sides = stated.exprs
            is_prose = stated.host is not None or not stated.formula.is_display
            if is_prose and len(sides) == len(stated.operands) == 2 and stated.signs[0].sign in RELATIONS:
                condition = RELATIONS[Sign(stated.signs[0].sign)](*sides, evaluate=False)
                if not condition.has(Term, AppliedUndef) and set(sides) != set(setting.sides):
                    yield condition

    def _unless_excused(self, question: Question, answer: Answer) -> Answer:
        if (setting := answer.refuted_in) is None:
            return answer
        if is_rounding(setting, answer.judgement):
            return Answer(unchecked("the sides differ only by what rounding on the way could explain"))
        for condition, scope in unspoken(setting, question.sign in RELATIONS):
            if scope != setting.scope and self.judged(question, replace(setting, scope=scope)).verified:
                return Answer(unchecked(f"it holds only if {condition}, which the page does not say"))
        return answer


def claim_of(question: Question, setting: Setting) -> Claim:
    everything = Tuple(*setting.sides, *setting.scope.definitions.values())
    varying = tuple(variable for variable in question.varying if depends(everything, variable))
    return Claim(setting.sides[0], question.sign, setting.sides[1], varying)


def _is_by_accident(question: Question, setting: Setting) -> bool:
    """Whether a step holds for a reason that its writer did not have in mind.

    A value was not put in if both sides still have its name. A formula that was only announced proves nothing about
    a copy of itself. And a row is meant to follow from the row above it.
    """
    used, preferred = setting.expansion.used, setting.expansion.view.preferred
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


def _is_closer(setting: Setting, best: Answer) -> bool:
    """Whether another of the page's formulas has the names of the other side, where the likeliest one does not."""
    is_balanced = setting.variables[0] == setting.variables[1] and not any(setting.opaque)
    return is_balanced and best.setting is not None and not best.fallback and len(set(best.setting.variables)) > 1


def _repeats(question: Question, fact: Fact | None) -> bool:
    return fact is not None and len(fact.statement.signs) == 1 and tuple(fact.statement.exprs) == question.sides


def _assumptions(setting: Setting) -> str:
    facts = [fact for fact in setting.expansion.used if fact.standing is Standing.ASSUMED]
    stated = (f"{spelt(fact.statement.operands[0].expr)} = {spelt(fact.value)}" for fact in facts)
    return f"given {', '.join(stated)}" if facts else ""


def noted(judgement: Judgement, note: str) -> Judgement:
    return replace(judgement, message=f"{judgement.message}, {note}") if note else judgement
