"""General formulas: stored in a key, and compared with what students type."""

from functools import cache

import pytest
from sympy import Function, Symbol

from derivations.checking.interpret.reference import reference_for
from derivations.errors import InputError, OutOfReachError
from derivations.exams.key import record
from derivations.exams.key.formulas import formulas_answer
from derivations.exams.key.prefix import from_prefix
from derivations.exams.marking.labels import Asked
from derivations.exams.marking.marker import Mark, Marker
from derivations.inference.core.solution import Quantity
from derivations.inference.topics.syllabus import work_out
from derivations.terms.context import Context

COIN = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
DIE = "theta ~ Dirichlet(alpha); x ~ Categorical(theta)"
CALLS = "lambda ~ Gamma(shape=a, rate=b); x ~ Poisson(lambda)"
NORMAL = "x ~ Normal(mu, sigma^2)"
MEAN = "mu ~ Normal(mu_0, tau^2); x ~ Normal(mu, sigma^2); known sigma"
TAXIS = "theta ~ Pareto(b, K); x ~ Uniform(0, theta)"
POWER = "x ~ density(theta*x^(theta-1)) on 0 < x < 1; theta > 0"
LINE = "y_n ~ Normal(mean=b*t_n, var=1); known t"


@cache
def marker(model, result):
    reference, topic = reference_for(model), "information" if result == "jeffreys_prior" else result
    solution = work_out(reference.problem, [topic])
    *_, last = (step for part in solution.derivations if part.topic == topic for step in part.steps)
    found = solution.results[result]
    family = found["family"] if result == "posterior" else None
    quantities = {"": found} if isinstance(found, Quantity) else found.get("parameters", found)
    answer = formulas_answer(
        {label: quantity.formula for label, quantity in quantities.items()},
        last.context.defining(reference.statistics),
        reference.model.unknowns if result == "jeffreys_prior" else (),
    )
    return Marker(record.Formulas.model_validate_json(answer.model_dump_json()), Asked(result, family))


def cases(table):
    return [(model, result, typed) for (model, result), answers in table.items() for typed in answers]


