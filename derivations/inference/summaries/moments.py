"""The posterior's mean and variance."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace
from sympy import Expr, Integral

from derivations.algebra.powers import in_factors
from derivations.compute.calculator import Calculator
from derivations.compute.spread import spread_about
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.numerical import NumericalPosterior
from derivations.inference.bayes.posterior import Average, Integrand, Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, Reason
from derivations.inference.core.example import Example
from derivations.inference.core.reasons import show_factored
from derivations.inference.core.solution import Quantity, Result
from derivations.logic.probability import variance_from_moments
from derivations.logic.rules import by_integration
from derivations.terms.context import Context
from derivations.terms.nodes import Term, term
from derivations.terms.symbols import name_of
from derivations.terms.written import Minus, Power, Terms


def posterior_mean(board: Board, analysis: Analysis, posterior: Posterior) -> dict[Expr, Average]:
    means, evaluations = {}, {}
    names = {unknown: _moment("E", unknown, analysis) for unknown in analysis.model.unknowns}
    for unknown, name in names.items():
        board.say("posterior_mean.question", theta=unknown)
        means[unknown] = posterior.average(board, Integrand(name, unknown))
        evaluations[unknown] = conclude(board, posterior, name, means[unknown], "posterior_mean.label")
    analysis.report("posterior_mean", _means, posterior, means, names, evaluations, board.context)
    return means


def _means(
    example: Example,
    posterior: Posterior,
    means: Mapping[Expr, Average],
    names: Mapping[Expr, Term],
    evaluations: Mapping[Expr, Callable[..., Quantity]],
    context: Context,
) -> Result:
    """Each mean, to as many digits as the posterior's spread calls for."""
    found: dict[str, Result] = {}
    for unknown, evaluation in evaluations.items():
        spread, domain = None, posterior.ranges()[unknown]
        if example.problem.has_data and not (example.is_vector(unknown) or domain.points):
            calculator = Calculator(example.board(context).context)
            spread = spread_about(posterior.log_kernel(context), names, unknown, domain, calculator)
            if spread and isinstance(posterior, NumericalPosterior):
                posterior.about_guess(example, means[unknown], calculator(names[unknown]), spread, context)
        found[name_of(unknown)] = evaluation(example, spread=spread)
    return found


def posterior_variance(board: Board, analysis: Analysis, posterior: Posterior, means: Mapping[Expr, Average]) -> None:
    evaluations = {}
    for unknown, mean in means.items():
        name = _moment("Var", unknown, analysis)
        if isinstance(posterior, NumericalPosterior) and unknown in posterior.variables:
            board.say("posterior_variance.central", theta=unknown)
            variance = posterior.central_variance(board, name, _moment("E", unknown, analysis))
        else:
            board.say("posterior_variance.question", theta=unknown)
            variance = from_moments(board, analysis, posterior, name, mean)
        evaluations[unknown] = conclude(board, posterior, name, variance, "posterior_variance.label")
    analysis.report("posterior_variance", Example.by_unknown, evaluations)


def from_moments(board: Board, analysis: Analysis, posterior: Posterior, name: Term, mean: Average) -> Average:
    (unknown,) = name.subjects
    square = posterior.average(board, Integrand(_moment("E", unknown**2, analysis), unknown**2))
    board.say("posterior_variance.subtract")
    board.by(variance_from_moments(name, board.context), "posterior_variance.identity")
    if isinstance(posterior, NumericalPosterior):
        context = board.context
        analysis.later(lambda example: posterior.by_total_variance(example, name, mean, square, context))
    if not isinstance(posterior, ClosedPosterior):
        return Average(board.theorem.claim.right, square.conditions)
    board.equals(Terms(square.formula, Minus(Power(mean.formula, 2))), "posterior_variance.insert", by_integration())
    formula = in_factors(square.formula - mean.formula**2, board.context)
    show_factored(board, formula, by_integration())
    board.keep(formula)
    return Average(formula, square.conditions)


def conclude(
    board: Board, posterior: Posterior, name: Expr, average: Average, label: Reason
) -> Callable[..., Quantity]:
    """Ends a derivation with its result and the conditions for it, and returns the function that gives its number."""
    formula = posterior.spelt_out(average.formula)
    if isinstance(posterior, ClosedPosterior) and not average.formula.has(Integral):
        board.equals(formula, "posterior.spell_out")
        board.result({name: formula}, provided=average.conditions)
    if average.conditions:
        board.say("average.finite_if", conditions=average.conditions)
    context = board.context

    def evaluation(example: Example, spread: float | None = None) -> Quantity:
        quantity = example.work(name, average.formula, context, label, average.conditions, spread=spread)
        return replace(quantity, formula=example.general(formula, context).formula)

    return evaluation


def _moment(operator: str, subject: Expr, analysis: Analysis) -> Term:
    return term(operator, subject, given=(analysis.names.data,))
