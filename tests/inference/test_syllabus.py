"""What becomes of a step that the engine gets wrong."""

import pytest

from derivations import notes, solve
from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.families import integrals

MODEL = "r ~ Gamma(2, 1); x ~ Poisson(r)"


@pytest.fixture
def wrong_integrals(monkeypatch):
    normaliser = integrals.normaliser
    monkeypatch.setattr(integrals, "normaliser", lambda *arguments: 2 * normaliser(*arguments))


@pytest.fixture
def wrong_arithmetic(monkeypatch):
    number = Calculator.number
    monkeypatch.setattr(Calculator, "number", lambda self, expr: number(self, expr) + 1)


@pytest.mark.parametrize("fault", ["wrong_integrals", "wrong_arithmetic"])
def test_a_wrong_step_stops_the_notes(request, fault, tmp_path):
    request.getfixturevalue(fault)
    chapter = tmp_path / "counts.md"
    chapter.write_text(f"```derive\nmodel: {MODEL}\ndata: 1, 4\nshow: posterior_mean, example\n```", encoding="utf-8")
    with pytest.raises(OutOfReachError, match="is wrong"):
        notes(chapter, tmp_path / "out", "md")
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.usefixtures("wrong_integrals")
def test_a_solution_withholds_a_wrong_step_and_gives_the_rest():
    solved = solve(MODEL, [1, 4], show="posterior_mean, evidence")
    assert solved.posterior_mean["r"].value is None
    assert not list(solved.derivations[0].steps)
    assert "could not be derived" in solved.text()
    assert solved.evidence.value == pytest.approx(30 / 3**7)
