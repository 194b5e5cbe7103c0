"""Truth values: relations, membership of an interval or a list, indicators, and the conditions of cases."""

from sympy import And, Basic, Eq, Expr, Ge, Gt, Le, Lt, Ne, Or, Piecewise, true

from derivations.algebra.nodes import Indicator
from derivations.reading.dots import has_dots
from derivations.reading.place import ReadingError
from derivations.reading.tree import Cases, Group, Listing, Number, Relation, Tree, items_of, scripts_of, word_of
from derivations.reading.vocabulary import Context

_RELATIONS = {"=": Eq, "≠": Ne, "<": Lt, "≤": Le, ">": Gt, "≥": Ge}


def condition(tree: Tree, context: Context) -> Basic:
    """A relation or a chain of them; or several, joined all by commas or all by "or"."""
    if isinstance(tree, Listing) and set(tree.separators) in ({","}, {"or"}):
        join = Or if "or" in tree.separators else And
        return join(*(condition(item, context) for item in tree.items), evaluate=False)
    if not isinstance(tree, Relation):
        raise ReadingError("a condition needs an equation or an inequality", tree.span)
    if tree.signs in (("∈",), ("∉",)):
        is_member = _membership(context.read(tree.sides[0]), tree.sides[1], context)
        return is_member if tree.signs == ("∈",) else _negation(is_member)
    if unknown := [sign for sign in tree.signs if sign not in _RELATIONS]:
        raise ReadingError(f"a condition with '{unknown[0]}' cannot be read", tree.span)
    sides = [context.read(side) for side in tree.sides]
    links = [_RELATIONS[sign](*sides[i : i + 2], evaluate=False) for i, sign in enumerate(tree.signs)]
    return links[0] if len(links) == 1 else And(*links, evaluate=False)


def _membership(value: Expr, members: Tree, context: Context) -> Basic:
    match members:
        case Group(opener=r"\{", content=content) if not has_dots(items_of(content)):
            return Or(*(Eq(value, context.read(item), evaluate=False) for item in items_of(content)), evaluate=False)
        case Group(opener="(" | "[", content=Listing(items=(lower, upper), separators=(",",))):
            above = (Le if members.opener == "[" else Lt)(context.read(lower), value, evaluate=False)
            below = (Le if members.closer == "]" else Lt)(value, context.read(upper), evaluate=False)
            return And(above, below, evaluate=False)
    raise ReadingError("the members of this set are not known", members.span)


def _negation(truth: Basic) -> Basic:
    if isinstance(truth, And | Or):
        return (Or if isinstance(truth, And) else And)(*map(_negation, truth.args), evaluate=False)
    return truth.negated


def indicator(tree: Tree, context: Context) -> Expr:
    return Indicator(condition(tree, context))


def is_subscripted_indicator(tree: Tree) -> bool:
    """As in 𝟙_A, 1_{x > 0} and I_{[0, 1]}."""
    base, below, _ = scripts_of(tree)
    is_one = word_of(base) == "I" or (isinstance(base, Number) and base.digits == "1")
    return below is not None and (word_of(base) == "𝕀" or (is_one and isinstance(below, Relation | Group)))


def piecewise(tree: Cases, context: Context) -> Expr:
    conditions = [*(condition(case, context) for case in tree.conditions), true]
    if any(case.has(Piecewise) for case in conditions):
        raise ReadingError("cases inside a condition cannot be read", tree.span)
    return Piecewise(*zip(map(context.read, tree.values), conditions, strict=False), evaluate=False)
