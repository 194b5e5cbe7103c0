"""The maximum of a formula for the data, found numerically."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace
from sympy import Abs, Expr

from derivations.compute.arrays import Array, ArrayFunction
from derivations.compute.calculator import Calculator
from derivations.compute.newton import Ascent, Newton
from derivations.compute.search import Axis, Failure, Peak, data_hints, highest_point, starts
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.domain import Domain
from derivations.terms.nodes import Indicator

_NOISE = 1e-11  # in a coordinate, against the width of the peak
_TIE = 1e-8  # between two heights
_MOST_PRECISE_TERMS = 300  # observations times entries of the Hessian


def optimum(formula: Expr, ranges: Mapping[Expr, Domain], calculator: Calculator) -> Peak:
    unknowns, is_integer = list(ranges), any(domain.integer for domain in ranges.values())
    if len(unknowns) > 1 and is_integer:
        raise OutOfReachError(words("uncomputed.integer_among_others"))
    function, hints = calculator.function(formula, unknowns), data_hints(calculator.context.values)
    axes = [_axis(domain, unknowns, calculator) for domain in ranges.values()]
    if not is_integer and not any(depends(kink, *unknowns) for kink in formula.atoms(Abs, Indicator)):
        peak = _smooth_peak(Newton(formula, unknowns, axes, calculator), function, axes, hints)
    else:
        peak = highest_point(function, axes, hints, function.cost)
    if peak.failure or any(peak.ends):
        return peak
    if is_integer:
        neighbours = np.array([np.floor(peak.point[0]), np.ceil(peak.point[0])])
        return replace(peak, point=(float(neighbours[np.nanargmax(function(neighbours))]),))
    return _with_zeros(peak, function)


def _smooth_peak(newton: Newton, function: ArrayFunction, axes: Sequence[Axis], hints: Array) -> Peak:
    """Newton's method finds a strict maximum or a plateau. Comparing heights finds one at an end, or a blunt one."""

    def place(us: Sequence[Array]) -> list[Array]:
        return [axis.position(u) for axis, u in zip(axes, us, strict=True)]

    trials = starts(lambda *us: function(*place(us)), axes, hints, function.cost)
    origin = [np.zeros(len(axes))] if len(axes) > 1 and all(map(np.any, trials)) else []
    ascents = [newton.ascend(np.array(place(list(us)))) for us in (*origin, *trials)]
    newton.is_precise = function.cost * len(axes) ** 2 <= _MOST_PRECISE_TERMS
    found = _highest([newton.ascend(ascent.point) for ascent in _distinct(ascents)])
    if found and (found.widths or (len(axes) > 1 and all(axis.is_line for axis in axes))):
        return found
    peak = highest_point(function, axes, hints, function.cost)
    return peak if peak.failure or any(peak.ends) else newton.ascend(np.array(peak.point)).peak or peak


def _distinct(ascents: Sequence[Ascent]) -> list[Ascent]:
    """Without those that have converged to the maximum of an earlier one."""
    kept: list[Ascent] = []
    for ascent in ascents:
        maxima = [other.peak for other in kept if other.peak and other.peak.widths]
        if not any(_is_at(maximum, ascent.point) for maximum in maxima):
            kept.append(ascent)
    return kept


def _is_at(maximum: Peak, point: Array) -> bool:
    return bool((np.abs(point - maximum.point) < 0.01 * np.maximum(maximum.widths, np.abs(maximum.ridge))).all())


def _highest(ascents: Sequence[Ascent]) -> Peak | None:
    top = max((ascent.height for ascent in ascents), default=0)
    level = [ascent for ascent in ascents if ascent.height >= top - _TIE - 1e-14 * abs(top)]
    peaks = [ascent.peak for ascent in _distinct(level) if ascent.peak]
    if maxima := [peak for peak in peaks if peak.widths]:
        return replace(maxima[0], failure=Failure.NOT_UNIQUE if maxima[1:] else None)
    return min(peaks, key=lambda peak: peak.failure is not Failure.UNATTAINED, default=None)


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
