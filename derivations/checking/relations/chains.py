"""What each relation sign of a chain claims, and the ruling on that."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace
from sympy import Limit
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import GIVEN, Evidence, Ruling, diagnose, inside_moments, undecided
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.interpret.step_checker import RELATIONS, StepChecker
from derivations.checking.interpret.work import Work
from derivations.checking.latent.ruling import rule_before_integrating, rule_on_densities
from derivations.checking.page.densities import is_made_of_densities
from derivations.checking.page.descriptions import MOMENTS
from derivations.checking.page.heads import head_of, is_variable, names_in, variable_of_slope
from derivations.checking.page.outline import EQUALS, Operand, Statement
from derivations.checking.page.symbol_table import SymbolTable
from derivations.checking.relations.by_the_model import rule_by_the_model
from derivations.checking.relations.common_errors import rule_on_common_errors
from derivations.checking.relations.constants import rule_up_to_a_constant
from derivations.checking.relations.extremes import rule_on_extremes
from derivations.checking.relations.inequalities import rule_on_inequality
from derivations.checking.relations.intervals import rule_on_both_ends
from derivations.checking.relations.openings import rule_on_opening, rule_on_restatement
from derivations.checking.relations.progress import Progress
from derivations.checking.relations.proportion import rule_on_proportionality
from derivations.checking.relations.rewording import reworded
from derivations.checking.relations.shapes import rule_on_misfit, rule_on_shapes
from derivations.checking.relations.shares import rule_on_shares
from derivations.checking.relations.updates import gives_a_next_value, rule_on_update
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.proof.judge import Judge, Verdict, judge
from derivations.reading.syntax.tokens import Kind
from derivations.terms.claim import Sign
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Partial, Term
from derivations.terms.symbols import name_of

_CLAIMS = (*EQUALS, *Sign)
# SymPy has no one exception for a malformed expression, and one such formula must not stop the rest.
SYMPY_REFUSALS = (ArithmeticError, AttributeError, IndexError, RecursionError, TypeError, ValueError)

Step = tuple[Question | None, Ruling]


def rulings(
    page: PageContext, judge: Judge = judge, first: int = 0
) -> Iterator[tuple[Statement, int, Ruling, SymbolTable]]:
    """For each sign that claims something: its statement, i, the ruling on operands i and i + 1, and the table then.

    The statements before the ``first`` are taken to be right.
    """
    progress = Progress(StepChecker(page, Work(judge)))
    for statement in page.table.written[first:]:
        last: Step = None, GIVEN
        for i, sign in enumerate(statement.signs):
            if sign.sign not in _CLAIMS:
                last = None, GIVEN
                continue
            question = _question(statement, i)
            ruling, progress = _step(progress, statement, i, question, last)
            ruling = _unless_by_the_model(progress, statement, i, ruling)
            progress, last = progress.after_step(statement, i, question, ruling), (question, ruling)
            yield statement, i, ruling, progress.checker.table
        progress = progress.after_statement(statement)


def _step(progress: Progress, at: Statement, i: int, question: Question | None, last: Step) -> tuple[Ruling, Progress]:
    progress.checker.work.begin_step()
    try:
        return _after(progress, question, i, *last) if question else (_unreadable(progress, at, i), progress)
    except OutOfReachError as obstacle:
        return undecided(obstacle.args[0]), progress
    except SYMPY_REFUSALS as refusal:
        return undecided(words("step.refused", error=type(refusal).__name__)), progress


def _unless_by_the_model(progress: Progress, at: Statement, i: int, ruling: Ruling) -> Ruling:
    """In p(θ | x) ∝ likelihood × prior ∝ k(θ), the last side is still the posterior, whatever the words before it."""
    head, signs = head_of(at.operands[0].expr), {sign.sign for sign in at.signs[: i + 1]}
    if not i or head is None or ruling.judgement.verdict is not Verdict.UNCHECKED or not signs <= {"=", "∝"}:
        return ruling
    if not _is_prose(at.operands[i]):
        return ruling
    sign = Sign.PROPORTIONAL if "∝" in signs else Sign.EQUAL
    question = Question(at.operands[0], sign, at.operands[i + 1], at)
    with suppress(OutOfReachError, *SYMPY_REFUSALS):
        return (at.operands[i + 1].expr is not None and rule_by_the_model(progress.checker, question, head)) or ruling
    return ruling


def _is_prose(side: Operand) -> bool:
    named = [token for token in side.side.tokens if token.kind is not Kind.SIGN]
    return bool(named) and all(token.kind in (Kind.PROSE, Kind.WORD) for token in named)


def _after(
    progress: Progress, question: Question, i: int, before: Question | None, earlier: Ruling
) -> tuple[Ruling, Progress]:
    if before and earlier.judgement.verified:
        question = replace(question, before=replace(before, before=None))
    ruling, later = _among_latent_variables(progress, question, i)
    if not ruling.is_wrong and not ruling.judgement.verified:
        with suppress(OutOfReachError):
            ruling = rule_on_common_errors(progress.checker, question) or ruling
    if before and earlier.is_wrong and ruling.is_wrong and _undoes(progress, question, i, before, earlier):
        ruling = undecided(words("step.undoes_a_slip"))
    return ruling, later


def _undoes(progress: Progress, question: Question, i: int, before: Question, earlier: Ruling) -> bool:
    """Whether the right side agrees with the side before the slip."""
    # A row of matrices that fails by its equation has no side before it, but it has its repair.
    repair = earlier.repair
    is_mended = repair and not repair.is_on_left and repair.expr.has(Matrix)
    left = repair.expr if repair and is_mended else before.left
    bridge = replace(question, left=left, sign=question.sign if before.sign is Sign.EQUAL else before.sign)
    if {before.sign, question.sign}.isdisjoint(RELATIONS) and _rule(progress, bridge, i)[0].judgement.verified:
        return True
    by_tables = rule_on_densities(progress.checker, bridge)
    return by_tables is not None and by_tables.judgement.verified


def _among_latent_variables(progress: Progress, question: Question, i: int) -> tuple[Ruling, Progress]:
    """The rules for latent variables come last. Only a next value, μ^(t+1), means nothing to the others."""
    checker, is_next = progress.checker, gives_a_next_value(question)
    if is_next and (update := rule_on_update(progress, question)):
        return update, progress
    if by_tables := rule_before_integrating(checker, question):
        return by_tables, progress
    checker.work.begin_step()
    ruling, later = _rule(progress, question, i)
    if ruling.judgement.verified:
        return ruling, later
    own = rule_on_densities(checker, question)
    if own is None and not ruling.is_wrong and not is_next:
        own = rule_on_update(progress, question) or rule_on_shares(checker, question)
    return own or ruling, later


def _rule(progress: Progress, question: Question, i: int) -> tuple[Ruling, Progress]:
    checker, table, at = progress.checker, progress.checker.table, question.at
    if misshapen := rule_on_shapes(checker, question):
        return misshapen, progress
    if question.sign in RELATIONS:
        return rule_on_inequality(checker, question), progress
    if question.sign is Sign.PROPORTIONAL:
        head = head_of(question.sides[0]) if i == 0 else None
        may_define = head is not None and table.is_new(head, at, True) and table.by_bayes_rule(head.name, at) is None
        ruling = rule_on_proportionality(checker, question, may_define)
        return (rule_by_the_model(checker, question, head) if head and ruling is GIVEN else None) or ruling, progress
    question = reworded(question, table)
    if i or question.left is not at.operands[0]:
        ruling = _onward(checker, question, i)
    else:
        ruling, progress = rule_on_opening(progress, question)
    is_settled = ruling.judgement.verified or ruling is GIVEN or question.sign is not Sign.EQUAL
    return ruling if is_settled else rule_up_to_a_constant(checker, question) or ruling, progress


def _onward(checker: StepChecker, question: Question, i: int) -> Ruling:
    at, (left, right), answer = question.at, question.sides, checker.answer(question)
    if answer.judgement.verified or (obligation := answer.obligation) is None:
        return Ruling.of(answer)
    if inside_moments(question) or _takes_a_moment_apart(question):
        return diagnose(checker, question, answer, Evidence.STRONG)
    if right == 0 and any(obligation.variables) and not left.has(Limit):
        if any(expr.has(Partial) for expr in at.exprs) or variable_of_slope(at.exprs[0]):
            return GIVEN
        if answer.refuted_in:
            return undecided(words("step.no_identity"))
    if i and question.left is at.operands[i] and (head := head_of(left)):
        # In 0 < x = a / b, the equation is a statement of its own.
        if at.signs[i - 1].sign in RELATIONS and (is_variable(head.name) or checker.table.is_new(head, at)):
            return GIVEN
        only_left = obligation.variables[0] - obligation.variables[1]
        if obligation.opaque[0] or (is_variable(head.name) and name_of(head.name) in only_left):
            return _bridged(checker, question, i)
    is_naming = _names_the_left(question, obligation, checker.table)
    return GIVEN if is_naming else diagnose(checker, question, answer, Evidence.STRONG)


def _takes_a_moment_apart(question: Question) -> bool:
    """Var(2U − V) = 4 Var(U) + … is a claim, although no formula has said what its left side is."""
    left, right = question.sides
    is_moment = isinstance(left, Term) and left.operator in MOMENTS and not all(map(is_variable, left.subjects))
    return is_moment and right.has(Term) and head_of(right) is None


def _names_the_left(question: Question, obligation: ProofObligation, table: SymbolTable) -> bool:
    """Whether the right side is a new name for the left, as in Σ x_i = S."""
    right = question.sides[1]
    if (head := head_of(right)) is None or not table.is_new(head, question.at):
        return False
    if is_variable(right):
        return not names_in(right) & obligation.variables[0]
    return isinstance(right, Term | AppliedUndef) and bool(obligation.opaque[1])


def _bridged(checker: StepChecker, question: Question, i: int) -> Ruling:
    """In A = name = B, where nothing else defines the name, the claim is that A = B."""
    at, before = question.at, question.at.operands[i - 1]
    head = head_of(before.expr)
    if at.signs[i - 1].sign != "=" or before.expr is None or (head and checker.table.is_new(head, at)):
        return GIVEN
    bridge = replace(question, left=before, before=None)
    return diagnose(checker, bridge, checker.answer(bridge), Evidence.WEAK)


def _unreadable(progress: Progress, statement: Statement, i: int) -> Ruling:
    sign, (left, right) = statement.signs[i].sign, statement.operands[i : i + 2]
    if misfit := rule_on_misfit(progress, statement, i):
        return misfit
    if sign in (":=", "=:") or (i == 0 and ":" in left.spelling[:6]):  # or a hypothesis, H_0: μ = 0
        return GIVEN
    if ruling := rule_on_both_ends(progress.checker, statement, i) or rule_on_extremes(progress.checker, statement, i):
        return ruling
    if i == 0 and sign == "=":
        if again := rule_on_restatement(progress, statement):
            return again
        if (head := head_of(left.expr)) and not progress.checker.table.definitions(head.name, statement, False):
            return GIVEN
    if not left.spelling:
        return undecided(words("step.no_left_side"))
    problem = (left if left.expr is None else right).problem
    return undecided(words("step.unreadable", why=problem.cause) if problem else words("step.side_missing"))


def _question(statement: Statement, i: int) -> Question | None:
    """What the sign claims, if it is a claim whose sides can be read."""
    sign = statement.signs[i].sign
    left: Operand = statement.operands[i]
    if i and left.expr == 0 and statement.signs[i - 1].sign == sign == "=":
        # In f' = 0 = g, it is f' that g equals.
        left = statement.operands[i - 1]
    right = statement.operands[i + 1]
    is_name = head_of(right.expr) is not None and not is_made_of_densities(right.expr)
    if sign in RELATIONS and is_name and [s.sign for s in statement.signs[i + 1 : i + 2]] == ["="]:
        # In a > p(x) = b, it is b that says what p(x) is.
        right = statement.operands[i + 2]
    if sign not in tuple(Sign) or left.expr is None or right.expr is None:
        return None
    return Question(left, Sign(sign), right, statement)
