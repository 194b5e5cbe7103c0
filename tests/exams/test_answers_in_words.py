"""Sentences, labels and hedges, marked against whole exams."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from derivations.exams.key import record
from derivations.exams.marking.labels import Asked
from derivations.exams.marking.marker import Marker

HERE = Path(__file__).parent
TEXT = (HERE / "answers_in_words.toml").read_text(encoding="utf-8")
SOURCES = [source.split("\n\n")[0] for source in TEXT.split("[[question]]\n")[1:]]
ANSWERS = [question["answers"] for question in tomllib.loads(TEXT)["question"]]


@pytest.mark.parametrize(("source", "answers"), list(zip(SOURCES, ANSWERS, strict=True)), ids=SOURCES)
def test_only_right_answers_earn_marks(build, marked, tmp_path, source, answers):
    shutil.copy(HERE.parents[1] / "examples/mail.csv", tmp_path)
    built = build(f"{source}\nask = {list(answers)}")
    kinds = {(part, text): kind for part, table in answers.items() for kind, texts in table.items() for text in texts}
    marks = marked(built, list(kinds))
    assert [answer for answer, kind in kinds.items() if marks[answer].is_right != (kind == "right")] == []
    assert [answer for answer, kind in kinds.items() if kind == "doubtful" and not marks[answer].doubt] == []

    # A key of the first release does not say what its unknowns are.
    key = json.loads(built.text("key.json"))
    del key["variants"][0]["questions"][0]["roles"]
    (built.folder / "key.json").write_text(json.dumps(key))
    assert [
        answer for answer, mark in marked(built, list(kinds)).items() if mark.is_right != marks[answer].is_right
    ] == []


def test_a_label_may_name_an_unknown_by_its_place_in_the_family(build, marked):
    built = build('model = "x ~ Exponential(scale=w)"\ndata = [1, 4]\nask = "mle"')
    earns = {"scale = 2.5": True, "rate = 0.4": True, "mean 2.5": True, "rate = 2.5": False, "1/w = 2.5": False}
    assert {
        text: mark.is_right for (_, text), mark in marked(built, [("mle", text) for text in earns]).items()
    } == earns


def test_a_line_may_be_named_in_a_sentence_that_goes_on_to_correct_it():
    mark = Marker(record.Choice(options=list("1234567"), right=["2"]), Asked("error"))
    right = [
        "Line 2, it should be N_1 log theta + N_0 log(1 - theta)",
        "The error is in line 2",
        "2nd line: N0 is missing",
        "(2) the factor N_0 was dropped",
        "Step 2 is wrong: the second term should be multiplied by N_0",
        "line 2 - missing N_0",
        "Line (2) does not follow from line 1",
        "second line",
        "第2行",
        "错在第二行，应为 N_1 log θ + N_0 log(1-θ)",
        "第（2）步有误",
        "2, N_0 log(1-θ)",
        "Line 2. Correct: N1 log θ + N0 log(1-θ)",
    ]
    wrong = [
        "Line 2 or line 3",
        "Line 2 is fine, line 3 is wrong",
        "Line 3, it should be N_1/theta - 2",
        "not line 2",
        "Lines 2 and 3",
        "Line 2 and 4 are wrong",
        "after line 2",
        "Line 2 is correct; the mistake comes later",
        "2-3",
        "line 2/3",
        "Line 12",
        "第2行或第3行",
        "第2行正确",
        "不是第2行",
    ]
    assert [text for text in right + wrong if mark(text).is_right] == right


@pytest.mark.parametrize(
    ("options", "right", "wrong"),
    [
        (["是", "否"], ["是。", "是共轭先验", "yes"], ["不是", "no"]),
        (["正态", "对数正态"], ["正态分布", "高斯分布", "Normal"], ["对数正态分布", "lognormal"]),
        (
            ["3 的幂", "3 的倍数"],
            ["3的幂", "最可能的假设是“3的幂”。", "powers of 3"],
            ["3的倍数", "9的幂", "不是3的幂"],
        ),
    ],
)
def test_the_options_of_a_chinese_paper_may_be_named_in_either_language(options, right, wrong):
    mark = Marker(record.Choice(options=options, right=options[:1]), Asked("map"))
    assert [text for text in right + wrong if mark(text).is_right] == right
