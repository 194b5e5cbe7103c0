"""A posterior that is a known family, or with several unknowns a chain of them, and averages over it."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Expr, Max, Min, Mul, Product, Tuple, fraction, gamma

from derivations.algebra.conditions import supposing
from derivations.algebra.powers import neat
from derivations.algebra.rational import length
from derivations.algebra.sums import tidy_sums, with_named_sums
from derivations.families.family import Distribution
from derivations.families.integrals import Moment, by_integrals, expectation, integrate, moment_by_generating_function
from derivations.families.kernel import Kernel
from derivations.families.recognition import recognise
from derivations.inference.bayes.posterior import Average, Integrand, Posterior, left_out, over_all
from derivations.inference.bayes.quadratic import show_evidence
from derivations.inference.bayes.square import Quadratic
from derivations.inference.bayes.update import Update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.reasons import show_simplified
from derivations.logic.probability import Marginalising, expected_value, sum_rule
from derivations.logic.rules import Rule, by_algebra, by_integration, by_rewriting, moment
from derivations.logic.theorem import Theorem, chained
from derivations.phrases import words
from derivations.terms.binding import depends, substitute, substitute_entries
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Indicator, Term, term
from derivations.terms.written import Factors, Over, plain

_LONGEST_SPELT_OUT = 9  # operations


class Stage(Struct, frozen=True):
    """The update of one unknown, given the ``outer`` ones whose priors come earlier."""

    update: Update
    outer: tuple[Expr, ...]
    likelihood: Term
    posterior: Term
    marginal: Term
    proper_if: tuple[Basic, ...] = ()  # under an improper prior


class ClosedPosterior(Posterior, frozen=True):
    """``stages`` run from the last prior to the first. ``sums`` names a vector's totals, and ``totals`` spells them."""

    stages: tuple[Stage, ...]
    sums: Mapping[Expr, Expr]
    totals: Mapping[Expr, Expr]
    _means: dict[Expr, tuple[Theorem, Average]] = field(default_factory=dict)

    def average(self, board: Board, integrand: Integrand) -> Average:
        """Over one unknown after another. What is left to average is the ``integrand`` of the result."""
        name, unknowns = integrand.name, self.analysis.model.unknowns
        if integrand.function in self._means and not integrand.bounds:
            return self._as_the_mean(board, integrand)
        conditions: tuple[Basic, ...] = ()
        for stage in self.stages:
            inner = term(name.operator, *name.subjects, given=(*stage.outer, *name.given))
            mean = self._average_over(board, stage, inner, integrand)
            integrand = Integrand(name, mean.formula, integrand.bounds, inner)
            conditions += mean.conditions
        average = Average(integrand.function, conditions, integrand)
        if len(unknowns) == 1 and name.subjects == unknowns:
            self._means[name.subjects[0]] = board.theorem, average
        return average

    def ranges(self, bounds: Sequence[Basic] = ()) -> Mapping[Expr, Domain]:
        """With the ends that the posterior has named."""
        named = {stage.update.posterior.variate: stage.update.posterior.support for stage in self.stages}
        return self.cut({**self.likelihood.ranges, **named}, bounds)

    def evidence(self, board: Board) -> Expr:
        return show_marginal(board, self.analysis, self.likelihood, self.stages[-1], self.sums)

    def marginal(self, board: Board, unknown: Expr) -> Expr | None:
        inner, *outer = (stage.update.posterior for stage in self.stages)
        if unknown == self.stages[-1].update.posterior.variate:
            return self.stages[-1].update.posterior.named
        mixed = len(outer) == 1 and expectation(plain(inner.formula), outer[0], board.context)
        match = mixed and recognise(Kernel.of(mixed.value, [unknown], board.context), unknown, inner.support)
        if not (mixed and match):
            return None
        name = self.analysis.names.p(unknown, given=(self.analysis.names.data,))
        conditional, weight = (stage.posterior for stage in self.stages)
        board.by(
            sum_rule(name, conditional, weight, self.over([outer[0].variate]), board.context), "average.over_the_rest"
        )
        reason = words("average.kernel_of", family=self.stages[1].update.family.title)
        board.equals(match.distribution.named, reason, by_integrals(mixed.integrals, board.context))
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

    def _as_the_mean(self, board: Board, integrand: Integrand) -> Average:
        """An integral that has been done once is not done again."""
        (stage,), (found, mean) = self.stages, self._means[integrand.function]
        board.context = supposing(board.context, mean.conditions)
        board.recall(expected_value(found.claim.left, stage.posterior, stage.update.posterior.over, board.context))
        self._write_integral(board, stage, integrand.name, integrand)
        board.equals(found.claim.left, "average.is_the_mean", by_integration())
        board.recall(found, mean.formula)
        board.equals(mean.formula, "average.as_found")
        board.keep(mean.formula)
        return mean

    def _average_over(self, board: Board, stage: Stage, name: Term, integrand: Integrand) -> Average:
        theta, function, bounds = stage.update.posterior.variate, integrand.function, integrand.bounds
        if stage.outer and not depends(Tuple(function, *bounds), theta):
            rule = integrand.averaged(name, stage.posterior, self.over([theta]), board.context)
            board.recall(rule, function, by_integrals([stage.update.posterior], board.context))
            return Average(function)
        distribution = self._write_integral(board, stage, name, integrand)
        mean = self._integrate(board, name, function, distribution, bool(bounds))
        board.keep(mean.formula)
        return mean

    def _write_integral(self, board: Board, stage: Stage, name: Term, integrand: Integrand) -> Distribution:
        """Returns the posterior, with its support cut down to the integrand's bounds."""
        theta, function, bounds = stage.update.posterior.variate, integrand.function, integrand.bounds
        distribution = replace(stage.update.posterior, support=self.ranges(bounds)[theta])
        reason = "average.over_the_posterior" if stage is self.stages[0] else "average.over_the_rest"
        board.by(
            integrand.averaged(name, stage.posterior, self.over([theta], bounds), board.context),
            "board.definition" if function == name.subjects[0] else reason,
            written=distribution.over(Factors(function, stage.posterior)),
        )
        return distribution

    def _integrate(self, board: Board, name: Term, function: Expr, posterior: Distribution, is_cut: bool) -> Average:
        """By the first that applies: a constant, a kernel, the generating function, term by term, or quadrature."""
        x, integrand = posterior.variate, function * plain(posterior.formula)
        if not (is_cut or depends(function, x)):
            board.equals(function, "average.constant", by_integrals([posterior], board.context))
            return Average(function)
        if found := integrate(integrand, x, posterior.support, board.context, posterior.categories, [posterior]):
            board.context = supposing(board.context, found.conditions)
            _integrate_kernel(board, found.kernel, found.distribution, found.normaliser, self.sums, posterior.over)
            show_simplified(board, value := with_named_sums(found.value, self.sums))
            return Average(value, found.conditions)
        if not is_cut and (found_moment := moment_by_generating_function(function, posterior, board.context)):
            _differentiate(board, name, found_moment)
            return Average(found_moment.value)
        if not is_cut and (mean := expectation(function, posterior, board.context)):
            board.context = supposing(board.context, mean.conditions)
            board.equals(mean.value, "average.term_by_term", by_integrals(mean.integrals, board.context))
            return Average(mean.value, mean.conditions)
        board.say("average.numerical")
        return Average(posterior.over(integrand))


