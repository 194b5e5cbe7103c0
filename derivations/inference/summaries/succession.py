"""Laplace's rule of succession."""

from collections.abc import Mapping

from sympy import Expr, Indexed, S, Symbol

from derivations.algebra.sums import tidy_sums
from derivations.families.kernel import Kernel
from derivations.families.recognition import recognise
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, NotApplicableError
from derivations.terms.binding import substitute, substitute_entries
from derivations.terms.nodes import Term
from derivations.terms.written import plain


def succession(board: Board, analysis: Analysis, posterior: ClosedPosterior, chances: Mapping[Term, Expr]) -> None:
    """The predictive under the flat member of the prior's family."""
    prior = posterior.stages[0].update.prior
    flat = recognise(
        Kernel(S.One, {}, board.context, prior.categories), prior.variate, prior.support, [prior], only=True
    )
    constants = [plain(argument) for argument in prior.arguments.values()]
    if not (flat and chances and all(isinstance(c, Symbol | Indexed) for c in constants)):
        raise NotApplicableError
    if len(set(constants)) < len(constants):
        raise NotApplicableError

    values = dict(zip(constants, flat.distribution.arguments.values(), strict=True))
    board.say("succession.question")
    for constant, value in values.items():
        board.define(constant, value, "succession.flat")
    results = {}
    for name, chance in chances.items():
        formula = substitute(posterior.in_full(chance), {total: whole for whole, total in posterior.sums.items()})
        for constant, value in values.items():
            formula = (
                substitute(formula, {constant: value})
                if constant.is_Symbol
                else substitute_entries(formula, constant, value)
            )
        results[name] = tidy_sums(formula)
    board.result(results)
    board.say("succession.moral")
