"""A file as the checker sees it, whatever its format."""

from collections.abc import Callable

from msgspec import Struct

from derivations.reading.syntax.place import Span


class Place(Struct, frozen=True):
    """A position in a file as its author sees it. Lines and columns count from 1, in a notebook within the cell."""

    path: str
    line: int
    column: int
    source: str  # the text of that line
    cell: int | None = None


class Formula(Struct, frozen=True):
    """The inside of one pair of maths delimiters, or of one equation environment."""

    span: Span
    is_display: bool


class Heading(Struct, frozen=True):
    """Level 1 is the outermost. A run-in title such as "Exercise 2." is a heading too."""

    level: int
    span: Span


class Page(Struct, frozen=True):
    """``text`` has macros expanded, other files put in, and code, comments and front matter blanked out.

    What lies between two formulas is their prose. ``place`` leads from an offset in the text back to the source.
    ``problems`` are things that could not be read at all, such as an unclosed display or a missing file.
    """

    text: str
    formulas: tuple[Formula, ...]
    headings: tuple[Heading, ...]
    place: Callable[[int], Place]
    problems: tuple[tuple[int, str], ...] = ()
