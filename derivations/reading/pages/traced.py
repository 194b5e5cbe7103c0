"""Text that remembers where each of its characters was typed, however it is cut and joined."""

import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct, field

from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.reading.pages.page import Place

LARGEST_PAGE = 10_000_000  # characters of prose and maths; a book of a thousand pages has about three million


class Traced(Struct, frozen=True):
    """``origins[i]`` is the position of ``text[i]`` among all the sources of a page, laid end to end."""

    text: str
    origins: "array[int]"

    def __getitem__(self, part: slice) -> "Traced":
        return Traced(self.text[part], self.origins[part])

    def overwritten(self, text: str) -> "Traced":
        """Other characters, as many, in the same places."""
        return Traced(text, self.origins)

    @classmethod
    def at(cls, origin: int, text: str) -> "Traced":
        """Text that was not typed, and stands for what was typed at the origin."""
        return cls(text, array("i", [origin]) * len(text))

    @classmethod
    def joined(cls, parts: Iterable["Traced"]) -> "Traced":
        texts, origins = [], array("i")
        for part in parts:
            texts.append(part.text)
            origins.extend(part.origins)
        return cls("".join(texts), origins)


class _Source(Struct, frozen=True, dict=True):
    start: int
    text: str
    path: str
    cell: int | None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


class Sources(Struct):
    """The files and cells that make up one page, and the problems met in them, each at its origin."""

    size: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)
    _sources: list[_Source] = field(default_factory=list)

    def add(self, text: str, path: str, cell: int | None = None) -> Traced:
        require_within_limit(len(text), path)
        text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text.removeprefix("\ufeff"))) + "\n"
        self._sources.append(_Source(self.size, text, path, cell))
        self.size += len(text)
        return Traced(text, array("i", range(self.size - len(text), self.size)))

    def report(self, origin: int, problem: Phrase | str) -> None:
        self.problems.append((origin, str(problem)))

    def place(self, origin: int) -> Place:
        source = self._sources[bisect_right(self._sources, origin, key=lambda source: source.start) - 1]
        offset = origin - source.start
        line = bisect_right(source.line_starts, offset)
        start, end = source.line_starts[line - 1 : line + 1]
        return Place(source.path, line, offset - start + 1, source.text[start : end - 1], source.cell)


def require_within_limit(length: int, name: str) -> None:
    if length > LARGEST_PAGE:
        raise InputError(words("page_file.too_long", name=name, most=LARGEST_PAGE))


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with spaces in these spans, which may overlap."""
    patches, position = [], 0
    for start, end in sorted(spans):
        start, position = max(start, position), max(end, position)
        patches.append((start, blank(text[start:position])))
    return patched(text, patches)


def patched(text: str, patches: Iterable[tuple[int, str]]) -> str:
    """The text with each patch written over it, from the patch's position on. The patches come in order."""
    parts, position = [], 0
    for start, patch in patches:
        parts += [text[position:start], patch]
        position = start + len(patch)
    return "".join([*parts, text[position:]])
