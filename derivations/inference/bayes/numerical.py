"""A posterior of no known family: its kernel is exact, and its integrals are left to quadrature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sympy import Basic, Expr, Ge, Le, Mul, Rational, S, Tuple, exp

from derivations.algebra.powers import one_exponential
from derivations.algebra.rational import factored
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.families.kernel import Kernel
from derivations.families.supports import over
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.conjugacy import derive_stages
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.bayes.update import Update, joint_kernel, update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Result
from derivations.inference.core.statement import described
from derivations.models.model import Mixture
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.nodes import Indicator, Term
from derivations.terms.written import Factors, Over, Terms, plain


@dataclass(frozen=True)
class Split:
    """A product, as the factor that is free of the unknowns and the rest."""

    constant: Expr
    expr: Expr


@dataclass(frozen=True)
class NumericalPosterior(Posterior):
    """``joint``, likelihood times prior, has this ``kernel`` in the ``variables``, which integrates to ``mass``.

    Any other unknown has been integrated out, and ``inner`` is its posterior given these. ``density`` is the joint
    posterior of all the unknowns, up to a constant.
    """

    variables: tuple[Expr, ...]
    joint: Expr
    kernel: Split
    mass: Expr
    inner: ClosedPosterior | None

    @property
    def normalised(self) -> Expr:
        return Factors(Over(1, self.mass), self.kernel.expr)

    def average(self, board: Board, name: Term, function: Expr, bounds: Sequence[Basic] = ()) -> Average:
        conditions: tuple[Basic, ...] = ()
        if self.inner:
            before = Board(board.context, board.focus)
            given = self.inner.average(board, name, function, [b for b in bounds if b.lhs not in self.variables])
            function, conditions = given.formula, tuple(c for c in given.conditions if not depends(c, *self.variables))
            # A condition on what is still to be integrated over has to hold throughout.
            for condition in (c for c in given.conditions if c not in conditions):
                before.claim(condition.gts, Sign.GREATER, condition.lts, "maximum.everywhere")
        formula = self.weighted(function, bounds)
        reason = "average.over_the_rest" if self.inner else "average.over_the_posterior"
        is_definition = function == name.subjects[0] or name.operator == "Var"
        board.define(name, formula, "board.definition" if is_definition else reason)
        return Average(formula, conditions, function)

    def weighted(self, function: Expr, bounds: Sequence[Basic] = ()) -> Expr:
        ranges = {variable: self.ranges(bounds)[variable] for variable in self.variables}
        return Factors(Over(1, self.mass), _over_all(Factors(function, self.kernel.expr), ranges))

    def mean_about(self, function: Expr, guess: Expr, spread: float) -> Expr:
        """E[f] as c + E[f - c], with c near the guess. Its error is then a share of the spread, and not of the mean."""
        if len(self.variables) > 1 and spread > 1e-6 * abs(guess):
            return self.weighted(function)  # a double integral has the digits as it stands, and is far quicker so
        centre = round(guess / spread) * Rational(str(spread))
        return Terms(centre, self.weighted(Terms(function, -centre)))

    def evidence(self, board: Board) -> Expr:
        formula = Factors(self.kernel.constant, self.mass) if self.kernel.constant != 1 else self.mass
        board.claim(self.joint, Sign.EQUAL, Factors(self.kernel.constant, self.kernel.expr), "average.collect")
        board.define(self.analysis.names.evidence, formula, "evidence.integrate_both_sides")
        return formula

    def marginal(self, board: Board, unknown: Expr) -> Expr | None:
        return self.normalised if self.variables == (unknown,) else None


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
    joint = Factors(known, *(names.prior(p) for p in analysis.model.priors[::-1] if p.variate in unknowns))
    posterior, mass = names.p(*unknowns, given=(names.data,)), names.symbol("Z")
    board.given(posterior, Sign.PROPORTIONAL, joint, "posterior.bayes")
    board.equals(Factors(formula, *densities.values()), "posterior.insert")
    board.proportional(centred.expr, unknowns, "posterior.collect")
    own = Kernel.of(prior, unknowns, board.context).terms
    if strangers := tuple(function for function in kernel.terms if function not in own):
        board.say("numerical.strangers", terms=strangers)
    else:
        board.say("numerical.no_family", ranges=tuple(described(*item) for item in ranges.items()))
    board.say("numerical.normalise")
    board.define(mass, _over_all(centred.expr, ranges), "board.definition")
    density = Factors(Over(1, mass), centred.expr)
    board.define(posterior, density, "posterior.integrates_to_one")
    board.context = board.context.within({mass: POSITIVE})

    # Without a new term or a new range, all that is known is that no family was found.
    analysis.state("conjugate", False if strangers or likelihood.bounds else None)
    analysis.report("posterior", _summary, Factors(inner.density, density) if inner else density, mass, board.context)
    return NumericalPosterior(analysis, likelihood, whole.expr, tuple(unknowns), joint, centred, mass, inner)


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
        raise OutOfReachError(
            "no named family was found for the posterior, and it cannot be integrated over unknowns of this kind"
        )
    if any(depends(Tuple(domain.lower, domain.upper), *ranges) for domain in domains):
        raise OutOfReachError("no named family was found for the posterior, and one unknown bounds another")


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
        board.define(analysis.names.prior(prior), density, "numerical.in_full")
    return density


def _over_all(body: Expr, ranges: Mapping[Expr, Domain]) -> Expr:
    for unknown, domain in reversed(list(ranges.items())):
        body = over(body, unknown, domain)
    return body
