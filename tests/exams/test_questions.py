import json
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.naive_bayes import BernoulliNB

import derivations
from derivations import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
COIN = 'model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"\n'
TOSSED = COIN + "set = { a = 2, b = 3 }\ndata = [1, 0, 1, 1]\n"


def answers(question):
    def of(answer):
        return answer["right"] if answer["kind"] == "choice" else [entry["value"] for entry in answer["entries"]]

    return {part["name"]: of(part["answer"]) for part in question["parts"]}


def test_every_numerical_result_can_be_asked_for(build):
    right = {
        "mle": [3 / 4],
        "standard_error": [3**0.5 / 8],
        "conjugate": ["yes"],
        "posterior": [5, 4],
        "posterior_variance": [2 / 81],
        "credible_interval": list(stats.beta(5, 4).interval(0.95)),
        "prior_weight": [5 / 9],
        "evidence": [3 / 70],
        "evidence_of_counts": [6 / 35],
        "predictive": [5 / 9],
        "future_family": ["BetaBinomial"],
    }
    built = build(TOSSED + f"ask = {json.dumps(list(right))}")
    assert answers(built.questions[0]) == {name: pytest.approx(value) for name, value in right.items()}
    assert "probability that the next observation is $1$" in built.text("worksheets/01.md")


@pytest.mark.parametrize(
    ("model", "data", "right"),
    [
        ("p ~ Discrete({0.5: 0.5, 0.8: 0.5}); x ~ Bernoulli(p)", "data = [1]", [5 / 13, 8 / 13]),
        ("p ~ 0.5*Beta(1, 1) + 0.5*Beta(3, 1); x ~ Bernoulli(p)", "data = [1]", [0.4, 2, 1, 0.6, 4, 1]),
        ("p ~ Dirichlet([1, 2, 3]); x ~ Categorical(p)", "counts = [4, 0, 1]", [5, 2, 4]),
    ],
)
def test_a_posterior_is_asked_for_by_its_parameters(build, model, data, right):
    assert answers(build(f'model = "{model}"\n{data}\nask = "posterior"').questions[0])["posterior"] == pytest.approx(
        right
    )


def test_without_data_the_general_formula_is_asked_for_and_marked(build, tmp_path):
    built = build(COIN + 'ask = ["posterior_mean", "jeffreys_prior"]\npoints = 2')
    assert "You may write $N_1 = " in built.text("worksheets/01.md")
    (sheet := tmp_path / "answers.csv").write_text(
        "student,variant,1.posterior_mean,1.jeffreys_prior\n"
        "Ann,01,1 - (b + N_0)/(a + b + N),2/sqrt(theta - theta^2)\n"
        "Bo,01,(a + N_1)/(a + b + N - 2),1/theta\n"
    )
    assert derivations.grade(built.folder / "key.json", sheet).totals == {"Ann": 2, "Bo": 0}


def test_settings_go_into_a_formula_and_make_variants(build, tmp_path):
    built = build('model = "r ~ Gamma(a, b); x ~ Poisson(r)"\nset.b = 1\nvary.a = [2, 5]\nask = "posterior_mean"', 2)
    a = built.questions[0]["set"]["a"]
    rows = [f"Ann,01,({a} + N*xbar)/(N + 1)", "Bo,02,(a + sum x_i)/(N + b)", f"Cy,02,({a} + N*xbar)/(N + 1)"]
    (sheet := tmp_path / "answers.csv").write_text("\n".join(["student,variant,1.posterior_mean", *rows]))
    assert derivations.grade(built.folder / "key.json", sheet).totals == {"Ann": 1, "Bo": 1, "Cy": 0}


def test_a_formula_and_its_number_can_be_asked_together(build):
    (question,) = build(TOSSED + 'ask = ["mle_formula", "mle"]').questions
    assert [part["answer"]["kind"] for part in question["parts"]] == ["formulas", "numbers"]


def test_the_checker_finds_the_planted_slip_on_the_line_that_the_key_names(build):
    built, found = build(COIN + 'find_error = "mle"', 4), 0
    for variant in built.variants:
        (line,) = answers(variant["questions"][0])["error"]
        sheet = built.folder / f"worksheets/{variant['id']}.md"
        steps = json.loads(derivations.check(sheet).json())["files"][0]["steps"]
        source = sheet.read_text(encoding="utf-8").splitlines()
        wrong = ["".join(source[step["line"] - 1 :]) for step in steps if step["verdict"] == "wrong"]
        assert [re.search(r"\\text\{\s*\((\d+)\)", rest)[1] for rest in wrong] in ([line], [])
        found += len(wrong)
        assert not set("✓○▷✗") & set("".join(source))
    assert found >= 2


