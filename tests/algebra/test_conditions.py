from sympy import Max, Min, symbols

from derivations.algebra.conditions import conditions_for, decisive, lies_outside, margins, supposing
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, UNIT

a, b, r, s = symbols("a b r s")
CONTEXT = Context({a: POSITIVE, b: POSITIVE})


def test_conditions_are_those_of_a_book():
    assert set(conditions_for(margins((a - 1) / (a + b - 2), UNIT), CONTEXT)) == {a > 1, b > 1}
    assert conditions_for(margins(a / (a + b), UNIT), CONTEXT) == ()


def test_conditions_do_not_contradict_each_other():
    conditions = conditions_for(margins(-a / (r - a - s), UNIT), CONTEXT)
    assert all(condition.subs({a: 1, r: 2, s: 3}) for condition in conditions)
    assert not all(condition.subs({a: 2, r: 3, s: 2}) for condition in conditions)


def test_only_what_is_certainly_outside_is_called_so():
    assert lies_outside(1 + a, UNIT, CONTEXT)
    assert not lies_outside(a, UNIT, CONTEXT)


def test_a_condition_narrows_a_domain():
    assert supposing(CONTEXT, [a > 2]).domain_of(a).lower == 2


def test_arguments_that_never_decide_are_dropped():
    assert decisive(Max(0, a + r, a - r), CONTEXT) == Max(a + r, a - r)
    assert decisive(Min(a, a + b, r), CONTEXT) == Min(a, r)
