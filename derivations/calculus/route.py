"""The way from an integral or a series to its value."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from sympy import Add, Basic, E, Expr, Mul, S, log, polygamma

from derivations.algebra.collecting import assembled, combined
from derivations.algebra.powers import Powers, cancel_gammas, in_factors, neat
from derivations.algebra.rational import shortest
from derivations.algebra.signs import sign_of
from derivations.families.family import Distribution
from derivations.families.kernel import simplified
from derivations.phrases import Phrase, words
from derivations.terms.context import Context
from derivations.terms.written import Factors


@dataclass(frozen=True)
class Row:
    """``densities`` are those whose integrals, being 1, prove the row."""

    formula: Expr
    reason: Phrase
    densities: tuple[Distribution, ...] = ()


@dataclass(frozen=True)
class Route:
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
    total = Add(*(route.value for route in routes))
    rows = Row(total, words("average.term_by_term"), densities), Row(simplest(total, context), words("average.cancel"))
    return Route(rows, tuple(dict.fromkeys(condition for route in routes for condition in route.conditions)))


def times(constant: Expr, rest: Expr) -> Expr:
    return rest if constant == 1 else Factors(constant, rest)


def simplest(value: Expr, context: Context) -> Expr:
    """The shortest of several forms."""
    value = cancel_gammas(simplified(value, context) if value.is_Mul else value)
    expanded = value.expand(power_exp=False, power_base=False, log=False)
    factors = in_factors(value, context)
    forms = factors, value, in_factors(expanded, context), _by_functions(expanded, context), expanded
    return shortest(*forms, _under_one_power(factors, context))


def _by_functions(expanded: Expr, context: Context) -> Expr:
    """With one factored coefficient for each logarithm and each digamma function."""
    terms = combined(term.as_independent(log, polygamma, as_Add=False)[::-1] for term in Add.make_args(expanded))
    return assembled({function: neat(coefficient, context) for function, coefficient in terms.items()}, context)


def _under_one_power(product: Expr, context: Context) -> Expr:
    """(b / (b - t))^a for b^a (b - t)^(-a)."""
    bases: dict[Expr, Expr] = defaultdict(lambda: S.One)
    rest = S.One
    for base, exponent, _ in Powers.of(product, context):
        if exponent.is_Integer or base == E or sign_of(base, context) != 1:
            rest *= base**exponent
        else:
            side = -1 if exponent.could_extract_minus_sign() else 1
            bases[side * exponent] *= base**side
    return rest * Mul(*(in_factors(base, context) ** exponent for exponent, base in bases.items()))
