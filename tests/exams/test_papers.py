import json
import re
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import derivations
from derivations import InputError
from derivations.exams.questions.marks import shares

EXAMPLES = Path(__file__).parents[2] / "examples"
QUIZ = """
title = "Quiz 3/4: 100% of <b>a_1</b> & {{ 7*7 }}"

[[question]]
model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
text = 'Is $\\theta < 1$? ]]> {1:SHORTANSWER:=yes} <script>'
vary = { a = [4, 6], b = [3, 9] }
size = [11, 14]
ask = ["posterior_mean", "posterior", "conjugate"]
points = 4

[[question]]
model = "x ~ Exponential(rate=r)"
truth = { r = 0.5 }
size = 4
ask = "mle"
tolerance = "2%"
points = 2.5

[[question]]
model = "x ~ Poisson(r)"
ask = "mle"
"""


def test_a_worksheet_has_the_givens_and_room_but_no_answer(build):
    built = build(QUIZ, 2, "md,tex,html")
    coin = built.variants[1]["questions"][0]
    mean = coin["results"]["posterior_mean"]["theta"]
    fraction, decimal = r"\frac{%s}{%s}" % tuple(mean["exact"].split("/")), f"{mean['value']:.4f}"  # noqa: UP031
    assert fraction in built.text("keys/02.md") and decimal in built.text("keys/02.html")
    for suffix in ("md", "tex", "html"):
        sheet = built.text(f"worksheets/02.{suffix}")
        assert all(words in sheet for words in ("Name:", "Variant 02", "7.5 points", "Question 2 (2.5 points)"))
        assert not any(trace in sheet for trace in (fraction, decimal, "Answer:", "<script>"))
    sheet = built.text("worksheets/02.md")
    assert re.findall(r"\$([01])\$", sheet.split("observations are")[1].split("\n")[0]) == list(map(str, coin["data"]))
    assert sheet.count("&nbsp;") >= 15 and "7\\*7" in sheet


def test_the_checker_confirms_a_key_and_its_marks_add_up(build):
    built = build(QUIZ)
    for folder, least in (("keys", 2), ("solutions", 20)):
        (file,) = json.loads(derivations.check(built.folder / folder).json())["files"]
        verdicts = [step["verdict"] for step in file["steps"]]
        assert "wrong" not in verdicts and verdicts.count("proved") > least
    questions = built.text("keys/01.md").replace("&#91;", "[").replace("&#93;", "]").split("## Question")[1:]
    totals = [sum(map(Fraction, re.findall(r"\[([\d./]+)\]", question))) for question in questions]
    assert totals == [4, Fraction(5, 2), 1]


@pytest.mark.parametrize(("at", "shown"), [("", {"1"}), ("at = 1", {"1"}), ("at = 0", {"0", "1"})])
def test_a_key_works_out_no_outcome_beyond_the_one_asked(build, at, shown):
    model = "theta ~ Beta(2, 3); x ~ Bernoulli(theta)"
    key = build(f'model = "{model}"\ndata = [1, 1]\nask = ["predictive"]\n{at}').text("solutions/01.md")
    assert set(re.findall(r"\\tilde\{x\} = (\d)", key)) == shown


def test_a_value_of_the_unknown_is_no_outcome(build):
    model = "theta ~ Discrete({1: 0.5, 2: 0.5}); x ~ Poisson(theta)"
    key = build(f'model = "{model}"\ndata = [1, 3]\nask = ["predictive"]\nat = 1').text("solutions/01.md")
    assert key.count(r"p(\theta = 2 \mid \mathcal{D}) &=") == 2


@settings(derandomize=True, max_examples=100)
@given(st.fractions(Fraction(1, 4), 30, max_denominator=12), st.integers(1, 40))
def test_every_step_has_a_mark_and_they_add_up(points, steps):
    marks = shares(points, steps)
    assert len(marks) == steps and sum(marks) == points and min(marks) > 0


