"""Operators that bind a variable: sums, products, extremes, limits, integrals, derivatives and evaluation bars."""

from collections.abc import Sequence

from sympy import Expr, Indexed, Integer, Integral, Limit, Product, Sum, Symbol, Tuple, oo

from derivations.algebra.nodes import At, Largest, Median, Partial, SimplexIntegral, Smallest
from derivations.algebra.symbols import Name, vector
from derivations.algebra.written import Minus, Terms
from derivations.reading.names import unbracketed
from derivations.reading.place import ReadingError
from derivations.reading.tree import (
    Group,
    Integration,
    Listing,
    Mark,
    Negated,
    Number,
    Relation,
    Scripted,
    Stacked,
    Tree,
    Word,
    factors_of,
    is_mark,
    items_of,
    run_of,
    scripts_of,
    word_of,
)
from derivations.reading.vocabulary import Context

_RANGED = {
    "∑": Sum, "Sigma": Sum, "∏": Product, "Pi": Product,
    "max": Largest, "min": Smallest, "median": Median, "med": Median,
}  # fmt: skip
_HIGHEST_ORDER = 9


def is_ranged(item: Tree) -> bool:
    """Whether this is a big operator. Σ and Π are ones only with limits, and max only with an index."""
    name, (_, below, above) = word_of(item), scripts_of(item)
    if name in ("Sigma", "Pi"):
        return isinstance(below, Relation) or (isinstance(below, Word) and isinstance(above, Word | None))
    return name in ("∑", "∏") or (name in _RANGED and below is not None)


def is_product(item: Tree) -> bool:
    return _RANGED.get(word_of(item)) is Product


def is_sum(item: Tree) -> bool:
    return is_ranged(item) and _RANGED[word_of(item)] is Sum


