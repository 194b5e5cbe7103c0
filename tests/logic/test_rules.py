"""Each rule proves a true claim, and not its false twin. No numerical test stands behind the rules here."""

import pytest
from sympy import (
    Abs,
    Eq,
    Integer,
    Integral,
    Max,
    Product,
    Rational,
    Sum,
    beta,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)

from derivations.logic.rules import by_algebra, by_integration, by_rewriting, integrates_to_one, moment
from derivations.logic.theorem import assumed
from derivations.terms.assumption import Origin
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE, UNIT, Domain
from derivations.terms.nodes import Indicator, SimplexIntegral
from derivations.terms.symbols import vector

x, y, a, b, c, m, t, k, j, K = symbols("x y a b c m t k j K")
theta, alpha = vector("theta"), vector("alpha")
CONTEXT = Context({a: POSITIVE, b: POSITIVE, alpha[k]: POSITIVE, K: SIZE, k: Domain(Integer(1), K, integer=True)})


def unit(body, variable=x):
    return Integral(body, (variable, 0, 1))


def line(body):
    return Integral(body, (x, -oo, oo))


def kernel(a, b):
    return x ** (a - 1) * (1 - x) ** (b - 1)


def dirichlet(weight):
    constant = gamma(Sum(weight, (j, 1, K))) / Product(gamma(weight), (j, 1, K))
    return constant * Product(theta[j] ** (weight - 1), (j, 1, K))


def is_one(total):
    return integrates_to_one(total, (), CONTEXT)


def equation(left, right):
    return Claim(left, Sign.EQUAL, right)


def proves(rule, left, right, context=CONTEXT):
    return rule(equation(left, right), context) is not None


BETA, NEXT_BETA = (is_one(unit(kernel(first, b) / beta(first, b))) for first in (a, a + 1))
POISSON = is_one(Sum(a**x * exp(-a) / factorial(x), (x, 0, oo)))
NEXT_DIRICHLET = is_one(SimplexIntegral(dirichlet(alpha[j] + Indicator(Eq(j, k))), theta, K))
NORMAL = exp(-((x - m) ** 2) / 2) / sqrt(2 * pi)
GENERATING = assumed(equation(line(exp(t * x) * NORMAL), exp(m * t + t**2 / 2)), Origin.STATED, CONTEXT)
SHARE = alpha[k] / Sum(alpha[j], (j, 1, K))


def test_algebra():
    assert proves(by_algebra, (a + b) ** 2, a**2 + 2 * a * b + b**2)
    assert not proves(by_algebra, (a + b) ** 2, a**2 + b**2)


@pytest.mark.parametrize(
    ("domain", "true", "false"),
    [
        (Domain(), Max(a, x), Max(c, x)),
        (Domain(a, includes_lower=True), b + log(x) - log(a), log(x) - log(a)),
        (Domain(a), b + log(x) - log(a), b + log(x)),
        (UNIT, b - log(x), b + log(x)),
        (Domain(Integer(0), a), b + log(a) - log(x), b - log(x)),
    ],
)
def test_the_sign_of_a_maximum_and_of_a_logarithm(domain, true, false):
    context = CONTEXT.within({x: domain})
    assert by_algebra(Claim(true, Sign.GREATER, Integer(0)), context)
    assert not by_algebra(Claim(false, Sign.GREATER, Integer(0)), context)


def test_rewriting_changes_the_form_of_a_theorem_and_not_its_value():
    rule = by_rewriting(assumed(Claim(a * (b + 1), Sign.AT_MOST, 2 * c), Origin.STATED, CONTEXT))
    assert rule(Claim(a * b + a, Sign.AT_MOST, c + c), CONTEXT)
    assert not rule(Claim(a * b + a, Sign.AT_MOST, c), CONTEXT)
    assert not rule(Claim(a * b + 2 * a, Sign.AT_MOST, 2 * c), CONTEXT)


def test_a_density_integrates_to_one_only_where_it_is_proper():
    assert not integrates_to_one(BETA.claim.left, [a > 0, b > 0], CONTEXT).doubts
    (doubt,) = integrates_to_one(unit(kernel(c, b) / beta(c, b)), [c > 0, b > 0], CONTEXT).doubts
    assert (doubt.claim, doubt.origin) == (c > 0, Origin.GUESSED)


