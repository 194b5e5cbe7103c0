"""The naive Bayes model, its likelihood, and the dice and coin problems that this falls into."""

from sympy import Eq, Expr, Product, Sum

from derivations.inference.classifier.borrowed import coin, dice
from derivations.inference.classifier.symbols import (
    CLASSES,
    COUNTS,
    EXAMPLES,
    FEATURES,
    WITH_DATA,
    C,
    J,
    N,
    between,
    c,
    class_count,
    data,
    feature,
    feature_count,
    in_class,
    is_c,
    j,
    label,
    likelihood,
    n,
    p,
    pi,
    theta,
)
from derivations.inference.core.board import Board
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Power

_row = feature.base[n]


def state_model(board: Board) -> None:
    board.context = WITH_DATA
    board.say("naive.examples", data=data, N=N, n=n, label=label, C=C, J=J, row=_row, feature=feature, j=j)
    board.define(p(is_c(label), given=(pi.base,)), pi, "naive.class_prior")
    board.say("naive.independent", c=c, j=j, theta=theta)
    board.define(p(_row, given=(is_c(label), theta.base)), Product(coin().observation, FEATURES), "naive.assumption")
    board.equals(Product(coin().observation.formula, FEATURES), "model.spelt_out")
    ranges = (between(1, label, C), between(0, pi, 1), between(0, theta, 1), Eq(Sum(pi, CLASSES), 1))
    board.say("model.unknowns", unknowns=(pi, theta))
    board.say("model.conditions", conditions=ranges)


def derive_likelihood(board: Board) -> None:
    board.context = WITH_DATA
    one = p(_row, label, given=(pi.base, theta.base))
    if_class_c = Factors(pi, Product(coin().observation.formula, FEATURES))
    board.say("naive.one_example", indicator=in_class)
    board.define(one, substitute(if_class_c, {c: label}), "naive.product_rule")
    by_class = Product(Power(if_class_c, in_class), CLASSES)
    board.equals(by_class, "naive.pick")

    board.say("naive.all_examples")
    present, absent = (Sum(Factors(in_class, x), EXAMPLES) for x in (feature, 1 - feature))
    coins = _over_coins(Factors(theta**present, (1 - theta) ** absent))
    board.define(likelihood, Product(one, EXAMPLES), "likelihood.independence")
    board.equals(Product(by_class, EXAMPLES), "likelihood.insert")
    board.equals(Factors(Product(pi ** COUNTS[class_count], CLASSES), coins), "likelihood.collect")

    board.say("naive.count")
    board.define(class_count, COUNTS[class_count], words("naive.class_count", c=c))
    board.define(feature_count, COUNTS[feature_count], words("naive.feature_count", j=j))
    board.claim(absent, Sign.EQUAL, class_count - feature_count, "naive.the_rest")
    board.claim(Sum(class_count, CLASSES), Sign.EQUAL, N, "naive.once")
    board.result({likelihood: in_counts()})


def factorise(board: Board) -> None:
    one_coin, labels = vector("L")[j, c], p(label.base, given=(pi.base,))
    board.context = WITH_DATA.defining({**COUNTS, likelihood: in_counts()})
    board.say("naive.dice", C=C, N=N)
    board.define(labels, Product(dice().observation, EXAMPLES), "naive.rolls")
    board.equals(dice().likelihood, "naive.as_dice")
    board.say("naive.coin", j=j, c=c, tosses=class_count, heads=feature_count)
    board.define(one_coin, Product(Power(coin().observation, in_class), EXAMPLES), words("naive.tosses", c=c))
    board.equals(coin().likelihood, "naive.as_coin")
    board.result({likelihood: Factors(labels, _over_coins(one_coin))})
    board.say("naive.separate", coins=Factors(J, C))


def in_counts() -> Expr:
    """The likelihood of the dice, times that of each coin."""
    return Factors(dice().likelihood, _over_coins(coin().likelihood))


def _over_coins(factor: Expr) -> Expr:
    return Product(factor, FEATURES, CLASSES)
