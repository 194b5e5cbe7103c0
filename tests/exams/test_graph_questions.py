"""Questions on groups, several samples and latent variables: their keys against NumPy, and their marking."""

import numpy as np
import pytest
from scipy import stats

from derivations import InputError

GIBBS = 'model = "w ~ Dirichlet(alpha); lambda[k] ~ Gamma(a, b); z_n ~ Categorical(w); x_n ~ Poisson(lambda[z_n])"\n'
PRIORS = "set = { alpha = [2, 2], a = 2, b = 0.5 }\n"
EM = 'model = "z_n ~ Categorical(w); x_n ~ Normal(mu[z_n], v[z_n])"\n'
GROUPS = 'model = "y_n ~ Normal(mu[g_n], v); known g"\n'


def values(question, place):
    return [entry["value"] for entry in question["parts"][place]["answer"]["entries"]]


def assert_marks(marked, built, right, wrong):
    answers = [(part, text) for table in (right, wrong) for part, texts in table.items() for text in texts]
    earned = {answer for answer, mark in marked(built, answers).items() if mark.is_right}
    assert earned == {(part, text) for part, texts in right.items() for text in texts}


def test_one_iteration_of_em(build, marked):
    built = build(
        EM + "truth = { w = [0.5, 0.5], mu = [0, 5], v = [1, 1] }\nsize = 6\n"
        "from = { w = [0.4, 0.6], mu = [1, 4], v = [2, 2] }\n"
        'ask = ["em.step.mu", "em.step.mu_formula", "em.step.v_formula"]'
    )
    (question,) = built.questions
    x = np.array(question["data"])
    r = [0.4, 0.6] * stats.norm.pdf(x[:, None], [1, 4], 2**0.5)
    r /= r.sum(axis=1, keepdims=True)
    first, second = x @ r / r.sum(axis=0)
    assert values(question, 0) == [pytest.approx([first, second])]
    assert question["set"] == {"K": 2, "from": {"w": [0.4, 0.6], "mu": [1, 4], "v": [2, 2]}}
    sheet, key = built.text("worksheets/01.md"), built.text("solutions/01.md")
    assert r"\mu = (1, 4)" in sheet
    assert "| $z_n$" not in sheet
    assert "| $r_{n,1}$" in key
    assert "Lagrangian" not in key  # no part asks for the weights
    right = {
        "em.step.mu": [f"{first:.4g}, {second:.4g}", f"mu_2 = {second:.4g} and mu_1 = {first:.4g}"],
        "em.step.mu_formula": [
            "sum_n r_nk x_n / N_k",
            r"\frac{\sum_i r_{ik} x_i}{\sum_i r_{ik}}",
            "sum(r[n,k]*x[n])/Nk",
        ],
        "em.step.v_formula": ["sum_n r_nk (x_n - mu_k^new)^2 / N_k", "sum_n r_nk x_n^2 / N_k - muhat_k^2"],
    }
    wrong = {
        "em.step.mu": [f"{second:.4g}, {first:.4g}", f"v = ({first:.4g}, {second:.4g})"],
        "em.step.mu_formula": ["sum_n r_nk x_n / N", "xbar", "muhat_k"],
        "em.step.v_formula": ["sum_n r_nk (x_n - mu_k)^2 / N"],
    }
    assert_marks(marked, built, right, wrong)


def test_conditionals_at_a_given_state(build, marked):
    built = build(
        GIBBS + PRIORS + "data = [1, 7, 2]\nfrom = { z = [1, 2, 1] }\n"
        'ask = ["gibbs.lambda", "gibbs.w", "gibbs.w.family", "gibbs.lambda_formula"]'
    )
    right = {
        "gibbs.lambda": [
            "Gamma(5, 2.5), Gamma(9, 1.5)",
            "lambda_2 ~ Gamma(9, 3/2); lambda_1 ~ Gamma(5, 5/2)",
            "shape = (5, 9), rate = (2.5, 1.5)",
            "a_1 = 5, b_1 = 5/2 = 2.5, a_2 = 9, b_2 = 1.5",
            "5, 9; 2.5, 1.5",
        ],
        "gibbs.w": ["Dirichlet(4, 3)", "4, 3"],
        "gibbs.w.family": ["Dirichlet"],
        "gibbs.lambda_formula": [r"Gamma(a + \sum_{n: z_n = k} x_n, b + N_k)"],
    }
    wrong = {
        "gibbs.lambda": [
            "Gamma(9, 1.5), Gamma(5, 2.5)",
            "Beta(5, 2.5), Beta(9, 1.5)",
            "Gamma(5, 2.5)",
            "5, 9, 2.5, 1.5",
        ],
        "gibbs.w": ["Dirichlet(3, 4)", "alpha_1 = 4, alpha_2 = 7 = 3"],
        "gibbs.w.family": ["Beta"],
        "gibbs.lambda_formula": ["Gamma(a + sum_n x_n, b + N_k)", "Beta(a + sum_n I(z_n = k) x_n, b + N_k)"],
    }
    assert_marks(marked, built, right, wrong)


