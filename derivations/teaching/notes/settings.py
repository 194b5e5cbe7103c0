"""How a chapter is set out. Its front matter says so for all of it, and a block may say otherwise for itself."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from derivations.errors import InputError
from derivations.phrases.language import ENGLISH
from derivations.phrases.lettering import USUAL, Lettering
from derivations.reading.data.files import read_text
from derivations.teaching.notes.blocks import Entries, switch
from derivations.teaching.pages.arguments import language_in
from derivations.teaching.pages.detail import Detail, detail_in
from derivations.teaching.pages.notation_choice import lettering_in
from render.document import Listing
from render.prose import front_matter

_KEY = re.compile(r"([^\s#-][^:：]*?)[ \t]*[:：]")
_QUOTES = re.compile(r"""(?<![^\s:,\[{])(["'])(.*?)\1(?![^\s:,\]}])""")


def _setting(default: object, reader: Callable[[str], object], in_blocks: bool = True) -> Any:
    """``reader`` gives the value of a text, or raises an InputError."""
    return field(default=default, metadata={"reader": reader, "in_blocks": in_blocks})


def _language(tag: str) -> str:
    """Other programs read this key too, so a language that derive does not write is no error."""
    with suppress(InputError):
        return language_in(tag) or ENGLISH
    return ENGLISH


@dataclass(frozen=True)
class Settings:
    """Each field has the name of its key."""

    lang: str = _setting(ENGLISH, _language, in_blocks=False)
    detail: Detail = _setting(Detail.NORMAL, detail_in)  # noqa: RUF009 (it makes a field)
    notation: Lettering = _setting(USUAL, lettering_in, in_blocks=False)  # noqa: RUF009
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


def language_of(chapter: Path, chosen: str | None) -> str:
    """The language that the caller has chosen, or else the chapter's own."""
    return language_in(chosen) or read_settings(read_text(chapter), chapter).lang
