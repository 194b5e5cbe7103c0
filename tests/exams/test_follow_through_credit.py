"""Credit for typed answers that rightly use a wrong earlier one. The expected numbers come from SciPy."""

from functools import cache
from math import sqrt
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from scipy import stats

from derivations.exams.key import record
from derivations.exams.key.specification import read_exam
from derivations.exams.marking.follow_through import FollowThrough
from derivations.exams.variants import draw_variants

COIN = """model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
set = { a = 3, b = 2 }
data = [1, 1, 0, 1, 0, 1, 1]
ask = ["posterior", "posterior_mean", "map", "posterior_variance", "credible_interval", "predictive"]"""
COUNTS = """model = "x ~ Poisson(lambda)"
data = [2, 4, 3, 1, 5, 4]
null = { lambda = 2 }
ask = ["mle", "standard_error", "confidence_interval.wald", "tests.wald.statistic", "tests.wald.p_value",
       "tests.score.statistic"]"""
GENERAL = """model = "lambda ~ Gamma(a, b); x ~ Poisson(lambda)"
ask = ["posterior", "posterior_mean", "map", "mle", "standard_error"]"""
NORMAL = """model = "mu ~ Normal(m, s^2); x ~ Normal(mu, 4)"
set = { m = 0, s = 3 }
data = [1, 2, 4]
at = 1
ask = ["posterior", "posterior_mean", "credible_interval", "predictive"]"""
DIE = """model = "theta ~ Dirichlet(alpha); x ~ Categorical(theta)"
set = { alpha = [1, 2, 3] }
data = [1, 2, 2, 3, 1, 1]
at = 3
ask = ["posterior", "posterior_mean", "predictive"]"""
BOTH = """model = "x ~ Exponential(lambda)"
data = [1, 2, 6]
ask = ["mle_formula", "mle", "standard_error"]"""
LINE = """model = "w ~ MultivariateNormal(0, I/alpha); y_n ~ Normal(w^T*x_n, 1); known x"
set = { x = [[1, 0], [1, 1], [1, 2]], x_new = [1, 3], alpha = 1 }
data = [1, 2, 4]
at = 2
ask = ["posterior", "predictive"]"""


@cache
def follower(question: str) -> FollowThrough:
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "exam.toml").write_text(f'title = "T"\n[[question]]\n{question}')
        (variant,) = draw_variants(read_exam(path)[1], path, 1, 0)
    return FollowThrough(record.Question.model_validate_json(variant.recorded().questions[0].model_dump_json()))


def pair(ends) -> str:
    return "({:.4f}, {:.4f})".format(*ends)


WALD = "tests.wald.statistic"
FOLLOWING = [
    (COIN, {"posterior": "Beta(7, 5)"}, "posterior_mean", "7/12"),
    (COIN, {"posterior": "b = 5, a = 7"}, "map", "0.6"),
    (COIN, {"posterior": "7, 5"}, "posterior_variance", f"{stats.beta(7, 5).var():.5f}"),
    (COIN, {"posterior": "Beta(7, 5)"}, "credible_interval", pair(stats.beta(7, 5).interval(0.95))),
    (COIN, {"posterior": "Beta(7, 5)"}, "predictive", "0.583"),
    (COUNTS, {"mle": "19/5"}, "standard_error", "sqrt(3.8/6)"),
    (COUNTS, {"mle": "3.8"}, "confidence_interval.wald", pair(stats.norm(3.8, sqrt(3.8 / 6)).interval(0.95))),
    (COUNTS, {"mle": "3.8", "standard_error": "0.5"}, "confidence_interval.wald", "3.8 ± 0.98"),
    (COUNTS, {"standard_error": "0.5"}, "confidence_interval.wald", "19/6 ± 0.98"),
    (COUNTS, {"mle": "3.8"}, WALD, "6*1.8^2/3.8"),
    (COUNTS, {"mle": "19/6", "standard_error": "0.5"}, WALD, "49/9"),
    (COUNTS, {WALD: "4.5"}, "tests.wald.p_value", f"{stats.chi2(1).sf(4.5):.5f}"),
    (COUNTS, {"mle": "3.8"}, "tests.score.statistic", "9.72"),
    (GENERAL, {"posterior": "Gamma(a + sum x_i, b + 1)"}, "posterior_mean", "(a + N xbar)/(b + 1)"),
    (GENERAL, {"posterior": "Gamma(a + xbar, b + N)"}, "map", "(a + xbar - 1)/(b + N)"),
    (GENERAL, {"mle": "1/xbar"}, "standard_error", "1/sqrt(N*xbar)"),
    (NORMAL, {"posterior": "N(2.5, 4)"}, "posterior_mean", "2.5"),
    (NORMAL, {"posterior": "mean 2.5, sd 2"}, "credible_interval", pair(stats.norm(2.5, 2).interval(0.95))),
    (NORMAL, {"posterior": "N(2.5, 4)"}, "predictive", f"{stats.norm(2.5, sqrt(8)).pdf(1):.4f}"),
    (DIE, {"posterior": "4, 4, 2"}, "posterior_mean", "0.4, 0.4, 0.2"),
    (DIE, {"posterior": "4, 4, 2"}, "predictive", "1/5"),
    (BOTH, {"mle_formula": "xbar"}, "mle", "3"),
    (BOTH, {"mle": "3"}, "standard_error", "sqrt(3)"),
    (LINE, {"posterior": "mean = (-4, 3), cov = [[1,0],[0,2]]"}, "predictive", f"{stats.norm(5, sqrt(20)).pdf(2):.4f}"),
]


