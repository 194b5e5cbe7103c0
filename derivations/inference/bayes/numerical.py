"""A posterior of no known family: its kernel is exact, and its integrals are left to quadrature."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from sympy import Basic, Expr, Ge, Le, Mul, Rational, S, Tuple, exp

from derivations.algebra.powers import one_exponential
from derivations.algebra.rational import factored
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.families.kernel import Kernel
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.conjugacy import derive_stages
from derivations.inference.bayes.posterior import Average, Integrand, Posterior, left_out, over_all
from derivations.inference.bayes.propriety import note_on_posterior, suppose_finite
from derivations.inference.bayes.update import Update, joint_kernel, update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Result
from derivations.inference.core.statement import described, stated
from derivations.logic.probability import (
    bayes_rule,
    normalised,
    product_rule,
    sum_rule,
    total_variance,
    variance_about_mean,
)
from derivations.logic.theorem import Theorem
from derivations.models.model import Mixture
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.nodes import Indicator, Term
from derivations.terms.written import Factors, Minus, Over, Power, Terms, plain


class Split(Struct, frozen=True):
    """A product, as the factor that is free of the unknowns and the rest."""

    constant: Expr
    expr: Expr


class NumericalPosterior(Posterior, frozen=True):
    """``joint``, the likelihood ``known`` times the prior, has this ``kernel`` in the ``variables``.

    That integrates to ``mass``. Any other unknown has been integrated out, and ``inner`` is its posterior given these.
    ``density`` is the joint posterior of all the unknowns, up to a constant.
    """

    variables: tuple[Expr, ...]
    known: Term
    joint: Expr
    kernel: Split
    mass: Expr
    inner: ClosedPosterior | None

    @property
    def normalised(self) -> Expr:
        return Factors(Over(1, self.mass), self.kernel.expr)

    @property
    def name(self) -> Term:
        """p(variables | D)"""
        return self.analysis.names.p(*self.variables, given=(self.analysis.names.data,))

    def average(self, board: Board, integrand: Integrand) -> Average:
        name, bounds = integrand.name, integrand.bounds
        conditions: tuple[Basic, ...] = ()
        if self.inner:
            before = Board(board.context, board.focus)
            own = tuple(bound for bound in bounds if bound.lhs not in self.variables)
            given = self.inner.average(board, replace(integrand, bounds=own))
            assert given.integrand is not None
            integrand, conditions = (
                given.integrand,
                tuple(c for c in given.conditions if not depends(c, *self.variables)),
            )
            # A condition on what is still to be integrated over has to hold throughout.
            for condition in (c for c in given.conditions if c not in conditions):
                before.claim(condition.gts, Sign.GREATER, condition.lts, "maximum.everywhere")
        formula = self._weighted(integrand.function, bounds)
        reason = "average.over_the_rest" if self.inner else "average.over_the_posterior"
        rule = integrand.averaged(name, self.name, self.over(self.variables, bounds), board.context)
        board.by(rule, "board.definition" if integrand.function == name.subjects[0] else reason, formula)
        return Average(formula, conditions, integrand)

    def central_variance(self, board: Board, name: Term, mean: Term) -> Average:
        """About the mean, since a difference of two quadratures would lose digits."""
        formula = self._weighted(Power(Terms(*name.subjects, Minus(mean)), 2))
        rule = variance_about_mean(name, self.name, self.over(self.variables), board.context)
        board.by(rule, "board.definition", formula)
        return Average(formula)

    def by_total_variance(self, example: Example, name: Term, mean: Average, square: Average, context: Context) -> None:
        """Has the inner unknown's variance worked out by a law that does not subtract two quadratures."""
        assert mean.integrand is not None and square.integrand is not None
        first, second = mean.integrand.function, square.integrand.function
        spread = Terms(second, Minus(Power(first, 2)), Power(Terms(first, Minus(mean.integrand.name)), 2))
        rule = total_variance(name, self.name, self.over(self.variables), context)
        _restate(example, rule, self._weighted(spread), context)

    def about_guess(self, example: Example, mean: Average, guess: Expr, spread: float, context: Context) -> None:
        """Has E[f] worked out as c + E[f - c], with c near the guess, so that its error is a share of the spread."""
        assert mean.integrand is not None
        integrand, centre = mean.integrand, round(guess / spread) * Rational(str(spread))
        # A double integral may have the digits as it stands, and is far quicker so.
        if len(self.variables) == 1 or spread <= 1e-6 * abs(guess):
            rule = integrand.averaged(integrand.name, self.name, self.over(self.variables), context, about=centre)
            _restate(example, rule, Terms(centre, self._weighted(Terms(integrand.function, -centre))), context)

    def evidence(self, board: Board) -> Expr:
        names, constant = self.analysis.names, self.kernel.constant
        formula = Factors(constant, self.mass) if constant != 1 else self.mass
        board.claim(self.joint, Sign.EQUAL, Factors(constant, self.kernel.expr), "algebra.insert_and_collect")
        rule = sum_rule(names.evidence, self.known, names.p(*self.variables), self.over(self.variables), board.context)
        board.by(rule, "evidence.integrate_both_sides", formula)
        return formula

    def marginal(self, board: Board, unknown: Expr) -> Expr | None:
        return self.normalised if self.variables == (unknown,) else None

    def _weighted(self, function: Expr, bounds: Sequence[Basic] = ()) -> Expr:
        return Factors(Over(1, self.mass), self.over(self.variables, bounds)(Factors(function, self.kernel.expr)))


