import json

import pytest
from msgspec.structs import replace
from sympy import Integer, Rational, oo, sqrt, symbols

from derivations.inference.core.solution import Quantity, Solution
from derivations.phrases import Phrase
from derivations.proof.derivation import Derivation, Display, Step, Table
from derivations.proof.judge import judge
from derivations.teaching.notes.solving import Solved
from derivations.teaching.pages.filling import fill
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from render.document import plain_text

a, b = symbols("a b")
WORDS = Phrase("page.pair", {"first": "this", "last": a})


def step(left, right, continues=False):
    claim = Claim(left, Sign.EQUAL, right)
    return Step(claim, WORDS, judge(claim, Context()), Context(), continues)


def solved(*parts, **results):
    return Solved(Solution(results, (Derivation("mle", Phrase("page.contents"), parts),)))


def quantity(**fields):
    return json.loads(solved(mle=Quantity(**fields)).json())["results"]["mle"]


@pytest.mark.parametrize(
    ("filling", "words"), [((), ""), ((a,), "a"), ((a, b), "a and b"), ((a, "{x}", WORDS), "a, {x} and this and a")]
)
def test_a_tuple_is_a_list_in_words(filling, words):
    assert plain_text(fill(filling)) == words


def test_a_continuing_step_omits_its_left_side_except_in_json():
    page = solved(WORDS, WORDS, Display((step(a * (b + 1), a * b + a), step(a * b + a, a * (b + 1), continues=True))))
    assert "this and $a$ this and $a$\n" in page.md()
    assert "\\\\\n&= " in page.md()
    steps = json.loads(page.json())["derivations"][0]["steps"]
    assert steps[1]["latex"].split(" = ") == steps[0]["latex"].split(" = ")[::-1]
    assert steps[1]["reason"] == "this and a"


def test_arithmetic_too_long_to_run_on_has_a_reason():
    long = sum(symbols("a:p"))
    continued = replace(step(long, long, continues=True), reason=Phrase("example.continued", {}))
    assert "✓ evaluate" in solved(Display((step(long, long), continued))).text()


def test_the_mark_and_the_legend_follow_the_verdict():
    text = solved(Display((step(a + 1, a),))).text()
    assert "✗ this and a" in text
    assert text.endswith("\n✗ wrong\n")


def test_a_result_is_set_off_without_its_reason():
    markdown = solved(Display((step(a, a),), is_result=True)).md()
    assert "\\boxed" in markdown
    assert "this" not in markdown


def test_the_legend_says_what_a_boxed_results_mark_means():
    legend = "✓ proved from stated assumptions. A boxed result is as strong as its weakest row."
    assert legend in solved(Display((step(a, a),), is_result=True)).md()


def test_a_step_in_a_table_shows_its_right_side():
    assert "| half | $a$ |" in solved(Table(("name", "value"), (("half", step(a + b, a)),))).md()


@pytest.mark.parametrize(
    ("exact", "written"),
    [
        (Rational(5, 7), "5/7"),
        ((Rational(1, 2), Integer(0)), ["1/2", "0"]),
        (sqrt(2) / 3, "sqrt(2)/3"),
        (Rational(1, 3**20000), None),
        ((Integer(1), Integer(10**200)), None),
        (oo, None),
    ],
    ids=range(6),
)
def test_exact_values_are_strings_while_they_can_be_read(exact, written):
    assert quantity(exact=exact)["exact"] == written


def test_json_has_no_infinities_and_no_absent_extras():
    assert quantity(value=[1.0, float("nan")]) == {
        "latex": None,
        "closed_form": True,
        "exact": None,
        "value": [1, None],
    }
    assert quantity(log_value=float("-inf"), note=WORDS).items() >= {("log_value", None), ("note", "this and a")}


def test_results_are_attributes():
    page = solved(mle={"theta": Quantity(expr=a)})
    assert page.mle["theta"].expr == a
    with pytest.raises(AttributeError, match="it has mle"):
        _ = page.posterior
