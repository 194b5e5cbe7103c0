"""A relation with ±, which is two relations: m ± d = (lower, upper), or m ± d = m′ ± d′."""

from msgspec.structs import replace

from derivations.checking.diagnose.diagnosis import Evidence, Ruling, diagnose
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.outline import Operand, Statement
from derivations.reading.syntax.tokens import Kind, Token
from derivations.terms.claim import Sign

_PLUS_MINUS = (r"\pm", "±")


def rule_on_both_ends(checker: StepChecker, statement: Statement, i: int) -> Ruling | None:
    """The weaker of the rulings on the lower and the upper ends; nothing, unless both sides have two ends."""
    sign, (left, right) = statement.signs[i].sign, map(_ends, statement.operands[i : i + 2])
    if sign not in (Sign.EQUAL, Sign.ABOUT) or not left or not right:
        return None
    questions = [Question(ours, Sign(sign), theirs, statement) for ours, theirs in zip(left, right, strict=True)]
    rulings = [diagnose(checker, question, checker.answer(question), Evidence.WEAK) for question in questions]
    weaker = min(rulings, key=lambda ruling: (not ruling.is_wrong, ruling.judgement.verified))
    # An edit to m ± d that mends one end would break the other.
    return replace(weaker, repair=None) if weaker.repair and weaker.repair.is_on_left else weaker


def _ends(operand: Operand) -> list[Operand]:
    tokens = operand.side.tokens
    commas = [i for i, token in enumerate(tokens) if token.sign == ","]
    if sum(token.text in _PLUS_MINUS for token in tokens) == 1:
        spellings = [tuple(_signed(token, sign) for token in tokens) for sign in "-+"]
    elif len(commas) == 1 and tokens[0].sign in ("(", "[") and tokens[-1].sign in (")", "]"):
        spellings = [tokens[1 : commas[0]], tokens[commas[0] + 1 : -1]]
    else:
        return []
    ends = [Operand(replace(operand.side, tokens=spelling), operand.vocabulary) for spelling in spellings]
    return ends if all(end.expr is not None for end in ends) else []


def _signed(token: Token, sign: str) -> Token:
    return replace(token, kind=Kind.SIGN, text=sign) if token.text in _PLUS_MINUS else token
