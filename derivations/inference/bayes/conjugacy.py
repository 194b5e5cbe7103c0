"""The derivation of a posterior that is a known family: multiply, collect, recognise and normalise."""

from collections.abc import Mapping

from msgspec.structs import replace
from sympy import Expr, Max, Min, Mul, Pow, Sum, Tuple, exp

from derivations.algebra.rational import length
from derivations.algebra.sums import tidy_sums, with_named_sums
from derivations.inference.bayes.closed import ClosedPosterior, Stage, show_marginal
from derivations.inference.bayes.parameters import joint_summary, summary
from derivations.inference.bayes.propriety import note_on_posterior, suppose_proper
from derivations.inference.bayes.quadratic import derive_matrix_stage
from derivations.inference.bayes.square import complete_the_square, is_quadratic, multiply_out
from derivations.inference.bayes.update import Update, update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.statement import described
from derivations.logic.probability import normalised, product_rule
from derivations.logic.rules import by_integration
from derivations.logic.theorem import Theorem, using
from derivations.models.model import Mixture
from derivations.models.naming import wholes
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.matrices import Matrix, MatrixNode
from derivations.terms.symbols import whole
from derivations.terms.written import Factors, plain


def closed_updates(analysis: Analysis, likelihood: Likelihood, board: Board) -> list[Update] | None:
    """An update for each prior from the last to the first, if each gives a known family."""
    updates: list[Update] = []
    formula, context = likelihood.formula, board.context
    for prior in analysis.model.priors[::-1]:
        support, label = likelihood.ranges[prior.variate], analysis.model.size.name
        if isinstance(prior, Mixture):
            return None
        integrated = [earlier.prior.variate for earlier in updates]
        found = update(analysis, formula, prior, support, likelihood.statistics, context, label, integrated)
        if found is None:
            return None
        updates.append(found)
        formula, context = found.marginal, found.context
    return updates


def derive_closed(board: Board, analysis: Analysis, likelihood: Likelihood, updates: list[Update]) -> ClosedPosterior:
    posterior = derive_stages(board, analysis, likelihood, updates)
    conditions = tuple(condition for stage in posterior.stages for condition in stage.proper_if)
    board.result({stage.posterior: _explicit(stage.update) for stage in posterior.stages}, provided=conditions)
    is_conjugate = all(found.is_conjugate for found in updates)
    other = "improper.other_family" if analysis.model.improper_priors else "posterior.other_family"
    board.say("posterior.conjugate" if is_conjugate else other)
    analysis.state("conjugate", is_conjugate)
    if len(updates) == 1:
        analysis.report("posterior", summary, updates[0], board.context)
    else:
        analysis.report("posterior", joint_summary, updates, board.context)
        factors = [stage.posterior for stage in posterior.stages]
        board.context = using(product_rule(analysis.names.posterior, factors, board.context), board.context)
    if conditions:
        analysis.later(note_on_posterior, words("improper.note", conditions=conditions))
    analysis.later(Example.fix_each, posterior.totals, board.context, "example.total")
    return posterior


def derive_stages(board: Board, analysis: Analysis, likelihood: Likelihood, updates: list[Update]) -> ClosedPosterior:
    """Each update's unknown in turn, given those that are left."""
    names, stages = analysis.names, []
    known, formula, left = names.likelihood, likelihood.formula, list(analysis.model.unknowns)
    sums: dict[Expr, Expr] = {}
    totals: dict[Expr, Expr] = {}
    for found in updates:
        left.remove(found.prior.variate)
        theta, outer = whole(found.prior.variate), wholes(*left)
        stage = Stage(found, outer, known, names.p(theta, given=(*outer, names.data)), names.p(names.data, given=outer))
        if len(analysis.model.unknowns) > 1:
            board.say("posterior.given_outer" if outer else "posterior.outermost", theta=theta, outer=outer)
        if isinstance(theta, Matrix):
            derive_matrix_stage(board, analysis, found, formula)
        else:
            proportional = _find_kernel(board, analysis, stage, formula)
            stage = replace(stage, proper_if=suppose_proper(board, analysis, found))
            if found.posterior.categories:
                sums, totals = _name_totals(board, analysis, likelihood, found, found.posterior.categories.range)
            _normalise(board, stage, proportional, sums)
        stages.append(stage)
        if outer:
            board.say("posterior.integrate_out", theta=theta, outer=outer)
            known, formula = stage.marginal, show_marginal(board, analysis, likelihood, stage, sums)
    density = Mul(*(found.posterior.named for found in updates))
    return ClosedPosterior(analysis, likelihood, density, tuple(stages), sums, totals)


