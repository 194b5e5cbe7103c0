"""Equations that are linear in a matrix, and numbers that are quadratic in a vector or linear in a covariance."""

from msgspec import Struct
from sympy import Add, Expr, S

from derivations.algebra.matrices import in_matrix_factors, matrix_factors, multiplied_out, tidied
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Dot, Identity, Inverse, Matrix, Transpose, shape_of
from derivations.terms.products import dot, factors_of, inner_product, inverted, is_definite
from derivations.terms.symbols import vector
from derivations.terms.written import Terms


class LinearEquation(Struct, frozen=True):
    """before · carrier · after = right, where the carrier is the unknown, its transpose or its inverse."""

    before: Expr
    carrier: Expr
    after: Expr
    right: Expr

    @property
    def left(self) -> Expr:
        return dot(self.before, self.carrier, self.after)

    @property
    def solution(self) -> Expr:
        """It holds if ``before`` and ``after`` have inverses."""
        value = dot(inverted(self.before), self.right, inverted(self.after))
        return tidied(value if isinstance(self.carrier, Matrix) else self.carrier.func(value))


def linear_equation(zero: Expr, unknown: Matrix) -> LinearEquation:
    """The equation zero = 0, with the unknown on the left. Raises ``OutOfReachError`` if it is not linear."""
    terms = Add.make_args(multiplied_out(zero, [unknown]))
    parts = [_around(term, unknown) for term in terms if depends(term, unknown)]
    right = -Add(*(term for term in terms if not depends(term, unknown)))
    if len({(carrier, after) for _, carrier, after in parts}) != 1:
        raise OutOfReachError(words("linear.unsolved", unknown=text(unknown)))
    before = in_matrix_factors(Add(*(before for before, _, _ in parts)))
    return LinearEquation(before, *parts[0][1:], in_matrix_factors(right))


def simplest_equation(zero: Expr, unknown: Matrix) -> LinearEquation:
    """The same, without the numbers and the definite matrices that stand as factors of the whole."""
    scale, *factors = matrix_factors(zero)
    for end in (0, -1):
        while factors and not depends(factors[end], unknown) and is_definite(factors[end], lambda _: True):
            factors.pop(end)
    rest = dot(scale if depends(scale, unknown) else S.One, *factors)
    equation = linear_equation(rest, unknown)
    return linear_equation(-rest, unknown) if equation.before.could_extract_minus_sign() else equation


def _around(term: Expr, unknown: Matrix) -> tuple[Expr, Expr, Expr]:
    scale, factors = factors_of(term)
    places = [place for place, factor in enumerate(factors) if depends(factor, unknown)]
    carriers = [unknown, Transpose(unknown), *([Inverse(unknown)] if unknown.structure.is_definite else [])]
    if depends(scale, unknown) or len(places) != 1 or factors[places[0]] not in carriers:
        raise OutOfReachError(words("linear.unsolved", unknown=text(unknown)))
    (place,), rows = places, shape_of(term)[0]
    after = dot(*factors[place + 1 :])
    return dot(scale, Identity(rows), *factors[:place]), factors[place], after


def natural_parameters(number: Expr, variable: Matrix) -> dict[Expr, Expr]:
    """The matrix that each statistic is paired with, apart from a constant: {w wᵀ: A, w: b} for wᵀAw + wᵀb.

    The statistics of a definite matrix are itself and its inverse. Raises ``OutOfReachError`` if there are others.
    """
    if variable.structure.is_definite:
        inverse = variable.named(vector("#inverse"))
        number = substitute(number, {Inverse(variable): inverse})
        found = {variable: gradient(number, variable), Inverse(variable): gradient(number, inverse)}
    else:
        inverse, slope = variable, gradient(number, variable)
        curvature = gradient(slope, Transpose(variable)) if slope != 0 else S.Zero
        at_zero = Add(
            *(term for term in Add.make_args(multiplied_out(slope, [variable])) if not depends(term, variable))
        )
        found = {Dot(variable, Transpose(variable)): curvature / 2, variable: at_zero}
    if any(depends(matrix, variable, inverse) for matrix in found.values()):
        raise OutOfReachError(words("linear.not_quadratic", variable=text(variable)))
    return {statistic: in_matrix_factors(matrix) for statistic, matrix in found.items() if tidied(matrix) != 0}


def paired(parameters: dict[Expr, Expr]) -> Expr:
    """The number that has these natural parameters, with the quadratic term first."""
    terms = []
    for statistic, matrix in parameters.items():
        scale, *factors = matrix_factors(matrix)
        if isinstance(statistic, Dot):
            terms.append(scale * dot(statistic.args[1], *factors, statistic.args[0]))
        else:
            pair = (statistic, dot(*factors)) if shape_of(statistic)[1] == 1 else (dot(*factors), statistic)
            terms.append(scale * inner_product(*pair))
    return Terms(*terms) if len(terms) > 1 else terms[0]
