"""The way from an integral or a series to its value."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Basic, Expr

from derivations.algebra.conditions import supposing
from derivations.calculus.forms import simplest
from derivations.families.family import Distribution
from derivations.phrases import Phrase, words
from derivations.terms.context import Context
from derivations.terms.written import Factors


class Row(Struct, frozen=True):
    """``densities`` are those whose integrals, being 1, prove the row."""

    formula: Expr
    reason: Phrase | None = None  # if the row only simplifies the one before
    densities: tuple[Distribution, ...] = ()


class Route(Struct, frozen=True):
    """The rows that follow the integral itself. They hold under the conditions, and the last is the value."""

    rows: tuple[Row, ...]
    conditions: tuple[Basic, ...] = ()

    @property
    def value(self) -> Expr:
        return self.rows[-1].formula

    def after(self, *rows: Row) -> "Route":
        return replace(self, rows=(*rows, *self.rows))


def added(routes: Iterable[Route], context: Context) -> Route:
    """The sum of several integrals, in one row."""
    routes = list(routes)
    densities = tuple(density for route in routes for row in route.rows for density in row.densities)
    conditions = tuple(dict.fromkeys(condition for route in routes for condition in route.conditions))
    context = supposing(context, conditions)
    total = Add(*(route.value for route in routes))
    rows = Row(total, words("average.term_by_term"), densities), Row(simplest(total, context))
    return Route(rows, conditions)


def times(constant: Expr, rest: Expr) -> Expr:
    return rest if constant == 1 else Factors(constant, rest)