def derive_numerical(board: Board, analysis: Analysis, likelihood: Likelihood) -> NumericalPosterior:
    names, unknowns = analysis.names, list(analysis.model.unknowns)
    _require_quadrature(analysis, likelihood.ranges)
    densities = {prior.variate: _density(board, analysis, prior) for prior in analysis.model.priors[::-1]}
    product = likelihood.formula * Mul(*map(plain, densities.values()))
    whole = joint_kernel(analysis, product, unknowns, likelihood.statistics, board.context)

    known, formula, inner = names.likelihood, likelihood.formula, None
    if found := _conditional_update(analysis, likelihood, board):
        inner = derive_stages(board, analysis, likelihood, [found])
        known, formula = inner.stages[0].marginal, found.marginal
        unknowns.remove(found.prior.variate)
        del densities[found.prior.variate]
        board.say("posterior.outermost", theta=tuple(unknowns))
        analysis.later(Example.fix_each, found.definitions, board.context, "posterior.label")

    prior, ranges = Mul(*map(plain, densities.values())), {u: likelihood.ranges[u] for u in unknowns}
    kernel = joint_kernel(analysis, formula * prior, unknowns, likelihood.statistics, board.context)
    centred = _centred([formula, *map(plain, densities.values())], unknowns, analysis, likelihood, board.context)
    joint = joint_bayes(board, analysis, known, unknowns)
    board.equals(Factors(formula, *densities.values()), "posterior.insert")
    board.proportional(centred.expr, unknowns, "posterior.collect")
    proportional, own = board.theorem, Kernel.of(prior, unknowns, board.context).terms
    if new := tuple(function for function in kernel.terms if function not in own):
        board.say("numerical.new_terms", terms=new)
    else:
        board.say("numerical.no_family", ranges=tuple(described(*item) for item in ranges.items()))
    board.say("numerical.normalise")
    mass, over = names.symbol("Z"), partial(over_all, ranges, None)
    board.define(mass, over(centred.expr), "board.definition")
    suppose_finite(board, analysis, mass)
    density = Factors(Over(1, mass), centred.expr)
    board.by(normalised(proportional, over, board.context), "posterior.integrates_to_one", density)
    board.context = board.context.within({mass: POSITIVE})

    # Without a new term or a new range, all that is known is that no family was found.
    analysis.state("conjugate", False if new or likelihood.bounds else None)
    analysis.report("posterior", _summary, Factors(inner.density, density) if inner else density, mass, board.context)
    if analysis.model.improper_priors:
        analysis.later(note_on_posterior, words("improper.note_on_mass"))
    return NumericalPosterior(analysis, likelihood, whole.expr, tuple(unknowns), known, joint, centred, mass, inner)


