import re
from pathlib import Path

import pytest
from sympy import Rational, S

import derivations
from derivations.errors import InputError
from derivations.exams.key.record import read_key
from derivations.exams.questions.hand_sized import coarser
from derivations.exams.questions.places import filled, places_of
from derivations.exams.questions.question import Question
from derivations.terms.domain import Domain

COIN = 'model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"\nset = { a = 2, b = 3 }\ndata = [1, 0, 1]\n'
PART = "[[question.part]]\n"
SETTINGS = {"a": 3, "m": -2, "p": "1/3", "alpha": [1, 0.5], "truth": {"theta": 0.7}}
PLACES = places_of(Question((), (), SETTINGS, [1, 2.5, 4]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{N}} tosses: {{ data }}.", "3 tosses: 1, 2.5 and 4."),
        ("a mean of {{m}}", r"a mean of \(-2\)"),
        (r"$\mathrm{Beta}({{a}}, {{m}})$", r"$\mathrm{Beta}(3, -2)$"),
        ("$x - {{m}}$", r"$x - \left(-2\right)$"),
        ("${{m}}^2$", r"${\left(-2\right)}^2$"),
        ("$2{{a}}$", r"$2\left(3\right)$"),
        (r"$\frac{{{a}}}{2} x^{{ N }}$", r"$\frac{3}{2} x^{3}$"),
        (r"$\theta \le {{a}}$", r"$\theta \le {3}$"),
    ],
)
def test_a_place_takes_its_number(text, expected):
    assert filled(text, PLACES) == expected


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{{a}}{b}$",
        r"$\frac {{a}}{{m}}$",
        "$x^{{2}} x_{{a}}$",
        "${{x}_{n}} + {{y}}$",
        "`{{a}}`",
        "{{ 7*7 }}",
        "Dear {{student}}",
    ],
)
def test_other_double_braces_stay(text):
    assert filled(text, PLACES) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{alpah}}", "did you mean {{alpha}}?"),
        ("$x = {{dta}}$", "did you mean {{data}}?"),
        ("$B({{a}}, {{c}})$", "nothing fills {{c}}"),
        ("{{a}} {{truth}}", "nothing fills {{truth}}"),
    ],
)
def test_a_misspelt_place_is_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        filled(text, PLACES)


def test_parts_have_their_own_wording_and_points(build):
    built = build(
        f"{COIN}points = 7\n{PART}text = 'Why {{{{a}}}}?'\nanswer = 'Since {{{{b}}}}.'\npoints = 1\n"
        f"{PART}ask = 'map_formula'\ntext = 'Find the peak.'\n{PART}ask = 'mle'\npoints = 4\n"
    )
    parts = [(part["name"], part["points"], part["answer"]["kind"]) for part in built.questions[0]["parts"]]
    assert parts == [("a", 1, "by_hand"), ("map_formula", 2, "formulas"), ("mle", 4, "numbers")]
    sheet = built.text("worksheets/01.md")
    assert "(a) Why 2? (1 point)" in sheet
    assert re.search(r"\(b\) Find the peak\. You may write .* Assume that .* \(2 points\)", sheet)
    assert "Since" not in sheet
    assert "Since 3." in built.text("keys/01.md")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (f"{COIN}points = 3\n{PART}ask = 'mle'\npoints = 2", "the question has 3, but those of its parts add up to 2"),
        (f"{COIN}points = 2\n{PART}ask = 'mle'\npoints = 2\n{PART}ask = 'map'", "leaves none for the others"),
        (f"{COIN}{PART}ask = 'mle'\n{PART}ask = 'mle'", "two parts ask for 'mle'"),
        (f"{COIN}{PART}ask = 'mle'\nsize = 3", "part 1: .*above the question's first"),
        (f"{COIN}{PART}ask = 'mle'\ntext = '- one'", "put a list, a table or a heading in the question's text"),
        (f"{COIN}vary = {{ at = [0, 1] }}\n{PART}ask = 'predictive'\ntext = 'Next?'", "the wording needs {{at}}"),
        (f"{COIN}ask = 'mle'\nhide_model = true", "needs a 'text' that describes it"),
        (f"{COIN}ask = 'mle'\nmax_denominator = 2", "the answer to 'mle' has a denominator above 2"),
        ("text = 'Why?'\nask = 'mle'", "model"),
    ],
)
def test_a_paper_that_cannot_be_set_is_refused(build, source, message):
    with pytest.raises(InputError, match=message):
        build(source)


def test_a_hidden_model_is_only_in_the_key_and_no_number_is_lost(build, marked):
    built = build(COIN + "text = 'A coin, with {{a}}.'\nhide_model = true\nask = 'posterior'")
    sheet = built.text("worksheets/01.md")
    assert not re.search("Bernoulli|Beta|in the order|a = 2", sheet)
    assert "Let $b = 3$. The $N = 3$ observations are $1$, $0$ and $1$." in sheet
    assert all(words in built.text("keys/01.md") for words in ("Bernoulli", "$a = 2$"))
    assert marked(built, [("posterior", "Beta(4, 4)")])["posterior", "Beta(4, 4)"].is_right


def test_a_long_fraction_is_printed_as_a_decimal_and_recorded_exactly(build):
    built = build(
        'model = "lambda ~ Gamma(a, b); x ~ Poisson(lambda)"\nset = { a = 6, b = 2 }\ndata = [3, 4, 2, 5, 3, 4]\n'
        'at = 2\nask = "predictive"'
    )
    assert Rational(built.questions[0]["parts"][0]["answer"]["entries"][0]["exact"]) == Rational(378 * 8**27, 9**29)
    for page in built.folder.rglob("*.md"):
        assert not re.search(r"\{[0-9]{8,}\}", page.read_text(encoding="utf-8"))
    assert r"\approx 0.1940" in built.text("keys/01.md")


def test_data_are_never_rounded_on_to_an_end():
    values = (Rational(1, 100), Rational(26, 100), Rational(97, 100))
    assert coarser(values, 1, Domain(S.Zero, S.One)) == (Rational(1, 10), Rational(3, 10), Rational(9, 10))


def test_the_midterm_has_numbers_to_work_by_hand_and_a_question_for_a_person(tmp_path):
    derivations.exam(Path(__file__).parents[2] / "examples" / "midterm.toml", 2, output=tmp_path, formats="md")
    for variant in read_key((tmp_path / "key.json").read_text(encoding="utf-8")).variants:
        *_, buses, essay = variant.questions
        assert all(isinstance(gap, int) and gap > 0 for gap in buses.data)
        assert Rational(len(buses.data), sum(buses.data)).q <= 12
        assert [(part.name, part.answer.kind) for part in essay.parts] == [("text", "by_hand")]
