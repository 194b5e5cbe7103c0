"""What the printer writes, the reader gives back."""

import random

import pytest
from sympy import (
    Abs,
    E,
    Eq,
    Function,
    IndexedBase,
    Integer,
    Integral,
    Limit,
    Max,
    Product,
    Rational,
    Sum,
    Symbol,
    beta,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    polygamma,
    sqrt,
    symbols,
)  # fmt: skip

from derivations.families.catalogue import FAMILIES
from derivations.families.family import Rank
from derivations.families.supports import Categories
from derivations.notation import latex
from derivations.reading.names.exact import evaluated
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.nodes import At, Indicator, Largest, Median, Partial, SimplexIntegral, Smallest, term
from derivations.terms.symbols import vector
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms
from tests.reading.formulas import read_formula

a, k, n, p, u, K, N, theta = symbols("a k n p u K N theta")
x, counts, alpha = vector("x"), vector("N"), vector("alpha")
data, variance = Symbol("Dcal"), Symbol("sigma^2")

LEAVES = [
    a, p, N, theta, variance, pi, *symbols("mu_0 xbar thetahat_MLE alphaprime thetastar rate"),
    x[n], counts[k], x[n, k], vector("alpha_0")[k], vector("muhat_MLE")[k], Integer(2), Integer(12), Numeral("0.25"),
    term("p", theta, given=(data,)), term("E", theta, given=(data,)), term("Var", theta), Function("ell")(theta),
    Indicator(Eq(x[n], k)), Largest(x[n], (n, 1, N)), Smallest(x[n], (n, 1, N)), Median(x[n], (n, 1, N)),
]  # fmt: skip
OPERATIONS = [
    Terms,
    Factors,
    Factors,
    Over,
    lambda f, g: Terms(f, Minus(g)),
    lambda f, g: Bracket(f),
    lambda f, g: Power(f, 2),
    lambda f, g: Power(theta, f),
    lambda f, g: Power(f, Rational(1, 2)),
    lambda f, g: Power(E, Minus(f)),
    lambda f, g: log(f, evaluate=False),
    lambda f, g: exp(f, evaluate=False),
    lambda f, g: gamma(f, evaluate=False),
    lambda f, g: factorial(f, evaluate=False),
    lambda f, g: polygamma(0, f, evaluate=False),
    lambda f, g: Abs(Terms(f, Minus(a)), evaluate=False),
    lambda f, g: beta(f, g, evaluate=False),
    lambda f, g: binomial(f, g, evaluate=False),
    lambda f, g: Sum(Factors(f, x[n]), (n, 1, N)),
    lambda f, g: Product(Factors(counts[k], f), (k, 1, K)),
    lambda f, g: Integral(f, (u, 0, oo)),
    lambda f, g: Partial(f, theta),
    lambda f, g: Partial(f, counts[k], counts[k]),
    lambda f, g: Partial(f, variance),
    lambda f, g: At(Partial(f, theta), theta, a),
    lambda f, g: Limit(f, N, oo),
]


def grown(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES)
    return rng.choice(OPERATIONS)(grown(rng, depth - 1), grown(rng, depth - 1))


def read_back(expr):
    vectors = expr.atoms(IndexedBase)
    vocabulary = Vocabulary(
        symbols=frozenset(symbol.name for symbol in expr.atoms(Symbol) - {entry.label for entry in vectors}),
        indices=frozenset("nk"),
        vectors=frozenset(entry.name for entry in vectors),
    )
    return exact(read_formula(latex(expr), vocabulary=vocabulary))


def exact(expr):
    return evaluated(expr, Span(0, 0))


@pytest.mark.parametrize("seed", range(4))
def test_random_formulas(seed):
    rng, compared = random.Random(seed), 0
    for _ in range(100):
        expr = grown(rng, 3)
        try:
            expected = exact(expr)
        except ReadingError:  # such as (12!)!
            continue
        assert read_back(expr) == expected, latex(expr)
        compared += 1
    assert compared > 90


@pytest.mark.parametrize(
    "expr",
    [
        SimplexIntegral(Product(vector("theta")[k] ** alpha[k], (k, 1, K)), vector("theta"), K),
        term("p", data, given=(vector("theta"),)),
        Partial(Function("L")(vector("mu"), a), vector("mu")[k]),
        Partial(log(theta), theta**2),
        Partial(log(variance), variance, variance),
        Limit(log(a), a, 0, "+"),
        Indicator((a < x[n]) & (x[n] <= theta)),
        polygamma(1, a) + polygamma(3, a) + Max(a, 1) / sqrt(2 * pi * variance),
        Integral(Symbol("d") * u, (u, -oo, a)),
        Factors(Numeral("6.65e-4"), a),
    ],
    ids=str,
)
def test_particular_forms(expr):
    assert read_back(expr) == exact(expr)


@pytest.mark.parametrize("family", [f for f in FAMILIES.values() if f.rank is Rank.NUMBER], ids=lambda f: f.name)
def test_named_densities(family):
    arguments = {
        parameter.name: alpha[k] if parameter.is_vector else Terms(Symbol(parameter.letter), N)
        for parameter in family.parameters
    }
    named = family(vector("theta")[k] if family.total else x[n], arguments, Categories(k, K)).named
    assert read_back(named) == exact(named)
