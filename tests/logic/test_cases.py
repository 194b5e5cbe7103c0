"""The rules that argue by cases prove what holds in every case, and nothing that fails in one."""

import pytest
from sympy import Eq, S, Sum, exp, symbols

from derivations.logic.cases import by_cases, by_largest_term, term_by_term
from derivations.logic.rules import by_algebra
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import COUNT, SIZE, UNIT, Domain
from derivations.terms.nodes import Indicator, Largest
from derivations.terms.symbols import vector

x, p, k, K = symbols("x p k K")
s = vector("s")[k]
TOP = Largest(s, (k, 1, K))


@pytest.mark.parametrize(
    ("domain", "is_proved"),
    [
        (Domain(S.Zero, S.One, integer=True), True),
        (Domain(S.Zero, S(2), integer=True), False),
        (COUNT, False),
        (UNIT, False),
    ],
)
def test_a_power_is_linear_only_in_a_binary_exponent(domain, is_proved):
    claim = Claim(p**x, Sign.EQUAL, 1 - x + x * p)
    assert (by_cases(x, by_algebra)(claim, Context({x: domain, p: UNIT})) is not None) == is_proved


@pytest.mark.parametrize(
    ("term", "sign", "bound", "is_proved"),
    [
        (exp(s - TOP), Sign.AT_LEAST, 1, True),
        (exp(s - TOP), Sign.AT_MOST, K, True),
        (exp(2 * (s - TOP)) + 1, Sign.AT_LEAST, 2, True),
        (exp(s - TOP), Sign.AT_LEAST, 2, False),
        (exp(s - TOP), Sign.AT_MOST, 1, False),
        (exp(TOP - s), Sign.AT_MOST, K, False),
        (1 + s - TOP, Sign.AT_LEAST, 1, False),
        (exp(s - Largest(s, (k, 2, K))), Sign.AT_MOST, K, False),
    ],
)
def test_a_sum_is_bounded_by_its_largest_term(term, sign, bound, is_proved):
    claim = Claim(Sum(term, (k, 1, K)), sign, S(bound))
    assert (by_largest_term(claim, Context({K: SIZE})) is not None) == is_proved


@pytest.mark.parametrize(("faces", "total", "is_proved"), [(3, K, True), (4, K, False), (3, 2 * K, False)])
def test_counts_add_up_only_if_each_value_is_counted(faces, total, is_proved):
    counts = sum(Sum(Indicator(Eq(s, face)), (k, 1, K)) for face in (1, 2, 3))
    context = Context({K: SIZE, s: Domain(S.One, S(faces), integer=True)})
    theorem = term_by_term(by_cases(s, by_algebra))(Claim(counts, Sign.EQUAL, total), context)
    assert (theorem is not None) == is_proved
