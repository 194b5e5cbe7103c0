import pytest
from sympy import Eq, Integer, Max, S, Sum, log, sqrt, symbols

from derivations.numeric.evaluate.obstacles import Undefined
from derivations.numeric.sample.sampling import evaluate, points
from derivations.terms.context import Context
from derivations.terms.domain import COUNT, POSITIVE, SIZE, UNIT, Domain
from derivations.terms.nodes import Largest
from derivations.terms.symbols import vector

a, b, k, n, t, K, N = symbols("a b k n t K N")
x, m, theta = map(vector, ["x", "m", "theta"])
CONTEXT = Context(
    {K: SIZE, N: SIZE, k: Domain(S.One, K, integer=True), n: Domain(S.One, N, integer=True), a: POSITIVE, b: POSITIVE}
)


def values(context, expr, count=10):
    found = [evaluate(expr, point) for point in points(context, expr, count=count)]
    assert len(found) >= count
    return found


def test_points_are_seeded_and_differ():
    assert values(CONTEXT, a) == values(CONTEXT, a)
    assert len(set(values(CONTEXT, a))) == 10


def test_every_value_of_a_free_index():
    seen = [(evaluate(k, point), evaluate(K, point)) for point in points(CONTEXT, x[k], count=1)]
    assert [index for index, _ in seen] == list(range(1, int(seen[0][1]) + 1))


def test_domains_that_mention_other_variables():
    assert min(values(CONTEXT.within({x[n]: Domain(S.Zero, m[n], integer=True), m[n]: COUNT}), m[n] - x[n])) == 0
    circular = CONTEXT.within({x[n]: Domain(S.Zero, t), t: Domain(Max(b, Largest(x[n], (n, 1, N))))})
    assert min(values(circular, t - x[n]) + values(circular, t - b) + values(circular, x[n])) > 0


def test_conditions():
    assert min(values(CONTEXT.assuming(a * b > 30), a * b)) > 30
    assert max(map(abs, values(CONTEXT.assuming(Eq(a**2 + b**2, 1)), a**2 + b**2 - 1))) < 1e-25
    simplex = CONTEXT.within({theta[k]: UNIT}).assuming(Eq(Sum(theta[k], (k, 1, K)), 1))
    assert max(abs(total - 1) for total in values(simplex, Sum(theta[n], (n, 1, K)))) < 1e-25


def test_values_override_definitions():
    context = CONTEXT.defining({a: b + 1}).fixing({a: Integer(7), x: (Integer(2), sqrt(9))})
    assert values(context, a * x[2], count=1) == [21]


@pytest.mark.parametrize("expr", [log(-a), sqrt(-a), 1 / (b - 1), x[3]])
def test_undefined(expr):
    point = next(points(CONTEXT.fixing({b: S.One, x: (S.One,)}), expr))
    with pytest.raises(Undefined):
        evaluate(expr, point)


def test_a_bound_that_is_a_free_index_holds_for_each_of_its_values():
    bounded = CONTEXT.within({m[n]: Domain(S.Zero, k)})
    assert min(values(bounded, k - m[1] + x[k] ** 2 / 10**9)) > 0
