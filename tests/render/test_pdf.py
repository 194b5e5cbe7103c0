import re

import pytest

from render import languages
from render.document import Equation, PageBreak, Paragraph, SmallPrint, Space
from render.errors import RenderError
from render.formats.pdf import to_pdf
from render.formats.typst_math import translated
from render.prose import read_prose
from tests.render.samples import CHINESE, FIGURE, KOREAN, TYPED, chain, side

NUMBERS = [str(n) for n in range(1000, 1090)]


@pytest.mark.parametrize(
    "block",
    [chain(*map(side, NUMBERS)), Equation(r" \\ ".join(f"a &= {n}" for n in NUMBERS), "align")],
    ids=["steps", "display"],
)
def test_a_long_chain_keeps_its_rows_across_numbered_pages(block, read_pdf):
    printed = read_pdf(to_pdf([block]))
    assert re.findall(r"\d{4}", printed.text) == NUMBERS
    assert len(printed.pages) > 1
    assert [page.split()[-1] for page in printed.pages] == [str(n + 1) for n in range(len(printed.pages))]


def test_wide_rows_are_not_clipped(read_pdf):
    wide = "+".join(NUMBERS[:30])
    prose = read_prose(f"$${wide}$$\n\n{'x' * 300}\n\n| a | b |\n|-|-|\n| c | ${wide}$ |")
    printed = read_pdf(to_pdf([*prose, chain(side(wide)), chain(side(wide), is_result=True), FIGURE]))
    assert printed.text.count(NUMBERS[29]) == 4
    assert printed.text.count("x") == 300
    assert not printed.in_the_margin


def test_reasons_keep_clear_of_their_formulas(read_pdf):
    printed = read_pdf(to_pdf([chain(*(side("+".join("1" * n) + "+9") for n in range(8, 20)))]))
    beside = [line for line in printed.text.splitlines() if "+9" in line and "✓" in line]
    assert 0 < len(beside) < 12
    formula_ends = sorted(end for word, _, end in printed.words if word.endswith("+9"))
    assert formula_ends[len(beside) - 1] + 10 < min(start for word, start, _ in printed.words if "✓" in word)


def test_prose_prints_as_typed(read_pdf):
    assert TYPED.replace(" ", "") in "".join(read_pdf(to_pdf(read_prose(TYPED))).text.split())


def test_words_in_a_formula_are_never_code(read_pdf):
    assert '#panic("x")' in read_pdf(to_pdf([Equation(r'\text{") \#panic("x")}')])).text


@pytest.mark.parametrize("latex", [r"\dbinom{n}{k}", r"{\bf x}", r"A \cap B \otimes C", r"\left( \frac12, a \right."])
def test_common_commands_that_pandoc_or_typst_lack_are_set(latex, read_pdf):
    assert not re.search(r"[\\$A-Za-z]", read_pdf(to_pdf([Equation(latex)])).text)


def test_a_lone_bracket_is_stretched():
    assert re.match(r"lr\(.*\|\)_x", translated([r"\left. \frac{a}{b} \right|_x"])[0])


def test_the_columns_of_cases_and_of_a_bare_matrix_stand_apart(read_pdf):
    rows = r"11 & 22 \\ 33 & 44"
    for name in ("cases", "rcases", "matrix"):
        printed = read_pdf(to_pdf(read_prose(rf"$$\begin{{{name}}} {rows} \end{{{name}}}$$")))
        assert {"22", "44"} <= {word.rstrip("}") for word, _, _ in printed.words}
        assert "BARE" not in printed.text
    assert translated([rf"\left\{{ \begin{{matrix}} {rows} \end{{matrix}} \right."])[0].startswith("cases(")


def test_maths_that_cannot_be_converted_is_named():
    with pytest.raises(RenderError, match=r"\$\\foo x\$: .*\\foo"):
        to_pdf(read_prose(r"$a$, $\foo x$ and $b$"))


