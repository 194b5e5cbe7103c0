"""The pages that explain the marks."""

import re
from html import unescape

import pytest

import derivations
from derivations.errors import InputError
from derivations.exams.feedback.lines import explained
from derivations.exams.feedback.saving import LECTURER, save_feedback
from derivations.exams.feedback.work import Work
from derivations.exams.grading.typed import TypedMarker
from derivations.exams.key import record
from derivations.exams.working.assessing import assess
from derivations.exams.working.assessment import Assessment, Line, Outcome, Slip
from derivations.proof.judge import Verdict
from render.document import Code, Math, walk

EXAM = """title = "Quiz"
[[question]]
model = "theta ~ Beta(3, 2); x ~ Bernoulli(theta)"
data = [1, 1, 0, 1, 0, 1, 1]
ask = ["posterior", "posterior_mean"]
points = 4
"""


@pytest.fixture(scope="module")
def variant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    (folder / "exam.toml").write_text(EXAM)
    derivations.exam(folder / "exam.toml", output=folder, formats="md")
    return record.read_key((folder / "key.json").read_text()).variants[0]


def typed(variant, student, posterior="Beta(8, 4)", mean="2/3", **details):
    cells = {"posterior": posterior, "posterior_mean": mean}
    return Work(student, details, variant, (TypedMarker(variant.questions[0], False)(cells),))


def text_of(path):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", path.read_text(encoding="utf-8"), flags=re.DOTALL))


def test_typed_answers_earn_follow_through(variant):
    work = typed(variant, "Ana", "Beta(7, 5)", "7/12")
    assert [(each.mark.outcome, each.mark.points) for each in work.parts] == [(Outcome.WRONG, 0), (Outcome.FOLLOWS, 2)]


def test_a_key_without_rules_gives_no_follow_through(variant):
    stored = variant.model_dump()
    del stored["questions"][0]["follow_through"]
    assert typed(record.Variant.model_validate(stored), "Ana", "Beta(7, 5)", "7/12").total == 0


def test_a_page_has_only_its_own_student(variant, tmp_path):
    works = [typed(variant, "Ana", "Beta(7, 5)", "7/12"), typed(variant, "Bartholomew", mean="a guess")]
    save_feedback(tmp_path, "Quiz", works, [])
    ana, lecturer = text_of(tmp_path / "students/Ana.html"), text_of(tmp_path / LECTURER)
    assert "Total: 2 out of 4" in ana and "follows rightly from your answer to (a)" in ana
    assert "Bartholomew" not in ana and "a guess" not in ana
    assert "Bartholomew" in lecturer and "a guess" in lecturer
    assert sorted(path.name for path in (tmp_path / "students").iterdir()) == ["Ana.html", "Bartholomew.html"]


def test_a_slip_has_its_counterexample_and_repair(variant, tmp_path):
    working = r"(a) $p(\theta \mid D) \propto \theta^5 (1-\theta)^2 \theta^2 (1-\theta) = \theta^7 (1+\theta)^3$"
    save_feedback(tmp_path, "Quiz", [Work("Ana", {}, variant, (assess(variant.questions[0], working),))], [])
    page = text_of(tmp_path / "students/Ana.html")
    assert "✗" in page and "A counterexample" in page and "The repair" in page


@pytest.mark.parametrize(
    "latex", [r"x = \wibble{y}", r"x = \frac{1}", r"x = \ref{a}", "x = {" * 400, r"\left( x = <b>"]
)
def test_what_cannot_be_typeset_is_shown_as_text(variant, tmp_path, latex):
    (assessment,) = typed(variant, "Ana").assessments
    lines = (Line(latex, Verdict.UNCHECKED, part="posterior"),)
    save_feedback(tmp_path, "Quiz", [Work("<i>Ana", {}, variant, (Assessment(assessment.parts, lines),))], [])
    page = text_of(tmp_path / "students/i-Ana.html")
    assert latex[:100] in page and "<i>Ana" in page


def test_a_repair_is_typeset_only_where_latex_reads_it_alike():
    slip = Slip("slip in algebra", "the sides differ", repair="n log λ − Σ_{i=1..n} x_i for θ^(a + 1)")
    new, old = (node for node in walk(explained(slip)) if isinstance(node, Math | Code))
    assert (new.latex, old) == (r"n log λ - \sum_{i=1}^{n} x_i", Code("θ^(a + 1)"))


def test_file_names_are_safe_and_distinct(variant, tmp_path):
    names = ["../up", "NUL", "?", "ana", "Ana", "김민수", "x" * 400]
    works = [*(typed(variant, name) for name in names), *(typed(variant, "Li Wei", number=n) for n in "12")]
    save_feedback(tmp_path, "Quiz", works, [])
    stems = {"up", "student-NUL", "student", "ana", "Ana-2", "김민수", "x" * 120, "Li-Wei-1", "Li-Wei-2"}
    assert {path.stem for path in (tmp_path / "students").iterdir()} == stems


def test_a_later_run_replaces_only_its_own_pages(variant, tmp_path):
    save_feedback(tmp_path, "Quiz", [typed(variant, "Ana"), typed(variant, "Bo")], [])
    (tmp_path / "students/notes.html").write_text("mine")
    save_feedback(tmp_path, "Quiz", [typed(variant, "Ana", mean="1/9")], [])
    assert sorted(path.name for path in (tmp_path / "students").iterdir()) == ["Ana.html", "notes.html"]
    (tmp_path / "students/Ana.html").write_text("edited")
    with pytest.raises(InputError, match=r"Ana\.html"):
        save_feedback(tmp_path, "Quiz", [typed(variant, "Ana")], [])
    assert (tmp_path / "students/Ana.html").read_text() == "edited"


def test_a_file_that_failed_is_listed(tmp_path):
    save_feedback(tmp_path, "", [Work("Ana", {}, None, (), "the file is too large")], [])
    assert "The file is too large." in text_of(tmp_path / LECTURER)
    assert "not been marked yet" in text_of(tmp_path / "students/Ana.html")


def test_a_slip_without_a_repair_is_shown_beside_the_keys_step(variant, tmp_path):
    assessment = assess(variant.questions[0], r"(a) $p(\theta \mid D) \propto \theta^5 (1-\theta)^9 e^{\theta}$")
    save_feedback(tmp_path, "Quiz", [Work("Ana", {}, variant, (assessment,))], [])
    repair = text_of(tmp_path / "students/Ana.html").partition("the key's working up to this step")[2]
    assert "∝" in repair
