"""Questions on estimators, tests and confidence intervals."""

import pytest
from scipy import stats

from derivations.errors import InputError

WAITING = 'model = "x ~ Exponential(lambda)"\ndata = [1, 2, 0.5, 4.5]\n'


def test_the_errors_of_an_estimator_are_marked(build, marked):
    ask = '["method_of_moments", "bias", "mse_formula", "cramer_rao", "cramer_rao_attained"]'
    built = build(WAITING + f"truth = {{ lambda = 3 }}\nask = {ask}")
    answers = {
        ("method_of_moments", "1/2"): True,
        ("bias", "1"): True,
        ("bias", "0"): False,
        ("mse_formula", "(N + 2)*lambda^2/((N - 1)*(N - 2))"): True,
        ("mse_formula", "lambda^2/N"): False,
        ("cramer_rao", "2.25"): True,
        ("cramer_rao_attained", "no"): True,
        ("cramer_rao_attained", "yes"): False,
    }
    assert {answer: mark.is_right for answer, mark in marked(built, answers).items()} == answers
    assert "In truth" in built.text("worksheets/01.md")


def test_a_test_and_an_interval_are_marked(build, marked):
    ask = (
        '["tests.score.statistic", "tests.wald.statistic_formula", "tests.score.p_value", "confidence_interval.exact"]'
    )
    built = build(WAITING + f"null = {{ lambda = 1 }}\nask = {ask}")
    lower, upper = stats.chi2(8).ppf([0.025, 0.975]) / 16
    answers = {
        ("tests.score.statistic", "4"): True,
        ("tests.score.statistic", "2"): False,
        ("tests.wald.statistic_formula", "N*(1 - lambda_0*xbar)^2"): True,
        ("tests.wald.statistic_formula", "(1 - lambda_0*xbar)^2"): False,
        ("tests.score.p_value", f"{stats.chi2(1).sf(4):.5f}"): True,
        ("confidence_interval.exact", f"{lower:.4f}; {upper:.4f}"): True,
        ("confidence_interval.exact", f"[{lower:.4f}, {upper:.4f}]"): True,
        ("confidence_interval.exact", f"{upper:.4f}; {lower:.4f}"): False,
    }
    assert {answer: mark.is_right for answer, mark in marked(built, answers).items()} == answers


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (WAITING + 'ask = ["tests.wald.statistic"]', "needs a hypothesis"),
        (
            'model = "x ~ Uniform(0, w)"\ndata = [1, 2]\nnull = { w = 3 }\nask = ["tests.score.p_value"]',
            "support moves",
        ),
    ],
)
def test_a_question_that_has_no_answer_is_refused(build, source, message):
    with pytest.raises(InputError, match=message):
        build(source)
