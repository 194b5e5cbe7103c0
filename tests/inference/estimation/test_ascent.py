"""Newton's method on a gradient and a Hessian, against SciPy, and the data for which there is no maximum."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sympy import Sum, Symbol, exp, log

from derivations.inference.core.example import Example
from derivations.inference.core.problem import pose
from derivations.inference.estimation.ascent import Ascent, climb
from derivations.proof.derivation import Display
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Blocks, Dot, Matrix, Transpose
from derivations.terms.symbols import name_of, vector
from derivations.terms.written import plain

LOGISTIC = "y_n ~ Bernoulli(1/(1 + exp(-w^T*x_n))); known x"
POISSON = "y_n ~ Poisson(exp(w^T*x_n)); known x"
WITH_INTERCEPT = "y_n ~ Bernoulli(1/(1 + exp(-w^T*x_n - b))); known x"
LINE = [[1, t] for t in (0.5, 1, 2, 2.5, 4, 5)]


def posed(model, x, y):
    rows = ",".join(str([float(entry) for entry in row]) for row in x)
    return pose(model, ",".join(str(int(each)) for each in y), values={"x": rows})


def ascent_for(problem, penalty=0):
    model = problem.model
    (x,), y, each = model.knowns, model.observation.variate, model.observations
    w = next(unknown for unknown in model.unknowns if isinstance(unknown, Matrix))
    others = [unknown for unknown in model.unknowns if unknown != w]
    eta, mu = Dot(Transpose(w), x) + sum(others), vector("mu")[model.index]
    if model.observation.family.name == "Poisson":
        mean, weight, term = exp(eta), mu, y * log(mu) - mu
    else:
        mean, weight, term = 1 / (1 + exp(-eta)), mu * (1 - mu), y * log(mu) + (1 - y) * log(1 - mu)
    prior = -penalty * Dot(Transpose(w), w)
    slope = Sum((y - mu) * x, each) + gradient(plain(prior), w)
    curvature = (
        -Sum(weight * Dot(x, Transpose(x)), each) + gradient(gradient(plain(prior), w), Transpose(w))
        if penalty
        else -Sum(weight * Dot(x, Transpose(x)), each)
    )
    if others:
        mixed = -Sum(weight * x, each)
        slope = Blocks([slope], [Sum(y - mu, each)])
        curvature = Blocks([curvature, mixed], [Transpose(mixed), -Sum(weight, each)])
    hats = {w: w.named(vector("what"))} | {b: Symbol(name_of(b) + "hat") for b in others}
    return Ascent(hats, Sum(term, each) + prior, slope, curvature, model.context.defining({mu: mean}))


def climbed(model, x, y, penalty=0):
    example = Example(posed(model, x, y))
    found = climb(example, ascent_for(example.problem, penalty), "example.numerically")
    assert not example.refused
    return found, [step for part in example.parts([""]) if isinstance(part, Display) for step in part.steps]


def by_scipy(model, x, y, penalty=0):
    x, y = np.array(x, dtype=float), np.array(y)
    cumulant, mean = (np.exp, np.exp) if model == POISSON else (lambda eta: np.logaddexp(0, eta), expit)

    def loss(w):
        return np.sum(cumulant(x @ w) - y * (x @ w)) + penalty * w @ w, x.T @ (mean(x @ w) - y) + 2 * penalty * w

    return minimize(loss, np.zeros(x.shape[1]), jac=True, options={"gtol": 1e-11}).x


def drawn(rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 3)).round(3)
    return x, rng.logistic(size=rows) < x @ [1, -2, 0.5]


@pytest.mark.parametrize(
    ("model", "x", "y"),
    [
        (LOGISTIC, LINE, [0, 0, 1, 0, 1, 1]),
        (LOGISTIC, [*LINE, [1, 900]], [0, 0, 1, 0, 1, 1, 1]),
        (LOGISTIC, [[1, 0], [1, 1], [1, 1.001], [1, 2]], [0, 1, 0, 1]),
        (LOGISTIC, [[1, -1], [1, -1], [1, 1], [1, 1]], [0, 1, 0, 1]),
        (LOGISTIC, [[1], [2], [-1]], [1, 0, 0]),
        (LOGISTIC, *drawn(40)),
        (POISSON, LINE, [0, 3, 10, 15, 70, 210]),
    ],
    ids=["few", "outlier", "nearly separable", "at the origin", "one column", "many", "counts"],
)
def test_the_maximum_is_scipys(model, x, y):
    found, steps = climbed(model, x, y)
    assert found["w"].value == pytest.approx(by_scipy(model, x, y), rel=1e-5, abs=1e-8)
    assert not found["w"].closed_form
    assert {step.judgement.verdict for step in steps} == {"tested"}


def test_a_step_that_leads_down_is_halved():
    _, steps = climbed(POISSON, LINE, [0, 3, 10, 15, 70, 210])
    assert steps[0].reason.key == "ascent.halved"


def test_a_vector_and_a_number_are_found_together():
    labels = [0, 0, 1, 0, 1, 1]
    found, _ = climbed(WITH_INTERCEPT, [row[1:] for row in LINE], labels)
    assert [found["b"].value, *found["w"].value] == pytest.approx(by_scipy(LOGISTIC, LINE, labels))


@pytest.mark.parametrize(
    ("model", "x", "y", "cause"),
    [
        (LOGISTIC, LINE, [0, 0, 0, 1, 1, 1], "separable"),
        (LOGISTIC, LINE, [1] * 6, "separable"),
        (LOGISTIC, [[1, 0], [1, 1], [1, 1], [1, 2]], [0, 0, 1, 1], "separable"),
        (LOGISTIC, [[1, 1e8 + t] for t in (0, 1, 1, 2)], [0, 0, 1, 1], "separable"),
        (WITH_INTERCEPT, [[1], [2], [3]], [0, 1, 1], "separable"),
        (POISSON, [[1, 0], [1, 0], [1, 1], [1, 1]], [2, 5, 0, 0], "zeros_apart"),
        (LOGISTIC, [[t, 2 * t] for _, t in LINE], [0, 0, 1, 0, 1, 1], "collinear"),
    ],
)
def test_without_a_maximum_the_cause_is_named(model, x, y, cause):
    found, _ = climbed(model, x, y)
    assert (found["w"].value, found["w"].note.key) == (None, f"ascent.{cause}")


def test_a_prior_gives_separable_classes_a_maximum():
    labels = [0, 0, 0, 1, 1, 1]
    found, _ = climbed(LOGISTIC, LINE, labels, penalty=1e-5)
    assert found["w"].value == pytest.approx(by_scipy(LOGISTIC, LINE, labels, 1e-5), rel=1e-4)


def test_a_wrong_gradient_is_not_climbed():
    example = Example(posed(LOGISTIC, LINE, [0, 0, 1, 0, 1, 1]))
    ascent = ascent_for(example.problem)
    wrong = Ascent(ascent.hats, ascent.height, -ascent.gradient, ascent.hessian, ascent.context)
    assert climb(example, wrong, "example.numerically")["w"].value is None