RIGHT = {
    (COIN, "mle"): [
        "N1/N", "N_1/(N_0+N_1)", "n1/n", "1 − N0/N", "sum x_i / n", "sum(x)/n", "sum(xi)/N", "Σx/n", "xbar", "x_bar",
        "x̄", "mean(x)", r"\bar{x}", r"\bar x", r"\frac{N1}{N}", r"$\hat\theta = \frac{1}{n}\sum_{i=1}^n x_i$", "=N1/N",
        "theta = N1/N = xbar", "N₁/N", "(1/n) sum X_i", r"\frac{1}{N}\sum_{n=1}^{N} x_n", "sum(x[i])/n",
        "sum x_n / n", "Σxᵢ/n", "sum_{i=1}^n x_i / n",
    ],
    (COIN, "posterior_mean"): [
        "(a+N1)/(a+b+N)", "(a + sum x_i)/(a + b + n)", r"\frac{a+N_1}{a+b+N_0+N_1}", "E[theta|D] = (N1+a)/(N+a+b)",
        "(a + n xbar)/(a+b+n)", "(a+Nxbar)/(a+b+N)", "a_N/(a_N+b_N)",
    ],
    (COIN, "posterior"): [
        "a+N1, b+N0", "Beta(a+N1, b+N-N1)", "b' = b+N0; a' = a+N1", r"\mathrm{Beta}(\theta \mid a+N_1, b+N_0)",
        "theta | D ~ Beta(a + sum x_i, b + n - sum x_i)",
    ],
    (COIN, "evidence"): ["B(a+N1, b+N0)/B(a,b)", "Gamma(a+b)Gamma(a+N1)Gamma(b+N0)/(Gamma(a)Gamma(b)Gamma(a+b+N))"],
    (COIN, "jeffreys_prior"): ["1/sqrt(theta(1-theta))", "p(theta) ∝ sqrt(N/(theta*(1-theta)))"],
    (DIE, "mle"): ["N_k/N", "Nk/N", "N_j/N", "n_k/n", "N_k / sum N_j", "theta_k = N_i/N", "N_n/n"],
    (DIE, "posterior"): ["alpha_k + N_k", "Dir(alpha_k + N_k)"],
    (DIE, "map"): [
        "(N_k+alpha_k-1)/(N+sum(alpha)-K)", r"\frac{N_k+\alpha_k-1}{\sum_j (N_j+\alpha_j-1)}", "(Nk+αk-1)/(N+A-K)",
    ],
    (CALLS, "posterior"): ["Gamma(a + sum x, b + n)", "rate = b+N, shape = a+N*xbar"],
    (NORMAL, "mle"): [
        "xbar, sqrt(sum (x_i - xbar)^2 / n)", "mu = mean(x); sigma = sqrt(sum(x^2)/n - xbar^2)",
        r"\bar x, \sqrt{\frac1n \sum (x_i - \bar x)^2}",
    ],
    (MEAN, "posterior_mean"): ["(mu0/tau^2 + n*xbar/sigma^2)/(1/tau^2 + n/sigma^2)", "(σ²μ₀ + τ² Σx)/(σ² + nτ²)"],
    (TAXIS, "mle"): ["max(x)", "max x_i", "max(x_i)", r"\max_i x_i", "x_(n)", "max(x_1, ..., x_n)", r"\max\{x_i\}"],
    (TAXIS, "map"): ["max(b, max(x))"],
    (POWER, "mle"): ["-n/sum(log x_i)", "-n / sum ln(x)", "-N/log(prod x_i)"],
    (LINE, "mle"): ["sum(t*y)/sum(t^2)", "sum(t_i y_i)/sum(t_i^2)"],
}  # fmt: skip
WRONG = {
    (COIN, "mle"): ["N0/N", "N1/N0", "theta", "0.5", "(N1+1)/(N+2)", "sum x_i/(n-1)", "xbar^2", "N1", "x_1"],
    (COIN, "posterior_mean"): ["N1/N", "a+N1/a+b+N", "(a+N1-1)/(a+b+N-2)", "a/(a+b)"],
    (COIN, "posterior"): ["b+N0, a+N1", "Beta(a, b)", "b = a+N1, a = b+N0"],
    (COIN, "jeffreys_prior"): ["1/(theta(1-theta))", "1"],
    (DIE, "mle"): ["N_1/N", "N_k/K", "1/K", "theta_k"],
    (NORMAL, "mle"): ["xbar, sqrt(sum (x_i - xbar)^2 / (n-1))", "xbar, sqrt(sum (x_i - mu)^2 / n)"],
    (TAXIS, "mle"): ["min(x)", "2 xbar"],
}
LISTED = {
    (COIN, "mle"): [
        r"\hat\theta", "thetahat", "N1/N or N0/N", "N1/N, N0/N", "N0/N = N1/N", "k/n", "no idea", "N1/", "9^9^9^9",
        "N1/N + 0*9^9^9^9", "argmax p(D|theta)", "(10^9)!", "theta <= N1/N", r"\sum_{i=1}^{10^9} x_i",
    ],
    (COIN, "posterior_mean"): ["E[theta|D]"],
    (COIN, "posterior"): ["a_N, b_N", "Gamma(a+N1, b+N0)", "a+N1"],
    (COIN, "evidence"): ["p(D)"],
    (MEAN, "posterior_mean"): ["mu_N"],
    (CALLS, "posterior"): ["Gamma(shape=a+N*xbar, scale=b+N)"],
}  # fmt: skip


@pytest.mark.parametrize(("model", "result", "typed"), cases(RIGHT))
def test_a_formula_counts_in_any_arrangement(model, result, typed):
    assert marker(model, result)(typed) == Mark(True)


@pytest.mark.parametrize(("model", "result", "typed"), cases(WRONG))
def test_a_wrong_formula_scores_nothing(model, result, typed):
    assert marker(model, result)(typed) == Mark(False)


@pytest.mark.parametrize(("model", "result", "typed"), cases(LISTED))
def test_a_restated_question_a_guess_or_nonsense_goes_to_a_person(model, result, typed):
    mark = marker(model, result)(typed)
    assert not mark.is_right
    assert mark.doubt


def test_a_key_from_the_first_release_still_marks():
    stored = {
        "entries": [{"label": "θ", "latex": r"\frac{N_1}{N}", "expr": "mul:2 $N_1 pow:2 $N -1"}],
        "domains": {
            "$N": {"lower": "1", "upper": "oo", "integer": True},
            "entry:2 @x $n": {"lower": "0", "upper": "1", "integer": True},
        },
        "definitions": {"$N_1": "sum:2 entry:2 @x $n list:3 $n 1 $N"},
        "conditions": [">:2 $N 0"],
    }
    mark = Marker(record.Formulas.model_validate(stored), Asked())
    assert mark("sum x_i^2 / n") == Mark(True)
    assert mark("1 - xbar") == Mark(False)


def test_a_formula_that_cannot_be_stored_is_refused():
    with pytest.raises(OutOfReachError, match="cannot be stored"):
        formulas_answer({"θ": Function("f")(Symbol("a"))}, Context())


@pytest.mark.parametrize("text", ["", "add:2 1", "1 2", "bessel:1 1", "log:3 1 2 3", "__import__('os')"])
def test_a_damaged_formula_is_named(text):
    with pytest.raises(InputError, match="damaged"):
        from_prefix(text)
