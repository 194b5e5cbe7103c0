"""How often each value occurred."""

import re
from collections.abc import Iterable

from sympy import Expr

from derivations.errors import InputError
from derivations.reading.cells import Row, placed
from derivations.reading.data.numbers import numbers_by_row, shaped_numbers
from derivations.reading.listing import listing_of, tidied

_PAIR = re.compile(r"(?:(?<!\s)\s+)?[:=]\s*")
_COUNT = re.compile(r"counts?|freq(?:uency)?|anzahl|häufigkeit", re.IGNORECASE)
_UNNAMED_VALUES = re.compile(r'(?:"")?([,;\t])[^,;\t\n]+\n')  # the heading that pandas gives value_counts()
# R prints the values in a row above their counts, and a space after each.
_R_TABLE = re.compile(r"(?:[A-Za-z][\w.]* *)?(?:\n *[0-9.]+ +[0-9.]+ ){2}\s*")


def read_counts(text: str) -> tuple[Expr, ...] | dict[Expr, Expr]:
    """``3,2,5`` in order, or by value as ``1:7, 0:3`` or a table of two columns."""
    text = tidied(text)
    if _PAIR.search(text) and not re.match(r"\s*[A-Za-z]", text):
        return _by_value(_pairs(text))
    if (unnamed := _UNNAMED_VALUES.match(text)) and not _is_in_order(text[unnamed.end() :]):
        text = f"value{unnamed[1]}count\n{text[unnamed.end() :]}"
    listing = listing_of(text)
    listed, are_counts = shaped_numbers(listing), [bool(_COUNT.fullmatch(name)) for name in listing.names]
    if are_counts.count(True) == 1 and len(are_counts) == 2:
        rows = listed if isinstance(listed[0], tuple) else (listed,)
        listed = tuple(row[::-1] if are_counts[0] else row for row in rows)
    if not isinstance(listed[0], tuple):
        return tuple(map(_count, listed))
    if len(listed[0]) != 2:
        raise InputError("counts are one list, or a table of two columns: the values and their counts")
    if len(listed) == 2 and _R_TABLE.fullmatch(text):
        raise InputError("the values may be the first row or the first column; write pairs, as in 0:3, 1:7")
    return _by_value(listed)


def _pairs(text: str) -> list[tuple[Expr, ...]]:
    rows = listing_of(_PAIR.sub(":", text.replace('"', ""))).rows
    pairs = [Row(line, cell.split(":")) for line, _, cell in placed(rows)]
    for pair in pairs:
        if len(pair.cells) != 2:
            raise InputError(f"'{':'.join(pair.cells)}' is not a value and its count, such as 1:7")
    return numbers_by_row(pairs)


def _is_in_order(lines: str) -> bool:
    """Whether the lines are numbered 1, 2, 3, so that their numbers say no more than their order does."""
    labels = re.findall(r'(?m)^"?([^",;\t\n]+)', lines)
    return labels == [str(n + 1) for n in range(len(labels))]


def _by_value(pairs: Iterable[tuple[Expr, ...]]) -> dict[Expr, Expr]:
    counts: dict[Expr, Expr] = {}
    for value, count in pairs:
        if value in counts:
            raise InputError(f"the value {value} has two counts")
        counts[value] = _count(count)
    return counts


def _count(number: Expr) -> Expr:
    if not number.is_Integer or number < 0:
        raise InputError(f"a count is a whole number that is at least 0, not {number}")
    return number
