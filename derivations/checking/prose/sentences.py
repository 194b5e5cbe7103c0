"""A page as sentences of known kinds of word, and how far each formula in them is in force."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from derivations.checking.prose.lexicon import TOKEN, Kind, grammar, pattern, phrases_in, spelling_of
from derivations.checking.prose.names import is_range, names_written
from derivations.reading.pages.page import Formula, Page
from derivations.reading.syntax.place import Span
from derivations.terms.symbols import Name

DENYING = frozenset({Kind.DENIAL, Kind.FALSE})
BREAKS = frozenset({Kind.BREAK, Kind.CONTRAST})

_MARKUP = re.compile(
    r"\]\([^()\s]*\)|\\(?:begin|end|label|ref|eqref|cite\w*|documentclass|usepackage)\s*(?:\[[^]]*\])?\{[^{}]*\}"
    r"|\\[A-Za-z]+|\\.|<[^<>\s][^<>]*>|^[^\S\n]*\(?(?:[a-z]|[ivx]+|\d+)[.)]\s|[-$*_{}~#>\[\]()（）\"“”`|&–—]",
    re.MULTILINE,
)
_FRAME_TITLE = re.compile(r"\\(?:frametitle|begin\{frame\})\{[^{}$]*\}")
_STOP = re.compile(r"(?<!\.[a-z])[.!?](?!\S)|[。！？]|\n[ \t]*\n")
_ENDS_IN_A_STOP = re.compile(r"[.。](?:\s|\\\\|\\end\{[^{}]*\}|\\label\{[^{}]*\}|\})*\Z")
_PERPENDICULAR = re.compile(r"(?:(?:\\perp|\\bot|\\indep|\\Perp|⊥|⫫)(?![A-Za-z])(?:\\!|\s)*)+")
_BAR = re.compile(r"\\mid\b|\\vert\b|\|")
_BASE = re.compile(r"\s*(?:2|10|e)\s*")
_SHAPES = {
    Kind.MATRIX: re.compile(r"\s*(?:\\mathbb\s*\{?R\}?\s*\^\s*\{|\()?[\w\\ ]+(?:\\times|×)[\w\\ ]+[})]?\s*"),
    Kind.VECTOR: re.compile(r"\s*(?:\\mathbb\s*\{?R\}?|ℝ)\s*\^\s*\{?\w+\}?\s*"),
}
_SIZES = frozenset(map(Name, "kmnKN"))
_LONGEST_LIST = 200  # characters of a formula that may be names

_FOR_A_VALUE = grammar("PREPOSITION [NAMES FORMULA]")
_REPORTED = grammar("UNKNOWN THAT [DETERMINER NOUN]* [NAMES FORMULA DISPLAY]")  # "some say that μ = 0"
_COUNTED = grammar("NAMES (?= [INDEPENDENT IID RANDOM]* [DRAW NOUN VECTOR MATRIX] | [INDEPENDENT IID] UNKNOWN )")
_GOES_ON = grammar("[BREAK DISPLAY]")


class Word(Struct, frozen=True):
    """A word, a phrase or a formula. ``start`` is its offset in the page, and ``text`` a phrase in small letters."""

    kind: Kind
    start: int
    formula: Formula | None = None
    names: tuple[Name, ...] = ()
    text: str = ""
    end: int = 0


class Sentence(Struct, frozen=True, dict=True):
    """Its words, without the fillers."""

    words: tuple[Word, ...]
    span: Span
    is_question: bool = False

    @cached_property
    def kinds(self) -> frozenset[Kind]:
        return frozenset(word.kind for word in self.words)

    @cached_property
    def spelling(self) -> str:
        return spelling_of(word.kind for word in self.words)

    @cached_property
    def names(self) -> tuple[Name, ...]:
        return tuple(name for word in self.words for name in word.names)

    @property
    def is_affirmative(self) -> bool:
        """Whether nothing in it denies, doubts or limits anything."""
        return not (self.is_question or self.kinds & {*DENYING, Kind.LIMIT} or _REPORTED.search(self.spelling))

    def denies(self, at: int) -> bool:
        """Whether the clause of this word may deny it. A display answers only for the words next to it."""
        is_display = self.words[at].kind is Kind.DISPLAY
        ends = [
            i for i, word in enumerate(self.words) if word.kind in BREAKS or (is_display and word.kind is Kind.COMMA)
        ]
        # The colon in "this is false: ..." ends no clause.
        start = max((i for i in ends if i < at and (not i or self.words[i - 1].kind not in DENYING)), default=0)
        stop = min((i for i in ends if i > at), default=len(self.words))
        is_reported = not is_display and _REPORTED.search(self.spelling, start, at + 1)
        return self.is_question or bool(is_reported) or any(word.kind in DENYING for word in self.words[start:stop])

    @property
    def supposes(self) -> bool:
        return Kind.IF in self.kinds or bool(_FOR_A_VALUE.match(self.spelling))


def sentences_of(page: Page) -> list[Sentence]:
    sentences: list[Sentence] = []
    words: list[Word] = []
    start = 0
    for word in [*_words(page), _Stop(len(page.text))]:
        if isinstance(word, Word):
            words += [] if word.kind is Kind.FILLER else [word]
            continue
        if word.is_soft and any(each.kind in (*DENYING, Kind.IF, Kind.LIMIT, Kind.GIVEN) for each in words):
            continue  # the items of a list are under the words that open it
        if words:
            sentences.append(
                Sentence(_with_counts(_without_assertions(words)), Span(start, word.end), word.is_question)
            )
        words, start = [], word.end
    return sentences


def reach_of(sentences: Sequence[Sentence], number: int, at: int) -> int | None:
    """The offset up to which a word of a sentence is in force: 0 if it is denied, and None if there is no end.

    What "if μ = 0" supposes lasts to a "but", or else through its sentence and any that go on with "then" or "hence".
    """
    sentence, later = sentences[number], sentences[number + 1 : number + 20]
    is_taken_back = bool(later) and Kind.FALSE in later[0].kinds and not any(word.formula for word in later[0].words)
    if sentence.denies(at) or is_taken_back:
        return 0
    if not sentence.supposes:
        return None
    words, end = list(sentence.words[at:]), sentence.span.end
    for following in later:
        if not _GOES_ON.match(following.spelling) or (following.kinds == {Kind.DISPLAY} and not _shows(words)):
            break
        words, end = [*words, *following.words], following.span.end
    return next((word.start for word in words if word.kind in (Kind.CONTRAST, Kind.GENERAL)), end)


def _shows(words: list[Word]) -> bool:
    return words[-1].kind is Kind.DISPLAY


def _with_counts(words: list[Word]) -> tuple[Word, ...]:
    """In "n independent trials", n is a number like "two", and nothing is said of it."""
    counts = {match.start() for match in _COUNTED.finditer(spelling_of(word.kind for word in words))}
    return tuple(
        replace(word, kind=Kind.NUMBER, names=()) if i in counts and {*word.names} <= _SIZES else word
        for i, word in enumerate(words)
    )


def _without_assertions(words: list[Word]) -> list[Word]:
    """To say "we know that X is positive" is to say that X is positive."""
    before = [Kind.ASSERTING, *(word.kind for word in words)]
    return [
        word
        for word, last in zip(words, before, strict=False)
        if word.kind is not Kind.ASSERTING and not (word.kind is Kind.THAT and last is Kind.ASSERTING)
    ] or words


class _Stop(Struct, frozen=True):
    end: int
    is_question: bool = False
    is_soft: bool = False  # the start of a list item


def _words(page: Page) -> Iterator[Word | _Stop]:
    """The words and formulas in order, with a stop after each sentence and around each heading."""
    # In "base $2$", the number is part of a phrase.
    formulas = [f for f in page.formulas if f.is_display or not _BASE.fullmatch(f.span.of(page.text))]
    marks: list[tuple[int, int, Formula | None]] = [(*formula.span, formula) for formula in formulas]
    marks += [(end, end, None) for heading in page.headings for end in heading.span]
    marks += [(title.end(), title.end(), None) for title in _FRAME_TITLE.finditer(page.text)]
    items = {item.start() for item in re.finditer(r"\\item\b", page.text)}
    marks += [(item, item, None) for item in items]
    position, last = 0, None
    for start, end, formula in [*sorted(marks, key=lambda mark: mark[:2]), (len(page.text), len(page.text), None)]:
        prose = _MARKUP.sub(lambda markup: re.sub(r"\S", " ", markup[0]), page.text[position:start])
        yield from _prose(prose, position, last, formula)
        yield from _formula(page.text, formula) if formula else [_Stop(start, is_soft=start in items)]
        position, last = max(position, end), formula


def _prose(text: str, offset: int, before: Formula | None, after: Formula | None) -> Iterator[Word | _Stop]:
    """The blank lines around a display end no sentence, but a capital after it does."""
    start = len(text) - len(text.lstrip())
    if before and before.is_display and text.strip() and not text[start].islower():
        yield from [_Stop(offset)] if text[start].isupper() or "\n\n" in text[:start] else []
    start = start if before and before.is_display else 0
    end = len(text.rstrip()) if after and after.is_display else len(text)
    for stop in _STOP.finditer(text, start, max(start, end)):
        yield from _phrases(text[start : stop.start()], offset + start)
        yield _Stop(offset + stop.end(), stop[0] in "?？")
        start = stop.end()
    yield from _phrases(text[start:], offset + start)


def _phrases(text: str, offset: int) -> Iterator[Word | _Stop]:
    tokens = list(TOKEN.finditer(text))
    last = None
    small = [token[0].lower().replace("’", "'") for token in tokens]
    for i, end, kind in phrases_in(small):
        token, start = tokens[i][0], offset + tokens[i].start()
        if i and tokens[i - 1][0].endswith(".") and token.istitle() and kind not in (Kind.NOUN, Kind.UNKNOWN):
            yield _Stop(start)  # "are i.i.d. Then", but not "are i.i.d. Poisson"
        # Chinese and Korean are read a character at a time, so several unknown ones are one word.
        if not (kind is last is Kind.UNKNOWN and len(token) == 1 and not token.isascii()):
            yield Word(kind, start, text=" ".join(small[i:end]), end=offset + tokens[end - 1].end())
        last = kind


def _formula(text: str, formula: Formula) -> Iterator[Word | _Stop]:
    span, source = formula.span, formula.span.of(text)
    word = Word(Kind.DISPLAY if formula.is_display else Kind.FORMULA, span.start, formula)
    if (sign := _PERPENDICULAR.search(source)) and len(source) < _LONGEST_LIST:
        yield from _as_independence(text, word, span, sign)
    elif formula.is_display or len(source) > _LONGEST_LIST or re.match(r"\S{1,2}-[a-z]", text[span.end : span.end + 4]):
        yield word  # in "a $d$-dimensional vector", d is no vector
    elif pattern("order").match(text, span.end):
        yield replace(word, kind=Kind.MATRIX)
    elif shape := next((kind for kind, form in _SHAPES.items() if form.fullmatch(source)), None):
        yield replace(word, kind=shape)
    elif is_range(text, span):
        yield word
    else:
        names = names_written(text, span)
        yield replace(word, kind=Kind.NAMES, names=names) if names else word
    if _ENDS_IN_A_STOP.search(source[-200:]) and not source.rstrip().endswith(("..", r"\right.")):
        yield _Stop(span.end)


def _as_independence(text: str, word: Word, span: Span, sign: re.Match[str]) -> Iterator[Word]:
    """X ⊥ Y | Z is read as the words "X independent of Y given Z"."""
    bar = _BAR.search(sign.string, sign.end())
    parts = [(0, sign.start()), (sign.end(), bar.start() if bar else len(sign.string))]
    parts += [(bar.end(), len(sign.string))] if bar else []
    joints = [(), (Kind.INDEPENDENT, Kind.OF), (Kind.GIVEN,)]
    for (start, end), kinds in zip(parts, joints, strict=False):
        yield from (Word(kind, span.start + start) for kind in kinds)
        names = names_written(text, Span(span.start + start, span.start + end))
        yield replace(word, kind=Kind.NAMES, names=names) if names else word