def test_a_drawn_state_has_only_what_the_conditional_needs(build):
    built = build(GIBBS + PRIORS + 'size = [5, 8]\nask = ["gibbs.lambda"]', variants=2)
    for question in built.questions:
        assert list(question["set"]["from"]) == ["z"]
        members = np.array(question["set"]["from"]["z"]) == [[1], [2]]
        assert values(question, 0) == [list(2 + members @ question["data"]), list(0.5 + members.sum(axis=1))]
    assert "| $z_n$" in built.text("worksheets/01.md")


def test_groups_are_drawn_evenly_about_their_own_means(build, marked):
    built = build(GROUPS + 'truth = { mu = [0, 100], v = 1 }\nsize = 6\nask = ["mle", "mle.v_formula"]')
    (question,) = built.questions
    assert question["set"]["g"] == [1, 1, 1, 2, 2, 2]
    y = np.reshape(question["data"], (2, 3))
    (first, second), v = y.mean(axis=1), y.var(axis=1).mean()
    assert np.abs(y - [[0], [100]]).max() < 3
    assert values(question, 0) == [pytest.approx([first, second]), pytest.approx(v)]
    right = {
        "mle": [f"v = {v:.5g}, mu_1 = {first:.5g}, mu_2 = {second:.5g}", f"{first:.5g}, {second:.5g}, {v:.5g}"],
        "mle.v_formula": ["sum_n (y_n - mu[g_n])^2 / N"],
    }
    assert_marks(marked, built, right, {"mle.v_formula": ["sum_n (y_n - ybar)^2 / N"]})


def test_samples_by_name(build):
    source = 'model = "x ~ Poisson(lambda); y ~ Poisson(2*lambda)"\ndata = { x = [1, 2], y = [3, 4, 5] }\nask = "mle"'
    (question,) = build(source).questions
    assert question["data"] == {"x": [1, 2], "y": [3, 4, 5]}
    assert values(question, 0) == [15 / 8]


def test_the_mean_field_of_one_sample_is_a_fixed_point(build):
    model = 'model = "mu ~ Normal(0, 4); tau ~ Gamma(2, 2); x ~ Normal(mu, 1/tau)"\n'
    (question,) = build(model + 'size = 4\nask = ["mean_field.mu", "mean_field.tau"]').questions
    x, (mean, var), (shape, rate) = np.array(question["data"]), values(question, 0), values(question, 1)
    assert (1 / var, mean) == pytest.approx((1 / 4 + 4 * shape / rate, var * x.sum() * shape / rate))
    assert (shape, rate) == pytest.approx((4, 2 + ((x - mean) ** 2 + var).sum() / 2))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (GIBBS + 'ask = "gibbs.lamda"', "did you mean '?gibbs.lambda"),
        (GIBBS + PRIORS + 'data = [1, 2]\nask = "gibbs.w"', "from: .* present value for z"),
        (GIBBS + PRIORS + 'data = [1, 2]\nfrom = { q = 1 }\nask = "gibbs.w"', "from: "),
        (GIBBS + 'from = { z = [1, 2] }\nask = "gibbs.w"', "needs 'size' or 'data'"),
        (EM + 'size = 5\nask = "em.step"', "truth: w has no prior"),
        (GROUPS + 'truth = { mu = [0, 1], v = -1 }\nsize = 4\nask = "mle"', "truth: v"),
        (GROUPS + 'truth = { mu = [0, 1], v = 1 }\nset = { g = [1, 2, 2] }\nsize = 4\nask = "mle"', "size is 3"),
    ],
)
def test_refusals(build, source, message):
    with pytest.raises(InputError, match=message):
        build(source)
