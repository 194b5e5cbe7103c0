"""The probability of the counts, as against that of one sequence which has them."""

from sympy import Expr, Mul, Symbol, binomial, factorial

from derivations.algebra.binding import substitute
from derivations.algebra.written import Factors, Over, plain
from derivations.families.discrete import BINOMIAL
from derivations.families.family import Distribution
from derivations.inference.board import Board
from derivations.inference.desk import Desk
from derivations.inference.likelihood import Likelihood
from derivations.inference.statistics import counted_values


def probability_of_counts(board: Board, desk: Desk, likelihood: Likelihood) -> None:
    subjects, orders = arrangements(desk, likelihood)
    name = desk.names.p(*subjects, given=desk.names.likelihood.given)
    board.say("counts.question", likelihood=desk.names.likelihood, orders=orders)
    board.define(name, Factors(orders, desk.names.likelihood), "counts.add_sequences")
    board.equals(Factors(orders, likelihood.formula), "counts.insert")
    if len(likelihood.statistics.counts) == 2:
        board.equals(successes(desk, subjects[0], desk.model.size).named, "counts.binomial")
    board.say("counts.same_inference" if len(likelihood.statistics.counts) == 2 else "counts.multinomial")


def arrangements(desk: Desk, likelihood: Likelihood) -> tuple[tuple[Expr, ...], Expr]:
    """The counts that settle the rest, and the number of sequences that have them."""
    counts, size, categories = likelihood.statistics.counts, desk.model.size, desk.unknown_categories
    if len(counts) == 2:
        return counts[1:], binomial(size, counts[1])
    if categories and len(counts) == 1:
        everything = Symbol(f"{size}_1:{categories.size}")
        return (everything,), Over(factorial(size), categories.product(factorial, *counts))
    return counts, Over(factorial(size), Mul(*map(factorial, counts)))


def successes(desk: Desk, count: Expr, trials: Expr) -> Distribution:
    """How often the second of two possible values comes up."""
    observation = desk.model.observation
    chance = substitute(plain(observation.formula), {observation.variate: counted_values(desk.model)[1]})
    return BINOMIAL(count, {"n": trials, "p": chance})
