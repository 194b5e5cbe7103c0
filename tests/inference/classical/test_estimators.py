"""The method of moments, and the exact errors of the maximum likelihood estimator, against SciPy and simulation."""

import json

import numpy as np
import pytest
from scipy import stats

from derivations import InputError, solve

SIZE, SAMPLES = 9, 200_000
TIMES = np.array([1, 2, 0.5, 3, 1.5, 2.5, 1, 2, 4])
POINTS = [0.4, 0.15, 0.7, 0.22, 0.9, 0.31]
ERRORS = "bias,variance,mse"


def drawn(law, samples=None):
    return law.rvs(size=SIZE if samples is None else (samples, SIZE), random_state=np.random.default_rng(7))


@pytest.mark.parametrize(
    ("model", "truth", "law", "estimator"),
    [
        ("x ~ Geometric(w)", {"w": 0.3}, stats.geom(0.3), lambda x: 1 / x.mean(1)),
        ("x ~ Rayleigh(w)", {"w": 2}, stats.rayleigh(scale=2), lambda x: np.sqrt((x**2).mean(1) / 2)),
        ("x ~ Pareto(w, 3)", {"w": 2}, stats.pareto(3, scale=2), lambda x: x.min(1)),
        ("x ~ Uniform(-w, w)", {"w": 2}, stats.uniform(-2, 4), lambda x: abs(x).max(1)),
        ("x ~ LogNormal(m, w)", {"m": 0, "w": 0.25}, stats.lognorm(0.5), lambda x: np.log(x).var(1)),
        (
            "x ~ density((w + 1)*x^w) on 0 < x < 1; w > -1",
            {"w": 2},
            stats.powerlaw(3),
            lambda x: -1 / np.log(x).mean(1) - 1,
        ),
        ("x[n] ~ Poisson(w*t[n])", {"w": 2}, stats.poisson(2 * TIMES), lambda x: x.sum(1) / TIMES.sum()),
    ],
)
def test_the_errors_are_those_of_a_simulation(model, truth, law, estimator):
    settings = {"t": TIMES} if "t[n]" in model else {}
    solved = solve(model, np.round(drawn(law), 3), set=settings, truth=truth, show=ERRORS)
    errors = estimator(drawn(law, SAMPLES)) - truth["w"]
    terms = {"bias": errors, "variance": (errors - errors.mean()) ** 2, "mse": errors**2}
    for result, each in terms.items():
        assert solved.results[result]["w"].value == pytest.approx(each.mean(), abs=4 * stats.sem(each))


def test_the_errors_state_the_sizes_that_they_need():
    solved = solve("x ~ Pareto(1, a)", [1.5, 2], truth={"a": 3}, show=ERRORS)
    assert solved.bias["a"].value == 3
    assert solved.variance["a"].value is solved.mse["a"].value is None
    assert "if N > 1" in solved.text() and "if N > 2" in solved.text()
    assert solve("x ~ Pareto(1, a)", [1.5], truth={"a": 3}, show="bias").bias["a"].value is None


@pytest.mark.parametrize(
    ("model", "why"),
    [
        ("x ~ Poisson(exp(w))", "no finite estimate"),
        ("x ~ Normal(w, 1); w >= 0", "only for some samples"),
        ("x ~ Laplace(w, 1)", "median"),
        ("x ~ Cauchy(w, 1)", "no formula"),
    ],
)
def test_an_error_that_is_out_of_reach_says_why(model, why):
    reply = json.loads(solve(model, [1, 2, 4], truth={"w": 1}, show=ERRORS).json())["results"]
    assert all(
        reply[result]["w"]["value"] is None and why in reply[result]["w"]["note"] for result in ERRORS.split(",")
    )


@pytest.mark.parametrize(
    ("model", "law"),
    [
        ("x ~ Beta(a, b)", stats.beta),
        ("x ~ Uniform(a, b)", lambda a, b: stats.uniform(a, b - a)),
        ("x ~ LogNormal(a, b)", lambda a, b: stats.lognorm(np.sqrt(b), scale=np.exp(a))),
    ],
)
def test_the_matched_distribution_has_the_moments_of_the_sample(model, law):
    estimates = solve(model, POINTS, show="method_of_moments").method_of_moments
    assert law(estimates["a"].value, estimates["b"].value).stats() == pytest.approx((np.mean(POINTS), np.var(POINTS)))


