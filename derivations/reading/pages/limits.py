"""How much is read. A book of a thousand pages has about three million characters."""

from pathlib import Path

from derivations.errors import InputError
from derivations.reading.files import read_text

LARGEST_FILE = 100_000_000  # bytes; a notebook carries its pictures
LARGEST_PAGE = 10_000_000  # characters of prose and maths


def read_source(path: Path) -> str:
    if path.is_file() and path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path}: the file is larger than {LARGEST_FILE // 10**6} MB; split it")
    text = read_text(path)
    return text if path.suffix.lower() == ".ipynb" else within_limit(text, str(path))


def within_limit(text: str, name: str) -> str:
    if len(text) > LARGEST_PAGE:
        raise InputError(f"{name}: the text is longer than {LARGEST_PAGE:,} characters; split it")
    return text
