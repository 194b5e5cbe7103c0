"""What a number says by the digits in which it is written."""

from decimal import Decimal
from fractions import Fraction

from sympy import Basic

from derivations.numeric.evaluate.obstacles import Undecided
from derivations.phrases import words
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Power


def numeral_value(numeral: Numeral) -> tuple[Fraction, Fraction]:
    """The value of a numeral, and that of a unit in its last digit."""
    decimal = Decimal(numeral.digits)
    exponent = int(decimal.as_tuple().exponent)
    if abs(exponent) + len(numeral.digits) > 50_000:
        raise Undecided(words("undecided.too_large"))
    return Fraction(decimal), Fraction(10) ** exponent


def rounding_of(expr: Basic) -> tuple[Fraction, Fraction] | None:
    """The value of a number as it is written, and that of a unit in its last digit."""
    match expr, expr.args:
        case Numeral(), _:
            return numeral_value(expr)
        case (Minus() | Bracket(), [inner]) if found := rounding_of(inner):
            return (-found[0] if isinstance(expr, Minus) else found[0]), found[1]
        case (Factors(), [digits, Power(args=[ten, exponent])]) if _integer(ten) == 10:
            found, power = rounding_of(digits), _integer(exponent)
            if found and power is not None and abs(power) < 50_000:
                return found[0] * Fraction(10) ** power, found[1] * Fraction(10) ** power
    return None


def _integer(expr: Basic) -> int | None:
    if expr.is_Integer:
        return int(expr)
    found = rounding_of(expr)
    return int(found[0]) if found and found[0].denominator == 1 else None
