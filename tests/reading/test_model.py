import pytest
from sympy import Eq, Rational, S, Sum, Symbol, exp, oo, sqrt, symbols

from derivations.errors import InputError
from derivations.reading.models.model import read_model
from derivations.terms.domain import COUNT, POSITIVE, PROBABILITY, REAL, SIZE, UNIT, Domain
from derivations.terms.symbols import vector
from derivations.terms.written import plain

a, b, k, m, n, v, K, mu, theta = symbols("a b k m n v K mu theta")
x = vector("x")[n]


def test_the_dice():
    model = read_model("theta ~ Dirichlet(alpha); x ~ Categorical(theta)")
    assert (model.unknowns, model.knowns) == ((vector("theta")[k],), (vector("alpha")[k],))
    assert model.context.conditions == (Eq(Sum(vector("theta")[k], (k, 1, K)), 1),)
    assert model.observation.support == Domain(S.One, K, integer=True)


def test_a_listed_dirichlet_is_a_named_vector_with_values():
    model = read_model("theta ~ Dirichlet([2, 3, 4]); x ~ Multinomial(5, theta)")
    assert model.values == {vector("alpha"): (2, 3, 4)}
    assert model.observation.variate == vector("x")[n, k]


@pytest.mark.parametrize(
    "text",
    [
        "x ~ density(theta^2*x*exp(-theta*x)) on x > 0; theta > 0",
        "# lifetimes\r\nx ~ density(θ² x e^(−θ x))\r\n  on 0 < x < ∞  # hours\r\nθ in (0, oo)\r\n",
        r"$x \sim \text{density}(\theta^2 xe^{-\theta x})$ on $x \in (0, \infty)$; \theta \gt 0",
        r"x ~ density(\frac{theta^2 x}{e^{theta x}}) on 0 < x, \theta > 0",
    ],
)
def test_spellings_of_one_model(text):
    model = read_model(text)
    assert plain(model.observation.formula) == theta**2 * x * exp(-theta * x)
    assert (model.observation.support, model.context.domain_of(theta)) == (POSITIVE, POSITIVE)


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("x ~ Normal(theta, 1)", REAL),
        ("x ~ Normal(0, theta^2)", POSITIVE),
        ("x ~ Bernoulli(theta); theta > 1/2", Domain(S.Half, S.One, includes_upper=True)),
        ("x ~ Bernoulli(theta/2)", Domain(S.Zero, S(2), includes_lower=True, includes_upper=True)),
        ("x ~ Categorical([(1-theta)^2, 2 theta(1-theta), theta^2])", PROBABILITY),
        ("y_n ~ Poisson(theta*t_n); known t", POSITIVE),
        ("x ~ Uniform(-theta, theta)", POSITIVE),
        ("x ~ Binomial(theta, 1/2)", SIZE),
        ("x ~ mass(1/theta) on x = 1, 2, ..., theta", SIZE),
        ("x ~ density(exp(theta - x)) on x > theta", REAL),
        ("x ~ density(a*theta) on 0 < x < 1; a, theta > 0; 1 > theta", UNIT),
        ("x ~ density((1 + theta x)/2) on |x| < 1; |theta| < 1", Domain(-S.One, S.One)),
        ("theta ~ Pareto(b, a); x ~ Uniform(0, theta)", Domain(b, includes_lower=True)),
    ],
)
def test_domains(text, domain):
    assert read_model(text).context.domain_of(theta) == domain


@pytest.mark.parametrize(
    ("typed", "support"),
    [
        ("density(m)", REAL),
        ("density(m) on -oo < x < oo", REAL),
        ("density(m) on 0 < x <= m", Domain(S.Zero, m, includes_upper=True)),
        ("density(m) on 0 < m < x", Domain(m, oo)),
        ("mass(m) on x = 0, 1, ...", COUNT),
        ("mass(m) on x > 0", SIZE),
        ("mass(m) on x = 1..m", Domain(S.One, m, integer=True)),
        ("mass(m) on x = 0, 1, 2", Domain(S.Zero, S(2), integer=True)),
        ("mass(m) on x in {1, -1}", Domain(-S.One, S.One, False, True, True, (-1, 1))),
    ],
)
def test_supports(typed, support):
    assert read_model(f"x ~ {typed}").observation.support == support


