"""Standard errors for censored data, from the observed information."""

from itertools import combinations_with_replacement

from sympy import Matrix

from derivations.algebra.powers import neat
from derivations.errors import OutOfReachError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Quantity
from derivations.inference.estimation.curvature import MOST_UNKNOWNS, inverted, may_simplify, reported_matrix
from derivations.inference.estimation.information import refuse_irregular, standard_errors
from derivations.inference.estimation.maximum import Maximum
from derivations.phrases import words
from derivations.terms.derivative import derivative
from derivations.terms.nodes import Partial
from derivations.terms.written import Minus


def observed_information(board: Board, analysis: Analysis, likelihood: Likelihood, maximum: Maximum) -> None:
    """The expected information would need the distribution of the censoring, which the model does not state."""
    if refuse_irregular(board, analysis, likelihood, maximum):
        return
    unknowns, goal, names = analysis.model.unknowns, maximum.goal, analysis.names
    if (size := len(unknowns)) > MOST_UNKNOWNS:
        raise OutOfReachError(words("information.too_many", most=MOST_UNKNOWNS))
    board.context = board.context.within({u: goal.ranges[u].interior for u in unknowns})
    board.say("information.why")
    board.say("censoring.observed")
    labels, entries = Matrix.zeros(size), Matrix.zeros(size)
    for i, j in combinations_with_replacement(range(size), 2):
        name = names.function("J", "H")(*unknowns) if size == 1 else names.symbol(f"J_{i + 1}{j + 1}")
        entry = goal.named(-derivative(derivative(goal.formula, unknowns[i]), unknowns[j]))
        entry = neat(entry, board.context) if may_simplify(entry, unknowns) else entry
        board.define(name, Minus(Partial(goal.function, unknowns[i], unknowns[j])), "censoring.observed_name")
        board.equals(entry, "maximum.differentiate_again")
        board.keep(entry)
        entries[i, j] = entries[j, i] = entry
        labels[i, j] = labels[j, i] = name if entry != 0 else 0
    information = inverted(labels, entries, unknowns, board.context)
    if information.determinant.value == 0:
        raise OutOfReachError(words("information.singular"))
    for key in ("fisher_information", "jeffreys_prior"):
        analysis.state(key, Quantity(note=words("censoring.no_expectation")))
    analysis.report("observed_information", reported_matrix, entries, board.context)
    standard_errors(board, analysis, information.variances, maximum)
