"""Solves an equation between matrices for one of its names, so that a later row can be tried at its solution."""

from contextlib import suppress
from itertools import product

from sympy import Expr, S

from derivations.algebra.linear import linear_equation
from derivations.errors import OutOfReachError
from derivations.terms.binding import depends, substitute
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Inverse, Matrix, Transpose, shape_of
from derivations.terms.products import dot, inverted, transposed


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
    """Σ⁻¹ S Σ⁻¹ - N Σ⁻¹ is linear in Σ once Σ multiplies it on both sides, and KA + KB is solved by its transpose."""
    multipliers = [S.One, unknown] if residual.has(Inverse) and unknown.shape[0] == unknown.shape[1] else [S.One]
    for before, after, zero in product(multipliers, multipliers, (residual, transposed(residual))):
        with suppress(OutOfReachError):
            return linear_equation(dot(before, zero, after), unknown).solution
    return None
