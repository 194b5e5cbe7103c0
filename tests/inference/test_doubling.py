"""No result vouches for itself: doubled, it is refused, whether on the page or before its rows are written."""

from functools import cache

import pytest
from msgspec.structs import replace
from sympy import Piecewise

from derivations.families import integrals
from derivations.inference.bayes import closed, conjugacy, finite, mixture, numerical, update
from derivations.inference.classifier import lessons
from derivations.inference.classifier.model import COIN, DIE
from derivations.inference.concepts import belief, sheet, theory
from derivations.inference.concepts.game import play
from derivations.inference.concepts.space_file import read_space
from derivations.inference.core import statistics
from derivations.inference.core.board import UnverifiedStepError
from derivations.inference.core.problem import pose
from derivations.inference.estimation import curvature, maximum
from derivations.inference.summaries import counts, moments, predictive, shrinkage, succession
from derivations.inference.topics.syllabus import work_out
from derivations.notation import text
from derivations.proof.judge import Verdict, judge
from derivations.terms.claim import Sign

TOSSES = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
DICE = "theta ~ Dirichlet(alpha); x ~ Categorical(theta)"
COUNTS = "r ~ Gamma(a, b); x ~ Poisson(r)"
NORMAL = "mu ~ Normal(m, s); x ~ Normal(mu, v)"
TAXIS = "theta ~ Pareto(b, a); x ~ Uniform(0, theta)"
TWO_UNKNOWNS = "tau ~ Gamma(a, b); mu ~ Normal(0, 1/tau); x ~ Normal(mu, 1/tau)"
MIXTURE = "theta ~ 1/2 Beta(2, 5) + 1/2 Beta(5, 2); x ~ Bernoulli(theta)"
FINITE = "t ~ Discrete({1: 0.5, 2: 0.3, 4: 0.2}); x ~ Uniform(0, t)"
NUMERICAL = "t ~ Uniform(0.2, 0.7); x ~ Bernoulli(t)"
SUMMARIES = ("posterior_mean", "posterior_variance", "evidence", "predictive")


@cache
def derived(subject):
    if subject == "classifier":
        return [lessons.general(topic) for topic in lessons.GENERAL_TOPICS]
    if subject == "game":
        return play([20, 30], replace(read_space("full"), largest=40)).derivations
    return work_out(pose(subject), SUMMARIES if subject == TWO_UNKNOWNS else None, strict=True).derivations


def boxes(derivations):
    return [step for derivation in derivations for step in derivation.results]


def twice(value):
    return 2 * value


def with_twice(field):
    return lambda found: found and replace(found, **{field: 2 * getattr(found, field)})


def with_twice_the_mean(found):
    return found and found._replace(value=2 * found.value)


def tamper(monkeypatch, owner, name, change):
    """From now on the function, or the property, gives the changed value."""
    honest = getattr(owner, name)
    if isinstance(honest, property):
        monkeypatch.setattr(owner, name, property(lambda self: change(honest.fget(self))))
    else:
        monkeypatch.setattr(owner, name, lambda *args, **kwargs: change(honest(*args, **kwargs)))


@pytest.mark.parametrize("subject", [TOSSES, DICE, NORMAL, TAXIS, TWO_UNKNOWNS, MIXTURE, "classifier", "game"])
def test_each_box_is_wrong_once_it_is_doubled(subject):
    steps = boxes(derived(subject))
    assert len(steps) >= 3
    for step in steps:
        right = step.claim.right
        if isinstance(right, Piecewise):
            doubled = Piecewise(*((2 * value, case) for value, case in right.args), evaluate=False)
        else:  # a multiple is still proportional, so there the exponent is doubled
            doubled = right**2 if step.claim.sign is Sign.PROPORTIONAL else 2 * right
        assert judge(replace(step.claim, right=doubled), step.context).verdict is Verdict.WRONG, step.claim


@pytest.mark.parametrize("model", [TOSSES, DICE, COUNTS, NORMAL, TAXIS, TWO_UNKNOWNS])
def test_the_summaries_of_a_conjugate_pair_are_proved(model):
    steps = boxes(derivation for derivation in derived(model) if derivation.topic in SUMMARIES)
    assert len(steps) >= len(SUMMARIES)
    assert {step.judgement.verdict for step in steps} == {Verdict.PROVED}


def test_what_rests_on_quadrature_is_only_tested():
    (example,) = work_out(pose(NUMERICAL, "1, 0"), ["posterior_mean", "example"]).derivations[1:]
    assert [step.judgement.verdict for step in example.steps if text(step.claim.left) == "E[t | 𝒟]"] == [Verdict.TESTED]


