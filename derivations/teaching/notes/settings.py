"""How a chapter is set out. Its front matter says so for all of it, and a block may say otherwise for itself."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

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


def _language(tag: str) -> str:
    """Other programs read this key too, so a language that derive does not write is no error."""
    with suppress(InputError):
        return language_in(tag) or ENGLISH
    return ENGLISH


class Settings(Struct, frozen=True):
    """Each field has the name of its key."""

    lang: str = ENGLISH
    detail: Detail = Detail.NORMAL
    notation: Lettering = USUAL
    marks: bool = True
    reasons: bool = True

    def updated(self, entries: Entries) -> "Settings":
        return replace(self, **{key: entries.read(key, read) for key, read in _READERS.items() if key in entries.keys})


# Each gives the value of a text, or raises an InputError.
_READERS: dict[str, Callable[[str], object]] = {
    "lang": _language, "detail": detail_in, "notation": lettering_in, "marks": switch, "reasons": switch,
}  # fmt: skip
DEFAULTS = Settings()
BLOCK_SETTINGS = ("detail", "marks", "reasons")


def read_settings(markdown: str, chapter: Path, defaults: Settings = DEFAULTS) -> Settings:
    """The settings in a chapter's front matter. Any other key there is another program's."""
    keys = list(_READERS)
    rows, is_ours = [], False
    for row in front_matter(markdown).split("\n"):
        if entry := _KEY.match(row):
            is_ours = entry[1].lower() in keys
        rows.append(_QUOTES.sub(r"\2", row) if is_ours else "")
    return defaults.updated(Entries(Listing("\n".join(rows), "", 1), chapter, keys))


def language_of(chapter: Path, chosen: str | None) -> str:
    """The language that the caller has chosen, or else the chapter's own."""
    return language_in(chosen) or read_settings(read_text(chapter), chapter).lang
