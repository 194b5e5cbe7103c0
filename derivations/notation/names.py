"""Names and numbers as boxes."""

import re
import unicodedata
from collections.abc import Sequence
from functools import reduce

from msgspec.structs import replace

from derivations.notation.boxes import (
    NEGATE,
    TIMES,
    Box,
    Mark,
    Rank,
    Role,
    fenced,
    row,
    separated,
    subscript,
    superscript,
    unbreakable,
)
from derivations.phrases.lettering import USUAL, lettering
from derivations.terms.symbols import GREEK, Name

_ABOVE = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_RAISED = {"prime": Mark(r"\prime ", "′", 0.28), "star": Mark(r"\ast ", "*", 0.45)}
_SPELT = {letter: name for name, letter in GREEK.items()}
_ESCAPES = {sign: "\\" + sign for sign in "#$%&_ "} | {
    "{": r"\lbrace ", "}": r"\rbrace ", "\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "<": " < ", ">": " > ",
}  # fmt: skip
_ITALIC_WIDTHS = {
    letter: width
    for letters, width in {
        "ilιt": 0.35, "jcℓεξ": 0.45, "aberosgqzθδκρζτνηψ": 0.52, "dhkpuvyIχ": 0.56, "fnxβγλμπσφ": 0.6,
        "αωJLSΓ": 0.66, "wABFGOPQRTZ": 0.78, "mCDEUVY": 0.85, "HKNX": 0.92, "MW": 1.08,
    }.items()
    for letter in letters
}  # fmt: skip
# Before a bracket, these letters are taken for functions.
_FUNCTION_LETTERS = frozenset({*"fghpqBEFILPU", "ell", "Gamma", "Phi", "psi", "Psi"})
_BOLD_SCALE = 1.15
# A terminal gets light letters, except the two that would be taken for a sum and a product.
_BOLD_TEXT = {"Σ": "𝚺", "Π": "𝚷"}
_CALL = re.compile(r"[^_^][(\[]")
_NOTHING = Mark("", "")
_TIGHT_COMMA = Mark(",", ",", 0.28)


def name(spelling: str, indices: Sequence[Box] = (), *, bold: bool = False) -> Box:
    """A variable, or its entry at these indices. One that is named after a formula, as p(x_n) is, stays as it is."""
    parts = Name(spelling) if _CALL.search(spelling) else Name.of(_respelt(spelling))
    bold |= "bold" in parts.accents
    if indices and parts.subscript and not parts.superscript and _label(parts.subscript).marks[0].role is Role.WORD:
        # A word such as MLE moves up to make room for the index.
        parts = replace(parts, subscript="", superscript=parts.subscript)
    stem = reduce(_accented, parts.accents, _bold_stem(parts.stem) if bold else _stem(parts.stem))
    lowered = [_label(parts.subscript), *indices] if parts.subscript else list(indices)
    below = subscript(index_list(lowered)) if lowered else _NOTHING
    scripts = _scripts(parts, below)
    mark = Mark(stem.latex + scripts.latex, stem.text + scripts.text, stem.width + scripts.width, role=stem.role)
    return row(mark, rank=Rank.RAISED if parts.superscript or _RAISED.keys() & parts.accents else Rank.ATOM)


def index_list(indices: Sequence[Box]) -> Box:
    return indices[0] if len(indices) == 1 else separated(indices, _TIGHT_COMMA)


def determinant(inside: Box) -> Box:
    """For the places where bars would be misread."""
    return row(Mark(r"\det", "det", 1.39), fenced(inside), rank=Rank.PREFIXED)


def _respelt(spelling: str) -> str:
    chosen = lettering()
    if not chosen.respelt:
        return spelling
    return {USUAL.size: chosen.size, USUAL.counter: chosen.counter, USUAL.data: chosen.data}.get(spelling, spelling)


