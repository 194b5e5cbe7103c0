"""What a page says, filed by exercise, so that a look-up costs nothing for the exercises that it cannot see."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from heapq import merge
from typing import Generic, TypeVar

from derivations.checking.page.outline import Statement

Key = TypeVar("Key", bound=Hashable)
Entry = TypeVar("Entry")


class Register(Generic[Key, Entry]):
    """Entries by key, each made by a statement. They are added in the order of the page, and all before any is read."""

    def __init__(self) -> None:
        self._filed: dict[Key, dict[tuple[int, ...], list[tuple[int, Entry]]]] = {}
        self._seen: dict[tuple[Key, tuple[int, ...]], list[Entry]] = {}

    def __contains__(self, key: object) -> bool:
        return key in self._filed

    def __iter__(self) -> Iterator[Key]:
        return iter(self._filed)

    def add(self, key: Key, by: Statement, entry: Entry) -> None:
        self._filed.setdefault(key, defaultdict(list))[by.section.exercises].append((by.position, entry))

    def seen_from(self, at: Statement, key: Key) -> Sequence[Entry]:
        """The entries of a statement's own exercise and of the text around that, in the order of the page."""
        if key not in self._filed:
            return ()
        if (key, at.section.exercises) not in self._seen:
            runs = (self._filed[key].get(exercises, ()) for exercises in at.section.in_sight)
            self._seen[key, at.section.exercises] = [entry for _, entry in merge(*runs, key=lambda pair: pair[0])]
        return self._seen[key, at.section.exercises]
