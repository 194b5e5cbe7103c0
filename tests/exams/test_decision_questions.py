"""Questions on improper priors, decisions and censored data."""

import pytest
from scipy import stats

from derivations.errors import InputError

COIN = 'model = "theta ~ Beta(2, 3); x ~ Bernoulli(theta)"\ndata = [1, 0, 0]\n'
HALDANE = 'model = "theta ~ improper(1/(theta*(1 - theta))); x ~ Bernoulli(theta)"\nsize = [3, 3]\n'


def test_the_estimates_under_each_loss_and_the_bayes_factor_are_marked(build, marked):
    built = build(COIN + 'null = { theta = 0.5 }\nask = ["bayes_estimate", "bayes_factor"]')
    median, factor = stats.beta(3, 5).median(), stats.beta(3, 5).pdf(0.5) / stats.beta(2, 3).pdf(0.5)
    answers = {
        ("bayes_estimate", f"3/8; {median:.4f}; 1/3"): True,
        ("bayes_estimate", f"1/3; {median:.4f}; 3/8"): False,
        ("bayes_factor", f"{factor:.4f}"): True,
        ("bayes_factor", f"{1 / factor:.4f}"): False,
    }
    assert {answer: mark.is_right for answer, mark in marked(built, answers).items()} == answers
    assert "null hypothesis is that" in built.text("worksheets/01.md")


def test_a_censored_value_is_not_counted_as_exact(build, marked):
    built = build('model = "x ~ Exponential(lambda)"\ndata = "1, 2.5+, 4.5"\nask = ["mle", "mle_formula"]')
    answers = {("mle", "1/4"): True, ("mle", "3/8"): False, ("mle_formula", "r/T"): True, ("mle_formula", "N/T"): False}
    assert {answer: mark.is_right for answer, mark in marked(built, answers).items()} == answers


def test_data_with_an_improper_posterior_are_drawn_again(build):
    built = build(HALDANE + 'truth = { theta = 0.8 }\nask = ["posterior_mean"]', variants=2)
    assert all(set(question["data"]) == {0, 1} for question in built.questions)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (HALDANE + 'ask = ["posterior"]', "give its truth"),
        (HALDANE + 'truth = { theta = 0.5 }\nask = ["evidence"]', "constant factor"),
        (COIN + 'ask = ["bayes_factor"]', "null hypothesis"),
        (COIN + 'null = { theta = 2 }\nask = ["bayes_factor"]', "null: "),
    ],
)
def test_a_question_that_has_no_answer_is_refused(build, source, message):
    with pytest.raises(InputError, match=message):
        build(source)
