"""Links to chapters and their headings, whether the chapters are files side by side or parts of one book."""

import os
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec import Struct
from msgspec.structs import replace

from render.document import Anchor, Block, Document, Heading, Link, Reference, Text, bare, rewritten, slug, walk
from render.errors import message

Notify = Callable[[Path, Link, str], None]


class Target(Struct, frozen=True):
    """A heading. ``name`` is what a link with no text of its own shows."""

    chapter: Path
    place: int
    anchor: str
    name: Text


class Targets:
    """The headings of some chapters, by the names that GitHub gives them. ``notify`` is told of a dangling link."""

    def __init__(self, chapters: Mapping[Path, Document], notify: Notify) -> None:
        self._chapters, self._notify = chapters, notify
        self._paths = {os.path.abspath(path): path for path in chapters}  # noqa: PTH100, as links are not followed
        self._headings = {path: dict(_targets(path, n, chapters[path])) for n, path in enumerate(chapters, 1)}

    def within_book(self) -> dict[Path, Document]:
        """The chapters with their links leading inside the book. One that dangles is left as its text."""

        def relinked(path: Path, link: Link) -> object:
            if target := self._find(path, link):
                return Reference(link.text or target.name, target.anchor)
            is_elsewhere = self._chapter(path, link) is None
            if is_elsewhere and (":" in link.target or not link.target.partition("#")[0].lower().endswith(".md")):
                return link
            if is_elsewhere:
                self._notify(path, link, message("no_chapter"))
            return Reference(link.text or ("??",), "")

        everything = {target for headings in self._headings.values() for target in headings.values()}
        return self._rewritten(relinked, everything)

    def between_files(self, files: Mapping[Path, str], suffix: str) -> dict[Path, Document]:
        """The chapters with their links leading to each other's files of one format. ``files`` has their stems."""

        def relinked(path: Path, link: Link) -> object:
            if (chapter := self._chapter(path, link)) is None:
                return link
            target, (address, _, fragment) = self._find(path, link), link.target.partition("#")
            text = link.text or (target.name if target else ())
            if target and chapter == path and suffix != "md":
                return Reference(text, target.anchor)
            file = quote(f"{files[chapter]}.{'pdf' if suffix == 'tex' else suffix}") if address else ""
            place = target.anchor if target and suffix == "html" else fragment if suffix == "md" or not file else ""
            return Link(text, f"{file}#{place}" if fragment and place else file)

        links = ((path, n) for path, document in self._chapters.items() for n in walk(document) if isinstance(n, Link))
        cited = {
            target
            for path, link in links
            if suffix != "md" and (target := self._find(path, link)) and ("#" in link.target or target.chapter == path)
        }
        return self._rewritten(relinked, cited)

    def _rewritten(self, relinked: Callable[[Path, Link], object], anchored: set[Target]) -> dict[Path, Document]:
        anchors = {(target.chapter, target.place): Anchor(target.anchor) for target in anchored}

        def chapter(path: Path) -> Document:
            blocks: list[Block] = [
                replace(block, text=(anchors[path, n], *block.text))
                if isinstance(block, Heading) and (path, n) in anchors
                else block
                for n, block in enumerate(self._chapters[path])
            ]
            return rewritten(blocks, lambda n: relinked(path, n) if isinstance(n, Link) and not n.is_image else n)

        return {path: chapter(path) for path in self._chapters}

    def _chapter(self, origin: Path, link: Link) -> Path | None:
        """Chapters are built into one folder, so a bare name finds one from any other."""
        if not (address := unquote(link.target.partition("#")[0])):
            return origin if link.target else None
        beside = self._paths.get(os.path.abspath(origin.parent / address))  # noqa: PTH100
        return beside or next((path for path in self._chapters if f"{path.stem}.md" == address), None)

    def _find(self, origin: Path, link: Link) -> Target | None:
        if link.is_image or (chapter := self._chapter(origin, link)) is None:
            return None
        headings, name = self._headings[chapter], unquote(link.target.partition("#")[2]).lower()
        if name and name not in headings:
            near = get_close_matches(name, headings, 1)
            why = message("near_heading" if near else "no_heading", chapter=chapter.name, near="".join(near))
            self._notify(origin, link, why)
        return headings.get(name)


def _targets(chapter: Path, number: int, document: Document) -> Iterator[tuple[str, Target]]:
    """The author's headings choose their names before those of derivations do. The empty name is the chapter's."""
    headings = [(place, block) for place, block in enumerate(document) if isinstance(block, Heading)]
    taken: set[str] = set()
    for place, heading in sorted(headings, key=lambda each: not each[1].name):
        stem = heading.name or slug(heading.text)
        name = next(name for n in count() if (name := f"{stem}-{n}" if n else stem) and name not in taken)
        taken.add(name)
        shown = (heading.number,) if heading.number else bare(heading.text)
        target = Target(chapter, place, f"ch{number}at{place}", shown)
        yield name, target
        if place == headings[0][0]:
            yield "", target
