"""The shapes of some names, once they are settled."""

from collections.abc import Iterable, Mapping

from msgspec import Struct, field
from sympy import Basic, Expr, Indexed, Symbol

from derivations.phrases import Phrase
from derivations.reading.shapes import rules
from derivations.reading.shapes.keys import Key
from derivations.reading.shapes.sizes import Sizes
from derivations.reading.shapes.trial import Trial
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.matrices import NUMBER, Matrix, Shape, Structure


class Misfit(ReadingError):
    """A formula that its shapes do not allow. It ``is_certain`` if all of them were declared."""

    def __init__(self, cause: Phrase | str, span: Span, is_certain: bool = False) -> None:
        super().__init__(cause, span)
        self.is_certain = is_certain


class Declared(Struct, frozen=True):
    """A size that the declaration leaves open is a ``Dummy``."""

    shape: Shape
    structure: Structure = Structure.GENERAL


class Shapes(Struct, frozen=True):
    """Any other name is a number, except that I is an identity."""

    names: Mapping[Key, Shape] = field(default_factory=dict)
    structures: Mapping[Key, Structure] = field(default_factory=dict)  # by the plain name
    sizes: Sizes = field(default_factory=Sizes)
    guessed: frozenset[Key] = frozenset()  # the numbers that nothing but their spelling shows to be numbers
    varied: frozenset[str] = frozenset()
    stacked: frozenset[str] = frozenset()

    @classmethod
    def of(cls, exprs: Iterable[Basic]) -> "Shapes":
        """Those of the names in some expressions that have their shapes already."""
        exprs = list(exprs)
        matrices = {key_of(matrix): matrix for expr in exprs for matrix in expr.atoms(Matrix)}
        numbers = {Key(name): NUMBER for name in "IT" if any(expr.has(Symbol(name)) for expr in exprs)}
        shapes = {each: matrix.shape for key, matrix in matrices.items() for each in (key, key.twin)}
        return cls(numbers | shapes, {key: matrix.structure for key, matrix in matrices.items()})

    def size(self, size: Expr) -> Expr:
        return self.sizes.find(size)

    def typed(self, draft: Basic, shape: Shape | None = None) -> Expr:
        """The draft with vectors and matrices in it. Raises ``ShapeError``, also if it has not the given shape."""
        trial = self._trial()
        typed = trial.typed(draft)
        if shape and typed.shape:
            trial.sizes.equate(typed.shape, self.sizes.resolved(shape), "shaping.argument")
        return typed.build()

    def shape_of(self, draft: Basic) -> Shape | None:
        """A size that only the surroundings can tell is a ``Dummy``, and a 0 has no shape."""
        trial = self._trial()
        shape = trial.typed(draft).shape
        return shape and trial.sizes.resolved(shape)

    def _trial(self) -> Trial:
        return Trial(rules.typed, self.names, self.sizes.copy(), self.structures, self.varied, self.stacked)


def key_of(matrix: Matrix) -> Key:
    return Key(matrix.base.name.rstrip("_"), len(matrix.indices) if isinstance(matrix.label, Indexed) else 0)
