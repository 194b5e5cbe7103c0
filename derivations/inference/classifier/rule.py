"""Bayes' rule as a classifier, for any model of the features."""

from sympy import S, Sum, Symbol

from derivations.inference.classifier.symbols import CLASSES, WITH_DATA, c, is_c, p, pi
from derivations.inference.core.board import Board
from derivations.terms.claim import Sign
from derivations.terms.domain import POSITIVE
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Over


def bayes_rule(board: Board) -> None:
    x, y = Symbol("x"), Symbol("y")
    prior, conditional, posterior = p(is_c(y)), p(x, given=(is_c(y),)), p(is_c(y), given=(x,))
    any_density = vector("f")[c]
    board.context = WITH_DATA.within({any_density: POSITIVE}).defining({prior: pi, conditional: any_density})
    both = Factors(conditional, prior)

    board.say("generative.question", x=x, prior=prior, conditional=conditional)
    board.define(posterior, Over(both, p(x)), "generative.bayes")
    board.define(p(x), Sum(both, CLASSES), "generative.sum_rule")
    board.say("generative.denominator", c=c)
    board.claim(Sum(posterior, CLASSES), Sign.EQUAL, S.One, "generative.normalised")
    board.say("generative.drop")
    board.result({posterior: both}, Sign.PROPORTIONAL, (c,))
