"""The shape of a formula, before its names have a meaning.

The tree records only what is certain. Whether ``x_n`` is an entry, whether ``f(x)`` is a call and how far a sum
reaches are left to the second pass, so one tree can be read again when more is known. Equality ignores spans.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, NamedTuple

from msgspec.structs import replace

from derivations.equality import PartlyCompared
from derivations.reading.syntax.place import Span


class Tree(PartlyCompared, frozen=True, dict=True):
    span: Span

    incidental: ClassVar[tuple[str, ...]] = ("span",)

    @cached_property
    def children(self) -> list["Tree"]:
        values = [getattr(self, name) for name in self.__struct_fields__]
        return [v for value in values for v in (value if type(value) is tuple else (value,)) if isinstance(v, Tree)]

    def walk(self) -> Iterator["Tree"]:
        return chain([self], self._descendants)

    @cached_property
    def _descendants(self) -> list["Tree"]:
        found, pending = [], self.children[::-1]
        while pending:
            found.append(tree := pending.pop())
            pending += reversed(tree.children)
        return found

    def with_children(self, children: Iterable["Tree"]) -> "Tree":
        supply = iter(children)

        def swapped(value: object) -> Any:
            if type(value) is tuple:
                return tuple(map(swapped, value))
            return next(supply) if isinstance(value, Tree) else value

        return replace(self, **{name: swapped(getattr(self, name)) for name in self.__struct_fields__})


class Number(Tree, frozen=True):
    digits: str


class Word(Tree, frozen=True):
    """A variable with its accents (``thetahat``), a function or an operator (``log``, ``∑``)."""

    text: str
    upright: bool = False
    bold: bool = False

    incidental = ("span", "upright", "bold")


class Mark(Tree, frozen=True):
    """A sign that stands among factors or for them: ``·``, ``/``, ``…``."""

    sign: str
    is_dot: bool = False  # written as one, and not as × or *

    incidental = ("span", "is_dot")


class Scripted(Tree, frozen=True):
    base: Tree
    below: Tree | None
    above: Tree | None


class Postfix(Tree, frozen=True):
    """``n!`` or ``5%``."""

    operand: Tree
    sign: str


class Group(Tree, frozen=True):
    """Brackets. They may be the bars ``|`` and ``‖``. What an evaluation bar applies to opens with ``.``."""

    opener: str
    content: Tree
    closer: str


class Stacked(Tree, frozen=True):
    r"""``\frac`` or ``\binom``; or ``\sqrt``, with its degree on top."""

    command: str
    top: Tree
    bottom: Tree


class Integration(Tree, frozen=True):
    below: Tree | None
    above: Tree | None
    body: Tree
    variable: Tree


class Cases(Tree, frozen=True):
    """A value for each condition, and perhaps one more for "otherwise"."""

    values: tuple[Tree, ...]
    conditions: tuple[Tree, ...]


class Grid(Tree, frozen=True):
    """A matrix that is written out, row by row."""

    cells: tuple[Tree, ...]
    width: int


class Run(Tree, frozen=True):
    """Things side by side: factors, functions and their arguments, big operators, and marks."""

    items: tuple[Tree, ...]


class Negated(Tree, frozen=True):
    operand: Tree


class Series(Tree, frozen=True):
    """Terms that are added."""

    terms: tuple[Tree, ...]


class Relation(Tree, frozen=True):
    sides: tuple[Tree, ...]
    signs: tuple[str, ...]


class Listing(Tree, frozen=True):
    """Items separated by ``,``, ``;``, ``:``, ``∩``, ``‖``, ``or``, or the conditional bar ``|``."""

    items: tuple[Tree, ...]
    separators: tuple[str, ...]


class Scripts(NamedTuple):
    base: Tree
    below: Tree | None = None
    above: Tree | None = None


def factors_of(tree: Tree) -> tuple[Tree, ...]:
    return tree.items if isinstance(tree, Run) else (tree,)


def terms_of(tree: Tree) -> tuple[Tree, ...]:
    return tree.terms if isinstance(tree, Series) else (tree,)


def items_of(tree: Tree) -> tuple[Tree, ...]:
    return tree.items if isinstance(tree, Listing) else (tree,)


def separators_of(tree: Tree) -> tuple[str, ...]:
    return tree.separators if isinstance(tree, Listing) else ()


def run_of(items: tuple[Tree, ...]) -> Tree:
    return items[0] if len(items) == 1 else Run(items[0].span.through(items[-1].span), items)


def scripts_of(tree: Tree) -> Scripts:
    return Scripts(tree.base, tree.below, tree.above) if isinstance(tree, Scripted) else Scripts(tree)


def _base_of(tree: Tree | None) -> Tree | None:
    return tree.base if type(tree) is Scripted else tree


def word_of(tree: Tree | None) -> str:
    """The text of a word, with or without scripts; empty for anything else."""
    return base.text if type(base := _base_of(tree)) is Word else ""


def is_upright(tree: Tree) -> bool:
    return isinstance(base := _base_of(tree), Word) and base.upright


def is_bold(tree: Tree) -> bool:
    return isinstance(base := _base_of(tree), Word) and base.bold


def is_mark(tree: Tree, *signs: str) -> bool:
    return isinstance(tree, Mark) and tree.sign in signs
