"""The view Practise, without a browser."""

import re

import pytest

from derivations.browser.answering import reply_to

WAITING = "x ~ Exponential(lambda)"
LOG_LIKELIHOOD = r"Taking logs, \ell(\lambda) = n \log\lambda - \lambda \sum_i x_i"
SLOPE = "l'(lambda) = n/lambda - sum(x) = 0"


def practised(*lines, model=WAITING, result="mle", hint=""):
    return reply_to("practise", {"model": model, "result": result, "working": "\n".join(lines), "hint": hint})


def hint_in(reply):
    return reply.html.partition('class="hints"')[2]


@pytest.mark.parametrize(
    ("lines", "standing"),
    [
        ((), "Type your working"),
        ((LOG_LIKELIHOOD, SLOPE), "not arrived"),
        ((LOG_LIKELIHOOD, SLOPE, r"\hat\lambda = 1/\bar x"), "You have arrived"),
        ((LOG_LIKELIHOOD, SLOPE, "lambda_hat = xbar"), "does not follow"),
        ((LOG_LIKELIHOOD, SLOPE.replace("-", "+"), r"\hat\lambda = 1/\bar x"), "right, but a line"),
        ((r"\hat\lambda = \bar x",), "does not follow"),
    ],
)
def test_the_student_learns_where_they_stand(lines, standing):
    assert standing in practised(*lines).summary


def test_a_slip_is_underlined_but_not_repaired():
    reply = practised(LOG_LIKELIHOOD, "", SLOPE.replace("-", "+"))
    assert [underline.line for underline in reply.underlines] == [3]
    assert "counterexample" in reply.html and "repair" not in reply.html


def test_the_first_hint_is_the_reason_and_the_second_the_step():
    first = practised(LOG_LIKELIHOOD, hint=practised(LOG_LIKELIHOOD).texts["hint"])
    second = practised(LOG_LIKELIHOOD, hint=first.texts["hint"])
    assert "differentiate" in hint_in(first) and "equation" not in hint_in(first)
    assert "equation" in hint_in(second)
    assert not hint_in(practised(LOG_LIKELIHOOD, SLOPE, hint=first.texts["hint"]))


@pytest.mark.parametrize(("model", "result"), [(WAITING, "mle"), ("p ~ Beta(a, b); x ~ Geometric(p)", "posterior")])
def test_hints_come_to_an_end(model, result):
    last = practised(model=model, result=result, hint="1000")
    assert "hint" not in last.texts and hint_in(last).count('class="equation"') > 5


def test_a_step_may_rest_on_the_model():
    lines = r"E[\theta \mid D] = \frac{N_1+a}{N_1+a+N_0+b}", r"= \frac{N_1+a}{N+a+b}"
    model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
    assert "not checked" not in practised(*lines, model=model, result="posterior_mean").html
    wrong = practised(lines[0], lines[1].replace("{N+", "{2N+"), model=model, result="posterior_mean")
    assert "follows<" not in wrong.html and "You have arrived" not in wrong.summary


def test_an_accent_is_quoted_with_its_letter():
    assert re.search("λ.*\u0302.*x.*\u0304", practised("lambda_hat = 1/xbar").html.partition("Your working")[2], re.S)


def test_a_result_that_is_out_of_reach_leaves_the_others_on_offer():
    reply = practised(model="x ~ Gamma(a, 1)")
    assert reply.error and "moments.mean" in [option.value for option in reply.options]


@pytest.mark.parametrize(
    ("line", "is_wrong"),
    [
        (r"\ell'(\lambda) = n/\lambda + \sum_i x_i", True),
        (r"\frac{d\ell(\lambda)}{d\lambda} = 1/\lambda - \sum_i x_i", True),
        (r"\ell'(\lambda) = \bar x - 1/\lambda", False),
        (r"\ell'(\lambda) = (n/\lambda - n \bar x) \lambda^n e^{-n \bar x \lambda}", False),
        (r"\frac{d g(\lambda)}{d\lambda} = 2 \lambda", False),
    ],
)
def test_a_slope_with_nothing_above_it_is_compared_with_the_models(line, is_wrong):
    assert bool(practised(line).underlines) == is_wrong


@pytest.mark.parametrize(("divisor", "verdict"), [("n", "follows"), ("n-1", "wrong"), ("7n", "wrong")])
def test_a_line_is_not_verified_by_the_definition_that_it_gives(divisor, verdict):
    equation = r"-\frac{n}{2\sigma^2} + \frac{\sum(x_i-\bar x)^2}{2\sigma^4} = 0"
    estimate = rf"\hat\sigma^2 = \frac{{1}}{{{divisor}}}\sum(x_i-\bar x)^2"
    reply = practised(equation, estimate, model="x ~ Normal(mu, sigma^2)")
    assert verdict in reply.html.rpartition('class="why"')[2].partition("</div>")[0]


def test_no_line_is_passed_over():
    reply = practised("First some words", "L(lambda) propto lambda^n * exp(-2*lambda*sum(x))")
    assert "First some words" in reply.html and [underline.line for underline in reply.underlines] == [2]


def test_an_opening_equation_does_not_follow_from_its_own_solution():
    reply = practised(r"n/\lambda + \sum x_i - n = 0", r"\lambda = n/(n - \sum x_i)")
    assert "taken as given" in reply.html.partition('class="why"')[2].partition("</div>")[0]


def test_a_sum_needs_no_index():
    assert [each.line for each in practised("ℓ(λ) = n log λ - 2 λ Σx").underlines] == [1]


def test_the_score_equation_needs_no_label():
    assert "follows" in practised(r"n/\lambda - \sum x_i = 0").html.partition("Your working")[2]
