"""Sums, products and quotients on the parts of mpmath's numbers, each rounded once.

Through mpmath's operators, a test spends more time on telling types apart and on making objects than on arithmetic.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from mpmath.libmp import MPZ, fzero, mpf_sum

Parts: TypeAlias = tuple[int, int, int, int]  # 1 if negative, the mantissa, the power of two, and the mantissa's bits

_ONE = MPZ(1)
_GUARD_BITS = 400


def parts_of(number: Any) -> Parts:
    """Of an integer or an mpf."""
    if type(number) is int:
        return (0, number, 0, number.bit_length()) if number >= 0 else (1, -number, 0, number.bit_length())
    parts: Parts = number._mpf_
    if not parts[1] and parts[2]:  # ∞ and NaN have the mantissa of 0, and must not pass for it
        raise OverflowError
    return parts


def parts_of_float(number: float) -> Parts:
    if not math.isfinite(number):
        raise OverflowError
    fraction, exponent = math.frexp(number)
    return number < 0, int(abs(fraction) * 2.0**53), exponent - 53, 53


def rounded(negative: int, mantissa: int, exponent: int, bits: int) -> Parts:
    """To the nearest, and from half way to even. mpmath keeps a mantissa odd."""
    if not mantissa:
        return fzero  # type: ignore[no-any-return]
    if (spare := mantissa.bit_length() - bits) > 0:
        mantissa = (mantissa + (1 << spare - 1) - 1 + (mantissa >> spare & 1)) >> spare
        exponent += spare
    if not mantissa & 1:
        zeros = (mantissa & -mantissa).bit_length() - 1
        mantissa, exponent = mantissa >> zeros, exponent + zeros
    return negative, _ONE * mantissa, exponent, mantissa.bit_length()


def added(terms: Sequence[Parts], bits: int) -> Parts | None:
    """None if nothing but rounding error is left of the sum."""
    total = lowest = 0
    highest = None
    for negative, mantissa, exponent, length in terms:
        if not mantissa:
            continue
        if highest is None:
            total, lowest, highest = -mantissa if negative else mantissa, exponent, exponent + length
            continue
        if abs(shift := exponent - lowest) > 8 * bits:
            return _added_from_afar(terms, bits)
        if shift < 0:
            total, lowest, shift = total << -shift, exponent, 0
        total += (-mantissa if negative else mantissa) << shift
        if exponent + length > highest:
            highest = exponent + length
    if highest is None or not total or highest - lowest - total.bit_length() >= bits - 10:
        return None
    return rounded(int(total < 0), abs(total), lowest, bits)


def _added_from_afar(terms: Sequence[Parts], bits: int) -> Parts | None:
    """The exact sum of terms so unlike in size might not fit in memory."""
    total: Parts = mpf_sum(terms, bits, "n")
    highest = max(exponent + length for _, mantissa, exponent, length in terms if mantissa)
    return total if total[1] and highest - total[2] - total[3] < bits - 10 else None


def multiplied(factors: Iterable[Any], bits: int) -> Parts | int:
    """Of integers, floats and mpfs. A product of integers alone is one."""
    whole, product, negative, exponent = 1, 0, 0, 0
    for factor in factors:
        if type(factor) is int:
            whole *= factor
            continue
        sign, mantissa, power, _ = parts_of_float(factor) if isinstance(factor, float) else factor._mpf_
        if not mantissa:
            return parts_of(factor or 0)
        product, negative, exponent = product * mantissa if product else mantissa, negative ^ sign, exponent + power
        if (spare := product.bit_length() - bits - _GUARD_BITS) > 0:
            product, exponent = product >> spare, exponent + spare
    return rounded(negative ^ (whole < 0), product * abs(whole), exponent, bits) if product else whole


def divided(top: Parts, bottom: Parts, bits: int) -> Parts:
    shift = max(bits - top[3] + bottom[3] + 5, 5)
    quotient, rest = divmod(top[1] << shift, bottom[1])
    # One more bit tells a quotient that is half way between two roundings from one that is a little beyond.
    return rounded(top[0] ^ bottom[0], 2 * quotient + bool(rest), top[2] - bottom[2] - shift - 1, bits)
