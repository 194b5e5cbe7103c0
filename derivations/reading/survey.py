"""The vocabulary that some formulas imply by how they use their names."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from sympy import Expr, Symbol

from derivations.reading.applications import MOMENTS, PROBABILITIES, unprimed
from derivations.reading.dots import has_dots
from derivations.reading.limits import bound
from derivations.reading.matrices import matrices_in
from derivations.reading.meaning import meaning
from derivations.reading.names import STEPS, is_name, label_of, raised_step, spelling
from derivations.reading.operators import is_ranged, written_indices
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
    run_of,
    scripts_of,
    word_of,
)
from derivations.reading.vocabulary import Context, Vocabulary

# These are called without being functions of their arguments' values.
_OPERATORS = frozenset({*PROBABILITIES, *MOMENTS, "B", "Gamma"})


def survey(trees: Iterable[Tree], left_sides: Iterable[Tree] = ()) -> Vocabulary:
    """``left_sides`` are the trees that start a chain: f(x) there makes f a function."""
    trees = list(trees)
    parts = [part for tree in trees for part in tree.walk()]
    customary = Vocabulary().indices
    indices = customary.union(*(written_indices(part) for part in parts if is_ranged(part)))
    entries = [part for part in parts if isinstance(part, Scripted) and part.below and not is_ranged(part)]
    vectors = {word_of(entry) for entry in entries if _is_subscripted_by(entry, indices)}
    vectors.update(word_of(entry) for part in parts if _is_continued(part) for entry in _entries_in(part))
    functions = {spelling(head) for tree in left_sides if (head := _called(tree)) and word_of(head) not in MOMENTS}
    # f'(x) = ... beside f(x) = ... is a claim about a derivative, and defines nothing.
    functions -= {name for name in functions if unprimed(name)[1] and unprimed(name)[0] in functions} | _OPERATORS
    symbols = {name for tree in trees for name in _variables(tree)} - functions - {"e", "pi"}
    ranges = dict(_ranges(parts))
    sizes = {index: last.name for index, (_, last) in ranges.items() if isinstance(last, Symbol)}
    categories = [pair for pair in sizes.items() if pair[0] == "k"] or [p for p in sizes.items() if p[1] in ("k", "K")]
    steps = [(word_of(part), word_of(raised_step(part))) for part in parts if word_of(part) not in ("", "e")]
    vocabulary = Vocabulary(
        symbols=frozenset(symbols),
        indices=indices,
        vectors=frozenset(vectors - {""}),
        functions=frozenset(functions),
        ranges=ranges,
        categories=categories[0] if categories else ("k", "K"),
        called=_only_called(parts),
        iterates=frozenset(name for name, step in steps if step in indices | STEPS),
        integrated=frozenset(spelling(part.variable) for part in parts if isinstance(part, Integration)) - {""},
    )
    return replace(vocabulary, matrices=matrices_in(trees, vocabulary))


def _only_called(parts: list[Tree]) -> frozenset[str]:
    """The names that are applied to a lone name somewhere, as q is in q(x), and never stand without brackets."""
    calls = [(a, b) for part in parts for a, b in pairwise(factors_of(part)) if isinstance(scripts_of(b)[0], Group)]
    heads = {a.span.start for a, _ in calls}
    scripts = {id(part.base) for part in parts if isinstance(part, Scripted)}
    alone = {spelling(p) for p in parts if word_of(p) and id(p) not in scripts and p.span.start not in heads}
    applied = {
        spelling(a) for a, b in calls if isinstance(b, Group) and is_name(a) and is_name(b.content) and b.opener == "("
    }
    return frozenset(applied - alone - {""}) | ({"Gamma"} & {word_of(a) for a, _ in calls})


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
        case (Word(text="log" | "ln"), head, group):
            return _called(run_of((head, group)))
        case (head, Group(opener="(", content=content)) if is_name(head) and all(map(_is_formal, items_of(content))):
            return None if isinstance(content, Listing) and "|" in content.separators else head
    return None


def _is_formal(tree: Tree) -> bool:
    """A name, or a variance written as σ²."""
    base, _, above = scripts_of(tree)
    return is_name(tree) or (is_name(base) and above is not None and label_of(above) == "2")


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
    integrated = {word_of(part.variable) for part in parts if isinstance(part, Integration)}
    context = Context(meaning, Dialect.LATEX, Vocabulary())
    for name, ((first, last), *others) in found.items():
        with suppress(ReadingError):
            ends = bound(first, context), bound(last, context)
            # The ends of one integral, such as 0 and x, say nothing of another unless they are numbers.
            if not others and (name not in integrated or all(end.is_number for end in ends)):
                yield name, ends
