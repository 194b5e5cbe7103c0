"""What each relation sign of a statement claims, and the verdict on that."""

from dataclasses import dataclass, field, replace

from sympy import Expr, Integral, Limit, Sum
from sympy.core.function import AppliedUndef

from derivations.algebra.nodes import Density, OrderStatistic, Partial, Term
from derivations.algebra.symbols import name_of
from derivations.checking.blame import Blame, Evidence, blame
from derivations.checking.comparison import RELATIONS, Answer, Examiner, Question
from derivations.checking.equations import Solver
from derivations.checking.expansion import View
from derivations.checking.heads import Head, estimated, head_of, is_constant, is_variable, names_in
from derivations.checking.ledger import EQUALS
from derivations.checking.outline import Operand, Statement
from derivations.checking.proportion import proportional_in
from derivations.checking.setting import Setting
from derivations.proof.claim import Sign
from derivations.proof.judge import Verdict, given, unchecked

CLAIMS = (*EQUALS, *Sign)
_OPPOSITES = {Sign.LESS: Sign.GREATER, Sign.AT_MOST: Sign.GREATER, Sign.GREATER: Sign.LESS, Sign.AT_LEAST: Sign.LESS}
_GIVEN = Blame(given())


@dataclass
class Links:
    """Judges the relations of a page in order, remembering what earlier ones established."""

    examiner: Examiner
    solver: Solver
    _established: dict[tuple[object, ...], Operand] = field(default_factory=dict)

    def verdict(self, statement: Statement, i: int) -> Blame:
        """On the relation between operands i and i + 1."""
        sign, (left, right) = statement.signs[i].sign, statement.operands[i : i + 2]
        if sign in (":=", "=:"):
            return _GIVEN
        if i and left.expr == 0 and statement.signs[i - 1].sign == sign == "=":
            left = statement.operands[i - 1]
        if right.expr is None or left.expr is None:
            return self._unreadable(statement, i, left, right)
        question = Question(left, Sign(sign), right, statement, off_constraints=_is_lagrangian(statement))
        if question.sign in RELATIONS:
            return self._inequality(question, i)
        if question.sign is Sign.PROPORTIONAL:
            return self._proportionality(question, i)
        if i == 0:
            return self._opening(question)
        return self._onward(question, i)

    def finish(self, statement: Statement) -> None:
        self.solver.note_derivative(statement)
        last = statement.operands[1 : 1 + _equalities(statement)]
        if readable := [operand for operand in last if operand.expr is not None]:
            self._established[statement.section, statement.operands[0].spelling] = readable[-1]

    def _unreadable(self, statement: Statement, i: int, left: Operand, right: Operand) -> Blame:
        is_equality = statement.signs[i].sign == "="
        earlier = self._established.get((statement.section, left.spelling))
        if i == 0 and is_equality and earlier and right.expr is not None:
            return self._compared(Question(earlier, Sign.EQUAL, right, statement), Evidence.STRONG)
        head = head_of(left.expr)
        if i == 0 and is_equality and head and not self.examiner.ledger.definitions(head.name, statement, False):
            return _GIVEN
        problem = (left if left.expr is None else right).problem
        return Blame(unchecked(f"it could not be read: {problem.cause if problem else 'a side is missing'}"))

    def _opening(self, question: Question) -> Blame:
        """The first relation may define a name, restate it, be a row of an equation, or be an identity."""
        at = question.at
        left, right = (operand.expr for operand in at.operands[:2])
        head = head_of(left)
        is_row = question.sign is Sign.EQUAL and not (left.has(Partial) or right.has(Partial))
        if is_row and self.solver.is_estimate(at) and (followed := self._as_row(at, head)):
            return followed
        if head and self._is_new(head, at):
            found = self._definition(question, head)
            is_next_row = is_row and is_variable(head.name) and not found.judgement.verified
            return (is_next_row and self._as_row(at, head)) or found

        answer = self.examiner.answer(question)
        if not answer.judgement.verified and is_row and (followed := self._as_row(at, head)):
            return followed
        if is_row and (head is None or is_variable(head.name)):
            self.solver.note_row(at)
        if answer.judgement.verified:
            return Blame(answer.judgement)
        if (
            not head
            and (earlier := self._established.get((at.section, at.operands[0].spelling)))
            and not is_constant(right)
        ):
            again = self._compared(replace(question, left=earlier), Evidence.STRONG)
            if again.judgement.verdict is not Verdict.UNCHECKED:
                return again
        if self._is_condition(at, left, right, answer):
            return _GIVEN
        return blame(self.examiner, question, answer, self._evidence(at, head, answer))

    def _onward(self, question: Question, i: int) -> Blame:
        at, answer = question.at, self.examiner.answer(question)
        left, right = question.left.expr, question.right.expr
        if answer.judgement.verified or answer.setting is None:
            return Blame(answer.judgement)
        has_derivative = any(operand.expr is not None and operand.expr.has(Partial) for operand in at.operands)
        if right == 0 and any(answer.setting.variables) and (has_derivative or answer.is_refuted):
            return (
                _GIVEN if has_derivative else Blame(unchecked("it is not an identity, so it is taken as a condition"))
            )
        name = head_of(right)
        if name and self._is_new(name, at) and not names_in(right) & answer.setting.variables[0] and is_variable(right):
            return _GIVEN
        if name and isinstance(right, Term | AppliedUndef) and self._is_new(name, at) and answer.setting.opaque[1]:
            return _GIVEN
        return blame(self.examiner, question, answer, Evidence.STRONG)

    def _definition(self, question: Question, head: Head) -> Blame:
        """A name's first formula is checked only where something else on the page already fixes the name."""
        right = question.at.operands[1].expr
        if is_variable(head.name) and is_constant(right):
            answer = (
                self.examiner.answer(question)
                if self.examiner.ledger.definitions(head.name, question.at, False)
                else None
            )
            return Blame(answer.judgement) if answer and answer.judgement.verified else _GIVEN
        is_rule = isinstance(head.name, Term) and right.has(Term)
        if not (is_rule or _is_fixed(self.examiner.setting(question, View()), head)):
            return _GIVEN
        answer = self.examiner.answer(question)
        if answer.judgement.verified:
            return Blame(answer.judgement)
        is_stale = bool(self.examiner.ledger.definitions(head.name, question.at, False))
        if is_variable(head.name) or self.examiner.ledger.is_conditional(question.at):
            return _GIVEN
        found = blame(self.examiner, question, answer, Evidence.NONE if is_stale else Evidence.STRONG)
        return found if found.judgement.verdict is Verdict.WRONG and not is_stale else _GIVEN

    def _as_row(self, at: Statement, head: Head | None) -> Blame | None:
        followed = self.solver.follow(at)
        if followed is None:
            return None
        self.solver.note_row(at, followed[1])
        if head and is_variable(head.name) and not estimated(name_of(head.name)):
            self.examiner.ledger.demote(at)
        return followed[0]

    def _inequality(self, question: Question, i: int) -> Blame:
        at, left, right = question.at, question.left.expr, question.right.expr
        is_alone = all(sign.sign in RELATIONS for sign in at.signs)
        is_bound = any(map(is_variable, (left, right))) and all(
            is_variable(e) or not e.has(AppliedUndef, Term) for e in (left, right)
        )
        if is_alone and (
            at.host is not None
            or not at.formula.is_display
            or (
                is_bound
                and len(at.signs) <= 2
                and (is_constant(left) or is_constant(right) or (is_variable(left) and is_variable(right)))
            )
        ):
            if not (is_constant(left) and is_constant(right)):
                return _GIVEN
        answer = self.examiner.answer(question)
        if not answer.is_refuted:
            return Blame(answer.judgement)
        opposite = self.examiner.attempt(replace(question, sign=_OPPOSITES[question.sign]), View(with_constraints=True))
        if opposite.judgement.verified and not any(answer.setting.opaque):
            return Blame(answer.judgement)
        is_claim = not is_alone and not self.examiner.ledger.asides[at.position] and not is_constant(right)
        return blame(self.examiner, question, answer, Evidence.STRONG if is_claim else Evidence.NONE)

    def _proportionality(self, question: Question, i: int) -> Blame:
        at, left, right = question.at, question.left.expr, question.right.expr
        choices = [replace(question, varying=varying) for varying in proportional_in(at, left, right)]
        head = head_of(left) if i == 0 else None
        is_definition = head is not None and self._is_new(head, at)
        if not choices:
            return (
                _GIVEN
                if is_definition
                else Blame(unchecked("it is not clear in which variable the sides are proportional"))
            )
        answer = self.examiner.answer(choices[0])
        if answer.judgement.verified:
            return Blame(answer.judgement)
        if is_definition:
            return _GIVEN
        for other in choices[1:]:
            if self.examiner.answer(other).judgement.verified:
                names = ", ".join(dict.fromkeys(map(name_of, other.varying)))
                return Blame(unchecked(f"it holds only as a proportionality in {names}"))
        return blame(self.examiner, choices[0], answer, Evidence.STRONG)

    def _compared(self, question: Question, evidence: Evidence) -> Blame:
        return blame(self.examiner, question, self.examiner.answer(question), evidence)

    def _is_new(self, head: Head, at: Statement) -> bool:
        """Whether this section has not yet said what the name is. ℓ(θ̂) is no new name once ℓ(θ) has a formula."""
        facts = self.examiner.ledger.definitions(head.name, at, may_follow=False)
        if isinstance(head.name, AppliedUndef) and facts and facts[0].head.name != head.name:
            return not any(estimated(name) for name in names_in(head.name)) and facts[0].statement.section != at.section
        return not facts or facts[0].statement.section != at.section

    def _is_condition(self, at: Statement, left: Expr, right: Expr, answer: Answer) -> bool:
        """A derivative set to zero, a constraint, a value, a special case, or a name for what is otherwise undefined."""
        ledger, setting = self.examiner.ledger, answer.setting
        if setting and not any(setting.variables) and not any(setting.opaque):
            return False
        if 0 in (left, right) and (left.has(Partial) or right.has(Partial)):
            return True
        if any(stated is at for stated, *_ in (*ledger.constraints, *ledger.sums)) and not (
            setting and setting.scope.definitions
        ):
            return True
        is_value = (
            is_constant(right) and (head_of(left) is not None or left.has(Sum, Integral, OrderStatistic)) and right != 0
        )
        is_named = left.has(Partial) and setting is not None and bool(setting.opaque[0]) and not setting.opaque[1]
        return (
            (is_value and not left.has(Limit)) or is_named or (head_of(left) is not None and ledger.is_conditional(at))
        )

    def _evidence(self, at: Statement, head: Head | None, answer: Answer) -> Evidence:
        left, right = (operand.expr for operand in at.operands[:2])
        if answer.setting is None or (0 in (left, right) and not left.has(AppliedUndef, Limit)):
            return Evidence.NONE
        facts = list(answer.setting.expansion.used)
        if any(
            self.examiner.ledger.is_conditional(fact.statement)
            for fact in facts
            if head and fact.head.name == head.name
        ):
            return Evidence.NONE
        if head or left.has(Partial, Integral, Limit, Density, Term, AppliedUndef):
            return Evidence.STRONG
        is_balanced = answer.setting.variables[0] == answer.setting.variables[1]
        if len(at.signs) > 1 and is_balanced:
            return Evidence.STRONG
        return Evidence.WEAK if is_balanced and (facts or answer.setting.scope.definitions) else Evidence.NONE


def _is_fixed(setting: Setting, head: Head) -> bool:
    """Whether a name has a value without this statement: by a distribution, or because the right side leads back."""
    if is_variable(head.name):
        return name_of(head.name) in setting.variables[1]
    return not setting.opaque[0]


def _is_lagrangian(statement: Statement) -> bool:
    """On its constraint a Lagrangian's sign slips would vanish, so it and all derivatives are judged off it."""
    exprs = [operand.expr for operand in statement.operands if operand.expr is not None]
    is_function_of_several = isinstance(exprs[0], AppliedUndef) and len(exprs[0].args) > 1
    return any(expr.has(Partial) for expr in exprs) or is_function_of_several


def _equalities(statement: Statement) -> int:
    return next((i for i, sign in enumerate(statement.signs) if sign.sign not in EQUALS), len(statement.signs))