@pytest.mark.parametrize(
    ("known", "left", "true", "false"),
    [
        ([BETA], unit(kernel(a, b)), beta(a, b), 2 * beta(a, b)),
        ([NEXT_BETA], unit(x * kernel(a, b) / beta(a, b)), a / (a + b), b / (a + b)),
        ([BETA, NEXT_BETA], unit((c + x) * kernel(a, b) / beta(a, b)), c + a / (a + b), c * a / (a + b)),
        ([POISSON], Sum(a**x / factorial(x), (x, 0, oo)), exp(a), exp(-a)),
        ([NEXT_DIRICHLET], SimplexIntegral(theta[k] * dirichlet(alpha[j]), theta, K), SHARE, 1 / K),
        ([], unit(c * exp(x**2)), c * unit(exp(y**2), y), unit(exp(y**2), y)),
        ([], unit(x * exp(x**2)), unit(y * exp(y**2), y), x * unit(exp(x**2))),
        ([], unit(x / unit(exp(x**2))), unit(x) / unit(exp(x**2)), unit(x / exp(x**2))),
        ([], unit(x * unit(exp(x * y), y)), unit(unit(x * exp(x * y), y)), unit(x) * unit(exp(x * y), y)),
        ([], unit(Abs(x - 1)), unit(1 - x), unit(x - 1)),
    ],
)
def test_integration(known, left, true, false):
    assert proves(by_integration(*known), left, true)
    assert not proves(by_integration(*known), left, false)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Integral(kernel(a, b), (x, 0, Rational(1, 2))), beta(a, b)),
        (unit(x * kernel(a, b)), x * beta(a, b)),
        (unit(kernel(a, b) * Indicator(x < Rational(1, 2))), beta(a, b)),
        (Sum(kernel(a, b), (x, 0, 1)), beta(a, b)),
        (Sum(a**x / factorial(x), (x, 1, oo)), exp(a)),
        (Integral(Abs(x - 1), (x, 1, 0)), Integral(x - 1, (x, 1, 0))),
    ],
)
def test_another_range_or_integrand_is_another_integral(left, right):
    assert not proves(by_integration(BETA, POISSON), left, right)


def test_a_name_for_a_function_of_the_variable_is_no_constant():
    context = CONTEXT.defining({c: 2 * x})
    rule = by_integration(integrates_to_one(unit(c), (), context))
    assert proves(rule, unit(y, y), Rational(1, 2), context)
    assert not proves(rule, unit(c, y), Integer(1), context)


def test_integration_passes_on_the_doubts_of_its_premises():
    guessed = assumed(BETA.claim, Origin.GUESSED, CONTEXT)
    assert by_integration(guessed)(equation(unit(kernel(a, b)), beta(a, b)), CONTEXT).doubts == guessed.doubts
    with pytest.raises(ValueError, match="value of an integral"):
        by_integration(assumed(Claim(BETA.claim.left, Sign.AT_MOST, Integer(2)), Origin.STATED, CONTEXT))


@pytest.mark.parametrize(("order", "true", "false"), [(1, m, 2 * m), (2, m**2 + 1, m**2)])
def test_moments_from_the_generating_function(order, true, false):
    rule = by_integration(moment(GENERATING, t, order, CONTEXT))
    assert proves(rule, line(x**order * NORMAL), true)
    assert not proves(rule, line(x**order * NORMAL), false)


@pytest.mark.parametrize(
    "context",
    [CONTEXT.within({t: POSITIVE}), CONTEXT.assuming(t > m), CONTEXT.defining({m: t}), CONTEXT.fixing({t: 1})],
)
def test_a_generating_function_must_hold_for_every_argument(context):
    with pytest.raises(ValueError, match="must be free"):
        moment(GENERATING, t, 1, context)


def test_an_integral_of_another_form_generates_no_moments():
    doubled = assumed(equation(line(exp(2 * t * x) * NORMAL), exp(2 * m * t + 2 * t**2)), Origin.STATED, CONTEXT)
    with pytest.raises(ValueError, match="occur only in"):
        moment(doubled, t, 1, CONTEXT)
