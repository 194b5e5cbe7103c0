"""Random vectors and matrices, rounded as a lecturer would write them. They are all made of standard normal draws."""

import math
from collections.abc import Callable
from random import Random
from statistics import NormalDist

import mpmath
from sympy import Expr

from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.exams.drawing.chance import SHARES, pick, unit_for
from derivations.families.family import Distribution
from derivations.families.multivariate import INVERSE_WISHART, MULTIVARIATE_NORMAL, MULTIVARIATE_T
from derivations.phrases import words
from derivations.terms.context import Value
from derivations.terms.written import plain

_BETWEEN_QUARTILES = 2 * NormalDist().inv_cdf(0.75)  # standard deviations

ChiSquared = Callable[[Expr], Expr]  # draws one with so many degrees of freedom


def draw_matrix(distribution: Distribution, calculator: Calculator, random: Random, chi_squared: ChiSquared) -> Value:
    family, arguments = distribution.family, list(map(plain, distribution.positional))
    spread = mpmath.matrix(_numbers(arguments[-1], calculator))
    if family is MULTIVARIATE_NORMAL:
        return _vector(arguments[0], spread, 1, calculator, random)
    degrees = calculator(arguments[0])
    if family is MULTIVARIATE_T:
        return _vector(arguments[1], spread, math.sqrt(degrees / chi_squared(degrees)), calculator, random)
    if family is INVERSE_WISHART:
        return _symmetric(_wishart(degrees, spread**-1, random, chi_squared) ** -1)
    return _symmetric(_wishart(degrees, spread, random, chi_squared))


def _vector(centre: Expr, spread: mpmath.matrix, stretch: float, calculator: Calculator, random: Random) -> Value:
    """Each entry is rounded by its own spread."""
    size = spread.rows
    point = stretch * _root(spread) * mpmath.matrix([_standard_normal(random) for _ in range(size)])
    point += 0 if centre == 0 else mpmath.matrix(_numbers(centre, calculator))
    return tuple(_rounded(point[i], _BETWEEN_QUARTILES * math.sqrt(spread[i, i])) for i in range(size))


def _wishart(degrees: Expr, scale: mpmath.matrix, random: Random, chi_squared: ChiSquared) -> mpmath.matrix:
    """By Bartlett's decomposition."""
    triangle = mpmath.zeros(scale.rows)
    for i in range(scale.rows):
        triangle[i, i] = math.sqrt(chi_squared(degrees - i))
        for j in range(i):
            triangle[i, j] = _standard_normal(random)
    root = _root(scale) * triangle
    return root * root.T


def _symmetric(matrix: mpmath.matrix) -> Value:
    places = range(matrix.rows)
    least = min(float(matrix[i, i]) for i in places)
    return tuple(tuple(_rounded(matrix[max(i, j), min(i, j)], least) for j in places) for i in places)


def _root(matrix: mpmath.matrix) -> mpmath.matrix:
    try:
        return mpmath.cholesky(matrix, tol=0)
    except (ValueError, ZeroDivisionError) as error:
        raise OutOfReachError(words("exam_draw.no_spread")) from error


def _numbers(matrix: Expr, calculator: Calculator) -> list[list[float]]:
    if (entries := calculator.entries(matrix)) is None:
        raise OutOfReachError(words("exam_draw.no_spread"))
    return [list(map(float, row if isinstance(row, tuple) else (row,))) for row in entries]


def _standard_normal(random: Random) -> float:
    return NormalDist().inv_cdf(SHARES[pick(random, len(SHARES))])


def _rounded(number: float, spread: float) -> Expr:
    unit = unit_for(spread)
    return round(float(number) / float(unit)) * unit
