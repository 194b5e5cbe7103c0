import pytest

from render.document import Code, Equation, Heading, Listing, Math, Paragraph, Quote, walk
from render.formats.latex import fonts_needed, to_latex
from render.formats.markdown import to_markdown
from render.formats.terminal import to_text
from render.measure import columns
from render.prose import read_prose

CHAPTER = r"""# Odds & ends in $\theta$

*Stressed*, **strong**, `a_b{c}\d`, "quoted" and [a link](https://example.org/a_b?x=1&y=50%25#top).
Café, Erdős, Wałęsa, θ ≤ σ², θ̂ and $α_k$. It costs $5 or $6.

$\newcommand{\E}{\mathbb{E}}$ So \(\E[x] < 1\) and
\[ a
- b = c \]
hold, as does $$x = 1 \\ y = 2$$

\begin{align}
a &= b \\
  &= c
\end{align}

## Lists

3. [first] item
   - inner, with $|x|$
4. second
   $$ z = 3 $$
5. third

> A quotation with
> $$
> q = 1
> $$

| Name | Size | Remark |
| --- | --: | :-: |
| $|x|$ | 10 | a remark that is long enough to need wrapping, since it goes on and on and on and on and on and on |

```python
print("\end{verbatim} $x$", {'a': 1 - -1})
```

---
"""


def formulas(markdown):
    return [node.latex for node in walk(read_prose(markdown)) if isinstance(node, Math | Equation)]


@pytest.mark.parametrize(
    "source", ["$a_1*b_2*c$", r"\(a_1*b_2*c\)", "$$a_1*b_2*c$$", r"\[a_1*b_2*c\]", "$ a_1*b_2*c $"]
)
def test_maths_is_found_in_any_delimiter(source):
    assert formulas(f"확률{source}이다") == ["a_1*b_2*c"]


@pytest.mark.parametrize("source", ["from $5 to $6", r"\$x\$", "`$x$`", "```\n$x$\n```", "    $x$", "<!-- $x$ -->"])
def test_other_dollars_are_not_maths(source):
    assert formulas(source) == []


def test_code_keeps_its_dollars():
    assert read_prose("`$x$`") == [Paragraph((Code("$x$"),))]


def test_a_display_survives_lines_that_look_like_markdown():
    assert read_prose("> $$\n> a\n> =\n>\n> - b\n> $$") == [Quote((Equation("a\n=\n- b"),))]


def test_a_listing_knows_its_line_after_front_matter_and_displays():
    blocks = read_prose("---\ntitle: Dice\n---\n$$\na\n$$\r\n\r\n```derive\nb\n```")
    assert blocks == [Heading(1, ("Dice",), "dice"), Equation("a"), Listing("b", "derive", 8)]


def test_markdown_is_stable_when_read_again():
    once = to_markdown(read_prose(CHAPTER))
    assert to_markdown(read_prose(once)).split() == once.split()
    assert "\n\n$$\na - b = c\n$$\n\n" in once
    assert "\n$$\nz = 3\n$$\n" in once
    assert "\\begin{aligned}\na &= b \\\\\n&= c\n\\end{aligned}" in once


@pytest.mark.parametrize("typed", ["<script> *a* _b_ [c](d) &amp; $x$ `e` \\", "1. one", "# no", "- no", "> no"])
def test_text_stays_text_in_markdown(typed):
    page = [Paragraph((typed,))]
    assert read_prose(to_markdown(page)) == page


def test_a_chapter_compiles_within_the_page(pdflatex):
    compiled = pdflatex(to_latex(read_prose(CHAPTER)))
    assert not compiled.overfull
    for typed in ("Odds & ends", r"a_b{c}\d", "$5 or $6", "[first] item", r"\end{verbatim} $x$"):
        assert typed in compiled.text


def test_a_chapter_fits_a_terminal():
    text = to_text(read_prose(CHAPTER + "확률 " * 60), 60)
    assert max(map(columns, text.splitlines())) <= 60
    assert "5. third" in text


def test_special_characters_print_as_typed(pdflatex):
    typed = r"50% a&b a_b #1 {x} ~ ^ \input <script> {{x}} <<y>> <%z%> --data θ"
    assert typed.replace(" ", "") in pdflatex(to_latex(read_prose(typed))).text.replace(" ", "")


def test_every_character_left_to_pdflatex_compiles(pdflatex):
    candidates = map(chr, [*range(0x21, 0x2800), *range(0x1D538, 0x1D550)])
    kept = [c for c in candidates if c.isprintable() and not fonts_needed([Paragraph((c,))])]
    assert {"é", "ő", "θ", "≤", "€"} <= set(kept)
    assert "Missing character" not in pdflatex("\\tracinglostchars=2\n" + to_latex([Paragraph((" ".join(kept),))])).log


@pytest.mark.parametrize(
    ("text", "font"),
    [
        ("주사위", "CJK KR"),
        ("硬币", "CJK SC"),
        ("確率とは", "CJK JP"),
        ("монета", "Noto Serif"),
        ("$x_{앞}$", "CJK KR"),
    ],
)
def test_other_scripts_ask_for_xelatex(text, font):
    page = read_prose(text)
    assert font in fonts_needed(page).names[0]
    assert to_latex(page).startswith("% !TEX program = xelatex")


def test_inline_maths_touches_no_word_in_markdown():
    assert to_markdown(read_prose(r"概率\(p\)，即 ($q$).")) == "概率 $p$ ，即 ($q$).\n"
