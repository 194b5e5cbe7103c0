"""Formulas with matrices, tidied, multiplied out and factored as a book would."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import product

from sympy import Add, Expr, Mul, Pow, S, Sum, Tuple, exp, gcd

from derivations.algebra.powers import one_exponential
from derivations.algebra.rational import factored, shortest
from derivations.algebra.sums import picked, total
from derivations.errors import OutOfReachError
from derivations.terms.binding import depends, peel
from derivations.terms.matrices import (
    Determinant,
    Dot,
    Inverse,
    Matrix,
    MatrixNode,
    Trace,
    Transpose,
    is_number,
)
from derivations.terms.products import determinant, dot, factors_of, inverted, trace, transposed

_MOST_PRODUCTS = 200

_TIDY = {Dot: dot, Transpose: transposed, Inverse: inverted, Trace: trace, Determinant: determinant}


@lru_cache(maxsize=1 << 12)
def tidied(expr: Expr) -> Expr:
    """A plain formula with its numbers in front, like terms joined, and constants outside its sums."""
    if isinstance(expr, Matrix) or not expr.has(MatrixNode):
        return expr
    if isinstance(expr, Sum):
        body, *limits = peel(expr)
        return summed(tidied(body), Tuple(*limits))
    if isinstance(expr, Pow) and isinstance(expr.base, Determinant):
        return determinant(tidied(expr.base.args[0]), expr.exp)
    rebuilt = _TIDY.get(type(expr), expr.func)(*map(tidied, expr.args))
    return _joined(_scaled_words(rebuilt)) if rebuilt.is_Add and not is_number(rebuilt) else rebuilt


def summed(body: Expr, limits: Tuple) -> Expr:
    """Σ_n c A x_n is c A Σ_n x_n."""
    scale, factors = factors_of(body)
    if not factors:
        return total(body, limits, split=False)
    if picked(body, limits[0]):
        return tidied(total(body, limits))
    varying = [place for place, factor in enumerate(factors) if depends(factor, limits[0])]
    if not varying:
        return dot(total(scale, limits), *factors)
    start, stop = varying[0], varying[-1] + 1
    outside = Mul(*(number for number in Mul.make_args(scale) if not depends(number, limits[0])))
    return dot(outside, *factors[:start], Sum(dot(scale / outside, *factors[start:stop]), limits), *factors[stop:])


def multiplied_out(expr: Expr, variables: Sequence[Expr]) -> Expr:
    """Without any bracket that holds a variable. In a number such as bᵀw, the variable comes first: wᵀb."""
    return Add(*_terms(expr, tuple(variables)))


def _terms(expr: Expr, variables: tuple[Expr, ...]) -> list[Expr]:
    if not depends(expr, *variables):
        return [expr]
    if expr.is_Add:
        constant = Add(*(term for term in expr.args if not depends(term, *variables)))
        return [
            constant,
            *(part for term in expr.args if depends(term, *variables) for part in _terms(term, variables)),
        ]
    if isinstance(expr, Sum):
        body, *limits = peel(expr)
        return [summed(term, Tuple(*limits)) for term in _terms(body, variables)]
    if isinstance(expr, Transpose | Trace):
        return [_TIDY[type(expr)](term) for term in _terms(expr.args[0], variables)]
    if not isinstance(expr, Mul | Dot):
        return [expr]
    choices = [_terms(factor, variables) for factor in expr.args]
    if Mul(*map(len, choices)) > _MOST_PRODUCTS:
        raise OutOfReachError("a product has too many terms to multiply out")
    return [_leading_with(dot(*factors), variables) for factors in product(*choices)]


def _leading_with(term: Expr, variables: tuple[Expr, ...]) -> Expr:
    def turned(factor: Expr) -> Expr:
        is_backwards = isinstance(factor, Dot) and is_number(factor) and not depends(factor.args[0], *variables)
        return backwards(factor) if is_backwards and depends(factor.args[-1], *variables) else factor

    return Mul(*map(turned, Mul.make_args(term)))


def backwards(number: Dot) -> Expr:
    """yᵀAᵀx for xᵀAy"""
    return dot(*map(transposed, reversed(number.args)))


def in_matrix_factors(matrix: Expr) -> Expr:
    """With what all terms share outside a bracket: (κ Λ m + N Λ x̄) / v is Λ (κ m + N x̄) / v."""
    return dot(*matrix_factors(matrix))


def matrix_factors(matrix: Expr) -> list[Expr]:
    """Those factors, with the number first. SymPy would multiply a fraction back into a bracket."""
    words = _scaled_words(tidied(matrix))
    if len(words) < 2:
        return next(([scale, *word] for word, scale in words.items()), [S.Zero])
    scale = _shared_scale(list(words.values()))
    before: list[Expr] = []
    after: list[Expr] = []
    while min(map(len, words)) > 1 and len(firsts := {word[0] for word in words}) == 1:
        before, words = [*before, *firsts], {word[1:]: c for word, c in words.items()}
    while min(map(len, words)) > 1 and len(lasts := {word[-1] for word in words}) == 1:
        after, words = [*lasts, *after], {word[:-1]: c for word, c in words.items()}
    return [
        scale,
        *before,
        _joined({word: shortest(factored(c / scale), c / scale) for word, c in words.items()}),
        *after,
    ]


def _scaled_words(matrix: Expr) -> dict[tuple[Expr, ...], Expr]:
    """Each product of matrices in a sum, with its coefficient."""
    words: dict[tuple[Expr, ...], Expr] = {}
    for scale, factors in map(factors_of, Add.make_args(matrix)):
        inner = _scaled_words(factors[0]) if len(factors) == 1 and factors[0].is_Add else {tuple(factors): S.One}
        for word, coefficient in inner.items():
            words[word] = words.get(word, S.Zero) + scale * coefficient
    return {word: shortest(c, factored(c)) for word, c in words.items() if factored(c) != 0}


def _joined(words: dict[tuple[Expr, ...], Expr]) -> Expr:
    return Add(*(dot(scale, *word) for word, scale in words.items()))


def _shared_scale(scales: Sequence[Expr]) -> Expr:
    """The number and the powers that divide them all, with a minus sign if all have one."""
    numbers, rests = zip(*(factored(scale).as_coeff_Mul(rational=True) for scale in scales), strict=True)
    powers = [set(Mul.make_args(rest)) for rest in rests]
    is_alike = len({number.q for number in numbers}) == 1
    sign = -1 if all(number < 0 for number in numbers) else 1
    return Mul(sign * (reduce(gcd, map(abs, numbers)) if is_alike else 1), *set.intersection(*powers))


def like_squares_joined(expr: Expr) -> Expr:
    """exp((ax - am)ᵀA(ax - am) + b (x - m)ᵀA(x - m)) is exp((a² + b) (x - m)ᵀA(x - m))."""

    def joined(exponent: Expr) -> Expr:
        scales: dict[Expr, Expr] = {}
        in_factors = exponent.replace(lambda part: part.is_Add and not is_number(part), in_matrix_factors)
        for term in Add.make_args(tidied(in_factors)):
            scale, rest = term.as_independent(MatrixNode, as_Add=False)
            scales[rest] = scales.get(rest, S.Zero) + scale
        return exp(Add(*(factored(scale) * rest for rest, scale in scales.items())))

    return one_exponential(tidied(expr)).replace(exp, joined)


def with_determinant_lemma(expr: Expr, variable: Expr) -> Expr:
    """|A + c uuᵀ| is |A| (1 + c uᵀA⁻¹u), wherever only the vector u holds the variable."""

    def split(matrix: Expr) -> Expr:
        rest = Add(*(term for term in Add.make_args(matrix) if not depends(term, variable)))
        scale, factors = factors_of(matrix - rest)
        if rest == 0 or len(factors) != 2 or not is_number(dot(*factors[::-1])):
            return Determinant(matrix)
        return determinant(rest) * (1 + dot(scale, factors[1], inverted(rest), factors[0]))

    return expr.replace(Determinant, split)
