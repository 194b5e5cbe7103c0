"""Test statistics, p-values and confidence intervals, against SciPy and simulation."""

import json

import numpy as np
import pytest
from scipy import special, stats

from derivations import solve
from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import SymbolicSolution

POINTS = np.array([0.8, 2.3, 1.1, 0.5, 3.4, 1.9, 1.3])
TESTS = ("likelihood_ratio", "wald", "score")


def numbers(solved, part):
    return [solved.tests[test][part].value for test in TESTS]


def test_the_three_statistics_of_a_rate():
    counts, null = np.array([2, 0, 3, 1, 4]), 1.2
    mean, size = counts.mean(), len(counts)
    drop = stats.poisson(mean).logpmf(counts).sum() - stats.poisson(null).logpmf(counts).sum()
    expected = [2 * drop, size * (mean - null) ** 2 / mean, size * (mean - null) ** 2 / null]
    solved = solve("x ~ Poisson(w)", counts, null={"w": null}, show="tests")
    assert numbers(solved, "statistic") == pytest.approx(expected)
    assert numbers(solved, "p_value") == pytest.approx(stats.chi2(1).sf(expected))


@pytest.mark.parametrize("null", [{"a": 1}, {"b": 1}, {"a": 2, "b": 1}])
def test_the_statistics_with_two_unknowns_that_are_not_orthogonal(null):
    def fitted(fixed):
        held = {"fa": fixed.get("a"), "fscale": fixed.get("b") and 1 / fixed["b"]}
        if len(fixed) == 2:
            return np.array([fixed["a"], fixed["b"]])
        shape, _, scale = stats.gamma.fit(POINTS, floc=0, **{key: value for key, value in held.items() if value})
        return np.array([shape, 1 / scale])

    def height(a, b):
        return stats.gamma(a, scale=1 / b).logpdf(POINTS).sum()

    def covariance(a, b):
        return np.linalg.inv(len(POINTS) * np.array([[special.polygamma(1, a), -1 / b], [-1 / b, a / b**2]]))

    free, (a, b), tested = fitted({}), fitted(null), ["ab".index(name) for name in null]
    distance = (free - (a, b))[tested]
    slope = np.array([np.sum(np.log(b * POINTS) - special.digamma(a)), np.sum(a / b - POINTS)])
    wald = distance @ np.linalg.solve(covariance(*free)[np.ix_(tested, tested)], distance)
    expected = [2 * (height(*free) - height(a, b)), wald, slope @ covariance(a, b) @ slope]
    solved = solve("x ~ Gamma(a, b)", POINTS, null=null, show="tests")
    assert numbers(solved, "statistic") == pytest.approx(expected, rel=1e-3)
    assert numbers(solved, "p_value") == pytest.approx(stats.chi2(len(null)).sf(expected), rel=1e-3)


def test_the_tests_of_a_die_are_the_usual_ones():
    counts, null = np.array([8, 12, 5]), np.array([0.2, 0.3, 0.5])
    solved = solve("x ~ Categorical(w)", counts=counts, null={"w": null}, show="tests")
    expected = [stats.power_divergence(counts, 25 * null, lambda_=power).pvalue for power in (0, -2, 1)]
    assert numbers(solved, "p_value") == pytest.approx(expected)


def test_a_p_value_may_be_one_or_too_small_for_a_float():
    assert numbers(solve("x ~ Bernoulli(w)", [1, 0], null={"w": 0.5}, show="tests"), "p_value") == [1, 1, 1]
    tiny = solve("x ~ Bernoulli(w)", counts="1:9000,0:1000", null={"w": 0.5}, show="tests").tests["score"]["p_value"]
    assert tiny.log_value == pytest.approx(np.log(2) + stats.norm.logsf(80))


