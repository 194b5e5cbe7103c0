"""The maximum of a formula for the data, found numerically."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from sympy import Abs, Expr

from derivations.algebra.binding import depends
from derivations.algebra.derivative import derivative
from derivations.algebra.nodes import Indicator
from derivations.algebra.scope import Domain
from derivations.errors import OutOfReachError
from derivations.inference.numerics.arrays import Array, ArrayFunction
from derivations.inference.numerics.calculator import Calculator
from derivations.inference.numerics.quadrature import data_hints
from derivations.inference.numerics.search import Axis, Failure, Peak, highest_point

_SINGULAR = 1e-8  # determinant of a Hessian that is scaled to a unit diagonal
_NEWTON_STEPS = 3
_NOISE = 1e-11  # in a coordinate, against the width of the peak


def optimum(formula: Expr, ranges: Mapping[Expr, Domain], calculator: Calculator) -> Peak:
    unknowns = list(ranges)
    if len(unknowns) > 1 and any(domain.integer for domain in ranges.values()):
        raise OutOfReachError("a whole-number unknown can only be searched for on its own")
    function = ArrayFunction(formula, unknowns, calculator)
    axes = [_axis(domain, unknowns, calculator) for domain in ranges.values()]
    peak = highest_point(function, axes, data_hints(calculator), function.cost)
    if peak.failure or any(peak.ends):
        return peak
    if any(depends(kink, *unknowns) for kink in formula.atoms(Abs, Indicator)):
        return _with_zeros(peak, function)
    if ranges[unknowns[0]].integer:
        neighbours = np.array([np.floor(peak.point[0]), np.ceil(peak.point[0])])
        return replace(peak, point=(float(neighbours[np.nanargmax(function(neighbours))]),))
    return _with_zeros(_polished(peak, function, formula, unknowns, calculator), function)


def _with_zeros(peak: Peak, function: ArrayFunction) -> Peak:
    """The peak with 0 for each coordinate that is only the rounding error of one."""
    point, widths = np.array(peak.point), np.array(peak.widths or 1.0)
    zeroed, top = np.where(np.abs(point) < _NOISE * widths, 0.0, point), function(*point)
    return replace(peak, point=tuple(map(float, zeroed))) if function(*zeroed) >= top - 1e-14 * abs(top) else peak


def _axis(domain: Domain, unknowns: Sequence[Expr], calculator: Calculator) -> Axis:
    """An end that moves with another unknown is left open; beyond it the formula is undefined."""
    lower = -np.inf if depends(domain.lower, *unknowns) else float(calculator(domain.lower))
    upper = np.inf if depends(domain.upper, *unknowns) else float(calculator(domain.upper))
    return Axis(lower, upper)


def _polished(
    peak: Peak, function: ArrayFunction, formula: Expr, unknowns: Sequence[Expr], calculator: Calculator
) -> Peak:
    """Newton's method supplies the digits that comparing heights cannot, and its Hessian shows up a ridge."""
    slopes = [derivative(formula, unknown) for unknown in unknowns]
    gradient = [ArrayFunction(slope, unknowns, calculator) for slope in slopes]
    hessian = [[ArrayFunction(derivative(slope, u), unknowns, calculator) for u in unknowns] for slope in slopes]
    point: Array = np.array(peak.point)
    for _ in range(_NEWTON_STEPS):
        bend = np.array([[entry(*point) for entry in row] for row in hessian])
        if not np.isfinite(bend).all() or not np.diag(bend).all():
            break
        scale = np.sqrt(np.abs(np.diag(bend)))
        if abs(np.linalg.det(bend / np.outer(scale, scale))) < _SINGULAR:
            return replace(peak, failure=Failure.NOT_UNIQUE)
        peak = replace(peak, widths=tuple(map(float, 1 / scale)))
        step = np.linalg.solve(bend, [entry(*point) for entry in gradient])
        if function(*(point - step)) >= function(*point) - 1e-10 * (1 + abs(function(*point))):
            point = point - step
    return replace(peak, point=tuple(map(float, point)))
