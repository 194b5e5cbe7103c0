"""The sentences that say that variables are independent. Any word that does not fit leaves a sentence unread."""

import re
from collections.abc import Iterator
from itertools import combinations

from msgspec import Struct

from derivations.checking.prose.lexicon import Kind, grammar
from derivations.checking.prose.names import covers, letter_of, plates_of
from derivations.checking.prose.sentences import Sentence, Word
from derivations.terms.symbols import Name

# An unknown word is taken for a noun only after a determiner ("the two incomes S and T") or the predicate itself.
_NOUN = "[NOUN NUMBER RANDOM DRAW VECTOR POSITIVE NONNEGATIVE SIGNED]"
_DESCRIBED = f"(?: [DETERMINER ANY]+ UNKNOWN{{0,2}} )? {_NOUN}*"
_LIST = f"{_DESCRIBED} NAMES (?: [COMMA AND]+ {_DESCRIBED} NAMES )*"
_PREDICATE = "(?P<predicate> PAIRWISE? [INDEPENDENT IID UNCORRELATED] )"
_PARAMETER = "DETERMINER* [NOUN NUMBER]* [MEAN VAR SD RATE SCALE PRECISION PARAMETER]+ BE? [NAMES FORMULA UNKNOWN]?"
_DETAILS = f"(?: COMMA? DETERMINER? [WITH AND] {_PARAMETER} )*"
_IS_A = f"BE? DETERMINER* [UNKNOWN]? (?: {_NOUN} | CONSTANT )*"
_OTHER_CLAUSE = f"{_LIST} (?: BE | DETERMINER ) {_IS_A} {_DETAILS} [COMMA AND BREAK]+"
_CONDITION = f"PREPOSITION? GIVEN (?P<lead> {_LIST} ) COMMA? | (?P<lead_ko> {_LIST} ) BE? GIVEN COMMA?"
_OPENING = f"(?: {_OTHER_CLAUSE} ){{0,2}} [BREAK IF PREPOSITION]* (?: {_CONDITION} )?"
_CLOSING = f"""{_NOUN}* AND? (?: COMMA? GIVEN (?P<given> {_LIST} ) )?
    (?: $ | DISPLAY | [BREAK WITH AND IF] | COMMA (?! [PREPOSITION GIVEN OF UNKNOWN] ) | PREPOSITION FORMULA $ )"""
_SENTENCES = [
    f"{_OPENING} {core} {_CLOSING}"
    for core in (
        # ε is an error with variance σ², independent of X
        f"""(?P<these> {_LIST} ) {_IS_A} {_DETAILS} [COMMA AND BREAK THAT]* BE? {_PREDICATE} OF
            (?P<others> {_LIST} ) (?! BE | [COMMA AND]* NAMES (?! BE ) )""",
        # X는 Y와 독립이다
        f"(?P<these> {_LIST} ) BE (?P<others> {_LIST} ) AND {_PREDICATE}",
        # X and Y are independent, or are a random sample from a normal population
        f"""(?P<these> {_LIST} ) (?: BE DETERMINER* (?: {_NOUN}+ OF )? {_NOUN}* [COMMA AND THAT BREAK]* BE? )?
            DETERMINER* {_PREDICATE} (?: UNKNOWN? {_NOUN}* FORMULA? {_NOUN}* | UNKNOWN? {_NOUN}+ NAMES {_NOUN}*
            | {_NOUN}* OF (?: NUMBER [NAMES NUMBER]? OF )? DETERMINER* UNKNOWN? {_NOUN}*
            (?: FORMULA | {_NOUN} NAMES? ) {_NOUN}* )""",
        # for independent X and Y
        f"[DETERMINER ANY]* {_PREDICATE} UNKNOWN? (?P<these> {_LIST} ) (?! [COMMA AND]* NAMES )",
    )
]
_LONGEST_SENTENCE = 60  # words


