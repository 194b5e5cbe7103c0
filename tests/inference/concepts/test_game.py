"""The number game against a plain enumeration and against results worked by hand."""

import math
from fractions import Fraction

import pytest
from msgspec.structs import replace
from sympy import Rational

from derivations.errors import InputError
from derivations.inference.concepts.belief import Belief
from derivations.inference.concepts.game import TOPICS, play
from derivations.inference.concepts.space_file import read_space
from derivations.inference.core.board import UnverifiedStepError
from derivations.notation import text

SMALL, FULL = read_space("small"), read_space("full")
POWERS = [16, 8, 2, 64]


def results(data, space, **options):
    return play(data, space, topics=(), **options).results


def rows(solution):
    steps = (step.claim for derivation in solution.derivations for step in derivation.steps)
    return [f"{claim.sign} {text(claim.right)}" for claim in steps]


def test_the_built_in_priors_add_up_to_one():
    assert (len(SMALL.hypotheses), len(FULL.hypotheses)) == (32, 34 + 5050)
    assert sum(h.prior for h in SMALL.hypotheses) == 1
    assert math.fsum(h.prior for h in FULL.hypotheses) == pytest.approx(1, rel=1e-14)


def test_the_posterior_is_exact():
    joint = {
        "powers of 2": Fraction(1, 10 * 6**4),
        "powers of 2 except 32": Fraction(1, 1000 * 5**4),
        "powers of 2 plus 37": Fraction(1, 1000 * 7**4),
        "even": Fraction(1, 2 * 50**4),
        "all numbers": Fraction(1, 10 * 100**4),
    }
    found = results(POWERS, SMALL, at=32)
    total = sum(joint.values())
    assert [(h["name"], Fraction(h["exact"])) for h in found["posterior"]] == [(n, p / total) for n, p in joint.items()]
    assert found["predictive_at"].exact == 1 - joint["powers of 2 except 32"] / total
    assert (found["map"], found["mle"]) == (["powers of 2"], ["powers of 2 except 32"])


@pytest.mark.parametrize(("data", "share"), [([20, 30], "2/3"), ([20, 30], "1/10"), ([7], "0"), ([99, 100, 99], "1/2")])
def test_a_mixture_agrees_with_enumeration(data, share):
    weight = float(Fraction(share))
    spans = [range(a, b + 1) for a in range(1, 101) for b in range(a, 101)]
    total = sum(len(s) * math.exp(-len(s) / 10) for s in spans)
    priors = [(rule.members, weight / 34) for rule in FULL.rules]
    priors += [(s, (1 - weight) * len(s) * math.exp(-len(s) / 10) / total) for s in spans]
    joint = [(s, p / len(s) ** len(data)) for s, p in priors if all(x in s for x in data)]
    evidence = sum(p for _, p in joint)

    found = results(data, replace(FULL, rule_weight=Rational(share)))
    assert found["evidence"].value == pytest.approx(evidence)
    assert found["predictive"] == pytest.approx([sum(p for s, p in joint if x in s) / evidence for x in range(1, 101)])
    assert found["rules"].value == pytest.approx(sum(p for s, p in joint if isinstance(s, frozenset)) / evidence)


def test_the_weight_decides_between_a_round_number_and_a_near_one():
    usual, other = (results([20, 30], replace(FULL, rule_weight=Rational(w)))["predictive"] for w in ("2/3", "1/10"))
    assert usual[70 - 1] > usual[25 - 1]
    assert other[70 - 1] < other[25 - 1]


def test_the_size_principle():
    shown = rows(play(POWERS, SMALL, compare=["powers of 2", "even"], topics=["likelihood"], with_theory=False))
    assert {"= (1/6)⁴", "= 1/1296", "= (1/50)⁴", "= 1/6250000", "= 390625/81"} <= set(shown)


def test_the_map_estimate_becomes_the_mle_when_the_odds_say_so():
    data = [2, 4, 8, 16, 64] * 6
    assert results(data[:25], SMALL)["map"] == ["powers of 2"]
    assert results(data[:26], SMALL)["map"] == results(data[:26], SMALL)["mle"] == ["powers of 2 except 32"]
    (odds,) = play(POWERS, SMALL, topics=["odds"], with_theory=False).derivations
    assert text(list(odds.steps)[-1].claim.left) == "(6/5)²⁶"


def test_the_plug_in_overfits_one_example():
    found = results([16], SMALL)
    assert [x for x, answer in enumerate(found["plug_in"], 1) if answer] == [4, 16, 64]
    assert found["predictive"][8 - 1] == pytest.approx(1059 / 2459)


def test_ties_are_all_reported():
    assert results([10, 30], replace(FULL, rule_weight=Rational(1)))["map"] == ["multiples of 10", "ends in 0"]


@pytest.mark.parametrize(("data", "space"), [([1, 2], SMALL), ([20, 30], FULL), ([2, 4, 8, 64] * 250, SMALL)])
def test_every_topic_that_applies_is_derived(data, space):
    solution = play(data, space, at=5, with_theory=space is FULL)
    absent = set(TOPICS) - {derivation.topic for derivation in solution.derivations}
    assert absent == (set() if space is FULL else {"mixture", "odds"} if data == [1, 2] else {"mixture"})
    assert math.fsum(h["value"] for h in solution.results["posterior"]) == pytest.approx(1)
    assert math.isfinite(solution.results["evidence"].log_value)


def test_the_judge_stops_a_slip_in_the_arithmetic(monkeypatch):
    monkeypatch.setattr(Belief, "probability", lambda self, *hypotheses: Rational(1, 3))
    with pytest.raises(UnverifiedStepError):
        play(POWERS, SMALL, topics=["predictive"], with_theory=False)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "from 1 to 1000 examples"),
        ([4, 101], {}, r"example 2 is 101, but the game is played on 1\.\.100"),
        ([4], {"at": 0}, "at: 0 is outside"),
        ([4], {"compare": ["even"]}, "two different hypotheses"),
        ([4], {"compare": ["even", "power of 2"]}, "did you mean 'powers of 2'"),
        ([4], {"compare": ["even", "odd"]}, "'odd' does not hold 4"),
        ([4], {"topics": ["mixture"]}, "needs both rules and intervals"),
    ],
)
def test_bad_questions_are_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        play(data, SMALL, **options)


def test_data_that_no_hypothesis_allows():
    with pytest.raises(InputError, match="no hypothesis allows these data: none holds 23 together with 16, 4"):
        play([16, 4, 16, 23], replace(FULL, rule_weight=Rational(1)))
