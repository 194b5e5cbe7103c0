"""The lines and bars that are really drawn, against SciPy."""

import subprocess
import sys

import matplotlib.figure
import numpy as np
import pytest
from click.testing import CliRunner
from scipy import integrate, stats

from derivations import InputError, solve
from derivations.cli import derive
from derivations.inference.core.problem import pose
from derivations.inference.topics.densities import derive_densities
from derivations.teaching.figures import plots
from derivations.teaching.figures.canvas import FORMATS, PALETTE, figure
from derivations.teaching.figures.scalar import Series
from derivations.teaching.figures.triangle import panel
from derivations.teaching.notes.chapter import build_chapter
from render.document import Figure, Steps, plain_text

COIN = "theta ~ Beta(3, 2); x ~ Bernoulli(theta)"
DIE = "theta ~ Dirichlet(alpha); x ~ Categorical(theta)"


@pytest.fixture
def drawn(monkeypatch):
    """The axes of a model's plot, and its caption."""

    def on_axes(name, caption, draw, height):
        draw(sheet := matplotlib.figure.Figure())
        return sheet.axes[0], plain_text(caption)

    monkeypatch.setattr(plots, "figure", on_axes)

    def plot(model, data, kind=None, **values):
        problem = pose(model, data, values=values)
        return plots.plot(kind or plots.fullest_plot(problem), problem, "test")

    return plot


def assert_follows(line, function):
    x, y = line.get_data()
    np.testing.assert_allclose(y, function(x), rtol=1e-6, atol=1e-12)


def normalised(function, lower, upper):
    mass = integrate.quad(function, lower, upper)[0]
    return lambda x: function(x) / mass


def two_coins(x):
    return 0.7 * stats.beta.pdf(x, 10, 10) + 0.3 * stats.beta.pdf(x, 8, 2)


def two_ranges(x):
    return (stats.uniform.pdf(x, 0, 1) + stats.uniform.pdf(x, 2, 1)) / 2


@pytest.mark.parametrize(
    ("model", "data", "prior", "posterior"),
    [
        (COIN, "1,0,1,1", stats.beta(3, 2).pdf, stats.beta(6, 3).pdf),
        (COIN, "1,0,0,0," * 1999 + "1,0,0,0", stats.beta(3, 2).pdf, stats.beta(2003, 6002).pdf),
        ("mu ~ Normal(0, 1); x ~ Normal(mu, 1)", "20", stats.norm.pdf, stats.norm(10, 0.5**0.5).pdf),
        ("v ~ InverseGamma(2, 1); x ~ Normal(0, v)", "1,-3", stats.invgamma(2).pdf, stats.invgamma(3, scale=6).pdf),
        ("t ~ Pareto(5, 2); x ~ Uniform(0, t)", "3,8", stats.pareto(2, scale=5).pdf, stats.pareto(4, scale=8).pdf),
        (
            "theta ~ 0.7*Beta(10, 10) + 0.3*Beta(8, 2); x ~ Bernoulli(theta)",
            "1,1,0",
            two_coins,
            normalised(lambda x: two_coins(x) * x**2 * (1 - x), 0, 1),
        ),
        (
            "theta ~ 0.5*Uniform(0, 1) + 0.5*Uniform(2, 3); x ~ Normal(theta, 1)",
            "1",
            two_ranges,
            normalised(lambda x: two_ranges(x) * stats.norm.pdf(x, 1), 0, 4),
        ),
        (
            "theta ~ LogNormal(0, 1); x ~ Poisson(theta)",
            "4",
            stats.lognorm(1).pdf,
            normalised(lambda x: stats.lognorm.pdf(x, 1) * stats.poisson.pmf(4, x), 0, 60),
        ),
    ],
    ids=["coin", "sharp", "conflict", "skewed", "moving support", "mixture", "gap", "numerical"],
)
def test_densities_are_right_and_the_posterior_is_in_plain_view(drawn, model, data, prior, posterior):
    axes, _ = drawn(model, data)
    assert_follows(axes.lines[0], prior)
    assert_follows(axes.lines[2], posterior)
    x, y = axes.lines[2].get_data()
    assert 0.97 < integrate.trapezoid(y, x) < 1.001
    assert np.ptp(x[y > y.max() / 100]) > np.ptp(axes.get_xlim()) / 10
    assert y.max() < axes.get_ylim()[1]
    assert axes.get_ylabel() == "Density"


def test_the_likelihood_has_unit_area_beside_densities_and_unit_height_alone(drawn):
    axes, _ = drawn(COIN, "1,0,1,1")
    x, y = axes.lines[1].get_data()
    np.testing.assert_allclose(y, stats.beta.pdf(x, 4, 2), rtol=1e-4)
    assert axes.get_xlim() == pytest.approx((0, 1), abs=1e-5)

    axes, _ = drawn("x ~ Uniform(0, theta)", "3,2")
    (line,) = axes.lines
    assert_follows(line, lambda x: np.where(x >= 3, (3 / x) ** 2, 0))
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("θ", "Relative likelihood")


def test_a_pole_leaves_the_frame_and_the_caption_says_so(drawn):
    axes, caption = drawn("theta ~ Beta(0.5, 0.5); x ~ Bernoulli(theta)", "0,0,0")
    assert_follows(axes.lines[2], stats.beta(0.5, 3.5).pdf)
    assert 4 < axes.get_ylim()[1] < 12
    assert "without bound" in caption
    assert "without bound" not in drawn(COIN, "0,0,0")[1]


