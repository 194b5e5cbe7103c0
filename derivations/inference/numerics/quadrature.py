"""Integrals and quantiles of peaked functions.

The trapezoid rule runs on a grid that is dense at the peak and thins out exponentially, in logarithms, so that a
likelihood of any height and width is within reach.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sympy import Abs, Expr, Float, Integral, Product, Sum, exp, oo
from sympy.core.relational import Relational

from derivations.algebra.binding import depends, peel
from derivations.algebra.written import plain
from derivations.errors import OutOfReachError
from derivations.inference.numerics.arrays import Array, ArrayFunction
from derivations.inference.numerics.calculator import Calculator
from derivations.inference.numerics.search import Axis, Surface, summits

_NODES = {1: 16_001, 2: 481}
_BUDGET = 100_000_000  # nodes times observations
_TOLERANCE = 1e-5
_MOST_CUTS = 60  # beyond that, each kink is slight
_MOST_HINTS = 1000  # observations that are looked at
_TERMS = 200_000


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
    grids, log_unit = _grids(expr, calculator)
    size, value = sum(np.abs(grid.masses).sum() for grid in grids), sum(grid.masses.sum() for grid in grids)
    for masses in (grid.masses for grid in grids):
        if any(np.abs(np.take(masses, [0, -1], axis)).sum() > 1e-9 * size for axis in range(masses.ndim)):
            return oo
        coarse = masses[(slice(None, None, 2),) * masses.ndim].sum() * 2**masses.ndim
        if abs(coarse - masses.sum()) > _TOLERANCE * size:
            raise OutOfReachError("the quadrature did not converge")
    return Float(value if abs(value) > 1e-9 * size else 0) * exp(Float(log_unit))


def quantiles(expr: Integral, probabilities: Sequence[float], calculator: Calculator) -> list[float]:
    """The points below which these shares of a single integral lie: read off the grid, then a step of Newton's."""
    (grids, log_unit), ((variable, lower, _),) = _grids(expr, calculator), expr.limits
    whole = exp(Float(log_unit)) * np.concatenate([grid.masses for grid in grids]).sum()
    density = ArrayFunction(expr.function / whole, [variable], calculator)
    points = []
    for probability, point in zip(probabilities, _read_off(grids, probabilities), strict=True):
        reached = float(integral(Integral(expr.function, (variable, lower, Float(point))), calculator) / whole)
        points.append(float(point + (probability - reached) / np.exp(density.logarithm(point))))
    return points


def rough_quantiles(expr: Integral, probabilities: Sequence[float], calculator: Calculator) -> list[float]:
    """The same to two or three digits, at one price for any number of them."""
    return list(map(float, _read_off(_grids(expr, calculator)[0], probabilities)))


def _read_off(grids: Sequence[_Grid], probabilities: Sequence[float]) -> Array:
    positions = np.concatenate([grid.positions[0] for grid in grids])
    masses = np.concatenate([grid.masses for grid in grids])
    return np.asarray(np.interp(probabilities, (np.cumsum(masses) - masses / 2) / masses.sum(), positions))


