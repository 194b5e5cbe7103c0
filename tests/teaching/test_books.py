"""Footnotes, images and books."""

import re
import shutil
import subprocess
from importlib.util import find_spec
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest
from PIL import Image

from derivations import exam, notes
from derivations.errors import InputError

needs_extra = pytest.mark.skipif(not (find_spec("typst") and find_spec("pypandoc")), reason="needs the pdf extra")

COIN = r"""# The coin

$\newcommand{\T}{\theta}$Twice[^a] over[^a], in line^[Like this.], not [^a-z] or x^[2].
See [](dice.md#the-prior), [the dice](dice.md)
and [nothing](dice.md#the-prio), $\eqref{only}$, $\eqref{lost}$.

$$ \T \label{same} $$

![A $\T$](<my urn.jpg>)

```derive
model: x ~ Bernoulli(p)
show: mle
```

[^a]: On $\T_1$.

    $$ y $$
[^b]: Unused.
"""
DICE = r"""# 7. The dice

$\newcommand{\T}{\tau}$Once[^a], by $\eqref{same}$.

## The prior

$$ \T \label{same} $$

$$ z \label{only} $$

![Faces](<my urn.jpg>)

[^a]: Another.
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="9" height="9"/></svg>'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "coin.md").write_text(COIN)
    (tmp_path / "dice.md").write_text(DICE)
    Image.new("RGB", (3000, 1000), "red").save("my urn.jpg")
    return tmp_path


def test_a_book_numbers_by_chapter_and_keeps_each_chapters_names_apart(folder):
    built = notes(["coin.md", "dice.md"], formats="md", book="My book")
    page = (folder / "output/my-book.md").read_text()
    assert "Twice[^1] over[^1], in line[^2], not &#91;^a-z&#93; or x^&#91;2&#93;." in page
    assert re.findall(r"(?m)^\[\^(\d)\]: (\w+)", page) == [("1", "On"), ("2", "Like"), ("3", "Another")]
    assert re.findall(r"(\S+) +\\tag\{(.*?)\}", page) == [
        (r"\theta", "1.2"), (r"\end{aligned}}", "1.3"), ("y", "1.1"), (r"\tau", "2.1"), ("z", "2.2"),
    ]  # fmt: skip
    assert re.findall(r"\\text\{(\(\d.*?\)|\?\?)\}", page) == ["(2.2)", "??", "(2.1)"]
    assert re.findall(r"\*\*Figure (\S+)\*\*", page) == ["1.1.", "2.1."]
    anchor = re.search(r"See \[2\.1\]\(#(\w+)\)", page)[1]
    assert re.search(rf'## <a id="{anchor}"></a>2\.1\s+The prior', page)
    assert re.search(r"</a>2\s+The dice", page)
    assert sorted(notice.split(": ")[0] for notice in built.notices) == [f"coin.md:{n}" for n in (19, 3, 5, 5)]
    assert any("did you mean #the-prior?" in notice for notice in built.notices)


def test_a_book_needs_a_title_and_spares_its_chapters(folder):
    with pytest.raises(InputError, match="title"):
        notes("dice.md", book=" ")
    with pytest.raises(InputError, match=r"dice\.md"):
        notes("dice.md", ".", book="Dice")


@needs_extra
def test_every_format_has_the_notes_and_the_images(folder):
    notes(["coin.md", "dice.md"], ".", "tex,html,pdf,docx", book="B")
    html = (folder / "b.html").read_text()
    ids = re.findall(r' id="(.*?)"', html)
    assert set(re.findall(r'href="#(.*?)"', html)) <= set(ids)
    assert len(ids) == len(set(ids))
    assert html.count("data:image/jpeg") == 2
    assert b"/DCTDecode" in (folder / "b.pdf").read_bytes()
    with ZipFile("b.docx") as word:
        parts = {name: fromstring(word.read(name)) for name in word.namelist() if name.endswith((".xml", ".rels"))}
        assert re.findall(r'footnoteReference w:id="(\d)"', word.read("word/document.xml").decode()) == list("123")
    assert "Another." in "".join(parts["word/footnotes.xml"].itertext())
    if shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-interaction=nonstopmode", "b.tex"], check=True, capture_output=True)


def test_separate_pages_lead_to_each_others_headings(folder):
    (folder / "a.md").write_text("[](dice.md#the-prior)")
    notes(["a.md", "dice.md"], formats="html")
    anchor = re.search(r'<a href="dice.html#(\w+)">The prior</a>', (folder / "output/a.html").read_text())[1]
    assert f'id="{anchor}"' in (folder / "output/dice.html").read_text()


def test_images_come_only_from_the_chapters_folder_and_are_left_alone(folder):
    (own := folder / "own/figures").mkdir(parents=True)
    Image.new("RGB", (8, 8)).save(own / "a.png")
    before = (own / "a.png").read_bytes()
    (own / "bad.png").write_bytes(before[:40])
    (own / "link.jpg").symlink_to(folder / "my urn.jpg")
    targets = ["figures/a.png", "figures/bad.png", "figures/link.jpg", "../my%20urn.jpg", "no.png", "https://a.test/a"]
    (folder / "own/c.md").write_text("\n".join(f"![x]({target})" for target in targets))
    for _ in range(2):
        built = notes("own/c.md", "own", "tex")
    page = (folder / "own/c.tex").read_text()
    assert (page.count(r"keepaspectratio]{figures/a-"), page.count(r"\href")) == (1, 5)
    assert [re.search(r":(\d).*(damaged|outside|no such)", notice).groups() for notice in built.notices] == [
        ("2", "damaged"), ("3", "outside"), ("4", "outside"), ("5", "no such"),
    ]  # fmt: skip
    assert (own / "a.png").read_bytes() == before


def test_a_photograph_is_turned_upright(folder):
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (30, 10)).save("my urn.jpg", exif=exif)
    for _ in range(2):
        built = notes("dice.md", formats="tex")
    with Image.open(built.paths[-1]) as copy:
        assert copy.size == (10, 30)


def test_a_drawing_that_cannot_be_converted_is_a_link_where_it_cannot_be_shown(folder, monkeypatch):
    monkeypatch.setattr("render.images.find_spec", lambda name: None)
    (folder / "d.svg").write_text(SVG)
    (folder / "c.md").write_text("![A square](d.svg)")
    (notice,) = notes("c.md").notices
    assert "SVG cannot be shown in tex" in notice
    assert r"\href{d.svg}" in (folder / "output/c.tex").read_text()
    assert "](figures/d-" in (folder / "output/c.md").read_text()


def test_an_exams_stories_have_notes_and_images(folder):
    question = '[[question]]\nmodel = "x ~ Bernoulli(p)"\ndata = [1, 0, {}]\nask = ["mle"]\ntext = """{}"""\n'
    stories = ["One[^1]\n\n![](<my urn.jpg>)\n\n[^1]: First.", "Two[^1] ![](no.png)\n\n[^1]: Second."]
    (folder / "e.toml").write_text('title = "Quiz"\n' + "".join(map(question.format, (0, 1), stories)))
    (notice,) = exam("e.toml", formats="md,moodle").notices
    sheet = (folder / "output/worksheets/01.md").read_text()
    assert "[^1]: First.\n\n[^2]: Second." in sheet
    assert (folder / "output/worksheets" / re.search(r"\((figures/.*?)\)", sheet)[1]).is_file()
    assert notice.startswith("e.toml:15: the image no.png")
    assert "(First.)" in (folder / "output/moodle.xml").read_text()
