"""The order in which a textbook writes factors and terms. Nothing here affects a value."""

from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import Any

from sympy import Add, Basic, E, Expr, Indexed, Limit, Mul, S, Sum, binomial, default_sort_key, log, loggamma
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from derivations.terms.binding import RANGED, depends, free_variables
from derivations.terms.matrices import Dot, Inverse, Matrix, Norm, ShapeError, Trace, Transpose, is_number
from derivations.terms.nodes import Indicator, Partial, SimplexIntegral, Term
from derivations.terms.symbols import GREEK, Name, name_of
from derivations.terms.written import Bracket, Terms

Focus = tuple[Expr, ...]
Key = tuple[Any, ...]

BIG_OPERATORS = (*RANGED, SimplexIntegral, Limit)
_CUSTOMARY_UNKNOWNS = frozenset({"theta", "lambda", "mu", "phi", "rho", "p"})


class Kind(IntEnum):
    """The kinds of factor, from left to right."""

    NUMBER = 0
    BINOMIAL = 1
    NAME = 2
    BRACKET = 3
    CALL = 4
    ROOT = 5
    FORM = 6  # a number made of matrices: xᵀAx, tr(A) or ‖x‖²
    EXPONENTIAL = 7
    INDICATOR = 8
    LOGARITHM = 9
    OPERATOR = 10
    MATRIX = 11


_KINDS_BY_HEAD: dict[tuple[type, ...], Kind] = {
    (*BIG_OPERATORS, Partial): Kind.OPERATOR,
    (log, loggamma, TrigonometricFunction): Kind.LOGARITHM,
    (Indicator,): Kind.INDICATOR,
    (binomial,): Kind.BINOMIAL,
}


def is_matrix(expr: Basic) -> bool:
    """Whether it is a vector or a matrix. A formula whose shapes do not fit must still be printed."""
    try:
        return not is_number(expr)
    except ShapeError:
        return True


def kind_of(factor: Expr) -> Kind:
    base, exponent = as_power(factor)
    if is_matrix(factor):
        return Kind.MATRIX
    if isinstance(base, Dot | Trace | Norm):
        return Kind.FORM
    if base is E:
        return Kind.EXPONENTIAL
    if exponent in (S.Half, -S.Half) and not base.is_Number:
        return Kind.ROOT
    for heads, kind in _KINDS_BY_HEAD.items():
        if isinstance(base, heads):
            return kind
    if not free_variables(base) and not base.is_Function:
        return Kind.NUMBER
    if base.is_Symbol or isinstance(base, Indexed):
        return Kind.NAME
    return Kind.BRACKET if isinstance(base, Add | Mul | Terms | Bracket) else Kind.CALL


def as_power(factor: Expr) -> tuple[Expr, Expr]:
    """The base and exponent. SymPy's own method would turn a fractional base upside down."""
    if factor.is_Pow:
        return factor.base, factor.exp
    return (factor, S.One) if factor.is_Number else factor.as_base_exp()


def is_negative(term: Expr) -> bool:
    """Whether the term is written with a minus sign."""
    return sum(bool(factor.is_Number and factor < 0) for factor in Mul.make_args(term)) % 2 == 1


def ordered_factors(factors: Iterable[Expr], focus: Focus) -> list[Expr]:
    factors = list(factors)
    # An unknown that multiplies a datum is its coefficient, and leads like a constant: b t_n.
    if any(_is_datum(factor) and not depends(factor, *focus) for factor in factors):
        focus = tuple(variable for variable in focus if variable not in factors)
    return sorted(factors, key=lambda factor: _factor_key(factor, focus))


def ordered_terms(terms: Iterable[Expr], focus: Focus) -> list[Expr]:
    """The terms in order, but for their signs: the caller brings a positive one to the front."""
    ordered = sorted(terms, key=lambda term: _term_key(term, focus))
    if len(ordered) == 2 and ((ordered[1] is S.One and _follows_one(ordered[0], focus)) or _seems_inside(*ordered)):
        ordered.reverse()
    return ordered


def reads_backwards(difference: Expr) -> bool:
    """Whether a book would turn this difference round, given the choice: μ - x_n for x_n - μ."""

    def claim_to_lead(term: Expr) -> Key:
        is_latin = any(Name.of(name_of(variable)).stem not in GREEK for variable in free_variables(term))
        return _is_datum(term) or _is_datum(-term), is_latin, not is_negative(term)

    return is_negative(max(Add.make_args(difference), key=claim_to_lead))


