"""Where an iteration starts: at the user's values, and otherwise at a point that tells the components apart."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from derivations.compute.plates.blocks import arrays_of, evaluated, indices_of, value_of
from derivations.compute.plates.iteration import HEIGHT
from derivations.compute.plates.tree import Arrays
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.inference.core.problem import Problem
from derivations.inference.running.members import concentrated
from derivations.inference.running.sweeps import EmSweep, MeanFieldSweep
from derivations.models.model import Model
from derivations.phrases import words
from derivations.terms.context import Context, Value
from derivations.terms.domain import REAL
from derivations.terms.matrices import Matrix, shape_of
from derivations.terms.symbols import owner

_OWN_SHARE = 0.9  # a share of 0 could give a rate or a probability of 0, which no iteration would leave
_SETTLING = 5  # sweeps in which the others adapt to the labels and to the user's values


def em_start(problem: Problem, sweep: EmSweep, given: Arrays) -> dict[Expr, Value]:
    """The M step after responsibilities by the order of the data. It is rounded, so that it can be stated in full."""
    model, context = problem.model, sweep.context
    chosen = {name: problem.state[name] for name in sweep.successors if name in problem.state}
    if len(chosen) == len(sweep.successors):
        return chosen

    def height(state: Arrays) -> float:
        return float(sweep.e_step.run({**given, **state})[HEIGHT])

    fixed = arrays_of(chosen, context)
    state = {owner(u): inner_point(model, u, context, given, turn) for turn, u in enumerate(sweep.unknowns)} | fixed
    shares = {owner(name): _by_order(model, name, context, given) for name in sweep.shares}
    shares |= {owner(name): _by_order(model, name, context, given, 2)[..., 1] for name in _chances(sweep, model)}
    for unknown in () if shares else sorted(sweep.unknowns, key=lambda u: context.domain_of(u) != REAL):
        if owner(unknown) not in fixed:
            tried = (
                {**state, owner(unknown): each} for each in _in_units(model, unknown, state[owner(unknown)], given)
            )
            state = max(tried, key=lambda each: np.nan_to_num(height(each), nan=-np.inf))
    for _ in range(_SETTLING if set(sweep.m_step.inputs) & set(state) else 1):
        arrays = sweep.m_step.run({**sweep.e_step.run({**given, **state}), **shares})
        state = {name: np.asarray(arrays[successor]) for name, successor in sweep.successors.items()} | fixed
    if not all(np.isfinite(array).all() for array in state.values()):
        raise OutOfReachError(words("running.no_start"))
    simplices = {owner(unknown) for unknown in sweep.unknowns if _is_simplex(model, unknown)}
    return _rounded(state, simplices, height) | chosen


def mean_field_start(problem: Problem, sweep: MeanFieldSweep, given: Arrays) -> dict[Expr, Value]:
    """The factors' arguments that the first sweep reads. A user's value is a factor that lies tightly about it."""
    points, held = first_points(problem, {u: f.distribution for u, f in sweep.factors.items()}, sweep.context, given)
    arrays = dict(given)
    for unknown, factor in sweep.factors.items():
        arrays |= _about(factor.distribution, points[owner(unknown)], sweep.context, given)
    for _ in range(_SETTLING):
        for unknown in (unknown for unknown in sweep.factors if owner(unknown) not in held):
            arrays = sweep.updates[unknown].run(arrays)
    if held & set(problem.state):  # the labels, which come first, would overwrite the user's
        for unknown in (unknown for unknown in sweep.factors if owner(unknown) not in problem.state):
            arrays = sweep.updates[unknown].run(arrays)
    state = {name: np.asarray(arrays[name]) for name in sweep.block.inputs if name not in given and name in arrays}
    if not all(np.isfinite(array).all() for array in state.values()):
        raise OutOfReachError(words("running.no_start"))
    return _rounded(state, set(), lambda each: sweep.block.run({**given, **each})[HEIGHT])


def first_points(
    problem: Problem, distributions: Mapping[Expr, Distribution], context: Context, given: Arrays
) -> tuple[dict[Expr, Any], set[Expr]]:
    """A value for each unknown, and those that mean something: the user's, or else labels by the order of the data."""
    model, fixed = problem.model, arrays_of(problem.state, context)
    points = {owner(u): inner_point(model, u, context, given, turn) for turn, u in enumerate(distributions)}
    labels = {}
    for unknown, distribution in distributions.items():
        support = distribution.support
        if (
            support.integer
            and model.variable(unknown).plates
            and indices_of(unknown, context)
            and _is_label(distribution)
        ):
            count = int(evaluated(support.upper - support.lower + 1, (), context, given))
            labels[owner(unknown)] = _by_order(model, unknown, context, given, count).argmax(axis=-1) + int(
                support.lower
            )
    return points | labels | fixed, set(fixed or labels)


