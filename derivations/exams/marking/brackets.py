"""Dividing a typed answer without cutting through its brackets."""

import re
from collections.abc import Iterator


def outside_brackets(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    depths = list(_depths(text))
    return [match for match in pattern.finditer(text) if not depths[match.start()]]


def divided(text: str, separator: re.Pattern[str]) -> list[str]:
    ends = [0, *(end for match in outside_brackets(separator, text) for end in match.span()), len(text)]
    return [piece for start, end in zip(ends[::2], ends[1::2], strict=True) if (piece := text[start:end].strip())]


def is_one_group(text: str) -> bool:
    """``(a, b)`` is, and ``(a), (b)`` is not."""
    return list(_depths(text)).count(0) == 2 and text[0] in "([{" and text[-1] in ")]}"


def _depths(text: str) -> Iterator[int]:
    """For each character, the number of brackets around it."""
    depth = 0
    for character in text:
        depth -= character in ")]}"
        yield depth
        depth += character in "([{"
