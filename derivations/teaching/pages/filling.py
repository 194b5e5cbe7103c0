"""Turns a phrase into words and formulas."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from string import Formatter

from sympy import Basic

from derivations import notation
from derivations.phrases import Filling, Phrase, wording
from render.document import Inline, Math, Text


@lru_cache(maxsize=1 << 12)
def formula(expr: Basic) -> Math:
    return Math(notation.latex(expr), notation.text(expr), notation.width(expr))


def fill(filling: Filling) -> Text:
    """The text of a filling. Only the phrase book's own words have gaps, so braces in a user's text stay as typed."""
    text: list[Inline] = []
    for is_words, run in groupby(_pieces(filling), lambda piece: isinstance(piece, str)):
        pieces = list(run)
        text += ["".join(map(str, pieces))] if is_words else pieces
    return tuple(filter(None, text))


def said(key: str, /, **gaps: Filling) -> Text:
    return fill(Phrase(key, gaps))


def joined(texts: Iterable[Text], separator: str = " ") -> Text:
    return tuple(piece for text in texts for piece in (separator, *text))[1:]


def _pieces(filling: Filling) -> Iterator[Inline]:
    if isinstance(filling, str | int):
        yield str(filling)
    elif isinstance(filling, Phrase):
        yield from _filled(filling.key, filling.gaps)
    elif not isinstance(filling, tuple):
        yield formula(filling)
    elif len(filling) > 1:
        for item in filling[:-2]:
            yield from (*_pieces(item), wording("page.comma"))
        yield from _filled("page.pair", {"first": filling[-2], "last": filling[-1]})
    elif filling:
        yield from _pieces(filling[0])


def _filled(key: str, gaps: Mapping[str, Filling]) -> Iterator[Inline]:
    for words, gap, _, _ in Formatter().parse(wording(key)):
        yield words
        if gap is not None:
            yield from _pieces(gaps[gap])
