"""The first relation of a chain: it may define a name, restate it, be a row of an equation, or be an identity."""

import re

from msgspec.structs import replace
from sympy import Indexed, Integral, Limit, Max, Min, Piecewise, Sum, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import GIVEN, Evidence, Ruling, diagnose, undecided
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.page_context import UNVERIFIED
from derivations.checking.interpret.step_checker import Answer, StepChecker
from derivations.checking.page.heads import Head, estimated, head_of, is_constant, is_variable, names_in, renamed
from derivations.checking.page.outline import Statement
from derivations.checking.page.symbol_table import SymbolTable
from derivations.checking.prose.lexicon import Kind
from derivations.checking.relations.by_the_model import rule_by_the_model
from derivations.checking.relations.estimates import rule_on_error, rule_on_estimate, rule_on_ratio
from derivations.checking.relations.progress import Progress
from derivations.checking.relations.proportion import rule_on_proportionality
from derivations.checking.relations.rows import rule_on_row
from derivations.phrases import words
from derivations.proof.judge import Verdict
from derivations.terms.binding import depends
from derivations.terms.claim import Sign
from derivations.terms.matrices import Determinant, Inverse, Matrix, Norm, Trace, Transpose
from derivations.terms.nodes import Density, OrderStatistic, Partial, Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of
from derivations.terms.written import Bracket, plain

_ON_A_WHOLE = (Bracket, Inverse, Transpose, Determinant, Trace, Norm)


def rule_on_opening(progress: Progress, question: Question) -> tuple[Ruling, Progress]:
    ruling, after = _by_the_page(progress, question)
    is_open = ruling.judgement.verdict in (Verdict.GIVEN, Verdict.UNCHECKED)
    return (is_open and rule_on_ratio(progress.checker, question)) or ruling, after


def _by_the_page(progress: Progress, question: Question) -> tuple[Ruling, Progress]:
    checker, at, head = progress.checker, question.at, head_of(question.sides[0])
    is_row = question.sign is Sign.EQUAL and not any(side.has(Partial) for side in question.sides)
    if is_row and progress.equations.are_solved_by(at) and (followed := _as_row(progress, at, head)):
        return followed
    if head is None or not checker.table.is_new(head, at):
        return _as_claim(progress, question, head, is_row)
    answer = _answer_if_fixed(checker, question, head)
    ruling = _as_definition(checker, question, head, answer)
    if answer and answer.judgement.verified:
        progress = _noting_special_case(progress, at, answer)
    if not is_row or not is_variable(head.name):
        return ruling, progress
    if ruling.judgement.verified:
        return ruling, replace(progress, equations=progress.equations.with_row(at))
    if followed := _as_row(progress, at, head):
        return followed
    solution = _as_solution(checker, question, head) or (
        rule_on_estimate(checker, question) if ruling is GIVEN else None
    )
    return solution or ruling, progress


def rule_on_restatement(progress: Progress, at: Statement) -> Ruling | None:
    """The ruling on the first right side against what the same left side was last said to equal."""
    checker, earlier = progress.checker, progress.last_value(at)
    if earlier is None or at.operands[1].expr is None:
        return None
    doubts = checker.page.doubts.get(earlier, frozenset())
    sign = Sign.ABOUT if at.signs[0].sign == Sign.ABOUT else Sign.EQUAL
    question = Question(earlier, sign, at.operands[1], at, assumptions=doubts)
    # A left side that cannot be read may be a name, which is free to take a second value.
    evidence = Evidence.WEAK if at.operands[0].expr is None else Evidence.STRONG
    ruling = diagnose(checker, question, checker.answer(question), evidence)
    return undecided(words("step.repeats_unchecked")) if ruling.judgement.verified and UNVERIFIED in doubts else ruling


def _as_claim(progress: Progress, question: Question, head: Head | None, is_row: bool) -> tuple[Ruling, Progress]:
    """Where the left side is a formula, or a name that the section has already defined."""
    at, answer = question.at, progress.checker.answer(question)
    if head:
        progress = _noting_special_case(progress, at, answer)
    if not answer.judgement.verified and is_row and (followed := _as_row(progress, at, head)):
        return followed
    if is_row and (head is None or is_variable(head.name)):
        progress = replace(progress, equations=progress.equations.with_row(at))
    if answer.judgement.verified and head and answer.obligation and _only_repeats(answer.obligation):
        return GIVEN, progress
    return Ruling.of(answer) if answer.judgement.verified else _unverified(progress, question, head, answer), progress


def _noting_special_case(progress: Progress, at: Statement, answer: Answer) -> Progress:
    table = progress.checker.table
    is_special = answer.obligation and any(map(table.is_assumed, answer.obligation.expansion.used))
    return progress.with_table(table.knowing(special=[at])) if is_special else progress


