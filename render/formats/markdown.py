"""A document as Markdown whose maths renders on GitHub, in Jupyter and through pandoc."""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from pathlib import Path

from msgspec.structs import replace

from render.document import (
    Block,
    Document,
    Equation,
    Footnote,
    Inline,
    Math,
    Paragraph,
    Steps,
    Styled,
    Text,
    plain_text,
    walk,
)
from render.figures import data_url, figure_path
from render.footnotes import with_endnotes, with_footnotes_numbered
from render.formats.markdown_math import inline_math, portable
from render.images import image_url
from render.layout import Line, Stack, panels, stacks
from render.measure import Page, columns
from render.templating import Writer
from render.typesetting import tagged

_PAGE = Page(44)  # GitHub's column
_GAP = 3
_LEAST_REASON = 12

_JOINT = "\ufdd0"  # written as an empty comment
# Jupyter reads \[ as maths and older parsers do not know \<, so these are written as entities.
_ESCAPES = {"<": "&lt;", "[": "&#91;", "]": "&#93;", _JOINT: "<!-- -->"}
_MARKUP = re.compile(r"[\\`*\[\]$~|\ufdd0]|<(?=\S)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_OPENER = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[>#]|[-+=]+(?:\s|$)))", re.MULTILINE)
_OUTSIDE_TEXT = {
    "\\": r"\backslash ", "{": r"\lbrace ", "}": r"\rbrace ", "~": r"\sim ", "^": r"\wedge ",
    "%": r"\%", "&": r"\&", "#": r"\#", "_": r"\_", "$": r"\$", "<": " < ",
}  # fmt: skip


def to_markdown(document: Document, embeds_figures: bool = False, templates: Path | None = None) -> str:
    writer = _writer(embeds_figures, templates) if templates else _built_in_writer(embeds_figures)
    return writer.page(with_endnotes(tagged(with_footnotes_numbered(document))))


@cache
def _built_in_writer(embeds_figures: bool) -> Writer:
    """Kept with what it has written, since the keys of an exam share most of their blocks."""
    return _writer(embeds_figures, None).remembering(Paragraph, Steps)


def _writer(embeds_figures: bool, templates: Path | None) -> Writer:
    helpers = {
        "source": data_url if embeds_figures else figure_path,
        "image_source": image_url if embeds_figures else lambda image: f"figures/{image.file}",
        "plain_text": plain_text,
        "page_width": _PAGE,
        "stacks": stacks,
        "panels": panels,
        "aligned_rows": _aligned_rows,
        "display": _display,
        "portable": portable,
        "inline_math": inline_math,
        "spaced": _spaced,
        "fence": _fence,
        "before_display": _before_display,
        "as_paragraph": lambda text: _BLOCK_OPENER.sub(r"\1\\", text),
    }
    return Writer("markdown.jinja", _escape, helpers, templates)


@lru_cache(maxsize=1 << 12)
def _escape(text: str) -> str:
    return _MARKUP.sub(lambda m: _ESCAPES.get(m[0], "\\" + m[0]), text)


def _spaced(text: Text) -> Text:
    """GitHub does not see a formula that touches a word, or Chinese or Japanese punctuation, nor all emphasis."""

    def touches(character: str) -> bool:
        return character.isalnum() or columns(character) > 1

    spaced = list(text)
    for n, (before, after) in reversed(list(enumerate(pairwise(text), 1))):
        if (isinstance(before, Math) and isinstance(after, str) and touches(after[:1])) or (
            isinstance(after, Math) and isinstance(before, str) and touches(before[-1:])
        ):
            spaced.insert(n, " ")
        elif isinstance(before, Footnote) and isinstance(after, str) and after.startswith(("(", ":")):
            spaced.insert(n, _JOINT)  # or it would be a link, or a definition
        elif _hides_emphasis(before, after, -1) or _hides_emphasis(after, before, 0):
            spaced.insert(n, _JOINT)
    return tuple(spaced)


def _hides_emphasis(styled: Inline, neighbour: Inline, end: int) -> bool:
    """In CommonMark, asterisks with punctuation on their inner side must have no letter on the outer."""
    if not (isinstance(styled, Styled) and styled.text and isinstance(neighbour, str | Styled) and neighbour):
        return False
    if isinstance(neighbour, Styled):
        return True
    inner, outer = styled.text[end], neighbour[-1 - end]
    is_parted = outer.isspace() or outer in string.punctuation or unicodedata.category(outer).startswith("P")
    return not (is_parted or (isinstance(inner, str) and inner and inner[end].isalnum()))


def _aligned_rows(stack: Stack) -> Iterator[str]:
    """Reasons take a last column if the formulas leave room for one, and otherwise each takes a line of its own."""
    room = _PAGE.width - stack.width - _GAP
    is_beside = room >= _LEAST_REASON or all(_PAGE.of_text(line.reason) <= room for line in stack.lines)
    for line in stack.lines:
        remark: Text = (line.mark, " ", *line.reason) if line.mark else line.reason
        if is_beside or not line.reason:
            first, *rest = _PAGE.wrap(remark, max(room, 0) + 1) or [()]
            yield _formula(line) + (f" && {_as_math(first)}" if first else "")
            yield from (rf"& && \quad {_as_math(more)}" for more in rest)
        else:
            yield _formula(line)
            yield from (rf"& \qquad {_as_math(part)}" for part in _PAGE.wrap(remark, stack.room_in(line) - 2))


def _formula(line: Line) -> str:
    opening = line.sign.latex if line.sign else r" \qquad" * line.hangs
    return portable(f"{line.left.latex if line.left else ''} &{opening} {line.right.latex}")


def _as_math(text: Text) -> str:
    """Words and formulas within a display. Viewers disagree on escapes and dollars in \\text, so it holds none."""
    parts: list[str] = []
    for is_math, run in groupby(text, lambda inline: isinstance(inline, Math)):
        inlines = tuple(run)
        if is_math:
            parts += [portable(inline.latex) for inline in inlines if isinstance(inline, Math)]
            continue
        for is_special, characters in groupby(plain_text(inlines), _OUTSIDE_TEXT.__contains__):
            typed = "".join(characters)
            parts.append(typed.translate(str.maketrans(_OUTSIDE_TEXT)) if is_special else rf"\text{{{typed}}}")
    return " ".join(parts)


def _display(equation: Equation) -> str:
    """The source lines of a display: one for each row, and none that Markdown would take for a list or a heading."""
    body = re.sub(r"(?<!\\)%.*|\\label\{[^{}]*\}|\\no(?:number|tag)\b", "", equation.latex)
    rows = re.sub(r"(\\\\(?:\[[^\]]*\])?) *", "\\1\n", portable(body)).strip()
    rows = re.sub(r"^(?=[-+*>#=])", "{} ", rows, flags=re.MULTILINE)
    return replace(equation, latex=rows).whole


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _before_display(blocks: Sequence[Block]) -> int:
    """How many blocks of a list item can be indented under it. GitHub does not set a display there."""
    has_display = (any(isinstance(node, Equation) for node in walk(block)) for block in blocks)
    return next((n for n, found in enumerate(has_display) if found), len(blocks))
