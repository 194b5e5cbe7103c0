"""The rows of a worked example whose value is a vector or a matrix."""

import math
from collections.abc import Callable, Sequence

from sympy import Expr, Float, S

from derivations.compute.calculator import Calculator
from derivations.compute.digits import as_decimal, as_fraction, is_readable, rounded, typed
from derivations.inference.core.board import Board, Reason, UnverifiedStepError
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Blocks, Diagonal, Dot, Ones, Stack, Transpose, shape_of
from derivations.terms.written import Numeral

_LONGEST_VECTOR = 30  # entries that are printed
_MOST_ROWS, _MOST_COLUMNS = 12, 6
_LARGEST_INSERTED = 3  # rows or columns of a matrix that is shown inside a formula
_LONGEST_ENTRY = 13  # characters
_MOST_JUDGED = 2500  # entries that are judged one by one
_NEGLIGIBLE = 1e-9  # beside the largest entry, an entry that may be all rounding error
_ZERO = Numeral("0.000")


def as_rows(value: Value) -> list[Sequence[Expr]]:
    return [row if isinstance(row, tuple) else (row,) for row in (value if isinstance(value, tuple) else (value,))]


def blocks_of(value: Value, shown: Callable[[Expr], Expr] = as_decimal) -> Expr:
    return Blocks(*(map(shown, row) for row in as_rows(value)))


def is_printable(rows: int, columns: int) -> bool:
    return rows <= _LONGEST_VECTOR if columns == 1 else rows <= _MOST_ROWS and columns <= _MOST_COLUMNS


def is_long_data(formula: Expr, calculator: Calculator) -> bool:
    """Whether it only arranges the observations, and there are too many of them to show."""
    rows, columns = calculator.shape(formula)
    is_data = isinstance(formula.args[0] if isinstance(formula, Diagonal) else formula, Stack)
    return is_data and not (rows <= _MOST_ROWS and is_printable(rows, columns))


def inserted_matrix(matrix: Expr, calculator: Calculator) -> Expr | None:
    """Its numbers, if they are few and short enough to stand in a formula."""
    value = calculator.entries(matrix) if max(calculator.shape(matrix)) <= _LARGEST_INSERTED else None
    return None if value is None else _exactly(value)


def short_factors(product: Dot, calculator: Calculator) -> list[list[Expr]]:
    """Its factors, with those together that share a long side: (XᵀX)⁻¹ Xᵀ y has the two parts (XᵀX)⁻¹ and Xᵀy."""
    parts: list[list[Expr]] = []
    for factor in product.args:
        if parts and (calculator.shape(factor)[0] > _LARGEST_INSERTED):
            parts[-1].append(factor)
        else:
            parts.append([factor])
    return parts


def write_matrix(board: Board, value: Value, label: Reason, spreads: Sequence[float | None] = ()) -> None:
    """Ends a chain with the exact entries, if they can be read, and with decimals. A spread is that of a row."""
    if (exact := _exactly(value)) is not None:
        before = len(board.parts), board.parts[-1:]
        board.equals(exact, label)
        label = label if before == (len(board.parts), board.parts[-1:]) else "example.continued"
    if not _are_decimals(value):
        board.then(Sign.ABOUT, in_decimals(board.last, value, board.context, spreads), label)


def confirm_matrix(board: Board, name: Expr, value: Value) -> None:
    """Has a matrix judged without a row, and says so. Of a very large one, the sums of rows or columns are judged."""
    judged, rows = name, as_rows(value)
    size = {"rows": len(rows), "columns": len(rows[0])}
    while len(rows) * len(rows[0]) > _MOST_JUDGED:
        if len(rows) > len(rows[0]):
            judged, rows = Transpose(judged), list(zip(*rows, strict=True))
        judged = Dot(judged, Ones(shape_of(judged)[1]))
        rows = as_rows(value := tuple(Float(math.fsum(map(float, row))) for row in rows))
    board.judged(Claim(judged, Sign.ABOUT, in_decimals(judged, value, board.context)), "example.from_data")
    board.say("matrix_numbers.unprinted" if judged == name else "matrix_numbers.summed", name=name, **size)


def in_decimals(name: Expr, value: Value, context: Context, spreads: Sequence[float | None] = ()) -> Expr:
    """Four digits of each entry. One that is tiny beside the rest is written 0.000 if the judge finds it is noise."""
    rows = as_rows(value)
    widths = list(spreads) or [None] * len(rows)
    least = _NEGLIGIBLE * max(abs(entry) for row in rows for entry in row)

    def written(floor: Expr) -> Expr:
        pairs = zip(rows, widths, strict=True)
        return Blocks(*([rounded(x, width) if abs(x) > floor else _ZERO for x in row] for row, width in pairs))

    if any(entry.is_Float and abs(entry) <= least for row in rows for entry in row):
        try:
            Board(context, ()).confirm(Claim(name, Sign.ABOUT, written(S.Zero)))
        except UnverifiedStepError:
            return written(least)
    return written(S.Zero)


def _exactly(value: Value) -> Expr | None:
    if _are_decimals(value):
        return blocks_of(value)
    is_short = all(entry.is_Rational and is_readable(entry, _LONGEST_ENTRY) for row in as_rows(value) for entry in row)
    return blocks_of(value, as_fraction) if is_short else None


def _are_decimals(value: Value) -> bool:
    """Whether all its entries are short when they are written as data are typed."""
    entries = [entry for row in as_rows(value) for entry in row]
    return all(
        x.is_Rational and is_readable(x) and "/" not in typed(x) and len(typed(x)) < _LONGEST_ENTRY for x in entries
    )
