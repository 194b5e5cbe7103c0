"""What a sentence says of vectors and matrices: "A is a symmetric d × d matrix", "the covariance matrix Σ"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from itertools import groupby

from msgspec import Struct

from derivations.checking.prose.lexicon import Kind, pattern
from derivations.checking.prose.mentions import Mention, mentions_in
from derivations.checking.prose.sentences import DENYING, Sentence, Word
from derivations.reading.syntax.parser import parse_text
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Group, Number, Tree, factors_of, is_mark, run_of, scripts_of, word_of
from derivations.terms.symbols import Name


class Trait(StrEnum):
    """Each value names a pattern of words."""

    MATRIX = "is_matrix"
    VECTOR = "is_vector"
    NUMBER = "is_number"
    ROW = "is_row"
    SQUARE = "is_square"
    IDENTITY = "is_identity"
    SYMMETRIC = "is_symmetric"
    DEFINITE = "is_definite"
    DIAGONAL = "is_diagonal"
    ORTHOGONAL = "is_orthogonal"
    INVERTIBLE = "is_invertible"
    FULL_RANK = "has_full_rank"
    SPECIAL = "is_special"


NOUNS = frozenset({Trait.MATRIX, Trait.VECTOR, Trait.NUMBER})

_LENGTH = re.compile(r"(?:\$|\\\()?\s*(\\?\w+)\s*(?:\$|\\\))?-(?:dimensional|vector)")
_NO_WORDS = re.compile(r"\$[^$]*\$|\\\(.*?\\\)|\\[A-Za-z]+|[$*_{}]")
_EXPRESSIBLE = re.compile(r"non[ -]?singular|orthogonal matri|unit matri|正交矩?[阵陣]|직교 ?행렬", re.IGNORECASE)
_OF_ANOTHER = re.compile(r"\b(?:of|between)\s+(?:(?:the|a|an|each|these|those|their|its)\b.*)?$", re.DOTALL)
_SINGULAR = re.compile(r"^(?:is|was|denotes|represents|stands|be an?)\b")
_VERB = re.compile(r"\\sim\b|[∼=]")
_NARROWING = frozenset({Kind.OF, Kind.PREPOSITION, Kind.GIVEN, Kind.DEPENDS, Kind.FUNCTION_OF})
_GOING_ON = frozenset({Kind.WITH, Kind.OF, Kind.AND, Kind.COMMA})


class Said(Struct, frozen=True):
    """``sizes`` are the rows and the columns as written, or a vector's length. Denied traits are not ``affirmed``."""

    name: Name
    word: Word
    traits: frozenset[Trait]
    sizes: tuple[Tree, ...] = ()
    is_affirmed: bool = True
    is_unrestricted: bool = False  # "any matrix"


def shapes_said(sentence: Sentence, previous: Sentence | None, text: str) -> Iterator[Said]:
    mentions = mentions_in(sentence, previous)
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        # "X has full column rank", and "a matrix of full rank"
        more = following.words if following and not following.names and following.before in _GOING_ON else ()
        is_doubted = mention.is_denied or Kind.LIMIT in sentence.kinds or {w.kind for w in more} & DENYING
        for word, phrases in _phrases_by_name(mention, text):
            traits = frozenset().union(*(_traits(_source(phrase, text)) for phrase in phrases))
            traits |= _traits(_source(more, text)) & {Trait.FULL_RANK, Trait.SPECIAL}
            sizes = next(filter(None, (_sizes(phrase, text) for phrase in (*phrases, more[:2]))), ())
            is_unrestricted = bool(mention.kinds & {Kind.ANY, Kind.GENERAL})
            for name in word.names if traits or sizes else ():
                yield Said(name, word, traits, sizes, not (is_doubted or mention.kinds & DENYING), is_unrestricted)


