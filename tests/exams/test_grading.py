"""``derive grade``, from the files to the marks."""

import csv
import io
import json

import pytest
from click.testing import CliRunner

import derivations
from derivations.cli import derive
from derivations.exams.key import record
from derivations.exams.marking import marker

CLEAN = 'student,variant,1.mle,1.posterior,2.error\nZoë,01,0.6,"5, 7",4\n김민준,02,0.25,"Beta(7, 5)",\n'
MARKS = "student,1.mle,1.posterior,2.error,total\nZoë,1.5,1.5,2,5\n김민준,1.5,0,0,1.5\n"
SEMICOLONS = "student;variant;1.mle;1.posterior;2.error\nZoë;1;0,6;5, 7;4\n김민준;2;0,25;Beta(7, 5);\n"


def variant(name, exact, value):
    def part(name, *entries):
        numbers = [record.Number(label=label, exact=exact, value=value) for label, exact, value in entries]
        return record.Part(name=name, points=1.5, answer=record.Numbers(entries=numbers, tolerance=0.005))

    parts = [part("mle", ("θ", exact, value)), part("posterior", ("a", "5", 5), ("b", "7", 7))]
    error = record.Part(name="error", points=2, answer=record.Choice(options=["3", "4"], right=["4"]))
    questions = [
        record.Question(set={}, data=[], results={"posterior": {"family": "Beta"}}, parts=parts),
        record.Question(set={}, data=[], results={}, parts=[error]),
    ]
    return record.Variant(id=name, questions=questions)


KEY = record.Key(title="Quiz", seed=0, variants=[variant("01", "3/5", 0.6), variant("02", "1/4", 0.25)])


@pytest.fixture
def files(tmp_path):
    def written(answers, key=None):
        (tmp_path / "key.json").write_text(KEY.model_dump_json() if key is None else key, encoding="utf-8")
        (tmp_path / "answers.csv").write_bytes(answers if isinstance(answers, bytes) else answers.encode())
        return str(tmp_path / "key.json"), str(tmp_path / "answers.csv")

    return written


def test_marks_go_to_standard_output_and_queries_to_standard_error(files):
    done = CliRunner().invoke(derive, ["grade", *files(CLEAN + "Ana,01,05-Mar,5,4\nAbsent,,,,\n")])
    assert done.exit_code == 0
    assert done.stdout == MARKS + "Ana,0,0,2,2\nAbsent,0,0,0,0\n"
    assert [line.strip() for line in done.stderr.splitlines()[1:]] == [
        "line 3, 김민준, 2.error: blank",
        "line 4, Ana, 1.mle: a date, which a spreadsheet may have made of a fraction: 05-Mar",
        "line 4, Ana, 1.posterior: 1 value instead of 2: 5",
        "line 5, Absent, every part: blank",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        CLEAN.replace("student,variant,1.mle", " Student ,VARIANT,Q1. MLE"),
        "Quiz 2,,,,\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
        "".join(f"{extra},{line}\n" for extra, line in zip(["Timestamp", "9:05", ""], CLEAN.splitlines(), strict=True)),
        CLEAN.replace(",01,", ",1.0,").replace(",02,", ",'02,").rstrip(",\n"),
    ],
)
def test_a_sheet_as_spreadsheets_save_it_gives_the_same_marks(files, saved):
    assert derivations.grade(*files(saved)).csv() == MARKS


@pytest.mark.parametrize(("name", "other", "encoding"), [("김민준", "José", "cp1252"), ("Zoë", "이서연", "cp949")])
def test_names_in_a_code_page_come_out_as_typed(files, name, other, encoding):
    assert derivations.grade(*files(CLEAN.replace(name, other).encode(encoding))).csv() == MARKS.replace(name, other)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (CLEAN + " zoë,02,1,1,1\n", "line 4: the student 'zoë' is also on line 2"),
        (CLEAN + "Ana,31,1,1,1\n", "line 4: 'Ana' has the unknown variant '31'; the key has 01 to 02"),
        (CLEAN + "Ana,,1,1,1\n,01,1,1,1\n", "line 4: 'Ana' has answers but no variant\n  line 5: the student is"),
        (CLEAN + "Ana,01,0.6,5,7,4\n", "line 4: it has 6 cells under 5 headings"),
        (CLEAN + 'Ana,01,"0.6,,\nBo,01,0.6,,\n', "line 4 cannot be read"),
        (CLEAN.replace("1.mle", "1.mel"), "there is no column '1.mle' (is it '1.mel'?)"),
        (CLEAN.replace("2.error", "2.error,2.Error"), "two columns are headed '2.error'"),
        (CLEAN.splitlines()[0], "no students"),
        ("", "it is empty"),
        (CLEAN.replace("Zoë", "NA"), "line 2: the student is missing"),
    ],
)
def test_a_fault_in_the_sheet_is_named(files, answers, message):
    done = CliRunner().invoke(derive, ["grade", *files(answers)])
    assert (done.exit_code, done.stdout) == (2, "")
    assert "answers.csv" in done.stderr
    assert message in done.stderr


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (KEY.model_dump_json()[:200], "not valid JSON"),
        (json.dumps({"version": 2}), "version 2, and needs a later release"),
        (KEY.model_dump_json().replace('"points":2.0,', ""), r"variants.0.questions.1.parts.0.points: field required"),
        ("[]", "not an exam's key"),
    ],
)
def test_a_fault_in_the_key_is_named(files, key, message):
    with pytest.raises(derivations.InputError, match=f"key.json: .*{message}"):
        derivations.grade(*files(CLEAN, key))


