"""Solves an equation between matrices for one of its names, so that a later row can be tried at its solution."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from sympy import Add, Expr, S, Tuple

from derivations.checking.interpret.matrices.monomials import Monomial, monomials
from derivations.errors import OutOfReachError
from derivations.terms.binding import depends, substitute
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Identity, Inverse, Matrix, Transpose, shape_of
from derivations.terms.products import dot, factors_of, inverted, transposed


def solution_of(residual: Expr, unknown: Matrix) -> Expr | None:
    """The value at which a plain expression is 0, if it is linear in the unknown or can be multiplied to be so."""
    with suppress(OutOfReachError):
        return _for_a_vector(residual, unknown) if unknown.shape[1] == 1 else _for_a_matrix(residual, unknown)
    return None


def _for_a_vector(residual: Expr, unknown: Matrix) -> Expr | None:
    """One step of Newton's method from 0, which is exact where the Jacobian is constant."""
    column = residual if shape_of(residual)[1] == 1 else transposed(residual)
    if shape_of(column) != unknown.shape:
        return None
    jacobian = gradient(column, Transpose(unknown))
    if jacobian == 0 or depends(jacobian, unknown):
        return None
    return -dot(inverted(jacobian), substitute(column, {unknown: S.Zero}))


def _for_a_matrix(residual: Expr, unknown: Matrix) -> Expr | None:
    """Σ⁻¹ S Σ⁻¹ - N Σ⁻¹ is linear in Σ once Σ multiplies it on both sides."""
    terms = monomials(residual, lambda part: depends(part, unknown))
    multipliers = [(), (unknown,)] if residual.has(Inverse(unknown)) else [()]
    for before, after in product(multipliers, repeat=2):
        with suppress(OutOfReachError):
            cleared = [_cancelled(replace(each, factors=(*before, *each.factors, *after))) for each in terms]
            if (solution := _isolated(cleared, unknown)) is not None:
                return solution
    return None


def _cancelled(term: Monomial) -> Monomial:
    scale, factors = factors_of(dot(term.scale, *term.factors))
    return replace(term, scale=scale, factors=tuple(factors))


def _isolated(terms: list[Monomial], unknown: Matrix) -> Expr | None:
    """U from Σ A_k U B + C = 0, or from Σ A U B_k + C = 0."""
    own = [each for each in terms if depends(each.expr, unknown)]
    rest = Add(*(each.expr for each in terms if each not in own))
    if not own or not all(unknown in each.factors for each in own):
        return None
    for left, right in _coefficients(own, unknown):
        if not depends(Tuple(left, right), unknown):
            return -dot(inverted(left), rest, inverted(right))
    return None


def _coefficients(terms: list[Monomial], unknown: Matrix) -> Iterator[tuple[Expr, Expr]]:
    """The matrices on either side of the unknown, if all the terms agree on one side. No sum may reach across it."""
    identities = [Identity(size) for size in unknown.shape]
    places = [each.factors.index(unknown) for each in terms]
    lefts = [dot(identities[0] if not i else S.One, *each.factors[:i]) for each, i in zip(terms, places, strict=True)]
    rights = [dot(identities[1], *each.factors[i + 1 :]) for each, i in zip(terms, places, strict=True)]
    indices = [limits[0] for each in terms for limits in each.ranges]

    def total(sides: list[Expr]) -> Expr:
        return Add(*(replace(each, factors=(side,)).expr for each, side in zip(terms, sides, strict=True)))

    if len(set(rights)) == 1 and not depends(rights[0], *indices):
        yield total(lefts), rights[0]
    if len(set(lefts)) == 1 and not depends(lefts[0], *indices):
        yield lefts[0], total(rights)
