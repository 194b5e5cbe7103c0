"""General formulas against the ones in the books."""

from functools import cache

import pytest
from sympy import Rational, Sum, Symbol, log, sqrt, symbols

from derivations import solve
from derivations.algebra.rational import is_zero
from derivations.terms.nodes import Largest, Median, Smallest
from derivations.terms.symbols import vector
from derivations.terms.written import plain

n, k, N, N_0, N_1, N_2, N_3, theta, sigma, xbar = symbols("n k N N_0 N_1 N_2 N_3 theta sigma xbar")
x, ALL = vector("x")[n], (n, 1, N)
t, u = vector("t")[n], vector("u")[n]
LEAST, GREATEST = Smallest(x, ALL), Largest(x, ALL)

COIN, DICE, NORMAL = "x ~ Bernoulli(theta)", "x ~ Categorical(theta)", "x ~ Normal(mu, sigma^2)"
SHIFTED = "x ~ density(exp(-(x-m)/s)/s) on x >= m; s > 0"
PLANE = "x_n ~ Normal(a*u_n + b*t_n, 1); known u, t"
GENOTYPES = "[(1-theta)^2, 2*theta*(1-theta), theta^2]"


@cache
def solved(model):
    return solve(model, show=["likelihood", "mle", "information"])


def dot(first, second):
    return Sum(first * second, ALL)


def same(quantity, expected):
    return is_zero(plain(quantity.formula) - expected)


@pytest.mark.parametrize(
    ("model", "unknown", "expected"),
    [
        (COIN, "theta", N_1 / N),
        (DICE, "theta", vector("N")[k] / N),
        (NORMAL, "mu", xbar),
        (NORMAL, "sigma", sqrt(Sum((x - xbar) ** 2, ALL) / N)),
        ("x ~ Bernoulli(1/(1 + exp(-eta)))", "eta", log(N_1 / N_0)),
        ("x ~ Beta(theta, 1)", "theta", -N / Sum(log(x), ALL)),
        ("x ~ Laplace(m, 1)", "m", Median(x, ALL)),
        ("x ~ Uniform(0, theta)", "theta", GREATEST),
        ("x ~ Uniform(0, theta^2); theta > 0", "theta", sqrt(GREATEST)),
        ("x ~ Uniform(a, b)", "a", LEAST),
        ("x ~ Uniform(a, b)", "b", GREATEST),
        ("x ~ Uniform(m - d, m + d)", "m", (GREATEST + LEAST) / 2),
        ("x ~ Uniform(m - d, m + d)", "d", (GREATEST - LEAST) / 2),
        (SHIFTED, "m", LEAST),
        (SHIFTED, "s", xbar - Symbol("mhat")),
        (PLANE, "b", (dot(u, u) * dot(t, x) - dot(u, t) * dot(u, x)) / (dot(u, u) * dot(t, t) - dot(u, t) ** 2)),
        ("x ~ mass(1/K) on x = 1, ..., K", "K", GREATEST),
        (f"x ~ Multinomial(10, {GENOTYPES}); 0 < theta < 1", "theta", (N_2 + 2 * N_3) / (2 * (N_1 + N_2 + N_3))),
    ],
)
def test_estimator(model, unknown, expected):
    assert same(solved(model).mle[unknown], expected)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (COIN, N / (theta * (1 - theta))),
        (DICE, N / vector("theta")[k]),
        ("x ~ Beta(theta, 1)", N / theta**2),
        ("x ~ Cauchy(theta, 1)", N / 2),
        (f"x ~ Multinomial(10, {GENOTYPES}); 0 < theta < 1", 20 * N / (theta * (1 - theta))),
    ],
)
def test_fisher_information(model, expected):
    assert same(solved(model).fisher_information, expected)


def test_information_matrix_of_the_normal():
    entries = [[plain(entry.formula) for entry in row] for row in solved(NORMAL).fisher_information]
    assert entries == [[N / sigma**2, 0], [0, 2 * N / sigma**2]]
    assert same(solved(NORMAL).standard_error["mu"], Symbol("sigmahat") / sqrt(N))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (COIN, theta ** Rational(-1, 2) * (1 - theta) ** Rational(-1, 2)),
        (NORMAL, sigma**-2),
        ("x ~ Beta(theta, 1)", 1 / theta),
    ],
)
def test_jeffreys_prior(model, expected):
    assert same(solved(model).jeffreys_prior, expected)


def test_a_moving_support_has_no_information():
    uniform = solved("x ~ Uniform(0, theta)")
    assert uniform.fisher_information.formula is None
    assert uniform.jeffreys_prior.note.key == "information.moving_support"


@pytest.mark.parametrize(
    ("model", "reduces"),
    [
        ("x ~ Pareto(m, a)", True),
        ("x ~ mass(p*(1-p)^(x-k)) on x = k, k+1, ...; 0 < p < 1", True),
        ("x ~ Cauchy(m, 1)", False),
    ],
)
def test_whether_the_data_reduce_to_sufficient_statistics(model, reduces):
    (likelihood,) = solve(model, show="likelihood").derivations
    assert likelihood.parts[-1].key == ("likelihood.sufficient" if reduces else "likelihood.no_reduction")
