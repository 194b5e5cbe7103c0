"""Normalising scores that are too small for a floating-point number."""

from sympy import Expr, S, Sum, Symbol, exp, expand_log, log

from derivations.inference.classifier.prediction import chance_of_feature, normalised, score
from derivations.inference.classifier.symbols import (
    CLASSES,
    FEATURES,
    WITH_DATA,
    C,
    c,
    joint,
    pi_bar,
    prediction,
    theta_bar,
)
from derivations.inference.core.board import Board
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
    board.context = WITH_DATA.within({pi_bar: UNIT, theta_bar: UNIT}).defining({joint: score(pi_bar, theta_bar)})
    board.say("logarithms.add")
    board.define(log_score, log(joint), "logarithms.log_score")
    board.equals(sum_of_logarithms(), "plug_in.logarithm")

    # What follows holds for any scores, and for any shift until one is chosen.
    board.context = WITH_DATA.within({log_score: REAL, shift: REAL}).defining({prediction: normalised(exp(log_score))})
    total = Sum(shifted, CLASSES)
    board.say("logarithms.obstacle", score=exp(log_score), shift=shift)
    board.start(log(Sum(exp(log_score), CLASSES)))
    board.equals(log(Factors(exp(shift), total)), words("logarithms.take_out", factor=exp(shift)))
    board.equals(Terms(shift, log(total)), "plug_in.logarithm")

    board.say("logarithms.choose")
    board.define(shift, LARGEST, "logarithms.largest")
    board.claim(total, Sign.AT_LEAST, S.One, "logarithms.one_is_one")
    board.claim(total, Sign.AT_MOST, C, "logarithms.none_above")
    board.say("logarithms.cancels", factor=exp(shift))
    board.result({prediction: normalised(shifted)})


def sum_of_logarithms() -> Expr:
    return Terms(log(pi_bar), Sum(expand_log(log(chance_of_feature(theta_bar)), force=True), FEATURES))
