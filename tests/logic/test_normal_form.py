"""Each rewriting of the normal form proves a true claim and refuses its false twin. The judge's test takes no part."""

from random import Random

import pytest
from sympy import (
    Abs,
    And,
    Eq,
    Integer,
    Integral,
    Max,
    Min,
    Ne,
    Piecewise,
    Product,
    Rational,
    S,
    Sum,
    beta,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    oo,
    sqrt,
)

from derivations.errors import OutOfReachError
from derivations.logic.normal_form import are_equal, are_proportional, is_nonnegative, is_positive
from derivations.logic.normal_form.atoms import IfNegative
from derivations.logic.normal_form.normaliser import Normaliser
from derivations.logic.rules import by_algebra
from derivations.terms.claim import Claim, Sign
from derivations.terms.nodes import Indicator, Largest, Smallest
from derivations.terms.symbols import vector
from derivations.terms.written import plain
from tests.logic.witnesses import (
    CONTEXT,
    POINTS,
    K,
    N,
    a,
    b,
    i,
    j,
    k,
    m,
    n,
    outcomes,
    p,
    q,
    t,
    theta,
    toss,
    value,
    value_or_none,
    w,
    x,
    y,
    z,
)

DATA, FACES = (n, 1, N), (k, 1, K)
COUNT_K = Sum(Indicator(Eq(x[n], k)), DATA)
HEADS = Sum(Indicator(Eq(toss[n], 1)), DATA)
THIRD = Rational(1, 3)


def eq(left, right):
    return Claim(S(left), Sign.EQUAL, S(right))


def ge(left, right=0):
    return Claim(S(left), Sign.AT_LEAST, S(right))


def gt(left, right=0):
    return Claim(S(left), Sign.GREATER, S(right))


def coin(outcomes):
    return Product(p ** outcomes[n] * (1 - p) ** (1 - outcomes[n]), DATA)


