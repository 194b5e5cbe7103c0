"""The posterior's mean and variance."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from sympy import Expr, Integral

from derivations.algebra.nodes import Term, term
from derivations.algebra.powers import in_factors
from derivations.algebra.written import Minus, Power, Terms
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.numerical import NumericalPosterior
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.board import Board
from derivations.inference.desk import Desk
from derivations.inference.example import Example
from derivations.inference.solution import Quantity


def posterior_mean(board: Board, desk: Desk, posterior: Posterior) -> dict[Expr, Average]:
    means, tails = {}, {}
    for unknown in desk.model.unknowns:
        board.say("posterior_mean.question", theta=unknown)
        name = _moment("E", unknown, desk)
        means[unknown] = posterior.average(board, name, unknown)
        tails[unknown] = conclude(board, posterior, name, means[unknown], "posterior_mean.label")
    desk.report("posterior_mean", Example.by_unknown, tails)
    return means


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
            variance = Average(formula, square.conditions)
        tails[unknown] = conclude(board, posterior, name, variance, "posterior_variance.label")
    desk.report("posterior_variance", Example.by_unknown, tails)


def conclude(
    board: Board, posterior: Posterior, name: Term, average: Average, label: str
) -> Callable[[Example], Quantity]:
    """Ends a derivation with its result and the conditions for it, and returns the tail that gives its number."""
    formula = posterior.spelt_out(average.formula)
    board.remember({name: average.formula})
    if isinstance(posterior, ClosedPosterior) and not average.formula.has(Integral):
        board.equals(formula, "posterior.spell_out")
        board.result({name: formula}, provided=average.conditions)
    if average.conditions:
        board.say("average.finite_if", conditions=average.conditions)
    scope = board.scope

    def tail(example: Example) -> Quantity:
        quantity = example.work(name, average.formula, scope, label, average.conditions)
        return replace(quantity, formula=example.general(formula, scope).formula)

    return tail


def _moment(operator: str, subject: Expr, desk: Desk) -> Term:
    return term(operator, subject, given=(desk.names.data,))
