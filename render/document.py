"""What a document is made of. Every word on a page comes from here; the formats add only layout."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

_INNER_ENVIRONMENTS = {
    "align": "aligned", "flalign": "aligned", "eqnarray": "aligned", "alignat": "alignedat",
    "gather": "gathered", "multline": "gathered",
}  # fmt: skip


@dataclass(frozen=True)
class Math:
    """A formula as LaTeX and as plain text, with its typeset width in em."""

    latex: str
    text: str
    width: float


@dataclass(frozen=True)
class Styled:
    """Text that is an ``emphasis`` or ``strong``."""

    style: str
    text: "Text"


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Link:
    """``line`` is where its author typed it."""

    text: "Text"
    target: str
    is_image: bool = False
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Anchor:
    """A place that a reference can lead to. Its name has only ASCII letters and digits."""

    name: str


@dataclass(frozen=True)
class Reference:
    """A link within the document. With no anchor it is only text."""

    text: "Text"
    anchor: str


@dataclass(frozen=True)
class Footnote:
    """A note, at a place that cites it. ``label`` tells it from the others, and ``number`` is what the reader sees."""

    blocks: tuple["Block", ...]
    label: int
    number: int = 0


@dataclass(frozen=True)
class Image:
    """An author's picture, with its size on the page in points. ``forms`` has its bytes by kind, such as "png"."""

    text: "Text"
    target: str
    name: str
    forms: tuple[tuple[str, bytes], ...] = field(repr=False)
    width: float
    height: float

    @property
    def file(self) -> str:
        return f"{self.name}.{self.forms[0][0]}"


@dataclass(frozen=True)
class LineBreak:
    pass


Inline = str | Math | Styled | Code | Link | Anchor | Reference | Footnote | Image | LineBreak
Text = tuple[Inline, ...]


@dataclass(frozen=True)
class Heading:
    """Level 1 is the title of a page. An author's own heading has a ``name`` for links, and one in a book a number."""

    level: int
    text: Text
    name: str = field(default="", compare=False)
    number: str = ""


@dataclass(frozen=True)
class Paragraph:
    """One that ``concludes`` the block before it, as an answer does its working, is kept on the same page."""

    text: Text
    concludes: bool = False


@dataclass(frozen=True)
class SmallPrint:
    text: Text


@dataclass(frozen=True)
class Equation:
    """A display as its author typed it: the body, and the LaTeX environment around it, if there was one."""

    latex: str
    environment: str = ""
    number: str = ""

    @property
    def whole(self) -> str:
        """The display as one formula, which can stand within other maths."""
        inner = _INNER_ENVIRONMENTS.get(self.environment.rstrip("*"))
        return f"\\begin{{{inner}}}\n{self.latex}\n\\end{{{inner}}}" if inner else self.latex


@dataclass(frozen=True)
class Listing:
    """A block of code, and the line of its source on which it opens."""

    text: str
    language: str
    line: int


@dataclass(frozen=True)
class Quote:
    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class Items:
    """A list, numbered from ``start`` or else bulleted."""

    items: tuple[tuple["Block", ...], ...]
    start: int | None = None


@dataclass(frozen=True)
class Rule:
    pass


@dataclass(frozen=True)
class Table:
    """``alignment`` has one of the letters l, c and r for each column. A dense table is shrunk to fit one sheet."""

    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    alignment: str
    is_dense: bool = False


@dataclass(frozen=True)
class Side:
    """One side of a relation. ``broken`` gives it in lines of at most so many em, as far as it can be broken."""

    whole: Math
    broken: Callable[[float], Sequence[Math]]


@dataclass(frozen=True)
class Row:
    """A relation, with a one-character mark and a reason. Without a left side it goes on from the row above."""

    left: Side | None
    sign: Math
    right: Side
    mark: str = ""
    reason: Text = ()


@dataclass(frozen=True)
class Steps:
    """Rows aligned at their signs. A result is set off from the page."""

    rows: tuple[Row, ...]
    is_result: bool = False
    number: str = ""


