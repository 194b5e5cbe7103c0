"""Turns a phrase into words and formulas."""

from collections.abc import Iterable
from itertools import groupby

from sympy import Basic

from derivations import notation
from derivations.phrases import Filling, Phrase, pieces, wording
from derivations.phrases.language import cache_by_language
from render.document import Inline, Math, Text


@cache_by_language(1 << 12)
def formula(expr: Basic) -> Math:
    return Math(notation.latex(expr), notation.text(expr), notation.width(expr))


def fill(filling: Filling) -> Text:
    """The text of a filling. Only the phrase book's own words have gaps, so braces in a user's text stay as typed."""
    text: list[Inline] = []
    for is_words, run in groupby(
        pieces(filling, formula, lambda math: math.latex), lambda piece: isinstance(piece, str)
    ):
        parts = list(run)
        text += ["".join(map(str, parts))] if is_words else parts
    return tuple(filter(None, text))


def said(key: str, /, **gaps: Filling) -> Text:
    return fill(Phrase(key, gaps))


def joined(texts: Iterable[Text], separator: str | None = None) -> Text:
    """By default the texts are sentences, which Chinese does not part with a space."""
    between = wording("page.space") if separator is None else separator
    return tuple(filter(None, [piece for text in texts for piece in (between, *text)][1:]))
