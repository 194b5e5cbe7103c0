"""TeX's braces and arguments."""

import re
from functools import lru_cache

from derivations.reading.syntax.place import Span

_NEARBY = 300  # characters
_NESTING = re.compile(r"\\.|[{}\]]", re.DOTALL)
_NEXT_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|[^\s}])", re.DOTALL)
_OPTION = re.compile(r"[ \t]*\[")


def _nearby_closer(text: str, start: int, closer: str) -> int | None:
    depth = 0
    for match in _NESTING.finditer(text, start, start + _NEARBY):
        if match[0] == closer and depth == 0:
            return match.start()
        depth += (match[0] == "{") - (match[0] == "}")
    return None


@lru_cache(maxsize=4)
def _closers(text: str) -> dict[int, int]:
    """Where each group ends, by where its inside starts. One pass serves any number of long or unclosed groups."""
    closers, opened = {}, []
    for match in _NESTING.finditer(text):
        if match[0] == "{":
            opened.append(match.end())
        elif match[0] == "}" and opened:
            closers[opened.pop()] = match.start()
    return closers


def argument(text: str, position: int) -> tuple[Span, int] | None:
    """The inside of the braced group that comes next, or else the next token, and the position after it."""
    token = _NEXT_TOKEN.match(text, position)
    if token is None or token[1] != "{":
        return token and (Span(*token.span(1)), token.end())
    end = _nearby_closer(text, token.end(), "}") or _closers(text).get(token.end())
    return None if end is None else (Span(token.end(), end), end + 1)


def option(text: str, position: int) -> tuple[Span, int] | None:
    """The inside of the square brackets that come next, and the position after them."""
    opener = _OPTION.match(text, position)
    end = opener and _nearby_closer(text, opener.end(), "]")
    return (Span(opener.end(), end), end + 1) if opener and end else None


def after_arguments(text: str, position: int, count: int) -> int:
    for _ in range(count):
        _, position = argument(text, position) or (None, position)
    return position
