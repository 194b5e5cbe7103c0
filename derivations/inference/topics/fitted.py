"""The numbers of a fitted mixture: the model's own densities, at the point where EM or mean field has ended."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from sympy import Dummy, Expr, log

from derivations.compute.arrays import Array
from derivations.compute.plates.algorithms import Assign, ExpectationMaximisation, MeanField
from derivations.compute.plates.blocks import arrays_of, block_of, evaluated, indices_of
from derivations.compute.plates.tree import Arrays
from derivations.errors import InputError
from derivations.families.family import Distribution
from derivations.families.integrals import expectation
from derivations.families.moments import mean_of
from derivations.families.supports import listed_values
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Run
from derivations.models.model import Model, components_of
from derivations.phrases import words
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import name_of, owner
from derivations.terms.written import plain


def mixed_over(problem: Problem) -> Expr:
    """The latent variable of each observation. Raises ``InputError`` unless they all share one density."""
    model, (x, *others) = problem.model, problem.model.observed
    plates = model.variable(x).plates
    own = [latent for latent in model.latent if model.variable(latent).plates == plates]
    if others or len(own) != 1 or own[0] not in model.parents(x):
        raise InputError(words("fit_error.no_mixture"))
    if not (_is_finite(model, own[0]) or model.estimated):
        raise InputError(words("fit_error.continuous", name=name_of(own[0])))
    for known in model.knowns:
        if model.variable(known).plates == plates and len(set(problem.values.get(owner(known), ()))) > 1:
            raise InputError(words("fit_error.inputs", name=name_of(known)))
    lengths = [problem.values.get(size, size) for size in model.variable(x).shape]
    if lengths and not (isinstance(x, Matrix) and lengths in ([1], [2], [1, 1], [2, 1])):
        raise InputError(words("fit_error.dimension", name=name_of(x)))
    return own[0]


class Fitted(Struct, frozen=True, dict=True):
    run: Run
    latent: Expr

    @property
    def observation(self) -> Distribution:
        model = self.run.problem.model
        return components_of(model.distribution(model.observed[0]))[0]

    @property
    def data(self) -> Array:
        """A row for each observation."""
        data = np.asarray(self._arrays[owner(self.observation.variate)], float)
        return data.reshape(len(data), -1)

    @cached_property
    def labels(self) -> Sequence[int]:
        """The values of the latent variable, or none if it is continuous."""
        if not _is_finite(self.run.problem.model, self.latent):
            return ()
        support = self._context.domain_of(self.latent)
        first, last = (int(evaluated(end, (), self._context, self._arrays)) for end in (support.lower, support.upper))
        return [int(value) for value in listed_values(support)] or range(first, last + 1)

    def share(self, label: int, points: Array) -> Array:
        """p(z = label) p(x | z = label) at each point."""
        model, arrays = self.run.problem.model, self._at(points, label)
        joint = model.distribution(self.latent).formula * self.observation.formula
        heights, support = np.exp(self._each(log(plain(joint)), arrays)), self.observation.support
        if not isinstance(self.observation.variate, Matrix):
            lower, upper = (float(e) if e.is_number else self._each(e, arrays) for e in (support.lower, support.upper))
            heights = np.where((lower <= points) & (points <= upper), heights, 0)
        return np.nan_to_num(heights, nan=0, posinf=0)

    def density(self, points: Array) -> Array:
        if self.labels:
            return np.asarray(np.sum([self.share(label, points) for label in self.labels], axis=0))
        # The likelihood of a single observation is its density, with the latent variable integrated out.
        em, height = self.run.algorithm, Dummy("height")
        assert isinstance(em, ExpectationMaximisation)
        block = block_of([Assign(height, em.log_likelihood)], em.context, self._at(points[:1]))
        heights = np.exp([float(block.run(self._at(points[n : n + 1]))[height]) for n in range(len(points))])
        return np.nan_to_num(heights, nan=0, posinf=0)

    def arguments(self, label: int) -> list[Array]:
        """Those of one component, in its family's order."""
        arrays = self._at(self.data[:1], label)
        return [self._each(plain(argument), arrays)[0] for argument in self.observation.positional]

    def _each(self, formula: Expr, arrays: Arrays) -> Array:
        return np.asarray(evaluated(formula, self.latent.indices[:1], self._context, arrays))

    def _at(self, points: Array, label: int | None = None) -> Arrays:
        """The arrays with these points for the data."""
        model, x, count = self.run.problem.model, self.observation.variate, len(points)
        (plate,) = model.variable(x).plates
        inputs = (owner(known) for known in model.knowns if plate in model.variable(known).plates)
        arrays = {**self._arrays, **{name: np.repeat(self._arrays[name][:1], count, axis=0) for name in inputs}}
        arrays |= {plate[2]: count, owner(x): np.reshape(points, (count, *self._arrays[owner(x)].shape[1:]))}
        arrays[owner(x)] = arrays[owner(x)].astype(self._arrays[owner(x)].dtype)
        return arrays if label is None else arrays | {owner(self.latent): np.full(count, label)}

    @property
    def _context(self) -> Context:
        return self.run.problem.model.context

    @cached_property
    def _arrays(self) -> Arrays:
        arrays, algorithm = arrays_of({**self.run.problem.values, **self.run.end}, self._context), self.run.algorithm
        if not isinstance(algorithm, MeanField):
            return arrays
        factors = {unknown: each.distribution for unknown, each in algorithm.factors.items() if unknown != self.latent}
        return arrays | {owner(unknown): _mean(q, algorithm.context, arrays) for unknown, q in factors.items()}


def _is_finite(model: Model, latent: Expr) -> bool:
    support = model.variable(latent).support
    return support.integer and not support.upper.is_infinite and not model.variable(latent).shape


def _mean(factor: Distribution, context: Context, arrays: Arrays) -> Array:
    x, indices = factor.variate, indices_of(factor.variate, context)
    conditions: list[Expr] = []
    if isinstance(x, Matrix) and factor.family:
        mean = factor.family.means(x, *map(plain, factor.positional)).get(x)
    elif by_scores := mean_of(x, factor, context):
        mean = by_scores.value
    else:
        found = expectation(x, factor, context)
        mean, conditions = (found.value, list(found.conditions)) if found else (None, [])
    holds = (evaluated(Indicator(each), indices_of(each, context), context, arrays).all() for each in conditions)
    if mean is None or not all(holds):
        raise InputError(words("fit_error.no_mean", name=name_of(x)))
    return np.asarray(evaluated(mean, indices, context, arrays))
