"""The phrase book: the words of pages, messages and errors, in a folder of TOML files for each language."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING, TypeAlias, TypeVar, Union

from msgspec import Struct, field

from derivations.phrases.language import ENGLISH, LANGUAGES, language

if TYPE_CHECKING:
    from sympy import Basic

Filling: TypeAlias = Union["Basic", str, int, "Phrase", tuple["Filling", ...]]
_Formula = TypeVar("_Formula")

_FOLDER = Path(__file__).parent
_HEADER = re.compile(r"\n\[(\w+)\]")


class Phrase(Struct, frozen=True):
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


class _PhraseBook(Mapping[str, str]):
    """The wording by ``table.key``. A command uses few of the tables, so each is parsed when it is first asked for."""

    def __init__(self, tag: str) -> None:
        self._sources: dict[str, list[str]] = {}
        self._tables: dict[str, dict[str, str]] = {}
        for path in (_FOLDER / tag).glob("*.toml"):
            _, *parts = _HEADER.split("\n" + path.read_text(encoding="utf-8"))
            for name, source in zip(parts[::2], parts[1::2], strict=True):
                self._sources.setdefault(name, []).append(source)

    def _table(self, name: str) -> dict[str, str]:
        if name not in self._tables:
            sources = self._sources.get(name, ())
            self._tables[name] = {key: text for source in sources for key, text in tomllib.loads(source).items()}
        return self._tables[name]

    def __getitem__(self, key: str) -> str:
        name, _, entry = key.partition(".")
        try:
            return self._table(name)[entry]
        except KeyError:
            raise KeyError(key) from None

    def __iter__(self) -> Iterator[str]:
        return (f"{name}.{entry}" for name in self._sources for entry in self._table(name))

    def __len__(self) -> int:
        return sum(len(self._table(name)) for name in self._sources)


_opened = cache(_PhraseBook)


def phrase_book(tag: str = ENGLISH) -> Mapping[str, str]:
    return _opened(tag)


def vocabulary(name: str) -> dict[str, dict[str, str]]:
    """The tables of words that a user may write, where the phrase book has those that derive writes.

    Another language's file of this name holds regular expressions, which are alternatives to the English ones.
    """
    paths = (_FOLDER / tag / "vocabulary" / f"{name}.toml" for tag in LANGUAGES)
    tables, *others = (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths if path.is_file())
    for table, patterns in (item for other in others for item in other.items()):
        tables[table] |= {key: f"{tables[table][key]}|{pattern}" for key, pattern in patterns.items()}
    return tables


def wording(key: str) -> str:
    """In the present language. Messages about bad input are in English only."""
    return book[key] if key in (book := phrase_book(language())) else phrase_book()[key]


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
