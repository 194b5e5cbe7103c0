"""The answer to a view's form. ``web/src/protocol.ts`` has the same shapes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import Struct, field, to_builtins

from derivations.errors import InputError
from derivations.exams.feedback.lines import with_maths
from derivations.phrases import wording
from derivations.reading.syntax.place import ReadingError
from derivations.reports.html import SIGNS, typeset
from derivations.reports.records import Mark
from derivations.reports.words import ORDER, advice

Fields = Mapping[str, str]


class Underline(Struct, frozen=True):
    """So many characters of one line of a field. Lines and columns count from 1."""

    field: str
    line: int
    column: int
    width: int
    message: str
    severity: str = "error"

    @classmethod
    def at(cls, field: str, mark: Mark, message: str, severity: str = "error") -> "Underline":
        return cls(field, mark.place.line, mark.place.column, mark.width, message, severity)


class Option(Struct, frozen=True):
    value: str
    label: str
    is_chosen: bool


class Reply(Struct, frozen=True):
    """``summary`` is one plain sentence. ``texts`` are for the view's buttons: to download, or to put into a field."""

    html: str = ""
    summary: str = ""
    underlines: Sequence[Underline] = ()
    options: Sequence[Option] = ()
    texts: Mapping[str, str] = field(default_factory=dict)
    error: str = ""

    def for_json(self) -> object:
        return to_builtins(self, enc_hook=str)  # escaped HTML is a kind of text that msgspec does not know


class MisreadFieldError(InputError):
    def __init__(self, underline: Underline, message: str) -> None:
        super().__init__(message)
        self.underline = underline


@contextmanager
def reading(name: str, text: str) -> Iterator[None]:
    """Places a mistake in the field that has this text."""
    try:
        yield
    except ReadingError as error:
        *earlier, before = text[: error.span.start].split("\n")
        width = max(1, error.span.end - error.span.start)
        underline = Underline(name, len(earlier) + 1, len(before) + 1, width, str(error.cause))
        raise MisreadFieldError(underline, str(error)) from None


@cache
def parts() -> Any:
    """The macros of the template, which escape all text."""
    loader = PackageLoader("derivations.browser")
    environment = Environment(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    legend = {verdict: wording(f"page.legend_{verdict}") for verdict in ORDER}
    names = {"advice": advice, "legend": legend, "signs": SIGNS, "typeset": typeset, "with_maths": with_maths}
    return environment.get_template("parts.html.jinja").make_module(names)
