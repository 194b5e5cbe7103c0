"""The rules for products of factors, each with a false twin."""

import pytest
from sympy import Product, Sum, Tuple, exp, log, symbols

from derivations.logic.cases import by_summands
from derivations.logic.factors import conditioning, linearity, one_factor
from derivations.logic.maximum import log_determinant_inequality
from derivations.logic.probability import same_density
from derivations.logic.rules import by_algebra
from derivations.logic.theorem import sealed
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE
from derivations.terms.matrices import Dot, Matrix, Transpose
from derivations.terms.nodes import term
from derivations.terms.symbols import vector

a, u, v, k, D, K = symbols("a u v k D K")
mu, t, EACH = vector("mu"), vector("t"), Tuple(k, 1, K)
CONTEXT = Context({K: SIZE, t[k]: POSITIVE})


def E(expr):
    return term("E", expr)


def proportional(kernel):
    return sealed(Claim(term("p", mu, given=(a,)), Sign.PROPORTIONAL, kernel, (mu,)), CONTEXT)


def mean(expr, *independent):
    return linearity(by_algebra(Claim(expr, Sign.EQUAL, expr), CONTEXT), independent, CONTEXT).claim.right


def test_a_conditional_has_the_shape_of_the_joint_density():
    joint = term("p", u, v, given=(a,))
    assert conditioning(joint, u, CONTEXT).claim == Claim(term("p", u, given=(v, a)), Sign.PROPORTIONAL, joint, (u,))
    with pytest.raises(ValueError, match="no variable"):
        conditioning(joint, a, CONTEXT)


def test_an_entry_has_its_own_factor():
    claim = one_factor(proportional(Product(exp(-a * mu[k] ** 2), EACH)), mu[k], CONTEXT).claim
    assert (claim.left, claim.right) == (term("p", mu[k], given=(a,)), exp(-a * mu[k] ** 2))


@pytest.mark.parametrize(
    "kernel",
    [
        Product(exp(-((mu[k] - mu[1]) ** 2)), EACH),
        Product(exp(-mu[k] * Sum(mu[u], (u, 1, K))), EACH),
        Sum(exp(-(mu[k] ** 2)), EACH),
    ],
)
def test_entries_that_depend_on_each_other_have_none(kernel):
    with pytest.raises(ValueError, match=r"own entry|a product"):
        one_factor(proportional(kernel), mu[k], CONTEXT)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (a * u * log(v) + a, a * E(u) * E(log(v)) + a),
        (u * log(u), E(u * log(u))),
        (u**2, E(u**2)),
        (u * (u + v), E(u * (u + v))),
        (exp(u * v), E(exp(u * v))),
        (Sum(t[k] * mu[k] * u, EACH), Sum(t[k] * E(mu[k]) * E(u), EACH)),
        (mu[1] * Sum(mu[k], EACH), E(mu[1] * Sum(mu[k], EACH))),
    ],
)
def test_a_mean_splits_only_between_independent_variables(expr, expected):
    assert mean(expr, u, v, mu[k]) == expected


def test_a_name_that_holds_a_variable_is_no_constant():
    context = CONTEXT.defining({a: u**2})
    equation = by_algebra(Claim(a * u, Sign.EQUAL, a * u), context)
    assert linearity(equation, [u], context).claim.right == E(a * u)


def test_a_kernel_is_no_density():
    with pytest.raises(ValueError):
        same_density(proportional(Product(exp(-(mu[k] ** 2)), EACH)), CONTEXT)


@pytest.mark.parametrize(("total", "is_proved"), [(1, True), (2, False), (t[k], False)])
def test_sums_are_equal_if_their_terms_are(total, is_proved):
    left = Sum(t[k] / (1 + t[k]), EACH) + Sum(1 / (1 + t[k]), EACH)
    assert (by_summands(Claim(left, Sign.EQUAL, Sum(total, EACH)), CONTEXT) is not None) == is_proved


def test_the_log_determinant_inequality_needs_a_definite_variable():
    x, general = Matrix(symbols("x"), D, 1), Matrix(symbols("A"), D, D)
    assert log_determinant_inequality(a, Dot(x, Transpose(x)), general, a, CONTEXT) is None
