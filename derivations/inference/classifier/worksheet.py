"""A table of examples in exact fractions. The judge confirms each number that is shown, back to the table's cells."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from sympy import Expr, Float, Integer, Rational, S, Sum

from derivations.columns import Rows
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
    class_count,
    feature,
    feature_count,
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
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.written import plain

_LONGEST_CELL = 15  # characters of a fraction
_MOST_PSEUDO = Integer(10**6)
_WHOLE_FEATURES, _WHOLE_CLASSES = 30, 8  # up to which all are shown
_SOME_FEATURES, _SOME_CLASSES = 8, 4  # that are shown of more
_MOST_SINGLY = 500  # examples that the judge counts one by one
_MOST_EXACT_BITS = 30_000  # in all the scores; adding longer fractions takes quadratic time


class Priors(Struct, frozen=True):
    """Pseudo-counts: one for each class or one for all, and those for a feature's presence and absence."""

    classes: Sequence[Expr | int] = (1,)
    present: Expr | int = 1
    absent: Expr | int = 1


class Worksheet:
    """The numbers of one table. A name that has been worked out keeps its value for what follows."""

    def __init__(self, table: Examples, priors: Priors, case: Sequence[bool] | None) -> None:
        self.table, self.case = table, case
        is_whole = len(table.features) <= _WHOLE_FEATURES and len(table.classes) <= _WHOLE_CLASSES
        self.shown_features = range(len(table.features) if is_whole else min(len(table.features), _SOME_FEATURES))
        self.shown_classes = range(len(table.classes) if len(table.classes) <= _WHOLE_CLASSES else _SOME_CLASSES)
        values = _values(table, priors, case, len(self.shown_features))
        self.context = Context(definitions={A: Sum(alpha, CLASSES)}, values=values)
        self.quantities: dict[Expr, Quantity] = {}
        self._boards: dict[Expr, Board] = {}
        sizes, *present = (tuple(map(Integer, counts)) for counts in zip(*table.counts, strict=True))
        self._record(class_count, COUNTS[class_count], sizes)
        self._record(feature_count, COUNTS[feature_count], tuple(present))

    def work(self, name: Expr, formula: Expr) -> None:
        """Works out each entry of a name that is indexed by the class."""
        self._record(name, formula, tuple(map(Calculator(self.context), self.by_class(formula))))

    def work_by_feature(self, name: Expr, formula: Expr) -> None:
        """The same for an estimate of each feature in each class. It is linear in its count, so two values give all."""
        at_none, at_one = (
            list(map(Calculator(self.context), self.by_class(plain(formula).xreplace({feature_count: count}))))
            for count in (S.Zero, S.One)
        )
        lines = [(none, one - none) for none, one in zip(at_none, at_one, strict=True)]
        exact = tuple(
            tuple(start + slope * count for (start, slope), count in zip(lines, counts, strict=True))
            for counts in self.exact(feature_count)
        )
        self._record(name, formula, exact)

    def work_scores(self, name: Expr, formula: Expr, of_class: Expr, of_feature: Expr) -> list[Expr]:
        """The exact scores. If they are very long, what follows takes them to fifty digits."""
        scores = []
        for prior, chances in zip(self.exact(of_class), zip(*self.exact(of_feature), strict=True), strict=True):
            tops = (p.p if has else p.q - p.p for p, has in zip(chances, self.case or (), strict=True))
            scores.append(prior * Rational(math.prod(tops), math.prod(p.q for p in chances)))
        is_long = sum(score.q.bit_length() for score in scores) > _MOST_EXACT_BITS
        self._record(name, formula, tuple(score.evalf(50) if is_long else score for score in scores))
        return scores

    def _record(self, name: Expr, formula: Expr, numbers: Value) -> None:
        self._boards[name.base] = Board(self.context.defining({name: formula}), ())
        self.context = self.context.fixing({name.base: numbers})
        exact = None if any(isinstance(number, Float) for number in numbers) else numbers
        self.quantities[name] = Quantity(arrange(formula), plain(formula), exact=exact, value=_floats(numbers))

    def exact(self, name: Expr) -> Any:
        return self.context.values[name.base]

    def number(self, expr: Expr) -> Expr:
        return Calculator(self.context)(expr)

    def by_class(self, expr: Expr, places: Iterable[int] | None = None) -> list[Expr]:
        return _entries(expr, c, range(len(self.table.classes)) if places is None else places)

    def by_feature(self, expr: Expr) -> list[Expr]:
        """For the features that are shown."""
        return _entries(expr, j, self.shown_features)

    def row(self, expr: Expr, places: Iterable[int]) -> list[Step]:
        """The entries for these classes, each confirmed from its formula."""
        return list(map(self._cell, self.by_class(expr, places)))

    def _cell(self, entry: Expr) -> Step:
        number = self.number(entry)
        is_short = is_readable(number, _LONGEST_CELL)
        claim = Claim(entry, Sign.EQUAL, number) if is_short else Claim(entry, Sign.ABOUT, rounded(number))
        return self._boards[entry.base].judged(claim, "example.from_data")


def _entries(expr: Expr, index: Expr, places: Iterable[int]) -> list[Expr]:
    return [substitute(expr, {index: Integer(place + 1)}) for place in places]


def _floats(exact: Value) -> Any:
    return (
        list(map(_floats, exact))
        if isinstance(exact, tuple)
        else exact.p / exact.q
        if exact.is_Rational
        else float(exact)
    )


def _values(table: Examples, priors: Priors, case: Sequence[bool] | None, shown: int) -> Mapping[Expr, Value]:
    classes, features = len(table.classes), len(table.features)
    require_fitting(priors, table)
    if case is not None and len(case) != features:
        raise InputError(words("worksheet.case", values=len(case), features=features))
    labels, cells = _cells(table, shown)
    return {
        N: Integer(len(table.rows)),
        C: Integer(classes),
        J: Integer(features),
        label.base: labels,
        feature.base: cells,
        alpha.base: tuple(map(S, priors.classes)) * (classes // len(priors.classes)),
        a: S(priors.present),
        b: S(priors.absent),
    } | ({} if case is None else {new_feature.base: _bits(case)})


def _cells(table: Examples, shown: int) -> tuple[Value, Value]:
    """The labels and the features that are shown, for the judge to count. It takes many rows at once, as floats."""
    places = {name: place for place, name in enumerate(table.classes, 1)}
    labels, rows = [places[name] for name in table.labels], [row[:shown] for row in table.rows]
    if len(rows) <= _MOST_SINGLY:
        return tuple(map(Integer, labels)), tuple(map(_bits, rows))
    import numpy as np

    cells = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, shown)
    return Rows(np.array(labels, float)), Rows(cells.astype(float, order="F"))


def require_fitting(priors: Priors, table: Examples) -> None:
    if len(priors.classes) not in (1, len(table.classes)):
        classes = ", ".join(table.classes)
        raise InputError(words("worksheet.classes", count=len(priors.classes), classes=classes))
    for count in (*priors.classes, priors.present, priors.absent):
        if not isinstance(count, int | Rational) or not 1 / _MOST_PSEUDO <= count <= _MOST_PSEUDO:
            raise InputError(words("worksheet.pseudo_count", most=_MOST_PSEUDO, count=str(count)))


def _bits(row: Sequence[int]) -> Value:
    return tuple(S.One if is_present else S.Zero for is_present in row)