@dataclass(frozen=True)
class Figure:
    """A picture. ``name`` is the stem of its file, and ``image`` gives its bytes as "png" or "svg"."""

    name: str
    caption: Text
    image: Callable[[str], bytes]


@dataclass(frozen=True)
class Illustration:
    """An author's image, set off from the text."""

    image: Image
    caption: Text


@dataclass(frozen=True)
class Endnotes:
    notes: tuple[Footnote, ...]


@dataclass(frozen=True)
class Cover:
    """Opens a book, with its title and its contents. Each entry has its level."""

    title: Heading
    contents_title: str
    entries: tuple[tuple[int, Reference], ...]


@dataclass(frozen=True)
class ChapterBreak:
    """What follows starts on a new page, and its equations bear this number before their own."""

    number: int


@dataclass(frozen=True)
class PageBreak:
    """What follows starts on the front of a new sheet, and numbers its pages and equations afresh."""


@dataclass(frozen=True)
class RunningHead:
    """Opens a document, and stands atop each page up to the next break. A format without pages shows ``left`` once.

    In ``right``, ``{page}`` stands for the page's number and ``{pages}`` for their count.
    """

    left: str
    right: str

    def pieces(self) -> list[str]:
        """The words of ``right``, with each of the two gaps as a piece of its own."""
        return list(filter(None, re.split(r"(\{pages?\})", self.right)))


@dataclass(frozen=True)
class Space:
    """Blank room for so many lines of handwriting."""

    lines: int


Block = (
    Heading | Paragraph | SmallPrint | Equation | Listing | Quote | Items | Rule | Table | Steps | Figure
    | Illustration | Endnotes | Cover | ChapterBreak | PageBreak | RunningHead | Space
)  # fmt: skip
Document = Sequence[Block]


def walk(node: object) -> Iterator[object]:
    """A node and everything in it, down to the strings. Of a formula, that is the LaTeX."""
    yield node
    if isinstance(node, Math):
        yield node.latex
    elif isinstance(node, tuple | list):
        for child in node:
            yield from walk(child)
    elif is_dataclass(node):
        for part in fields(node):
            yield from walk(getattr(node, part.name))


def rewritten(document: Document, change: Callable[[object], object]) -> Document:
    """The document with each node changed, from the inside out. None drops a node. Steps are not entered."""

    def visit(node: Any) -> Any:
        if isinstance(node, tuple | list):
            return tuple(changed for child in node if (changed := visit(child)) is not None)
        if not isinstance(node, Inline | Block) or isinstance(node, str):
            return node
        parts = () if isinstance(node, Steps) else fields(node)
        return change(replace(node, **{part.name: visit(getattr(node, part.name)) for part in parts}))

    return list(visit(document))


def title_of(document: Document) -> str:
    return next((plain_text(node.text) for node in walk(document) if isinstance(node, Heading)), "")


def slug(text: Text) -> str:
    """The name by which a link finds a heading, as on GitHub."""
    return re.sub(r"[^\w -]", "", plain_text(text).strip().lower()).replace(" ", "-")


def bare(text: Text) -> Text:
    """The text without notes, anchors and links, so that it can be repeated within a link."""
    parts: list[Inline] = []
    for part in text:
        if isinstance(part, Link | Reference | Image):
            parts += bare(part.text)
        elif not isinstance(part, Footnote | Anchor):
            parts.append(replace(part, text=bare(part.text)) if isinstance(part, Styled) else part)
    return tuple(parts)


def plain_text(text: Text) -> str:
    """The text without styles, on one line."""
    return "".join(map(_plain, text)).replace("\n", " ")


def _plain(inline: Inline) -> str:
    match inline:
        case str():
            return inline
        case Math() | Code():
            return inline.text
        case Styled() | Link() | Reference() | Image():
            return plain_text(inline.text)
        case Anchor() | Footnote():
            return ""
        case LineBreak():
            return " "
