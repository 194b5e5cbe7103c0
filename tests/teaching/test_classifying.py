from pathlib import Path

import pytest

import derivations
from derivations import InputError, notes

CHAPTER = Path(derivations.__file__).parent / "teaching/course/04-classifiers.md"
TABLE = "classifier:\n  class, u, v\n  A, 1, 0\n  A, 1, 1\n  B, 0, 1\n"


@pytest.fixture
def build(tmp_path):
    def built(block, suffix="md"):
        (tmp_path / "mail.md").write_text(f"# Mail\n\n```derive\n{block}\n```\n", encoding="utf-8")
        notes(tmp_path / "mail.md", output=tmp_path / "out")
        return (tmp_path / "out" / f"mail.{suffix}").read_text(encoding="utf-8")

    return built


def test_a_file_gives_the_same_page_as_a_table_in_the_block(build, tmp_path):
    (tmp_path / "mail.csv").write_text("class;u;v\r\nA;yes;no\r\nA;yes;yes\r\nB;no;yes\r\n", encoding="utf-8-sig")
    rest = "class_prior: 2, 1\nfeature_prior: 1/2\ncase: v=yes, u=no\nshow: counts, smoothed"
    page = build(f"classifier: mail.csv\n{rest}")
    assert page == build(TABLE + rest)
    # The scores are 2/3 · 1/6 · 1/2 and 1/3 · 3/4 · 3/4.
    assert r"\frac{8}{35}" in page
    assert "The most probable class is “B”" in page


def test_names_print_as_typed(build, pdflatex):
    table = "classifier:\n  class, 50% & up, a_b\n  {x}, 1, 0\n  $y^2$, 0, 1\ncase: 1, 1\nshow: counts, plug_in"
    compiled = pdflatex(build(table, "tex"))
    assert all(name in compiled.text for name in ("50% & up", "{x}", "$y"))
    assert not compiled.overfull


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (TABLE + "\n  # the last\n  B, 0, 7", r"'v' cannot be '7' \(line 11\)"),
        ("classifier: class, u\n  A, 1\n  B, 7", r"'u' cannot be '7' \(line 6\)"),
        ("classifier: absent.csv", "line 4: there is no file"),
        (TABLE + "class_prior: 1, 2, 3", "line 9: 3 pseudo-counts do not fit the classes A, B"),
        (TABLE + "feature_prior: 0, 1", "line 9: a pseudo-count"),
        (TABLE + "feature_prior: 1, 1, 1", "line 9: 'feature_prior' is two"),
        (TABLE + "case: 1, 0, 1", "line 9: the case has 3 values"),
        (TABLE + "show: underflow", "line 9: 'underflow' needs a case"),
        ("classifier:\nshow: counts", "line 5: 'counts' needs a table"),
        ("classifier:\ncase: 1", "line 5: 'case' needs a table"),
        ("classifier:\nshow: smothed", "did you mean 'smoothed'"),
    ],
)
def test_a_slip_is_reported_with_its_line(build, block, message):
    with pytest.raises(InputError, match=message):
        build(block)


def test_a_slip_in_a_file_names_the_file(build, tmp_path):
    (tmp_path / "mail.csv").write_text("class,u\nA,1\nB,?", encoding="utf-8")
    with pytest.raises(InputError, match=r"in mail.csv, 'u' has no value \(line 3\)"):
        build("classifier: mail.csv")


def test_the_chapter_does_what_its_prose_says(tmp_path):
    notes(CHAPTER, output=tmp_path)
    page = (tmp_path / CHAPTER.name).read_text(encoding="utf-8")
    by_likelihood, _, smoothed = page.partition("Classifying with pseudo-counts")
    assert "“meeting”, which no example of “spam” has" in by_likelihood
    assert "The most probable class is “work”" in by_likelihood
    assert "The most probable class is “spam”" in smoothed


def test_a_spreadsheets_error_in_a_block_is_no_comment(build):
    with pytest.raises(InputError, match="the class is missing"):
        build("classifier:\n  class,u\n  A,1\n  #N/A,0\n  B,0")


def test_a_large_table_is_worked_but_not_set_as_an_exercise(build, tmp_path):
    (tmp_path / "mail.csv").write_text("class,u\n" + "A,1\nB,0\n" * 300, encoding="utf-8")
    (tmp_path / "case.txt").write_text("yes\n", encoding="utf-8")
    block = "classifier: mail.csv\ncase: case.txt\nshow: smoothed"
    assert r"\frac{301}{302}" in build(block)
    with pytest.raises(InputError, match="more than 500 examples, which is too many to print"):
        build(f"{block}\nexercise: yes")