TWINS = {
    # Polynomials and fractions
    "multiply out": (eq((y + z) ** 2, y**2 + 2 * y * z + z**2), eq((y + z) ** 2, y**2 + z**2)),
    "common denominator": (eq(1 / a + 1 / b, (a + b) / (a * b)), eq(1 / a + 1 / b, 1 / (a + b))),
    "cancel a bracket": (eq((a**2 - b**2) / (a + b), a - b), eq((a**2 + b**2) / (a + b), a + b)),
    "sign of a bracket": (eq(1 / (p - 1), -1 / (1 - p)), eq(1 / (p - 1), 1 / (1 - p))),
    # Powers and roots
    "root of a square": (eq(sqrt(a**2), a), eq(sqrt(y**2), y)),
    "root of a product": (eq(sqrt(8 * a * y**2), 2 * sqrt(2 * a) * Abs(y)), eq(sqrt(y * z), sqrt(y) * sqrt(z))),
    "root of a modulus": (eq(sqrt(a * y), sqrt(a) * sqrt(y)), eq(sqrt(Abs(y)), sqrt(y))),
    "root of a bracket": (eq(sqrt((1 - p) ** 2), 1 - p), eq(sqrt((p - 1) ** 2), p - 1)),
    "cube root": (eq((a**3) ** THIRD, a), eq((y**3) ** THIRD, Abs(y))),
    "power of a power": (eq((b**2) ** a, b ** (2 * a)), eq((y**2) ** a, y ** (2 * a))),
    "power of a bracket": (eq((b / (b + 1)) ** a, (1 - 1 / (b + 1)) ** a), eq((y - 1) ** m, (1 - y) ** m)),
    "power of a product": (eq((a * b) ** y, a**y * b**y), eq((a + b) ** y, a**y + b**y)),
    "even power of a modulus": (eq(Abs(y) ** 2, y**2), eq(Abs(y) ** 3, y**3)),
    "modulus": (eq(Abs(a * y), a * Abs(y)), eq(Abs(z * y), z * Abs(y))),
    "exponents add": (eq(exp(y * p / (p + b)) * exp(y * b / (p + b)), exp(y)), eq(exp(y) * exp(z), exp(y * z))),
    "equal logarithms": (eq(a ** (1 / (b + 1)) * a ** (b / (b + 1)), a), eq(-(a ** (1 / (b + 1))), a ** (1 / (b + 1)))),
    # Logarithms
    "log of a product": (eq(log(a * y), log(a) + log(y)), eq(log(y * z), log(y) + log(z))),
    "log of a quotient": (eq(log(p / (1 - p)), log(p) - log(1 - p)), eq(log(p / (1 - p)), log(p) - log(p - 1))),
    "log of a square": (eq(log(y**2), 2 * log(Abs(y))), eq(log(y**2), 2 * log(y))),
    "log of a negative": (eq(log(-a * y), log(a) + log(-y)), eq(log(-y), log(y))),
    "log of a number": (eq(log(12), 2 * log(2) + log(3)), eq(log(12), log(2) * log(6))),
    "log of an exponential": (eq(log(a * exp(y)), log(a) + y), eq(log(a + exp(y)), log(a) + y)),
    # The Gamma function
    "shift up": (eq(gamma(a + 2), a * (a + 1) * gamma(a)), eq(gamma(a + 2), (a + 1) * (a + 2) * gamma(a))),
    "shift down": (eq(gamma(p - 1) * (p - 1), gamma(p)), eq(gamma(p - 1) * p, gamma(p))),
    "factorial": (eq(factorial(m), gamma(m + 1)), eq(factorial(N), gamma(N))),
    "beta": (eq(beta(a + 1, b) / beta(a, b), a / (a + b)), eq(beta(a + 1, b) / beta(a, b), b / (a + b))),
    "binomial": (eq(binomial(N + m, m) * beta(m + 1, N + 1), 1 / (N + m + 1)), eq(binomial(N, m), binomial(m, N))),
    "sign of gamma": (eq(Abs(gamma(a)), gamma(a)), eq(Abs(gamma(y)), gamma(y))),
    "zero at a pole": (gt(binomial(N + m, m)), gt(binomial(K - 1, k))),
    "square of that zero": (ge(binomial(N, m) ** 2), gt(binomial(N, m) ** 2)),
    # Sums and products
    "rename an index": (eq(Sum(w[k], FACES), Sum(w[j], (j, 1, K))), eq(Sum(w[k], FACES), Sum(w[k], (k, 1, N)))),
    "split a sum": (
        eq(Sum(a * w[n] + b, DATA), a * Sum(w[n], DATA) + N * b),
        eq(Sum(a * w[n] + b, DATA), a * Sum(w[n], DATA) + b),
    ),
    "write out": (eq(Sum(w[n], (n, 2, 3)), w[2] + w[3]), eq(Sum(w[n], (n, 2, 4)), w[2] + w[3])),
    "count the terms": (eq(Sum(a, (n, 2, N)), (N - 1) * a), eq(Sum(a, (n, 3, N)), (N - 2) * a)),
    "empty range": (eq(Sum(w[n], (n, 2, 1)), 0), eq(Sum(a, (n, 3, 1)), -a)),
    "count the factors": (eq(Product(a, (n, 1, m)), a**m), eq(Product(a, (n, m, N)), a ** (N - m + 1))),
    "one term more": (
        eq(Sum(w[n], (n, 1, N + 1)), Sum(w[n], DATA) + w[N + 1]),
        eq(Sum(w[n], (n, 3, N + 1)), Sum(w[n], (n, 3, N)) + w[N + 1]),
    ),
    "one term fewer": (
        eq(Sum(w[n], (n, 1, N - 1)), Sum(w[n], DATA) - w[N]),
        eq(Sum(w[n], (n, 1, m - 1)), Sum(w[n], (n, 1, m)) - w[m]),
    ),
    "swap sums": (
        eq(Sum(w[n + k], DATA, FACES), Sum(w[n + k], FACES, DATA)),
        eq(Sum(w[j], (j, 1, n), DATA), N * Sum(w[j], (j, 1, n))),
    ),
    "product of sums": (
        eq(Sum(w[n] * w[j], DATA, (j, 1, N)), Sum(w[n], DATA) ** 2),
        eq(Sum(w[n] ** 2, DATA), Sum(w[n], DATA) ** 2),
    ),
    "free index": (
        eq(Sum(w[n] * w[k], DATA), w[k] * Sum(w[n], DATA)),
        eq(Sum(w[n] * w[k], DATA), Sum(w[n] ** 2, DATA)),
    ),
    "nested indices": (
        eq(Sum(exp(Sum(w[n, j], (j, 1, N))), DATA), Sum(exp(Sum(w[j, n], DATA)), (j, 1, N))),
        eq(Sum(exp(Sum(w[n, j], (j, 1, N))), DATA), Sum(exp(Sum(w[j, n], (j, 1, N))), DATA)),
    ),
    "bound name has its own range": (
        eq(Sum(Abs(K - k), FACES), Sum(K - k, FACES)),
        eq(Sum(Abs(K - k), (k, 1, N)), Sum(K - k, (k, 1, N))),
    ),
    "product as a sum of logs": (
        eq(Product(Abs(a * w[n]), DATA), a**N * Product(Abs(w[n]), DATA)),
        eq(Product(w[n], DATA), Product(Abs(w[n]), DATA)),
    ),
    "count by category": (
        eq(Sum(COUNT_K * log(theta[k]), FACES), log(Product(theta[x[n]], DATA))),
        eq(Sum(COUNT_K, (k, 2, K)), N),
    ),
    "pick a term": (eq(Sum(Indicator(Eq(k, j)), (j, 1, K)), 1), eq(Sum(Indicator(Eq(y, k)), FACES), 1)),
    "constraint": (eq(Sum(a * theta[j], (j, 1, K)), a), eq(Sum(theta[k], (k, 1, N)), 1)),
    # Indicators and cases
    "a toss is its indicator": (
        eq(coin(toss), p**HEADS * (1 - p) ** (N - HEADS)),
        eq(Indicator(Eq(q, 1)), q),
    ),
    "the other face": (eq(Indicator(Eq(t, 0)), 1 - t), eq(Indicator(Eq(m, 0)), 1 - m)),
    "settled equation": (eq(Indicator(Eq(y + 1, y, evaluate=False)), 0), eq(Indicator(Eq(y + z, y)), 0)),
    "settled inequality": (eq(Indicator(q >= 0), 1), eq(Indicator(q > 0), 1)),
    "turn an inequality": (eq(Indicator(y < z), Indicator(z - y > 0)), eq(Indicator(y < z), Indicator(z >= y))),
    "unequal": (eq(Indicator(Ne(y, z)), Indicator(Ne(y - z, 0))), eq(Indicator(Ne(q, 0)), 1)),
    "and": (
        eq(Indicator(And(y > 0, z > 0)), Indicator(y > 0) * Indicator(z > 0)),
        eq(Indicator(And(y > 0, z > 0)), Indicator(y * z > 0)),
    ),
    "bound on the largest": (
        eq(Indicator(Largest(w[n], DATA) <= y), Product(Indicator(w[n] <= y), DATA)),
        eq(Indicator(Largest(w[n], DATA) >= y), Product(Indicator(w[n] >= y), DATA)),
    ),
    "bound on the smallest": (
        eq(Indicator(Smallest(w[n], DATA) > y), Product(Indicator(w[n] > y), DATA)),
        eq(Indicator(Smallest(w[n], DATA) < y), Product(Indicator(w[n] < y), DATA)),
    ),
    "the first case wins": (
        eq(Piecewise((a, y > 0), (b, True)), b + (a - b) * Indicator(y > 0)),
        eq(Piecewise((a, y > 0), (b, z > 0), (0, True)), a * Indicator(y > 0) + b * Indicator(z > 0)),
    ),
    "a case that divides": (
        eq(Piecewise((1 / a, Eq(t, 1)), (0, True)), t / a),
        eq(Piecewise((1 / t, Eq(t, 1)), (0, True)), 1),
    ),
    "inside an unknown function": (eq(Max(y * (z + 1), a), Max(y * z + y, a)), eq(Max(y, a), Min(y, a))),
    # Signs
    "no negative term": (ge(a + y**2), ge(a + y**3)),
    "factors": (ge(a * (y - z) ** 2), ge(y * (y - z) ** 2)),
    "the worse end": (ge(1 - q), ge(1 - 2 * q)),
    "an open end": (gt(1 - p), gt(1 - q)),
    "a whole end": (gt(N), gt(m)),
    "a nonzero factor": (gt(a * exp(y)), gt(a * y**2)),
    "a power of zero": (gt(p**a), gt(q**a)),
    "a product with a zero": (ge(Product(Indicator(w[n] > 0), DATA)), gt(Product(Indicator(w[n] > 0), DATA))),
    "a sum of squares": (ge(Sum((w[n] - y) ** 2, DATA)), gt(Sum((w[n] - y) ** 2, DATA))),
    "bounds on the terms": (ge(N, Sum(toss[n], DATA)), ge(N - 2, Sum(toss[n], (n, 3, N)))),
    "a sum that may be empty": (ge(Sum(a, (n, 3, N))), ge(Sum(a, (n, 3, N)), Sum(a, (n, 2, N)) - a / 2)),
    "the largest": (ge(Largest(toss[n], DATA)), ge(Largest(w[n], DATA))),
}


