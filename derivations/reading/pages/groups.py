"""TeX's braces and arguments."""

import re

from derivations.reading.place import Span

_LONGEST_GROUP = 20_000  # characters
_NESTING = re.compile(r"\\.|[{}\]]", re.DOTALL)
_NEXT_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|[^\s}])", re.DOTALL)
_OPTION = re.compile(r"[ \t]*\[")


def _closer(text: str, start: int, closer: str) -> int | None:
    depth = 0
    for match in _NESTING.finditer(text, start, start + _LONGEST_GROUP):
        if match[0] == closer and depth == 0:
            return match.start()
        depth += (match[0] == "{") - (match[0] == "}")
    return None


def argument(text: str, position: int) -> tuple[Span, int] | None:
    """The inside of the braced group that comes next, or else the next token, and the position after it."""
    token = _NEXT_TOKEN.match(text, position)
    if token is None or token[1] != "{":
        return token and (Span(*token.span(1)), token.end())
    end = _closer(text, token.end(), "}")
    return None if end is None else (Span(token.end(), end), end + 1)


def option(text: str, position: int) -> tuple[Span, int] | None:
    """The inside of the square brackets that come next, and the position after them."""
    opener = _OPTION.match(text, position)
    end = opener and _closer(text, opener.end(), "]")
    return (Span(opener.end(), end), end + 1) if opener and end else None


def after_arguments(text: str, position: int, count: int) -> int:
    for _ in range(count):
        _, position = argument(text, position) or (None, position)
    return position
