"""LaTeX to MathML, which browsers set with no script."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from render.errors import RenderError, message

# No others are kept, because \href and \style would let a formula put links and CSS on the page.
_ATTRIBUTES = re.compile(
    r"accent(?:under)?|columnalign|displaystyle|fence|form|linethickness|[lr]space|mathvariant|m(?:ax|in)size"
    r"|movablelimits|notation|scriptlevel|stretchy|width"
)
_UNSEEN = re.compile(r"\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag|displaystyle|allowbreak)\b")
_BARE_FUNCTION = re.compile(r"\\(?:text[a-z]*|mathrm|operatorname)\{[^{}]*\}|\\[A-Za-z]+|(log|exp|ln)")
_UPRIGHT_WORD = re.compile(r"\\mathrm\{([A-Za-z]{2,})\}")
_BRACKETS = set("()[]{}|‖⟨⟩/")
_FUNCTION = re.compile(r"[A-Za-z]{2,}")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{([^{}]*)\}(?:(?<=alignedat\})\{\d+\})?")
_EQUIVALENTS = {"aligned": "split", "alignedat": "split", "gathered": "matrix", "dcases": "cases"}
_KNOWN_ENVIRONMENT = re.compile(r"split|cases|array|(?:small|[pbBvV])?matrix\*?")
_FENCED_MATRIX = re.compile(r"\\(begin|end)\{([pbBvV])matrix\}")
_FENCES: dict[str, Sequence[str]] = {"p": "()", "b": "[]", "B": (r"\{", r"\}"), "v": "||", "V": (r"\|", r"\|")}
_BRACKETED_POWER = re.compile(r"\^\(((?:[^(){}]|\([^(){}]*\))*)\)")  # as people type it, and the checker reads it
_WORDS = re.compile(r"\\text\{([^{}]*\$[^{}]*)\}")
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯"}
_SCRIPTED = {"msub": "munder", "msubsup": "munderover", "msup": "mover", "munder": "munder", "munderover": "munderover"}
_ARITY = {"mfrac": 2, "msub": 2, "msup": 2, "msubsup": 3, "mover": 2, "munder": 2, "munderover": 3, "mroot": 2}


def mathml(latex: str, is_display: bool = False) -> Markup:
    """One line of maths that the page places, safe to put in it. What cannot be converted is shown as its source."""
    try:
        return _markup(_converted(latex, is_display))
    except RenderError:
        return Markup("<code>{}</code>").format(latex)


@lru_cache(maxsize=4096)
def exact_mathml(latex: str, is_display: bool = False) -> Markup:
    """As ``mathml``, but a formula is refused if any of it would be lost or shown as source."""
    root = _converted(latex, is_display)
    if fault := _fault(latex, root):
        raise RenderError.for_formula(latex, fault)
    return _markup(root)


def _markup(root: Element) -> Markup:
    return Markup(tostring(root, encoding="unicode"))


def _converted(latex: str, is_display: bool) -> Element:
    try:
        root = convert_to_element(_prepared(latex), display="block" if is_display else "inline")
    except Exception as error:  # the converter's errors share no base class
        raise RenderError.for_formula(latex, message("incomplete")) from error
    _tidy(root)
    root.attrib = {"displaystyle": str(is_display).lower()}
    return root


def _fault(latex: str, root: Element) -> str | None:
    """What the converter passed over in silence."""
    unescaped = re.sub(r"\\.", "", latex)
    if unescaped.count("{") != unescaped.count("}"):
        return message("braces")
    for _, name in _ENVIRONMENT.findall(latex):
        if not _KNOWN_ENVIRONMENT.fullmatch(_EQUIVALENTS.get(name, name)):
            return message("environment", name=name)
    for element in root.iter():
        if command := re.search(r"\\[A-Za-z]+", element.text or ""):
            return message("command", name=command[0])
        if len(element) != _ARITY.get(element.tag, len(element)):
            return message("argument")
    return None


def _prepared(latex: str) -> str:
    latex = _ENVIRONMENT.sub(lambda match: rf"\{match[1]}{{{_EQUIVALENTS.get(match[2], match[2])}}}", latex)
    latex = _BRACKETED_POWER.sub(r"^{\1}", latex)
    latex = _FENCED_MATRIX.sub(_as_one_group, latex)
    latex = re.sub(r"\\\\\*?\[[^\]]*\]", r"\\\\", latex)
    latex = _WORDS.sub(lambda words: re.sub(r"(?<!\\)\$(.*?)(?<!\\)\$", r"} \1 \\text{", words[0]), latex)
    latex = _UPRIGHT_WORD.sub(r"\\operatorname{\1}", _UNSEEN.sub("", latex))
    latex = re.sub(r"\\mathrm(?=\{[A-Za-z]\})", r"\\text", latex)
    latex = _BARE_FUNCTION.sub(lambda match: rf"\{match[1]} " if match[1] else match[0], latex)
    latex = re.sub(r"\\arg\s*\\(max|min)(?![A-Za-z])", r"\\arg\1", latex)
    latex = re.sub(r"\\arg(?![A-Za-z])", r"\\operatorname{arg}", latex)
    return re.sub(r"\\bm\b", r"\\boldsymbol", re.sub(r"\\math(?:bbm|ds)\b", r"\\mathbb", latex))


def _as_one_group(end: re.Match[str]) -> str:
    """The converter leaves a matrix's brackets loose, so that they do not stretch to it and it can take no power."""
    left, right = _FENCES[end[2]]
    return rf"{{\left{left} \begin{{matrix}}" if end[1] == "begin" else rf"\end{{matrix}} \right{right}}}"


