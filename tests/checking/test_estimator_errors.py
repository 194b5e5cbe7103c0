"""The errors of a page's maximum likelihood estimate, and its likelihood ratio statistic."""

import json

import pytest

from derivations import check

RATE = r"Let $x_1, \dots, x_n$ be iid Exponential($\lambda$). The MLE is $\hat{\lambda} = 1/\bar{x}$."
UNBIASED = r"Let $x_1, \dots, x_n$ be iid Exponential($\lambda$). Take $\hat{\lambda} = (n - 1)/(n \bar{x})$."
COUNTS = r"Let $x_1, \dots, x_n$ be iid Poisson($\mu$). We test $\mu = \mu_0$."
KNOWN = r"Let $X_1, \dots, X_n$ be iid $N(\mu, \sigma^2)$, where the variance $\sigma^2$ is known."
END = r"Let $X_1, \dots, X_n$ be iid Uniform$(0, \theta)$. The MLE is $\hat{\theta} = \max_i X_i$."


def verdict_on(line, opening, folder):
    page = folder / "page.md"
    page.write_text(f"{opening}\n\n$${line}$$\n", encoding="utf-8")
    (file,) = json.loads(check(page, jobs=1).json())["files"]
    return next(step["verdict"] for step in file["steps"] if step["line"] == 3)


@pytest.mark.parametrize(
    ("opening", "left", "right", "slip"),
    [
        (RATE, r"E[\hat{\lambda}]", r"\frac{n}{n - 1} \lambda", r"\frac{n}{n + 1} \lambda"),
        (RATE, r"\mathrm{Bias}(\hat{\lambda})", r"\frac{\lambda}{n - 1}", r"\frac{\lambda}{n}"),
        (
            COUNTS,
            r"-2 \log \Lambda",
            r"2 n (\bar{x} \log(\bar{x}/\mu_0) - \bar{x} + \mu_0)",
            r"2 n (\bar{x} \log(\bar{x}/\mu_0) + \bar{x} - \mu_0)",
        ),
        (KNOWN, r"-2 \ln \lambda(x)", r"n (\bar{X} - \mu_0)^2/\sigma^2", r"(\bar{X} - \mu_0)^2/\sigma^2"),
        (END, r"\mathrm{Var}(\hat{\theta})", r"\frac{n \theta^2}{(n + 1)^2 (n + 2)}", r"\frac{n \theta^2}{n + 2}"),
        (END, r"\mathrm{MSE}(\hat{\theta})", r"\frac{2 \theta^2}{(n + 1)(n + 2)}", r"\frac{\theta^2}{(n + 1)(n + 2)}"),
    ],
)
def test_an_error_is_compared_with_the_derived_one(opening, left, right, slip, tmp_path):
    assert verdict_on(f"{left} = {right}", opening, tmp_path) in ("proved", "tested")
    assert verdict_on(f"{left} = {slip}", opening, tmp_path) == "wrong"


@pytest.mark.parametrize(
    ("opening", "line"),
    [
        (COUNTS, r"-2 \log \Lambda = -2 n (\bar{x} \log(\bar{x}/\mu_0) - \bar{x} + \mu_0)"),
        (COUNTS, r"-2 \log \Lambda = 2 n (\bar{x} \log(\mu_1/\mu_0) - \mu_1 + \mu_0)"),
        (KNOWN, r"-2 \log \Lambda = n \log(1 + (\bar{X} - \mu_0)^2/\hat{\sigma}^2)"),
        (END, r"-2 \log \Lambda = 2 n \log(\theta_0/\max_i X_i)"),
        (UNBIASED, r"E[\hat{\lambda}] = \lambda"),
        (RATE, r"\mathrm{Var}(\hat{\lambda}) = \hat{\lambda}^2/n"),
        (RATE, r"\mathrm{Var}(\hat{\lambda}) = 1/(n \bar{x}^2)"),
        (RATE, r"\mathrm{Var}(\hat{\lambda}) = 0.04"),
        (RATE, r"\mathrm{Var}(\hat{\lambda}) = \lambda^2/n"),
    ],
)
def test_another_estimator_and_the_large_sample_variance_raise_no_alarm(opening, line, tmp_path):
    assert verdict_on(line, opening, tmp_path) != "wrong"
