"""The vocabulary that some formulas imply by how they use their names."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from sympy import Expr, Symbol

from derivations.reading.dots import has_dots
from derivations.reading.meaning import meaning
from derivations.reading.names import is_name, spelling
from derivations.reading.operators import bound, is_ranged, written_indices
from derivations.reading.place import ReadingError
from derivations.reading.tokens import Dialect
from derivations.reading.tree import (
    Group,
    Integration,
    Listing,
    Relation,
    Run,
    Scripted,
    Series,
    Tree,
    Word,
    factors_of,
    items_of,
    scripts_of,
    word_of,
)
from derivations.reading.vocabulary import Context, Vocabulary

# These are called without being functions of their arguments' values.
_OPERATORS = frozenset({"p", "P", "Pr", "E", "Var", "Cov", "B", "Gamma"})


def survey(trees: Iterable[Tree], left_sides: Iterable[Tree] = ()) -> Vocabulary:
    """``left_sides`` are the trees that start a chain: f(x) there makes f a function."""
    trees = list(trees)
    parts = [part for tree in trees for part in tree.walk()]
    customary = Vocabulary().indices
    indices = customary.union(*(written_indices(part) for part in parts if is_ranged(part)))
    entries = [part for part in parts if isinstance(part, Scripted) and part.below and not is_ranged(part)]
    vectors = {word_of(entry) for entry in entries if _is_subscripted_by(entry, indices)}
    vectors.update(word_of(entry) for part in parts if _is_continued(part) for entry in _entries_in(part))
    functions = {spelling(head) for tree in left_sides if (head := _called(tree))} - _OPERATORS
    symbols = {name for tree in trees for name in _variables(tree)} - functions - {"e", "pi"}
    ranges = dict(_ranges(parts))
    variables = [Symbol(spelling(part.variable)) for part in parts if isinstance(part, Integration)]
    size = ranges["k"][1] if "k" in ranges else None
    return Vocabulary(
        symbols=frozenset(symbols),
        indices=indices,
        vectors=frozenset(vectors - {""}),
        functions=frozenset(functions),
        ranges=ranges,
        categories=("k", size.name if isinstance(size, Symbol) else "K"),
        variable=variables[0] if len(set(variables)) == 1 else None,
    )


def _is_subscripted_by(entry: Scripted, indices: frozenset[str]) -> bool:
    assert entry.below is not None
    letters = [word_of(factor) for item in items_of(entry.below) for factor in factors_of(item)]
    return all(letter in indices for letter in letters)


def _is_continued(tree: Tree) -> bool:
    return isinstance(tree, Listing | Series | Run) and has_dots(tree.children)


def _entries_in(tree: Tree) -> list[Tree]:
    """The names that take several subscripts in a list with dots."""
    scripted = [part for part in tree.walk() if scripts_of(part)[1] is not None]
    return [a for a in scripted if any(word_of(a) == word_of(b) and a.children[1] != b.children[1] for b in scripted)]


def _called(tree: Tree) -> Tree | None:
    match factors_of(tree):
        case (head, Group(opener="(", content=content)) if is_name(head) and all(map(is_name, items_of(content))):
            return None if isinstance(content, Listing) and "|" in content.separators else head
    return None


def _variables(tree: Tree) -> Iterator[str]:
    """The bare names that take part in arithmetic, and so are neither functions nor whole vectors."""
    if isinstance(tree, Run):
        items = (*tree.items, tree.items[-1])
        operands = [a for a, b in pairwise(items) if a is b or not isinstance(scripts_of(b)[0], Group)]
    else:
        operands = [] if isinstance(tree, Listing | Group | Scripted) else tree.children
    for operand in operands:
        base, below, _ = scripts_of(operand)
        if isinstance(base, Word) and below is None and not base.upright:
            yield base.text
    for child in tree.children:
        yield from _variables(child)


def _ranges(parts: list[Tree]) -> Iterator[tuple[str, tuple[Expr, Expr]]]:
    """The limits of each index or variable of integration, where all that are written agree."""
    found: dict[str, set[tuple[Tree, Tree]]] = {}
    for part in parts:
        match part:
            case Scripted(below=Relation(sides=(Word(text=name), first), signs=("=",)), above=Tree() as last):
                if is_ranged(part):
                    found.setdefault(name, set()).add((first, last))
            case Integration(below=Tree() as first, above=Tree() as last, variable=Word(text=name)):
                found.setdefault(name, set()).add((first, last))
    context = Context(meaning, Dialect.LATEX, Vocabulary())
    for name, ((first, last), *others) in found.items():
        with suppress(ReadingError):
            if not others:
                yield name, (bound(first, context), bound(last, context))
