"""One question's stretch of a page, as a page of its own in which plain text is read as mathematics too."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from derivations.phrases import vocabulary
from derivations.reading.pages.page import Formula, Page
from derivations.reading.pages.plain_text import undelimited_formulas
from derivations.reading.pages.traced import blank, blanked, patched
from derivations.reading.syntax.place import Span
from derivations.terms.symbols import GREEK

_PATTERNS = vocabulary("working")["patterns"]
_OPENER = re.compile(r"(?:\$|\\[(\[]|\\begin\{[\w*]+\}(?:\{\w*\})?)\s*$")
_MARKUP = re.compile(
    r"\$+|\\[][()]|\\(?:begin|end)\{[\w*]+\}|\\(?:item|par|noindent|textbf|emph)\b|\*\*(?![0-9(])|^#+", re.M
)
_LETTER = "|".join(name for name in GREEK if name.islower() and name not in ("xi", "pi", "ell"))
_NAME = rf"(?:{_LETTER}|[^\W\d_])"
_KEYBOARD = (  # none makes a word longer
    (rf"(?<![A-Za-z\\])({_NAME})[-_]?hat(?![a-z])", "\\1\u0302"),
    (rf"(?<![A-Za-z\\])hat\(({_NAME})\)", "\\1\u0302"),
    (r"(?<![A-Za-z\\])(?:([xyXY])[-_]?bar(?![a-z])|mean\(([xy])\))", "\\1\\2\u0304"),
    (r"\bsum\(([xy])\)", r"Σ\1_i"),
    (r"\bsum(?![a-z])(?=[(_])", "Σ"),
    (r"\b([Nn])0\b", r"\1₀"),
    (r"\b([Nn])1\b", r"\1₁"),
    (r"(?<=[ΣΠ(])([xy])i\b", r"\1ᵢ"),
    (r"^(?:=>|->)$", "⇒"),
    (r"^propto$", "∝"),
    ("~", "∼"),
)
_SPELT_OUT = re.compile(rf"(?<![A-Za-ce-z\\])(?!(?:beta|gamma)\()({_LETTER})(?![a-z])")
_NUMBER = r"-?[0-9]*\.?[0-9]+(?:/[0-9]+|%)?(?![\w/^*(]|\.[0-9]|\)| ?[-+*/=±] | (?:out of|in) [0-9])"


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name], re.IGNORECASE | re.MULTILINE)


class Script(Struct, frozen=True):
    """``written`` is the student's own text, with the offsets of the page's. ``prose`` has blanks for the formulas.

    ``labels`` are the offsets of "(a)" and its like, each with the position of its part.
    """

    page: Page
    written: str
    prose: str
    undelimited: frozenset[Formula]
    labels: tuple[tuple[int, int], ...]

    def part_at(self, offset: int) -> int | None:
        count = bisect_right(self.labels, offset, key=lambda label: label[0])
        return self.labels[count - 1][1] if count else None

    def start_of_part_at(self, offset: int) -> int:
        return max((start for start, _ in self.labels if start <= offset), default=0)


def script_of(page: Page, within: Span, parts: int) -> Script:
    start, written = within.start, within.of(page.text)
    inside = (formula for formula in page.formulas if start <= formula.span.start < within.end)
    shifted = (Formula(Span(f.span.start - start, f.span.end - start), f.is_display) for f in inside)
    delimited = [f for f in shifted if _OPENER.search(written[max(f.span.start - 40, 0) : f.span.start])]
    outside = blanked(written, (formula.span for formula in delimited))
    marks = [(mark, ord(mark[mark.lastindex or 0].lower()) - ord("a")) for mark in pattern("part").finditer(outside)]
    marks = [(mark, position) for mark, position in marks if position < parts]
    if not marks and len(numbered := list(pattern("numbered_part").finditer(outside))) == parts > 1:
        marks = [(mark, position) for position, mark in enumerate(numbered)]
    outside = _MARKUP.sub(lambda markup: blank(markup[0]), blanked(outside, (mark.span() for mark, _ in marks)))
    respelt = [(word.start(), new) for word in re.finditer(r"\S+", outside) if (new := _respelt(word[0])) != word[0]]
    outside = patched(outside, respelt)
    undelimited = list(_in_plain_text(outside, delimited))
    formulas = sorted([*delimited, *undelimited], key=lambda formula: formula.span)
    own = Page(patched(written, respelt), tuple(formulas), (), lambda offset: page.place(start + offset))
    prose = blanked(outside, (formula.span for formula in undelimited))
    labels = tuple((mark.start(), position) for mark, position in marks if parts > 1)
    return Script(own, written, prose, frozenset(undelimited), labels)


def _respelt(word: str) -> str:
    """``lambda_hat`` as λ̂, padded so that no offset moves."""
    short = word
    for keyboard, symbols in _KEYBOARD:
        short = re.sub(keyboard, symbols, short)
    return _SPELT_OUT.sub(lambda name: GREEK[name[1]], short).ljust(len(word))


def _in_plain_text(text: str, delimited: list[Formula]) -> Iterator[Formula]:
    """Runs of symbols, and the numbers that sentences give as values."""
    # A word in the place of each delimited formula keeps a run from crossing it.
    text = patched(text, ((f.span.start, "漢") for f in delimited if f.span.end > f.span.start))
    runs = list(undelimited_formulas(text))
    yield from runs
    rest = patched(blanked(text, (run.span for run in runs)), ((run.span.start, "漢") for run in runs))
    for value in re.finditer(
        rf"(?im)(?:{_PATTERNS['before_a_value']}|, (?=[0-9]+[./][0-9]))(?<![^\W一-鿿]|\.)({_NUMBER})", rest
    ):
        yield Formula(Span(*value.span(1)), is_display=False)
