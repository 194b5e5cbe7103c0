from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest

from derivations import exam

COIN = """title = "A < B"
[[question]]
model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
text = "A <b>bent</b> coin."
set = { b = 2 }
vary = { a = [2, 3] }
data = [1, 0, 1, 1, 1, 0, 1]
points = 6
"""


def quizzes(tmp_path, text):
    (tmp_path / "exam.toml").write_text(text)
    exam(tmp_path / "exam.toml", variants=2, output=tmp_path / "out", formats="qti")
    with ZipFile(tmp_path / "out" / "qti.zip") as archive:
        files = {name: fromstring(archive.read(name)) for name in archive.namelist()}
    listed = [files[file.get("href")] for file in files["imsmanifest.xml"].findall(".//{*}file")]
    return [root[0] for root in listed if root.tag.endswith("questestinterop")]


def field(item, label):
    return next(each[1].text for each in item.findall(".//{*}qtimetadatafield") if each[0].text == label)


def number(item, tag):
    return float(item.findtext(f".//{{*}}{tag}"))


def test_a_question_with_several_answers_makes_a_quiz_of_each_variant(tmp_path):
    first, second = quizzes(tmp_path, COIN + 'ask = ["mle", "posterior", "map_formula"]')
    assert (first.get("title"), second.get("title")) == ("A < B, variant 01", "A < B, variant 02")
    items = first.findall(".//{*}item")
    assert [field(item, "question_type") for item in items] == [*["numerical_question"] * 3, "essay_question"]
    assert [float(field(item, "points_possible")) for item in items] == [2, 1, 1, 2]
    bounds = number(items[0], "vargte"), number(items[0], "varlte")
    assert bounds == pytest.approx((5 / 7 * 0.995, 5 / 7 * 1.005), rel=1e-14)
    assert all("&lt;b&gt;bent" in item.findtext(".//{*}mattext") for item in items)


def test_questions_with_one_answer_are_drawn_from_groups(tmp_path):
    (quiz,) = quizzes(tmp_path, COIN + 'ask = ["posterior_mean"]\n[[question]]\ntext = "Why?"')
    numbers, essays = quiz.findall("{*}section/{*}section")
    assert sorted(number(item, "varequal") for item in numbers.findall("{*}item")) == pytest.approx([7 / 11, 8 / 12])
    assert (number(numbers, "selection_number"), number(numbers, "points_per_item")) == (1, 6)
    assert field(essays.find("{*}item"), "question_type") == "essay_question"


def test_a_small_number_is_asked_for_times_a_power_of_ten(tmp_path):
    (quiz,) = quizzes(tmp_path, COIN + 'ask = ["evidence"]')
    for item in quiz.findall(".//{*}item"):
        assert 1 <= number(item, "varequal") < 10 and "Multiply your answer" in item.findtext(".//{*}mattext")


def test_a_choice_scores_the_right_option(tmp_path):
    text = '[[question]]\nconcept = "small"\ndata = [16, 8, 2, 64]\nask = ["map"]\n' + COIN.partition("\n")[2]
    (quiz,) = quizzes(tmp_path, text + 'ask = ["posterior_mean"]')
    item = quiz.find(".//{*}item")
    options = {each.get("ident"): each.findtext(".//{*}mattext") for each in item.findall(".//{*}response_label")}
    assert options[item.findtext(".//{*}varequal")].lower() == "powers of 2"