def _scripts(parts: Name, below: Mark) -> Mark:
    """The primes, stars and superscript of a name, together with its subscript."""
    raised = row(*(_RAISED[accent] for accent in parts.accents if accent in _RAISED))
    label = _label(parts.superscript) if parts.superscript else row()
    above = superscript(label) if parts.superscript else _NOTHING
    if "star" in parts.accents or (raised.marks and parts.superscript):
        latex = f"{below.latex}^{{{(raised.latex + label.latex).strip()}}}"
    else:
        latex = "'" * len(raised.marks) + below.latex + above.latex
    return Mark(latex, raised.text + below.text + above.text, max(below.width, above.width + raised.width))


def word(letters: str) -> Mark:
    """Upright letters, which may be anything that a user typed."""
    escaped = "".join(_letter_in_word(letter) for letter in letters)
    width = sum(_upright_width(letter) for letter in letters)
    return Mark(rf"\mathrm{{{escaped}}}", letters, width, role=Role.WORD)


def number(digits: str) -> Box:
    """An unsigned number such as ``12``, ``0.250`` or ``6.65e-4``."""
    mantissa, _, exponent = digits.lower().partition("e")
    mark = Mark(mantissa, mantissa, 0.5 * len(mantissa) - 0.22 * mantissa.count("."), role=Role.NUMBER)
    if not exponent:
        return row(mark)
    size = number(str(abs(int(exponent))))
    power = superscript(row(NEGATE, size) if int(exponent) < 0 else size)
    return unbreakable(row(mark, TIMES, number("10"), replace(power, role=Role.WORD), rank=Rank.PRODUCT))


def _stem(stem: str) -> Mark:
    stem = _SPELT.get(stem, stem)
    role = Role.CALLABLE if stem in _FUNCTION_LETTERS else Role.PLAIN
    if stem == "d":  # d x would be a differential
        role = Role.WORD
    if stem in GREEK:
        return Mark("\\" + stem, GREEK[stem], _ITALIC_WIDTHS.get(GREEK[stem], 0.75), role=role)
    if len(stem) == 1 and stem.isascii() and stem.isalpha():
        return Mark(stem, stem, _ITALIC_WIDTHS[stem], role=role)
    return word(stem)


def _bold_stem(stem: str) -> Mark:
    light = _stem(stem)
    width = _BOLD_SCALE * max(light.width, _upright_width(light.text[0]))
    if light.text in _SPELT:
        return Mark(rf"\boldsymbol{{{light.latex}}}", _BOLD_TEXT.get(light.text, light.text), width)
    if len(stem) == 1 and stem.isascii():
        return Mark(rf"\mathbf{{{stem}}}", stem, width)
    return replace(light, latex=light.latex.replace(r"\mathrm", r"\mathbf", 1), width=width)


def _label(label: str) -> Box:
    if label.isascii() and label.isdigit():
        return number(label)
    if label.startswith("(") and label.endswith(")") and label[1:-1].isalnum():
        return fenced(_label(label[1:-1]))
    return name(label) if label.isalpha() else row(word(label))


def _accented(stem: Mark, accent: str) -> Mark:
    if accent in _ABOVE:
        return replace(stem, latex=rf"\{accent}{{{stem.latex}}}", text=stem.text + _ABOVE[accent])
    if accent == "cal":
        return replace(stem, latex=rf"\mathcal{{{stem.latex}}}", text=_script_letter(stem.text))
    return stem


def _script_letter(letter: str) -> str:
    if not (len(letter) == 1 and "A" <= letter <= "Z"):
        return f"{letter}cal"
    # Unicode had these eight before it gained the mathematical alphabets.
    return unicodedata.lookup(f"{'' if letter in 'BEFHILMR' else 'MATHEMATICAL '}SCRIPT CAPITAL {letter}")


def _letter_in_word(letter: str) -> str:
    if letter in _SPELT:
        return f"\\{_SPELT[letter]} "
    return _ESCAPES.get(letter, letter) if letter.isascii() else rf"\text{{{letter}}}"


def _upright_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    if letter.isupper() or letter in "mw":
        return 0.8
    return 0.35 if letter in "fijlrst" else 0.52
