"""Conditionals of graphs that are built by hand, against the closed forms of the textbooks."""

import pytest
from sympy import Eq, Integer, Integral, Product, Sum, Tuple, exp, symbols

from derivations.errors import OutOfReachError
from derivations.families.continuous import BETA, CAUCHY, DIRICHLET, GAMMA, NORMAL, UNIFORM
from derivations.families.discrete import BERNOULLI, CATEGORICAL, POISSON
from derivations.families.supports import Categories
from derivations.models.conditional import conditional
from derivations.models.model import Model
from derivations.proof.judge import Verdict, judge
from derivations.reading.models.model import read_model
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE, Domain
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import vector
from derivations.terms.variable import Variable

i, j, k, n, R, J, K, N, a, b, m, s, v, tau = symbols("i j k n R J K N a b m s v tau")
mu, x, y, z, pi, alpha, theta = map(vector, ["mu", "x", "y", "z", "pi", "alpha", "theta"])
ROWS, GROUPS, CLASSES, SAMPLE = Tuple(i, 1, R), Tuple(j, 1, J), Tuple(k, 1, K), Tuple(n, 1, N)
FACES = Categories(k, K)
ZERO, ONE = Integer(0), Integer(1)
CONSTANTS = Context(
    dict.fromkeys((R, J, N), SIZE)
    | dict.fromkeys((a, b, s, v, alpha[k]), POSITIVE)
    | {K: Domain(Integer(2), integer=True)}
    | {index: Domain(ONE, last, integer=True) for index, _, last in (ROWS, GROUPS, CLASSES, SAMPLE)}
)


def graph(*nodes, observed):
    """Each node is a distribution followed by its plates."""
    variables = {
        Variable(d.variate, tuple(plates), () if d.total is None else (K,), d.support, random=True): d
        for d, *plates in nodes
    }
    simplexes = (Eq(Sum(variable.name, CLASSES), 1) for variable in variables if variable.shape)
    return Model(variables, observed, CONSTANTS.declare(*variables).assuming(*simplexes))


def normal(variate, mean, **spread):
    return NORMAL(variate, {"mean": mean, **spread})


SCHOOLS = graph(
    (normal(m, ZERO, var=s),),
    (GAMMA(tau, {"shape": a, "rate": b}),),
    (normal(mu[j], m, precision=tau), GROUPS),
    (normal(y[j, i], mu[j], var=v), GROUPS, ROWS),
    observed=(y[j, i],),
)
MIXTURE = graph(
    (DIRICHLET(pi[k], {"alpha": alpha[k]}, FACES),),
    (GAMMA(mu[k], {"shape": a, "rate": b}), CLASSES),
    (CATEGORICAL(z[n], {"p": pi[k]}, FACES), SAMPLE),
    (POISSON(x[n], {"rate": mu[z[n]]}), SAMPLE),
    observed=(x[n],),
)
BAYES = graph(
    (BETA(theta[j, k], {"a": a, "b": b}), GROUPS, CLASSES),
    (DIRICHLET(pi[k], {"alpha": alpha[k]}, FACES),),
    (CATEGORICAL(z[n], {"p": pi[k]}, FACES), SAMPLE),
    (BERNOULLI(x[n, j], {"p": theta[j, z[n]]}), SAMPLE, GROUPS),
    observed=(z[n], x[n, j]),
)
D = SCHOOLS.data
IN_CLASS = Indicator(Eq(z[n], k))
COUNT, PRECISION = Sum(IN_CLASS, SAMPLE), tau + R / v


def verdict(left, right, model):
    return judge(Claim(left, Sign.EQUAL, right), model.context).verdict


