"""The seal in a saved file: a comment that names the command that wrote it, with a checksum of the rest.

A seal travels with its file through copies and clones, so a folder needs no record of what is in it. Saved files hold
this wording, so it must not change.
"""

import re
import zlib
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

_DIGITS = 16


class _Form(NamedTuple):
    """How a kind of file holds a comment, and the ending that the comment stands before."""

    comment: Callable[[bytes], bytes]
    ending: bytes = b""
    is_text: bool = True


def _png_chunk(words: bytes) -> bytes:
    chunk = b"tEXtComment\0" + words
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


def _zip_comment(words: bytes) -> bytes:
    """An archive ends with its comment's length, 0. Those two bytes become the end of the comment."""
    return (len(words) + 2).to_bytes(2, "little") + words


_FORMS = {
    **dict.fromkeys((".md", ".html", ".xml", ".svg"), _Form(lambda words: b"\n<!-- %b -->\n" % words)),
    ".tex": _Form(lambda words: b"%% %b\n" % words),
    ".json": _Form(lambda words: b',\n "seal": "%b"' % words, b"\n}"),
    ".pdf": _Form(lambda words: b"%% %b\n" % words, b"startxref", is_text=False),
    **dict.fromkeys((".docx", ".zip"), _Form(_zip_comment, b"\0\0", is_text=False)),
    ".jpg": _Form(lambda words: words, is_text=False),  # a reader stops at the end of the picture
    ".png": _Form(_png_chunk, b"\0\0\0\0IEND", is_text=False),
}


def with_seal(path: Path, content: bytes, command: str) -> bytes:
    form = _FORMS[path.suffix.lower()]
    place = content.rindex(form.ending)
    return content[:place] + _seal(path, content, command) + content[place:]


def has_seal(path: Path) -> bool:
    """Whether the file has a seal, whole or broken."""
    return bool(re.search(rb"Written by derive \w+, checksum", path.read_bytes()))


def is_as_written(path: Path, command: str) -> bool:
    """Whether the command wrote this file, and nothing but its line ends has changed since."""
    content = comparable(path, path.read_bytes())
    end = content.rfind(_FORMS[path.suffix.lower()].ending)
    start = end - len(_seal(path, b"", command))
    return start >= 0 and content[start:end] == _seal(path, content[:start] + content[end:], command)


def comparable(path: Path, content: bytes) -> bytes:
    """The content with the line ends that it had before git or an editor gave it those of Windows."""
    return content.replace(b"\r\n", b"\n") if _FORMS[path.suffix.lower()].is_text else content


def _seal(path: Path, content: bytes, command: str) -> bytes:
    checksum = sha256(comparable(path, content)).hexdigest()[:_DIGITS]
    return _FORMS[path.suffix.lower()].comment(f"Written by derive {command}, checksum {checksum}".encode())