def test_a_column_that_the_key_lacks_is_pointed_out(files):
    (notice,) = derivations.grade(*files(CLEAN.replace("2.error", "2.error,3.map"))).notices
    assert "'3.map' is not in the key" in notice


def test_no_cell_can_run_as_a_formula(files):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=2", "a;=3"]
    marks = derivations.grade(*files(CLEAN + "".join(f"{name},01,,,\n" for name in names))).csv()
    students = [row[0] for row in csv.reader(io.StringIO(marks))]
    assert students[3:] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'=2", "a;'=3"]


def test_the_marks_show_themselves_with_names_as_text(files):
    grades = derivations.grade(*files(CLEAN.replace("Zoë", "<b>Zoë</b>")))
    assert grades.totals == {"<b>Zoë</b>": 5, "김민준": 1.5}
    assert "김민준" in grades._repr_markdown_()
    assert "<b>Zoë" not in grades.html()
    assert "2.error: blank" in repr(grades)


def test_each_distinct_answer_is_judged_once(files, monkeypatch):
    judged = []
    monkeypatch.setattr(marker, "is_the_number", lambda typed, *_: judged.append(typed.sides))
    derivations.grade(*files(CLEAN.splitlines()[0] + "".join(f"\ns{n},01,0.6,," for n in range(50))))
    assert judged == [("0.6",)]


NAMESAKES = "student,Student no.,variant,1.mle,1.posterior,2.error,flag\nKim,007,01,0.6,,,\nKim,008,02,0.6,,4,see Lee\n"


def test_namesakes_keep_the_columns_that_tell_them_apart(files):
    grades = derivations.grade(*files(NAMESAKES))
    assert grades.csv().splitlines() == [
        "student,Student no.,flag,1.mle,1.posterior,2.error,total",
        "Kim,007,,1.5,0,0,1.5",
        "Kim,008,see Lee,0,0,2,2",
    ]
    assert grades.totals == {"Kim (007)": 1.5, "Kim (008)": 2}


def test_a_markers_note_stays_off_the_students_page(files, tmp_path):
    derivations.grade(*files(NAMESAKES), feedback=tmp_path / "pages")
    page = (tmp_path / "pages/students/Kim-008.html").read_text(encoding="utf-8")
    assert "008" in page
    assert "see Lee" not in page


def test_a_started_file_of_decisions_is_respected_until_the_answer_changes(files, tmp_path):
    path, sheet = tmp_path / "decisions.csv", CLEAN + "=Ana,01,05-Mar,,4\n"
    derivations.grade(*files(sheet), decisions=path)
    filled = path.read_text(encoding="utf-8").replace("'=Ana,1.mle,,", "'=Ana,1.mle,1.5,")
    path.write_text(filled, encoding="utf-8")
    grades = derivations.grade(*files(sheet), decisions=path)
    assert grades.points["=Ana"]["1.mle"] == 1.5
    assert "1.mle" not in [query.part for query in grades.queries]
    assert path.read_text(encoding="utf-8") == filled

    changed = derivations.grade(*files(sheet.replace("05-Mar", "0.9")))
    assert changed.points["=Ana"]["1.mle"] == 0
    assert any("has changed since the decision" in query.reason for query in changed.queries)


@pytest.mark.parametrize(
    "saved", ["student,part,decision\nzoë,Q1.MLE,0.5\n", "Student;Part;Decision;Comment\nZoë;1.mle;0,5;No working.\n"]
)
def test_a_decision_may_overrule_a_mark(files, tmp_path, saved):
    (tmp_path / "decisions.csv").write_text(saved, encoding="utf-8-sig")
    assert derivations.grade(*files(CLEAN)).totals["Zoë"] == 4


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Zoë,1.mle,2", "line 2: the decision '2' is not a number of points from 0 to 1.5"),
        ("Zoë,1.map,1", "'1.map' is not a part"),
        ("Zoë,1.mle,0,5", "more cells than there are headings"),
        ("Zoë,1.mle,1\nZoë,1.mle,0", "line 3: this part is also decided on line 2"),
        ("Zoë,variant,7", "no variant '7'"),
    ],
)
def test_a_bad_decision_is_refused_with_its_line(files, tmp_path, row, message):
    (tmp_path / "decisions.csv").write_text(f"student,part,decision\n{row}\n", encoding="utf-8")
    with pytest.raises(derivations.InputError, match=message):
        derivations.grade(*files(CLEAN))
