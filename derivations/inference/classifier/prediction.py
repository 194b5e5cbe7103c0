"""The posterior of all the parameters, and the class of a new case with the parameters averaged out."""

from functools import partial

from sympy import Basic, Expr, Product, S, Sum

from derivations.families.continuous import DIRICHLET
from derivations.families.supports import over
from derivations.inference.classifier.model import (
    CLASSES,
    COIN,
    DIE,
    FEATURES,
    MODEL,
    UNKNOWNS,
    A,
    Unknown,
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
    over_classes,
    p,
    pi,
    pi_bar,
    prediction,
    theta,
    theta_bar,
    with_counts,
)
from derivations.inference.core.board import Board
from derivations.inference.core.statement import stated
from derivations.logic.cases import by_cases
from derivations.logic.probability import bayes_rule, conditioned, product_rule, sum_rule
from derivations.logic.rules import Rule, by_integration
from derivations.logic.theorem import Theorem
from derivations.models.independence import independence, over_plate
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Over

_updated = vector("alphaprime")[c]


def derive_posterior(board: Board) -> None:
    board.context = with_counts(board.context)
    prior, posterior = p(*UNKNOWNS), p(*UNKNOWNS, given=(data,))
    board.say("smoothing.prior", alpha=alpha, a=a, b=b)
    priors = Factors(DIE.prior.named, Product(COIN.prior.named, FEATURES, CLASSES))
    board.by(stated(prior, priors, board.context), "smoothing.independent")
    board.say("smoothing.update")
    board.define(_updated, DIE.posterior.positional[0], "naive.as_dice")
    board.by(bayes_rule(posterior, likelihood, prior, board.context), "generative.bayes")
    each = Factors(_die_posterior(), Product(COIN.posterior.named, FEATURES, CLASSES))
    board.proportional(each, UNKNOWNS, "smoothing.each_posterior")
    board.say("smoothing.normalised")


def derive_predictive(board: Board) -> None:
    board.context = with_counts(board.context).defining({_updated: DIE.posterior.positional[0]})
    board.say("smoothing.question", x=new_feature.base, y=new_label)
    board.define(A, Sum(alpha, CLASSES), "smoothing.total")
    board.define(pi_bar, DIE.posterior.over(Factors(pi, _die_posterior())), "smoothing.mean")
    board.equals(DIE.mean, "naive.as_dice", _by_integrating(board, DIE, pi))
    board.keep()
    board.define(theta_bar, _over_coin(Factors(theta, COIN.posterior.named)), "smoothing.mean")
    board.equals(COIN.mean, "naive.as_coin", _by_integrating(board, COIN, theta))
    board.keep()

    board.say("smoothing.linear")
    die = _sum_rule(board, is_c(new_label), (), DIE, pi)
    board.recall(die, DIE.mean, _by_integrating(board, DIE, pi))
    of_class = die.claim.left
    board.claim(of_class, Sign.EQUAL, pi_bar, "smoothing.average_die")
    board.keep()
    toss = chance_of_feature(theta)
    coin = _sum_rule(board, new_feature, (is_c(new_label),), COIN, toss)
    board.by(coin, "smoothing.average", _over_coin(Factors(toss, COIN.posterior.named)))
    in_two_cases = by_cases(new_feature, _by_integrating(board, COIN, theta, 1 - theta))
    board.equals(chance_of_feature(theta_bar), words("smoothing.two_cases", x=new_feature), in_two_cases)
    board.keep()

    features = over_plate(MODEL, coin.claim.left, board.context)
    board.recall(features)
    by_product = product_rule(joint, [features.claim.left, of_class], board.context)
    board.by(by_product, "smoothing.factorises", Factors(of_class, features.claim.right))
    board.equals(score(pi_bar, theta_bar), "smoothing.insert")
    board.keep()

    board.say("smoothing.bayes")
    board.recall(conditioned(prediction, joint, over_classes, board.context))
    board.result({prediction: score(pi_bar, theta_bar)}, Sign.PROPORTIONAL, (c,))
    board.say("smoothing.never_zero", a=a, b=b)
    board.claim(theta_bar, Sign.GREATER, S.Zero, words("smoothing.as", condition=a > 0))
    board.claim(theta_bar, Sign.LESS, S.One, words("smoothing.as", condition=b > 0))


def chance_of_feature(chance: Expr) -> Expr:
    return substitute(COIN.observation.formula, {feature: new_feature, theta: chance})


def score(of_class: Expr, of_feature: Expr) -> Expr:
    """The probability of class c together with the new case's features, under these estimates."""
    return Factors(of_class, Product(chance_of_feature(of_feature), FEATURES))


def normalised(weight: Expr) -> Expr:
    return Over(weight, Sum(weight, CLASSES))


def _sum_rule(board: Board, outcome: Basic, given: tuple[Basic, ...], unknown: Unknown, chance: Expr) -> Theorem:
    """p(outcome | given, D) is the average of the outcome's chance over the unknown's posterior."""
    posterior, parameter, prior = unknown.conditional.theorem, MODEL.draw(unknown.name), unknown.prior
    name, draw = p(outcome, given=(*given, data)), p(outcome, given=(*given, parameter))
    board.recall(posterior)
    board.recall(stated(draw, chance, board.context))
    independent = [independence(MODEL, [outcome], [data], draw.given), independence(MODEL, [parameter], given, [data])]
    total = partial(over, variable=unknown.name, support=prior.support, categories=prior.categories)
    return sum_rule(name, draw, posterior.claim.left, total, board.context, independent)


def _by_integrating(board: Board, unknown: Unknown, *functions: Expr) -> Rule:
    """Each function times the posterior is the kernel of another member of its family."""
    members = (unknown.integration(function).distribution for function in functions)
    return by_integration(*(member.integrates_to_one(board.context) for member in members))


def _die_posterior() -> Expr:
    return DIRICHLET(pi, {"alpha": _updated}, DIE.prior.categories).named


def _over_coin(body: Expr) -> Expr:
    return over(body, theta, COIN.prior.support)
