"""Regressions on covariates as they come: far from 0, badly scaled, correlated, separating, and long."""

import numpy as np
import pytest
from scipy import special

from derivations import solve

LOGISTIC = "y_n ~ Bernoulli(1/(1 + exp(-({})))); known {}"
POISSON = "y_n ~ Poisson(exp({})); known {}"


def lines(numbers):
    return "\n".join(f"{number:.6f}" for number in numbers)


def solved(model, y, covariates, show="mle"):
    names = "tuv"[: len(covariates)]
    predictor = " + ".join(["a", *(f"{slope}*{name}_n" for slope, name in zip("bcd", names, strict=False))])
    settings = dict(zip(names, map(lines, covariates), strict=True))
    return solve(model.format(predictor, ", ".join(names)), data=lines(y), set=settings, show=show)


def fitted(y, covariates, mean, variance):
    """Estimates and standard errors, by reweighted least squares on standardised covariates."""
    centres, scales = covariates.mean(axis=1), covariates.std(axis=1)
    design = np.column_stack([np.ones(y.size), (covariates.T - centres) / scales])
    slopes = np.zeros(design.shape[1])
    for _ in range(60):
        means = mean(design @ slopes)
        information = design.T * variance(means) @ design
        slopes += np.linalg.solve(information, design.T @ (y - means))
    back = np.diag([1, *1 / scales])
    back[0, 1:] = -centres / scales
    return back @ slopes, np.sqrt(np.diag(back @ np.linalg.inv(information) @ back.T))


COVARIATES = {
    "three plain": lambda z: z,
    "income and a trace": lambda z: [50_000 + 15_000 * z[0], z[1] / 1000],
    "a year and its square": lambda z: [2005 + 8 * z[0], (2005 + 8 * z[0]) ** 2],
    "seconds since 1970": lambda z: [1.7e9 + 20_000 * z[0]],
}


@pytest.mark.parametrize(
    ("model", "kind", "size"),
    [
        *((LOGISTIC, kind, 40) for kind in COVARIATES),
        (POISSON, "a year and its square", 40),
        (POISSON, "income and a trace", 10_000),
    ],
)
def test_estimates_and_standard_errors(model, kind, size):
    random = np.random.default_rng(5)
    z = random.normal(size=(3, size))
    covariates = np.round(COVARIATES[kind](z), 6)
    if model == LOGISTIC:
        y = random.binomial(1, special.expit(z[0]))
        estimates, errors = fitted(y, covariates, special.expit, lambda p: p * (1 - p))
    else:
        y = random.poisson(np.exp(1 + z[0] / 2))
        estimates, errors = fitted(y, covariates, np.exp, lambda mean: mean)
    results = solved(model, y, covariates, "mle, information").results
    for name, estimate, error in zip("abcd", estimates, errors, strict=False):
        assert results["mle"][name].value == pytest.approx(estimate, abs=1e-6 * error)
        assert results["standard_error"][name].value == pytest.approx(error, rel=1e-5)


YEARS, NOISE = np.arange(2001.0, 2009), np.array([0.3, -1.2, 0.8, 0.1, -0.5, 1.4, -0.9, 0.6])


@pytest.mark.parametrize(
    ("model", "y", "covariates", "why"),
    [
        (LOGISTIC, [0, 0, 0, 0, 1, 1, 1, 1], [YEARS], "no_maximum"),
        (LOGISTIC, [1, 1, 0, 1, 0, 0, 1, 1], [YEARS < 2003, NOISE], "no_maximum"),
        (LOGISTIC, [1] * 8, [NOISE], "no_maximum"),
        (POISSON, [0, 0, 4, 7, 2, 1, 3, 3], [YEARS < 2003], "no_maximum"),
        (LOGISTIC, [1, 1, 0, 1, 0, 0, 1, 1], [NOISE, 32 + 1.8 * NOISE], "not_unique"),
    ],
)
def test_data_that_leave_no_estimate(model, y, covariates, why):
    estimate = solved(model, y, covariates).mle["b"]
    assert estimate.value is None
    assert estimate.note.key == f"example.{why}"


def test_a_line_through_ten_thousand_points():
    random = np.random.default_rng(6)
    t = random.uniform(1990, 2020, 10_000).round(6)
    y = (1 + 2 * t + random.normal(size=t.size)).round(6)
    found = solved("y_n ~ Normal({}, w); known {}", y, [t]).mle
    line = np.polyfit(t, y, 1)
    assert [found["b"].value, found["a"].value] == pytest.approx(line, rel=1e-7)
    assert found["w"].value == pytest.approx(np.var(y - np.polyval(line, t)), rel=1e-9)
