"""Antiderivatives that can be read off: u′uᵏ, u′eᵘ, xⁿeᵏˣ, the arctangent and the error function, and sums of these."""

from collections.abc import Iterator

from sympy import Add, E, Expr, S, Symbol, atan, erf, exp, ff, log, sqrt

from derivations.algebra.collecting import collect
from derivations.algebra.powers import Powers, in_factors, neat
from derivations.algebra.signs import sign_of
from derivations.calculus.forms import multiplied_out, tidy
from derivations.families.kernel import Kernel, simplified
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.derivative import derivative

_HIGHEST_POWER = 4


def antiderivative(body: Expr, x: Symbol, context: Context) -> Expr | None:
    """For x in its domain."""
    if not depends(body, x):
        return body * x
    for guess in _guesses(body, x, context):
        ratio = simplified(
            in_factors(simplified(body / neat(derivative(guess, x), context), context), context), context
        )
        if not depends(ratio, x):
            return simplified(ratio * guess, context)
    if (by_parts := _by_parts(body, x, context)) is not None:
        return by_parts
    terms = multiplied_out(body, x, context)
    parts = [antiderivative(term, x, context) for term in terms] if len(terms) > 1 else [None]
    return None if None in parts else Add(*parts)


def _by_parts(body: Expr, x: Symbol, context: Context) -> Expr | None:
    """Of c xⁿ exp(kx)."""
    kernel = Kernel.of(body, [x], context)
    n, k = kernel.terms.get(log(x), S.Zero), kernel.terms.get(x)
    if k is None or len(kernel.terms) != 2 or not (n.is_Integer and 0 < n <= _HIGHEST_POWER):
        return None
    return (
        kernel.constant * exp(k * x) * Add(*((-1) ** j * ff(n, j) * x ** (n - j) / k ** (j + 1) for j in range(n + 1)))
    )


def _guesses(body: Expr, x: Symbol, context: Context) -> Iterator[Expr]:
    for base, exponent, _ in Powers.of(body, context):
        if base == E and depends(exponent, x):
            yield exp(exponent)
            if square := _as_square(-exponent, x, context):
                yield erf(square[0])
        elif depends(base, x) and not depends(exponent, x):
            if exponent == -1 and (square := _as_square(base, x, context)) and sign_of(square[1], context) == 1:
                yield atan(simplified(square[0] / sqrt(square[1]), context))
            if exponent == -1 and (side := sign_of(base, context)):
                yield log(side * base)
            elif sign_of(exponent + 1, context):
                yield base ** (exponent + 1)


def _as_square(expr: Expr, x: Symbol, context: Context) -> tuple[Expr, Expr] | None:
    """The l and the constant c with which the expression is l² + c, where l is a line in x or in a function of x."""
    terms = collect(expr, [x], context)
    squares = [function.base for function in terms if function.is_Pow and function.exp == 2]
    if len(squares) != 1 or not terms.keys() <= {S.One, squares[0], squares[0] ** 2}:
        return None
    u, leading = squares[0], terms[squares[0] ** 2]
    if sign_of(leading, context) != 1:
        return None
    centre = neat(-terms.get(u, 0) / (2 * leading), context)
    least = neat((terms.get(S.One, 0) - leading * centre**2).expand(), context)
    return (u - centre) * tidy(sqrt(leading), context), least
