"""The posterior of all the parameters, and the class of a new case with the parameters averaged out."""

from sympy import Expr, Integral, Product, S, Sum

from derivations.inference.classifier.borrowed import coin, dice
from derivations.inference.classifier.likelihood import in_counts
from derivations.inference.classifier.symbols import (
    CLASSES,
    FEATURES,
    UNKNOWNS,
    A,
    C,
    a,
    alpha,
    b,
    c,
    data,
    feature,
    is_c,
    joint,
    likelihood,
    new_feature,
    new_label,
    p,
    pi,
    pi_bar,
    prediction,
    theta,
    theta_bar,
    with_counts,
)
from derivations.inference.core.board import Board
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.nodes import SimplexIntegral
from derivations.terms.written import Factors, Over


def derive_posterior(board: Board) -> None:
    board.context = with_counts().defining({likelihood: in_counts()})
    prior, posterior = p(*UNKNOWNS), p(*UNKNOWNS, given=(data,))
    board.say("smoothing.prior", alpha=alpha, a=a, b=b)
    board.define(prior, Factors(dice().prior, Product(coin().prior, FEATURES, CLASSES)), "smoothing.independent")
    board.say("smoothing.update")
    for name, body in dice().updates.items():
        board.define(name, body, "naive.as_dice")
    board.given(posterior, Sign.PROPORTIONAL, Factors(likelihood, prior), "generative.bayes")
    each = Factors(dice().posterior, Product(coin().posterior, FEATURES, CLASSES))
    board.proportional(each, UNKNOWNS, "smoothing.each_posterior")
    board.say("smoothing.normalised")


def derive_predictive(board: Board) -> None:
    board.context = with_counts().defining(dice().updates)
    of_class, of_feature = p(is_c(new_label), given=(data,)), p(new_feature, given=(is_c(new_label), data))
    board.say("smoothing.question", x=new_feature.base, y=new_label)
    board.define(A, Sum(alpha, CLASSES), "smoothing.total")
    board.define(pi_bar, SimplexIntegral(Factors(pi, dice().posterior), pi.base, C), "smoothing.mean")
    board.equals(dice().predictive, "naive.as_dice")
    board.define(theta_bar, _averaged(theta), "smoothing.mean")
    board.equals(coin().predictive, "naive.as_coin")
    board.remember({pi_bar: dice().predictive, theta_bar: coin().predictive})

    board.say("smoothing.linear")
    board.define(of_class, pi_bar, "smoothing.average_die")
    board.define(of_feature, _averaged(chance_of_feature(theta)), "smoothing.average")
    board.equals(chance_of_feature(theta_bar), words("smoothing.two_cases", x=new_feature))
    board.remember({of_feature: chance_of_feature(theta_bar)})
    board.define(joint, Factors(of_class, Product(of_feature, FEATURES)), "smoothing.factorises")
    board.equals(score(pi_bar, theta_bar), "smoothing.insert")

    board.say("smoothing.bayes")
    board.remember({prediction: normalised(joint)})
    board.result({prediction: score(pi_bar, theta_bar)}, Sign.PROPORTIONAL, (c,))
    board.say("smoothing.never_zero", a=a, b=b)
    board.claim(theta_bar, Sign.GREATER, S.Zero, words("smoothing.as", condition=a > 0))
    board.claim(theta_bar, Sign.LESS, S.One, words("smoothing.as", condition=b > 0))


def chance_of_feature(chance: Expr) -> Expr:
    return substitute(coin().observation.formula, {feature: new_feature, theta: chance})


def score(of_class: Expr, of_feature: Expr) -> Expr:
    """The probability of class c together with the new case's features, under these estimates."""
    return Factors(of_class, Product(chance_of_feature(of_feature), FEATURES))


def normalised(weight: Expr) -> Expr:
    return Over(weight, Sum(weight, CLASSES))


def _averaged(function: Expr) -> Expr:
    return Integral(Factors(function, coin().posterior), (theta, 0, 1))
