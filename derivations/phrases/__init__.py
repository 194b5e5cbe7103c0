"""The phrase book: the words of pages, messages and errors, in a folder of TOML files for each language."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import TYPE_CHECKING, TypeAlias, TypeVar, Union

from derivations.phrases.language import ENGLISH, LANGUAGES, language

if TYPE_CHECKING:
    from sympy import Basic

Filling: TypeAlias = Union["Basic", str, int, "Phrase", tuple["Filling", ...]]
_Formula = TypeVar("_Formula")


@dataclass(frozen=True)
class Phrase:
    """Words from the phrase book, with a formula, plain text, another phrase or a list of these in each ``{gap}``.

    A page typesets the formulas. ``str`` gives plain text, for a message whose gaps already hold text.
    """

    key: str
    gaps: Mapping[str, Filling] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.key, *self.gaps.items()))

    def __str__(self) -> str:
        return "".join(pieces(self, str, str))


def words(key: str, /, **gaps: Filling) -> Phrase:
    return Phrase(key, gaps)


@cache
def phrase_book(tag: str = ENGLISH) -> dict[str, str]:
    parts = (part for part in files(__name__).joinpath(tag).iterdir() if part.name.endswith(".toml"))
    tables = (table for part in parts for table in tomllib.loads(part.read_text(encoding="utf-8")).items())
    return {f"{name}.{key}": text for name, entries in tables for key, text in entries.items()}


def vocabulary(name: str) -> dict[str, dict[str, str]]:
    """The tables of words that a user may write, where the phrase book has those that derive writes.

    Another language's file of this name holds regular expressions, which are alternatives to the English ones.
    """
    paths = (files(__name__).joinpath(tag, "vocabulary", f"{name}.toml") for tag in LANGUAGES)
    tables, *others = (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths if path.is_file())
    for table, patterns in (item for other in others for item in other.items()):
        tables[table] |= {key: f"{tables[table][key]}|{pattern}" for key, pattern in patterns.items()}
    return tables


def wording(key: str) -> str:
    """In the present language. Messages about bad input are in English only."""
    return phrase_book(language()).get(key, phrase_book()[key])


def term(key: str) -> str:
    """The wording for a name of derive's own, such as a family's. One that has no phrase stays as it is."""
    return wording(key) if key in phrase_book() else key.partition(".")[2].replace("_", " ")


def pieces(
    filling: Filling, typeset: Callable[["Basic"], _Formula], spelt: Callable[[_Formula], str]
) -> Iterator[str | _Formula]:
    """The words and formulas of a filling, in order. ``spelt`` gives a formula's text, to choose a particle by."""
    if isinstance(filling, str | int):
        yield str(filling)
    elif isinstance(filling, Phrase):
        yield from _filled(filling, typeset, spelt)
    elif not isinstance(filling, tuple):
        yield typeset(filling)
    elif len(filling) > 1:
        for item in filling[:-2]:
            yield from (*pieces(item, typeset, spelt), wording("page.enumeration"))
        pair = "page.pair" if len(filling) == 2 else "page.last_pair"
        yield from pieces(words(pair, first=filling[-2], last=filling[-1]), typeset, spelt)
    elif filling:
        yield from pieces(filling[0], typeset, spelt)


def _filled(
    phrase: Phrase, typeset: Callable[["Basic"], _Formula], spelt: Callable[[_Formula], str]
) -> Iterator[str | _Formula]:
    said: list[str | _Formula] = []
    for text, gap, style, _ in Formatter().parse(wording(phrase.key)):
        if language() == "ko":
            from derivations.phrases.particles import with_particle

            text = with_particle("".join(each if isinstance(each, str) else spelt(each) for each in said[-3:]), text)
        said.append(text)
        if gap is not None:
            said += [format(phrase.gaps[gap], style)] if style else pieces(phrase.gaps[gap], typeset, spelt)
    if language() == "zh":
        from derivations.phrases.spacing import spaced

        return spaced(said)
    return iter(said)
