"""LaTeX formulas as Word's equations (OMML), by way of pandoc, and in a form that LibreOffice reads as well."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from io import BytesIO
from zipfile import ZipFile

from render.formats.pandoc import converted, math_node, refusal

_PARAGRAPH = re.compile(r"<w:p>.*?</w:p>", re.DOTALL)
_EQUATION = re.compile(r"<m:oMath>.*</m:oMath>|<m:oMath ?/>", re.DOTALL)
_TOKEN = re.compile(
    r"\\(?:text\w*|mbox|operatorname)\*?\s*\{[^{}]*\}|\\(?:begin|end)\{[^{}]*\}|(?:\\\\|\\sqrt|\\x\w+arrow)\s*\[[^\]]*\]"
    r"|\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)|[_^]\s*[][()]|\\[A-Za-z]+|\\?.",
    re.DOTALL,
)
_OPENS_GROUP = re.compile(r"\{|\\begin|\\left(?![A-Za-z])")
_CLOSES_GROUP = re.compile(r"\}|\\end|\\right(?![A-Za-z])")
_OPENERS, _CLOSERS = ("(", "[", r"\{", r"\lbrace", r"\langle"), (")", "]", r"\}", r"\rbrace", r"\rangle")
_ALIGNED = re.compile(r"\s*\\begin\{(aligned|split)\}((?:(?!\\end\{\1\}).)*)\\end\{\1\}\s*", re.DOTALL)

_UPRIGHT = '<m:r><m:rPr><m:sty m:val="p" /></m:rPr><m:t>'
_LITERAL = '<m:r><m:rPr><m:lit /><m:sty m:val="p" /></m:rPr><m:t>'
_END = "</m:t></m:r>"
_NOTHING, _THIN_SPACE = f"{_LITERAL}\u200b{_END}", f"<m:r><m:t>\u2009{_END}"
_LETTERS = re.compile(rf"(?:{_UPRIGHT}[A-Za-z]{_END}){{2,}}")
_NAME = re.compile(rf"{_UPRIGHT}[A-Za-z]{{2,}}{_END}")
_STYLED = re.compile(rf'<m:r><m:rPr>(?:<m:scr m:val="([\w-]+)" />)?<m:sty m:val="(\w+)" /></m:rPr><m:t>(\w){_END}')
_SIGN = rf"{_UPRIGHT}(?:&[lg]t;|[^\w<&]){_END}"
_ARGUMENT = "m:(?:oMath|e|sub|sup|num|den|lim)"
_AT_AN_EDGE = re.compile(rf"(<{_ARGUMENT}>)(?={_SIGN})(?!{_UPRIGHT}−)|({_SIGN})(?=</{_ARGUMENT}>|{_UPRIGHT}[=,])")
_MISREAD = re.compile(rf"{_UPRIGHT}(?=(?!(?:log|ln|exp|sin|cos|tan)<)[A-Za-z]+{_END}|[][()|*#%^_~`′″!]+{_END})")


def equations(formulas: Sequence[tuple[str, bool]]) -> list[str]:
    """Each formula comes with whether it is a display. Pandoc runs once."""
    if not formulas:
        return []
    done = converted((math_node(_with_brackets_paired(latex), is_display) for latex, is_display in formulas), "docx")
    with ZipFile(BytesIO(done.stdout)) as archive:
        paragraphs = _PARAGRAPH.findall(archive.read("word/document.xml").decode())
    found = []
    for (latex, _), paragraph in zip(formulas, paragraphs, strict=True):
        if not (equation := _EQUATION.search(paragraph)):
            raise refusal(latex, done.stderr)
        found.append(_mended(equation[0]))
    return found


def aligned_rows(latex: str) -> list[tuple[str, str]]:
    """What stands before and after the first & in each row, if the formula is an alignment."""
    if not (alignment := _ALIGNED.fullmatch(latex)):
        return []
    rows = [[""]]
    for token, depth in _tokens(alignment[2]):
        if not depth and token.startswith("\\\\"):
            rows.append([""])
        elif not depth and token == "&":
            rows[-1].append("")
        else:
            rows[-1][-1] += token
    return [(left.strip(), r"\quad ".join(rest).strip()) for left, *rest in rows if rest or left.strip()]


def _tokens(latex: str) -> Iterator[tuple[str, int]]:
    """Each with the number of groups that are open after it."""
    depth = 0
    for token in _TOKEN.findall(latex):
        depth += bool(_OPENS_GROUP.match(token)) - bool(_CLOSES_GROUP.match(token))
        yield token, depth


def _with_brackets_paired(latex: str) -> str:
    """Pandoc takes a plain bracket for a character, and would hang the power in (1 - x)^2 on the last one alone."""
    tokens: list[str] = []
    opened: list[tuple[int, int]] = []
    for token, depth in _tokens(latex):
        ends_cell = token == "&" or token.startswith("\\\\")
        while opened and opened[-1][1] > depth - ends_cell:
            opened.pop()
        tokens.append(token)
        if token in _OPENERS:
            opened.append((len(tokens) - 1, depth))
        elif token in _CLOSERS and opened and opened[-1][1] == depth:
            place, _ = opened.pop()
            tokens[place], tokens[-1] = r"\left" + tokens[place], r"\right" + token
    return "".join(tokens)


def _mended(omml: str) -> str:
    """LibreOffice parses the characters anew. It ignores their styles, and wants an operand on each side of a sign."""
    omml = re.sub(f"<m:r><m:t>(?=[\u2000-\u2003\u200b]+{_END})", _LITERAL, omml)  # or the space would be dropped
    omml = re.sub(r"<m:nor />(?:<m:s(?:cr|ty) [^>]*>)+", "<m:nor />", omml)  # the schema allows one or the other
    omml = re.sub("(<m:mcJc [^>]*>)(<m:count [^>]*>)", r"\2\1", omml)  # and wants this order
    omml = omml.replace(
        '<m:chr m:val="‾" />', '<m:chr m:val="\u0305" />'
    )  # Word's own bar; the other shows as an acute
    omml = _STYLED.sub(_as_one_character, omml)
    omml = _LETTERS.sub(lambda run: _UPRIGHT + re.sub("<[^>]*>", "", run[0]) + _END, omml)
    omml = _NAME.sub(_spaced, omml)
    omml = _MISREAD.sub(_LITERAL, omml)
    return _AT_AN_EDGE.sub(lambda edge: edge[0] + _NOTHING, omml)


def _spaced(name: re.Match[str]) -> str:
    """Neither program leaves room around the log in N log x."""
    is_after_operand = re.search(r"(?:\w</m:t></m:r>|</m:(?:sSu\w+|d|f|acc)>)$", name.string[: name.start()][-30:])
    is_before_operand = re.match(r"<m:(?:r><m:t>\w|sSu|f>|acc>|nary>)", name.string[name.end() : name.end() + 20])
    return _THIN_SPACE * bool(is_after_operand) + name[0] + _THIN_SPACE * bool(is_before_operand)


def _as_one_character(run: re.Match[str]) -> str:
    """Unicode has its own letters for bold, script and the like. A few of them are older, and named otherwise."""
    script, is_bold = (run[1] or "").upper(), "b" in run[2]
    if not (script or is_bold):
        return run[0]
    letter = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(run[3], ""))
    style = " ".join(filter(None, ("BOLD" * is_bold, script)))
    for name in (f"MATHEMATICAL {style} {letter}", f"{style} {letter}"):
        try:
            return f"<m:r><m:t>{unicodedata.lookup(name)}{_END}"
        except KeyError:
            continue
    return run[0]
