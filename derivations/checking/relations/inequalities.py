"""An inequality may be a claim, or only say where a variable lies."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace
from sympy import Basic, Eq, Expr, Symbol
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import GIVEN, Evidence, Ruling, diagnose, repair_for
from derivations.checking.diagnose.repairs import Repair, find_repair
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.side_conditions import unspoken
from derivations.checking.interpret.step_checker import RELATIONS, Answer, StepChecker, described, explained
from derivations.checking.page.heads import is_constant, is_variable
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.proof.judge import Judgement, Verdict, unchecked
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import Term
from derivations.terms.written import Minus, Terms

_OPPOSITES = {
    Sign.LESS: Sign.AT_LEAST,
    Sign.AT_MOST: Sign.GREATER,
    Sign.GREATER: Sign.AT_MOST,
    Sign.AT_LEAST: Sign.LESS,
}
_REPAIRS = 60
_WEAKEST_FIRST = (Verdict.WRONG, Verdict.UNCHECKED, Verdict.TESTED, Verdict.PROVED)


def rule_on_inequality(checker: StepChecker, question: Question) -> Ruling:
    at = question.at
    is_alone = all(sign.sign in RELATIONS for sign in at.signs)
    is_in_prose = at.host is not None or not at.formula.is_display
    is_opening = question.left is at.operands[0] and all(sign.sign in ("=", "≈") for sign in at.signs[1:])
    if is_opening and (row := _as_row(checker, question)):
        return row
    if is_alone and not all(map(is_constant, question.sides)) and (is_in_prose or _is_bound(question)):
        return GIVEN
    answer = checker.answer(question)
    if (obligation := answer.refuted_in) is None:
        return _reversed_on_its_constraints(checker, question, answer) or Ruling.of(answer)
    opposite = checker.answer(replace(question, sign=_OPPOSITES[question.sign]))
    # A lone inequality may set a condition, which the few values that were tried do not meet.
    is_condition = (is_alone or is_opening) and any(obligation.variables) and any(map(is_constant, question.sides))
    is_opposite = opposite.judgement.verdict is Verdict.PROVED and 0 in question.sides
    if (is_opposite if is_condition else opposite.judgement.verified) and not any(obligation.opaque):
        return Ruling(answer.judgement)
    is_claim = (
        not (is_alone or (is_opening and at.is_implied))
        and not checker.table.asides[at.position]
        and not is_constant(question.sides[1])
    )
    return diagnose(checker, question, answer, Evidence.STRONG if is_claim else Evidence.NONE)


def _reversed_on_its_constraints(checker: StepChecker, question: Question, answer: Answer) -> Ruling | None:
    """Jensen's inequality may point either way until its weights add up to 1."""
    view = Interpretation(with_constraints=True)
    if answer.judgement.verified or question.left is question.at.operands[0]:
        return None
    constrained = checker.attempt(question, view)
    if (obligation := constrained.refuted_in) is None or any(obligation.opaque):
        return None
    if not any(isinstance(condition, Eq) for condition in obligation.context.conditions):
        return None
    sign = Sign.AT_LEAST if question.sign in (Sign.LESS, Sign.AT_MOST) else Sign.AT_MOST
    opposite = checker.attempt(replace(question, sign=sign), view)
    return Ruling(constrained.judgement) if opposite.judgement.verified else None


def _as_row(checker: StepChecker, question: Question) -> Ruling | None:
    """An inequality that is solved row by row. Unless a ⇒ joins them, it must be equivalent to the one above."""
    at = question.at
    above = checker.table.statements[at.position - 1] if at.position else at
    is_row = above is not at and [sign.sign in RELATIONS for sign in above.signs] == [True] and len(above.exprs) == 2
    is_next = at.is_implied or (at.formula.is_display and above.formula.is_display and above.host is None is at.host)
    if not is_row or not is_next or above.section != at.section or all(map(is_constant, question.sides)):
        return None
    premise = Question(above.operands[0], Sign(above.signs[0].sign), above.operands[1], at)
    if instance := _as_instance(checker, premise, question):
        return instance
    judgements = [_implication(checker, premise, question)]
    judgements += [_implication(checker, question, premise)] if at.is_equivalent or not at.is_implied else []
    if None in judgements:
        return None
    weakest = min(filter(None, judgements), key=lambda judgement: _WEAKEST_FIRST.index(judgement.verdict))
    if weakest.verified:
        return Ruling(described(weakest, words("how.inequality_row")))
    is_refuted, is_in_one_display = weakest.verdict is Verdict.WRONG, above.formula == at.formula
    is_refuted = is_refuted and (at.is_implied or weakest is judgements[0])  # a weaker row may be meant as that
    repair = _repair(checker, premise, question) if is_refuted and is_in_one_display else None
    if is_refuted and (at.is_implied or repair):
        return Ruling(explained(weakest, "step.no_inequality_row"), repair)
    return Ruling(weakest) if at.is_implied else None


