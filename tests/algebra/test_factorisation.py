"""The quick factorisation gives just what SymPy's gives."""

from random import Random

import pytest
from sympy import Add, Float, Mul, Rational, factor, oo, pi, symbols

from derivations.algebra.factorisation import factorisation, factorised

a, b, x, N, theta, a_N = NAMES = symbols("a b x N theta a_N")


def random_polynomial(random):
    def term():
        return Rational(random.randint(-4, 4) or 1, random.choice([1, 1, 2, 3])) * Mul(
            *random.choices([*NAMES, pi], k=random.randint(0, 2))
        )

    return Add(*(term() for _ in range(random.randint(1, 3)))) or a


def random_fraction(random):
    """Its terms draw on a few brackets, so that there is something to take out and to cancel."""
    brackets = [random_polynomial(random) for _ in range(3)]
    products = (
        Mul(*(bracket ** random.choice([-1, 0, 0, 1, 1, 2]) for bracket in brackets))
        for _ in range(random.randint(1, 2))
    )
    return Add(*(product.expand() if random.random() < 0.5 else product for product in products))


@pytest.mark.parametrize("seed", range(6))
def test_it_agrees_with_sympy(seed):
    random = Random(seed)
    for expr in (random_fraction(random) for _ in range(25)):
        assert factorisation(expr).expr == factor(expr), expr


@pytest.mark.parametrize(
    ("expr", "number", "powers"),
    [
        (((a + b) ** 2 * (N * x + 1)).expand(), 1, {a + b: 2, N * x + 1: 1}),
        (x**2 / 2 - a**2 / 2, Rational(-1, 2), {a - x: 1, a + x: 1}),
        (N / theta - N / theta**2, 1, {N: 1, theta - 1: 1, theta: -2}),
        ((a + b) ** 2 - a**2 - 2 * a * b - b**2, 0, {}),
    ],
)
def test_known_factors(expr, number, powers):
    found = factorisation(expr)
    assert found.expr == factor(expr)
    assert (abs(found.number), len(found.powers)) == (abs(number), len(powers))
    assert all(found.powers.get(base, found.powers.get(-base)) == power for base, power in powers.items())


@pytest.mark.parametrize("expr", [Float(0.5) * a + b, a + oo, a**b + a, 1 / ((a + 1) ** 2 - a**2 - 2 * a - 1) + b])
def test_anything_else_is_left_to_sympy(expr):
    assert factorisation(expr) is None
    assert factorised(expr) == factor(expr)
