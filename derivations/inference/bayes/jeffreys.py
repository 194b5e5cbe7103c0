"""The Jeffreys prior of a model that asks for it, derived from the Fisher information."""

from sympy import S

from derivations.families.family import Improper
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.statement import stated
from derivations.inference.estimation.curvature import Information, information_matrix
from derivations.logic.quoted import Quotation
from derivations.terms.claim import Sign
from derivations.terms.written import Power


def jeffreys_prior(board: Board, analysis: Analysis, likelihood: Likelihood) -> Information:
    """Reading the model has found each formula. Here the judge confirms it, before Bayes' rule may use it."""
    model, domains = analysis.model, board.context.domains
    board.say("prior.question")
    information = information_matrix(board, analysis, likelihood)
    board.say("prior.each" if model.unknowns[1:] else "prior.root")
    for theta, kind in model.improper_priors.items():
        if kind is Improper.JEFFREYS:
            name, formula = model.factor(theta), model.distribution(theta).formula
            entry = information.diagonal[theta]
            board.quote(Quotation.JEFFREYS_PRIOR, name, Sign.PROPORTIONAL, Power(entry.written, S.Half))
            board.equals(Power(entry.value, S.Half), "prior.insert")
            board.proportional(formula, (theta,), "likelihood.drop_constants")
            board.recall(stated(name, formula, board.context))
    board.context = board.context.within(domains)
    return information
