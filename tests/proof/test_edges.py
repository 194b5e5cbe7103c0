"""True claims at the edges of the evaluator, each beside a slip."""

import math

import pytest
from sympy import Abs, Eq, Integral, Product, Rational, S, Sum, exp, factorial, gamma, log, oo, pi, sqrt, symbols

from derivations.numeric.evaluate.frame import WORK, Budget
from derivations.numeric.evaluate.quadrature import _climb
from derivations.proof.judge import judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.nodes import At, Indicator, Median, Partial, SimplexIntegral
from derivations.terms.symbols import vector
from derivations.terms.written import Numeral

b, n, t, y = symbols("b n t y")
x = vector("x")
COUNT = 100_000
SEVENTHS = Context(values={x: tuple(Rational(i, 7) for i in range(1, COUNT + 1))})


def verdict(left, right, context=None, sign=Sign.EQUAL):
    return judge(Claim(left, sign, S(right)), context or Context()).verdict


def listed(*points):
    return Context({t: Domain(points[0], points[-1], False, True, True, points)})


@pytest.mark.parametrize(
    "area",
    [
        Integral(exp(-((y - b * t) ** 2) / (2 * t**2)) / (Abs(t) * sqrt(2 * pi)), (y, -oo, oo)),
        Integral(exp(-Abs(log(y) - b)) / (2 * y), (y, 0, oo)),
        Integral(exp(b - y - exp(b - y)), (y, -oo, oo)),
        Integral(exp(y - exp(y)), (y, -oo, oo)),
    ],
)
def test_densities_with_kinks_or_steep_tails_integrate_to_one(area):
    assert verdict(area, 1) == "tested"
    assert verdict(area, 0) == "wrong"


def test_a_window_that_the_probes_miss_refutes_nothing():
    assert verdict(Integral(Indicator((y - 50) ** 2 < Rational(1, 4)), (y, -oo, oo)), 1) != "wrong"


def test_a_flat_top_has_the_greatest_width():
    assert _climb(lambda u: 0.0, (-1.0, 0.0), (0.0, 0.0), (1.0, 0.0)).width == 2


def test_an_irrational_value_is_not_taken_for_a_fraction():
    context = Context({t: POSITIVE}, values={t: 2 * sqrt(21) / 7})
    assert verdict(t**2, Rational(12, 7), context) in ("tested", "proved")
    assert verdict(t**2, Rational(12, 7) + Rational(1, 10**30), context) == "wrong"


def test_a_listed_domain_holds_its_values_and_no_others():
    assert verdict(t**2, 1, listed(S(-1), S(1))) == "tested"
    assert verdict(t**2, 1, listed(S(-1), S(0), S(1))) == "wrong"
    assert verdict(2 * t, 1, listed(S.Half)) == "tested"


def over_n(body, kind=Sum):
    return kind(body, (n, 1, COUNT))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (over_n((x[n] - over_n(x[n]) / COUNT) ** 2) / COUNT, (COUNT**2 - 1) / 12 / 49),
        (over_n(log(x[n])), math.lgamma(COUNT + 1) - COUNT * math.log(7)),
        (log(over_n(exp(-x[n]) / x[n], Product)), COUNT * (math.log(7) - (COUNT + 1) / 14) - math.lgamma(COUNT + 1)),
        (over_n(x[n], Median), (COUNT + 1) / 14),
        (At(Partial(over_n(log(x[n] * t)), t), t, 3), COUNT / 3),
    ],
)
def test_statistics_of_bulky_data(formula, value):
    assert verdict(Abs(formula, evaluate=False), Numeral(f"{abs(value):.2f}"), SEVENTHS, Sign.ABOUT) == "tested"
    assert verdict(Abs(formula, evaluate=False), Numeral(f"{abs(value) + 1:.0f}"), SEVENTHS, Sign.ABOUT) == "wrong"


def test_rounding_error_in_bulky_data_refutes_nothing():
    context = Context(values={x: tuple(10**15 + Rational(i, 7) for i in range(1, 20_001))})
    assert verdict(Sum(x[n] - 10**15, (n, 1, 20_000)), Rational(20_000 * 20_001, 14), context) != "wrong"


