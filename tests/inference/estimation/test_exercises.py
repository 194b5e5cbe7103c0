"""Textbook exercises, each against a numerical search over a log-likelihood that is written out here."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pytest
from scipy import optimize, special, stats

from derivations import solve

TIMES = (0.9, 2.2, 1.4, 3.6, 0.5, 1.1)
SIGNED = (0.7, -1.3, 2.1, 0.2, 1.6, -0.1, 0.9)
SHARES = (0.15, 0.6, 0.75, 0.8, 0.45)
COUNTS = (1, 3, 1, 2, 5, 1)
T = np.array([1, 2, 3, 4, 6, 7])
KNOWN = {"t": T.tolist()}


@dataclass
class Exercise:
    model: str
    data: tuple
    log_density: Callable
    start: dict
    closed_form: bool = True
    settings: dict = field(default_factory=dict)


def categorical(chances):
    return lambda x, *unknowns: np.log(np.array(chances(*unknowns))[x - 1])


REGULAR = {
    "linkage": Exercise(
        "x ~ Categorical([(2+r)/4, (1-r)/4, (1-r)/4, r/4]); 0 < r < 1",
        (1, 1, 1, 1, 2, 3, 4, 3, 1),
        categorical(lambda r: [(2 + r) / 4, (1 - r) / 4, (1 - r) / 4, r / 4]),
        {"r": 0.5},
    ),
    "three outcomes": Exercise(
        "x ~ Categorical([a, b, 1-a-b])",
        (1, 2, 2, 3, 3, 3, 1, 3),
        categorical(lambda a, b: [a, b, 1 - a - b]),
        {"a": 0.3, "b": 0.3},
    ),
    "listed values": Exercise(
        "x ~ Discrete({-2: p/3, 0.5: 1-p, 3: 2*p/3}); 0 < p < 1",
        (-2, 0.5, 3, 3, 0.5),
        lambda x, p: np.log(np.select([x < 0, x < 1], [p / 3, 1 - p], 2 * p / 3)),
        {"p": 0.5},
    ),
    "logistic regression": Exercise(
        "y_n ~ Bernoulli(1/(1 + exp(-a - b*t_n))); known t",
        (0, 1, 0, 0, 1, 1),
        lambda y, a, b: stats.bernoulli.logpmf(y, special.expit(a + b * T)),
        {"a": 0, "b": 0},
        closed_form=False,
        settings=KNOWN,
    ),
    "Poisson regression": Exercise(
        "y_n ~ Poisson(exp(a + b*t_n)); known t",
        COUNTS,
        lambda y, a, b: stats.poisson.logpmf(y, np.exp(a + b * T)),
        {"a": 0, "b": 0},
        closed_form=False,
        settings=KNOWN,
    ),
    "line through the origin": Exercise(
        "y_n ~ Normal(b*t_n, s^2); known t",
        TIMES,
        lambda y, b, s: stats.norm.logpdf(y, b * T, s),
        {"b": 0, "s": 1},
        settings=KNOWN,
    ),
    "mean equals deviation": Exercise(
        "x ~ Normal(mean=m, sd=m)", TIMES, lambda x, m: stats.norm.logpdf(x, m, m), {"m": 1}
    ),
    "log deviation": Exercise(
        "x ~ Normal(0, exp(2*s))", SIGNED, lambda x, s: stats.norm.logpdf(x, 0, np.exp(s)), {"s": 0}
    ),
    "Beta with a whole argument": Exercise("x ~ Beta(a, 2)", SHARES, lambda x, a: stats.beta.logpdf(x, a, 2), {"a": 1}),
    "Gamma": Exercise(
        "x ~ Gamma(k, lambda)",
        TIMES,
        lambda x, k, rate: stats.gamma.logpdf(x, k, scale=1 / rate),
        {"k": 1, "lambda": 1},
        closed_form=False,
    ),
    "Cauchy scale": Exercise(
        "x ~ Cauchy(0, gamma)", SIGNED, lambda x, g: stats.cauchy.logpdf(x, 0, g), {"gamma": 1}, closed_form=False
    ),
    "Maxwell": Exercise(
        r"x ~ density(\sqrt{2/\pi} \frac{x^2}{a^3} e^{-x^2/(2 a^2)}) on x > 0; a > 0",
        TIMES,
        lambda x, a: stats.maxwell.logpdf(x, scale=a),
        {"a": 1},
    ),
    "root of the unknown": Exercise(
        "x ~ density(sqrt(c)*x^(sqrt(c)-1)) on 0 < x < 1; c > 0",
        SHARES,
        lambda x, c: stats.powerlaw.logpdf(x, np.sqrt(c)),
        {"c": 1},
    ),
    "Borel": Exercise(
        "x ~ mass(exp(-m*x)*(m*x)^(x-1)/x!) on x = 1, 2, ...; 0 < m < 1",
        COUNTS,
        lambda x, m: -m * x + (x - 1) * np.log(m * x),
        {"m": 0.5},
    ),
    "log-series": Exercise(
        "x ~ mass(-p^x/(x*log(1-p))) on x = 1, 2, ...; 0 < p < 1",
        COUNTS,
        stats.logser.logpmf,
        {"p": 0.5},
        closed_form=False,
    ),
    "truncated binomial": Exercise(
        "x ~ mass(binomial(2, x)*p^x*(1-p)^(2-x)/(1-(1-p)^2)) on x = 1, 2; 0 < p < 1",
        (1, 2, 1, 1, 2),
        lambda x, p: stats.binom.logpmf(x, 2, p) - stats.binom.logsf(0, 2, p),
        {"p": 0.5},
    ),
    "the engine's own letters": Exercise("n ~ Normal(N, k^2)", SIGNED, stats.norm.logpdf, {"N": 0, "k": 1}),
}
OTHERS = {
    "Weibull": Exercise(
        "x ~ Weibull(k, s)",
        TIMES,
        lambda x, k, s: stats.weibull_min.logpdf(x, k, scale=s),
        {"k": 1, "s": 1},
        closed_form=False,
    ),
    "Gumbel": Exercise("x ~ density(exp(m - x - exp(m - x))) on -oo < x < oo", SIGNED, stats.gumbel_r.logpdf, {"m": 0}),
    "narrow peak far from zero": Exercise(
        "x ~ Cauchy(m, 1)", (70008, 70011, 70012), stats.cauchy.logpdf, {"m": 70011}, closed_form=False
    ),
    "Laplace": Exercise("x ~ Laplace(m, b)", SIGNED, stats.laplace.logpdf, {"m": 0, "b": 1}),
    "centre and half width": Exercise(
        "x ~ Uniform(m - d, m + d)", SIGNED, lambda x, m, d: stats.uniform.logpdf(x, m - d, 2 * d), {"m": 0, "d": 3}
    ),
    "up to twice the unknown": Exercise(
        "x ~ Uniform(a, 2*a)", (2.6, 3.9, 3.0), lambda x, a: stats.uniform.logpdf(x, a, a), {"a": 2.3}
    ),
    "falling triangle": Exercise(
        "x ~ density(2*(b-x)/b^2) on 0 < x < b",
        TIMES,
        lambda x, b: stats.triang.logpdf(x, 0, scale=b),
        {"b": 6},
        closed_form=False,
    ),
}


def searched(exercise):
    def loss(point):
        with np.errstate(all="ignore"):
            total = np.sum(exercise.log_density(np.array(exercise.data), *point))
        return -total if np.isfinite(total) else 1e100

    point = np.array(list(exercise.start.values()), dtype=float)
    for _ in range(3):
        point = optimize.minimize(loss, point, method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-13}).x
    return dict(zip(exercise.start, point, strict=True))


@pytest.mark.parametrize("name", REGULAR | OTHERS)
def test_estimate_agrees_with_a_search(name):
    exercise = (REGULAR | OTHERS)[name]
    topics = ["mle", "information"] if name in REGULAR else ["mle"]
    solved = solve(exercise.model, data=exercise.data, set=exercise.settings, show=topics)
    assert {unknown: q.value for unknown, q in solved.mle.items()} == pytest.approx(searched(exercise), abs=1e-5)
    assert all(q.closed_form == exercise.closed_form for q in solved.mle.values())
    if name in REGULAR:
        assert all(error.value > 0 for error in solved.standard_error.values())


@pytest.mark.parametrize("name", ["Poisson regression", "Gamma", "three outcomes"])
def test_standard_errors_agree_with_the_numerical_curvature(name):
    """In a full exponential family the expected information at the estimate is the observed one."""
    exercise = REGULAR[name]
    best, steps = np.array(list(searched(exercise).values())), 1e-4 * np.eye(2)

    def height(point):
        return np.sum(exercise.log_density(np.array(exercise.data), *point))

    def bend(u, v):
        return (height(best + u - v) + height(best - u + v) - height(best + u + v) - height(best - u - v)) / 4e-8

    covariance = np.linalg.inv([[bend(u, v) for v in steps] for u in steps])
    errors = solve(exercise.model, data=exercise.data, set=exercise.settings, show="information").standard_error
    assert [errors[unknown].value for unknown in exercise.start] == pytest.approx(np.diag(covariance) ** 0.5, rel=1e-4)