@pytest.mark.parametrize("name", TWINS)
def test_a_true_claim_is_proved(name):
    claim = TWINS[name][0]
    assert set(outcomes(claim)) == {True}
    assert by_algebra(claim, CONTEXT).claim == claim


@pytest.mark.parametrize("name", TWINS)
def test_its_false_twin_is_not(name):
    claim = TWINS[name][1]
    assert not all(outcomes(claim))
    assert by_algebra(claim, CONTEXT) is None


@pytest.mark.parametrize(
    ("conditions", "true", "false"),
    [
        ([y > 1], gt(y - 1), gt(y - 2)),
        ([y >= z], ge(3 * y - 3 * z), gt(y - z)),
        ([y > 1, z > 1], ge(y + z - 2), ge(y - z)),
        ([y < 0], gt(-y), eq(log(y**2), 2 * log(y))),
        ([Eq(y + z, 1)], eq(a * y + a * z, a), eq(y, z)),
        ([Eq(y * z, y)], eq(y, y), eq(z, 1)),
        (
            [Eq(Sum(w[k, j], (j, 1, N)), m)],
            eq(Sum(w[i, j], (j, 1, N), (i, 1, K)), K * m),
            eq(Sum(w[j, k], (j, 1, N)), m),
        ),
        # Where q is 0, the condition says nothing about y.
        ([q * y >= q], ge(Sum(q * y - q, DATA)), ge(y - 1 + Sum(q * y - q, DATA))),
    ],
)
def test_a_condition_gives_no_more_than_it_says(conditions, true, false):
    assert by_algebra(true, CONTEXT.assuming(*conditions))
    assert by_algebra(false, CONTEXT.assuming(*conditions)) is None