def written_indices(operator: Tree) -> list[str]:
    """The indices under a big operator: k in ``k = 1``, ``1 ≤ k ≤ K`` or ``k``; i and j in ``i, j = 1``."""
    below = scripts_of(operator)[1]
    parts = items_of(below) if below else ()
    names = [part.sides[len(part.sides) // 3] if isinstance(part, Relation) else part for part in parts]
    return [name.text for name in names if isinstance(name, Word)]


def mentions(trees: Sequence[Tree], indices: Sequence[str]) -> bool:
    """Whether any of the indices occurs outside an operator that binds it again."""
    for tree in trees:
        if is_ranged(tree) and set(indices) <= set(written_indices(tree)):
            return False
        if (isinstance(tree, Word) and tree.text in indices) or _mentions_inside(tree, indices):
            return True
    return False


def _mentions_inside(tree: Tree, indices: Sequence[str]) -> bool:
    if len(factors_of(tree)) > 1:
        return mentions(factors_of(tree), indices)
    return any(mentions([child], indices) for child in tree.children)


def ranged(operator: Tree, body: Tree, context: Context) -> Expr:
    ranges = _ranges(operator, body, context)
    if _RANGED[word_of(operator)] not in (Sum, Product) and not any(_subscripts(body) & {r[0].name} for r in ranges):
        raise ReadingError(f"{word_of(operator)} can be read only over an index", operator.span)
    for index, _, _ in ranges:
        context = context.binding(index.name)
    expr = context.read(body)
    for limits in reversed(ranges):
        expr = _RANGED[word_of(operator)](expr, limits)
    return expr


def _subscripts(tree: Tree) -> set[str]:
    scripts = [part.below for part in tree.walk() if isinstance(part, Scripted) and not is_ranged(part)]
    scripts += [part.above for part in tree.walk() if isinstance(part, Scripted) and isinstance(part.above, Group)]
    return {part.text for script in scripts if script for part in script.walk() if isinstance(part, Word)}


def _ranges(operator: Tree, body: Tree, context: Context) -> list[Tuple]:
    _, below, above = scripts_of(operator)
    indices = written_indices(operator)
    if below is None:
        free = {name for name in _subscripts(body) - context.bound if mentions([body], [name])}
        indices = sorted({name for name in free if context.is_index(name)} or free)
        if len(indices) != 1:
            raise ReadingError("it is not clear which index this runs over", operator.span)
    elif len(indices) != len(items_of(below)) or any(isinstance(part, Relation) for part in items_of(below)[:-1]):
        raise ReadingError("this range cannot be read", below.span)
    first: Tree | None = None
    match items_of(below)[-1] if below else None:
        case Relation(sides=(_, first), signs=("=",)):
            pass
        case Relation(sides=(first, _, last), signs=("≤", "≤")) if above is None:
            above = last
        case Relation(sides=(_, first), signs=("≥",)) if above is None:
            above = Word(operator.span, "∞")
        case Relation() as other:
            raise ReadingError("this range cannot be read", other.span)
    ranges = []
    for index in indices:
        if index not in context.vocabulary.ranges and not (first and above):
            context.guesses.append(operator.span)
        start, end = context.vocabulary.ranges.get(index) or (Integer(1), _customary_size(index))
        start, end = (bound(first, context) if first else start), (bound(above, context) if above else end)
        ranges.append(Tuple(Symbol(index), start, end))
    return ranges


def _customary_size(index: str) -> Symbol:
    letter = Name.of(index).stem
    return Symbol({"i": "n", "j": "n", "l": "K"}.get(letter) or (letter.upper() if letter.islower() else f"N_{letter}"))


def bound(tree: Tree, context: Context) -> Expr:
    """The end of a range."""
    value = context.read(tree)
    return -oo if value == Minus(oo) else value


def limit(operator: Tree, body: Tree, context: Context) -> Expr:
    match scripts_of(operator)[1]:
        case Relation(sides=(name, target), signs=("→",)) if isinstance(variable := context.read(name), Symbol):
            point, _, side = scripts_of(target)
            if isinstance(side, Mark):
                return Limit(context.read(body), variable, bound(point, context), side.sign)
            return Limit(context.read(body), variable, bound(target, context), "+-")
    raise ReadingError("a limit needs a variable, an arrow and a point below it", operator.span)


def integral(tree: Integration, context: Context) -> Expr:
    variable, body = context.read(unbracketed(tree.variable)), context.read(tree.body)
    if tree.below and not tree.above and word_of(tree.below) in ("Delta", "S") and isinstance(variable, Symbol):
        _, below, above = scripts_of(tree.below)
        size = context.read(below) if below and not above else Symbol(context.vocabulary.categories[1])
        return SimplexIntegral(body, vector(variable.name), size)
    if not isinstance(variable, Symbol | Indexed):
        raise ReadingError("an integral can be read only over a plain variable", tree.variable.span)
    if tree.below and tree.above:
        return Integral(body, (variable, bound(tree.below, context), bound(tree.above, context)))
    if isinstance(tree.below, Word) and tree.below.text == "ℝ":
        return Integral(body, (variable, -oo, oo))
    if tree.above or str(variable) not in context.vocabulary.ranges:
        raise ReadingError("the limits of this integral are not known", tree.span)
    return Integral(body, (variable, *context.vocabulary.ranges[str(variable)]))


def evaluation(tree: Scripted, body: Tree, context: Context) -> Expr:
    """f|_{u = a}, or the difference [f]_a^b."""
    expr = context.read(body)
    assert tree.below is not None
    points = [_point(point, context) for point in items_of(tree.below)]
    if tree.above is None:
        for variable, value in points:
            expr = _at(expr, variable, value, tree)
        return expr
    if isinstance(tree.below, Listing):
        raise ReadingError("this evaluation cannot be read", tree.below.span)
    (variable, lower), (_, upper) = points[0], _point(tree.above, context)
    return Terms(_at(expr, variable, upper, tree), Minus(_at(expr, variable, lower, tree)))


def _point(tree: Tree, context: Context) -> tuple[Expr | None, Expr]:
    if isinstance(tree, Relation) and tree.signs == ("=",):
        return context.read(tree.sides[0]), bound(tree.sides[1], context)
    return context.vocabulary.variable, bound(tree, context)


def _at(expr: Expr, variable: Expr | None, value: Expr, tree: Tree) -> Expr:
    if variable is None:
        raise ReadingError("it is not clear which variable takes these values", tree.span)
    return Limit(expr, variable, value) if value in (oo, -oo) else At(expr, variable, value)


def is_derivative(tree: Tree) -> bool:
    """Whether this is a fraction with d or ∂ at the start of both parts."""
    if not isinstance(tree, Stacked) or tree.command != r"\frac":
        return False
    top, bottom = factors_of(tree.top), factors_of(tree.bottom)
    is_differential = isinstance(bottom[0], Word) and len(bottom) > 1 and scripts_of(top[0])[1] is None
    return is_differential and word_of(top[0]) == word_of(bottom[0]) in ("d", "∂")


def with_stacked_derivatives(items: tuple[Tree, ...]) -> tuple[Tree, ...]:
    """The items with each ∂f/∂x as one fraction."""
    start = next((i for i, item in enumerate(items) if word_of(item) == "∂"), len(items))
    slash = next((i for i in range(start, len(items)) if is_mark(items[i], "/")), len(items))
    end = slash + 1
    while end + 1 < len(items) and word_of(items[end]) == "∂":
        end += 2
    if end == slash + 1:
        return items
    top, bottom = run_of(items[start:slash]), run_of(items[slash + 1 : end])
    fraction = Stacked(top.span.through(bottom.span), r"\frac", top, bottom)
    return (*items[:start], fraction, *with_stacked_derivatives(items[end:]))


def derivative(fraction: Stacked, operand: Tree | None, context: Context) -> Expr:
    """The derivative of what the numerator holds, or else of the operand that follows."""
    (sign, *inside), bottom = factors_of(fraction.top), factors_of(fraction.bottom)
    order = _order(scripts_of(sign)[2])
    names = bottom[1::2]
    if len(bottom) % 2 or any(word_of(d) != word_of(sign) for d in bottom[::2]) or not 0 < order <= _HIGHEST_ORDER:
        raise ReadingError("this derivative cannot be read", fraction.span)
    variables = []
    for name in names:
        # A power counts differentiations only while the order calls for more: ∂/∂σ² is by σ², ∂²/∂σ² twice by σ.
        base, below, above = scripts_of(name)
        times = _order(above) if order > len(names) else 1
        if times > 1:
            name = Scripted(name.span, base, below, None) if below else base
        variables += [context.read(unbracketed(name))] * min(times, _HIGHEST_ORDER + 1)
    if len(variables) != order:
        raise ReadingError("the orders above and below this derivative differ", fraction.span)
    body = run_of(tuple(inside)) if inside else operand
    if body is None:
        raise ReadingError("there is nothing after this derivative", fraction.span)
    return Partial(context.read(unbracketed(body)), *variables)


def _order(above: Tree | None) -> int:
    if above is None:
        return 1
    return int(above.digits) if isinstance(above, Number) and len(above.digits) == 1 else 0


def signless(term: Tree) -> Tree:
    return signless(term.operand) if isinstance(term, Negated) else term
