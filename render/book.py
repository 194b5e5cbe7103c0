"""Binds chapters into one document, with a title, contents and numbered headings."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from render.document import (
    Anchor,
    Block,
    ChapterBreak,
    Cover,
    Document,
    Equation,
    Heading,
    Link,
    Math,
    Reference,
    bare,
    rewritten,
    walk,
)
from render.errors import message
from render.references import Notify, Targets
from render.typesetting import LABEL, REFERENCE

_NUMBERED_LEVELS, _LISTED_LEVELS = 3, 2
_OWN_NUMBER = re.compile(r"^\d{1,2}\.(?:\d{1,2}\.?)* +")  # which would stand beside the book's
_GAP = "\N{NO-BREAK SPACE} "


def bound(title: str, contents_title: str, chapters: Mapping[Path, Document], notify: Notify) -> Document:
    """The chapters must have no macros left, since one's would reach into the next."""
    labelled = _with_own_labels(chapters, notify)
    numbered = {path: list(_numbered(labelled[path], n, path.stem)) for n, path in enumerate(chapters, 1)}
    body: list[Block] = []
    entries = []
    for number, chapter in enumerate(Targets(numbered, notify).within_book().values(), 1):
        body.append(ChapterBreak(number))
        for block in chapter:
            if isinstance(block, Heading) and block.level <= _NUMBERED_LEVELS:
                anchor, *text = block.text
                block = replace(block, text=(anchor, block.number + _GAP, *text))
                if isinstance(anchor, Anchor) and block.level <= _LISTED_LEVELS:
                    entries.append((block.level, Reference(bare(block.text), anchor.name)))
            body.append(block)
    return [Cover(Heading(1, (title,)), contents_title, tuple(entries)), *body]


def _numbered(chapter: Document, number: int, name: str) -> Iterator[Block]:
    """The chapter under one title, with no level skipped. A minor heading has the number of its section."""
    first = next((block for block in chapter if isinstance(block, Heading)), None)
    title = first if first and first.level == 1 else Heading(1, (name,))
    above: list[int] = []  # the levels, as typed, of the sections that are open
    counts = [number]
    for block in (title, *(block for block in chapter if block is not title)):
        if isinstance(block, Heading):
            if block is not title:
                above = [*(level for level in above if level < block.level), block.level]
                counts = [*counts[: len(above)], [*counts, 0][len(above)] + 1]
            text = tuple(
                _OWN_NUMBER.sub("", part) if isinstance(part, str) and not n else part
                for n, part in enumerate(block.text)
            )
            shown = ".".join(map(str, counts[:_NUMBERED_LEVELS]))
            block = replace(block, level=min(len(counts), 6), text=text, number=shown)
        yield block


def _with_own_labels(chapters: Mapping[Path, Document], notify: Notify) -> dict[Path, Document]:
    r"""A ``\ref`` means its own chapter's label, or else that of the one other chapter that has it."""
    labels = {
        path: {label for node in walk(chapter) if isinstance(node, Equation) for label in LABEL.findall(node.latex)}
        for path, chapter in chapters.items()
    }
    numbers = {path: n for n, path in enumerate(chapters, 1)}

    def relabelled(path: Path) -> Document:
        def referred(reference: re.Match[str]) -> str:
            label = reference[2]
            owners = [path] if label in labels[path] else [other for other in chapters if label in labels[other]]
            if len(owners) == 1:
                return rf"\{reference[1] or ''}ref{{{numbers[owners[0]]}:{label}}}"
            notify(path, Link((), reference[0]), message("shared_label" if owners else "no_label"))
            return r"\text{??}"

        def changed(node: object) -> object:
            if not isinstance(node, Math | Equation):
                return node
            latex = LABEL.sub(rf"\\label{{{numbers[path]}:\1}}", node.latex)
            return replace(node, latex=REFERENCE.sub(referred, latex))

        return rewritten(chapters[path], changed)

    return {path: relabelled(path) for path in chapters}
