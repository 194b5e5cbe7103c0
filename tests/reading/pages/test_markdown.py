import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.reading.pages.formats import page_of, read_page


@pytest.mark.parametrize(
    ("text", "is_display"),
    [
        ("so $a = b$.", False),
        ("so $ a = b $ holds", False),
        ("그래서 \\(a = b\\)이다", False),
        ("so \\\\(a = b\\\\)", False),
        ("so $`a = b`$", False),
        ("text$$a = b$$text", True),
        ("$$\n\na = b\n\n$$", True),
        ("\\[\na\n=\nb\n\\]", True),
        ("```math\na = b\n```", True),
        ("```{math}\n$$a = b$$\n```", True),
        ("\\begin{equation*}a = b\\end{equation*}", True),
        ("\\begin{alignat}{2}a = b\\end{alignat}", True),
        ("> Quoted:\n> > $$\n> > a =\n> > b\n> > $$", True),
        ("1. Item\n\n    $$\n    a = b\n    $$", True),
        ("- Item\n\n    ```math\n    a = b\n    ```", True),
        ("Text\n\n    $$a = b$$", True),
        ("$$\na = b % a remark\n$$", True),
        ("$\\newcommand{\\same}[1]{#1 = b}$ so $$\\same{a}$$", True),
    ],
)
def test_every_delimiter(maths, text, is_display):
    page = page_of(text, "page.md")
    assert (maths(page), page.formulas[0].is_display, page.problems) == (["a = b"], is_display, ())


@pytest.mark.parametrize(
    "other",
    [
        "It costs $5 and $10.",
        "It costs $5, or",
        "From $5-$10 (or US$20), and",
        "It costs 5$ or 6$, and",
        "It costs \\$5 or \\$6",
        "Set $HOME and $PATH and",
        "`$x = 1$` and ``a ` $y = 2$``",
        "```r\nd$x = d$y\n```\n",
        "~~~~\n$$x = 1$$\n~~~\n~~~~\n",
        "- item\n\n    ```\n    x = '$$'\n\n    $y = 2$\n    ```\n",
        "> ```\n> $x = 1$\n> ```\n\n",
        "Code:\n\n    d$x = d$y\n\n",
        "<!-- $$x = 1$$\n\n$y = 2$ -->",
        "<pre>$x = 1$</pre>",
        "---\ntitle: $x = 1$\n---\n",
        "See https://example.org/?$a=1&$b=2 and",
        "He said \\[as was his way\\] that",
    ],
)
def test_what_is_not_maths(maths, other):
    assert maths(other + " $a = b$") == ["a = b"]


def test_a_formula_may_start_with_a_number_or_hold_text(maths):
    assert maths("$2x = 4$, $5$ and $a \\text{ of $b$} = c$") == ["2x = 4", "5", "a \\text{ of $b$} = c"]


def test_table_cells_are_separate(maths):
    assert maths("| $a = b$ | $c$ |\n|---|---|\n|$d$|$e$|") == ["a = b", "c", "d", "e"]


def test_a_row_may_start_with_a_sign_that_markdown_uses(maths):
    page = page_of("$$\na\n> b\n- c\n$$\n\n$$\n\nd\n==\ne\n$$", "page.md")
    assert (maths(page), page.headings) == (["a > b - c", "d == e"], ())


@pytest.mark.parametrize(
    "broken", ["$$x = 1\n\nAnd now for more.\n\n", "$$\nx = 1\n\n", "\\[ x = 1\n\n", "$$ x = 1 $\n\nThen:\n\n"]
)
def test_an_unclosed_display_is_a_problem_and_the_rest_is_read(maths, broken):
    page = page_of(f"Text\n{broken}$$\na = b\n$$\n\n\\[c = d\\]", "page.md")
    assert maths(page) == ["a = b", "c = d"]
    assert [page.place(offset).line for offset, _ in page.problems] == [2]


def test_headings():
    text = "# One\n\nTwo\n---\n\n**Exercise 2.** Go.\n\nProblem 3: go\n\nExample 4 shows that\n```\n# no\n```"
    page = page_of(text, "page.md")
    found = [(heading.level, heading.span.of(page.text)) for heading in page.headings]
    assert found == [(1, "One"), (2, "Two"), (8, "Exercise 2"), (8, "Problem 3")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_places_are_the_same_however_the_file_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "page.Rmd"
    path.write_bytes("# 동전\n\n따라서 $θ = b$\n".replace("\n", line_end).encode(encoding))
    page = read_page(path)
    place = page.place(page.text.index("="))
    assert (place.line, place.column, place.source) == (3, 8, "따라서 $θ = b$")


PIECES = (
    r"$ $$ \[ \] \( ` ``` > % { } [ ] & \\ \a #1 \def\a \newcommand \let \text{ \quad \begin{align} \end{align} = 5"
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), "\n", "\n\n", "    "]), max_size=30), st.sampled_from(["md", "tex"]))
def test_any_text_is_a_page_whose_places_are_in_it(pieces, suffix):
    text = "".join(pieces)
    page = page_of(text, f"page.{suffix}")
    for place in map(page.place, range(len(page.text) + 1)):
        assert place.source == text.split("\n")[place.line - 1]
    assert all(0 <= formula.span.start < formula.span.end <= len(page.text) for formula in page.formulas)


@pytest.mark.parametrize(
    ("opening", "closing", "kind"), [("```python\nx = 1", "```", "code fence"), ("<!-- to do", "-->", "comment")]
)
def test_formulas_are_not_hidden_silently(opening, closing, kind):
    page = page_of(f"$a = b$\n\n{opening}\n\n$$c = d$$\n", "notes.md")
    ((offset, message),) = page.problems
    assert (page.place(offset).line, len(page.formulas)) == (3, 1)
    assert f"{kind} is never closed" in message
    assert not page_of(f"{opening}\n\n$$c = d$$\n{closing}\n", "notes.md").problems
    assert not page_of(f"{opening}\n\nThe end.\n", "notes.md").problems
