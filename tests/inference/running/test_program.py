"""The printed programs run by themselves, and give what ``solve`` gives."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sympy import Symbol

from derivations import InputError, OutOfReachError, solve
from derivations.compute.plates import helpers
from derivations.compute.plates.source import Source
from derivations.families import continuous, discrete
from derivations.inference.running.members import GENERATOR, drawn
from derivations.terms.context import Context

COUNTS = [1, 0, 8, 3, 11, 2, 6, 1]
NORMAL = "mu ~ Normal(m, s); tau ~ Gamma(a, b); x ~ Normal(mean=mu, precision=tau)"


def called(code, name, **arguments):
    """What one of a program's functions returns for the program's own data."""
    scope = {}
    exec(code.replace("sweeps=10_000", "sweeps=4000"), scope)
    function = scope[name].__code__
    held = {each: scope[each] for each in function.co_varnames[: function.co_argcount] if each in scope}
    return scope[name](**held | arguments)


def test_em_runs_by_itself_with_names_that_python_has_taken(tmp_path):
    solved = solve("z_n ~ Categorical(r); em_n ~ Poisson(lambda[z_n])", COUNTS, set={"K": 2}, show="em")
    found = called(code := solved.code(), "em")
    assert found["lambda_k"] == pytest.approx(solved.mle["lambda"].value, rel=1e-8)
    assert found["log_likelihood"] == pytest.approx(solved.em["log_likelihood"].value)
    (tmp_path / "em.py").write_text(code, encoding="utf-8")
    printed = subprocess.run([sys.executable, "-I", tmp_path / "em.py"], capture_output=True, text=True, check=True)
    assert f"em: r {found['r']}" in printed.stdout
    assert {line.split()[1] for line in code.splitlines() if "import " in line} == {"numpy", "scipy.special"}


def test_without_data_the_program_is_a_function_of_them():
    model = "z_n ~ Gamma(nu/2, nu/2); x_n ~ Normal(mean=mu, precision=z_n*tau); known nu"
    code = solve(model, show="em").code()
    assert "# Set x, nu, mu and tau, and then run:" in code
    found = called(code, "em", x=np.array(COUNTS), nu=3, mu=0, tau=1)
    _, location, scale = stats.t.fit(COUNTS, fdf=3)
    assert (found["mu"], found["tau"]) == pytest.approx((location, scale**-2), rel=1e-3)


def test_the_sampler_finds_the_posterior_and_coordinate_ascent_the_factors():
    solved = solve(NORMAL, COUNTS, set={"m": 1, "s": 4, "a": 2, "b": 3}, show="gibbs,mean_field,elbo")
    factors, draws = called(solved.code(), "mean_field"), called(solved.code(), "gibbs")
    assert factors["elbo"] == pytest.approx(solved.elbo.value)
    assert factors["b_tilde"] == pytest.approx(solved.mean_field["tau"]["parameters"]["rate"].value)
    mu, tau = np.meshgrid(np.linspace(-6, 12, 300), np.linspace(1e-3, 0.8, 300))
    weights = stats.norm.pdf(mu, 1, 2) * stats.gamma.pdf(tau, 2, scale=1 / 3)
    weights *= np.prod([stats.norm.pdf(x, mu, tau**-0.5) for x in COUNTS], axis=0)
    for name, grid in (("mu", mu), ("tau", tau)):
        assert draws[name].mean() == pytest.approx(np.average(grid, weights=weights), rel=0.04)
    assert (called(solved.code(), "gibbs")["mu"] == draws["mu"]).all()


def test_what_has_no_program_is_refused_with_the_reason():
    with pytest.raises(InputError, match="no algorithm"):
        solve("x ~ Poisson(lambda)", show="mle").code()
    with pytest.raises(OutOfReachError, match="conditional of a is of no known family"):
        solve("a ~ Gamma(2, 1); b ~ Gamma(2, 1); x ~ Gamma(a, b)", show="gibbs").code()


DRAWS = [
    (discrete.BERNOULLI, [0.3], stats.bernoulli(0.3)),
    (discrete.BINOMIAL, [7, 0.3], stats.binom(7, 0.3)),
    (discrete.GEOMETRIC, [0.3], stats.geom(0.3)),
    (discrete.NEGATIVE_BINOMIAL, [2.5, 0.3], stats.nbinom(2.5, 0.3)),
    (discrete.POISSON, [2.5], stats.poisson(2.5)),
    (discrete.BETA_BINOMIAL, [7, 2, 3], stats.betabinom(7, 2, 3)),
    (discrete.BETA_NEGATIVE_BINOMIAL, [4, 5, 3], stats.betanbinom(4, 5, 3)),
    (continuous.BETA, [2, 5], stats.beta(2, 5)),
    (continuous.GAMMA, [2, 5], stats.gamma(2, scale=0.2)),
    (continuous.EXPONENTIAL, [5], stats.expon(scale=0.2)),
    (continuous.INVERSE_GAMMA, [2, 5], stats.invgamma(2, scale=5)),
    (continuous.NORMAL, [2, 9], stats.norm(2, 3)),
    (continuous.LOG_NORMAL, [2, 9], stats.lognorm(3, scale=np.exp(2))),
    (continuous.PARETO, [2, 5], stats.pareto(5, scale=2)),
    (continuous.UNIFORM, [2, 5], stats.uniform(2, 3)),
    (continuous.WEIBULL, [2, 5], stats.weibull_min(2, scale=5)),
    (continuous.RAYLEIGH, [5], stats.rayleigh(scale=5)),
    (continuous.LAPLACE, [2, 5], stats.laplace(2, 5)),
    (continuous.CAUCHY, [2, 5], stats.cauchy(2, 5)),
    (continuous.INVERSE_GAUSSIAN, [2, 5], stats.invgauss(0.4, scale=5)),
    (continuous.LOMAX, [2, 5], stats.lomax(2, scale=5)),
    (continuous.BETA_PRIME, [2, 5, 3], stats.betaprime(2, 5, scale=3)),
    (continuous.STUDENT_T, [3, 2, 5], stats.t(3, 2, 5)),
]


@pytest.mark.parametrize(("family", "numbers", "reference"), DRAWS, ids=[row[0].name for row in DRAWS])
def test_each_family_is_drawn_from_its_own_distribution(family, numbers, reference):
    names = {parameter.name: Symbol(parameter.name) for parameter in family.parameters}
    source = Source([GENERATOR], ())
    scope = {source.name(name): np.full(20_000, number) for name, number in zip(names.values(), numbers, strict=True)}
    code = source.expression(drawn(family(Symbol("x"), names), Context()))
    draws, cuts = eval(code, {"np": np, "rng": np.random.default_rng(0), **scope}), reference.ppf([0.1, 0.5, 0.9])
    assert (draws[:, None] <= cuts).mean(axis=0) == pytest.approx(reference.cdf(cuts), abs=0.015)


def test_vectors_and_matrices_are_drawn_with_the_right_moments():
    rng, scale, p = np.random.default_rng(0), np.array([[2, 0.8], [0.8, 1]]), np.array([0.2, 0.5, 0.3])

    def many(array):
        return np.broadcast_to(array, (8000, *np.shape(array)))

    assert np.bincount(helpers.draw_categorical(rng, many(p))) / 8000 == pytest.approx([0, *p], abs=0.02)
    assert helpers.draw_dirichlet(rng, many(10 * p)).mean(axis=0) == pytest.approx(p, abs=0.01)
    assert np.cov(helpers.draw_normal(rng, many([1.0, 2.0]), many(scale)).T) == pytest.approx(scale, abs=0.1)
    matrices = helpers.draw_wishart(rng, many(4.5), many(scale))
    assert matrices.mean(axis=0) == pytest.approx(4.5 * scale, rel=0.04)
    assert matrices.var(axis=0) == pytest.approx(stats.wishart(4.5, scale).var(), rel=0.1)