def _repair(checker: StepChecker, premise: Question, question: Question) -> Repair | None:
    """An edit of the right side that makes the row equivalent to the one above, and still has its names."""
    before = checker.obligation(premise, Interpretation())
    level = Terms(before.sides[0], Minus(before.sides[1]))

    def holds(edited: Expr) -> bool:
        row = replace(question, right=edited)
        after = checker.obligation(row, Interpretation())
        boundary = Claim(after.sides[0], Sign.EQUAL, after.sides[1], solves=(level,))
        if not checker.work.judge(boundary, before.context, may_prove=False).verified:
            return False
        return bool((judgement := _implication(checker, premise, row)) and judgement.verified)

    checker.work.begin_step()
    with suppress(OutOfReachError):
        return find_repair(question.sides[1], level, holds, _REPAIRS) if is_variable(question.sides[0]) else None
    return None


def _as_instance(checker: StepChecker, premise: Question, question: Question) -> Ruling | None:
    """A bound on P(|X| ≥ ε), below one on P(|X| ≥ x), is that bound with ε put in."""
    (general, bound), left = premise.sides, question.sides[0]
    if premise.sign is not question.sign or not isinstance(general, Term) or not isinstance(left, Term):
        return None
    pairs = list(_differences(general, left))
    renaming = {old: new for old, new in pairs if isinstance(old, Symbol) and bound.has(old)}
    others = (Question(old, Sign.EQUAL, new, question.at) for old, new in pairs if old not in renaming)
    if not renaming or not all(isinstance(part, Expr) for pair in pairs for part in pair):
        return None
    if len(renaming) + 2 < len(pairs) or not all(checker.answer(other).judgement.verified for other in others):
        return None
    same = Question(substitute(bound, renaming), Sign.EQUAL, question.right, question.at)
    answer = checker.answer(same.guessing(words("guess.unverified_row")))
    repair = repair_for(checker, same, answer.refuted_in) if answer.refuted_in else None
    if repair and repair.keeps_names:
        return Ruling(explained(answer.judgement, "step.no_inequality_row"), repair)
    return Ruling(described(answer.judgement, words("how.inequality_row"))) if answer.judgement.verified else None


def _differences(first: Basic, second: Basic) -> Iterator[tuple[Basic, Basic]]:
    if first.args and (first.func, len(first.args)) == (second.func, len(second.args)):
        for ours, theirs in zip(first.args, second.args, strict=True):
            yield from _differences(ours, theirs)
    elif first != second:
        yield first, second


def _implication(checker: StepChecker, premise: Question, conclusion: Question) -> Judgement | None:
    """Nothing, unless both have the same variables. The rows themselves must not narrow where those are drawn."""
    before, after = (checker.obligation(each, Interpretation()) for each in (premise, conclusion))
    names = [frozenset().union(*obligation.variables) for obligation in (before, after)]
    if names[0] != names[1] or any((*before.opaque, *after.opaque)):
        return None
    condition = RELATIONS[premise.sign](*before.sides, evaluate=False)
    context = before.context.joined(after.context)
    claim = after.claim(conclusion)
    judgement = checker.work.judge(claim, context.assuming(condition))
    for side_condition, narrower in (
        unspoken(replace(after, context=context), True) if judgement.verdict is Verdict.WRONG else ()
    ):
        if checker.work.judge(claim, narrower.assuming(condition)).verified and _is_possible(checker, claim, narrower):
            return unchecked(words("step.side_condition", condition=side_condition))
    return judgement


def _is_possible(checker: StepChecker, claim: Claim, context: Context) -> bool:
    """Whether the claim can also fail there. Otherwise it owes nothing to its premise."""
    return not checker.work.judge(claim, context, may_prove=False).verified


def _is_bound(question: Question) -> bool:
    """0 < θ, or x ≤ θ."""
    sides = question.sides
    is_simple = all(is_variable(side) or (is_constant(side) and not side.has(AppliedUndef, Term)) for side in sides)
    return is_simple and len(question.at.signs) <= 2