class Independence(Struct, frozen=True):
    """The ``members`` are independent given some names: all together, only in pairs, or only uncorrelated.

    If ``is_sample``, so are the entries of a member such as X_*. Otherwise X_i is independent only of Y_i.
    """

    members: tuple[Name, ...]
    given: frozenset[Name] = frozenset()
    kind: Kind = Kind.INDEPENDENT
    is_sample: bool = False

    def separates(self, first: set[Name], second: set[Name]) -> bool:
        """Whether it makes these names independent of those. X_i may be X_j, but X_1 is not X_2."""
        names = first | second
        if not all(any(covers(member, name) for member in self.members) for name in names):
            return False
        if self.kind is not Kind.INDEPENDENT and len(names) > 2:
            return False
        return all(self._differ(one, other) for one in first for other in second)

    def _differ(self, one: Name, other: Name) -> bool:
        are_entries = not (one in self.members or other in self.members)
        if letter_of(one) != letter_of(other):
            return self.is_sample or not are_entries or one.subscript == other.subscript
        are_numbered = all(name.subscript.replace(",", "").isdigit() for name in (one, other))
        return one != other and (self.is_sample and are_numbered if are_entries else {one, other} <= {*self.members})


def independence_in(sentence: Sentence, text: str) -> Iterator[Independence]:
    if not sentence.is_affirmative or len(sentence.words) > _LONGEST_SENTENCE:
        return
    if sentence.kinds & {Kind.INDEPENDENT, Kind.IID, Kind.UNCORRELATED}:
        matches = (grammar(rule).match(sentence.spelling) for rule in _SENTENCES)
        if match := next((match for match in matches if match and _is_whole(sentence, match)), None):
            yield from _stated(sentence, match, text)


def _is_whole(sentence: Sentence, match: re.Match[str]) -> bool:
    """Whether the rest of the sentence adds no condition, and takes nothing back."""
    rest = sentence.words[match.end() :]
    is_conditional = sentence.words[match.end() - 1].kind is Kind.IF and any(word.names for word in rest)
    return not is_conditional and not any(word.kind in (Kind.GIVEN, Kind.IF, Kind.CORRELATED) for word in rest)


def _stated(sentence: Sentence, match: re.Match[str], text: str) -> Iterator[Independence]:
    def words(group: str) -> tuple[Word, ...]:
        return sentence.words[slice(*match.span(group))] if match.groupdict().get(group) else ()

    def names(*groups: str) -> tuple[Name, ...]:
        return tuple(dict.fromkeys(name for group in groups for word in words(group) for name in word.names))

    these, others, given = names("these"), names("others"), frozenset(names("lead", "lead_ko", "given"))
    said = words("predicate")[0].kind
    kind = Kind.UNCORRELATED if words("predicate")[-1].kind is Kind.UNCORRELATED else said
    kind = Kind.INDEPENDENT if kind is Kind.IID else kind
    if others:
        # "Z is independent of X and Y" may mean of each, or of the pair.
        yield from (Independence((one, other), given, kind) for one in these for other in others if one != other)
        return
    has_dots = any(re.search(r"dots|\.\.\.|…", word.formula.span.of(text)) for word in words("these") if word.formula)
    is_alone = len(these) == 1 and sum(len(word.names) for word in words("these")) == 1
    is_sample = any(map(plates_of, these)) and (is_alone or has_dots or said is Kind.IID)
    if is_sample or len(these) > 1:
        yield Independence(these, given, kind, is_sample)


def takes_back(sentence: Sentence, independence: Independence) -> bool:
    """Whether a later sentence ends it: "now X and Y are correlated", or "without independence"."""
    is_about_it = bool(sentence.kinds & {Kind.INDEPENDENT, Kind.IID, Kind.UNCORRELATED})
    is_contrary = bool(sentence.kinds & {Kind.CORRELATED, Kind.DEPENDS, Kind.GENERAL})
    if not is_contrary and not (is_about_it and (not sentence.is_affirmative or Kind.UNCORRELATED in sentence.kinds)):
        return False
    if not sentence.names:
        return Kind.DEPENDS not in sentence.kinds
    letters, named = set(map(letter_of, independence.members)), set(map(letter_of, sentence.names))
    return any({*pair} <= named for pair in combinations(letters, 2)) or (len(letters) == 1 and letters <= named)
