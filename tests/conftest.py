import os
import shutil
import subprocess
from dataclasses import dataclass

import pytest


@dataclass
class Compiled:
    log: str
    text: str

    @property
    def overfull(self):
        return [line for line in self.log.splitlines() if line.startswith("Overfull")]


@pytest.fixture
def pdflatex(tmp_path):
    """Compiles LaTeX source, and gives the log and the text of the pages."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex and pdftotext are not installed")

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        return done.stdout

    def compile_source(source):
        (tmp_path / "page.tex").write_text(source, encoding="utf-8")
        log = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex")
        return Compiled(log, run("pdftotext", "-layout", "-enc", "UTF-8", "page.pdf", "-"))

    return compile_source
