"""Vectors and matrices, each of which knows its shape.

A vector is a matrix of one column, and a 1 × 1 result such as xᵀy is a number. To SymPy all these nodes are opaque, so
its own ``+`` adds matrices and its ``*`` scales one, as do ``Terms`` and ``Factors``. Only ``Dot`` multiplies two. The
number 0 is also the zero matrix of any shape.

SymPy's own matrix expressions are not used: their derivatives are silently 0 in many places.
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeAlias

from sympy import Add, Basic, Expr, Indexed, IndexedBase, Mul, Piecewise, S, Sum, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from derivations.errors import OutOfReachError
from derivations.phrases import Phrase, words
from derivations.terms.nodes import At, Density, Partial, Term
from derivations.terms.parts import has
from derivations.terms.written import Bracket, Factors, Minus, Node, Over, Terms, plain

Shape: TypeAlias = tuple[Expr, Expr]  # rows and columns

NUMBER: Shape = (S.One, S.One)


class ShapeError(OutOfReachError):
    """An operation on matrices whose shapes do not allow it."""


class Structure(StrEnum):
    """What is known of a named square matrix."""

    GENERAL = "general"
    SYMMETRIC = "symmetric"
    DEFINITE = "positive definite"  # and symmetric
    DIAGONAL = "diagonal"  # with positive entries, as weights have
    ORTHOGONAL = "orthogonal"

    @property
    def is_symmetric(self) -> bool:
        return self in (Structure.SYMMETRIC, Structure.DEFINITE, Structure.DIAGONAL)

    @property
    def is_definite(self) -> bool:
        return self in (Structure.DEFINITE, Structure.DIAGONAL)


class MatrixNode(Node):
    """Any node of this module. One that is built from shapes that do not fit raises ``ShapeError``."""

    def __new__(cls, *args: Basic | int) -> Expr:
        node = super().__new__(cls, *args)
        shape_of(node)
        return node

    @property
    def shape(self) -> Shape:
        raise NotImplementedError

    def _sympystr(self, printer: Any) -> str:
        """SymPy's printer would take a node for its own class of the same name."""
        return f"{type(self).__name__}({', '.join(map(printer.doprint, self.args))})"


class Matrix(MatrixNode):
    """A named vector or matrix: ``Matrix(vector("x")[n], D, 1)`` is the vector x_n. It is printed in bold.

    Its numbers are those of its name, nested by the name's indices, then by row and then by column. A vector has no
    last level. In one context a name is either a ``Matrix`` or a list of numbers, so x_i is ``Entry(x, i, 1)``.
    """

    def __new__(cls, name: Expr, rows: Expr | int, columns: Expr | int, structure: str | Str = "general") -> Expr:
        return super().__new__(cls, name, rows, columns, Str(Structure(str(structure)).value))

    @property
    def label(self) -> IndexedBase | Indexed:
        return self.args[0]

    @property
    def base(self) -> IndexedBase:
        return self.label.base if self.indices else self.label

    @property
    def indices(self) -> tuple[Expr, ...]:
        return tuple(self.label.indices) if isinstance(self.label, Indexed) else ()

    @property
    def shape(self) -> Shape:
        return self.args[1], self.args[2]

    @property
    def structure(self) -> Structure:
        return Structure(self.args[3].name)

    def named(self, label: IndexedBase | Indexed) -> Expr:
        """Another matrix of this shape and structure."""
        return Matrix(label, *self.args[1:])

    def _sympystr(self, printer: Any) -> str:
        return str(printer.doprint(self.label))


class Identity(MatrixNode):
    """``Identity(size)``"""

    @property
    def shape(self) -> Shape:
        return self.args[0], self.args[0]


class Ones(MatrixNode):
    """``Ones(size)`` is the vector whose entries are all 1."""

    @property
    def shape(self) -> Shape:
        return self.args[0], S.One


