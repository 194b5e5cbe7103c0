"""A formula for responsibilities is a definition, but one that does not add up to 1 has a slip."""

from sympy import S, Sum, Tuple

from derivations.checking.diagnose.diagnosis import Ruling
from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.responsibilities import Responsibility, by_formula, looks_like_one
from derivations.checking.interpret.step_checker import StepChecker, explained
from derivations.checking.page.heads import names_in
from derivations.terms.binding import peel
from derivations.terms.claim import Sign
from derivations.terms.written import Over, plain


def rule_on_shares(checker: StepChecker, question: Question) -> Ruling | None:
    """Nothing, unless it divides by a sum over the components, and adds up to 1 over none of its indices."""
    entry, body = question.sides
    if question.sign is not Sign.EQUAL or not looks_like_one(entry) or not isinstance(body, Over):
        return None
    top, bottom = body.args
    if not isinstance(plain(bottom), Sum) or top.has(Sum) or not names_in(Tuple(entry)) - names_in(body):
        return None
    ends = peel(plain(bottom))[2:]
    if by_formula(entry, body, Expansion(checker.page, question.at, Interpretation())) != Responsibility(entry):
        return None
    totals = (Question(Sum(body, (index, *ends)), Sign.EQUAL, S.One, question.at) for index in entry.indices[::-1])
    answers = [checker.attempt(total, Interpretation()) for total in totals]
    # With a name in the denominator alone, such as N_k, the page may know more.
    is_closed = all(answer.refuted_in and not any(answer.refuted_in.opaque) for answer in answers)
    is_alike = names_in(top) - names_in(Tuple(*entry.indices)) >= names_in(bottom) - names_in(
        Tuple(*ends, *entry.indices)
    )
    return Ruling(explained(answers[0].judgement, "latent.not_normalised")) if is_closed and is_alike else None
