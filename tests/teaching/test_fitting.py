"""The fitted mixture and the climb to it, as they are really drawn, against SciPy."""

import matplotlib.figure
import numpy as np
import pytest
from scipy import stats

from derivations import InputError
from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import work_out
from derivations.teaching.figures import plots

LABEL = "z_n ~ Categorical(w); "
COUNTS = "0, 1, 1, 2, 3, 8, 9, 11, 12"


@pytest.fixture
def drawn(monkeypatch):
    """The results for a model, and then the axes of each plot."""

    def on_axes(name, caption, draw, height):
        draw(sheet := matplotlib.figure.Figure())
        return sheet.axes[0]

    monkeypatch.setattr(plots, "figure", on_axes)

    def plot(model, data, *kinds, **values):
        problem = pose(model, data, values=values)
        solution = work_out(problem, ["em" if problem.model.estimated else "elbo"])
        return solution.results, *(plots.plot(kind, problem, "test", lambda: solution.runs) for kind in kinds)

    return plot


def test_components_their_sum_and_the_likelihood(drawn):
    data = np.array([-1, 0, 0.5, 1, 4, 5, 6.5])
    results, fit, progress = drawn(LABEL + "x_n ~ Normal(mu[z_n], 1)", str(data.tolist()), "fit", "progress", K="2")
    w, mu = (np.array(results["mle"][name].value) for name in ("w", "mu"))
    shares = w * stats.norm.pdf(fit.lines[0].get_xdata()[:, None], mu)
    np.testing.assert_allclose([line.get_ydata() for line in fit.lines], [*shares.T, shares.sum(axis=1)])
    steps, heights = progress.lines[0].get_data()
    assert steps[0] == 0
    assert heights[-1] == pytest.approx(np.log(stats.norm.pdf(data[:, None], mu) @ w).sum())


def test_bars_at_the_means_of_the_factors(drawn):
    model = "w ~ Dirichlet(alpha); lambda[k] ~ Gamma(2, 1/2); " + LABEL + "x_n ~ Poisson(lambda[z_n])"
    results, fit, progress = drawn(model, COUNTS, "fit", "progress", alpha="1, 1")
    (alpha,), (shape, rate) = (
        [np.array(each.value) for each in results["mean_field"][name]["parameters"].values()]
        for name in ("w", "lambda")
    )
    observed, *components = ([bar.get_height() for bar in bars] for bars in fit.containers)
    expected = alpha / alpha.sum() * stats.poisson.pmf(np.arange(len(observed))[:, None], shape / rate)
    np.testing.assert_allclose(components, expected.T, atol=1e-12)
    assert observed[:3] == pytest.approx([1 / 9, 2 / 9, 1 / 9])
    assert progress.lines[0].get_ydata()[-1] == results["elbo"].value


def test_a_continuous_latent_variable_is_integrated_out(drawn):
    model = "z_n ~ Gamma(2, 2); x_n ~ Normal(mean=mu, precision=z_n*tau)"
    results, fit = drawn(model, COUNTS, "fit")
    x, y = fit.lines[0].get_data()
    np.testing.assert_allclose(y, stats.t.pdf(x, 4, results["mle"]["mu"].value, results["mle"]["tau"].value ** -0.5))


def test_each_ellipse_holds_95_percent(drawn):
    model = LABEL + "x_n ~ MultivariateNormal(mu[z_n], S); known S"
    results, fit = drawn(model, "[0,0],[1,1],[0,1],[6,5],[7,7]", "fit", K="2", S="[2,1],[1,1]")
    for mean, outline in zip(results["mle"]["mu"].value, fit.lines[::2], strict=True):
        offsets = outline.get_xydata() - mean
        squares = np.sum(offsets @ np.linalg.inv([[2, 1], [1, 1]]) * offsets, axis=1)
        np.testing.assert_allclose(squares, stats.chi2.ppf(0.95, 2))


@pytest.mark.parametrize(
    ("kind", "model", "data", "values", "message"),
    [
        ("progress", "x ~ Poisson(lambda)", "1, 2", {}, "needs EM or mean field"),
        ("fit", LABEL + "x_n ~ Poisson(lambda[z_n])", None, {}, "needs data"),
        ("fit", "mu ~ Normal(0, 1); tau ~ Gamma(1, 1); x ~ Normal(mu, 1/tau)", "1, 2", {}, "needs a mixture"),
        ("fit", LABEL + "x_n ~ Poisson(lambda[z_n]*t_n); known t", "1, 2", {"t": "1, 2"}, "t differs"),
        ("fit", LABEL + "x_n ~ MVN(mu[z_n], I)", "[1,2,3],[4,5,6]", {}, "points in a plane"),
    ],
)
def test_refusals(kind, model, data, values, message):
    with pytest.raises(InputError, match=message):
        plots.plot(kind, pose(model, data, values=values), "test")
