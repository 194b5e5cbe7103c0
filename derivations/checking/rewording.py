"""Equations that are judged in another form."""

from dataclasses import replace

from sympy import Function, Integral
from sympy.core.function import AppliedUndef

from derivations.algebra.binding import depends, peel
from derivations.algebra.nodes import Partial
from derivations.checking.comparison import Question
from derivations.checking.heads import INVERSE, names_in
from derivations.checking.ledger import Ledger
from derivations.checking.outline import Operand
from derivations.reading.tree import Integration


def inverted(question: Question, ledger: Ledger) -> Question | None:
    """g⁻¹(y) = x claims that y = g(x), where the page has defined g."""
    left, right = question.sides
    if not isinstance(left, AppliedUndef) or len(left.args) != 1 or not left.name.endswith(INVERSE):
        return None
    forward = Function(left.name.removesuffix(INVERSE))(right)
    for fact in ledger.definitions(forward, question.at, may_follow=False)[:1]:
        parameters = names_in(fact.value) - names_in(fact.head.name)
        return replace(question, left=left.args[0], right=forward, known=parameters)
    return None


def differentiated(question: Question) -> Question | None:
    """∫ f dx = F(x), with no limits, claims that f = dF/dx."""
    left, right = question.sides
    tree = question.left.tree if isinstance(question.left, Operand) else None
    if not isinstance(tree, Integration) or tree.below or not isinstance(left, Integral) or right.has(Integral):
        return None
    body, variable, _, _ = peel(left)
    return replace(question, left=body, right=Partial(right, variable)) if depends(right, variable) else None
