"""The precision of a number that is not exact, until it is shown."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from mpmath import libmp
from sympy import Expr, Float

DIGITS = 50
WIDE = Context(prec=DIGITS, Emax=MAX_EMAX, Emin=MIN_EMIN)  # in which a decimal neither overflows nor underflows


def from_decimal(number: Decimal) -> Expr:
    """SymPy's own conversion would write out all the zeros of 10⁻¹⁴⁰⁰⁰⁰."""
    return Float(libmp.from_str(str(number), libmp.dps_to_prec(DIGITS), "n"), DIGITS)
