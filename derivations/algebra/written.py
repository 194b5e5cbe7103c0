"""Arithmetic as it is written.

SymPy reorders and merges as it builds. These nodes do neither, so a formula can be judged and printed in exactly the
form that a person or the engine gave it. They mix freely with ordinary SymPy expressions.
"""

from fractions import Fraction

from sympy import Add, Basic, Expr, Mul, Rational
from sympy.core.cache import cacheit
from sympy.core.symbol import Str
from sympy.core.sympify import _sympify


class Node(Expr):
    """An expression that SymPy leaves alone."""

    is_commutative = True
    is_number = False

    def __new__(cls, *args: Basic | int) -> "Node":
        # The strict conversion takes Python numbers and refuses strings.
        node: Node = Expr.__new__(cls, *map(_sympify, args))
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
        return args[0] ** args[1]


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
        return Rational(*Fraction(self.digits).as_integer_ratio())


@cacheit  # type: ignore[untyped-decorator]
def plain(expr: Basic) -> Expr:
    """The same value as an ordinary SymPy expression, without written nodes."""
    if not expr.args:
        return expr
    args = tuple(map(plain, expr.args))
    if isinstance(expr, Written):
        return expr.meaning(*args)
    return expr if args == expr.args else expr.func(*args)
