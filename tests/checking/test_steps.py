"""Each page is right with the first of the two spellings in «…¦…», and has one slip with the second."""

import re

import pytest

PAGES = {
    "algebra": r":S = \sum_{i=1}^n (y_i - c)^2 = \sum_{i=1}^n y_i^2 «-¦+» 2c\sum_{i=1}^n y_i + nc^2",
    "a series": r"""
        Let $0 < q < 1$.
        :T = \sum_{j=0}^\infty q^j = \frac{1}{1«-¦+»q}""",
    "a definite integral": r":\int_0^\infty t^2 e^{-t} dt = «2¦3»",
    "an antiderivative": r":\int t e^{2t} dt = \frac{t}{2} e^{2t} - \frac{1}{«4¦2»} e^{2t} + C",
    "rounding": r":z = \frac{2}{\sqrt{7}} \approx «0.756¦0.765»",
    "an interval": r":I = 20.4 \pm 1.25 = («19.15¦19.65», 21.65)",
    "a row that must not end a page": r":w = \exp\bigl(u \\* «-¦+» v\bigr) = e^u / e^v",
    "a size for an index": r"""
        :p(y) = \sum_{j=1}^K p(y \mid h_j) p(h_j)
        :p(h_k, y) = p(y \mid h_«k¦K») p(h_k)""",
    "a number in Bayes' rule": r":p(u \mid v) = «¦2» \frac{p(v \mid u) p(u)}{p(v)}",
    "a total that cannot be": r"""
        :w_j = \frac{e^{s_j}}{\sum_{l=1}^m e^{s_l}}
        :\sum_{j=1}^m w_j = «1¦2»""",
    "a name that cancels": r":\sum_{i=1}^n e^{s_i} = e^m \sum_{i=1}^n e^{s_i «-¦+» m} = e^m \sum_{j=1}^n e^{s_j - m}",
    "a second moment given data": r"""
        :E[T \mid y] = a
        :E[T^2 \mid y] = a (a + 1)
        :\mathrm{Var}[T \mid y] = «a¦2a»""",
    "an inequality": r":g = e^{u} - 1 - u «\ge¦\le» 0",
    "a definition that follows": r"""
        :W = \sum_{i=1}^n (y_i - \bar y)^2 = \sum_{i=1}^n y_i^2 - «n¦2n» \bar y^2
        where $\bar y = \frac1n \sum_{i=1}^n y_i$.""",
    "a restatement": r"""
        :h(u) = u^2 + 2u + 1
        :h(u) = (u «+¦-» 1)^2""",
    "a function without its argument": r"""
        :\ell(\mu, \sigma^2) = -\frac n2 \log \sigma^2 - \frac{S}{2\sigma^2}
        :\frac{\partial \ell}{\partial \sigma^2} = -\frac{n}{2\sigma^2} + \frac{S}{«2¦4»\sigma^4}""",
    "a slope at a parameter": r"""
        :f(x) = (x - c)^3 + c x
        :f'(c) = «c¦2c»""",
    "an inverse": r"""
        :F(t) = 1 - e^{-t/s}
        :F^{-1}(u) = «-¦»s \log(1 - u)""",
    "cases": r"""
        :g(t) = \begin{cases} 3t^2 & t > 0 \\ 0 & \text{otherwise} \end{cases}
        :Q = \int_{-1}^2 g(t) dt = «8¦9»""",
    "an additive constant": r":\ell(q) = \log(5 q^a (1-q)^b) = a \log q «+¦-» b \log(1-q) + \text{const}",
    "an estimate": r"""
        :\ell(s) = -n \log s - \frac1s \sum_{i=1}^n t_i
        :\ell'(s) = -\frac ns + \frac{1}{s^2} \sum_{i=1}^n t_i = 0
        :\hat s = \frac{1}{«n¦n-1»} \sum_{i=1}^n t_i""",
    "the second of two estimates": r"""
        :\ell(m, v) = -\frac n2 \log v - \frac{1}{2v} \sum_{i=1}^n (t_i - m)^2
        :\frac{\partial \ell}{\partial m} = \frac1v \sum_{i=1}^n (t_i - m)
        :\frac{\partial \ell}{\partial v} = -\frac{n}{2v} + \frac{1}{2v^2} \sum_{i=1}^n (t_i - m)^2
        With $\bar t = \frac1n \sum_{i=1}^n t_i$, these vanish at $\hat m = \bar t$ and
        :\hat v = \frac{1}{«n¦n+1»} \sum_{i=1}^n (t_i - \bar t)^2""",
    "a row of an equation": r"""
        :\frac{a}{u} = \frac{b}{1 - u}
        :a (1 «-¦+» u) = b u""",
    "a kernel by Bayes' rule": r"""
        :p(D \mid r) = r^h (1-r)^t
        :r \sim \mathrm{Beta}(2, 5)
        :p(r \mid D) \propto r^{h+«1¦2»} (1-r)^{t+4}""",
    "a posterior after a tilde": r"""
        :p(r \mid y) \propto r^6 e^{-3r}
        :r \mid y \sim \mathrm{Gamma}(«7¦6», 3)""",
    "the product rule": r":p(u \mid v) = \frac{p(v \mid u) p(«u¦v»)}{p(«v¦u»)}",
    "probabilities with numbers": r"""
        Take $P(A) = 0.2$, $P(+|A) = 0.9$ and $P(+|A^c) = 0.1$. Then $P(A^c) = 0.8$.
        :P(+) = P(+|A) P(A) + P(+|A^c) P(A^c) = 0.9 \cdot 0.2 + 0.1 \cdot «0.8¦0.9»""",
    "a moment of a stated distribution": r"""
        :X \sim \mathrm{Poisson}(m)
        :E[X^2] = m «+¦-» m^2""",
    "the variance of a mean": r"""
        The $X_i \sim N(\mu, \sigma^2)$ are independent, and $\bar X = \frac1n \sum_{i=1}^n X_i$.
        :\mathrm{Var}(\bar X) = \frac{\sigma^2}{«n¦n^2»}""",
    "a divergence": r"""
        :d = \mathrm{KL}[N(m, s^2) \| N(0, 1)] = \frac12 (s^2 + m^2 - 1) «-¦+» \log s""",
    "an inner product": r":R = \sum_{i=1}^n (y_i + 1)^2 = y^\top y + «2¦3» \sum_{i=1}^n y_i + n",
    "a worked example": r"""
        ## Theory
        :\hat q = \frac{h + 1}{m + 2}
        ## Numbers
        Take $h = 3$ and $m = 10$.
        :\hat q = \frac{«4¦3»}{12}""",
    "a value that was not put in": r"""
        Later we take $m = 0$.
        :Q = (m + u)^2 = m^2 «+¦-» 2mu + u^2""",
}


