"""The model that a page states decides its densities, likelihoods, posteriors, moments and estimates."""

import re
import unicodedata

import pytest

from derivations import check

POISSON = r"Let $w_1, \dots, w_m$ be iid Poisson($\mu$)."
GAMMA = r"The prior is $\mu \sim \mathrm{Gamma}(c, d)$ with rate $d$."
LIKELIHOOD = r":L(\mu) \propto \mu^{\sum_{j=1}^m w_j} e^{-«m¦» \mu}"

# «right¦slip»
PAGES = {
    "a likelihood": f"{POISSON} The likelihood is\n{LIKELIHOOD}",
    "in Korean": "$w_1, \\dots, w_m$은 평균이 $\\mu$인 포아송 분포에서 얻은 랜덤표본이다. 가능도는\n" + LIKELIHOOD,
    "in Chinese": "设 $w_1, \\dots, w_m$ 独立同服从参数为 $\\mu$ 的泊松分布，似然函数为\n" + LIKELIHOOD,
    "by a sign": ":w_1, \\dots, w_m \\mid \\mu \\overset{iid}{\\sim} Poisson(\\mu)\nThe likelihood is\n" + LIKELIHOOD,
    "a log-likelihood without its constant": r"""
        $X_1, \dots, X_n$ is a random sample from a normal distribution with mean $\mu$ and variance $v$.
        :\ell(\mu, v) = -«\frac{n}{2}¦n» \log v - \frac{1}{2v} \sum_{i=1}^n (x_i - \mu)^2""",
    "a scale": r"""
        The waits $t_1, \dots, t_n$ are independent exponential with mean $\beta$.
        :\ell(\beta) = -n \log \beta - «n \bar t / \beta¦n \bar t \beta»""",
    "one observation": r"""
        Let $Y$ be binomial with $n$ trials and success probability $p$.
        :\ell(p) = y \log p + «(n - y)¦n» \log(1 - p)""",
    "a typed density": r"""
        $X_1, \dots, X_n$ are iid. Their density is $f(x; \theta) = \theta x^{\theta - 1}$. The likelihood is
        :L(\theta) = \theta^{«n¦1»} \prod_{i=1}^n x_i^{\theta - 1}""",
    "a density": r"""
        $T$ is gamma with shape $k$ and scale $s$. Its density is
        :f(t) = \frac{t^{k-1} e^{-t/s}}{\Gamma(k) s^{«k¦k-1»}}""",
    "a posterior": rf"""{POISSON} {GAMMA}
        :p(\mu \mid w) \propto \mu^{{c + \sum_{{j=1}}^m w_j - 1}} e^{{-(d «+¦-» m) \mu}}""",
    "a posterior after a slogan": rf"""{POISSON} {GAMMA}
        :\pi(\mu \mid w) \propto \text{{likelihood}} \times \text{{prior}}
        :\propto \mu^{{c + m \bar w «- 1¦»}} e^{{-(d + m) \mu}}""",
    "a posterior that is named in a sentence": r"""
        :p(q \mid s) \propto q^{s + 1} (1 - q)^{r}
        This is a $\mathrm{Beta}(s + «2¦1», r + 1)$ density.""",
    "an estimate": rf"{POISSON} The MLE is $\hat\mu = \frac{{1}}{{«m¦m - 1»}} \sum_{{j=1}}^m w_j$.",
    "an estimate on the edge": r"""
        $X_1, \dots, X_n$ are iid uniform on $(0, \theta)$.
        :\hat\theta_{ML} = «\max_i X_i¦2 \bar X»""",
    "an estimate from the page's likelihood": r"""
        :\ell(\theta) = -3n \log\theta - T / \theta
        The maximum likelihood estimate is $\hat\theta = T / («3¦2» n)$.""",
    "a posterior mean": rf"""{POISSON} {GAMMA}
        :E[\mu \mid w] = \frac{{c + \sum_{{j=1}}^m w_j «¦- 1»}}{{d + m}}""",
    "the variance of a mean": r"""
        Let $Z_1, \dots, Z_n$ be iid with mean $c$ and variance $v$.
        :Q = \mathrm{Var}(\bar Z) = v / n«¦^2»""",
    "the variance of a combination": r"""
        :\mathrm{Var}(U) = 5, \quad \mathrm{Cov}(U, V) = 1
        :Q = \mathrm{Var}(3U - V) = 9 \mathrm{Var}(U) + \mathrm{Var}(V) - «6¦3» \mathrm{Cov}(U, V)""",
    "inside an expectation": r":R = E[(U - c)^2 g(U)] = E[(U^2 «-¦+» 2 c U + c^2) g(U)]",
    "arg max": r"""
        Let $s > 0$ and $r > 0$.
        :\hat q = \arg\max_q q^s e^{-r q} = \underset{q}{\operatorname{argmin}} \, (r q - «s¦2 s» \log q)""",
    "arg max at a point": r":\hat c = \arg\min_c (c - u)^2 + (c - v)^2 = \frac{u «+¦-» v}{2}",
    "rows of an inequality": r"""
        Let $c > 0$.
        :3 - c u < 1 \iff u «>¦<» 2 / c""",
    "rows of an inequality in one display": r"""
        Let $c > 0$.
        :\begin{aligned} c (u - v) &> 1 \\ u &> v + «1¦2» / c \end{aligned}""",
    "a bound with a value put in": r"""
        :\begin{aligned} P(|U| \ge t) &\le v / t^2 \\ P(|U| \ge s) &\le v / s«^2¦» \end{aligned}""",
    "an infinite limit": r":Q = \lim_{u \to 0} \frac{1}{u^2 «¦+ 1»} = \infty",
}


