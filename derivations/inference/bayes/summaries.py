"""The posterior's mean, variance and mode, and the evidence."""

from collections.abc import Mapping
from dataclasses import replace

from sympy import Add, Expr, Integral, exp, log

from derivations.algebra.binding import depends
from derivations.algebra.nodes import Density, Term, term
from derivations.algebra.powers import Powers, in_factors
from derivations.algebra.symbols import name_of
from derivations.algebra.written import Factors, Minus, Power, Terms, plain
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.finite import FinitePosterior
from derivations.inference.bayes.mixture import MixturePosterior
from derivations.inference.bayes.numerical import NumericalPosterior
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.board import Board
from derivations.inference.counts import arrangements
from derivations.inference.desk import Desk
from derivations.inference.estimation.estimates import estimates
from derivations.inference.estimation.maximum import Goal, Maximum
from derivations.inference.estimation.mle import reach
from derivations.inference.solution import Quantity


def posterior_mean(board: Board, desk: Desk, posterior: Posterior) -> dict[Expr, Average]:
    means, quantities = {}, {}
    for unknown in desk.model.unknowns:
        board.say("posterior_mean.question", theta=unknown)
        name = _moment("E", unknown, desk)
        means[unknown] = posterior.average(board, name, unknown)
        quantities[name_of(unknown)] = conclude(board, posterior, name, means[unknown], "posterior_mean.label")
    desk.results["posterior_mean"] = quantities
    return means


def posterior_variance(board: Board, desk: Desk, posterior: Posterior, means: Mapping[Expr, Average]) -> None:
    quantities = {}
    for unknown, mean in means.items():
        name, first, second = _moment("Var", unknown, desk), _moment("E", unknown, desk), _moment("E", unknown**2, desk)
        if isinstance(posterior, NumericalPosterior):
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
                board.equals(formula, "maximum.one_fraction")
            variance = Average(formula, square.conditions)
        quantities[name_of(unknown)] = conclude(board, posterior, name, variance, "posterior_variance.label")
    desk.results["posterior_variance"] = quantities


def posterior_mode(board: Board, desk: Desk, posterior: Posterior) -> None:
    names, unknowns = desk.names, desk.model.unknowns
    hats = {unknown: names.estimate(unknown, "MAP") for unknown in unknowns}
    if isinstance(posterior, FinitePosterior):
        desk.results["map"] = {name_of(unknowns[0]): posterior.mode(board, hats[unknowns[0]])}
        return
    g = names.function("g", "h")(*names.posterior.subjects)
    density = posterior.density.replace(Density, lambda *args: args[-1])
    logarithm = (
        log(plain(density)) if isinstance(posterior, MixturePosterior) else Powers.of(plain(density), board.scope).log
    )
    formula = Add(*(part for part in Add.make_args(logarithm) if depends(part, *unknowns)))

    board.say("map.question", g=g)
    board.define(g, log(posterior.density) if isinstance(posterior, MixturePosterior) else formula, "map.log_kernel")
    if isinstance(posterior, ClosedPosterior):
        board.start(names.posterior)
        board.proportional(exp(g), names.posterior.subjects, "map.same_maximum")
    ranges = posterior.ranges()
    if isinstance(posterior, ClosedPosterior):
        ranges = {stage.update.posterior.variate: stage.update.posterior.support for stage in posterior.stages}
    goal = Goal(g, formula, {u: ranges[u] for u in unknowns}, hats, posterior.named, posterior.spelt_out)
    if isinstance(posterior, MixturePosterior):
        board.say("map.mixture")
        maximum = Maximum(goal, board.scope, profile=formula)
    else:
        maximum = reach(board, desk, goal)
    desk.results["map"] = estimates(desk.example, maximum, "map.label")


def evidence(board: Board, desk: Desk, posterior: Posterior) -> None:
    name = desk.names.evidence
    support = desk.model.observation.support
    board.say("evidence.probability" if support.integer or support.points else "evidence.density")
    formula = posterior.evidence(board)
    board.remember({name: formula})
    if isinstance(posterior, ClosedPosterior):
        board.result({name: formula})
    desk.results["evidence"] = desk.example.work(name, formula, board.scope, "evidence.label", with_log=True)
    if posterior.likelihood.statistics.counts:
        subjects, orders = arrangements(desk, posterior.likelihood)
        board.say("evidence.of_counts")
        board.define(desk.names.p(*subjects), Factors(orders, name), "counts.add_sequences")
        desk.results["evidence_of_counts"] = desk.example.fix(
            desk.names.p(*subjects), board.scope, "evidence.counts_label"
        )


def conclude(board: Board, posterior: Posterior, name: Term, average: Average, label: str) -> Quantity:
    """Ends a derivation with its result, the conditions for it, and its number."""
    formula = posterior.spelt_out(average.formula)
    board.remember({name: average.formula})
    if isinstance(posterior, ClosedPosterior) and not average.formula.has(Integral):
        board.equals(formula, "posterior.spell_out")
        board.result({name: formula})
    if average.conditions:
        board.say("average.finite_if", conditions=average.conditions)
    quantity = posterior.desk.example.work(name, average.formula, board.scope, label, average.conditions)
    return replace(quantity, formula=posterior.desk.example.general(formula, board.scope).formula)


def _moment(operator: str, subject: Expr, desk: Desk) -> Term:
    return term(operator, subject, given=(desk.names.data,))