def spelt(page, choice):
    return re.sub("«(.*?)¦(.*?)»", lambda both: both[choice], page)


@pytest.mark.parametrize("kind", PAGES)
def test_the_right_page_is_verified_without_alarm(checked, kind):
    page = checked(spelt(PAGES[kind], 1))
    assert not page.wrong
    assert not page.warnings
    assert any(step.judgement.verified for step in page.steps[-2:])


@pytest.mark.parametrize("kind", PAGES)
def test_the_slip_gives_one_alarm_with_a_counterexample(checked, kind):
    (step,) = checked(spelt(PAGES[kind], 2)).wrong
    assert {"left side", "right side"} <= set(step.judgement.counterexample)


@pytest.mark.parametrize(
    ("step", "suggestion"),
    [
        (r"\prod_{j=1}^J w_j^{m_j} w_j = \prod_{j=1}^J w_j^{m_J + 1}", "m_j for m_J"),
        (r"\log(u/v) = \log u + \log v", "log u − log v for log u + log v"),
        (r"\sum_{i=1}^n t_i + t_{n+1} = \sum_{i=1}^{n+2} t_i", "1 for 2"),
    ],
)
def test_the_likely_repair_is_named(checked, step, suggestion):
    assert checked(f":Q = {step}").last.suggestion == suggestion


def test_a_wrong_vector_is_repaired_under_its_own_index(checked):
    (slip,) = checked(r": Q = \log \prod_{i=1}^{k} y_i! = \sum_{j=1}^{k} \log \Gamma(k_j + 1)").wrong
    assert slip.suggestion == "y_j for k_j"
