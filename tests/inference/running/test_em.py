"""EM as derived, against scikit-learn, against the slope of Q, and where it has no estimate to give."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats
from sklearn.mixture import GaussianMixture

from derivations import InputError, solve
from derivations.compute.plates.algorithms import Assign
from derivations.inference.core.example import Example
from derivations.inference.core.problem import pose
from derivations.inference.running.em import run_em
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.reading.models.model import read_model
from derivations.teaching.pages.arguments import as_source

SCALAR = "z_n ~ Categorical(w); x_n ~ Normal(mu[z_n], v[z_n])"
FULL = "z_n ~ Categorical(w); x_n ~ MultivariateNormal(mu[z_n], Sigma[z_n])"
TIED = "z_n ~ Categorical(w); x_n ~ MultivariateNormal(mu[z_n], Sigma)"
GAMMAS = "z_n ~ Categorical(w); x_n ~ Gamma(a[z_n], b[z_n])"

rng = np.random.default_rng(1)
POINTS = np.round(
    np.vstack([rng.normal(size=(70, 3)) @ [[1, 0.6, 0], [0, 1, 0.3], [0, 0, 1]], rng.normal(3, size=(50, 3))]), 3
)
FEW = [1.2, 0.4, 2.2, 1.7, 0.9, 5.8, 6.1, 4.9, 7.0]


@cache
def derived(model):
    return SymbolicSolution(read_model(model), ["em"], strict=True)


def posed(model, data, start, **settings):
    settings, start = ({name: as_source(value, name) for name, value in each.items()} for each in (settings, start))
    return pose(derived(model).model, as_source(data, "data"), values=settings, start=start)


def worked(model, data, start, **settings):
    return derived(model).worked(posed(model, data, start, **settings))


def values(quantities):
    return [
        np.array(quantity.value) for _, quantity in sorted(quantities.items(), key=lambda item: "wmvS".find(item[0][0]))
    ]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("model", "kind", "width"), [(SCALAR, "spherical", 1), (FULL, "full", 3), (TIED, "tied", 3)])
def test_one_step_and_the_end_point_are_those_of_scikit_learn(model, kind, width):
    x, weights, means = POINTS[:, :width], [0.3, 0.7], [[0.5] * width, [2.0] * width]
    precisions = {"spherical": np.ones(2), "full": np.array([np.eye(3)] * 2), "tied": np.eye(3)}[kind]
    start = {"mu": [0.5, 2], "v": [1, 1]} if width == 1 else {"mu": means, "Sigma": np.eye(3)}
    results = worked(model, x.squeeze(), {"w": weights, **start}).results
    for found, iterations in ((results["em"]["step"], 1), (results["mle"], 600)):
        fitted = GaussianMixture(
            2,
            covariance_type=kind,
            reg_covar=0,
            tol=0,
            max_iter=iterations,
            weights_init=weights,
            means_init=means,
            precisions_init=precisions,
        ).fit(x)
        for ours, theirs in zip(
            values(found), (fitted.weights_, fitted.means_.squeeze(), fitted.covariances_), strict=True
        ):
            assert ours == pytest.approx(theirs, rel=1e-7)
    assert results["em"]["log_likelihood"].value == pytest.approx(fitted.score(x) * len(x), rel=1e-12)
    assert not results["mle"]["w"].closed_form
    assert "local maximum" in str(results["mle"]["w"].note)


def test_q_has_no_slope_after_an_m_step_that_is_searched_for():
    w, a, b, x = np.array([0.5, 0.5]), np.array([3.0, 30.0]), np.array([2.0, 5.0]), np.array(FEW)[:, None]
    results = worked(GAMMAS, FEW, {"w": w, "a": a, "b": b}).results
    r = w * stats.gamma.pdf(x, a, scale=1 / b)
    r /= r.sum(axis=1, keepdims=True)

    def q(logs):
        return (r * stats.gamma.logpdf(x, np.exp(logs[:2]), scale=np.exp(-logs[2:]))).sum()

    peak = np.log(results["em"]["step"]["a"].value + results["em"]["step"]["b"].value)
    assert [(q(peak + h) - q(peak - h)) / 2e-6 for h in 1e-6 * np.eye(4)] == pytest.approx([0] * 4, abs=1e-6)
    assert results["mle"]["a"].value is not None


def test_one_component_gives_the_sample_mean_and_variance():
    assert np.ravel(values(worked(SCALAR, FEW, {}, K=1).results["mle"])) == pytest.approx(
        [1, np.mean(FEW), np.var(FEW)]
    )


@pytest.mark.parametrize("offset", [0, 10**7])
def test_the_chosen_start_parts_the_components_and_the_likelihood_never_falls(offset):
    found = worked(SCALAR, [offset + x for x in FEW], {}, K=2)
    assert np.array(found.results["mle"]["mu"].value) - offset == pytest.approx([1.28, 5.95], abs=1e-3)
    assert np.diff(found.runs["em"].heights).min() > -1e-9


@pytest.mark.parametrize(
    ("model", "data", "start", "said"),
    [
        (SCALAR, FEW, {"w": [0.5, 0.5], "mu": [3, 500], "v": [1, 1]}, "Component 2 is empty"),
        (SCALAR, [*FEW, 30], {"w": [0.5, 0.5], "mu": [3, 25], "v": [4, 30]}, "collapsed to the edge"),
        (SCALAR, [*FEW, 30.1, 30.1, 30.1], {"w": [0.5, 0.5], "mu": [3, 25], "v": [4, 30]}, "collapsed to the edge"),
        (
            FULL,
            [[0, 1], [1, 0], [1, 2], [2, 1.5], [9.1, 9.3], [10.7, 11.1]],
            {"w": [0.5, 0.5], "mu": [[1, 1], [9, 9]], "Sigma": np.eye(2)},
            "singular",
        ),
        (SCALAR, FEW, {}, "--set"),
    ],
)
def test_what_is_no_estimate_is_reported_and_not_returned(model, data, start, said):
    found = worked(model, data, start)
    assert all(each.value is None and said in str(each.note) for each in found.results["mle"].values())
    assert not found.runs["em"].end


def test_an_empty_component_has_no_update_while_the_others_have():
    step = worked(SCALAR, FEW, {"w": [0.5, 0.5], "mu": [3, 500], "v": [1, 1]}).results["em"]["step"]
    assert step["mu"].value == [pytest.approx(np.mean(FEW)), None]


def test_equal_components_are_called_a_possible_saddle_point():
    estimates = worked(SCALAR, FEW, {"w": [0.5, 0.5], "mu": [3, 3], "v": [1, 1]}).results["mle"]
    assert "Components 1 and 2 are the same" in str(estimates["mu"].note)


def test_no_estimate_is_given_without_convergence(monkeypatch):
    monkeypatch.setattr("derivations.compute.plates.iteration.most_sweeps", lambda given: 2)
    estimate = worked(SCALAR, FEW, {"w": [0.5, 0.5], "mu": [3, 4], "v": [4, 4]}).results["mle"]["mu"]
    assert estimate.value is None
    assert "no convergence within 2 iterations" in str(estimate.note)


@pytest.mark.parametrize(("is_defined_so", "said"), [(True, "fault in derive"), (False, "could not be carried out")])
def test_a_wrong_update_is_withheld(is_defined_so, said):
    """Either the likelihood falls, or the judge finds that the numbers are not those of the derived formula."""
    em, example = (
        derived(SCALAR).outcome("em"),
        Example(posed(SCALAR, FEW, {"w": [0.5, 0.5], "mu": [1, 6], "v": [1, 1]})),
    )
    *others, last = em.m_step
    wrong = Assign(last.name, 9 * last.formula)
    context = em.context.freeing(last.name).defining({last.name: wrong.formula}) if is_defined_so else em.context
    run_em(example, replace(em, m_step=(*others, wrong), context=context))
    assert all(each.value is None and said in str(each.note) for each in example.results["mle"].values())


@pytest.mark.parametrize(
    ("density", "row", "most"),
    [("Poisson(r[z_n])", 1, 5), ("MultivariateNormal(mu[z_n], Sigma[z_n])", [1, 2, 3, 4], 2)],
)
def test_a_mixture_that_would_not_fit_in_memory_is_refused(monkeypatch, density, row, most):
    monkeypatch.setattr("derivations.inference.core.observations._MOST_ENTRIES", 100)
    model = f"z_n ~ Categorical(w); x_n ~ {density}"
    assert solve(model, [row] * 10, set={"K": most}, show="joint").derivations
    with pytest.raises(InputError, match=f"K may be at most {most}\\."):
        solve(model, [row] * 10, set={"K": most + 1})
