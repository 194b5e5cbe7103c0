"""The view Solve, without a browser."""

import json
import sys
import tomllib
from pathlib import Path

from derivations import solve
from derivations.browser.answering import answer, reply_to

ROOT = Path(__file__).parents[2]


def test_the_downloads_are_those_of_the_command():
    model = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
    reply = reply_to("solve", {"model": model, "data": "1\n0\n1", "set": "a=2, b=3", "show": "example,mle", "at": " "})
    assert reply.texts["tex"] == solve(model, [1, 0, 1], set={"a": 2, "b": 3}, show="mle,example").tex()
    assert [option.value for option in reply.options if option.is_chosen] == ["mle", "example"]


def test_a_mistake_in_the_model_has_its_place():
    (underline,) = reply_to("solve", {"model": "lambda ~ Gamma(a, b)\nx ~ Poison(lambda)"}).underlines
    assert (underline.field, underline.line, underline.column) == ("model", 2, 5)


def test_without_scipy_the_steps_stay_and_the_other_numbers_too(monkeypatch):
    for name in ("scipy", "scipy.special", "scipy.optimize"):
        monkeypatch.setitem(sys.modules, name, None)
    model = "a ~ Exponential(1); x ~ Gamma(a, 1)"
    page = reply_to(
        "solve", {"model": model, "data": "1, 4, 2, 1, 3", "show": "method_of_moments,posterior,map,example"}
    ).texts["md"]
    assert "Bayes' rule" in page and "need the library SciPy" in page and r"\frac{11}{5}" in page


def test_the_examples_cover_each_chapter_that_has_a_model():
    examples = tomllib.loads((ROOT / "web/examples.toml").read_text(encoding="utf-8"))["solve"]
    chapters = (ROOT / "derivations/teaching/course").glob("[0-9]*.md")
    with_models = {int(path.name[:2]) for path in chapters if "\nmodel:" in path.read_text(encoding="utf-8")}
    assert {example["chapter"] for example in examples} == with_models


def test_the_reply_reaches_the_page_as_json():
    fields = {"model": "x ~ Poisson(r)", "show": "mle"}
    sent = json.loads(answer("solve", json.dumps(fields)))
    assert "<math" in sent["html"]
    assert [option["value"] for option in sent["options"] if option["is_chosen"]] == ["mle"]
