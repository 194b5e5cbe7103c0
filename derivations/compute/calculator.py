"""The value of a formula for the data: exact while that is cheap, and to fifty digits from there on."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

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
    S,
    Sum,
    Symbol,
    beta,
    binomial,
    factorial,
    gamma,
    log,
)
from sympy.core.function import AppliedUndef

from derivations.algebra.powers import as_gammas
from derivations.compute.gammas import cancelled, gamma_of, settled
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.terms.binding import at_index, depends, free_variables, peel, substitute
from derivations.terms.columns import Column, column_of, is_bulky
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.nodes import Density, Largest, OrderStatistic, Smallest, Term
from derivations.terms.symbols import owner
from derivations.terms.written import plain

_DIGITS = 50
_LARGEST_EXACT = 400  # of an exponent
_MOST_IRRATIONAL_TERMS, _MOST_IRRATIONAL_FACTORS = 8, 24
_MOST_EXACT_TERMS, _MOST_ROUNDED_TERMS = 3000, 200


class MissingValueError(OutOfReachError):
    def __init__(self, variable: Expr) -> None:
        super().__init__(f"{owner(variable)} has no value")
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
        approximation = value.evalf(_DIGITS)
        return value if approximation.is_Number and approximation.is_finite else None

    def holds(self, condition: Basic) -> bool:
        sides = [self.number(side) for side in condition.args]
        return None not in sides and bool(condition.func(*sides))

    def ends(self, domain: Domain) -> tuple[Expr, Expr]:
        return self(domain.lower), self(domain.upper)

    def in_terms_of(self, expr: Basic, variables: frozenset[Expr]) -> Expr:
        """The expression with a number for each part that does not hold one of the variables."""
        if isinstance(expr, Term | AppliedUndef):
            body = self.in_terms_of(plain(self._definition(expr)), variables)
            if body.has(S.Infinity, S.NegativeInfinity) and body.is_number:
                raise OutOfReachError(f"{text(expr)} is not finite")
            return body
        if isinstance(expr, Density):
            return self.in_terms_of(plain(expr.formula), variables)
        if not depends(expr, *variables):
            return self(expr)
        if isinstance(expr, Sum | Product):
            body, index, first, last = peel(expr)
            return expr.func(self.in_terms_of(body, variables | {index}), (index, self(first), self(last)))
        if expr.is_Symbol or isinstance(expr, Indexed):
            return expr
        return expr.func(*(self.in_terms_of(arg, variables) for arg in expr.args))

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
        if isinstance(expr, beta):
            a, b = self._exact(expr.args[0]), self._exact(expr.args[-1])
            return cancelled(gamma_of(a) * gamma_of(b) / gamma_of(a + b))
        if isinstance(expr, binomial | factorial):
            return self._exact(as_gammas(expr))
        if isinstance(expr, Sum | Product | OrderStatistic):
            variables, values = free_variables(expr), self.context.values
            if variables <= values.keys() and not expr.has(Term, AppliedUndef):
                return _statistic(expr, tuple((variable, _keyed(values[variable])) for variable in variables))
            return self.over_range(expr)
        if isinstance(expr, Integral):
            from derivations.compute.quadrature import integral

            return integral(expr, self)
        return self._applied(expr, [self._exact(arg) for arg in expr.args])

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
            return args[0].evalf(_DIGITS) ** args[1].evalf(_DIGITS)
        return cancelled(expr.func(*args))

    def over_range(self, ranged: Expr) -> Expr:
        body, index, first, last = peel(ranged)
        if self(last).is_infinite:
            from derivations.compute.quadrature import series

            return series(ranged, self)
        in_bulk = any(is_bulky(self.context.values.get(entry.base)) for entry in body.atoms(Indexed))
        alike = {} if in_bulk else self._alike(body, index, range(int(self(first)), int(self(last)) + 1))
        if in_bulk or len(alike) > _MOST_EXACT_TERMS:
            from derivations.compute.totals import long_range

            return long_range(ranged, self)
        if (
            len(alike) > max(_MOST_ROUNDED_TERMS, self(last) / 10)
            and isinstance(ranged, Sum)
            and self._is_rounded(body)
        ):
            from derivations.compute.totals import precise_sum

            return precise_sum(ranged, self)
        terms = [(self._exact(at_index(body, index, i)), count) for i, count in alike.items()]
        if isinstance(ranged, OrderStatistic):
            return _order_statistic(ranged, terms)
        irrational = {value.as_coeff_Mul()[1] for value, _ in terms}
        if len(irrational - {S.One}) > (
            _MOST_IRRATIONAL_TERMS if isinstance(ranged, Sum) else _MOST_IRRATIONAL_FACTORS
        ):
            terms = [(value.evalf(_DIGITS), count) for value, count in terms]
        if isinstance(ranged, Sum):
            return Add(*(value * count for value, count in terms))
        rounded = sum(alike.values()) > _LARGEST_EXACT
        return Mul(*((value.evalf(_DIGITS) if rounded else value) ** count for value, count in terms))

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
def _statistic(ranged: Expr, values: tuple[tuple[Expr, Expr | Column], ...]) -> Expr:
    """Every result needs the same few sums over the data."""
    fixed = {variable: value.entries if isinstance(value, Column) else value for variable, value in values}
    return Calculator(Context(values=fixed)).over_range(ranged)


def _keyed(value: Value) -> Expr | Column:
    return column_of(value) if isinstance(value, tuple) else value


def _small(*numbers: Expr) -> bool:
    return all(
        max(abs(number.p), number.q) <= _LARGEST_EXACT if number.is_Rational else not number.has(Float)
        for number in numbers
    )


def _order_statistic(kind: Expr, terms: list[tuple[Expr, int]]) -> Expr:
    ordered = [value for value, count in sorted(terms, key=lambda term: float(term[0])) for _ in range(count)]
    if isinstance(kind, Smallest | Largest):
        return ordered[0 if isinstance(kind, Smallest) else -1]
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
