"""Which variant a student's page answers, and where each question's working stands in it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from derivations.errors import InputError
from derivations.exams.grading.answer_sheet import identifier
from derivations.phrases import vocabulary, words
from derivations.reading.pages.page import Page
from derivations.reading.pages.traced import blanked
from derivations.reading.syntax.place import Span

_WORDS = vocabulary("submissions")["headings"]
_GAP = r"[ \t\u00a0~:：=#№.*_{}|$\\-]{0,12}"
_VARIANTS = [re.compile(rf"(?:{_WORDS[word]}){_GAP}(\d+)(?![.,]?\d)", re.I) for word in ("variant", "version")]
_TITLE = r"\#{1,6}|\\(?:(?:sub)*section|paragraph)\*?\{|<h[1-6]>"
_STRESS = (
    r"[*_]{1,3}|<(?:b|strong)>|\[|\\(?:textbf|textit|textsc|emph|underline|item)[{\[]|\{\\(?:bf|bfseries|[Ll]arge)\b"
)
_OPENING = r"^[ \t]*(?:(?:[-*+>][ ]|\\(?:noindent|item|par|medskip|bigskip|newpage)\b(?!\[))[ \t]*){0,3}"
_CLOSING = rf"(?:[ \t.:：)*_}}\]]|</\w+>|{_WORDS['points']})*"
_NUMBER = r"(?P<number>\d{1,3})(?!\d|[.,]\d)"
_NAMED, _TITLED, _LISTED, _COUNTED = (
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        # Without markup, "Question 2 gives ..." is a sentence and no heading.
        rf"{_OPENING}(?P<markup>(?:(?:{_TITLE}|{_STRESS})[ \t]*){{1,3}})?(?:{_WORDS['question']}){_GAP}{_NUMBER}"
        rf"(?:{_WORDS['after_a_number']}|(?(markup)|(?=[a-z]?[ \t]*(?:[-.:：()—–\\]|$)))){_CLOSING}",
        rf"{_OPENING}(?:{_TITLE})[ \t*]*{_NUMBER}{_CLOSING}",
        rf"{_OPENING}(?:{_STRESS})?\(?{_NUMBER}(?=[.)] |[.)]?[*}}\]]|[.)]$| ?\(?[a-z]\)){_CLOSING}",
        rf"\\begin\{{(?:homework)?(?:{_WORDS['question']})\*?\}}|\\(?:question|problem)\b|\\section\{{[^{{}}\n]*\}}",
    )
)
_LIST = re.compile(r"\\(begin|end)\{(?:enumerate|itemize)\}|\\item\b")


class Outline(Struct, frozen=True):
    """The stretches of text for each question, by its number. It ``is_guessed`` unless the headings name them."""

    stretches: dict[int, list[Span]]
    is_guessed: bool = False


def variant_named(texts: Sequence[str], variants: Sequence[str]) -> str:
    """The one that the first of the texts to name any names. An exam of one variant needs no name."""
    named = ({identifier(number) for number in pattern.findall(text)} for pattern in _VARIANTS for text in texts)
    found, known = sorted(next(filter(None, named), ())), {identifier(variant): variant for variant in variants}
    if found[1:]:
        raise InputError(words("submission.several_variants", variants=tuple(found)))
    if not found and variants[1:]:
        raise InputError(words("submission.no_variant"))
    if found and found[0] not in known:
        raise InputError(words("submission.unknown_variant", variant=found[0]))
    return known[found[0]] if found else variants[0]


def outline_of(page: Page, questions: int) -> Outline:
    text = blanked(page.text, (formula.span for formula in page.formulas if formula.is_display))
    if named := list(_numbered(_NAMED, text)):
        return Outline(_stretches(named, text))
    if questions == 1:
        return Outline({1: [Span(0, len(text))]})
    counted = [Span(*match.span()) for match in _COUNTED.finditer(text)]
    guesses = (_numbered(_TITLED, text), enumerate(counted, 1), enumerate(_items(text), 1), _numbered(_LISTED, text))
    for headings in map(list, guesses):
        # Numbers that repeat or go back are the steps of an answer.
        if headings and headings[-1][0] <= questions and all(a[0] <= b[0] for a, b in pairwise(headings)):
            return Outline(_stretches(headings, text), is_guessed=True)
    raise InputError(words("submission.no_headings"))


def only(page: Page, stretches: Sequence[Span]) -> tuple[Page, Span]:
    """The page without what lies between the stretches, for a student who came back to a question."""
    between = [Span(first.end, second.start) for first, second in pairwise(stretches)]
    formulas = (f for f in page.formulas if any(span.start <= f.span.start < span.end for span in stretches))
    joined = replace(page, text=blanked(page.text, between), formulas=tuple(formulas))
    return joined, Span(stretches[0].start, stretches[-1].end)


def _numbered(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, Span]]:
    return ((int(match["number"]), Span(*match.span())) for match in pattern.finditer(text))


def _items(text: str) -> Iterator[Span]:
    """Those of the outermost LaTeX lists."""
    depth = 0
    for match in _LIST.finditer(text):
        depth += {"begin": 1, "end": -1}.get(match[1], 0)
        if depth == 1 and not match[1]:
            yield Span(*match.span())


def _stretches(headings: Sequence[tuple[int, Span]], text: str) -> dict[int, list[Span]]:
    stretches: dict[int, list[Span]] = {}
    ends = [*(heading.start for _, heading in headings[1:]), len(text)]
    for (number, heading), end in zip(headings, ends, strict=True):
        stretches.setdefault(number, []).append(Span(heading.end, end))
    return stretches
