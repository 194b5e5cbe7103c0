"""A generating function gives moments and fixes a density only if it is known on both sides of 0."""

import pytest
from sympy import Integral, exp, oo, symbols

from derivations.logic.generating import moment_from_generating_function, same_generating_function
from derivations.logic.theorem import assumed
from derivations.terms.assumption import Origin
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE
from derivations.terms.nodes import term
from derivations.terms.unfolding import unfold

x, t, r = symbols("x t r")
CONTEXT = Context({r: POSITIVE})


def known(left, right=r / (r - t), condition=t < r):
    return assumed(Claim(left, Sign.EQUAL, right), Origin.STATED, CONTEXT.assuming(condition))


def test_a_moment_is_a_derivative_at_zero():
    theorem = moment_from_generating_function(known(term("E", exp(t * x))), term("E", x**2), t, CONTEXT)
    assert unfold(theorem.claim.right, CONTEXT) == 2 / r**2
    assert not theorem.doubts


@pytest.mark.parametrize(
    ("subject", "condition"), [(exp(t * x), t < 0), (exp(t * x), t <= 0), (exp(t * x), t > 1), (exp(2 * t * x), t < r)]
)
def test_no_moment_follows_from_another_function_or_range(subject, condition):
    premise = known(term("E", subject), condition=condition)
    assert moment_from_generating_function(premise, term("E", x), t, CONTEXT) is None


def test_only_equal_generating_functions_give_the_density():
    ours, integral = known(term("E", exp(t * x))), Integral(exp(t * x) * r * exp(-r * x), (x, 0, oo))
    theorem = same_generating_function(ours, known(integral), term("p", x), t, CONTEXT)
    assert theorem.claim.right == r * exp(-r * x)
    for other in (known(integral, 1 / (1 - t)), known(integral, condition=t < 0)):
        assert same_generating_function(ours, other, term("p", x), t, CONTEXT) is None
