"""``derive concept``, and the number game in a chapter."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import derivations
from derivations.cli import derive
from derivations.teaching.notes.chapter import build_chapter
from render.document import Figure, Heading, Steps

CALENDAR = Path(__file__).parents[2] / "examples" / "calendar-space.toml"


def run(*words):
    return CliRunner().invoke(derive, ["concept", *words])


def chapter(folder, block):
    (path := folder / "game.md").write_text(f"# Game\n\n```derive\n{block}\n```\n", encoding="utf-8")
    return build_chapter(path)


def test_the_json_reply():
    reply = json.loads(run("6,13,20", "--space", str(CALENDAR), "--at", "27", "--format", "json").stdout)
    results = reply["results"]
    assert (reply["version"], results["posterior"][0]["name"], len(results["predictive"])) == (1, "Saturdays", 31)
    assert results["predictive_at"]["value"] == results["predictive"][26]
    assert {step["verdict"] for d in reply["derivations"] for step in d["steps"]} == {"proved", "tested", "given"}


def test_the_rule_weight_is_an_option():
    assert derivations.concept([16, 8], rule_weight=0, show="prior").map == ["interval 8..16"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["2.5"], "data: 2.5 is not a whole number"),
        (["4,x"], "data: 'x' is not a number"),
        (["4", "--rule-weight", "1.5"], "from 0 to 1"),
        (["4", "--space", "absent.toml"], "absent.toml: no such file"),
        (["4", "--show", "postrior"], "did you mean 'posterior'"),
        (["16,23", "--space", "full", "--rule-weight", "1"], "no hypothesis allows these data"),
    ],
)
def test_bad_input_gets_one_message(words, message):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_lecturers_names_stay_text(tmp_path):
    (path := tmp_path / "mine.toml").write_text("[[concept]]\nname = '5% & {x} <b>'\nkind = 'odd'", encoding="utf-8")
    solved = derivations.concept([3], path, show="posterior")
    assert "5% & {x} <b>" in solved.text()
    assert r"5\% \& \{x\}" in solved.tex()


def test_a_block_reads_files_beside_its_chapter(tmp_path):
    (tmp_path / "mine.toml").write_text("[[concept]]\nkind = ['odd', 'primes']", encoding="utf-8")
    (tmp_path / "seen.csv").write_text("x\n3\n7\n", encoding="utf-8")
    blocks = chapter(tmp_path, "concept: seen.csv\nspace: mine.toml\nshow: likelihood\ntheory: no\ntitles: off")
    (steps,) = (block for block in blocks if isinstance(block, Steps))
    assert steps.rows[0].right.whole.text.startswith("(1/25)²")
    assert sum(isinstance(block, Heading) for block in blocks) == 1


def test_a_block_of_figures_alone(tmp_path):
    _, *figures = chapter(tmp_path, "concept: 16, 8\nplot: posterior, predictive, plug_in, convergence")
    assert all(isinstance(figure, Figure) for figure in figures)
    assert len({figure.image("svg") for figure in figures}) == 4


def test_a_slip_in_a_block_is_located(tmp_path):
    with pytest.raises(derivations.InputError, match="line 5: rule weight: 'half' is not a number"):
        chapter(tmp_path, "concept: 16\nrule_weight: half")
