"""The inputs of a regression, where the exam file leaves them to be drawn."""

from collections.abc import Mapping
from random import Random

from sympy import Expr, ImmutableMatrix, Integer

from derivations.compute.calculator import Calculator
from derivations.exams.drawing.chance import pick
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Matrix

_LARGEST = 3  # an entry is a whole number of at most this size


def draw_design(design: Matrix, count: int, values: Mapping[Expr, Value], random: Random) -> tuple[Value, ...]:
    """So many rows, of full rank."""
    rows, columns = design.shape
    width = int(Calculator(Context(values=values))(rows if columns == 1 else columns))
    while True:
        drawn = tuple(
            tuple(Integer(pick(random, 2 * _LARGEST + 1) - _LARGEST) for _ in range(width)) for _ in range(count)
        )
        if ImmutableMatrix(drawn).to_DM().rank() == min(count, width):
            return drawn
