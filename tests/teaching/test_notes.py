import re
import sys

import pytest
from click.testing import CliRunner

from derivations import InputError, notes
from derivations.cli import derive
from derivations.teaching.notes import building, lessons
from render.document import PageBreak, Space
from tests.render.samples import FIGURE

COIN = """# Coins

## Tossing

```derive
model: x ~ Bernoulli(theta)
show: likelihood
```

Between the blocks.

```derive
show: mle
titles: no
```
"""


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="coin.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_file


def test_the_legend_ends_the_first_section_that_has_marks(write, tmp_path):
    (page,) = notes(write(COIN.replace("show: likelihood", "show: model, likelihood")), tmp_path / "out", "md").paths
    text = page.read_text(encoding="utf-8")
    assert text.count("✓ proved") == 1
    assert text.index("the model}") < text.index("✓ proved") < text.index("### The likelihood")


def test_an_empty_chapter_is_refused(write, tmp_path):
    with pytest.raises(InputError, match=r"coin\.md: the chapter is empty"):
        notes(write(" \n"), tmp_path / "out", "md")


def test_blocks_share_one_working_and_take_their_heading_level(write, tmp_path, monkeypatch):
    calls, work_out = [], lessons.work_out
    monkeypatch.setattr(lessons, "work_out", lambda *given, **named: calls.append(given) or work_out(*given, **named))
    (page,) = notes(write(COIN), tmp_path / "out", "md").paths
    first, second = page.read_text(encoding="utf-8").split("Between the blocks.")
    assert re.findall("^#+", first, re.MULTILINE)[:3] == ["#", "##", "###"]
    assert "\\boxed" in second
    assert "\n#" not in second
    assert len(calls) == 1


def test_a_failed_run_leaves_earlier_output_whole(write, tmp_path):
    (page,) = notes(write("Old."), tmp_path / "out", ["md"]).paths
    broken = write("Text.\n\n```derive\nmodel: x ~ Bernouli(p)\n```", "broken.md")
    with pytest.raises(InputError, match=r"broken\.md, line 3: .*Bernoulli"):
        notes([write("New."), broken], tmp_path / "out")
    assert list(page.parent.iterdir()) == [page]
    assert page.read_text().startswith("Old.\n")


def test_a_chapter_is_never_overwritten(write, tmp_path):
    source = write(COIN)
    with pytest.raises(InputError, match="overwrite"):
        notes(source, tmp_path)
    assert source.read_text() == COIN


def test_two_chapters_cannot_share_a_name(write, tmp_path):
    with pytest.raises(InputError, match="same files"):
        notes([write("One."), write("Two.", "other/coin.md")], tmp_path / "out")


def test_a_topic_that_the_model_lacks_is_named(write, tmp_path):
    with pytest.raises(InputError, match=r"line \d+: .*posterior"):
        notes(write(COIN.replace("show: mle", "show: posterior")), tmp_path / "out")


def test_a_block_within_a_list_is_refused(write, tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*list"):
        notes(write("- item\n  ```derive\n  show: mle\n  ```"), tmp_path / "out")


def test_the_build_says_when_xelatex_is_needed(write, tmp_path):
    (notice,) = notes([write("# 주사위", "dice.md"), write("Café θ")], tmp_path / "out").notices
    assert "dice.tex with xelatex" in notice


def test_a_course_is_built_in_every_format_with_its_index(write, tmp_path, monkeypatch, read_pdf):
    write("# Course\n\nStart with [Coins](1%20coin.md).", "course/index.md")
    monkeypatch.setattr(building, "COURSE", write(COIN, "course/1 coin.md").parent)
    names = {path.name for path in notes(output=tmp_path / "out", formats="md,tex,html,pdf").paths}
    assert names == {"1 coin.md", "1 coin.tex", "1 coin.html", "1 coin.pdf", "index.md", "index.html"}
    assert '<a href="1%20coin.html">Coins</a>' in (tmp_path / "out/index.html").read_text(encoding="utf-8")
    printed = read_pdf((tmp_path / "out/1 coin.pdf").read_bytes())
    assert re.search(r"(?s)\(1\).*Between the blocks.*\(2\)", printed.text)
    assert not printed.in_the_margin


def test_figures_are_numbered_and_saved_under_names_of_their_own(write, tmp_path, monkeypatch, pdflatex):
    monkeypatch.setattr(building, "build_chapter", lambda *chapter: [FIGURE, Space(2), PageBreak(), FIGURE])
    built = notes([write("", "동전.md"), write("", "주사위.md")], tmp_path / "out")
    figures = [path.name for path in built.paths if path.parent.name == "figures"]
    assert figures == ["bars.png", "bars-2.png", "bars-3.png", "bars-4.png"]
    assert "](figures/bars-4.png)\n\n**Figure 2.** Wide bars." in built.paths[2].read_text(encoding="utf-8")
    (tmp_path / "out/figures").rename(tmp_path / "figures")
    compiled = pdflatex(built.paths[1].read_text(encoding="utf-8"))
    assert re.search(r"(?s)Figure 1\..*\f.*Figure 2\.", compiled.text)
    assert not compiled.overfull


def test_an_authors_macros_last_in_every_format(write, tmp_path, pdflatex, read_pdf):
    source = write(r"$\newcommand{\twice}[1]{#1 + #1} \DeclareMathOperator{\tr}{trace}$ Then $$\tr \twice{71}$$")
    tex, html, pdf = notes(source, tmp_path / "out", "tex,html,pdf").paths
    shown = re.sub("<.*?>", "", html.read_text(encoding="utf-8").partition("<main>")[2])
    for text in (pdflatex(tex.read_text()).text, shown, read_pdf(pdf.read_bytes()).text):
        assert re.search(r"trace\s*71\s*\+\s*71", text)


@pytest.mark.parametrize("suffix", ["html", "pdf"])
def test_maths_that_cannot_be_set_stops_the_build(suffix, write, tmp_path):
    with pytest.raises(InputError, match=rf"coin\.md as {suffix}: cannot typeset \$\\thta\$"):
        notes(write(r"Let $\thta$ be."), tmp_path / "out", ["md", suffix])
    assert not (tmp_path / "out").exists()


def test_pdf_without_its_extra_says_what_to_install(write, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(InputError, match=r"pip install '\.\[pdf\]'"):
        notes(write("Text."), tmp_path / "out", "pdf")


def test_the_command_takes_a_folder_of_templates(write, tmp_path):
    folder = write("<% macro Paragraph(p) %>Ours.<% endmacro %>", "own/markdown.jinja").parent
    CliRunner().invoke(derive, ["notes", str(write("Text.")), "-o", str(tmp_path / "out"), "--templates", str(folder)])
    assert (tmp_path / "out/coin.md").read_text().startswith("Ours.\n")


@pytest.mark.parametrize(("form", "opening"), [("html", b"<!DOCTYPE html>"), ("pdf", b"%PDF-")])
def test_one_model_is_written_as_a_whole_file(form, opening):
    done = CliRunner().invoke(derive, ["solve", "x ~ Bernoulli(theta)", "--show", "likelihood", "--format", form])
    assert done.stdout_bytes.startswith(opening)
