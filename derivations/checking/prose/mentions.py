"""What a sentence says of each name in it: "let X be random and c a constant" has two mentions."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from derivations.checking.prose.lexicon import Kind, grammar, spelling_of
from derivations.checking.prose.sentences import BREAKS, DENYING, Sentence, Word
from derivations.terms.symbols import Name

_LISTING = frozenset({Kind.COMMA, Kind.AND})
_NARROWING = frozenset({Kind.OF, Kind.WITH, Kind.PREPOSITION, Kind.GIVEN, Kind.IF, Kind.DEPENDS, Kind.FUNCTION_OF})
_JOINTS = _LISTING | _NARROWING | BREAKS | {Kind.THAT}
_SHAPES = frozenset({Kind.VECTOR, Kind.MATRIX})
_TRAILS_OFF = grammar("NAMES .* [UNKNOWN MEAN VAR CORRELATED]")  # "X is a constant multiple", "X has positive mean"


class Mention(Struct, frozen=True):
    """Some names and the words that describe them, between the joints ``before`` and ``after``."""

    words: tuple[Word, ...]
    sentence: Sentence
    before: Kind | None = None
    after: Kind | None = None

    @property
    def names(self) -> tuple[Name, ...]:
        return tuple(name for word in self.words for name in word.names)

    @property
    def kinds(self) -> frozenset[Kind]:
        return frozenset(word.kind for word in self.words)

    @property
    def is_denied(self) -> bool:
        return any(self.sentence.denies(self.sentence.words.index(word)) for word in self.words[:1])

    def affirms(self, kind: Kind) -> bool:
        """Whether the names are said to be of this kind, with nothing that may deny or narrow that.

        "The mean of X is constant" and "X is constant on A" do not make X a constant.
        """
        is_object = self.before in _NARROWING and Kind.BE in self.kinds
        is_narrowed = self.after in _NARROWING and Kind.BE in self.kinds
        is_plain = not (is_object or is_narrowed or _TRAILS_OFF.search(spelling_of(word.kind for word in self.words)))
        is_doubted = self.is_denied or self.sentence.kinds & {Kind.LIMIT, Kind.IF} or self.kinds & DENYING
        return kind in self.kinds and is_plain and not is_doubted


def mentions_in(sentence: Sentence, previous: Sentence | None) -> list[Mention]:
    """A predicate with no names, as in "both are random", speaks of those of the sentence before."""
    phrases = list(_phrases(sentence))
    if not sentence.names and Kind.BE in sentence.kinds and previous and previous.names:
        is_pronoun = [word.kind for word in sentence.words[:2]] == [Kind.DETERMINER, Kind.BE]
        named = tuple(word for word in previous.words if word.names and is_pronoun)
        return [replace(phrase, words=(*phrase.words, *named)) for phrase in phrases]
    mentions: list[Mention] = []
    for phrase in phrases:
        last = mentions[-1] if mentions else None
        if last and _belong_together(last, phrase):
            mentions[-1] = replace(last, words=(*last.words, *phrase.words), after=phrase.after)
        else:
            mentions.append(phrase)
    return mentions


def _belong_together(first: Mention, second: Mention) -> bool:
    """As in "X is positive and random", "the rate R and the time T are random" and "a vector of weights w"."""
    if not second.names:
        is_aside = second.before is Kind.BREAK and second.words[0].kind is Kind.BE  # "Z, which is random"
        is_space = any(word.formula and word.kind in _SHAPES for word in second.words)  # "x and y are in ℝ^d"
        is_more = second.before in _LISTING and first.before is not Kind.WITH and Kind.DISPLAY not in second.kinds
        return bool(first.names) and (is_aside or is_space or is_more)
    if not first.names:
        return second.before is Kind.OF and bool(first.kinds & _SHAPES)
    is_subject = Kind.BE not in first.kinds and first.before not in _NARROWING and first.words[-1].kind is Kind.NAMES
    return second.before is Kind.AND and is_subject and Kind.BE in second.kinds


def _phrases(sentence: Sentence) -> Iterator[Mention]:
    """The runs of words between joints. A list of names is not divided."""
    words: list[Word] = []
    before = None
    for i, word in enumerate(sentence.words):
        if word.kind not in _JOINTS:
            words.append(word)
        elif not _is_within_a_list(words, sentence.words[i:]):
            yield from [Mention(tuple(words), sentence, before, word.kind)] if words else []
            words, before = [], word.kind
    yield from [Mention(tuple(words), sentence, before)] if words else []


def _is_within_a_list(phrase: list[Word], rest: tuple[Word, ...]) -> bool:
    """The "and" of "X and Y", but not that of "the mean is μ and c is a constant"."""
    following = next((word for word in rest if word.kind not in _LISTING), None)
    if rest[0].kind not in _LISTING or not phrase or following is None:
        return False
    has_verb = any(word.kind is Kind.BE for word in phrase)
    # In "independent of X, and Y is random", the comma ends the clause.
    is_clause = [word.kind for word in rest[:2]] == [Kind.COMMA, Kind.AND] and sum(len(w.names) for w in phrase) < 2
    return phrase[-1].kind is following.kind is Kind.NAMES and not has_verb and not is_clause