def test_an_estimate_whose_brackets_are_both_negative_is_found():
    counts = [0, 6, 2, 5, 1]
    a, b = solve("x ~ BetaBinomial(6, a, b)", counts, show="method_of_moments").method_of_moments.values()
    assert stats.betabinom(6, a.value, b.value).stats() == pytest.approx((np.mean(counts), np.var(counts)))


def test_a_moment_that_says_nothing_is_passed_over():
    found = solve("x ~ Laplace(0, b)", POINTS, show="method_of_moments").method_of_moments["b"]
    assert stats.laplace(0, found.value).moment(2) == pytest.approx(np.mean(np.square(POINTS)))


def test_the_method_of_moments_keeps_to_the_range_and_needs_its_moments():
    tilted = "x ~ density((1 + w*x)/2) on -1 < x < 1; -1 < w < 1"
    assert solve(tilted, [0.2, 0.3], show="method_of_moments").method_of_moments["w"].value == 0.75
    assert solve(tilted, [0.5, 0.3], show="method_of_moments").method_of_moments["w"].value is None
    assert solve("x ~ Cauchy(w, 1)", POINTS, show="method_of_moments").method_of_moments["w"].value is None
    assert "impossible" in solve("x ~ Uniform(0, w)", [1, 1, 10], show="method_of_moments,example").text()


def test_only_the_json_has_the_method_of_moments_unasked():
    solved = solve("x ~ Geometric(w)", [1, 4])
    assert "moments" not in solved.text()
    assert json.loads(solved.json())["results"]["method_of_moments"]["w"]["exact"] == "2/5"


@pytest.mark.parametrize(
    ("model", "law", "is_attained"),
    [
        ("x ~ Binomial(5, w)", lambda w: stats.binom(5, w), True),
        ("x ~ Normal(0, w)", lambda w: stats.norm(0, np.sqrt(w)), True),
        ("x ~ Gamma(3, w)", lambda w: stats.gamma(3, scale=1 / w), False),
    ],
)
def test_the_bound_is_the_inverse_variance_of_the_score(model, law, is_attained):
    def logarithm(w, x):
        return law(w).logpmf(x) if "Binomial" in model else law(w).logpdf(x)

    information = law(0.4).expect(lambda x: ((logarithm(0.4001, x) - logarithm(0.3999, x)) / 0.0002) ** 2)
    solved = solve(model, [1, 2, 4], truth={"w": 0.4}, show="cramer_rao")
    assert solved.cramer_rao["w"].value == pytest.approx(1 / (3 * information), rel=1e-5)
    assert solved.cramer_rao_attained["w"] is is_attained


def test_there_is_no_bound_where_the_support_moves():
    solved = solve("x ~ Pareto(w, 3)", [1, 2], truth={"w": 1}, show="cramer_rao")
    assert solved.cramer_rao["w"].value is solved.cramer_rao_attained["w"] is None


@pytest.mark.parametrize(
    ("model", "values", "message"),
    [
        ("x ~ Normal(m, v)", {"v": -2}, "needs v > 0"),
        ("x ~ Uniform(a, b)", {"a": 2, "b": 1}, "needs a < b"),
        ("x ~ Normal(m, v)", {"x": 1}, "not an unknown"),
        ("x ~ Poisson(lambda)", {"lamda": 1}, "has no lamda"),
        ("x ~ Normal(m, 1); y ~ Normal(m, 2); observed x, y", {"m": 1}, "one sample"),
    ],
)
@pytest.mark.parametrize("option", ["truth", "null"])
def test_values_that_do_not_fit_the_model_are_refused(option, model, values, message):
    with pytest.raises(InputError, match=f"--{option}.*{message}"):
        solve(model, **{option: values})


@pytest.mark.parametrize(
    ("model", "data"),
    [
        ("x ~ Poisson(w)", [2, 0, 7]),
        ("x ~ Geometric(w)", [2, 1, 7]),
        ("x ~ Normal(m, w)", POINTS),
        ("x ~ Pareto(m, w)", [2, 3, 7]),
        ("x ~ LogNormal(m, w)", POINTS),
        ("x ~ Cauchy(w, 1)", POINTS),
    ],
)
def test_the_estimates_that_only_the_json_has_are_those_that_the_page_derives(model, data):
    unshown, shown = (json.loads(solve(model, data, show=show).json()) for show in (None, "method_of_moments"))
    assert unshown["results"]["method_of_moments"] == shown["results"]["method_of_moments"]
