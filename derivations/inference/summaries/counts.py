"""The probability of the counts, as against that of one sequence which has them."""

from sympy import Expr, Mul, Symbol, binomial, factorial

from derivations.families.discrete import BINOMIAL
from derivations.families.family import Distribution
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.statistics import counted_values
from derivations.logic.probability import any_order
from derivations.terms.binding import substitute
from derivations.terms.nodes import Term
from derivations.terms.written import Factors, Over, plain


def probability_of_counts(board: Board, analysis: Analysis, likelihood: Likelihood) -> None:
    subjects, orders = _arrangements(analysis, likelihood)
    board.say("counts.question", likelihood=analysis.names.likelihood, orders=orders)
    in_any_order(board, analysis, likelihood, analysis.names.likelihood)
    board.equals(Factors(orders, likelihood.formula), "counts.insert")
    if len(likelihood.statistics.counts) == 2:
        board.equals(successes(analysis, subjects[0], analysis.model.size).named, "counts.binomial")
    board.say("counts.same_inference" if len(likelihood.statistics.counts) == 2 else "counts.multinomial")


def in_any_order(board: Board, analysis: Analysis, likelihood: Likelihood, sequence: Term) -> Term:
    """Derives and names the probability of the counts, from that of the sequence."""
    (subjects, orders), counts = _arrangements(analysis, likelihood), likelihood.statistics.counts
    name, categories = analysis.names.p(*subjects, given=sequence.given), analysis.model.categories
    each = categories.range if categories and not counts[0].is_Symbol else None
    if each:
        board.say("counts.all_counts", counts=subjects[0])
    rule = any_order(name, sequence, counts, analysis.model.size, board.context, each)
    board.by(rule, "counts.add_sequences", Factors(orders, sequence))
    return name


def _arrangements(analysis: Analysis, likelihood: Likelihood) -> tuple[tuple[Expr, ...], Expr]:
    """The counts that settle the rest, and the number of sequences that have them."""
    counts, size, categories = likelihood.statistics.counts, analysis.model.size, analysis.unknown_categories
    if len(counts) == 2:
        return counts[1:], binomial(size, counts[1])
    if categories and len(counts) == 1:
        everything = Symbol(f"{size}_1:{categories.size}")
        return (everything,), Over(factorial(size), categories.product(factorial, *counts))
    return counts, Over(factorial(size), Mul(*map(factorial, counts)))


def successes(analysis: Analysis, count: Expr, trials: Expr) -> Distribution:
    """How often the second of two possible values comes up."""
    observation = analysis.model.observation
    chance = substitute(plain(observation.formula), {observation.variate: counted_values(analysis.model)[1]})
    return BINOMIAL(count, {"n": trials, "p": chance})
