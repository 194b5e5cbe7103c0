import locale
from datetime import datetime

import pytest
from openpyxl import Workbook
from sympy import Rational

from derivations.errors import InputError
from derivations.exams.grading.answer_sheet import read_sheet
from derivations.reading.data.examples import read_table
from derivations.reading.data.files import decoded, read_text, text_or_file
from derivations.reading.data.numbers import read_list


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_in_its_own_encoding(tmp_path, encoding):
    path = tmp_path / "model"
    path.write_bytes("# 동전\r\nx ~ Bernoulli(θ)\r\n".encode(encoding))
    assert text_or_file(str(path)) == "# 동전\nx ~ Bernoulli(θ)\n"


@pytest.mark.parametrize("text", ["x\n0.8\n2.5\n1200.5\n−3\n0.4\n", "x~Normal(μ,σ²)", "θ>0", "−3", "θ", "é", "≤≥±×"])
def test_short_utf8_is_not_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "short").write_bytes(text.encode())
    assert text_or_file(tmp_path / "short") == text


@pytest.mark.parametrize("text", ["1.5", "1/3", "pi/2", "x ~ Poisson(a/b)", "1," * 5000], ids=lambda text: text[:20])
def test_text_is_not_taken_for_a_file(text):
    assert text_or_file(text) == text


@pytest.mark.parametrize("name", ["rolls.csv", "data/rolls", "./rolls"])
def test_a_missing_file_is_named(name):
    with pytest.raises(InputError, match=r"rolls.*no such file"):
        text_or_file(name)


def sheet(*names):
    return "student,variant,1.mle\n" + "".join(f"{name},01,5/7\n" for name in names)


@pytest.mark.parametrize(
    ("language", "encoding", "text"),
    [
        ("C", "cp949", sheet("김민준", "이서연", "박지호")),
        ("C", "cp949", "# 최대우도추정\n\n동전을 $N$번 던진다.\n"),
        ("C", "cp1252", sheet("Zoé", "Hélène", "François")),
        ("C", "cp1252", sheet("Jürgen Weiß", "Schröder")),
        ("C", "cp1252", "Größe\n4.5\n"),
        (
            "C",
            "gbk",
            "# 最大似然估计\n\n我们把一枚硬币抛 $N$ 次，每次得到正面的概率都是一样的，因此可以写出它的似然函数。\n",
        ),
        ("ko_KR.UTF-8", "cp949", "몸무게\n4.5\n"),
        ("zh_CN.UTF-8", "gbk", sheet("王伟", "李娜", "何玥")),
        ("Chinese (Simplified)_China.936", "gbk", "身高\n4.5\n"),
        ("zh_CN.UTF-8", "utf-8", "θ\n−3\n"),
    ],
)
def test_the_code_pages_that_excel_saves_are_read(monkeypatch, language, encoding, text):
    monkeypatch.setattr(locale, "setlocale", lambda category: language)
    assert decoded(text.encode(encoding), "file") == text


@pytest.mark.parametrize("text", [sheet("王伟"), sheet("李娜", "张伟"), sheet("刘洋", "陈静", "杨磊")])
def test_chinese_names_are_not_taken_for_korean(monkeypatch, text):
    monkeypatch.setattr(locale, "setlocale", lambda category: "C")
    with pytest.raises(InputError, match=r"may be Chinese \(GBK\) or Korean \(CP949\); save it in UTF-8"):
        decoded(text.encode("gbk"), "file")


def test_a_computer_that_is_set_to_korean_reads_names_in_chinese_characters(monkeypatch):
    monkeypatch.setattr(locale, "setlocale", lambda category: "ko_KR.UTF-8")
    assert decoded(sheet("金민준").encode("cp949"), "file") == sheet("金민준")


@pytest.fixture
def workbook(tmp_path):
    def saved(*rows):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "book.xlsx")
        return read_text(tmp_path / "book.xlsx")

    return saved


def test_a_workbook_gives_the_numbers_that_excel_shows(workbook):
    text = workbook(["Week 3"], [], [None, "height, cm"], [None, 0.1 + 0.2], [None, 2], [None, True], [None])
    assert read_list(text) == (Rational(3, 10), 2, 1)


@pytest.mark.parametrize("gap", [None, "#N/A", "NA"])
def test_a_gap_in_a_workbook_is_named_by_its_row(workbook, gap):
    with pytest.raises(InputError, match=r"missing \(line 3\)"):
        read_list(workbook(["x"], [1], [gap], [2], [3]))


def test_a_workbook_holds_a_classifier_or_answers(workbook):
    assert read_table(workbook(["类别", "free"], ["스팸", True], ["work", 0])).labels == ("스팸", "work")
    text = workbook(["student", "variant", "1.mle"], ["王伟", 1, datetime(2026, 7, 5)], ["Bo", "01", "5, 7"])
    submissions = read_sheet(text, ["1.mle"], ["01"]).submissions
    assert [(s.student, s.variant, s.answers["1.mle"]) for s in submissions] == [
        ("王伟", "01", "05-Jul"),
        ("Bo", "01", "5, 7"),
    ]


def test_a_damaged_workbook_is_named(tmp_path):
    (tmp_path / "book.xlsx").write_text("x\n1\n")
    with pytest.raises(InputError, match=r"book\.xlsx: this cannot be read as a workbook"):
        read_text(tmp_path / "book.xlsx")


def test_answers_as_r_writes_them():
    text = '"student" "variant" "1.mle"\n"1" "Ana Li" 1 "5/7"\n"2" "Na" NA NA\n'
    submissions = read_sheet(text, ["1.mle"], ["01"]).submissions
    assert [(submission.student, submission.variant) for submission in submissions] == [("Ana Li", "01"), ("Na", None)]
