import pytest
from sympy import S, Sum, log, sqrt, symbols

from derivations.algebra.signs import sign_of
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE, UNIT, Domain
from derivations.terms.nodes import Largest, Smallest
from derivations.terms.symbols import vector

a, n, p, q, r, N = symbols("a n p q r N")
x, ALL = vector("x")[n], (n, 1, N)
CONTEXT = Context({a: POSITIVE, p: UNIT, q: UNIT, N: SIZE, x: Domain(S.Zero, a)})


@pytest.mark.parametrize(
    ("expr", "sign"),
    [
        (p * (1 - p), 1),
        (log(p), -1),
        (N - 1, 1),
        (Sum(x - a, ALL), -1),
        (r - sqrt(r**2 + a), -1),
        (r - sqrt(r**2 - 2 * r * a + a**2 + p) - a, -1),
        (a - Largest(x, ALL), 1),
        (Largest(x, ALL) - Smallest(x, ALL), 1),
        (Smallest(x, ALL) - Largest(x, ALL), -1),
        (2 * Smallest(x, ALL) - Largest(x, ALL), None),
        (Largest(x, ALL) - 2 * Smallest(x, ALL), None),
        (Sum(x, ALL) / N - Smallest(x, ALL), 1),
        (Sum(log(x), ALL) - N * log(Largest(x, ALL)), -1),
        (Sum(x, ALL) / N - 2 * Smallest(x, ALL), None),
        (Sum(x, ALL) - Largest(x, ALL) * (N - 1), None),
        (log(a), None),
        (p - q, None),
        (r**3, None),
    ],
)
def test_sign(expr, sign):
    assert sign_of(expr, CONTEXT) == sign


def test_a_condition_gives_a_sign():
    assert sign_of(p - q, CONTEXT.assuming(p < q)) == -1


def test_monotonicity_is_not_followed_through_a_pole():
    assert sign_of(1 / p - a / (1 - p - q), CONTEXT.assuming(p + q < 1)) is None


def test_a_sign_is_not_carried_over_to_another_scope():
    contexts = [CONTEXT, CONTEXT.within({r: POSITIVE}), CONTEXT.assuming(r < 0), CONTEXT.defining({r: -a}), CONTEXT]
    assert [sign_of(r, context) for context in contexts] == [None, 1, -1, -1, None]


def test_squaring_stops_at_a_root_that_it_cannot_remove():
    y, c = symbols("y c")
    assert sign_of(sqrt(y) - c - 1 / sqrt(y), Context({y: POSITIVE, c: POSITIVE})) is None
