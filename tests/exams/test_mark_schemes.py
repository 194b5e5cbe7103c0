"""The short key: its steps, its wrong answers, and their causes in marking."""

import shutil
from pathlib import Path

import pytest

from derivations.exams.key import record
from derivations.exams.marking.causes import cause_of

COIN = """
model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
set = { a = 4, b = 3 }
data = [1, 1, 1, 0, 0, 0, 0, 0, 0, 0]
ask = ["mle", "posterior", "posterior_mean", "map_formula"]
points = 8
"""


def recorded(built):
    return record.read_key(built.text("key.json")).variants[0].questions[0]


def test_a_step_is_paid_for_once_and_the_marks_add_up(build):
    built = build(COIN)
    parts = recorded(built).parts
    assert [[step.stage for step in part.steps] for part in parts] == [
        ["likelihood", "log_likelihood", "derivative", "formula", "answer"],
        ["posterior", "formula", "answer"],
        ["formula", "answer"],
        ["working", "derivative", "answer"],
    ]
    assert [part.earned_by("answer") for part in parts] == [2, 2, 2, 2]
    assert (parts[0].earned_by("derivative"), parts[2].earned_by("likelihood")) == (1, 0)
    key = built.text("keys/01.md")
    assert key.index("Answer:") < key.index(r"N_1 &= \sum") < key.index(r"\theta^{N_1}")
    assert "Is it a maximum?" in built.text("solutions/01.md") and "Is it a maximum?" not in key


@pytest.mark.parametrize(
    ("source", "causes"),
    [
        (
            COIN,
            {
                ("mle", "7/17"): "posterior mean is given",
                ("posterior", "Beta(3, 7)"): "prior's terms are left out",
                ("posterior", "6, 9"): "exponent of the kernel",
                ("posterior_mean", "0.3"): "prior is left out",
                ("posterior_mean", "6/15"): "posterior mode is given",
                ("map_formula", "(a + N_1)/(a + b + N)"): "posterior mean is given",
                ("posterior_mean", "7/17"): None,
                ("posterior_mean", "0.123"): None,
                ("mle", ""): None,
            },
        ),
        (
            'model = "r ~ Gamma(2, rate=b); x ~ Poisson(r)"\nset = { b = 4 }\ndata = [1, 2, 6]\nask = ["posterior"]',
            {("posterior", "11, 3.25"): "rate b is read as a scale"},
        ),
        (
            'model = "x ~ Normal(mu, v)"\ndata = [1, 2, 6]\nask = ["mle", "standard_error"]',
            {("mle", "3, 7"): "divisor is N − 1", ("mle", "3, 2.160"): "standard deviation is given"},
        ),
        (
            'model = "theta ~ Dirichlet(alpha); x ~ Categorical(theta)"\nset = { alpha = [2, 2, 3] }\n'
            'data = [1, 1, 2, 3, 1]\nask = ["posterior"]',
            {("posterior", "3, 1, 1"): "prior's terms are left out"},
        ),
        (
            'model = "w ~ MultivariateNormal(0, I/alpha); y_n ~ Normal(w^T*x_n, 1); known x"\n'
            'set = { alpha = 1, x = [[1, 0], [1, 1], [1, 2]] }\ndata = [1, 3, 5]\nask = ["posterior_mean"]',
            {("posterior_mean", "(1, 2)"): "prior is left out"},
        ),
        (
            'model = "lambda[k] ~ Gamma(a, b); z_n ~ Categorical(w); x_n ~ Poisson(lambda[z_n]); known w"\n'
            "set = { w = [0.5, 0.5], a = 2, b = 3 }\nfrom = { z = [1, 2, 2] }\n"
            "data = [4, 1, 2]\nask = ['gibbs.lambda']",
            {("gibbs.lambda", "shape = 4, 3; rate = 1, 2"): "prior's terms are left out"},
        ),
        (
            'concept = "small"\ndata = [91, 41, 61]\nask = ["map", "posterior"]',
            {("map", "odd"): "size principle", ("posterior", "1000/1009"): "prior is left out"},
        ),
        (
            'classifier = "mail.csv"\ncase = [0, 0, 1]\nask = ["plug_in", "predictive"]',
            {("plug_in", "0.7686, 0.2314"): "are smoothed", ("predictive", "0.8625, 0.1375"): "not smoothed"},
        ),
    ],
    ids=["coin", "rate", "variance", "dice", "regression", "gibbs", "game", "classifier"],
)
def test_a_wrong_answer_has_its_cause(build, tmp_path, source, causes):
    shutil.copy(Path(__file__).parents[2] / "examples/mail.csv", tmp_path)
    question = recorded(build(source))
    parts = {part.name: part for part in question.parts}
    for (name, typed), expected in causes.items():
        cause = cause_of(question, parts[name], typed)
        assert expected in (cause or "") if expected else cause is None, (name, typed, cause)


def test_a_confusion_that_gives_the_right_answer_is_no_wrong_answer(build):
    flat = 'model = "theta ~ Beta(1, 1); x ~ Bernoulli(theta)"\ndata = [1, 0, 0]\nask = ["map"]'
    (part,) = recorded(build(flat)).parts
    values = [mistake.entries[0].value for mistake in part.mistakes]
    assert pytest.approx(2 / 5) in values and pytest.approx(1 / 3) not in values


def test_the_line_after_a_slip_is_expected(build):
    question = recorded(build('model = "x ~ Geometric(p)"\nfind_error = "mle"'))
    (part,) = question.parts
    assert "carries the slip forward" in cause_of(question, part, f"line {int(part.answer.right[0]) + 1}")
