"""Newton's method for the maximum of a smooth formula, on axes that are centred, scaled and turned to fit its peak.

Slopes and curvatures are taken along those axes, inside any sum over the data. So it makes no difference in what
units a covariate is given, how far from 0 it lies, or how closely it follows another.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from sympy import Dummy, Expr, S

from derivations.compute.arrays import Array, ArrayFunction
from derivations.compute.calculator import Calculator
from derivations.compute.precision import floats
from derivations.compute.search import Axis, Failure, Peak
from derivations.terms.binding import substitute
from derivations.terms.derivative import derivative

_MOST_STEPS = 100
_CLOSE = 3e-5  # a step, in widths of the peak, after which one more gives ten digits
_LONGEST_RIDGE = 1e12  # against its width; floats cannot tell a longer one from an endless one
_PROBE = 0.02  # of a width, within which a peak is close to a parabola
_LEVEL = 1e-3  # a fall in height that counts as none


class Ascent(Struct, frozen=True):
    """Where the iteration has ended. ``peak`` is None if the slopes say nothing about that place."""

    point: Array
    height: float
    peak: Peak | None = None


class Newton:
    """A basis holds one direction in each column, of such a length that the curvature along it is ±1."""

    def __init__(self, formula: Expr, unknowns: Sequence[Expr], axes: Sequence[Axis], calculator: Calculator) -> None:
        self._lower, self._upper = np.array([(axis.lower, axis.upper) for axis in axes]).T
        first, second = ([Dummy(f"{name}{i}") for i in range(len(unknowns))] for name in "pq")
        slope = _along(formula, unknowns, first)
        self._height = calculator.function(formula, unknowns)
        self._slope = calculator.function(slope, [*unknowns, *first])
        self._curvature = calculator.function(_along(slope, unknowns, second), [*unknowns, *first, *second])
        self.is_precise = False

    def ascend(self, point: Array) -> Ascent:
        for _ in range(_MOST_STEPS):
            basis, widths = self._basis(point)
            if not np.isfinite(basis).all():
                break
            if np.abs(basis / widths[:, None]).max() > _LONGEST_RIDGE:
                return self._ascent(point, Peak.inside(point, Failure.NOT_UNIQUE))
            slopes = floats(self._at(self._slope, *point, *basis))
            if np.linalg.norm(slopes) < _CLOSE:
                return self._ascent(point, self._at_rest(point, basis, slopes, widths))
            if (higher := self._uphill(point, basis @ slopes)) is None:
                break
            point = higher
        return self._ascent(point, None)

    def _basis(self, point: Array) -> tuple[Array, Array]:
        """The basis at a point, and the width along each unknown alone. Each pass resolves five more digits."""
        basis, widths = np.eye(point.size), None
        rows, columns = np.triu_indices(point.size)
        for _ in range(4):
            hessian = np.empty_like(basis)
            entries = self._at(self._curvature, *point, *basis[:, rows], *basis[:, columns])
            hessian[rows, columns] = hessian[columns, rows] = floats(entries)
            if not np.isfinite(hessian).all() or (widths is None and not np.diag(hessian).all()):
                return basis * np.nan, point
            scales = np.sqrt(np.abs(np.diag(hessian)))
            scales[scales == 0] = 1
            widths = 1 / scales if widths is None else widths
            curvatures, turns = np.linalg.eigh(hessian / scales / scales[:, None])
            basis = (basis / scales) @ turns / np.sqrt(np.maximum(np.abs(curvatures), 1e-10))
            if np.abs(curvatures).min() > 1e-8:
                break
        assert widths is not None
        return basis, widths

    def _uphill(self, point: Array, step: Array) -> Array | None:
        """The step, halved until it leads no lower."""
        for _ in range(60):
            if self._rises(point, step[:, None])[0] >= -1e-9:
                return point + step
            step = step / 2
        return None

    def _at_rest(self, point: Array, basis: Array, slopes: Array, widths: Array) -> Peak | None:
        """What kind of place it is, where the slopes have died away. They also do so on the way to a plateau."""
        falls = -self._rises(point, _PROBE * np.hstack([basis, -basis])) / (_PROBE**2 / 2)
        if (np.abs(falls - 1) < 0.5).all():
            longest = basis[:, np.abs(basis / widths[:, None]).max(axis=0).argmax()]
            top = point + basis @ slopes
            return Peak(tuple(top.tolist()), (0,) * point.size, None, tuple(widths.tolist()), tuple(longest.tolist()))
        if slopes.any():
            ahead = basis @ slopes / np.linalg.norm(slopes)
            forwards, backwards = self._rises(point, np.stack([ahead, -ahead], axis=1))
            if forwards > -_LEVEL > backwards:
                return Peak.inside(point, Failure.UNATTAINED)
        is_ridge = np.abs(basis / widths[:, None]).max() > 30 and np.isfinite(falls).any()
        return Peak.inside(point, Failure.NOT_UNIQUE) if is_ridge else None

    def _rises(self, point: Array, steps: Array) -> Array:
        """How much higher each step leads: -∞ if that is outside the ranges."""
        ends = point[:, None] + steps
        inside = ((self._lower[:, None] < ends) & (ends < self._upper[:, None])).all(axis=0)
        heights = self._at(self._height, *np.column_stack([point, ends]))
        with np.errstate(invalid="ignore"):
            rises = floats(heights[1:] - heights[0])
        return np.where(inside & np.isfinite(rises), rises, -np.inf)

    def _ascent(self, point: Array, peak: Peak | None) -> Ascent:
        height = float(self._at(self._height, *point))
        return Ascent(point, height if np.isfinite(height) else -np.inf, peak)

    def _at(self, function: ArrayFunction, *coordinates: Array) -> Any:
        return function.precisely(*coordinates) if self.is_precise else function(*coordinates)


def _along(formula: Expr, unknowns: Sequence[Expr], direction: Sequence[Expr]) -> Expr:
    """The derivative in a direction."""
    distance = Dummy("s")
    moved = substitute(formula, {u: u + distance * d for u, d in zip(unknowns, direction, strict=True)})
    return substitute(derivative(moved, distance), {distance: S.Zero})
