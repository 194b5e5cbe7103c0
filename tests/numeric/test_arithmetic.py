"""The quick paths of the arithmetics give what mpmath gives."""

from fractions import Fraction
from math import prod

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.numeric.evaluate.arithmetic import FLOATING, precise
from derivations.numeric.evaluate.obstacles import Pole, Undefined
from derivations.numeric.sample.comparison import compare
from derivations.numeric.sample.point import as_fraction

MATH = precise(30)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
numbers = st.integers(-(10**40), 10**40) | st.builds(
    lambda fraction, power: MATH.context.ldexp(MATH.number(fraction), power),
    st.fractions(-1000, 1000, max_denominator=10**6),
    st.integers(-40, 40) | st.integers(-3000, 3000),
)


def is_rounded(found, exact):
    return abs(as_fraction(found) - exact) <= abs(exact) / Fraction(2) ** MATH.context.prec


@seeded
@given(st.lists(numbers, max_size=12))
def test_a_product_is_rounded_once(factors):
    assert is_rounded(MATH.product(factors), prod(map(as_fraction, factors)))


@seeded
@given(numbers, numbers.filter(bool))
def test_a_quotient_is_rounded_once(top, bottom):
    assert is_rounded(MATH.quotient(top, bottom), Fraction(as_fraction(top), as_fraction(bottom)))


@seeded
@given(st.lists(numbers, min_size=1, max_size=8))
def test_a_sum_is_rounded_once_unless_it_cancels(terms):
    found, exact = MATH.total(terms), list(map(as_fraction, terms))
    assert is_rounded(found, sum(exact)) if found else abs(sum(exact)) <= Fraction(max(map(abs, exact)), 10**27)


def test_rounding_error_alone_is_zero_but_a_small_difference_is_not():
    third = MATH.quotient(1, 3)
    assert MATH.total([third, third, third, -1]) == 0 == MATH.dot([third, 1], [3, -1])
    assert float(MATH.total([third, third, third, -1, MATH.quotient(1, 10**25)])) == pytest.approx(1e-25, 1e-4, 0)


def test_terms_of_vastly_different_size_are_added_without_all_their_digits():
    vast = MATH.context.ldexp(1, 10**15)
    assert MATH.total([1, vast, MATH.quotient(1, vast)]) == vast


@pytest.mark.parametrize("x", [Fraction(1, 10**30), Fraction(237, 100), 31])
def test_the_gamma_function_keeps_all_of_many_digits(x):
    fine = precise(410)
    with mpmath.workdps(430):
        assert abs(mpmath.gamma(fine.number(x)) / fine.function("gamma", fine.number(x)) - 1) < mpmath.mpf(10) ** -410


@pytest.mark.parametrize(("name", "x"), [("sin", 1e22), ("erf", 0.3), ("erfc", 40.0), ("sinh", 900.0), ("asin", 1.0)])
def test_functions_of_floats_neither_underflow_nor_overflow(name, x):
    assert abs(FLOATING.function(name, x) / getattr(mpmath, name)(x) - 1) < 1e-14


def test_functions_of_floats_are_undefined_outside_their_domains():
    with pytest.raises(Undefined):
        FLOATING.function("acos", 1.5)
    with pytest.raises(Pole):
        FLOATING.function("gamma", -2.0)


@pytest.mark.parametrize("value", ["inf", "-inf", "nan"])
def test_what_is_not_finite_never_passes_for_zero(value):
    odd = MATH.number(float(value))
    for operation in (MATH.total, MATH.product, lambda pair: MATH.quotient(*pair), lambda pair: MATH.dot(pair, pair)):
        with pytest.raises(OverflowError):
            operation([odd, 1])
    with pytest.raises(OverflowError):
        compare(lambda *_: (odd, 1))
