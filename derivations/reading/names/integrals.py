"""Integrals, and the evaluation bars that they lead to."""

from sympy import Expr, Indexed, Integer, Integral, Limit, Symbol, oo

from derivations.phrases import words
from derivations.reading.names.exact import evaluated
from derivations.reading.names.limits import UNSTATED, Ends, bound, interval
from derivations.reading.names.names import unbracketed
from derivations.reading.names.vocabulary import ParserState
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tree import (
    Integration,
    Listing,
    Relation,
    Scripted,
    Tree,
    items_of,
    scripts_of,
    word_of,
)
from derivations.terms.binding import free_variables
from derivations.terms.nodes import At, Partial, SimplexIntegral
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Minus, Terms

_CUSTOMARY_VARIABLES = ("xyzuvw", "rst")


def integral(tree: Integration, state: ParserState) -> Expr:
    measure, body = state.read(unbracketed(tree.variable)), state.read(tree.body)
    is_simplex = word_of(tree.below) == "Delta" or (word_of(tree.below) == "S" and _has_entries(tree))
    if tree.below and not tree.above and is_simplex and isinstance(measure, Symbol):
        _, below, above = scripts_of(tree.below)
        size = state.read(below) if below and not above else Symbol(state.vocabulary.categories[1])
        return SimplexIntegral(body, vector(measure.name), size)
    if isinstance(measure, Symbol | Indexed):
        return Integral(body, (measure, *_ends(tree, measure, state)))
    variable = _variable_in(measure, tree.variable, frozenset())
    ends = _ends(tree, variable, state)
    # In d(2x), the limits may be those of x or of 2x. It makes no difference only at 0 and at infinity.
    others = dict.fromkeys(measure.atoms(Symbol), Integer(1))
    if not all(end in (0, oo, -oo) and evaluated(measure, tree.span, others | {variable: end}) == end for end in ends):
        raise ReadingError(words("meaning.unclear_substitution", variable=variable), tree.variable.span)
    return Integral(Factors(body, Partial(measure, variable)), (variable, *ends))


def _has_entries(tree: Integration) -> bool:
    """Whether the variable is a vector, as it is where its entries occur or where the set has a size."""
    entries = (part for part in tree.body.walk() if isinstance(part, Scripted) and part.below)
    is_sized = isinstance(tree.below, Scripted) and word_of(tree.below.below).lower() != word_of(tree.variable)
    return is_sized or any(word_of(entry) == word_of(tree.variable) for entry in entries)


def _ends(tree: Integration, variable: Expr, state: ParserState) -> Ends:
    if tree.below and tree.above:
        return bound(tree.below, state), bound(tree.above, state)
    members = tree.below
    if isinstance(members, Relation) and members.signs == ("∈",):
        members = members.sides[1]
    if members and not tree.above and (ends := interval(members, str(variable), state)):
        return ends
    if tree.above or (state.vocabulary.is_closed and str(variable) not in state.vocabulary.ranges):
        raise ReadingError(words("meaning.unknown_limits"), tree.span)
    if str(variable) not in state.vocabulary.ranges:
        state.guesses.append(tree.span)
    return state.vocabulary.ranges.get(str(variable), UNSTATED)


def _variable_in(expr: Expr, tree: Tree, known: frozenset[str]) -> Expr:
    """The one symbol that is known to vary, or else the one that customarily does."""
    symbols = {variable for variable in free_variables(expr) if isinstance(variable, Symbol)}
    for names in (known, *map(set, _CUSTOMARY_VARIABLES), {symbol.name for symbol in symbols if not known}):
        candidates = [symbol for symbol in symbols if symbol.name in names]
        if len(candidates) == 1:
            return candidates[0]
        if candidates:
            break
    if len(known) == 1 and not symbols & set(map(Symbol, "".join(_CUSTOMARY_VARIABLES))):
        return Symbol(*known)
    raise ReadingError(words("meaning.unclear_variable"), tree.span)


def evaluation(tree: Scripted, body: Tree, state: ParserState) -> Expr:
    """f|_{u = a}, or the difference [f]_a^b."""
    expr = state.read(body)
    assert tree.below is not None
    points = [_point(point, state) for point in items_of(tree.below)]
    if tree.above is None:
        for variable, value in points:
            expr = _at(expr, variable or _differentiated(expr, tree), value)
        return expr
    if isinstance(tree.below, Listing):
        raise ReadingError(words("meaning.unread_evaluation"), tree.below.span)
    (variable, lower), (named, upper) = points[0], _point(tree.above, state)
    variable = variable or named or _variable_in(expr, tree, state.vocabulary.integrated)
    return Terms(_at(expr, variable, upper), Minus(_at(expr, variable, lower)))


def _differentiated(expr: Expr, tree: Tree) -> Expr:
    variables = {variable for partial in expr.atoms(Partial) for variable in partial.args[1:]}
    if len(variables) != 1:
        raise ReadingError(words("meaning.unclear_point"), tree.span)
    return variables.pop()


def _point(tree: Tree, state: ParserState) -> tuple[Expr | None, Expr]:
    if isinstance(tree, Relation) and tree.signs in (("=",), ("→",)):
        return state.read(tree.sides[0]), bound(tree.sides[1], state)
    return None, bound(tree, state)


def _at(expr: Expr, variable: Expr, value: Expr) -> Expr:
    return Limit(expr, variable, value) if value in (oo, -oo) else At(expr, variable, value)
