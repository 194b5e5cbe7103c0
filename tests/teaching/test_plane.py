"""The band of a regression and the ellipses of a mean, against the textbook formulas in NumPy."""

import matplotlib.figure
import numpy as np
import pytest
from scipy import stats

from derivations import InputError
from derivations.inference.core.problem import pose
from derivations.inference.topics.regions import design_of, predictive_band
from derivations.teaching.figures import plots

RIDGE = "w ~ MultivariateNormal(0, 2*I); y_n ~ Normal(w^T*x_n, 1/4); known x"
UNKNOWN_NOISE = "v ~ InverseGamma(3, 2); w ~ MultivariateNormal(0, v*I); y_n ~ Normal(w^T*x_n, v); known x"
MEAN = "mu ~ MultivariateNormal(0, 2*I); x ~ MultivariateNormal(mu, Sigma); known Sigma"
U, Y = np.array([0.5, 1, 2, 4]), np.array([1.1, 1.9, 2.7, 5.2])


def listed(array):
    return str(np.asarray(array).tolist())[1:-1]


def regression(model, powers):
    return pose(model, listed(Y), values={"x": listed(U[:, None] ** powers)})


@pytest.fixture
def axes_of(monkeypatch):
    def on_axes(name, caption, draw, height):
        draw(sheet := matplotlib.figure.Figure())
        return sheet.axes[0]

    monkeypatch.setattr(plots, "figure", on_axes)
    return lambda problem: plots.plot(plots.fullest_plot(problem), problem, "test")


def test_the_band_of_a_polynomial_is_the_normal_predictive(axes_of):
    powers = [2, 0, 1]
    axes, design = axes_of(regression(RIDGE, powers)), U[:, None] ** powers
    places, centre = axes.lines[0].get_data()
    new, covariance = places[:, None] ** powers, np.linalg.inv(np.eye(3) / 2 + 4 * design.T @ design)
    law = stats.norm(4 * new @ covariance @ design.T @ Y, np.sqrt(0.25 + np.sum(new @ covariance * new, axis=1)))
    points, band = axes.collections
    assert centre == pytest.approx(law.mean())
    assert np.unique(band.get_paths()[0].vertices[:, 1]) == pytest.approx(np.unique(law.interval(0.95)))
    assert np.array_equal(points.get_offsets(), np.column_stack([U, Y]))
    assert axes.get_xlabel() == "x₃"


def test_unknown_noise_gives_students_band():
    problem, design = regression(UNKNOWN_NOISE, [0, 1]), U[:, None] ** [0, 1]
    band = predictive_band(problem, design_of(problem.model))
    new, spread = band.places[:, None] ** [0, 1], np.linalg.inv(np.eye(2) + design.T @ design)
    weights = spread @ design.T @ Y
    shape, rate = 3 + len(Y) / 2, 2 + (Y @ Y - Y @ design @ weights) / 2
    law = stats.t(2 * shape, new @ weights, np.sqrt(rate / shape * (1 + np.sum(new @ spread * new, axis=1))))
    assert np.array([band.lower, band.upper]) == pytest.approx(np.array(law.interval(0.95)))


def test_each_ellipse_holds_95_per_cent(axes_of):
    data, noise = np.column_stack([U, Y]), np.array([[1, 0.6], [0.6, 1]])
    lines = {
        line.get_label(): line for line in axes_of(pose(MEAN, listed(data), values={"Sigma": listed(noise)})).lines
    }
    precision = np.eye(2) / 2 + len(data) * np.linalg.inv(noise)
    centre = np.linalg.solve(precision, np.linalg.solve(noise, data.sum(axis=0)))
    for label, mean, inverse in (("Prior", 0, np.eye(2) / 2), ("Posterior", centre, precision)):
        away = lines[label].get_xydata() - mean
        assert np.sum(away @ inverse * away, axis=1) == pytest.approx(stats.chi2(2).ppf(0.95))


@pytest.mark.parametrize(
    ("kind", "model", "data", "values", "complaint"),
    [
        ("band", RIDGE, "1,2,3", {"x": "[1,2],[2,1],[3,5]"}, "2 columns vary"),
        ("band", RIDGE, None, {}, "needs data"),
        ("band", "y_n ~ Normal(w^T*x_n, 1); known x", "1,2", {"x": "[1],[2]"}, "with a prior"),
        ("band", "p ~ Beta(1, 1); x ~ Bernoulli(p)", "1", {}, "a normal regression on a vector"),
        ("narrowing", MEAN, "[1,2]", {"Sigma": "[1,0],[0,1]"}, "has two plots"),
        ("posterior", MEAN, "[1,2,3]", {"Sigma": listed(np.eye(3))}, "x has 3"),
        ("posterior", MEAN, "[1,2]", {}, "a number for Sigma"),
    ],
)
def test_what_cannot_be_drawn_is_refused(kind, model, data, values, complaint):
    with pytest.raises(InputError, match=complaint):
        plots.plot(kind, pose(model, data, values=values), "test")
