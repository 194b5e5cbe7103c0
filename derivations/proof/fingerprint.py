"""A short key for a claim or a context, by which two processes can tell that they mean the same."""

from collections.abc import Iterable, Mapping
from enum import Enum
from functools import lru_cache
from hashlib import blake2b
from os import urandom

from msgspec import Struct
from msgspec.structs import astuple
from sympy import Basic, srepr


def fingerprint(value: object) -> bytes:
    """Python's own ``hash`` will not do, as it is the same for x⁻¹ and x⁻²."""
    match value:
        case Basic():
            return _of_expression(value)
        case tuple():
            return _digest(value, map(fingerprint, value))
        case Struct():
            return _digest(value, map(fingerprint, astuple(value)))
        case Mapping():
            return _digest(value, map(fingerprint, value.items()))
        case frozenset():
            return _digest(value, sorted(map(fingerprint, value)))
        case str() | int() | Enum() | None:
            return _digest(value, [repr(value).encode()])
    return urandom(16)  # nothing is known of it, so it is like nothing else


@lru_cache(maxsize=1 << 15, typed=True)
def _of_expression(expr: Basic) -> bytes:
    return _digest(expr, map(_of_expression, expr.args) if expr.args else [srepr(expr).encode()])


def _digest(value: object, parts: Iterable[bytes]) -> bytes:
    kind = type(value)
    return blake2b(b"".join([f"{kind.__module__} {kind.__name__}\0".encode(), *parts]), digest_size=16).digest()