def inner_point(model: Model, unknown: Expr, context: Context, given: Arrays, turn: int) -> Any:
    """A value inside the domain. Its entries differ from each other and from those of the other unknowns."""
    sizes = [context.domain_of(index).upper for index in indices_of(unknown, context)]
    shape = _lengths([*sizes, *(size for size in shape_of(unknown) if size != 1)], context, given)
    if isinstance(unknown, Matrix) and unknown.structure.is_symmetric:
        return np.broadcast_to(np.eye(shape[-1]), shape)
    if _is_simplex(model, unknown):
        return np.full(shape, 1 / shape[-1])
    uneven = 1 + np.sin(turn + np.arange(np.prod(shape)).reshape(shape) ** 2) / 2  # a matrix of these has full rank
    domain = context.domain_of(unknown)
    lower, upper = (float(end) if end.is_number else np.nan for end in (domain.lower, domain.upper))
    if domain.integer:
        return np.full(shape, int(lower) if np.isfinite(lower) else 1)
    if np.isfinite(lower):
        return lower + uneven * ((upper - lower) / 2 if np.isfinite(upper) else 1)
    return upper - uneven if np.isfinite(upper) else uneven


def _in_units(model: Model, unknown: Expr, point: Any, given: Arrays) -> list[Any]:
    """The point, and what it would be if the unknown were a location, a variance or a precision of the data."""
    data, domain = given[owner(model.observed[-1])], model.context.domain_of(unknown)
    if domain.lower == 0 and domain.upper.is_infinite:
        return [point * (data.var() or 1) ** power for power in (0, 1, -1)]
    is_location = domain == REAL and np.shape(point)[np.ndim(point) - data.ndim + 1 :] == data.shape[1:]
    is_square = isinstance(unknown, Matrix) and unknown.structure.is_symmetric
    return [point, data.mean(axis=0) + (point - 1) * data.std(axis=0)] if is_location and not is_square else [point]


def _is_label(distribution: Distribution) -> bool:
    return (
        distribution.support.lower.is_Integer
        and len(distribution.arguments) == 1
        and not distribution.support.upper.is_infinite
    )


def _chances(sweep: EmSweep, model: Model) -> list[Expr]:
    """The E step's probabilities that a latent variable of two values is 1."""
    is_binary = any(model.context.domain_of(z).integer and model.context.domain_of(z).upper == 1 for z in model.latent)
    return [name for name in sweep.expectations if is_binary and indices_of(name, sweep.context)][-1:]


def _is_simplex(model: Model, unknown: Expr) -> bool:
    return bool(model.variable(unknown).shape) and not isinstance(unknown, Matrix)


def _lengths(sizes: list[Expr], context: Context, given: Arrays) -> tuple[int, ...]:
    return tuple(int(evaluated(size, (), context, given)) for size in sizes)


def _by_order(model: Model, name: Expr, context: Context, given: Arrays, count: int | None = None) -> Any:
    """Shares of each observation in equal groups along the direction in which the data spread most."""
    indices = indices_of(name, context)
    shape = _lengths([context.domain_of(index).upper for index in indices], context, given)
    shape, count = (shape, count) if count else (shape[:-1], shape[-1])
    size = int(np.prod(shape))
    ranks = np.argsort(np.argsort(_positions(model, indices[: len(shape)], given, size), kind="stable"))
    own = (ranks * count // size)[:, None] == np.arange(count)
    return (_OWN_SHARE * own + (1 - _OWN_SHARE) / count).reshape(*shape, count)


def _positions(model: Model, indices: tuple[Symbol, ...], given: Arrays, size: int) -> Any:
    alike = [
        x for x in model.observed if tuple(plate[0] for plate in model.variable(x).plates)[: len(indices)] == indices
    ]
    if not (alike and indices):
        return np.arange(size)
    rows = np.hstack([np.reshape(given[owner(x)], (size, -1)) for x in alike]).astype(float)
    rows -= rows.mean(axis=0)
    direction = np.linalg.eigh(rows.T @ rows)[1][:, -1]
    return rows @ direction * np.sign(direction[np.abs(direction).argmax()])


def _about(distribution: Distribution, point: Any, context: Context, given: Arrays) -> dict[Expr, Any]:
    """The arguments of the family's member that lies tightly about a point."""
    arrays = {**given, owner(distribution.variate): point}
    return {
        owner(name): evaluated(formula, indices_of(name, context), context, arrays)
        for name, formula in concentrated(distribution).items()
    }


def _rounded(state: Arrays, simplices: set[Expr], height: Callable[[Arrays], float]) -> dict[Expr, Value]:
    """To as few digits as leave the height nearly as it is."""
    exact = height(state)
    for digits in range(3, 17):
        short = {name: _to_digits(array, digits, name in simplices) for name, array in state.items()}
        if not abs(height(short) - exact) > 0.01 * (1 + abs(exact) / 1000) and np.isfinite(height(short)):
            break
    return {name: value_of(array) for name, array in short.items()}


def _to_digits(array: Any, digits: int, adds_up: bool) -> Any:
    if adds_up:
        short = np.round(array, digits)
        short[..., -1] = np.round(1 - short[..., :-1].sum(axis=-1), digits)
        return short
    return np.array([float(f"{number:.{digits}g}") for number in np.ravel(array)]).reshape(np.shape(array))
