"""Bayes' rule as a classifier, for any model of the features."""

from sympy import S, Symbol

from derivations.inference.classifier.model import c, is_c, over_classes, p, pi
from derivations.inference.core.board import Board
from derivations.inference.core.statement import stated
from derivations.logic.probability import bayes_formula, sum_rule
from derivations.terms.claim import Sign
from derivations.terms.domain import POSITIVE
from derivations.terms.symbols import vector
from derivations.terms.written import Factors


def bayes_rule(board: Board) -> None:
    x, y = Symbol("x"), Symbol("y")
    prior, conditional, posterior = p(is_c(y)), p(x, given=(is_c(y),)), p(is_c(y), given=(x,))
    any_density = vector("f")[c]
    board.context = board.context.within({any_density: POSITIVE})
    for name, formula in ((prior, pi), (conditional, any_density)):
        board.recall(stated(name, formula, board.context))

    board.say("generative.question", x=x, prior=prior, conditional=conditional)
    board.by(bayes_formula(posterior, conditional, prior, board.context), "generative.bayes")
    board.by(sum_rule(p(x), conditional, prior, over_classes, board.context), "generative.sum_rule")
    board.say("generative.denominator", c=c)
    board.claim(over_classes(posterior), Sign.EQUAL, S.One, "generative.normalised")
    board.say("generative.drop")
    board.result({posterior: Factors(conditional, prior)}, Sign.PROPORTIONAL, (c,))
