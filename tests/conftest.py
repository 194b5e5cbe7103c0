import html
import json
import os
import re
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
    _require("pdflatex", "pdftotext")

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        return done.stdout

    def compile_source(source):
        (tmp_path / "page.tex").write_text(source, encoding="utf-8")
        log = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex")
        return Compiled(log, run("pdftotext", "-layout", "-enc", "UTF-8", "page.pdf", "-"))

    return compile_source


def _require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")


@dataclass
class Printed:
    pages: list[str]
    words: list[tuple[str, float, float]]  # with where each starts and ends, in points from the left
    fonts: str

    @property
    def text(self):
        return "\n".join(self.pages)

    @property
    def in_the_margin(self):
        return [word for word, start, end in self.words if start < 64 or end > 531]


@pytest.fixture
def read_pdf(tmp_path):
    """Gives what is printed in an A4 PDF."""
    _require("pdftotext", "pdffonts")

    def read(content):
        (path := tmp_path / "read.pdf").write_bytes(content)
        text, boxes, fonts = (
            subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
            for command in (["pdftotext", "-layout", path, "-"], ["pdftotext", "-bbox", path, "-"], ["pdffonts", path])
        )
        words = re.findall(r'xMin="(\S+)" \S+ xMax="(\S+)" \S+>(.*?)</word>', boxes)
        return Printed(text.split("\f")[:-1], [(word, float(start), float(end)) for start, end, word in words], fonts)

    return read


@pytest.fixture
def pixels():
    """Gives a PDF's pages as grey images."""
    _require("pdftoppm")
    return lambda pdf: subprocess.run(["pdftoppm", "-gray", "-"], input=pdf, capture_output=True, check=True).stdout


# The page allows no script, so it is measured from another that holds it in frames.
_MEASURING = """<body><script>
const [source, widths] = %s;
const measures = {};
for (const width of widths) {
  const frame = Object.assign(document.createElement("iframe"), {width, height: 5000, srcdoc: source});
  frame.onload = async () => {
    await frame.contentDocument.fonts.ready;
    measures[width] = (%s)(frame.contentDocument);
    document.title = JSON.stringify(measures);
  };
  document.body.append(frame);
}
</script>"""
_CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --virtual-time-budget=20000 --dump-dom"
)


@pytest.fixture(scope="session")
def browse(tmp_path_factory):
    """Lays out HTML in Chromium at several widths, and gives what a JavaScript function of the document returns."""
    _require("chromium")

    def measure(source, function, widths):
        folder = tmp_path_factory.mktemp("browser")
        page = _MEASURING % (json.dumps([source, widths]).replace("<", r"\u003c"), function)
        (folder / "page.html").write_text(f'<meta charset="utf-8">{page}', encoding="utf-8")
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        command = ["chromium", *_CHROMIUM_FLAGS.split(), *as_root, f"--user-data-dir={folder / 'profile'}"]
        done = subprocess.run([*command, (folder / "page.html").as_uri()], capture_output=True, check=True)
        measures = json.loads(html.unescape(re.search("<title>(.*?)</title>", done.stdout.decode())[1]))
        return {width: measures[str(width)] for width in widths}

    return measure
