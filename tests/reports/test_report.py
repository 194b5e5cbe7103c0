import json
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from html.parser import HTMLParser
from pathlib import Path

import pytest

import derivations
from derivations.reports import batch, examining
from derivations.reports.documents import Text
from render.formats.mathml import mathml

SLIP = "# 제곱\n\n$$\nQ = (a + b)^2 \\\\\n= a^2 + b^2\n  + a b\n$$\n"
SOUND = "$$Q = (a + b)^2 = a^2 + 2 a b + b^2$$"


@pytest.fixture(scope="module")
def report():
    return derivations.check(Text(SLIP, "a,b:c%.md"))


def tags_of(html):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    return tags


def test_json_gives_the_line_of_the_sign_and_the_end_of_the_right_side(report):
    reply = json.loads(report.json())
    first, second = reply["files"][0]["steps"]
    assert (reply["version"], first["verdict"], first["line"]) == (1, "given", 4)
    assert (second["verdict"], second["line"], second["end_line"]) == ("wrong", 5, 6)
    values = second["counterexample"]
    assert values["left side"] - values["right side"] == pytest.approx(values["a"] * values["b"], rel=1e-3)


def test_text_marks_the_place_and_ends_with_a_count(report):
    lines = report.text().splitlines()
    assert lines[0].startswith("a,b:c%.md:5: wrong: ")
    assert f"left side is {report.wrong[0].counterexample['left side']}" in report.text()
    assert lines[-1] == "2 steps: 1 wrong, 0 proved, 0 tested, 1 given, 0 unchecked"


def test_carets_allow_for_wide_characters_and_control_codes_are_dropped():
    _, source, carets, *_ = derivations.check("따라서\x1b $Q = 1 + 1 = 3$").text().splitlines()
    assert (source, carets) == ("    1 | 따라서  $Q = 1 + 1 = 3$", "      |" + " " * 22 + "^")


def test_an_unchecked_step_gives_its_reason_when_asked():
    unread = derivations.check(r"$$Q = a + b = \mystery{a}$$")
    assert "at line 1" in unread.text()
    assert unread.files[0].steps[1].message in unread.text(verbose=True)


def test_github_properties_are_escaped(report):
    annotation, *_ = report.github().splitlines()
    assert annotation.startswith("::error file=a%2Cb%3Ac%25.md,line=5,endLine=6,title=Wrong step::at ")


def test_the_page_typesets_and_marks_every_step(report):
    tags = tags_of(report.html())
    assert [a["class"] for _, a in tags if a.get("class", "").startswith("row")] == ["row given", "row wrong"]
    assert "msup" in dict(tags)
    assert "@font-face" in report.html()
    assert "@font-face" not in report._repr_html_()


def test_the_authors_text_stays_text_on_the_page():
    text = "# <img src=x>\n$$Q = \\text{<script>a</script>} = \\href{b}{c} = \\style{d}{e} = \\frac{<img src=x>$$"
    tags = tags_of(derivations.check(Text(text, "<img src=x>.md")).html())
    assert not [tag for tag, found in tags if tag in ("script", "img") or {"href", "src", "style"} & set(found)]


def test_what_cannot_be_typeset_is_shown_as_source():
    assert mathml(r"\left( a < b") == r"<code>\left( a &lt; b</code>"


def test_a_chapter_in_a_folder_is_reported_once_within_its_book(tmp_path):
    (tmp_path / "book.tex").write_text(r"\def\two{2} \input{a}")
    (tmp_path / "a.tex").write_text("\n$Q = 1 + 1 = \\two$")
    (book,) = json.loads(derivations.check(tmp_path).json())["files"]
    step = book["steps"][1]
    assert (Path(step["path"]).name, step["line"], step["verdict"]) == ("a.tex", 2, "proved")


def test_a_crash_in_one_file_does_not_stop_the_next(monkeypatch):
    check_page = examining.check_page
    monkeypatch.setattr(
        examining,
        "check_page",
        lambda page, *more, **options: check_page(page, *more, **options) if page.formulas else 1 / 0,
    )
    first, second = derivations.check("no\nmaths", SOUND).files
    assert "ZeroDivisionError" in first.error
    assert second.counts["proved"] == 1


class Fatal(Text):
    """Ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_spawned_processes_keep_the_order_and_outlive_a_death(monkeypatch):
    spawning = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))
    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", spawning)
    monkeypatch.setattr(batch, "processes_for", lambda *_: 2)
    files = derivations.check(Fatal("", "a"), Text(SLIP, "b"), Text(SOUND, "c"), jobs=2).files
    found = [(file.path, bool(file.error), file.counts["wrong"]) for file in files]
    assert found == [("a", True, 0), ("b", False, 1), ("c", False, 0)]


def test_a_few_small_files_start_no_process(monkeypatch):
    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", None)
    assert derivations.check(*[SOUND] * 5, jobs=8).counts["proved"] == 5
