"""Whole exams: what a key prints earns the marks, and a formula must hold for all data."""

import re
import shutil
from pathlib import Path

import pytest

import derivations

COIN = "theta ~ Beta(2, 3); x ~ Bernoulli(theta)"
TOSSES = "data = [1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0]"
ESTIMATES = ["mle", "posterior", "posterior_mean", "posterior_variance", "map", "credible_interval"]
MAIL = Path(__file__).parents[2] / "examples/mail.csv"


def question(model, ask, rest=""):
    return f'model = "{model}"\nask = {ask}\n{rest}\n'


QUESTIONS = [
    question(COIN, [*ESTIMATES, "predictive", "evidence", "evidence_of_counts", "conjugate"], TOSSES),
    question(COIN, ["standard_error", "prior_weight", "future_family", "future", "jeffreys_prior"], TOSSES),
    question("theta ~ Beta(a, b); x ~ Bernoulli(theta)", [*ESTIMATES[:-1], "evidence", "predictive"]),
    question("theta ~ Beta(a, b); x ~ Bernoulli(theta)", ["map", "posterior"], "set = { a = 2, b = 0.5 }"),
    question("theta ~ Beta(0.5, 0.5); x ~ Bernoulli(theta)", ["map"]),
    question("r ~ Gamma(shape=2, scale=3); x ~ Poisson(r)", ESTIMATES, "data = [1, 2, 4]"),
    question("r ~ Gamma(shape=2, rate=3); x ~ Exponential(r)", ESTIMATES, "data = [0.1, 0.25, 4]"),
    question("r ~ Gamma(shape=a, scale=s); x ~ Poisson(r)", ["posterior", "map", "fisher_information"]),
    question("r ~ Exponential(scale=4); x ~ Poisson(r)", ["posterior"], "data = [3, 5]"),
    question("mu ~ Normal(10, 4); x ~ Normal(mu, 4)", ESTIMATES, "data = [11, 12, 13, 14]"),
    question("mu ~ Normal(10, sd=2); x ~ Normal(mu, sd=3)", ["posterior", "predictive"], "data = [-11, 1.5]\nat = 2"),
    question("mu ~ Normal(0, precision=3); x ~ Normal(mu, 1)", ["posterior", "predictive_family"], "data = [1, 4]"),
    question("mu ~ Normal(m, sd=tau); x ~ Normal(mu, sigma^2); known sigma", ["posterior"]),
    question("t ~ Gamma(2, scale=2); x ~ Normal(0, precision=t)", ["mle", "posterior"], "data = [1, 3]"),
    question("v ~ InverseGamma(3, 2); mu ~ Normal(0, v/2); x ~ Normal(mu, v)", ["posterior"], "data = [1, 3]"),
    question("x ~ Normal(mu, sigma^2)", ["mle", "standard_error", "mle_formula"], "data = [1, 3, 5, 7]"),
    question("x ~ Normal(theta, 1); theta >= 0", ["mle"]),
    question("x ~ Normal(theta, 1); 5 <= theta <= 6", ["mle"]),
    question("theta ~ Pareto(2, 3); x ~ Uniform(0, theta)", ["mle", "posterior", "map_formula"], "data = [1, 4]"),
    question("y_n ~ Normal(a + b*t_n, 1); known t", ["mle"], "data = [1, 4, 4]\nset = { t = [1, 2, 3] }"),
    question(
        "p ~ Dirichlet(alpha); x ~ Categorical(p)",
        ["mle", "posterior", "credible_interval", "map_formula"],
        "counts = [1, 2, 4]\nset = { alpha = [1, 2, 3] }",
    ),
    question("theta ~ Discrete({0.5: 0.9, 0.8: 0.1}); x ~ Bernoulli(theta)", ["posterior", "map"], "data = [1, 1]"),
    question("theta ~ 0.5*Beta(20, 20) + 0.5*Beta(30, 10); x ~ Bernoulli(theta)", ["posterior"], "data = [1, 1]"),
    question(COIN, ["bayes_estimate", "bayes_factor", "bayes_factor_formula"], f"{TOSSES}\nnull = {{ theta = 0.5 }}"),
    question("r ~ Gamma(a, b); x ~ Poisson(r); loss(r, t) = (r - t)^2/r", ["bayes_estimate"]),
    question("r ~ Jeffreys(); x ~ Poisson(r)", ["jeffreys_prior", "posterior"], "size = [3, 5]\ntruth = { r = 2 }"),
    question("x ~ Exponential(r)", ["mle_formula", "observed_information", "standard_error"], 'data = "1, 2.5+, 3"'),
    'model = "x ~ Poisson(r)"\nfind_error = "mle"',
    'concept = "small"\ndata = [16, 8, 2, 64]\nat = 32\nask = ["map", "mle", "posterior", "evidence", "predictive"]',
    'classifier = "mail.csv"\nask = ["predictive", "class"]',
]


