"""How much room text takes on a page or in a terminal, and where it breaks."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from render.document import Image, Inline, Link, Math, Reference, Side, Styled, Text, plain_text

_POINTS_PER_EM = 11
_EM_PER_COLUMN = 0.5


@lru_cache(maxsize=1 << 12)
def columns(text: str) -> int:
    """The width in a terminal, where an accent takes no cell and a Chinese character takes two."""
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def guessed_width(latex: str) -> float:
    """About how many em the widest row of an author's formula takes."""
    unseen = r"\\(?:begin|end)\{\w+\}|\\(?:left|right|math\w+|text\w*)|[{}^_&\s]"
    return 0.7 * max(len(re.sub(r"\\[A-Za-z]+", "x", re.sub(unseen, "", row))) for row in latex.split("\\\\"))


class Page(Struct, frozen=True):
    """A typeset page, measured in em."""

    width: float

    def of_string(self, string: str) -> float:
        return columns(string) * _EM_PER_COLUMN

    def of_math(self, math: Math) -> float:
        return math.width

    def of_text(self, text: Text) -> float:
        return sum(map(self._of_inline, text))

    def _of_inline(self, inline: Inline) -> float:
        if isinstance(inline, Image):
            return inline.width / _POINTS_PER_EM
        return self.of_math(inline) if isinstance(inline, Math) else self.of_string(plain_text((inline,)))

    def lines(self, side: Side, room: float) -> list[Math]:
        return [side.whole] if side.whole.width <= room else list(side.broken(room))

    def wrap(self, text: Text, room: float) -> list[Text]:
        """The text without styles, broken at spaces. A formula stays whole."""
        lines: list[Text] = []
        for word in words(text):
            if lines and self.of_text(longer := (*lines[-1], " ", *word)) <= room:
                lines[-1] = longer
            else:
                lines.append(word)
        return lines


class Terminal(Page, frozen=True):
    """A terminal, measured in columns. Whatever is too wide for it is broken, if need be within a word."""

    def of_string(self, string: str) -> float:
        return columns(string)

    def of_math(self, math: Math) -> float:
        return columns(math.text)

    def lines(self, side: Side, room: float) -> list[Math]:
        # A fraction is narrow in type and long as text, so the limit in em is found by trial.
        lines, limit = [side.whole], min(side.whole.width, room)
        while max(map(self.of_math, lines)) > room and limit > room / 5:
            limit *= 0.85
            lines = list(side.broken(limit))
        return [Math("", piece, 0) for line in lines for piece in self.fill((line,), room)]

    def fill(self, text: Text, room: float) -> list[str]:
        """The text in lines that all fit."""
        loose = tuple(i.text if isinstance(i, Math) and self.of_math(i) > room else i for i in text)
        return [piece for line in self.wrap(loose, room) for piece in cut(plain_text(line), room)]


def words(text: Text) -> list[Text]:
    """The stretches between spaces."""
    found: list[Text] = [()]
    for atom in _atoms(text):
        if isinstance(atom, str) and atom.isspace():
            found.append(())
        else:
            found[-1] += (atom,)
    return [word for word in found if word]


def cut(string: str, room: float) -> list[str]:
    """The string in pieces of at most so many columns."""
    pieces = [""]
    for character in string:
        if pieces[-1] and columns(pieces[-1] + character) > room:
            pieces.append("")
        pieces[-1] += character
    return pieces


def _atoms(text: Text) -> Iterator[Inline]:
    for inline in text:
        if isinstance(inline, Styled | Link | Reference):
            yield from _atoms(inline.text)
        elif isinstance(inline, Math | Image):
            yield inline
        else:
            yield from re.findall(r"\s+|\S+", plain_text((inline,)))
