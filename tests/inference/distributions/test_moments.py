"""Moments, entropy, divergence and the exponential form, against SciPy."""

import numpy as np
import pytest
from scipy import stats

from derivations import notes, solve
from derivations.calculus.route import Row
from derivations.errors import OutOfReachError
from derivations.inference.distributions import means
from derivations.notation import text

# The distribution, its counterpart, and the true and the null value of each unknown. Each takes another route.
CASES = {
    "Binomial(7, p)": (lambda p: stats.binom(7, p), {"p": (0.3, 0.6)}),
    "Geometric(p)": (stats.geom, {"p": (0.3, 0.6)}),
    "NegativeBinomial(3, p)": (lambda p: stats.nbinom(3, p), {"p": (0.4, 0.6)}),
    "Discrete({-1: p, 2: 1 - p})": (lambda p: stats.rv_discrete(values=((-1, 2), (p, 1 - p))), {"p": (0.6, 0.3)}),
    "mass(1/k) on x = 1, ..., k": (lambda k: stats.randint(1, k + 1), {"k": (6, 8)}),
    "Normal(m, sigma^2)": (stats.norm, {"m": (2.5, 3), "sigma": (1.5, 2)}),
    "Uniform(a, b)": (lambda a, b: stats.uniform(a, b - a), {"a": (-1, -2), "b": (3.5, 4)}),
    "density(2*x/b^2) on 0 < x < b": (lambda b: stats.powerlaw(2, scale=b), {"b": (2, 3)}),
    "ChiSquared(k)": (stats.chi2, {"k": (4.5, 3)}),
    "density(exp(m - x - exp(m - x))) on -oo < x < oo": (stats.gumbel_r, {"m": (2, 1)}),
}


@pytest.mark.parametrize("name", CASES)
def test_each_result_agrees_with_scipy(name):
    counterpart, values = CASES[name]
    truth, null = ({unknown: pair[side] for unknown, pair in values.items()} for side in (0, 1))
    solved = solve(f"x ~ {name}", truth=truth, null=null, at=0.1, show="moments, mgf, entropy, kl")
    true, other = counterpart(*truth.values()), counterpart(*null.values())
    logarithm = "logpdf" if hasattr(getattr(true, "dist", true), "pdf") else "logpmf"
    lower, upper = true.ppf([1e-13, 1 - 1e-13])

    def average(function):
        return true.expect(function, lb=lower, ub=upper)

    expected = {"mean": true.mean(), "variance": true.var(), "entropy": true.entropy()}
    expected["mgf"] = average(lambda x: np.exp(x / 10))
    assert {key: found.value for key, found in solved.moments.items()} == pytest.approx(expected, rel=1e-6)
    divergence = average(lambda x: getattr(true, logarithm)(x) - getattr(other, logarithm)(x))
    assert solved.kl.value == pytest.approx(divergence, rel=1e-6)
    assert all(found.closed_form for found in (solved.moments["mean"], solved.moments["variance"], solved.kl))


@pytest.mark.parametrize(
    ("name", "truth", "counterpart"),
    [
        ("Weibull(k, b)", {"k": 1.5, "b": 3}, stats.weibull_min(1.5, scale=3)),
        ("Uniform(-b, b)", {"b": 2}, stats.uniform(-2, 4)),
        ("density(1 - |x - m|) on m - 1 < x < m + 1", {"m": 3}, stats.triang(0.5, 2, 2)),
        ("LogNormal(m, v)", {"m": 0, "v": 0.25}, stats.lognorm(0.5)),
        ("Laplace(1, b)", {"b": 2}, stats.laplace(1, 2)),
        ("StudentT(nu, 1, 2)", {"nu": 4.5}, stats.t(4.5, 1, 2)),
        ("BetaBinomial(20, a, b)", {"a": 2.5, "b": 1.5}, stats.betabinom(20, 2.5, 1.5)),
        ("Categorical(p)", {"p": [0.2, 0.3, 0.5]}, stats.rv_discrete(values=((1, 2, 3), (0.2, 0.3, 0.5)))),
    ],
)
def test_moments_by_substitution_symmetry_or_a_shift(name, truth, counterpart):
    mean, variance = solve(f"x ~ {name}", truth=truth, show="moments").moments.values()
    assert (mean.value, variance.value) == pytest.approx(counterpart.stats())
    assert variance.closed_form


