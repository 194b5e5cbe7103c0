"""Groups and latent variables: the formulas of the books, and the models for which none may be given."""

import numpy as np
import pytest
from scipy import stats

from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import SymbolicSolution, work_out
from derivations.notation import text
from derivations.proof.derivation import Display
from derivations.proof.judge import Verdict
from derivations.reading.models.model import read_model

TWO = {"x": "5,6", "y": "1,2"}


def results(model, data, topics, start=None, **values):
    values, start = ({name: str(value) for name, value in each.items()} for each in (values, start or {}))
    return work_out(pose(model, data, None, values, None, start), topics.split(), strict=True).results


def boxed(model, topic):
    derivation = SymbolicSolution(read_model(model), [topic], strict=True).derivations[topic]
    steps = [step for part in derivation.parts if isinstance(part, Display) and part.is_result for step in part.steps]
    return {text(step.claim.left): (text(step.claim.right), step.judgement.verdict) for step in steps}


def test_the_m_step_of_a_mixture_is_proved_for_any_number_of_components():
    found = boxed("z_n ~ Categorical(w); x_n ~ Poisson(lambda[z_n])", "em")
    assert found["w\u0302ₖ"] == ("Nₖ/N", Verdict.PROVED)
    assert found["λ̂ₖ"] == ("(1/Nₖ) Σ_{n=1..N} r_(n,k) xₙ", Verdict.PROVED)


def test_sums_whose_terms_cancel_are_joined():
    found = boxed("z_n ~ Categorical(w); x_n ~ Binomial(m_n, p[z_n]); known m", "em")
    assert found["p̂ₖ"][0] == "(Σ_{n=1..N} r_(n,k) xₙ)/(Σ_{n=1..N} mₙ r_(n,k))"


def test_each_component_may_have_a_vector_of_probabilities():
    x, w, theta = np.array([[3, 1], [4, 0], [1, 3]]), np.array([0.3, 0.7]), np.array([[0.6, 0.4], [0.2, 0.8]])
    r = w * np.column_stack([stats.multinomial(4, row).pmf(x) for row in theta])
    r /= r.sum(axis=1, keepdims=True)
    model, start = "z_n ~ Categorical(w); x_n ~ Multinomial(4, theta[z_n])", {"w": w.tolist(), "theta": theta.tolist()}
    step = results(model, str(x.tolist()), "em mle", start)["em"]["step"]
    assert np.array(step["theta"].value) == pytest.approx(r.T @ x / (4 * r.sum(axis=0))[:, None])


def test_each_group_may_have_a_dirichlet_posterior():
    model = "theta[k] ~ Dirichlet(beta); x_n ~ Categorical(theta[g_n]); known g"
    found = results(model, "1,2,2,3,1", "posterior_mean", g="1,1,1,2,2", beta="1,1,1")["posterior_mean"]
    assert np.array(found["theta"].value) == pytest.approx(np.array([[2, 3, 1], [2, 1, 2]]) / [[6], [5]])


def test_a_latent_variable_has_its_posterior_at_the_present_values():
    model = "u_n ~ Normal(mu, v); y_n ~ Normal(u_n, 1)"
    found = results(model, "2,-1", "posterior_mean evidence", {"mu": 0, "v": 3})
    assert found["posterior_mean"]["u"].value == pytest.approx([1.5, -0.75])
    assert found["evidence"].value == pytest.approx(stats.norm(0, 2).pdf([2, -1]).prod())


def test_a_mean_field_factor_is_at_the_mean_of_its_conditional():
    model = "b ~ Normal(0, 4); h_n ~ Gamma(nu/2, nu/2); y_n ~ Normal(mean=b, precision=h_n); known nu"
    y, found = np.array([1, 2, 9]), results(model, "1,2,9", "elbo", nu=5)["mean_field"]
    b, h = ({name: np.array(each.value) for name, each in found[v]["parameters"].items()} for v in "bh")
    assert h["rate"] == pytest.approx((5 + (y - b["mean"]) ** 2 + b["var"]) / 2)
    assert 1 / b["var"] == pytest.approx(1 / 4 + (h["shape"] / h["rate"]).sum())


@pytest.mark.parametrize(
    ("model", "data", "values"),
    [
        ("x ~ Uniform(0, t); y ~ Exponential(1/t)", TWO, {}),
        ("t[k] ~ Pareto(2, 1); y_n ~ Uniform(0, t[g_n]); known g", "1,3,9", {"g": "1,1,2"}),
        ("z_n ~ Categorical(w); x_n ~ Uniform(0, t[z_n])", "1,3,9", {"K": 2}),
        ("x ~ Normal(a, 1); y ~ Normal(b, 1); a < b", TWO, {}),
        ("x ~ Poisson(a); y ~ Poisson(a + b); b > 0", TWO, {}),
        ("y_n ~ Normal(mu[g_n], v); known g; mu < v", "5,6,9,8", {"g": "1,1,2,2"}),
        ("z_n ~ Normal(m, 1); x_n ~ Normal(z_n, v); m < v", "5,6,9", {}),
        ("x ~ Normal(mu, u); y ~ Normal(mu, v)", TWO, {}),
    ],
)
def test_a_stationary_point_that_may_be_no_maximum_is_not_given(model, data, values):
    estimates = results(model, data, "mle", **values)["mle"].values()
    assert estimates
    assert all(estimate.value is None and estimate.note for estimate in estimates)


def test_an_estimate_that_meets_the_conditions_is_given():
    found = results("x ~ Normal(a, 1); y ~ Normal(b, 1); a > b", TWO, "mle")["mle"]
    assert (found["a"].value, found["b"].value) == (5.5, 1.5)


def test_priors_that_a_condition_cuts_have_no_conditionals():
    model = "a ~ Normal(0, 1); b ~ Normal(0, 1); x ~ Normal(a, 1); y ~ Normal(b, 1); a < b"
    found = results(model, TWO, "posterior_mean gibbs", {"a": 0, "b": 1})
    assert "gibbs" not in found
    assert found["posterior_mean"]["a"].value is None
