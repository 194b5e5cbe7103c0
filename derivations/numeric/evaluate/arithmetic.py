"""Three kinds of real arithmetic with one interface: exact fractions, many digits, and quick floats of any size.

Whole numbers stay Python integers in all three, so that they can count and index. A pessimistic form of the
second bounds its rounding error.
"""

import math
import operator
from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, TypeAlias

from mpmath import MPContext, libmp

from derivations.numeric.evaluate.binary import Parts, added, divided, multiplied, parts_of, parts_of_float, rounded
from derivations.numeric.evaluate.obstacles import Inexact, LogOfZero, Pole, Undecided, Undefined
from derivations.phrases import words

Number: TypeAlias = Any  # an int, a Fraction, a float, or an mpf of some precision

RELATIONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip

_EXACT_WORK = 300_000  # operations on numbers of a thousand bits
_MOST_DIGITS = 1500
_LARGEST_ARGUMENT = 1 << 1000  # of a function that grows exponentially
_DIGITS_FOR_STIRLING = 400
_WIDE_DIGITS = 330
# The commonest functions, without the conversions and checks that take mpmath as long as the function does.
_ON_PARTS = {"exp": libmp.mpf_exp, "log": libmp.mpf_log, "sin": libmp.mpf_sin, "cos": libmp.mpf_cos}
# What Python has for floats, under the name that mpmath gives it.
_MACHINE_FUNCTIONS = {
    name: getattr(math, name)
    for name in "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc".split()  # noqa: SIM905
}


class Rows:
    """One value for each row of the data, which only the arithmetic of ``bulk`` can work with."""

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        raise TypeError

    def __eq__(self, other: object) -> bool:
        raise TypeError