def test_the_number_game_agrees_with_concept(build):
    for question in build('concept = "small"\nsize = [1, 3]\nask = ["map", "predictive", "posterior"]', 4).questions:
        played = derivations.concept(question["data"], show="prior")
        assert answers(question) == {
            "map": played.map,
            "predictive": [pytest.approx(played.predictive[question["set"]["at"] - 1])],
            "posterior": [pytest.approx(played.posterior[0]["value"])],
        }
        assert 0 < Fraction(question["parts"][1]["answer"]["entries"][0]["exact"]) < 1


def test_the_classifier_agrees_with_scikit_learn(build, tmp_path):
    (tmp_path / "mail.csv").write_bytes((EXAMPLES / "mail.csv").read_bytes())
    source = "classifier = 'mail.csv'\nsize = [6, 9]\nclass_prior = [1, 2]\nask = ['predictive', 'class']"
    for question in build(source, 4).questions:
        labels, rows = [row[0] for row in question["data"]], [row[1:] for row in question["data"]]
        prior = np.array([labels.count("spam") + 1, labels.count("wanted") + 2]) / (len(labels) + 3)
        fitted, case = BernoulliNB(class_prior=prior).fit(rows, labels), [question["set"]["case"]]
        assert answers(question) == {
            "predictive": pytest.approx(fitted.predict_proba(case)[0]),
            "class": list(fitted.predict(case)),
        }


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (TOSSED + 'ask = "mlee"', "question 1: ask: unknown result 'mlee'; did you mean 'mle'?"),
        (TOSSED + 'ask = "mle"\npoint = 2', "question 1: unknown key 'point'; did you mean 'points'?"),
        (TOSSED + 'ask = "mle"\npoints = -1', "question 1: points: -1 is not a number above 0"),
        (TOSSED + 'ask = "mle"\ntitle = "Quiz"', "'title'; it belongs above the first [[question]]"),
        (TOSSED + 'ask = "mle"\nsize = 4', "question 1: data: give 'size' or 'data', not both"),
        (TOSSED + 'ask = "mle"\ntolerance = 1', "tolerance: it is a share of the answer, so for 1% write 0.01"),
        (TOSSED + 'ask = "mle"\ntext = "Find $\\theta$."', "text: TOML takes the backslash of \\theta for an escape"),
        (TOSSED + 'ask = "mle"\ntext = "Find $\\lambda$."', "put LaTeX in 'single quotes'"),
        (TOSSED, "question 1: the key 'ask' is missing"),
        (COIN + 'vary = { a = [1, -2] }\nask = "mle"', "question 1: vary: a: -2 is not allowed"),
        (COIN + 'vary = { a = 2 }\nask = "mle"', "question 1: vary: a needs a list to pick from"),
        (COIN + 'set = { c = 2 }\nask = "mle"', "question 1: set: c: the model has no c"),
        (COIN + 'size = [9, 3]\nask = "mle"', "question 1: size: give the least and then the most"),
        (COIN + 'size = 3\nask = "mle"', "question 1: set: drawing the data needs a value for"),
        (COIN + 'data = [1, 2]\nask = "mle"', "question 1: data: observation 2 is 2, outside the support"),
        (COIN + 'find_error = "mel"', "question 1: find_error: unknown topic 'mel'"),
        ('model = "x ~ Poison(r)"\nask = "mle"', "question 1: model: "),
        ('model = "x ~ Poisson(r)"\nsize = 3\nask = "mle"', "question 1: truth: r has no prior to be drawn from"),
        ('model = "x ~ Poisson(r)"\nsize = 3\ntruth.r = -1\nask = "mle"', "question 1: truth: -1 is not allowed"),
        ('model = "x ~ Poisson(r)"\ndata = [1]\nask = "map"', "question 1: ask: the topic map does not apply"),
        ('model = "x ~ Cauchy(m, 1)"\nask = "mle"', "question 1: ask: no general formula was found for 'mle'"),
        ('model = "r ~ Gamma(1, 1); x ~ Poisson(r)"\nsize = 2\nask = "predictive"', "question 1: at: "),
        ('concept = "small"\nsize = 2\ntruth = "od"\nask = "map"', "question 1: truth: unknown concept 'od'"),
        ('[question]\nmodel = "x ~ Poisson(r)"', "needs at least one table headed [[question]], in double brackets"),
    ],
)
def test_a_mistake_is_reported_with_its_question_and_key(build, source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        build(source)
