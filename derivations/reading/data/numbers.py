"""Exact numbers, and lists of them as people type them or spreadsheets save them."""

import re
from collections.abc import Sequence

from sympy import Expr, Rational

from derivations.columns import Decimals, exact_decimals, is_varied
from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.reading.data.lists import Listing, listing_of
from derivations.reading.data.rows import with_points
from derivations.reading.data.tables import Table, is_missing, missing_value, on_line
from derivations.reading.formulas.formula import typed_formula
from derivations.reading.names.exact import evaluated
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.symbols import plain_name

_DECIMAL = re.compile(r"[-+]?(?:[0-9]{1,99}(?:\.[0-9]{0,99})?|\.[0-9]{1,99})(?:[eE][-+]?[0-9]{1,3})?")
# Lines of decimals that a float can hold.
_MODEST = re.compile(r"(?:[-+]?+(?:[0-9]{1,99}+(?:\.[0-9]{0,99}+)?+|\.[0-9]{1,99}+)(?:[eE][-+]?+0?[0-9]{1,2})?+\n)*+")
_RATIO = re.compile(r"([-+]?[0-9]{1,99})/([1-9][0-9]{0,99})")
_QUANTITY = re.compile(r"[-+−<>$€£]?[0-9, ]*\.?[0-9]+\.?(?:[eE][-+]?[0-9]+|/[0-9]+|%)?|.*(?:sqrt|frac|log|exp)[({].*")
_TRUTH = {"true": "1", "false": "0"}
_SUMMARY = re.compile(r"(?i)(?:(?:grand |row )?totals?|sum|summe|gesamt|mean|average|합계|평균|合计|总计|平均):?")

Numbers = tuple[Expr, ...]


def read_number(text: str) -> Expr:
    """An exact real number: ``0.1``, ``1/3``, ``1e-3``, ``sqrt(2)``."""
    text = text.strip()
    if _DECIMAL.fullmatch(text):
        return next(exact_decimals([text]))
    if ratio := _RATIO.fullmatch(text):
        return Rational(int(ratio[1]), int(ratio[2]))
    refusal = words("data.no_number", text=text if len(text) < 60 else text[:57] + "...")
    # A date or a range would pass for arithmetic, and so would a loss, (3.75), and a value with its error, 1.5(2).
    if re.fullmatch(r"[0-9.]+(?:[-–][0-9.]+)+|[0-9]+(?:/[0-9]+){2,}|[-0-9.]*\([0-9.]+\)", text):
        raise InputError(refusal)
    try:
        number = evaluated(typed_formula(text), Span(0, len(text)))
    except ReadingError as error:
        raise InputError(words("data.caused", fault=refusal, cause=error.cause)) from None
    if not (number.is_number and number.is_real):
        raise InputError(refusal)
    return number


def read_list(text: str) -> Numbers | tuple[Numbers, ...]:
    """The numbers of one row or column, or the rows of a table or of nested brackets."""
    return all_numbers(listing_of(text))


def all_numbers(listing: Listing) -> Numbers | tuple[Numbers, ...]:
    places = range(len(listing.table.columns))
    require_no_summary(listing.table, places)
    columns = [numbers_in(listing, place) for place in places]
    if len(columns) == 1 and not listing.is_nested:
        return columns[0]
    rows = tuple(zip(*columns, strict=True))
    return rows if len(rows) > 1 or listing.is_nested else rows[0]


def numbers_for(name: str, listing: Listing) -> Numbers | tuple[Numbers, ...]:
    """The values of a variable: the column that bears its name, if a table has several."""
    names = listing.table.names
    if (place := column_named(name, listing)) is not None:
        return numbers_in(listing, place)
    if len(names) > 1 and len(listing.table.lines) > 1:
        headings = ", ".join(f"'{heading}'" for heading in names)
        raise InputError(words("data.no_column", name=name, headings=headings))
    return all_numbers(listing)


def column_named(name: str, listing: Listing) -> int | None:
    """The place of the column headed ``t``, or else ``T``, ``t_n`` or ``t (s)``."""
    headings = [plain_name(heading) for heading in listing.table.names]
    for form in (re.escape(name), rf"(?i){re.escape(name)}(?:_[in]| ?[(\[].*[)\]])?"):
        places = [place for place, heading in enumerate(headings) if re.fullmatch(form, heading)]
        if len(places) > 1:
            raise InputError(words("data.repeated_column", name=name))
        if places:
            return places[0]
    return None


def numbers_in(listing: Listing, place: int) -> Numbers:
    """One column. Each distinct text is read once: data repeat, and a SymPy number is slow to make."""
    table = listing.table
    require_no_summary(table, [place])
    cells = with_points(list(table.columns[place]), table.lines, listing.is_decimal)
    if is_varied(cells) and _MODEST.fullmatch("\n".join([*cells, ""])):
        return Decimals(cells)
    known: dict[str, Expr] = dict.fromkeys(cells)
    decimals = list(filter(_DECIMAL.fullmatch, known))
    known.update(zip(decimals, exact_decimals(decimals), strict=True))
    for cell in [cell for cell, number in known.items() if number is None]:
        known[cell] = _number_in(cell, cells, table, place)
    return tuple(map(known.__getitem__, cells))


def require_no_summary(table: Table, places: Sequence[int]) -> None:
    """Refuses a last row of totals, and a column of them at the end of those that are read."""
    if table.names and len(places) > 2 and _SUMMARY.fullmatch(name := table.names[places[-1]]):
        raise InputError(words("data.summary_column", name=name))
    ends = (cells[-1] for cells in (table.labels, *table.columns) if cells)
    if summary := next(filter(_SUMMARY.fullmatch, ends), None):
        raise InputError(words("data.summary_row", name=summary, line=table.lines[-1]))


def holds_numbers(cells: Sequence[str]) -> bool:
    """Whether the column is meant to, as one of names, notes or dates is not."""
    return any(_QUANTITY.fullmatch(cell) or cell.lower() in _TRUTH for cell in cells) or all(map(is_missing, cells))


def _number_in(cell: str, cells: Sequence[str], table: Table, column: int) -> Expr:
    def place() -> Phrase:
        row = cells.index(cell)
        is_one_line = table.lines[0] == table.lines[-1] == 1
        position = row * len(table.columns) + column + 1
        return words("data.position", position=position) if is_one_line else on_line(table.lines[row])

    if is_missing(cell):
        is_named = len(table.names) > 1
        raise missing_value(
            cell, words("data.in_column", place=place(), name=table.names[column]) if is_named else place()
        )
    try:
        return read_number(_TRUTH.get(cell.lower(), cell))
    except InputError as error:
        raise InputError(words("data.placed", fault=error.args[0], place=place())) from None
