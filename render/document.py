"""What a document is made of. Every word on a page comes from here; the formats add only layout."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

_INNER_ENVIRONMENTS = {
    "align": "aligned", "flalign": "aligned", "eqnarray": "aligned", "alignat": "alignedat",
    "gather": "gathered", "multline": "gathered",
}  # fmt: skip


class Math(Struct, frozen=True):
    """A formula as LaTeX and as plain text, with its typeset width in em."""

    latex: str
    text: str
    width: float


class Styled(Struct, frozen=True):
    """Text that is an ``emphasis`` or ``strong``."""

    style: str
    text: "Text"


class Code(Struct, frozen=True):
    text: str


class Link(Struct, frozen=True):
    """``line`` is where its author typed it."""

    text: "Text"
    target: str
    is_image: bool = False
    line: int = 0


class Anchor(Struct, frozen=True):
    """A place that a reference can lead to. Its name has only ASCII letters and digits."""

    name: str


class Reference(Struct, frozen=True):
    """A link within the document. With no anchor it is only text."""

    text: "Text"
    anchor: str


class Footnote(Struct, frozen=True):
    """A note, at a place that cites it. ``label`` tells it from the others, and ``number`` is what the reader sees."""

    blocks: tuple["Block", ...]
    label: int
    number: int = 0


class Image(Struct, frozen=True):
    """An author's picture, with its size on the page in points. ``forms`` has its bytes by kind, such as "png"."""

    text: "Text"
    target: str
    name: str
    forms: tuple[tuple[str, bytes], ...]
    width: float
    height: float

    @property
    def file(self) -> str:
        return f"{self.name}.{self.forms[0][0]}"


class LineBreak(Struct, frozen=True):
    pass


Inline = str | Math | Styled | Code | Link | Anchor | Reference | Footnote | Image | LineBreak
Text = tuple[Inline, ...]


class Heading(Struct, frozen=True):
    """Level 1 is the title of a page. An author's own heading has a ``name`` for links, and one in a book a number."""

    level: int
    text: Text
    name: str = ""
    number: str = ""


class Paragraph(Struct, frozen=True):
    """One that ``concludes`` the block before it, as an answer does its working, is kept on the same page."""

    text: Text
    concludes: bool = False


class SmallPrint(Struct, frozen=True):
    text: Text


class Equation(Struct, frozen=True):
    """A display as its author typed it: the body, and the LaTeX environment around it, if there was one."""

    latex: str
    environment: str = ""
    number: str = ""

    @property
    def whole(self) -> str:
        """The display as one formula, which can stand within other maths."""
        inner = _INNER_ENVIRONMENTS.get(self.environment.rstrip("*"))
        return f"\\begin{{{inner}}}\n{self.latex}\n\\end{{{inner}}}" if inner else self.latex


class Listing(Struct, frozen=True):
    """A block of code, and the line of its source on which it opens."""

    text: str
    language: str
    line: int


class Quote(Struct, frozen=True):
    blocks: tuple["Block", ...]


class Items(Struct, frozen=True):
    """A list, numbered from ``start`` or else bulleted."""

    items: tuple[tuple["Block", ...], ...]
    start: int | None = None


class Rule(Struct, frozen=True):
    pass


class Table(Struct, frozen=True):
    """``alignment`` has one of the letters l, c and r for each column. A dense table is shrunk to fit one sheet."""

    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    alignment: str
    is_dense: bool = False


class Side(Struct, frozen=True):
    """One side of a relation. ``broken`` gives it in lines of at most so many em, as far as it can be broken."""

    whole: Math
    broken: Callable[[float], Sequence[Math]]


class Row(Struct, frozen=True):
    """A relation, with a one-character mark and a reason. Without a left side it goes on from the row above."""

    left: Side | None
    sign: Math
    right: Side
    mark: str = ""
    reason: Text = ()


class Steps(Struct, frozen=True):
    """Rows aligned at their signs. A result is set off from the page."""

    rows: tuple[Row, ...]
    is_result: bool = False
    number: str = ""


class Figure(Struct, frozen=True):
    """A picture. ``name`` is the stem of its file, and ``image`` gives its bytes as "png" or "svg"."""

    name: str
    caption: Text
    image: Callable[[str], bytes]


class Illustration(Struct, frozen=True):
    """An author's image, set off from the text."""

    image: Image
    caption: Text


class Endnotes(Struct, frozen=True):
    notes: tuple[Footnote, ...]


class Cover(Struct, frozen=True):
    """Opens a book, with its title and its contents. Each entry has its level."""

    title: Heading
    contents_title: str
    entries: tuple[tuple[int, Reference], ...]


class ChapterBreak(Struct, frozen=True):
    """What follows starts on a new page, and its equations bear this number before their own."""

    number: int


class PageBreak(Struct, frozen=True):
    """What follows starts on the front of a new sheet, and numbers its pages and equations afresh."""


class RunningHead(Struct, frozen=True):
    """Opens a document, and stands atop each page up to the next break. A format without pages shows ``left`` once.

    In ``right``, ``{page}`` stands for the page's number and ``{pages}`` for their count.
    """

    left: str
    right: str

    def pieces(self) -> list[str]:
        """The words of ``right``, with each of the two gaps as a piece of its own."""
        return list(filter(None, re.split(r"(\{pages?\})", self.right)))


class Space(Struct, frozen=True):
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
    elif isinstance(node, Struct):
        for part in astuple(node):
            yield from walk(part)


def rewritten(document: Document, change: Callable[[object], object]) -> Document:
    """The document with each node changed, from the inside out. None drops a node. Steps are not entered."""

    def visit(node: Any) -> Any:
        if isinstance(node, tuple | list):
            return tuple(changed for child in node if (changed := visit(child)) is not None)
        if not isinstance(node, Inline | Block) or isinstance(node, str):
            return node
        parts = () if isinstance(node, Steps) else node.__struct_fields__
        return change(replace(node, **{name: visit(getattr(node, name)) for name in parts}))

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
