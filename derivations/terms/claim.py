"""What a step asserts."""

from dataclasses import dataclass
from enum import StrEnum

from sympy import Expr


class Sign(StrEnum):
    EQUAL = "="
    PROPORTIONAL = "∝"
    ABOUT = "≈"
    LESS = "<"
    AT_MOST = "≤"
    GREATER = ">"
    AT_LEAST = "≥"


@dataclass(frozen=True)
class Claim:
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
