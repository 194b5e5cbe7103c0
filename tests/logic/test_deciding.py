"""What stands between a claim and the normal form: definitions, fixed values, types and limits."""

import pytest
from sympy import Abs, Eq, Function, Integral, Piecewise, Product, Rational, S, Sum, binomial, gamma, oo, sin, symbols

from derivations.logic.arithmetic import holds_exactly
from derivations.logic.rules import by_algebra, by_integration
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE
from derivations.terms.nodes import At, Indicator, Largest, Median, Partial, Smallest
from derivations.terms.symbols import vector
from derivations.terms.variable import Variable
from derivations.terms.written import Factors, Power

g, i, j, k, y, z, D, K = symbols("g i j k y z D K")
w, cov, f = vector("w"), vector("Sigma"), Function("f")
EACH = (k, 1, K)


def eq(left, right, **more):
    return Claim(S(left), Sign.EQUAL, S(right), **more)


def proportional(left, right, *variables):
    return Claim(S(left), Sign.PROPORTIONAL, S(right), variables)


def defining(name, body):
    return Context(definitions={name: body})


TWINS = {
    "a definition": (defining(g, 2 * y), eq(g + y, 3 * y), eq(g + y, 2 * y)),
    "a name varies in a sum": (defining(g, w[k]), eq(Sum(g, EACH), Sum(w[k], EACH)), eq(Sum(g, EACH), K * g)),
    "a name has a derivative": (defining(g, y**2), eq(Partial(g, y), 2 * y), eq(Partial(g, y), 0)),
    "a name varies at a point": (defining(g, y**2), eq(At(g, y, 3), 9), eq(At(g, y, 3), g)),
    "a name varies with the unknown": (
        defining(g, y**2 + 5),
        eq(y, 2, solves=(g - 9,)),
        eq(y, g, solves=(g - y,)),
    ),
    "an argument is not captured": (
        defining(f(y), Sum(y * w[k], EACH)),
        eq(f(k), k * Sum(w[j], (j, 1, K))),
        eq(f(k), Sum(k * w[k], EACH)),
    ),
    "the diagonal alone": (defining(cov[i, i], S.One), eq(cov[j, j], cov[j, j]), eq(cov[j, k], 1)),
    "the diagonal's domain": (
        Context({cov[i, i]: POSITIVE}),
        eq(Abs(cov[j, j]), cov[j, j]),
        eq(Abs(cov[j, k]), cov[j, k]),
    ),
    "a recurrence is no pattern": (Context({w[k + 1]: POSITIVE}), eq(w[j], w[j]), eq(Abs(w[j]), w[j])),
    "one entry defined apart": (defining(w[1], S.Zero), eq(1, 1), eq(Sum(w[k], (k, 1, 2)), w[1] + w[3])),
    "a circular definition": (defining(g, g + 1), eq(y, y), eq(g, g + 1)),
    "proportional in something": (Context(), proportional(z * y, y, y), proportional(z * y, y)),
    "proportional in a power": (Context(), proportional(z * y**2, y**2, y**2), proportional(y**4, 1, y**2)),
    "proportional in a defined name": (defining(g, 1 / y), proportional(2 * g, g, g), proportional(g, 1, g)),
    "proportional through a name": (defining(g, y**2), proportional(z * g, y**2, y), proportional(g, 1, y)),
    "a series is not differentiated": (
        Context(),
        eq(Partial(Sum(sin(k * y) / k, EACH), y), Sum(sin(k * y).diff(y) / k, EACH)),
        # The series on the right diverges.
        eq(Partial(Sum(sin(k * y) / k, (k, 1, oo)), y), Sum(sin(k * y).diff(y) / k, (k, 1, oo))),
    ),
    "series are not swapped": (
        Context(),
        eq(Sum(w[j, k], (j, 1, K), EACH), Sum(w[j, k], EACH, (j, 1, K))),
        eq(Sum(w[j, k], (j, 1, oo), (k, 1, oo)), Sum(w[j, k], (k, 1, oo), (j, 1, oo))),
    ),
    "matrices do not commute": (
        Context().declare(Variable(g, shape=(D, D)), Variable(i, shape=(D, D))),
        eq(Factors(y, z), Factors(z, y)),
        eq(Factors(g, i), Factors(i, g)),
    ),
    "a matrix under another index": (
        Context().declare(Variable(cov[k], plates=(EACH,), shape=(D, D))),
        eq(Factors(w[i], w[j]), Factors(w[j], w[i])),
        eq(Factors(cov[i], cov[j]), Factors(cov[j], cov[i])),
    ),
    "no value": (Context(), eq(Power(2, -1), S.Half), eq(Power(0, -1), Power(0, -2))),
    "about": (Context(), eq(S.Half, S.Half), Claim(S.Half, Sign.ABOUT, S.Half)),
    "a value overrides": (defining(g, 2 * y).fixing({g: S(3)}), eq(g, 3), eq(g, 2 * y)),
}


@pytest.mark.parametrize("name", TWINS)
def test_the_true_twin_is_proved_and_the_false_one_is_not(name):
    context, true, false = TWINS[name]
    assert by_algebra(true, context)
    assert by_algebra(false, context) is None


@pytest.mark.parametrize(("context", "is_proved"), [(Context({y: POSITIVE}), True), (Context(), False)])
def test_an_integral_may_run_backwards(context, is_proved):
    claim = eq(Integral(Abs(z), (z, 0, y)), Integral(z, (z, 0, y)))
    assert (by_integration()(claim, context) is not None) == is_proved


EXAMPLE = Context(values={w: tuple(map(S, (3, 0, 1, 6))), K: S(4), y: Rational(1, 3)})


@pytest.mark.parametrize(
    ("expr", "exact"),
    [
        (Sum(w[k] * y, EACH), Rational(10, 3)),
        (Sum(w[k], (k, 3, 1)), 0),
        (Product(w[k] + 1, EACH), 56),
        (Largest(w[k], EACH) - Smallest(w[k], EACH), 6),
        (Median(w[k], EACH), 2),
        (Sum(Indicator(w[k] > 1), EACH), 2),
        (Piecewise((1, y > 1), (2, Eq(K, 4)), (3, True)), 2),
        (gamma(K) * binomial(K, w[1]) * Abs(y - 1) ** -w[3], 36),
    ],
)
def test_arithmetic_is_exact(expr, exact):
    assert holds_exactly(expr, Sign.EQUAL, S(exact), EXAMPLE)
    assert not holds_exactly(expr, Sign.EQUAL, exact + Rational(1, 10**40), EXAMPLE)
    assert not holds_exactly(expr, Sign.LESS, S(exact), EXAMPLE)


@pytest.mark.parametrize("expr", [w[0], w[5], w[y], 1 / w[2], gamma(w[2]), gamma(y), K**y, z, w[1, 1]])
def test_arithmetic_says_nothing_of_what_is_no_fraction(expr):
    assert not holds_exactly(expr, Sign.EQUAL, expr, EXAMPLE)
