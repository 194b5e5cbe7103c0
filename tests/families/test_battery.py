"""Every family against its counterpart in SciPy."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats
from sympy import Integer, Rational, Symbol, Tuple, lambdify

from derivations.compute.calculator import Calculator
from derivations.families.catalogue import FAMILIES
from derivations.families.discrete import listed
from derivations.families.family import Rank
from derivations.families.supports import Categories
from derivations.terms.context import Context
from derivations.terms.symbols import vector
from derivations.terms.written import plain

x, k = Symbol("x"), Symbol("k")


@dataclass
class Counterpart:
    arguments: tuple
    scipy: object


SCALARS = {
    "Bernoulli": Counterpart((0.3,), stats.bernoulli(0.3)),
    "Binomial": Counterpart((7, 0.3), stats.binom(7, 0.3)),
    "Geometric": Counterpart((0.3,), stats.geom(0.3)),
    "NegativeBinomial": Counterpart((2.5, 0.4), stats.nbinom(2.5, 0.4)),
    "Poisson": Counterpart((2.5,), stats.poisson(2.5)),
    "BetaBinomial": Counterpart((7, 2.5, 1.5), stats.betabinom(7, 2.5, 1.5)),
    "BetaNegativeBinomial": Counterpart((3, 9.5, 1.5), stats.betanbinom(3, 9.5, 1.5)),
    "Beta": Counterpart((2.5, 1.5), stats.beta(2.5, 1.5)),
    "Gamma": Counterpart((2.5, 4), stats.gamma(2.5, scale=1 / 4)),
    "Exponential": Counterpart((4,), stats.expon(scale=1 / 4)),
    "InverseGamma": Counterpart((2.5, 4), stats.invgamma(2.5, scale=4)),
    "Normal": Counterpart((-1, 9), stats.norm(-1, 3)),
    "LogNormal": Counterpart((0.5, 0.25), stats.lognorm(0.5, scale=np.exp(0.5))),
    "Pareto": Counterpart((2, 3.5), stats.pareto(3.5, scale=2)),
    "Uniform": Counterpart((-1, 3), stats.uniform(-1, 4)),
    "Weibull": Counterpart((1.5, 3), stats.weibull_min(1.5, scale=3)),
    "Rayleigh": Counterpart((3,), stats.rayleigh(scale=3)),
    "Laplace": Counterpart((-1, 3), stats.laplace(-1, 3)),
    "Cauchy": Counterpart((-1, 3), stats.cauchy(-1, 3)),
    "InverseGaussian": Counterpart((2, 5), stats.invgauss(2 / 5, scale=5)),
    "Lomax": Counterpart((3.5, 2), stats.lomax(3.5, scale=2)),
    "BetaPrime": Counterpart((2.5, 3.5, 2), stats.betaprime(2.5, 3.5, scale=2)),
    "StudentT": Counterpart((4.5, -1, 3), stats.t(4.5, -1, 3)),
    "ChiSquared": Counterpart((5,), stats.chi2(5)),
}
CHANCES = (0.2, 0.5, 0.3)
VECTORS = {
    "Categorical": Counterpart((CHANCES,), stats.rv_discrete(values=((1, 2, 3), CHANCES))),
    "Multinomial": Counterpart((4, CHANCES), stats.multinomial(4, CHANCES)),
    "Dirichlet": Counterpart(((2, 3, 4),), stats.dirichlet((2, 3, 4))),
}


def exact(value):
    return Tuple(*map(exact, value)) if isinstance(value, tuple) else Rational(str(value))


def member(name, variate=x):
    family, arguments = FAMILIES[name], (SCALARS | VECTORS)[name].arguments
    named = {parameter.name: exact(value) for parameter, value in zip(family.parameters, arguments, strict=True)}
    return family(variate, named, Categories(k, Integer(3)))


def density(distribution):
    return lambdify(x, plain(distribution.formula), "mpmath")


def test_every_family_has_a_counterpart():
    assert {name for name, family in FAMILIES.items() if family.rank is Rank.NUMBER} == set(SCALARS) | set(VECTORS)


@pytest.mark.parametrize("name", SCALARS)
def test_density(name):
    ours, theirs = member(name), SCALARS[name].scipy
    reference = theirs.pmf if ours.support.integer else theirs.pdf
    for point in theirs.ppf([0.05, 0.3, 0.6, 0.95]):
        assert float(density(ours)(point)) == pytest.approx(reference(point), rel=1e-9)


@pytest.mark.parametrize("name", SCALARS)
def test_support(name):
    support, theirs = member(name).support, SCALARS[name].scipy
    assert (float(support.lower), float(support.upper)) == theirs.support()
    assert support.integer == hasattr(theirs, "pmf")


@pytest.mark.parametrize("name", SCALARS)
def test_total_is_one(name):
    support, f = member(name).support, density(member(name))
    if support.integer:
        total = sum(f(value) for value in range(support.lower, min(support.upper, 200) + 1))
    else:
        middle = SCALARS[name].scipy.median()
        halves = (float(support.lower), middle), (middle, float(support.upper))
        total = sum(integrate.quad(f, *half)[0] for half in halves)
    assert float(total) == pytest.approx(1, abs=1e-7)


@pytest.mark.parametrize(
    ("name", "arguments", "theirs"),
    [
        ("Normal", {"mean": 1, "sd": 3}, stats.norm(1, 3)),
        ("Normal", {"mean": 1, "precision": 4}, stats.norm(1, 0.5)),
        ("LogNormal", {"mean": 0, "sd": 3}, stats.lognorm(3)),
        ("Gamma", {"shape": 2, "scale": 3}, stats.gamma(2, scale=3)),
        ("Exponential", {"scale": 3}, stats.expon(scale=3)),
    ],
)
def test_other_spellings(name, arguments, theirs):
    ours = FAMILIES[name](x, {spelling: exact(value) for spelling, value in arguments.items()})
    assert float(density(ours)(1.7)) == pytest.approx(theirs.pdf(1.7))


def at(distribution, value):
    """The density of a listed or vector variate, which holds nodes that only our own calculator knows."""
    entries = tuple(exact(value)) if isinstance(value, tuple) else exact(value)
    variable = getattr(distribution.variate, "base", distribution.variate)
    return float(Calculator(Context(values={variable: entries}))(distribution.formula))


def test_categorical():
    ours = member("Categorical")
    assert (ours.support.lower, ours.support.upper) == (1, 3)
    assert [at(ours, face) for face in (1, 2, 3)] == pytest.approx(VECTORS["Categorical"].scipy.pmf([1, 2, 3]))


def test_multinomial():
    ours = member("Multinomial", vector("x")[k])
    counts = [row for row in product(range(ours.support.upper + 1), repeat=3) if sum(row) == ours.total]
    masses = [at(ours, row) for row in counts]
    assert masses == pytest.approx(VECTORS["Multinomial"].scipy.pmf(counts))
    assert sum(masses) == pytest.approx(1)


def test_dirichlet():
    ours = member("Dirichlet", vector("x")[k])
    assert (ours.support.lower, ours.support.upper, ours.total) == (0, 1, 1)
    for point in (CHANCES, (0.6, 0.1, 0.3)):
        assert at(ours, point) == pytest.approx(VECTORS["Dirichlet"].scipy.pdf(point))


def test_listed_values():
    ours = listed(x, {exact(4): exact(0.25), exact(-0.5): exact(0.75)})
    assert ours.support.points == (Rational(-1, 2), 4)
    assert [at(ours, value) for value in (-0.5, 4)] == [0.75, 0.25]