class Unit(MatrixNode):
    """``Unit(i, size)`` is the vector e_i, whose i-th entry is 1 and whose others are 0."""

    @property
    def shape(self) -> Shape:
        return self.args[1], S.One


class _OfMatrix(MatrixNode):
    """A function of a matrix that is 0 where the matrix is."""

    def __new__(cls, matrix: Expr, *rest: Basic | int) -> Expr:
        return S.Zero if matrix == 0 else super().__new__(cls, matrix, *rest)

    @property
    def shape(self) -> Shape:
        shape_of(self.args[0])
        return NUMBER


class Transpose(_OfMatrix):
    @property
    def shape(self) -> Shape:
        return shape_of(self.args[0])[::-1]


class Inverse(MatrixNode):
    """It is undefined where its matrix is singular, as a quotient is where its denominator is 0."""

    @property
    def shape(self) -> Shape:
        return _square(self.args[0], "shape.inverse")


class Trace(_OfMatrix):
    @property
    def shape(self) -> Shape:
        _square(self.args[0], "shape.trace")
        return NUMBER


class Determinant(_OfMatrix):
    @property
    def shape(self) -> Shape:
        _square(self.args[0], "shape.determinant")
        return NUMBER


class Norm(_OfMatrix):
    """The root of the sum of the squared entries: Euclid's norm of a vector, and Frobenius's of a matrix."""


class Entry(_OfMatrix):
    """``Entry(A, i, j)`` is A_ij, counted from 1."""


class Diagonal(_OfMatrix):
    """``Diagonal(v)`` is diag(v), the square matrix with this vector on its diagonal."""

    @property
    def shape(self) -> Shape:
        rows, columns = shape_of(self.args[0])
        _require(columns == 1, words("shape.diagonal", shape=spelt_shape((rows, columns))))
        return rows, rows


class Stack(_OfMatrix):
    """``Stack(row, (n, 1, N))`` has a row for each n: the design matrix for x_nᵀ, and the vector y for the number y_n.

    Like ``Sum``, it binds its index.
    """

    def __new__(cls, row: Expr, limits: Sequence[Expr | int]) -> Expr:
        return super().__new__(cls, row, Tuple(*limits))

    @property
    def shape(self) -> Shape:
        (rows, columns), (_, first, last) = shape_of(self.args[0]), self.args[1]
        _require(rows == 1 and first == 1, words("shape.row", shape=spelt_shape((rows, columns))))
        return last, columns


class Blocks(MatrixNode):
    """``Blocks((a, b), (c, d))`` is written out between brackets, row by row. Its entries are numbers or matrices."""

    def __new__(cls, *rows: Iterable[Expr | int]) -> Expr:
        return super().__new__(cls, *(Tuple(*row) for row in rows))

    @property
    def heights(self) -> list[Expr]:
        return [_common(shape_of(block)[0] for block in row if block != 0) for row in self.args]

    @property
    def widths(self) -> list[Expr]:
        _require(len(set(map(len, self.args))) == 1, words("shape.blocks"))
        columns = zip(*self.args, strict=True)
        return [_common(shape_of(block)[1] for block in column if block != 0) for column in columns]

    @property
    def shape(self) -> Shape:
        return Add(*self.heights), Add(*self.widths)


class Dot(MatrixNode):
    """The product of matrices, in this order. Numbers may stand among them, and scale it."""

    def __new__(cls, *factors: Expr) -> Expr:
        return S.Zero if 0 in factors else super().__new__(cls, *factors)

    @property
    def shape(self) -> Shape:
        shapes = [shape for shape in map(shape_of, self.args) if shape != NUMBER] or [NUMBER]
        for left, right in pairwise(shapes):
            _require(left[1] == right[0], words("shape.product", left=spelt_shape(left), right=spelt_shape(right)))
        return shapes[0][0], shapes[-1][1]


class InSpace(Node):
    """``InSpace(A)`` says what shape A has, as in A ∈ ℝ^(M × D). It stands in sentences, and never in a claim."""


