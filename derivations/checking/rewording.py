"""Equations that are judged in another form."""

from dataclasses import replace

from sympy import Function, Integral, S, Symbol
from sympy.core.function import AppliedUndef

from derivations.algebra.binding import depends, peel
from derivations.algebra.nodes import Partial
from derivations.algebra.written import Factors
from derivations.checking.comparison import Question
from derivations.checking.heads import INVERSE, names_in
from derivations.checking.ledger import Ledger
from derivations.checking.outline import Operand
from derivations.errors import OutOfReachError
from derivations.reading.tree import Integration

_D = Symbol("d")


def reworded(question: Question, ledger: Ledger) -> Question:
    return _inverted(question, ledger) or _as_derivative(question, ledger) or _differentiated(question) or question


def _inverted(question: Question, ledger: Ledger) -> Question | None:
    """g⁻¹(y) = x claims that y = g(x), where the page has defined g."""
    left, right = question.sides
    if not isinstance(left, AppliedUndef) or len(left.args) != 1 or not left.name.endswith(INVERSE):
        return None
    forward = Function(left.name.removesuffix(INVERSE))(right)
    for fact in ledger.definitions(forward, question.at, may_follow=False)[:1]:
        parameters = names_in(fact.value) - names_in(fact.head.name)
        return replace(question, left=left.args[0], right=forward, known=parameters)
    return None


def _as_derivative(question: Question, ledger: Ledger) -> Question | None:
    """du = g dt claims that du/dt = g. Raises ``OutOfReachError`` if the page has no formula for u."""
    left, right = question.sides
    if not all(isinstance(side, Factors) and side.args[-2] == _D for side in (left, right)) or len(left.args) != 2:
        return None
    if not ledger.definitions(left.args[1], question.at, may_follow=False):
        raise OutOfReachError("it relates two differentials, and the page has no formula for the first")
    slope = Factors(S.One, *right.args[:-2])
    return replace(question, left=Partial(left.args[1], right.args[-1]), right=slope)


def _differentiated(question: Question) -> Question | None:
    """∫ f dx = F(x), with no limits, claims that f = dF/dx."""
    left, right = question.sides
    tree = question.left.tree if isinstance(question.left, Operand) else None
    if not isinstance(tree, Integration) or tree.below or not isinstance(left, Integral) or right.has(Integral):
        return None
    body, variable, _, _ = peel(left)
    return replace(question, left=body, right=Partial(right, variable)) if depends(right, variable) else None
