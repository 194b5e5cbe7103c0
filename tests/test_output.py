"""The built course in output/ is what the code builds, and it fits the page in every format."""

from pathlib import Path

import pytest

from derivations import notes
from tests.guards.reasons import rows_written, undeserved

ROOT = Path(__file__).parent.parent
OUTPUT = ROOT / "output"
CHAPTERS = sorted(path.stem for path in (ROOT / "derivations/teaching/course").glob("[0-9]*.md"))
SCROLLING = """page => [...page.querySelectorAll("html, .scrolls")]
  .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText.slice(0, 80))"""


def pages(folder):
    """A figure's bytes depend on the version of matplotlib, so only its name counts."""
    texts = {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir() if path.suffix in (".md", ".tex")}
    return texts | {path.name: "" for path in folder.glob("figures/*")}


def test_the_course_builds_as_committed_and_fits_its_pages(tmp_path, read_pdf, browse):
    # One test, so that the course is derived once however the tests are shared out.
    with rows_written() as rows:
        notes(output=(folder := tmp_path / "course"), formats="md,tex,html,pdf")
    assert CHAPTERS
    assert rows
    assert not undeserved(rows), "these reasons do not say what their rows do"
    for chapter in CHAPTERS:
        assert not read_pdf((folder / f"{chapter}.pdf").read_bytes()).in_the_margin, chapter
        assert browse((folder / f"{chapter}.html").read_text(encoding="utf-8"), SCROLLING, [900]) == {900: []}, chapter
    built, committed = pages(folder), pages(OUTPUT)
    stale = sorted(name for name in built | committed if built.get(name) != committed.get(name))
    assert not stale, "run `make notes`, and delete the pages and figures that are gone"


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_compiles_within_its_margins(chapter, pdflatex, tmp_path):
    (tmp_path / "figures").symlink_to(OUTPUT / "figures")
    assert not pdflatex((OUTPUT / f"{chapter}.tex").read_text(encoding="utf-8")).overfull