class Arithmetic:
    """What the three have in common. ``cost`` is the work of one operation, in operations on floats."""

    digits: int
    cost: int

    def number(self, value: Number) -> Number:
        raise NotImplementedError

    def function(self, name: str, *args: Number) -> Number:
        """The function that mpmath knows by this name."""
        raise NotImplementedError

    def constant(self, name: str) -> Number:
        raise NotImplementedError

    def _power(self, base: Number, exponent: Number) -> Number:
        raise NotImplementedError

    def total(self, terms: Sequence[Number]) -> Number:
        return sum(terms)

    def product(self, factors: Sequence[Number]) -> Number:
        return math.prod(factors)

    def dot(self, first: Sequence[Number], second: Sequence[Number]) -> Number:
        return self.total(list(map(self.product, zip(first, second, strict=True))))

    def dots(self, rows: Sequence[Sequence[Number]], columns: Sequence[Sequence[Number]]) -> list[list[Number]]:
        """The product of two matrices."""
        return [[self.dot(row, column) for column in columns] for row in rows]

    def quotient(self, top: Number, bottom: Number) -> Number:
        if not bottom:
            raise Pole(words("undefined.division_by_zero"))
        if type(top) is int and type(bottom) is int:
            return self.number(Fraction(top, bottom))
        return top / bottom

    def power(self, base: Number, exponent: Number) -> Number:
        if not exponent:
            return 1
        if not base:
            if exponent < 0:
                raise Pole(words("undefined.division_by_zero"))
            return 0
        if type(exponent) is not int:
            if base < 0:
                return self.power(base, whole(exponent))
        elif type(base) is int and abs(exponent) * (abs(base) - 1).bit_length() <= 256:
            return base**exponent if exponent > 0 else self.quotient(1, base**-exponent)
        return self._power(base, exponent)

    def switch(self, name: str, *args: Number) -> tuple[Number, Hashable]:
        """A function with steps or corners, or a relation: its value, and the branch that it takes."""
        if name in RELATIONS:
            a, b = args if type(args[0]) is type(args[1]) is int else (self.total([args[0], -args[1]]), 0)
            return (int(RELATIONS[name](a, b)),) * 2
        if name == "floor":
            return (self._floor(*args),) * 2
        if name in ("max", "min"):
            value = max(args) if name == "max" else min(args)
            return value, args.index(value)
        (value,) = args
        return abs(value) if name == "abs" else (value > 0) - (value < 0), value > 0

    def _floor(self, value: Number) -> Number:
        """A value that is a whole number but for rounding error counts as that."""
        below = whole(value // 1 if isinstance(value, int | float | Fraction) else self.function("floor", value))
        return below if self.total([value, -below - 1]) else below + 1

    def log(self, value: Number) -> Number:
        if value > 0:
            return self.function("log", value)
        raise Undefined(words("undefined.log_of_negative")) if value else LogOfZero(words("undefined.log_of_zero"))

    def gamma(self, value: Number) -> Number:
        if type(value) is int and 0 < value < 30:
            return math.factorial(value - 1)
        return self.function("gamma", value)

    def beta(self, a: Number, b: Number) -> Number:
        return self.quotient(self.product([self.gamma(a), self.gamma(b)]), self.gamma(a + b))

    def binomial(self, n: Number, k: Number) -> Number:
        if type(n) is int and type(k) is int and n >= 0 and (n < 2000 or not 0 <= k <= n):
            return self.number(math.comb(n, k)) if k >= 0 else 0
        if n > -1 and k > -1 and n - k > -1:
            return self.quotient(self.gamma(n + 1), self.product([self.gamma(k + 1), self.gamma(n - k + 1)]))
        return self.function("binomial", n, k)


class Exact(Arithmetic):
    """Fractions. Raises ``Inexact`` on leaving them."""

    digits, cost = 0, 4

    def __init__(self) -> None:
        self._work = 0

    def _afford(self, bits: Number) -> None:
        """Counts an operation on numbers this long, whose time grows with the square of the length."""
        work = self._work + (bits // 1000) ** 2
        if work > _EXACT_WORK:
            raise Undecided(words("undecided.too_large"))
        self._work = work

    def number(self, value: Number) -> Number:
        return value.numerator if value.denominator == 1 else value

    def function(self, name: str, *args: Number) -> Number:
        raise Inexact

    def constant(self, name: str) -> Number:
        raise Inexact

    def total(self, terms: Sequence[Number]) -> Number:
        total = 0
        for term in terms:
            total += term
            self._afford(_bits(total))
        return self.number(total)

    def product(self, factors: Sequence[Number]) -> Number:
        self._afford(sum(map(_bits, factors)))
        return self.number(math.prod(factors))

    def dots(self, rows: Sequence[Sequence[Number]], columns: Sequence[Sequence[Number]]) -> list[list[Number]]:
        """Over common denominators, which saves reducing a fraction at every term."""
        first, second = (list(map(self._whole_multiple, lines)) for lines in (rows, columns))
        return [[self.quotient(sum(map(operator.mul, a, b)), p * q) for b, q in second] for a, p in first]

    def dot(self, first: Sequence[Number], second: Sequence[Number]) -> Number:
        return self.dots([first], [second])[0][0]

    def _whole_multiple(self, line: Sequence[Number]) -> tuple[list[int], int]:
        times = math.lcm(*(number.denominator for number in line))
        multiple = [number.numerator * (times // number.denominator) for number in line]
        self._afford(max(times, *map(abs, multiple)).bit_length() * math.isqrt(len(line)))
        return multiple, times

    def _power(self, base: Number, exponent: Number) -> Number:
        if exponent.denominator != 1:
            raise Inexact
        self._afford(_bits(base) * abs(exponent))
        return self.number(Fraction(base) ** exponent)

    def gamma(self, value: Number) -> Number:
        if value.denominator != 1 or value < 1:
            raise Inexact
        self._afford(value * _bits(value))
        return math.factorial(int(value) - 1)


class Precise(Arithmetic):
    """Floating point with this many digits."""

    def __init__(self, digits: int) -> None:
        self.digits, self.cost = digits, 8 + digits**2 // 2000
        self.context = MPContext()
        self.context.dps = digits
        self._bits, self._made = self.context.prec, self.context.make_mpf
        # Neighbouring claims meet the same points, and so the same numbers. Their parts are the quicker to hash.
        remembered = lru_cache(maxsize=1 << 12)
        self._ratio = remembered(self._divide)
        self._applied = remembered(self._apply)
        self._applied_to_parts = remembered(lambda name, parts: self._made(_ON_PARTS[name](parts, self._bits, "n")))
        self._raised = remembered(self._raise)

    def number(self, value: Number) -> Number:
        if type(value) is int:
            return value if value.bit_length() <= 256 else self.context.mpf(value)
        if type(value) is Fraction:
            top, bottom = value.as_integer_ratio()
            return self.number(top) if bottom == 1 else self._ratio(top, bottom)
        return self.context.convert(value)

    def _divide(self, top: Number, bottom: Number) -> Number:
        return self._made(divided(parts_of(top), parts_of(bottom), self._bits))

    def quotient(self, top: Number, bottom: Number) -> Number:
        if not (divisor := parts_of(bottom))[1]:
            raise Pole(words("undefined.division_by_zero"))
        if type(top) is int and type(bottom) is int:
            return self._ratio(top, bottom) if top % bottom else self.number(top // bottom)
        return self._made(divided(parts_of(top), divisor, self._bits))

    def function(self, name: str, *args: Number) -> Number:
        if name in _ON_PARTS and type(args[0]) is self.context.mpf:
            negative, mantissa, exponent, bits = parts = args[0]._mpf_
            if mantissa and exponent + bits < 100 and not (negative and name == "log"):
                return self._applied_to_parts(name, parts)
        return self._applied(name, *map(self._key, args))

    def _key(self, number: Number) -> Parts | int:
        return number if type(number) is int else self.context.convert(number)._mpf_

    def _unpacked(self, key: Parts | int) -> Number:
        return key if type(key) is int else self._made(key)

    def _apply(self, name: str, *keys: Parts | int) -> Number:
        args = list(map(self._unpacked, keys))
        if name != "log" and any(map(_is_too_large, args)):
            raise Undecided(words("undecided.too_large"))
        if name == "psi" and not 0 <= whole(args[0]) <= 50:
            raise Undecided(words("undecided.polygamma_order"))
        if name == "psi" and args[-1] < -1000:
            raise Undecided(words("undecided.too_large"))
        if name == "gamma" and self.digits > _DIGITS_FOR_STIRLING and 0 < args[0] < self.digits:
            return self._gamma_from_afar(args[0])
        try:
            value = getattr(self.context, name)(*args)
        except (ValueError, ZeroDivisionError) as error:
            raise Pole(words("undefined.pole", function=name)) from error
        if not isinstance(value, self.context.mpf) or not self.context.isfinite(value):
            raise Undefined(words("undefined.not_real", function=name))
        return value

    def _gamma_from_afar(self, x: Number) -> Number:
        """Far out mpmath takes Stirling's series. Near 0 it takes Taylor's, whose terms cost up to seconds to find."""
        with self.context.extraprec(30):
            x = self.context.convert(x)
            rising = multiplied([x + step for step in range(self.digits)], self._bits + 30)
            return self._divide(self.context.gamma(x + self.digits), self._unpacked(rising))

    def log(self, value: Number) -> Number:
        is_positive = type(value) is self.context.mpf and value._mpf_[1] and not value._mpf_[0]
        return self.function("log", value) if is_positive else super().log(value)

    def constant(self, name: str) -> Number:
        return +getattr(self.context, name)

    def total(self, terms: Sequence[Number]) -> Number:
        """The sum, which is 0 if nothing but rounding error is left of it."""
        for term in terms:
            if type(term) is not int:
                total = added(list(map(parts_of, terms)), self._bits)
                return self._made(total) if total else 0
        return sum(terms)

    def dot(self, first: Sequence[Number], second: Sequence[Number]) -> Number:
        """The products are not rounded, which is quicker too."""
        whole, parts = 0, []
        for a, b in zip(first, second, strict=True):
            if type(a) is int and type(b) is int:
                whole += a * b
            else:
                (s, m, e, _), (t, n, f, _) = parts_of(a), parts_of(b)
                if product := m * n:
                    parts.append((s ^ t, product, e + f, product.bit_length()))
        if not parts:
            return self.number(whole)
        total = added([*parts, parts_of(whole)], self._bits)
        return self._made(total) if total else 0

    def product(self, factors: Sequence[Number]) -> Number:
        product = multiplied(factors, self._bits)
        return self.number(product) if type(product) is int else self._made(product)

    def power(self, base: Number, exponent: Number) -> Number:
        if type(base) is self.context.mpf and exponent:
            negative, mantissa, _, _ = parts = base._mpf_
            if mantissa and type(exponent) is int and 0 < exponent < 4:
                return self.product([base] * exponent)
            if mantissa and (not negative or type(exponent) is int):
                return self._raised(parts, self._key(exponent))
        return super().power(base, exponent)

    def _power(self, base: Number, exponent: Number) -> Number:
        return self._raised(self._key(base), self._key(exponent))

    def _raise(self, *keys: Parts | int) -> Number:
        base, exponent = map(self._unpacked, keys)
        if _is_too_large(exponent) or abs(magnitude(base)) > _LARGEST_ARGUMENT:
            raise Undecided(words("undecided.too_large"))
        return self.context.convert(base) ** exponent


class Pessimistic(Precise):
    """Each sum is off by as much as the rounding of its largest term could put it, even if it cancels to 0.

    Set beside the plain result, that bounds the rounding error to first order.
    """

    dot = Arithmetic.dot

    def total(self, terms: Sequence[Number]) -> Number:
        total = super().total(terms)
        sizes = [magnitude(term) for term in terms if type(term) is not int]
        if not sizes or len(terms) < 2:
            return total
        # Shares that differ from sum to sum keep two errors from cancelling each other.
        share = (
            1 + sum(term._mpf_[1] % 101 * place for place, term in enumerate(terms, 1) if type(term) is not int) % 97
        )
        return total + self.context.ldexp(share, max(sizes) - self._bits + 10)

    def switch(self, name: str, *args: Number) -> tuple[Number, Hashable]:
        value, branch = precise(self.digits).switch(name, *args)
        return self.number(value), branch


class Floating(Arithmetic):
    """Machine floats. A result that would overflow or underflow becomes an mpf, which mixes with them."""

    digits, cost = 15, 1

    def number(self, value: Number) -> Number:
        if type(value) is int and value.bit_length() <= 256:
            return value
        if type(value) is Fraction and value.denominator == 1:
            return self.number(value.numerator)
        if type(value) is not float and abs(magnitude(value)) < 490:  # is quicker than comparing it with floats
            return float(value)
        return float(value) if 1e-150 < abs(value) < 1e150 else precise(30).number(value) or 0

    def function(self, name: str, *args: Number) -> Number:
        if name == "exp":
            return _exponential(args[0])
        if name == "log":
            return log_size(args[0])
        if name == "gamma" and 1e-100 < args[0] < 1e100:
            return _exponential(math.lgamma(args[0]))
        if name in _MACHINE_FUNCTIONS and type(args[0]) is float:
            try:
                value = _MACHINE_FUNCTIONS[name](args[0])
            except (ValueError, OverflowError):
                value = 0
            if 1e-150 < abs(value) < 1e150:
                return value
        return self.number(precise(20).function(name, *args))

    def constant(self, name: str) -> Number:
        return math.pi if name == "pi" else float(precise(20).constant(name))

    def product(self, factors: Sequence[Number]) -> Number:
        product: Number = 1
        for factor in factors:
            if hasattr(factor, "_mpf_") or not 1e-150 < abs(product := product * factor) < 1e150:
                return precise(_WIDE_DIGITS).product(factors) or 0
        return product

    def quotient(self, top: Number, bottom: Number) -> Number:
        if not bottom:
            raise Pole(words("undefined.division_by_zero"))
        result = top / bottom
        return widened(top) / bottom if type(result) is float and top and not 1e-150 < abs(result) < 1e150 else result

    def power(self, base: Number, exponent: Number) -> Number:
        if type(base) is float and type(exponent) is int and 0 < abs(exponent) < 9 and 1e-16 < abs(base) < 1e16:
            return base**exponent
        return super().power(base, exponent)

    def _power(self, base: Number, exponent: Number) -> Number:
        if type(base) not in (float, int) and type(exponent) is int and abs(exponent) < 10:
            return base**exponent
        size = exponent * log_size(base)
        if type(base) is float and type(size) is float and abs(size) < 340:
            return base**exponent
        return -_exponential(size) if base < 0 and exponent % 2 else _exponential(size)


FLOATING = Floating()


@cache
def precise(digits: int) -> Precise:
    if digits > _MOST_DIGITS:
        raise Undecided(words("undecided.too_many_digits"))
    return Precise(digits)


@cache
def pessimistic(digits: int) -> Pessimistic:
    return Pessimistic(precise(digits).digits)  # within the same limit


def widened(value: Number) -> Number:
    """An mpf with so many digits that adding it to a float loses nothing."""
    wide = precise(_WIDE_DIGITS)
    return wide.number(value) if type(value) is Fraction else wide.context.convert(value)


def whole(value: Number) -> Number:
    """The integer that a number is, up to rounding error."""
    if type(value) is int or isinstance(value, Rows):
        return value
    if abs(value) > 1e18:
        raise Undecided(words("undecided.too_large"))
    nearest = round(float(value))
    if abs(value - nearest) > 1e-12:
        raise Undefined(words("undefined.fraction"))
    return nearest


def log_size(value: Number) -> float:
    """log |value|, which is -∞ at 0."""
    if not value:
        return -math.inf
    if type(value) is float or type(value) is int:
        return math.log(abs(value))
    size = magnitude(value)
    if abs(size) < 1000:
        return math.log(abs(float(value)))
    if abs(size) > _LARGEST_ARGUMENT:
        raise Undecided(words("undecided.too_large"))
    _, mantissa, exponent, _ = value._mpf_
    return float(math.log(mantissa) + exponent * math.log(2))


def _exponential(value: Number) -> Number:
    if abs(value) < 340:
        return math.exp(value)
    if value < -_LARGEST_ARGUMENT // 4:
        return 0  # a tail such as exp(-exp(x)), whose very exponent is beyond a float
    if abs(value) > _LARGEST_ARGUMENT:
        raise Undefined(words("undecided.too_large"))
    twos, rest = divmod(float(value), math.log(2))
    _, mantissa, exponent, bits = parts_of_float(math.exp(rest))
    return precise(_WIDE_DIGITS).context.make_mpf(rounded(0, mantissa, exponent + int(twos), bits))


def magnitude(value: Number) -> int:
    """About log₂ |value|, and very low at 0."""
    if type(value) is Fraction or isinstance(value, float):
        top, bottom = value.as_integer_ratio()
        return top.bit_length() - bottom.bit_length() if top else -_LARGEST_ARGUMENT
    _, mantissa, exponent, bits = parts_of(value)
    return int(exponent + bits) if mantissa else -_LARGEST_ARGUMENT


def _is_too_large(argument: Number) -> bool:
    return magnitude(argument) >= _LARGEST_ARGUMENT.bit_length() and abs(argument) > _LARGEST_ARGUMENT


def _bits(value: Number) -> int:
    return int(max(abs(value.numerator) - 1, value.denominator - 1, 0).bit_length())
