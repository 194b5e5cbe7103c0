"""Pages about latent variables. In ⟦a¦b⟧, a is right and b is a slip."""

import re

import pytest

from derivations.proof.judge import Verdict

CHOICE = re.compile("⟦(.*?)¦(.*?)⟧")
OBJECTIVE = r"""
    With responsibilities $r_{nk}$, the M step maximises
    :Q = \sum_{n=1}^N \sum_{k=1}^K r_{nk} (\log w_k + x_n \log b_k - b_k)
"""
BOUND = r":\mathcal L(q) = \sum_z q(z) \log \frac{p(x, z)}{q(z)}" + "\n"

TWINS = {
    "a weight called pi": r"""Let $0 < \pi < 1$.
        :\frac{d}{d\pi} (a \log \pi + b \log(1 - \pi)) = \frac{a}{\pi} ⟦-¦+⟧ \frac{b}{1 - \pi}""",
    "jensen": r":\log p(x) = \log \sum_z q(z) \frac{p(x, z)}{q(z)} ⟦\ge¦\le⟧ \sum_z q(z) \log \frac{p(x, z)}{q(z)}",
    "jensen as an equation": r":F = \log E_{p(z)}[p(x \mid z)] ⟦\ge¦=⟧ E_{p(z)}[\log p(x \mid z)]",
    "jensen with weights": r"""Let $q_k > 0$ and $\sum_{k=1}^K q_k = 1$.
        :F = \log \sum_{k=1}^K q_k f_k ⟦\ge¦\le⟧ \sum_{k=1}^K q_k \log f_k""",
    "decomposition": BOUND + r":\log p(x) = \mathcal L(q) + \mathrm{KL}(q(z) \| ⟦p(z \mid x)¦p(z)⟧)",
    "bare divergence": BOUND + r":\log p(x) = \mathcal L(q) ⟦+¦-⟧ \mathbb{KL}(q \| p)",
    "entropy": BOUND + r":= \langle \log p(x, z) \rangle_q ⟦+¦-⟧ H[q(z)]",
    "order of a divergence": BOUND + r":= E_q[\log p(x \mid z)] - D_{KL}(⟦q(z) \| p(z)¦p(z) \| q(z)⟧)",
    "a q that is not written out": r":\log p(x) = E_q[\log p(x, z)] + H(q) ⟦+¦-⟧ KL(q \| p(z \mid x))",
    "lost term": BOUND + r":= \sum_z q(z) \log \frac{p(z \mid x)}{q(z)} ⟦+ \log p(x)¦⟧",
    "old parameters": r"""
        :Q = E_{z \mid x, \theta^{old}}[\log p(x, z \mid \theta)]
        := \sum_z p(z \mid x, ⟦\theta^{old}¦\theta⟧) \log p(x, z \mid \theta)""",
    "a label for each observation": r"""
        :F = \sum_i \log \sum_{z^{(i)}} p(x^{(i)}, z^{(i)}; \theta)
        :⟦\ge¦\le⟧ \sum_i \sum_{z^{(i)}} Q_i(z^{(i)}) \log \frac{p(x^{(i)}, z^{(i)}; \theta)}{Q_i(z^{(i)})}""",
    "bayes for a label": r":p(z = k \mid x) = \frac{p(x, z = k)}{\sum_{j=1}^K ⟦p(z = j)¦⟧ p(x \mid z = j)}",
    "other letters": r"""Let $g(u)$ be any density.
        :F = E_g[\log \frac{f(y, u \mid a)}{g(u)}] = \log f(y \mid a) ⟦-¦+⟧ KL(g(u) \| f(u \mid y, a))""",
    "normal divergence": r"""Let $q(z) = N(z \mid m, s^2)$ and $p(z) = N(z \mid 0, 1)$.
        :KL(q(z) \| p(z)) = \frac12 (m^2 + s^2 - 1 ⟦-¦+⟧ \log s^2)""",
    "stated update": OBJECTIVE + r":b_k^{(t+1)} = \frac{\sum_n r_{nk} x_n}{⟦\sum_n r_{nk}¦N⟧}",
    "stated weights": OBJECTIVE + r":\hat w_k = \frac{1}{⟦N¦K⟧} \sum_n r_{nk}",
    "multiplier": OBJECTIVE
    + r""":L = Q + \lambda (\sum_k w_k - 1)
        :\frac{\partial L}{\partial w_k} = \frac{\sum_n r_{nk}}{w_k} + \lambda = 0
        :\lambda = ⟦-N¦N⟧""",
    "held responsibilities": r"""The E step gives
        :\gamma(z_{nk}) = \frac{w_k e^{-b_k x_n}}{\sum_{j=1}^K w_j e^{-b_j x_n}}
        :Q = \sum_{n=1}^N \sum_{k=1}^K \gamma(z_{nk}) (\log w_k - b_k x_n)
        :\frac{\partial Q}{\partial b_k} = ⟦-¦⟧\sum_{n=1}^N \gamma(z_{nk}) x_n""",
    "slope of a log-sum": r"""The responsibilities are
        :r_{nk} = \frac{w_k e^{-b_k x_n}}{\sum_{j=1}^K w_j e^{-b_j x_n}}
        :\ell = \sum_{n=1}^N \log \sum_{k=1}^K w_k e^{-b_k x_n}
        :\frac{\partial \ell}{\partial b_k} = ⟦-¦⟧\sum_{n=1}^N r_{nk} x_n""",
    "full conditional of an entry": r"""
        :p(\lambda, \beta \mid y) \propto \prod_{i=1}^n \lambda_i^{y_i + a - 1} e^{-(1 + \beta) \lambda_i} \beta^a
        :p(\lambda_i \mid \beta, y) \propto \lambda_i^{y_i + a - 1} e^{-(1 ⟦+¦-⟧ \beta) \lambda_i}""",
    "mean under q": r"""Let $\tau \sim \mathrm{Gamma}(a, b)$, with a rate $b$. The factor is
        :q(\tau) = \mathrm{Gamma}(\tau \mid c, d)
        :E[\tau] = ⟦\frac{c}{d}¦\frac{c + 1}{d}⟧""",
}

