"""An estimate's formula holds for data on every side of its range, and not only for the usual ones."""

import numpy as np
import pytest
from scipy import stats
from sympy import Max, Min, Piecewise, Rational, Symbol

from derivations import solve

RESTRICTED = [
    ("x ~ Normal(t, 1); t >= 0", (0, 9), lambda x, t: stats.norm.logpdf(x, t), ["-1.5,0.2", "1,2"]),
    ("x ~ Normal(t, 1); 1 <= t <= 3", (1, 3), lambda x, t: stats.norm.logpdf(x, t), ["-1,0", "2,2.5", "4,7"]),
    ("x ~ Normal(0, t^2); t >= 2", (2, 9), lambda x, t: stats.norm.logpdf(x, 0, t), ["1,-1", "3,-4"]),
    ("x ~ Normal(t^2, 1); t >= 0", (0, 9), lambda x, t: stats.norm.logpdf(x, t**2), ["-1,-2", "3,5"]),
    ("x ~ Normal(1/t, 1); 1 <= t <= 2", (1, 2), lambda x, t: stats.norm.logpdf(x, 1 / t), ["-1", "0.8", "3"]),
    ("x ~ Bernoulli(t); 0.2 <= t <= 0.7", (0.2, 0.7), stats.bernoulli.logpmf, ["0,0", "0,1", "1,1"]),
    ("x ~ Poisson(t); t >= 2", (2, 9), stats.poisson.logpmf, ["0,0", "3,4"]),
    ("x ~ Exponential(t); 1 <= t <= 2", (1, 2), lambda x, t: np.log(t) - t * x, ["5,6", "0.8", "0.1", "0"]),
    ("x ~ Laplace(t, 1); t >= 0", (0, 9), stats.laplace.logpdf, ["-1,-2,1", "1,2,7"]),
    ("x ~ density(t*x^(t-1)) on 0 < x < 1; t >= 1", (1, 9), lambda x, t: stats.beta.logpdf(x, t, 1), ["0.1", "0.7"]),
]


@pytest.mark.parametrize(("model", "ends", "log_density", "samples"), RESTRICTED)
def test_a_restricted_estimate_is_the_highest_point_of_its_range(model, ends, log_density, samples):
    grid = np.linspace(*ends, 90_001)
    for sample in samples:
        best = grid[np.argmax(sum(log_density(float(x), grid) for x in sample.split(",")))]
        estimate = solve(model, data=sample, show="mle").mle["t"]
        assert estimate.value == pytest.approx(best, abs=2e-4)
        assert isinstance(estimate.expr, Max | Min | Piecewise)


def test_the_box_of_a_restricted_mean():
    solved = solve("x ~ Normal(theta, 1); theta >= 0", show="mle")
    assert "│ θ̂ = max(0, x̄)" in solved.text()


@pytest.mark.parametrize(("heads", "tails", "mode"), [(0, 3, 0), (1, 0, 1), (0, 1, 0), (2, 1, Rational(3, 4))])
def test_the_mode_under_jeffreys_prior_is_given_by_cases(heads, tails, mode):
    solved = solve("theta ~ Beta(0.5, 0.5); x ~ Bernoulli(theta)", data=[1] * heads + [0] * tails, show="map")
    counts = {Symbol("N_1"): heads, Symbol("N_0"): tails, Symbol("N"): heads + tails}
    assert solved.map["theta"].exact == solved.map["theta"].expr.xreplace(counts) == mode


def test_a_prior_that_keeps_the_mode_inside_needs_no_cases():
    assert not solve("theta ~ Beta(2, 2); x ~ Bernoulli(theta)", show="map").map["theta"].expr.has(Piecewise, Max)


def test_a_restricted_slope_moves_the_intercept():
    solved = solve("y_n ~ Normal(a + b*t_n, 1); known t; b >= 0", data="3,2,1", set={"t": "1,2,3"}, show="mle")
    assert (solved.mle["a"].exact, solved.mle["b"].exact) == (2, 0)


@pytest.mark.parametrize(("data", "estimate"), [("3,4", 100), ("100,101", 100.5), ("200", 101)])
def test_a_narrow_range_far_from_zero(data, estimate):
    assert solve("x ~ Normal(t, 1); 100 <= t <= 101", data=data, show="mle").mle["t"].value == estimate


def test_a_known_may_bound_the_range():
    assert solve("x ~ Normal(t, s^2); t >= s", data="1,2", set={"s": 3}, show="mle").mle["t"].exact == 3


@pytest.mark.parametrize(("data", "slope"), [("3,2,1", None), ("1,3,5", 2)])
def test_an_order_between_unknowns_is_never_broken(data, slope):
    solved = solve("y_n ~ Normal(a + b*t_n, 1); known t; a <= b", data=data, set={"t": "1,2,3"}, show="mle")
    assert solved.mle["b"].value == slope
    assert any("if" in line and "≤" in line for line in solved.text().splitlines() if "│" in line)


def test_unknowns_that_an_equation_ties_get_no_estimate():
    solved = solve("x ~ Categorical([p, q])", data="1,2,2", show="mle")
    assert solved.mle["p"].value is None
    assert "the unknowns are tied by p + q = 1" in solved.text()


@pytest.mark.parametrize(
    ("model", "data", "estimate"),
    [
        ("t ~ Discrete({0.5: 0.9, 0.8: 0.1}); x ~ Bernoulli(t)", "1,0,0,0,0,0,0,0,0,0", 0.1),
        ("t ~ Poisson(3); x ~ Normal(t, 1)", "-1.5,1.2", -0.15),
        ("t ~ Uniform(1, 2); x ~ Normal(0, t^2)", "5,-5", 5),
        ("t ~ Uniform(0, 1); x ~ Poisson(2*t)", "5,7", 3),
        ("t ~ Uniform(0, 1); x ~ Poisson(exp(t))", "9,11", np.log(10)),
        ("t ~ Discrete({0.2: 0.5, 0.4: 0.5}); x ~ Categorical([t^2, 2*t*(1-t), (1-t)^2])", "1,1,2", 5 / 6),
    ],
)
def test_the_prior_does_not_bound_the_maximum_likelihood_estimate(model, data, estimate):
    assert solve(model, data=data, show="mle").mle["t"].value == pytest.approx(estimate)


def test_a_root_that_may_not_be_real_is_boxed_with_its_condition():
    assert "│ t̂ = log x̄  if x̄ > 0" in solve("x ~ Normal(exp(t), 1)", show="mle").text()


def test_a_moment_that_may_be_infinite_is_boxed_with_its_condition():
    solved = solve("v ~ InverseGamma(a, b); x ~ Normal(0, v)", show="posterior_mean")
    assert any("if" in line for line in solved.text().splitlines() if "│" in line)