def test_the_marker_has_a_row_for_each_variant(build):
    built = build(QUIZ, 3)
    rows = [line for line in built.text("answers.md").splitlines() if re.match(r"\| 0\d", line)]
    for row, variant in zip(rows, built.variants, strict=True):
        assert f"{variant['questions'][0]['results']['posterior_mean']['theta']['value']:.4f}" in row


def test_moodle_has_a_category_for_each_question_with_its_variants(build):
    built = build(QUIZ, 2, "moodle")
    questions = list(ElementTree.parse(built.folder / "moodle.xml").iter("question"))
    kinds = ["category", "cloze", "cloze", "category", "numerical", "numerical", "category", "essay", "essay"]
    assert [question.get("type") for question in questions] == kinds
    assert questions[0].findtext("category/text").startswith("$course$/top/Quiz 3//4: ")

    coin, waits, _ = (question["results"] for question in built.variants[0]["questions"])
    text, mean = questions[1].findtext("questiontext/text"), coin["posterior_mean"]["theta"]["value"]
    gaps = re.findall(r"\{(\d+):([A-Z]+):(.*?)\}", text)
    assert [gap[:2] for gap in gaps] == [
        ("1", "NUMERICAL"),
        ("1", "NUMERICAL"),
        ("1", "NUMERICAL"),
        ("1", "MULTICHOICE"),
    ]
    assert list(map(float, gaps[0][2][1:].split(":"))) == pytest.approx([mean, mean / 200])
    assert r"\(\theta &lt; 1\)" in text and "<script>" not in text and "$" not in text
    assert "Answer:" in questions[1].findtext("generalfeedback/text")

    rate = waits["mle"]["r"]["value"]
    assert [float(questions[4].findtext(f"answer/{tag}")) for tag in ("text", "tolerance")] == pytest.approx(
        [rate, rate / 50]
    )
    assert questions[4].findtext("defaultgrade") == "2.5"


def moodle_question(built):
    return list(ElementTree.parse(built.folder / "moodle.xml").iter("question"))[1]


@pytest.mark.parametrize(
    ("source", "typed", "power"),
    [
        ('model = "x ~ Poisson(r)"\ndata = [287]\nask = "mle"', "286 286.0 286.4 286.6 287 287.4 288 288.4", 0),
        ('model = "x ~ Poisson(r)"\ndata = [286, 287]\nask = "mle"', "285 286 286.5 287.9 288", 0),
        ('model = "x ~ Normal(m, 1)"\ndata = [-1, 1]\nask = "mle"', "0 0.0 0.0000000001", 0),
        (
            'model = "p ~ Beta(1, 1); x ~ Bernoulli(p)"\ncounts = "1:35,0:35"\nask = "evidence"',
            "0 1e-22 1.25e-22 1.255e-22 1.27e-22",
            22,
        ),
    ],
)
def test_moodle_accepts_what_grade_accepts(build, tmp_path, source, typed, power):
    built = build(source, formats="moodle")
    question, column = moodle_question(built), built.questions[0]["parts"][0]["name"]
    assert (f"10^{{{power}}}" in question.findtext("questiontext/text")) == bool(power)
    key, tolerance = (float(question.findtext(f"answer/{tag}")) for tag in ("text", "tolerance"))
    in_moodle = [abs(float(text) * 10**power - key) <= tolerance + 1e-14 for text in typed.split()]
    rows = "".join(f"{text},01,{text}\n" for text in typed.split())
    (sheet := tmp_path / "answers.csv").write_text(f"student,variant,1.{column}\n{rows}")
    assert list(map(bool, derivations.grade(built.folder / "key.json", sheet).totals.values())) == in_moodle
    assert set(in_moodle) == {True, False}


