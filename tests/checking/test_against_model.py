"""``check --model``: a page's stated results against the engine's."""

import subprocess
import sys

import pytest

from derivations.checking.checker import check_page
from derivations.proof.judge import Verdict
from derivations.reading.pages.formats import page_of

COIN = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
DICE = "theta ~ Dirichlet(alpha); x ~ Categorical(theta)"
POISSON = "lambda ~ Gamma(a, b); x ~ Poisson(lambda)"
WAITING = "x ~ Exponential(lambda)"
NORMAL = "x ~ Normal(mu, sigma^2)"
NORMAL_MEAN = "mu ~ Normal(mu_0, tau^2); x ~ Normal(mu, sigma^2); known sigma"

HEADS = r"We see $k$ heads in $n$ tosses. The prior is $\theta \sim \mathrm{Beta}(\alpha, \beta)$."
COUNTS = r"Let $\lambda \sim \mathrm{Gamma}(\alpha, \beta)$ and $S = \sum_{i=1}^n y_i$."
SPREAD = r"Let $\mu \sim N(m, s^2)$ and $x_i \sim N(\mu, \sigma^2)$."

# The model, the page before the result, the result with a gap, and what is right and wrong in the gap.
RESULTS = [
    (COIN, HEADS, r"\hat\theta_{ML} = @", r"\frac{k}{n}", r"\frac{n-k}{n}"),
    (COIN, HEADS, r"\theta_{MAP} = \frac{k+\alpha-1}{@}", r"n+\alpha+\beta-2", r"n+\alpha+\beta-1"),
    (COIN, HEADS, r"E[\theta \mid D] = \frac{k+@}{n+\alpha+\beta}", r"\alpha", r"\beta"),
    (COIN, HEADS, r"p(\theta \mid D) = \mathrm{Beta}(\alpha+k, \beta+@)", "n-k", "n"),
    (COIN, HEADS, r"p(\theta \mid D) \propto \theta^{k+\alpha-1}(1-\theta)^{@}", r"n-k+\beta-1", r"n-k+\beta"),
    (COIN, HEADS, r"\theta \mid x_1, \ldots, x_n \sim \mathrm{Beta}(@, \beta+n-k)", r"\alpha+k", r"\alpha+k-1"),
    (COIN, "", r"\hat\theta = \arg\max_\theta L(\theta) = \frac{N_1}{@}", "N_0+N_1", "N_0"),
    (COIN, r"Es gilt $$L(p) = p^h (1-p)^t$$", r"\hat p_{MLE} = \frac{@}{h+t}", "h", "t"),
    (COIN, r"Let $\theta \sim Beta(2, 3)$.", r"E[\theta \mid x] = \frac{N_1+2}{N+@}", "5", "4"),
    (COIN, r"$$p(\theta) \propto \theta^{u-1}(1-\theta)^{v-1}$$", r"E[\theta|D] = \frac{N_1+@}{N+u+v}", "u", "v"),
    (COIN, r"$$L(\theta) = \theta^a (1-\theta)^b$$", r"\hat\theta_{ML} = \frac{@}{a+b}", "a", "b"),
    (COIN, HEADS, r"E[\theta \mid x_{1:n}] = \frac{@+\alpha}{n+\alpha+\beta}", "k", "n"),
    (DICE, "", r"\hat\theta_k^{MAP} = \frac{n_k+\alpha_k-1}{n+\sum_j \alpha_j-@}", "K", "1"),
    (DICE, "", r"\hat\theta_j = \frac{n_j}{@}", "n", "K"),
    (DICE, "", r"E[\theta_k \mid D] = \frac{N_k+\alpha_k}{N+@}", r"\sum_{j=1}^K \alpha_j", r"K\alpha_k"),
    (DICE, "", r"p(\theta \mid D) \propto \prod_{k=1}^K \theta_k^{@}", r"N_k+\alpha_k-1", r"N_k+\alpha_k"),
    (DICE, "", r"p(\theta \mid D) = \mathrm{Dir}(\theta \mid @)", r"\alpha+N", r"\alpha+2N"),
    (POISSON, COUNTS, r"\lambda \mid y \sim \mathrm{Gamma}(\alpha+S, \beta+@)", "n", "1"),
    (POISSON, COUNTS, r"\mathrm{Var}[\lambda \mid y] = \frac{\alpha+n\bar y}{@}", r"(\beta+n)^2", r"\beta+n"),
    (WAITING, "", r"\hat\lambda = @", r"\frac{n}{\sum_{i=1}^n t_i}", r"\frac{1}{n}\sum_{i=1}^n t_i"),
    (WAITING, r"Let $X_i \sim \mathrm{Exp}(\theta)$.", r"\theta^* = @", r"1/\bar X", r"n/\bar X"),
    (NORMAL, "", r"\hat\mu = \frac{1}{@}\sum_{n=1}^N y_n", "N", "N+1"),
    (NORMAL, "", r"\hat\sigma^2_{ML} = \frac{1}{@}\sum_{i=1}^n (x_i-\hat\mu)^2", "n", "n-1"),
    (NORMAL_MEAN, SPREAD, r"E[\mu \mid x] = \frac{m/s^2 + @/\sigma^2}{1/s^2+n/\sigma^2}", r"n\bar x", r"\bar x"),
]


