"""LaTeX formulas as Typst maths, by way of pandoc."""

import re
from collections.abc import Sequence

from render.formats.pandoc import converted, math_node, refusal

_SEPARATOR = "NEXTFORMULA"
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
    """LaTeX as Typst maths, in one run of pandoc."""
    if not formulas:
        return []
    separator = {"t": "Str", "c": _SEPARATOR}
    done = converted((node for latex in formulas for node in (math_node(_respelt(latex)), separator)), "typst")
    translations = [part.strip() for part in re.split(rf"(?m)^{_SEPARATOR}\r?$", done.stdout.decode())[:-1]]
    for latex, translation in zip(formulas, translations, strict=True):
        if not translation.startswith("$"):
            raise refusal(latex, done.stderr)
    return [_mended(" ".join(translation[1:-1].splitlines()).strip()) + " " for translation in translations]


def _mended(math: str) -> str:
    return _MENDED.sub(lambda token: _MENDS.get(token[0].strip(), token[0]), math)


def _respelt(latex: str) -> str:
    latex = _with_lone_brackets_marked(latex)
    # Typst leaves no gap between a case and its condition, and pandoc keeps a matrix whole only within brackets.
    latex = _BRACED_ROWS.sub(r"\\begin{cases}\1\\end{cases}", latex)
    latex = _CASES.sub(lambda cases: re.sub(r"(?<!\\)&", r"& \\quad ", cases[0]), latex)
    return _MATRIX.sub(_marked_if_bare, latex)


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
