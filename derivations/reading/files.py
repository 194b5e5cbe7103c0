"""Arguments that are either text or the name of a file that holds it."""

import os
import re
from pathlib import Path

from charset_normalizer import from_bytes

from derivations.errors import InputError

_MOST_NOISE = 0.2
_FILE_NAME = re.compile(
    r"[^\n~;=]*\.[A-Za-z][A-Za-z0-9]{0,5}|(?:[.~]{0,2}/|[A-Za-z]:\\)[^\n;=]*|[A-Za-z][\w-]{2,}/[A-Za-z][\w/-]*"
)


def read_text(path: str | Path) -> str:
    """The text of a file in any encoding, with line feeds for line ends."""
    try:
        matches = from_bytes(Path(path).read_bytes(), threshold=10)
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    # Short formulas look as noisy as wrong guesses do, but valid UTF-8 is no accident.
    utf8 = [match for match in matches if "utf_8" in match.could_be_from_charset and "\0" not in str(match)]
    decoded = next(iter(utf8 + [match for match in matches if match.chaos < _MOST_NOISE]), None)
    if decoded is None:
        raise InputError(f"{path}: this is not a text file; save it as plain text or CSV")
    return str(decoded).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def text_or_file(argument: str | Path) -> str:
    # Unlike Path.exists, this does not raise on text that is too long to be a name.
    is_file = isinstance(argument, Path) or os.path.exists(argument)  # noqa: PTH110
    return read_text(argument) if is_file or _FILE_NAME.fullmatch(str(argument)) else str(argument)
