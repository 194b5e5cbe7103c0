"""Repeats a sweep until it changes nothing, and says why if it does not come to that."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Dummy, Expr

from derivations.compute.plates.blocks import Block
from derivations.compute.plates.tree import Arrays

HEIGHT = Dummy("height")  # the log-likelihood or the bound, which a sweep sets

TOLERANCE = 1e-11  # of a change, beside the value
_NOISE, _PATIENCE = 1e-6, 20  # a change below the one that has not fallen for so many sweeps is rounding error
_EMPTY = 1e-6  # observations in a component
_AT_THE_EDGE, _NEAR_THE_EDGE, _CREEPING = 1e-12, 1e-6, 1e-2  # of an entry's greatest distance from there
_FALL = 1e-8
_MOST_ROWS_READ, _LEAST_SWEEPS, _MOST_SWEEPS = 200_000_000, 1000, 10_000


class Fault(Enum):
    EMPTY = auto()
    EDGE = auto()
    SINGULAR = auto()
    NOT_FINITE = auto()
    FALLS = auto()
    ENDLESS = auto()
    CREEPS = auto()  # it is endless, and on its way to an edge


class Trouble(Struct, frozen=True):
    """``place`` has the indices of the entry, counted from 1."""

    fault: Fault
    name: Expr | None = None
    place: tuple[int, ...] = ()


class Range(Struct, frozen=True):
    """The ends that an array may not reach. A matrix that ``is_definite`` may not become singular."""

    lower: float = -np.inf
    upper: float = np.inf
    is_definite: bool = False

    def margins(self, array: Any) -> Any:
        """How far each entry or matrix is from the edge."""
        if not np.isfinite(array).all():
            return np.where(np.isfinite(array).all(axis=(-2, -1) if self.is_definite else ()), np.inf, 0.0)
        if self.is_definite:
            return np.linalg.eigvalsh(array)[..., 0]
        return np.minimum(array - self.lower, self.upper - array)


class Ascent(Struct, frozen=True):
    """``end`` is the last state, which is no estimate if there was trouble."""

    end: Arrays
    heights: tuple[float, ...]
    trouble: Trouble | None


class Iteration(Struct, frozen=True):
    """A sweep reads a state and sets its ``successors``. ``shares`` are responsibilities, of which none may die out."""

    sweep: Block
    successors: Mapping[Expr, Expr]
    ranges: Mapping[Expr, Range] = field(default_factory=dict)
    shares: tuple[Expr, ...] = ()

    def run(self, given: Arrays, start: Arrays) -> Ascent:
        watch, state = _Watch(self, given), dict(start)
        with np.errstate(all="ignore"):
            for _ in range(most_sweeps(given)):
                arrays = self.sweep.run({**given, **state})
                before, state = state, {name: arrays[successor] for name, successor in self.successors.items()}
                if (trouble := watch.trouble(arrays, state)) or watch.has_settled(before, state):
                    return Ascent(state, tuple(watch.heights), trouble or watch.degeneracy(state))
            edge = watch.nearest_edge(_CREEPING, state)
        return Ascent(
            state, tuple(watch.heights), replace(edge, fault=Fault.CREEPS) if edge else Trouble(Fault.ENDLESS)
        )


def most_sweeps(given: Arrays) -> int:
    return min(max(_MOST_ROWS_READ // _rows(given), _LEAST_SWEEPS), _MOST_SWEEPS)


def _rows(given: Arrays) -> int:
    return max((len(array) for array in given.values() if np.ndim(array)), default=1)


class _Watch:
    def __init__(self, iteration: Iteration, given: Arrays) -> None:
        self._iteration, self._given = iteration, given
        self.heights: list[float] = []
        self._changes: list[float] = []
        self._counts: dict[Expr, Any] = {}
        self._widest: dict[Expr, Any] = {}
        self._least_scale = 1e-6 * max((np.abs(array).max() for array in given.values() if np.ndim(array)), default=0)

    def trouble(self, arrays: Arrays, state: Arrays) -> Trouble | None:
        self.heights.append(height := float(arrays[HEIGHT]))
        if np.isfinite(height) and (empty := self._empty(arrays)):
            return empty
        if not all(np.isfinite(array).all() for array in (height, *state.values())):
            return self.nearest_edge(_NEAR_THE_EDGE, arrays) or Trouble(Fault.NOT_FINITE)
        rise, slack = height - self.heights[-2:][0], _FALL * (abs(height) + _rows(self._given))
        # While the likelihood is on the move, a variance may still be on its way to a value far below its first.
        if (edge := self.nearest_edge(_AT_THE_EDGE if rise <= slack else 0.0, state)) or rise >= -slack:
            return edge
        return self.degeneracy(state) or (Trouble(Fault.FALLS) if -rise > 100 * self._rounding_error(state) else None)

    def has_settled(self, before: Arrays, state: Arrays) -> bool:
        changes = [np.max(np.abs(state[name] - old) / self._scale(name, old)) for name, old in before.items()]
        self._changes.append(change := max(changes, default=np.inf) if len(before) == len(state) else np.inf)
        if len(self._changes) <= _PATIENCE or change > _NOISE:
            return change <= TOLERANCE
        is_noise = min(self._changes[-_PATIENCE:]) >= self._changes[-_PATIENCE - 1]
        return change <= TOLERANCE or (is_noise and self.heights[-1] <= min(self.heights[-_PATIENCE:-1]) + _NOISE**2)

    def degeneracy(self, state: Arrays) -> Trouble | None:
        """A spike on one observation is held up by rounding alone, so that the last digits move the likelihood."""
        for name, limits in self._iteration.ranges.items():
            if limits.is_definite and np.any(flat := _flatness(state[name]) < _AT_THE_EDGE):
                return Trouble(Fault.SINGULAR, name, _place(flat))
        edge = self.nearest_edge(_NEAR_THE_EDGE, state)
        return edge if edge and not self._rounding_error(state) < 1e-3 else None

    def _rounding_error(self, state: Arrays) -> float:
        """How far the height moves with the last digits of the state."""
        nudged = ({name: array * (1 - step * 1e-14) for name, array in state.items()} for step in range(4))
        return float(np.ptp([self._iteration.sweep.run({**self._given, **each})[HEIGHT] for each in nudged]))

    def _scale(self, name: Expr, array: Any) -> Any:
        limits = self._iteration.ranges.get(name, Range())
        if limits.is_definite:
            sizes = np.sqrt(np.diagonal(array, axis1=-2, axis2=-1))
            return sizes[..., :, None] * sizes[..., None, :]
        margins = np.maximum(limits.margins(array), 1e-300)
        return np.where(np.isfinite(margins), margins, max(np.abs(array).max(), self._least_scale, 1e-300))

    def _empty(self, arrays: Arrays) -> Trouble | None:
        for name in self._iteration.shares:
            counts = arrays[name].sum(axis=tuple(range(arrays[name].ndim - 1)))
            dying = (counts < _EMPTY) & (counts <= self._counts.get(name, 0))
            self._counts[name] = counts
            if dying.any():
                return Trouble(Fault.EMPTY, name, _place(dying))
        return None

    def nearest_edge(self, share: float, state: Arrays) -> Trouble | None:
        """The entry that has come closest to its edge, if it has no more than this share of its distance left."""
        found = []
        for name, limits in self._iteration.ranges.items():
            margins = limits.margins(state[name])
            self._widest[name] = np.maximum(self._widest.get(name, 0), margins)
            left = np.where(margins > 0, np.nan_to_num(margins / self._widest[name], nan=np.inf), 0)
            fault = Fault.SINGULAR if limits.is_definite else Fault.EDGE
            found.append((left.min(), Trouble(fault, name, _place(left == left.min()))))
        least, trouble = min(found, key=lambda pair: pair[0], default=(np.inf, None))
        return trouble if least <= share else None


def _flatness(matrices: Any) -> Any:
    """The least eigenvalue of the correlations, which does not depend on the units."""
    sizes = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1))
    return np.linalg.eigvalsh(matrices / sizes[..., :, None] / sizes[..., None, :])[..., 0]


def _place(marked: Any) -> tuple[int, ...]:
    return tuple(int(place) + 1 for place in np.unravel_index(np.argmax(marked), np.shape(marked)))
