"""The engine's evaluator: the value of a formula for the data.

It is exact while that is cheap, and has fifty digits from there on. Integrals, series and sums over bulky data go to
``ArrayFunction``, with a number in place of all that does not vary. NumPy is slow to load, so that is imported on use.
Whatever holds a vector or a matrix goes to ``compute.matrices``.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from sympy import (
    Add,
    Basic,
    Expr,
    Float,
    Indexed,
    Integral,
    Mul,
    Pow,
    Product,
    Rational,
    S,
    Sum,
    Symbol,
    beta,
    binomial,
    factorial,
    gamma,
    log,
    pi,
)
from sympy.core.function import AppliedUndef

from derivations.algebra.powers import as_gammas, one_exponential
from derivations.columns import Column, Keyed, column_of, is_bulky, keyed, unkeyed
from derivations.compute.gammas import cancelled, gamma_of, settled
from derivations.decimals import DIGITS
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import at_index, depends, free_variables, peel, substitute
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.matrices import MatrixNode, MultivariateGamma, shape_of
from derivations.terms.nodes import Density, Largest, OrderStatistic, Smallest, Term
from derivations.terms.symbols import owner
from derivations.terms.unfolding import parts_of, unfold
from derivations.terms.written import plain

if TYPE_CHECKING:
    from derivations.compute.arrays import ArrayFunction
    from derivations.compute.grid import Grid
    from derivations.compute.matrices.entries import Entries

_LARGEST_EXACT = 400  # of an exponent
_MOST_IRRATIONAL_TERMS, _MOST_IRRATIONAL_FACTORS = 8, 24
_MOST_EXACT_TERMS, _MOST_ROUNDED_TERMS = 3000, 200


class MissingValueError(OutOfReachError):
    def __init__(self, variable: Expr) -> None:
        super().__init__(words("uncomputed.no_value", name=owner(variable)))
        self.variable = owner(variable)


class Calculator:
    """Evaluates formulas at a context's values, following its definitions."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._known: dict[Basic, Expr] = {}

    def __call__(self, expr: Basic) -> Expr:
        """A number, which may be infinite or undefined, or the truth of a relation."""
        return settled(self._exact(expr))

    def _exact(self, expr: Basic) -> Expr:
        if expr not in self._known:
            self._known[expr] = self._value(plain(expr))
        return self._known[expr]

    def number(self, expr: Expr) -> Expr | None:
        """The value, if it is real and finite."""
        value = self(expr)
        if value.is_Rational:
            return value
        approximation = value.evalf(DIGITS)
        return value if approximation.is_Number and approximation.is_finite else None

    def array(self, matrix: Expr) -> "Entries | None":
        """The rows and columns of a matrix, as fractions, decimals or floats, if all are real and finite."""
        from derivations.compute.matrices.ranges import array_of

        return array_of(unfold(matrix, self.context), self.shape(matrix), self)

    def entries(self, matrix: Expr) -> Value | None:
        """The same as a tuple of numbers for a vector, and a tuple of rows for any other matrix."""
        from derivations.compute.matrices.entries import as_number

        if (array := self.array(matrix)) is None:
            return None
        rows = tuple(tuple(map(as_number, row)) for row in array)
        return tuple(row[0] for row in rows) if shape_of(matrix)[1] == 1 else rows

    def shape(self, matrix: Expr) -> tuple[int, int]:
        rows, columns = shape_of(matrix)
        return int(self(rows)), int(self(columns))

    def given(self, name: Expr) -> Value:
        if name not in self.context.values:
            raise MissingValueError(name)
        return self.context.values[name]

    def holds(self, condition: Basic) -> bool:
        sides = [self.number(side) for side in condition.args]
        return None not in sides and bool(condition.func(*sides))

    def ends(self, domain: Domain) -> tuple[Expr, Expr]:
        return self(domain.lower), self(domain.upper)

    def function(self, expr: Expr, variables: Sequence[Expr]) -> "ArrayFunction":
        """The formula for the data, as a NumPy function of the variables."""
        from derivations.compute.arrays import ArrayFunction

        expr = as_gammas(self._in_terms_of(one_exponential(as_gammas(plain(expr))), frozenset(variables)))
        columns = {entry.base: column_of(self.given(entry.base)) for entry in expr.atoms(Indexed)}
        return ArrayFunction(expr, tuple(variables), columns)

    def quantiles(self, total: Integral, probabilities: Sequence[float]) -> list[Expr]:
        """The points below which these shares of a single integral lie. They may be too small for a float."""
        from derivations.compute.quadrature import quantiles

        return quantiles(self._grids(total), probabilities)

    def _in_terms_of(self, expr: Basic, variables: frozenset[Expr]) -> Expr:
        """The expression with a number for each part that does not hold one of the variables."""
        if isinstance(expr, Term | AppliedUndef):
            body = self._in_terms_of(plain(self._definition(expr)), variables)
            if body.has(S.Infinity, S.NegativeInfinity) and body.is_number:
                raise OutOfReachError(words("uncomputed.not_finite", what=text(expr)))
            return body
        if isinstance(expr, Density):
            return self._in_terms_of(plain(expr.formula), variables)
        if not depends(expr, *variables):
            return self(expr)
        if isinstance(expr, Sum | Product):
            body, index, first, last = peel(expr)
            return expr.func(self._in_terms_of(body, variables | {index}), (index, self(first), self(last)))
        if expr.is_Symbol or isinstance(expr, Indexed):
            return expr
        return expr.func(*(self._in_terms_of(arg, variables) for arg in expr.args))

    def _value(self, expr: Basic) -> Expr:
        if expr.is_Atom and not isinstance(expr, Symbol | Indexed):
            return expr
        if isinstance(expr, Symbol | Indexed) and owner(expr) in self.context.values:
            value: Value = self.context.values[owner(expr)]
            for index in expr.indices if isinstance(expr, Indexed) else ():
                value = value[int(self(index)) - 1]
            return value
        if isinstance(expr, Symbol | Indexed | Term | AppliedUndef):
            return self._exact(self._definition(expr))
        if isinstance(expr, Density):
            return self._exact(expr.formula)
        if isinstance(expr, beta | binomial | factorial | MultivariateGamma):
            return self._by_gammas(expr)
        if isinstance(expr, Sum | Product | OrderStatistic | MatrixNode):
            return self._of_matrices(unfold(expr, self.context)) if self._has_matrices(expr) else self._ranged(expr)
        if isinstance(expr, Integral):
            return self._integral(expr)
        return self._applied(expr, [self._exact(arg) for arg in expr.args])

    def _by_gammas(self, expr: Expr) -> Expr:
        if isinstance(expr, binomial | factorial):
            return self._exact(as_gammas(expr))
        a, b = self._exact(expr.args[0]), self._exact(expr.args[-1])
        if isinstance(expr, beta):
            return cancelled(gamma_of(a) * gamma_of(b) / gamma_of(a + b))
        return cancelled(pi ** (b * (b - 1) / 4) * Mul(*(gamma_of(a - Rational(j, 2)) for j in range(int(b)))))

    def _has_matrices(self, expr: Expr) -> bool:
        parts = parts_of([expr], self.context) if self._defines_matrices else [expr]
        return any(part.has(MatrixNode) for part in parts)

    @cached_property
    def _defines_matrices(self) -> bool:
        return any(body.has(MatrixNode) for body in self.context.definitions.values())

    def _of_matrices(self, unfolded: Expr) -> Expr:
        from derivations.compute.matrices.ranges import number_of

        if not isinstance(unfolded, Sum | Product | OrderStatistic | MatrixNode):
            return self._exact(unfolded)
        if (number := number_of(unfolded, self)) is not None:
            return number
        body, index, first, last = peel(unfolded)
        positions = range(int(self(first)), int(self(last)) + 1)
        return _combined(unfolded, [(self._exact(at_index(body, index, i)), 1) for i in positions])

    def _definition(self, name: Expr) -> Expr:
        body = self.context.definition_of(name)
        if body is None:
            raise MissingValueError(name)
        return body

    def _applied(self, expr: Basic, args: list[Expr]) -> Expr:
        if expr.is_Mul and any(
            value == 0 and not isinstance(arg, Pow | log) for arg, value in zip(expr.args, args, strict=True)
        ):
            # A count of zero makes its term 0 log 0 vanish, but not a 0/0.
            args = [value for arg, value in zip(expr.args, args, strict=True) if not isinstance(arg, log)] or [S.Zero]
        if isinstance(expr, gamma):
            return gamma_of(args[0])
        if expr.is_Pow and args[0] != 0 and not (_small(args[1]) and (args[1].is_Integer or _small(args[0]))):
            return args[0].evalf(DIGITS) ** args[1].evalf(DIGITS)
        return cancelled(expr.func(*args))

    def _integral(self, total: Integral) -> Expr:
        from derivations.compute.quadrature import integral

        is_empty = any(self(lower) >= self(upper) for _, lower, upper in total.limits)
        return Float(0) if is_empty else integral(self._grids(total))

    def _grids(self, total: Integral) -> list["Grid"]:
        from derivations.compute.quadrature import grids_for

        ends = [(self(lower), self(upper)) for _, lower, upper in total.limits]
        return grids_for(self.function(total.function, total.variables), ends, self.context.values)

    def _ranged(self, ranged: Expr) -> Expr:
        """A sum, product or order statistic. One that holds nothing but the data is shared between calculators."""
        if free_variables(ranged) <= self.context.values.keys() and not ranged.has(Term, AppliedUndef):
            return _statistic(ranged, keyed(self.context.values, free_variables(ranged)))
        return self.over_range(ranged)

    def over_range(self, ranged: Expr) -> Expr:
        body, index, first, last = peel(ranged)
        if self(last).is_infinite:
            from derivations.compute.totals import series

            return series(self.function(body, [index]), int(self(first)))
        positions = range(int(self(first)), int(self(last)) + 1)
        is_in_bulk = any(is_bulky(self.context.values.get(entry.base)) for entry in body.atoms(Indexed))
        if is_in_bulk or len(alike := self._alike(body, index, positions)) > _MOST_EXACT_TERMS:
            return self._in_bulk(ranged, positions)
        is_long = len(alike) > max(_MOST_ROUNDED_TERMS, self(last) / 10)
        if is_long and isinstance(ranged, Sum) and self._is_rounded(body):
            from derivations.compute.totals import precise_sum

            return precise_sum(self.function(body, [index]), positions)
        return _combined(ranged, [(self._exact(at_index(body, index, i)), count) for i, count in alike.items()])

    def _in_bulk(self, ranged: Expr, positions: range) -> Expr:
        from derivations.compute import totals

        body, index, _, _ = peel(ranged)
        terms = self.function(body, [index])
        if isinstance(ranged, OrderStatistic):
            # Floats find the rows, which then give their values with all their digits.
            places = totals.positions_of(_ranks(ranged, len(positions)), terms, positions)
            return Add(*(self(at_index(body, index, place)) for place in places)) / 2
        # A sum that is taken about a mean or an estimate has digits to spare.
        is_of_data = all(isinstance(self.context.values.get(name), tuple) for name in free_variables(body) - {index})
        return totals.total(type(ranged), terms, positions, may_cancel=is_of_data and not body.has(Float))

    def _is_rounded(self, expr: Expr) -> bool:
        """Whether it holds a number that is not exact, such as an estimate that was searched for."""
        values = (self.context.values.get(variable) for variable in free_variables(expr))
        return expr.has(Float) or any(isinstance(value, Float) for value in values)

    def _alike(self, body: Expr, index: Symbol, positions: range) -> Mapping[int, int]:
        """One position for each group with equal data, and the size of that group."""
        entries = [entry for entry in body.atoms(Indexed) if index in entry.indices]
        columns = [self.context.values.get(entry.base) if entry.indices[0] == index else None for entry in entries]
        rest = substitute(body, dict.fromkeys(entries, Symbol("entry")))
        if not columns or None in columns or index in free_variables(rest) or positions[:1] != range(1, 2):
            return dict.fromkeys(positions, 1)
        return _tally(tuple(column_of(column) for column in columns if isinstance(column, tuple)), len(positions))


