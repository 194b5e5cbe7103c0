"""Questions on moments, divergences, exponential families and derived variables."""

import pytest
from scipy import stats

from derivations.errors import InputError


def test_numbers_are_asked_at_the_truth_that_the_worksheet_states(build, marked):
    asked = '["moments.variance", "moments.entropy", "kl", "moments.mgf", "exponential_family"]'
    built = build(f'model = "x ~ Exponential(r)"\ntruth = {{ r = 2 }}\nnull = {{ r = 1 }}\nask = {asked}')
    answers = {
        ("moments.variance", "1/4"): True,
        ("moments.variance", "1/2"): False,
        ("moments.entropy", f"{stats.expon(scale=0.5).entropy():.4f}"): True,
        ("kl", "log(2) - 1/2"): True,
        ("kl", "1 - log(2)"): False,
        ("moments.mgf", "1/(1 - t/r)"): True,
        ("moments.mgf", "r/(r + t)"): False,
        ("exponential_family", "-r; -log(r)"): True,
        ("exponential_family", "r; log(r)"): False,
    }
    assert {answer: mark.is_right for answer, mark in marked(built, answers).items()} == answers
    assert "In truth, $r = 2$" in built.text("worksheets/01.md")


def test_without_a_truth_the_formulas_are_asked_with_their_conditions(build, marked):
    built = build('model = "x ~ Pareto(1, a); y = log(x)"\nask = ["moments.mean", "distribution.density"]')
    answers = {
        ("moments.mean", "a/(a - 1)"): True,
        ("distribution.density", "a*exp(-a*y)"): True,
        ("distribution.density", "a*exp(-(a + 1)*y)"): False,
    }
    assert {answer: mark.is_right for answer, mark in marked(built, answers).items()} == answers
    assert "Assume that $a > 1$" in built.text("worksheets/01.md")


@pytest.mark.parametrize(
    ("model", "result"), [("Cauchy(m, 1)", "moments.mean"), ("Uniform(0, b)", "exponential_family")]
)
def test_a_result_that_does_not_exist_cannot_be_asked(build, model, result):
    with pytest.raises(InputError, match=result):
        build(f'model = "x ~ {model}"\nask = ["{result}"]')
