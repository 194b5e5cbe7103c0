"""Whether a likelihood rises for ever, as that of logistic regression does if the classes are separable."""

from collections.abc import Sequence

from sympy import Basic, Dummy, Expr, Tuple

from derivations.compute.calculator import Calculator
from derivations.compute.matrices.tails import without_cancellation
from derivations.models.model import Model
from derivations.terms.binding import depends
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Blocks, MatrixNode, Stack
from derivations.terms.products import transposed
from derivations.terms.written import plain

_FAR = 1e100


def rises_for_ever(model: Model, unknowns: Sequence[Expr], calculator: Calculator) -> bool:
    """Whether moving these unknowns in some direction fits an observation ever better, and none worse.

    It can be shown only where they enter through one linear predictor, in which the log density is concave.
    """
    import numpy as np

    from derivations.compute.matrices.recession import has_direction_of_recession

    observation, level = model.observation, Dummy("eta")
    parts = _linear_parts(Tuple(*observation.arguments.values() or [observation.formula]), model.unknowns)
    predictor = plain(parts[0])
    signs = {part: {predictor: 1, -predictor: -1}.get(plain(part)) for part in parts}
    if None in signs.values():
        return False
    density = observation.substituted({part: sign * level for part, sign in signs.items()}).formula
    row = Blocks([transposed(gradient(predictor, unknown)) for unknown in unknowns])
    rows = np.asarray(calculator.array(Stack(row, model.observations)), dtype=float)
    function = calculator.function(without_cancellation(plain(density)), [model.index, level])
    # A concave function that is no lower far along a ray never falls along it.
    low, middle, high = (function.logarithm(np.arange(1.0, len(rows) + 1), np.array(at)) for at in (-_FAR, 0.0, _FAR))
    return has_direction_of_recession(rows, high >= middle, low >= middle)


def _linear_parts(expr: Basic, unknowns: Sequence[Expr]) -> list[Expr]:
    """The largest parts that are linear in the unknowns."""
    if not depends(expr, *unknowns):
        return []
    if isinstance(expr, Expr) and (
        isinstance(expr, MatrixNode) or not any(depends(gradient(plain(expr), u), *unknowns) for u in unknowns)
    ):
        return [expr]
    return [part for arg in expr.args for part in _linear_parts(arg, unknowns)]
