"""A posterior is given only where the model's conditions leave its priors whole."""

import pytest

from derivations import solve
from derivations.models.support import require_whole_priors
from derivations.reading.models.model import read_model


@pytest.mark.parametrize(
    "text",
    [
        "a ~ Normal(0, 1); b ~ Normal(0, 1); x ~ Normal(a + b, 1); a < b",
        "p ~ Beta(1, 1); q ~ Beta(1, 1); x ~ Categorical([p, q, 1 - p - q])",
        "theta ~ Gamma(a, b); x ~ Pareto(c, theta); theta > c",
        "theta ~ Gamma(a, b); x ~ Bernoulli(theta*t); t > 0",
    ],
)
def test_a_condition_that_cuts_the_priors_leaves_no_posterior(text):
    assert "its priors also allow other values" in " ".join(solve(text, show="posterior").text().split())


@pytest.mark.parametrize(
    "text",
    [
        "p ~ Uniform(0, 1/2); q ~ Uniform(0, 1/2); x ~ Categorical([p, q, 1 - p - q])",
        "a ~ Gamma(2, 1); b ~ Gamma(2, 1); y_n ~ Poisson(a + b*t_n); known t",
        "a ~ Normal(0, 1); b ~ Normal(0, 1); x ~ Uniform(a, b)",
        "theta ~ Beta(a, b); x ~ Bernoulli(theta*t); t > 0",
        "theta ~ Dirichlet(alpha); x ~ Categorical(theta)",
    ],
)
def test_a_condition_that_the_priors_or_the_data_can_meet_is_no_obstacle(text):
    assert require_whole_priors(read_model(text)) is None