@pytest.mark.parametrize("template", ["{}", r"$$\text{{{}}}$$"], ids=["prose", "maths"])
@pytest.mark.parametrize(
    ("words", "forms"), [(KOREAN, "kr"), (CHINESE, "sc"), ("計算機率與骨頭", "tc"), ("確率の計算", "jp")]
)
def test_each_language_gets_its_own_forms(words, forms, template, read_pdf):
    printed = read_pdf(to_pdf(read_prose(template.format(words))))
    assert words.replace(" ", "") in printed.text.replace(" ", "")
    assert set(re.findall(r"CJK(\w\w)", printed.fonts)) == {forms}


def test_chinese_in_a_korean_chapter_keeps_its_forms(read_pdf):
    printed = read_pdf(to_pdf(read_prose(f"{KOREAN}\n\n{KOREAN}\n\n{CHINESE}\n{CHINESE}")))
    assert set(re.findall(r"CJK(\w\w)", printed.fonts)) == {"kr", "sc"}
    assert CHINESE * 2 in printed.text


def test_a_missing_font_is_named(monkeypatch):
    monkeypatch.setitem(languages.FONTS, "ko", ("Absent Myeongjo",))
    with pytest.raises(RenderError, match=r"Korean .* Absent Myeongjo"):
        to_pdf(read_prose(KOREAN))


def test_a_character_that_no_font_has_is_named():
    with pytest.raises(RenderError, match=r"no installed font has .*10fffd"):
        to_pdf([Paragraph(("a \U0010fffd",))])


@pytest.mark.parametrize(("sections", "is_listed"), [(2, False), (8, True)])
def test_only_a_long_chapter_has_contents(sections, is_listed, read_pdf):
    chapter = read_prose("# Title\n" + "## Part\nText.\n" * sections)
    assert read_pdf(to_pdf(chapter, "Contents")).text.count("Part") == sections * (1 + is_listed)


def test_sheets_start_new_pages_and_leave_room_to_write(read_pdf):
    sheet = [Paragraph(("Name",)), Space(20)]
    printed = read_pdf(to_pdf([*sheet, PageBreak(), *sheet, *sheet, PageBreak()]))
    assert [page.split()[-1:] for page in printed.pages] == [["1"], [], ["1"], ["2"]]


def test_the_same_document_gives_the_same_bytes():
    assert to_pdf([chain(side("a")), FIGURE]) == to_pdf([chain(side("a")), FIGURE])


@pytest.mark.parametrize("room", range(24, 31))
def test_a_page_break_strands_neither_one_step_nor_a_result(room, read_pdf):
    steps, result = chain(*map(side, NUMBERS[:6])), chain(side(NUMBERS[6]), is_result=True)
    pages = [re.findall(r"\d{4}", page) for page in read_pdf(to_pdf([Space(room), steps, result])).pages]
    assert [number for page in pages for number in page] == NUMBERS[:7]
    assert all(len(page) != 1 for page in pages)


@pytest.mark.parametrize("room", range(25, 30))
def test_a_heading_and_its_one_line_stay_with_the_first_subsection(room, read_pdf):
    section = read_prose("## Part\n\nOne line.\n\n### Start\n\nText.")
    assert all(("Part" in page) == ("Start" in page) for page in read_pdf(to_pdf([Space(room), *section])).pages)


def test_room_to_write_covers_nothing_of_the_line_above(pixels):
    question = Paragraph(("Justify your reply (gently).",))
    assert pixels(to_pdf([question, Space(3)])) == pixels(to_pdf([question]))


@pytest.mark.parametrize("is_result", [False, True])
def test_an_answer_stays_on_the_page_of_its_working(read_pdf, is_result):
    working, answer = chain(side("71"), side("72"), is_result=is_result), Paragraph(("Answer " * 20,), concludes=True)
    # One of these sheets ends just where the answer begins, and one in the middle of it.
    sheets = ([Space(25), *[SmallPrint(("filler",))] * lines, working, answer, PageBreak()] for lines in range(7))
    pages = list(filter(str.strip, read_pdf(to_pdf([block for sheet in sheets for block in sheet])).pages))
    assert len(pages) > 7
    assert {(page.count("Answer"), "72" in page) for page in pages} == {(20, True), (0, False)}