@pytest.mark.parametrize(("points", "weights"), [(6, [3, 1, 2]), (4, [2, 1, 1]), (3, [1, 1, 1]), (2.5, [2, 1, 1])])
def test_the_weights_of_a_cloze_question_add_up_to_its_points_or_its_name_says_so(build, points, weights):
    model = 'model = "p ~ Beta(2, 3); x ~ Bernoulli(p)"\ndata = [1, 0]\nask = ["mle", "posterior"]'
    question = moodle_question(build(f"{model}\npoints = {points}", formats="moodle"))
    assert list(map(int, re.findall(r"\{(\d+):NUMERICAL", question.findtext("questiontext/text")))) == weights
    assert ("maximum mark to 2.5" in question.findtext("name/text")) == (sum(weights) != points)


@pytest.mark.parametrize(("tolerance", "digits"), [("0.5%", 3), ("0.1%", 4), ("5%", 2)])
def test_a_worksheet_says_how_many_digits_are_enough(build, tolerance, digits):
    sheet = build(f'model = "x ~ Poisson(r)"\ndata = [1]\nask = "mle"\ntolerance = "{tolerance}"').text(
        "worksheets/01.md"
    )
    assert f"within {tolerance} of it: {digits} significant digits are enough" in sheet


def test_the_printer_gets_every_worksheet_on_pages_of_its_own(build, read_pdf):
    built = build(QUIZ, 2, "pdf")
    run = read_pdf((built.folder / "worksheets.pdf").read_bytes())
    alone = [read_pdf((built.folder / f"worksheets/0{n}.pdf").read_bytes()) for n in (1, 2)]
    first, second = ([page.split() for page in sheet.pages] for sheet in alone)
    assert [page.split() for page in run.pages] == [*first, *[[]] * (len(first) % 2), *second]
    for number, page in enumerate(alone[1].pages, 1):
        assert re.match(rf"\s*Name: _+ +Variant 02, page {number} of {len(second)}\n", page)
    assert "100% of <b>a_1</b> & {{ 7*7 }}" in " ".join(run.text.split())
    assert not read_pdf((built.folder / "keys/01.pdf").read_bytes()).in_the_margin


def test_the_examples_build_and_their_latex_compiles(tmp_path, pdflatex):
    for name in ("quiz", "exam"):
        derivations.exam(EXAMPLES / f"{name}.toml", 1, output=tmp_path / name, formats="tex,moodle")
    for page in ("worksheets/01", "keys/01", "answers"):
        compiled = pdflatex((tmp_path / f"exam/{page}.tex").read_text(encoding="utf-8"))
        assert "final exam" in compiled.text and not compiled.overfull


SMALL = 'model = "x ~ Poisson(r)"\ntruth = { r = 4 }\nsize = 5\nask = "mle"\n'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_key_with_other_answers_is_replaced_only_by_force(build, tmp_path):
    folder = tmp_path / "exam"
    build(SMALL, 2, output=folder)
    first = build(SMALL, 3, "md,tex", output=folder).variants
    before = contents(folder)
    for source, variants, seed, message in [
        (SMALL, 3, 1, "other answers or points, from variant 01 on; choose another folder, or replace it with --force"),
        (SMALL, 2, 0, "is the record of 3 variants, and this run has only 2"),
        (SMALL + "points = 2", 3, 0, "other answers or points"),
        (SMALL + "points = 0", 3, 0, "points: 0 is not a number above 0"),
    ]:
        with pytest.raises(InputError, match=message):
            build(source, variants, output=folder, seed=seed)
        assert contents(folder) == before
    forced = build(SMALL, 3, output=folder, seed=1, force=True)
    assert forced.variants != first
    assert not list(folder.rglob("*.tex"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_gives_the_same_exam(build, tmp_path, encoding):
    source = f'title = "확률"\n[[question]]\n{SMALL}'
    (path := tmp_path / "saved.toml").write_text(source, encoding=encoding, newline="\r\n")
    derivations.exam(path, output=tmp_path / "saved", formats="md")
    assert (tmp_path / "saved/keys/01.md").read_text(encoding="utf-8") == build(source).text("keys/01.md")
