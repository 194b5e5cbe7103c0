from collections import Counter
from fractions import Fraction
from random import Random
from statistics import fmean, pvariance

import pytest
from scipy import stats

from derivations import InputError
from derivations.exams.drawing.distributions import draw_observations, draw_unknowns
from derivations.inference.core.problem import pose

COIN = """
model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
vary = { a = [1, 2, 3], b = [1, 2] }
size = [2, 6]
ask = ["mle", "map", "posterior_mean"]
"""


def answers(question):
    return tuple(entry["exact"] for part in question["parts"] for entry in part["answer"]["entries"])


def test_the_answers_are_right_distinct_and_inside_the_range(build):
    questions = build(COIN, 25).questions
    assert len(set(map(answers, questions))) == 25
    for question in questions:
        a, b, heads, n = question["set"]["a"], question["set"]["b"], sum(question["data"]), len(question["data"])
        right = Fraction(heads, n), Fraction(heads + a - 1, n + a + b - 2), Fraction(heads + a, n + a + b)
        assert tuple(map(Fraction, answers(question))) == right
        assert 0 < heads < n <= 6


def test_more_variants_or_another_format_keep_the_earlier_ones(build):
    few, more = build(COIN, 4, seed=3), build(COIN, 9, "moodle,md", seed=3)
    assert more.variants[:4] == few.variants
    assert more.text("worksheets/04.md") == few.text("worksheets/04.md")
    assert build(COIN, 4, seed=4).variants != few.variants


def test_a_file_that_cannot_yield_enough_variants_says_how_many_it_has(build):
    with pytest.raises(InputError, match="3 variants are wanted, but only 2 with different answers"):
        build('model = "x ~ Bernoulli(p)"\ntruth = { p = 0.5 }\nsize = 3\nask = "mle"', 3)


def test_a_mean_that_does_not_exist_is_drawn_again(build):
    source = 'model = "v ~ InverseGamma(a, 1); x ~ Normal(0, v)"\ndata = [1]\nask = "posterior_mean"\nvary.a = '
    assert {each["set"]["a"] for each in build(source + "[0.25, 0.5, 2, 3]", 2).questions} == {2, 3}
    with pytest.raises(InputError, match=r"question 1: ask: 'posterior_mean' has no value\. .* not finite"):
        build(source + "[0.25, 0.5]")


def test_fixed_data_may_put_the_estimate_on_the_boundary(build):
    assert answers(build('model = "x ~ Bernoulli(p)"\ndata = [0, 0]\nask = "mle"').questions[0]) == ("0",)


def test_a_straight_line_is_drawn_around_its_truth(build):
    source = """
    model = "y_n ~ Normal(mean=b*t_n, var=0.01); known t"
    set = { t = [1, 2, 4] }
    truth = { b = 10 }
    size = 3
    ask = "mle"
    """
    for question in build(source, 3).questions:
        assert question["data"] == pytest.approx([10, 20, 40], abs=0.4)
        slope = sum(t * y for t, y in zip([1, 2, 4], question["data"], strict=True)) / 21
        assert question["results"]["mle"]["b"]["value"] == pytest.approx(slope)


@pytest.mark.parametrize(
    ("model", "counterpart"),
    [
        ("x ~ Poisson(r*3)", stats.poisson(3)),
        ("x ~ Geometric(r/4)", stats.geom(0.25)),
        ("x ~ Normal(500*r, 400)", stats.norm(500, 20)),
        ("x ~ Exponential(rate=50*r)", stats.expon(scale=0.02)),
        ("x ~ Uniform(0, 7*r)", stats.uniform(0, 7)),
        ("x ~ density(3*r*x^(3*r-1)) on 0 < x < 1; r > 0", stats.beta(3, 1)),
    ],
)
def test_observations_follow_their_density(model, counterpart):
    stated = pose(model).model
    truth = dict.fromkeys(stated.unknowns, stated.unknowns[0] ** 0)
    drawn = list(map(float, draw_observations(stated, truth, 2000, Random(1))))
    assert fmean(drawn) == pytest.approx(counterpart.mean(), abs=0.1 * counterpart.std())
    assert pvariance(drawn) == pytest.approx(counterpart.var(), rel=0.2)
    assert counterpart.support()[0] <= min(drawn) and max(drawn) <= counterpart.support()[1]


def test_the_truth_follows_its_prior():
    problem, random = pose("theta ~ Dirichlet(alpha); x ~ Categorical(theta)", values={"alpha": "2, 3, 5"}), Random(1)
    shares = [draw_unknowns(problem.model, problem.values, random)[problem.model.unknowns[0].base] for _ in range(300)]
    assert [fmean(map(float, column)) for column in zip(*shares, strict=True)] == pytest.approx(
        [0.2, 0.3, 0.5], abs=0.03
    )
    finite = pose("p ~ Discrete({0.5: 0.9, 0.8: 0.1}); x ~ Bernoulli(p)").model
    tally = Counter(float(*draw_unknowns(finite, {}, random).values()) for _ in range(1000))
    assert tally.keys() == {0.5, 0.8} and 70 < tally[0.8] < 130