def test_proportional():
    assert are_proportional(p**a * (b - b * p) ** N / beta(a, b), p**a * (1 - p) ** N, (p,), CONTEXT)
    assert not are_proportional(p**a, p**b, (p,), CONTEXT)
    assert not are_proportional(Abs(y), y, (y,), CONTEXT)
    assert not are_proportional(S.Zero, y, (y,), CONTEXT)
    assert not are_proportional(y**2, y, (y,), CONTEXT.assuming(Eq(y, z + 1)))
    assert not are_proportional(theta[1], S.One, (vector("theta"),), CONTEXT)


def normal_form(expr):
    normaliser = Normaliser(CONTEXT)
    return normaliser.atoms.expanded(normaliser.form(expr)).written()


@pytest.mark.parametrize(
    "expr", [Integral(y, (y, 0, 1)), Sum(w[n], (n, 1, oo)), (a + b + y + z + p) ** 60, (a + 1) ** 10**9]
)
def test_gives_up(expr):
    with pytest.raises(OutOfReachError):
        normal_form(expr)


def test_a_division_by_zero_proves_nothing():
    with pytest.raises(OutOfReachError):
        are_equal((a**2 - b**2) / (a - b), a + b, CONTEXT.assuming(Eq(a, b)))


def random_formula(random, depth, indices=()):
    if not depth:
        entries = [entry for i in indices for entry in (w[i], theta[i], Indicator(Eq(x[1], i)), toss[i], i)]
        return random.choice([a, b, p, q, y, m, N, 1 - p, Integer(2), -THIRD, *entries, *entries])
    index = (n, j, k, i)[len(indices)]
    limits = (index, random.choice([1, 1, 1, 0, 3, m]), random.choice([N, K, K, N + 1, m - 1, *indices]))

    def part(*more):
        return random_formula(random, depth - 1, (*indices, *more))

    shapes = [
        lambda: part() + part(),
        lambda: part() - part(),
        lambda: part() * part(),
        lambda: part() / part(),
        lambda: part() ** random.choice([2, -1, 3, S.Half, Rational(-3, 2), a, N]),
        lambda: random.choice([log, exp, Abs])(part()),
        lambda: gamma(part() + random.choice([0, 1, 2])),
        lambda: Sum(part(index) * part(index), limits),
        lambda: Product(part(index), limits),
    ]
    return random.choice(shapes)()


def faults_of(expr):
    """Compares the normal form, and what it says of the sign, with the value at each point where there is one."""
    form = normal_form(expr).replace(IfNegative, lambda _: S.Zero)
    claims = [eq(expr, form), *([ge(expr)] * is_nonnegative(expr, CONTEXT)), *([gt(expr)] * is_positive(expr, CONTEXT))]
    # Beyond these, floats overflow or vanish.
    points = [at for at in POINTS[:12] if (size := value_or_none(expr, at)) is not None and not 0 < abs(size) < 1e-6]
    points = [at for at in points if abs(value(plain(expr), at)) < 1e6]
    return [claim for claim in claims if False in outcomes(claim, points)], bool(points)


def test_the_normal_form_keeps_the_value_and_the_sign():
    compared = 0
    for seed in range(200):
        try:
            faults, was_compared = faults_of(random_formula(Random(seed), 2 + seed % 2))
        except OutOfReachError:
            continue
        assert not faults, seed
        compared += was_compared
    assert compared > 150
