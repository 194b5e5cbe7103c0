"""Python values as the text that a user would type, so that both are read by the same code."""

import os
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from numbers import Rational, Real
from pathlib import Path

from sympy import Basic

from derivations.errors import InputError
from derivations.reading.data.files import read_text, text_or_file


def as_text(value: object, name: str) -> str:
    """Text, a file, a number or a sequence of numbers. ``name`` is the argument's, for messages."""
    if isinstance(value, str):
        return text_or_file(value)
    if isinstance(value, os.PathLike):
        return read_text(Path(value))
    if (entries := _entries(value)) is not None:
        return ", ".join(_written(entry, f"{name}, entry {n}") for n, entry in enumerate(entries, 1))
    return _written(value, name)


def _entries(value: object) -> list[object] | None:
    if hasattr(value, "__array__"):
        value = value.__array__()[()]  # a table gives its rows, not its column names
    is_sequence = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)
    return list(value) if is_sequence and isinstance(value, Iterable) else None


def _written(value: object, place: str) -> str:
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
            raise InputError(f"{place}: {value} is not a finite number")
        return f"{decimal:f}".removesuffix(".0")
    if isinstance(value, Basic):
        return str(value).replace("**", "^")
    raise InputError(f"{place}: expected text, a file, a number or a sequence of numbers, not {type(value).__name__}")


def names_in(names: str | Iterable[str]) -> tuple[str, ...]:
    """The distinct names, in lower case, of a sequence or of a text such as ``"md, tex"``."""
    listed = names if isinstance(names, str) else ",".join(names)
    return tuple(dict.fromkeys(listed.lower().replace(",", " ").split()))
