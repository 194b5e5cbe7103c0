import pytest
from sympy import Eq, Integer, Max, S, Sum, log, sqrt, symbols

from derivations.algebra.nodes import Largest
from derivations.algebra.scope import COUNT, POSITIVE, SIZE, UNIT, Domain, Scope
from derivations.algebra.symbols import vector
from derivations.proof.evaluation import Undefined, evaluate
from derivations.proof.sampling import points

a, b, k, n, t, K, N = symbols("a b k n t K N")
x, m, theta = map(vector, ["x", "m", "theta"])
SCOPE = Scope(
    {K: SIZE, N: SIZE, k: Domain(S.One, K, integer=True), n: Domain(S.One, N, integer=True), a: POSITIVE, b: POSITIVE}
)


def values(scope, expr, count=10):
    found = [evaluate(expr, point) for point in points(scope, expr, count=count)]
    assert len(found) >= count
    return found


def test_points_are_seeded_and_differ():
    assert values(SCOPE, a) == values(SCOPE, a)
    assert len(set(values(SCOPE, a))) == 10


def test_every_value_of_a_free_index():
    seen = [(evaluate(k, point), evaluate(K, point)) for point in points(SCOPE, x[k], count=1)]
    assert [index for index, _ in seen] == list(range(1, int(seen[0][1]) + 1))


def test_domains_that_mention_other_variables():
    assert min(values(SCOPE.within({x[n]: Domain(S.Zero, m[n], integer=True), m[n]: COUNT}), m[n] - x[n])) == 0
    circular = SCOPE.within({x[n]: Domain(S.Zero, t), t: Domain(Max(b, Largest(x[n], (n, 1, N))))})
    assert min(values(circular, t - x[n]) + values(circular, t - b) + values(circular, x[n])) > 0


def test_conditions():
    assert min(values(SCOPE.assuming(a * b > 30), a * b)) > 30
    assert max(map(abs, values(SCOPE.assuming(Eq(a**2 + b**2, 1)), a**2 + b**2 - 1))) < 1e-25
    simplex = SCOPE.within({theta[k]: UNIT}).assuming(Eq(Sum(theta[k], (k, 1, K)), 1))
    assert max(abs(total - 1) for total in values(simplex, Sum(theta[n], (n, 1, K)))) < 1e-25


def test_values_override_definitions():
    scope = SCOPE.defining({a: b + 1}).fixing({a: Integer(7), x: (Integer(2), sqrt(9))})
    assert values(scope, a * x[2], count=1) == [21]


@pytest.mark.parametrize("expr", [log(-a), sqrt(-a), 1 / (b - 1), x[3]])
def test_undefined(expr):
    point = next(points(SCOPE.fixing({b: S.One, x: (S.One,)}), expr))
    with pytest.raises(Undefined):
        evaluate(expr, point)


def test_a_bound_that_is_a_free_index_holds_for_each_of_its_values():
    bounded = SCOPE.within({m[n]: Domain(S.Zero, k)})
    assert min(values(bounded, k - m[1] + x[k] ** 2 / 10**9)) > 0
