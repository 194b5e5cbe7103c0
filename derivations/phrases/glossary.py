"""An answer in another language, put word for word into the English that the marker reads."""

import re
import tomllib
from functools import cache
from importlib.resources import files


def glossed(text: str) -> str:
    if text.isascii():
        return text
    english = text
    for pattern, gloss in _glossary():
        english = pattern.sub(f" {gloss} ", english).strip()
    return text if english == text.strip() else re.sub(r"(?<=[ (]) +| +(?=[,;:)]|\.(?![0-9]))", "", english)


@cache
def _glossary() -> list[tuple[re.Pattern[str], str]]:
    paths = (language.joinpath("vocabulary", "glossary.toml") for language in files("derivations.phrases").iterdir())
    books = (tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(paths, key=str) if path.is_file())
    return [(re.compile(key), gloss) for book in books for table in book.values() for key, gloss in table.items()]
