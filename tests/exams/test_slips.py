"""Find the error: exactly one printed line is wrong, and the others do not give it away."""

from functools import cache

import pytest

import derivations
from derivations.exams.slips.slips import slips
from derivations.notation import latex, text
from derivations.proof.judge import Verdict

COIN = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
DICE = "theta ~ Dirichlet(alpha); x ~ Categorical(theta)"
NORMAL = "mu ~ Normal(m, s^2); x ~ Normal(mu, sigma^2)"
CASES = [(COIN, "mle"), (COIN, "posterior"), (DICE, "mle"), (NORMAL, "posterior_mean")]
NEEDS = {"mle": [], "posterior": [], "posterior_mean": ["posterior"]}


@cache
def working(model, topic):
    return derivations.solve(model, show=["model", "likelihood", *NEEDS[topic], topic]).derivations


@cache
def questions(model, topic):
    return [found for plant in slips(working(model, topic)) if (found := plant())]


def printed(step):
    left = "" if step.continues else f"{text(step.claim.left)} "
    return f"{left}{step.claim.sign} {text(step.claim.right)}"


def with_line(model, topic, line):
    (found,) = (q for q in questions(model, topic) if printed(q.lines[q.wrong]) == line)
    return found


def after(question):
    return [printed(line) for line in question.lines[question.wrong + 1 :]]


@pytest.mark.parametrize(("model", "topic"), CASES)
def test_exactly_one_line_is_wrong(model, topic):
    for question in questions(model, topic):
        wrong = question.lines[question.wrong]
        others = [line for line in (*question.preamble, *question.lines) if line is not wrong]
        assert wrong.judgement.verdict is Verdict.WRONG
        assert wrong.judgement.counterexample
        assert question.correct.judgement.verified
        assert printed(wrong) != printed(question.correct)
        assert all(line.judgement.verified or line.judgement.verdict is Verdict.GIVEN for line in others)
        assert 4 <= len(question.lines) <= 12
        assert not question.lines[0].continues
        for above, line in zip(question.lines, question.lines[1:], strict=False):
            assert not line.continues or line.claim.left == above.claim.right


@pytest.mark.parametrize(("model", "topic"), CASES)
def test_questions_are_many_and_differ_and_mostly_go_on_after_the_slip(model, topic):
    found = questions(model, topic)
    assert len({tuple(map(printed, question.lines)) for question in found}) == len(found) >= 10
    assert sum(question.wrong == len(question.lines) - 1 for question in found) < len(found) / 2


def test_swapped_counts_are_carried_through_to_the_estimate():
    question = with_line(COIN, "mle", "= N₀ log θ + N₁ log(1 − θ)")
    assert after(question)[:4] == [
        "∂ℓ(θ)/∂θ = N₀/θ − N₁/(1 − θ)",
        "= (N₀ − N θ)/(θ (1 − θ))",
        "N₀ − N θ̂ = 0",
        "θ̂ = N₀/N",
    ]
    assert question.kind.key == "slip.swapped"


def test_a_lost_one_is_carried_into_the_posterior_parameters():
    question = with_line(COIN, "posterior", "∝ θ^(N₁ + a) (1 − θ)^(N₀ + b − 1)")
    assert after(question)[:2] == ["a_N = N₁ + a + 1", "b_N = N₀ + b"]
    assert after(question)[-1] == "= Beta(θ | a_N, b_N)"


def test_no_later_line_restates_the_right_estimate():
    question = with_line(DICE, "mle", "∂L(μ, λ)/∂μₖ = N_K − λ e^(μₖ)")
    assert "μₖ = log(N_K/λ)" in after(question)
    assert "= Nₖ/N" not in after(question)


def test_a_constant_is_no_slip_where_constants_are_dropped():
    for question in questions(COIN, "posterior"):
        if question.correct.reason.key == "posterior.insert":
            following = question.lines[question.wrong + 1 :]
            assert "∝ θ^(N₁ + a − 1) (1 − θ)^(N₀ + b − 1)" not in map(printed, following)


def test_the_preamble_has_what_the_lines_use():
    question = with_line(COIN, "mle", "θ̂ = N/N₁")
    facts = [printed(step) for step in question.preamble]
    assert {"p(𝒟 | θ) = θ^(N₁) (1 − θ)^(N₀)", "N₁ + N₀ = N"} <= set(facts)
    assert not any("θ̂" in fact for fact in facts)


def markdown(steps):
    rows = [
        f"{'' if step.continues else latex(step.claim.left)} &{latex(step.claim.sign)} {latex(step.claim.right)}"
        for step in steps
    ]
    return "\n".join(["$$", r"\begin{aligned}", " \\\\\n".join(rows), r"\end{aligned}", "$$", ""])


def test_the_checker_blames_no_other_line(tmp_path):
    blamed = 0
    for number, question in enumerate(questions(COIN, "mle")[::6]):
        opening = markdown(question.preamble) + "\n"
        page = tmp_path / f"{number}.md"
        page.write_text(opening + markdown(question.lines), encoding="utf-8")
        lines = {step.place.line - opening.count("\n") - 3 for step in derivations.check(page).wrong}
        assert lines <= {question.wrong}
        blamed += len(lines)
    assert blamed >= 2
