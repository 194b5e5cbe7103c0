"""The first relation of a chain: it may define a name, restate it, be a row of an equation, or be an identity."""

from dataclasses import dataclass, field, replace

from sympy import Expr, Indexed, Integral, Limit, Sum
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import GIVEN, Evidence, Ruling, blame, undecided
from derivations.checking.interpret.expansion import Interpretation
from derivations.checking.interpret.obligation import ProofObligation
from derivations.checking.interpret.step_checker import Answer, Question, StepChecker
from derivations.checking.page.heads import Head, estimated, head_of, is_constant, is_variable, names_in, renamed
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.symbol_table import Standing
from derivations.checking.relations.equations import Solver
from derivations.checking.relations.proportion import rule_on_proportionality
from derivations.proof.judge import Verdict
from derivations.terms.claim import Sign
from derivations.terms.nodes import Density, OrderStatistic, Partial, Term
from derivations.terms.symbols import name_of


@dataclass
class Openings:
    """``_values`` holds the last thing that each left side was said to equal, by its section and its spelling.

    ``_doubted`` holds those of them that were reached through an unchecked step.
    """

    checker: StepChecker
    solver: Solver
    _values: dict[tuple[object, ...], Operand] = field(default_factory=dict)
    _doubted: set[Operand] = field(default_factory=set)

    def rule(self, question: Question) -> Ruling:
        at, (left, right) = question.at, question.sides
        head = head_of(left)
        is_row = question.sign is Sign.EQUAL and not (left.has(Partial) or right.has(Partial))
        if is_row and self.solver.is_estimate(at) and (followed := self._as_row(at, head)):
            return followed
        if head and self.is_new(head, at):
            ruling = self._definition(question, head)
            is_next_row = is_row and is_variable(head.name) and not ruling.judgement.verified
            return (is_next_row and (self._as_row(at, head) or self._as_solution(question, head))) or ruling

        answer = self.checker.answer(question)
        if answer.obligation and any(fact.standing is Standing.ASSUMED for fact in answer.obligation.expansion.used):
            for fact in self.checker.table.facts_of(at):
                fact.is_special = True
        if not answer.judgement.verified and is_row and (followed := self._as_row(at, head)):
            return followed
        if is_row and (head is None or is_variable(head.name)):
            self.solver.note_row(at)
        if answer.judgement.verified:
            return Ruling(answer.judgement)
        again = self.restated(at) if head is None and not is_constant(right) else None
        if again and again.judgement.verdict is not Verdict.UNCHECKED:
            return again
        if conflict := self._against_a_constraint(question):
            return conflict
        if self._is_condition(question, answer.obligation):
            return GIVEN
        return blame(self.checker, question, answer, self._evidence(question, head, answer))

    def restated(self, at: Statement) -> Ruling | None:
        """The ruling on the first right side against what the same left side was last said to equal."""
        earlier = self._values.get((at.section, at.operands[0].spelling))
        if earlier is None or not at.operands[0].spelling or at.operands[1].expr is None:
            return None
        question = Question(earlier, Sign.EQUAL, at.operands[1], at)
        ruling = blame(self.checker, question, self.checker.answer(question), Evidence.STRONG)
        if ruling.judgement.verified and earlier in self._doubted:
            return undecided("it agrees with an earlier line, which could not be checked")
        return ruling

    def remember(self, statement: Statement, is_doubted: bool) -> None:
        self._doubted.update(statement.equals if is_doubted else ())
        self.solver.note_derivative(statement)
        for operand in statement.equals:
            if operand.expr is not None and operand.expr != 0:
                self._values[statement.section, statement.operands[0].spelling] = operand

    def is_new(self, head: Head, at: Statement, up_to_a_constant: bool = False) -> bool:
        """Whether this section has not yet said what the name is. ℓ(θ̂) is no new name once ℓ(θ) has a formula."""
        facts = self.checker.table.definitions(head.name, at, False, up_to_a_constant)
        if not facts:
            return True
        is_at_estimate = facts[0].head.name != head.name and any(map(estimated, names_in(head.name)))
        return facts[0].statement.section != at.section and not (isinstance(head.name, AppliedUndef) and is_at_estimate)

    def _definition(self, question: Question, head: Head) -> Ruling:
        """A name's first formula in a section is checked only where something else on the page fixes the name."""
        at, right, table = question.at, question.sides[1], self.checker.table
        earlier = table.definitions(head.name, at, may_follow=False)
        is_rule = isinstance(head.name, Term) and right.has(Term)
        fullest = Interpretation(with_independence=at.speaks_of_independence)
        is_checkable = earlier or is_rule or _is_fixed(self.checker.obligation(question, fullest), head)
        answer = self.checker.answer(question) if is_checkable else None
        if answer and answer.judgement.verified:
            return Ruling(answer.judgement)
        if table.is_conditional(at) or right.has(head.name):
            return GIVEN
        evidence = Evidence.STRONG if not earlier else Evidence.WEAK
        is_another_problem = bool(earlier) and not at.section.is_beside(earlier[0].statement.section)
        may_blame = answer and (
            self._is_evaluation(question, head, answer) or not (is_variable(head.name) or is_another_problem)
        )
        ruling = blame(self.checker, question, answer, evidence) if answer and may_blame else GIVEN
        has_kernel = not self.is_new(head, at, up_to_a_constant=True) or table.by_bayes_rule(head.name, at) is not None
        if not ruling.is_wrong and has_kernel and not is_constant(right):
            # A density that is now normalised must still have its kernel.
            ruling = rule_on_proportionality(self.checker, replace(question, sign=Sign.PROPORTIONAL), False)
            if ruling.judgement.verified and isinstance(right, Density):
                return ruling
        return ruling if ruling.is_wrong else GIVEN

    def _is_evaluation(self, question: Question, head: Head, answer: Answer) -> bool:
        """Whether a display works out, for the first time, a formula whose inputs all have values in this section."""
        at, obligation = question.at, answer.refuted_in
        if (
            obligation is None
            or any(obligation.variables)
            or not at.formula.is_display
            or self.checker.table.assumption(head.name, at)
        ):
            return False
        values = [fact for fact in obligation.expansion.used if fact.standing is Standing.ASSUMED]
        return bool(values) and all(fact.statement.section == at.section for fact in values)

    def _as_row(self, at: Statement, head: Head | None) -> Ruling | None:
        followed = self.solver.follow(at)
        if followed is None:
            return None
        ruling, equation = followed
        self.solver.note_row(at, equation)
        if head and is_variable(head.name) and not estimated(name_of(head.name)):
            # It is the solution of an equation, rather than a definition.
            for fact in self.checker.table.facts_of(at):
                fact.standing = Standing.ASSUMED
        return ruling

    def _as_solution(self, question: Question, head: Head) -> Ruling | None:
        """θ̂ must be the θ that was solved for, with what has been found since put in."""
        name, at = name_of(head.name), question.at
        unknown = estimated(name)
        if unknown is None or "MAP" in name.upper() or is_constant(question.sides[1]):
            return None
        solved = self.checker.table.assumption(renamed(head.name, {name: unknown}), at)
        if solved is None or solved.statement.section != at.section or is_constant(solved.value):
            return None
        question = replace(question, left=renamed(question.sides[0], {name: unknown}))
        answer = self.checker.attempt(question, Interpretation(with_assumptions=True, with_constraints=True))
        ruling = blame(self.checker, question, answer, Evidence.WEAK)
        return ruling if ruling.is_wrong or ruling.judgement.verified else None

    def _against_a_constraint(self, question: Question) -> Ruling | None:
        """Σ θ_k = 2 is no new condition where the page has already fixed that total."""
        left, right = question.sides
        if not (isinstance(left, Sum) and isinstance(left.function, Indexed) and is_constant(right)):
            return None
        answer = self.checker.attempt(question, Interpretation(with_constraints=True))
        fixed = (c for c in answer.refuted_in.context.conditions) if answer.refuted_in else ()
        is_total = any(c.lhs == left and c.rhs == 1 for c in fixed)
        return Ruling(answer.judgement) if is_total and not question.at.is_hedged else None

    def _is_condition(self, question: Question, obligation: ProofObligation | None) -> bool:
        """A derivative set to zero, a constraint, a value, a special case, or a name for an undefined derivative."""
        at, (left, right), table = question.at, question.sides, self.checker.table
        if obligation and not any(obligation.variables) and not any(obligation.opaque):
            return False
        if 0 in (left, right) and (left.has(Partial) or right.has(Partial)):
            return True
        if at in table.constraining and not (obligation and obligation.context.definitions):
            return True
        head = head_of(left)
        if head and (table.is_conditional(at) or right.has(head.name)):
            return True
        if obligation and left.has(Partial) and obligation.opaque[0] and not obligation.opaque[1]:
            return True
        has_value = head is not None or left.has(Sum, Integral, OrderStatistic)
        return has_value and is_constant(right) and right != 0 and not left.has(Limit)

    def _evidence(self, question: Question, head: Head | None, answer: Answer) -> Evidence:
        left, right = question.sides
        if answer.obligation is None or (0 in (left, right) and not left.has(AppliedUndef, Limit)):
            return Evidence.NONE
        facts = list(answer.obligation.expansion.used)
        if head and any(self.checker.table.is_conditional(f.statement) for f in facts if f.head.name == head.name):
            return Evidence.NONE
        if head or left.has(Partial, Integral, Limit, Density, Term, AppliedUndef):
            return Evidence.STRONG
        is_balanced = answer.obligation.variables[0] == answer.obligation.variables[1]
        if len(question.at.signs) > 1 and is_balanced:
            return Evidence.STRONG
        if len(question.at.signs) > 1 and answer.obligation.variables[0] < answer.obligation.variables[1]:
            # A chain may bring in a name that cancels, as in x = (x - m) + m.
            return Evidence.WEAK if answer.obligation.variables[0] else Evidence.NONE
        is_covered = answer.obligation.variables[0] >= answer.obligation.variables[1]
        return Evidence.WEAK if is_covered and (facts or answer.obligation.context.definitions) else Evidence.NONE


def _is_fixed(obligation: ProofObligation, head: Head) -> bool:
    """Whether a name has a value without this statement: by a distribution, or because the right side leads back."""
    name: Expr = head.name
    return name_of(name) in obligation.variables[1] if is_variable(name) else not obligation.opaque[0]
