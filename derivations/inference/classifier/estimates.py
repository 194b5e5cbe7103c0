"""The estimates of the dice and the coin, put to the test of the classifier's own likelihood."""

from sympy import Eq, Function, S, Sum, expand_log, log

from derivations.inference.classifier.model import (
    CLASSES,
    COIN,
    DIE,
    FEATURES,
    UNKNOWNS,
    N,
    class_count,
    feature_count,
    likelihood,
    pi,
    pi_hat,
    theta,
    theta_hat,
    with_counts,
)
from derivations.inference.core.board import Board
from derivations.terms.binding import peel, substitute
from derivations.terms.claim import Sign
from derivations.terms.derivative import derivative
from derivations.terms.nodes import At, Partial
from derivations.terms.written import Terms


def maximum_likelihood(board: Board) -> None:
    board.context = with_counts(board.context, least=1)
    board.say("plug_in.borrow")
    board.define(pi_hat, DIE.mle, "naive.as_dice")
    board.define(theta_hat, COIN.mle, "naive.as_coin")

    ell = Function("ell")(*UNKNOWNS)
    of_face, of_coin = (
        expand_log(log(part), force=True) for part in (peel(DIE.likelihood.expr)[0], COIN.likelihood.expr)
    )
    board.say("plug_in.confirm", interior=(feature_count > 0) & (feature_count < class_count))
    board.define(ell, log(likelihood), "plug_in.log_likelihood")
    board.equals(Terms(Sum(of_face, CLASSES), Sum(of_coin, FEATURES, CLASSES)), "plug_in.logarithm")
    by_pi, by_theta = derivative(of_face, pi), derivative(of_coin, theta)
    board.claim(Partial(ell, pi), Sign.EQUAL, by_pi, "plug_in.one_term")
    board.claim(Partial(ell, theta), Sign.EQUAL, by_theta, "plug_in.one_term")

    board.say("plug_in.conditions", theta=theta, pi=pi)
    for unknown, hat, slope, value, reason in (
        (theta, theta_hat, by_theta, S.Zero, "plug_in.flat"),
        (pi, pi_hat, by_pi, N, "plug_in.multiplier"),
    ):
        board.start(At(Partial(ell, unknown), unknown, hat))
        board.equals(substitute(slope, {unknown: hat}), "plug_in.at_estimate")
        board.equals(value, reason)
    board.claim(Sum(pi_hat, CLASSES), Sign.EQUAL, S.One, "plug_in.constraint")
    board.say("plug_in.concave")
    board.result({pi_hat: DIE.mle, theta_hat: COIN.mle})
    board.say("plug_in.ends", never=Eq(feature_count, 0), always=Eq(feature_count, class_count), hat=theta_hat)
