"""The naive Bayes model, its likelihood, and the dice and coin problems that this falls into."""

from sympy import Expr, Product, Sum

from derivations.inference.classifier.model import (
    CLASSES,
    COIN,
    COUNTS,
    DIE,
    EXAMPLES,
    FEATURES,
    MODEL,
    C,
    J,
    N,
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
from derivations.inference.core.statement import stated, within
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Power

_row = feature.base[n]


def state_model(board: Board) -> None:
    board.say("naive.examples", data=data, N=N, n=n, label=label, C=C, J=J, row=_row, feature=feature, j=j)
    board.by(stated(p(is_c(label), given=(pi.base,)), pi, board.context), "naive.class_prior")
    board.say("naive.independent", c=c, j=j, theta=theta)
    in_a_class = p(_row, given=(is_c(label), theta.base))
    board.by(stated(in_a_class, Product(COIN.observation.named, FEATURES), board.context), "naive.assumption")
    board.equals(Product(COIN.observation.formula, FEATURES), "model.spelt_out")
    supports = (within(each.variate, each.support) for each in (DIE.observation, DIE.prior, COIN.prior))
    board.say("model.unknowns", unknowns=(pi, theta))
    board.say("model.conditions", conditions=(*supports, *MODEL.context.conditions))


def derive_likelihood(board: Board) -> None:
    one = p(_row, label, given=(pi.base, theta.base))
    if_class_c = Factors(pi, Product(COIN.observation.formula, FEATURES))
    board.say("naive.one_example", indicator=in_class)
    board.by(stated(one, substitute(if_class_c, {c: label}), board.context), "naive.product_rule")
    by_class = Product(Power(if_class_c, in_class), CLASSES)
    board.equals(by_class, "naive.pick")

    board.say("naive.all_examples")
    present, absent = (Sum(Factors(in_class, x), EXAMPLES) for x in (feature, 1 - feature))
    coins = _over_coins(Factors(theta**present, (1 - theta) ** absent))
    board.by(stated(likelihood, Product(one, EXAMPLES), board.context), "likelihood.independence")
    board.equals(Product(by_class, EXAMPLES), "likelihood.insert")
    board.equals(Factors(Product(pi ** COUNTS[class_count], CLASSES), coins), "likelihood.collect")

    board.say("naive.count")
    board.define(class_count, COUNTS[class_count], words("naive.class_count", c=c))
    board.define(feature_count, COUNTS[feature_count], words("naive.feature_count", j=j))
    board.claim(absent, Sign.EQUAL, class_count - feature_count, "naive.the_rest")
    board.claim(Sum(class_count, CLASSES), Sign.EQUAL, N, "naive.once")
    in_counts = Factors(DIE.likelihood.expr, _over_coins(COIN.likelihood.expr))
    board.result({likelihood: in_counts})
    board.rewrite(likelihood, in_counts)


def factorise(board: Board) -> None:
    one_coin, labels = vector("L")[j, c], p(label.base, given=(pi.base,))
    board.say("naive.dice", C=C, N=N)
    board.by(stated(labels, Product(DIE.observation.named, EXAMPLES), board.context), "naive.rolls")
    board.equals(DIE.likelihood.expr, "naive.as_dice")
    board.say("naive.coin", j=j, c=c, tosses=class_count, heads=feature_count)
    board.define(one_coin, Product(Power(COIN.observation.named, in_class), EXAMPLES), words("naive.tosses", c=c))
    board.equals(COIN.likelihood.expr, "naive.as_coin")
    board.result({likelihood: Factors(labels, _over_coins(one_coin))})
    board.say("naive.separate", coins=Factors(J, C))


def _over_coins(factor: Expr) -> Expr:
    return Product(factor, FEATURES, CLASSES)
