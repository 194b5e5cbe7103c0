"""A command loads only what it uses, and what is loaded by name exists."""

import ast
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

from derivations.inference.topics import topics

SOLVE = """
import sys
from derivations.cli import derive
derive(sys.argv[1:], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""
LIBRARIES = "numpy scipy matplotlib jinja2 pydantic markdown_it charset_normalizer openpyxl sympy.physics"
PACKAGES = "checking exams reports teaching.figures reading.pages"
METHODS = "structure running matrices decisions censoring classical.tests classifier concepts"


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_plain_solve_loads_nothing_that_it_does_not_use(form):
    command = [sys.executable, "-c", SOLVE, "solve", "x ~ Poisson(r)", "--data", "3,0,2", "--format", form]
    loaded = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr.split()
    unused = {
        *LIBRARIES.split(),
        *(f"derivations.{name}" for name in PACKAGES.split()),
        *(f"derivations.inference.{name}" for name in METHODS.split()),
    }
    assert "derivations.inference.estimation.mle" in loaded
    assert not unused.intersection(loaded)


def test_a_check_of_one_markdown_file_loads_no_other_reader_and_no_pool(tmp_path):
    (page := tmp_path / "page.md").write_text("$$(a + b)^2 = a^2 + 2ab + b^2$$", encoding="utf-8")
    script = "import sys, derivations; print(derivations.check(sys.argv[1], jobs=None).counts['proved'], *sys.modules)"
    output = subprocess.run([sys.executable, "-c", script, page], capture_output=True, encoding="utf-8", check=True)
    proved, *loaded = output.stdout.split()
    unused = {*LIBRARIES.split(), "multiprocessing", "concurrent.futures", "xml", "derivations.inference"}
    assert proved == "1"
    assert not unused.intersection(loaded)


def test_every_method_that_a_topic_names_exists():
    nodes = ast.walk(ast.parse(Path(topics.__file__).read_text(encoding="utf-8")))
    names = {n.value for n in nodes if isinstance(n, ast.Constant) and re.fullmatch(r"[\w.]+:\w+", str(n.value))}
    assert len(names) > 40
    assert all(callable(resolve_name(f"derivations.inference.{name}")) for name in names)
