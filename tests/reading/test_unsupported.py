import pytest

from derivations import InputError, solve
from derivations.reading.models.model import read_model
from derivations.terms.symbols import name_of


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("y_ij ~ Normal(theta_j, 1)", "theta_j"),
        (r"y_{i,j} ~ Normal(0, \sigma_{j}^2)", r"\sigma_{j}"),
        ("a_i ~ Normal(0, 1); y_{ij} ~ Normal(a_i, 1)", "a_i"),
        ("y_gr ~ Poisson(rate_g)", "rate_g"),
        ("y_it ~ Normal(b*x_it, 1); known x_it", "x_it"),
        ("x_i ~ density(a_j*exp(-a_j*x_i)) on x_i > 0", "a_j"),
        ("y_n ~ Normal(b*x_i, 1); known x_i", "x_i"),
        ("y ~ Normal(b*x_n, 1); known x_n", "x_n"),
        ("y_i ~ Normal(a*x_i1 + b*x_i2, 1); known x_i1, x_i2", "x_i1"),
        ("y ~ Normal(mu[1], 1)", "mu[1]"),
        ("y_n ~ Normal(mu_z_n, 1)", "mu_z_n"),
        ("z ~ Bernoulli(p); x ~ Normal(mu_z, 1)", "mu_z"),
    ],
)
def test_groups_are_refused_as_typed(text, named):
    with pytest.raises(InputError, match=r"known|write|give") as caught:
        read_model(text)
    assert str(caught.value).startswith(f"{named} ")


@pytest.mark.parametrize(
    ("text", "given", "unknowns"),
    [
        ("x_i ~ Normal(mu_0, sigma_x^2)", [], "mu_0 sigma_x"),
        ("y_i ~ Pareto(x_m, a); known x_m", [], "a"),
        ("y_i ~ Normal(mu_min, sigma_n^2); known sigma_n", [], "mu_min"),
        ("y_obs ~ Normal(mu_obs, sigma_s^2)", [], "mu_obs sigma_s"),
        ("y_ij ~ Normal(mu, 1)", [], "mu"),
        ("x ~ Normal(mu_j, 1)", [], "mu_j"),
        ("x_i ~ Normal(mu, sigma_k^2)", ["sigma_k"], "mu"),
        ("mu ~ Normal(0, 1); x ~ Normal(mu, sigma_mu^2)", [], "mu"),
        ("x ~ Normal(a[1 + b], 1); known b", [], "a"),
        ("x ~ density(a*exp[-a*x]) on x > 0", [], "a"),
        ("x ~ Poisson(lambda*T); known T", [], "lambda"),
        ("x ~ Poisson(p^T*c); known c, T", [], "p"),
        ("x ~ Bernoulli(p^T)", ["T"], "p"),
        ("x ~ Bernoulli(p^T); T = 3", [], "p"),
        ("p ~ Beta(a, b); x ~ Bernoulli(p^T)", [], "p"),
        ("x ~ Bernoulli(0.5^T)", [], "T"),
        ("x ~ density((T + 1)*x^T) on 0 < x < 1", [], "T"),
        ("x ~ Poisson(lambda' * t); known t", [], "lambdaprime"),
        ("y_n ~ Normal(a' + b' t_n, 1); known t", [], "aprime bprime"),
        ("x ~ Normal(0, v*I); known I", [], "v"),
        (r"\boldsymbol{\theta} ~ Dirichlet(\boldsymbol{\alpha}); x ~ Categorical(\boldsymbol{\theta})", [], "theta"),
    ],
)
def test_what_only_looks_like_groups_or_matrices_keeps_its_meaning(text, given, unknowns):
    assert list(map(name_of, read_model(text, given).unknowns)) == unknowns.split()


def test_the_way_that_is_offered_gives_each_group_its_mean():
    columns = {"u": [1, 1, 0, 0], "v": [0, 0, 1, 1]}
    mle = solve("y_n ~ Normal(a*u_n + b*v_n, 1); known u, v", data=[3, 7, 1, 5], set=columns, show="mle").mle
    assert (mle["a"].value, mle["b"].value) == (5, 3)


def test_a_power_of_two_unknowns_has_no_standard_errors():
    solved = solve("y_n ~ Normal(w^t x_n, 1); known x", data=[1, 2, 3], set={"x": [1, 2, 3]})
    assert "cannot tell the unknowns apart" in " ".join(solved.text().split())
