"""Logarithms of products as sums, so that no density, gamma function or determinant is ever held as a float."""

from collections import defaultdict
from collections.abc import Sequence

from sympy import Add, Expr, Mul, Pow, Product, S, Sum, beta, binomial, exp, factorial, gamma, log, loggamma

from derivations.terms.matrices import Determinant, MultivariateGamma
from derivations.terms.written import Node

GAMMAS = (gamma, factorial, beta, binomial, MultivariateGamma)


class LogOfSum(Node):
    """``LogOfSum(Sum(f, limits))`` is log Σ exp f, and ``LogOfSum(f, g)`` is log(exp f + exp g)."""


class Log(Node):
    """A logarithm that is not taken apart any further."""


def logarithm(expr: Expr) -> Expr:
    """Factors that could be negative stay together under one logarithm."""
    terms: list[Expr] = []
    bases: dict[Expr, Expr] = defaultdict(lambda: S.One)  # by their exponent
    for factor in Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        if isinstance(factor, exp):
            terms.append(factor.args[0])
        elif is_extreme(base):
            terms.append(exponent * _of_extreme(base))
        elif factor.is_number or exponent.is_Integer:
            bases[S.NaN if factor.is_number else S.One] *= factor
        else:
            bases[exponent] *= base
    constant = bases.pop(S.NaN, S.One)
    if -S.Half in bases and constant.is_positive:  # SymPy has taken √(2πv) apart
        bases[-S.Half] /= constant**2
    else:
        bases[S.One] *= constant
    return Add(*terms, *(exponent * Log(base) for exponent, base in bases.items() if base != 1))


def is_extreme(expr: Expr) -> bool:
    """Whether it may well lie beyond the range of floats while its logarithm does not."""
    if isinstance(expr, Add | Mul):
        is_signed = expr.is_Add and any(term.could_extract_minus_sign() for term in expr.args)
        return not is_signed and (all if expr.is_Add else any)(map(is_extreme, expr.args))
    if isinstance(expr, Sum):
        return is_extreme(expr.function) and not expr.function.could_extract_minus_sign()
    if isinstance(expr, Pow):
        return not expr.exp.is_number or is_extreme(expr.base)
    return isinstance(expr, (exp, Product, Determinant, *GAMMAS))


def beyond_floats(factors: Sequence[Expr]) -> Expr:
    """The part of a product that has to be found by its logarithm: gamma functions, or a ratio of densities."""
    extreme = [factor for factor in factors if is_extreme(factor)]
    powers = [factor.as_base_exp() for factor in extreme]
    is_needed = any(isinstance(base, GAMMAS) or (isinstance(base, Sum | Add) and power == -1) for base, power in powers)
    return Mul(*extreme) if is_needed else S.One


def may_be_infinite(expr: Expr) -> bool:
    """Whether it is a logarithm of what could be 0, or a sum with a multiple of one."""
    if isinstance(expr, Add):
        return any(may_be_infinite(factor) for term in expr.args for factor in Mul.make_args(term))
    return isinstance(expr, Log) and not (expr.args[0].is_number or expr.args[0].has(S.Pi, Determinant, *GAMMAS))


def _of_extreme(base: Expr) -> Expr:
    if isinstance(base, Product):
        return Sum(logarithm(base.function), *base.limits)
    if isinstance(base, Sum):
        return LogOfSum(Sum(logarithm(base.function), *base.limits))
    if isinstance(base, Add):
        return LogOfSum(*map(logarithm, base.args))
    if isinstance(base, gamma | factorial):
        return loggamma(base.args[0] + int(isinstance(base, factorial)), evaluate=False)
    if isinstance(base, binomial):
        n, k = base.args
        return logarithm(factorial(n, evaluate=False) / factorial(k, evaluate=False) / factorial(n - k, evaluate=False))
    return logarithm(base) if isinstance(base, Mul | Pow | exp) else Log(base)


def with_logarithms_apart(expr: Expr) -> Expr:
    if not expr.has(log):
        return expr
    parts = [with_logarithms_apart(part) for part in expr.args]
    return logarithm(parts[0]) if isinstance(expr, log) else expr.func(*parts)
