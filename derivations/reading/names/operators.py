"""Operators that bind a variable: sums, products, extremes, limits and derivatives."""

from collections.abc import Sequence

from sympy import Expr, Indexed, Integer, Limit, Product, Sum, Symbol, Tuple, oo

from derivations.phrases import words
from derivations.reading.names.limits import UNSTATED, bound, whole_numbers_in
from derivations.reading.names.names import label_of, raised_step, unbracketed
from derivations.reading.names.vocabulary import ParserState
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tree import (
    Mark,
    Number,
    Relation,
    Run,
    Scripted,
    Stacked,
    Tree,
    Word,
    factors_of,
    is_bold,
    is_mark,
    items_of,
    run_of,
    scripts_of,
    word_of,
)
from derivations.terms.binding import free_variables
from derivations.terms.nodes import Largest, Median, Partial, Smallest
from derivations.terms.symbols import Name, vector
from derivations.terms.written import built

_RANGED = {
    "∑": Sum, "Sigma": Sum, "∏": Product, "Pi": Product,
    "max": Largest, "min": Smallest, "median": Median, "med": Median,
}  # fmt: skip
_HIGHEST_ORDER = 9


def is_ranged(item: Tree) -> bool:
    """Whether this is a big operator. Σ and Π are ones only with limits, and max only with an index."""
    name, (_, below, above) = word_of(item), scripts_of(item)
    if name in ("Sigma", "Pi"):
        has_index = isinstance(below, Word) and isinstance(above, Word | None) and not is_bold(item)
        return isinstance(below, Relation) or has_index
    return name in ("∑", "∏") or (name in _RANGED and below is not None)


def is_product(item: Tree) -> bool:
    return _RANGED.get(word_of(item)) is Product


def is_sum(item: Tree) -> bool:
    return is_ranged(item) and _RANGED[word_of(item)] is Sum


def written_indices(operator: Tree) -> list[str]:
    """The indices under a big operator: k in ``k = 1``, ``1 ≤ k ≤ K`` or ``k``; i and j in ``i, j = 1``."""
    below = scripts_of(operator).below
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


def ranged(operator: Tree, body: Tree, state: ParserState) -> Expr:
    if (label := _summed_label(operator, state)) is not None:
        return Sum(state.read(body), (label, *UNSTATED))
    ranges = _ranges(operator, body, state)
    if _RANGED[word_of(operator)] not in (Sum, Product) and not any(_subscripts(body) & {r[0].name} for r in ranges):
        raise ReadingError(words("meaning.needs_index", name=word_of(operator)), operator.span)
    for index, _, _ in ranges:
        state = state.binding(index.name)
    expr = state.read(body)
    for limits in reversed(ranges):
        expr = built(_RANGED[word_of(operator)], expr, Tuple(*limits))
    return expr


def _summed_label(operator: Tree, state: ParserState) -> Expr | None:
    """The z_n of a sum over all of its values, which may be numbered from 1 to K."""
    _, below, above = scripts_of(operator)
    if isinstance(below, Relation) and below.signs == ("=",) and label_of(below.sides[1]) == "1" and word_of(above):
        below, above = below.sides[0], None
    if not is_sum(operator) or above or not isinstance(below, Scripted) or state.vocabulary.is_closed:
        return None
    label = state.read(below)
    if isinstance(label, Indexed):
        return vector(label.base.name)[label.indices]
    return Symbol(label.name) if isinstance(label, Symbol) else None


def _subscripts(tree: Tree) -> set[str]:
    scripts = [part.below for part in tree.walk() if isinstance(part, Scripted) and not is_ranged(part)]
    scripts += [raised_step(part) for part in tree.walk() if word_of(part)]
    return {part.text for script in scripts if script for part in script.walk() if isinstance(part, Word)}


def _ranges(operator: Tree, body: Tree, state: ParserState) -> list[Tuple]:
    """Each index with its limits: those that are written, or else the page's, or else the customary ones."""
    indices = _indices(operator, body, state)
    (first, last), ranges = _written_limits(operator, state), []
    for index in indices:
        if index not in state.vocabulary.ranges and None in (first, last):
            state.guesses.append(operator.span)
        # An index that selects entries counts them from 1; one that is a value runs over whatever values it can take.
        is_value = index not in _subscripts(body) and mentions([body], [index]) and not state.vocabulary.is_closed
        customary = UNSTATED if is_value and last is None else (Integer(1), _customary_size(index))
        start, end = state.vocabulary.ranges.get(index, customary)
        ranges.append(Tuple(Symbol(index), start if first is None else first, end if last is None else last))
    return ranges


def _indices(operator: Tree, body: Tree, state: ParserState) -> list[str]:
    """The indices under the operator. Σ x_i and Σ_1^n x_i take the only one that is free in their terms."""
    _, below, above = scripts_of(operator)
    if below is None or (above and isinstance(below, Number)):
        free = {name for name in _subscripts(body) - state.bound if mentions([body], [name])}
        if len(indices := list(filter(state.is_index, free)) or list(free)) != 1:
            raise ReadingError(words("meaning.unclear_index"), operator.span)
        return indices
    indices = written_indices(operator)
    if len(indices) != len(items_of(below)) or any(isinstance(part, Relation) for part in items_of(below)[:-1]):
        raise ReadingError(words("meaning.unread_range"), below.span)
    return indices