def test_a_box_is_as_weak_as_its_weakest_row(monkeypatch):
    monkeypatch.setattr(closed, "by_integrals", lambda *_: lambda claim, context: None)
    steps = boxes(work_out(pose(TOSSES), [*SUMMARIES, "succession"]).derivations)
    assert [step.judgement.verdict for step in steps] == [Verdict.TESTED] * 5


@pytest.mark.parametrize(
    ("model", "topic", "owner", "name", "change"),
    [
        (COUNTS, "likelihood", statistics.Statistics, "named", twice),
        (TOSSES, "counts", counts, "_arrangements", lambda found: (found[0], 2 * found[1])),
        (TOSSES, "mle", maximum, "under_one_radical", twice),
        (COUNTS, "information", curvature, "_expected", twice),
        (TOSSES, "posterior", conjugacy, "_explicit", twice),
        (TOSSES, "posterior_mean", integrals, "normaliser", twice),
        (TOSSES, "posterior_mean", closed, "integrate", with_twice("value")),
        (TOSSES, "posterior_mean", closed.ClosedPosterior, "spelt_out", twice),
        (NORMAL, "posterior_mean", closed, "moment_by_generating_function", with_twice("value")),
        (NORMAL, "posterior_mean", integrals, "integrate", with_twice("value")),
        (TOSSES, "posterior_variance", moments, "in_factors", twice),
        (TWO_UNKNOWNS, "posterior_variance", closed, "expectation", with_twice_the_mean),
        (TOSSES, "map", closed.ClosedPosterior, "spelt_out", twice),
        (TOSSES, "shrinkage", shrinkage, "Terms", twice),
        (TOSSES, "evidence", update, "normaliser", twice),
        (TOSSES, "evidence", update.Update, "marginal", twice),
        (DICE, "evidence", update, "normaliser", twice),
        (TAXIS, "evidence", update.Update, "marginal", twice),
        (TWO_UNKNOWNS, "posterior", update.Update, "marginal", twice),
        (COUNTS, "predictive", closed, "integrate", with_twice("value")),
        (TOSSES, "predictive", predictive, "Integrand", with_twice("function")),
        (TAXIS, "predictive", predictive, "Integrand", with_twice("function")),
        (TOSSES, "future", closed, "integrate", with_twice("value")),
        (TOSSES, "succession", succession, "tidy_sums", twice),
        (MIXTURE, "posterior", update.Update, "marginal", twice),
        (MIXTURE, "posterior_mean", mixture, "expectation", with_twice_the_mean),
        (FINITE, "posterior", finite, "plain", twice),
        (FINITE, "posterior_mean", moments, "Integrand", with_twice("function")),
        (NUMERICAL, "posterior_mean", numerical.NumericalPosterior, "_weighted", twice),
        (NUMERICAL, "evidence", numerical, "_centred", with_twice("constant")),
    ],
)
def test_a_value_that_is_doubled_before_its_rows_is_refused(monkeypatch, model, topic, owner, name, change):
    tamper(monkeypatch, owner, name, change)
    with pytest.raises(UnverifiedStepError, match="is wrong"):
        work_out(pose(model), [topic], strict=True)


@pytest.mark.parametrize(
    ("topic", "unknown", "name"), [("mle", DIE, "mle"), ("predictive", DIE, "mean"), ("predictive", COIN, "mean")]
)
def test_a_doubled_estimate_of_the_classifier_is_refused(monkeypatch, unknown, topic, name):
    derived("classifier")
    monkeypatch.setitem(vars(unknown), name, 2 * getattr(unknown, name))
    with pytest.raises(UnverifiedStepError, match="is wrong"):
        lessons._general.__wrapped__(topic)


@pytest.mark.parametrize(
    ("topic", "owner", "name"),
    [
        ("likelihood", theory, "_likelihood"),
        ("posterior", theory, "_joint"),
        ("predictive", theory, "_joint"),
        ("odds", theory, "_odds"),
        ("likelihood", sheet.Sheet, "chance"),
        ("posterior", belief.Belief, "mass"),
        ("predictive", belief.Belief, "probability"),
    ],
)
def test_a_doubled_value_of_the_number_game_is_refused(monkeypatch, topic, owner, name):
    tamper(monkeypatch, owner, name, twice)
    with pytest.raises(UnverifiedStepError, match="is wrong"):
        play([16, 8], read_space("small"), topics=[topic])
