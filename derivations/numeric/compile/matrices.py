"""Compiled operations on matrices."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product

import sympy
from msgspec.structs import replace
from sympy import Basic
from sympy.core.relational import Relational

from derivations.notation import spelt
from derivations.numeric.evaluate.arithmetic import Number, whole
from derivations.numeric.evaluate.array import Size, Value, entries_of, is_matrix, size_of
from derivations.numeric.evaluate.frame import Code, Frame
from derivations.numeric.evaluate.obstacles import Undecided, Undefined
from derivations.numeric.evaluate.operations import hoisted
from derivations.numeric.linear import operations as linear
from derivations.phrases import words
from derivations.terms import matrices, written
from derivations.terms.parts import has

Compile = Callable[[Basic], Code]


def holds_matrices(expr: Basic) -> bool:
    return has(expr, matrices.MatrixNode)


def is_matrix_valued(expr: Basic) -> bool:
    """Raises ``ShapeError`` if its shapes do not fit."""
    is_value = isinstance(expr, sympy.Expr)
    return is_value and holds_matrices(expr) and not matrices.is_number(expr)


def size(expr: Basic, compile_: Compile) -> Code:
    """Its numbers of rows and columns."""
    rows, columns = parts = list(map(compile_, matrices.shape_of(expr)))
    return Code.of(lambda frame: (_length(rows.run(frame)), _length(columns.run(frame))), parts)


def fitted(code: Code, size: Code) -> Code:
    """For a matrix whose code may give the number 0, as an empty sum does."""
    return _applied(linear.fitted, [code, size])


def operation(expr: Basic, compile_: Compile) -> Code:
    """A node of linear algebra, or ordinary arithmetic whose value is a matrix."""
    if isinstance(expr, matrices.Blocks):
        return _blocks(expr, compile_)
    if isinstance(expr, sympy.Add | written.Terms):
        return _applied(linear.total, [compile_(term) for term in expr.args if term != 0])
    if isinstance(expr, Relational):
        return _equality(expr, compile_)
    if function := _FUNCTIONS.get(type(expr)):
        return _applied(function, list(map(compile_, expr.args)))
    raise Undecided(words("undecided.not_supported", what=type(expr).__name__))


def combined(kind: type, frame: Frame, tally: list[tuple[Value, int]]) -> Value:
    """The sum or the stack of values, each of which comes with how often it occurs."""
    if kind is matrices.Stack:
        return linear.stacked(frame, *(row for row, _ in tally)) if tally else 0
    terms = [value if times == 1 else linear.scaled(frame, value, times) for value, times in tally]
    return linear.total(frame, *terms) if terms else 0


def _applied(function: Callable[..., Value], parts: Sequence[Code]) -> Code:
    parts = hoisted(list(parts))
    runs = [part.run for part in parts]
    code = Code.of(lambda frame: function(frame, *[run(frame) for run in runs]), parts)
    # Any matrix is worth remembering.
    return replace(code, size=code.size + 3).memoised()


def _length(value: Number) -> int:
    if (length := whole(value)) < 1:
        raise Undefined(words("undefined.no_rows"))
    return int(length)


def _ones(frame: Frame, length: Number) -> Value:
    return linear.filled(frame, (_length(length), 1), 1)


def _identity(frame: Frame, length: Number) -> Value:
    return linear.diagonal(frame, _ones(frame, length))


def _negated(frame: Frame, matrix: Value) -> Value:
    return linear.scaled(frame, matrix, -1)


def _divided(frame: Frame, matrix: Value, divisor: Number) -> Value:
    return linear.scaled(frame, matrix, frame.math.quotient(1, divisor))


def _entry(frame: Frame, matrix: Value, row: Number, column: Number) -> Number:
    return linear.entry(frame, matrix, whole(row), whole(column))


def _unit(frame: Frame, place: Number, length: Number) -> Value:
    if not 1 <= whole(place) <= _length(length):
        raise Undefined(words("undefined.outside_vector"))
    frame.spend(whole(length))
    return linear.listed(frame, (whole(length), 1), *(int(i + 1 == whole(place)) for i in range(whole(length))))


def _norm(frame: Frame, matrix: Value) -> Number:
    return frame.math.power(linear.squared_norm(frame, matrix), frame.math.number(Fraction(1, 2)))


def _multivariate_gamma(frame: Frame, a: Number, dimension: Number) -> Number:
    math, count = frame.math, _length(dimension)
    frame.spend(10 * count)
    gammas = [math.gamma(math.total([a, math.quotient(-j, 2)])) for j in range(count)]
    return math.product([math.power(math.constant("pi"), math.quotient(count * (count - 1), 4)), *gammas])


_FUNCTIONS: dict[type, Callable[..., Value]] = {
    sympy.Mul: linear.product,
    written.Factors: linear.product,
    written.Minus: _negated,
    written.Over: _divided,
    matrices.Dot: linear.product,
    matrices.Identity: _identity,
    matrices.Ones: _ones,
    matrices.Unit: _unit,
    matrices.Transpose: linear.transposed,
    matrices.Inverse: linear.inverse,
    matrices.Trace: linear.trace,
    matrices.Determinant: linear.determinant,
    matrices.Norm: _norm,
    matrices.Entry: _entry,
    matrices.Diagonal: linear.diagonal,
    matrices.MultivariateGamma: _multivariate_gamma,
}


def _blocks(blocks: matrices.Blocks, compile_: Compile) -> Code:
    parts = [compile_(block) for row in blocks.args for block in row]
    sizes = [list(map(compile_, lengths)) for lengths in (blocks.heights, blocks.widths)]

    def run(frame: Frame) -> Value:
        heights, widths = ([_length(length.run(frame)) for length in lengths] for lengths in sizes)
        slots: list[Size] = list(product(heights, widths))
        values = [linear.fitted(frame, part.run(frame), slot) for part, slot in zip(parts, slots, strict=True)]
        turned = [linear.transposed(frame, value) for value in values]
        rows = (linear.stacked(frame, *turned[at : at + len(widths)]) for at in range(0, len(parts), len(widths)))
        return linear.stacked(frame, *(linear.transposed(frame, row) for row in rows))

    return Code.of(run, [*parts, *sizes[0], *sizes[1]]).memoised()


def _equality(relation: Relational, compile_: Compile) -> Code:
    """Whether matrices are equal or unequal, as 1 or 0. A third of the digits may be lost to rounding."""
    if relation.rel_op not in ("==", "!="):
        raise Undecided(words("undecided.no_order", what=spelt(relation)))

    def holds(frame: Frame, *sides: Value) -> int:
        shape = size_of(next(filter(is_matrix, sides), 0))
        left, right = (entries_of(linear.spelt_out(frame, linear.fitted(frame, side, shape))) for side in sides)
        gap = max(abs(frame.math.total([a, -b])) for a, b in zip(left, right, strict=True))
        scale, digits = max(map(abs, left + right)), frame.math.digits
        are_equal = not gap or bool(digits and gap * frame.math.number(10 ** (2 * digits // 3)) < scale)
        return int(are_equal == (relation.rel_op == "=="))

    return _applied(holds, list(map(compile_, relation.args)))
