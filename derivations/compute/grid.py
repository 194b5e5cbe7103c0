"""Nodes for the trapezoid rule, centred on an integrand's peak and scaled to its width."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, log, sign

from derivations.compute.arrays import Array, ArrayFunction
from derivations.compute.precision import FUNCTIONS, MP, floats, precise
from derivations.compute.search import Axis, local_maxima

_TERMS = {1: 6_000_000, 2: 100_000_000}  # nodes times observations
_NODES = {1: 16_001, 2: 481}
_PRECISE_NODES = {1: 601, 2: 101}
_MOST_PRECISE_COST = {1: 100, 2: 10}  # observations in the integrand
_FARTHEST, _FARTHEST_IN_FLOATS = 400_000, 300  # stretched coordinates
_NOISE = 1e-8  # in the logarithm of the integrand, beyond which floats will not do


class Span(Struct, frozen=True, dict=True):
    """An ``Axis`` with exact ends, which keeps the distance from an end however small that is."""

    lower: Expr
    upper: Expr

    @cached_property
    def axis(self) -> Axis:
        return Axis(float(self.lower), float(self.upper))

    def position(self, u: Any) -> tuple[Any, Any]:
        """The point for a stretched coordinate, and its derivative by that, to fifty digits."""
        if self.axis.is_line:
            return u, 1
        lower, upper = self._ends
        # No mass is looked for beyond these, where mpmath would be slow.
        u = MP.sign(u) * min(abs(u), _FARTHEST_IN_FLOATS if MP.isinf(upper if u > 0 else lower) else _FARTHEST)
        if MP.isinf(lower) or MP.isinf(upper):
            is_low, gap = MP.isinf(upper), MP.exp(u if MP.isinf(upper) else -u)
            slope = gap
        else:
            share = 1 / (1 + MP.exp(abs(u)))
            is_low, gap = u < 0, (upper - lower) * share
            slope = gap * (1 - share)
        return MP.fadd(lower, gap, exact=True) if is_low else MP.fsub(upper, gap, exact=True), slope

    @cached_property
    def _ends(self) -> Any:
        return precise(np.array([self.lower, self.upper], dtype=object))


class Grid(Struct, frozen=True, dict=True):
    """The integrand's mass at each node, in units of exp(log_unit). ``place`` finds a point between nodes of a line."""

    masses: Array
    log_unit: Any
    place: Callable[[float], Any]

    @property
    def at_the_edges(self) -> float:
        return max(float(np.abs(np.take(self.masses, [0, -1], axis)).sum()) for axis in range(self.masses.ndim))

    def in_units_of(self, log_unit: Any) -> "Grid":
        return replace(self, masses=self.masses * np.exp(float(self.log_unit - log_unit)), log_unit=log_unit)

    def quantile(self, mass: float) -> Any:
        """The point below which this much mass lies, from a cubic through the running totals."""
        totals = self._running_totals
        node = int(np.clip(np.searchsorted(totals, mass) - 1, 0, totals.size - 2))
        rise, (first, last) = totals[node + 1] - totals[node], self.masses[node : node + 2]
        s = np.linspace(0, 1, 257)
        cubic = totals[node] + s * rise + s * (1 - s) * ((1 - s) * (first - rise) - s * (last - rise))
        return self.place(node + float(np.interp(mass, cubic, s)))

    @cached_property
    def _running_totals(self) -> Array:
        """The trapezoid rule, with Euler and Maclaurin's correction for its open end."""
        return np.asarray(np.cumsum(self.masses) - self.masses / 2 - np.gradient(self.masses) / 12)


