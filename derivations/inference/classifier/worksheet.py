"""A table of examples in exact fractions. The judge confirms each number, back to the table's own cells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Expr, Integer, Rational, S, Sum

from derivations.compute.calculator import Calculator
from derivations.compute.digits import is_readable, rounded
from derivations.errors import InputError
from derivations.inference.classifier.model import (
    CLASSES,
    COUNTS,
    A,
    C,
    J,
    N,
    a,
    alpha,
    b,
    c,
    feature,
    j,
    label,
    new_feature,
)
from derivations.inference.core.board import Board
from derivations.inference.core.solution import Quantity
from derivations.notation import arrange
from derivations.phrases import words
from derivations.proof.derivation import Step
from derivations.reading.data.examples import Examples
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.written import plain

_LONGEST_CELL = 15  # characters of a fraction
_MOST_PSEUDO = Integer(10**6)  # keeps the ratio of any two scores within the range of a float


@dataclass(frozen=True)
class Priors:
    """Pseudo-counts: one for each class or one for all, and those for a feature's presence and absence."""

    classes: Sequence[Expr | int] = (1,)
    present: Expr | int = 1
    absent: Expr | int = 1


class Worksheet:
    """The numbers of one table. A name that has been worked out and confirmed keeps its value for what follows."""

    def __init__(self, table: Examples, priors: Priors, case: Sequence[bool] | None) -> None:
        self.table, self.case = table, case
        self.context = Context(definitions={A: Sum(alpha, CLASSES)}, values=_values(table, priors, case))
        self.cells: dict[Expr, Step] = {}
        self.quantities: dict[Expr, Quantity] = {}
        for name, formula in COUNTS.items():
            self._record(name, formula, self._tally)

    def work(self, name: Expr, formula: Expr) -> None:
        """Works out each entry of a name that is indexed by the class, or by the feature and the class."""
        self._record(name, formula, Calculator(self.context.defining({name: formula})))

    def _tally(self, count: Expr) -> Expr:
        """N_c or M_jc, straight from the rows, which is far quicker than through the formula."""
        *of_feature, of_class = (int(index) - 1 for index in count.indices)
        table = self.table
        rows = (row for row, name in zip(table.rows, table.labels, strict=True) if name == table.classes[of_class])
        return Integer(sum(all(row[place] for place in of_feature) for row in rows))

    def _record(self, name: Expr, formula: Expr, number_of: Callable[[Expr], Expr]) -> None:
        board = Board(self.context.defining({name: formula}), ())

        def confirmed(entry: Expr) -> Expr:
            number = number_of(entry)
            is_short = is_readable(number, _LONGEST_CELL)
            claim = Claim(entry, Sign.EQUAL, number) if is_short else Claim(entry, Sign.ABOUT, rounded(number))
            self.cells[entry] = board.judged(claim, "example.from_data")
            return number

        def by_class(entry: Expr) -> tuple[Expr, ...]:
            return tuple(map(confirmed, self.by_class(entry)))

        exact = tuple(map(by_class, self.by_feature(name))) if depends(name, j) else by_class(name)
        self.context = self.context.fixing({name.base: exact})
        self.quantities[name] = Quantity(arrange(formula), plain(formula), exact=exact, value=_floats(exact))

    def number(self, expr: Expr) -> Expr:
        return Calculator(self.context)(expr)

    def by_class(self, expr: Expr) -> list[Expr]:
        return _entries(expr, c, len(self.table.classes))

    def by_feature(self, expr: Expr) -> list[Expr]:
        return _entries(expr, j, len(self.table.features))

    def row(self, expr: Expr) -> list[Step]:
        return [self.cells[entry] for entry in self.by_class(expr)]


def _entries(expr: Expr, index: Expr, count: int) -> list[Expr]:
    return [substitute(expr, {index: Integer(place)}) for place in range(1, count + 1)]


def _floats(exact: Value) -> Any:
    return list(map(_floats, exact)) if isinstance(exact, tuple) else float(exact)


def _values(table: Examples, priors: Priors, case: Sequence[bool] | None) -> Mapping[Expr, Value]:
    classes, features = len(table.classes), len(table.features)
    require_fitting(priors, table)
    if case is not None and len(case) != features:
        raise InputError(words("worksheet.case", values=len(case), features=features))
    return {
        N: Integer(len(table.rows)),
        C: Integer(classes),
        J: Integer(features),
        label.base: tuple(Integer(table.classes.index(name) + 1) for name in table.labels),
        feature.base: tuple(map(_bits, table.rows)),
        alpha.base: tuple(map(S, priors.classes)) * (classes // len(priors.classes)),
        a: S(priors.present),
        b: S(priors.absent),
    } | ({} if case is None else {new_feature.base: _bits(case)})


def require_fitting(priors: Priors, table: Examples) -> None:
    if len(priors.classes) not in (1, len(table.classes)):
        classes = ", ".join(table.classes)
        raise InputError(words("worksheet.classes", count=len(priors.classes), classes=classes))
    for count in (*priors.classes, priors.present, priors.absent):
        if not isinstance(count, int | Rational) or not 1 / _MOST_PSEUDO <= count <= _MOST_PSEUDO:
            raise InputError(words("worksheet.pseudo_count", most=_MOST_PSEUDO, count=str(count)))


def _bits(row: Sequence[bool]) -> Value:
    return tuple(S.One if is_present else S.Zero for is_present in row)
