"""Steps about vectors and matrices. A line that starts with a colon is a display."""

import json
from typing import NamedTuple

import numpy as np
import pytest

from derivations import check
from derivations.proof.judge import Verdict

REGRESSION = r"Let $X \in \mathbb{R}^{n \times p}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^p$."
SQUARE = r"Let $A, B \in \mathbb{R}^{n \times n}$ and $x, a \in \mathbb{R}^n$."
NORMAL = r"Let $x \in \mathbb{R}^d$, $x \sim N(\mu, \Sigma)$, and let $A$ be a constant $m \times d$ matrix."
SAMPLE = r"Let $x_1, \dots, x_n \in \mathbb{R}^d$ be iid with $x_i \sim N(\mu, \Sigma)$."
NOISE = rf"{REGRESSION} Let $y = Xw + \epsilon$, with $E[\epsilon] = 0$ and $\mathrm{{Var}}(\epsilon) = \sigma^2 I$."
SCATTER = r"\sum_{i=1}^n (x_i - \bar x)(x_i - \bar x)^T"
LOSS = REGRESSION + "\n:" + r"J(w) = \|y - Xw\|^2"
NORMAL_EQUATIONS = LOSS + "\n:" + r"\nabla_w J = 2 X^T X w - 2 X^T y = 0"


class Slip(NamedTuple):
    """The last display has ``@`` where the right or the wrong part goes."""

    before: str
    display: str
    right: str
    wrong: str
    suggestion: str | None = None

    def page(self, part):
        return f"{self.before}\n:{self.display.replace('@', part)}"


SLIPS = [
    Slip(SQUARE, "(AB)^{-1} = @", "B^{-1} A^{-1}", "A^{-1} B^{-1}", "B⁻¹ A⁻¹ for A⁻¹ B⁻¹"),
    Slip(SQUARE, "(AB)^T = @", "B^T A^T", "A^T B^T", "Bᵀ Aᵀ for Aᵀ Bᵀ"),
    Slip(SQUARE, r"\det(2A) = @ \det(A)", "2^n", "2"),
    Slip(LOSS, r"\nabla_w J = @ X^T (Xw - y)", "2", ""),
    Slip(LOSS, r"\nabla_w J = 2 @ (Xw - y)", "X^T", "X", "Xᵀ for X"),
    Slip(LOSS, r"\frac{\partial J}{\partial w} = @ (Xw - y)^T X", "2", "-2"),
    Slip(NORMAL_EQUATIONS, r"\hat w = (X^T X)@ X^T y", "^{-1}", ""),
    Slip(NORMAL_EQUATIONS, r"\hat w = @", "(X^T X)^{-1} X^T y", "X^T y (X^T X)^{-1}"),
    Slip(REGRESSION + "\n:" + r"X^T(y - Xw) = \lambda w", r"(X^T X + \lambda @) w = X^T y", "I", "", "λ I for λ"),
    Slip(REGRESSION, "G = (X^T X)^T = @", "X^T X", "X X^T", "Xᵀ X for X Xᵀ"),
    Slip(NORMAL, r"\mathrm{Cov}(Ax) = A @ A^T", r"\Sigma", r"\Sigma^{-1}"),
    Slip(NORMAL, r"E[x x^T] = \Sigma @ \mu \mu^T", "+", "-"),
    Slip(NORMAL, r"E[\|Ax\|^2] = \mathrm{tr}(A \Sigma A^T) + @ \mu^T A^T A \mu", "", "2"),
    Slip(NORMAL, r"E[(\mu^T x) x] = \Sigma \mu + @ \mu \mu^T \mu", "", "2"),
    Slip(NOISE + "\n:" + r"\hat w = (X^T X)^{-1} X^T y", r"\mathrm{Var}(\hat w) = \sigma^2 (X^T X)@", "^{-1}", ""),
    Slip(SAMPLE + r" Let $\bar x = \frac1n \sum_{i=1}^n x_i$.", rf"E[{SCATTER}] = @ \Sigma", "(n - 1)", "n"),
    Slip(SAMPLE, r"\hat\mu_{ML} = \frac{1}{@} \sum_{i=1}^n x_i", "n", "n - 1"),
    Slip(
        r"Let $S$ and $\Sigma$ be $d \times d$ covariance matrices."
        + "\n:"
        + r"n \Sigma^{-1} = \Sigma^{-1} S \Sigma^{-1}",
        r"\Rightarrow @ \Sigma - S = 0",
        "n",
        "2n",
    ),
    Slip(
        r"Let $w, b \in \mathbb{R}^d$, and let $A$ be positive definite.",
        r"\log p(w \mid b) = -\frac12 w^T A w + b^T w = -\frac12 (w - @ b)^T A (w - A^{-1} b) + \text{const}",
        "A^{-1}",
        "A",
    ),
    Slip(
        REGRESSION + r" Take $X = \begin{pmatrix} 1 & 1 \\ 1 & 2 \\ 1 & 3 \end{pmatrix}$.",
        r"X^T X = \begin{pmatrix} 3 & 6 \\ 6 & @ \end{pmatrix}",
        "14",
        "13",
        "14 for 13",
    ),
]


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: slip.display)
def test_a_slip_gives_one_alarm_and_its_twin_is_verified(checked, slip):
    right, wrong = checked(slip.page(slip.right)), checked(slip.page(slip.wrong))
    assert right.last.judgement.verified
    assert not right.wrong
    assert wrong.wrong == [wrong.last]
    assert slip.suggestion in (None, wrong.last.suggestion)


