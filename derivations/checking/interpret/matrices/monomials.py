"""A formula multiplied out into products of matrices, so that a factor can be found, moved or replaced."""

from collections.abc import Callable, Iterable
from functools import reduce

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Basic, Expr, Mul, Pow, S, Sum, Symbol, Tuple

from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.binding import peel, substitute
from derivations.terms.matrices import Dot, Norm, Trace, Transpose, is_number
from derivations.terms.products import dot, inner_product, trace, transposed

_MOST_TERMS = 200
_HIGHEST_POWER = 4


class Monomial(Struct, frozen=True):
    """The sum over ``ranges`` of scale × the trace of each of ``loops`` × the product of ``factors``.

    A number such as xᵀAx is a loop too, since it is its own trace.
    """

    scale: Expr = S.One
    factors: tuple[Expr, ...] = ()
    loops: tuple[tuple[Expr, ...], ...] = ()
    ranges: tuple[Tuple, ...] = ()

    def __mul__(self, other: "Monomial") -> "Monomial":
        for index in (limits[0] for limits in other.ranges):
            # The same sum may be a factor twice, as in x̄ x̄ᵀ.
            if any(limits[0] == index for limits in self.ranges):
                return self * other._reindexed(index, Symbol(f"{index}#"))
        factors = self.factors + other.factors
        product = Monomial(self.scale * other.scale, factors, self.loops + other.loops, self.ranges + other.ranges)
        return product.closed if factors and is_number(Dot(*factors)) else product

    @property
    def closed(self) -> "Monomial":
        """Its trace."""
        return replace(self, factors=(), loops=(*self.loops, self.factors)) if self.factors else self

    @property
    def flipped(self) -> "Monomial":
        return replace(self, factors=backwards(self.factors))

    @property
    def expr(self) -> Expr:
        return self.summed(dot(self.scale, *(trace(dot(*loop)) for loop in self.loops), *self.factors))

    def summed(self, body: Expr) -> Expr:
        return reduce(Sum, self.ranges, body) if body != 0 else body

    def _reindexed(self, old: Symbol, new: Symbol) -> "Monomial":
        while any(limits[0] == new for limits in self.ranges):
            new = Symbol(f"{new}#")

        def each(parts: Iterable[Basic]) -> tuple[Expr, ...]:
            return tuple(substitute(part, {old: new}) for part in parts)

        return Monomial(each([self.scale])[0], each(self.factors), tuple(map(each, self.loops)), each(self.ranges))


def backwards(factors: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """The factors of the transpose."""
    return tuple(map(transposed, reversed(factors)))


def monomials(expr: Expr, is_wanted: Callable[[Expr], bool]) -> list[Monomial]:
    """The terms of a plain expression. A part that is not wanted, or cannot be multiplied out, stays whole."""
    match expr if is_wanted(expr) else None:
        case Add():
            return [term for part in expr.args for term in monomials(part, is_wanted)]
        case Mul() | Dot():
            return _of_product(expr.args, is_wanted)
        case Transpose():
            return [term.flipped for term in monomials(expr.args[0], is_wanted)]
        case Trace():
            return [term.closed for term in monomials(expr.args[0], is_wanted)]
        case Pow(base=Norm(args=(matrix,)), exp=2):
            return monomials(inner_product(matrix, matrix), is_wanted)
        case Pow(exp=times) if times.is_Integer and 1 < times <= _HIGHEST_POWER:
            return _of_product([expr.base] * int(times), is_wanted)
        case Sum():
            return _of_sum(expr, is_wanted)
    return [Monomial(expr) if is_number(expr) else Monomial(factors=(expr,))]


def _of_product(parts: Iterable[Expr], is_wanted: Callable[[Expr], bool]) -> list[Monomial]:
    terms = [Monomial()]
    for part in parts:
        terms = [left * right for right in monomials(part, is_wanted) for left in terms]
        if len(terms) > _MOST_TERMS:
            raise OutOfReachError(words("step.too_long"))
    return terms


def _of_sum(total: Sum, is_wanted: Callable[[Expr], bool]) -> list[Monomial]:
    """The index is marked, so that no factor from outside the sum is caught by it."""
    body, index, *ends = peel(total)
    marked = Symbol(f"{index}#{len(body.atoms(Sum))}")  # any sum inside has fewer sums in it
    terms = monomials(substitute(body, {index: marked}), is_wanted)
    return [replace(term, ranges=(*term.ranges, Tuple(marked, *ends))) for term in terms]