def test_known_and_given_names_are_not_estimated():
    model = read_model("y_i ~ Normal(a + b*t_i + mu_0, var=v); known t; mu_0 = 0.5", given=["v"])
    assert model.unknowns == (a, b)
    assert model.knowns == (vector("t")[Symbol("i")], Symbol("mu_0"), v)
    assert model.values == {Symbol("mu_0"): Rational(1, 2)}


def test_the_engines_names_give_way():
    model = read_model("x ~ Binomial(N, n*pi); known N; pi > 0")
    assert (model.index.name, model.size.name) == ("i", "M")
    assert model.unknowns == (n, Symbol("pi"))


def test_a_prior_on_a_square_makes_the_square_the_variable():
    model = read_model("sigma^2 ~ InverseGamma(a, b); x ~ Laplace(0, sigma)")
    assert model.unknowns == (Symbol("sigma^2"),)
    assert plain(model.observation.arguments["scale"]) == sqrt(Symbol("sigma^2"))


def test_priors_are_put_in_order():
    assert read_model("mu ~ Normal(m, v/k); v ~ InverseGamma(a, b); x ~ Normal(mu, v)").unknowns == (v, mu)


def test_mixtures_and_listed_priors():
    (mixture,) = read_model("theta ~ 0.25*Beta(2, 2) + 3/4 Beta(3, 1); x ~ Bernoulli(theta)").priors
    assert mixture.weights == (Rational(1, 4), Rational(3, 4))
    (table,) = read_model("theta ~ Discrete({0.8: 0.1, 0.5: 0.9}); x ~ Bernoulli(theta)").priors
    assert table.support.points == (Rational(1, 2), Rational(4, 5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no observation"),
        ("x ~ Poison(theta)", "did you mean Poisson? (column 5)"),
        ("theta > 0\nx ~ Poisson(theta", "not closed (line 2, column 12)"),
        ("x = Poisson(theta)", "with '~'"),
        ("x ~ Normal(mu, sigma=2)", "did you mean sd?"),
        ("x ~ Normal(mu)", "missing its var"),
        ("x ~ Normal(mu, var=1, sd=1)", "sd as well as var"),
        ("x ~ Poisson(a, b)", "too many"),
        ("x ~ Normal(mu, sigma^2); known sigam", "did you mean sigma?"),
        ("thta ~ Beta(1, 1); x ~ Bernoulli(theta)", "did you mean theta?"),
        ("x ~ density(theta*x^(thetta-1)) on 0 < x < 1", "did you mean theta?"),
        ("x ~ density(theta*xe^(-x)) on x > 0", "write x*e"),
        ("x ~ density(a*epx(-x)) on x > 0", "did you mean exp?"),
        ("x ~ density(__import__('os').getcwd()) on x > 0", "not expected"),
        ("x ~ Normal(mu, 1/2tau)", "two ways"),
        ("x ~ Bernoulli(theta); theta ~ Beta(1, 1)", "must come before"),
        ("a ~ Normal(b, 1); b ~ Normal(a, 1); x ~ Normal(a, 1)", "need each other"),
        ("theta ~ Beta(-1, 2); x ~ Bernoulli(theta)", "must be positive, not -1"),
        ("theta ~ Normal(0, 1); x ~ Poisson(theta)", "its prior also allows"),
        ("theta ~ Beta(1, 1); x ~ Categorical(theta)", "must be a Dirichlet"),
        ("theta ~ 0.5*Beta(1, 2) + 0.6*Beta(2, 1); x ~ Bernoulli(theta)", "add up to 11/10"),
        ("theta ~ Discrete({0.5: 0.9, 1.5: 0.1}); x ~ Bernoulli(theta)", "its prior also allows"),
        ("x ~ Categorical([p, p])", "not always 1"),
        ("x ~ Poisson(theta); theta < 0", "cannot be both"),
        ("x ~ Poisson(theta); theta != 0", "'!='"),
        ("x ~ Normal(mu, v); v = -1", "must be positive"),
        ("x ~ Poisson(theta) on x > 0", "own support"),
        ("x ~ mass(p)", "needs its values"),
        ("x ~ density(p) on x = 0, 1", "write mass"),
        ("x ~ mass(p) on x = 0, 2, ...", "go up by 1"),
        ("x ~ density(p) on 1 < x < 0", "no values"),
        ("y_n ~ Normal(b*t_n, 1)", "known t"),
        ("x ~ Poisson(3)", "nothing to estimate"),
        ("x ~ Poisson(9^9^9^9 theta)", "too large"),
        ("x ~ Gamma(10^9, theta)", "too large"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError) as caught:
        read_model(text)
    assert message in str(caught.value)
