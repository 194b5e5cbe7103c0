"""The marks on censored values: ``2.5+``, as survival data are printed, or ``>2.5``."""

import re
from typing import NamedTuple

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.bulk import Cells, Source, listed
from derivations.reading.data.lists import Listing
from derivations.reading.data.numbers import column_named
from derivations.reading.data.tables import Table

_MARKED = re.compile(r">\s*([^>=]*[^>+])|([^>]*[^>+\s])\s*\+")
_MARKS = re.compile(r">[ \t]*(?=[-0-9.])|(?<=[0-9.])\+(?![0-9.\w(])")


class Censored(NamedTuple):
    """The table without its marks, and a column of 1 for each exact value and 0 for each censored one."""

    values: Listing
    flags: Listing
    with_plus: str | None  # the first value that is marked so


def censored_in(source: Source, name: str) -> Censored | None:
    """None if no value of this variable is marked."""
    if isinstance(source, str) and ">" not in source and not re.search(r"(?<![eE])\+", source):
        return None
    listing = listed(re.sub(r">[ \t]+(?=[-0-9.])", ">", source) if isinstance(source, str) else source)
    table = listing.table
    place = 0 if len(table.columns) == 1 else column_named(name, listing)
    if place is None or (isinstance(cells := table.columns[place], Cells) and cells.floats() is not None):
        return None
    marks = list(map(_MARKED.fullmatch, cells))
    if not any(marks):
        return None
    columns = list(table.columns)
    columns[place] = [(mark[1] or mark[2]) if mark else cell for cell, mark in zip(cells, marks, strict=True)]
    if isinstance(source, str):
        # A mark hides that 2,5+ is one number, so the text must be divided as it would be without marks.
        bare = listed(_MARKS.sub("", source))
        if list(map(len, bare.table.columns)) != list(map(len, columns)):
            raise InputError(words("censoring.commas"))
        listing = listing._replace(is_decimal=bare.is_decimal)
    flags = Listing(Table((), [["0" if mark else "1" for mark in marks]], table.lines))
    with_plus = next((mark[2] for mark in marks if mark and mark[2]), None)
    return Censored(listing._replace(table=table._replace(columns=columns)), flags, with_plus)
