"""Flat, Jeffreys and typed improper priors, against quadrature of SciPy's densities."""

import numpy as np
import pytest
from scipy import integrate, stats

from derivations import solve
from derivations.errors import InputError

TIMES, SHARES, COUNTS = [0.4, 1.5, 0.7, 2.2, 0.9], [0.2, 0.5, 0.9, 0.7], [3, 1, 4, 2]
POSITIVE, UNIT = (0, np.inf), (0, 1)

# The model, its data, the density of one observation, the prior, its range, and the posterior's family.
CASES = {
    "rate": (
        "t ~ Jeffreys(); x ~ Exponential(t)",
        TIMES,
        lambda x, t: stats.expon.pdf(x, scale=1 / t),
        lambda t: 1 / t,
        POSITIVE,
        "Gamma",
    ),
    "scale": (
        "t ~ Flat(); x ~ Exponential(scale=t)",
        TIMES,
        lambda x, t: stats.expon.pdf(x, scale=t),
        lambda t: 1,
        POSITIVE,
        "InverseGamma",
    ),
    "geometric": (
        "t ~ Jeffreys(); x ~ Geometric(t)",
        COUNTS,
        stats.geom.pmf,
        lambda t: 1 / (t * (1 - t) ** 0.5),
        UNIT,
        "Beta",
    ),
    "typed": (
        "t ~ Jeffreys(); x ~ density(t*x^(t-1)) on 0 < x < 1; t > 0",
        SHARES,
        stats.powerlaw.pdf,
        lambda t: 1 / t,
        POSITIVE,
        "Gamma",
    ),
    "moving end": (
        "t ~ improper(1/t); x ~ Uniform(0, t)",
        TIMES,
        lambda x, t: stats.uniform.pdf(x, 0, t),
        lambda t: 1 / t,
        (2.2, np.inf),
        "Pareto",
    ),
    "no family": (
        "t ~ Jeffreys(); x ~ Rayleigh(t)",
        TIMES,
        lambda x, t: stats.rayleigh.pdf(x, scale=t),
        lambda t: 1 / t,
        POSITIVE,
        None,
    ),
    "own range": ("t ~ Flat() on t > 1; x ~ Normal(t, 1)", TIMES, stats.norm.pdf, lambda t: 1, (1, np.inf), None),
}


@pytest.mark.parametrize(("model", "data", "density", "prior", "ends", "family"), CASES.values(), ids=CASES)
def test_the_posterior_agrees_with_quadrature(model, data, density, prior, ends, family):
    mass, first = (integrate.quad(lambda t, r=r: t**r * prior(t) * density(data, t).prod(), *ends)[0] for r in (0, 1))
    solved = solve(model, data, show="posterior_mean,evidence")
    assert solved.posterior["family"] == family
    assert solved.posterior_mean["t"].value == pytest.approx(first / mass, rel=1e-5)
    assert solved.evidence.value is None
    assert "constant factor" in str(solved.evidence.note)


def test_the_usual_priors_on_a_normal_give_students_interval():
    solved = solve("v ~ Jeffreys(); mu ~ Jeffreys(); x ~ Normal(mu, v)", TIMES, show="credible_interval")
    interval = solved.credible_interval["mu"]
    expected = stats.t.interval(0.95, len(TIMES) - 1, np.mean(TIMES), stats.sem(TIMES))
    assert (interval["lower"].value, interval["upper"].value) == pytest.approx(expected)
    assert "N > 1" in str(solved.posterior["note"])


def test_only_a_proper_posterior_is_drawn(tmp_path):
    model, path = "t ~ improper(1/t); x ~ Poisson(t)", tmp_path / "posterior.svg"
    for data, message in ((None, "integrates to 1"), ([0, 0], "posterior is improper")):
        with pytest.raises(InputError, match=message):
            solve(model, data, show="model", plot=path)
    solve(model, [0, 2], show="model", plot=path)
    assert path.exists()


def test_what_needs_a_normalised_prior_is_left_out():
    assert "prior_weight" not in solve("t ~ improper(t^2) on 0 < t < 1; x ~ Bernoulli(t)", [1, 0]).results
    with pytest.raises(InputError, match="does not apply"):
        solve("v ~ improper(1/v); mu ~ Flat(); x ~ Normal(mu, v)", show="elbo")


@pytest.mark.parametrize(
    ("model", "improper", "proper"),
    [
        ("t ~ improper(1/t); x ~ Poisson(t)", [0, 0], [0, 1]),
        ("t ~ Jeffreys(); x ~ Exponential(t)", [0], [0, 2]),
        ("t ~ Flat(); x ~ Uniform(0, t)", [2], [2, 1]),
        ("v ~ improper(1/v); mu ~ Flat(); x ~ Normal(mu, v)", [3, 3], [3, 4]),
        ("t ~ Flat(); x ~ Bernoulli(exp(t)/(1 + exp(t)))", [1, 1], [1, 0]),
        ("t ~ Flat(); x ~ Cauchy(0, t)", [1], [1, 2]),
    ],
)
def test_an_improper_posterior_is_refused(model, improper, proper):
    with pytest.raises(InputError, match="posterior is improper"):
        solve(model, improper, show="posterior")
    assert "proper only if" in str(solve(model, proper, show="posterior").posterior["note"])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("t ~ Flat(1); x ~ Poisson(t)", "takes no arguments"),
        ("t ~ improper(); x ~ Poisson(t)", "needs a formula"),
        ("t ~ Jefreys(); x ~ Poisson(t)", "did you mean Jeffreys"),
        ("t ~ improper(1 - t); x ~ Poisson(t)", "can be negative"),
        ("t ~ 0.5*improper(1/t) + 0.5*Gamma(1, 1); x ~ Poisson(t)", "mixture"),
        ("x ~ improper(t/x)", "must integrate to 1"),
        ("t ~ Jeffreys(); x ~ Uniform(0, t)", "no Jeffreys prior"),
        ("t ~ Flat(); x ~ Categorical(t)", "Dirichlet"),
        ("m ~ Flat(); t_n ~ Normal(m, 1); x_n ~ Normal(t_n, 1)", "needs proper priors"),
    ],
)
def test_a_misplaced_improper_prior_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        solve(model)