def test_narrowing_takes_the_first_observations_with_their_own_known_values(drawn):
    t, y = np.arange(1, 9), np.array([1, 3, 4, 8, 9, 9, 15, 14])
    model = "theta ~ Normal(0, 1); y_n ~ Normal(theta*t_n, 1); known t"
    axes, _ = drawn(model, ",".join(map(str, y)), "narrowing", t=",".join(map(str, t)))
    for line, n in zip(axes.lines[1:], (2, 4, 8), strict=True):
        precision = 1 + t[:n] @ t[:n]
        assert line.get_label() == f"N = {n}"
        assert_follows(line, stats.norm(t[:n] @ y[:n] / precision, precision**-0.5).pdf)


def test_discrete_unknowns_get_bars(drawn):
    axes, _ = drawn("theta ~ Discrete({0.8: 0.1, 0.5: 0.9}); x ~ Bernoulli(theta)", "1,1")
    prior, likelihood, posterior = (bars.datavalues for bars in axes.containers)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0.5", "0.8"]
    assert prior == pytest.approx([0.9, 0.1])
    assert likelihood == pytest.approx([25 / 89, 64 / 89])
    assert posterior == pytest.approx([225 / 289, 64 / 289])

    axes, _ = drawn("n ~ Poisson(6); x ~ Binomial(n, 0.5)", "4")
    heights = axes.containers[2].datavalues
    values = int(axes.get_xticklabels()[0].get_text()) + np.arange(len(heights))
    assert heights == pytest.approx(stats.poisson.pmf(values - 4, 3))


def test_the_triangle_has_the_dirichlet_densities():
    densities = derive_densities(pose(DIE, counts="3,0,8", values={"alpha": "2,0.5,3"}))
    for curve, alpha in ((densities.prior(), [2, 0.5, 3]), (densities.posterior(), [5, 0.5, 11])):
        found = panel(Series("", PALETTE["prior"], curve))
        expected = stats.dirichlet.pdf(found.shares.reshape(3, -1), alpha)
        np.testing.assert_allclose(found.heights.ravel(), expected, rtol=1e-6)
        assert found.top < 100 < found.heights.max()


@pytest.mark.parametrize("form", FORMATS)
def test_images_repeat_and_labels_are_not_formulas(form):
    def image():
        return figure("a", (), lambda sheet: sheet.subplots().set_xlabel(r"$\unknown{$"), 2).image(form)

    before = dict(matplotlib.rcParams.copy())
    assert image() == image()
    assert dict(matplotlib.rcParams.copy()) == before


def test_a_refusal_leaves_an_earlier_plot_alone(tmp_path):
    solve(COIN, data="1", show="model", plot=tmp_path / "a.png")
    earlier = (tmp_path / "a.png").read_bytes()
    with pytest.raises(InputError, match="no topic"):
        solve(COIN, data="0,0", show="nothing", plot=tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes() == earlier


def test_matplotlib_is_imported_only_to_draw():
    script = "import sys; from derivations.teaching.notes import chapter, solving; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("new/a.svg", b"<?xml"), ("a.pdf", b"%PDF")])
def test_the_command_writes_the_plot_and_prints_the_same_answer(tmp_path, name, start):
    arguments = ["solve", COIN, "--data", "1,0", "--show", "model", "--format", "json"]
    result = CliRunner().invoke(derive, [*arguments, "--plot", str(tmp_path / name)])
    assert result.output == CliRunner().invoke(derive, arguments).output
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("model", "arguments", "name", "message"),
    [
        (COIN, {}, "a.jpg", "one of .png, .svg, .pdf"),
        ("x ~ Normal(mu, v)", {"data": "1,2"}, "a.png", "one unknown, and this one has mu, v"),
        ("x ~ Poisson(rate)", {}, "a.png", "needs data"),
        ("theta ~ Beta(a, 2); x ~ Bernoulli(theta)", {"data": "1"}, "a.png", "a number for a"),
        (DIE, {"counts": "1,2,3,4"}, "a.png", "three categories"),
        ("t ~ Discrete({0: 0.5, 1: 0.5}); x ~ Bernoulli(t)", {"data": "0,1"}, "a.png", "no value of t"),
    ],
)
def test_a_refusal_leaves_the_file_alone(tmp_path, model, arguments, name, message):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(InputError, match=message):
        solve(model, plot=tmp_path / name, **arguments)
    assert (tmp_path / name).read_text() == "earlier"


def chapter(folder, block):
    (folder / "a.md").write_text(f"```derive\n{block}\n```\n")
    return build_chapter(folder / "a.md")


def test_a_block_gives_figures_alone_unless_it_shows_topics(tmp_path):
    block = f"model: {COIN}\ndata: 1, 0\nplot: prior, narrowing"
    assert [type(part) for part in chapter(tmp_path, block)] == [Figure, Figure]
    kinds = [type(part) for part in chapter(tmp_path, block + "\nshow: likelihood")]
    assert kinds.index(Steps) < kinds.index(Figure)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (f"model: {COIN}\nplot: posterier", "line 3: unknown plot 'posterier'; did you mean 'posterior'"),
        (f"model: {COIN}\ncounts: 1:7, 0:3\nplot: narrowing", "line 1: .* counts have no order"),
        ("model: x ~ Poisson(rate)\ndata: 1\nplot: posterior", "line 1: .* needs a prior"),
    ],
)
def test_a_block_that_cannot_be_drawn_names_its_line(tmp_path, block, message):
    with pytest.raises(InputError, match=message):
        chapter(tmp_path, block)
