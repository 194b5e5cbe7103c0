"""How often each value occurred."""

import re
from collections.abc import Sequence

from sympy import Expr

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.lists import Listing, listing_of
from derivations.reading.data.numbers import Numbers, all_numbers, numbers_in
from derivations.reading.data.printed import SERIES_FOOTER, tidied, uniq_width
from derivations.reading.data.tables import Table, counts_rows

_PAIR = re.compile(r"(?:(?<!\s)\s+)?[:=]\s*")
_COUNT = re.compile(r"counts?|freq(?:uency)?|anzahl|häufigkeit|effectif|빈도|도수|频数", re.IGNORECASE)
# R prints the values in a row above their counts, and a space after each.
_R_TABLE = re.compile(r"(?:[A-Za-z][\w.]* *)?\n?((?: *+(?:[-0-9.]+|FALSE|TRUE) )+)\n((?: *+[0-9]+ )+)\s*")


def read_counts(text: str) -> Numbers | dict[Expr, Expr]:
    """``3,2,5`` in order, or by value: as ``1:7, 0:3``, in two columns, or as pandas, R and ``uniq -c`` print them."""
    text = tidied(text)
    if _PAIR.search(text) and not (re.match(r"[#\s]*[^\W\d]", text) or SERIES_FOOTER.search(text)):
        return _by_value(_pairs(text))
    if printed := _R_TABLE.fullmatch(text):
        return _by_value(_across(printed[1].split(), printed[2].split()))
    listing = listing_of(text)
    table = listing.table
    # Labels 1, 2, 3 that a program gave the rows say no more than their order does.
    is_in_order = table.labels and table.labels[0] == "1" and counts_rows(table.labels) and "dtype" not in text
    if table.labels and len(table.columns) == 1 and not (is_in_order and re.search(r'[,;"]|\t[^\W\d]', text)):
        listing = listing._replace(table=Table(("value", "count"), [table.labels, *table.columns], table.lines))
    return _listed(listing, uniq_width(text))


def require_uncounted(text: str, listing: Listing, variables: Sequence[str]) -> None:
    """Refuses a table of values and their counts where the observations themselves are expected."""
    table = listing.table
    counted = [place for place, name in enumerate(table.names) if _COUNT.fullmatch(name) and name not in variables]
    is_reordered = "dtype" in text and table.labels and not counts_rows(table.labels)
    if (counted or is_reordered) and len(table.columns) == 1 and table.labels and "".join(table.columns[0]).isdecimal():
        counts = [float(cell or 0) for cell in table.columns[0]]  # value_counts() gives the commonest first
        is_tally = len(counts) > 1 and counts == sorted(counts, reverse=True)
    else:
        values = table.columns[counted[0] - 1] if len(counted) == 1 and len(table.columns) == 2 else ()
        is_tally = len(set(values)) == len(table.lines) and values[0][-1:].isdecimal()
    if is_tally or uniq_width(text) == 7:
        raise InputError(words("count_table.given_as_data"))


def _listed(listing: Listing, uniq: int) -> Numbers | dict[Expr, Expr]:
    table = listing.table
    are_counts = [bool(_COUNT.fullmatch(name)) for name in table.names]
    is_headed = are_counts in ([True, False], [False, True])
    if not (is_headed or uniq) and not isinstance((listed := all_numbers(listing))[0], tuple):
        return tuple(map(_count, listed))
    if uniq == 4:
        raise InputError(words("count_table.unclear_columns"))
    if uniq and len(table.columns) == 1:  # a single line
        table = table._replace(columns=[[cell] for cell in table.columns[0]], lines=table.lines[:1])
    if len(table.columns) != 2:
        raise InputError(words("count_table.too_many_columns"))
    return _by_value(listing._replace(table=table), counts=0 if uniq or are_counts == [True, False] else 1)


def _across(values: list[str], counts: list[str]) -> Listing:
    if len(values) != len(counts) or (len(values) == 2 and values[0] != "FALSE"):
        raise InputError(words("count_table.unclear_rows"))
    return Listing(Table((), [values, counts], [1] * len(values)))


def _pairs(text: str) -> Listing:
    table = listing_of(_PAIR.sub(":", text.replace('"', "")).replace("\n\n", "\n#\n")).table
    cells = [(*cell.split(":"), line) for *row, line in zip(*table.columns, table.lines, strict=True) for cell in row]
    if odd := next((cell[:-1] for cell in cells if len(cell) != 3), None):
        raise InputError(words("count_table.no_pair", text=":".join(odd)))
    *columns, lines = zip(*cells, strict=True)
    return Listing(Table((), columns, lines))


def _by_value(listing: Listing, counts: int = 1) -> dict[Expr, Expr]:
    """The count of each value, from two columns. ``counts`` is the place of the counts."""
    by_value: dict[Expr, Expr] = {}
    for value, count in zip(numbers_in(listing, 1 - counts), numbers_in(listing, counts), strict=True):
        if value in by_value:
            raise InputError(words("count_table.repeated", value=value))
        by_value[value] = _count(count)
    return by_value


def _count(number: Expr) -> Expr:
    if not number.is_Integer or number < 0:
        raise InputError(words("count_table.not_whole", number=number))
    return number
