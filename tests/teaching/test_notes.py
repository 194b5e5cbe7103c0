import re

import pytest

from derivations import InputError, notes
from derivations.teaching import chapter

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


def test_blocks_share_one_working_and_take_their_heading_level(write, tmp_path, monkeypatch):
    calls, work_out = [], chapter.work_out
    monkeypatch.setattr(chapter, "work_out", lambda *arguments: calls.append(arguments) or work_out(*arguments))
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
    assert page.read_text() == "Old.\n"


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
