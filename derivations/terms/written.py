"""Arithmetic as it is written.

SymPy reorders and merges as it builds. These nodes do neither, so a formula can be judged and printed in exactly the
form that a person or the engine gave it. They mix freely with ordinary SymPy expressions.
"""

from decimal import Decimal
from functools import lru_cache

from sympy import (
    Add,
    Basic,
    E,
    Expr,
    Function,
    I,
    Indexed,
    Integral,
    Mul,
    Piecewise,
    Pow,
    Product,
    Rational,
    Sum,
    Symbol,
    Tuple,
    beta,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    loggamma,
    nan,
    oo,
    polygamma,
    zoo,
)
from sympy.core.cache import cacheit
from sympy.core.symbol import Str
from sympy.core.sympify import _sympify

from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.parts import atoms, has

_FACTORIALS = (factorial, gamma, beta, binomial, loggamma, polygamma)
_UNUSUAL_NUMBERS = tuple(map(type, (I, oo, -oo, zoo, nan)))
_LARGEST_FACTORIAL = 20_000
_MOST_BITS = 10_000_000


class Node(Expr):
    """An expression that SymPy leaves alone."""

    is_commutative = True
    is_number = False

    def __new__(cls, *args: Basic | int) -> "Node":
        kind: type = cls
        return _node(kind, *args)


@lru_cache(maxsize=1 << 15, typed=True)
def _node(kind: type, *args: Basic | int) -> Node:
    # The strict conversion takes Python numbers and refuses strings.
    node: Node = interned(Expr.__new__(kind, *map(_sympify, args)))
    return node


class Written(Node):
    def meaning(self, *args: Expr) -> Expr:
        """The ordinary SymPy expression for this node, given those of its arguments."""
        raise NotImplementedError


class Terms(Written):
    """a + b + c, in this order. A term that is a ``Minus`` is subtracted."""

    def meaning(self, *args: Expr) -> Expr:
        return Add(*args)


class Factors(Written):
    """a b c, in this order."""

    def meaning(self, *args: Expr) -> Expr:
        return Mul(*args)


class Minus(Written):
    """-a"""

    def meaning(self, *args: Expr) -> Expr:
        return -args[0]


class Over(Written):
    """a / b"""

    def meaning(self, *args: Expr) -> Expr:
        return args[0] / args[1]


class Power(Written):
    """a^b. An exponent of ``Rational(1, 2)`` is a square root, and a base of ``E`` the exponential."""

    def meaning(self, *args: Expr) -> Expr:
        base, exponent = args
        # For the root of 1/(a + b), SymPy would split the whole sum into a real and an imaginary part.
        if base.is_Pow and base.exp == -1 and base.base.is_Add and exponent.is_Rational:
            return base.base**-exponent
        return exponential(exponent) if base is E else base**exponent


class Bracket(Written):
    """(a), where the brackets are to be seen even if the meaning needs none."""

    def meaning(self, *args: Expr) -> Expr:
        return args[0]


class Numeral(Written):
    """A number without a sign, in the digits shown: ``12``, ``0.250`` or ``6.65e-4``. Its value is exact."""

    def __new__(cls, digits: str | Str) -> "Numeral":
        numeral: Numeral = Expr.__new__(cls, Str(str(digits)))
        return numeral

    @property
    def digits(self) -> str:
        return str(self.args[0].name)

    def meaning(self, *args: Expr) -> Expr:
        decimal = Decimal(self.digits)
        _check_power(Rational(10), Rational(decimal.adjusted()))
        return Rational(*decimal.as_integer_ratio())


@cacheit  # type: ignore[untyped-decorator]
def plain(expr: Basic) -> Expr:
    """The same value as an ordinary SymPy expression, without written nodes."""
    if not expr.args:
        return expr
    args = tuple(map(plain, expr.args))
    return meaning_of(expr, args)


def meaning_of(expr: Basic, args: tuple[Basic, ...]) -> Expr:
    """The ordinary SymPy expression for a node, given those of its arguments."""
    if isinstance(expr, Power):
        _check_power(*args)
    return expr.meaning(*args) if isinstance(expr, Written) else rebuilt(expr, args)


def rebuilt(expr: Basic, args: tuple[Basic, ...]) -> Expr:
    """The node with other arguments. SymPy would work out any power or factorial of numbers, however long it took."""
    if args == expr.args:
        return expr
    if isinstance(expr, Pow):
        _check_power(*args)
    if isinstance(expr, exp):
        _check_power(E, *args)
    if isinstance(expr, _FACTORIALS) and any(arg.is_Rational and abs(arg) > _LARGEST_FACTORIAL for arg in args):
        return expr.func(*args, evaluate=False)
    return built(expr.func, *args)


@lru_cache(maxsize=1 << 14, typed=True)
def built(kind: type, *args: Basic) -> Expr:
    """SymPy is slow to build a sum or an entry."""
    if kind in (Sum, Product, Integral) and _is_plain_range(*args):
        ranged = Expr.__new__(kind, *args)
        ranged.is_commutative = True
        return interned(ranged)
    return interned(kind(*args, evaluate=False) if _is_inert(kind, args) else kind(*args))


def exponential(exponent: Expr) -> Expr:
    return built(exp, exponent)


def _is_plain_range(body: Basic, *limits: Basic) -> bool:
    """Whether SymPy would find no range to merge, no cases to take outside and no limits to complete."""
    is_body = isinstance(body, Node | Function | Indexed | Pow | Add) and not has(body, Piecewise)
    return is_body and all(type(each) is Tuple and len(each) == 3 and type(each[0]) is Symbol for each in limits)


def _is_inert(kind: type, args: tuple[Basic, ...]) -> bool:
    """Whether it is an exponential or a logarithm that SymPy would search at length, and then leave as it is."""
    if kind not in (exp, log) or len(args) > 1:
        return False
    may_cancel = has(args[0], log) if kind is exp else isinstance(args[0], exp)
    return has(args[0], Symbol) and not may_cancel and not has(args[0], *_UNUSUAL_NUMBERS)


@lru_cache(maxsize=1 << 15, typed=True)
def interned(expr: Basic) -> Expr:
    """One object for all that are equal. Otherwise each look-up in a dictionary compares whole trees."""
    return expr


def _check_power(base: Expr, exponent: Expr) -> None:
    # SymPy turns exp(n log 2) into a power of 2.
    for term in Add.make_args(exponent) if base is E else ():
        multiple, rest = term.as_coeff_Mul()
        for logarithm in atoms(rest, log):
            _check_power(logarithm.args[0], multiple)
    if exponent.is_Rational and abs(exponent.p) > exponent.q:
        numbers = [factor.as_base_exp()[0] for factor in Mul.make_args(base)]
        bits = sum((abs(number.p) * number.q).bit_length() - 1 for number in numbers if number.is_Rational)
        if bits * abs(exponent.p) > _MOST_BITS * exponent.q:
            raise OutOfReachError(words("terms.large_power"))
