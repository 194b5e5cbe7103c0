"""Numbers and choices as students type them."""

import math
from fractions import Fraction

import pytest

from derivations.exams.key import record
from derivations.exams.marking.labels import Asked
from derivations.exams.marking.marker import Mark, Marker


def numbers(entries, family=None, result="mle", **options):
    listed = [
        record.Number(label=label, exact=str(value), value=float(value))
        if isinstance(value, Fraction | int)
        else record.Number(label=label, exact=value[0], value=value[1])
        for label, value in entries.items()
    ]
    return Marker(
        record.Numbers(entries=listed, tolerance=0.005), Asked("posterior" if family else result, family), **options
    )


MARKERS = {
    "5/7": numbers({"θ": Fraction(5, 7)}),
    "zero": numbers({"μ": 0}),
    "300": numbers({"θ": 300}),
    "small": numbers({"": Fraction(1, 1000)}),
    "negative": numbers({"μ": Fraction(-9, 7)}),
    "large": numbers({"μ": Fraction(12344, 10)}),
    "root": numbers({"σ": ("sqrt(2)/2", math.sqrt(0.5))}),
    "e": numbers({"": ("E/3", math.e / 3)}),
    "evidence": numbers({"": Fraction(1, 2310)}),
    "numerical": numbers({"θ": (None, 0.33341)}),
    "vector": numbers({"θ₁": Fraction(1, 4), "θ₂": Fraction(1, 4), "θ₃": Fraction(1, 2)}),
    "normal": numbers({"μ": 2, "σ": 4}),
    "beta": numbers({"a": 5, "b": 7}, "Beta"),
    "gamma": numbers({"shape": 5, "rate": 2}, "Gamma"),
    "dirichlet": numbers({"alpha, k = 1": 3, "alpha, k = 2": 4}, "Dirichlet"),
    "interval": numbers({"θ, lower": (None, -0.21), "θ, upper": (None, 0.83)}, result="credible_interval"),
    "line": Marker(record.Choice(options=["1", "2", "3", "4"], right=["4"]), Asked("error")),
    "concept": Marker(
        record.Choice(options=["powers of 2", "even", "odd"], right=["powers of 2", "even"]), Asked("map")
    ),
}
RIGHT = {
    "5/7": [
        "5/7", "10/14", "0.714", ".7143", "0,714", "71.4%", "71,4 %", r"71.4\%", "=5/7", "'5/7", "theta = 5/7",
        "5/7 = 0.714", "5/7 ≈ 0.7", "N1/N = 5/7", r"$\hat\theta_{MLE} = \frac{5}{7}$", "(2+3)/(2+5)", "7.14E-01",
        "7.14 x 10^-1", "0 5/7", "５／７", "(5/7)", "0.714.", "~0.714", "MLE: 5/7", "2.5/3.5", "θ̂ ≈ 0.714",
        "5/7 (71.4%)", "about 0.714", "0.7142…",
    ],
    "zero": ["0", "0.000", "-0", "0/5"],
    "300": ["300", "300.4", "3e2"],
    "small": ["1e-3", "0.001005", "0.000995", "10^-3", "0.1%"],
    "negative": ["−9/7", "–1.286", "-1 2/7", "mu=-1,2857"],
    "large": ["1234", "1,234.4", "1234,4"],
    "root": ["1/sqrt(2)", "√2/2", r"\sqrt{1/2}", "0.707", "sqrt(0,5)", "sigma = 0.707"],
    "e": ["e/3", "exp(1)/3", "0.906"],
    "evidence": ["B(5,7)", "4!6!/11!"],
    "numerical": ["1/3", "0.333"],
    "vector": [
        "1/4, 1/4, 1/2", "(0.25,0.25,0.5)", "[1/4; 1/4; 1/2]", "0,25; 0,25; 0,5", "0,25, 0,25, 0,5", "0.25 0.25 0.5",
        "theta = (1/4, 1/4, 1/2)", "theta_3 = 1/2, theta_1 = 1/4, theta_2 = 1/4", "25%, 25%, and 50%", "1/4\n1/4\n1/2",
        r"\left(\frac14, \frac14, \frac12\right)", "p1=.25 p2=.25 p3=.5",
    ],
    "normal": ["mu = 2; sigma = 4", "σ=4, μ=2", r"\hat\mu = 2, \hat\sigma = 4", "2,4", "mean: 2 and sd: 4", "(2), (4)"],
    "beta": ["Beta(5, 7)", "beta(5,7)", "theta|D ~ Beta(5, 7)", "Beta(θ | 5, 7)", "alpha=5, beta=7", "b_N=7, a_N=5"],
    "gamma": ["Ga(5, 2)", "Gamma(rate=2, shape=5)", "a' = 5, b' = 2"],
    "dirichlet": ["Dir(3, 4)", "Dirichlet(alpha = [3, 4])", "alpha_2 = 4, alpha_1 = 3"],
    "interval": ["[-0.21, 0.83]", "-0.21 to 0.83", "upper = 0.83, lower = -0.21"],
    "line": ["4", "line 4", "(4)", "Line (4).", "4.0", "4.00E+00", "#4"],
    "concept": ["Powers  of 2", "EVEN"],
}  # fmt: skip
WRONG = {
    "5/7": ["0.6", "2/7", "-5/7", "71.4", "1", "0", "theta = 0.5"],
    "zero": ["0.001", "1e-30"],
    "300": ["301", "601/2"],
    "small": ["0", "0.0011"],
    "numerical": ["0.4"],
    "vector": ["1/2, 1/4, 1/4", "theta_3 = 1/4, theta_1 = 1/2, theta_2 = 1/4"],
    "normal": ["sigma = 2, mu = 4"],
    "beta": ["Beta(7, 5)", "beta=5, alpha=7"],
    "line": ["3", "line 1"],
    "concept": ["odd"],
}
LISTED = {
    "5/7": {
        "": "blank", "05-Jul": "date", "Jul-05": "date", "5/7/2026": "date", "2026-05-07": "date", "05. Jul": "date",
        "05월 07일": "date", "46149": "date", "no idea": "definite", r"\hat\theta": "not a number",
        "5/7 or 2/7": "definite", "5/7, 2/7": "2 values", "0.7 ± 0.1": "definite", "1 0.714": "unreadable",
        "2/7 = 5/7": "sides differ", "5/7 = 0.9": "sides differ", "714/1000": "close", "9^9^9^9": "unreadable",
        "1e999999999": "unreadable", "1/0": "unreadable", "(" * 400 + "1" + ")" * 400: "unreadable", "=": "values",
        "1+" * 900: "too long", "#DIV/0!": "unreadable", "theta =": "not a number", "sqrt(-1)": "unreadable",
        "?": "unreadable", "theta != 5/7": "asked", "theta >= 5/7": "asked", "5:7": "unreadable",
        "0.71": "close", "0.7": "close", "71%": "close",
    },
    "large": {"1,234": "comma"},
    "root": {"sigma^2 = 0.707": "meant σ"},
    "small": {"0.0010051": "not within 0.5%"},
    "300": {"300.6": "close"},
    "vector": {"1/4, 1/2": "2 values", "1/4, 1/4, 1/2, 0": "4 values"},
    "normal": {"mu = 2, sigma^2 = 4": "labels", "mu = 2, mu = 4": "labels"},
    "beta": {"Gamma(5, 7)": "not Beta"},
    "gamma": {"shape = 5, scale = 2": "labels"},
    "line": {"3 or 4": "options", "3, 4": "options", "44": "options"},
}  # fmt: skip


def cases(table):
    return [pytest.param(key, typed, id=f"{key}: {typed[:40]}") for key, answers in table.items() for typed in answers]


@pytest.mark.parametrize(("key", "typed"), cases(RIGHT))
def test_a_right_answer_counts(key, typed):
    assert MARKERS[key](typed) == Mark(True)


@pytest.mark.parametrize(("key", "typed"), cases(WRONG))
def test_a_wrong_answer_scores_nothing(key, typed):
    assert MARKERS[key](typed) == Mark(False)


@pytest.mark.parametrize(("key", "typed"), cases(LISTED))
def test_a_doubtful_answer_goes_to_a_person(key, typed):
    mark = MARKERS[key](typed)
    assert not mark.is_right
    assert LISTED[key][typed] in mark.doubt


def test_a_sheet_with_semicolons_settles_that_a_comma_is_decimal():
    assert numbers({"λ": Fraction(20, 7)}, has_decimal_commas=True)("2,857") == Mark(True)
    assert numbers({"λ": 2857}, has_decimal_commas=True)("2,857") == Mark(False)
