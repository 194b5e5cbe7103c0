"""What must raise no alarm, and what must not be called verified."""

import pytest

INNOCENT = {
    "a condition": r":u + 2v = 7",
    "a system of equations": r"""
        :\sum_{i=1}^n (y_i - a - b t_i) = 0
        :\sum_{i=1}^n t_i (y_i - a - b t_i) = 0""",
    "a name given in words": r"""
        Write $h$ for the number of heads.
        :L = \prod_{i=1}^n q^{z_i} = q^h""",
    "numbers given in words": r":L = q^h (1-q)^t = q^7 (1-q)^3",
    "a new exercise": r"""
        ## Exercise 1
        :g(u) = u^2
        ## Exercise 2
        :g(u) = u^3""",
    "a special case that an earlier section ended with": r"""
        ## In general
        :P(X = 1) = \frac{s + a}{n + a + b}
        ## A flat prior
        :a = 1
        :b = 1
        :P(X = 1) = \frac{s + 1}{n + 2}
        ## An example
        Let $n = 3$, $s = 2$, $a = 2$ and $b = 3$.
        :P(X = 1) = \frac{4}{8}""",
    "two models": r"""
        :A(m_1) = n \log 2
        :A(m_0) = n \log 3
        :d = A(m_1) - A(m_0) = n \log \frac23""",
    "entries that are equal": r"""
        :S = \sum_{k=1}^K w_k
        :w_k^2 = w_K^2""",
    "odds that are given": r":P(A \mid B) = 2 P(B \mid A)",
    "a complement": r"Take $P(B \mid A) = 0.9$ and $P(B \mid A^c) = 0.2$.",
    "a scale for a rate": r"""
        :X \sim \mathrm{Gamma}(a, b)
        :E[X] = a b""",
    "a logarithm to base 2": r":H = \frac12 \log 4 = 1",
    "a product that ends at a dot": r":Q = \prod_{i=1}^n t_i e^{-r} \cdot r^a = r^a e^{-nr} \prod_{i=1}^n t_i",
    "rounding on the way": r":w = 1.96 \times 0.96 = 1.89",
    "an equation in a probability": r"""
        :P(X < c) = P(X > c)
        :P(X < c) = 1 - P(X < c)""",
    "a special case": r"""
        :f(x) = a x^{a-1}
        If $a = 1$, then
        :f(x) = 1
        In general,
        :f'(x) = a (a-1) x^{a-2}""",
    "a case that is set in words": r"""
        :h(t) = a k t^{k-1}
        Lifetimes with no ageing are the special case
        :h(t) = a""",
    "terms that are dropped in words": r"""
        :A = n \log(2 \pi v) + n + 2k
        Software often drops what all models share:
        :A = n \log v + 2k""",
    "a total that is named in words": r":w = \frac{n_1 n_2}{n} = \frac{1}{1/n_1 + 1/n_2}",
    "data that follow a model": r"""
        Here $y_i = b t_i + e_i$ and $R = \sum_{i=1}^n (y_i - b t_i)^2$.
        :\frac{\partial R}{\partial b} = -2 \sum_{i=1}^n t_i (y_i - b t_i)""",
    "group means that are named in words": r"""
        :S = \sum_{i=1}^a \sum_{j=1}^{n_i} [(y_{ij} - \bar{y}_i) + (\bar{y}_i - \bar{y})]^2
        :S = \sum_{i=1}^a \sum_{j=1}^{n_i} (y_{ij} - \bar{y}_i)^2 + \sum_{i=1}^a n_i (\bar{y}_i - \bar{y})^2""",
    "fitted values": r":S = \sum_{i=1}^n (\hat y_i + e_i)^2 = \sum_{i=1}^n \hat y_i^2 + \sum_{i=1}^n e_i^2",
    "a least-squares slope": r"""
        :S = \sum_{i=1}^n (y_i - b_{OLS} x_i)^2 = \sum_{i=1}^n y_i^2 - b_{OLS} \sum_{i=1}^n x_i y_i""",
    "an estimate that centres the data": r"""
        :S = \sum_{i=1}^n (x_i - \hat m + \hat m - m)^2 = \sum_{i=1}^n (x_i - \hat m)^2 + n (\hat m - m)^2""",
    "the total of a row": r":S = \sum_{i=1}^a \sum_{j=1}^b n_{ij} \log n_{i+} = \sum_{i=1}^a n_{i+} \log n_{i+}",
    "differentials": r"Put $u = t^3$, so $du = 3 t^2 dt$ and $dt = \frac13 u^{-2/3} du$.",
    "a vector with a labelled entry": r"""
        Let $f(x) = x_m x$.
        :\sum_{i=1}^n f(x_i) = x_m \sum_{i=1}^n x_i""",
}
UNEARNED = {
    "the derivative of an undefined name": r":\frac{\partial L}{\partial u} = 0",
    "a sum of variances without independence": r":V = \mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y)",
    "a row below an identity": r"""
        :b = a + 1
        :b = 1 + a
        :w(a) = 3 b""",
    "a size taken for a constant": r"""
        :q = \frac{m}{N}
        :q = \frac{m}{K}""",
    "a convention that the page has settled": r"""
        :X \sim \mathrm{Exp}(r)
        :E[X] = \frac1r
        :\mathrm{Var}(X) = r^2""",
    "a late assumption": r"""
        Now $Q = (m + u)^2 = u^2 + 2m$.

        From here on, set $m = 0$.
        :R = Q + 1 = u^2 + 2""",
    "a proportionality in an index": r"""
        :q(k) = w_k
        :q(k) \propto w_k^2""",
    "matrices": r":M = \mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A}",
    "a likelihood taken for a probability": r":Q = L(u \mid v) L(v) = L(v \mid u) L(u)",
}


