"""How a chapter is set out. Its front matter says so for all of it, and a block may say otherwise for itself."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from derivations.teaching.notes.blocks import Entries, switch
from render.document import Listing
from render.prose import front_matter

_KEY = re.compile(r"([^\s#-][^:：]*?)[ \t]*[:：]")
_QUOTES = re.compile(r"""(?<![^\s:,\[{])(["'])(.*?)\1(?![^\s:,\]}])""")


def _setting(default: object, reader: Callable[[str], object], in_blocks: bool = True) -> Any:
    """``reader`` gives the value of a text, or raises an InputError."""
    return field(default=default, metadata={"reader": reader, "in_blocks": in_blocks})


@dataclass(frozen=True)
class Settings:
    """Each field has the name of its key."""

    marks: bool = _setting(True, switch)
    reasons: bool = _setting(True, switch)

    def updated(self, entries: Entries) -> "Settings":
        given = (key for key in fields(self) if key.name in entries.keys)
        changes: dict[str, Any] = {key.name: entries.read(key.name, key.metadata["reader"]) for key in given}
        return replace(self, **changes)


DEFAULTS = Settings()
BLOCK_SETTINGS = tuple(key.name for key in fields(Settings) if key.metadata["in_blocks"])


def read_settings(markdown: str, chapter: Path, defaults: Settings = DEFAULTS) -> Settings:
    """The settings in a chapter's front matter. Any other key there is another program's."""
    keys = [key.name for key in fields(Settings)]
    rows, is_ours = [], False
    for row in front_matter(markdown).split("\n"):
        if entry := _KEY.match(row):
            is_ours = entry[1].lower() in keys
        rows.append(_QUOTES.sub(r"\2", row) if is_ours else "")
    return defaults.updated(Entries(Listing("\n".join(rows), "", 1), chapter, keys))
