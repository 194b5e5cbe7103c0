"""Numbers a document's footnotes, and gathers them for the formats that have no foot of the page."""

from collections.abc import Callable
from itertools import count

from msgspec.structs import replace

from render.document import Block, ChapterBreak, Document, Endnotes, Footnote, PageBreak, rewritten, walk


def with_footnotes_numbered(document: Document) -> Document:
    """A note that is cited again has only its number. Each sheet of a print run counts afresh, and a book counts on."""
    if not footnotes_in(document):
        return document
    known: dict[Footnote, Footnote] = {}
    labels, numbers = count(1), count(1)

    def numbered(node: object) -> object:
        nonlocal numbers
        if isinstance(node, PageBreak | ChapterBreak):
            known.clear()
            numbers = count(1) if isinstance(node, PageBreak) else numbers
        if not isinstance(node, Footnote):
            return node
        if node in known:
            return replace(known[node], blocks=())
        known[node] = replace(node, label=next(labels), number=next(numbers))
        return known[node]

    return rewritten(document, numbered)


def with_endnotes(document: Document) -> Document:
    """The document with its numbered footnotes listed at the end of each chapter."""
    if not footnotes_in(document):
        return document
    parts: list[list[Block]] = [[]]
    for block in document:
        if isinstance(block, PageBreak | ChapterBreak):
            parts.append([])
        parts[-1].append(block)
    for part in parts:
        if notes := footnotes_in(part):
            part.append(Endnotes(notes))
    return [block for part in parts for block in part]


def footnotes_in(node: object) -> tuple[Footnote, ...]:
    return tuple(filter(first_citations(), (each for each in walk(node) if isinstance(each, Footnote))))


def first_citations() -> Callable[[Footnote], bool]:
    """Tells a writer whether it meets a note for the first time. A table that is split repeats some of its cells."""
    met: set[int] = set()

    def is_first(note: Footnote) -> bool:
        is_new = note.label not in met
        met.add(note.label)
        return is_new

    return is_first
