import re
from random import Random

import numpy as np
import pytest

from derivations.errors import InputError
from derivations.exams.drawing.distributions import draw_observations
from derivations.exams.key.specification import ModelSpec
from derivations.exams.questions.model_draws import Draws
from derivations.inference.core.problem import pose
from derivations.terms.symbols import vector

NORMAL = "x ~ MultivariateNormal(mu, Sigma)"
RIDGE = "w ~ MultivariateNormal(mean=0, precision=alpha*I); y_n ~ Normal(w^T*x_n, 1); known x"
SPREAD = [[4, 1], [1, 2]]


def test_a_regression_is_set_worked_and_marked(build, marked):
    source = f"""model = "{RIDGE}"
        set = {{ alpha = 2 }}
        truth = {{ w = [1, -2] }}
        size = 4
        ask = ["posterior", "map_formula"]"""
    built = build(source, formats="md,moodle")
    (question,) = built.questions
    X, y = np.array(question["set"]["x"]), np.array(question["data"])
    precision = 2 * np.eye(2) + X.T @ X
    mean = np.linalg.solve(precision, X.T @ y)
    stored = [entry["value"] for entry in question["parts"][0]["answer"]["entries"]]
    assert np.allclose(stored[0], mean)
    assert stored[1] == precision.tolist()
    gaps = re.findall(r"\\begin\{bmatrix\} (-?\d) \\cr (-?\d) \\end", built.text("worksheets/01.md"))
    assert np.array(gaps, int).tolist() == X.tolist()

    answers = {
        ("posterior", f"{mean.round(5)}, {precision}"): True,
        ("posterior", f"N({mean.round(5).tolist()}, {np.linalg.inv(precision).round(6).tolist()})"): True,
        ("posterior", f"{mean[::-1].round(5)}, {precision}"): False,
        ("map_formula", "(X^TX + alpha I)^{-1} X^T y"): True,
        ("map_formula", "inv(X'*X + alpha*I)*X'*y"): True,
        ("map_formula", "solve(t(X) %*% X + alpha*I) %*% t(X) %*% y"): True,
        ("map_formula", r"\hat{\mathbf{w}} = \mathbf{X}^\top (\mathbf{X} \mathbf{X}^\top + \alpha I)^{-1} y"): True,
        ("map_formula", "1/alpha (I + 1/alpha sum_n x_n x_n^T)^-1 sum_n y_n x_n"): True,
        ("map_formula", "(X^T X)^{-1} X^T y"): False,
        ("map_formula", "X^T y (X^T X + alpha I)^{-1}"): False,
        ("map_formula", "(X^T X + alpha)^{-1} X^T y"): False,
    }
    assert {answer: mark.is_right for answer, mark in marked(built, list(answers)).items()} == answers


def test_moodle_has_a_gap_for_each_entry(build):
    source = f'model = "{NORMAL}"\ndata = [[0, 0], [2, 0], [4, 6]]\nask = ["mle"]\npoints = 6'
    bank = build(source, formats="moodle").text("moodle.xml")
    gaps = re.findall(r", (entry \d|row \d, column \d): \{1:NUMERICAL:=([\d.]+):", bank)
    assert [label for label, _ in gaps][1:4] == ["entry 2", "row 1, column 1", "row 1, column 2"]
    assert [float(value) for _, value in gaps] == pytest.approx([2, 2, 8 / 3, 4, 4, 8])


def test_a_slip_is_planted_among_matrices(build):
    built = build(f'model = "{NORMAL}; known Sigma"\nfind_error = "mle"')
    (line,) = built.questions[0]["parts"][0]["answer"]["right"]
    assert f"The slip is in line {line}" in built.text("keys/01.md")
    assert r"\bar{\mathbf{x}} &= \frac{1}{N}" in built.text("worksheets/01.md")


@pytest.mark.parametrize(
    ("model", "settings", "mean", "spread"),
    [
        ("MultivariateNormal(m, S/v)", {"m": "5, -5"}, [5, -5], 1),
        ("MultivariateT(20, m, S/v)", {"m": "5, -5"}, [5, -5], 20 / 18),
        ("Wishart(6, S/v)", {}, 6 * np.array(SPREAD), None),
        ("InverseWishart(13, S/v)", {}, np.array(SPREAD) / 10, None),
    ],
)
def test_draws_have_the_moments_of_their_family(model, settings, mean, spread):
    problem = pose(f"x ~ {model}; known {', '.join([*settings, 'S'])}", values=settings | {"S": "[4,1],[1,2]"})
    values = {**problem.values, problem.model.unknowns[0]: problem.values[problem.model.dimensions[0]] / 2}
    drawn = np.array(draw_observations(problem.model, values, 400, Random(0)), float)
    assert drawn.mean(axis=0) == pytest.approx(np.array(mean), rel=0.15)
    assert spread is None or np.cov(drawn.T) == pytest.approx(spread * np.array(SPREAD), abs=0.6)


def test_the_size_of_one_response_counts_the_rows_of_its_design(tmp_path):
    model = "y ~ MultivariateNormal(X*beta, I); known X"
    for settings in ({}, {"X": [[1, 0], [1, 1], [1, 2]]}):
        spec = ModelSpec(model=model, ask="mle", size=3, truth={"beta": [1, 2]}, set=settings)
        values = Draws(spec, tmp_path)(Random(0)).values
        assert np.shape(values[vector("y")]) == (1, 3)
        assert np.linalg.matrix_rank(np.array(values[vector("X")], float)) == 2


@pytest.mark.parametrize(
    ("truth", "complaint"),
    [
        ({"mu": [1, 2, 3], "Sigma": SPREAD}, "3 entries"),
        ({"mu": [1, 2], "Sigma": [[1, 2], [2, 1]]}, "positive definite"),
        ({"mu": [1, 2], "Sigma": [[1, 2], [0, 9]]}, "symmetric"),
        ({"mu": [1, 2], "Sigma": [[1, 2], [2]]}, "Sigma|row"),
    ],
)
def test_a_truth_that_does_not_fit_is_refused(truth, complaint, tmp_path):
    with pytest.raises(InputError, match=f"truth: .*(?:{complaint})"):
        Draws(ModelSpec(model=NORMAL, ask="mle", size=3, truth=truth), tmp_path)(Random(0))
