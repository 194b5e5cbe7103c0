from sympy import Product, S, Sum, Tuple, beta, gamma, log, sqrt, symbols

from derivations.algebra.powers import Powers, cancel_gammas, in_factors, under_one_radical
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, UNIT
from derivations.terms.symbols import vector
from derivations.terms.written import Power

a, b, n, p, r, s, N = symbols("a b n p r s N")
x, ALL = vector("x")[n], Tuple(n, 1, N)
CONTEXT = Context({a: POSITIVE, b: POSITIVE, p: UNIT, x: POSITIVE})


def test_a_product_over_observations_adds_the_exponents():
    powers = Powers.of(a * p**x * x**b, CONTEXT).over(ALL)
    assert powers.expr == a**N * p ** Sum(x, ALL) * Product(x, ALL) ** b
    assert powers.log == N * log(a) + Sum(x, ALL) * log(p) + b * Sum(log(x), ALL)


def test_only_positive_factors_are_parted_under_a_root():
    assert Powers.of(sqrt(a * b), CONTEXT).expr == sqrt(a) * sqrt(b)
    assert Powers.of(sqrt(r * s), CONTEXT).expr == sqrt(r * s)


def test_a_negative_factor_gets_a_real_logarithm():
    assert Powers.of(-a / log(p), CONTEXT).log == log(a) - log(-log(p))


def test_brackets_are_turned_positive():
    assert in_factors(p - p**2, CONTEXT) == p * (1 - p)


def test_gamma_functions_cancel_only_where_fewer_are_left():
    assert cancel_gammas(gamma(a + 2) / gamma(a)) == a * (a + 1)
    assert cancel_gammas(beta(a, 1)) == 1 / a
    assert cancel_gammas(beta(a, b)) == beta(a, b)


def test_one_radical():
    assert under_one_radical(sqrt(a / 3), CONTEXT) == Power(a / 3, S.Half)
    assert under_one_radical(sqrt(3 * a) * r, CONTEXT) == sqrt(3 * a) * r