def test_a_cauchy_has_an_entropy_and_no_moments():
    solved = solve("x ~ Cauchy(m, s)", truth={"m": 0, "s": 2}, show="moments, mgf, entropy")
    assert solved.moments["entropy"].value == pytest.approx(stats.cauchy(0, 2).entropy())
    for key in ("mean", "variance", "mgf"):
        assert solved.moments[key].formula is None
        assert "does not exist" in str(solved.moments[key].note)


def test_a_moment_has_no_value_where_its_condition_fails():
    mean, variance = solve("x ~ Pareto(1, a)", truth={"a": 1.5}, show="moments").moments.values()
    assert (mean.value, variance.value) == (3, None)
    assert "a > 2" in str(variance.note)


def test_a_condition_that_fails_only_at_the_least_whole_number_is_kept():
    mean = solve("x ~ InverseGamma(k, 1); k = 1, 2, ...", truth={"k": 1}, show="moments").moments["mean"]
    assert "k > 1" in str(mean.note)


def test_the_divergence_is_infinite_if_the_null_misses_some_values():
    kl = solve("x ~ Uniform(0, b)", truth={"b": 3}, null={"b": 2}, show="kl").kl
    assert kl.value is None
    assert "not finite" in str(kl.note)


def test_a_formula_that_is_zero_over_zero_is_not_called_infinite():
    model = "x ~ density(r*exp(-r*x)/(1 - exp(-r))) on 0 < x < 1; r > 0"
    assert "0/0" in str(solve(model, truth={"r": 2}, at=2, show="mgf").moments["mgf"].note)


def test_a_mean_that_is_not_confirmed_is_not_called_absent_and_stops_the_notes(monkeypatch, tmp_path):
    monkeypatch.setattr(means, "Row", lambda formula, reason: Row(2 * formula, reason))
    model = "x ~ density(1/(log(2)*(1 + exp(x)))) on x > 0; y = x"
    assert all("not be derived" in str(each.note) for each in solve(model, show="moments").moments.values())
    (chapter := tmp_path / "chapter.md").write_text(f"```derive\nmodel: {model}\nshow: moments\n```", encoding="utf-8")
    with pytest.raises(OutOfReachError, match="is wrong"):
        notes(chapter, tmp_path / "out", "md")


@pytest.mark.parametrize(
    ("name", "truth", "statistics", "parameters", "normaliser"),
    [
        ("Binomial(4, p)", {"p": 0.2}, ["x"], [np.log(0.25)], -4 * np.log(0.8)),
        ("Normal(m, v)", {"m": 3, "v": 2}, ["x", "x²"], [1.5, -0.25], 2.25 + np.log(2) / 2),
        ("Rayleigh(b)", {"b": 2}, ["x²"], [-1 / 8], np.log(4)),
        ("Pareto(1, a)", {"a": 2}, ["log x"], [-3], -np.log(2)),
        ("Categorical([(1-p)^2, 2*p*(1-p), p^2]); 0 < p < 1", {"p": 0.5}, ["𝕀(x = 2) + 2 𝕀(x = 3)"], [0], np.log(4)),
    ],
)
def test_the_exponential_form(name, truth, statistics, parameters, normaliser):
    form = solve(f"x ~ {name}", truth=truth, show="exponential_family").exponential_family
    assert [text(each.formula) for each in form["sufficient_statistic"]] == statistics
    assert [each.value for each in form["natural_parameter"]] == pytest.approx(parameters)
    assert form["log_normaliser"].value == pytest.approx(normaliser)


@pytest.mark.parametrize(
    ("name", "member", "reason"), [("Pareto(m, a)", False, "same support"), ("Cauchy(m, 1)", None, "no way to split")]
)
def test_the_reason_that_there_is_no_exponential_form(name, member, reason):
    form = solve(f"x ~ {name}", show="exponential_family").exponential_family
    assert form["member"] is member
    assert reason in str(form["natural_parameter"].note)


def test_these_topics_wait_to_be_asked_for():
    assert not {"moments", "kl", "exponential_family"} & solve("x ~ Exponential(r)").results.keys()
