"""Which form of a chapter is built, and what the build has to tell its author."""

from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct, field

from derivations.phrases import words
from derivations.reading.data.files import read_text
from render.document import Link


class Edition(Struct, frozen=True):
    """Marks or reasons that an edition leaves out are left out of every block."""

    solutions: bool = False
    marks: bool = True
    reasons: bool = True

    def named(self, stem: str) -> str:
        """The solutions never take the place of the handout."""
        return f"{stem}-solutions" if self.solutions else stem


HANDOUT = Edition()


class Remarks(Struct):
    """``slips`` are the wrong formulas in the author's own prose."""

    slips: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def on_link(self, phrase: str, chapter: Path, link: Link, why: str) -> None:
        """A reference within a formula has no line of its own, so it is looked for."""
        rows = () if link.line else read_text(chapter).splitlines()
        line = link.line or next((n for n, row in enumerate(rows, 1) if unquote(link.target) in unquote(row)), 1)
        self.notices.append(str(words(phrase, place=f"{chapter}:{line}", target=unquote(link.target), why=why)))
