"""``derive grade`` on a folder: files as students hand them in."""

import json

import pytest

import derivations
from derivations.exams.grading import handed_in

EXAM = """
variants = 2
[[question]]
model = "x ~ Exponential(lambda)"
ask = ["mle"]
points = 2
[[question]]
model = "theta ~ Beta(a, 2); x ~ Bernoulli(theta)"
vary = { a = [1, 3] }
data = [1, 1, 0]
ask = ["posterior"]
points = 3
"""
FIRST = r"So $\hat\lambda = 1/\bar x$."


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    (folder / "exam.toml").write_text(EXAM, encoding="utf-8")
    derivations.exam(folder / "exam.toml", output=folder, formats="md")
    return folder / "key.json"


@pytest.fixture
def marked(key, tmp_path):
    a = json.loads(key.read_text(encoding="utf-8"))["variants"][1]["questions"][1]["set"]["a"]
    second = rf"The posterior is $\mathrm{{Beta}}({a + 2}, 3)$."

    def grades(files, **options):
        for name, text in files.items():
            path = tmp_path / "class" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(text, dict):
                cells = [{"cell_type": "markdown", "source": cell} for cell in text["cells"]]
                text = json.dumps({"cells": cells}).replace("@1", json.dumps(FIRST)[1:-1])
                text = text.replace("@2", json.dumps(second)[1:-1])
            path.write_text(text.replace("@1", FIRST).replace("@2", second), encoding="utf-8")
        return derivations.grade(key, tmp_path / "class", **options)

    return grades


CLEAN = "Variant 02\n\n## Question 1\n\n@1\n\n## Question 2\n\n@2\n"


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", CLEAN),
        ("md", "---\nvariant: 2\n---\n**Q2.** @2\n\n**Q1 (2 points):** @1"),
        ("md", "**Version:** 2\n\n# 1\n@1\n# 2\n@2"),
        ("md", "Variant #2\n\n1. @1\n\n2. @2"),
        ("md", "Variant 2\n\nProblem 1\n\nProblem 2\n@2\n\nProblem 1 (continued)\n@1"),
        ("md", "유형 02\n\n## 문제 1\n@1\n\n## 第2题\n@2"),
        ("txt", "Variant 02\nQuestion 1: @1\nQuestion 2 gives nothing here.\nQuestion 2) @2"),
        ("tex", "% Variant 01\n\\title{Variant~02}\n\\section*{Question 1}\n@1\n\\textbf{Question 2.} @2"),
        (
            "tex",
            "Variant 02\n\\begin{enumerate}\n\\item @1\n\\item \\begin{itemize}\\item @2\\end{itemize}\\end{enumerate}",
        ),
        ("tex", "Variant 02\n\\begin{problem}\n@1\n\\end{problem}\n\\begin{problem}\n@2\n\\end{problem}"),
        ("ipynb", {"cells": ["Variant 02", "# Question 1", "@1", "# Question 2", "@2"]}),
    ],
)
def test_any_layout_gives_the_same_marks(marked, suffix, text):
    grades = marked({f"Ana.{suffix}": text})
    assert grades.points == {"Ana": {"1.mle": 2, "2.posterior": 3}}
    assert not grades.queries


def test_a_word_file_gives_the_same_marks(marked, key, tmp_path):
    pypandoc = pytest.importorskip("pypandoc")
    marked({"Ana.md": CLEAN})
    pypandoc.convert_file(tmp_path / "class/Ana.md", "docx", outputfile=tmp_path / "class/Ben.docx")
    assert derivations.grade(key, tmp_path / "class").totals == {"Ana": 5, "Ben": 5}


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("Ben.pdf", "%PDF", "is not Markdown"),
        ("Ben.docx", "no archive", "Word"),
        ("Ben.md", "x" * 600_000, "more than 500,000 characters"),
        ("Ben.md", CLEAN.replace("Variant 02", ""), "does not name its variant"),
        ("Ben.md", CLEAN + "Variant 01", "names the variants 1 and 2"),
        ("Ben.md", CLEAN.replace("02", "09"), "which the key does not have"),
        ("Ben.md", "Variant 02\n\n@1 @2", "no headings"),
        ("Ben.md", "Variant 02\n\n## Question 1\n@1 @2", "no heading for question 2"),
        ("Ben.tex", "Variant 02\n\nQuestion 1\n\nQuestion 2\n\\input{Ana.md}", "was not read"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_listed_and_the_class_goes_on(marked, name, text, reason):
    grades = marked({"Ana.md": CLEAN, name: text, ".DS_Store": "", "~$Ana.docx": "", "Ana.aux": ""})
    assert list(grades.totals) == ["Ana", "Ben"]
    assert grades.totals["Ana"] == 5
    assert grades.points["Ben"]["2.posterior"] == 0
    assert any(query.student == "Ben" and reason in query.reason for query in grades.queries)


def test_a_fault_in_the_marker_is_listed(marked, monkeypatch):
    monkeypatch.setattr(handed_in, "assess", lambda *_: 1 / 0)
    assert [query.part for query in marked({"Ana.md": CLEAN}).queries] == ["1.mle", "2.posterior"]


def test_files_of_one_name_are_all_accounted_for(marked):
    unfinished = CLEAN.replace("@2", "")
    grades = marked({"Ana.md": CLEAN, "Ana.txt": unfinished, "Ben.md": unfinished, "Ben.jpg": "", "b/Ben.md": CLEAN})
    assert grades.totals == {"Ana.md": 5, "Ana.txt": 2, "Ben": 2, "b/Ben": 5}
    assert any("Ben.jpg" in query.reason for query in grades.queries)


def test_the_marker_may_name_the_variant_or_mark_an_unread_file(marked, tmp_path):
    decisions = tmp_path / "decisions.csv"
    decisions.write_text("student,part,decision\n42,variant,2\nBen,1.mle,1.5\n", encoding="utf-8")
    files = {"0042.md": CLEAN.replace("Variant 02", ""), "Ben.pdf": ""}
    grades = marked(files, decisions=decisions, feedback=tmp_path / "pages")
    assert grades.totals == {"0042": 5, "Ben": 1.5}
    assert [(query.student, query.part) for query in grades.queries] == [("Ben", "2.posterior")]


def test_several_processes_give_the_same_marks(marked):
    files = {f"s{number}.md": CLEAN + "\n" * 1000 for number in range(6)}
    assert marked(files, jobs=2).csv() == marked(files).csv()
