"""The columns of a table that hold a vector or a matrix, and their rows."""

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from derivations.columns import Column, are_many, rows_of
from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.bulk import Cells
from derivations.reading.data.lists import Listing
from derivations.reading.data.numbers import Numbers, column_named, holds_numbers, numbers_in, require_no_summary
from derivations.reading.data.tables import ROW_NUMBERS
from derivations.terms.symbols import plain_name

if TYPE_CHECKING:
    from numpy.typing import NDArray

_INTERCEPT = re.compile(r"(?i)\(?intercept\)?|const(?:ant)?|ones?|bias")


def numbered_columns(name: str, listing: Listing) -> list[int]:
    """The places of the columns x1, x2, ..., or x_1, x.1 or x[1], in the order of their numbers."""
    headings = [plain_name(heading) for heading in listing.table.names]
    for case in ("", "(?i)"):
        form = re.compile(rf"{case}{re.escape(name)}(?:_?[in],?)?[_. \[]?([0-9]{{1,9}})\]?(?:_[in]| ?[(\[].*[)\]])?")
        numbers = {place: int(found[1]) for place, each in enumerate(headings) if (found := form.fullmatch(each))}
        if len(set(numbers.values())) < len(numbers):
            twice = max(numbers.values(), key=list(numbers.values()).count)
            raise InputError(words("data.repeated_column", name=f"{name}{twice}"))
        if numbers:
            return sorted(numbers, key=numbers.__getitem__)
    return []


def columns_of(name: str, listing: Listing, taken: Collection[int]) -> list[int]:
    """The numbered columns of a vector, or else all those with numbers that are not taken by another name."""
    table = listing.table
    if not table.names:
        return list(range(len(table.columns)))
    free = [
        place
        for place, heading in enumerate(table.names)
        if place not in taken and not ROW_NUMBERS.fullmatch(heading) and holds_numbers(table.columns[place])
    ]
    numbered = [place for place in numbered_columns(name, listing) if place not in taken]
    for place in free if numbered else ():
        if place not in numbered and (place == column_named(name, listing) or _INTERCEPT.fullmatch(table.names[place])):
            first = table.names[numbered[0]]
            raise InputError(words("columns.unnumbered", name=name, heading=table.names[place], first=first))
    return numbered or free


def rows_in(listing: Listing, places: Sequence[int]) -> Numbers | tuple[Numbers, ...]:
    """The rows of these columns. One column, unless it is in brackets of its own, is a flat list."""
    table = listing.table
    require_no_summary(table, places)
    if len(places) == 1 and not listing.is_nested:
        return numbers_in(listing, places[0])
    if not are_many(len(places) * len(table.lines)):
        return tuple(zip(*(numbers_in(listing, place) for place in places), strict=True))
    import numpy as np

    floats = np.empty((len(table.lines), len(places)))
    for column, place in enumerate(places):
        floats[:, column] = _floats_in(listing, place)
    return rows_of(floats)


def _floats_in(listing: Listing, place: int) -> "NDArray[Any]":
    cells = listing.table.columns[place]
    if isinstance(cells, Cells) and (floats := cells.floats()) is not None:
        return floats
    try:
        return Column(numbers_in(listing, place)).floats
    except OverflowError:
        raise InputError(words("columns.too_large", column=place + 1)) from None
