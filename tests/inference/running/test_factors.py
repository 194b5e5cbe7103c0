"""Conditionals, mean-field factors and groups, against SciPy's densities."""

from functools import cache

import numpy as np
import pytest
from scipy import stats
from scipy.special import digamma, gammaln, xlogy
from sympy import Rational

from derivations import solve
from derivations.proof.derivation import Table

COUNTS, ALPHA, A, B = np.array([1, 0, 8, 3, 11, 2, 6, 1]), np.array([2.0, 1.0]), 3, 0.5
STATE = {"w": np.array([0.7, 0.3]), "lambda": np.array([2.0, 7.0]), "z": np.array([1, 1, 2, 1, 2, 1, 2, 2])}


@cache
def mixture():
    model = "w ~ Dirichlet(alpha); lambda[k] ~ Gamma(a, b); z_n ~ Categorical(w); x_n ~ Poisson(lambda[z_n])"
    return solve(model, COUNTS, set={"alpha": ALPHA, "a": A, "b": B}, start=STATE, show="gibbs,mean_field,elbo")


def arguments(factor):
    return {spelling: np.array(quantity.value) for spelling, quantity in factor["parameters"].items()}


def log_joint(state):
    w, rates, z = state["w"], state["lambda"], state["z"] - 1
    priors = stats.dirichlet.logpdf(w, ALPHA) + stats.gamma.logpdf(rates, A, scale=1 / B).sum()
    return priors + (np.log(w[z]) + stats.poisson.logpmf(COUNTS, rates[z])).sum()


@pytest.mark.parametrize(
    ("name", "other", "log_density"),
    [
        ("w", [0.1, 0.9], lambda w, alpha: stats.dirichlet.logpdf(w, alpha)),
        ("lambda", [0.4, 12.0], lambda x, shape, rate: stats.gamma.logpdf(x, shape, scale=1 / rate).sum()),
        ("z", [2, 1, 1, 2, 2, 2, 1, 1], lambda z, p: np.log(p[np.arange(len(z)), z - 1]).sum()),
    ],
)
def test_the_log_conditional_less_the_log_joint_does_not_move(name, other, log_density):
    given = arguments(mixture().gibbs[name])
    here, there = (log_density(x, **given) - log_joint({**STATE, name: x}) for x in (STATE[name], np.array(other)))
    assert here == pytest.approx(there, abs=1e-10)


def elbo(alpha, shape, rate, r):
    log_w, log_rates, rates = digamma(alpha) - digamma(alpha.sum()), digamma(shape) - np.log(rate), shape / rate
    data = (r * (log_w + COUNTS[:, None] * log_rates - rates - gammaln(COUNTS + 1)[:, None])).sum()
    priors = gammaln(ALPHA.sum()) - gammaln(ALPHA).sum() + (ALPHA - 1) @ log_w
    priors += (A * np.log(B) - gammaln(A) + (A - 1) * log_rates - B * rates).sum()
    entropy = stats.dirichlet.entropy(alpha) + stats.gamma.entropy(shape, scale=1 / rate).sum() - xlogy(r, r).sum()
    return data + priors + entropy


def test_the_bound_has_all_its_constants_and_no_slope_at_the_fixed_point():
    found = {key: value for name in STATE for key, value in arguments(mixture().mean_field[name]).items()}
    peak = np.log([*found["alpha"], *found["shape"], *found["rate"], *(found["p"][:, 0] / found["p"][:, 1])])

    def bound(logs):
        odds = np.exp(logs[6:])[:, None]
        return elbo(*np.exp(logs[:6]).reshape(3, 2), np.hstack([odds, odds**0]) / (1 + odds))

    assert mixture().elbo.value == pytest.approx(bound(peak), abs=1e-10)
    slopes = [(bound(peak + h) - bound(peak - h)) / 2e-5 for h in 1e-5 * np.eye(len(peak))]
    assert slopes == pytest.approx([0] * len(peak), abs=1e-7)


def test_without_a_state_a_conditional_says_what_to_give():
    model = "mu ~ Normal(0, 9); tau ~ Gamma(2, 1); x ~ Normal(mean=mu, precision=tau)"
    shape, rate = solve(model, [1, 2, 4], show="gibbs").gibbs["tau"]["parameters"].values()
    assert shape.exact == Rational(7, 2)
    assert rate.value is None
    assert "--from" in str(rate.note)


ONE_WAY = "y_n ~ Normal(mu[g_n], v); known g"


def test_few_data_give_fractions_and_an_empty_group_gives_no_mean():
    assert solve(ONE_WAY, [1, 2, 6, 4], set={"g": [1, 1, 2, 1]}).mle["mu"].exact == (Rational(7, 3), 6)
    means = solve(ONE_WAY, [1, 2, 6, 3], set={"g": [1, 1, 3, 1]}).mle["mu"]
    assert means.value == [2, None, 6]
    assert means.exact is None
    assert "no value" in str(means.note)


def test_many_rows_and_groups_are_judged_and_only_the_first_are_shown():
    rng = np.random.default_rng(0)
    g = rng.integers(1, 31, 20_000)
    y = rng.normal(g)
    solved = solve(ONE_WAY, y, set={"g": g})
    means = np.array([y[g == label].mean() for label in range(1, 31)])
    assert solved.mle["mu"].value == pytest.approx(means)
    assert solved.mle["v"].value == pytest.approx(np.var(y - means[g - 1]))
    assert [len(part.rows) for part in solved.derivations[-1].parts if isinstance(part, Table)] == [5]


def test_an_evidence_below_the_range_of_floats_keeps_its_logarithm():
    rng = np.random.default_rng(0)
    trials = rng.integers(200, 900, 20_000)
    y = rng.binomial(trials, 0.3)
    solved = solve("theta_j ~ Beta(2, 3); y_j ~ Binomial(m_j, theta_j); known m", y, set={"m": trials})
    assert solved.evidence.log_value == pytest.approx(stats.betabinom.logpmf(y, trials, 2, 3).sum())
    assert solved.posterior_mean["theta"].value == pytest.approx((y + 2) / (trials + 5))
