from random import Random

import pytest
from sympy import Abs, Eq, Integer, Integral, Max, Product, Sum, beta, exp, gamma, log, polygamma, sign, symbols

from derivations.errors import OutOfReachError
from derivations.proof.judge import judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import POSITIVE, SIZE, Domain
from derivations.terms.nodes import Indicator, Largest, Partial
from derivations.terms.symbols import vector

a, j, k, n, t, K, N, sigma = symbols("a j k n t K N sigma")
mu, w = vector("mu"), vector("w")
INDEX = Domain(Integer(1), K, integer=True)
CONTEXT = Context({K: SIZE, k: INDEX, j: INDEX} | dict.fromkeys([a, sigma, mu[k], w[k]], POSITIVE))


@pytest.mark.parametrize(
    ("expr", "variable", "expected"),
    [
        (Sum(w[k] * mu[k], (k, 1, K)), mu[k], w[k]),
        (Sum(w[k] * log(mu[k]), (k, 1, K)), mu[j], w[j] / mu[j]),
        (Sum(mu[k], (k, 1, K - 1)), mu[K], 0),
        (Sum(w[n, k] * mu[k], (k, 1, K), (n, 1, N)), mu[k], Sum(w[n, k], (n, 1, N))),
        (mu[j], mu[k], Indicator(Eq(j, k))),
        (-N * log(sigma) - a / sigma**2, sigma**2, -N / (2 * sigma**2) + a / sigma**4),
        (Sum(Abs(a - w[n]), (n, 1, N)), a, Sum(sign(a - w[n]), (n, 1, N))),
        (log(gamma(a)), a, polygamma(0, a)),
        (Integral(exp(t**2), (t, 0, a)), a, exp(a**2)),
    ],
)
def test_form(expr, variable, expected):
    assert derivative(expr, variable) == expected


@pytest.mark.parametrize(
    ("expr", "variable"), [(Sum(w[n], (n, 1, N)), N), (Largest(a * w[n], (n, 1, N)), a), (a, a + 1)]
)
def test_out_of_reach(expr, variable):
    with pytest.raises(OutOfReachError):
        derivative(expr, variable)


def positive_formula(random, depth):
    if not depth:
        return random.choice([a, sigma, mu[k], mu[j], mu[k], w[k], Integer(2)])
    u, v = (positive_formula(random, depth - 1) for _ in range(2))
    limits = (random.choice([j, k]), 1, K)
    shapes = [
        u + v,
        u * v,
        u / v,
        u ** (1 / (1 + v)),
        log(1 + u),
        beta(u, v + 1),
        Sum(u * v, limits),
        Product(u, limits),
    ]
    return random.choice([*shapes, Max(u, a + 1, evaluate=False)])


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_the_numerical_derivative(seed):
    random = Random(seed)
    expr, variable = positive_formula(random, 2), random.choice([a, sigma**2, mu[k], mu[j]])
    judgement = judge(Claim(Partial(expr, variable), Sign.EQUAL, derivative(expr, variable)), CONTEXT)
    assert judgement.verified, (expr, variable, judgement)
