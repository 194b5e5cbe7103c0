"""Maximising Σ c_k log θ_k over probability vectors θ, with a Lagrange multiplier."""

from sympy import Eq, Expr, Ge, S, Sum, exp, log

from derivations.algebra.conditions import conditions_for, supposing
from derivations.algebra.rational import roots
from derivations.algebra.sums import tidy_sums
from derivations.families.supports import Categories
from derivations.inference.core.board import Board
from derivations.inference.estimation.maximum import Goal, Maximum
from derivations.logic.maximum import gibbs_inequality
from derivations.logic.rules import by_rewriting
from derivations.models.naming import Naming
from derivations.phrases import words
from derivations.terms.binding import substitute, substitute_entries
from derivations.terms.claim import Sign
from derivations.terms.derivative import derivative
from derivations.terms.domain import POSITIVE, REAL
from derivations.terms.nodes import Partial, Smallest
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Minus, Terms


def maximise_on_simplex(board: Board, goal: Goal, categories: Categories, names: Naming) -> Maximum:
    ((theta, hat),) = goal.hats.items()
    mu = vector(names.symbol("mu", "eta", "phi").name)[theta.indices]
    multiplier = names.symbol("lambda", "nu", "kappa")
    lagrangian = names.function("L", "Lambda")(mu.base, multiplier)

    objective = substitute_entries(goal.formula, theta, exp(mu)).replace(log, _log_of_exponential)
    weight = derivative(objective, mu)
    conditions = conditions_for([weight], board.context)
    opening = board.context
    board.context = supposing(opening, conditions).assuming(weight > 0).within({mu: REAL, multiplier: REAL})
    board.say("lagrange.constraint", theta=theta, constraint=Eq(Sum(theta, categories.range), 1), weight=weight > 0)
    board.say("lagrange.substitute", substitution=Eq(mu, log(theta)), multiplier=multiplier)
    excess = Sum(exp(mu), categories.range) - 1
    board.define(lagrangian, Terms(objective, Minus(Factors(multiplier, excess))), "lagrange.lagrangian")
    formula = objective - multiplier * excess

    board.say("lagrange.differentiate", mu=mu, multiplier=multiplier)
    by_mu, by_multiplier = derivative(formula, mu), derivative(formula, multiplier)
    board.claim(Partial(lagrangian, mu), Sign.EQUAL, by_mu, "lagrange.one_term")
    board.claim(Partial(lagrangian, multiplier), Sign.EQUAL, by_multiplier, "lagrange.the_constraint")

    (root,) = roots(by_mu, mu)
    share = exp(root)
    constraint = tidy_sums(substitute_entries(by_multiplier, mu, root))
    (price,) = roots(goal.named(constraint), multiplier)
    free = board.context
    board.say("lagrange.eliminate", multiplier=multiplier)
    board.context = free.within({multiplier: POSITIVE})
    board.solves(mu, root, [by_mu], "lagrange.first_equation")
    board.context = free.defining({multiplier: price})
    board.claim(Sum(share, categories.range), Sign.EQUAL, S.One, "lagrange.second_equation")
    board.context = free
    board.solves(multiplier, Sum(weight, categories.range), [constraint], "maximum.solve")
    board.equals(price, "lagrange.total")

    estimate = substitute(share, {multiplier: price})
    board.context = free.defining({multiplier: price, mu: root})
    board.define(hat, exp(mu), "lagrange.undo")
    board.equals(estimate, words("lagrange.insert", mu=mu, multiplier=multiplier))

    board.say("lagrange.is_it_a_maximum", multiplier=multiplier, mu=mu)
    board.context = free.within({multiplier: POSITIVE})
    board.claim(Partial(lagrangian, mu, mu), Sign.EQUAL, derivative(by_mu, mu), "maximum.differentiate_again")
    board.then(Sign.LESS, S.Zero, words("lagrange.positive", multiplier=multiplier > 0))
    board.say("lagrange.concave", lagrangian=lagrangian, function=goal.function)
    # A weight of zero is allowed after all, as the last sentence argues.
    allowed = tuple(Ge(condition.gts, condition.lts) for condition in conditions)
    board.context = opening.assuming(*allowed).defining({hat: estimate})
    highest = substitute(goal.function, {theta.base: hat.base})
    gibbs = gibbs_inequality(weight, theta, categories.range, board.context)
    board.claim(goal.function, Sign.AT_MOST, highest, "maximum.none_better", by_rewriting(gibbs))
    least = [Ge(Smallest(c.gts, categories.range), c.lts, evaluate=False) for c in conditions]
    board.result({hat: goal.spelt_out(estimate)}, provided=least)
    board.say("lagrange.zero_weight", weight=Eq(weight, 0), theta=theta, function=goal.function)
    if conditions:
        board.say("lagrange.negative_weight", weight=weight < 0, theta=theta, function=goal.function)
    return Maximum(goal, board.context, {theta: estimate}, allowed)


def _log_of_exponential(argument: Expr) -> Expr:
    return argument.args[0] if isinstance(argument, exp) else log(argument)