def joint_bayes(board: Board, analysis: Analysis, likelihood: Term, unknowns: Sequence[Expr]) -> Expr:
    """Writes Bayes' rule for these unknowns together, and returns the likelihood times their priors."""
    model, names = analysis.model, analysis.names
    factors, prior = [model.factor(unknown) for unknown in unknowns[::-1]], names.p(*unknowns)
    if len(factors) > 1:
        independent = [fact for i, u in enumerate(unknowns) for fact in left_out(model, model.factor(u), unknowns[:i])]
        board.recall(product_rule(prior, factors, board.context, independent))
    joint = Factors(likelihood, *factors)
    posterior = names.p(*unknowns, given=(names.data,))
    board.by(bayes_rule(posterior, likelihood, prior, board.context), "posterior.bayes", joint)
    return joint


def _restate(example: Example, rule: Theorem, formula: Expr, context: Context) -> None:
    """The example takes the formula for the rule's name, once it is confirmed to be the rule's right side."""
    example.restated[rule.claim.left] = Board(context, ()).recall(rule, formula)


def _centred(
    factors: Sequence[Expr], unknowns: list[Expr], analysis: Analysis, likelihood: Likelihood, context: Context
) -> Split:
    """The kernel of a product, with the square completed in each factor that is a normal curve in an unknown.

    exp(-N (μ - x̄)²/2) keeps its digits wherever the data lie, and exp(N x̄ μ - N μ²/2) does not.
    """
    rest, squares = S.One, S.Zero
    for factor in factors:
        for unknown in unknowns:
            terms = Kernel.of(factor, [unknown], context).terms
            if unknown**2 not in terms or not terms.keys() <= {unknown, unknown**2}:
                continue
            centre = likelihood.statistics.named(factored(-terms.get(unknown, S.Zero) / (2 * terms[unknown**2])))
            if centre != 0 and not depends(centre, *unknowns):
                squares += likelihood.statistics.named(terms[unknown**2]) * (unknown - centre) ** 2
                factor = substitute(factor, {unknown: centre})
        rest *= factor
    kernel = (
        Kernel.of(rest, unknowns, context)
        if squares
        else joint_kernel(analysis, rest, unknowns, likelihood.statistics, context)
    )
    return Split(kernel.constant, one_exponential(kernel.expr * exp(squares)))


def _summary(example: Example, density: Expr, mass: Expr, context: Context) -> Result:
    return {
        "family": None,
        "parameters": {},
        "density": example.general(density, context),
        "normaliser": example.fix(mass, context, "example.numerically"),
    }


def _require_quadrature(analysis: Analysis, ranges: Mapping[Expr, Domain]) -> None:
    domains = ranges.values()
    if analysis.unknown_categories or any(d.points or (d.integer and len(ranges) > 1) for d in domains):
        raise OutOfReachError(words("numerical.kind_of_unknown"))
    if any(depends(Tuple(domain.lower, domain.upper), *ranges) for domain in domains):
        raise OutOfReachError(words("numerical.one_bounds_another"))


def _conditional_update(analysis: Analysis, likelihood: Likelihood, board: Board) -> Update | None:
    """Of several unknowns, one that no other prior mentions and whose posterior is a known family given the rest."""
    priors, label = analysis.model.priors, analysis.model.size.name
    mentioned = {unknown for prior in priors for unknown in analysis.names.prior(prior).given}
    updates = (
        update(
            analysis, likelihood.formula, p, likelihood.ranges[p.variate], likelihood.statistics, board.context, label
        )
        for p in priors[::-1]
        if len(priors) > 1 and isinstance(p, Distribution) and p.variate not in mentioned
    )
    return next(filter(None, updates), None)


def _density(board: Board, analysis: Analysis, prior: Distribution | Mixture) -> Expr:
    """The prior's formula throughout the unknown's domain, of which a mixture's component may cover only a part."""
    if isinstance(prior, Distribution):
        return prior.formula
    theta, domain = prior.variate, analysis.model.context.domain_of(prior.variate)
    terms = []
    for weight, part in zip(prior.weights, prior.components, strict=True):
        ends = ((Ge, part.support.lower, domain.lower), (Le, part.support.upper, domain.upper))
        inside = (relation(theta, plain(end)) for relation, end, widest in ends if plain(end) != plain(widest))
        terms.append(Factors(weight, part.formula, *map(Indicator, inside)))
    density = Terms(*terms)
    if density.has(Indicator):
        board.say("numerical.own_support")
        board.by(stated(analysis.names.prior(prior), density, board.context), "numerical.in_full")
    return density