def checked(text, model):
    return check_page(page_of(text, "page.md"), model)


def last_step(model, before, result):
    return checked(f"{before}\n\nSo\n$$ {result} $$\n", model).steps[-1]


@pytest.mark.parametrize(("model", "before", "result", "right", "wrong"), RESULTS, ids=[row[2] for row in RESULTS])
def test_a_right_result_is_verified_and_a_wrong_one_refuted(model, before, result, right, wrong):
    accepted = last_step(model, before, result.replace("@", right)).judgement
    assert accepted.verified, accepted
    refuted = last_step(model, before, result.replace("@", wrong))
    assert refuted.judgement.verdict is Verdict.WRONG, refuted
    assert refuted.judgement.counterexample
    assert refuted.suggestion
    assert " = " in refuted.judgement.message


def test_the_suggestion_is_in_the_pages_names():
    assert last_step(COIN, HEADS, r"\hat\theta_{ML} = \frac{k}{n+1}").suggestion == "k/n"
    assert "N_0" not in last_step(COIN, HEADS, r"\theta \mid D \sim Beta(\alpha+k, \beta+n)").suggestion


@pytest.mark.parametrize(
    ("model", "before", "result", "why"),
    [
        (COIN, "", r"\hat\theta = k/n", "what k means"),
        (COIN, "", r"\hat\theta = (n-k)/n", "what k means"),
        (COIN, "", r"E[\theta \mid D] = \frac{N_1+1}{N+2}", "what it takes for the model's a"),
        (COIN, "The MAP estimate comes next.", r"\hat\theta = N_1/N", "speak of the posterior mode"),
        (WAITING, "", r"\hat\mu = \bar x", "means"),
        (WAITING, "", r"E[\lambda \mid x] = 1/\bar x", "no prior"),
        (NORMAL, "An unbiased one.", r"\hat\sigma^2 = \frac{1}{n-1}\sum_{i=1}^n (x_i-\bar x)^2", "another estimator"),
        (NORMAL, "", r"\hat\sigma^2 = \frac{1}{n}\sum_{i=1}^n (x_i-\mu)^2", "still has an unknown"),
        (POISSON, COUNTS, r"E[\lambda \mid y] = \frac{\alpha+S}{1/\beta+n}", "only if"),
    ],
)
def test_an_uncertain_match_is_unchecked(model, before, result, why):
    judgement = last_step(model, before, result).judgement
    assert judgement.verdict is Verdict.UNCHECKED
    assert why in judgement.message


@pytest.mark.parametrize(
    "formula",
    [
        r"E[\theta \mid a, b] = \frac{a}{a+b}",
        r"p(x \mid \theta) = \theta^x (1-\theta)^{1-x}",
        r"p(\theta \mid x_1) \propto \theta^{a}(1-\theta)^{b-1}",
        r"p(\theta_k \mid D) = \mathrm{Beta}(a, b)",
        r"p(\theta \mid D) \propto p(D \mid \theta) p(\theta)",
        r"p(\theta \mid D, x_{N+1}) \propto \theta^{a + N_1 + x_{N+1} - 1}",
        r"\hat\theta = 0.7",
    ],
)
def test_what_is_no_result_is_left_alone(formula):
    assert checked(f"$${formula}$$", COIN) == checked(f"$${formula}$$", None)


def test_a_wrong_posterior_gives_one_alarm_and_a_warning_on_its_mean():
    page = HEADS + r"$$\theta|D \sim Beta(\alpha+k, \beta+n)$$ $$E[\theta|D] = \frac{\alpha+k}{\alpha+\beta+n+k}$$"
    findings = checked(page, COIN)
    assert [step.judgement.verdict is Verdict.WRONG for step in findings.steps] == [True, False]
    assert ["posterior mean" in warning.message for warning in findings.warnings] == [True]


def test_a_result_that_follows_from_a_wrong_likelihood_keeps_its_verdict():
    page = r"""$$\ell(\lambda) = n \log\lambda - 2\lambda \sum_{i=1}^n x_i$$
$$\frac{d\ell}{d\lambda} = \frac{n}{\lambda} - 2\sum_{i=1}^n x_i = 0$$
$$\hat\lambda = \frac{n}{2\sum_{i=1}^n x_i}$$"""
    findings = checked(page, WAITING)
    assert findings.steps[-1].judgement.verified
    assert ["the model's maximum likelihood" in warning.message for warning in findings.warnings] == [True]


def test_the_syllabus_is_not_imported_without_a_model():
    syllabus = "derivations.inference.topics.syllabus"
    code = f"import sys, derivations as d; d.check('$a=a$'); sys.exit('{syllabus}' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
