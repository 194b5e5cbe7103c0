"""Lists with dots in them: x_1 + … + x_n, max(x_1, …, x_n), B(α_1, …, α_K)."""

from collections.abc import Callable, Sequence
from itertools import repeat

from msgspec import Struct
from sympy import Expr, Max, Min, Product, Sum, Symbol, Tuple, gamma, oo

from derivations.phrases import words
from derivations.reading.names.exact import evaluated
from derivations.reading.names.vocabulary import ParserState
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import Number, Tree, Word, is_mark, items_of, word_of
from derivations.terms.nodes import Largest, Median, Smallest
from derivations.terms.symbols import fresh, vector
from derivations.terms.written import Factors, Over, Terms


class Listed(Struct, frozen=True):
    """Entries that are written out, or one entry that runs over a range."""

    span: Span
    entries: tuple[Expr, ...]
    range: Tuple | None = None

    @classmethod
    def of(cls, tree: Tree, state: ParserState) -> "Listed":
        """The entries of a list, or of a vector that is written whole."""
        if not isinstance(tree, Word):
            return read_listed(tree, state)
        index, size = map(Symbol, state.vocabulary.categories)
        return cls(tree.span, (vector(tree.text)[index],), Tuple(index, 1, size))

    def sum(self) -> Expr:
        return Sum(self.entries[0], self.range) if self.range else Terms(*self.entries)

    def product(self, factor: Callable[[Expr], Expr] = lambda entry: entry) -> Expr:
        return Product(factor(self.entries[0]), self.range) if self.range else Factors(*map(factor, self.entries))

    def beta(self) -> Expr:
        return Over(self.product(lambda entry: gamma(entry, evaluate=False)), gamma(self.sum(), evaluate=False))

    def extreme(self, name: str) -> Expr:
        if self.range:
            return {"max": Largest, "min": Smallest}.get(name, Median)(self.entries[0], self.range)
        if name not in ("max", "min"):
            raise ReadingError(words("meaning.median_of_list"), self.span)
        return (Max if name == "max" else Min)(*self.entries, evaluate=False)


def has_dots(items: Sequence[Tree]) -> bool:
    return any(is_mark(item, "…") for item in items)


def read_listed(tree: Tree, state: ParserState) -> Listed:
    items = items_of(tree)
    return continued(items, state) if has_dots(items) else Listed(tree.span, tuple(map(state.read, items)))


def continued(items: Sequence[Tree], state: ParserState) -> Listed:
    """The pattern of items that differ in one counter, which goes up by 1 from each to the next."""
    span = items[0].span.through(items[-1].span)
    dots = next(position for position, item in enumerate(items) if is_mark(item, "…"))
    shown = [*items[:dots], *items[dots + 1 :]]
    index = fresh({word_of(part) for item in shown for part in item.walk()} | state.bound, "i", "j", "l")
    counters: list[list[Tree]] = []
    pattern = _common(shown, Word(span, index.name), counters) if dots and not has_dots(shown) else items[0]
    is_counted = counters and isinstance(counters[0][0], Number) and all(other == counters[0] for other in counters)
    values = list(map(state.read, counters[0])) if is_counted else []
    if not values or not _rises_by_one(values, dots, pattern):
        raise ReadingError(words("meaning.unclear_dots"), items[dots].span)
    entry = state.binding(index.name).read(pattern)
    return Listed(span, (entry,), Tuple(index, values[0], values[-1] if dots < len(shown) else oo))


def _rises_by_one(values: list[Expr], dots: int, pattern: Tree) -> bool:
    exact = [evaluated(value, pattern.span) for value in values]
    if any(exact[i] - exact[i - 1] != 1 for i in range(1, len(exact)) if i != dots):
        return False
    # With one item before the dots, only a subscript shows that the steps are of 1.
    return dots > 1 or (bool(pattern.children) and exact[0] in (0, 1) and isinstance(values[-1], Symbol | Terms))


def _common(trees: Sequence[Tree], index: Word, counters: list[list[Tree]]) -> Tree:
    """The tree that all share, with the index wherever they differ. Those parts are added to the counters."""
    first = trees[0]
    if all(tree == first for tree in trees):
        return first
    outlines = {tree.with_children(repeat(index)) for tree in trees}
    if not first.children or len(outlines) > 1:
        counters.append(list(trees))
        return index
    columns = zip(*(tree.children for tree in trees), strict=True)
    return first.with_children(_common(column, index, counters) for column in columns)
