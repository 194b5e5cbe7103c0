"""The posterior's mean and variance."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from sympy import Expr, Integral

from derivations.algebra.nodes import Term, term
from derivations.algebra.powers import in_factors
from derivations.algebra.scope import Scope
from derivations.algebra.symbols import name_of
from derivations.algebra.written import Minus, Power, Terms
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.numerical import NumericalPosterior
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.board import Board
from derivations.inference.desk import Desk
from derivations.inference.example import Example
from derivations.inference.numerics.calculator import Calculator
from derivations.inference.numerics.spread import spread_about
from derivations.inference.solution import Quantity, Result


def posterior_mean(board: Board, desk: Desk, posterior: Posterior) -> dict[Expr, Average]:
    means, tails = {}, {}
    names = {unknown: _moment("E", unknown, desk) for unknown in desk.model.unknowns}
    for unknown, name in names.items():
        board.say("posterior_mean.question", theta=unknown)
        means[unknown] = posterior.average(board, name, unknown)
        tails[unknown] = conclude(board, posterior, name, means[unknown], "posterior_mean.label")
    desk.report("posterior_mean", _means, posterior, means, names, tails, board.scope)
    return means


def _means(
    example: Example,
    posterior: Posterior,
    means: Mapping[Expr, Average],
    names: Mapping[Expr, Term],
    tails: Mapping[Expr, Callable[..., Quantity]],
    scope: Scope,
) -> Result:
    """Each mean, to as many digits as the posterior's spread calls for."""
    found: dict[str, Result] = {}
    for unknown, tail in tails.items():
        spread, domain = None, posterior.ranges()[unknown]
        if example.problem.has_data and not (example.is_vector(unknown) or domain.points):
            calculator = Calculator(example.board(scope).scope)
            spread = spread_about(posterior.log_kernel(scope), names, unknown, domain, calculator)
            if spread and isinstance(posterior, NumericalPosterior):
                name = names[unknown]
                example.restated[name] = posterior.mean_about(means[unknown].averaged, calculator(name), spread)
        found[name_of(unknown)] = tail(example, spread=spread)
    return found


def posterior_variance(board: Board, desk: Desk, posterior: Posterior, means: Mapping[Expr, Average]) -> None:
    tails = {}
    for unknown, mean in means.items():
        name, first, second = _moment("Var", unknown, desk), _moment("E", unknown, desk), _moment("E", unknown**2, desk)
        if isinstance(posterior, NumericalPosterior) and unknown in posterior.variables:
            # About the mean, since a difference of two quadratures would lose digits.
            board.say("posterior_variance.central", theta=unknown)
            variance = posterior.average(board, name, Power(Terms(unknown, Minus(first)), 2))
        else:
            board.say("posterior_variance.question", theta=unknown)
            square = posterior.average(board, second, unknown**2)
            board.say("posterior_variance.subtract")
            formula = Terms(second, Minus(Power(first, 2)))
            board.define(name, formula, "posterior_variance.identity")
            if isinstance(posterior, ClosedPosterior):
                board.equals(Terms(square.formula, Minus(Power(mean.formula, 2))), "posterior_variance.insert")
                formula = in_factors(square.formula - mean.formula**2, board.scope)
                board.equals(formula, "average.cancel")
            if isinstance(posterior, NumericalPosterior):
                # By the law of total variance, which does not subtract two quadratures.
                within, between = Minus(Power(mean.averaged, 2)), Power(Terms(mean.averaged, Minus(first)), 2)
                desk.later(_restate, name, posterior.weighted(Terms(square.averaged, within, between)))
            variance = Average(formula, square.conditions)
        tails[unknown] = conclude(board, posterior, name, variance, "posterior_variance.label")
    desk.report("posterior_variance", Example.by_unknown, tails)


def _restate(example: Example, name: Term, formula: Expr) -> None:
    example.restated[name] = formula


def conclude(board: Board, posterior: Posterior, name: Term, average: Average, label: str) -> Callable[..., Quantity]:
    """Ends a derivation with its result and the conditions for it, and returns the tail that gives its number."""
    formula = posterior.spelt_out(average.formula)
    board.remember({name: average.formula})
    if isinstance(posterior, ClosedPosterior) and not average.formula.has(Integral):
        board.equals(formula, "posterior.spell_out")
        board.result({name: formula}, provided=average.conditions)
    if average.conditions:
        board.say("average.finite_if", conditions=average.conditions)
    scope = board.scope

    def tail(example: Example, spread: float | None = None) -> Quantity:
        quantity = example.work(name, average.formula, scope, label, average.conditions, spread=spread)
        return replace(quantity, formula=example.general(formula, scope).formula)

    return tail


def _moment(operator: str, subject: Expr, desk: Desk) -> Term:
    return term(operator, subject, given=(desk.names.data,))
