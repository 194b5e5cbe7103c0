"""``≈`` with a whole number, whose digits do not say by themselves how it was rounded."""

from collections.abc import Callable

from msgspec.structs import replace
from sympy import Basic, Expr, Integer

from derivations.numeric.evaluate.numerals import rounding_of
from derivations.phrases import words
from derivations.proof.judge import Judgement, Verdict, unchecked
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.written import Factors, Minus, Numeral, Over, Power


def judged_to_its_digits(claim: Claim, context: Context, judge: Callable[..., Judgement]) -> Judgement:
    """8345 is good to a unit, and 4800 perhaps only to a hundred. A size that is needed may be rounded up."""
    value, shown = claim.left, claim.right
    if isinstance(shown, Over) and shown.args[1] == 100 and rounding_of(shown.args[0]):  # 26.9%
        return judge(replace(claim, left=Factors(100, value), right=shown.args[0]))
    if whole_number(shown) is None and rounding_of(shown) is None:
        value, shown = shown, value
    if (whole := whole_number(shown)) is None:
        return judge(claim)

    def rounds_to(digits: str, *guesses: Assumption) -> Judgement:
        return judge(
            replace(claim, left=value, right=_respelt(shown, Numeral(digits))), context=context.assume(*guesses)
        )

    digits = str(whole)
    strict = rounds_to(digits)
    if strict.verdict is not Verdict.WRONG:
        return strict
    if zeros := len(digits) - len(digits.rstrip("0")):
        loose = rounds_to(f"{digits[:-zeros]}e{zeros}", Assumption(words("guess.rounded_zeros"), Origin.GUESSED))
        if loose.verified:
            return loose
    bounds = (Claim(value, Sign.GREATER, whole - 1), Claim(value, Sign.LESS, whole))
    if shown == whole and all(judge(bound).verified for bound in bounds):
        return unchecked(words("step.rounded_up"))
    return strict


def whole_number(expr: Basic) -> Integer | None:
    """The 48 of 48, -48 or 48 × 10³. Zero shows no digits."""
    match expr, expr.args:
        case Integer(), _ if expr > 0:
            return expr
        case (Minus(), [inner]) | (Factors(), [Integer() as inner, Power(args=[10, _])]):
            return whole_number(inner)
    return None


def _respelt(shown: Expr, numeral: Numeral) -> Expr:
    return shown.func(_respelt(shown.args[0], numeral), *shown.args[1:]) if shown.args else numeral