def _find_kernel(board: Board, analysis: Analysis, stage: Stage, likelihood: Expr) -> Theorem:
    found = stage.update
    board.by(found.conditional.bayes, "posterior.bayes")
    board.equals(Factors(likelihood, found.prior.formula), "posterior.insert")
    if analysis.is_concise or not is_quadratic(found):
        board.proportional(found.kernel.expr, stage.posterior.subjects, "posterior.collect")
        return _recognise(board, stage, board.theorem)
    multiply_out(board, found, likelihood)
    complete_the_square(board, analysis, found, board.theorem)
    board.say("posterior.recognise_square", family=found.family.title)
    return board.theorem


def _recognise(board: Board, stage: Stage, proportional: Theorem) -> Theorem:
    """Names the family, after completing the square if its kernel has one."""
    found, theta = stage.update, stage.posterior.subjects
    has_square = _has_square(found)
    support = described(found.posterior.variate, found.conditional.distribution.support)
    if has_square:
        board.say("posterior.quadratic", theta=theta)
    else:
        board.say("posterior.recognise", family=found.family.title, support=support)
    if found.definitions:
        board.say("posterior.square_names" if has_square else "posterior.match")
    for name, body in found.definitions.items():
        board.define(name, body, "board.definition")
    board.context = board.context.within(found.context.domains)
    if has_square:
        board.say("posterior.square_constant", theta=theta)
        board.resume(proportional)
        board.proportional(found.family_kernel, theta, "posterior.complete_square")
        board.say("posterior.recognise_square", family=found.family.title)
        return board.theorem
    return proportional


def _has_square(found: Update) -> bool:
    powers = (power for factor in found.family_kernel.atoms(exp) for power in factor.atoms(Pow))
    return any(p.base.is_Add and p.exp == 2 and depends(p.base, found.posterior.variate) for p in powers)


def _normalise(board: Board, stage: Stage, proportional: Theorem, sums: Mapping[Expr, Expr]) -> None:
    found, posterior = stage.update, stage.update.posterior
    board.say("posterior.normalise")
    board.resume(proportional)
    board.equals(found.family_kernel, "posterior.with_names")
    board.by(normalised(board.theorem, posterior.over, board.context), "posterior.integrates_to_one")
    reason = words("posterior.normaliser", family=found.family.title)
    rule = by_integration(posterior.integrates_to_one(board.context))
    board.equals(with_named_sums(plain(posterior.formula), sums), reason, rule)
    board.equals(posterior.named, "posterior.by_name")
    board.keep()


def _name_totals(
    board: Board, analysis: Analysis, likelihood: Likelihood, found: Update, limits: Tuple
) -> tuple[dict[Expr, Expr], dict[Expr, Expr]]:
    """A for Σ α_k and A' for Σ α'_k, and what each is in the model's own symbols."""
    before, after = (Sum(distribution.positional[0], limits) for distribution in (found.prior, found.posterior))
    total = analysis.names.symbol("A", "S", "W")
    updated = analysis.names.marked(total, "prime")
    sums = {before: total, after: updated}
    (argument,) = found.arguments.values()
    in_full = with_named_sums(likelihood.statistics.named(tidy_sums(Sum(argument, limits))), {before: total})
    board.define(total, before, "posterior.prior_total")
    board.define(updated, after, "posterior.posterior_total")
    board.equals(in_full, "lagrange.total")
    index, first, last = limits
    domains = {total: POSITIVE, updated: POSITIVE, index: Domain(first, last, integer=True)}
    board.context = board.context.within(domains)
    return sums, {total: total, updated: in_full}


def _explicit(found: Update) -> Expr:
    """The posterior with its arguments written out, unless they are long or vectors."""
    posterior = found.posterior
    if (
        posterior.categories
        or sum(map(length, found.arguments.values())) > 6
        or Tuple(*found.arguments.values()).has(Sum, Max, Min, MatrixNode)
    ):
        return posterior.named
    return found.family(posterior.variate, found.arguments).named
