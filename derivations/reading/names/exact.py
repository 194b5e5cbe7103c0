"""What a user wrote, as ordinary SymPy. A formula is refused if SymPy would take too long over its numbers."""

from collections.abc import Mapping

from sympy import (
    Basic,
    E,
    Expr,
    Indexed,
    Integral,
    Pow,
    Product,
    Rational,
    S,
    Sum,
    beta,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    polygamma,
)

from derivations.phrases import words
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.matrices import Matrix
from derivations.terms.written import Numeral, Power, Written

_MOST_BITS = 13_000  # Python will not print a longer integer
_MOST_BITS_UNDER_A_ROOT = 1100
_LARGEST_ARGUMENT = 1400


def evaluated(expr: Basic, span: Span, values: Mapping[Basic, Expr] | None = None) -> Expr:
    """Like ``plain``, with values put in; but it refuses 9^9^9, (10^9)! and 1/0."""
    if values and expr in values:
        return values[expr]
    if not expr.args or isinstance(expr, Indexed | Matrix):
        return expr
    args = [] if isinstance(expr, Numeral) else [evaluated(arg, span, values) for arg in expr.args]
    too_large = ReadingError(words("meaning.too_large"), span)
    if _is_too_large(expr, args):
        raise too_large
    try:
        value = expr.meaning(*args) if isinstance(expr, Written) else expr.func(*args)
    except (ValueError, TypeError):
        raise ReadingError(words("meaning.not_real"), span) from None
    if value.has(S.ComplexInfinity, S.NaN):
        raise ReadingError(words("meaning.pole"), span)
    if value.has(S.ImaginaryUnit) or (value.is_Pow and value.is_number and value.is_extended_real is False):
        raise ReadingError(words("meaning.not_real"), span)
    if isinstance(value, Sum | Product | Integral) and value.is_number:
        # SymPy would try to compute it, without bound, whenever it is asked for a sign.
        raise ReadingError(words("meaning.numerical_sum"), span)
    if _bits(value) > _MOST_BITS:
        raise too_large
    return value


def _bits(expr: Basic) -> int:
    return int(max((max(abs(number.p), number.q).bit_length() for number in expr.atoms(Rational)), default=1))


def _size(expr: Expr) -> Expr:
    """The magnitude of the numbers in an expression, which SymPy may split off and compute with."""
    if expr.is_number and expr.is_finite:
        return abs(expr.evalf(5))
    return max((abs(number) for number in expr.atoms(Rational)), default=S.Zero)


def _is_large_exponential(exponent: Expr) -> bool:
    """exp(n log 2) is computed as a power, and a tower of exponentials has no numerical value."""
    is_computed = exponent.has(log, exp)
    most = _LARGEST_ARGUMENT * (1 if is_computed and exponent.is_number else 9)
    return bool((is_computed or exponent.is_number) and _size(exponent) > most)


def _is_large_power(base: Expr, exponent: Expr) -> bool:
    if _bits(base) == 1 and not base.is_number and not exponent.is_number:
        return False  # (1 - t)^(100000 - x) has no number to raise
    is_hard_root = _bits(base) > _MOST_BITS_UNDER_A_ROOT and not exponent.is_Integer
    return bool(is_hard_root or max(_bits(base) - 1, 1) * _size(exponent) > _MOST_BITS)


def _is_too_large(expr: Basic, args: list[Expr]) -> bool:
    if isinstance(expr, exp) or (isinstance(expr, Power) and args[0] == E):
        return _is_large_exponential(args[-1])
    if isinstance(expr, Power | Pow):
        return _is_large_power(*args)
    if isinstance(expr, binomial):
        bottom = args[1]
        # Unless the lower number is whole, SymPy takes Γ of the upper one.
        return bottom.is_number and any(
            _size(arg) > _LARGEST_ARGUMENT for arg in ([bottom] if bottom.is_Integer else args)
        )
    # SymPy leaves B(a, b) alone, except that B(a, a + 1) becomes a Catalan number.
    is_growing = isinstance(expr, factorial | gamma | polygamma) or (isinstance(expr, beta) and args[1] == args[0] + 1)
    return is_growing and all(arg.is_number for arg in args) and any(_size(arg) > _LARGEST_ARGUMENT for arg in args)
