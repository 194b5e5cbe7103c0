import errno
import json
import signal
from io import BytesIO
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from derivations import InputError, notes, solve
from derivations.teaching.pages.saving import save

COIN = "theta ~ Beta(2, 2); x ~ Bernoulli(theta)"
OLD = {"worksheets/01.md": "old 1\n", "worksheets/02.md": "old 2\n", "key.json": '{\n "run": 1\n}\n'}
NEW = {"worksheets/01.md": "new 1\n", "keys/01.md": "new key\n", "key.json": '{\n "run": 2\n}\n'}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def png(shade):
    Image.new("L", (9, 9), shade).save(saved := BytesIO(), "png")
    return saved.getvalue()


@pytest.fixture
def chapter(tmp_path):
    (path := tmp_path / "coin.md").write_text("First.")
    return path


def test_a_rerun_replaces_its_own_files_whatever_their_line_ends(chapter, tmp_path):
    paths = notes(chapter, tmp_path / "out", "md,tex,html").paths
    for path in paths:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    chapter.write_text("Second.")
    notes(chapter, tmp_path / "out", "md,tex,html")
    assert all(b"Second." in path.read_bytes() for path in paths)


@pytest.mark.parametrize("suffix", ["md", "tex", "html", "pdf"])
@pytest.mark.parametrize(
    "edit", [lambda _: b"Mine.", lambda _: b"", lambda old: old + b"Mine.", lambda old: b"Mine." + old]
)
def test_the_users_work_is_never_replaced(chapter, tmp_path, suffix, edit):
    (path,) = notes(chapter, folder := tmp_path / "out", suffix).paths
    path.write_bytes(edit(path.read_bytes()))
    before = contents(folder)
    with pytest.raises(InputError, match=rf"will not replace \S+coin\.{suffix}: .* Move or delete it"):
        notes(chapter, folder, ["md", suffix])
    assert contents(folder) == before


def test_a_figure_from_another_machine_is_replaced_but_not_the_users(tmp_path):
    save(tmp_path, {"figures/a.png": png(0)}, "notes")
    save(tmp_path, {"figures/a.png": png(200)}, "notes")
    Image.open(tmp_path / "figures/a.png").verify()
    assert Image.open(tmp_path / "figures/a.png").getpixel((0, 0)) == 200
    (tmp_path / "figures/a.png").write_bytes(png(100))
    with pytest.raises(InputError, match=r"a\.png"):
        save(tmp_path, {"figures/a.png": png(200)}, "notes")


@pytest.mark.parametrize("name", ["coin.png", "coin.SVG", "coin.pdf"])
def test_a_plot_replaces_only_a_plot(tmp_path, name):
    solve(COIN, show="model", plot=(path := tmp_path / name))
    first = path.read_bytes()
    solve(COIN, data=[1], show="model", plot=path)
    assert path.read_bytes() != first
    path.write_bytes(b"Mine.")
    with pytest.raises(InputError, match="will not replace"):
        solve(COIN, show="model", plot=path)
    assert contents(tmp_path) == {name: b"Mine."}


def test_one_command_keeps_the_files_of_another(tmp_path):
    save(tmp_path, {"answers.md": "4/7\n"}, "exam")
    with pytest.raises(InputError, match="derive notes did not write it"):
        save(tmp_path, {"answers.md": "A chapter.\n"}, "notes")


def test_a_link_is_not_replaced(tmp_path):
    (tmp_path / "a.md").symlink_to("elsewhere.md")
    with pytest.raises(InputError, match="will not replace"):
        save(tmp_path, {"a.md": "Text.\n"}, "notes")


def test_a_file_with_no_seal_is_replaced_if_nothing_is_lost(tmp_path):
    (tmp_path / "a.md").write_bytes(b"Text.\r\n")
    save(tmp_path, {"a.md": "Text.\n"}, "notes")
    save(tmp_path, {"a.md": "More.\n"}, "notes")
    assert (tmp_path / "a.md").read_text().startswith("More.")


def test_a_seal_is_stable_and_leaves_a_file_well_formed(tmp_path):
    save(tmp_path, {"a.md": "", "a.xml": "<quiz/>\n", "key.json": OLD["key.json"]}, "exam")
    assert (tmp_path / "a.md").read_text() == "\n<!-- Written by derive exam, checksum e3b0c44298fc1c14 -->\n"
    assert ElementTree.parse(tmp_path / "a.xml").getroot().tag == "quiz"
    assert json.loads((tmp_path / "key.json").read_text())["run"] == 1


def replacing(monkeypatch, folder, around):
    """Saves the new run over the old one, with each move and its number handed to ``around``."""
    replace, numbers = Path.replace, count()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *paths: around(next(numbers), lambda: replace(*paths)))
        save(folder, NEW, "exam", spare=["worksheets/02.md"])


@pytest.mark.parametrize("failing", range(6))
@pytest.mark.parametrize(
    ("error", "is_moved"), [(KeyboardInterrupt, False), (KeyboardInterrupt, True), (OSError(errno.EIO, "lost"), False)]
)
def test_a_failure_at_any_move_changes_nothing(tmp_path, monkeypatch, failing, error, is_moved):
    def around(number, move):
        if number != failing or is_moved:
            move()
        if number == failing:
            raise error

    save(tmp_path, OLD, "exam")
    before = contents(tmp_path)
    with pytest.raises((KeyboardInterrupt, InputError)):
        replacing(monkeypatch, tmp_path, around)
    assert contents(tmp_path) == before


def test_ctrl_c_waits_for_the_moves_and_no_moment_mixes_two_runs(tmp_path, monkeypatch):
    def around(number, move):
        signal.raise_signal(signal.SIGINT)
        move()
        seen = {name: text for name, text in contents(tmp_path).items() if not name.startswith(".")}
        assert len({b"old" in text or b'"run": 1' in text for text in seen.values()}) <= 1
        assert "key.json" not in seen or seen.keys() == NEW.keys()

    save(tmp_path, OLD, "exam")
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores Ctrl-C
    with pytest.raises(KeyboardInterrupt):
        replacing(monkeypatch, tmp_path, around)
    assert signal.signal(signal.SIGINT, earlier) is signal.default_int_handler
    assert contents(tmp_path).keys() == NEW.keys()


def test_files_that_cannot_be_put_back_are_kept(tmp_path, monkeypatch):
    def around(number, move):
        if number >= 4:
            raise OSError(errno.EIO, "lost")
        move()

    save(tmp_path, OLD, "exam")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="earlier files are kept in") as caught:
        replacing(monkeypatch, tmp_path, around)
    assert contents(Path(str(caught.value).partition("kept in ")[2])) == before