@pytest.mark.parametrize(
    ("model", "data", "null", "ratio", "why"),
    [
        ("x ~ Pareto(w, 3)", [2, 4], 1, 12 * np.log(2), "support moves"),
        ("x ~ Pareto(w, 3)", [2, 4], 3, None, "support moves"),
        ("x ~ Normal(w, 1); w >= 0", [1, 2], 0, 4.5, "hypothesis lies on an edge"),
        ("x ~ Poisson(w)", [0, 0], 1, 4, "estimate lies on an edge"),
        ("x ~ Laplace(w, 1)", [1, 2, 4], 0, 8, "kinks"),
    ],
)
def test_no_p_value_is_given_without_the_limit(model, data, null, ratio, why):
    tests = json.loads(solve(model, data, null={"w": null}, show="tests").json())["results"]["tests"]
    assert tests["likelihood_ratio"]["statistic"]["value"] == pytest.approx(ratio)
    assert all(tests[test]["p_value"]["value"] is None and why in tests[test]["p_value"]["note"] for test in TESTS)


def test_the_intervals_of_a_log_normal():
    logs, size = np.log(POINTS), len(POINTS)
    found = solve("x ~ LogNormal(m, s^2)", POINTS, show="confidence_interval").confidence_interval
    assert found["wald"]["m"].value == pytest.approx(stats.norm.interval(0.95, logs.mean(), stats.sem(logs, ddof=0)))
    assert found["exact"]["m"].value == pytest.approx(stats.t.interval(0.95, size - 1, logs.mean(), stats.sem(logs)))
    assert found["exact"]["s"].value == pytest.approx(
        np.sqrt(size * logs.var() / stats.chi2(size - 1).ppf([0.975, 0.025]))
    )


@pytest.mark.parametrize("data", [[1, 3], [0, 0], [5, 5]])
def test_the_exact_interval_of_a_binomial_is_that_of_clopper_and_pearson(data):
    found = solve("x ~ Binomial(5, w)", data, show="confidence_interval").confidence_interval
    assert found["exact"]["w"].value == pytest.approx(tuple(stats.binomtest(sum(data), 10).proportion_ci()))
    assert (found["wald"]["w"].value is None) == (sum(data) in (0, 10))


def test_the_exact_interval_of_a_count_that_falls_with_the_unknown():
    found = solve("x ~ Geometric(w)", [1, 4, 2], show="confidence_interval").confidence_interval["exact"]["w"]
    assert found.value == pytest.approx([stats.beta(3, 5).ppf(0.025), stats.beta(3, 4).ppf(0.975)])


@pytest.mark.parametrize(
    ("model", "law", "statistic"),
    [
        ("x ~ Rayleigh(w)", stats.rayleigh(scale=2), lambda x: np.sqrt((x**2).sum(-1))),
        ("x ~ density(w*x^(w - 1)) on 0 < x < 1; w > 0", stats.powerlaw(2), lambda x: -1 / np.log(x).sum(-1)),
        ("x ~ density(2*x/w^2) on 0 < x < w; w > 0", stats.powerlaw(2, scale=2), lambda x: x.max(-1)),
    ],
)
def test_an_exact_interval_misses_on_each_side_one_time_in_forty(model, law, statistic):
    """The ends are multiples of the statistic, so two samples tell the rule, and the rest need not be solved."""
    samples = law.rvs(size=(200_000, 5), random_state=np.random.default_rng(3))
    general = SymbolicSolution(pose(model).model, ["confidence_interval"], strict=True)
    multiples = []
    for sample in np.round(samples[:2], 4):
        results = general.worked(pose(general.model, ",".join(map(str, sample)))).results
        multiples.append(np.array(results["confidence_interval"]["exact"]["w"].value) / statistic(sample))
    assert multiples[0] == pytest.approx(multiples[1])
    lower, upper = np.outer(multiples[0], statistic(samples))
    assert [np.mean(lower > 2), np.mean(upper < 2)] == pytest.approx([0.025, 0.025], abs=0.0015)


@pytest.mark.parametrize("data", [[1.5], [2, 2]])
def test_a_sample_without_scatter_has_no_interval(data):
    found = solve("x ~ Normal(m, v)", data, show="confidence_interval").confidence_interval
    assert all(interval.value is None and interval.note for kind in found.values() for interval in kind.values())


def test_a_ratio_on_a_moving_support_says_for_which_data_it_holds():
    sentence = "possible under the hypothesis"
    assert sentence in " ".join(solve("x ~ Uniform(0, theta)", show="tests").text().split())
    assert sentence not in " ".join(solve("x ~ Poisson(theta)", show="tests").text().split())
