"""Characters in LaTeX: which need escaping, which pdfLaTeX sets as maths, and which need another engine and font."""

import re
import unicodedata
from collections.abc import Iterable

from render.languages import FONTS

_SPECIALS = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "\u00a0": "~",
    "\u2009": r"\,", "\u202f": r"\,", "\u200b": "", "\ufe0f": "",
    **{character: "\\" + character for character in "%&_#${}"},
}  # fmt: skip


def _commands(characters: str, commands: str) -> dict[str, str]:
    return dict(zip(characters, commands.split(), strict=True))


_GREEK = _commands("αβγδεϵζηθϑικλμµνξοπρςστυφϕχψωΓΔΘΛΞΠΣΥΦΨΩ", r"""
    \alpha \beta \gamma \delta \varepsilon \epsilon \zeta \eta \theta \vartheta \iota \kappa \lambda \mu \mu \nu \xi o
    \pi \rho \varsigma \sigma \tau \upsilon \varphi \phi \chi \psi \omega
    \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Upsilon \Phi \Psi \Omega""")  # fmt: skip
_GREEK |= {greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)}

_SIGNS = _commands("≤≥≠≈≡∝∼±∓×÷·⋅−∞∑∏∫∂∇√∈∉⊂⊆∪∩∅∀∃¬∧∨→←↔⇒⇐⇔↦∣⊥ℓ′⋯✓✔✗○▷•", r"""
    \le \ge \ne \approx \equiv \propto \sim \pm \mp \times \div \cdot \cdot - \infty \sum \prod \int \partial \nabla
    \surd \in \notin \subset \subseteq \cup \cap \emptyset \forall \exists \neg \wedge \vee \to \leftarrow
    \leftrightarrow \Rightarrow \Leftarrow \Leftrightarrow \mapsto \mid \perp \ell {}' \cdots \checkmark \checkmark
    \times \circ \triangleright \bullet""")  # fmt: skip
_SIGNS |= {c: rf"\mathbb{{{unicodedata.normalize('NFKC', c)}}}" for c in "ℕℤℚℝℂℙ𝔼𝕀𝟙"}
_SIGNS |= _commands("≔≕≜⊤", r"\coloneqq \eqqcolon \triangleq \top")
_SIGNS |= {c: f"{{}}^{{{raised}}}" for c, raised in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n", strict=True)}
_SIGNS |= {c: f"{{}}_{{{lowered}}}" for c, lowered in zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ", "0123456789ijkn", strict=True)}
_AS_MATH = _GREEK | _SIGNS

_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar"}
_ACCENTED = rf"[A-Za-z{''.join(_GREEK)}][{''.join(_ACCENTS)}]"
_STYLED_WORD = re.compile(r"(\\math(?:bbm?|ds|cal|scr))\{(?![A-Z]+\})([A-Za-z0-9]{2,})\}")
_SET_BY_PDFLATEX = re.compile(r"[\x00-\x7f]|(?![ĦħĸĿŀŉŦŧſ])[\xa0-\u017f]|[ȘșȚț–—‘’‚“”„†‡…‰‹›€™]")

_SAME_FONTS = {"Katakana": "Hiragana", "Ideographic": "Cjk", "Fullwidth": "Cjk"}
_GENERAL_FONTS = ("Noto Serif", "DejaVu Serif", "Times New Roman")
_OWN_FONTS = (
    "Arabic", "Armenian", "Bengali", "Devanagari", "Ethiopic", "Georgian", "Gujarati", "Gurmukhi", "Hebrew", "Kannada",
    "Khmer", "Lao", "Malayalam", "Myanmar", "Sinhala", "Tamil", "Telugu", "Thai",
)  # fmt: skip
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u06ff](?:[\u0590-\u06ff\s,.:;]*[\u0590-\u06ff])?")


def escape(text: str, is_greek: bool = False) -> str:
    """Text that prints as typed. A Greek letter is set as maths, unless the page is written in Greek."""

    def escaped(match: re.Match[str]) -> str:
        character = match[0]
        if len(character) > 1 or (character in _AS_MATH and not (is_greek and character in _GREEK)):
            return rf"\ensuremath{{{_as_math(character)}}}"
        return _SPECIALS.get(character, character)

    text = curled(text)
    text = re.sub(r"([-,'])(?=\1)", r"\1{}", re.sub(rf"{_ACCENTED}|.", escaped, text))  # no ligature for --
    return _RIGHT_TO_LEFT.sub(r"\\beginR{}\g<0>\\endR{}", text)


def curled(text: str) -> str:
    """The text with a printer's double quotes, and with its accents composed."""
    return re.sub(r'(?<![^\s(\[])"(?=[^\s.,;:)])', "“", unicodedata.normalize("NFC", text)).replace('"', "”")


def escape_code(code: str) -> str:
    """Text in the typewriter font, which has a glyph of its own for each ASCII character."""
    own = {c: rf"\symbol{{{ord(c)}}}" for c in '\\{}_~^"$<>|'} | {" ": "\\ ", "-": "-{}", "'": r"\textquotesingle{}"}
    own |= {c: rf"\textrm{{{escape(c)}}}" for c in beyond_pdflatex(code)}
    return "".join(own.get(c) or escape(c) for c in unicodedata.normalize("NFC", code))


def escape_math(latex: str) -> str:
    """A formula with commands for the signs that were typed as Unicode, and with any words in a text font."""

    def escaped(match: re.Match[str]) -> str:
        if match["words"]:
            return re.sub(r"[^\x00-\x7f]+", lambda run: escape(run[0]), match[0])
        if match["sign"]:
            return _as_math(match[0]) + " "
        return rf"\text{{{escape(match[0])}}}"

    # The fallbacks for small letters take one at a time.
    latex = _STYLED_WORD.sub(lambda word: "{" + "".join(f"{word[1]}{{{c}}}" for c in word[2]) + "}", latex)
    signs = "".join(_AS_MATH)
    pattern = rf"(?P<words>\\(?:text\w*|mbox)\{{[^{{}}]*\}})|(?P<sign>{_ACCENTED}|[{signs}])|[^\x00-\x7f{signs}]+"
    return re.sub(pattern, escaped, unicodedata.normalize("NFC", latex))


def beyond_pdflatex(text: str) -> list[str]:
    """The characters that pdfLaTeX cannot set, in order of appearance."""
    characters = dict.fromkeys(re.sub(_ACCENTED, "", unicodedata.normalize("NFC", text)))
    return [c for c in characters if not (c in _AS_MATH or c in _SPECIALS or _SET_BY_PDFLATEX.match(c))]


def scripts_of(characters: Iterable[str]) -> set[str]:
    """The first words of the characters' Unicode names, which for letters name the script."""
    scripts = {unicodedata.name(c, "unnamed").split()[0].title() for c in characters}
    return {_SAME_FONTS.get(script, script) for script in scripts}


def fonts_for(scripts: set[str]) -> tuple[str, ...]:
    """Fonts to try, the best first. Each also has Latin letters."""
    if "Cjk" in scripts:  # punctuation alone, which tells no language
        return FONTS["zh-CN"]
    return ("FreeSerif", "Arial Unicode MS", "DejaVu Sans") if scripts.intersection(_OWN_FONTS) else _GENERAL_FONTS


def _as_math(character: str) -> str:
    base = _AS_MATH.get(character[0], character[0])
    return f"{_ACCENTS[character[1]]}{{{base}}}" if len(character) > 1 else base
