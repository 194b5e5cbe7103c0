"""Models with vectors and matrices."""

import pytest
from sympy import Lt, Symbol

from derivations import InputError
from derivations.reading.models.model import read_model
from derivations.terms.domain import POSITIVE, SIZE
from derivations.terms.matrices import Determinant, Dot, Identity, Matrix, Transpose
from derivations.terms.symbols import name_of, vector
from derivations.terms.written import plain

D, n = Symbol("D"), Symbol("n")


def shapes(text):
    """Each vector and matrix with its sizes, and a + if it is positive definite."""
    matrices = (name for name in read_model(text).context.variables if isinstance(name, Matrix))
    return {f"{name_of(m)}:{m.shape[0]}{m.shape[1]}{'+' * m.structure.is_definite}" for m in matrices}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x ~ MultivariateNormal(mu, Sigma)", "x:D1 mu:D1 Sigma:DD+"),
        ("x ~ MVN(mean=0, precision=v*R); known R", "x:D1 R:DD+"),
        ("x ~ Normal(mu, cov=Sigma)", "x:D1 mu:D1 Sigma:DD+"),
        ("z ~ MvNormal(m, S); y ~ MVN(A*z + b, R)", "z:D1 m:D1 S:DD+ y:M1 A:MD b:M1 R:MM+"),
        ("Sigma ~ IW(nu, Psi); mu ~ N(m, Sigma/kappa); x ~ N(mu, Sigma)", "Sigma:DD+ Psi:DD+ mu:D1 m:D1 x:D1"),
        ("L ~ Wishart(nu, T); x ~ MVN(0, L^-1)", "L:DD+ T:DD+ x:D1"),
        ("S ~ Wishart(k, V); known k", "S:DD+ V:DD+"),
        ("w ~ N(m, S); b ~ N(0, V); y_n ~ Normal(b + w^T*x_n, v/r_n)", "w:D1 m:D1 S:DD+ x:D1"),
        ("y_n ~ Normal(W^T*x_n, Sigma); known x", "y:D1 W:MD x:M1 Sigma:DD+"),
        ("y_n ~ MVN(B*x_n, Sigma); known x", "y:D1 B:DM x:M1 Sigma:DD+"),
        ("y ~ Normal(X*beta, sigma^2*I); known X", "y:D1 X:DM beta:M1"),
        ("x ~ MVN(mu, A*S*A' + R); known A, S, R", "x:D1 mu:D1 A:DM S:MM+ R:DD+"),
        ("y_n ~ Poisson(t_n*exp(w^T*x_n)); known x, t", "w:D1 x:D1"),
        ("y_n ~ MVN(a + b*t_n, I); known t; b in R^P", "y:P1 a:P1 b:P1"),
        ("x ~ MVN(theta*m, D); known m, D", "x:M1 m:M1 D:MM+"),
        ("x ~ MVN(mu, I); x in R^3", "x:31 mu:31"),
    ],
)
def test_shapes_follow_from_use(text, expected):
    assert shapes(text) == set(expected.split())


@pytest.mark.parametrize(
    "mean", ["w^T*x_n", "w^T x_n", "w^Tx_n", "w'x_n", r"\mathbf{w}^\top \mathbf{x}_n", r"w^{\mathsf{T}} x_n"]
)
def test_each_spelling_of_a_transpose(mean):
    model = read_model(f"y_n ~ Normal({mean}, v); known x")
    w, x = Matrix(vector("w"), D, 1), Matrix(vector("x")[n], D, 1)
    assert plain(model.observation.arguments["mean"]) == Dot(Transpose(w), x)
    assert (model.estimated, model.knowns) == ((w, Symbol("v")), (x,))
    assert (model.variable(x).plates, model.variable(x).shape) == ((model.observations,), (D,))


def test_the_logistic_function_has_a_name():
    spellings = ("sigmoid(w^T*x_n)", "logistic(w^T*x_n)", "1/(1 + exp(-w^T*x_n))")
    assert len({plain(read_model(f"y_n ~ Bernoulli({p}); known x").observation.formula) for p in spellings}) == 1


def test_what_the_families_require():
    model = read_model("L ~ Wishart(nu, W); mu ~ MVN(0, precision=kappa*L); x ~ MVN(mu, precision=L)")
    assert model.context.conditions == (Lt(D - 1, Symbol("nu")),)
    assert (model.context.domain_of(Symbol("kappa")), model.context.domain_of(D)) == (POSITIVE, SIZE)


def test_a_covariance_that_may_be_singular_is_a_condition():
    model = read_model("x ~ MVN(mu, v*A*A^T); known A")
    (a,) = model.knowns
    assert model.context.conditions == (Determinant(Dot(a, Transpose(a))) > 0,)


def test_an_identity_takes_the_size_of_its_own_distribution():
    model = read_model("z ~ MVN(0, I); y ~ MVN(A*z, I)")
    assert [each.arguments["cov"] for each in model.nodes.values()] == [Identity(D), Identity(Symbol("M"))]


def test_a_name_has_one_shape_in_bold_and_in_plain_type():
    with pytest.raises(InputError):
        read_model(r"y_n ~ Normal(\mathbf{w}^\top \mathbf{x}_n, \exp(w)); known x")


def test_listed_numbers_get_names():
    model = read_model("mu ~ MVN([0, 1], [[2, 1], [1, 3]]); x ~ MVN(mu, R); R = [[1, 0], [0, 4]]")
    values = {name_of(name): value for name, value in model.values.items()}
    assert values == {"m": (0, 1), "S": ((2, 1), (1, 3)), "R": ((1, 0), (0, 4))}


@pytest.mark.parametrize(
    ("text", "cause", "place"),
    [
        ("x ~ MVN(mu, sigma^2)", r"must be a matrix.*v\*I", "sigma^2"),
        ("mu ~ MVN(m, S); x ~ Poisson(mu)", "must be one number", "mu"),
        ("mu ~ Gamma(a, b); x ~ MVN(mu, I)", "must be a vector", "mu"),
        ("S ~ MVN(m, I); x ~ Wishart(3, S)", "vector", "S"),
        ("y_n ~ Normal(w*x_n^T, 1); known x", "shapes cannot agree", "w*x_n^T"),
        (r"y_n ~ Normal(w^\top x_n + x_n, 1); known x", "shapes cannot agree", r"w^\top x_n + x_n"),
        ("x ~ MVN(mu, S); mu in R^2; S in R^(3*3)", "3 × 3", "S"),
        ("x ~ MVN(mu, A*B); known A, B", "must be symmetric", "A*B"),
        ("x ~ MVN(mu, -Sigma)", "must be positive", "-Sigma"),
        ("x ~ MVN([a, b], I)", "only numbers", "[a, b]"),
        ("x ~ MVN(mu, [[1, 0], [1]])", "row 2", "[[1, 0], [1]]"),
        ("x ~ MVN(mu, I); mu > 0", "range", "mu > 0"),
        ("y_n ~ Normal(w^T*x_n + w^T*x, 1); known x", "with and without", "x_n"),
        ("y_n ~ Normal(w.T*x_n, 1); known x", r"w\^T", "w.T"),
    ],
)
def test_what_cannot_agree_is_refused_at_its_place(text, cause, place):
    with pytest.raises(InputError, match=cause) as caught:
        read_model(text)
    assert caught.value.span.of(text) == place
