"""One slip is found, on its line, however the page is written."""

import pypandoc
import pytest

from derivations import InputError, check

SLIP = "Q = (u + v)^2 = u^2 + v^2"
FILES = {
    "directive.md": (3, f"```{{math}}\n:label: q\n{SLIP}\n\nR = 2 u = u + u\n```"),
    "colons.md": (2, f":::{{math}}\n{SLIP}\n:::"),
    "nested.md": (4, f"````{{prf:theorem}}\n:label: t\n```{{math}}\n{SLIP}\n```\n````\n```{{code-cell}}\n$1 = 2$\n```"),
    "role.md": (1, f"We have {{math}}`{SLIP}`."),
    "myst-macros.md": (5, "---\nmath:\n  '\\sq': '(#1)^2'\n---\n$$Q = \\sq{u + v} = u^2 + v^2$$"),
    "book.Rmd": (
        5,
        '---\nheader-includes:\n  - "\\\\newcommand{\\\\w}{v}"\n---\n$$Q = (u + \\w)^2 = u^2 + \\w^2 (\\#eq:q)$$',
    ),
    "unicode.txt": (4, "Half of 10 = 5, and mean + 2 = 5. So\n\n    Q = (u + v)²\n      = u² + v²   (expanding)"),
    "unicode.md": (1, "Adding up, Q = Σᵢ(xᵢ − μ) = Σᵢxᵢ − μ, as we said."),
    "slides.tex": (2, "\\begin{align*} Q &= \\alert{(u + v)^2} \\\\\n\\uncover<2->{&= u^2 + v^2} \\end{align*}"),
    "adjacent-macro.tex": (2, "\\newcommand{\\w}{v}\n$Q = \\ln\\w^2 = \\ln\\w$"),
    "system.md": (2, f"$$\\begin{{cases}} R = 2 u \\\\\n{SLIP} \\end{{cases}}$$"),
    "case.md": (2, "$$f(u) = \\begin{cases} 0 & u < 0 \\\\\n1/2 + 1/3 = 2/5 & u \\ge 0 \\end{cases}$$"),
    "bar.md": (3, "$$p(u \\lvert c) = c u$$\n\n$$\\log p(u \\rvert c) = \\log c - \\log u$$"),
    "braces.md": (1, f"$${{{SLIP}}}$$"),
    "integrand.md": (1, "$$Q = \\int_0^1{u^2 \\, du} = 1/2$$"),
    "comment.md": (2, "$$\\begin{aligned} Q &= (u + v)^2 \\\\\n&= s^3 && \\text{(put $s = u + v$)} \\end{aligned}$$"),
}


@pytest.mark.parametrize("name", FILES)
def test_the_slip_is_found(tmp_path, name):
    line, text = FILES[name]
    (tmp_path / name).write_text(text + "\n", encoding="utf-8")
    assert [step.place.line for step in check(tmp_path / name).wrong] == [line]


def test_a_bracket_that_is_never_closed_hides_no_sign():
    assert [step.verdict for step in check("$$2 (u + v = 2 u + 2 v = w$$").files[0].steps][:1] == ["unchecked"]


@pytest.mark.parametrize("chapter", ["one", "chapters/one"])
def test_a_chapter_has_the_macros_of_its_main_file(tmp_path, chapter):
    (tmp_path / "chapters").mkdir()
    (tmp_path / "macros.tex").write_text(r"\newcommand{\sq}[1]{(#1)^2}")
    main = rf"\documentclass{{book}} \input{{macros}} \begin{{document}} \include{{{chapter}}} \end{{document}}"
    (tmp_path / "main.tex").write_text(main)
    (tmp_path / f"{chapter}.tex").write_text(r"$Q = \sq{u + v} = u^2 + v^2$")
    assert len(check(tmp_path / f"{chapter}.tex").wrong) == 1


def test_a_word_document(tmp_path):
    text = r"""Let $x_1, \dots, x_n$ be iid Poisson($\lambda$). The likelihood is

$$L(\lambda) \propto \lambda^{\sum_{i=1}^n x_i} e^{-n\lambda}$$

$$\begin{aligned} \ell(\lambda) &= \log\left(\lambda^{\sum_{i=1}^n x_i} e^{-n\lambda}\right) \\
&= \sum_{i=1}^n x_i \log\lambda + n\lambda \end{aligned}$$"""
    pypandoc.convert_text(text, "docx", "markdown", outputfile=tmp_path / "work.docx")
    path = (tmp_path / "work.docx").rename(tmp_path / "work [1].docx")
    assert [step.verdict.replace("proved", "tested") for step in check(path).files[0].steps] == [
        "tested",
        "tested",
        "wrong",
    ]


def test_a_file_that_is_no_word_document_is_refused(tmp_path):
    (tmp_path / "work.docx").write_text("plain text")
    with pytest.raises(InputError, match="not a Word document"):
        check(tmp_path / "work.docx")
