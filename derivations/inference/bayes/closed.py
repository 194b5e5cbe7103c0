"""A posterior that is a known family, or with several unknowns a chain of them, and averages over it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sympy import Basic, Expr, Max, Min, Product, exp, fraction

from derivations.algebra.conditions import supposing
from derivations.algebra.powers import neat
from derivations.algebra.rational import length
from derivations.algebra.sums import with_named_sums
from derivations.families.family import Distribution
from derivations.families.integrals import expectation, integrate, moment_by_generating_function
from derivations.families.kernel import Kernel
from derivations.families.recognition import recognise
from derivations.families.supports import over
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.bayes.update import Update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.phrases import words
from derivations.terms.binding import depends, substitute, substitute_entries
from derivations.terms.claim import Sign
from derivations.terms.domain import Domain
from derivations.terms.nodes import Term, term
from derivations.terms.written import Factors, Over, plain

_LONGEST_SPELT_OUT = 9  # operations


@dataclass(frozen=True)
class Stage:
    """The update of one unknown, given the ``outer`` ones whose priors come earlier."""

    update: Update
    outer: tuple[Expr, ...]
    likelihood: Term
    posterior: Term
    marginal: Term


@dataclass(frozen=True)
class ClosedPosterior(Posterior):
    """``stages`` run from the last prior to the first. ``sums`` names a vector's totals, and ``totals`` spells them."""

    stages: tuple[Stage, ...]
    sums: Mapping[Expr, Expr]
    totals: Mapping[Expr, Expr]
    _means: dict[Expr, tuple[Term, Average]] = field(default_factory=dict)

    def average(self, board: Board, name: Term, function: Expr, bounds: Sequence[Basic] = ()) -> Average:
        if function in self._means and not bounds:
            return self._as_the_mean(board, name, function)
        conditions: tuple[Basic, ...] = ()
        ranges = self.ranges(bounds)
        for stage in self.stages:
            distribution = stage.update.posterior
            if stage.outer and not depends(function, distribution.variate):
                continue
            inner = term(name.operator, *name.subjects, given=(*stage.outer, *name.given))
            support = ranges[distribution.variate] if bounds else distribution.support
            body = Factors(function, stage.posterior)
            reason = "average.over_the_posterior" if stage is self.stages[0] else "average.over_the_rest"
            reason = "board.definition" if function == name.subjects[0] else reason
            board.define(inner, over(body, distribution.variate, support, distribution.categories), reason)
            function, more = self._integrate(
                board, inner, function, replace(distribution, support=support), bool(bounds)
            )
            board.remember({inner: function})
            conditions += more
        if len(self.analysis.model.unknowns) == 1 and name.subjects == self.analysis.model.unknowns:
            self._means[name.subjects[0]] = name, Average(function, conditions)
        return Average(function, conditions)

    def ranges(self, bounds: Sequence[Basic] = ()) -> Mapping[Expr, Domain]:
        """With the ends that the posterior has named."""
        named = {stage.update.posterior.variate: stage.update.posterior.support for stage in self.stages}
        return self.cut({**self.likelihood.ranges, **named}, bounds)

    def evidence(self, board: Board) -> Expr:
        return show_marginal(board, self.analysis, self.stages[-1], self.sums)

    def marginal(self, board: Board, unknown: Expr) -> Expr | None:
        inner, *outer = (stage.update.posterior for stage in self.stages)
        if unknown == self.stages[-1].update.posterior.variate:
            return self.stages[-1].update.posterior.named
        mixed = len(outer) == 1 and expectation(plain(inner.formula), outer[0], board.context)
        match = mixed and recognise(Kernel.of(mixed[0], [unknown], board.context), unknown, inner.support)
        if not match:
            return None
        name = self.analysis.names.p(unknown, given=(self.analysis.names.data,))
        body = Factors(*(stage.posterior for stage in self.stages))
        board.define(name, over(body, outer[0].variate, outer[0].support), "average.over_the_rest")
        board.equals(match.distribution.named, words("average.kernel_of", family=self.stages[1].update.family.name))
        return match.distribution.named

    def spelt_out(self, formula: Expr) -> Expr:
        full = self.in_full(formula)
        return full if length(full) <= _LONGEST_SPELT_OUT and not full.has(Max, Min) else formula

    def named(self, formula: Expr) -> Expr:
        return with_named_sums(self.likelihood.statistics.named(formula), self.sums)

    def in_full(self, formula: Expr) -> Expr:
        full = substitute(formula, self.totals)
        for stage in self.stages[::-1]:
            for name, body in stage.update.definitions.items():
                full = substitute(full, {name: body}) if name.is_Symbol else substitute_entries(full, name, body)
        return neat(self.likelihood.statistics.named(full), self.stages[-1].update.context)

    def _as_the_mean(self, board: Board, name: Term, theta: Expr) -> Average:
        """An integral that has been done once is not done again."""
        (stage,), (mean_name, mean) = self.stages, self._means[theta]
        posterior = stage.update.posterior
        integral = over(Factors(theta, stage.posterior), theta, posterior.support, posterior.categories)
        board.context = supposing(board.context, mean.conditions)
        board.define(name, integral, "average.over_the_posterior")
        board.by_definition(mean_name, "average.is_the_mean")
        board.remember({mean_name: mean.formula, name: mean.formula})
        board.equals(mean.formula, "average.as_found")
        return mean

    def _integrate(
        self, board: Board, name: Term, function: Expr, distribution: Distribution, is_cut: bool
    ) -> tuple[Expr, tuple[Basic, ...]]:
        x, support, categories = distribution.variate, distribution.support, distribution.categories
        density = plain(distribution.formula)
        if not (is_cut or depends(function, x)):
            board.equals(function, "average.constant")
            return function, ()
        if found := integrate(function * density, x, support, board.context, categories, [distribution]):
            board.context = supposing(board.context, found.conditions)
            constant, mass, value = (
                with_named_sums(part, self.sums) for part in (found.kernel.constant, found.normaliser, found.value)
            )
            board.equals(_times(constant, over(found.kernel.expr, x, support, categories)), "average.collect")
            board.equals(_times(constant, mass), words("average.kernel_of", family=found.family.name))
            board.equals(value, "average.cancel")
            return value, found.conditions
        if not is_cut and (moment := moment_by_generating_function(function, distribution, board.context)):
            board.say("average.by_generating_function")
            board.start(over(Factors(exp(moment.t * x), distribution.named), x, support))
            board.equals(moment.generating, words("average.kernel_of", family=moment.family.name))
            board.claim(name, Sign.EQUAL, moment.derivative, "average.generating_function")
            board.equals(moment.value, "maximum.differentiate")
            return moment.value, ()
        if not is_cut and (mean := expectation(function, distribution, board.context)):
            board.context = supposing(board.context, mean[1])
            board.equals(mean[0], "average.term_by_term")
            return mean
        board.say("average.numerical")
        return over(function * density, x, support, categories), ()


def show_marginal(board: Board, analysis: Analysis, stage: Stage, sums: Mapping[Expr, Expr]) -> Expr:
    found, posterior = stage.update, stage.update.posterior
    where = (posterior.variate, posterior.support, posterior.categories)
    constant, mass, value = (
        with_named_sums(e, sums) for e in (found.kernel.constant, found.normaliser, found.marginal)
    )
    board.define(
        stage.marginal, over(Factors(stage.likelihood, analysis.names.prior(found.prior)), *where), "evidence.sum_rule"
    )
    board.equals(_times(constant, over(found.kernel.expr, *where)), "average.collect")
    board.equals(_times(constant, mass), words("average.kernel_of", family=found.family.name))
    board.remember({stage.marginal: value})
    if stage.outer:
        board.equals(value, "average.cancel")
    return _times(constant, mass) if posterior.categories else value


def _times(constant: Expr, rest: Expr) -> Expr:
    """Each stays one fraction, so that what cancels can be seen."""
    parts = [
        Over(*fraction(part)) if part.has(Product) and fraction(part)[1] != 1 else part for part in (constant, rest)
    ]
    return parts[1] if constant == 1 else Factors(*parts)
