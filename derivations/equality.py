"""Records that are equal although some of their fields differ."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import ClassVar

from msgspec import Struct


class PartlyCompared(Struct, frozen=True):
    """The ``incidental`` fields, such as where a formula was typed, play no part in equality or in the hash."""

    incidental: ClassVar[tuple[str, ...]] = ()

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        essence = _essence_of(type(self))
        return essence(self) == essence(other)

    def __hash__(self) -> int:
        return hash(_essence_of(type(self))(self))


@cache
def _essence_of(kind: type[PartlyCompared]) -> Callable[[object], object]:
    return attrgetter(*(name for name in kind.__struct_fields__ if name not in kind.incidental))
