"""An inequality may be a claim, or only say where a variable lies."""

from dataclasses import replace

from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import GIVEN, Evidence, Ruling, diagnose
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import RELATIONS, StepChecker
from derivations.checking.page.heads import is_constant, is_variable
from derivations.terms.claim import Sign
from derivations.terms.nodes import Term

_OPPOSITES = {
    Sign.LESS: Sign.AT_LEAST,
    Sign.AT_MOST: Sign.GREATER,
    Sign.GREATER: Sign.AT_MOST,
    Sign.AT_LEAST: Sign.LESS,
}


def rule_on_inequality(checker: StepChecker, question: Question) -> Ruling:
    at = question.at
    is_alone = all(sign.sign in RELATIONS for sign in at.signs)
    is_in_prose = at.host is not None or not at.formula.is_display
    if is_alone and not all(map(is_constant, question.sides)) and (is_in_prose or _is_bound(question)):
        return GIVEN
    answer = checker.answer(question)
    if (obligation := answer.refuted_in) is None:
        return Ruling.of(answer)
    opposite = checker.answer(replace(question, sign=_OPPOSITES[question.sign]))
    if opposite.judgement.verified and not any(obligation.opaque):
        return Ruling(answer.judgement)
    is_claim = not is_alone and not checker.table.asides[at.position] and not is_constant(question.sides[1])
    return diagnose(checker, question, answer, Evidence.STRONG if is_claim else Evidence.NONE)


def _is_bound(question: Question) -> bool:
    """0 < θ, or x ≤ θ."""
    sides = question.sides
    is_simple = all(is_variable(side) or (is_constant(side) and not side.has(AppliedUndef, Term)) for side in sides)
    return is_simple and len(question.at.signs) <= 2