def sizes_of_space(tree: Tree) -> tuple[Tree, ...]:
    """d for ℝ^d, and n and p for ℝ^{n × p}."""
    base, _, above = scripts_of(tree)
    if word_of(base) not in ("ℝ", "R", "Rcal") or above is None or is_mark(above, "+", "-"):
        return ()
    return _crossed(above) or (() if above == Number(above.span, "1") else (above,))


def _phrases_by_name(mention: Mention, text: str) -> Iterator[tuple[Word, list[tuple[Word, ...]]]]:
    """Words before some names describe those. Words with a verb describe all the names since the last verb."""
    runs = [tuple(run) for _, run in groupby(mention.words, key=lambda word: bool(word.names))]
    phrases: dict[Word, list[tuple[Word, ...]]] = {word: [] for word in mention.words if word.names}
    subjects: list[Word] = []
    for run, following in zip(runs, [*runs[1:], ()], strict=False):
        if run[0].names:
            subjects += run
        elif subjects and _is_predicate(run, is_last=not following):
            # In "the inverse of A is symmetric", nothing is said of A.
            shared = [] if _SINGULAR.search(_source(run, text)) else [w for w in subjects if not _is_clause(w, text)]
            for word in dict.fromkeys([*shared, subjects[-1]]) if mention.before not in _NARROWING else ():
                phrases[word].append(run)
            subjects = []
        elif following and not _OF_ANOTHER.search(text[run[0].start : following[0].start].rstrip("$\\(")):
            # In "with covariance Σ, and B is constant", the noun is Σ's alone.
            noun = _source(run, text)
            is_plural = noun.endswith("s") if noun.isascii() else not _is_clause(following[0], text)
            for word in following if is_plural else following[:1]:
                phrases[word].append(run)
    yield from phrases.items()


def _is_clause(word: Word, text: str) -> bool:
    """Whether the formula says something itself, as ε ~ N(0, Ω) does, and so shares no verb with the next name."""
    return word.formula is not None and bool(_VERB.search(word.formula.span.of(text)))


def _is_predicate(run: tuple[Word, ...], is_last: bool) -> bool:
    """It has a verb, or leaves out that of the clause before: "…, and K a square matrix"."""
    is_short = run[0].kind is Kind.DETERMINER or not run[0].text.isascii() or run[0].formula is not None
    return any(word.kind is Kind.BE for word in run) or (is_last and is_short)


def _source(phrase: tuple[Word, ...], text: str) -> str:
    written = [word for word in phrase if word.formula is None]
    return text[written[0].start : written[-1].end] if written else ""


def _traits(source: str) -> frozenset[Trait]:
    prose = " ".join(_NO_WORDS.sub(" ", source).split())
    rest = _EXPRESSIBLE.sub("", pattern(Trait.FULL_RANK).sub("", prose))
    return frozenset(trait for trait in Trait if pattern(trait).search(rest if trait is Trait.SPECIAL else prose))


def _sizes(phrase: tuple[Word, ...], text: str) -> tuple[Tree, ...]:
    for word in phrase:
        if (length := _LENGTH.match(text, word.start)) and Trait.VECTOR in _traits(_source(phrase, text)):
            source = length[1]
        elif word.formula and not word.formula.is_display:
            source = word.formula.span.of(text)
        else:
            continue
        with suppress(ReadingError):
            tree = parse_text(source, Dialect.LATEX)
            tree = tree.content if isinstance(tree, Group) else tree
            if word.formula and pattern("order").match(text, word.formula.span.end):  # "n阶方阵"
                return tree, tree
            if sizes := (tree,) if length else sizes_of_space(tree) or _crossed(tree):
                return sizes
    return ()


def _crossed(tree: Tree) -> tuple[Tree, ...]:
    items = factors_of(tree)
    crosses = [place for place, item in enumerate(items) if is_mark(item, "·")]
    return (run_of(items[: crosses[0]]), run_of(items[crosses[0] + 1 :])) if len(crosses) == 1 else ()
