import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivations.cli import derive

SOUND, SLIP = "$$Q = 1 + 1 = 2$$", "$$Q = 1 + 1 = 3$$"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("work/hw10.md", "work/hw2.tex", "work/more/a.QMD", "work/code.py", "work/.old/hw1.md", "sound.md"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(SOUND)
    Path("slip.md").write_text(SLIP)
    Path("picture.md").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    Path("wide.md").write_text(SLIP, encoding="utf-16-le")
    Path("empty").mkdir()


def check(*words, **options):
    return CliRunner().invoke(derive, ["check", *words], catch_exceptions=False, **options)


@pytest.mark.parametrize("form", ["text", "json", "github", "html"])
def test_the_status_tells_whether_a_step_is_wrong(form):
    assert [check(name, "--format", form).exit_code for name in ("sound.md", "slip.md")] == [0, 1]


def test_files_come_in_the_order_given_and_folders_in_natural_order():
    done = check("slip.md", "work", "-", "--format", "json", input=SOUND.encode("utf-16"))
    paths = [Path(file["path"]).as_posix() for file in json.loads(done.stdout)["files"]]
    assert (paths, done.stderr) == (["slip.md", "work/hw2.tex", "work/hw10.md", "work/more/a.QMD", "stdin"], "")


def test_latex_on_standard_input_is_known_by_its_preamble():
    assert check("-", input=f"\\documentclass{{article}}\n% {SLIP}\n{SOUND}").exit_code == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["gone.md"], "gone.md: no such file"),
        (["picture.md"], "not a text file"),
        (["wide.md"], "in UTF-8"),
        (["empty"], "has no file that ends in"),
        (["sound.md", "--model", "x ~ Bernouli(p)"], "Bernoulli"),
    ],
)
def test_bad_input_gets_one_message(words, cause):
    done = check(*words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_an_unreadable_file_does_not_stop_the_rest():
    done = check("picture.md", "slip.md")
    assert done.exit_code == 2
    assert "picture.md  not checked\nslip.md     1 wrong, 1 given\n" in done.stdout
    assert done.stdout.endswith("1 file not checked\n")


def test_checking_imports_no_numerical_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", "from derivations.cli import main; main()", "check", "sound.md"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"sympy", "numpy", "scipy", "jinja2"} == {"sympy"}
