"""A workbook or a Word file that is small on disk and vast in memory is refused before it is built."""

from io import BytesIO
from zipfile import ZIP_BZIP2, ZipFile

import pytest
from openpyxl import Workbook

from derivations import InputError
from derivations.reading.data import archives, workbooks
from derivations.reading.pages import word
from render.archives import zipped

SHEET, BODY = "xl/worksheets/sheet1.xml", "word/document.xml"
ROW = "<row><c><v>1</v></c></row>"


def workbook(rows, before="", others=()):
    Workbook().save(saved := BytesIO())
    with ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{space}">{before}<sheetData>{rows}</sheetData></worksheet>'
    return zipped(parts | {SHEET: sheet} | dict.fromkeys(others, ""))


def test_the_range_that_a_sheet_claims_is_not_believed():
    assert workbooks.as_csv(workbook(ROW * 2, '<dimension ref="A1:XFD1048576"/>'), "a") == "1\n1\n"


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (lambda: workbook(ROW, others=map(str, range(10_000))), "10,000 pictures and other parts"),
        (lambda: workbook(ROW + "<a>" * 300 + "</a>" * 300), "256 levels"),
        (lambda: workbook(f"<row>{'<c/>' * 100_001}</row>"), "100,000 parts"),
        (lambda: workbook(ROW * 2000 + '<row><c r="XFD2001"><v>1</v></c></row>'), "30,000,000 cells"),
    ],
    ids=["members", "depth", "width", "range"],
)
def test_a_workbook_past_a_limit_is_refused(made, message):
    with pytest.raises(InputError, match=message):
        workbooks.as_csv(made(), "a")


@pytest.mark.parametrize(
    ("module", "limit", "most", "rows", "message"),
    [
        (archives, "LARGEST_UNPACKED", 10**5, ROW * 5000, "MB unpacked"),
        (workbooks, "_MOST_ELEMENTS", 1000, ROW * 400, "1,000 XML elements"),
        (workbooks, "MOST_ROWS", 10, '<row r="2000000000"/>', "past row 10"),
        (archives, "MOST_ROWS", 10, "<row></row>" * 11, "past row 10"),
        (workbooks, "_MOST_CELLS", 100, '<row><c r="Z1"/></row>' * 5, "100 cells"),
        (workbooks, "_LONGEST_TEXT", 100, ROW * 51, "100 characters"),
    ],
    ids=["size", "elements", "last row", "rows", "empty cells", "text"],
)
def test_each_total_is_counted(monkeypatch, module, limit, most, rows, message):
    monkeypatch.setattr(module, limit, most)
    assert workbooks.as_csv(workbook(ROW), "a") == "1\n"
    with pytest.raises(InputError, match=message):
        workbooks.as_csv(workbook(rows), "a")


def compressed_otherwise():
    with ZipFile(buffer := BytesIO(), "w", ZIP_BZIP2) as archive:
        archive.writestr(BODY, "<a/>")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({BODY: "<a>" * 300}), "256 levels"),
        (zipped({BODY: "<a/>" * 1_000_001}), "1,000,000 XML elements"),
        (zipped({BODY: '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}), "Word"),
        (compressed_otherwise(), "Word"),
        (zipped({BODY: f"<w:t>{'a' * 10_000_001}</w:t>"}), "10,000,000 characters"),
    ],
    ids=["depth", "elements", "entity", "method", "text"],
)
def test_a_word_file_past_a_limit_is_refused(tmp_path, content, message):
    pytest.importorskip("pypandoc")
    (path := tmp_path / "a.docx").write_bytes(content)
    with pytest.raises(InputError, match=message):
        word.as_markdown(path)
