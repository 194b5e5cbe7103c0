"""The spaces of Chinese text, which depend on what fills a gap: 求 θ 的后验, but 求后验."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

_Formula = TypeVar("_Formula")
_HAN, _PUNCTUATION = "[\u4e00-\u9fff]", "[\u3000-\u303f\uff00-\uffef“”]"
_LATIN = "[0-9A-Za-zÀ-ω()%−-]"
_APART = re.compile(f"{_HAN}{_LATIN}|{_LATIN}{_HAN}")
_TOGETHER = re.compile(f"{_HAN}{_HAN}|{_PUNCTUATION}.|.{_PUNCTUATION}")


def spaced(pieces: Iterable[str | _Formula]) -> Iterator[str | _Formula]:
    """A space parts a character from a formula or a Latin word, but not from another character or from punctuation."""
    last, had_space = "", False
    for piece in pieces:
        text = piece if isinstance(piece, str) else "x"
        had_space |= text.startswith(" ")
        if bare := text.strip(" "):
            edge = last + bare[0]
            if _APART.fullmatch(edge) or (had_space and not _TOGETHER.fullmatch(edge)):
                yield " "
            yield bare if isinstance(piece, str) else piece
            last, had_space = bare[-1], text.endswith(" ")
    if had_space:
        yield " "
