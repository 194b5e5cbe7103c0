import re

import pytest

from render.document import Link, PageBreak, Paragraph, Space
from render.errors import RenderError
from render.formats.html import to_html
from render.formats.mathml import exact_mathml
from render.prose import read_prose
from tests.render.samples import CHINESE, FIGURE, KOREAN, TYPED, chain, side

PHONE, DESK = 360, 1200
PROSE = rf"""
# Title
## One
{TYPED} ![remote](https://example.invalid/a.png)
## Two
\begin{{align}} a &= \frac{{1}}{{2}} \label{{half}} \\[2pt]
b + c &= \sum_{{k=1}}^K \left( \sum_{{n=1}}^N x \right) \end{{align}}
## Three
{KOREAN} $\eqref{{half}}$

{CHINESE}
## Four
"""
MEASURE = """page => {
  const all = selector => [...page.querySelectorAll(selector)].filter(e => e.getClientRects().length);
  const box = e => e.getBoundingClientRect(), column = box(page.querySelector("main"));
  const limits = sum => box(sum.children[1]).top >= box(sum.children[0]).bottom - 1;
  return {
    text: page.body.innerText,
    active: page.querySelectorAll("script, link, iframe, object, [href^=javascript], [src]:not([src^=data])").length,
    fetched: page.defaultView.performance.getEntriesByType("resource").map(entry => entry.name),
    fonts: [...page.fonts].map(font => font.status),
    tooWide: all("math, img, .why").filter(e => box(e).right > column.right).length
      + all("html, .scrolls").filter(e => e.scrollWidth > e.clientWidth + 1).length,
    stacked: all("mfrac").map(e => box(e.children[0]).bottom <= box(e.children[1]).top),
    limitsBelow: all("munderover").map(limits),
    signs: all("mtable mo").filter(e => e.textContent == "=").map(e => Math.round(box(e).left)),
    reasons: all(".why").map(e => e.textContent),
    numbers: all(".number").map(e => e.textContent),
    contents: all("nav a").map(a => [a.textContent, page.querySelector(a.getAttribute("href")).textContent]),
    pictures: all("img").map(e => e.naturalWidth),
    chinese: all("span:lang(zh)").map(e => page.defaultView.getComputedStyle(e).fontFamily),
  };
}"""


@pytest.fixture(scope="module")
def source():
    steps = [chain(side("a"), side(*(f"x_{{{n}}}" for n in range(30)))), chain(side("b"), is_result=True)]
    return to_html([*read_prose(PROSE), *steps, FIGURE], "Contents")


@pytest.fixture(scope="module")
def screens(source, browse):
    return browse(source, MEASURE, [PHONE, DESK])


@pytest.fixture(params=[PHONE, DESK])
def seen(request, screens):
    return screens[request.param]


def test_the_page_holds_all_that_it_needs(source, seen):
    assert (seen["active"], seen["fetched"]) == (0, [])
    assert (seen["fonts"], seen["pictures"]) == (["loaded"], [900])
    assert not re.search(r"url\((?!data:)|@import", source)
    assert len(source) < 250_000


def test_nothing_is_wider_than_the_column(seen):
    assert seen["tooWide"] == 0
    assert seen["reasons"] == ["✓reason0", "✓reason1"]


def test_maths_is_laid_out(seen):
    assert (seen["stacked"], seen["limitsBelow"]) == ([True], [True, True])
    assert seen["signs"][0] == seen["signs"][1]
    assert not re.search(r"\\|2pt", seen["text"])


def test_equations_are_numbered_and_sections_listed(seen):
    assert seen["numbers"] == ["(1)", "(2)"]
    assert re.search(rf"{KOREAN}\s+\(1\)", seen["text"])
    assert seen["contents"] == [[title, title] for title in ("One", "Two", "Three", "Four")]


def test_prose_shows_as_typed_and_in_its_own_forms(seen):
    assert TYPED in seen["text"]
    (fonts,) = seen["chinese"]
    assert "CJK SC" in fonts


def test_a_link_that_would_run_is_only_text():
    assert "href" not in to_html([Paragraph((Link(("go",), " JavaScript:void(0)"),))])


def test_each_sheet_numbers_its_own_equations():
    sheet = [chain(side("a"), is_result=True), Space(2)]
    assert re.findall(r'"number">(.*?)<', to_html([*sheet, PageBreak(), *sheet])) == ["(1)", "(1)"]


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\foo x", "foo"),
        (r"\frac{a}", "missing"),
        ("a{b", "braces"),
        (r"\begin{xy}a\end{xy}", "xy"),
        (r"\ref{z}", "label"),
    ],
)
def test_maths_that_would_show_wrongly_is_refused(latex, cause):
    with pytest.raises(RenderError, match=f"cannot typeset .*: .*{cause}"):
        to_html(read_prose(f"${latex}$"))


@pytest.mark.parametrize(
    ("latex", "shown"),
    [(r"\boldsymbol{\theta}", "𝜽"), (r"\mathbf{x}", "𝐱"), (r"\mathbb{1}", "𝟙"), (r"\text{5\%}", "5%")],
)
def test_styled_letters_are_ones_that_a_browser_shows(latex, shown):
    assert re.sub("<.*?>", "", exact_mathml(latex)) == shown
