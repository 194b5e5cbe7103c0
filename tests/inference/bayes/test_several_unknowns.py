"""Models with two unknowns or with covariates, against grids and matrix formulas."""

import json

import numpy as np
import pytest
from scipy import stats

from derivations import solve

DATA = [1.2, 0.4, 2.5]
AVERAGES = "posterior_mean, evidence, predictive"


def assert_agrees_with_a_grid(solved, spread, prior, deviation):
    """For normal data with the mean mu and a positive unknown named ``spread``."""
    t, u = np.meshgrid(np.linspace(-7, 7, 561), np.linspace(-12, 9, 421))
    mu, s = 1.3 + np.sinh(t), np.exp(u)
    joint = prior(mu, s) * np.prod([stats.norm.pdf(x, mu, deviation(s)) for x in DATA], axis=0)
    masses = joint * np.cosh(t) * s * 0.025 * 0.05
    assert solved.evidence.value == pytest.approx(masses.sum(), rel=1e-6)
    wanted = [np.average(f, weights=masses) for f in (mu, s, stats.norm.pdf(1, mu, deviation(s)))]
    found = [solved.posterior_mean["mu"], solved.posterior_mean[spread], solved.predictive]
    assert [quantity.value for quantity in found] == pytest.approx(wanted, rel=1e-5)


def test_normal_gamma():
    model = "tau ~ Gamma(a, b); mu ~ Normal(m, precision=k*tau); x ~ Normal(mu, precision=tau)"
    solved = solve(model, DATA, set={"a": 2, "b": 1, "m": 0, "k": 2}, at=1, show=AVERAGES)
    posterior = json.loads(solved.json())["results"]["posterior"]
    assert (posterior["family"], solved.predictive_family) == ("Normal-Gamma", "StudentT")
    assert {name: quantity["exact"] for name, quantity in posterior["parameters"].items()} == {
        "mean": "41/50",
        "precision": None,
        "precision_factor": "5",
        "shape": "7/2",
        "rate": "811/250",
    }

    def prior(mu, tau):
        return stats.gamma.pdf(tau, 2) * stats.norm.pdf(mu, 0, (2 * tau) ** -0.5)

    assert_agrees_with_a_grid(solved, "tau", prior, lambda tau: tau**-0.5)


def test_independent_priors_leave_one_integral():
    solved = solve("mu ~ Normal(0, 4); v ~ InverseGamma(3, 2); x ~ Normal(mu, v)", DATA, at=1, show=AVERAGES)
    assert not solved.conjugate
    assert_agrees_with_a_grid(
        solved, "v", lambda mu, v: stats.norm.pdf(mu, 0, 2) * stats.invgamma.pdf(v, 3, 0, 2), np.sqrt
    )


def test_two_priors_that_are_not_conjugate():
    solved = solve("mu ~ Cauchy(0, 1); s ~ Gamma(3, 2); x ~ Normal(mu, sd=s)", DATA, at=1, show=AVERAGES)
    assert_agrees_with_a_grid(solved, "s", lambda mu, s: stats.cauchy.pdf(mu) * stats.gamma.pdf(s, 3, 0, 0.5), abs)


def test_a_straight_line():
    y, t = np.array([1, 2.5, 2.9]), [1, 2, 3]
    model = "a ~ Normal(0, 4); b ~ Normal(0, 1); y_n ~ Normal(a + b*t_n, 1); known t"
    solved = solve(model, y.tolist(), set={"t": t}, show="posterior_mean, evidence")
    design, prior = np.column_stack([np.ones(3), t]), np.diag([4, 1])
    mean = np.linalg.solve(design.T @ design + np.linalg.inv(prior), design.T @ y)
    assert solved.posterior["family"] == "Normal-Normal"
    assert [solved.posterior_mean[name].value for name in "ab"] == pytest.approx(mean)
    assert solved.evidence.value == pytest.approx(
        stats.multivariate_normal(cov=design @ prior @ design.T + np.eye(3)).pdf(y)
    )


def test_exposures():
    model, exposures = "r ~ Gamma(2, 1); y_n ~ Poisson(r*t_n); known t", {"t": [1, 2, 3]}
    solved = solve(model, [1, 2, 5], set=exposures | {"t_new": 4}, at=6, show="predictive")
    assert solved.predictive.value == pytest.approx(stats.nbinom.pmf(6, 10, 7 / 11))
    assert "set t_new" in solve(model, [1, 2, 5], set=exposures, at=6, show="predictive, example").text(width=200)


def test_a_range_that_depends_on_another_unknown_is_declined_in_a_line():
    solved = solve("b ~ Gamma(2, 1); a ~ Uniform(0, b); x ~ Exponential(a)", [1, 2], show="likelihood, posterior, map")
    assert solved.map["a"].value is None
    assert solved.text(width=200).count("one unknown bounds another") == 1
