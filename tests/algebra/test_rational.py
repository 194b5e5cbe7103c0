from random import Random

import pytest
from sympy import Add, Mul, Rational, Sum, exp, factor, log, sqrt, symbols, together

from derivations.algebra.rational import factored, is_zero, over_one_denominator, partial_fractions, roots
from derivations.errors import OutOfReachError
from derivations.terms.symbols import vector

a, n, t, N = symbols("a n t N")
TOTAL = Sum(vector("x")[n], (n, 1, N))


def test_sums_and_powers_keep_their_relations_when_factored():
    assert factored((TOTAL**2 - N**2) / (TOTAL - N)) == TOTAL + N
    assert is_zero(t ** (2 * a - 1) - (t**a) ** 2 / t)
    assert not is_zero(t**a - a**t)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (N / t - TOTAL, {N / TOTAL}),
        (t**2 - a, {sqrt(a), -sqrt(a)}),
        (t**2 + t - a, {(sqrt(4 * a + 1) - 1) / 2, -(sqrt(4 * a + 1) + 1) / 2}),
        (exp(t) / (1 + exp(t)) - a, {log(-a / (a - 1))}),
        (log(t) - a, {exp(a)}),
        (1 / t - a / sqrt(t), {a**-2}),
        (sqrt(t) + 1, set()),
        (1 / t, set()),
    ],
)
def test_roots(expr, expected):
    assert {root.expand() for root in roots(expr, t)} == {root.expand() for root in expected}


@pytest.mark.parametrize("expr", [t - a * log(t), t**3 + t - a])
def test_an_equation_without_a_closed_form_is_not_called_rootless(expr):
    with pytest.raises(OutOfReachError):
        roots(expr, t)


def test_zero_is_told_from_a_root_and_from_a_pole():
    assert is_zero((t + 1) ** 2 - t * (t + 2) - 1)
    for n in range(12):
        assert not is_zero((t - n) * (t + 1))
        assert is_zero(t / (t - n) - n / (t - n) - 1)


def test_partial_fractions():
    assert partial_fractions(t**2 / (1 + t**2) ** 2, t) == 1 / (1 + t**2) - 1 / (1 + t**2) ** 2
    assert partial_fractions(t / (t + log(t)), t) == t / (t + log(t))


def test_the_short_cuts_for_plain_sums_agree_with_sympy():
    random = Random(0)

    def term():
        number = random.choice([1, -1, 2, -4, 3, Rational(1, 2)])
        return Mul(number, *(symbol ** random.choice([0, 0, 0, 0, 1, 1, 2, -1]) for symbol in (a, t, N)))

    sums = [Add(*(term() for _ in range(random.randint(1, 4)))) for _ in range(200)]
    for expr in (*sums, a * t + a + t + 1, a**2 - t**2, 2 * a + 4, a * t + t):
        assert factored(expr) == factor(expr)
        assert over_one_denominator(expr) == together(expr)
        assert is_zero(expr) == (expr == 0)