def _only_repeats(obligation: ProofObligation) -> bool:
    """Whether the sides are one formula with undefined terms, once those that were only announced are put in."""
    facts, (left, right) = obligation.expansion.used, obligation.sides
    are_announced = len(facts) > 1 and all(len(fact.statement.signs) == 1 for fact in facts)
    return are_announced and any(obligation.opaque) and plain(left) == plain(right)


def _unverified(progress: Progress, question: Question, head: Head | None, answer: Answer) -> Ruling:
    checker = progress.checker
    again = rule_on_restatement(progress, question.at) if head is None and not is_constant(question.sides[1]) else None
    if again and again.judgement.verdict is not Verdict.UNCHECKED:
        return again
    if conflict := _against_a_constraint(checker, question):
        return conflict
    if _is_a_word(question, checker.page.text) or _is_condition(question, answer.obligation, checker.table):
        return GIVEN
    evidence = _evidence(question, head, answer.obligation) if answer.obligation else Evidence.NONE
    return diagnose(checker, question, answer, evidence)


def _answer_if_fixed(checker: StepChecker, question: Question, head: Head) -> Answer | None:
    """A name's first formula in a section is checked only where something else on the page fixes the name."""
    earlier = checker.table.definitions(head.name, question.at, may_follow=False)
    is_rule = isinstance(head.name, Term) and question.sides[1].has(Term)
    return checker.answer(question) if earlier or is_rule or _is_fixed(checker, question, head) else None


def _as_definition(checker: StepChecker, question: Question, head: Head, answer: Answer | None) -> Ruling:
    at, right, table = question.at, question.sides[1], checker.table
    earlier = table.definitions(head.name, at, may_follow=False)
    if answer and answer.judgement.verified:
        return Ruling.of(answer)
    if table.is_conditional(at) or right.has(head.name):
        return GIVEN
    # A later definition replaces an earlier one, unless both are steps of one argument.
    before = earlier[0].statement if earlier else at
    is_another_problem = not at.section.is_beside(before.section) or at.part not in (0, before.part)
    if answer and (_is_evaluation(question, head, answer) or not (is_variable(head.name) or is_another_problem)):
        ruling = diagnose(checker, question, answer, Evidence.WEAK if earlier else Evidence.STRONG)
        if ruling.is_wrong:
            return ruling
    ruling = _against_its_kernel(checker, question, head)
    if ruling is not GIVEN or question.sign is not Sign.EQUAL:
        return ruling
    return (
        rule_by_the_model(checker, question, head)
        or (isinstance(head.name, Term) and rule_on_estimate(checker, question))
        or rule_on_error(checker, question)
        or GIVEN
    )


def _against_its_kernel(checker: StepChecker, question: Question, head: Head) -> Ruling:
    """A density that is now normalised must still have its kernel."""
    at, right, table = question.at, question.sides[1], checker.table
    has_kernel = not table.is_new(head, at, up_to_a_constant=True) or table.by_bayes_rule(head.name, at) is not None
    if not has_kernel or is_constant(right):
        return GIVEN
    ruling = rule_on_proportionality(checker, replace(question, sign=Sign.PROPORTIONAL), False)
    return ruling if ruling.is_wrong or (ruling.judgement.verified and isinstance(right, Density)) else GIVEN


def _is_fixed(checker: StepChecker, question: Question, head: Head) -> bool:
    """Whether a name has a value without this statement: by a distribution, or because the right side leads back."""
    if not is_variable(head.name) and checker.is_undefined(question):
        return False  # without the work of setting up the right side
    if (obligation := checker.obligation_if_any(question, Interpretation())) is None:
        return False
    if isinstance(head.name, Indexed) and not depends(Tuple(*obligation.formulas[1:]), head.name):
        return False  # N_k is not the N that its sum runs to
    return name_of(head.name) in obligation.variables[1] if is_variable(head.name) else not obligation.opaque[0]


def _is_evaluation(question: Question, head: Head, answer: Answer) -> bool:
    """Whether a display works out, for the first time, a formula whose inputs all have values in this section."""
    at, obligation = question.at, answer.refuted_in
    if obligation is None or any(obligation.variables) or not at.formula.is_display:
        return False
    table = obligation.expansion.table
    sections = {fact.statement.section for fact in obligation.expansion.used if table.is_assumed(fact)}
    return sections == {at.section} and not table.assumption(head.name, at)


def _as_row(progress: Progress, at: Statement, head: Head | None) -> tuple[Ruling, Progress] | None:
    if (followed := rule_on_row(progress.checker, at, progress.equations.candidates(at))) is None:
        return None
    ruling, equation = followed
    progress = replace(progress, equations=progress.equations.with_row(at, equation.unknown))
    if head and is_variable(head.name) and not estimated(name_of(head.name)):
        # It is the solution of an equation, rather than a definition.
        progress = progress.with_table(progress.checker.table.knowing(solved=[at]))
    return ruling, progress


