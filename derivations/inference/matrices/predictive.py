"""The posterior predictive: the evidence for one more observation, with the posterior as the prior."""

from collections.abc import Sequence

from sympy import Expr

from derivations.algebra.matrices import in_matrix_factors, tidied, with_determinant_lemma
from derivations.algebra.rational import factored, shortest
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.families.kernel import Kernel
from derivations.families.recognition import recognise
from derivations.inference.bayes.closed import ClosedPosterior, Stage
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.bayes.quadratic import define_arguments, divide_out
from derivations.inference.bayes.update import Update, update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.summaries.predictive import at_new_observation, new_draw, new_observation
from derivations.logic.deciding import holds
from derivations.logic.probability import Independences, bayes_rule, same_density
from derivations.phrases import words
from derivations.terms.assumption import Assumption
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Claim
from derivations.terms.gradient import gradient
from derivations.terms.matrices import is_number, shape_of
from derivations.terms.nodes import Term, term
from derivations.terms.products import dot, transposed
from derivations.terms.written import Factors, Over, plain


def predictive(board: Board, analysis: Analysis, posterior: Posterior) -> Distribution:
    if not isinstance(posterior, ClosedPosterior):
        raise OutOfReachError(words("unnormalised.no_integral"))
    new, renewed = new_observation(board, analysis)
    board.say("matrix_predictive.question", x=new.variate)
    independent: Independences
    name, independent = new_draw(board, analysis, new.variate, new.named)
    current = new
    integrated: list[Expr] = []
    for stage in posterior.stages:
        theta, statistics = stage.update.posterior.variate, posterior.likelihood.statistics
        prior = stage.update.posterior
        found = update(
            analysis, plain(current.formula), prior, prior.support, statistics, board.context, "", integrated
        )
        if found is None:
            raise OutOfReachError(words("unnormalised.no_integral"))
        if len(posterior.stages) > 1:
            board.say("posterior.given_outer" if stage.outer else "posterior.outermost", theta=theta, outer=stage.outer)
        current = _average_over(board, stage, found, current, name, independent)
        name, independent = analysis.names.p(new.variate, given=(*stage.outer, analysis.names.data)), ()
        integrated.append(theta)
    board.result({name: current.named})
    if current.family:
        analysis.state("predictive_family", current.family.name)
    analysis.report("predictive", at_new_observation, name, Average(current.named), new, renewed, board.context)
    return current


def _average_over(
    board: Board, stage: Stage, found: Update, new: Distribution, likelihood: Term, independent: Sequence[Assumption]
) -> Distribution:
    """The new observation's distribution, once this stage's unknown has been integrated out."""
    theta, x = found.posterior.variate, new.variate
    updated = term(stage.posterior.operator, theta, given=(*stage.outer, x, stage.posterior.given[-1]))
    board.say("matrix_predictive.update", x=x, theta=theta)
    define_arguments(board, found)
    board.by(bayes_rule(updated, likelihood, stage.posterior, board.context, independent), "posterior.bayes")
    board.equals(product := Factors(new.named, found.prior.named), "posterior.insert")
    board.proportional(found.posterior.named, [theta], "matrix_predictive.as_before")
    board.recall(same_density(board.theorem, board.context))

    marginal, reason = _linear_gaussian(new, found.prior), "matrix_predictive.woodbury"
    if marginal is None:
        marginal, reason = _recognised(board, found, new), "matrix_predictive.recognise"
    else:
        board.say("matrix_predictive.moments", x=x, theta=theta)
    divide_out(board, found, (updated, likelihood, stage.posterior), independent)
    board.equals(Over(product, found.posterior.named), "square.insert_densities")
    if reason == "matrix_predictive.recognise":
        board.equals(found.marginal, words("square.cancels", theta=theta))
    board.equals(marginal.named, reason)
    board.keep(marginal.named)
    return marginal


def _linear_gaussian(new: Distribution, weight: Distribution) -> Distribution | None:
    """If x ~ N(Aθ + b, R) and θ ~ N(m, S), then x has the mean Am + b and the covariance R + A S Aᵀ."""
    if not (new.family and weight.family and new.family.is_normal and weight.family.is_normal):
        return None
    theta, (mean, noise), (centre, spread) = weight.variate, *(map(plain, d.positional) for d in (new, weight))
    slope = transposed(gradient(mean, theta)) if is_number(mean) else gradient(mean, transposed(theta))
    if depends(noise, theta) or depends(slope, theta):
        return None
    variance = tidied(noise + dot(slope, spread, transposed(slope)))
    variance = shortest(factored(variance), variance) if is_number(variance) else in_matrix_factors(variance)
    spellings = (parameter.name for parameter in new.family.parameters)
    return new.family(
        new.variate, dict(zip(spellings, (tidied(substitute(mean, {theta: centre})), variance), strict=True))
    )


def _recognised(board: Board, found: Update, new: Distribution) -> Distribution:
    x, formula = new.variate, tidied(substitute(found.marginal, found.definitions))
    formula = formula if is_number(x) or shape_of(x)[1] != 1 else with_determinant_lemma(formula, x)
    match = recognise(Kernel.of(formula, [x], board.context), x, new.support)
    if match and all(holds(Claim.of(condition), board.context) for condition in match.conditions):
        return match.distribution
    return Distribution(x, found.marginal, new.support)