@pytest.fixture
def unmarked(marked):
    """Of the answers, each a part's name and a text, those that do not earn the part's marks."""
    return lambda built, answers: [answer for answer, mark in marked(built, answers).items() if not mark.is_right]


@pytest.mark.parametrize("source", QUESTIONS, ids=lambda source: " ".join(source.split())[:70])
def test_every_printed_answer_earns_its_marks(build, unmarked, tmp_path, source):
    shutil.copy(MAIL, tmp_path)
    built = build(source)
    names = [part["name"] for part in built.questions[0]["parts"]]
    printed = re.findall(r"^\*\*Answer:\*\* (.*?)(?: \*\*\S+\*\*)?$", built.text("keys/01.md"), re.MULTILINE)
    answers = list(zip(names, printed, strict=True))
    table = re.findall(r"^\| 01 +\|(.*)\|$", built.text("answers.md"), re.MULTILINE)
    columns = re.findall(r"`1\.(\w+)`", built.text("answers.md").partition("In every variant")[0])
    answers += zip(columns, "|".join(table).split("|") if table else (), strict=True)
    assert not unmarked(built, answers)


@pytest.mark.parametrize(
    ("prior", "stated", "boxed", "others"),
    [
        ("Gamma(2, scale=3); x ~ Poisson(r)", "scale} = 3", "scale} = ", ["Gamma(9, 0.3)", "shape 9, rate 10/3"]),
        ("Normal(0, sd=2); x ~ Normal(r, 4)", "sd} = 2", "sd} = ", ["N(7/4, sd=1)", "mean 1.75, variance 1"]),
        ("Normal(0, sd=0.5); x ~ Normal(r, 1)", r"sd} = \frac{1}{2}", "sd} = ", ["N(1, 1/7)", "1, 0.378"]),
        ("Normal(0, precision=2); x ~ Normal(r, 1)", "precision} = 2", "precision} = ", ["1.4, 5", "N(1.4, 0.2)"]),
    ],
)
def test_sheet_key_and_marker_agree_on_the_spelling_of_a_prior(build, unmarked, prior, stated, boxed, others):
    built = build(question(f"r ~ {prior}", ["posterior"], "data = [1, 2, 4]"))
    assert stated in built.text("worksheets/01.md")
    assert built.text("solutions/01.md").count(boxed) == 3
    assert not unmarked(built, [("posterior", text) for text in others])
    assert '"wrong"' not in derivations.check(built.folder / "keys").json()


FORMULAS = {
    ("x ~ Normal(theta, 1); theta >= 0", "mle"): (
        [
            r"max(0, \bar x)", r"\max\{\bar{x}, 0\}", r"\bar x^+", "(xbar)_+", "max(0, sum(x)/n)", "(xbar + |xbar|)/2",
            r"\hat\theta = \begin{cases} \bar x & \text{if } \bar x \ge 0 \\ 0 & \text{otherwise} \end{cases}",
            "xbar if xbar > 0, else 0", "The MLE is xbar if xbar >= 0, and 0 otherwise",
            "0 if xbar < 0; xbar if xbar >= 0", r"\bar x \mathbb{1}(\bar x > 0)",
        ],
        [
            r"\bar x", r"|\bar x|", "0", "min(0, xbar)", "xbar if xbar > 0", "xbar if xbar > 1, else 0",
            "sqrt(xbar)^2", "max(0, x_1)", "min(1000, max(0, xbar))",
        ],
    ),
    ("x ~ Normal(theta, 1); 5 <= theta <= 6", "mle"): (
        ["min(6, max(5, xbar))", "max(min(xbar, 6), 5)", "5 if xbar < 5, xbar if 5 <= xbar <= 6, 6 if xbar > 6"],
        ["5", "xbar", "max(5, xbar)", "5 if xbar < 6, else 6"],
    ),
    ("x ~ Normal(theta, 1); theta >= 100", "mle"): (
        ["max(xbar, 100)", "max{100, mean(x)}"], ["100", "min{100, xbar}", "max(100, |xbar|)"],
    ),
    ("x ~ Exponential(r); r <= 500", "mle"): (["min(500, 1/xbar)"], ["1/xbar"]),
    ("x ~ Bernoulli(theta)", "mle"): (["N_1/N", "the sample mean"], ["N_0/N", "1 - theta = N_1/N"]),
    ("theta ~ Beta(a, b); x ~ Bernoulli(theta)", "map"): (["(N_1+a-1)/(N+a+b-2)"], ["(N_1+a)/(N+a+b)"]),
    ("r ~ Gamma(a, b); x ~ Poisson(r)", "map"): (["(a+N*xbar-1)/(b+N)", "max(0, (a+N*xbar-1)/(b+N))"], ["xbar"]),
    ("theta ~ Beta(0.5, 0.5); x ~ Bernoulli(theta)", "map"): (
        ["0 if N1 = 0, 1 if N1 = N, else (N1 - 1/2)/(N - 1)"], ["(N_1 - 1/2)/(N - 1)"],
    ),
    ("theta ~ Exponential(r); x ~ Normal(theta, 1)", "map"): (["max(0, xbar - r/N)"], ["xbar - r/N"]),
}  # fmt: skip


