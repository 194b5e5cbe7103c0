"""Work that a page need not cause. It is counted in judgements, and not by a clock."""

import pytest
from sympy import E, Integral

from derivations.checking.interpret import work
from derivations.proof.judge import Verdict

ENTROPY = r": \int q(z) \log \frac{p(x, z)}{q(z)} dz = \int q(z) \log p(x, z) dz @ \int q(z) \log q(z) dz"


@pytest.fixture
def judged(monkeypatch):
    """The claims that have gone before the judge."""
    claims, judge = [], work.judge

    def noting(claim, *rest):
        claims.append(claim)
        return judge(claim, *rest)

    monkeypatch.setattr(work, "judge", noting)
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
