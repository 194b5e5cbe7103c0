"""Why a step that fails by the page's formulas may still be right: those formulas may no longer be the ones meant."""

from collections.abc import Iterator

from sympy import Integral, Sum, Tuple

from derivations.checking.diagnose.repairs import Repair
from derivations.checking.diagnose.unsaid import doubts_about_matrices
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import head_of, is_constant, is_variable, key_of, names_in
from derivations.checking.page.outline import Statement
from derivations.checking.page.symbol_table import Fact
from derivations.checking.prose.lexicon import Kind
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.terms.matrices import Inverse, Transpose
from derivations.terms.nodes import Density, Term


def doubts(
    checker: StepChecker, question: Question, obligation: ProofObligation, repair: Repair | None
) -> Iterator[Phrase]:
    at, expansion = question.at, obligation.expansion
    if _may_be_a_case(question, obligation, repair):
        yield words("step.special_case")
    if expansion.doubt:
        yield expansion.doubt
    if expansion.draws and checker.slip is not None and checker.slip.section == at.section:
        yield words("step.after_a_slip")
    yield from doubts_about_matrices(checker, obligation, repair)
    for fact in expansion.used:
        if _is_replaced_here(question, fact, repair):
            yield words("step.second_value", name=spelt(fact.head.name))
        if _may_be_stale(checker, at, fact, repair):
            yield words("step.earlier_value", name=spelt(fact.head.name))
        if _may_be_of_another_case(question, obligation, fact, repair):
            yield words("step.other_case", name=spelt(fact.head.name))


def _may_be_a_case(question: Question, obligation: ProofObligation, repair: Repair | None) -> bool:
    """Whether the words before the step may have fixed just what it drops or swaps."""
    left, right = obligation.variables
    is_self_contained = left <= right and obligation.sides == question.sides and not obligation.context.definitions
    is_numerical = not left | right and not any(side.has(Sum, Integral) for side in question.sides)
    if not question.at.is_hedged or is_self_contained or is_numerical:
        return False
    return repair is None or bool(left - right and not repair.keeps_names)


def _is_replaced_here(question: Question, fact: Fact, repair: Repair | None) -> bool:
    """A later formula for a name replaces an earlier one, unless it is a near miss or is said to follow."""
    at, head = question.at, head_of(question.sides[0])
    if head is None or key_of(head.name) != key_of(fact.head.name) or question.left is not at.operands[0]:
        return False
    # A density names the formula before it, and an inverse is worked out from it.
    if isinstance(question.sides[1], Density) or isinstance(question.sides[0], Inverse | Transpose):
        return False
    if is_constant(fact.value) and is_constant(question.sides[1]):
        return is_variable(head.name)
    is_concluded = any(word.kind is Kind.BREAK for word in at.sentence.words if word.start < at.start)
    if is_variable(head.name) and not (is_concluded or at.is_implied) and _is_set_up_anew(question, fact):
        return True
    is_worked = at.formula == fact.statement.formula or is_constant(question.sides[1]) or head.name != fact.head.name
    is_renamed = head.name != fact.head.name and head_of(head.name) is not None and not at.formula.is_display
    return not (repair or is_concluded or at.is_implied or (is_worked and not is_renamed))


def _is_set_up_anew(question: Question, fact: Fact) -> bool:
    """Whether an integral takes the place of a sum, or the reverse. That is another case, however near it comes."""
    before, now = (
        {kind for kind in (Sum, Integral) if side.has(kind)}
        for side in (Tuple(*fact.statement.exprs), question.sides[1])
    )
    return bool(before and now) and before.isdisjoint(now)


def _may_be_of_another_case(question: Question, obligation: ProofObligation, fact: Fact, repair: Repair | None) -> bool:
    """Each example has its own E[X] or S(t), and may fix a parameter in words. A slip that keeps the names tells."""
    at, stated, is_term = question.at, fact.statement, isinstance(fact.head.name, Term)
    if is_variable(fact.head.name) or (repair and repair.keeps_names):
        return False
    lost = obligation.variables[0] - obligation.variables[1] - names_in(question.sides[0])
    is_elsewhere = stated.section != at.section
    if lost & names_in(fact.value) and (at.is_apart_from(stated) or (is_term and is_elsewhere)):
        return is_term or not repair
    is_later = stated.position > at.position and stated.host != at.position
    is_result = is_constant(fact.value) and len(stated.signs) > 1
    return is_term and not repair and (is_later or (is_elsewhere and is_result))


def _may_be_stale(checker: StepChecker, at: Statement, fact: Fact, repair: Repair | None) -> bool:
    """Since then, the name has had a formula that could not be read, the model has changed, or a list has gone on."""
    stated = fact.statement
    if checker.table.is_obscured(fact, at):
        return True
    if not is_variable(fact.head.name) and checker.page.model.is_redrawn(stated, at):
        return True
    return stated.section == at.section and at.is_apart_from(stated) and is_constant(fact.value) and not repair
