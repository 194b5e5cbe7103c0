"""The shapes of a page's names, and what its words say of them at each statement."""

from functools import cached_property

from msgspec import Struct

from derivations.checking.page.outline import Statement
from derivations.checking.prose.lexicon import Kind
from derivations.checking.prose.shapes import NOUNS, Trait
from derivations.checking.shapes.notices import Notice, structure_of
from derivations.reading.shapes.keys import Key
from derivations.reading.shapes.shapes import Shapes
from derivations.terms.matrices import Shape, Structure

MADE_UP = "#"  # ends the name of a size that the page does not name


class Scope(Struct, frozen=True, eq=False, dict=True):
    """A stretch of a page in which each name has one shape."""

    shapes: Shapes
    declared: dict[Key, Shape]
    notices: list[Notice]
    defined: frozenset[Key]  # the names that have a formula
    covariances: frozenset[Key]  # the other matrices that are arguments of a multivariate density

    @cached_property
    def _about(self) -> dict[Key, list[Notice]]:
        return {key.plain: [notice for notice in self.notices if notice.is_about(key)] for key in self.shapes.names}

    def all_about(self, key: Key) -> list[Notice]:
        return self._about.get(key.plain, [])

    def in_force(self, key: Key, at: Statement) -> list[Notice]:
        """To deny something of a name, or to introduce it anew elsewhere, ends what was said of it before."""
        kept: list[Notice] = []
        for notice in (notice for notice in self.all_about(key) if notice.reaches(at)):
            said, first = notice.said, notice.statement
            is_anew = bool(said.traits & NOUNS or said.sizes) and notice.traits != {Trait.MATRIX}
            is_anew |= Trait.MATRIX in said.traits and Kind.BE in first.sentence.kinds
            if not said.is_affirmed or said.is_unrestricted:
                kept = [old for old in kept if old.statement.sentence is first.sentence]
            elif is_anew:
                kept = [old for old in kept if not first.is_apart_from(old.statement)]
            kept.append(notice)
        return kept

    def traits(self, key: Key, at: Statement) -> frozenset[Trait]:
        return frozenset().union(*(notice.traits for notice in self.in_force(key, at)))

    def structures(self, at: Statement) -> dict[Key, Structure]:
        square = (key.plain for key, (rows, columns) in self.shapes.names.items() if rows == columns != 1)
        covariance = {key: frozenset({Trait.DEFINITE}) for key in self.covariances}
        return {key: structure_of(self.traits(key, at) | covariance.get(key, frozenset())) for key in square}

    def is_declared(self, key: Key) -> bool:
        return key.plain in self.declared
