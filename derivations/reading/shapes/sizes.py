"""Which sizes are equal. A ``Dummy`` is a size that is not yet known; any other expression is fixed.

The size of a partitioned matrix is the ``Terms`` of its blocks' sizes, in order, so that like partitions line up.
"""

from msgspec import Struct, field
from sympy import Dummy, Expr, S

from derivations.phrases import Phrase, words
from derivations.terms.matrices import NUMBER, Shape, ShapeError, spelt_shape
from derivations.terms.written import Terms, plain

_NAMELESS = "?"


class MismatchError(ShapeError):
    """Matrices that no convention lets anyone multiply or add."""

    def __init__(self, cause: Phrase, sizes: tuple[Expr, ...]) -> None:
        super().__init__(cause)
        self.sizes = sizes


def unknown_size() -> Dummy:
    return Dummy(_NAMELESS)


def is_nameless(size: Expr) -> bool:
    return isinstance(size, Dummy) and size.name == _NAMELESS


def outline(shape: Shape) -> tuple[bool, bool]:
    """Whether it has several rows, and several columns."""
    return shape[0] != 1, shape[1] != 1


class Sizes(Struct):
    """A union-find structure. An unknown size is never 1: a name's outline is chosen before its sizes."""

    links: dict[Expr, Expr] = field(default_factory=dict)

    def copy(self) -> "Sizes":
        return Sizes(dict(self.links))

    def find(self, size: Expr) -> Expr:
        while size in self.links:
            size = self.links[size]
        return size.func(*map(self.find, size.args)) if size.args else size

    def resolved(self, shape: Shape) -> Shape:
        rows, columns = (self.find(S.One * size) for size in shape)
        return rows, columns

    def settled(self, shape: Shape) -> Shape:
        rows, columns = map(plain, self.resolved(shape))
        return rows, columns

    def unify(self, first: Expr, second: Expr) -> bool:
        first, second = self.find(first), self.find(second)
        if plain(first) == plain(second):
            return True
        if isinstance(first, Terms) and isinstance(second, Terms) and len(first.args) == len(second.args):
            return all(map(self.unify, first.args, second.args))
        if is_nameless(second) or not isinstance(first, Dummy):
            first, second = second, first
        if not isinstance(first, Dummy) or second is S.One or second.has(first):
            return False
        self.links[first] = second
        return True

    def spelt(self, shape: Shape) -> str:
        return spelt_shape(self.settled(shape)).replace("_?", "?").replace("#", "")

    def equate(self, first: Shape, second: Shape, complaint: str = "shape.sum") -> None:
        if self.unify(first[0], second[0]) and self.unify(first[1], second[1]):
            return
        # Some authors add a number to every entry, as R does. Beside a square matrix, it has lost its I.
        shapes = [self.settled(shape) for shape in (first, second)]
        error = self._mismatch(complaint, first, second)
        is_loose = NUMBER in shapes and any(rows != columns for rows, columns in shapes)
        raise ShapeError(*error.args) if is_loose else error

    def chain(self, left: Shape, right: Shape) -> None:
        if not self.unify(left[1], right[0]):
            raise self._mismatch("shape.product", left, right)

    def _mismatch(self, complaint: str, left: Shape, right: Shape) -> MismatchError:
        cause = words(complaint, left=self.spelt(left), right=self.spelt(right))
        return MismatchError(cause, (*self.settled(left), *self.settled(right)))

    def square(self, shape: Shape, complaint: str) -> None:
        if not self.unify(*shape):
            raise ShapeError(words(complaint, shape=self.spelt(shape)))