@lru_cache(maxsize=8)
def _tally(columns: tuple[Column, ...], size: int) -> Mapping[int, int]:
    """Equal values are mostly one object, and identities are much the quicker to count."""
    identities = list(zip(*(map(id, column.entries[:size]) for column in columns), strict=False))
    position_of = dict(zip(identities, range(1, size + 1), strict=False))
    groups: dict[tuple[Value, ...], tuple[int, int]] = {}
    for identity, count in Counter(identities).items():
        position = position_of[identity]
        row = tuple(column.entries[position - 1] for column in columns)
        groups[row] = position, count + groups.get(row, (0, 0))[1]
    return dict(groups.values())


@lru_cache(maxsize=32)
def _statistic(ranged: Expr, values: Keyed) -> Expr:
    """Every result needs the same few sums over the data."""
    return Calculator(Context(values=unkeyed(values))).over_range(ranged)


def _small(*numbers: Expr) -> bool:
    return all(
        max(abs(number.p), number.q) <= _LARGEST_EXACT if number.is_Rational else not number.has(Float)
        for number in numbers
    )


def _combined(ranged: Expr, terms: list[tuple[Expr, int]]) -> Expr:
    """The sum, product or order statistic of some values, each with how often it occurs."""
    if isinstance(ranged, OrderStatistic):
        ordered = [value for value, count in sorted(terms, key=lambda term: float(term[0])) for _ in range(count)]
        low, high = (ordered[rank] for rank in _ranks(ranged, len(ordered)))
        return low if low == high else (low + high) / 2
    irrational = {value.as_coeff_Mul()[1] for value, _ in terms} - {S.One}
    if len(irrational) > (_MOST_IRRATIONAL_TERMS if isinstance(ranged, Sum) else _MOST_IRRATIONAL_FACTORS):
        terms = [(value.evalf(DIGITS), count) for value, count in terms]
    if isinstance(ranged, Sum):
        return Add(*(value * count for value, count in terms))
    is_long = sum(count for _, count in terms) > _LARGEST_EXACT
    return Mul(*((value.evalf(DIGITS) if is_long else value) ** count for value, count in terms))


def _ranks(statistic: Expr, count: int) -> list[int]:
    """The two places among the sorted values whose mean an order statistic is."""
    return {Smallest: [0, 0], Largest: [count - 1] * 2}.get(type(statistic), [(count - 1) // 2, count // 2])
