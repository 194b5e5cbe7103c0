"""Reading one formula."""

from msgspec import Struct
from sympy import Expr

from derivations.families.catalogue import FAMILIES
from derivations.families.family import Distribution
from derivations.phrases import words
from derivations.reading.formulas.densities import drafted_law, named_distribution
from derivations.reading.formulas.inner_products import with_inner_products
from derivations.reading.formulas.matrices import refuse_matrix_algebra
from derivations.reading.formulas.matrix_spelling import respelt
from derivations.reading.formulas.meaning import meaning
from derivations.reading.names.vocabulary import Ambiguity, ParserState, Vocabulary
from derivations.reading.syntax.parser import parse_text
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Group, Tree, factors_of


class Reading(Struct, frozen=True):
    """An expression, and what was uncertain about it.

    ``doubts``: the points on which it has a second reading, which ``Vocabulary.rivals`` selects.
    ``guesses``: the operators whose limits are neither written nor in the vocabulary.
    """

    expr: Expr
    doubts: dict[Ambiguity, Span]
    guesses: tuple[Span, ...]


def interpret(tree: Tree, dialect: Dialect, vocabulary: Vocabulary) -> Reading:
    state = ParserState(meaning, dialect, vocabulary)
    try:
        if dialect is Dialect.LATEX and not (vocabulary.is_closed or vocabulary.has_matrices):
            tree = with_inner_products(tree, vocabulary)
            refuse_matrix_algebra(tree, vocabulary)
        expr = state.read(respelt(tree, vocabulary) if vocabulary.has_matrices else tree)
        return Reading(
            vocabulary.shaped(expr, tree.span) if vocabulary.shaped else expr, state.doubts, (*state.guesses,)
        )
    except RecursionError:
        # Brackets and the operators of one term are each bounded, but their depths multiply.
        raise ReadingError(words("syntax.too_many_levels"), tree.span) from None


def unambiguous(tree: Tree, dialect: Dialect, vocabulary: Vocabulary) -> Expr:
    """The only reading of a formula whose author can be asked to add brackets."""
    reading = interpret(tree, dialect, vocabulary)
    for ambiguity, span in reading.doubts.items():
        example = "syntax.unclear_quotient" if ambiguity is Ambiguity.OTHER_DENOMINATOR else "syntax.unclear_argument"
        raise ReadingError(words(example), span)
    return reading.expr


def typed_formula(text: str) -> Expr:
    """A formula that stands on its own, such as ``sqrt(2)/3``, as it was written."""
    dialect = Dialect.typed(text)
    return unambiguous(parse_text(text, dialect), dialect, Vocabulary(is_closed=True))


def stated_distribution(variate: Expr, tree: Tree, vocabulary: Vocabulary) -> Distribution:
    """The distribution that is named on the right of x ~ N(μ, σ²), or of x ~ N(x | μ, σ²)."""
    if vocabulary.shaped and (law := stated_law(variate, tree, vocabulary)) is not None:
        density = vocabulary.shaped(law, tree.span)
        family = FAMILIES[density.family]
        return family(variate, {p.name: value for p, value in zip(family.parameters, density.arguments, strict=True)})
    return named_distribution(variate, tree, ParserState(meaning, Dialect.LATEX, vocabulary))


def stated_law(variate: Expr, tree: Tree, vocabulary: Vocabulary) -> Expr | None:
    """The draft of that distribution's density, where its variate or its arguments may be vectors."""
    match factors_of(respelt(tree, vocabulary)):
        case (head, Group(opener="(" | "[") as group):
            return drafted_law(head, group, variate, ParserState(meaning, Dialect.LATEX, vocabulary))
    return None
