"""Without a proof, a claim is tested only if it holds at enough points that could have shown it false."""

import pytest
from sympy import Eq, Integral, Rational, S, Sum, cos, exp, gamma, log, oo, pi, sin, sqrt, symbols

from derivations.numeric.evaluate.frame import Budget
from derivations.numeric.trial.trial import LEAST_POINTS
from derivations.proof.judge import judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE, Domain
from derivations.terms.nodes import Indicator, SimplexIntegral
from derivations.terms.symbols import vector
from derivations.terms.written import Numeral

a, b, j, m, n, t, y, K, N = symbols("a b j m n t y K N")
x = vector("x")
COSTLY = Sum(1 / (j + a**2), (j, 1, 2000))
ONE = sin(a) ** 2 + cos(a) ** 2  # which no rule knows
BIT = Domain(S.Zero, S.One, integer=True)


def judged(left, right, domains=None, *conditions, sign=Sign.EQUAL, budget=None):
    return judge(Claim(left, sign, S(right)), Context(domains or {}).assuming(*conditions), budget)


def test_a_costly_claim_meets_negative_values_too():
    # m is positive at the first three points.
    assert judged(COSTLY * sqrt(m**2), COSTLY * m).verdict == "wrong"
    assert judged(COSTLY * ONE, COSTLY).message == f"holds at {LEAST_POINTS} points"


def test_a_claim_over_a_simplex_meets_negative_values_too():
    area = SimplexIntegral(sqrt(m**2), x, K)
    assert judged(area, m / gamma(K), {K: SIZE}).verdict == "wrong"
    assert judged(area, sqrt(m**2) / gamma(K), {K: SIZE}).verdict == "tested"


def test_where_the_work_runs_out_only_a_proof_helps():
    cost = Budget()
    assert judged(2 * COSTLY, COSTLY + COSTLY * 1, budget=cost).verdict == "proved"
    judgement = judged(COSTLY * ONE, COSTLY, budget=Budget(cost.spent + 10_000))
    assert judgement.verdict == "unchecked"
    assert f"where {LEAST_POINTS} are needed" in judgement.message


def test_a_point_that_comes_again_counts_once():
    # A simplex is only ever given two or three entries, and this is false from four on.
    assert judged(SimplexIntegral(S.One, x, K), 1 / (K - 1), {K: SIZE}).verdict == "unchecked"


def test_sums_of_one_term_do_not_count():
    squares = Sum(x[n] ** 2, (n, 1, N))
    assert judged(Sum(x[n], (n, 1, N)) ** 2, squares, {N: SIZE}, N**2 < 2).verdict == "unchecked"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (log(1 + exp(-90 - a**2)), 0),
        (log(1 + exp(-90)), 0),
        (1 - cos(exp(-50 - a**2)), 1 - cos(exp(-60 - a**2))),
        (Integral(Indicator((y - 50) ** 2 < Rational(1, 400)), (y, -oo, oo)), 0),
        (Indicator(Eq(x[1], 700)) * a, Indicator(Eq(x[1], 700)) * b),
    ],
)
def test_zero_by_underflow_or_a_vanished_indicator_says_nothing(left, right):
    assert not judged(left, right).verified


def test_a_true_zero_counts():
    assert judged(ONE - 1, 0).verdict == "tested"
    assert judged(Integral(t * exp(-a * t**2), (t, -oo, oo)), 0, {a: POSITIVE}).verdict == "tested"


def test_fewer_points_do_if_there_are_no_more():
    assert judged(ONE.subs(a, 1), 1).message == "holds numerically"
    assert judged(sin(pi * b / 2), b, {b: BIT}).message == "holds at 2 points"
    assert judged(sin(pi * a * b / 2), a * b, {a: BIT, b: BIT}).message == "holds at 4 points"


def test_two_listed_variables_do_not_move_in_step():
    listed = Domain(S.One, S(2), False, True, True, (S.One, S(2)))
    assert judged(a, b, {a: listed, b: listed}).verdict == "wrong"


def test_an_approximation_that_fails_at_a_late_point_is_not_tested():
    assert judged(1 + Indicator(y < -3), Numeral("1.0"), sign=Sign.ABOUT).verdict == "unchecked"
