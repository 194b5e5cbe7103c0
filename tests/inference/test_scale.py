"""Results do not depend on the units or the origin of the data, and are shown to the digits that their spread needs."""

from decimal import Decimal
from fractions import Fraction
from math import prod

import mpmath
import numpy as np
import pytest
from scipy import special, stats
from sympy import Integral, Rational, Symbol, exp

from derivations import solve
from derivations.proof.judge import Verdict, judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.written import Numeral

SUMMARIES = "posterior_mean, posterior_variance, credible_interval, example"
STANDARD = ["-1.3", "0.2", "0.5", "2.4", "-0.4", "0.9"]
PLACES = [("10000", "0.01"), ("-1700000000", "0.1"), ("0.000005", "0.000000001")]


def moved(numbers, shift, scale):
    return [f"{Decimal(shift) + Decimal(scale) * Decimal(number):f}" for number in numbers]


def lines(numbers):
    return "\n".join(f"{number:.6f}" for number in numbers)


def summaries(solved, name):
    interval = solved.results["credible_interval"][name]
    ends = [interval[side].value for side in ("lower", "upper")]
    return np.array([solved.posterior_mean[name].value, *ends]), solved.posterior_variance[name].value


@pytest.mark.parametrize(("shift", "scale"), PLACES)
def test_a_narrow_posterior_far_from_zero(shift, scale):
    model = f"m ~ Uniform(-2000000000, 2000000000); x ~ Normal(m, sd={scale})"
    places, variance = summaries(solve(model, data=moved(STANDARD, shift, scale), show=SUMMARIES), "m")
    known = stats.norm(np.mean(np.float64(STANDARD)), len(STANDARD) ** -0.5)
    assert (places - float(shift)) / float(scale) == pytest.approx(known.ppf([0.5, 0.025, 0.975]), abs=1e-4)
    assert variance / float(scale) ** 2 == pytest.approx(known.var(), rel=1e-5)


@pytest.mark.parametrize("family", ["Cauchy", "Laplace"])
def test_a_posterior_of_no_family_moves_with_the_data(family):
    def at(shift, scale):
        model = f"m ~ Uniform({', '.join(moved(['-50', '50'], shift, scale))}); x ~ {family}(m, {scale})"
        places, variance = summaries(solve(model, data=moved(STANDARD[:3], shift, scale), show=SUMMARIES), "m")
        return [*(places - float(shift)) / float(scale), variance / float(scale) ** 2]

    assert at("86400", "0.01") == pytest.approx(at("0", "1"), abs=1e-5)


def test_a_mean_whose_variance_is_unknown_too():
    data = moved(STANDARD, "1013", "0.1")
    solved = solve("m ~ Normal(1013, 1); s ~ Uniform(0, 1); x ~ Normal(m, sd=s)", data=data, show="posterior_variance")
    m, s = np.meshgrid(np.linspace(-4, 4, 4001), np.linspace(0.0005, 0.9995, 1000))
    weights = stats.norm.pdf(m) * np.prod([stats.norm.pdf(float(x) - 1013, m, s) for x in data], axis=0)
    mean = np.average(m, weights=weights)
    assert solved.posterior_mean["m"].value - 1013 == pytest.approx(mean, abs=1e-6)
    assert solved.posterior_variance["m"].value == pytest.approx(np.average((m - mean) ** 2, weights=weights), rel=1e-4)


def test_ten_thousand_readings_near_a_thousand():
    text = lines(np.random.default_rng(2).normal(1013.2, 0.05, 10_000))
    data = np.float64(text.split())
    solved = solve("m ~ Uniform(900, 1100); x ~ Normal(m, sd=0.05)", data=text)
    places, variance = summaries(solved, "m")
    assert places == pytest.approx(stats.norm(data.mean(), 0.0005).ppf([0.5, 0.025, 0.975]), abs=1e-8, rel=0)
    assert variance == pytest.approx(0.0005**2)
    peak = stats.norm(data.mean(), 0.05).logpdf(data).sum()
    assert solved.evidence.log_value == pytest.approx(peak + np.log(0.0005 * np.sqrt(2 * np.pi) / 200), abs=1e-6)


@pytest.mark.parametrize(
    "data",
    ["100.1 100.2 100.3", "100000.1 100000.2 100000.3", lines(np.random.default_rng(3).normal(1013, 0.01, 2000))],
    ids=["near 100", "near 100000", "many"],
)
def test_a_gamma_shape_from_data_that_hardly_vary(data):
    with mpmath.workdps(50):
        x = [mpmath.mpf(number) for number in data.split()]
        gap = mpmath.log(sum(x) / len(x)) - sum(map(mpmath.log, x)) / len(x)
        shape = mpmath.findroot(lambda a: (mpmath.log(a) - mpmath.digamma(a)) / gap - 1, 1 / (2 * gap))
    assert solve("x ~ Gamma(a, b)", data=data.split(), show="mle").mle["a"].value == pytest.approx(float(shape), 1e-8)


