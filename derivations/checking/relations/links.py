"""What each relation sign of a chain claims, and the ruling on that."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.common_errors import rule_on_telltales
from derivations.checking.diagnose.diagnosis import GIVEN, NO_IDENTITY, Evidence, Ruling, blame, undecided
from derivations.checking.interpret.step_checker import RELATIONS, Question, StepChecker
from derivations.checking.page.heads import head_of, is_variable, names_in
from derivations.checking.page.outline import EQUALS, Operand, Statement
from derivations.checking.relations.constants import rule_up_to_a_constant
from derivations.checking.relations.equations import Solver
from derivations.checking.relations.inequalities import rule_on_inequality
from derivations.checking.relations.intervals import rule_on_both_ends
from derivations.checking.relations.openings import Openings
from derivations.checking.relations.proportion import rule_on_proportionality
from derivations.checking.relations.rewording import reworded
from derivations.errors import OutOfReachError
from derivations.proof.judge import Verdict
from derivations.terms.claim import Sign
from derivations.terms.nodes import Partial, Term
from derivations.terms.symbols import name_of

_CLAIMS = (*EQUALS, *Sign)
# SymPy has no one exception for a malformed expression, and a stranger's formula must not stop the rest.
_SYMPY_REFUSALS = (ArithmeticError, AttributeError, IndexError, RecursionError, TypeError, ValueError)


class Links:
    """Rules on the statements of a page, which must come in their order."""

    def __init__(self, checker: StepChecker) -> None:
        self._checker = checker
        self._openings = Openings(checker, Solver(checker))

    def rulings(self, statement: Statement) -> Iterator[tuple[int, Ruling]]:
        """For each sign that claims something: i, and the ruling on the relation of operands i and i + 1."""
        last: tuple[Question | None, Ruling] = None, GIVEN
        is_doubted = False
        for i, sign in enumerate(statement.signs):
            question = _question(statement, i)
            if sign.sign not in _CLAIMS:
                last = None, GIVEN
                continue
            self._checker.begin_step()
            try:
                ruling = self._after(*last, question, i) if question else self._unreadable(statement, i)
            except OutOfReachError as obstacle:
                ruling = undecided(str(obstacle))
            except _SYMPY_REFUSALS as refusal:
                ruling = undecided(f"the algebra refused it: {type(refusal).__name__}")
            last = question, ruling
            is_doubted |= ruling.judgement.verdict is Verdict.UNCHECKED
            yield i, ruling
        self._openings.remember(statement, is_doubted)

    def _after(self, before: Question | None, earlier: Ruling, question: Question, i: int) -> Ruling:
        if before and earlier.judgement.verified:
            question = replace(question, before=replace(before, before=None))
        ruling = self._rule(question, i)
        if not ruling.is_wrong and not ruling.judgement.verified:
            with suppress(OutOfReachError):
                ruling = rule_on_telltales(self._checker, question) or ruling
        if before and earlier.is_wrong and ruling.is_wrong and {before.sign, question.sign}.isdisjoint(RELATIONS):
            sign = question.sign if before.sign is Sign.EQUAL else before.sign
            if self._rule(replace(question, left=before.left, sign=sign), i).judgement.verified:
                return undecided("it undoes the slip above: it agrees with the side before that one")
        return ruling

    def _rule(self, question: Question, i: int) -> Ruling:
        if question.sign in RELATIONS:
            return rule_on_inequality(self._checker, question)
        if question.sign is Sign.PROPORTIONAL:
            head = head_of(question.sides[0]) if i == 0 else None
            may_define = head is not None and self._openings.is_new(head, question.at, up_to_a_constant=True)
            is_implied = head is not None and self._checker.table.by_bayes_rule(head.name, question.at) is not None
            return rule_on_proportionality(self._checker, question, may_define and not is_implied)
        question = reworded(question, self._checker.table)
        ruling = (
            self._onward(question, i)
            if i or question.left is not question.at.operands[0]
            else self._openings.rule(question)
        )
        is_settled = ruling.judgement.verified or ruling is GIVEN or question.sign is not Sign.EQUAL
        return ruling if is_settled else rule_up_to_a_constant(self._checker, question) or ruling

    def _onward(self, question: Question, i: int) -> Ruling:
        at, (left, right), answer = question.at, question.sides, self._checker.answer(question)
        if answer.judgement.verified or (obligation := answer.obligation) is None:
            return Ruling(answer.judgement)
        if right == 0 and any(obligation.variables):
            if any(expr.has(Partial) for expr in at.exprs):
                return GIVEN
            if answer.refuted_in:
                return undecided(NO_IDENTITY)
        if i and question.left is at.operands[i] and (name := head_of(left)):
            # In 0 < x = a / b, the equation is a statement of its own.
            if at.signs[i - 1].sign in RELATIONS and (is_variable(name.name) or self._openings.is_new(name, at)):
                return GIVEN
            if obligation.opaque[0] or (
                is_variable(name.name) and name_of(name.name) in obligation.variables[0] - obligation.variables[1]
            ):
                return self._bridged(question, i)
        if (name := head_of(right)) and self._openings.is_new(name, at):
            if is_variable(right) and not names_in(right) & obligation.variables[0]:
                return GIVEN
            if isinstance(right, Term | AppliedUndef) and obligation.opaque[1]:
                return GIVEN
        return blame(self._checker, question, answer, Evidence.STRONG)

    def _bridged(self, question: Question, i: int) -> Ruling:
        """In A = name = B, where nothing else defines the name, the claim is that A = B."""
        at, before = question.at, question.at.operands[i - 1]
        name = head_of(before.expr)
        if at.signs[i - 1].sign != "=" or before.expr is None or (name and self._openings.is_new(name, at)):
            return GIVEN
        bridge = replace(question, left=before, before=None)
        return blame(self._checker, bridge, self._checker.answer(bridge), Evidence.WEAK)

    def _unreadable(self, statement: Statement, i: int) -> Ruling:
        sign, (left, right) = statement.signs[i].sign, statement.operands[i : i + 2]
        if sign in (":=", "=:"):
            return GIVEN
        if both := rule_on_both_ends(self._checker, statement, i):
            return both
        if i == 0 and sign == "=":
            if again := self._openings.restated(statement):
                return again
            if (head := head_of(left.expr)) and not self._checker.table.definitions(head.name, statement, False):
                return GIVEN
        if not left.spelling:
            return undecided("its left side is not given as a formula")
        problem = (left if left.expr is None else right).problem
        return undecided(f"it could not be read: {problem.cause if problem else 'a side is missing'}")


def _question(statement: Statement, i: int) -> Question | None:
    """What the sign claims, if it is a claim whose sides can be read."""
    sign = statement.signs[i].sign
    left: Operand = statement.operands[i]
    if i and left.expr == 0 and statement.signs[i - 1].sign == sign == "=":
        # In f' = 0 = g, it is f' that g equals.
        left = statement.operands[i - 1]
    right = statement.operands[i + 1]
    if sign in RELATIONS and head_of(right.expr) and [s.sign for s in statement.signs[i + 1 : i + 2]] == ["="]:
        # In a > p(x) = b, it is b that says what p(x) is.
        right = statement.operands[i + 2]
    if sign not in tuple(Sign) or left.expr is None or right.expr is None:
        return None
    return Question(left, Sign(sign), right, statement)