class Integrand:
    """A function of the stretched coordinates, with their Jacobian. A column holds one point."""

    def __init__(self, function: ArrayFunction, spans: Sequence[Span]) -> None:
        self._function, self._spans, self._size = function, spans, len(spans)
        self._is_precise = False

    def grid(self, hints: Array) -> Grid:
        axes, cost = [span.axis for span in self._spans], self._function.cost
        centre = local_maxima(lambda *us: self._in_floats(us)[0], axes, hints, cost)[0]
        can_be_precise = cost <= _MOST_PRECISE_COST[self._size]
        if not (can_be_precise and self._is_noisy(centre)):
            count = min(_NODES[self._size], max(201, int((_TERMS[self._size] / cost) ** (1 / self._size)))) | 1
            grid, is_cut_short = self._around(centre, count)
            if not (can_be_precise and is_cut_short):
                return grid
        self._is_precise = True
        return self._around(centre, _PRECISE_NODES[self._size])[0]

    def _is_noisy(self, centre: Array) -> bool:
        """Whether rounding error shows in the integrand, at the peak or right beside it."""
        points = np.outer(centre, 1 + 1e-13 * np.arange(3))
        errors = floats(self._to_fifty_digits(precise(points))[0] - self._in_floats(points)[0])
        return bool(np.abs(errors).max() > _NOISE)

    def _around(self, centre: Array, count: int) -> tuple[Grid, bool]:
        """The grid with its nodes at centre + basis · sinh t, and whether it has mass as far as it reaches."""
        centre, basis = self._fitted(centre)
        far = _FARTHEST if self._is_precise else _FARTHEST_IN_FLOATS
        reaches = [1e15 if span.axis.is_line else far for span in self._spans]
        limits = np.arcsinh(reaches / np.minimum(np.diag(basis), 1))
        ts = [np.linspace(-limit, limit, count) for limit in limits]
        if count < _NODES[1] // 4:
            # The nodes are few, so they are laid out over just the part that has mass.
            ts = [np.linspace(t[0], t[-1], count // (3 if self._is_precise else 1) | 1) for t in ts]
            sizes = np.abs(self._sampled(centre, basis, ts).masses)
            for i, t in enumerate(ts):
                heavy = np.flatnonzero(np.moveaxis(sizes, i, 0).reshape(t.size, -1).max(axis=1) > 1e-15)
                ts[i] = np.linspace(t[max(heavy[0] - 1, 0)], t[min(heavy[-1] + 1, t.size - 1)], count)
        grid = self._sampled(centre, basis, ts)
        return grid, self._size == 1 and self._is_cut_short(grid, centre[0] + basis[0, 0] * np.sinh(ts[0]))

    def _is_cut_short(self, grid: Grid, us: Array) -> bool:
        """Whether mass lies closer to an end than floats can tell, as it does for Beta(0.01, 0.01)."""
        axis = self._spans[0].axis
        positions, sizes = axis.position(us), np.abs(grid.masses)
        ends = [end for end in (axis.lower, axis.upper) if np.isfinite(end)]
        return any(
            sizes[np.abs(positions - end) <= 1e-13 * abs(end) + 1e-100].sum() > 1e-6 * sizes.sum() for end in ends
        )

    def _sampled(self, centre: Array, basis: Array, ts: Sequence[Array]) -> Grid:
        nodes = np.stack(np.meshgrid(*ts, indexing="ij")).reshape(self._size, -1)
        logs, signs = self._logs(centre, basis @ np.sinh(nodes))
        unit = logs.max()
        volumes = np.prod(np.diag(basis) * [t[1] - t[0] for t in ts]) * np.cosh(nodes).prod(axis=0)
        masses = signs * np.exp(floats(logs - unit)) * volumes
        largest = np.abs(masses).max()

        def place(node: float) -> Any:
            step = basis[0, 0] * np.sinh(ts[0][0] + node * (ts[0][-1] - ts[0][0]) / (ts[0].size - 1))
            return self._spans[0].position(MP.mpf(centre[0]) + step)[0]

        return Grid((masses / largest).reshape([t.size for t in ts]), MP.mpf(unit) + MP.log(largest), place)

    def _fitted(self, centre: Array) -> tuple[Array, Array]:
        """The peak, and a triangular basis of steps that each lead one width from it, along any ridge and across.

        Newton's method on differences moves a peak that rounding error or a ridge has misplaced.
        """
        basis = self._scaled(centre, np.eye(self._size))
        stencil = np.array(list(product((0, -0.5, 0.5), repeat=self._size))).T
        pairs = list(zip(*np.triu_indices(self._size), strict=True))
        design = np.column_stack([*stencil, *(stencil[i] * stencil[j] / (1 + (i == j)) for i, j in pairs)])
        for _ in range(12 if self._size > 1 or self._is_precise else 0):
            rises = self._rises(centre, basis @ stencil)
            if not np.isfinite(rises).all():
                break
            slopes, entries = np.split(np.linalg.lstsq(design, rises)[0], [self._size])
            hessian = np.zeros_like(basis)
            hessian[np.triu_indices(self._size)] = -entries
            curvatures, turns = np.linalg.eigh(hessian, UPLO="U")
            if curvatures.max() <= 0:
                break
            axes = basis @ turns / np.sqrt(np.maximum(curvatures, 1e-4 * curvatures.max()))
            step = axes @ (axes.T @ np.linalg.solve(basis.T, slopes))
            gain = self._rises(centre, step[:, None])[0]
            centre = centre + step if gain > 0 else centre
            triangle = np.linalg.qr(axes.T).R.T
            basis = self._scaled(centre, triangle * np.sign(np.diag(triangle)))
            if gain < 0.01 and curvatures.min() > 0.01 * curvatures.max():
                break
        return centre, basis

    def _scaled(self, centre: Array, basis: Array) -> Array:
        """Each step, lengthened to where the integrand has fallen by a factor e on its steeper side."""
        lengths = np.logspace(-16, 12, 57 if self._is_precise else 113)
        columns = []
        for step in basis.T:
            rises = self._rises(centre, np.outer(step, [*lengths, *-lengths])).reshape(2, -1).min(axis=0)
            columns.append(step * lengths[np.argmax(rises < -1)])
        return np.column_stack(columns)

    def _rises(self, centre: Array, steps: Array) -> Array:
        logs = self._logs(centre, np.column_stack([np.zeros(self._size), steps]))[0]
        with np.errstate(invalid="ignore"):
            return floats(logs[1:] - logs[0])

    def _logs(self, centre: Array, steps: Array) -> tuple[Any, Array]:
        """The logarithm and the sign. A node that rounds onto a singular end carries no mass worth having."""
        if self._is_precise:
            logs, signs = self._to_fifty_digits(precise(centre)[:, None] + precise(steps))
        else:
            logs, signs = self._in_floats(centre[:, None] + steps)
        return np.where(np.isfinite(floats(logs)), logs, -np.inf), np.nan_to_num(signs)

    def _in_floats(self, us: Sequence[Array] | Array) -> tuple[Array, Array]:
        pairs = [(span.axis, u) for span, u in zip(self._spans, us, strict=True)]
        logs, signs = self._function.log_and_sign(*(axis.position(u) for axis, u in pairs))
        with np.errstate(invalid="ignore"):
            return logs + sum(axis.log_slope(u) for axis, u in pairs), signs

    def _to_fifty_digits(self, us: Any) -> tuple[Any, Array]:
        mapped = [np.frompyfunc(span.position, 1, 2)(u) for span, u in zip(self._spans, us, strict=True)]
        values = self._function.precisely(*(x for x, _ in mapped)) * np.prod([slope for _, slope in mapped], axis=0)
        return FUNCTIONS[log](np.abs(values)), floats(FUNCTIONS[sign](values))
