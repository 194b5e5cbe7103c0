"""How much is read. A book of a thousand pages has about three million characters."""

from pathlib import Path

from derivations.errors import InputError
from derivations.reading.data.files import read_text

LARGEST_PAGE = 10_000_000  # characters of prose and maths


def read_source(path: Path) -> str:
    text = read_text(path)
    return text if path.suffix.lower() == ".ipynb" else within_limit(text, str(path))


def within_limit(text: str, name: str) -> str:
    if len(text) > LARGEST_PAGE:
        raise InputError(f"{name}: the text is longer than {LARGEST_PAGE:,} characters; split it")
    return text
