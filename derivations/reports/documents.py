"""What to check: files, the files in folders, and text."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from derivations.errors import InputError
from derivations.reading.pages.formats import SUFFIXES

_MATHS = re.compile(r"[\n$]|\\[\[(]|\\begin\{")
_NOT_THE_AUTHORS = ("node_modules", "__MACOSX", "site-packages")


class Text(Struct, frozen=True):
    """A document that is in no file. The suffix of its name tells its format."""

    text: str
    name: str

    def __str__(self) -> str:
        return self.name

    @classmethod
    def named(cls, text: str, stem: str) -> "Text":
        if re.match(r'\s*\{\s*"(?:cells|metadata|nbformat)', text):
            return cls(text, f"{stem}.ipynb")
        is_latex = re.search(r"^\\(?:documentclass|begin\{document\}|(?:sub)*section\*?\{)", text, re.MULTILINE)
        return cls(text, f"{stem}.tex" if is_latex and "```" not in text else stem)


Document = Path | Text


def documents_in(source: str | Document) -> list[Document]:
    """A string is text if it has maths or several lines and names no file."""
    if isinstance(source, Text):
        return [source]
    # Unlike Path's methods, these do not raise on text that is too long to be a name.
    if isinstance(source, str) and _MATHS.search(source) and not os.path.exists(source):  # noqa: PTH110
        return [Text.named(source, "text")]
    if source == "":
        raise InputError("nothing to check: the name is empty")
    if not os.path.isdir(source):  # noqa: PTH112
        return [Path(source)]
    found: list[Document] = [
        path for path in files_under(Path(source)) if path.suffix.lower() in SUFFIXES or path.is_dir()
    ]
    if not found:
        raise InputError(f"{source}: this folder has no file that ends in {', '.join(SUFFIXES)}")
    return found


def files_under(folder: Path) -> list[Path]:
    return sorted(_files_under(folder), key=_natural_order)


def _files_under(folder: Path) -> Iterator[Path]:
    """Hidden files are passed over, and so are links that lead out of the folder."""
    root = folder.resolve()
    unlisted: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted.append):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_THE_AUTHORS]
        for path in (Path(parent, name) for name in names if not name.startswith((".", "~$"))):
            if path.is_file() and path.resolve().is_relative_to(root):
                yield path
    # A folder that cannot be listed is reported as a file that cannot be read.
    yield from (Path(error.filename) for error in unlisted)


def _natural_order(path: Path) -> list[str]:
    """Puts hw2 before hw10."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part.casefold()) for part in path.parts]
