"""Families of vectors and of positive definite matrices. The dimension D is that of the variate."""

from sympy import Expr, Gt, S, Sum, Symbol, Tuple, exp, gamma, log, pi, polygamma

from derivations.families.family import Family, Parameter, Rank
from derivations.terms.domain import POSITIVE, REAL
from derivations.terms.matrices import MultivariateGamma, shape_of
from derivations.terms.products import determinant, dot, inverted, trace, transposed
from derivations.terms.symbols import fresh

_MEAN = Parameter("mean", "m", REAL, rank=Rank.VECTOR)
_LOCATION = Parameter("location", "m", REAL, rank=Rank.VECTOR)
_COVARIANCE = Parameter("cov", "S", REAL, {"precision": inverted}, rank=Rank.MATRIX)
_SCALE = Parameter("scale", "S", REAL, rank=Rank.MATRIX)
_DEGREES = Parameter("df", "nu", POSITIVE)


def _size(x: Expr) -> Expr:
    return shape_of(x)[0]


def _distance(x: Expr, centre: Expr, spread: Expr) -> Expr:
    """The square of the Mahalanobis distance."""
    return dot(transposed(x - centre), inverted(spread), x - centre)


def _mean_log_determinant(df: Expr, scale: Expr) -> Expr:
    """Of a Wishart matrix."""
    size = _size(scale)
    i = fresh({symbol.name for symbol in Tuple(df, scale).atoms(Symbol)}, "i", "j")
    return Sum(polygamma(0, (df + 1 - i) / 2), (i, 1, size)) + size * log(2) + log(determinant(scale))


def _wishart_constant(df: Expr, size: Expr) -> Expr:
    return 2 ** (df * size / 2) * MultivariateGamma(df / 2, size)


MULTIVARIATE_NORMAL = Family(
    "MultivariateNormal",
    (_MEAN, _COVARIANCE),
    density=lambda x, mean, cov: (
        (2 * pi) ** (-_size(x) / 2) * determinant(cov, -S.Half) * exp(-_distance(x, mean, cov) / 2)
    ),
    support=lambda mean, cov: REAL,
    rank=Rank.VECTOR,
    means=lambda x, mean, cov: {x: mean},
)
MULTIVARIATE_T = Family(
    "MultivariateT",
    (_DEGREES, _LOCATION, _SCALE),
    density=lambda x, df, location, scale: (
        gamma((df + _size(x)) / 2)
        / (gamma(df / 2) * (pi * df) ** (_size(x) / 2))
        * determinant(scale, -S.Half)
        * (1 + _distance(x, location, scale) / df) ** (-(df + _size(x)) / 2)
    ),
    support=lambda df, location, scale: REAL,
    rank=Rank.VECTOR,
)
WISHART = Family(
    "Wishart",
    (_DEGREES, _SCALE),
    density=lambda x, df, scale: (
        determinant(x, (df - _size(x) - 1) / 2)
        * exp(-trace(dot(inverted(scale), x)) / 2)
        * determinant(scale, -df / 2)
        / _wishart_constant(df, _size(x))
    ),
    support=lambda df, scale: REAL,
    requires=lambda df, scale: Gt(df, _size(scale) - 1),
    rank=Rank.MATRIX,
    means=lambda x, df, scale: {
        x: df * scale,
        inverted(x): inverted(scale) / (df - _size(x) - 1),
        log(determinant(x)): _mean_log_determinant(df, scale),
    },
)
INVERSE_WISHART = Family(
    "InverseWishart",
    (_DEGREES, _SCALE),
    density=lambda x, df, scale: (
        determinant(x, -(df + _size(x) + 1) / 2)
        * exp(-trace(dot(scale, inverted(x))) / 2)
        * determinant(scale, df / 2)
        / _wishart_constant(df, _size(x))
    ),
    support=lambda df, scale: REAL,
    requires=lambda df, scale: Gt(df, _size(scale) - 1),
    rank=Rank.MATRIX,
    means=lambda x, df, scale: {
        x: scale / (df - _size(x) - 1),
        inverted(x): df * inverted(scale),
        log(determinant(x)): -_mean_log_determinant(df, inverted(scale)),
    },
)
