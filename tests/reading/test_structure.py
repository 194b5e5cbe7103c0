"""Models with several samples, groups and latent variables, as they are read."""

import pytest
from sympy import Eq, Sum, Tuple, symbols

from derivations import InputError
from derivations.reading.models.model import read_model
from derivations.terms.domain import POSITIVE, SIZE, Domain
from derivations.terms.matrices import Matrix, Structure
from derivations.terms.symbols import vector

n, k, D, K, N = symbols("n k D K N")
g, mu, v, w, z = map(vector, ["g", "mu", "v", "w", "z"])
MIXTURE = "z_n ~ Categorical(w); x_n ~ Normal(mu[z_n], v[z_n])"


def spelt(names):
    return " ".join(str(name).replace(" ", "") for name in names)


def outline(model):
    """The observed, the other random and the estimated variables, and the sizes."""
    priors, sizes = (prior.variate for prior in model.priors), (size for _, _, size in model.plates.values())
    return " | ".join(map(spelt, (model.observed, priors, model.estimated, sizes)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x ~ Normal(mu_1, v); y ~ Normal(mu_2, v); observed x, y", "x[n] y[m] |  | mu_1 v mu_2 | N M"),
        ("x ~ Bernoulli(p_x); y ~ Bernoulli(p_y); x observed", "x[n] y[m] |  | p_x p_y | N M"),
        ("x_i ~ Poisson(a); y_j ~ Poisson(a); u ~ Poisson(a); observed x, y", "x[i] y[j] u[n] |  | a | N M N_u"),
        ("y_A ~ Poisson(a); y_B ~ Poisson(2*a); observed y_A, y_B", "y_A[n] y_B[m] |  | a | N M"),
        ("x_n ~ Poisson(a); y_n ~ Binomial(x_n, p); observed x", "x[n] y[n] |  | a p | N"),
        ("x ~ Normal(a, 1); y ~ Normal(b*x, 1); observed x", "x[n] y[n] |  | a b | N"),
        ("x ~ Normal(mu, 1); y ~ Normal(x, 1)", "y[n] | x |  | N"),
        ("y_n ~ Normal(mu[g_n], v)", "y[n] |  | mu[k] v | N K"),
        ("y_n ~ Poisson(rate[g_n]*B[g_n]*mean[g_n]); known B, mean", "y[n] |  | rate[k] | N K"),
        ("y_n ~ Poisson(a*sigmoid[t_n]); known t", "y[n] |  | a | N"),
        ("y[n] ~ Poisson(a*t[n]); known t[n]", "y[n] |  | a | N"),
        ("theta_j ~ Beta(a, b); y_j ~ Binomial(m_j, theta_j); known m", "y[j] | theta[j] | a b | N"),
        ("b ~ Gamma(c, d); r_n ~ Gamma(a, b); y_n ~ Poisson(r_n)", "y[n] | b r[n] |  | N"),
        ("z_n ~ Bernoulli(p); x_n ~ Poisson(z_n*r)", "x[n] | z[n] | p r | N"),
        ("x_n ~ Poisson(r[z_n]); z_n ~ Categorical(w); observed x", "x[n] | z[n] | r[k] w[k] | N K"),
        ("c_n ~ Categorical(w); x_n ~ Poisson(r[c_n]); observed c", "c[n] x[n] |  | w[k] r[k] | N K"),
        ("z_n ~ Categorical([p, 1 - p]); x_n ~ Poisson(r[z_n])", "x[n] | z[n] | p r[k] | N 2"),
        ("z_n ~ Categorical(w); x_n ~ Categorical(t[z_n])", "x[n] | z[n] | w[k] t[k,j] | N K J"),
        ("y_n ~ Normal(mu[g_n, h_n], 1)", "y[n] |  | mu[k,j] | N K J"),
        ("y_n ~ Normal(a[g_n] - a[h_n], 1)", "y[n] |  | a[k] | N K"),
        ("a[k] ~ Normal(0, 1); b[k] ~ Normal(0, 1); y_n ~ Normal(a[g_n] + b[h_n], 1)", "y[n] | a[k] b[j] |  | K J N"),
        ("m[k] ~ Normal(0, 1); t[j] ~ Normal(m[h_j], 1); y_n ~ Normal(t[g_n], 1)", "y[n] | m[k] t[j] |  | K J N"),
        ("sigma_k^2 ~ InverseGamma(3, 2); y_n ~ Normal(0, sigma[g_n]^2)", "y[n] | sigma^2[k] |  | K N"),
        ("z_n ~ Gamma(2, 2); x_n ~ MultivariateNormal(mu, Sigma/z_n)", "x[n] | z[n] | mu Sigma | N"),
        ("z_n ~ Categorical(w); x_n ~ Normal(k*mu[z_n], N)", "x[n] | z[n] | w[j] k mu[j] N | M J"),
    ],
)
def test_each_variable_has_its_role_and_its_plates(text, expected):
    model = read_model(text)
    assert outline(model) == expected
    assert model.is_one_sample == (expected in ("y[n] | x |  | N", "y[n] |  | a | N"))


