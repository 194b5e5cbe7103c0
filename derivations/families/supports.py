"""Going over all the values of a support."""

from collections.abc import Callable

from msgspec import Struct
from sympy import Add, Expr, Integer, Integral, Mul, Product, Sum, Symbol, Tuple

from derivations.terms.binding import substitute
from derivations.terms.domain import Domain
from derivations.terms.nodes import SimplexIntegral
from derivations.terms.written import plain

_MOST_LISTED = 12  # values of a finite support that are worth writing out


class Categories(Struct, frozen=True):
    """The range k = 1..K. A vector over it is its k-th entry, such as θ_k, or a ``Tuple`` of all its entries."""

    index: Symbol
    size: Expr

    @property
    def range(self) -> Tuple:
        return Tuple(self.index, 1, self.size)

    def sum(self, term: Callable[..., Expr], *vectors: Expr) -> Expr:
        return self._fold(Sum, Add, term, vectors)

    def product(self, factor: Callable[..., Expr], *vectors: Expr) -> Expr:
        return self._fold(Product, Mul, factor, vectors)

    def _fold(self, ranged: type, listed: type, body: Callable[..., Expr], vectors: tuple[Expr, ...]) -> Expr:
        if not any(isinstance(entries, Tuple) for entries in vectors):
            return ranged(body(*vectors), self.range)
        return listed(*(body(*(self.entry(v, k) for v in vectors)) for k in range(1, int(self.size) + 1)))

    def entry(self, entries: Expr, k: int) -> Expr:
        return entries[k - 1] if isinstance(entries, Tuple) else substitute(entries, {self.index: Integer(k)})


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
