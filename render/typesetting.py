"""Does for HTML and PDF what TeX does for itself: numbers equations, resolves references and lists the contents."""

import re
from collections.abc import Iterator
from itertools import count
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from render.document import (
    ChapterBreak,
    Cover,
    Document,
    Equation,
    Heading,
    Inline,
    Link,
    Math,
    PageBreak,
    Paragraph,
    Steps,
    Text,
    rewritten,
)
from render.errors import RenderError, message
from render.formats.fallbacks import with_fallbacks

_TAG = re.compile(r"\\tag\*?\s*\{([^{}]*)\}")
LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
REFERENCE = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")
_UNNUMBERED = re.compile(r"\\no(?:number|tag)\b")
_COMMENT = re.compile(r"(\\.)|%.*")
_WIDE = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_LEAST_ENTRIES, _MOST_ENTRIES = 4, 24


def settled(document: Document) -> Document:
    """The document with numbered results and displays, and with formulas that each stand alone."""

    def standing_alone(node: object) -> object:
        match node:
            case Equation() | Math():
                return replace(node, latex=with_fallbacks(re.sub(r"(?<!\\)%", r"\\%", node.latex)))
            case Paragraph():
                return replace(node, text=tuple(_joined(node.text)))
        return node

    return rewritten(_numbered(document), standing_alone)


def tagged(document: Document) -> Document:
    """A book with its numbers written out, so that Markdown and LaTeX have those of the other formats."""

    def tag(node: object) -> object:
        if isinstance(node, Equation) and node.number:
            return Equation(f"{node.latex}\n\\tag{{{node.number}}}")
        return node

    return rewritten(_numbered(document), tag) if is_book(document) else document


def is_book(document: Document) -> bool:
    return any(isinstance(block, Cover) for block in document[:1])


def _numbered(document: Document) -> Document:
    numbers: Iterator[object] = count(1)
    labels: dict[str, str] = {}

    def numbered(node: object) -> object:
        nonlocal numbers
        match node:
            case PageBreak():
                numbers = count(1)
            case ChapterBreak():
                numbers = (f"{node.number}.{n}" for n in count(1))
            case Steps(is_result=True):
                return replace(node, number=str(next(numbers)))
            case Equation():
                latex = _COMMENT.sub(lambda found: found[1] or "", node.latex)
                is_unnumbered = len(_UNNUMBERED.findall(latex)) > latex.count("\\\\")
                number = ", ".join(_TAG.findall(latex)) or ("" if is_unnumbered else str(next(numbers)))
                labels.update(dict.fromkeys(LABEL.findall(latex), number))
                bare = replace(node, latex=_UNNUMBERED.sub("", _TAG.sub("", LABEL.sub("", latex))))
                return Equation(bare.whole, number=number)
        return node

    def referred(reference: re.Match[str]) -> str:
        if reference[2] not in labels:
            raise RenderError.for_formula(reference[0], message("no_label"))
        return rf"\text{{({labels[reference[2]]})}}" if reference[1] else rf"\text{{{labels[reference[2]]}}}"

    def resolved(node: object) -> object:
        return replace(node, latex=REFERENCE.sub(referred, node.latex)) if isinstance(node, Equation | Math) else node

    return rewritten(rewritten(document, numbered), resolved)


def _joined(text: Text) -> Iterator[Inline]:
    """Chinese and Japanese have no spaces, so the end of a source line is not one."""
    for before, part, after in zip(("", *text), text, (*text[1:], ""), strict=False):
        is_between_words = part == "\n" and isinstance(before, str) and isinstance(after, str)
        if not (is_between_words and _WIDE.match(str(before)[-1:]) and _WIDE.match(str(after))):
            yield part


class Outline(Struct, frozen=True):
    """A document's title, what follows it, and the headings worth listing: none if it is short or many sheets."""

    title: Heading | None
    body: Document
    entries: tuple[Heading, ...]


def outline(document: Document) -> Outline:
    title = next((block for block in document[:1] if isinstance(block, Heading) and block.level == 1), None)
    body = document[bool(title) :]
    headings = [block for block in body if isinstance(block, Heading)]
    top = min((heading.level for heading in headings), default=0)
    entries = [heading for heading in headings if heading.level <= top + 1]
    if len(entries) > _MOST_ENTRIES:
        entries = [heading for heading in entries if heading.level == top]
    is_listed = len(entries) >= _LEAST_ENTRIES and PageBreak() not in body and not is_book(document)
    return Outline(title, body, tuple(entries) if is_listed else ())


def is_followable(link: Link) -> bool:
    """Whether a link only leads to a page or an address, and runs nothing."""
    try:
        return bool(link.target) and urlsplit(link.target.strip()).scheme in ("", "http", "https", "mailto")
    except ValueError:
        return False
