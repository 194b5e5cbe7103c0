"""What a result takes for granted, and on whose word."""

from enum import Enum, auto

from msgspec import Struct
from sympy import Basic

from derivations.phrases import Phrase
from derivations.terms.claim import Claim
from derivations.terms.written import Node


class Origin(Enum):
    STATED = auto()  # by the model, by the page, or as a named theorem
    GUESSED = auto()  # by custom, as σ > 0 is
    TESTED = auto()  # it held at random points


class Independent(Node):
    """``Independent(Tuple(X), Tuple(Y), Tuple(Z))``: X and Y are independent given Z."""


class Assumption(Struct, frozen=True):
    """It bears on each claim that leads to one of the names in ``about``, or on every claim if there are none.

    A convention that no formula expresses, such as the base of a logarithm, is given in words.
    """

    claim: Claim | Basic | Phrase
    origin: Origin
    about: frozenset[Basic] = frozenset()
