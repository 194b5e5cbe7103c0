"""The posterior's means and covariances, from those of its families and the laws of total expectation and variance."""

from msgspec.structs import replace
from sympy import Basic, Expr, Mul, S

from derivations.algebra.conditions import conditions_for, supposing
from derivations.algebra.matrices import in_matrix_factors, tidied
from derivations.errors import OutOfReachError
from derivations.inference.bayes.closed import ClosedPosterior, Stage
from derivations.inference.bayes.posterior import Average, Integrand, Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.inference.summaries.moments import conclude, from_moments
from derivations.logic.quoted import Quotation
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Matrix, is_number
from derivations.terms.nodes import term
from derivations.terms.products import dot, factors_of, transposed
from derivations.terms.written import plain


def posterior_mean(board: Board, analysis: Analysis, posterior: Posterior) -> dict[Expr, Average]:
    closed, means, evaluations = _closed(posterior), {}, {}
    # An inner unknown's mean may need an outer one's.
    for place in reversed(range(len(closed.stages))):
        stage = closed.stages[place]
        theta, name = (
            stage.update.posterior.variate,
            term("E", stage.update.posterior.variate, given=(analysis.names.data,)),
        )
        board.suppose_only(())
        board.say("posterior_mean.question", theta=theta)
        means[theta] = _expectation(board, closed, place, theta)
        evaluations[theta] = conclude(board, closed, name, means[theta], "posterior_mean.label")
    analysis.report("posterior_mean", Example.by_unknown, {u: evaluations[u] for u in analysis.model.unknowns})
    return means


def posterior_variance(board: Board, analysis: Analysis, posterior: Posterior, means: dict[Expr, Average]) -> None:
    closed, evaluations = _closed(posterior), {}
    for place in reversed(range(len(closed.stages))):
        theta = closed.stages[place].update.posterior.variate
        name = term("Var", theta, given=(analysis.names.data,))
        board.suppose_only(())
        if not isinstance(theta, Matrix):
            board.say("posterior_variance.question", theta=theta)
            variance = from_moments(board, analysis, _from_stage(closed, place), name, means[theta])
        elif theta.shape[1] == 1:
            board.say("matrix_moments.covariance", theta=theta)
            variance = _covariance(board, closed, place)
        else:
            board.say("matrix_moments.no_covariance", theta=theta)
            blank = Quantity(closed_form=False, note=words("matrix_moments.no_covariance", theta=theta))
            evaluations[theta] = lambda _, blank=blank: blank
            continue
        evaluations[theta] = conclude(board, closed, name, variance, "posterior_variance.label")
    analysis.report("posterior_variance", Example.by_unknown, {u: evaluations[u] for u in analysis.model.unknowns})


def _closed(posterior: Posterior) -> ClosedPosterior:
    if not isinstance(posterior, ClosedPosterior):
        raise OutOfReachError(words("unnormalised.no_integral"))
    return posterior


def _from_stage(posterior: ClosedPosterior, place: int) -> ClosedPosterior:
    """The posterior of the unknowns from this stage on, which must all be numbers."""
    stages = posterior.stages[place:]
    if any(isinstance(stage.update.posterior.variate, Matrix) for stage in stages):
        raise OutOfReachError(words("matrix_moments.number_given_matrix"))
    return replace(posterior, stages=stages)


def _expectation(board: Board, posterior: ClosedPosterior, place: int, function: Expr) -> Average:
    """E[function | D], for a function of one stage's unknown that is a number, or has a moment of its family."""
    stage, data = posterior.stages[place], posterior.analysis.names.data
    theta, name = stage.update.posterior.variate, term("E", function, given=(data,))
    if not isinstance(theta, Matrix):
        return _from_stage(posterior, place).average(board, Integrand(name, function))
    value, conditions = _of_family(board, stage, function)
    board.quote(Quotation.FAMILY_MOMENT, term("E", function, given=(*stage.outer, data)), Sign.EQUAL, value)
    if not stage.outer:
        return Average(value, conditions)
    mean = _averaged(board, posterior, place + 1, value)
    board.quote(Quotation.TOTAL_EXPECTATION, name, Sign.EQUAL, mean.formula)
    return Average(mean.formula, conditions + mean.conditions)


def _of_family(board: Board, stage: Stage, function: Expr) -> tuple[Expr, tuple[Basic, ...]]:
    distribution = stage.update.posterior
    moments = stage.update.family.means(distribution.variate, *map(plain, distribution.positional))
    if function not in moments:
        raise OutOfReachError(words("matrix_moments.unknown", function=text(function)))
    value = tidied(moments[function])
    # Where a mean is a quotient, it is finite only while the denominator is positive.
    conditions = conditions_for([1 / factors_of(value)[0]], board.context)
    board.context = supposing(board.context, conditions)
    return value, conditions


def _averaged(board: Board, posterior: ClosedPosterior, first: int, matrix: Expr) -> Average:
    """The mean of a matrix that is linear in one function of one of the unknowns from this stage on."""
    unknowns = [stage.update.posterior.variate for stage in posterior.stages]
    places = [place for place in range(first, len(unknowns)) if depends(matrix, unknowns[place])]
    if not places:
        return Average(matrix)
    theta, (scale, factors) = unknowns[places[0]], factors_of(matrix)
    parts = [part for part in (*Mul.make_args(scale), *factors) if depends(part, theta)]
    is_affine = len(parts) == 1 and _slope(matrix, theta) is not None
    function = theta if is_affine else Mul(*parts) if all(map(is_number, parts)) else parts[0]
    if len(places) > 1 or (len(parts) > 1 and not is_number(function)):
        raise OutOfReachError(words("matrix_moments.unknown", function=text(matrix)))
    mean = _expectation(board, posterior, places[0], function)
    value = (
        substitute(matrix, {function: mean.formula})
        if function in (theta, *factors)
        else matrix / function * mean.formula
    )
    return Average(in_matrix_factors(value), mean.conditions)


def _slope(vector: Expr, theta: Expr) -> Expr | None:
    """A, if this is the vector Aθ + b."""
    try:
        slope = tidied(gradient(vector, transposed(theta)))
    except OutOfReachError:
        return None
    return None if depends(slope, theta) else slope


def _covariance(board: Board, posterior: ClosedPosterior, place: int) -> Average:
    stage, data = posterior.stages[place], posterior.analysis.names.data
    theta, (centre, spread) = stage.update.posterior.variate, map(plain, stage.update.posterior.positional)
    board.quote(Quotation.FAMILY_MOMENT, term("Var", theta, given=(*stage.outer, data)), Sign.EQUAL, spread)
    if not stage.outer:
        return Average(spread)
    within, between = _averaged(board, posterior, place + 1, spread), S.Zero
    for outer in (unknown for unknown in stage.outer if depends(centre, unknown)):
        variance, slope = board.context.definition_of(term("Var", outer, given=(data,))), _slope(centre, outer)
        if variance is None or slope is None or between != 0:
            raise OutOfReachError(words("matrix_moments.unknown", function=text(centre)))
        between = dot(slope, plain(variance), transposed(slope))
    board.quote(Quotation.TOTAL_VARIANCE, term("Var", theta, given=(data,)), Sign.EQUAL, within.formula + between)
    return Average(within.formula + between, within.conditions)
