from sympy import Integral, Limit, Sum, oo, symbols

from derivations.terms.binding import depends, free_variables, peel, substitute, substitute_entries
from derivations.terms.nodes import At, Largest
from derivations.terms.symbols import vector

a, j, k, l, t, K, N = symbols("a j k l t K N")  # noqa: E741
x, w = vector("x"), vector("w")


def test_free_variables():
    assert free_variables(Sum(x[k] * a, (k, 1, K)) + w[j]) == {x, a, K, w, j}
    assert free_variables(Limit(a / N, N, oo)) == {a}
    assert free_variables(Integral(t, (t, 0, t))) == free_variables(At(a, a, t)) == {t}
    assert depends(Largest(x[j], (j, 1, N)), x[k])
    assert not depends(vector("N")[k], N)


def test_peel_takes_the_outermost_range():
    assert peel(Sum(x[j, k], (j, 1, N), (k, 1, K))) == (Sum(x[j, k], (j, 1, N)), k, 1, K)


def test_substitution_is_simultaneous_and_leaves_bound_variables():
    assert substitute(a - t, {a: t, t: a}) == t - a
    assert substitute(x[k] + Sum(x[k], (k, 1, K)), {k: j}) == x[j] + Sum(x[k], (k, 1, K))


def test_substitution_does_not_capture():
    assert substitute(Sum(x[k] * x[l], (l, 1, K)), {k: l}) == Sum(x[l] * x[j], (j, 1, K))


def test_entries_follow_a_pattern():
    assert substitute_entries(x[k] + Sum(x[j], (j, 1, K)), x[k], w[k] / N) == w[k] / N + Sum(w[j] / N, (j, 1, K))
    assert j in free_variables(substitute_entries(Sum(x[j], (j, 1, K)), x[k], w[k] * j))
