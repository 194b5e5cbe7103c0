import re
from io import BytesIO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest

from derivations import check, solve
from derivations.errors import InputError
from derivations.reading.pages.word import as_markdown
from derivations.teaching.pages.saving import is_own, save
from render.document import Equation, Heading, Math, PageBreak, Paragraph, Row, RunningHead, Side, Space, Steps
from render.errors import RenderError
from render.formats.word.equations import aligned_rows, equations
from render.formats.word.package import to_docx
from render.prose import read_prose


def parts(docx):
    with ZipFile(BytesIO(docx)) as archive:
        return {name: fromstring(archive.read(name)) for name in archive.namelist() if not name.endswith(".png")}


def text_of(part):
    return "".join(node.text or "" for node in part.findall(".//{*}t"))


def test_a_solution_has_word_equations_and_is_read_back_like_its_markdown(tmp_path):
    solved = solve("lambda ~ Gamma(a, b); x ~ Poisson(lambda)", show="mle,posterior")
    (tmp_path / "a.docx").write_bytes(solved.docx())
    (tmp_path / "a.md").write_text(solved.md(), encoding="utf-8")
    body = parts(solved.docx())["word/document.xml"]
    assert body.findall(".//{*}oMath//{*}f") and not re.search(r"[\\$]", text_of(body))
    word, markdown = (check(tmp_path / name).text().splitlines()[-1] for name in ("a.docx", "a.md"))
    assert " 0 wrong" in word and word.split()[0] == markdown.split()[0]
    assert solved.docx() == (tmp_path / "a.docx").read_bytes()


def test_a_slip_in_a_table_of_steps_is_found(tmp_path):
    (tmp_path / "a.docx").write_bytes(to_docx([Equation(r"(x + 1)^2 &= (x + 1)(x + 1) \\ &= x^2 + x + 1", "align")]))
    assert "2 steps: 1 wrong" in check(tmp_path / "a.docx").text()


def test_text_stays_text_and_nothing_is_fetched():
    typed = "<formula 0/> </w:t> & {{a}} 베타"
    prose = read_prose("![plot](plot.png) [run](javascript:go)\n\n1. one\n   - **two**\n\n```\na < b\n```")
    found = parts(to_docx([Heading(1, (typed,)), Paragraph(("bell\x07",)), *prose]))
    assert text_of(found["word/document.xml"]).startswith(typed + "bell")
    targets = [node.get("Target") for node in found["word/_rels/document.xml.rels"]]
    assert "javascript:go" not in targets and not found["word/document.xml"].findall(".//{*}drawing")


def test_each_sheet_has_its_own_head_with_page_numbers():
    sheets = [[RunningHead("Name:", f"Variant {n}, page {{page}} of {{pages}}"), Space(2)] for n in (1, 2)]
    for document, last, count in (
        (sheets[0], 1, "NUMPAGES"),
        ([*sheets[0], PageBreak(), *sheets[1]], 2, "SECTIONPAGES"),
    ):
        head = parts(to_docx(document))[f"word/header{last}.xml"]
        assert text_of(head).startswith(f"Name:Variant {last}, page ")
        assert [node.text for node in head.findall(".//{*}instrText")] == ["PAGE", count]


def test_a_power_belongs_to_the_whole_bracket_and_a_bar_is_a_bar():
    power, bar, bold = equations([("(1 - x)^2", True), (r"\bar x", False), (r"\mathbf{x} \mathbb{R}", False)])
    assert "<m:sSup><m:e><m:d>" in power and "\u0305" in bar and "𝐱" in bold and "ℝ" in bold


def test_an_alignment_is_split_only_at_its_own_rows():
    matrix = r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"
    assert aligned_rows(rf"\begin{{aligned}} A &= {matrix} \\ &= B \end{{aligned}}") == [
        ("A", f"= {matrix}"),
        ("", "= B"),
    ]


def test_a_formula_that_cannot_be_read_is_refused():
    with pytest.raises(RenderError, match="nosuch"):
        to_docx([Equation(r"\nosuch{x}")])


def test_a_sealed_file_opens_and_is_kept_once_it_is_edited(tmp_path):
    path = tmp_path / "a.docx"
    save(tmp_path, {"a.docx": to_docx([Paragraph(("one",))])}, "notes")
    assert is_own(path, "notes") and text_of(parts(path.read_bytes())["word/document.xml"]) == "one"
    with ZipFile(path, "a") as archive:
        archive.writestr("word/comments.xml", "<comments/>")
    with pytest.raises(InputError, match=r"a\.docx"):
        save(tmp_path, {"a.docx": to_docx([Paragraph(("two",))])}, "notes")


def test_a_row_with_its_reason_below_it_is_still_part_of_its_chain(tmp_path):
    def side(latex, width):
        return Side(Math(latex, "", width), lambda room: [])

    equals = Math("=", "=", 1)
    rows = Row(side("x + x", 3), equals, side("2 x", 28), "✓", ("add",)), Row(None, equals, side(r"\mathrm{Var}", 2))
    (tmp_path / "a.docx").write_bytes(to_docx([Steps(rows)]))
    assert r"x + x & = 2x \\  & = \text{Var}" in as_markdown(tmp_path / "a.docx")


def test_a_double_sum_keeps_all_its_factors(tmp_path):
    (tmp_path / "a.docx").write_bytes(to_docx([Equation(r"\sum_{n=1}^N \sum_k \prod_j r_k v_k")]))
    assert "{\\" not in as_markdown(tmp_path / "a.docx")
