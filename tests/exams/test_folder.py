import os
import re

import pytest

from derivations import InputError

SMALL = 'model = "x ~ Poisson(r)"\ntruth = { r = 4 }\nsize = 5\nask = "mle"\n'
ONE_VARIANT = {"worksheets/01.md", "keys/01.md", "solutions/01.md", "answers.md", "key.json"}


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["answers.md", "key.json", "worksheets/01.md", "worksheets/02.md", "keys/01.pdf"])
def test_force_is_no_licence_to_lose_the_users_work_or_to_leave_stale_papers(build, name):
    first = build(SMALL, 2)
    (first.folder / name).write_text("Mine.")
    before = {name: first.text(name) for name in names(first.folder)}
    with pytest.raises(InputError, match=f"{name}.*[Mm]ove or delete it"):
        build(SMALL, output=first.folder, seed=1, force=True)
    assert {name: first.text(name) for name in names(first.folder)} == before


def test_a_new_exam_removes_the_earlier_one_and_nothing_else(build):
    folder = build(SMALL, 2, "md,tex,moodle").folder
    for name in (own := {"answers.csv", "answers.html", "worksheets/01-notes.md"}):
        (folder / name).write_text("Mine.")
    (notice,) = build(SMALL, output=folder, seed=1, force=True).notices
    assert names(folder) == ONE_VARIANT | own
    assert "answers.html" in notice


def test_papers_whose_key_is_gone_are_removed(build):
    folder = build(SMALL, 2).folder
    (folder / "key.json").unlink()
    build(SMALL, output=folder, seed=1)
    assert names(folder) == ONE_VARIANT


def test_the_same_exam_keeps_its_other_formats(build):
    folder = build(SMALL, formats="tex").folder
    build(SMALL, output=folder)
    assert names(folder) == ONE_VARIANT | {"worksheets/01.tex", "keys/01.tex", "solutions/01.tex", "answers.tex"}


def test_an_edited_key_needs_force(build):
    first = build(SMALL)
    (first.folder / "key.json").write_text(first.text("key.json").replace("{", '{"note": "mine",', 1))
    with pytest.raises(InputError, match=r"has been edited.*--force"):
        build(SMALL, output=first.folder)


@pytest.fixture
def unsealed(build):
    """A folder as release 0.1.0 left it: other words, no seals, and all written at one time."""
    built = build(SMALL, 2, "md,moodle")
    for name in names(built.folder):
        text = re.sub(r',\n "seal": .*', "", built.text(name)) if name == "key.json" else "Earlier words.\n"
        (built.folder / name).write_text(text)
        os.utime(built.folder / name, (10**9, 10**9))
    return built.folder


def test_an_exam_with_no_seals_is_known_by_its_dates(build, unsealed):
    build(SMALL, output=unsealed, seed=1, force=True)
    assert names(unsealed) == ONE_VARIANT


def test_a_paper_that_is_younger_than_its_unsealed_key_is_kept(build, unsealed):
    (unsealed / "keys/02.md").write_text("Edited.")
    with pytest.raises(InputError, match=r"will not replace \S+keys/02.md: "):
        build(SMALL, 2, output=unsealed)
