"""What a step asserts."""

from enum import StrEnum

from msgspec import Struct
from sympy import Basic, Expr, S


class Sign(StrEnum):
    EQUAL = "="
    PROPORTIONAL = "∝"
    ABOUT = "≈"
    LESS = "<"
    AT_MOST = "≤"
    GREATER = ">"
    AT_LEAST = "≥"

    @property
    def is_inequality(self) -> bool:
        return self not in (Sign.EQUAL, Sign.PROPORTIONAL, Sign.ABOUT)

    @property
    def operator(self) -> str:
        """As SymPy and Python write it."""
        return {"=": "==", "≤": "<=", "≥": ">="}.get(self.value, self.value)


class Claim(Struct, frozen=True):
    """A relation that holds throughout a context.

    ``≈`` holds to the digits that a ``Numeral`` shows.
    ``variables``: for ``∝``, the symbols or vectors that the ratio of the sides is free of.
    ``solves``: if not empty, the claim is instead that the variable on the left, given the value on the right,
    makes each of these expressions zero. An entry on the left (θ_k) speaks for all entries. With ``≈``, a root
    rounds to the right side.
    """

    left: Expr
    sign: Sign
    right: Expr
    variables: tuple[Expr, ...] = ()
    solves: tuple[Expr, ...] = ()

    @classmethod
    def of(cls, relation: Basic) -> "Claim":
        """The claim that an equation or an inequality makes; for ≠, that the square of the gap is positive."""
        if relation.rel_op == "!=":
            return cls((relation.lhs - relation.rhs) ** 2, Sign.GREATER, S.Zero)
        return cls(relation.lhs, next(sign for sign in Sign if sign.operator == relation.rel_op), relation.rhs)

    @property
    def parts(self) -> tuple[Expr, ...]:
        return self.left, self.right, *self.solves
