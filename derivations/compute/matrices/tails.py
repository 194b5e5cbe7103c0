"""Formulas in a form whose tails floats can follow."""

from functools import lru_cache

from sympy import Basic, Expr, Mul, Pow, exp, together


@lru_cache(maxsize=1 << 8)
def without_cancellation(expr: Expr) -> Expr:
    """1 - 1/(1 + eˣ) as eˣ/(1 + eˣ), which floats do not round to 0."""
    return expr.replace(_is_complement, together)


def _is_complement(expr: Basic) -> bool:
    if not (expr.is_Add and len(expr.args) == 2 and expr.args[0].is_Number):
        return False
    return any(isinstance(part, Pow) and part.exp == -1 and part.has(exp) for part in Mul.make_args(expr.args[1]))