def spelt(page, choice):
    return re.sub("«(.*?)¦(.*?)»", lambda both: both[choice], page)


@pytest.mark.parametrize("kind", PAGES)
def test_the_right_formula_is_verified(checked, kind):
    page = checked(spelt(PAGES[kind], 1))
    assert page.last.judgement.verified
    assert not page.wrong


@pytest.mark.parametrize("kind", PAGES)
def test_the_slip_is_found(checked, kind):
    page = checked(spelt(PAGES[kind], 2))
    assert page.wrong == [page.last]


@pytest.mark.parametrize(
    "words",
    [
        r"The $w_1, \dots, w_m$ are iid truncated Poisson($\mu$).",
        r"The $w_1, \dots, w_m$ are not iid Poisson($\mu$).",
        r"The $w_1, \dots, w_m$ are iid Poisson($\mu$) variables blurred by noise.",
        r"The squares of $w_1, \dots, w_m$ are iid Poisson($\mu$).",
        r"The $w_1, \dots, w_m$ are Poisson($\mu$).",
        r"Are $w_1, \dots, w_m$ iid Poisson($\mu$)?",
        r"The $w_1, \dots, w_m$ are iid Poisson.",
    ],
)
@pytest.mark.parametrize("choice", [1, 2])
def test_words_that_state_no_sample_give_no_likelihood(checked, words, choice):
    assert checked(f"{words} The likelihood is\n{spelt(LIKELIHOOD, choice)}").last.judgement.verdict == "given"