@pytest.mark.parametrize(("shift", "scale"), PLACES)
def test_a_searched_estimate_moves_with_the_data(shift, scale):
    location, width = stats.cauchy.fit(np.float64(STANDARD))
    found = solve("x ~ Cauchy(m, s)", data=moved(STANDARD, shift, scale), show="mle").mle
    assert (found["m"].value - float(shift)) / float(scale) == pytest.approx(location, abs=1e-3)
    assert found["s"].value / float(scale) == pytest.approx(width, abs=1e-3)


@pytest.mark.parametrize(
    ("topic", "row"),
    [("mle", "μ̂ = 303961/300 ≈ 1013.203"), ("posterior_mean", "≈ 1013.203"), ("map", "≈ 1013.203")],
)
def test_a_number_has_the_digits_that_its_spread_calls_for(topic, row):
    model, data = "mu ~ Normal(1000, 100); x ~ Normal(mu, 0.01)", "1013.1, 1013.2, 1013.31"
    shown = str(solve(model, data=data, show=f"{topic}, example")).split("Worked example")[1]
    assert row in shown
    assert "≈ 1013 " not in shown


@pytest.mark.parametrize(("digits", "verdict"), [("10000.005", Verdict.TESTED), ("10000.004", Verdict.WRONG)])
def test_the_judge_tells_a_mean_from_its_neighbour_where_floats_cancel(digits, verdict):
    m = Symbol("m")
    kernel = exp(20000 * Rational("10000.005") * m - 10000 * m**2)
    mean = Integral(m * kernel, (m, 0, 20000)) / Integral(kernel, (m, 0, 20000))
    assert judge(Claim(mean, Sign.ABOUT, Numeral(digits)), Context()).verdict is verdict


@pytest.mark.parametrize(
    ("model", "data", "known"),
    [
        ("p ~ Beta(0.01, 0.01); x ~ Bernoulli(p)", "0,0,0", stats.beta(0.01, 3.01)),
        ("p ~ Beta(0.01, 0.01); x ~ Bernoulli(p)", "1,1,1", stats.beta(3.01, 0.01)),
        ("p ~ Gamma(0.001, 0.001); x ~ Poisson(p)", "0,0,0", stats.gamma(0.001, scale=1 / 3.001)),
    ],
)
def test_an_interval_under_a_vague_prior(model, data, known):
    places, _ = summaries(solve(model, data=data, show=SUMMARIES), "p")
    assert places[1:] == pytest.approx(known.ppf([0.025, 0.975]), rel=1e-5, abs=0)


def test_an_end_below_the_smallest_float_has_a_logarithm():
    solved = solve("p ~ Gamma(0.001, 0.001); x ~ Poisson(p)", data="0,0,0", show="credible_interval, example")
    # Near 0, the share below x is (bx)^a / Γ(a + 1).
    logarithm = (np.log(0.025) + special.gammaln(1.001)) / 0.001 - np.log(3.001)
    assert solved.results["credible_interval"]["p"]["lower"].log_value == pytest.approx(logarithm, abs=1e-4)
    assert "1.631 × 10⁻¹⁶⁰³" in str(solved)


def rising(start, count):
    return prod(start + step for step in range(count))


@pytest.mark.parametrize("weight", ["1/2", "1/3", "0.001", "399.7", "1000000.5"])
def test_the_evidence_for_a_die_is_a_fraction(weight):
    model, alpha = "p ~ Dirichlet(alpha); x ~ Categorical(p)", Fraction(weight)
    found = solve(model, data="1,6,6,3", set={"alpha": ",".join([weight] * 6)}, show="evidence").evidence
    assert found.exact == alpha**2 * rising(alpha, 2) / rising(6 * alpha, 4)


@pytest.mark.parametrize(("a", "b"), [("0.5", "0.5"), ("0.3", "0.3"), ("500.5", "700.25")])
def test_a_beta_binomial_predictive_is_a_fraction(a, b):
    found = solve(f"p ~ Beta({a}, {b}); x ~ Binomial(3, p)", data="1,2,2", at=2, show="predictive").predictive
    heads, tails = Fraction(a) + 5, Fraction(b) + 4
    assert found.exact == 3 * rising(heads, 2) * tails / rising(heads + tails, 3)