def _as_solution(checker: StepChecker, question: Question, head: Head) -> Ruling | None:
    """θ̂ must be the θ that was solved for, with what has been found since put in."""
    name, at = name_of(head.name), question.at
    unknown = estimated(name)
    if unknown is None or "MAP" in name.upper() or is_constant(question.sides[1]):
        return None
    solved = checker.table.assumption(renamed(head.name, {name: unknown}), at)
    if solved is None or solved.statement.section != at.section or is_constant(solved.value):
        return None
    question = replace(question, left=renamed(question.sides[0], {name: unknown}))
    answer = checker.attempt(question, Interpretation(with_assumptions=True, with_constraints=True))
    ruling = diagnose(checker, question, answer, Evidence.WEAK)
    return ruling if ruling.is_wrong or ruling.judgement.verified else None


def _against_a_constraint(checker: StepChecker, question: Question) -> Ruling | None:
    """Σ θ_k = 2 is no new condition where the page has already fixed that total."""
    left, right = question.sides
    if not (isinstance(left, Sum) and isinstance(left.function, Indexed) and is_constant(right)):
        return None
    answer = checker.attempt(question, Interpretation(with_constraints=True))
    fixed = answer.refuted_in.context.conditions if answer.refuted_in else ()
    is_total = any(constraint.lhs == left and constraint.rhs == 1 for constraint in fixed)
    return Ruling(answer.judgement) if is_total and not question.at.is_hedged else None


def _is_a_word(question: Question, text: str) -> bool:
    """The left side of "bias = -θ/n" is a name, and no product of four letters."""
    source = question.at.operands[0].side.span.of(text)
    return bool(re.fullmatch("[A-Za-z]{2,}", source)) and names_in(question.sides[0]).isdisjoint(
        names_in(question.sides[1])
    )


def _is_condition(question: Question, obligation: ProofObligation | None, table: SymbolTable) -> bool:
    """A derivative set to zero, a constraint, a value, a special case, or a name for an undefined derivative."""
    at, (left, right) = question.at, question.sides
    if obligation and not any(obligation.variables) and not any(obligation.opaque):
        return False
    if at in table.constraining and not (obligation and obligation.context.definitions):
        return True
    is_named = obligation is not None and bool(obligation.opaque[0]) and not obligation.opaque[1]
    if (left.has(Partial) and (is_named or right == 0)) or (right.has(Partial) and left == 0):
        return True
    return _gives_a_value(question, table)


def _gives_a_value(question: Question, table: SymbolTable) -> bool:
    left, right = question.sides
    head = head_of(left)
    if head and (table.is_conditional(question.at) or right.has(head.name)):
        return True
    has_value = head is not None or left.has(Sum, Integral, OrderStatistic)
    return has_value and is_constant(right) and right != 0 and not left.has(Limit)


def _evidence(question: Question, head: Head | None, obligation: ProofObligation) -> Evidence:
    """How sure it is that a lone relation is meant as an identity."""
    (left, right), facts = question.sides, obligation.expansion.used
    if 0 in (left, right) and not left.has(AppliedUndef, Limit):
        return Evidence.NONE
    if head and any(obligation.expansion.table.is_conditional(f.statement) for f in facts if f.head.name == head.name):
        return Evidence.NONE
    if head and _restricts_an_estimate(head, obligation):
        return Evidence.NONE
    if head or left.has(Partial, Integral, Limit, Density, Term, AppliedUndef):
        return Evidence.STRONG
    ours, theirs = obligation.variables
    if ours == theirs and _takes_matrices_apart(question) and len(question.at.signs) == 1:
        return Evidence.WEAK
    if len(question.at.signs) > 1 and ours <= theirs:
        # A chain may bring in a name that cancels, as in x = (x - m) + m.
        return Evidence.STRONG if ours == theirs else Evidence.WEAK if ours else Evidence.NONE
    return Evidence.WEAK if ours >= theirs and (facts or obligation.context.definitions) else Evidence.NONE


def _restricts_an_estimate(head: Head, obligation: ProofObligation) -> bool:
    """θ̂ = min(1/2, x̄) may follow θ̂ = x̄: the first formula was the root, and this one keeps to the range."""
    was_by_cases, is_by_cases = (side.has(Max, Min, Piecewise) for side in obligation.sides)
    return is_by_cases and not was_by_cases and is_variable(head.name) and bool(estimated(name_of(head.name)))


def _takes_matrices_apart(question: Question) -> bool:
    """(AB)⁻¹ = … is a rule that is quoted, where AB = BA or QᵀQ = I may be a condition."""
    at, left = question.at, question.sides[0]
    is_compound = any(len(atoms(part, Matrix)) > 1 for part in atoms(left, *_ON_A_WHOLE))
    is_compound |= any(not isinstance(part.args[0], Matrix) for part in atoms(left, Determinant))
    return is_compound and at.reach is None and at.host is None and Kind.IF not in at.sentence.kinds
