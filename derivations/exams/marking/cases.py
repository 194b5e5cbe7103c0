"""Formulas by cases, such as max(0, x̄): data that reach every case."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace
from sympy import Abs, Expr, Indexed, Max, Min, Piecewise, Rational, S, Tuple, ceiling, floor, sign

from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Indicator
from derivations.terms.written import plain

_SWITCHES = (Max, Min, Abs, sign, Piecewise, Indicator)
_FAR = 1000  # times the largest number in a formula


def contexts_by_case(context: Context, *formulas: Expr) -> Iterator[Context]:
    """Contexts that hold the data between the numbers at which a formula may change its case, and far beyond them.

    Data that are drawn freely lie near 0, and would never tell max(100, x̄) from 100.
    """
    switches = Tuple(*Tuple(*map(plain, formulas)).atoms(*_SWITCHES))
    if not switches:
        return
    sizes = {abs(number) for number in switches.atoms(Rational)} - {S.Zero} | {S.One}
    sizes |= {_FAR * max(sizes), 2 * _FAR * max(sizes)}
    cuts = sorted({S.Zero, *(side * size**power for size in sizes for side in (-1, 1) for power in (-1, 1))})
    data = Tuple(*formulas, *context.definitions.values()).atoms(Indexed)
    for head, domain in context.domains.items():
        if isinstance(head, Indexed) and any(entry.base == head.base for entry in data) and not context.head_of(head):
            parts = (_between(domain, *ends) for ends in pairwise(cuts))
            yield from (context.within({head: part}) for part in dict.fromkeys(parts) if part)


def _between(domain: Domain, lower: Expr, upper: Expr) -> Domain | None:
    if domain.points or not (domain.lower.is_number and domain.upper.is_number):
        return None
    lower, upper = max(lower, domain.lower), min(upper, domain.upper)
    if domain.integer:
        lower, upper = ceiling(lower), floor(upper)
    return replace(domain, lower=lower, upper=upper) if lower < upper or (domain.integer and lower == upper) else None
