"""Finds the formulas in a text by their delimiters."""

import re
from collections.abc import Iterator

from derivations.phrases import words
from derivations.reading.pages.groups import after_arguments, argument, option
from derivations.reading.pages.page import Formula
from derivations.reading.pages.traced import Sources, Traced
from derivations.reading.syntax.place import Span

LONGEST_FORMULA = 200_000  # characters
ENVIRONMENT = (
    r"(?:equation|align|aligned|alignat|flalign|gather|gathered|multline|split|eqnarray|IEEEeqnarray"
    r"|displaymath|dmath|math)\*?"
)
_OPENER = re.compile(rf"\\\\[\[(](?![-\d.]+[a-z]{{2}}\])|\\begin\s*\{{({ENVIRONMENT})\}}|\\ensuremath\b|\\.|\$\$?")
_INSIDE_DOLLARS = re.compile(r"\\(?:text[a-z]*|mbox)\s*\{[^{}]*\}|\\.|\$|\n[ \t]*\n")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_WORDS = re.compile(r"(?<![\\\w])(?:[^\W\d_]{2,},? +){2}[^\W\d_]{2,}|[\u3040-\u9fff\uac00-\ud7af]{2}|^#+ ", re.M)
_TEXT = re.compile(r"\\(?:[a-z]*text[a-z]*|mbox|mathrm|tag)\*?\s*\{(?:[^{}]|\{[^{}]*\})*\}")
_MATHS = re.compile(r"[\\^_=<>≤≥≈∝]")


class _Unclosed(Exception):
    pass


def formulas_in(source: Traced, sources: Sources, has_prices: bool) -> Iterator[Formula]:
    """Each formula. One that is not closed is reported. With prices, a dollar sign may be only that."""
    position = 0
    while opener := _OPENER.search(source.text, position):
        try:
            formula, position = _formula(source.text, opener, has_prices) or (None, opener.end())
        except _Unclosed:
            formula, position = None, opener.end()
            sources.report(source.origins[opener.start()], words("page_file.unclosed_formula", opener=opener[0]))
        if formula and formula.span.of(source.text).strip():
            yield formula


def _formula(text: str, opener: re.Match[str], has_prices: bool) -> tuple[Formula, int] | None:
    """The formula that opens here, if one does, and the position after its closer."""
    match opener[0]:
        case "$":
            return _between_dollars(text, opener, has_prices)
        case r"\ensuremath":
            found = argument(text, opener.end())
            return found and (Formula(found[0], False), found[1])
        case "$$":
            return _enclosed(text, opener, r"(?<!\\)\$\$|(?<=\\\\)\$\$", True)
        case r"\[" | r"\(":
            found_formula = _enclosed(text, opener, r"(?<!\\)\\" + _mirror(opener), opener[0] == r"\[")
            # Markdown also escapes brackets in this way: \[sic\].
            return None if has_prices and _is_prose(found_formula[0].span.of(text)) else found_formula
        case r"\\[" | r"\\(" if has_prices:
            # Some Markdown engines need the backslash doubled.
            return _enclosed(text, opener, r"\\\\" + _mirror(opener), opener[0] == r"\\[")
    if not (name := opener[1]):
        return None
    formula, end = _enclosed(text, opener, rf"\\end\s*\{{{re.escape(name)}\}}", name != "math")
    start = formula.span.start
    if name.startswith(("alignat", "IEEE")):
        start = after_arguments(text, (option(text, start) or (None, start))[1], 1)
    return Formula(Span(min(start, formula.span.end), formula.span.end), formula.is_display), end


def _mirror(opener: re.Match[str]) -> str:
    return r"\]" if opener[0].endswith("[") else r"\)"


def _enclosed(text: str, opener: re.Match[str], closer: str, is_display: bool) -> tuple[Formula, int]:
    start = opener.end()
    closer_or_opener = re.compile(rf"({closer})|(?<!\\){re.escape(opener[0])}")
    end = closer_or_opener.search(text, start, start + LONGEST_FORMULA)
    if end and end[1] and not _runs_into_prose(text, start, end):
        return Formula(Span(start, end.start()), is_display), end.end()
    raise _Unclosed


def _runs_into_prose(text: str, start: int, closer: re.Match[str]) -> bool:
    """Whether what looks like the closer belongs to a later formula. Blank lines alone do not show that."""
    _, *paragraphs = _BLANK_LINE.split(text[start : closer.start()])
    if not paragraphs:
        return False
    following = _BLANK_LINE.split(text[closer.end() : closer.end() + 2000])[0]
    next_display, is_closed, _ = following.partition("$$")
    opens_another = closer[0] == "$$" and is_closed and _MATHS.search(next_display) and "$" not in next_display
    return bool(opens_another) or any(map(_is_prose, paragraphs))


def _is_prose(text: str) -> bool:
    return bool(_WORDS.search(_TEXT.sub("", text))) and not _MATHS.search(re.sub(r"\$[^$]*\$|\\\(.*?\\\)", "", text))


def _between_dollars(text: str, opener: re.Match[str], has_prices: bool) -> tuple[Formula, int] | None:
    start = opener.end()
    marks = _INSIDE_DOLLARS.finditer(text, start, start + LONGEST_FORMULA)
    end = next((mark for mark in marks if not mark[0].startswith("\\")), None)
    if end is None or end[0] != "$":
        if has_prices:
            return None
        raise _Unclosed
    span = Span(start, end.start())
    if has_prices and _is_money(text[max(0, start - 2) : start - 1], span.of(text), text[end.end() : end.end() + 1]):
        return None
    return Formula(span, False), end.end()


def _is_money(before: str, inside: str, after: str) -> bool:
    """Whether the first of two dollar signs is a currency, a shell's variable or the like."""
    if _is_prose(inside):
        return True
    is_loose = inside[-1].isspace() or (inside[-1] in "([（" and not _MATHS.search(inside))
    if after.isdigit() and (is_loose or inside[0].isdigit()):
        return True
    if inside[0].isdigit() and is_loose:
        return not _MATHS.search(inside) or bool(_WORDS.search(_TEXT.sub("", inside)))
    if before.isdigit() and not inside[0].isalpha() and inside[0] != "\\":
        return not _MATHS.search(inside) or inside[-1].isdigit()
    return is_loose and not inside[0].isspace() and after.strip() not in ("", *".,;:)") and not _MATHS.search(inside)
