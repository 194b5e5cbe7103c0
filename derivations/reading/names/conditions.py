"""Truth values: relations, membership of an interval or a list, indicators, and the conditions of cases."""

from sympy import And, Basic, Eq, Expr, Ge, Gt, Le, Lt, Ne, Or, Piecewise, true

from derivations.phrases import words
from derivations.reading.names.dots import has_dots
from derivations.reading.names.vocabulary import ParserState
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tree import Cases, Group, Listing, Number, Relation, Tree, items_of, scripts_of, word_of
from derivations.terms.nodes import Indicator

_RELATIONS = {"=": Eq, "≠": Ne, "<": Lt, "≤": Le, ">": Gt, "≥": Ge}


def condition(tree: Tree, state: ParserState) -> Basic:
    """A relation or a chain of them; or several, joined all by commas or all by "or"."""
    if isinstance(tree, Group) and tree.opener == "(":
        return condition(tree.content, state)
    if isinstance(tree, Listing) and set(tree.separators) in ({","}, {"or"}):
        join = Or if "or" in tree.separators else And
        return join(*(condition(item, state) for item in tree.items), evaluate=False)
    if not isinstance(tree, Relation):
        raise ReadingError(words("meaning.no_condition"), tree.span)
    if tree.signs in (("∈",), ("∉",)):
        is_member = _membership(state.read(tree.sides[0]), tree.sides[1], state)
        return is_member if tree.signs == ("∈",) else _negation(is_member)
    if unknown := [sign for sign in tree.signs if sign not in _RELATIONS]:
        raise ReadingError(words("meaning.unread_condition", sign=unknown[0]), tree.span)
    sides = [state.read(side) for side in tree.sides]
    links = [_RELATIONS[sign](*sides[i : i + 2], evaluate=False) for i, sign in enumerate(tree.signs)]
    return links[0] if len(links) == 1 else And(*links, evaluate=False)


def _membership(value: Expr, members: Tree, state: ParserState) -> Basic:
    match members:
        case Group(opener=r"\{", content=content) if not has_dots(items_of(content)):
            return Or(*(Eq(value, state.read(item), evaluate=False) for item in items_of(content)), evaluate=False)
        case Group(opener="(" | "[", content=Listing(items=(lower, upper), separators=(",",))):
            above = (Le if members.opener == "[" else Lt)(state.read(lower), value, evaluate=False)
            below = (Le if members.closer == "]" else Lt)(value, state.read(upper), evaluate=False)
            return And(above, below, evaluate=False)
    raise ReadingError(words("meaning.unknown_set"), members.span)


def _negation(truth: Basic) -> Basic:
    if isinstance(truth, And | Or):
        return (Or if isinstance(truth, And) else And)(*map(_negation, truth.args), evaluate=False)
    return truth.negated


def indicator(tree: Tree, state: ParserState) -> Expr:
    return Indicator(condition(tree, state))


def is_subscripted_indicator(tree: Tree) -> bool:
    """As in 𝟙_A, 1_{x > 0} and I_{[0, 1]}."""
    base, below, _ = scripts_of(tree)
    is_one = word_of(base) == "I" or (isinstance(base, Number) and base.digits == "1")
    return below is not None and (word_of(base) == "𝕀" or (is_one and isinstance(below, Relation | Group)))


def piecewise(tree: Cases, state: ParserState) -> Expr:
    conditions = [*(condition(case, state) for case in tree.conditions), true]
    if any(case.has(Piecewise) for case in conditions):
        raise ReadingError(words("meaning.cases_in_condition"), tree.span)
    return Piecewise(*zip(map(state.read, tree.values), conditions, strict=False), evaluate=False)
