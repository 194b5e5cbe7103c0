"""Models with vectors and matrices, against the closed forms of the books."""

import numpy as np
import pytest
from numpy.linalg import inv
from scipy import stats

from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import work_out
from derivations.notation import text
from derivations.proof.judge import Verdict

POINTS = np.array([[1, 2], [3, 3], [2, 0], [4, 5], [6, 4]])
X, Y = np.array([[1, 0], [1, 1], [1, 2], [1, 4], [1, 5]]), np.array([1, 3, 2, 6, 5])
M, S, R = np.array([1, -1]), np.array([[3, 1], [1, 2]]), np.array([[2, -1], [-1, 4]])
N, MEAN = len(POINTS), POINTS.mean(axis=0)
SCATTER = (POINTS - MEAN).T @ (POINTS - MEAN)

NORMAL = "x ~ MultivariateNormal(mu, Sigma)"
LINE = "y_n ~ Normal(w^T*x_n, v); known x"
LOGISTIC = "y_n ~ Bernoulli(1/(1 + exp(-w^T*x_n))); known x"
RIDGE = "w ~ MultivariateNormal(0, precision=a*I); y_n ~ Normal(w^T*x_n, precision=b); known x, b"


def typed(value):
    return str(np.asarray(value).tolist())


def results(model, topics, data, at=None, **values):
    problem = pose(model, typed(data), None, {k: typed(v) for k, v in values.items()}, at and typed(at))
    return work_out(problem, [*topics.split(), "example"], strict=True).results


def close(quantity, expected):
    return np.array(quantity.value) == pytest.approx(np.asarray(expected), rel=1e-9)


@pytest.mark.parametrize(
    ("model", "name", "expected"),
    [
        (NORMAL, "Sigma", SCATTER / N),
        ("x ~ MultivariateNormal(mu, precision=L)", "L", inv(SCATTER / N)),
        ("x ~ MultivariateNormal(mu, v*I)", "v", np.trace(SCATTER) / (2 * N)),
    ],
)
def test_the_normal_estimates_in_each_spelling(model, name, expected):
    mle = results(model, "mle", POINTS)["mle"]
    assert close(mle["mu"], MEAN)
    assert close(mle[name], expected)


def test_least_squares_is_proved_from_the_normal_equations():
    (mle,) = work_out(pose(LINE), ["mle"], strict=True).derivations
    assert "Xᵀ X w\u0302 = Xᵀ y" in [f"{text(step.claim.left)} = {text(step.claim.right)}" for step in mle.steps]
    assert {step.judgement.verdict for step in mle.results} == {Verdict.PROVED}


def test_weighted_least_squares():
    weights = np.array([1, 2, 1, 3, 2])
    mle = results("y_n ~ Normal(w^T*x_n, v/r_n); known x, r", "mle", Y, x=X, r=weights)["mle"]
    w = inv(X.T * weights @ X) @ (X.T * weights) @ Y
    assert close(mle["w"], w)
    assert close(mle["v"], weights @ (Y - X @ w) ** 2 / N)


def test_an_intercept_is_a_column_of_ones():
    mle = results("y_n ~ Normal(b + w^T*x_n, 1); known x", "mle", Y, x=POINTS)["mle"]
    b, *w = np.linalg.lstsq(np.c_[np.ones(N), POINTS], Y)[0]
    assert close(mle["b"], b)
    assert close(mle["w"], w)


def test_several_outputs():
    mle = results("y_n ~ MultivariateNormal(W^T*x_n, R); known x, R", "mle", POINTS, x=X, R=R)["mle"]
    assert close(mle["W"], np.linalg.lstsq(X, POINTS)[0])


def test_bayesian_regression():
    found = results(RIDGE, "map evidence predictive", Y, at=4, x=X, a=2, b=3, x_new=[1, 3])
    spread, new = inv(2 * np.eye(2) + 3 * X.T @ X), np.array([1, 3])
    centre = 3 * spread @ X.T @ Y
    assert close(found["map"]["w"], centre)
    assert close(found["evidence"], stats.multivariate_normal(cov=np.eye(N) / 3 + X @ X.T / 2).pdf(Y))
    assert close(found["predictive"], stats.norm(centre @ new, np.sqrt(1 / 3 + new @ spread @ new)).pdf(4))


def test_the_normal_inverse_wishart_update_and_its_predictive():
    model = f"Sigma ~ InverseWishart(nu, P); mu ~ MultivariateNormal(m, Sigma/k); {NORMAL}"
    found = results(model, "posterior_mean predictive", POINTS, at=[2, 1], nu=4, P=S, m=M, k=2)
    centre, scale = (2 * M + N * MEAN) / (2 + N), S + SCATTER + 2 * N / (2 + N) * np.outer(MEAN - M, MEAN - M)
    df = 4 + N - 1
    assert close(found["posterior_mean"]["mu"], centre)
    assert close(found["posterior_mean"]["Sigma"], stats.invwishart(4 + N, scale).mean())
    assert found["predictive_family"] == "MultivariateT"
    assert close(found["predictive"], stats.multivariate_t(centre, scale * (3 + N) / (2 + N) / df, df).pdf([2, 1]))


def test_in_one_dimension_the_results_are_the_scalar_ones():
    topics, data = "posterior_mean posterior_variance evidence", [1, 4, 2]
    scalar = results("mu ~ Normal(m, s); x ~ Normal(mu, v)", topics, data, m=1, s=2, v=3)
    model = "mu ~ MultivariateNormal(m, s); x ~ MultivariateNormal(mu, v)"
    vector = results(model, topics, np.c_[data], m=[1], s=[[2]], v=[[3]])
    assert vector["posterior_mean"]["mu"].exact == (scalar["posterior_mean"]["mu"].exact,)
    assert vector["posterior_variance"]["mu"].exact == ((scalar["posterior_variance"]["mu"].exact,),)
    assert vector["evidence"].log_value == pytest.approx(scalar["evidence"].log_value)


def test_poisson_regression_ends_where_the_score_is_zero():
    w = np.array(results("y_n ~ Poisson(exp(w^T*x_n)); known x", "mle", Y, x=X)["mle"]["w"].value)
    assert X.T @ (Y - np.exp(X @ w)) == pytest.approx([0, 0], abs=1e-8)


@pytest.mark.parametrize(
    ("model", "data", "values", "cause"),
    [
        (LINE, Y, {"x": np.c_[X[:, 1], 2 * X[:, 1]]}, "collinear"),
        (NORMAL, [[1, 2], [2, 4], [4, 8]], {}, "sample covariance is singular"),
        (LOGISTIC, [0, 0, 0, 1, 1], {"x": X}, "separable"),
    ],
)
def test_data_without_an_estimate_are_told_why(model, data, values, cause):
    for estimate in results(model, "mle", data, **values)["mle"].values():
        assert estimate.value is None
        assert cause in str(estimate.note)