RIGHT = {
    "a negative log-likelihood": f"{POISSON}\n" + r":\ell(\mu) = m \mu - \sum_{j=1}^m w_j \log \mu",
    "an average log-likelihood": f"{POISSON}\n" + r":\ell(\mu) = \bar w \log \mu - \mu",
    "a loss": f"{POISSON} The loss is\n" + r":L(\mu) = \sum_{j=1}^m (w_j - \mu)^2",
    "another family since": f"{POISSON} For exponential data the likelihood is\n"
    + r":L(\mu) = \mu^m e^{-\mu \sum_{j=1}^m w_j}",
    "another estimator": f"{POISSON} One could use " + r"$\hat\mu = \frac{1}{m + 1} \sum_{j=1}^m w_j$.",
    "a function that is no density": r"Let $U \sim N(0, 1)$, and take $f(u) = u^2$.",
    "a geometric count of failures": r"Let $K$ be geometric with success probability $p$. Then $E[K] = (1 - p) / p$.",
    "a known mean": r"""Let $X_1, \dots, X_n$ be iid $N(\mu, v)$.
        The MLE is $\hat v = \frac1n \sum_{i=1}^n (x_i - \mu)^2$.""",
    "a second draw in the next sentence": "Let $U \\sim N(0, 1)$. Then $E[U^2] = 1$.\nLet $U \\sim N(0, 2)$.",
    "an independence that goes without saying": r":Q = \mathrm{Var}(U - V) = \mathrm{Var}(U) + \mathrm{Var}(V)",
    "a second value of a name that cannot be read": ":Q1 = (u + 1)^2\n:Q1 = 3 \\log u",
    "a second list item": "(a) $g(u) = u + 1$\n(b) $g(u) = u - 1$",
    "a second example": r"Take $g(u) = \sqrt u$. For waiting times one uses $g(v) = 1/v$.",
    "a second number": r":\hat c = 3 / 5" + "\nThe other data give $\\hat c = 4.5$.",
    "a second formula that cannot be read": ":h(u) = u^2\n:h(u) = u^3 + \\unheardof\n:h'(u) = 3 u^2",
    "another entry's estimate": r""":\frac{\partial}{\partial r_1} (7 \log r_1 - 2 r_1) = 7 / r_1 - 2 = 0
        So $\hat r_1 = 7/2$, and likewise $\hat r_2 = 3/5$ and each other $\hat r_j$.""",
    "a reason that follows": r"$Q = g(c) + g'(c) u = g(c)$ because $g'(c) = 0$.",
    "a range in words": "$c$ is a share.\n" + r":Q = |c - 1| + |c| = 1",
    "a constant on the log scale": r":\ell(r) = k \log r - r - \log k! \propto k \log r - r",
    "words between two formulas": r":\text{mean} = c \text{, spread} = d c",
    "a sample size that is solved for": r":\frac{1}{\sqrt n} \le 0.1 \iff n \ge 10^2 = 100",
    "a remark beside a row": r":Q = (u + 1)^2 \quad \text{since } v = 2u \\ = u^2 + 2u + 1",
    "cancellation": r":Q = 10^{150} \left( \exp(10^{-150} u^2) - 1 \right) \ge u^2",
    "a unit": r":v = \sqrt{25} = 5 m/s",
}


@pytest.mark.parametrize("kind", RIGHT)
def test_no_false_alarm(checked, kind):
    assert not checked(RIGHT[kind]).wrong


def test_decomposed_letters_are_read_as_whole_ones(checked):
    assert checked(unicodedata.normalize("NFD", spelt(PAGES["in Korean"], 2))).wrong


def test_a_formula_is_not_verified_by_its_own_consequence(checked):
    page = checked(r"If $L(t) \propto t^3 e^{-t}$, then $L(t) = 5 t^3 e^{-t}$.")
    assert not page.steps[0].judgement.verified


def test_what_follows_from_a_wrong_likelihood_gets_no_second_alarm(checked):
    page = checked(
        rf"""{POISSON} The likelihood is
        {spelt(LIKELIHOOD, 2)}
        :\ell(\mu) = \sum_{{j=1}}^m w_j \log\mu - \mu
        The MLE is $\hat\mu = \sum_{{j=1}}^m w_j$."""
    )
    assert page.wrong == [page.steps[0]]
    assert "follows from an earlier formula" in page.steps[1].judgement.message


def test_every_report_gives_the_model_the_guesses_and_the_share_that_was_verified():
    report = check(f"# Counts\n\n{POISSON}\n\n$$Q = \\sqrt{{\\sigma^2}} = \\sigma$$")
    for text in (report.text(), report.github(), report.html(), report.json()):
        assert "w_i ~ Poisson(μ), independently" in text
        assert "σ > 0" in text.replace("&gt;", ">")
    assert "text:3: model:" in report.text()
    assert "Verified: 1 of 2 (50%)" in report.text()


def test_the_summary_says_what_would_have_more_checked():
    assert "Write each, as in" in " ".join(check("$$Q = u v = 12$$").text().split())
