"""The units that a formula is made of, and the dialects that it may be typed in."""

import re
from enum import Enum, auto

from derivations.equality import PartlyCompared
from derivations.reading.syntax.place import Span


class Dialect(Enum):
    """How a run of letters is divided into names."""

    PLAIN = auto()  # the run is one name
    LATEX = auto()  # each letter is a name
    MIXED = auto()  # LaTeX in which backslashes may be missing and long names occur

    @classmethod
    def typed(cls, text: str) -> "Dialect":
        """The dialect of a formula whose author was free to choose."""
        return cls.MIXED if re.search(r"\\|[_^]\{", text) else cls.PLAIN


class Kind(Enum):
    NUMBER = auto()
    NAME = auto()  # a variable's stem: x, theta, rate
    WORD = auto()  # set upright: log, Var, ∑, ∞
    SIGN = auto()  # an operator, a bracket, a relation, or a command that takes arguments
    PROSE = auto()  # \text{where }
    GAP = auto()  # a row's end or a wide space
    UNKNOWN = auto()


_SIGN = Kind.SIGN  # asked for so often that looking it up in its enumeration would show


class Token(PartlyCompared, frozen=True):
    kind: Kind
    text: str
    span: Span
    is_bold: bool = False
    is_cross: bool = False  # a · that is written ×, and is no inner product

    incidental = ("is_cross",)

    @property
    def sign(self) -> str:
        return self.text if self.kind is _SIGN else ""


def without_punctuation(tokens: list[Token]) -> list[Token]:
    """The tokens without the commas, semicolons and full stops at their end."""
    end = len(tokens)
    while end and tokens[end - 1].sign in (",", ";", "."):
        end -= 1
    return tokens[:end]
