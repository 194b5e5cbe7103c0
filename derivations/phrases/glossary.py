"""An answer in another language, put word for word into the English that the marker reads."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from derivations.phrases import phrase_book
from derivations.phrases.language import LANGUAGES


def glossed(text: str) -> str:
    if text.isascii():
        return text
    english = _options().get(text, text)
    for pattern, gloss in _glossary():
        english = pattern.sub(f" {gloss} ", english).strip()
    return text if english == text.strip() else re.sub(r"(?<=[ (]) +| +(?=[,;:)]|\.(?![0-9]))", "", english)


@cache
def _glossary() -> list[tuple[re.Pattern[str], str]]:
    paths = (language.joinpath("vocabulary", "glossary.toml") for language in files("derivations.phrases").iterdir())
    books = (tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(paths, key=str) if path.is_file())
    return [(re.compile(key), gloss) for book in books for table in book.values() for key, gloss in table.items()]


@cache
def _options() -> dict[str, str]:
    """The English for the options that papers offer, in a language with a glossary or without."""
    keys = [key for key in phrase_book() if key.startswith("family.") or key in ("exam_ask.yes", "exam_ask.no")]
    return {phrase_book(tag).get(key, ""): phrase_book()[key] for tag in LANGUAGES for key in keys}
