"""A conjugate posterior is proved from the model's statements, and its box does not define itself."""

import pytest
from msgspec.structs import replace

from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.proof.judge import Verdict, judge


def boxed(text):
    return SymbolicSolution(pose(text).model, ["posterior"], strict=True).derivations["posterior"].results


@pytest.mark.parametrize(
    "text",
    [
        "theta ~ Beta(a, b); x ~ Bernoulli(theta)",
        "theta ~ Beta(a, b); x ~ NegativeBinomial(r, theta)",
        "theta ~ Beta(a, b); x ~ Categorical([(1-theta)^2, 2*theta*(1-theta), theta^2])",
        "theta ~ Dirichlet(alpha); x ~ Categorical(theta)",
        "theta ~ Dirichlet(alpha); x ~ Multinomial(m, theta)",
        "theta ~ Pareto(b, a); x ~ Uniform(0, theta)",
        "v ~ InverseGamma(a, b); mu ~ Normal(m, v/k); x ~ Normal(mu, v)",
    ],
)
def test_a_conjugate_posterior_is_proved_and_its_double_refused(text):
    for step in boxed(text):
        assert step.judgement.verdict is Verdict.PROVED
        assert judge(replace(step.claim, right=2 * step.claim.right), step.context).verdict is Verdict.WRONG


def test_a_posterior_in_the_family_of_a_typed_prior_is_only_tested():
    prior = "theta ~ density(2*b^a/Gamma(a)*theta^(2*a - 1)*exp(-b*theta^2)) on theta > 0"
    (step,) = boxed(f"{prior}; x ~ Exponential(theta^2); a, b > 0")
    assert step.judgement.verdict is Verdict.TESTED
