"""One attempt to give a draft shapes."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, field
from sympy import Basic, Dummy, Expr

from derivations.phrases import words
from derivations.reading.shapes.keys import Key
from derivations.reading.shapes.sizes import Sizes
from derivations.terms.matrices import NUMBER, Shape, ShapeError, Structure
from derivations.terms.written import plain


class Typed(NamedTuple):
    """A part's shape, and how to build the part once all sizes are known. A 0 has no shape, since it fits any."""

    shape: Shape | None
    build: Callable[[], Expr]

    @property
    def is_number(self) -> bool:
        return self.shape in (None, NUMBER)


class Trial(Struct):
    """``oddity`` adds up what is allowed but seldom written, such as the transpose of a number."""

    rule: Callable[[Basic, "Trial"], Typed]
    names: Mapping[Key, Shape]
    sizes: Sizes
    structures: Mapping[Key, Structure] = field(default_factory=dict)
    varied: frozenset[str] = frozenset()  # the names that something is differentiated by
    stacked: frozenset[str] = frozenset()  # the vectors that are defined by their entries
    oddity: int = 0
    ranges: dict[Basic, tuple[Expr, Expr]] = field(default_factory=dict)  # of the indices bound here

    def typed(self, draft: Basic) -> Typed:
        return self.rule(draft, self)

    def number(self, draft: Basic, complaint: str = "shape.not_a_number") -> Typed:
        if not (typed := self.typed(draft)).is_number:
            raise ShapeError(words(complaint))
        return typed

    def common(self, parts: Sequence[Typed], complaint: str = "shape.sum") -> Shape | None:
        """The one shape of the terms of a sum, or of the sides of an equation."""
        shapes = [part.shape for part in parts if part.shape]
        for other in shapes[1:]:
            self.sizes.equate(shapes[0], other, complaint)
        return next(iter(shapes), None)

    def size(self, size: Expr) -> Expr:
        """Its final value. That of an identity which stands alone is the only size that there is."""
        found = plain(self.sizes.find(size))
        if not found.has(Dummy):
            return found
        known = {self.sizes.find(each) for shape in self.names.values() for each in shape if each != 1}
        if len(known) != 1:
            raise ShapeError(words("shaping.unknown_size"))
        return found.xreplace(dict.fromkeys(found.atoms(Dummy), known.pop()))


def refused(shape: Shape | None, cause: str) -> Typed:
    """What has a shape, from which other names may get theirs, but no node."""

    def build() -> Expr:
        raise ShapeError(words(cause))

    return Typed(shape, build)


def applied(node: Callable[..., Expr], shape: Shape | None, *parts: Typed) -> Typed:
    return Typed(shape, lambda: node(*(part.build() for part in parts)))


def fixed(number: Expr) -> Typed:
    return Typed(NUMBER, lambda: number)
