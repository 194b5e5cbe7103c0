"""The letters that a lecturer prefers."""

import re

import pytest

from derivations import InputError, check, notes, solve

CHOICE = r"size=n, data=\mathbf{x}, log=ln"
COIN = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"


def test_every_formula_has_the_chosen_letters_and_reads_back():
    solved = solve(COIN, [1, 0, 1], set={"a": 2, "b": 3}, notation=CHOICE)
    page = solved.md()
    assert str(solved.mle["theta"].expr) == "n_1/n"
    assert all(part in page for part in (r"\sum_{i=1}^{n} x_i", r"p(\theta \mid \mathbf{x})", r"\ln", "a_n"))
    assert not re.search(r"\bN\b|N_|_N|\\log|mathcal\{D\}", page)
    assert not check(page).wrong
    assert r"\log" in solve(COIN, show="mle").md()


@pytest.mark.parametrize(
    ("model", "choice", "kept"),
    [
        ("x ~ Binomial(n, p); known n", "size=n", r"\prod_{i=1}^{N}"),
        ("y_n ~ Normal(b*t_n, 1); known t", "size=n", r"\prod_{n=1}^{N}"),
        ("x ~ Poisson(D)", "data=D", r"p(\mathcal{D} \mid D)"),
        ("x ~ MultivariateNormal(mu, I)", r"data=\mathbf{x}", r"p(\mathcal{D} \mid"),
    ],
)
def test_a_choice_gives_way_to_the_models_own_names(model, choice, kept):
    assert kept in solve(model, show="likelihood", notation=choice).md()


def test_a_chapter_has_its_notation_in_every_kind_of_block(tmp_path):
    chapter = tmp_path / "own.md"
    chapter.write_text(
        "---\nnotation:\n  size: n\n  data: D\n---\n# Coin\n\n"
        "```derive\nmodel: x ~ Bernoulli(theta)\ndata: 1,1,0\nshow: likelihood, mle\n```\n\n"
        "So $\\hat\\theta = n_1/n$, with {{n_1}} heads.\n\n```derive\nconcept: 2,8,16\n```\n",
        encoding="utf-8",
    )
    notes(chapter, tmp_path / "out", "md", strict=True)
    page = (tmp_path / "out/own.md").read_text(encoding="utf-8")
    assert "with 2 heads" in page
    assert not re.search(r"\bN\b|N_|mathcal\{D\}|x_n\b", page)


@pytest.mark.parametrize(
    ("choice", "message"),
    [("size=Q", "one of N, n"), ("sise=n", "size"), ("size=n, index=n", "cannot both"), ("ln", "NAME=VALUE")],
)
def test_a_bad_choice_is_refused(choice, message):
    with pytest.raises(InputError, match=message):
        solve(COIN, notation=choice)
