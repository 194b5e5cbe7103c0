"""The highest point of a function on a box, or the finding that it has none."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto

import numpy as np
from msgspec import Struct
from sympy import Expr

from derivations.compute.arrays import Array
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.context import Value

Surface = Callable[..., Array]

_FAR = 30.0  # a stretched coordinate this large is as good as the end of its axis
_GRID = 1201
_STARTS = 4
_MOST_HINTS = 1000  # observations that are looked at
_BUDGET = 4_000_000  # terms in one sweep of a grid


class Axis(Struct, frozen=True):
    """An interval, stretched onto the whole line by a logarithm at each finite end."""

    lower: float
    upper: float

    @property
    def is_line(self) -> bool:
        return bool(np.isinf(self.lower) and np.isinf(self.upper))

    def position(self, u: Array) -> Array:
        with np.errstate(over="ignore"):
            if self.is_line:
                return u
            if np.isinf(self.lower) or np.isinf(self.upper):
                return self.lower + np.exp(u) if np.isinf(self.upper) else self.upper - np.exp(-u)
            return np.asarray(self.lower + (self.upper - self.lower) / (1 + np.exp(-u)))

    def stretched(self, x: Array) -> Array:
        x = x[(self.lower < x) & (x < self.upper)]
        below = 0.0 if np.isinf(self.lower) else np.log(x - self.lower)
        above = 0.0 if np.isinf(self.upper) else np.log(self.upper - x)
        return x if self.is_line else np.asarray(below - above)

    def log_slope(self, u: Array) -> Array:
        """log dx/du."""
        if np.isinf(self.lower) or np.isinf(self.upper):
            return np.zeros_like(u) if self.is_line else u if np.isinf(self.upper) else -u
        return np.asarray(np.log(self.upper - self.lower) - np.logaddexp(0, u) - np.logaddexp(0, -u))

    def grid(self, size: int, hints: Array) -> Array:
        even = np.linspace(-_FAR, _FAR, size)
        nodes = np.concatenate([np.sinh(even) if self.is_line else even, self.stretched(hints)])
        return np.array(sorted(set(nodes.tolist())))  # np.unique would first load all of numpy.ma


class Failure(Enum):
    UNATTAINED = auto()  # the function keeps rising towards an end that is no point of the box, or without bound
    NOT_UNIQUE = auto()


class Peak(Struct, frozen=True):
    """``ends`` is -1 or 1 for a coordinate at the lower or upper end of its axis, otherwise 0.

    ``widths`` are those of a smooth peak along each axis: one over the root of its curvature. ``ridge`` is a step
    of one width in the direction in which the unknowns can best make up for each other.
    """

    point: tuple[float, ...]
    ends: tuple[int, ...]
    failure: Failure | None = None
    widths: tuple[float, ...] = ()
    ridge: tuple[float, ...] = ()

    @classmethod
    def inside(cls, point: Array, failure: Failure) -> "Peak":
        return cls(tuple(point.tolist()), (0,) * point.size, failure)


def data_hints(data: Mapping[Expr, Value]) -> Array:
    """Positions where a narrow peak is likely: 0, and quantiles of the observed values."""
    lists = (values for values in data.values() if isinstance(values, tuple))
    samples = ([values[n] for n in range(0, len(values), len(values) // _MOST_HINTS + 1)] for values in lists)
    columns = [np.array(sample, dtype=float).ravel() for sample in samples]
    return np.concatenate([np.zeros(1), *(np.quantile(c, np.linspace(0, 1, 41), method="nearest") for c in columns)])


def highest_point(function: Surface, axes: Sequence[Axis], hints: Array, cost: int) -> Peak:
    """By comparing heights alone. ``cost`` is the number of terms in one value."""

    def height(*us: Array) -> Array:
        return function(*(axis.position(u) for axis, u in zip(axes, us, strict=True)))

    surface = _finite(height)
    best, *others = local_maxima(surface, axes, hints, cost)
    top = float(surface(*best))
    slack = 1e-9 * (1 + abs(top)) + _noise(surface, best)
    ends = tuple(_end_reached(surface, best, i, axis, top - slack) for i, axis in enumerate(axes))
    point = tuple(
        float(axis.position(u)) if not end else axis.lower if end < 0 else axis.upper
        for axis, u, end in zip(axes, best, ends, strict=True)
    )
    if any(ends):
        halfway = np.where(ends, np.clip(best, -_FAR / 1.5, _FAR / 1.5), best)
        bounded = np.isfinite(point).all() and top - surface(*halfway) < 1e-3
        ties = [other for other in others if surface(*other) > top - 1e-3 and (other * ends < -_FAR / 2).any()]
        return Peak(point, ends, Failure.NOT_UNIQUE if ties else None if bounded else Failure.UNATTAINED)
    if len(axes) > 1 and np.abs(best).max() > 5 and surface(*(2 * best)) > top - slack:
        return Peak(point, ends, Failure.UNATTAINED)
    level = top - slack
    tied = any(
        surface(*u) > level and (surface(*(u + best) / 2) < level or not np.allclose(u, best, rtol=1e-3, atol=1e-3))
        for u in others
    )
    return Peak(point, ends, Failure.NOT_UNIQUE if tied else None)


def local_maxima(function: Surface, axes: Sequence[Axis], hints: Array, cost: int) -> list[Array]:
    """Local maxima of a function of the stretched coordinates, the highest first."""
    surface = _finite(function)
    found = starts(surface, axes, hints, cost)
    if len(axes) > 1:
        found = [_by_simplex(surface, start) for start in found]
    if not found:
        raise OutOfReachError(words("uncomputed.nowhere_defined"))
    return sorted(found, key=lambda u: _noise(surface, u) - float(surface(*u)))


def starts(function: Surface, axes: Sequence[Axis], hints: Array, cost: int) -> list[Array]:
    """A few high points of a function of the stretched coordinates. On a line, they are its local maxima."""
    surface = _finite(function)
    grids = [axis.grid(int(np.clip(_BUDGET // cost, 61, _GRID)), hints) for axis in axes]
    if len(axes) == 1:
        return _on_a_line(surface, grids[0])
    random = np.random.default_rng(0)
    size = int(np.clip(_BUDGET // cost // 16, 50, 20_000))
    # Half of the trials are of modest size, where parameters usually lie.
    trials = np.array([np.concatenate([[0], random.choice(grid, size), random.normal(0, 2, size)]) for grid in grids])
    heights = surface(*trials)
    return [trials[:, best] for best in np.argsort(-heights)[:_STARTS] if np.isfinite(heights[best])]


def _finite(function: Surface) -> Surface:
    return lambda *us: np.nan_to_num(function(*us), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)


def _noise(surface: Surface, u: Array) -> float:
    """How much of a height may be rounding error. Far out, where large terms cancel, it raises false peaks."""
    heights = surface(*np.outer(u, 1 + 1e-10 * np.arange(-8, 9)))
    return 10 * float(np.abs(np.diff(heights, 2)).max()) if np.isfinite(heights).all() else 0.0


def _on_a_line(surface: Surface, grid: Array) -> list[Array]:
    heights = np.pad(surface(grid), 1, constant_values=-np.inf)
    middle = heights[1:-1]
    peaks = np.flatnonzero((middle > heights[:-2]) & (middle >= heights[2:]))
    found = []
    for peak in peaks[np.argsort(-middle[peaks], kind="stable")][: 2 * _STARTS]:
        nearby, best = grid, peak
        for _ in range(14):
            nearby = np.linspace(nearby[max(best - 1, 0)], nearby[min(best + 1, nearby.size - 1)], 17)
            levels = surface(nearby)
            best = np.argmax(levels)
            if levels.min() >= levels[best] - 1e-15 * abs(levels[best]):
                break  # floats tell these heights apart no further
        found.append(nearby[best : best + 1])
    return found


def _by_simplex(surface: Surface, u: Array) -> Array:
    from scipy.optimize import minimize

    for _ in range(2):
        with np.errstate(all="ignore"):
            u = minimize(lambda u: -surface(*u), u, method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-12}).x
    return u


def _end_reached(surface: Surface, best: Array, i: int, axis: Axis, level: float) -> int:
    """The end of one axis towards which the function does not fall, if there is one."""
    for end in (int(np.sign(best[i])) or 1, -int(np.sign(best[i])) or -1):
        far = best.copy()
        far[i] = end * (np.sinh(_FAR) if axis.is_line else _FAR)
        if end * best[i] >= end * far[i] or surface(*far) >= level:
            return end
    return 0