@pytest.mark.parametrize("prior", ["mu[k]", "mu_k", "mu"])
@pytest.mark.parametrize("use", ["mu[g_n]", "mu_{g_n}", "mu_{g(n)}", "mu[g[n]]", r"\mu_{g_n}"])
def test_the_spellings_of_a_group_give_one_model(prior, use):
    model = read_model(f"{prior} ~ Normal(0, 1); y_n ~ Normal({use}, 1)")
    assert model.variable(mu).plates == (Tuple(k, 1, K),)
    assert model.distribution(vector("y")).arguments["mean"] == mu[g[n]]
    assert model.labels == {g[n]: Tuple(k, 1, K)}
    assert model.context.domain_of(g[n]) == Domain(1, K, integer=True)


def test_a_place_gives_its_domain_to_every_group():
    context = read_model(MIXTURE).context
    assert (context.domain_of(v[k]), context.domain_of(K)) == (POSITIVE, SIZE)
    assert context.domain_of(n) == Domain(1, N, integer=True)
    assert context.conditions == (Eq(Sum(w[k], (k, 1, K)), 1, evaluate=False),)


def test_each_component_has_its_vector_and_its_matrix():
    model = read_model("z_n ~ Categorical(w); x_n ~ MultivariateNormal(mu[z_n], Sigma[z_n])")
    covariance = Matrix(vector("Sigma")[k], D, D, Structure.DEFINITE)
    assert model.estimated == (w[k], Matrix(mu[k], D, 1), covariance)
    assert model.distribution(vector("x")).arguments["mean"] == Matrix(mu[z[n]], D, 1)


def test_listed_weights_get_a_name():
    model = read_model("z_n ~ Categorical([0.3, 0.7]); x_n ~ Normal(mu[z_n], 1)")
    assert (model.knowns, str(model.values[w])) == ((w[k],), "(3/10, 7/10)")


def test_data_make_a_variable_observed_and_a_column_does_not_turn_a_prior_into_one():
    chain = "x ~ Normal(mu, 1); y ~ Normal(x, 1)"
    assert spelt(read_model(chain, observed=["x", "y"]).observed) == "x[n] y[n]"
    assert spelt(read_model(chain, columns=["x", "y"]).observed) == "y[n]"
    assert spelt(read_model(MIXTURE, columns=["x", "z"]).observed) == "z[n] x[n]"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x ~ Normal(a, 1); y ~ Normal(b, 1)", "add 'observed x'"),
        ("x ~ Poisson(a); observed u", "u has no '~'"),
        ("x ~ Poisson(a); obsreved x", "did you mean observed"),
        ("y ~ Normal(mu[g], 1); known g", "write mu[g_n]"),
        ("y[i, j] ~ Normal(theta[j], 1)", "two indices"),
        ("y_n ~ Normal(mu[k], 1)", "mu differs by k, but y does not"),
        ("z_n ~ Categorical(w); x ~ Poisson(r[z_n])", "z differs by n, but x does not"),
        ("a ~ Normal(t_n, 1); y_n ~ Normal(a, 1); known t", "t differs by n, but a does not"),
        ("z_n ~ Bernoulli(p); x_n ~ Poisson(r[z_n])", "Categorical"),
        ("z_n ~ Bernoulli(p); x_n ~ Poisson(r[z_n + 1])", "a formula as its index"),
        ("y_n ~ Normal(a*y[n - 1], 1)", "a formula as its index"),
        ("mu[g_n] ~ Normal(0, 1); y_n ~ Normal(mu[g_n], 1)", "write mu[k]"),
        ("y_n ~ Normal(mu[g_n] + mu[g_n, h_n], 1)", "different indices"),
        ("y_n ~ Poisson(mu[g_n, h_n]); mu[k] > 1", "different indices"),
        ("x_n ~ Poisson(a*t_n); y_m ~ Poisson(a*t_m); known t; observed x", "different samples"),
        ("z_n ~ Gamma(2, 2); y_n ~ Poisson(z_n*t_n)", "known t"),
        ("z_n ~ Categorical(w); x_n ~ Poisson(w[z_n])", "w "),
        ("z_n ~ Categorical([0.3, 0.6]); x_n ~ Poisson(r[z_n])", "not 1"),
        ("r[k] ~ Normal(0, 1); x_n ~ Poisson(r[g_n])", "its prior also allows"),
        ("w ~ Dirichlet(a); t[k] ~ Dirichlet(a); z_n ~ Categorical(w); x_n ~ Categorical(t[z_n])", "one range"),
    ],
)
def test_what_does_not_fit_together_is_refused(text, cause):
    with pytest.raises(InputError) as caught:
        read_model(text)
    assert cause in str(caught.value).splitlines()[0]
