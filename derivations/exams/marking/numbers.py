"""Whether a number, as a student types it, is the key's."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace
from sympy import E, EulerGamma, Expr, Integer, Rational, Symbol

from derivations.errors import InputError
from derivations.exams.key import record
from derivations.exams.marking.entries import Typed
from derivations.exams.marking.sentences import DoubtError
from derivations.phrases import words
from derivations.proof.judge import Verdict, judge
from derivations.reading.data.rows import THOUSANDS
from derivations.reading.formulas.formula import typed_formula
from derivations.reading.names.exact import evaluated
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.binding import free_variables, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.written import Factors, Minus, Numeral, Over

_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_MIXED_FRACTION = re.compile(r"^(-?)([0-9]+) ([0-9]+/[0-9]+)$")  # how fractions are typed into Excel
_TIMES_TEN = re.compile(r"(?<=[0-9]) ?[xX] ?(?=10)")
_PERCENT = re.compile(r" ?\\?%$")
_CONSTANTS = {Symbol("E"): E, Symbol("EulerGamma"): EulerGamma}  # as SymPy prints them
_FLOAT_ERROR = Rational(1, 10**9)
_NEARLY = Rational(1, 20)  # a decimal within this share of the key may have been rounded too early


class NearMissError(DoubtError):
    """A number that is nearly the key's."""


class _Number(Struct, frozen=True):
    expr: Expr
    is_decimal: bool


def holds(claim: Claim, context: Context) -> bool:
    judgement = judge(claim, context)
    if judgement.verdict is Verdict.UNCHECKED:
        raise DoubtError(words("doubt.undecided", cause=judgement.message))
    return judgement.verified


def is_the_number(typed: Typed, key: record.Number, tolerance: float, has_decimal_commas: bool) -> bool:
    """Every number in a chain such as ``N_1/N = 5/7 = 0.71`` must be right, or else a rounding of what is."""
    if not has_decimal_commas and len(typed.sides) == 1 and THOUSANDS.fullmatch(typed.sides[0]):
        return _counts_with_thousands(typed, key, tolerance)
    *steps, result = map(_number, typed.sides)
    if free_variables(result.expr):
        raise DoubtError(words("doubt.no_number"))
    numbers = [number for number in (*steps, result) if not free_variables(number.expr)]
    value, is_exact = value_of(key.exact, key.value)
    if typed.power != 1 and not value.is_positive:
        return False
    value **= Rational(typed.power)
    share = _share_allowed(value, tolerance)
    faulty = [number for number in numbers if not _counts(number, value, is_exact, share)]
    if len(faulty) == len(numbers):
        _refuse_near_miss(result, value, share)
        return False
    if not all(_is_rounding(number, value) for number in faulty):
        raise DoubtError(words("doubt.sides"))
    return True


def number_in(side: str) -> Expr:
    if free_variables(expr := _number(side).expr):
        raise DoubtError(words("doubt.no_number"))
    return evaluated(expr, Span(0, 0))


def all_right(checks: Iterable[Callable[[], bool]]) -> bool:
    """A near miss is worth a person's time only if nothing beside it is plainly wrong."""
    near_miss = None
    for check in checks:
        try:
            if not check():
                return False
        except NearMissError as error:
            near_miss = error
    if near_miss:
        raise near_miss
    return True


def margin_of(key: record.Number, tolerance: float) -> float:
    """How far from the key a decimal may be."""
    value, _ = value_of(key.exact, key.value)
    return abs(key.value) * float(_share_allowed(value, tolerance))


def _counts_with_thousands(typed: Typed, key: record.Number, tolerance: float) -> bool:
    """``1,234,567`` and ``1,234.5`` have one reading, but ``2,857`` has two."""
    (text,) = typed.sides
    marks = ("", ".") if text.count(",") + text.count(".") == 1 else ("",)
    spellings = (replace(typed, sides=(text.replace(",", mark),)) for mark in marks)
    counts = any(is_the_number(spelling, key, tolerance, False) for spelling in spellings)
    if counts and len(marks) > 1:
        raise DoubtError(words("doubt.comma"))
    return counts


def _refuse_near_miss(number: _Number, value: Expr, share: Expr) -> None:
    if _is_rounding(number, value) or (number.is_decimal and _is_near(number.expr, value, _NEARLY)):
        raise NearMissError(words("doubt.close", percent=f"{100 * float(share):.3g}"))
    if not value.is_Integer and _is_near(number.expr, value, share):
        raise NearMissError(words("doubt.inexact"))


def _share_allowed(value: Expr, tolerance: float) -> Expr:
    """By which a decimal may miss the key. Around a whole number it stops halfway to the next."""
    share = Rational(str(tolerance))
    return min(share, 1 / (2 * abs(value))) if value.is_Integer and value else share


def _counts(number: _Number, value: Expr, is_exact: bool, tolerance: Expr) -> bool:
    # A spreadsheet saves 3.00 as 3.
    is_whole = isinstance(number.expr.args[0] if isinstance(number.expr, Minus) else number.expr, Numeral | Integer)
    if number.is_decimal or not is_exact or (is_whole and not value.is_Integer):
        return _is_near(number.expr, value, tolerance)
    return holds(Claim(number.expr, Sign.EQUAL, value), Context())


def _is_near(number: Expr, value: Expr, tolerance: Expr) -> bool:
    ends = [Factors(1 + side * tolerance, value) for side in (-1, 1)]
    lower, upper = ends[::-1] if value.is_negative else ends
    return holds(Claim(lower, Sign.AT_MOST, number), Context()) and holds(Claim(number, Sign.AT_MOST, upper), Context())


def _is_rounding(number: _Number, value: Expr) -> bool:
    return number.is_decimal and judge(Claim(value, Sign.ABOUT, number.expr), Context()).verified


@lru_cache(maxsize=4096)
def value_of(exact: str | None, value: float) -> tuple[Expr, bool]:
    """The key's number, and whether it is exact."""
    decimal = Rational(repr(value))
    if exact is not None:
        with suppress(InputError, DoubtError):
            expr = evaluated(substitute(typed_formula(exact.replace("Abs(", "abs(")), _CONSTANTS), Span(0, 0))
            if not free_variables(expr) and _is_near(decimal, expr, _FLOAT_ERROR):
                return expr, True
    return decimal, False


@lru_cache(maxsize=4096)
def _number(side: str) -> _Number:
    text, percents = _PERCENT.subn("", _TIMES_TEN.sub("*", _MIXED_FRACTION.sub(r"\1(\2+\3)", side)))
    if re.search(r"[0-9] [0-9.]|\.[0-9]+\.", text):
        raise DoubtError(words("doubt.unreadable"))
    # B(5,7) has two arguments, and sqrt(0,5) has one.
    for spelling in (text, _DECIMAL_COMMA.sub(".", text)):
        with suppress(ReadingError):
            evaluated(expr := typed_formula(spelling), Span(0, 0))  # refuses 9^9^9 and 1/0
            is_decimal = bool(percents) or not all(numeral.digits.isdigit() for numeral in expr.atoms(Numeral))
            return _Number(Over(expr, 100) if percents else expr, is_decimal)
    raise DoubtError(words("doubt.unreadable"))
