"""Reads a chapter's ``derive`` block: lines of ``key: value``, in which a backslash is only a backslash."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from textwrap import dedent
from typing import TypeVar

from derivations.errors import InputError, about
from derivations.phrases import words
from derivations.reading.data.tables import SPREADSHEET_ERROR
from derivations.teaching.pages.arguments import one_of, some_of, text_or_file_in
from render.document import Listing

_COMMENT = re.compile(rf"(?:^|\s)(?!{SPREADSHEET_ERROR})#.*")
_ENTRY = re.compile(r"(\w+)\s*[:：](.*)")
_SWITCH = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_Value = TypeVar("_Value")


def located(chapter: Path, line: int) -> AbstractContextManager[None]:
    return about(words("chapter_error.place", chapter=str(chapter), line=line))


def switch(text: str) -> bool:
    return _SWITCH[one_of(tuple(_SWITCH), text.lower(), "value")]


class Entries:
    """A block's values by their keys. An indented line carries on the value above, and a message names its line."""

    def __init__(self, block: Listing, chapter: Path, keys: Sequence[str], repeatable: Sequence[str] = ()) -> None:
        self.folder, self.line, self._chapter = chapter.parent, block.line, chapter
        self._entries: list[tuple[str, int, list[str]]] = []  # the key, its line, and the value's rows from there on
        for line, typed in enumerate(dedent(block.text).split("\n"), block.line + 1):
            text = _COMMENT.sub("", typed).rstrip()
            entry = _ENTRY.fullmatch(text.strip())
            if self._entries and (not text or (text[0].isspace() and not (entry and entry[1] in keys))):
                self._entries[-1][2].append(text.strip())
            elif text:
                with located(chapter, line):
                    if not entry:
                        raise InputError(words("chapter_error.no_entry", text=text))
                    key = one_of(keys, entry[1].lower(), "key")
                    if key not in repeatable and key in self.keys:
                        raise InputError(words("chapter_error.twice", key=key))
                self._entries.append((key, line, [entry[2].strip()]))

    @property
    def keys(self) -> set[str]:
        return {key for key, _, _ in self._entries}

    def at(self, key: str = "") -> AbstractContextManager[None]:
        """Places any message on the key's line, or else on the block's first."""
        return located(self._chapter, self.as_typed(key)[1])

    def as_typed(self, key: str) -> tuple[str, int]:
        """The value with its empty lines kept, and the line on which it starts."""
        return next((("\n".join(rows), line) for name, line, rows in self._entries if name == key), ("", self.line))

    def read_each(self, key: str, reader: Callable[[str], _Value]) -> Iterator[_Value]:
        for line, rows in ((line, rows) for name, line, rows in self._entries if name == key):
            with located(self._chapter, line):
                if not any(rows):
                    raise InputError(words("chapter_error.no_value", key=key))
                value = reader("\n".join(filter(None, rows)))
            yield value

    def read(self, key: str, reader: Callable[[str], _Value]) -> _Value | None:
        return next(self.read_each(key, reader), None)

    def text_or_file(self, value: str) -> str:
        return text_or_file_in(value, self.folder)

    def names(self, key: str, known: Sequence[str], kind: str) -> tuple[str, ...]:
        return self.read(key, lambda text: some_of(known, text, kind)) or ()

    def is_on(self, key: str) -> bool:
        """A switch such as ``titles: no``, which is on by default."""
        return self.read(key, switch) is not False
