"""Arguments that are either text or the name of a file that holds it."""

import os
import re
from pathlib import Path

from derivations.errors import InputError

LARGEST_FILE = 100_000_000  # bytes; a notebook carries its pictures

# With a legacy code page to choose, valid UTF-8 such as "−3" is sometimes taken for that.
_ENCODINGS = ["utf_8", "utf_16"]
_FILE_NAME = re.compile(
    r"[^\n~;=]*\.[A-Za-z][A-Za-z0-9]{0,5}|(?:[.~]{0,2}/|[A-Za-z]:\\)[^\n;=]*|[A-Za-z][\w-]{2,}/[A-Za-z][\w/-]*"
)


def read_text(path: str | Path) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    return decoded(data, str(path))


def inside(folder: Path, name: str | Path) -> Path:
    """A file that another file names. Neither ``..`` nor a link may lead out of that one's folder."""
    if not Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder)):
        raise InputError(f"{name} lies outside the folder of this file")
    return folder / name


def decoded(data: bytes, name: str) -> str:
    """The text, with line feeds for line ends."""
    from charset_normalizer import from_bytes  # most calls of `solve` read no file

    if len(data) > LARGEST_FILE:
        raise InputError(f"{name}: the file is larger than {LARGEST_FILE // 10**6} MB; split it")
    match = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InputError(f"{name}: this is not a text file in UTF-8 or UTF-16; save it as plain text or CSV, in UTF-8")
    if "\0" in str(match):
        raise InputError(f"{name}: this is not a text file, as it holds NUL characters; save it again in UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def text_or_file(argument: str | Path) -> str:
    # Unlike Path.exists, this does not raise on text that is too long to be a name.
    is_file = isinstance(argument, Path) or os.path.exists(argument)  # noqa: PTH110
    return read_text(argument) if is_file or _FILE_NAME.fullmatch(str(argument)) else str(argument)
