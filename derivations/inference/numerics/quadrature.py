"""Integrals and quantiles of peaked functions.

The trapezoid rule runs on a grid that is dense at the peak and thins out exponentially, in logarithms, so that a
likelihood of any height and width is within reach.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sympy import Expr, Float, Integral, exp, oo

from derivations.errors import OutOfReachError
from derivations.inference.numerics.arrays import Array, ArrayFunction
from derivations.inference.numerics.calculator import Calculator
from derivations.inference.numerics.search import Axis, Surface, summits

_NODES = {1: 16_001, 2: 481}
_BUDGET = 100_000_000  # nodes times observations
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class _Grid:
    """The integrand's mass at each node, in units of exp(log_unit)."""

    positions: list[Array]
    masses: Array
    log_unit: float


def integral(expr: Integral, calculator: Calculator) -> Expr:
    """The value of a single or double integral; ``oo`` if the integrand does not die away."""
    if any(calculator(lower) >= calculator(upper) for _, lower, upper in expr.limits):
        return Float(0)
    grid = _grid(expr, calculator)
    size = np.abs(grid.masses).sum()
    if any(np.abs(np.take(grid.masses, [0, -1], axis)).sum() > 1e-9 * size for axis in range(grid.masses.ndim)):
        return oo
    coarse = grid.masses[(slice(None, None, 2),) * grid.masses.ndim].sum() * 2**grid.masses.ndim
    if abs(coarse - grid.masses.sum()) > _TOLERANCE * size:
        raise OutOfReachError("the quadrature did not converge")
    value = grid.masses.sum()
    return Float(value if abs(value) > 1e-9 * size else 0) * exp(Float(grid.log_unit))


def quantiles(expr: Integral, probabilities: Sequence[float], calculator: Calculator) -> list[float]:
    """The points below which these shares of a single integral lie."""
    grid = _grid(expr, calculator)
    below = (np.cumsum(grid.masses) - grid.masses / 2) / grid.masses.sum()
    return [float(np.interp(probability, below, grid.positions[0])) for probability in probabilities]


def data_hints(calculator: Calculator) -> Array:
    """A spread of the observed values."""
    columns = [np.array(v, dtype=float).ravel() for v in calculator.scope.values.values() if isinstance(v, tuple)]
    return np.concatenate([np.zeros(1), *(np.quantile(c, np.linspace(0, 1, 41), method="nearest") for c in columns)])


def _grid(expr: Integral, calculator: Calculator) -> _Grid:
    if len(expr.limits) not in _NODES:
        raise OutOfReachError("quadrature is limited to two unknowns")
    function = ArrayFunction(expr.function, expr.variables, calculator)
    axes = [Axis(float(calculator(lower)), float(calculator(upper))) for _, lower, upper in expr.limits]

    def log_size(*us: Array) -> Array:
        slopes = sum(axis.log_slope(u) for axis, u in zip(axes, us, strict=True))
        return function.logarithm(*(axis.position(u) for axis, u in zip(axes, us, strict=True))) + slopes

    peak = summits(log_size, axes, data_hints(calculator), function.cost)[0]
    count = min(_NODES[len(axes)], max(201, int((_BUDGET / function.cost) ** (1 / len(axes))))) | 1
    nodes, log_steps = [], []
    for i, axis in enumerate(axes):
        width = _width(log_size, peak, i)
        reach = np.arcsinh((1e15 if axis.is_line else 300) / min(width, 1.0))
        t = np.linspace(-reach, reach, count)
        nodes.append(peak[i] + width * np.sinh(t))
        log_steps.append(np.log(width * np.cosh(t) * (t[1] - t[0])) + axis.log_slope(nodes[-1]))
    positions = [axis.position(u) for axis, u in zip(axes, nodes, strict=True)]
    logs, signs = function.log_and_sign(*np.meshgrid(*positions, indexing="ij"))
    with np.errstate(invalid="ignore"):
        logs = logs + sum(np.meshgrid(*log_steps, indexing="ij"))
    # A node that rounds onto a singular end of its axis carries no mass worth having.
    logs = np.nan_to_num(logs, nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
    return _Grid(positions, np.nan_to_num(signs) * np.exp(logs - logs.max()), float(logs.max()))


def _width(log_size: Surface, peak: Array, i: int) -> float:
    """How far along one axis the integrand stays within a factor e of its peak, on its steeper side."""
    distances = np.logspace(-12, 12, 97)
    lowest = np.full(distances.shape, np.inf)
    for side in (-1, 1):
        us = [u + side * distances if j == i else u for j, u in enumerate(peak)]
        with np.errstate(invalid="ignore"):
            lowest = np.fmin(lowest, log_size(*us))
    return float(distances[np.argmax(lowest < log_size(*peak) - 1)])
