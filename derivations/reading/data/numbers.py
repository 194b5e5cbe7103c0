"""Exact numbers, and lists of them as people type them or spreadsheets save them."""

import re
from collections.abc import Sequence
from itertools import chain

from sympy import Expr, Rational

from derivations.algebra.columns import Decimals, exact_decimals, is_varied
from derivations.errors import InputError
from derivations.reading.cells import Column, Row, placed
from derivations.reading.exact import evaluated
from derivations.reading.formula import unambiguous
from derivations.reading.listing import Listing, listing_of
from derivations.reading.parser import parse
from derivations.reading.place import ReadingError, Span
from derivations.reading.scanner import tokenize
from derivations.reading.tokens import Dialect
from derivations.reading.vocabulary import Vocabulary

_DECIMAL = re.compile(r"[-+]?(?:[0-9]{1,99}(?:\.[0-9]{0,99})?|\.[0-9]{1,99})(?:[eE][-+]?[0-9]{1,3})?")
# Lines of decimals that a float can hold.
_MODEST = re.compile(r"(?:[-+]?+(?:[0-9]{1,99}+(?:\.[0-9]{0,99}+)?+|\.[0-9]{1,99}+)(?:[eE][-+]?+0?[0-9]{1,2})?+\n)*+")
_RATIO = re.compile(r"([-+]?[0-9]{1,99})/([1-9][0-9]{0,99})")
_TRUTH = {"true": "1", "false": "0"}


def read_number(text: str) -> Expr:
    """An exact real number: ``0.1``, ``1/3``, ``1e-3``, ``sqrt(2)``."""
    text = text.strip()
    if _DECIMAL.fullmatch(text):
        return next(exact_decimals([text]))
    if ratio := _RATIO.fullmatch(text):
        return Rational(int(ratio[1]), int(ratio[2]))
    dialect, span = Dialect.typed(text), Span(0, len(text))
    refusal = f"'{text if len(text) < 60 else text[:57] + '...'}' is not a number"
    # A date or a range would otherwise pass for a subtraction.
    if re.fullmatch(r"[0-9.]+(?:[-–][0-9.]+)+|[0-9]+(?:/[0-9]+){2,}|\([0-9.]+\)", text):
        raise InputError(refusal)
    try:
        tree = parse(tokenize(text, dialect), dialect, span)
        number = evaluated(unambiguous(tree, dialect, Vocabulary(is_closed=True)), span)
    except ReadingError as error:
        raise InputError(f"{refusal}: {error.cause}") from None
    if not (number.is_number and number.is_real):
        raise InputError(refusal)
    return number


def read_list(text: str) -> tuple[Expr, ...] | tuple[tuple[Expr, ...], ...]:
    """The numbers of one row or column, or the rows of a table or of nested brackets."""
    return shaped_numbers(listing_of(text))


def shaped_numbers(listing: Listing) -> tuple[Expr, ...] | tuple[tuple[Expr, ...], ...]:
    rows, _, is_nested = listing
    widths = {len(row.cells) for row in rows}
    if not is_nested and (len(rows) == 1 or len(widths) > 1 or widths == {1}):
        cells = list(chain.from_iterable(row.cells for row in rows))
        if is_varied(cells) and _MODEST.fullmatch("\n".join([*cells, ""])):
            return Decimals(cells)
        return tuple(map(_values_of(rows).__getitem__, cells))
    numbers = numbers_by_row(rows)
    for position, row in enumerate(numbers, start=1):
        if len(row) != len(numbers[0]):
            raise InputError(f"row {position} has {len(row)} values, but row 1 has {len(numbers[0])}")
    return tuple(numbers)


def numbers_by_row(rows: Sequence[Row | Column]) -> list[tuple[Expr, ...]]:
    known = _values_of(rows)
    return [tuple(map(known.__getitem__, row.cells)) for row in rows]


def _values_of(rows: Sequence[Row | Column]) -> dict[str, Expr]:
    """Each distinct text with its number: data repeat, and a SymPy number is slow to make."""
    known: dict[str, Expr] = dict.fromkeys(chain.from_iterable(row.cells for row in rows))
    decimals = list(filter(_DECIMAL.fullmatch, known))
    known.update(zip(decimals, exact_decimals(decimals), strict=True))
    for cell in [cell for cell, number in known.items() if number is None]:
        try:
            known[cell] = read_number(_TRUTH.get(cell.lower(), cell))
        except InputError as error:
            raise InputError(f"{error} ({_place(cell, rows)})") from None
    return known


def _place(cell: str, rows: Sequence[Row | Column]) -> str:
    line, position = next((line, position) for line, position, text in placed(rows) if text == cell)
    return f"line {line}" if any(other != line for other, _, _ in placed(rows)) else f"value {position}"
