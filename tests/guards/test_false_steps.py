"""A seeded sample of the false steps. `make false-steps` runs ten thousand."""

import numpy as np
import pytest

from tests.guards import false_steps
from tests.guards.false_steps import KINDS, RECIPES, VERIFIED, main, pairs, verdict_on
from tests.guards.formulas import Formula, Step

EACH = 4  # pairs of each recipe
LEAST_SHARE = 0.6  # of the twins, that are verified


@pytest.mark.parametrize("recipe", RECIPES)
def test_no_false_step_is_verified(recipe):
    assert not [pair.false for pair in pairs(EACH, kind=recipe) if verdict_on(pair.false)[0] in VERIFIED]


@pytest.mark.parametrize("kind", KINDS)
def test_a_fair_share_of_twins_is_verified_and_none_is_called_wrong(kind):
    verdicts = [(verdict_on(pair.true)[0], pair.true) for pair in pairs(EACH * len(KINDS[kind].RECIPES), kind=kind)]
    assert not [page for verdict, page in verdicts if verdict == "wrong"]
    assert sum(verdict in VERIFIED for verdict, _ in verdicts) >= LEAST_SHARE * len(verdicts)


def test_the_seed_fixes_the_pages_and_they_differ():
    sample = pairs(260)
    assert sample[:52] == pairs(52) != pairs(52, seed=1)
    assert len({pair.false.split("\n\n")[1] for pair in sample}) == len(sample)
    assert not {pair.false for pair in sample} & {pair.true for pair in sample}


def test_a_formula_has_the_value_of_what_it_writes():
    a, b = Formula("A", np.array([[0, 1], [0, 0]])), Formula("B", np.array([[0, 0], [1, 0]]))
    assert not Step("", a * b, b * a).holds()
    assert Step("", (a + b) ** 2, a * b + b * a).holds()
    x = Formula("x", -3.0)
    side = 2 * (x - (x + 1)) ** 3 / abs(x)
    assert (side.tex, side.value) == (r"\frac{2 (x - (x + 1))^3}{\left|x\right|}", -2 / 3)


@pytest.mark.parametrize(("verdict", "status"), [("proved", 1), ("tested", 1), ("wrong", 0), ("unchecked", 0)])
def test_the_run_fails_if_a_false_step_is_verified(monkeypatch, capsys, verdict, status):
    monkeypatch.setattr(false_steps, "verdict_on", lambda page: (verdict, ""))
    assert main(["--count", "3", "--kind", "signs", "--jobs", "1"]) == status
    assert capsys.readouterr().out.count("FALSE STEP") == 3 * status
