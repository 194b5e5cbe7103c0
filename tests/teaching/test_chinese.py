"""Pages in Chinese."""

import re
from pathlib import Path

import pytest

import derivations
from derivations.phrases import words
from derivations.phrases.language import speaking

EXAMPLE = Path(__file__).parents[2] / "examples/zh/number-game.md"


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        (words("exam_ask.number", what=words("exam_result.mle", theta="θ")), "求 θ 的最大似然估计。"),
        (words("exam_ask.number", what=words("exam_result.posterior")), "求后验分布的参数。"),
        (words("model.unknowns", unknowns=("a", "b", "c")), "我们要推断 a、b 和 c。"),
        (words("model.unknowns", unknowns=("均值", "方差")), "我们要推断均值和方差。"),
    ],
)
def test_a_space_stands_only_between_a_character_and_latin(phrase, text):
    with speaking("zh"):
        assert str(phrase) == text


def test_a_block_may_name_concepts_in_either_language(tmp_path):
    chapter = tmp_path / "game.md"
    chapter.write_text("```derive\nconcept: 81, 9\ncompare: powers of 3; 奇数\nshow: odds\n```\n", encoding="utf-8")
    derivations.notes(chapter, output=tmp_path / "out", formats="md", lang="zh")
    assert re.search("“3 的幂”.*“奇数”", (tmp_path / "out/game.md").read_text(encoding="utf-8"))


def test_the_example_has_no_english_and_reads_back(tmp_path):
    derivations.notes(EXAMPLE, output=tmp_path, formats="md")
    page = tmp_path / EXAMPLE.name
    text = re.sub(r"<!--.*|\(figures/.*", "", page.read_text(encoding="utf-8"))
    prose = [re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$", "", text), *re.findall(r"\\text\{(.*?)\}", text)]
    assert re.findall("[a-z]{3,}", "".join(prose)) == []
    counts = derivations.check(page).counts
    assert counts["wrong"] == 0 < counts["proved"]
    assert counts["unchecked"] < counts.total() / 20