@pytest.mark.parametrize(
    ("before", "display", "guess"),
    [
        (SQUARE, r"\frac{\partial (Ax)}{\partial x} = A", "numerator layout"),
        (SQUARE, r"\frac{\partial (a^T x)}{\partial x} = a^T", "numerator layout"),
        (NORMAL, r"\frac{\partial (x^T \Sigma \mu)}{\partial \Sigma} = x \mu^T", "one by one"),
        (r"Let $x, a \in \mathbb{R}^n$.", r"q = x^T \Sigma a = a^T \Sigma x", "positive definite"),
        (REGRESSION + " We know that $X^T X = I$.\nThe length is kept.", r"q = \|Xw\|^2 = w^T w", "Xᵀ X = I"),
    ],
)
def test_a_convention_or_a_premise_is_named(checked, before, display, guess):
    judgement = checked(f"{before}\n:{display}").last.judgement
    assert judgement.verified
    assert guess in " ".join(judgement.guesses)


@pytest.mark.parametrize(
    ("before", "display", "reason"),
    [
        (SQUARE, r"\nabla_x (x^T A x) = 2 A x", "A is symmetric"),
        (SQUARE, r"\frac{\partial \mathrm{tr}(BA)}{\partial A} = B", "only if"),
        ("We write $X = U S V^T$.", "G = V S^T U^T U S V^T = V S^T S V^T", "decomposition"),
        ("We have", r"q = x_a^T C_{ab} x_b + x_b^T C_{ba} x_a = 2 x_a^T C_{ab} x_b", "C_ba = C_abᵀ"),
        ("Let $A$ be a square matrix.", r"q = \det(2A) = 8 \det(A)", "3 is the dimension"),
        (REGRESSION, "Z = X + w", "shapes do not agree"),
        ("Let $A$ and $B$ be square matrices.", "Q = e^{A + B} = e^A e^B", "could not be read"),
        (
            NORMAL + r" Let $v \sim N(0, \Sigma)$.",
            r"C = \mathrm{Cov}(x + v) = \mathrm{Cov}(x) + \mathrm{Cov}(v)",
            "Cov",
        ),
    ],
)
def test_what_may_rest_on_something_unsaid_is_unchecked(checked, before, display, reason):
    page = checked(f"{before}\n:{display}")
    assert not page.wrong
    assert page.last.judgement.verdict is Verdict.UNCHECKED
    assert reason in page.last.judgement.message


def test_a_rule_that_is_misquoted_verifies_nothing(checked):
    page = checked(SQUARE + " We use $(AB)^T = A^T B^T$.\nExpand.\n:v = (AB)^T x = A^T B^T x")
    assert page.wrong == [page.steps[0]]
    assert page.last.judgement.verdict is Verdict.UNCHECKED


def test_an_arbitrary_matrix_is_not_taken_for_a_symmetric_one(checked):
    assert checked(r"Let $A$ be any $n \times n$ matrix." + "\n:" + r"\nabla_x (x^T A x) = 2 A x").wrong


@pytest.mark.parametrize("next_row", ["2 X^T X w = X^T y", "X^T X w = X^T y"])
def test_the_row_after_a_wrong_gradient_may_carry_the_slip_on_or_undo_it(checked, next_row):
    assert len(checked(LOSS + "\n:" + r"\nabla_w J = 2 X^T X w - X^T y = 0" + f"\n:{next_row}").wrong) == 1


def test_a_counterexample_has_whole_numbers_at_which_the_step_fails(checked):
    found = json.loads(json.dumps(checked(f"{SQUARE}\n:M = (AB)^T = A^T B^T").last.judgement.counterexample))
    a, b = np.array(found["A"]), np.array(found["B"])
    assert a.dtype == b.dtype == int
    assert (a @ b).T.tolist() == found["left side"] != found["right side"] == (a.T @ b.T).tolist()


def test_a_clash_names_its_shapes(checked):
    judgement = checked(f"{REGRESSION}\n:b = (X^T X)^{{-1}} X y").last.judgement
    assert judgement.verdict is Verdict.WRONG
    assert judgement.counterexample == {"left": "p × p", "right": "n × p"}


@pytest.mark.parametrize(
    ("model", "size", "verdicts"),
    [
        ("x ~ MultivariateNormal(mu, Sigma)", "n", ("proved", "tested")),
        ("x ~ MultivariateNormal(mu, Sigma)", "n - 1", ("wrong",)),
        ("x ~ Normal(mu, v)", "n", ("unchecked",)),
    ],
)
def test_an_estimate_is_compared_with_a_given_model(model, size, verdicts):
    page = rf"Let $x_i \in \mathbb{{R}}^d$. $$\hat\mu = \frac{{1}}{{{size}}} \sum_{{i=1}}^n x_i$$"
    assert check(page, model=model).files[0].steps[-1].verdict in verdicts
