"""Normalising scores that are too small for a floating-point number."""

from sympy import Expr, S, Sum, Symbol, exp, expand_log, log

from derivations.inference.classifier.model import (
    CLASSES,
    FEATURES,
    C,
    c,
    joint,
    pi_bar,
    prediction,
    theta_bar,
)
from derivations.inference.classifier.prediction import chance_of_feature, normalised
from derivations.inference.core.board import Board
from derivations.logic.cases import by_largest_term
from derivations.phrases import words
from derivations.terms.claim import Sign
from derivations.terms.domain import REAL, UNIT
from derivations.terms.nodes import Largest
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Terms

log_score, shift = vector("s")[c], Symbol("m")
LARGEST = Largest(log_score, CLASSES)
shifted = exp(log_score - shift)


def log_sum_exp(board: Board) -> None:
    board.context = board.context.freeing(pi_bar, theta_bar).within({pi_bar: UNIT, theta_bar: UNIT})
    board.say("logarithms.add")
    board.define(log_score, log(joint), "logarithms.log_score")
    board.equals(sum_of_logarithms(), "plug_in.logarithm")

    # What follows holds for any scores, and for any shift until one is chosen.
    board.rewrite(prediction, normalised(exp(log_score)))
    board.context = board.context.freeing(log_score).within({log_score: REAL, shift: REAL})
    total = Sum(shifted, CLASSES)
    board.say("logarithms.obstacle", score=exp(log_score), shift=shift)
    board.start(log(Sum(exp(log_score), CLASSES)))
    board.equals(log(Factors(exp(shift), total)), words("logarithms.take_out", factor=exp(shift)))
    board.equals(Terms(shift, log(total)), "plug_in.logarithm")

    board.say("logarithms.choose")
    board.define(shift, LARGEST, "logarithms.largest")
    board.claim(total, Sign.AT_LEAST, S.One, "logarithms.one_is_one", by_largest_term)
    board.claim(total, Sign.AT_MOST, C, "logarithms.none_above", by_largest_term)
    board.say("logarithms.cancels", factor=exp(shift))
    board.result({prediction: normalised(shifted)})


def sum_of_logarithms() -> Expr:
    return Terms(log(pi_bar), Sum(expand_log(log(chance_of_feature(theta_bar)), force=True), FEATURES))
