"""Bayes estimates against a direct minimisation of the expected loss, and Bayes factors against quadrature."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from derivations import solve
from derivations.errors import InputError

COUNTS, SHARES, POINTS = [1, 2, 4], [0.2, 0.5, 0.9], [1, 2, 4.5]
POISSON = "t ~ Gamma(2, 1); x ~ Poisson(t)"

# The model, its data, the density of one observation, the prior, the posterior's range, and a null hypothesis.
MODELS = {
    "gamma": (POISSON, COUNTS, stats.poisson.pmf, stats.gamma(2), (0, 30), 1.5),
    "normal": ("t ~ Normal(0, 4); x ~ Normal(t, 1)", POINTS, stats.norm.pdf, stats.norm(0, 2), (-9, 12), 1),
    "typed": (
        "t ~ Exponential(1); x ~ density(t*x^(t-1)) on 0 < x < 1",
        SHARES,
        stats.powerlaw.pdf,
        stats.expon(),
        (0, 30),
        1,
    ),
    "moving end": (
        "t ~ Pareto(1, 4); x ~ Uniform(0, t)",
        COUNTS,
        lambda x, t: stats.uniform.pdf(x, 0, t),
        stats.pareto(4),
        (4, 400),
        5,
    ),
    "no family": ("t ~ Normal(0, 4); x ~ Cauchy(t, 1)", POINTS, stats.cauchy.pdf, stats.norm(0, 2), (-12, 14), 0),
}


def least(function, ends):
    return optimize.minimize_scalar(function, bounds=ends, options={"xatol": 1e-8}).x


def minimiser(loss, grid, heights):
    return least(lambda d: integrate.trapezoid(loss(grid, d) * heights, grid) / heights.max(), (grid[0], grid[-1]))


@pytest.mark.parametrize(("model", "data", "density", "prior", "ends", "null"), MODELS.values(), ids=MODELS)
def test_the_usual_losses_and_the_bayes_factor(model, data, density, prior, ends, null):
    grid = np.linspace(ends[0] + 1e-9, ends[1], 200_001)
    joint = prior.pdf(grid) * density(np.array(data)[:, None], grid).prod(axis=0)
    solved = solve(model, data, null={"t": null}, show="bayes_estimate,bayes_factor")
    found = {kind: estimates["t"].value for kind, estimates in solved.bayes_estimate.items()}
    expected = {
        "squared": minimiser(lambda t, d: (t - d) ** 2, grid, joint),
        "absolute": minimiser(lambda t, d: abs(t - d), grid, joint),
        "zero_one": grid[joint.argmax()],
    }
    assert found == pytest.approx(expected, rel=5e-4)
    factor = density(data, null).prod() / integrate.trapezoid(joint, grid)
    assert solved.bayes_factor.value == pytest.approx(factor, rel=1e-5)


@pytest.mark.parametrize(
    ("stated", "loss", "is_closed"),
    [
        ("loss(t, d) = (t - d)^2/t", lambda t, d: (t - d) ** 2 / t, True),
        ("L(t, a) = exp(c*(a - t)) - c*(a - t) - 1; c = 2", lambda t, d: np.exp(2 * (d - t)) - 2 * (d - t), True),
        ("loss(d, t) = d/t - log(d/t) - 1", lambda t, d: d / t - np.log(d / t), True),
        ("loss(t, d) = (log(t) - log(d))^2", lambda t, d: np.log(t / d) ** 2, False),
        ("loss(t, d) = (t - d)^4", lambda t, d: (t - d) ** 4, False),
        ("loss(t, d) = max(k*(t - d), d - t); k > 0; k = 3", lambda t, d: np.maximum(3 * (t - d), d - t), False),
        ("loss(t, d) = abs(t - d)/t", lambda t, d: abs(t - d) / t, False),
    ],
)
def test_a_stated_loss(stated, loss, is_closed):
    grid = np.linspace(1e-6, 15, 100_001)
    estimate = solve(f"{POISSON}; {stated}", COUNTS, show="bayes_estimate").bayes_estimate["stated"]["t"]
    assert estimate.value == pytest.approx(minimiser(loss, grid, stats.gamma.pdf(grid, 9, scale=1 / 4)), rel=2e-4)
    assert estimate.closed_form is is_closed


def test_a_loss_that_weighs_errors_near_the_ends_of_a_probability():
    solved = solve("t ~ Beta(2, 3); x ~ Bernoulli(t); loss(t, d) = (t - d)^2/(t*(1 - t))", [1, 0, 0])
    grid = np.linspace(1e-6, 1 - 1e-6, 100_001)
    expected = minimiser(lambda t, d: (t - d) ** 2 / (t * (1 - t)), grid, stats.beta.pdf(grid, 3, 5))
    assert solved.bayes_estimate["stated"]["t"].value == pytest.approx(expected, rel=1e-5)


def test_a_finite_prior():
    model = "t ~ Discrete({0.1: 0.5, 0.6: 0.1, 0.9: 0.4}); x ~ Bernoulli(t)"
    values = np.array([0.1, 0.6, 0.9])
    joint = np.array([0.5, 0.1, 0.4]) * values * (1 - values)
    solved = solve(model, [1, 0], null={"t": 0.6})
    assert "bayes_estimate" not in solved.results
    assert solved.bayes_factor.value == pytest.approx(0.24 / joint.sum())
    found = [each["t"].value for each in solve(model, [1, 0], show="bayes_estimate").bayes_estimate.values()]
    assert found == pytest.approx([values @ joint / joint.sum(), 0.6, 0.1])


def test_the_bayes_factor_with_a_nuisance_parameter():
    model, spread = "v ~ InverseGamma(3, 2); m ~ Normal(0, v); x ~ Normal(m, v)", np.eye(3) + 1
    under_null = stats.multivariate_normal(cov=1.5 * spread).pdf(POINTS)
    evidence = stats.multivariate_t(shape=spread * 2 / 3, df=6).pdf(POINTS)
    found = solve(model, POINTS, null={"v": 1.5}, show="bayes_factor").bayes_factor
    assert found.value == pytest.approx(under_null / evidence)


def test_the_bayes_factor_of_long_data_has_a_logarithm():
    solved = solve("t ~ Beta(1, 1); x ~ Bernoulli(t)", counts="1:9000,0:1000", null={"t": 0.5}, show="bayes_factor")
    assert solved.bayes_factor.log_value == pytest.approx(10_000 * np.log(0.5) - special.betaln(9001, 1001))


def test_what_does_not_exist_has_a_note():
    solved = solve("t ~ Flat(); x ~ Uniform(0, t)", COUNTS, null={"t": 5}, show="bayes_estimate,bayes_factor")
    assert solved.bayes_estimate["absolute"]["t"].value == pytest.approx(stats.pareto(2, scale=4).median())
    for blank, cause in ((solved.bayes_estimate["squared"]["t"], "finite"), (solved.bayes_factor, "constant factor")):
        assert blank.value is None
        assert cause in str(blank.note)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (f"{POISSON}; loss(t, d) = -(t - d)^2", COUNTS),
        (f"{POISSON}; loss(t, d) = log(1 + (t - d)^2)", COUNTS),
        (f"{POISSON}; loss(t, d) = min(1, abs(t - d))", COUNTS),
        ("t ~ Normal(0, 1); x ~ Normal(t, 1); loss(t, d) = d*t - log(d)", [-3]),
    ],
)
def test_a_loss_with_no_minimum_in_reach_gives_no_number(model, data):
    estimate = solve(model, data, show="bayes_estimate").bayes_estimate["stated"]["t"]
    assert estimate.value is None
    assert estimate.note


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("x ~ Poisson(t); loss(t, d) = (t - d)^2", "with a prior"),
        (f"{POISSON}; loss(t) = t^2", "as in loss"),
        (f"{POISSON}; loss(t, x) = (t - x)^2", "anywhere else"),
        (f"{POISSON}; loss(t, d) = (x - d)^2*t", "observation"),
        (f"{POISSON}; loss(t, d) = t^2", "does not depend on d"),
        (f"{POISSON}; loss(t, d) = (t - d)^2; loss(t, e) = abs(t - e)", "only one loss"),
        ("t ~ Dirichlet(alpha); x ~ Categorical(t); loss(t, d) = (t - d)^2", "number"),
    ],
)
def test_a_faulty_loss_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        solve(model)
