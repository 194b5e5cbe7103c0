"""Slips that give themselves away, even where the step could be a definition or a condition."""

from collections.abc import Iterator

from msgspec.structs import replace
from sympy import Expr, Indexed, Integer, Integral, Limit, Rational, Sum, Symbol, Tuple

from derivations.checking.diagnose.diagnosis import Ruling, is_product_of_terms
from derivations.checking.diagnose.repairs import Repair
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import is_constant
from derivations.checking.page.outline import Operand
from derivations.checking.relations.proportion import proportional_in
from derivations.terms.binding import depends
from derivations.terms.claim import Sign
from derivations.terms.written import Bracket, Factors, Power

_LARGEST_DENOMINATOR = 1000


def rule_on_common_errors(checker: StepChecker, question: Question) -> Ruling | None:
    """A refutation, if the step has one of these slips and holds without it."""
    if question.sign is Sign.PROPORTIONAL:
        choices = proportional_in(question)
        question = replace(question, varying=choices[0] if choices else ())
    elif question.sign is not Sign.EQUAL:
        return None
    checker.work.begin_step()
    return (
        _size_for_index(checker, question) or _stray_number(checker, question) or _impossible_total(checker, question)
    )


def _size_for_index(checker: StepChecker, question: Question) -> Ruling | None:
    """θ_K for θ_k. But θ_k = θ_K may say that all the entries are equal."""
    left, right = question.sides
    reindexed = _reindexed(question.right) if isinstance(question.right, Operand) else ()
    edits = [(edited, size, index) for edited, size, index in reindexed if edited.expr not in (None, left)]
    if not edits or (obligation := (answer := checker.answer(question)).refuted_in) is None:
        return None
    unedited = Tuple(left, right, *obligation.formulas)
    for edited, size, index in edits:
        is_stray = any(depends(edited.expr, name) and not depends(unedited, name) for name in (size, index))
        if not is_stray and checker.answer(replace(question, right=edited)).judgement.verified:
            old, new = _entry(right, edited.expr), _entry(edited.expr, right)
            old, new = (old, new) if old and new else (size, index)
            return Ruling(answer.judgement, Repair(edited.expr, old, new))
    return None


def _reindexed(operand: Operand) -> Iterator[tuple[Operand, Symbol, Symbol]]:
    """The side with an index in one place where a subscript has that index's last value."""
    tokens = operand.side.tokens
    for i, token in enumerate(tokens):
        before = [earlier.sign for earlier in tokens[max(i - 2, 0) : i]]
        if before[-1:] != ["_"] and before != ["_", "{"]:
            continue
        size = Symbol(token.text)
        indices = {index for index, (_, last) in operand.vocabulary.ranges.items() if last == size}
        for index in sorted((indices | {size.name.lower()}) - {size.name}) if indices else ():
            spelling = (*tokens[:i], replace(token, text=index), *tokens[i + 1 :])
            yield Operand(replace(operand.side, tokens=spelling), operand.vocabulary), size, Symbol(index)


def _entry(ours: Expr, theirs: Expr) -> Expr | None:
    """The one entry that only our formula has."""
    own = ours.atoms(Indexed) - theirs.atoms(Indexed)
    return own.pop() if len(own) == 1 else None


def _stray_number(checker: StepChecker, question: Question) -> Ruling | None:
    """What the rules of probability give cannot also hold with a factor of 2, or squared."""
    left, right = question.sides
    match right, right.args:
        case (Factors(), [Integer(), *factors]) if question.sign is Sign.EQUAL:
            rest = Factors(*factors) if len(factors) > 1 else factors[0]
        case Power(), [rest, Integer()]:
            pass
        case _:
            return None
    rest = rest.args[0] if isinstance(rest, Bracket) else rest
    if rest == left or not (is_product_of_terms(left) and is_product_of_terms(rest)):
        return None
    by_the_rules = Interpretation(with_terms=False)
    if not checker.attempt(replace(question, right=rest), by_the_rules).judgement.verified:
        return None
    answer = checker.attempt(question, by_the_rules)
    return Ruling(answer.judgement, Repair(rest, right, rest)) if answer.refuted_in else None


def _impossible_total(checker: StepChecker, question: Question) -> Ruling | None:
    """A sum, an integral or a limit that is always one number cannot be set to another."""
    at, (left, right) = question.at, question.sides
    if not left.has(Sum, Integral, Limit) or not is_constant(right) or is_constant(left):
        return None
    answer = checker.attempt(question, Interpretation())
    value = (answer.judgement.counterexample or {}).get("left side")
    if (obligation := answer.refuted_in) is None or not isinstance(value, int | float):
        return None
    expansion = obligation.expansion
    if expansion.is_unsure or expansion.has_open_limits:
        return None
    if not all(at.section.is_beside(fact.statement.section) for fact in expansion.used):
        return None
    total = Rational(value).limit_denominator(_LARGEST_DENOMINATOR)
    if not checker.attempt(replace(question, right=total), Interpretation()).judgement.verified:
        return None
    answer = checker.answer(question)
    return Ruling(answer.judgement, Repair(total, right, total)) if answer.refuted_in else None