def _styled(character: str, variant: str) -> str:
    """Browsers ignore most of ``mathvariant``, and want the character that Unicode has for the style."""
    name = re.sub(r"^(?:LATIN|GREEK) (?:(\w+) LETTER )?", r"\1 ", unicodedata.name(character, "")).strip()
    # TeX's Greek capitals are upright, in bold too.
    style = (
        "BOLD" if variant == "bold-italic" and "Α" <= character <= "Ω" else variant.upper().replace("BOLD-", "BOLD ")
    )
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style} {name}", f"MATHEMATICAL {style.split()[0]} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return character


def _mend_text(element: Element) -> None:
    """The converter writes character references as text, and leaves the author's own text unescaped."""
    text = unescape(element.text or "")
    if element.tag == "mtext":
        text = re.sub(r"\\([%&_#${}])", r"\1", text)
    elif (variant := element.get("mathvariant", "normal")) != "normal":
        text = "".join(_styled(character, variant) for character in text)
        element.set("mathvariant", "normal")
    element.text = text


def _set_as_tex_does(element: Element) -> None:
    """Accents and plain brackets do not stretch, and Greek capitals are upright."""
    text = element.text or ""
    if element.tag == "mover" and len(element) == 2 and (accent := _ACCENTS.get(unescape(element[1].text or ""))):
        element.set("accent", "true")
        element[1].text, element[1].attrib = accent, {"stretchy": "false"}
    if element.tag == "mo" and text in _BRACKETS and "minsize" not in element.attrib:
        element.attrib.setdefault("stretchy", "true" if "fence" in element.attrib else "false")
    if element.tag == "mo" and text in ("|", "‖"):  # between two factors, a browser would space a bar as a relation
        element.attrib |= {"lspace": "0", "rspace": "0"}
    if element.tag == "mi" and text in ("~", "∼"):  # the converter takes \sim for a letter
        element.tag, element.text = "mo", "∼"
    if element.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        element.attrib.setdefault("mathvariant", "normal")


def _tidy(root: Element) -> None:
    for element in root.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if _ATTRIBUTES.fullmatch(name)}
        if element.text:
            _mend_text(element)
        _set_as_tex_does(element)
    for parent in root.iter():
        if parent.tag in ("mrow", "mstyle"):
            _space_functions(list(parent))
    for parent in root.iter():
        if parent.tag in _SCRIPTED and len(parent):
            _set_scripts(parent)


def _set_scripts(scripted: Element) -> None:
    """As in TeX, scripts have no space around their signs, and a displayed sum has its limits above and below."""
    base, *scripts = scripted
    if base.text in ("∑", "∏", "max", "min", "lim", "sup", "inf") or base.get("movablelimits"):
        scripted.tag = _SCRIPTED[scripted.tag]
        base.set("movablelimits", "true")
    for sign in (sign for script in scripts for sign in script.iter("mo")):
        sign.attrib = {"lspace": "0", "rspace": "0"} | sign.attrib


def _space_functions(row: list[Element]) -> None:
    """Browsers give a function's name no space, or too much. TeX gives it a thin one, except before a bracket."""
    for i, element in enumerate(row):
        if element.tag in ("mi", "mo") and _FUNCTION.fullmatch(element.text or ""):
            before, after = (row[j] if 0 <= j < len(row) else None for j in (i - 1, i + 1))
            is_called = after is None or next(after.itertext(), "")[:1] in _BRACKETS
            is_first = before is None or (before.tag == "mo" and before.text not in (")", "]"))
            element.tag = "mo"
            element.attrib = {"lspace": "0" if is_first else "0.17em", "rspace": "0" if is_called else "0.17em"}
