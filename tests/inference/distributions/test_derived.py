"""The distributions of derived variables, against SciPy and seeded simulation."""

import numpy as np
import pytest
from scipy import stats

from derivations import solve
from derivations.errors import InputError

SIZE, DRAWS = 4, 200_000


def distribution(model, truth, data, at):
    return solve(f"x ~ {model}", data, truth=truth, at=at, show="distribution").distribution["y"]


@pytest.mark.parametrize(
    ("model", "truth", "at", "family", "expected"),
    [
        ("Normal(0, 1); y = x^2", {}, 0.7, "ChiSquared", stats.chi2(1).pdf),
        ("Normal(m, 1); y = x^2", {"m": 2}, 0.7, None, stats.ncx2(1, 4).pdf),
        ("Normal(m, 1); y = |x|", {"m": 2}, 0.7, None, stats.foldnorm(2).pdf),
        ("Normal(m, 4); y = exp(x)", {"m": 0}, 0.7, "LogNormal", stats.lognorm(2).pdf),
        ("Normal(m, v); y = sqrt(N/v)*(mean(x) - m)", {"m": 1, "v": 4}, 0.7, "Normal", stats.norm.pdf),
        ("Uniform(-pi/2, pi/2); y = tan(x)", {}, 0.5, "Cauchy", stats.cauchy.pdf),
        ("Uniform(0, 1); y = log(x/(1 - x))", {}, 0.5, None, stats.logistic.pdf),
        ("Uniform(0, b); y = max(x)/b", {"b": 2}, 0.7, "Beta", stats.beta(SIZE, 1).pdf),
        ("Cauchy(0, b); y = 1/x", {"b": 2}, -0.7, "Cauchy", stats.cauchy(0, 0.5).pdf),
        ("Beta(a, 1); y = -N/sum(log(x))", {"a": 2}, 1.7, "InverseGamma", stats.invgamma(SIZE, scale=8).pdf),
        ("Exponential(r); s = sum(x); y = 2*r*s", {"r": 3}, 7, "ChiSquared", stats.chi2(2 * SIZE).pdf),
        ("Exponential(r); y = c*x; c > 0; c = 2", {"r": 3}, 1, "Exponential", stats.expon(scale=2 / 3).pdf),
        ("Weibull(k, 3); y = min(x)", {"k": 2}, 0.7, "Weibull", stats.weibull_min(2, scale=1.5).pdf),
        ("InverseGaussian(m, 4); y = sum(x)", {"m": 1}, 4, "InverseGaussian", stats.invgauss(1 / 16, scale=64).pdf),
        ("Bernoulli(p); y = max(x)", {"p": 0.5}, 1, "Bernoulli", stats.bernoulli(15 / 16).pmf),
        ("Binomial(5, p); y = sum(x)", {"p": 0.3}, 6, "Binomial", stats.binom(20, 0.3).pmf),
        ("Geometric(p); y = sum(x)", {"p": 0.3}, 12, None, stats.nbinom(SIZE, 0.3, loc=SIZE).pmf),
        ("Geometric(p); y = min(x)", {"p": 0.5}, 2, "Geometric", stats.geom(15 / 16).pmf),
    ],
)
def test_the_density_and_its_family(model, truth, at, family, expected):
    is_count = model.startswith(("Bernoulli", "Binomial", "Geometric"))
    found = distribution(model, truth, [1 if is_count else 0.5] * SIZE, at)
    assert (found["family"], found["density"].value) == (family, pytest.approx(expected(at)))


@pytest.mark.parametrize(
    ("model", "truth", "counterpart", "statistic", "at"),
    [
        ("Uniform(-1, 2); y = x^2", {}, stats.uniform(-1, 3), lambda x: x[0] ** 2, 0.5),
        ("Uniform(-1, 2); y = x^2", {}, stats.uniform(-1, 3), lambda x: x[0] ** 2, 2.5),
        ("Uniform(-1, 2); y = 1/x", {}, stats.uniform(-1, 3), lambda x: 1 / x[0], 0.2),
        ("Normal(m, 4); y = x^3", {"m": 1}, stats.norm(1, 2), lambda x: x[0] ** 3, -0.7),
        ("Exponential(l); y = max(x)", {"l": 3}, stats.expon(scale=1 / 3), lambda x: x.max(axis=0), 0.7),
        ("Gamma(a, 3); y = max(x)", {"a": 2}, stats.gamma(2, scale=1 / 3), lambda x: x.max(axis=0), 0.7),
        ("Poisson(r); y = min(x)", {"r": 2}, stats.poisson(2), lambda x: x.min(axis=0), 1),
        ("Bernoulli(p); y = mean(x)", {"p": 0.3}, stats.bernoulli(0.3), lambda x: x.mean(axis=0), 0.5),
        ("Bernoulli(p); y = mean(x)", {"p": 0.3}, stats.bernoulli(0.3), lambda x: x.mean(axis=0), 0.4),
        ("Bernoulli(p); y = sum(2*x - 1)", {"p": 0.3}, stats.bernoulli(0.3), lambda x: (2 * x - 1).sum(axis=0), -2),
        ("Binomial(5, p); y = (x - 2)^2", {"p": 0.3}, stats.binom(5, 0.3), lambda x: (x[0] - 2) ** 2, 1),
    ],
)
def test_a_density_with_no_name_agrees_with_simulation(model, truth, counterpart, statistic, at):
    y = statistic(counterpart.rvs(size=(SIZE, DRAWS), random_state=np.random.default_rng(0)))
    share = np.mean(abs(y - at) < 0.05)
    expected = share if hasattr(counterpart.dist, "pmf") else share / 0.1
    assert distribution(model, truth, [1] * SIZE, at)["density"].value == pytest.approx(expected, rel=0.06)


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ("Normal(m, 1); y = log(x)", "undefined"),
        ("Poisson(r); y = 1/x", "undefined"),
        ("Uniform(0, 4); y = tan(x)", "no inverse"),
        ("Normal(m, 1); y = a*x", "sign is not known"),
        ("Normal(m, 1); y = max(x) - min(x)", "single sum"),
        ("Cauchy(m, 1); y = mean(x)", "no moment generating function"),
        ("Uniform(0, b); y = sum(x)", "no named family"),
        ("Poisson(r*t_n); known t; y = sum(x)", "same distribution"),
    ],
)
def test_what_is_out_of_reach_says_why(model, reason):
    density = solve(f"x_n ~ {model}", show="distribution").distribution["y"]["density"]
    assert density.formula is None
    assert "could not be derived" in str(density.note)
    assert reason in str(density.note)


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("m = sum(x)", "name of its own"),
        ("y = x; y = x^2", "name of its own"),
        ("y = x + y", "name of its own"),
        ("y = x - x", "does not depend"),
        ("y = sum(sum(x))", "one observation"),
        (r"y = \sum_n x_n", "no index"),
    ],
)
def test_a_bad_definition_is_refused(statements, message):
    with pytest.raises(InputError, match=message):
        solve(f"x ~ Normal(m, 1); {statements}")


def test_the_engines_names_give_way():
    found = solve("u ~ Poisson(t); N = sum(u)", [1, 2], truth={"t": 2}, at=3, show="distribution").distribution["N"]
    assert found["parameters"]["rate"].value == 4
    assert found["density"].value == pytest.approx(stats.poisson(4).pmf(3))
