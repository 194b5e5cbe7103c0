"""An expression as a combination of functions of some variables, with coefficients that are free of them."""

from collections.abc import Iterable, Sequence
from functools import reduce

from sympy import Add, E, Expr, Mul, S, Sum, Tuple, exp, log, sift

from derivations.algebra.matrices import multiplied_out
from derivations.algebra.powers import Powers
from derivations.algebra.signs import sign_of
from derivations.algebra.sums import leads_with_minus, total
from derivations.errors import OutOfReachError
from derivations.terms.binding import depends, peel
from derivations.terms.context import Context
from derivations.terms.matrices import Dot, Trace

Combination = dict[Expr, Expr]

_HIGHEST_POWER = 4
_MOST_PRODUCTS = 400


def collect(expr: Expr, variables: Sequence[Expr], context: Context) -> Combination:
    """Σ (x_n - μ)² in μ is {μ²: N, μ: -2 Σ x_n, 1: Σ x_n²}. Only what holds a variable is multiplied out."""
    if not depends(expr, *variables):
        return combined([(S.One, expr)])
    if expr.is_Add:
        return combined(pair for term in expr.args for pair in collect(term, variables, context).items())
    if expr.is_Mul:
        return reduce(_product, (collect(factor, variables, context) for factor in expr.args))
    if isinstance(expr, Sum):
        body, *limits = peel(expr)
        terms = collect(body, variables, context).items()
        return combined(_summed(function, coefficient, Tuple(*limits), variables) for function, coefficient in terms)
    return _of_function(expr, variables, context)


def _of_function(expr: Expr, variables: Sequence[Expr], context: Context) -> Combination:
    if isinstance(expr, Dot | Trace):
        return combined(
            _separated(Mul.make_args(term), variables) for term in Add.make_args(multiplied_out(expr, variables))
        )
    if isinstance(expr, log):
        split = Powers.of(expr.args[0], context)
        if split.log != expr and all(sign_of(base, context) == 1 for base, _, _ in split):
            return collect(split.log, variables, context)
    base, exponent = expr.as_base_exp()
    if isinstance(base, Add | Sum) and exponent.is_Integer and 1 < exponent <= _HIGHEST_POWER:
        return reduce(_product, [collect(base, variables, context)] * int(exponent))
    if base == E:
        return dict([_separated([exp(term) for term in Add.make_args(exponent)], variables)])
    return dict([_separated([expr] if base.is_Add else Mul.make_args(Powers.of(expr, context).expr), variables)])


def combined(pairs: Iterable[tuple[Expr, Expr]]) -> Combination:
    result: Combination = {}
    for function, coefficient in pairs:
        result[function] = result.get(function, 0) + coefficient
    return {function: coefficient for function, coefficient in result.items() if coefficient != 0}


def assembled(combination: Combination, context: Context) -> Expr:
    """The expression again, with a minus sign outside its bracket: -(b + N)θ."""
    terms = []
    for function, coefficient in combination.items():
        sign = sign_of(coefficient, context) if coefficient.is_Add else 1
        negative = sign == -1 or (sign is None and leads_with_minus(coefficient))
        terms.append(Mul(-1, -coefficient, function) if negative else coefficient * function)
    return Add(*terms)


def _product(left: Combination, right: Combination) -> Combination:
    if len(left) * len(right) > _MOST_PRODUCTS:
        raise OutOfReachError("a product has too many terms to multiply out")
    return combined((f * g, a * b) for f, a in left.items() for g, b in right.items())


def _summed(function: Expr, coefficient: Expr, limits: Tuple, variables: Sequence[Expr]) -> tuple[Expr, Expr]:
    if not depends(function, limits[0]):
        return function, total(coefficient, limits)
    return _separated(Mul.make_args(total(coefficient * function, limits, split=False)), variables)


def _separated(factors: Sequence[Expr], variables: Sequence[Expr]) -> tuple[Expr, Expr]:
    """The product of the factors that hold a variable, and that of the others."""
    varying, constant = sift(factors, lambda factor: depends(factor, *variables), binary=True)
    return Mul(*varying), Mul(*constant)
