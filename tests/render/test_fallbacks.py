import pytest

from derivations import check
from render.formats.fallbacks import COMMANDS, ENVIRONMENTS, with_fallbacks
from render.formats.html import to_html
from render.formats.latex import to_latex
from render.formats.pdf import to_pdf
from render.prose import read_prose

FORMULAS = [
    r"\mathbb{1} \mathbb 0 \mathbb{Var} \mathscr{L} \mathscr{l} \mathcal{l} 𝟙",
    r"a \coloneqq b \eqqcolon c \Coloneqq d ≔ \llbracket x \rrbracket \argmax_x \argmin_y",
    r"\frac{\cancel{x}}{\bcancel{y}} e^{\xcancel{z}}",
    *(rf"a \{name}{{1}}{{2}}" for name in COMMANDS),
    *(rf"\begin{{{name}}} 1 & x \\ 0 & y \end{{{name}}}" for name in ENVIRONMENTS),
]
PAGE = read_prose("# On $\\mathbb{1} \\cancel{x}$\n\n" + "\n\n".join(f"${latex}$ $${latex}$$" for latex in FORMULAS))


def test_commands_of_other_packages_are_set_in_every_format(pdflatex, read_pdf):
    assert "a := b =: c" in pdflatex(to_latex(PAGE)).text
    assert "𝟙" in read_pdf(to_pdf(PAGE)).text
    assert "𝟙" in to_html(PAGE)


def test_a_blackboard_one_is_not_taken_from_the_font_of_capitals(pdflatex):
    # That font has ⊮ in the place of 1, and other signs in those of the small letters.
    assert "".join(pdflatex(to_latex(read_prose(r"$\mathbb{1} \mathcal{ab}$"))).text.split()).startswith("1lab")


def test_a_cancelled_term_is_struck_through_and_not_boxed(browse):
    style = """page => [...page.querySelectorAll("menclose")].map(getComputedStyle)
      .map(style => [style.backgroundImage.includes("gradient"), style.borderTopWidth])"""
    page = to_html(read_prose(r"$\cancel{x} + \boxed{y}$"))
    assert browse(page, style, [600]) == {600: [[True, "0px"], [False, "1px"]]}


def test_an_authors_own_definition_wins(pdflatex):
    assert "mine" in pdflatex(to_latex(read_prose(r"$\newcommand{\coloneqq}{\text{mine}}$ $a \coloneqq b$"))).text


def test_a_page_gets_only_what_it_uses():
    assert "supply" not in to_latex(read_prose(r"$\mathbb{E}[x] \mathcal{D}$"))


def test_the_checker_reads_past_the_definitions(tmp_path):
    chapter = r"$$Q \coloneqq \frac{\cancel{a} b}{\cancel{a}} \mathscr{L} = b \mathscr{L} = 2 b \mathscr{L}$$"
    (path := tmp_path / "page.tex").write_text(to_latex(read_prose(chapter + r" $\mathbb{1}$")), encoding="utf-8")
    report = check(path)
    assert (len(report.wrong), report.counts["unchecked"]) == (1, 0)


@pytest.mark.parametrize(
    ("typed", "replaced"),
    [
        (r"\nicefrac{\mathclap{a}}2", r"{{}^{{{{a}}}}/{}_{2}}"),
        (r"\nicefrac{1}", r"\nicefrac{1}"),
        (r"a \\mathds", r"a \\mathds"),
    ],
)
def test_arguments_are_found(typed, replaced):
    assert with_fallbacks(typed) == replaced
