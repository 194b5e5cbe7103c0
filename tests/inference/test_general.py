"""A model is derived once, and worked for any data."""

import pytest
from sympy import symbols

from derivations.errors import InputError
from derivations.inference.core import problem as posing
from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import EXAMPLE, SymbolicSolution, work_out
from derivations.proof.judge import judge
from derivations.terms.claim import Claim, Sign

COIN = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
SUMMARIES = ["posterior_mean", "map", "evidence", "predictive"]
TOSSES = [{"data": "1,0,1,1", "at": "0"}, {"data": "0,0,0"}, {}]

KINDS = {
    "closed": (
        COIN,
        ["information", "shrinkage", *SUMMARIES],
        [
            {"data": "1,0,1", "values": {"a": "2", "b": "3"}, "at": "0"},
            {"data": "1,1", "values": {"a": "1/2", "b": "1/2"}},
            {"data": "1,0"},
        ],
    ),
    "vector": (
        "theta ~ Dirichlet(alpha); x ~ Categorical(theta)",
        ["mle", "map", "predictive"],
        [{"counts": "1,2,4", "values": {"alpha": "2,3,4"}, "at": "2"}, {"counts": "0,5", "values": {"alpha": "1"}}],
    ),
    "chain": (
        "tau ~ Gamma(2, 1); mu ~ Normal(0, 1/tau); x ~ Normal(mu, 1/tau)",
        ["posterior_mean"],
        [{"data": "1,2.5"}, {"data": "-1,0,4"}],
    ),
    "mixture": ("theta ~ 1/2 Beta(2, 5) + 1/2 Beta(5, 2); x ~ Bernoulli(theta)", SUMMARIES, TOSSES),
    "finite": ("theta ~ Bernoulli(1/3); x ~ Bernoulli(1/4 + theta/2)", SUMMARIES, TOSSES),
    "numerical": ("r ~ Beta(2, 2); x ~ Poisson(r)", ["posterior_mean"], [{"data": "1,0"}, {"data": "2,1,1"}]),
    "new observation": (
        "r ~ Gamma(2, 1); x ~ Poisson(r)",
        ["predictive"],
        [{"data": "1,4", "at": "2"}, {"data": "0", "at": "-1"}, {"data": "3"}],
    ),
    "bound": ("x ~ Uniform(0, theta)", ["mle"], [{"data": "1,4"}, {"data": "0.5,0.2"}]),
    "median": ("x ~ Laplace(mu, 1)", ["mle"], [{"data": "1,4,2"}, {"data": "7"}]),
    "search": ("x ~ Gamma(a, b)", ["mle"], [{"data": "1,4,2"}, {"data": "3,3"}, {"data": "1,9"}]),
}


@pytest.mark.parametrize(("text", "topics", "cases"), KINDS.values(), ids=KINDS)
def test_a_reused_derivation_gives_what_a_fresh_one_does(text, topics, cases):
    model = pose(text, **cases[0]).model
    general = SymbolicSolution(model, topics)
    worked = [general.worked(pose(model, **case)) for case in cases]
    for case, reused in zip(cases, worked, strict=True):
        fresh = work_out(pose(text, **case), [*topics, EXAMPLE])
        parts = {derivation.topic: derivation.parts for derivation in fresh.derivations}
        assert reused.results == fresh.results
        assert (*reused.setting, *reused.explained) == parts.pop(EXAMPLE, ())
        assert list(parts) == topics
    assert worked[0].results != worked[1].results


def test_topics_come_in_teaching_order_with_what_they_need():
    general = SymbolicSolution(pose(COIN).model, ["map", "mle"])
    assert list(general.derivations) == ["model", "likelihood", "mle", "posterior", "map"]
    assert general.needs("map") == ["model", "likelihood", "posterior", "map"]


def test_a_formula_holds_in_the_scope_of_its_topic():
    problem = pose(COIN, "1,0,1", values={"a": "2", "b": "2"})
    general = SymbolicSolution(problem.model, ["posterior_mean"])
    mean = general.worked(problem).results["posterior_mean"]["theta"]
    a, b, heads, size = symbols("a b N_1 N")
    assert judge(
        Claim(mean.formula, Sign.EQUAL, (a + heads) / (a + b + size)), general.context("posterior_mean")
    ).verified


def test_data_that_put_a_topic_out_of_reach_do_not_spoil_the_next():
    model = pose("theta ~ Dirichlet(alpha); x ~ Categorical(theta)").model
    general = SymbolicSolution(model, ["credible_interval"])
    many, few = (general.worked(pose(model, counts=",".join("1" * k), values={"alpha": "1"})) for k in (21, 2))
    assert not list(many.derivations["credible_interval"].steps)
    assert few.derivations["credible_interval"] == general.derivations["credible_interval"]
    assert few.results["credible_interval"]["theta"]["lower"].value == pytest.approx([0.0943] * 2, abs=1e-4)


def test_a_model_is_checked_once_and_its_data_every_time(monkeypatch):
    model = pose(COIN).model
    monkeypatch.delattr(posing, "require_distributions")
    assert pose(model, "1,0").model is model
    with pytest.raises(InputError, match="outside the support"):
        pose(model, "1,2")


def test_another_model_is_refused():
    with pytest.raises(ValueError, match="another model"):
        SymbolicSolution(pose(COIN).model, ["model"]).worked(pose("x ~ Poisson(r)"))
