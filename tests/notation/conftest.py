import random

import pytest
from sympy import Abs, E, Integer, Product, Rational, Sum, Symbol, exp, factorial, gamma, log, pi, sqrt, symbols

from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms

VARIABLES = symbols("a p N theta n")
_INDEX = VARIABLES[-1]
_LEAVES = [*VARIABLES, Symbol("rate"), Integer(2), Integer(3), Integer(-2), Rational(1, 2), Rational(-3, 2), pi]
_ORDINARY = [
    lambda u, v: u + v,
    lambda u, v: u - v,
    lambda u, v: (u + v) / 2,
    lambda u, v: u * v,
    lambda u, v: -u * v,
    lambda u, v: u / v,
    lambda u, v: u ** (-VARIABLES[0] - 1) * v,
    lambda u, v: u**2 * v ** (VARIABLES[2] / 2),
    lambda u, v: sqrt(u) * sqrt(v),
    lambda u, v: u / sqrt(2 * pi * v),
    lambda u, v: u * exp(v / 9),
    lambda u, v: u * log(v),
    lambda u, v: Abs(VARIABLES[3] - VARIABLES[0]) * u,
    lambda u, v: Sum(u, (_INDEX, 1, 2)) * v,
]
_WRITTEN = [
    Terms,
    Factors,
    Factors,
    Over,
    lambda u, v: Terms(u, Minus(v)),
    lambda u, v: Minus(u),
    lambda u, v: Bracket(u),
    lambda u, v: Power(u, 2),
    lambda u, v: Power(u, Rational(1, 2)),
    lambda u, v: Power(VARIABLES[0], u),
    lambda u, v: Power(E, u),
    lambda u, v: Factors(u, Numeral("2.5e-1")),
    lambda u, v: Factors(Numeral("0.5"), u),
    lambda u, v: log(u, evaluate=False),
    lambda u, v: gamma(u, evaluate=False),
    lambda u, v: factorial(u, evaluate=False),
    lambda u, v: Sum(u, (_INDEX, 1, 2)),
    lambda u, v: Product(u, (_INDEX, 1, 2)),
]


def _grown(rng, operations, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(_LEAVES)
    return rng.choice(operations)(_grown(rng, operations, depth - 1), _grown(rng, operations, depth - 1))


@pytest.fixture(params=[_ORDINARY, _WRITTEN], ids=["ordinary", "written"])
def random_formulas(request):
    rng = random.Random(0)
    return [_grown(rng, request.param, 3) for _ in range(200)]
