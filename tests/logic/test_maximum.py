"""The rules of estimation: a global maximum, Gibbs' inequality and the mean of a score."""

import pytest
from sympy import Abs, Eq, Integral, Max, Min, Piecewise, S, Sum, Tuple, exp, floor, log, oo, symbols, tan

from derivations.logic.maximum import first_derivative_test, gibbs_inequality
from derivations.logic.rules import integrates_to_one
from derivations.logic.score import by_mean_of_score
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, UNIT, Domain
from derivations.terms.symbols import vector

a, b, k, t, x, y, K = symbols("a b k t x y K")
CONTEXT = Context({a: POSITIVE, b: POSITIVE})
COIN, HILL = a * log(t) + b * log(1 - t), -((t - y) ** 2)
WIDE = Domain(S.Zero, S(3))


@pytest.mark.parametrize(
    ("function", "best", "domain", "factor", "is_proved"),
    [
        (COIN, a / (a + b), UNIT, a - (a + b) * t, True),
        (COIN, b / (a + b), UNIT, a - (a + b) * t, False),
        (COIN, b / (a + b), UNIT, b - (a + b) * t, False),
        (-COIN, a / (a + b), UNIT, (a + b) * t - a, False),
        (HILL, y, REAL, y - t, True),
        (HILL, y, POSITIVE, y - t, False),
        (HILL, Max(0, y), POSITIVE, y - t, True),
        (HILL, Min(1, Max(0, y)), UNIT, y - t, True),
        (HILL, Max(1, y), POSITIVE, y - t, False),
        (HILL, Piecewise((y, y > 0), (0, y <= 0), evaluate=False), POSITIVE, y - t, True),
        (HILL, Piecewise((y, y > 1), (0, y <= 1), evaluate=False), POSITIVE, y - t, False),
        # Only a local maximum
        (t**3 - 3 * t, S(-1), REAL, 3 * t**2 - 3, False),
        (t, S(3), WIDE, S.One, True),
        (t, S.Zero, WIDE, S.One, False),
        # The slope is positive wherever there is one, but the function jumps down.
        (t - 2 * floor(t), S(3), WIDE, S.One, False),
        (tan(t), S(3), WIDE, S.One, False),
        (1 / (1 - t), S(3), WIDE, S.One, False),
        (-Abs(t - 1), S(3), WIDE, S.One, False),
        (-((t - 1) ** 2), Piecewise((3, t < 1), (0, t >= 1)), WIDE, 1 - t, False),
    ],
)
def test_a_peak_is_global(function, best, domain, factor, is_proved):
    assert (first_derivative_test(function, t, S(best), domain, factor, CONTEXT) is not None) == is_proved


def test_a_function_must_rise_all_the_way_to_its_peak():
    assert first_derivative_test(-((t - 1) ** 2), t, S.One, UNIT, 1 - t, CONTEXT.assuming(t < 1))
    assert first_derivative_test(-((t - 1) ** 2), t, S(3), WIDE, 1 - t, CONTEXT.assuming(t < 1)) is None


def test_gibbs_inequality_needs_weights_and_probabilities():
    c, theta, categories = vector("c")[k], vector("theta")[k], Tuple(k, 1, K)
    free = Context({c: POSITIVE, theta: UNIT})
    simplex = free.assuming(Eq(Sum(theta, categories), 1))
    assert not gibbs_inequality(c, theta, categories, simplex).doubts
    assert gibbs_inequality(c, theta, categories, free).doubts
    assert gibbs_inequality(c - 1, theta, categories, simplex).doubts
    assert gibbs_inequality(S(-1), theta, categories, simplex).doubts
    with pytest.raises(ValueError, match="free"):
        gibbs_inequality(theta, theta, categories, simplex)


@pytest.mark.parametrize(
    ("density", "upper", "multiple", "mean", "is_proved"),
    [
        (a * exp(-a * y), oo, -1, 1 / a, True),
        (a * exp(-a * y), oo, -1, 2 / a, False),
        (a * exp(-a * y), oo, -a * x / (1 - a * x), 0, False),
    ],
)
def test_a_score_has_mean_zero(density, upper, multiple, mean, is_proved):
    total = integrates_to_one(Integral(density, (y, 0, upper)), [], CONTEXT)
    claim = Claim(Integral(x * density.subs(y, x), (x, 0, upper)), Sign.EQUAL, S(mean))
    assert (by_mean_of_score(total, {a: S(multiple)})(claim, CONTEXT) is not None) == is_proved


def test_a_score_need_not_have_mean_zero_if_the_range_moves():
    total = integrates_to_one(Integral(1 / a, (y, 0, a)), [], CONTEXT)
    claim = Claim(Integral(-1 / a**2, (x, 0, a)), Sign.EQUAL, S.Zero)
    assert by_mean_of_score(total, {a: S.One})(claim, CONTEXT) is None
