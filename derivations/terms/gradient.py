"""Derivatives of formulas with matrices. The gradient of f by X is the matrix G with df = tr(Gᵀ dX)."""

from collections.abc import Iterator
from functools import lru_cache

from sympy import Add, Eq, Expr, Indexed, Mul, Pow, S, Sum, Symbol, Tuple

from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.derivative import derivative, slope
from derivations.terms.matrices import (
    Determinant,
    Dot,
    Identity,
    Inverse,
    Matrix,
    MatrixNode,
    Norm,
    Structure,
    Trace,
    Transpose,
    is_number,
    shape_of,
)
from derivations.terms.nodes import Indicator
from derivations.terms.products import dot, factors_of, inner_product, inverted, is_symmetric, transposed
from derivations.terms.symbols import fresh, name_of


@lru_cache(maxsize=1 << 10)
def gradient(expr: Expr, variable: Expr) -> Expr:
    """The value of ``Partial(expr, variable)``, for a plain expression. Raises ``OutOfReachError`` if no rule applies.

    A symmetric matrix moves only in symmetric directions, and so has a symmetric gradient.
    """
    if not (expr.has(MatrixNode) or variable.has(MatrixNode)):
        return derivative(expr, variable)
    if not is_number(expr):
        return _of_vector(expr, variable)
    match variable:
        case Pow():
            return gradient(expr, variable.base) * variable.base ** (1 - variable.exp) / variable.exp
        case Transpose():
            return transposed(gradient(expr, variable.args[0]))
        case Inverse():
            (matrix,) = variable.args
            return -dot(transposed(matrix), gradient(expr, matrix), transposed(matrix))
        case Symbol() | Indexed() | Matrix(structure=Structure.GENERAL):
            return _pulled_back(S.One, expr, variable)
        case Matrix(structure=Structure.SYMMETRIC | Structure.DEFINITE):
            terms = Add.make_args(_pulled_back(S.One, expr, variable))
            return Add(*(term if is_symmetric(term) else (term + transposed(term)) / 2 for term in terms))
    raise OutOfReachError(words("terms.no_variable", variable=variable))


def _pulled_back(weight: Expr, expr: Expr, variable: Expr) -> Expr:
    """The gradient of tr(weightᵀ expr), with the weight held fixed."""
    if not depends(expr, variable):
        return S.Zero
    if isinstance(expr, Matrix) and isinstance(variable, Matrix):
        return weight * _same_entry(expr, variable)
    if not (expr.has(MatrixNode) or isinstance(variable, Matrix)):
        return weight * derivative(expr, variable)
    if isinstance(expr, Sum):
        body, limits = _apart_from(expr, weight, variable)
        return Sum(inside, limits) if (inside := _pulled_back(weight, body, variable)) != 0 else S.Zero
    return Add(*(_pulled_back(own, part, variable) for own, part in _weighted_parts(weight, expr, variable)))


def _same_entry(first: Matrix, second: Matrix) -> Expr:
    """1 if μ_l is μ_k, and otherwise 0."""
    return Mul(*(Indicator(Eq(ours, theirs)) for ours, theirs in zip(first.indices, second.indices, strict=True)))


def _weighted_parts(weight: Expr, expr: Expr, variable: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The chain rule: each argument that varies, with the gradient of tr(weightᵀ expr) by that argument."""
    for place, part in enumerate(expr.args):
        if depends(part, variable):
            yield _weight_of(place, weight, expr), part


def _weight_of(place: int, weight: Expr, expr: Expr) -> Expr:
    part, before, after = expr.args[place], expr.args[:place], expr.args[place + 1 :]
    match expr:
        case Mul() | Dot() if is_number(part):
            return inner_product(weight, dot(*before, *after))
        case Mul() | Dot():
            return dot(*map(transposed, before[::-1]), weight, *map(transposed, after[::-1]))
        case Transpose():
            return transposed(weight)
        case Inverse():
            return -dot(transposed(expr), weight, transposed(expr))
        case Trace():
            return weight if is_number(part) else weight * Identity(shape_of(part)[0])
        case Determinant():
            return weight * expr * transposed(inverted(part))
        case Norm():
            return weight * part / expr
    return Mul(weight, *slope(expr, place))


def _of_vector(expr: Expr, variable: Expr) -> Expr:
    if 1 not in shape_of(expr) or 1 not in shape_of(variable):
        raise OutOfReachError(words("terms.no_derivative", formula=expr))
    column = expr if shape_of(expr)[1] == 1 else transposed(expr)
    if is_number(variable):
        return _jacobian(column, variable) if column is expr else transposed(_jacobian(column, variable))
    if isinstance(variable, Transpose) and shape_of(variable)[0] == 1:
        return _jacobian(column, variable.args[0])
    return transposed(_jacobian(column, variable))


def _jacobian(vector: Expr, variable: Expr) -> Expr:
    """A row for each entry of the vector, and a column for each entry of the variable."""
    if not isinstance(variable, Symbol | Matrix) or shape_of(variable)[1] != 1:
        raise OutOfReachError(words("terms.no_variable", variable=variable))
    if not depends(vector, variable):
        return S.Zero
    if isinstance(vector, Matrix) and isinstance(variable, Matrix):
        return _same_entry(vector, variable) * Identity(variable.shape[0])
    if isinstance(vector, Add):
        return Add(*(_jacobian(term, variable) for term in vector.args))
    if isinstance(vector, Sum):
        body, limits = _apart_from(vector, variable)
        return Sum(inside, limits) if (inside := _jacobian(body, variable)) != 0 else S.Zero
    scale, (*before, last) = factors_of(vector)
    if last == vector or depends(Tuple(*before), variable):
        raise OutOfReachError(words("terms.no_derivative", formula=vector))
    through_scale = dot(*before, last, transposed(gradient(scale, variable)))
    return through_scale + dot(scale, *before, _jacobian(last, variable))


def _apart_from(total: Sum, *others: Expr) -> tuple[Expr, Tuple]:
    """The body and the limits of a sum, with an index that the others do not use."""
    body, index, first, last = peel(total)
    if depends(Tuple(first, last), others[-1]):
        raise OutOfReachError(words("terms.counts_terms", variable=others[-1], formula=total))
    if depends(Tuple(*others), index):
        renamed = fresh(set(map(name_of, Tuple(total, *others).atoms(Symbol))), "l", "j", "i")
        body, index = substitute(body, {index: renamed}), renamed
    return body, Tuple(index, first, last)
