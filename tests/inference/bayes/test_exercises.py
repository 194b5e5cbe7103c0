"""Textbook exercises, against SciPy's densities and QUADPACK, which share nothing with the engine."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import exp, inf, log, prod, sqrt

import pytest
from scipy import stats
from scipy.integrate import quad

from derivations import solve


@dataclass
class Exercise:
    """``cuts`` run from one end of the posterior's support to the other, through any kinks."""

    model: str
    data: list
    at: float
    prior: Callable
    density: Callable
    cuts: tuple
    family: str | None
    parameters: dict = field(default_factory=dict)
    predictive: str | None = None
    set: dict = field(default_factory=dict)

    def joint(self, t):
        return self.prior(t) * prod(self.density(x, t) for x in self.data)

    def integral(self, f=lambda t: 1, upto=inf):
        pieces = [(a, min(b, upto)) for a, b in zip(self.cuts, self.cuts[1:], strict=False) if a < upto]
        return sum(quad(lambda t: f(t) * self.joint(t), a, b, epsabs=0, epsrel=1e-9)[0] for a, b in pieces)


POSITIVE, LINE, UNIT = (0, 5, inf), (-inf, 0, inf), (0, 1)

EXERCISES = {
    "a Gamma prior by its scale": Exercise(
        "t ~ Gamma(shape=a, scale=s); x ~ Poisson(3*t)", [1, 0, 4], 2,
        stats.gamma(2, scale=3).pdf, lambda x, t: stats.poisson.pmf(x, 3 * t), POSITIVE,
        "Gamma", {"shape": 7, "scale": 3 / 28}, "NegativeBinomial", {"a": 2, "s": 3},
    ),
    "a normal prior by its deviation": Exercise(
        "t ~ Normal(mean=1, sd=2); x ~ Normal(t, sd=3)", [1.2, 0.4, 2.5], 1,
        stats.norm(1, 2).pdf, lambda x, t: stats.norm.pdf(x, t, 3), LINE,
        "Normal", {"mean": 127 / 105, "sd": sqrt(12 / 7)}, "Normal",
    ),
    "a precision": Exercise(
        "t ~ Gamma(2, 3); x ~ Normal(1, precision=t)", [-3, 2], 4,
        stats.gamma(2, scale=1 / 3).pdf, lambda x, t: stats.norm.pdf(x, 1, t**-0.5), POSITIVE,
        "Gamma", {"shape": 3, "rate": 11.5}, "StudentT",
    ),
    "a squared Rayleigh scale": Exercise(
        "s^2 ~ InverseGamma(2, 1); x ~ Rayleigh(s)", [1, 2], 1,
        stats.invgamma(2).pdf, lambda x, t: stats.rayleigh.pdf(x, scale=sqrt(t)), POSITIVE,
        "InverseGamma", {"shape": 4, "scale": 3.5},
    ),
    "a mean lifetime": Exercise(
        "t ~ InverseGamma(3, 1); x ~ Exponential(scale=t)", [1, 2.5], 1,
        stats.invgamma(3).pdf, lambda x, t: stats.expon.pdf(x, scale=t), POSITIVE,
        "InverseGamma", {"shape": 5, "scale": 4.5}, "Lomax",
    ),
    "a typed heavy tail": Exercise(
        "t ~ Gamma(2, 1); x ~ density(t/(1+x)^(t+1)) on x > 0", [1, 3], 2,
        stats.gamma(2).pdf, lambda x, t: exp(stats.lomax.logpdf(x, t)), POSITIVE,
        "Gamma", {"shape": 4, "rate": 1 + log(8)},
    ),
    "a triangle of unknown width": Exercise(
        "t ~ Pareto(1, 3); x ~ density(2*x/t^2) on 0 < x < t", [0.2, 1.5, 0.9], 2,
        stats.pareto(3).pdf, lambda x, t: 2 * x / t**2 * (x < t), (1.5, 2, inf),
        "Pareto", {"minimum": 1.5, "shape": 9},
    ),
    "a typed prior": Exercise(
        "t ~ density(6*t*(1-t)) on 0 < t < 1; x ~ Geometric(t)", [2, 1, 5], 3,
        lambda t: 6 * t * (1 - t), stats.geom.pmf, UNIT,
        "Beta", {"a": 5, "b": 7},
    ),
    "a flat prior": Exercise(
        "t ~ Uniform(0, 1); x ~ NegativeBinomial(3, t)", [2, 1, 5], 2,
        lambda t: 1, lambda x, t: stats.nbinom.pmf(x, 3, t), UNIT,
        "Beta", {"a": 10, "b": 9}, "BetaNegativeBinomial",
    ),
    "three priors mixed": Exercise(
        "t ~ 0.2*Gamma(2, 1) + 0.3*Gamma(10, 2) + 0.5*Exponential(1); x ~ Poisson(t)", [1, 0, 4], 2,
        lambda t: 0.2 * t * exp(-t) + 0.3 * stats.gamma.pdf(t, 10, scale=0.5) + 0.5 * exp(-t),
        stats.poisson.pmf, POSITIVE, "Mixture",
    ),
    "a flat prior on part of the range": Exercise(
        "t ~ Uniform(0.2, 0.7); x ~ Bernoulli(t)", [1, 1, 1, 1, 0], 1,
        lambda t: 2, stats.bernoulli.pmf, (0.2, 0.7), None,
    ),
    "a log-normal prior on a rate": Exercise(
        "t ~ LogNormal(0, 1); x ~ Poisson(t)", [1, 0, 4], 2,
        stats.lognorm(1).pdf, stats.poisson.pmf, POSITIVE, None,
    ),
    "an unknown Gamma shape": Exercise(
        "t ~ Gamma(2, 1); x ~ Gamma(t, 2)", [1, 0.3], 2,
        stats.gamma(2).pdf, lambda x, t: stats.gamma.pdf(x, t, scale=0.5), POSITIVE, None,
    ),
    "a guaranteed lifetime": Exercise(
        "t ~ Exponential(1); x ~ density(exp(-(x-t))) on x > t", [1.5, 2, 4], 1,
        stats.expon.pdf, stats.expon.pdf, (0, 1, 1.5), None,
    ),
    "a Cauchy prior on a mean": Exercise(
        "t ~ Cauchy(0, 1); x ~ Normal(t, 1)", [1, -1], 1,
        stats.cauchy.pdf, stats.norm.pdf, LINE, None,
    ),
}  # fmt: skip


