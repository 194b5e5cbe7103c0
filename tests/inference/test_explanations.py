"""The steps that a lecture is about are derived, reasons fit their rows, and numbers are explained."""

import pytest
from msgspec.structs import replace

from derivations import solve
from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import SymbolicSolution, work_out
from derivations.notation import text
from derivations.phrases import Phrase, words
from derivations.proof.judge import Verdict
from tests.guards.reasons import rows_written, undeserved

NORMAL = "mu ~ Normal(m, s^2); x ~ Normal(mu, sigma^2); known sigma"
NORMAL_GAMMA = "tau ~ Gamma(a, b); mu ~ Normal(mean=m, precision=kappa*tau); x ~ Normal(mean=mu, precision=tau)"
REGRESSION = "w ~ MultivariateNormal(mean=0, precision=alpha*I); y_n ~ Normal(w^T*x_n, precision=beta); known x, beta"
COIN = "theta ~ Beta(2, 2); x ~ Bernoulli(theta)"


def derived(model, topic, **options):
    return SymbolicSolution(pose(model).model, [topic], strict=True, **options).derivations[topic]


def sentences(derivation):
    return {part.key: part.gaps for part in derivation.parts if isinstance(part, Phrase)}


@pytest.mark.parametrize(
    ("model", "data", "prior"),
    [(NORMAL, "N/σ²", "1/s²"), (NORMAL_GAMMA, "N τ", "κ τ"), (REGRESSION, "β Xᵀ X", "α I")],
)
def test_the_square_is_completed_and_the_mean_is_read_off_it(model, data, prior):
    with rows_written() as rows:
        posterior = derived(model, "posterior")
    moves = ["square.factor_out", "square.add_and_subtract_term", "square.perfect_square", "square.same_precision"]
    assert [step.reason.key for step in posterior.steps if step.reason.key in moves] == moves
    (mean,) = (step for step in posterior.steps if text(step.claim.left) == "m_N")
    assert mean.judgement.verdict is Verdict.PROVED
    shares = sentences(posterior)["square.precisions_add"]
    assert (text(shares["data"]), text(shares["prior"])) == (data, prior)
    assert not undeserved(rows)


def test_a_flat_prior_has_no_weight_to_speak_of():
    said = sentences(derived("mu ~ Flat(); x ~ Normal(mu, 1)", "posterior"))
    assert "square.complete" in said
    assert not {"square.precisions_add", "square.weighted"} & said.keys()


def test_the_concise_posterior_has_the_same_result():
    full, concise = derived(NORMAL, "posterior"), derived(NORMAL, "posterior", concise=True)
    assert [step.claim for step in full.results] == [step.claim for step in concise.results]
    assert len(list(concise.steps)) < len(list(full.steps))


@pytest.mark.parametrize(
    ("model", "topic", "key"),
    [
        (NORMAL, "mle", "algebra.common_factor"),
        (NORMAL, "map", "algebra.sign"),
        (NORMAL, "posterior_variance", "algebra.like_terms"),
        (COIN, "mle", "algebra.common_denominator"),
    ],
)
def test_a_reason_names_the_move_and_no_other_would_pass(model, topic, key):
    (step,) = (step for step in derived(model, topic).steps if step.reason.key.startswith("algebra."))
    assert step.reason.key == key
    assert not undeserved([step])
    for other in {"algebra.common_denominator", "algebra.sign"} - {key}:
        assert undeserved([replace(step, reason=words(other))])


def test_each_kind_of_number_is_explained():
    said = sentences(work_out(pose(COIN, "1,1,1,0")).derivations[-1])
    assert text(said["meaning.mle"]["value"]) == "0.75"
    assert text(said["meaning.posterior_mean"]["value"]) == "0.625"
    assert text(said["meaning.posterior_variance"]["value"]) == "0.1614"  # the root of 15/576
    assert [text(said["meaning.credible_interval"][end]) for end in ("lower", "upper")] == ["0.2904", "0.9010"]
    assert {"meaning.standard_error", "meaning.evidence", "meaning.predictive"} <= said.keys()


def test_a_long_fraction_gives_way_to_its_decimal():
    example = work_out(pose("lambda ~ Gamma(2, 3); x ~ Poisson(lambda)", "3,1,4,1,5")).derivations[-1]
    assert all(len(text(step.claim.right)) <= 13 for step in example.steps if step.claim.right.is_Rational)


def test_counts_are_stated_as_counts():
    page = str(solve("x ~ Categorical(theta)", counts="20,15,25", show="mle,example"))
    assert "the values 1, 2 and 3 occur 20, 15 and 25 times" in " ".join(page.split())


def test_a_statistic_that_two_pivots_share_is_worked_out_once():
    example = work_out(pose("x ~ Normal(mu, v)", "1,2,4,5"), ["confidence_interval", "example"]).derivations[-1]
    stated = [text(step.claim.left) for step in example.steps if step.reason.key == "example.from_data"]
    assert stated.count("s₂") == 1
