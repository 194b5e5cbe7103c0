"""The phrase book: the words of pages, messages and errors, in a folder of TOML files for each language."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, TypeAlias, Union

if TYPE_CHECKING:
    from sympy import Basic

Filling: TypeAlias = Union["Basic", str, int, "Phrase", tuple["Filling", ...]]


@dataclass(frozen=True)
class Phrase:
    """Words from the phrase book, with a formula, plain text, another phrase or a list of these in each ``{gap}``.

    A page typesets the formulas. ``str`` gives the English, for a message whose gaps already hold text.
    """

    key: str
    gaps: Mapping[str, Filling] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.key, *self.gaps.items()))

    def __str__(self) -> str:
        return wording(self.key).format_map({gap: _listed(filling) for gap, filling in self.gaps.items()})


def words(key: str, /, **gaps: Filling) -> Phrase:
    return Phrase(key, gaps)


@cache
def phrase_book() -> dict[str, str]:
    parts = (part for part in files(__name__).joinpath("en").iterdir() if part.name.endswith(".toml"))
    tables = (table for part in parts for table in tomllib.loads(part.read_text(encoding="utf-8")).items())
    return {f"{name}.{key}": text for name, entries in tables for key, text in entries.items()}


def vocabulary(name: str) -> dict[str, dict[str, str]]:
    """The tables of words that a user may write, where the phrase book has those that derive writes."""
    return tomllib.loads(files(__name__).joinpath("en", "vocabulary", f"{name}.toml").read_text(encoding="utf-8"))


def wording(key: str) -> str:
    return phrase_book()[key]


def _listed(filling: Filling) -> object:
    if not isinstance(filling, tuple):
        return filling
    items = [str(_listed(item)) for item in filling]
    if len(items) < 2:
        return "".join(items)
    return Phrase("page.pair", {"first": wording("page.comma").join(items[:-1]), "last": items[-1]})
