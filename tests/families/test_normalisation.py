"""That a density integrates to one is a named theorem only for a family, and only where its arguments fit."""

import pytest
from sympy import Integer, Integral, Rational, Symbol, beta, symbols

from derivations.families.continuous import BETA, UNIFORM
from derivations.families.discrete import BINOMIAL, GEOMETRIC
from derivations.families.family import Distribution
from derivations.logic.rules import by_integration
from derivations.proof.judge import Verdict, judge
from derivations.reading.models.model import read_model
from derivations.terms.assumption import Origin
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, PROBABILITY, UNIT

x, a, b = symbols("x a b")


def test_the_beta_integral_is_proved():
    context = Context({a: POSITIVE, b: POSITIVE})
    rule = by_integration(BETA(x, {"a": a, "b": b}).integrates_to_one(context))
    claim = Claim(Integral(x ** (a - 1) * (1 - x) ** (b - 1), (x, 0, 1)), Sign.EQUAL, beta(a, b))
    assert judge(claim, context, rule=rule).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    "text",
    [
        "theta ~ Dirichlet(alpha); x ~ Categorical(theta)",
        "theta ~ Beta(a, b); x ~ Binomial(m, theta)",
        "mu ~ Normal(m, sd=s); x ~ Normal(mu, 1)",
        "theta ~ Discrete({0.2: 0.5, 0.6: 0.5}); x ~ Bernoulli(theta)",
    ],
)
def test_the_distributions_of_a_model_are_proper_in_its_context(text):
    model = read_model(text)
    assert not any(each.integrates_to_one(model.context).doubts for each in model.nodes.values())


@pytest.mark.parametrize(
    "distribution",
    [
        BETA(x, {"a": a - 1, "b": a}),
        UNIFORM(x, {"lower": a, "upper": b}),
        UNIFORM(x, {"lower": Integer(2), "upper": Integer(1)}),
        BINOMIAL(x, {"n": a + 1, "p": Rational(1, 2)}),
        GEOMETRIC(x, {"p": Symbol("p")}),
    ],
)
def test_a_condition_that_is_not_shown_stays_a_guess(distribution):
    theorem = distribution.integrates_to_one(Context({a: POSITIVE, Symbol("p"): PROBABILITY}))
    assert {doubt.origin for doubt in theorem.doubts} == {Origin.GUESSED}


@pytest.mark.parametrize(("formula", "origin"), [(2 * x, Origin.TESTED), (3 * x, Origin.GUESSED)])
def test_a_typed_density_is_never_stated_to_be_proper(formula, origin):
    theorem = Distribution(x, formula, UNIT).integrates_to_one(Context())
    assert {doubt.origin for doubt in theorem.doubts} == {origin}
