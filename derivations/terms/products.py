"""Products, transposes and inverses of plain expressions, without what a book would not write: I A, (Aᵀ)ᵀ or (2A)⁻¹."""

from collections.abc import Callable, Iterable

from sympy import Add, Expr, Mul, S, Sum

from derivations.terms.binding import peel
from derivations.terms.matrices import (
    NUMBER,
    Determinant,
    Diagonal,
    Dot,
    Identity,
    Inverse,
    Matrix,
    Stack,
    Trace,
    Transpose,
    is_number,
    shape_of,
)


def factors_of(product: Expr) -> tuple[Expr, list[Expr]]:
    """The number that scales a product, and its matrices in order. A 1 × 1 factor such as xᵀy is a number."""
    if is_number(product):
        return product, []
    if not isinstance(product, Mul | Dot):
        return S.One, [product]
    return _joined(product.args)


def _joined(factors: Iterable[Expr]) -> tuple[Expr, list[Expr]]:
    parts = [factors_of(factor) for factor in factors]
    return Mul(*(scale for scale, _ in parts)), [matrix for _, matrices in parts for matrix in matrices]


def dot(*factors: Expr) -> Expr:
    """The product, in this order. Numbers go to the front, and a matrix cancels against its inverse beside it."""
    scale, matrices = _joined(factors)
    if scale == 0 or not matrices:
        return scale
    rows, _ = shape_of(Dot(*matrices))
    kept: list[Expr] = []
    for matrix in matrices:
        if kept and any(isinstance(a, Inverse) and a.args[0] == b for a, b in ((kept[-1], matrix), (matrix, kept[-1]))):
            kept.pop()
        elif not isinstance(matrix, Identity):
            kept.append(matrix)
    return scale * (Dot(*kept) if len(kept) > 1 else kept[0] if kept else Identity(rows))


def transposed(matrix: Expr) -> Expr:
    """(AB)ᵀ is BᵀAᵀ, but (x - μ)ᵀ keeps its brackets."""
    scale, factors = factors_of(matrix)
    if factors != [matrix]:
        return dot(scale, *map(transposed, reversed(factors)))
    if isinstance(matrix, Transpose):
        return matrix.args[0]
    return matrix if is_symmetric(matrix) else Transpose(matrix)


def inverted(matrix: Expr) -> Expr:
    """(vA)⁻¹ is A⁻¹/v, but (AB)⁻¹ keeps its brackets."""
    scale, factors = factors_of(matrix)
    if not factors:
        return 1 / scale
    inner = dot(*factors)
    if isinstance(inner, Identity):
        return inner / scale
    return (inner.args[0] if isinstance(inner, Inverse) else Inverse(inner)) / scale


def determinant(matrix: Expr, power: Expr = S.One) -> Expr:
    """|vA| is v^D |A|, and |A⁻¹| is 1/|A|. A power that is no whole number needs v and |A| to be positive."""
    scale, factors = factors_of(matrix)
    scales = Mul(*(base ** (times * shape_of(matrix)[0] * power) for base, times in scale.as_powers_dict().items()))
    inner = dot(*factors)
    if not factors or isinstance(inner, Identity):
        return scales
    return scales * (determinant(inner.args[0], -power) if isinstance(inner, Inverse) else Determinant(inner) ** power)


def trace(matrix: Expr) -> Expr:
    """tr(vA) is v tr A, and tr I is D."""
    scale, factors = factors_of(matrix)
    if not factors:
        return scale
    inner = dot(*factors)
    return scale * (inner.args[0] if isinstance(inner, Identity) else Trace(inner))


def inner_product(first: Expr, second: Expr) -> Expr:
    """The sum of the products of their entries: xᵀy for vectors, and tr(AᵀB) for matrices."""
    return trace(dot(transposed(first), second))


def is_symmetric(matrix: Expr) -> bool:
    """Whether its form shows that: Σ, Σ⁻¹ + AᵀRA or Σ_n x_n x_nᵀ."""
    if shape_of(matrix) == NUMBER or isinstance(matrix, Identity | Diagonal):
        return True
    if isinstance(matrix, Matrix):
        return matrix.structure.is_symmetric
    if isinstance(matrix, Add):
        return all(map(is_symmetric, matrix.args))
    if isinstance(matrix, Inverse | Transpose | Sum):
        return is_symmetric(matrix.args[0])
    return isinstance(matrix, Mul | Dot) and _core(factors_of(matrix)[1], is_symmetric)


def is_definite(matrix: Expr, is_positive: Callable[[Expr], bool], strictly: bool = True) -> bool:
    """Whether its form shows it to be positive definite, or at least semidefinite, as AᵀA is.

    ``is_positive`` says whether a number is above 0.
    """
    if isinstance(matrix, Add):
        terms = matrix.args
        is_strict = not strictly or any(is_definite(term, is_positive) for term in terms)
        return is_strict and all(is_definite(term, is_positive, strictly=False) for term in terms)
    if isinstance(matrix, Sum):
        return not strictly and is_definite(peel(matrix)[0], is_positive, strictly=False)
    if isinstance(matrix, Inverse):  # a semidefinite matrix that has an inverse is definite
        return is_definite(matrix.args[0], is_positive, strictly=False)
    scale, factors = factors_of(matrix)
    if not factors:
        return is_positive(scale)
    if factors == [matrix]:
        if isinstance(matrix, Diagonal) and isinstance(entries := matrix.args[0], Stack):
            return is_positive(entries.args[0])
        return isinstance(matrix, Identity) or (isinstance(matrix, Matrix) and matrix.structure.is_definite)
    is_shown = _core(factors, lambda core: is_definite(core, is_positive, strictly))
    return is_shown and (len(factors) < 2 or not strictly) and is_positive(scale)


def is_square_form(number: Expr, is_positive: Callable[[Expr], bool]) -> bool:
    """Whether it is xᵀAx, tr A or tr(AB) for semidefinite matrices, which is never negative."""

    def is_semidefinite(matrix: Expr) -> bool:
        return is_definite(matrix, is_positive, strictly=False)

    if isinstance(number, Dot):
        scale, factors = _joined(number.args)
        return bool(factors) and _core(factors, is_semidefinite) and is_positive(scale)
    if not isinstance(number, Trace) or is_number(matrix := number.args[0]):
        return False
    return is_semidefinite(matrix) or (
        isinstance(matrix, Dot) and len(matrix.args) == 2 and all(map(is_semidefinite, matrix.args))
    )


def _core(factors: list[Expr], is_such: Callable[[Expr], bool]) -> bool:
    """Whether the product is AᵀBA, or AᵀA, for such a matrix B."""
    half = len(factors) // 2
    is_mirrored = all(transposed(factors[i]) == factors[-1 - i] for i in range(half))
    return is_mirrored and (len(factors) % 2 == 0 or is_such(factors[half]))
