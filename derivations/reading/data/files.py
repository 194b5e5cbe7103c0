"""Files as text, and arguments that are either text or the name of a file that holds it."""

import locale
import os
import re
from math import inf
from pathlib import Path

from derivations.errors import InputError
from derivations.phrases import words

LARGEST_FILE = 100_000_000  # bytes; a notebook carries its pictures

_UNICODE = ["utf_8", "utf_16"]
# What Excel saves in Korea, China and Western Europe. A few names are too little to tell the first two apart,
# so a computer that is set to one of those languages reads its own.
_CODE_PAGES = ["cp949", "gbk", "cp1252"]
_OWN_CODE_PAGE = {"ko": ["cp949"], "korean": ["cp949"], "zh": ["gbk"], "chinese": ["gbk"]}
_FILE_NAME = re.compile(
    r"[^\n~;=]*\.[A-Za-z][A-Za-z0-9]{0,5}|(?:[.~]{0,2}/|[A-Za-z]:\\)[^\n;=]*|[A-Za-z][\w-]{2,}/[A-Za-z][\w/-]*"
)


def read_text(path: str | Path, largest: int | None = None) -> str:
    largest = largest or LARGEST_FILE
    try:
        with Path(path).open("rb") as file:
            data = file.read(largest + 1)
    except OSError as error:
        cause = error.strerror.lower() if error.strerror else words("files.unreadable")
        raise InputError(words("files.unopened", name=str(path), cause=cause)) from None
    if len(data) <= largest and Path(path).suffix.lower() in (".xlsx", ".xlsm"):
        from derivations.reading.data.workbooks import as_csv  # openpyxl is slow to load

        return as_csv(data, str(path))
    return decoded(data, str(path), largest)


def inside(folder: Path, name: str | Path) -> Path:
    """A file that another file names. Neither ``..`` nor a link may lead out of that one's folder."""
    if not Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder)):
        raise InputError(words("files.outside", name=str(name)))
    return folder / name


def decoded(data: bytes, name: str, largest: int = LARGEST_FILE) -> str:
    """The text, with line feeds for line ends."""
    if len(data) > largest:
        raise InputError(words("files.too_large", name=name, most=largest // 10**6))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        text = _in_another_encoding(data, name)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _in_another_encoding(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes  # which is slow to load

    language = re.split("[_ ]", locale.setlocale(locale.LC_CTYPE).lower())[0]
    encodings = _UNICODE + _OWN_CODE_PAGE.get(language, _CODE_PAGES)
    # Formulas look like noise to the library, so no reading is dropped for that, and valid Unicode comes first.
    matches = from_bytes(data, cp_isolation=encodings, threshold=inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding not in _UNICODE, default=None)
    if match is None or "\0" in str(match):
        raise InputError(words("files.not_text", name=name))
    # Most Chinese text is also valid CP949, where it comes out as a jumble of Hangul and Chinese characters.
    is_jumbled = match.encoding == "cp949" and "CJK Unified Ideographs" in match.alphabets and not match.coherence
    if is_jumbled and any(other.encoding == "gbk" for other in matches):
        raise InputError(words("files.chinese_or_korean", name=name))
    return str(match)


def text_or_file(argument: str | Path) -> str:
    # Unlike Path.exists, this does not raise on text that is too long to be a name.
    is_file = isinstance(argument, Path) or os.path.exists(argument)  # noqa: PTH110
    return read_text(argument) if is_file or _FILE_NAME.fullmatch(str(argument)) else str(argument)