@pytest.mark.parametrize(("model", "result"), FORMULAS)
def test_a_formula_must_hold_for_all_data_that_the_sheet_allows(build, unmarked, model, result):
    built = build(question(model, [result]))
    right, wrong = ([(result, text) for text in texts] for texts in FORMULAS[model, result])
    assert unmarked(built, right + wrong) == wrong
    is_assumed = "Assume that" in built.text("worksheets/01.md")
    assert is_assumed == ("(a, b)" in model)
    assert not (is_assumed and "the cases together" in built.text("solutions/01.md"))


@pytest.mark.parametrize(
    ("ask", "absent"),
    [
        (["standard_error"], ["Jeffreys"]),
        (["fisher_information"], ["Jeffreys", r"\mathrm{se}", r"\hat{\theta}"]),
        (["jeffreys_prior"], [r"\mathrm{se}", r"\hat{\theta}"]),
        (["evidence"], ["counts"]),
        (["prior_weight"], [r"\lim"]),
        (["conjugate"], ["With the numbers"]),
    ],
)
def test_a_key_has_no_marks_for_working_that_was_not_asked_for(build, ask, absent):
    key = build(question(COIN, ask, TOSSES)).text("solutions/01.md")
    assert [words for words in absent if words in key] == []


def test_a_later_part_gets_the_working_that_an_earlier_one_left_out(build):
    key = build(question(COIN, ["evidence", "evidence_of_counts"], TOSSES)).text("solutions/01.md")
    first, second = key.split("### ")[1:]
    assert r"\binom" not in first and r"\binom{N}{N_1}" in second and r"\binom{11}{4}" in second
    assert r"\int" not in second


def test_a_key_defines_the_log_likelihood_if_it_uses_it(build):
    key = build(question("x ~ Categorical(theta)", ["fisher_information"])).text("solutions/01.md")
    assert r"\frac{N_k}{\theta_k^2}" in key
    assert r"\ell(" not in key or "the log-likelihood" in key


def test_the_posteriors_parameters_are_told_from_the_priors(build, unmarked):
    built = build(question("theta ~ Beta(a, b); x ~ Bernoulli(theta)", ["posterior"], TOSSES + "\nset = {a=2, b=3}"))
    assert "the posterior's own values, in this order: $a$, $b$." in built.text("worksheets/01.md")
    assert [entry["label"] for entry in built.questions[0]["parts"][0]["answer"]["entries"]] == ["a", "b"]
    right, wrong = ("posterior", "posterior b = 10, posterior a = 6"), ("posterior", "prior a = 6, prior b = 10")
    assert unmarked(built, [right, wrong]) == [wrong]


def test_a_small_number_may_be_a_word(build, unmarked):
    built = build(question("x ~ Poisson(r)", ["mle"], "data = [1, 3]"))
    wrong = [("mle", text) for text in ("three", "twenty two", "minus two", "one or two")]
    assert unmarked(built, [("mle", "two"), ("mle", "The MLE is two."), *wrong]) == wrong