def series(expr: Sum, calculator: Calculator) -> Expr:
    """The value of an infinite sum whose terms die away quickly."""
    body, index, first, _ = peel(expr)
    function = ArrayFunction(body, [index], calculator)
    start = int(calculator(first))
    logs, signs = function.log_and_sign(np.arange(start, start + min(_TERMS, _BUDGET // function.cost), dtype=float))
    terms = signs * np.exp(logs - logs.max())
    if not np.abs(terms[terms.size // 2 :]).sum() <= 1e-10 * np.abs(terms).sum():
        raise OutOfReachError("the series did not converge")
    return Float(terms.sum()) * exp(Float(logs.max()))


def data_hints(calculator: Calculator) -> Array:
    """A spread of the observed values."""
    lists = (values for values in calculator.scope.values.values() if isinstance(values, tuple))
    samples = ([values[n] for n in range(0, len(values), len(values) // _MOST_HINTS + 1)] for values in lists)
    columns = [np.array(sample, dtype=float).ravel() for sample in samples]
    return np.concatenate([np.zeros(1), *(np.quantile(c, np.linspace(0, 1, 41), method="nearest") for c in columns)])


def _grids(expr: Integral, calculator: Calculator) -> tuple[list[_Grid], float]:
    """A grid for each piece on which the integrand is smooth, and the logarithm of the unit that they share."""
    if len(expr.limits) not in _NODES:
        raise OutOfReachError("quadrature is limited to two unknowns")
    function = ArrayFunction(expr.function, expr.variables, calculator)
    axes = [Axis(float(calculator(lower)), float(calculator(upper))) for _, lower, upper in expr.limits]
    first, *others = axes
    cuts = [] if others else sorted({x for x in _kinks(expr, calculator) if first.lower < x < first.upper})
    ends = [first.lower, *(cuts if len(cuts) <= _MOST_CUTS else ()), first.upper]
    pieces = [Axis(lower, upper) for lower, upper in pairwise(ends)]
    if cuts:
        pieces = [piece for piece in pieces if function.logarithm(piece.position(np.zeros(1))) > -np.inf]
    if not pieces:
        raise OutOfReachError("the integrand is zero wherever it was tried")
    grids = [_grid(function, [piece, *others], data_hints(calculator)) for piece in pieces]
    unit = max(grid.log_unit for grid in grids)
    return [_Grid(grid.positions, grid.masses * np.exp(grid.log_unit - unit), unit) for grid in grids], unit


def _kinks(expr: Integral, calculator: Calculator) -> Iterator[float]:
    """Where an absolute value or an indicator switches, if its argument is linear. Any other cut does no harm."""
    (variable,), body = expr.variables, calculator.in_terms_of(plain(expr.function), frozenset(expr.variables))
    switches = [kink.args[0] for kink in body.atoms(Abs)] + [r.lhs - r.rhs for r in body.atoms(Relational)]
    ranges = {limits[0]: limits for ranged in body.atoms(Sum, Product) for limits in ranged.limits}
    for switch in switches:
        indices = [index for index in ranges if depends(switch, index)]
        places = np.meshgrid(*(np.arange(float(ranges[i][1]), float(ranges[i][2]) + 1) for i in indices))
        at_1, at_2 = (ArrayFunction(switch, [variable, *indices], calculator)(np.array(x), *places) for x in (1.0, 2.0))
        with np.errstate(all="ignore"):
            yield from map(float, np.ravel(1 + at_1 / (at_1 - at_2)).round(12))


def _grid(function: ArrayFunction, axes: Sequence[Axis], hints: Array) -> _Grid:
    def log_size(*us: Array) -> Array:
        slopes = sum(axis.log_slope(u) for axis, u in zip(axes, us, strict=True))
        return function.logarithm(*(axis.position(u) for axis, u in zip(axes, us, strict=True))) + slopes

    peak = summits(log_size, axes, hints, function.cost)[0]
    count = min(_NODES[len(axes)], max(201, int((_BUDGET / function.cost) ** (1 / len(axes))))) | 1
    widths = [_width(log_size, peak, i) for i in range(len(axes))]
    reaches = [np.arcsinh((1e15 if axis.is_line else 300) / min(w, 1.0)) for axis, w in zip(axes, widths, strict=True)]
    ts = [np.linspace(-reach, reach, count) for reach in reaches]
    grid = _sampled(function, axes, peak, widths, ts)
    if len(axes) == 1:
        return grid
    # In a plane the nodes are few, so they are laid out again over just the part that has mass.
    for i, t in enumerate(ts):
        heavy = np.flatnonzero(np.abs(grid.masses).max(axis=1 - i) > 1e-13)
        ts[i] = np.linspace(t[max(heavy[0] - 1, 0)], t[min(heavy[-1] + 1, count - 1)], count)
    return _sampled(function, axes, peak, widths, ts)


def _sampled(
    function: ArrayFunction, axes: Sequence[Axis], peak: Array, widths: Sequence[float], ts: Sequence[Array]
) -> _Grid:
    """The grid with its nodes at peak + width · sinh t, in stretched coordinates."""
    nodes, log_steps = [], []
    for axis, centre, width, t in zip(axes, peak, widths, ts, strict=True):
        nodes.append(centre + width * np.sinh(t))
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
