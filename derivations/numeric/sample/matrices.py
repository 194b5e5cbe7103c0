"""The matrices of a sample space, and the sizes that they are given."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, count

from sympy import Basic, Expr, Indexed, Integer
from sympy.core.function import AppliedUndef

from derivations.notation import spelt
from derivations.numeric.evaluate.frame import Index, Place, key_of
from derivations.numeric.evaluate.obstacles import Undecided
from derivations.phrases import words
from derivations.terms.context import Context
from derivations.terms.matrices import Determinant, Entry, Matrix, MatrixNode, Structure, Unit, shape_of
from derivations.terms.nodes import At, Partial

# The dimensions, point by point. Even a costly claim meets each at 3 or more, and two meet in all their parities.
_DIMENSIONS = (
    (2, 3, 4, 5), (3, 2, 4, 5), (2, 4, 3, 5), (4, 3, 2, 5), (3, 5, 2, 4), (4, 2, 3, 5), (2, 3, 5, 4), (3, 4, 2, 5),
)  # fmt: skip
_SURPLUS = (1, 2, 3, None, 1, 2, 4, 2)  # of observations over dimensions, except where there are too few
_VAGUEST_FIRST = (Structure.GENERAL, Structure.SYMMETRIC, Structure.ORTHOGONAL, Structure.DEFINITE, Structure.DIAGONAL)


class MatrixRoles:
    """``named`` has a matrix for each key, ``members`` the labels such as x_n, and ``lengths`` all rows and columns.

    ``positions`` has what picks a row or a column, each with how many there are.
    """

    def __init__(self, parts: Sequence[Basic], context: Context, keys: Callable[..., frozenset[str]]) -> None:
        nodes = [part for part in dict.fromkeys(parts) if isinstance(part, MatrixNode)]
        self._uses = [node for node in nodes if isinstance(node, Matrix)]
        self._determinants = [node for node in nodes if isinstance(node, Determinant)]
        self._keys, self._fixed = keys, {key_of(name): value for name, value in context.values.items()}
        self.shapes = list(dict.fromkeys(map(shape_of, nodes)))
        self.lengths = list(dict.fromkeys(length for shape in self.shapes for length in shape if length != 1))
        self.members = [matrix.label for matrix in self._uses if matrix.indices]
        self.positions = {position: length for node in nodes for position, length in _positions(node)}
        # A derivative may move the entries of Σ one by one, yet Σ is still drawn as what it is known to be.
        used = set(map(key_of, self._uses))
        declared = [name for name in context.variables if isinstance(name, Matrix) and key_of(name) in used]
        known = sorted(declared + self._uses, key=lambda matrix: _VAGUEST_FIRST.index(matrix.structure))
        self.named = {key_of(matrix): matrix for matrix in known}
        if used:
            self._refuse_entries(parts, used)

    def _refuse_entries(self, parts: Sequence[Basic], used: set[str]) -> None:
        """A plain y_n knows nothing of the structure of a matrix y, nor of what varies it. Only data may be both."""
        variables = [part.args[1:] for part in parts if isinstance(part, Partial | At)]
        variables += [part.args for part in parts if isinstance(part, AppliedUndef)]
        varied = {key_of(matrix) for variable in chain(*variables) for matrix in variable.atoms(Matrix)}
        for part in parts:
            if isinstance(part, Indexed) and key_of(part) in used - (self._fixed.keys() - varied):
                raise Undecided(words("undecided.two_meanings", what=spelt(part.base)))

    def structure(self, key: str) -> Structure:
        return self.named[key].structure if key in self.named else Structure.GENERAL

    def is_positive(self, key: str, index: Index) -> bool:
        """Whether this number, of those that a free matrix is built from, has to be."""
        return self.structure(key).is_definite and len(set(index[-2:])) == 1

    def holding(self, places: Iterable[Place]) -> dict[Place, Expr]:
        """The matrices that are built from these numbers, by their keys and indices."""
        levels = {key: 1 if matrix.shape[1] == 1 else 2 for key, matrix in self.named.items()}
        members = {(key, index[: -levels[key]]) for key, index in places if key in levels}
        return {(key, index): _member(self.named[key], index) for key, index in members}

    def sizes(self, keys: Iterable[str], number: int) -> dict[str, int]:
        """The wishes for these sizes at a point. No two are equal, and the dimensions are mostly the smallest."""
        turn = number % len(_DIMENSIONS)
        sizes = dict(zip(self._dimensions, chain(_DIMENSIONS[turn], count(6)), strict=False))
        taken, surplus = {*sizes.values(), *self._given_dimensions}, _SURPLUS[turn]
        joint = (sum(sizes.get(key, 0) for key in read) for read in self._spent_together)
        least = 2 if surplus is None else max([1, *taken, *joint]) + surplus
        unused = (size for size in count(least, 2 if turn % 3 == 2 else 1) if size not in taken)
        others = sorted({*keys} - sizes.keys() - self._fixed.keys(), reverse=turn % 2 == 1)
        return sizes | dict(zip(others, unused, strict=False))

    def by_size(self, points: int) -> list[int]:
        """The numbers of the first points, from the smallest matrices to the largest."""
        return sorted(range(points), key=lambda number: sum(self.sizes((), number).values()))

    @cached_property
    def _dimensions(self) -> list[str]:
        """The free lengths, except those that seem to count observations: a data matrix has them as rows only."""
        oblong = [shape for shape in self.shapes if shape[0] != shape[1] and 1 not in shape]
        named = [matrix.shape for matrix in self._uses if matrix.shape in oblong] or oblong[-1:]
        tall = self._keys(*(rows for rows, _ in named)) - self._keys(*(columns for _, columns in named))
        return sorted(self._keys(*self.lengths) - tall - self._fixed.keys())

    @cached_property
    def _spent_together(self) -> set[frozenset[str]]:
        """What each determinant of data reads. That of residuals is 0 without rows for both inputs and outputs."""
        counts = self._keys(*self.lengths) - {*self._dimensions}
        data = {key_of(matrix) for matrix in self._uses if matrix.indices or self._keys(matrix.shape[0]) & counts}
        return {keys for keys in map(self._keys, self._determinants) if keys & data}

    @cached_property
    def _given_dimensions(self) -> set[int]:
        values = [*self.lengths, *map(self._fixed.get, self._keys(*self.lengths))]
        return {int(value) for value in values if isinstance(value, Integer) and value < 30}


def _positions(node: MatrixNode) -> list[tuple[Expr, Expr]]:
    if isinstance(node, Entry):
        return list(zip(node.args[1:], shape_of(node.args[0]), strict=True))
    return [node.args] if isinstance(node, Unit) else []


def _member(matrix: Matrix, index: Index) -> Expr:
    return matrix.named(matrix.base[index] if index else matrix.base)
