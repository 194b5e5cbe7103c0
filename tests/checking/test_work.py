"""Work that a page need not cause. It is counted in judgements, and not by a clock."""

import pytest
from sympy import E, Integral

from derivations.numeric.trial.trial import Trial
from derivations.proof.judge import Verdict
from derivations.terms.matrices import Transpose

ENTROPY = r": \int q(z) \log \frac{p(x, z)}{q(z)} dz = \int q(z) \log p(x, z) dz @ \int q(z) \log q(z) dz"


@pytest.fixture
def judged(monkeypatch):
    """The claims that have gone before the judge."""
    claims = []

    def noting(claim, *rest):
        claims.append(claim)
        return Trial(claim, *rest)

    monkeypatch.setattr("derivations.proof.judge.Trial", noting)
    return claims


def test_a_step_that_is_restated_is_judged_once(checked, judged):
    page = checked(": (a + b)^2 = a^2 + 2ab + b^2\n## Again\n: (a + b)^2 = a^2 + 2ab + b^2")
    assert [step.judgement.verdict for step in page.steps] == [Verdict.PROVED] * 2
    assert len(judged) == 1


def test_the_same_formulas_are_judged_again_under_other_conditions(checked):
    step = r": y = \sqrt{x^2} = x"
    page = checked(f"## First\nLet $x > 0$.\n{step}\n## Second\nLet $x < 0$.\n{step}")
    assert page.steps[2].judgement.verified
    assert page.last.judgement.verdict is Verdict.WRONG


def test_tables_spare_the_integrals_of_examples(checked, judged):
    assert checked(ENTROPY.replace("@", "-")).last.judgement.verified
    assert not any(side.has(Integral) for claim in judged for side in claim.parts)


def test_a_slip_among_densities_is_still_found(checked):
    assert checked(ENTROPY.replace("@", "+")).last.judgement.verdict is Verdict.WRONG


def test_a_slip_in_an_exponent_is_not_sought_on_a_log_scale(checked, judged):
    page = checked(r": p(w \mid x) \propto \exp(a \log w + b \log w) \propto w^{a - b}")
    assert page.last.judgement.verdict is Verdict.WRONG
    assert not any(claim.left.args[:1] == claim.right.args[:1] == (E,) for claim in judged)


SLOPE = r"\frac{\partial}{\partial t} f(x, t)"


def test_integrals_of_derivatives_are_spared_if_their_integrands_agree(checked, judged):
    step = rf"\int_0^1 (x + 1)^2 {SLOPE} dx = \int_0^1 (x^2 + 2x + 1) {SLOPE} dx"
    assert checked(f": Q = {step}").last.judgement.verified
    assert not any(claim.left.has(Integral) for claim in judged)


@pytest.mark.parametrize(
    ("left", "right", "is_true"),
    [
        (r"\int_0^1 (x + 1)^2", r"\int_0^1 (x^2 + x + 1)", False),
        (r"\int_0^1 x", r"\int_0^2 x", False),
        (r"\int_{-1}^2 \sqrt{x^2}", r"\int_{-1}^2 x", False),
        (r"\int_0^1 |x - 0.98|", r"\int_0^1 (0.98 - x)", False),
        (r"\int_0^1 \sqrt{(x - 0.98)^2}", r"\int_0^1 (0.98 - x)", False),
        (r"\int_0^2 |x|", r"\int_0^2 x", True),
    ],
)
def test_integrands_must_agree_over_the_whole_range(checked, left, right, is_true):
    step = rf"{left} \cdot {SLOPE} dx = {right} \cdot {SLOPE} dx"
    assert checked(f"Let $x > 0$.\n: Q = {step}").last.judgement.verified == is_true


def test_a_kernel_for_a_density_without_a_formula_is_not_tested(checked, judged):
    assert checked(r": p(\theta \mid x) \propto \theta^2").last.judgement.verdict is Verdict.GIVEN
    assert not judged


def test_a_premise_that_changes_nothing_is_not_tried(checked, judged):
    opening = r"Let $A, B, Q, R \in \mathbb{R}^{n \times n}$"
    step = r": S = (A Q B R)^T = R^T B^T A^T Q^T"
    counts = []
    for premises in ("", r" with $Q Q Q = R$, $R R R = A$ and $B B B = Q$"):
        judged.clear()
        checked(f"{opening}{premises}.\n{step}")
        counts.append(sum(claim.left.has(Transpose) or claim.right.has(Transpose) for claim in judged))
    assert 0 < counts[1] <= 2 * counts[0]
