"""Arguments as a user gives them. Python values become the text that one would type, so that one reader serves both."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from decimal import Decimal
from numbers import Rational, Real
from pathlib import Path
from typing import Any

from sympy import Basic

from derivations.columns import are_many
from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.phrases.language import LANGUAGES
from derivations.reading.data.bulk import Cells, Source
from derivations.reading.data.files import inside, read_text, text_or_file
from derivations.reading.data.lists import Listing
from derivations.reading.data.numbers import holds_numbers
from derivations.reading.data.tables import Table
from derivations.reading.syntax.spelling import nearest

File = str | os.PathLike[str]

_FILE_NAME = re.compile(r"[^\n~;#]+\.[A-Za-z]{2,5}")


def as_text(value: object, name: str) -> str:
    """Text, a file, a number or a sequence of numbers. ``name`` is the argument's, for messages."""
    if isinstance(value, str):
        return text_or_file(value)
    if isinstance(value, os.PathLike):
        return read_text(Path(value))
    if (entries := _entries(value)) is not None:
        return ", ".join(
            _written(entry, words("argument_error.entry", name=name, number=n)) for n, entry in enumerate(entries, 1)
        )
    return _written(value, name)


def as_source(value: object, name: str) -> Source:
    """Like ``as_text``, but a data frame keeps its headings, and a large array is not written out."""
    if hasattr(value, "columns") and hasattr(value, "__array__"):
        return _frame(value) or as_text(value, name)
    has_rows = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 2
    return (has_rows and _large(value)) or _words(value) or as_text(value, name)


def as_sources(values: object, name: str) -> dict[str, Source]:
    """A source for each name of a mapping."""
    if not isinstance(values, Mapping | None):
        raise InputError(words("argument_error.settings" if name == "set" else "argument_error.start"))
    return {str(key): as_source(value, f"{name} {key}".strip()) for key, value in (values or {}).items()}


def _words(value: object) -> Listing | None:
    """Labels such as "low dose" keep their blanks."""
    entries = None if isinstance(value, str | os.PathLike) else _entries(value)
    cells = (
        [entry.strip() for entry in entries if isinstance(entry, str)]
        if entries and isinstance(entries[0], str)
        else []
    )
    is_worded = entries and len(cells) == len(entries) and not holds_numbers(list(set(cells)))
    return Listing(Table((), [cells], [1] * len(cells))) if is_worded else None


def _frame(frame: Any) -> Listing | None:
    import numpy as np

    names = list(frame.columns)
    if not (names and len(frame)):
        return None
    columns = (frame.iloc[:, place] if hasattr(frame, "iloc") else frame[name] for place, name in enumerate(names))
    headings = [str(name).strip() for name in names] if any(isinstance(name, str) for name in names) else []
    cells = [Cells(np.asarray(column)) for column in columns]
    return Listing(Table(headings, cells, range(1, len(frame) + 1)))


def _large(rows: Any) -> Listing | None:
    """None unless these are many rows of finite numbers, all of one length."""
    first = _entries(rows[0]) if len(rows) else None
    if first is None or not are_many(len(rows) * len(first)):
        return None
    import numpy as np

    try:
        array = np.asarray(rows)
    except ValueError:
        return None
    if array.ndim != 2 or array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        return None
    return Listing(Table((), list(map(Cells, array.T)), range(1, len(array) + 1)), is_nested=True)


def _entries(value: object) -> list[object] | None:
    if hasattr(value, "__array__"):
        value = value.__array__()[()]  # a table gives its rows, not its column names
    is_sequence = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)
    return list(value) if is_sequence and isinstance(value, Iterable) else None


def _written(value: object, place: str | Phrase) -> str:
    if (entries := _entries(value)) is not None:
        return "[" + ", ".join(_written(entry, place) for entry in entries) + "]"
    if hasattr(value, "__array__"):
        value = value.__array__()[()]
    if isinstance(value, bool) or getattr(value, "dtype", None) == "bool":
        return "1" if value else "0"
    if isinstance(value, str | Rational):
        return str(value)
    if isinstance(value, Real | Decimal):
        # A float's str is the shortest decimal that gives it back, at its own precision.
        if not (decimal := Decimal(str(value))).is_finite():
            raise InputError(words("argument_error.not_finite", place=place, value=str(value)))
        return f"{decimal:f}".removesuffix(".0")
    if isinstance(value, Basic):
        return str(value).replace("**", "^")
    raise InputError(words("argument_error.kind", place=place, kind=type(value).__name__))


def names_in(names: str | Iterable[str]) -> tuple[str, ...]:
    """The distinct names, in lower case, of a sequence or of a text such as ``"md, tex"``."""
    listed = names if isinstance(names, str) else ",".join(names)
    return tuple(dict.fromkeys(listed.lower().replace(",", " ").split()))


def one_of(known: Sequence[str], name: str, kind: str) -> str:
    """The name, if it is known. ``kind`` is a key of the phrases ``argument_kind``, such as "topic"."""
    if name in known:
        return name
    near = nearest(name, known) or ""
    refusal = "argument_error.misspelt" if near else "argument_error.unknown"
    raise InputError(words(refusal, kind=words(f"argument_kind.{kind}"), name=name, near=near, known=", ".join(known)))


def some_of(known: Sequence[str], names: str | Iterable[str], kind: str) -> tuple[str, ...]:
    return tuple(one_of(known, name, kind) for name in names_in(names))


def text_or_file_in(value: str, folder: Path, largest: int | None = None) -> str:
    """A file is looked for beside the chapter or exam that names it, wherever the build runs."""
    with suppress(OSError):  # a long list is no name that a file could have
        if (folder / value).is_file():
            return read_text(inside(folder, value), largest)
    if _FILE_NAME.fullmatch(value):
        raise InputError(words("argument_error.no_file", path=str(folder / value)))
    return value


def language_in(name: str | None) -> str | None:
    """One of the languages, if any is named. A region or a script, as in ko-KR or zh_Hans, is passed over."""
    return None if name is None else one_of(LANGUAGES, re.split("[-_]", str(name).strip().lower())[0], "language")