NOT_WRONG = {
    "tight": "Taking for $q$ the posterior itself,\n" + BOUND + r":= \log p(x)",
    "the M step raises Q": r""":Q(\theta) = \sum_z p(z \mid x, \phi) \log p(x, z \mid \theta)
        :Q(\theta^{new}) \ge Q(\theta^{old})""",
    "dropped terms": "Ignoring what is constant,\n" + BOUND + r":= \sum_z q(z) \log p(x, z)",
    "a dropped normaliser": r":\log p(\theta \mid x) = \log p(x \mid \theta) + \log p(\theta)",
    "a dropped evidence": r"""Dropping what is free of $q$,
        :KL(q(z) \| p(z \mid x)) = E_q[\log q(z)] - E_q[\log p(x, z)]""",
    "conditional independence": r":p(a, b) = \sum_c p(a, b, c) = \sum_c p(a \mid c) p(b \mid c) p(c)",
    "a density may exceed 1": r":H = -\int p(x) \log p(x) \, dx \ge 0",
    "a starting value": OBJECTIVE + r":w_k = \frac{1}{K}",
    "a prior": OBJECTIVE + "With a prior,\n" + r":w_k = \frac{1 + \sum_n r_{nk}}{K + N}",
    "weights of unknown total": r"""The M step maximises
        :Q = \sum_{n=1}^N \sum_{k=1}^K a_{nk} (\log b - b c_k x_n)
        :b = \frac{N}{\sum_n \sum_k a_{nk} c_k x_n}""",
    "a total that no formula shows": r"""The responsibilities are
        :r_{nk} = \frac{w_k f_{nk}}{Z_n}
        :\frac{\partial Q}{\partial b} = \sum_{n=1}^N \sum_{k=1}^K r_{nk} (1 / b - c_k x_n) = 0
        :b = \frac{N}{\sum_n \sum_k r_{nk} c_k x_n}""",
    "part of the function": r"""The M step maximises
        :Q = -\sum_{n=1}^N \sum_{k=1}^K r_{nk} \frac{(x_n - m_k)^2}{2 v_k}
        :v_k = \frac{\sum_n r_{nk} (x_n - m_k)^2}{\sum_n r_{nk}}""",
}


@pytest.mark.parametrize("text", TWINS.values(), ids=TWINS)
def test_a_right_step_is_verified_and_its_twin_is_wrong(checked, text):
    right, slipped = checked(CHOICE.sub(r"\1", text)), checked(CHOICE.sub(r"\2", text))
    assert right.last.judgement.verified and not right.wrong
    assert slipped.wrong == [slipped.last]


@pytest.mark.parametrize("text", NOT_WRONG.values(), ids=NOT_WRONG)
def test_what_may_rest_on_the_words_is_neither_wrong_nor_verified(checked, text):
    page = checked(text)
    assert not page.wrong and not page.last.judgement.verified


def test_responsibilities_must_add_up_to_one(checked):
    text = r"""The likelihood is $\prod_{n=1}^N p(x_n)$. The responsibilities are
        :r_{nk} = \frac{w_k e^{-b_k x_n}}{\sum_{j=1}^K ⟦w_j¦⟧ e^{-b_j x_n}}"""
    verdicts = [checked(CHOICE.sub(choice, text)).last.judgement.verdict for choice in (r"\1", r"\2")]
    assert verdicts == [Verdict.GIVEN, Verdict.WRONG]


def test_a_slip_in_a_bound_gives_one_alarm(checked):
    page = checked(r""":\log p(x) = \log E_q[\frac{p(x \mid z)}{q(z)}] \ge E_q[\log p(x, z)] - E_q[\log q(z)]""")
    assert page.wrong == [page.steps[0]]
    assert page.steps[0].suggestion == "p(x, z) for p(x | z)"


def test_a_reason_may_run_over_a_row(checked):
    page = checked(r":\begin{aligned} (a + b) c &= a c + b c && \text{multiply by} \\ & && \quad c \end{aligned}")
    assert page.last.judgement.verified


def test_a_parameter_in_a_condition_sets_no_convention(checked):
    page = checked(r"""A prior for the precision is conjugate if the other parameter is known.
        :p(m) = N(m \mid 0, s) = \frac{1}{\sqrt{2 \pi s}} e^{-m^2 / (2 s)}""")
    assert page.last.judgement.verified


def test_the_list_of_one_example_is_a_number_in_another_model(checked):
    page = checked(r"""# Models
        ## A mixture
        ### Example
        The means are $\mu = (1, 4)$.
        ## One mean
        ### The model
        :(x - \mu)^2 = x^2 - 2 x \mu + \mu^2""")
    assert page.last.judgement.verified
