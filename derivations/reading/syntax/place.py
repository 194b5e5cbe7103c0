"""Places in a text, and the error that points at one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from derivations.errors import InputError
from derivations.phrases import Phrase, words

_SHOWN = 50  # characters quoted on each side of a place


class Span(NamedTuple):
    """Offsets into the source, as in a slice."""

    start: int
    end: int

    def through(self, last: "Span") -> "Span":
        return Span(self.start, last.end)

    def of(self, text: str) -> str:
        return text[self.start : self.end]


class ReadingError(InputError):
    """A cause and its place. Once it has the source text, its message quotes the line and marks the place."""

    def __init__(self, cause: Phrase | str, span: Span, text: str = "") -> None:
        super().__init__(cause, span, text)
        self.cause, self.span, self.text = cause, span, text

    def __str__(self) -> str:
        if not self.text:
            return str(self.cause)
        *earlier, before = self.text[: self.span.start].split("\n")
        after = self.text[self.span.start :].partition("\n")[0][:_SHOWN].rstrip()
        where = "syntax.at_line" if "\n" in self.text.strip() else "syntax.at_column"
        message = words(where, cause=self.cause, line=len(earlier) + 1, column=len(before) + 1)
        quoted = "".join(c if c.isprintable() else " " for c in before[-_SHOWN:] + after)
        marks = " " * len(before[-_SHOWN:]) + "^" * max(1, min(self.span.end - self.span.start, len(after)))
        return f"{message}\n  {quoted}\n  {marks}"


@contextmanager
def quoting(text: str) -> Iterator[None]:
    """Gives any error raised inside the text that its span points into."""
    try:
        yield
    except ReadingError as error:
        raise ReadingError(error.cause, error.span, text) from None