def only(by_unknown):
    (result,) = by_unknown.values()
    return result


def close(value):
    return pytest.approx(value, rel=1e-6, abs=1e-9)


def assert_averages_agree(solved, exercise):
    evidence = exercise.integral()
    mean = exercise.integral(lambda t: t) / evidence
    assert solved.evidence.value == close(evidence)
    assert solved.evidence.log_value == close(log(evidence))
    assert only(solved.posterior_mean).value == close(mean)
    assert solved.predictive.value == close(exercise.integral(lambda t: exercise.density(exercise.at, t)) / evidence)
    return evidence, mean


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_an_exercise_agrees_with_quadrature(exercise):
    solved = solve(exercise.model, exercise.data, set=exercise.set, at=exercise.at)
    assert "could not" not in solved.text(width=1000)
    assert solved.posterior["family"] == exercise.family
    assert solved.conjugate == solved.evidence.closed_form == (exercise.family is not None)
    assert {name: q.value for name, q in solved.posterior.get("parameters", {}).items()} == close(exercise.parameters)
    assert not exercise.predictive or solved.predictive_family == exercise.predictive

    evidence, mean = assert_averages_agree(solved, exercise)
    assert only(solved.posterior_variance).value == close(exercise.integral(lambda t: (t - mean) ** 2) / evidence)
    lower, upper = (only(solved.credible_interval)[side].value for side in ("lower", "upper"))
    assert [exercise.integral(upto=end) / evidence for end in (lower, upper)] == close([0.025, 0.975])
    mode = only(solved.map).value
    height = max(exercise.joint(mode + nudge) for nudge in (-1e-9, 1e-9))
    rivals = [lower + (upper - lower) * i / 20 for i in range(21)] + [mode - 1e-3, mode + 1e-3]
    assert all(exercise.joint(t) <= height * (1 + 1e-8) for t in rivals if exercise.cuts[0] < t < exercise.cuts[-1])


KINKED = {
    "a Laplace prior": Exercise(
        "t ~ Laplace(0.3, 1); x ~ Normal(t, 1)", [1.2, 0.4], 1,
        stats.laplace(0.3).pdf, stats.norm.pdf, (-inf, 0.3, inf), None,
    ),
    "components with different supports": Exercise(
        "t ~ 0.5*Uniform(0, 0.5) + 0.5*Beta(3, 1); x ~ Bernoulli(t)", [1, 0, 1], 1,
        lambda t: (t < 0.5) + 1.5 * t**2, stats.bernoulli.pmf, (0, 0.5, 1), None,
    ),
}  # fmt: skip


@pytest.mark.parametrize("exercise", KINKED.values(), ids=KINKED)
def test_a_prior_with_a_kink_or_a_jump(exercise):
    solved = solve(exercise.model, exercise.data, at=exercise.at, show="posterior_mean, evidence, predictive")
    assert_averages_agree(solved, exercise)


def test_a_whole_number_unknown_is_summed_over():
    solved = solve("n ~ Geometric(0.2); x ~ Binomial(n, 0.5)", [1, 3], show="posterior_mean, map, evidence")
    joint = {n: stats.geom.pmf(n, 0.2) * stats.binom.pmf([1, 3], n, 0.5).prod() for n in range(1, 200)}
    assert solved.evidence.value == close(sum(joint.values()))
    assert not solved.evidence.closed_form
    assert solved.posterior_mean["n"].value == close(sum(n * p for n, p in joint.items()) / sum(joint.values()))
    assert solved.map["n"].value == max(joint, key=joint.get)


def test_a_finite_prior_loses_the_values_that_the_data_rule_out():
    solved = solve("t ~ Discrete({1: 0.5, 2: 0.3, 4: 0.2}); x ~ Uniform(0, t)", [1.5, 0.3], at=3)
    assert [str(chance.exact) for chance in solved.posterior["parameters"].values()] == ["0", "6/7", "1/7"]
    assert solved.map["t"].value == 2
    assert solved.predictive.value == close(1 / 28)
