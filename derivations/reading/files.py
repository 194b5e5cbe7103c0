"""Arguments that are either text or the name of a file that holds it."""

import os
import re
from pathlib import Path

from charset_normalizer import from_bytes

from derivations.errors import InputError

_FILE_NAME = re.compile(
    r"[^\n~;=]*\.[A-Za-z][A-Za-z0-9]{0,5}|(?:[.~]{0,2}/|[A-Za-z]:\\)[^\n;=]*|[A-Za-z][\w-]{2,}/[A-Za-z][\w/-]*"
)


def read_text(path: str | Path) -> str:
    """The text of a file in any encoding, with line feeds for line ends."""
    try:
        candidates = from_bytes(Path(path).read_bytes(), threshold=10)
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    # A short formula has too few letters to rank encodings by, and valid UTF-8 is no accident.
    decoded = min(candidates, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if decoded is None:
        raise InputError(f"{path}: this is not a text file; save it as plain text or CSV")
    return str(decoded).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def text_or_file(argument: str | Path) -> str:
    # Unlike Path.exists, this does not raise on text that is too long to be a name.
    is_file = isinstance(argument, Path) or os.path.exists(argument)  # noqa: PTH110
    return read_text(argument) if is_file or _FILE_NAME.fullmatch(str(argument)) else str(argument)
