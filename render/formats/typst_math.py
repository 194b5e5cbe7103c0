"""LaTeX formulas as Typst maths, by way of pandoc."""

import json
import re
import subprocess
from collections.abc import Sequence

from render.errors import RenderError, message

_SEPARATOR = "NEXTFORMULA"
_SYNONYMS = {
    "dbinom": r"\binom", "tbinom": r"\binom", "bm": r"\boldsymbol",
    "argmax": r"\operatorname*{arg\,max}", "argmin": r"\operatorname*{arg\,min}", "lt": "<", "gt": ">",
    "allowbreak": "", "textcolor": r"\color",
}  # fmt: skip
_FONT_SWITCH = re.compile(r"\{\s*\\(bf|rm|it|cal|sf|tt)\b\s*")
_BRACKET = re.compile(r"\\(left|right)(?![A-Za-z])\s*(\\[A-Za-z]+|\\?.)")
_BRACED_ROWS = re.compile(r"\\left\\\{\s*\\begin\{matrix\}((?:(?!\\begin).)*?)\\end\{matrix\}\s*\\right\.", re.DOTALL)
_CASES = re.compile(r"\\begin\{cases\}.*?\\end\{cases\}", re.DOTALL)
_MATRIX = re.compile(
    r"(\\left\s*[^.\s]{1,7}?\s*)?\\begin\{matrix\}((?:(?!\\begin\{matrix).)*?)\\end\{matrix\}", re.DOTALL
)
_STRETCHED, _BARE = "STRETCHED", "BARE"
_BARE_MATRIX = f'mat(delim: "{{", upright("{_BARE}")'
# What Typst has renamed, a bar without the space that would pad it, and the brackets marked for stretching.
# Pandoc also rounds \! to a whole em.
_MENDS = {
    "sect": "inter", ".circle": ".o", "bracket.l.double": "⟦", "bracket.r.double": "⟧", r"\|": r"\|",
    f'cancel(upright("{_STRETCHED}")': "lr(", "#h(-1em)": "#h(-1em/6)", _BARE_MATRIX: "mat(delim: #none,",
}  # fmt: skip
_MENDED = re.compile(
    rf'cancel\(upright\("{_STRETCHED}"\)|"(?:\\.|[^"\\])*"|(?<!\\) ?\\\| ?|\\.'
    rf"|{re.escape(_BARE_MATRIX)}|\bsect\b|\.circle\b|\bbracket\.[lr]\.double\b|#h\(-1em\)"
)


def translated(formulas: Sequence[str]) -> list[str]:
    """LaTeX as Typst maths, in one run of pandoc. It is given a syntax tree, so that no formula can end early."""
    if not formulas:
        return []
    import pypandoc

    maths = ({"t": "Math", "c": [{"t": "DisplayMath"}, _respelt(latex)]} for latex in formulas)
    blocks = [{"t": "Para", "c": [part]} for math in maths for part in (math, {"t": "Str", "c": _SEPARATOR})]
    tree = json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks})
    command = [pypandoc.get_pandoc_path(), "--sandbox", "--from=json", "--to=typst", "--wrap=none"]
    done = subprocess.run(command, input=tree, capture_output=True, encoding="utf-8", check=True)
    translations = [part.strip() for part in re.split(rf"(?m)^{_SEPARATOR}$", done.stdout)[:-1]]
    for latex, translation in zip(formulas, translations, strict=True):
        # Pandoc only warns, and writes what it cannot read as escaped text.
        if not translation.startswith("$"):
            cause = re.search(r"(?m)^\s*(unexpected .*)", done.stderr)
            raise RenderError.for_formula(latex, cause[1] if cause else message("unreadable"))
    return [_mended(translation[1:-1].replace("\n", " ").strip()) + " " for translation in translations]


def _mended(math: str) -> str:
    return _MENDED.sub(lambda token: _MENDS.get(token[0].strip(), token[0]), math)


def _respelt(latex: str) -> str:
    """The formula without the common commands that pandoc does not know."""
    latex = _FONT_SWITCH.sub(r"\\math\1{", _with_lone_brackets_marked(latex))
    # Typst leaves no gap between a case and its condition, and pandoc keeps a matrix whole only within brackets.
    latex = _BRACED_ROWS.sub(r"\\begin{cases}\1\\end{cases}", latex)
    latex = _CASES.sub(lambda cases: re.sub(r"(?<!\\)&", r"& \\quad ", cases[0]), latex)
    latex = _MATRIX.sub(_marked_if_bare, latex)
    return re.sub(r"\\([A-Za-z]+|.)", lambda command: _SYNONYMS.get(command[1], command[0]), latex)


def _marked_if_bare(matrix: re.Match[str]) -> str:
    return matrix[0] if matrix[1] else rf"\begin{{Bmatrix}} {{\text{{{_BARE}}}}} {matrix[2]} \end{{Bmatrix}}"


def _with_lone_brackets_marked(latex: str) -> str:
    r"""Pandoc does not stretch a bracket that has no partner, as in ``\left. f \right|``, unless it holds rows."""
    opened: list[re.Match[str]] = []
    for bracket in _BRACKET.finditer(latex):
        if bracket[1] == "left":
            opened.append(bracket)
        elif opened and "." in ((left := opened.pop())[2], bracket[2]):
            inside = latex[left.end() : bracket.start()]
            if r"\begin" not in (_MATRIX.sub("", inside) if left[2] == "." else inside):
                marked = rf"\cancel{{\text{{{_STRETCHED}}} {left[2].strip('.')} {inside} {bracket[2].strip('.')}}}"
                return _with_lone_brackets_marked(latex[: left.start()] + marked + latex[bracket.end() :])
    return latex