@pytest.mark.parametrize(("question", "earlier", "part", "cell"), FOLLOWING, ids=[case[3] for case in FOLLOWING])
def test_an_answer_that_follows_gets_credit(question, earlier, part, cell):
    followed = follower(question)(part, earlier | {part: cell})
    assert followed and not followed.doubt


NOT_FOLLOWING = [
    (COIN, {"posterior": "Beta(7, 5)"}, "posterior_mean", "7/13"),
    (COIN, {"posterior": "Beta(8, 4)"}, "posterior_mean", "7/12"),
    (COIN, {"posterior": ""}, "posterior_mean", "7/12"),
    (COIN, {"posterior": "Gamma(7, 5)"}, "posterior_mean", "7/12"),
    (COIN, {"posterior": "Beta(-7, -5)"}, "posterior_mean", "7/12"),
    (COIN, {"posterior": "Beta(7, 0)"}, "posterior_mean", "1"),
    (COIN, {"posterior_mean": "7/12"}, "posterior", "Beta(7, 5)"),
    (COIN, {"posterior": "Beta(6, 3)"}, "posterior_mean", "667/1000"),
    (COUNTS, {"mle": "0"}, "standard_error", "0"),
    (COUNTS, {"mle": "-4"}, "tests.score.statistic", "108"),
    (COUNTS, {"standard_error": "-0.5"}, WALD, "49/9"),
    (COUNTS, {WALD: "-1"}, "tests.wald.p_value", "1"),
    (GENERAL, {"posterior": "Gamma(a + xbar, -b)"}, "posterior_mean", "-(a + xbar)/b"),
    (NORMAL, {"posterior": "N(2.5, -4)"}, "posterior_mean", "2.5"),
    (LINE, {"posterior": "mean = (2, 1), cov = [[-1,0],[0,-0.1]]"}, "predictive", "0.1"),
]


@pytest.mark.parametrize(
    ("question", "earlier", "part", "cell"), NOT_FOLLOWING, ids=[case[3] for case in NOT_FOLLOWING]
)
def test_no_credit_for_a_new_slip_or_an_impossible_start(question, earlier, part, cell):
    assert follower(question)(part, earlier | {part: cell}) is None


TRIVIAL = [
    (COIN, {"posterior": "Beta(1, 1)"}, "posterior_mean", "1/2"),
    (COIN, {"posterior": "Beta(3, 2)"}, "posterior_mean", "3/5"),
    (COUNTS, {"mle": "2"}, WALD, "0"),
    (GENERAL, {"posterior": "Gamma(a, b)"}, "posterior_mean", "a/b"),
    (GENERAL, {"mle": "1"}, "standard_error", "1/sqrt(N)"),
]


@pytest.mark.parametrize(("question", "earlier", "part", "cell"), TRIVIAL, ids=[case[3] for case in TRIVIAL])
def test_what_follows_from_a_trivial_answer_is_left_to_a_person(question, earlier, part, cell):
    assert follower(question)(part, earlier | {part: cell}).doubt
