import pytest
from sympy import (
    I,
    Integral,
    Piecewise,
    Product,
    Rational,
    Sum,
    SympifyError,
    Tuple,
    exp,
    factorial,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)

from derivations.errors import OutOfReachError
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms, built, plain

a, b = symbols("a b")


def test_order_and_repeats_are_kept():
    assert Terms(b, a, a).args == (b, a, a)
    assert Factors(a, b) != Factors(b, a)


def test_plain():
    assert plain(log(Over(Bracket(Terms(a, Minus(b))), Power(Factors(a, a), 2)))) == log((a - b) / a**4)
    assert plain(Numeral("6.50e-2")) == Rational(13, 200)


def test_text_is_never_evaluated():
    with pytest.raises(SympifyError):
        Terms(a, "1 + 1")


@pytest.mark.parametrize("expr", [Power(9, Power(9, 9)), Power(Factors(2, a), 10**12), Numeral("1e999999999")])
def test_huge_powers_are_refused(expr):
    with pytest.raises(OutOfReachError):
        plain(expr)


def test_huge_factorials_are_left_standing():
    assert plain(factorial(Power(10, 9))).args == (10**9,)


ARGUMENTS = [a, -a / b, a + 1, 2 * log(a), a + log(b), exp(a), b * exp(a), sqrt(a), I * pi + a, oo * a, Rational(0), pi]


@pytest.mark.parametrize("kind", [exp, log])
@pytest.mark.parametrize("argument", ARGUMENTS)
def test_a_function_is_built_as_sympy_builds_it(kind, argument):
    assert built(kind, argument) == kind(argument)


@pytest.mark.parametrize("kind", [Sum, Product, Integral])
def test_a_range_is_built_as_sympy_builds_it(kind):
    limits = Tuple(a, 1, b)
    cases = Piecewise((1, a > 2), (b, True))
    for body in [*ARGUMENTS, Factors(b, a), cases, a + cases, kind(a, (b, 1, 3))]:
        assert built(kind, body, limits) == kind(body, limits)
        assert built(kind, body, limits).is_commutative