def show_marginal(
    board: Board, analysis: Analysis, likelihood: Likelihood, stage: Stage, sums: Mapping[Expr, Expr]
) -> Expr:
    """p(D), or the probability of the data given the outer unknowns."""
    found, prior = stage.update, analysis.names.prior(stage.update.prior)
    theta, posterior = found.prior.variate, found.posterior
    independent = left_out(analysis.model, prior, stage.outer)
    if isinstance(theta, Matrix):
        return show_evidence(board, found, (stage.posterior, stage.likelihood, prior), independent)
    whole = partial(over_all, {theta: likelihood.ranges[theta]}, posterior.categories)
    board.by(
        sum_rule(stage.marginal, stage.likelihood, prior, whole, board.context, independent),
        "evidence.sum_rule",
        written=posterior.over(Factors(stage.likelihood, prior)),
    )
    product = _integrate_kernel(board, found.kernel, posterior, found.normaliser, sums, posterior.over)
    value = with_named_sums(found.marginal, sums)
    if stage.outer:
        show_simplified(board, value)
    board.keep(formula := product if posterior.categories else value)
    return formula


def _integrate_kernel(
    board: Board, kernel: Kernel, density: Distribution, mass: Expr, sums: Mapping[Expr, Expr], over: Marginalising
) -> Expr:
    """... = constant · ∫ kernel = constant · mass, where the kernel is that of a density."""
    assert density.family is not None
    constant, mass = with_named_sums(kernel.constant, sums), with_named_sums(mass, sums)
    x, literal, first, last = density.variate, mass, "algebra.insert_and_take_out", "average.with_names"
    if density.categories and kernel.expr.has(Indicator):
        free = Mul(*(factor for factor in Mul.make_args(plain(density.formula)) if not depends(factor, x.base)))
        literal = with_named_sums((1 / free).replace(gamma, lambda z: gamma(tidy_sums(z))), sums)
        first, last = "average.raise_one", "average.one_differs"
    elif set(kernel.terms) == {x, x**2}:
        literal, first = Quadratic.of(kernel.terms, x).area, "average.multiply_out"
    board.equals(_times(constant, over(kernel.expr)), first, by_integration())
    reason = words("average.kernel_of", family=density.family.title)
    integral, rule = board.last, by_integrals([density], board.context)
    board.equals(_times(constant, literal), reason, rule)
    board.equals(_times(constant, mass), last, partial(_both_equal_to, integral, rule))
    return _times(constant, mass)


def _both_equal_to(integral: Expr, rule: Rule, claim: Claim, context: Context) -> Theorem | None:
    """Two forms of an integral's value are equal, even where algebra cannot turn one into the other."""
    links = Claim(claim.left, Sign.EQUAL, integral), Claim(integral, Sign.EQUAL, claim.right)
    return by_algebra(claim, context) or chained([rule(link, context) for link in links], context)


def _differentiate(board: Board, name: Term, found: Moment) -> None:
    """A moment, as a derivative of the generating function."""
    board.say("average.by_generating_function")
    reason = words("average.kernel_of", family=found.tilted.family.title)
    rule = by_integrals([found.tilted.distribution], board.context)
    board.claim(found.integral, Sign.EQUAL, found.generating, reason, rule)
    rule = by_rewriting(moment(board.theorem, found.t, found.order, board.context), by_integration())
    board.claim(name, Sign.EQUAL, found.derivative, "average.generating_function", rule)
    board.equals(found.value, "maximum.differentiate")


def _times(constant: Expr, rest: Expr) -> Expr:
    """Each stays one fraction, so that what cancels can be seen."""
    parts = [
        Over(*fraction(part)) if part.has(Product) and fraction(part)[1] != 1 else part for part in (constant, rest)
    ]
    return parts[1] if constant == 1 else Factors(*parts)