class MultivariateGamma(Node):
    """``MultivariateGamma(a, D)`` is Γ_D(a) = π^(D(D-1)/4) Π_j Γ(a + (1 - j)/2), over j = 1..D."""


@lru_cache(maxsize=1 << 15)
def shape_of(expr: Basic) -> Shape:
    """Raises ``ShapeError`` for a sum of different shapes, or for a matrix where only a number can stand."""
    if isinstance(expr, MatrixNode):
        rows, columns = map(plain, expr.shape)
        return rows, columns
    if not has(expr, MatrixNode) or isinstance(expr, Density | Indexed):
        return NUMBER
    if isinstance(expr, Term):
        return _shape_of_moment(expr)
    if isinstance(expr, Partial):
        return _shape_of_derivative(expr)
    if isinstance(expr, Add | Terms | Piecewise):
        return _shape_of_sum([case[0] for case in expr.args] if isinstance(expr, Piecewise) else expr.args)
    if isinstance(expr, Mul | Factors):
        matrices = [shape for shape in map(shape_of, expr.args) if shape != NUMBER]
        _require(len(matrices) < 2, words("shape.commutative"))
        return matrices[0] if matrices else NUMBER
    if isinstance(expr, Sum | Minus | Bracket | At | Over):
        _require(not isinstance(expr, Over) or is_number(expr.args[1]), words("shape.quotient"))
        return shape_of(expr.args[0])
    # A function that a definition gives its meaning, such as ℓ(μ, Σ), takes matrices to a number.
    takes_matrices = isinstance(expr, AppliedUndef)
    parts = (arg for arg in expr.args if isinstance(arg, Expr))
    _require(takes_matrices or all(map(is_number, parts)), words("shape.not_a_number"))
    return NUMBER


def is_number(expr: Basic) -> bool:
    return shape_of(expr) == NUMBER


@lru_cache(maxsize=1 << 10)
def spelt_shape(shape: Shape) -> str:
    return " × ".join(map(str, shape)).replace("#", "")  # the mark of a size that the page does not name


def _shape_of_sum(terms: Sequence[Expr]) -> Shape:
    first, *others = [shape_of(term) for term in terms if term != 0] or [NUMBER]
    for other in others:
        _require(other == first, words("shape.sum", left=spelt_shape(first), right=spelt_shape(other)))
    return first


def _shape_of_moment(moment: Term) -> Shape:
    """E[x] has the shape of x, and Var[x] and Cov[x, y] have that of x yᵀ. A probability is a number."""
    if moment.operator not in ("E", "E_under", "Var", "Cov"):
        return NUMBER
    shapes = [shape_of(subject) for subject in moment.subjects if not isinstance(subject, Tuple)]
    return shapes[0] if moment.operator.startswith("E") else (shapes[0][0], shapes[-1][0])


def _shape_of_derivative(derivative: Partial) -> Shape:
    """∂f/∂X has the shape of X, and ∂y/∂xᵀ has a row for each entry of y. ∂y/∂x is the transpose of that."""
    shape = shape_of(derivative.args[0])
    for by in map(shape_of, derivative.args[1:]):
        if NUMBER in (shape, by):
            shape = by if shape == NUMBER else shape
            continue
        _require(1 in shape and 1 in by, words("shape.derivative", left=spelt_shape(shape), right=spelt_shape(by)))
        shape = (Mul(*shape), Mul(*by)) if by[0] == 1 else (Mul(*by), Mul(*shape))
    return shape


def _square(matrix: Expr, complaint: str) -> Shape:
    rows, columns = shape = shape_of(matrix)
    _require(rows == columns, words(complaint, shape=spelt_shape(shape)))
    return shape


def _common(sizes: Iterable[Expr]) -> Expr:
    size, *others = set(sizes) or {S.One}
    _require(not others, words("shape.blocks"))
    return size


def _require(fits: bool, complaint: Phrase) -> None:
    if not fits:
        raise ShapeError(complaint)