def test_a_simplex_integral_of_powers_takes_little_work():
    area = SimplexIntegral(x[1] ** (t - 1) * x[2] ** 2 * sqrt(x[3]) * (1 + x[2]), x, 3)
    powers = gamma(t) * gamma(3) * gamma(S(3) / 2) / gamma(t + S(9) / 2)
    context, budget = Context({t: POSITIVE}), Budget()
    assert judge(Claim(area, Sign.EQUAL, powers * (1 + 3 / (t + S(9) / 2))), context, budget).verdict == "tested"
    assert budget.spent < 100_000
    assert verdict(area, powers, context) == "wrong"


def test_a_corner_of_the_simplex_is_not_overlooked():
    assert verdict(SimplexIntegral(1 + Indicator(x[1] > Rational(99, 100)), x, 2), 1) != "tested"


@pytest.mark.parametrize(
    ("generating", "order", "moment"),
    [
        (exp(b * t**2 / 2), 4, 3 * b**2),
        (exp(b * t**2 / 2), 6, 15 * b**3),
        (exp(b * (exp(t) - 1)), 3, b**3 + 3 * b**2 + b),
        (1 / (1 - b * t), 5, 120 * b**5),
    ],
)
def test_a_high_derivative_at_zero(generating, order, moment):
    slope, context = At(Partial(generating, *[t] * order), t, 0), Context({b: POSITIVE})
    assert [verdict(slope, value, context) for value in (moment, moment + b, 0)] == ["proved", "wrong", "wrong"]


def test_a_slope_that_rounding_hides_refutes_nothing():
    far = Context({t: Domain(S(170), S(190))})
    assert verdict(Partial(1 - exp(-t), t), exp(-t), far) == "proved"
    assert verdict(Partial(1 - exp(-t), t), 2 * exp(-t), far) == "wrong"


def spent_on(claim, context):
    return judge(claim, context, budget := Budget()).verdict, budget.spent


def test_integrals_that_both_cancel_are_equal():
    slope, context = Partial(t * exp(-t * y), t), Context({t: POSITIVE})
    whole = Integral(slope, (y, 0, oo))
    assert verdict(whole, Integral((1 - t * y) * exp(-t * y) / t, (y, 0, oo)), context) == "tested"
    assert verdict(whole, Integral(y * slope, (y, 0, oo)), context) == "wrong"


def test_small_integrals_that_do_not_cancel_are_told_apart():
    small = Integral(exp(-t * y - 40), (y, 0, oo))
    assert verdict(small, Integral(exp(-2 * t * y - 40), (y, 0, oo)), Context({t: POSITIVE})) == "wrong"


def test_a_series_of_moments_that_is_out_of_reach_takes_little_work():
    moment = Sum(y**n * b**y * exp(-b) / factorial(y), (y, 0, oo))
    claim = Claim(Sum(moment * t**n / factorial(n), (n, 0, oo)), Sign.EQUAL, exp(b * (exp(t) - 1)))
    found, spent = spent_on(claim, Context({b: POSITIVE, t: POSITIVE}))
    assert found == "unchecked"
    assert spent < WORK / 10


def test_a_search_for_points_on_an_equation_without_any_ends_early():
    context = Context({t: POSITIVE}).assuming(Eq(Integral(exp(-t * y), (y, 0, oo)), -1, evaluate=False))
    found, spent = spent_on(Claim(t, Sign.EQUAL, S.One), context)
    assert found == "unchecked"
    assert spent < WORK / 3


def test_a_root_is_not_sought_in_the_tail_of_a_density():
    context = Context().assuming(Eq(exp(-((y - b) ** 2)) * (y - b) / gamma(t), 0, evaluate=False))
    found, spent = spent_on(Claim(y, Sign.EQUAL, b), context)
    assert found == "tested"
    assert spent < 100_000


def test_a_narrow_inequality_is_met_although_plain_draws_are_costly():
    mean = Sum(x[n], (n, 1, 300)) / 300
    context = Context().assuming(mean > 100, mean < 101)
    assert verdict(mean, 200, context, Sign.AT_LEAST) == "wrong"
