"""Numbers as they are shown."""

import math
from decimal import Decimal
from fractions import Fraction

import mpmath
from sympy import Expr, Float, Rational

from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.written import Minus, Numeral, Over

SIGNIFICANT_DIGITS = 4
MOST_DIGITS = 15  # that a float holds
_LONGEST_DECIMAL = 12
_LONGEST_EXACT = 60  # characters


def rounded(value: Expr | float, spread: float | None = None) -> Expr:
    """To four digits, or to as many as show two of the spread: 1013.204 if that is 0.057."""
    number = mpmath.mpf(value if isinstance(value, float) else value.evalf(30)._to_mpmath(100))
    _require_finite(number)
    significant = SIGNIFICANT_DIGITS
    if number and spread and math.isfinite(spread):
        needed = int(mpmath.floor(mpmath.log10(abs(number)))) - math.floor(math.log10(spread)) + 2
        significant = min(max(needed, SIGNIFICANT_DIGITS), MOST_DIGITS)
    digits = mpmath.nstr(abs(number), significant, strip_zeros=False, min_fixed=-4, max_fixed=significant)
    return _signed(Numeral(digits.rstrip(".").replace("e+", "e")), number < 0)


def to_hundredths(value: Expr | float) -> Expr:
    _require_finite(float(value))
    return _signed(Numeral(f"{abs(Decimal(value if isinstance(value, float) else str(value))):.2f}"), value < 0)


def as_decimal(value: Expr) -> Expr:
    """0.8 for 4/5, as data are typed; a number with no short decimal is left as it is."""
    digits = typed(abs(value))
    return _signed(Numeral(digits), value < 0) if digits.replace(".", "").isdigit() else value


def as_fraction(value: Rational) -> Expr:
    """A rational that nothing around it evaluates: Γ(5) stays Γ(5)."""
    numerator = Numeral(str(abs(value.p)))
    return _signed(numerator if value.q == 1 else Over(numerator, Numeral(str(value.q))), value < 0)


def typed(value: Expr) -> str:
    if value.is_Rational and 10**_LONGEST_DECIMAL % value.q == 0:
        return f"{Decimal(value.p) / value.q:f}"
    return str(value)


def is_readable(value: Expr, longest: int = _LONGEST_EXACT) -> bool:
    """Whether a number is exact, and short enough to be worth showing so."""
    if value.is_Rational:
        return max(abs(value.p), value.q) < 10**longest and len(str(Fraction(value.p, value.q))) <= longest
    if value.has(Float) or any(max(abs(r.p), r.q) >= 10**longest for r in value.atoms(Rational)):
        return False
    return len(str(value)) <= longest


def _require_finite(number: object) -> None:
    if not mpmath.isfinite(number):
        raise OutOfReachError(words("uncomputed.beyond_floats"))


def _signed(size: Expr, is_negative: bool) -> Expr:
    return Minus(size) if is_negative else size
