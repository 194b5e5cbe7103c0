"""Finds the formulas in a text that has no delimiters: ``so ℓ′(σ) = −2n/σ + Σxᵢ²/σ³``."""

import re
from collections.abc import Iterator
from itertools import groupby

from derivations.reading.pages.page import Formula
from derivations.reading.syntax.lexicon import CALLED_WORDS, FUNCTION_WORDS, UNESCAPED
from derivations.reading.syntax.place import Span

_PIECE = re.compile(r"[^\s\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]+|\S")
_WORD = re.compile(
    r"[(\"'“]*([A-Za-zÀ-ÖØ-öø-ÿА-я][A-Za-zÀ-ÖØ-öø-ÿА-я'’.-]+|[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef])[)\"'”.,;:?!]*"
)
_LABEL = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]|[-*•>]+")
_OPERATOR = re.compile(r"[-−+×·*/=≈∝≤≥<>^]")
_RELATION = re.compile(r"[=≈∝≤≥<>∼]")
_NAME_OR_LIST = re.compile(r"[^\W\d_aAI]\W*|.*[₀-₉ₙᵢ_].*|.*[α-ω].*|[A-Z]\w*\(.*")
_MATHS_WORDS = FUNCTION_WORDS | CALLED_WORDS - {"mean", "mode", "median", "bias", "sign", "trace"} | UNESCAPED - {"sum"}
_DIFFERENTIAL = re.compile(r"d[a-z][.,]?")
_BEFORE_ARITHMETIC = re.compile(r"(?i)(?:^|[:;,.]|\b(?:so|and|is|then|thus|hence|gives|get|that|since|[a-z]?[.)]))\s*$")
_ENDS_A_CLAUSE = re.compile(r"[\d.]+[,;:]")
_UNICODE_MATHS = re.compile(r"[²³₀-₉ᵢΣ∑∏∫√∂≈∝α-ω]")


def has_unicode_maths(text: str) -> bool:
    return bool(_UNICODE_MATHS.search(text))


def undelimited_formulas(text: str) -> Iterator[Formula]:
    """Each run of symbols. One that opens its line and has a relation is a display."""
    for line in re.finditer(r"[^\n]+", text):
        pieces = list(_PIECE.finditer(text, *line.span()))
        pieces = pieces[bool(pieces and _LABEL.fullmatch(pieces[0][0])) :]
        for is_maths, run in groupby(range(len(pieces)), lambda i: _is_maths(pieces, i)):  # noqa: B023
            places = list(run)
            if is_maths:
                yield from _formula(text, [pieces[i] for i in places], line.start(), is_first=places[0] == 0)


def _is_maths(pieces: list[re.Match[str]], i: int) -> bool:
    """A word beside an operator belongs to the formula, or else "mean + 2 = 5" would be read as "+ 2 = 5"."""
    piece = pieces[i][0]
    before, after = (pieces[j][0] if 0 <= j < len(pieces) else "" for j in (i - 1, i + 1))
    is_joined = bool(_OPERATOR.fullmatch(before[-1:]) or _OPERATOR.fullmatch(after[:1]))
    if piece in ("a", "A", "I"):
        return is_joined
    word = _WORD.fullmatch(piece)
    if word is None or word[1] in _MATHS_WORDS or (i and _DIFFERENTIAL.fullmatch(piece) and piece[1] != "o"):
        return True
    return is_joined and word[1].isascii() and piece[-1] != ":" and not _is_before_a_sign(word[1], after)


def _is_before_a_sign(word: str, after: str) -> bool:
    """As "so" is in "so −x = 2"."""
    return len(after) > 1 and after[0] in "-−" and bool(_BEFORE_ARITHMETIC.search(word))


def _formula(text: str, run: list[re.Match[str]], line: int, is_first: bool) -> Iterator[Formula]:
    if run[1:] and _ENDS_A_CLAUSE.fullmatch(run[0][0]) and run[1][0][0].isalpha() and not is_first:
        run = run[1:]  # the number in "7 heads out of 20, p = 7/20" is one of the words
    start = run[0].start()
    source = text[start : run[-1].end()].rstrip(".,;:?")
    has_relation = bool(_RELATION.search(source))
    # In "half of 10 = 5", the words are part of the left side.
    is_cut = (
        source[:1].isdigit() and not is_first and not _BEFORE_ARITHMETIC.search(text[max(line, start - 20) : start])
    )
    if not is_cut and (has_relation or _NAME_OR_LIST.fullmatch(source)):
        yield Formula(Span(start, start + len(source)), is_first and has_relation)
