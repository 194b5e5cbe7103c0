"""Input that would take for ever, or reach outside its folder, is refused; and the rest is still checked."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from string import ascii_lowercase

import pytest

from derivations import InputError, check, concept, exam, notes, solve
from derivations.reading.data import files
from render.document import Paragraph
from render.prose import read_prose

ORDINARY = "\n\n$$(u+1)^2 = u^2 + 2u + 1 = u^2 + 2u + 2$$\n"
DOUBLING = r"\def\ma{x}" + "".join(rf"\def\m{new}{{\m{old}\m{old}}}" for old, new in pairwise(ascii_lowercase))


def verdicts_before_the_ordinary(source):
    """Checks off the main thread, where no signal could help."""
    with ThreadPoolExecutor(1) as pool:
        (file,) = pool.submit(check, source).result().files
    *verdicts, right, wrong = (step.verdict for step in file.steps)
    assert (right, wrong) == ("proved", "wrong")
    return verdicts, [warning.message for warning in file.warnings]


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "formula",
    [
        "9^{9^{9^9}}",
        "((9!)!)!",
        "1e999999999",
        pytest.param("9" * 5000, id="digits"),
        r"\sum_{i=1}^{10^{12}} i^i",
        r"\prod_{i=1}^{10^9} (x+i)",
        r"\frac{d^{1000}}{dx^{1000}} e^{x^2}",
        pytest.param("(" * 500 + "x" + ")" * 500, id="brackets"),
        pytest.param("f(" * 20 + "x" + ")" * 20, id="calls"),
        r"\lim_{x \to x} x",
        r"N(x | 0, \begin{cases} 1 & a > 0 \\ 2 & \text{else} \end{cases})",
        r"\frac{\partial y}{\partial e}",
    ],
)
def test_what_is_too_large_is_unchecked(formula):
    verdicts, _ = verdicts_before_the_ordinary(f"$f(x) = x^2 + x + 1/x$ $$1 + {formula} = {formula} + 1$${ORDINARY}")
    assert verdicts == ["given", "unchecked"]


@pytest.mark.parametrize(
    "formula", ["10^{10^{10}}", "(10^9)!", "B(10^8, 10^8+1)", r"\exp(10^{10} \log 2)", "(a+b+c+d)^{200}"]
)
def test_what_is_too_large_to_expand_is_still_verified(formula):
    verdicts, _ = verdicts_before_the_ordinary(f"$$2 {formula} = {formula} + {formula}$${ORDINARY}")
    assert verdicts in (["tested"], ["proved"])


@pytest.mark.parametrize(
    "text",
    [
        "$a = b + 1$, $b = a + 1$, $f(x) = f(x + 1)$ $$a + f(1) = 2b$$",
        "Let $x > 10^{10^{10}}$.",
        "".join(f"$a_{{{i + 1}}} = a_{{{i}}}^2 + a_{{{i}}}$\n\n" for i in range(70)),
        *(f"$$x = 1 {run * 5000} y$$" for run in (":", "&", "{", r"\\")),
        *(f"a {run * 10_000}" for run in (r"\(", r"\[", "{", "`", r"\text{")),
    ],
    ids=lambda text: text[:12],
)
def test_the_rest_of_a_page_is_checked(text):
    verdicts, _ = verdicts_before_the_ordinary(text + ORDINARY)
    assert "wrong" not in verdicts


def test_costly_steps_share_the_work_of_a_page():
    costly = r"$$\sum_{i=1}^{2000} \log\frac{i+1}{i} = \log 2001$$"
    another = costly.replace("200", "300")
    hopeless = r"$$1 + \sum_{i=1}^{10^{12}} i^i = \sum_{i=1}^{10^{12}} i^i + 1$$"
    verdicts, _ = verdicts_before_the_ordinary("\n\n".join([costly, *[hopeless] * 12, another, ORDINARY]))
    assert verdicts == ["tested", *["unchecked"] * 13]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (r"\def\a{\a\a} \a", "calls itself"),
        (DOUBLING + r"\mz", "grows too long"),
        (r"\def\a#1{" + "#1" * 2000 + r"}\a{" + "x" * 2000 + "}", "grows too long"),
        (r"\input{page}", "inside itself"),
        (r"\input{../outside}", "outside the folder"),
        (r"\input{missing}" * 2000, "not found"),
    ],
    ids=lambda text: text[:16],
)
def test_runaway_latex_gets_a_warning(tmp_path, text, warning):
    written(tmp_path / "outside.tex", "$1 + 1 = 2$")
    verdicts, warnings = verdicts_before_the_ordinary(written(tmp_path / "own" / "page.tex", text + ORDINARY))
    assert not verdicts
    assert warning in warnings[0]


def test_a_notebook_is_checked_as_far_as_it_goes(tmp_path):
    cells = [None, {"cell_type": "markdown", "source": ORDINARY}, {"cell_type": "markdown", "source": "$1 + 1 = 2$"}]
    verdicts, warnings = verdicts_before_the_ordinary(written(tmp_path / "a.ipynb", json.dumps({"cells": cells})[:-9]))
    assert not verdicts
    assert "cut off" in warnings[0]


def test_a_file_that_is_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE", 5)
    with pytest.raises(InputError, match="larger than"):
        solve("x ~ Poisson(t)", data=written(tmp_path / "data.csv", "1, 2, 3"))


@pytest.mark.parametrize(
    ("model", "data", "cause"),
    [
        ("x ~ Poisson(9^9^9^9*t)", None, "too large"),
        ("x ~ Poisson(t)", "1e999999999", "too long"),
        ("x ~ Normal(m, v)", "exp(10^9)", "too large"),
        ("x ~ Poisson(t); t > (-1)^0.5", None, "no real value"),
        ("x ~ Poisson(" + "+".join(f"t^{i}" for i in range(200)) + ")", None, "300 parts"),
        ("x ~ Categorical([" + "t/50, " * 50 + "1-t])", None, "40 entries"),
        ("t ~ " + "+".join(["0.02*Beta(1, 2)"] * 50) + "; x ~ Bernoulli(t)", None, "20 parts"),
        ("".join(f"a{i + 1} ~ Normal(a{i}, 1);" for i in range(20)), None, "10 priors"),
        ("x ~" + "\n" * 30_000, None, "20,000 characters"),
    ],
    ids=lambda text: str(text)[:20],
)
def test_a_model_past_the_limits_is_refused(model, data, cause):
    with pytest.raises(InputError, match=cause):
        solve(model, data=data)


def test_many_trials_are_within_the_limits():
    assert solve("x ~ Binomial(100000, t)", data=[25000], show="mle").mle["t"].value == 0.25


def test_a_result_beyond_floating_point_is_left_out():
    solved = solve("t ~ Gamma(shape=2, rate=3); x ~ Poisson(t)", data="1, 1e999", show="evidence, example")
    assert "beyond the range of floating-point" in " ".join(str(solved).split())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("largest = " + "9" * 5000, "too long"),
        ("a" + ".a" * 20_000 + " = 1", "nested too deeply"),
        ("interval_scale = 1e-20\n[[concept]]\nkind = 'even'", "at least 0.1"),
        (f"[[concept]]\nends_in = {[2] * 2000}", "at most 1,000 concepts"),
    ],
    ids=lambda text: text[:12],
)
def test_a_space_past_the_limits_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        concept("2", space=written(tmp_path / "space.toml", text))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("points = 1e300", "points"),
        (f"vary = {{ a = {[1] * 2000} }}", "at most 1,000"),
        ("data = '../x.csv'", "outside"),
    ],
    ids=lambda text: text[:6],
)
def test_an_exam_past_the_limits_is_refused(tmp_path, line, cause):
    written(tmp_path / "x.csv", "1, 2")
    path = written(tmp_path / "own" / "exam.toml", f"[[question]]\nmodel = 'x ~ Poisson(t)'\nask = 'mle'\n{line}")
    with pytest.raises(InputError, match=cause):
        exam(path, output=tmp_path / "out")


@pytest.mark.parametrize("block", ["model: x ~ Poisson(t)\ndata: {}", "concept: 2\nspace: {}"])
@pytest.mark.parametrize("name", ["../outside.txt", "link.txt"])
def test_a_chapter_reads_nothing_outside_its_folder(tmp_path, block, name):
    outside = written(tmp_path / "outside.txt", "1, 2")
    chapter = written(tmp_path / "own" / "a.md", f"```derive\n{block.format(name)}\n```")
    try:
        (chapter.parent / "link.txt").symlink_to(outside)
    except OSError:
        pytest.skip("links cannot be made here")
    with pytest.raises(InputError, match="outside the folder"):
        notes(chapter, output=tmp_path / "out")


@pytest.mark.parametrize("run", [r"\(", r"\[", "<!--", r"\begin{align}", " ^", "*"])
def test_prose_survives_a_run_of_openers(run):
    *_, last = read_prose(f"a $ {run * 5000}x{run * 5000}\n\nThe end.")
    assert last == Paragraph(("The end.",))
