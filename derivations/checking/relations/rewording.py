"""Equations that are judged in another form."""

from msgspec.structs import replace
from sympy import Abs, Function, Integral, Limit, S, Symbol
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.obligation import Question
from derivations.checking.page.heads import INVERSE, names_in
from derivations.checking.page.outline import Operand
from derivations.checking.page.symbol_table import SymbolTable
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.reading.syntax.tree import Integration
from derivations.terms.binding import depends, peel
from derivations.terms.nodes import Partial
from derivations.terms.written import Bracket, Factors, Minus, Over, Terms, plain

_D = Symbol("d")


def reworded(question: Question, table: SymbolTable) -> Question:
    return (
        _inverted(question, table)
        or _as_derivative(question, table)
        or _differentiated(question)
        or _bounded(question)
        or question
    )


def _inverted(question: Question, table: SymbolTable) -> Question | None:
    """g⁻¹(y) = x claims that y = g(x), where the page has defined g."""
    left, right = question.sides
    if not isinstance(left, AppliedUndef) or len(left.args) != 1 or not left.name.endswith(INVERSE):
        return None
    forward = Function(left.name.removesuffix(INVERSE))(right)
    for fact in table.definitions(forward, question.at, may_follow=False)[:1]:
        parameters = names_in(fact.value) - names_in(fact.head.name)
        return replace(question, left=left.args[0], right=forward, known=parameters)
    return None


def _as_derivative(question: Question, table: SymbolTable) -> Question | None:
    """du = g dt claims that du/dt = g. Raises ``OutOfReachError`` if the page has no formula for u."""
    left, right = question.sides
    if not all(isinstance(side, Factors) and side.args[-2] == _D for side in (left, right)) or len(left.args) != 2:
        return None
    if not table.definitions(left.args[1], question.at, may_follow=False):
        raise OutOfReachError(words("step.differentials"))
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


def _bounded(question: Question) -> Question | None:
    """lim f = ∞ claims that lim 1 / (1 + |f| + f) = 0, and so from above too."""
    left, right = question.sides
    if not isinstance(left, Limit) or not plain(right).is_infinite:
        return None
    body, variable, point, direction = left.args
    if point.is_finite is not False and str(direction) == "+-":
        direction, question = "+", question.guessing(words("guess.from_above"))
    bounded = Over(1, Terms(1, Abs(body, evaluate=False), body if plain(right) > 0 else Minus(Bracket(body))))
    return replace(question, left=Limit(bounded, variable, point, str(direction)), right=S.Zero)
