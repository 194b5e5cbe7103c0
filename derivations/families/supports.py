"""Going over all the values of a support."""

from sympy import Add, Expr, Integer, Integral, Sum

from derivations.families.family import Categories
from derivations.terms.binding import substitute
from derivations.terms.domain import Domain
from derivations.terms.nodes import SimplexIntegral
from derivations.terms.written import plain

_MOST_LISTED = 12  # values of a finite support that are worth writing out


def listed_values(support: Domain) -> tuple[Expr, ...]:
    """All the values of a support that has only a few."""
    if support.integer and (width := plain(support.upper - support.lower)).is_Integer and width < _MOST_LISTED:
        return tuple(plain(support.lower) + Integer(i) for i in range(width + 1))
    return support.points


def over(body: Expr, variable: Expr, support: Domain, categories: Categories | None = None) -> Expr:
    """The integral over a support, which is a sum if the support is discrete."""
    if categories:
        return SimplexIntegral(body, variable.base, categories.size)
    if support.points:
        return Add(*(substitute(plain(body), {variable: point}) for point in support.points))
    return (Sum if support.integer else Integral)(body, (variable, plain(support.lower), plain(support.upper)))