@pytest.mark.parametrize("kind", INNOCENT)
def test_no_false_alarm(checked, kind):
    page = checked(INNOCENT[kind])
    assert not page.wrong
    assert not any("refused" in step.judgement.message for step in page.steps)


@pytest.mark.parametrize("kind", UNEARNED)
def test_no_unearned_verdict(checked, kind):
    assert not checked(UNEARNED[kind]).last.judgement.verified


@pytest.mark.parametrize("slip", [r"+ n \hat m", r"- \hat m"])
def test_a_slip_beside_an_undefined_estimate_is_still_found(checked, slip):
    page = checked(rf":S = \sum_{{i=1}}^n (x_i - \hat m) = \sum_{{i=1}}^n x_i {slip}")
    assert page.wrong == [page.last]


def test_a_second_reading_is_named(checked):
    assert "log has base 2" in checked(INNOCENT["a logarithm to base 2"]).last.judgement.message


def test_the_sum_rule_needs_no_definitions(checked):
    assert checked(r":p(y) = \int p(y \mid u) p(u) \, du").last.judgement.verified


def test_a_slip_that_is_carried_through_gets_one_alarm(checked):
    page = checked(r":Q = (u + 2)^2 - 4 = u^2 + 2u = u (u + 2)")
    assert page.wrong == [page.steps[1]]
    assert page.last.judgement.verified


def test_a_slip_that_the_next_row_undoes_gets_one_alarm(checked):
    page = checked(r":Q = (u + 2)^2 = u^2 + 2u + 4 = 4 + 4u + u^2")
    assert page.wrong == [page.steps[1]]
    assert not page.last.judgement.verified


def test_an_unreadable_side_stops_nothing_else(checked):
    page = checked(r":Q = \wat{u} = u + u = 3u")
    assert page.wrong == [page.last]
    assert "could not be read" in page.steps[1].judgement.message


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (r":Q = \sum_{j=1}^m w_j^2 = w_j \sum_{j=1}^m w_j", "j is used outside its sum"),
        (r":Q = (u + 1)^2 = u^2 + 2u + z", "z appears from nowhere"),
        (r":Q = u + = u + 1", "the row ends in '+', so something is missing"),
        (r":\begin{aligned} a &= u + v \\ a &= u + w \end{aligned}", "a is defined twice, in different ways"),
        (r":Q = \int_{-\infty}^\infty t^{a-1} e^{-t} dt", "the integral takes in negative t, where it is not real"),
        (
            r":Q = \sum_{x=0}^1 g(x) \log h(x) = g(0) \log(1 + h(0)) + g(0) \log(1 + h(0))",
            "the sum is written out with the same term twice",
        ),
        (r":f(u) = c e{-c u}", "these braces print nothing; is a ^ missing before them?"),
        (
            r":Q = u + \sum_{i=1}^n v_i \\ \sum_{i=1}^n w_i",
            "this row goes on with no sign, so its sum multiplies the last term above",
        ),
        (
            "Let $U$ have a normal distribution:\n:U \\sim \\mathrm{Gamma}(c, d), c = 1",
            "the words speak of a Normal distribution, but the formula names a Gamma",
        ),
        (":g(u) = u + 1\n:g(u) = u - 1", "line 3 conflicts with this formula, so one of them has a slip"),
    ],
)
def test_warnings(checked, text, warning):
    assert warning in checked(text).warnings


@pytest.mark.parametrize("left", [r"\sum_{i=1}^n i^2", r"\sum_{i=1}^n \unheardof{i}"])
def test_an_unchecked_claim_is_not_verified_by_being_repeated(checked, left):
    steps = checked(f":{left} = n^3\n:{left} = n^3\n:{left} = n \\cdot n^2").steps
    assert [step.judgement.verdict for step in steps] == ["unchecked"] * 3


@pytest.mark.parametrize("words", ["and the variance", ". The SD is", ", se:", "and the rating", ", so the supply"])
def test_a_formula_that_follows_its_name_starts_a_chain(checked, words):
    page = rf"$\bar x = 10/4 = 2.5$ {words} $= 20/4 = 5$, and its square $= 5^2 = 25$"
    assert not checked(page).wrong
    assert len(checked(page.replace("= 25", "= 35")).wrong) == 1


@pytest.mark.parametrize("words", ["", "which is", ", so", ". Expanding,", ", giving", "or equivalently"])
def test_a_formula_after_linking_words_goes_on_with_the_chain(checked, words):
    assert checked(rf"$Q = (a+b)^2$ {words} $= a^2 + b^2$").wrong


