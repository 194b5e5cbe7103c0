"""The kinds of word that the checker knows, and patterns over them. The words are in ``phrases/*/reading``."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any

from derivations import phrases

# A word of an alphabet, with "i.i.d." and "can't" as one; a number; or any one other character, such as 독 or 独.
TOKEN = re.compile(r"(?:[a-z]\.){2,}(?:[a-z]\b)?|[a-zà-ÿа-яё]+(?:['’]t\b)?|\d+(?:\.\d+)?|\S", re.IGNORECASE)


class Kind(StrEnum):
    """A kind with no example here is named after its first word."""

    NAMES = auto()  # a formula that lists names or is about one: $X, Y$, $X_1, …, X_n$, $σ > 0$
    FORMULA = auto()  # any other in the line
    DISPLAY = auto()
    UNKNOWN = auto()
    FILLER = auto()  # let, mutually: a sentence means the same without it
    ASSERTING = auto()  # assume, note: the "that" after it is meant
    THAT = auto()
    BE = auto()
    DETERMINER = auto()  # the, two
    ANY = auto()
    GENERAL = auto()  # in general: the end of a special case
    COMMA = auto()
    AND = auto()
    OF = auto()
    WITH = auto()
    PREPOSITION = auto()
    BREAK = auto()  # so, where: a new clause that goes on from the last
    CONTRAST = auto()  # but: one that does not
    IF = auto()
    GIVEN = auto()
    DENIAL = auto()  # not, may, whether
    FALSE = auto()  # a denial that can also take back the sentence before
    LIMIT = auto()  # only, approximately
    INDEPENDENT = auto()
    IID = auto()
    UNCORRELATED = auto()
    PAIRWISE = auto()
    CORRELATED = auto()
    DEPENDS = auto()
    FUNCTION_OF = auto()
    RANDOM = auto()
    DRAW = auto()  # observation, trial: a noun for something random
    CONSTANT = auto()
    MATRIX = auto()
    VECTOR = auto()
    NUMBER = auto()  # weight, size: seldom random
    NOUN = auto()  # variable, normal: says nothing of the type
    POSITIVE = auto()
    NONNEGATIVE = auto()
    SIGNED = auto()  # real, negative
    PARAMETER = auto()
    MEAN = auto()
    OTHER_STATISTIC = auto()  # median, weighted
    # These five are spelt as the families spell their parameters.
    RATE = auto()
    SCALE = auto()
    VAR = auto()
    SD = auto()
    PRECISION = auto()
    BASE_E = auto()
    BASE_2 = auto()
    BASE_10 = auto()


ROLES = frozenset({Kind.RATE, Kind.SCALE, Kind.VAR, Kind.SD, Kind.PRECISION})  # of a parameter

_LETTERS = {kind: chr(0xE000 + number) for number, kind in enumerate(Kind)}  # private characters, one for each kind
_NOUNS = ("families", "roles", "samples")  # the tables of phrases that have a meaning besides their kind
_LONGEST_PHRASE = 10  # tokens


def spelling_of(kinds: Iterable[Kind]) -> str:
    """The text that a ``grammar`` matches."""
    return "".join(_LETTERS[kind] for kind in kinds)


@cache
def grammar(rule: str) -> re.Pattern[str]:
    """A regular expression whose letters are kinds: ``NAMES BE? [INDEPENDENT IID]``."""
    spelt = re.sub(r"\b[A-Z][A-Z_\d]+\b", lambda name: _LETTERS[Kind[name[0]]], rule)
    return re.compile("".join(spelt.split()))


def phrases_in(tokens: Sequence[str]) -> Iterator[tuple[int, int, Kind]]:
    """Where each longest known phrase starts and ends, and its kind. A word in no phrase is unknown."""
    start = 0
    while start < len(tokens):
        phrase, length, kind = "", 1, _guessed_kind(tokens[start])
        for count, token in enumerate(tokens[start : start + _LONGEST_PHRASE], 1):
            phrase = f"{phrase} {token}".lstrip()
            if found := _phrases().get(phrase) or _phrases().get(phrase.removesuffix("s")):
                length, kind = count, found
            if phrase not in _openings():
                break
        yield start, start + length, kind
        start += length


def kinds_in(text: str) -> set[Kind]:
    return {kind for *_, kind in phrases_in(TOKEN.findall(text.lower()))}


def meaning_of(phrase: str, table: str) -> str:
    """The family or the role that a phrase names: "Poisson" for "泊松" among the ``families``. Empty if none."""
    return _meanings(table).get(phrase) or _meanings(table).get(phrase.removesuffix("s"), "")


def _guessed_kind(token: str) -> Kind:
    if token in ",，":
        return Kind.COMMA
    if token in ";；:：":
        return Kind.BREAK
    return Kind.LIMIT if token.endswith("ly") else Kind.UNKNOWN


@cache
def pattern(name: str) -> re.Pattern[str]:
    """The regular expression of this name, in any language."""
    found = (table["patterns"][name] for table in _tables() if name in table["patterns"])
    return re.compile("|".join(found), re.IGNORECASE | re.VERBOSE)


@cache
def _tables() -> list[dict[str, Any]]:
    lists = (language.joinpath("reading", "words.toml") for language in Path(phrases.__file__).parent.iterdir())
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(lists, key=str) if path.is_file()]


@cache
def _phrases() -> dict[str, Kind]:
    lists = ((kind, table.get(kind, "")) for table in _tables() for kind in Kind)
    nouns = dict.fromkeys((phrase for table in _NOUNS for phrase in _meanings(table)), Kind.NOUN)
    return nouns | {" ".join(TOKEN.findall(phrase)): kind for kind, phrases in lists for phrase in phrases.split(",")}


@cache
def _meanings(name: str) -> dict[str, str]:
    lists = (entry for table in _tables() for entry in table.get(name, {}).items())
    return {" ".join(TOKEN.findall(phrase)): meaning for meaning, phrases in lists for phrase in phrases.split(",")}


@cache
def _openings() -> frozenset[str]:
    return frozenset(phrase[: space.start()] for phrase in _phrases() for space in re.finditer(" ", phrase))
