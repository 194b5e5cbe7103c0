"""The derived prior, likelihood and posterior, as functions that can be evaluated for any part of the data."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from sympy import Add, Expr, Indexed, Integer, Mul, Product, S, Sum, Symbol

from derivations.compute.arrays import Array, ArrayFunction
from derivations.compute.calculator import Calculator
from derivations.compute.search import Axis
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.problem import Problem
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.models.model import Mixture
from derivations.models.support import narrowed, range_without_prior
from derivations.terms.binding import peel, substitute
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import written_out
from derivations.terms.written import plain


class Curve(Struct, frozen=True):
    """A sum of functions of one unknown, each of which is zero outside its own interval."""

    pieces: tuple[tuple[ArrayFunction, Axis], ...]

    @property
    def ends(self) -> list[float]:
        return sorted({end for _, axis in self.pieces for end in (axis.lower, axis.upper)})

    def logarithm(self, *coordinates: Array) -> Array:
        """A vector has a coordinate for each entry, and all of them lie in the interval."""
        total = np.full(np.shape(coordinates[0]), -np.inf)
        for function, axis in self.pieces:
            logs = function.logarithm(*coordinates)
            inside = np.all([(axis.lower <= x) & (x <= axis.upper) for x in coordinates], axis=0)
            total = np.logaddexp(total, np.where(inside & ~np.isnan(logs), logs, -np.inf))
        return total


class Densities:
    """For a model with one unknown, which may be a vector. ``context`` defines the names in the derived formulas."""

    def __init__(self, problem: Problem, likelihood: Likelihood, posterior: Posterior | None, context: Context) -> None:
        self.model, self._values = problem.model, problem.values
        (self.unknown,) = self.model.unknowns
        self._likelihood, self._posterior = likelihood, posterior
        self._context = likelihood.statistics.attached(context)
        self._range = range_without_prior(self.unknown, self.model)
        self.calculator = Calculator(self._context.fixing(self._values))
        self.size = int(self.calculator(self.model.size)) if problem.has_data else 0

    @property
    def domain(self) -> Domain:
        return self.model.context.domain_of(self.unknown)

    @property
    def axis(self) -> Axis:
        """The widest interval on which the curves are known."""
        return _axis(self._range, self.calculator)

    @property
    def entries(self) -> list[Expr]:
        """The unknown, or each entry of it."""
        categories = self.model.categories
        if not (categories and isinstance(self.unknown, Indexed)):
            return [self.unknown]
        return [self.unknown.base[k] for k in range(1, int(self.calculator(categories.size)) + 1)]

    def prior(self) -> Curve:
        (prior,) = self.model.priors
        mixture = prior if isinstance(prior, Mixture) else Mixture((S.One,), (prior,))
        parts = zip(mixture.weights, mixture.components, strict=True)
        return self._curve([(plain(weight) * plain(part.formula), part.support) for weight, part in parts])

    def likelihood(self) -> Curve:
        domain = self._range
        for bound in self._likelihood.bounds:
            domain = narrowed(domain, bound, self.model)
        return self._curve([(self._likelihood.formula, domain)])

    def posterior(self, size: int | None = None) -> Curve:
        """After the first so many observations, or after all."""
        assert self._posterior is not None
        density = self._posterior.normalised
        return self._curve([(density, self._posterior.ranges()[self.unknown])], size)

    def _curve(self, pieces: Sequence[tuple[Expr, Domain]], size: int | None = None) -> Curve:
        calculator = self.calculator if size in (None, self.size) else self._after(size or 0)
        return Curve(tuple((self._function(body, calculator), _axis(domain, calculator)) for body, domain in pieces))

    def _after(self, size: int) -> Calculator:
        entries = (self.model.observation.variate, *self.model.knowns)
        lists = (e.base for e in entries if isinstance(e, Indexed) and self.model.index in e.indices)
        shortened = {name: self._values[name][:size] for name in lists if name in self._values}
        return Calculator(self._context.fixing({**self._values, **shortened, self.model.size: Integer(size)}))

    def _function(self, body: Expr, calculator: Calculator) -> ArrayFunction:
        if self.entries == [self.unknown]:
            return calculator.function(body, self.entries)
        coordinates = {entry: Symbol(str(entry)) for entry in self.entries}
        spelt = plain(written_out(body)).replace(lambda part: isinstance(part, Sum | Product), self._term_by_term)
        return calculator.function(spelt.xreplace(coordinates), list(coordinates.values()))

    def _term_by_term(self, ranged: Expr) -> Expr:
        body, index, _, _ = peel(ranged)
        if index not in self.unknown.indices:
            return ranged
        terms = [substitute(body, {index: entry.indices[-1]}) for entry in self.entries]
        return Add(*terms) if isinstance(ranged, Sum) else Mul(*terms)


def derive_densities(problem: Problem) -> Densities:
    """The likelihood and any posterior, derived and judged in general, to be evaluated for the problem's numbers."""
    last = "posterior" if problem.model.priors else "likelihood"
    general = SymbolicSolution(problem.model, [last], strict=True)
    if problem.model.improper_priors:
        general.worked(problem)  # refuses an improper posterior
    posterior = general.outcome(last) if problem.model.priors else None
    return Densities(problem, general.outcome("likelihood"), posterior, general.context(last))


def _axis(domain: Domain, calculator: Calculator) -> Axis:
    return Axis(*map(float, calculator.ends(domain)))
