"""The shape of a formula, before its names have a meaning.

The tree records only what is certain. Whether ``x_n`` is an entry, whether ``f(x)`` is a call and how far a sum
reaches are left to the second pass, so one tree can be read again when more is known. Equality ignores spans.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property

from derivations.reading.syntax.place import Span


@dataclass(frozen=True)
class Tree:
    span: Span = field(compare=False, repr=False)

    @cached_property
    def children(self) -> list["Tree"]:
        values = (getattr(self, part.name) for part in fields(self))
        return [v for value in values for v in (value if type(value) is tuple else (value,)) if isinstance(v, Tree)]

    def walk(self) -> Iterator["Tree"]:
        pending: list[Tree] = [self]
        while pending:
            yield (tree := pending.pop())
            pending += reversed(tree.children)


@dataclass(frozen=True)
class Number(Tree):
    digits: str


@dataclass(frozen=True)
class Word(Tree):
    """A variable with its accents (``thetahat``), a function or an operator (``log``, ``∑``)."""

    text: str
    upright: bool = field(default=False, compare=False)
    bold: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Mark(Tree):
    """A sign that stands among factors or for them: ``·``, ``/``, ``…``."""

    sign: str


@dataclass(frozen=True)
class Scripted(Tree):
    base: Tree
    below: Tree | None
    above: Tree | None


@dataclass(frozen=True)
class Postfix(Tree):
    """``n!``, ``5%``, ``f(x)'``"""

    operand: Tree
    sign: str


@dataclass(frozen=True)
class Group(Tree):
    """Brackets. An absolute value opens with ``|``, and what an evaluation bar applies to with ``.``."""

    opener: str
    content: Tree
    closer: str


@dataclass(frozen=True)
class Stacked(Tree):
    r"""``\frac`` or ``\binom``; or ``\sqrt``, with its degree on top."""

    command: str
    top: Tree
    bottom: Tree


@dataclass(frozen=True)
class Integration(Tree):
    below: Tree | None
    above: Tree | None
    body: Tree
    variable: Tree


@dataclass(frozen=True)
class Cases(Tree):
    """A value for each condition, and perhaps one more for "otherwise"."""

    values: tuple[Tree, ...]
    conditions: tuple[Tree, ...]


@dataclass(frozen=True)
class Run(Tree):
    """Things side by side: factors, functions and their arguments, big operators, and marks."""

    items: tuple[Tree, ...]


@dataclass(frozen=True)
class Negated(Tree):
    operand: Tree


@dataclass(frozen=True)
class Series(Tree):
    """Terms that are added."""

    terms: tuple[Tree, ...]


@dataclass(frozen=True)
class Relation(Tree):
    sides: tuple[Tree, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Listing(Tree):
    """Items separated by ``,``, ``;``, ``:``, ``∩``, ``‖``, ``or``, or the conditional bar ``|``."""

    items: tuple[Tree, ...]
    separators: tuple[str, ...]


def factors_of(tree: Tree) -> tuple[Tree, ...]:
    return tree.items if isinstance(tree, Run) else (tree,)


def terms_of(tree: Tree) -> tuple[Tree, ...]:
    return tree.terms if isinstance(tree, Series) else (tree,)


def items_of(tree: Tree) -> tuple[Tree, ...]:
    return tree.items if isinstance(tree, Listing) else (tree,)


def run_of(items: tuple[Tree, ...]) -> Tree:
    return items[0] if len(items) == 1 else Run(items[0].span.through(items[-1].span), items)


def scripts_of(tree: Tree) -> tuple[Tree, Tree | None, Tree | None]:
    """The base, the subscript and the superscript."""
    return (tree.base, tree.below, tree.above) if isinstance(tree, Scripted) else (tree, None, None)


def word_of(tree: Tree | None) -> str:
    """The text of a word, with or without scripts; empty for anything else."""
    base = tree.base if isinstance(tree, Scripted) else tree
    return base.text if isinstance(base, Word) else ""


def is_mark(tree: Tree, *signs: str) -> bool:
    return isinstance(tree, Mark) and tree.sign in signs