def test_a_value_from_a_table_may_be_rounded(checked):
    assert not checked(r"$P = 2(1-\Phi(2)) = 2 \times 0.0228 = 0.0456$").wrong
    assert checked(r"$P = 2(1-\Phi(2)) = 2 \times 0.0328$").wrong


def test_no_repair_mends_one_end_of_an_interval_and_breaks_the_other(checked):
    (slip,) = checked(r"$5 \pm 4.10 = (0.90, 8.10)$").wrong
    assert slip.suggestion is None


def test_an_estimate_may_be_cut_off_at_the_end_of_its_range(checked):
    assert not checked(":\\hat p = k/n\n:\\hat p = \\min(1/2, k/n)").wrong
    assert checked(":\\hat p = k/n\n:\\hat p = k/(n + 1)").wrong


@pytest.mark.parametrize(
    ("page", "right", "slip"),
    [
        (
            r""":\ell(p) = n \log p
            :\ell(\mu, v) = -\frac{(x - \mu)^2}{2v}
            :\frac{\partial \ell}{\partial \mu} = @""",
            r"\frac{x - \mu}{v}",
            r"\frac{x + \mu}{v}",
        ),
        (
            r"""The effects have $\sum_i \tau_i = 0$.
            :Q = \sum_{i=1}^k (\mu + \tau_i)^2 = @ + \sum_{i=1}^k \tau_i^2""",
            r"k \mu^2",
            r"\mu^2",
        ),
        (
            r""":\psi(t) = e^{-t}
            :Q = \psi'(t)^2 = @""",
            "e^{-2t}",
            "e^{2t}",
        ),
    ],
)
def test_a_name_is_taken_as_the_page_means_it(checked, page, right, slip):
    assert checked(page.replace("@", right)).last.judgement.verified
    assert checked(page.replace("@", slip)).last.judgement.verdict == "wrong"


@pytest.mark.parametrize(
    "page",
    [
        r""":\Gamma(a + 1) = a \Gamma(a)
        :\Gamma(a + 1) \approx \sqrt{2 \pi a} (a/e)^a""",
        r""":D(p \| q) = \frac12 \log 4 = \log 2
        :D(q \| p) = \frac14 \log 9 = \frac12 \log 3""",
        r""":D = \sum_{k=0}^\infty \frac{a^k e^{-a}}{k!} (k \log\frac ab + b - a) = a \log\frac ab + b - a
        For exponential laws,
        :D = \int_0^\infty a e^{-ay} (\log\frac ab - (a - b) y) dy""",
        r"""# Moments
        :E[Y] = \int_0^1 4 y^4 dy = \frac45
        ## A broken stick
        :E[Y] = \int_0^1 \int_0^x \frac yx dy dx = \frac14""",
        r"""# Covariance
        :Q = E[XY] - \nu E[X] - \mu E[Y] + \mu\nu = E[XY] - \mu\nu
        :E[X] = \int_0^1 2 x^2 dx = \frac23
        :E[Y] = \int_0^1 4 y^4 dy = \frac45
        :E[XY] = \int_0^1 \frac83 y^5 dy = \frac49""",
        r"""**Log-logistic.**
        :S(t) = \frac{1}{1 + t^k}
        **Exponential.**
        :h(t) = b
        :f(t) = h(t) S(t) = b e^{-bt}""",
        r"""Freeze the responsibilities and write $N_k = \sum_{n=1}^N r_{nk}$.
        :r_{11} = \frac{1}{1 + e^{-4}} \approx 0.982
        :r_{21} = \frac{1}{1 + e^{0}} = 0.5
        :r_{31} = \frac{1}{1 + e^{4}} \approx 0.018
        :N_1 = r_{11} + r_{21} + r_{31} = 1.5""",
        r"""# Growth
        :E[Z_n] = \mu^n
        # The critical case
        :P(Z_n > 0) = \frac{1}{n + 1}
        :Q = \frac{E[Z_n]}{P(Z_n > 0)} = n + 1""",
    ],
)
def test_another_case_of_a_name_raises_no_alarm(checked, page):
    assert not checked(page).wrong


@pytest.mark.parametrize(("factor", "is_right"), [("2", True), ("3", False)])
def test_the_data_are_fixed_in_a_posterior_although_the_model_gives_them_a_formula(checked, factor, is_right):
    step = rf"p(\theta \mid y) \propto \exp(-(y - a \theta)^2) \propto \exp(-a^2 \theta^2 + {factor} a \theta y)"
    assert checked(f"Let $y = a \\theta + e$.\n:{step}").last.judgement.verified == is_right


@pytest.mark.parametrize(
    "page",
    [
        "@\nA centred design has $\\sum_i x_i = 0$.",
        "If $\\sum_i x_i = 0$, the design is called centred. In general,\n@",
    ],
)
def test_a_sum_that_is_zero_in_a_special_case_hides_no_slip(checked, page):
    step = r":Q = \sum_{i=1}^n (a + x_i)^2 = n a^2 + \sum_{i=1}^n x_i^2"
    assert not any(each.judgement.verified for each in checked(page.replace("@", step)).steps)
