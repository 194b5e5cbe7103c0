"""The built course in output/ is what the code builds, and it compiles."""

from pathlib import Path

import pytest

from derivations import notes

ROOT = Path(__file__).parent.parent
OUTPUT = ROOT / "output"
CHAPTERS = sorted(path.stem for path in (ROOT / "derivations/teaching/course").glob("*.md"))


def pages(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir() if path.suffix in (".md", ".tex")}


def test_the_committed_course_is_not_stale(tmp_path):
    notes(output=tmp_path)
    built, committed = pages(tmp_path), pages(OUTPUT)
    assert CHAPTERS
    stale = sorted(name for name in built | committed if built.get(name) != committed.get(name))
    assert not stale, "run `make notes`, and delete the pages of any chapter that is gone"


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_compiles_within_its_margins(chapter, pdflatex):
    assert not pdflatex((OUTPUT / f"{chapter}.tex").read_text(encoding="utf-8")).overfull
