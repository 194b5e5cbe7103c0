from random import Random

import pytest
from sympy import Abs, Eq, Integer, Integral, Product, Rational, Sum, beta, binomial, exp, gamma, log, sqrt, symbols

from derivations.errors import OutOfReachError
from derivations.logic.normal_form import are_equal, are_proportional
from derivations.logic.normal_form.normaliser import Normaliser
from derivations.proof.judge import Verdict, judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import COUNT, POSITIVE, SIZE, UNIT, Domain
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import vector

a, b, j, k, m, n, p, y, z, K, N = symbols("a b j k m n p y z K N")
x, w, theta, toss = map(vector, ["x", "w", "theta", "toss"])
FACE = Domain(Integer(1), K, integer=True)
CONTEXT = Context(
    {a: POSITIVE, b: POSITIVE, p: UNIT, m: COUNT, N: SIZE, K: SIZE, x[n]: FACE, k: FACE, theta[k]: UNIT}
    | {toss[n]: Domain(Integer(0), Integer(1), integer=True)},
    conditions=(Eq(Sum(theta[k], (k, 1, K)), 1),),
)
COUNT_K = Sum(Indicator(Eq(x[n], k)), (n, 1, N))
HEADS = Sum(Indicator(Eq(toss[n], 1)), (n, 1, N))


def normal_form(expr, context):
    normaliser = Normaliser(context)
    return normaliser.atoms.expanded(normaliser.form(expr)).written()


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Sum(w[k], (k, 1, K)), Sum(w[j], (j, 1, K))),
        (Sum(a * w[n] + b, (n, 1, N)), a * Sum(w[j], (j, 1, N)) + N * b),
        (Sum(w[n], (n, 1, N + 1)), Sum(w[n], (n, 1, N)) + w[N + 1]),
        (Sum(w[n + k], (n, 1, N), (k, 1, K)), Sum(w[n + k], (k, 1, K), (n, 1, N))),
        (Sum(w[n] * w[j], (n, 1, N), (j, 1, N)), Sum(w[n], (n, 1, N)) ** 2),
        (Sum(COUNT_K * log(theta[k]), (k, 1, K)), log(Product(theta[x[n]], (n, 1, N)))),
        (Product(p ** toss[n] * (1 - p) ** (1 - toss[n]), (n, 1, N)), p**HEADS * (1 - p) ** (N - HEADS)),
        (Sum(a * theta[j], (j, 1, K)), a),
        (beta(a + 2, b) / beta(a, b) - (a / (a + b)) ** 2, a * b / ((a + b) ** 2 * (a + b + 1))),
        (binomial(N, m) * beta(m + 1, N - m + 1), 1 / (N + 1)),
        ((b / (b + 1)) ** a, (1 - 1 / (b + 1)) ** a),
        (sqrt(8 * a * y**2), 2 * sqrt(2) * sqrt(a) * Abs(y)),
        (exp(y * a / (a + b)) * exp(y * b / (a + b)), exp(y)),
    ],
)
def test_equal(left, right):
    assert are_equal(left, right, CONTEXT)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sqrt(y**2), y),
        ((y**2) ** a, y ** (2 * a)),
        ((y - 1) ** m, (1 - y) ** m),
        (Product(w[n], (n, 1, N)), Product(Abs(w[n]), (n, 1, N))),
        (Sum(w[k], (k, 1, K)), Sum(w[k], (k, 1, N))),
        (Sum(theta[k], (k, 1, N)), Integer(1)),
        (Sum(COUNT_K, (k, 2, K)), N),
        (Sum(Indicator(Eq(y, k)), (k, 1, K)), Integer(1)),
        (Sum(w[n] * w[k], (n, 1, N)), Sum(w[n] ** 2, (n, 1, N))),
        (Sum(w[j], (j, 1, n), (n, 1, N)), N * Sum(w[j], (j, 1, n))),
        (Abs(gamma(y)), gamma(y)),
    ],
)
def test_unequal(left, right):
    assert not are_equal(left, right, CONTEXT)


def test_proportional():
    assert are_proportional(p**a * (b - b * p) ** N / beta(a, b), p**a * (1 - p) ** N, (p,), CONTEXT)
    assert not are_proportional(p**a, p**b, (p,), CONTEXT)
    assert not are_proportional(Abs(y), y, (y,), CONTEXT)


@pytest.mark.parametrize("expr", [Integral(y, (y, 0, 1)), (a + b + y + z + p) ** 60, (a + 1) ** 10**9])
def test_gives_up(expr):
    with pytest.raises(OutOfReachError):
        normal_form(expr, CONTEXT)


def random_formula(random, depth, indices=()):
    if not depth:
        entries = [entry for i in indices for entry in (w[i], theta[i], Indicator(Eq(x[1], i)), toss[i])]
        return random.choice([a, b, p, y, N, 1 - p, Integer(2), Rational(-1, 3), *entries, *entries])
    index = (n, j, k, z)[len(indices)]
    limits = (index, 1, random.choice([N, K, K, N + 1]))

    def part(*more):
        return random_formula(random, depth - 1, (*indices, *more))

    shapes = [
        lambda: part() + part(),
        lambda: part() - part(),
        lambda: part() * part(),
        lambda: part() / part(),
        lambda: part() ** random.choice([2, -1, 3, Rational(1, 2), Rational(-3, 2), a, N]),
        lambda: random.choice([log, exp, Abs])(part()),
        lambda: gamma(part() + random.choice([0, 1, 2])),
        lambda: Sum(part(index) * part(index), limits),
        lambda: Product(part(index), limits),
    ]
    return random.choice(shapes)()


def test_normal_form_keeps_the_value():
    verdicts = []
    for seed in range(120):
        expr = random_formula(Random(seed), 3)
        try:
            form = normal_form(expr, CONTEXT)
        except OutOfReachError:
            continue
        judgement = judge(Claim(expr, Sign.EQUAL, form), CONTEXT)
        assert judgement.verdict is not Verdict.WRONG, (seed, expr, judgement.message)
        verdicts.append(judgement.verified)
    assert sum(verdicts) > 90