def _is_datum(factor: Expr) -> bool:
    base, _ = as_power(factor)
    is_indexed = isinstance(base.label if isinstance(base, Matrix) else base, Indexed)
    return is_indexed and name_of(base).islower() and Name.of(name_of(base)).stem not in GREEK


def _seems_inside(first: Expr, second: Expr) -> bool:
    """In Σ x_n + b, a reader may take b for part of each term."""
    is_open = any(isinstance(factor, Sum) for factor in Mul.make_args(first))
    return is_open and not second.has(*BIG_OPERATORS) and not (is_negative(first) or is_negative(second))


def _follows_one(term: Expr, focus: Focus) -> bool:
    """Books write 1 + θ and 1 + 4m, but count upwards as a + 1 and 2N + 1."""
    if depends(term, *focus):
        return True
    if term.is_Symbol or isinstance(term, Indexed):
        return Name.of(name_of(term)).stem in _CUSTOMARY_UNKNOWNS
    return not any(factor.is_Symbol and factor.name[0].isupper() for factor in Mul.make_args(term))


@lru_cache(maxsize=1 << 12)
def _factor_key(factor: Expr, focus: Focus) -> Key:
    kind = kind_of(factor)
    base, _ = as_power(factor)
    # Up to the exponentials, and again among the operators, the focus counts for more than the kind.
    tier = 0 if kind < Kind.EXPONENTIAL else min(kind, Kind.LOGARITHM)
    in_focus = depends(factor, *focus)
    is_last = kind is Kind.MATRIX
    return (
        is_last,
        tier,
        kind is Kind.FORM,
        in_focus,
        in_focus and not depends(base, *focus),
        kind,
        _shape_key(base),
        default_sort_key(factor),
    )


@lru_cache(maxsize=1 << 12)
def _term_key(term: Expr, focus: Focus) -> Key:
    factors = [factor for factor in ordered_factors(Mul.make_args(term), focus) if free_variables(factor)]
    kernel = [factor for factor in factors if depends(factor, *focus)]
    # A fraction is filed under its numerator.
    factors.sort(key=lambda factor: is_negative(as_power(factor)[1]))
    return (
        not kernel,
        not factors,
        term.has(*BIG_OPERATORS),
        _matrix_key(term, focus),
        sum(depends(term, variable) for variable in focus),
        [_monomial_key(factor) for factor in kernel],
        [_monomial_key(factor) for factor in factors],
        bool(term.is_Number),
        default_sort_key(term),
    )


def _matrix_key(term: Expr, focus: Focus) -> Key:
    """The quadratic term before the linear one, and otherwise short before long: αI + βXᵀX, and the prior first."""
    products = [factor for factor in Mul.make_args(term) if kind_of(factor) in (Kind.FORM, Kind.MATRIX)]
    matrices = [part for product in products for part in (product.args if isinstance(product, Dot) else [product])]
    is_prior = any(Name.of(name_of(name)).subscript == "0" for matrix in matrices for name in matrix.atoms(Matrix))
    return -sum(depends(matrix, *focus) for matrix in matrices), bool(matrices) and not is_prior, len(matrices)


def _monomial_key(factor: Expr) -> Key:
    """Higher powers first, so that a square expands to a² - 2ab + b²."""
    base, exponent = as_power(factor)
    return kind_of(factor) is not Kind.LOGARITHM, _shape_key(base), -exponent if exponent.is_Rational else 0


def _shape_key(base: Basic) -> Key:
    """Simple before compound, as in θ (1 - θ), and then by the names inside."""
    if isinstance(base, Term):
        return 1, -len(base.given), []  # the likelihood, then the prior
    if base.is_Symbol or isinstance(base, Indexed | Matrix):
        return 0, 0, [_name_key(base)]
    if isinstance(base, Inverse | Transpose):
        return _shape_key(base.args[0])
    size = sum(len(part.args) for part in base.atoms(Add))
    return 1, size, sorted(map(_name_key, free_variables(base)))


def _name_key(variable: Basic) -> Key:
    """Counts, then constants, then data: N_k + α_k, a + b t_n and N x̄."""
    name = Name.of(name_of(variable))
    is_count = name.stem[:1].isupper()
    is_data = isinstance(variable, Indexed) or "bar" in name.accents
    failures = is_count and name.subscript == "0"  # N_1 + N_0
    return not is_count, is_data, name.stem in GREEK, name.stem, failures, name.subscript, name.accents