@pytest.mark.parametrize(
    ("model", "of", "given", "family", "arguments"),
    [
        (SCHOOLS, mu, (m, tau, D), NORMAL, [(tau * m + Sum(y[j, i], ROWS) / v) / PRECISION, PRECISION]),
        (SCHOOLS, m, (mu, tau, D), NORMAL, [tau * Sum(mu[j], GROUPS) / (J * tau + 1 / s), 1 / (J * tau + 1 / s)]),
        (SCHOOLS, tau, (mu, m), GAMMA, [a + J / 2, b + Sum((mu[j] - m) ** 2, GROUPS) / 2]),
        (SCHOOLS, mu, (m, tau), NORMAL, [m, tau]),
        (MIXTURE, mu, (z, D), GAMMA, [a + Sum(IN_CLASS * x[n], SAMPLE), b + COUNT]),
        (MIXTURE, pi, (z, mu, D), DIRICHLET, [alpha[k] + COUNT]),
        (BAYES, theta, (D,), BETA, [a + Sum(IN_CLASS * x[n, j], SAMPLE), b + Sum(IN_CLASS * (1 - x[n, j]), SAMPLE)]),
        (BAYES, pi, (D,), DIRICHLET, [alpha[k] + COUNT]),
    ],
)
def test_a_conjugate_conditional_is_the_known_one_and_is_proved(model, of, given, family, arguments):
    found = conditional(model, of, given)
    assert found.distribution.family is family
    for ours, known in zip(found.distribution.arguments.values(), arguments, strict=True):
        assert verdict(ours, known, model) is Verdict.PROVED
    assert found.theorem.claim == Claim(model.p(model.draw(of), given=given), Sign.EQUAL, found.distribution.named)
    assert not found.theorem.doubts


def test_the_conditional_of_a_label_is_its_responsibility():
    found = conditional(MIXTURE, z, (pi, mu, D))
    weight = pi[k] * mu[k] ** x[n] * exp(-mu[k])
    assert verdict(found.theorem.claim.right, weight.xreplace({k: z[n]}) / Sum(weight, CLASSES), MIXTURE) in (
        Verdict.PROVED,
        Verdict.TESTED,
    )
    assert found.distribution.family.name == "Categorical"
    assert not found.theorem.doubts


def test_the_conditional_of_a_class_is_naive_bayes():
    found = conditional(BAYES, z, (x, pi, theta))
    score = pi[k] * Product(theta[j, k] ** x[n, j] * (1 - theta[j, k]) ** (1 - x[n, j]), GROUPS)
    known = score.xreplace({k: z[n]}) / Sum(score, CLASSES)
    assert verdict(found.distribution.formula, known, BAYES) in (Verdict.PROVED, Verdict.TESTED)


def test_a_kernel_of_no_family_keeps_its_integral():
    model = graph((CAUCHY(m, {"location": ZERO, "scale": ONE}),), (normal(x[n], m, var=v), SAMPLE), observed=(x[n],))
    found = conditional(model, m, [D])
    assert found.distribution.family is None
    assert found.theorem.claim.right == found.distribution.formula
    kernel = exp(-Sum((x[n] - m) ** 2, SAMPLE) / (2 * v)) / (1 + m**2)
    known = kernel / Integral(kernel, (m, "-oo", "oo"))
    assert verdict(found.distribution.formula, known, model) is Verdict.TESTED


def test_a_support_that_moves_with_the_variable_is_part_of_its_kernel():
    prior, draw = GAMMA(m, {"shape": a, "rate": b}), UNIFORM(x[n], {"lower": ZERO, "upper": m})
    found = conditional(graph((prior,), (draw, SAMPLE), observed=(x[n],)), m, [D])
    assert found.distribution.family is None
    assert found.kernel.expr.has(Indicator(x[n] <= m))


def test_a_model_that_was_read_gives_its_posterior():
    model = read_model("tau ~ Gamma(a, b); x ~ Exponential(tau)")
    found = conditional(model, tau, [model.data])
    assert found.distribution.arguments == {"shape": a + N, "rate": b + Sum(x[n], SAMPLE)}


@pytest.mark.parametrize(("of", "given", "missing"), [(m, (D,), "mu and tau"), (mu, (m, D), "tau")])
def test_all_of_the_markov_blanket_must_be_given(of, given, missing):
    with pytest.raises(OutOfReachError, match=f"needs {missing} to be given"):
        conditional(SCHOOLS, of, given)


@pytest.mark.parametrize("mean", [Sum(mu[j], GROUPS), mu[1] + mu[2], mu[1] + Sum(mu[j], GROUPS)])
def test_entries_that_one_draw_ties_together_have_no_conditionals_of_their_own(mean):
    model = graph((normal(mu[j], ZERO, var=s), GROUPS), (normal(x[n], mean, var=v), SAMPLE), observed=(x[n],))
    with pytest.raises(OutOfReachError, match="ties them together"):
        conditional(model, mu, [D])


def test_a_variable_must_come_after_its_parents():
    with pytest.raises(ValueError, match="after its parents"):
        graph((normal(x[n], m, var=v), SAMPLE), (normal(m, ZERO, var=s),), observed=(x[n],))
