"""True claims at the edges of the evaluator, each beside a slip."""

import pytest
from sympy import Abs, Integral, Rational, S, exp, log, oo, pi, sqrt, symbols

from derivations.algebra.nodes import Indicator
from derivations.algebra.scope import POSITIVE, Domain, Scope
from derivations.proof.claim import Claim, Sign
from derivations.proof.judge import judge
from derivations.proof.quadrature import _climb

b, t, y = symbols("b t y")


def verdict(left, right, scope=None, sign=Sign.EQUAL):
    return judge(Claim(left, sign, S(right)), scope or Scope()).verdict


def listed(*points):
    return Scope({t: Domain(points[0], points[-1], False, True, True, points)})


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
    scope = Scope({t: POSITIVE}, values={t: 2 * sqrt(21) / 7})
    assert verdict(t**2, Rational(12, 7), scope) in ("tested", "proved")
    assert verdict(t**2, Rational(12, 7) + Rational(1, 10**30), scope) == "wrong"


def test_a_listed_domain_holds_its_values_and_no_others():
    assert verdict(t**2, 1, listed(S(-1), S(1))) == "tested"
    assert verdict(t**2, 1, listed(S(-1), S(0), S(1))) == "wrong"
    assert verdict(2 * t, 1, listed(S.Half)) == "tested"
