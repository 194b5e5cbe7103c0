"""Finds headings, and the run-in titles that start an exercise."""

import re
from collections.abc import Iterator

from derivations.reading.pages.groups import argument
from derivations.reading.pages.page import Heading
from derivations.reading.syntax.place import Span

_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
_BELOW_ALL = len(_SECTIONS) + 1

_EXERCISE = (
    r"(?:exercise|problem|question|task|example|aufgabe|übung|beispiel|ejercicio|problema|exercice|problème"
    r"|esercizio|exercício|questão|opgave|zadanie|задача|упражнение|문제|예제|习题|练习|问题|例题|問題|問|例)"
)
_RUN_IN = re.compile(
    rf"""^[ \t]*(?:[-*+][ ]|\\(?:noindent|item|par|medskip|bigskip)\b[ \t]*)*
    (?P<bold>[*_]{{1,3}}|<(?:b|strong)>|\[|\\(?:textbf|textit|textsc|emph|underline)\{{|\{{\\(?:bf|bfseries|it)\b[ ]*)?
    (?P<title>(?:{_EXERCISE}[ ~]*\#?|Q)[A-Z]?\d++(?:\.\d+)*+[a-z]?)
    (?(bold)|(?=[ \t]*(?:[.:：)(—–-]|$)))""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_EXERCISE_COMMAND = re.compile(
    rf"\\begin\{{(?:homework)?(?:{_EXERCISE}|prob|exer|ex)\*?\}}|\\(?:titled)?(?:question|problem|exercise)\b", re.I
)
_HASHES = re.compile(r"^[ ]{0,3}(#{1,6})(?:[ \t]+|(?=[^\W\d]))(.*)", re.MULTILINE)
_UNDERLINED = re.compile(r"(?:\A|(?<=\n\n))[ ]{0,3}(\w.*)\n[ ]{0,3}(={2,}|-{2,})[ \t]*$", re.MULTILINE)
_HTML = re.compile(r"<h([1-6])\b[^<>]*>(.{0,300}?)</h\1>", re.IGNORECASE)
_SECTION = re.compile(rf"\\({'|'.join(_SECTIONS)})\*?\s*(?:\[[^\[\]]*\])?(?=\s*\{{)")


def headings_in(prose: str, is_latex: bool) -> list[Heading]:
    """The headings of a text whose displays are blank."""
    titled = [*_sections(prose), *(() if is_latex else _markdown_headings(prose))]
    run_in = [Span(*match.span("title")) for match in _RUN_IN.finditer(prose)]
    run_in += [Span(*match.span()) for match in _EXERCISE_COMMAND.finditer(prose)]
    # An underlined "Exercise 2" is found twice, and keeps the level of its underline.
    by_start = {span.start: Heading(_BELOW_ALL, span) for span in run_in} | {h.span.start: h for h in titled}
    return [by_start[start] for start in sorted(by_start)]


def _markdown_headings(prose: str) -> Iterator[Heading]:
    yield from (Heading(len(match[1]), Span(*match.span(2))) for match in _HASHES.finditer(prose))
    yield from (Heading(1 + (match[2][0] == "-"), Span(*match.span(1))) for match in _UNDERLINED.finditer(prose))
    yield from (Heading(int(match[1]), Span(*match.span(2))) for match in _HTML.finditer(prose))


def _sections(prose: str) -> Iterator[Heading]:
    for match in _SECTION.finditer(prose):
        if title := argument(prose, match.end()):
            yield Heading(_SECTIONS.index(match[1]) + 1, title[0])
