"""Korean particles, whose form depends on the last sound of what comes before them as it is read aloud.

A phrase gives both forms after a gap, as Korean forms do: ``{x}은(는)``, ``{x}(으)로``.
"""

import re
import unicodedata
from enum import Enum, auto


class _Sound(Enum):
    VOWEL = auto()
    RIEUL = auto()
    CONSONANT = auto()


# A remark in brackets is not read, but a closing quotation mark may stand before the particle.
_PARTICLE = re.compile(r"""(['"’”`)]*)(?:([은이을과])\(([는가를와])\)|\(([으이])\))""")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_SILENT = re.compile(r"(?:\\(?:right|[Bb]igg?r?|r[Vv]ert|rangle|rfloor|rceil|end\{\w+\*?\})|[\s)\]|.,;:'\"’”`$\\])+$")
# Each ending of a formula or a number, and what is said last for it.
_READINGS = (
    (rf"\\[dt]?frac\s*({_GROUP})\s*{_GROUP}$", r"\1"),  # b분의 a
    (r"(\w+)/\w+$", r"\1"),
    (rf"\\(?:bar|overline)\s*{_GROUP}$|\u0304$", "바"),
    (rf"\\(?:wide)?hat\s*{_GROUP}$|\u0302$", "햇"),
    (rf"\\(?:wide)?tilde\s*{_GROUP}$|\u0303$", "틸드"),
    (r"(?:\^\{?(?:\\top|\\mathsf\{T\})\}?|ᵀ)$", "전치"),
    (r"(?:\^\{?(?:\*|\\ast|\\star)\}?|\*)$", "스타"),
    (r"\^\{?\((.{1,8})\)\}$", r" \1"),
    (rf"(?:\^(?:{_GROUP}|\w)|[⁰¹²³⁴-⁹ⁿ])$", "제곱"),
    (r"!$", "팩토리얼"),
    (r"%$", "퍼센트"),
    (r"\}$", ""),
)
# Digits, letters and English words. Tens, hundreds and thousands end in a consonant, as zero does.
_ENDINGS = (
    (_Sound.RIEUL, r"[178ℓ]|[lL]|(?<![A-Za-z])[rR]|[b-df-hj-np-tv-z]le"),
    (_Sound.CONSONANT, r"[036εϵ]|[mnMN]|ng|[aeiou](?:ck|p)"),
)


def with_particle(before: str, text: str) -> str:
    """The text, with the particle that it starts with in the form that follows ``before``: words, or LaTeX."""
    if not (both := _PARTICLE.match(text)):
        return text
    closing, after_consonant, after_vowel, link = both.groups("")
    sound = _last_sound(before)
    is_open = sound is _Sound.VOWEL or (sound is _Sound.RIEUL and link == "으")
    return closing + (after_vowel if is_open else after_consonant or link) + text[both.end() :]


def _last_sound(written: str) -> _Sound:
    said = _SILENT.sub("", re.sub(r"(?<=[가-힣]) ?\([^()]*\)$", "", written))
    for ending, reading in _READINGS:
        if (read := re.sub(ending, reading, said)) != said:
            return _last_sound(read)
    if "가" <= said[-1:] <= "힣":
        final = (ord(said[-1]) - ord("가")) % 28
        return _Sound.VOWEL if final == 0 else _Sound.RIEUL if final == 8 else _Sound.CONSONANT
    said = unicodedata.normalize("NFKC", said)
    return next((sound for sound, ending in _ENDINGS if re.search(f"(?:{ending})$", said)), _Sound.VOWEL)
