"""The ways in which books arrange a derivative by a vector or a matrix."""

from enum import StrEnum, auto

from sympy import Basic, Expr, Symbol

from derivations.checking.page.outline import Statement
from derivations.checking.prose.lexicon import pattern
from derivations.phrases import Phrase, words
from derivations.terms.matrices import Diagonal, Entry, Matrix, Stack, Structure, Transpose, is_number, shape_of
from derivations.terms.nodes import Partial
from derivations.terms.parts import atoms
from derivations.terms.written import Bracket, Factors, Minus, Terms, rebuilt

_FARTHEST = 20_000  # characters


class Convention(StrEnum):
    """The rivals of ours, in which ∂f/∂X has the shape of X, and is symmetric if X is."""

    NUMERATOR = auto()  # the transpose
    ENTRYWISE = auto()  # each entry of a symmetric matrix moves alone
    PAIRED = auto()  # x_ij and x_ji are one variable, which gives 2G - diag G

    @property
    def phrase(self) -> Phrase:
        return words(f"convention.{self.value}")


def stated_layouts(at: Statement, text: str) -> set[str]:
    """ "numerator" and "denominator", as far as the words up to the end of the statement's sentence name them."""
    found = pattern("layout").finditer(text, max(at.start - _FARTHEST, 0), at.sentence.span.end)
    return {"numerator" if match["numerator"] else "denominator" for match in found}


def conventions_for(expr: Basic) -> list[Convention]:
    """Those that would change the expression."""
    partials = atoms(expr, Partial)
    return [each for each in Convention if any(_rearranged(partial, each) != partial for partial in partials)]


def in_convention(expr: Expr, convention: Convention | None) -> Expr:
    """What the expression means to a writer who keeps this convention."""
    if convention is None or not atoms(expr, Partial):
        return expr
    inner = rebuilt(expr, tuple(in_convention(arg, convention) for arg in expr.args))
    return _rearranged(inner, convention) if isinstance(inner, Partial) else inner


def _rearranged(partial: Partial, convention: Convention) -> Expr:
    body, variable, *others = partial.args
    if others or not isinstance(variable, Matrix):
        return partial
    if convention is Convention.NUMERATOR:
        return partial if variable.structure.is_symmetric else Transpose(partial)
    if not variable.structure.is_symmetric or not is_number(body):
        return partial
    if convention is Convention.ENTRYWISE:
        return Partial(body, Matrix(variable.label, *variable.shape, Structure.GENERAL))
    i = Symbol("i#")
    diagonal = Diagonal(Stack(Entry(partial, i, i), (i, 1, shape_of(partial)[0])))
    return Bracket(Terms(Factors(2, partial), Minus(diagonal)))
