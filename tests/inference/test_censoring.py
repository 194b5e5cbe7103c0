"""Right-censored data, against SciPy's densities and survival functions."""

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from derivations import solve
from derivations.errors import InputError
from derivations.inference.topics.topics import ALL_TOPICS

TIMES, EXACT = np.array([1.2, 2.5, 3, 4, 1.7]), np.array([1, 0, 1, 0, 1], dtype=bool)
RATE = "x ~ Exponential(t)"


def marked(values, exact=EXACT):
    return ",".join(f"{value}" if is_exact else f">{value}" for value, is_exact in zip(values, exact, strict=True))


def log_likelihood(law, values):
    density = law.logpmf if hasattr(law.dist, "pmf") else law.logpdf
    return density(values[EXACT]).sum() + law.logsf(values[~EXACT]).sum()


@pytest.mark.parametrize(
    ("model", "values", "law", "ends"),
    [
        ("x ~ Exponential(scale=t)", TIMES, lambda t: stats.expon(scale=t), (0.1, 20)),
        ("x ~ Rayleigh(t)", TIMES, lambda t: stats.rayleigh(scale=t), (0.1, 20)),
        ("x ~ Weibull(t, 3)", TIMES, lambda t: stats.weibull_min(t, scale=3), (0.1, 9)),
        ("x ~ Normal(t, 1)", TIMES, stats.norm, (0, 9)),
        ("x ~ Geometric(t)", np.array([1, 2, 5, 4, 2]), stats.geom, (0.01, 0.99)),
        ("x ~ density(t*x^(t-1)) on 0 < x < 1; t > 0", TIMES / 5, stats.powerlaw, (0.1, 20)),
    ],
)
def test_the_estimate_and_its_standard_error(model, values, law, ends):
    def height(t):
        return log_likelihood(law(t), values)

    best, step = optimize.minimize_scalar(lambda t: -height(t), bounds=ends, options={"xatol": 1e-9}).x, 1e-4
    curvature = (2 * height(best) - height(best - step) - height(best + step)) / step**2
    solved = solve(model, marked(values), show="information")
    assert solved.mle["t"].value == pytest.approx(best, rel=1e-5)
    assert solved.standard_error["t"].value == pytest.approx(curvature**-0.5, rel=1e-4)
    assert "censoring" in str(solved.fisher_information.note)


def test_two_unknowns_agree_with_scipys_fit_of_a_simulated_study():
    random = np.random.default_rng(7)
    lives, exits = 3 * random.weibull(1.5, 60), random.uniform(1, 6, 60)
    times, exact = np.minimum(lives, exits).round(3), lives < exits
    shape, _, scale = stats.weibull_min.fit(stats.CensoredData.right_censored(times, ~exact), floc=0)
    found = solve("x ~ Weibull(k, s)", marked(times, exact), show="mle").mle
    assert (found["k"].value, found["s"].value) == pytest.approx((shape, scale), rel=1e-3)


@pytest.mark.parametrize(
    ("model", "law", "family"),
    [
        (RATE, lambda t: stats.expon(scale=1 / t), "Gamma"),
        ("x ~ Pareto(1, t)", stats.pareto, "Gamma"),
        ("x ~ Rayleigh(t)", lambda t: stats.rayleigh(scale=t), None),
    ],
)
def test_the_posterior_and_what_follows_from_it(model, law, family):
    grid = np.linspace(1e-3, 25, 25_000)
    each = np.where(EXACT[:, None], law(grid).pdf(TIMES[:, None]), law(grid).sf(TIMES[:, None]))
    joint = each.prod(axis=0) * stats.gamma.pdf(grid, 2)
    evidence, first, predicted = (integrate.trapezoid(f * joint, grid) for f in (1, grid, law(grid).pdf(2)))
    topics = "posterior_mean,predictive,bayes_factor"
    solved = solve(f"t ~ Gamma(2, 1); {model}", marked(TIMES), at=2, null={"t": 1.5}, show=topics)
    assert solved.posterior["family"] == family
    found = solved.evidence, solved.posterior_mean["t"], solved.predictive, solved.bayes_factor
    expected = np.array([evidence**2, first, predicted, np.exp(log_likelihood(law(1.5), TIMES))]) / evidence
    assert [each.value for each in found] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("statement", "data", "settings"),
    [
        ("", "1, 2.5+, 3", {}),
        ("", "> 2.5\n1\n3\n", {}),
        ("", [1, "2.5+", 3], {}),
        ("", {"x": "1 >2.5 3"}, {}),
        ("", "id;x\n1;1\n2;2,5+\n3;3\n", {}),
        ("censored x", "1, 2.5+, 3", {}),
        ("censored x", "x,delta\n1,1\n2.5,0\n3,1\n", {}),
        ("censored x", "1, 2.5, 3", {"delta": "1,0,1"}),
    ],
)
def test_each_way_to_mark_a_value(statement, data, settings):
    assert solve(f"{RATE}; {statement}", data, set=settings, show="mle").mle["t"].value == pytest.approx(2 / 6.5)


def test_an_exponent_is_no_mark():
    assert solve(RATE, "1e+1, 10", show="mle").mle["t"].value == pytest.approx(0.1)


@pytest.mark.parametrize("topic", ["counts", "shrinkage", "sequential", "tests", "gibbs"])
def test_a_topic_for_exact_data_does_not_apply(topic):
    assert topic in ALL_TOPICS
    with pytest.raises(InputError, match="does not apply"):
        solve(f"t ~ Gamma(2, 1); {RATE}", "1, 2+", show=topic)


@pytest.mark.parametrize("model", ["x ~ Uniform(0, t)", "x ~ Gamma(t, 1)"])
def test_a_likelihood_that_is_out_of_reach_gives_no_estimate(model):
    estimate = solve(model, "1, 2+").mle["t"]
    assert estimate.value is None
    assert "censored" in str(estimate.note)


@pytest.mark.parametrize(
    ("model", "data", "options", "message"),
    [
        ("x ~ Geometric(t)", "1, 3+", {}, "at least 3 or more than 3"),
        ("x ~ Beta(t, 1)", "0.5, 1+", {}, "no value exceeds"),
        (f"{RATE}; censored x", "x,status\n1,1\n2,0\n", {}, "none is marked"),
        (f"{RATE}; censored y", None, {}, "name of the observation"),
        (RATE, "1;2,5+;3,5", {}, "decimal commas"),
        (f"{RATE}; y = sqrt(x)", "1, 2+", {}, "none of them censored"),
        (RATE, "1, <2", {}, "not a number"),
        (RATE, "1, 2+", {"truth": {"t": 1}}, "censored"),
        (RATE, "1, 2+", {"null": {"t": 1}}, "needs a prior"),
        (f"t ~ Jeffreys(); {RATE}", "1, 2+", {}, "how the censoring comes about"),
        (f"t ~ improper(1/t); {RATE}", "1+, 2+", {}, "posterior is improper"),
        (f"{RATE}; y ~ Exponential(t)", {"x": "1, 2+", "y": "1"}, {}, "not a number"),
    ],
)
def test_what_cannot_be_censored_is_refused(model, data, options, message):
    with pytest.raises(InputError, match=message):
        solve(model, data, **options)


@pytest.mark.parametrize(("model", "data"), [(RATE, "1+, 2+"), ("x ~ Poisson(t)", "0, 0")])
def test_an_estimate_at_the_end_of_its_range_says_so(model, data):
    estimate = solve(model, data, show="mle").mle["t"]
    assert estimate.exact == 0
    assert "end of the range" in str(estimate.note)
