from pathlib import Path

import pytest

from derivations.errors import InputError
from derivations.reading.pages import traced
from derivations.reading.pages.formats import page_of, read_page


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        (r"\newcommand{\pd}[2]{\frac{d#1}{d#2}} $\pd{f}x$", r"\frac{df}{dx}"),
        (r"\newcommand*\s[2][n]{#2_#1} $\s{x} + \s[k]{y}$", "x_n + y_k"),
        (r"\def\t{\theta}\def\m#1#2{#1#2} $\m\t x$", r"\theta x"),
        (r"\newcommand{\a}{1} \renewcommand{\a}{2} \providecommand{\a}{3} $\a$", "2"),
        (r"\DeclareMathOperator*{\am}{arg\,max} $\am$", r"\operatorname{argmax}"),
        (r"\DeclarePairedDelimiter\abs{|}{|} $\abs*{x}$", r"\left| x \right|"),
        (r"\let\old\phi \renewcommand{\phi}{\old_1} $\phi$", r"\phi _1"),
        (r"\def\f#1{(#1)} \def\g{\f} $\g{x}$", "(x)"),
        (r"\def\n{a+b} $\frac{1}\n x^\n$", r"\frac{1}{a+b} x^{a+b}"),
        (r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be a \ee", "a"),
        (r"\newenvironment{eq}{\begin{align}}{\end{align}} \begin{eq}a\end{eq}", "a"),
        (r"\newcommand{\m}{\ensuremath{\mu}} $\m = 1$", r"\mu = 1"),
        (r"\def\th{1} $\theta \\th$", r"\theta \\th"),
        ("\\[ a % = b\n% c\n = 5\\% \\]", r"a = 5\%"),
        ("\\verb|$x$| \\begin{verbatim}$y$\\end{verbatim} \\url{a%b} \\$5 $a$", "a"),
        ("\\iffalse $x$ \\fi a\\\\[2pt] $a$\n\\end{document} $y$", "a"),
    ],
)
def test_what_tex_would_set(maths, text, formula):
    page = page_of(text, "page.tex")
    assert (maths(page), page.problems) == ([formula], ())


def test_a_body_lies_at_its_call_and_an_argument_where_it_was_typed():
    page = page_of("\\def\\f#1{X#1}\n$a % note\n\\f{\n  Y}$", "page.tex")
    places = [page.place(page.text.index(letter)) for letter in "XY"]
    assert [(place.line, place.column) for place in places] == [(3, 1), (4, 3)]


@pytest.mark.parametrize(
    "definitions",
    [
        r"\def\a{\a}",
        r"\def\a{\b x}\def\b{\a\a}",
        r"\def\a{\b{x}}\def\b#1{\b{#1#1}}",
        "".join(rf"\def\{a}{{{(chr(92) + b) * 9}}}" for a, b in zip("abcdefghi", "bcdefghij", strict=True)),
    ],
)
def test_a_runaway_macro_is_a_problem_and_the_rest_is_read(maths, definitions):
    page = page_of(definitions + "\\def\\z{2}\n$\\a$ $\\a$ $\\z = 2$", "page.tex")
    assert maths(page) == [r"\a", r"\a", "2 = 2"]
    ((offset, message),) = page.problems
    assert (page.place(offset).line, message.split()[0]) == (2, r"\a")


def test_headings():
    page = page_of(r"\section*{A {b}} \subsection[s]{C} \begin{exercise} \question", "page.tex")
    found = [(heading.level, heading.span.of(page.text)) for heading in page.headings]
    assert found == [(3, "A {b}"), (4, "C"), (8, r"\begin{exercise}"), (8, r"\question")]


def test_inputs_keep_their_own_places(tmp_path, maths):
    (tmp_path / "parts").mkdir()
    (tmp_path / "mine.sty").write_text(r"\def\t{T}")
    (tmp_path / "parts/one.tex").write_text("\n\n$\\t = 1$")
    (tmp_path / "main.tex").write_text("\\usepackage{amsmath,mine}\n\\input{parts/one}\n%\\input{gone}\n$b$")
    page = read_page(tmp_path / "main.tex")
    assert (maths(page), page.problems) == (["T = 1", "b"], ())
    places = [page.place(formula.span.start) for formula in page.formulas]
    assert [(Path(place.path).name, place.line) for place in places] == [("one.tex", 3), ("main.tex", 4)]


@pytest.mark.parametrize(
    ("name", "cause"), [("../other", "outside"), ("link", "outside"), ("main", "inside itself"), ("gone", "not found")]
)
def test_an_input_that_cannot_be_had_is_a_problem(tmp_path, maths, name, cause):
    (tmp_path / "other.tex").write_text("$x$")
    (folder := tmp_path / "work").mkdir()
    (folder / "link.tex").symlink_to(tmp_path / "other.tex")
    (folder / "main.tex").write_text(f"$a$\n\\input{{{name}}}\n$b$")
    page = read_page(folder / "main.tex")
    ((offset, message),) = page.problems
    assert (maths(page), page.place(offset).line) == (["a", "b"], 2)
    assert cause in message


def test_inputs_that_multiply_are_cut_short(tmp_path, maths):
    for level in range(30):
        (tmp_path / f"{level}.tex").write_text(f"\\input{{{level + 1}}}" * 2 + "$a$" * (level == 0))
    page = read_page(tmp_path / "0.tex")
    assert maths(page) == ["a"]
    assert "files deep" in page.problems[0][1]


def test_a_text_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(traced, "LARGEST_PAGE", 10)
    with pytest.raises(InputError, match="longer than 10 characters"):
        page_of("$a = b$ and more", "page.tex")
