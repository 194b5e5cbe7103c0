"""Results that do not exist, values outside the support, very many data, and no prior at all."""

import json
from math import log

import pytest
from scipy import stats
from scipy.special import gammaln

from derivations import solve


def results(*arguments, **options):
    return json.loads(solve(*arguments, **options).json())["results"]


def test_a_moment_that_does_not_exist_has_a_note_and_no_value():
    found = results(
        "theta ~ Pareto(b, a); x ~ Uniform(0, theta)", [3], set={"a": 0.5, "b": 2}, show="posterior_variance"
    )
    assert found["posterior_mean"]["theta"]["value"] == 9
    assert found["posterior_variance"]["theta"]["value"] is None
    assert "> 2" in found["posterior_variance"]["theta"]["note"]


def test_a_numerical_mean_that_diverges_has_no_value():
    found = results("mu ~ Cauchy(0, 1); x ~ Bernoulli(1/(1+exp(-mu)))", [1, 1], show="posterior_variance")
    for moment in (found["posterior_mean"]["mu"], found["posterior_variance"]["mu"]):
        assert moment["value"] is None
        assert "finite" in moment["note"]


def test_a_posterior_that_is_unbounded_at_one_end_has_its_mode_there():
    assert results("theta ~ Beta(0.5, 0.5); x ~ Bernoulli(theta)", [0, 0], show="map")["map"]["theta"]["value"] == 0


@pytest.mark.parametrize("at", [-1, 2.5, 6])
def test_the_predictive_is_zero_outside_the_support(at):
    predictive = results("theta ~ Beta(1, 1); x ~ Binomial(5, theta)", [3], at=at, show="predictive")["predictive"]
    assert predictive["value"] == 0
    assert "outside the support" in predictive["note"]


def test_the_posterior_minimum_is_spelt_out_once():
    solved = solve(
        "theta ~ Pareto(b, a); x ~ Uniform(0, theta)", show="posterior_mean, map, credible_interval, predictive"
    )
    assert "max_" not in solved.text()
    assert "max(b_N, x̃)" in solved.text()


def test_the_evidence_of_very_many_data_has_a_logarithm():
    data = [0, 2, 3, 3, 7] * 20_000
    evidence = solve("r ~ Gamma(2, 1); x ~ Poisson(r)", data, show="evidence").evidence
    shape = 2 + sum(data)
    known = gammaln(shape) - shape * log(100_001) - gammaln([x + 1 for x in data]).sum()
    assert evidence.value == 0
    assert evidence.log_value == pytest.approx(known, rel=1e-9)


def test_the_evidence_of_very_many_measurements_has_a_logarithm():
    data = [0.5, 2.25, 3, 3.5, 4.75] * 20_000
    solved = solve("mu ~ Normal(0, 4); x ~ Normal(mu, 1)", data, show="evidence")
    mean, variance = (solved.posterior["parameters"][name].value for name in ("mean", "var"))
    joint = stats.norm.logpdf(data, mean).sum() + stats.norm.logpdf(mean, 0, 2)
    assert solved.evidence.log_value == pytest.approx(joint - stats.norm.logpdf(0, 0, variance**0.5), rel=1e-9)


@pytest.mark.parametrize(
    ("model", "families"),
    [
        ("x ~ Normal(mu, sigma^2)", {"mu": "Normal", "sigma^2": "InverseGamma"}),
        ("x ~ Rayleigh(sigma)", {"sigma^2": "InverseGamma"}),
        ("x ~ Uniform(0, theta)", {"theta": "Pareto"}),
        ("x ~ Cauchy(theta, 1)", None),
    ],
)
def test_without_a_prior_the_conjugate_family_is_found(model, families):
    assert solve(model, show="conjugate_prior").conjugate_prior == families


def test_the_term_that_spoils_conjugacy_is_shown():
    page = solve("r ~ LogNormal(0, 1); x ~ Poisson(r)", show="posterior").text(width=200)
    assert "has a term that is proportional to r," in page
