"""The examples in the manual run, in order, in a copy of the examples folder."""

import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import derivations
from derivations.cli import derive

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def fences(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


def run_commands(script):
    printed = ""
    for line in script.splitlines():
        program, *words = takewhile(">".__ne__, shlex.split(line, comments=True))
        # The whole course has a test of its own.
        if Path(program).name == "derive" and words != ["notes"]:
            result = CliRunner().invoke(derive, words, catch_exceptions=False)
            has_slip = words[0] == "check" and not words[1].endswith(".md")
            assert result.exit_code == int(has_slip), result.output
            printed += result.stdout
    return printed


@pytest.mark.parametrize("page", [page for page in PAGES if fences(page)], ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for number, (language, content) in enumerate(fences(page)):
        if language == "sh":
            printed += run_commands(content)
        elif language == "python":
            exec(content, {})
        elif language in ("markdown", "toml"):
            (file := Path(f"examples/shown.{language}")).write_text(content, encoding="utf-8")
            if language == "markdown":
                assert derivations.notes(file, formats="md").paths
            elif "[[question]]" in content:
                assert derivations.exam(file, output=f"exam-{number}", formats="md").paths
            else:
                assert derivations.concept([20], file, show="posterior").posterior
    for language, content in fences(page):
        assert language != "text" or " ".join(content.split()) in " ".join(printed.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    without_code = re.sub(r"(?s)(`+).*?\1", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", without_code):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
