r"""The words of a label, however it is spelt: ``\hat\theta_{ML}`` and ``θ̂ (maximum likelihood)`` say the same."""

import re
import unicodedata

from derivations.phrases import vocabulary
from derivations.terms.symbols import GREEK

_VOCABULARY = vocabulary("answers")
_SPELLINGS = _VOCABULARY["spellings"]
_SPELLING = re.compile(
    "(?<![a-z])(?:" + "|".join(f"(?P<{word}>{others})" for word, others in _SPELLINGS.items()) + ")(?![a-z])"
)
_LETTERS = {ord(letter): f" {name} " for name, letter in GREEK.items()} | {ord("ϑ"): " theta ", ord("µ"): " mu "}
_SCRIPTS = {ord("₀") + digit: f"_{digit}" for digit in range(10)} | {ord("²"): "^2", ord("ₙ"): "_n"}
_MARKUP = re.compile(
    r"\\(?:math[a-z]+|text[a-z]*|operatorname|boldsymbol|mid|rm|wide(?=hat|tilde)|var(?=theta|phi))|\\"
)
# θ*, a', a_N and x_{N+1}
_ORNAMENT = re.compile(r"(?<=[a-z]) ?(?:\^ ?\{?(?:\*|star|ast)\}?|\*(?= *(?:$|[=|)]))|_\{?n(?: ?\+ ?1)?\b\}?)")
_NEW_OBSERVATION = re.compile(r"(?<=\()[xX]_\{?[0-9]+\}?(?= ?=)")  # of p(x_12 = 1 | D)
_SQUARE = re.compile(r"(?:\^|\*\*) ?(?:2|\{2\})(?![0-9.])")
_WORD = re.compile(r"[0-9]*\.[0-9]+|[0-9]+|[^\W\d_]+|[-+*/^<>≤≥≠!√·×¬]")


def word_lists(table: str) -> dict[str, frozenset[str]]:
    return {key: frozenset(listed.split()) for key, listed in _VOCABULARY[table].items()}


def numerals(kind: str) -> dict[str, str]:
    """The digits for each ``cardinal`` or ``ordinal`` word, as 3 for "third"."""
    return {word: str(number) for number, word in enumerate(_VOCABULARY["numerals"][kind].split(), 1)}


NEUTRAL = word_lists("neutral")
FILLERS = NEUTRAL["anywhere"]


def words_of(label: str) -> list[str]:
    """Its words, numbers and operators, each in one spelling. Brackets, accents and punctuation are dropped."""
    text = _NEW_OBSERVATION.sub("x", re.sub(r"(?<=_[0-9])_(?=[0-9])", "", label.translate(_SCRIPTS)))
    text = unicodedata.normalize("NFKD", text).replace("\u0304", "bar ").replace(r"\overline", r"\bar")
    text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", text)).translate(_LETTERS).casefold()
    text = re.sub(r" +", " ", _MARKUP.sub(" ", re.sub(r"-?(?<!t)(?<!w)(hat)\b|(?<=[a-z]t)(hat)\b", " ", text)))
    text = _SQUARE.sub(" squared ", _ORNAMENT.sub(" ", re.sub(r"\b([ab]|mu|m|theta)n\b", r"\1", text)))
    return _WORD.findall(_SPELLING.sub(lambda found: f" {found.lastgroup} ", text))