def _written_limits(operator: Tree, state: ParserState) -> tuple[Expr | None, Expr | None]:
    _, below, above = scripts_of(operator)
    match items_of(below)[-1] if below else None:
        case Relation(sides=(_, first), signs=("=",)) | (Number() as first):
            return bound(first, state), bound(above, state) if above else None
        case Relation(sides=(first, _, last), signs=("≤", "≤")) if above is None:
            return bound(first, state), bound(last, state)
        case Relation(sides=(_, first), signs=("≥",)) if above is None:
            return bound(first, state), oo
        case Relation(sides=(Word(text=member), members), signs=("∈",)) if above is None:
            return whole_numbers_in(members, member, state) or (None, None)
        case Relation() as other:
            raise ReadingError(words("meaning.unread_range"), other.span)
    return None, bound(above, state) if above else None


def _customary_size(index: str) -> Symbol:
    letter = Name.of(index).stem
    return Symbol({"i": "n", "j": "n", "l": "K"}.get(letter) or (letter.upper() if letter.islower() else f"N_{letter}"))


def limit(operator: Tree, body: Tree, state: ParserState) -> Expr:
    match scripts_of(operator).below:
        case Relation(sides=(name, target), signs=("→",)) if isinstance(variable := state.read(name), Symbol):
            point, _, side = scripts_of(target)
            place, direction = (point, side.sign) if isinstance(side, Mark) else (target, "+-")
            if (end := bound(place, state)).has(variable) or direction not in ("+", "-", "+-"):
                raise ReadingError(words("meaning.unread_limit"), target.span)
            return Limit(state.read(body), variable, end, direction)
    raise ReadingError(words("meaning.incomplete_limit"), operator.span)


def is_derivative(tree: Tree) -> bool:
    """Whether this is a fraction with d or ∂ at the start of both parts."""
    if not isinstance(tree, Stacked) or tree.command != r"\frac":
        return False
    top, bottom = factors_of(tree.top), factors_of(tree.bottom)
    is_differential = isinstance(bottom[0], Word) and len(bottom) > 1 and scripts_of(top[0]).below is None
    return is_differential and word_of(top[0]) == word_of(bottom[0]) in ("d", "∂", "delta")


def with_stacked_derivatives(items: tuple[Tree, ...]) -> tuple[Tree, ...]:
    """The items with each ∂f/∂x, dy/dx, ∂_x and ∇_x as one fraction."""
    items = tuple(map(_stacked_subscript, items))
    for sign in ("∂", "d"):
        start = next((i for i, item in enumerate(items) if word_of(item) == sign), len(items))
        slash = next((i for i in range(start, len(items)) if is_mark(items[i], "/")), len(items))
        end = slash + 1
        while end + 1 < len(items) and isinstance(items[end], Word) and word_of(items[end]) == sign:
            end += 2
        if end > slash + 1:
            top, bottom = run_of(items[start:slash]), run_of(items[slash + 1 : end])
            fraction = Stacked(top.span.through(bottom.span), r"\frac", top, bottom)
            return (*items[:start], fraction, *with_stacked_derivatives(items[end:]))
    return items


def _stacked_subscript(item: Tree) -> Tree:
    base, below, above = scripts_of(item)
    if word_of(item) not in ("∂", "∇") or below is None or above or not word_of(below):
        return item
    sign = Word(base.span, "∂")
    return Stacked(item.span, r"\frac", sign, Run(item.span, (sign, below)))


def derivative(fraction: Stacked, operand: Tree | None, state: ParserState) -> Expr:
    """The derivative of what the numerator holds, or else of the operand that follows."""
    (sign, *inside), bottom = factors_of(fraction.top), factors_of(fraction.bottom)
    order = _order(scripts_of(sign).above)
    names = bottom[1::2]
    if len(bottom) % 2 or any(word_of(d) != word_of(sign) for d in bottom[::2]) or not 0 < order <= _HIGHEST_ORDER:
        raise ReadingError(words("meaning.unread_derivative"), fraction.span)
    variables = []
    for name in names:
        # A power counts differentiations only while the order calls for more: ∂/∂σ² is by σ², ∂²/∂σ² twice by σ.
        base, below, above = scripts_of(name)
        times = _order(above) if order > len(names) else 1
        if times > 1:
            name = Scripted(name.span, base, below, None) if below else base
        variables += [state.read(unbracketed(name))] * min(times, _HIGHEST_ORDER + 1)
    if len(variables) != order:
        raise ReadingError(words("meaning.unequal_orders"), fraction.span)
    if not all(map(free_variables, variables)):
        raise ReadingError(words("meaning.by_constant"), fraction.span)
    body = run_of(tuple(inside)) if inside else operand
    if body is None:
        raise ReadingError(words("meaning.empty_derivative"), fraction.span)
    expr = state.read(unbracketed(body))
    free = free_variables(expr)
    is_gradient = any(isinstance(v, Symbol) and v not in free and vector(v.name) in free for v in variables)
    if is_gradient and not state.vocabulary.has_matrices:
        raise ReadingError(words("matrix_algebra.gradient"), fraction.span)
    return Partial(expr, *variables)


def _order(above: Tree | None) -> int:
    if above is None:
        return 1
    return int(above.digits) if isinstance(above, Number) and len(above.digits) == 1 else 0
