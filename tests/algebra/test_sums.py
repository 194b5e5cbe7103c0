from sympy import Eq, Sum, Tuple, symbols

from derivations.algebra.sums import tidy_sums, total, unshadowed, with_named_sums
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import vector

a, j, l, n, N = symbols("a j l n N")  # noqa: E741
x, ALL = vector("x"), Tuple(n, 1, N)


def test_constants_leave_a_sum():
    assert total(a * (x[n] - 1), ALL) == a * (Sum(x[n], ALL) - N)
    assert total(a * (x[n] - a), ALL, split=False) == a * Sum(x[n] - a, ALL)


def test_an_indicator_picks_one_term():
    assert total(x[n] * Indicator(Eq(n, j)), ALL) == x[j]


def test_equal_sums_get_one_form():
    assert tidy_sums(Sum((a - x[n]) ** 2, ALL)) == Sum((x[n] - a) ** 2, ALL)
    assert tidy_sums(Sum(x[n] * x[n] ** (a - 1), ALL)) == Sum(x[n] ** a, ALL)


def test_a_sum_is_named_whatever_its_index_but_not_whatever_its_range():
    shorter = Sum(x[n], (n, 2, N))
    assert with_named_sums(Sum(x[j], (j, 1, N)) + shorter, {Sum(x[n], ALL): a}) == a + shorter


def test_an_index_that_is_also_free_is_renamed():
    assert unshadowed(x[n] / Sum(x[n], ALL)) == x[n] / Sum(x[l], (l, 1, N))
