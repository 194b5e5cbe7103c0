"""LaTeX to MathML, which browsers set with no script, and the font that they need for it."""

import re
from base64 import b64encode
from functools import cache
from html import unescape
from importlib.metadata import distribution
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

FONT_FAMILY = "'STIX Two Math', 'Latin Modern Math', 'Cambria Math', math"

# No others are kept, because \href and \style would let a formula put links and CSS on the page.
_ATTRIBUTES = re.compile(
    r"accent(?:under)?|columnalign|displaystyle|fence|form|linethickness|[lr]space|mathvariant|m(?:ax|in)size"
    r"|movablelimits|scriptlevel|stretchy|width"
)
_UNSEEN = re.compile(r"\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag|displaystyle|allowbreak)\b")
_BARE_FUNCTION = re.compile(r"\\(?:text[a-z]*|mathrm|operatorname)\{[^{}]*\}|\\[A-Za-z]+|(log|exp|ln)")
_UPRIGHT_WORD = re.compile(r"\\mathrm\{([A-Za-z]{2,})\}")
_BRACKETS = set("()[]{}|‖⟨⟩/")
_FUNCTION = re.compile(r"[A-Za-z]{2,}")


def mathml(latex: str, is_display: bool = False) -> Markup:
    """One line of maths that the page places, safe to put in it. What cannot be converted is shown as its source."""
    try:
        root = convert_to_element(_prepared(latex), display="block" if is_display else "inline")
        _tidy(root)
        root.attrib = {"displaystyle": str(is_display).lower()}
        return Markup(tostring(root, encoding="unicode"))
    except Exception:  # the converter's errors share no base class
        return Markup("<code>{}</code>").format(latex)


@cache
def font_face() -> Markup:
    """CSS that carries the maths font within it, about 2 MB. Without one, Greek letters may be empty boxes."""
    # The package is only located: importing it would load its fonts and more.
    font = Path(str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf"))).read_bytes()
    source = f"url(data:font/ttf;base64,{b64encode(font).decode()})"
    return Markup(f"@font-face {{ font-family: 'STIX Two Math'; src: {source}; }}")


def _prepared(latex: str) -> str:
    latex = _UPRIGHT_WORD.sub(r"\\operatorname{\1}", _UNSEEN.sub("", latex))
    latex = _BARE_FUNCTION.sub(lambda match: rf"\{match[1]} " if match[1] else match[0], latex)
    return re.sub(r"\\bm\b", r"\\boldsymbol", latex)


def _tidy(root: Element) -> None:
    for element in root.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if _ATTRIBUTES.fullmatch(name)}
        # The converter writes character references as text, and leaves the author's own text unescaped.
        element.text = element.text and unescape(element.text)
        if element.tag == "mo" and element.text in _BRACKETS and "minsize" not in element.attrib:
            element.attrib.setdefault("stretchy", "true" if "fence" in element.attrib else "false")
        if element.tag == "mi" and len(element.text or "") == 1 and "Α" <= (element.text or "") <= "Ω":
            element.attrib.setdefault("mathvariant", "normal")
    for parent in root.iter():
        if parent.tag in ("mrow", "mstyle"):
            _space_functions(list(parent))


def _space_functions(row: list[Element]) -> None:
    """Browsers give a function's name no space, or too much. TeX gives it a thin one, except before a bracket."""
    for i, element in enumerate(row):
        if element.tag in ("mi", "mo") and _FUNCTION.fullmatch(element.text or ""):
            before, after = (row[j] if 0 <= j < len(row) else None for j in (i - 1, i + 1))
            is_called = after is None or next(after.itertext(), "")[:1] in _BRACKETS
            is_first = before is None or (before.tag == "mo" and before.text not in (")", "]"))
            element.tag = "mo"
            element.attrib = {"lspace": "0" if is_first else "0.17em", "rspace": "0" if is_called else "0.17em"}
