"""The number game for any space and any data: K hypotheses and N examples. The judge takes a set for its size."""

from functools import cache

from sympy import And, Expr, Limit, Product, S, Sum, Symbol, log, oo

from derivations.inference.concepts.model import (
    ANSWER,
    DATA,
    EVIDENCE,
    EXAMPLE,
    INTERVALS,
    MAP,
    MLE,
    NEW,
    RULES,
    SHARE,
    WEIGHT,
    K,
    N,
    bayes,
    belongs,
    chance,
    evidence,
    h,
    independent_examples,
    j,
    k,
    likelihood,
    model_average,
    n,
    one_example,
    posterior,
    prior,
    size,
    weigh,
)
from derivations.inference.core.board import Board
from derivations.inference.core.statement import stated
from derivations.logic.probability import sum_over_cases
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE, UNIT, Domain
from derivations.terms.symbols import vector
from derivations.terms.written import Bracket, Factors, Minus, Over, Power, Terms

_holds, _fits, _says = map(vector, "mcy")
_ratio = Symbol("r")
_BIT = Domain(S.Zero, S.One, integer=True)
_HYPOTHESIS = Domain(S.One, K, integer=True)

CONTEXT = Context(
    {N: SIZE, K: SIZE, j: _HYPOTHESIS, k: _HYPOTHESIS, n: Domain(S.One, N, integer=True), SHARE: UNIT, _ratio: UNIT}
    | {h[k]: SIZE, WEIGHT[k]: POSITIVE, _holds[k, n]: _BIT, _fits[k]: _BIT, _says[k]: _BIT}
)


def strong_sampling(board: Board) -> None:
    one = one_example(h[k])
    board.say("concept_likelihood.question", h=h[k], size=size(h[k]), holds=_holds[k, n], x=EXAMPLE)
    board.by(stated(one, Over(_holds[k, n], size(h[k])), board.context), "concept_likelihood.strong")
    board.define(_fits[k], Product(_holds[k, n], (n, 1, N)), "concept_likelihood.consistent")
    board.say("concept_likelihood.independent", count=N, data=DATA)
    board.by(independent_examples(h[k], board.context), "concept_likelihood.product")
    board.equals(Product(Over(_holds[k, n], size(h[k])), (n, 1, N)), "concept_likelihood.strong")
    board.equals(Factors(chance(size(h[k])), Product(_holds[k, n], (n, 1, N))), "concept_likelihood.pull_out")
    board.result({likelihood(h[k]): _likelihood(k)})
    board.say("concept_likelihood.moral")


def bayes_rule(board: Board) -> None:
    board.context = _in_general()
    board.say("concept_posterior.question", count=K)
    board.by(evidence(h, board.context), "evidence.sum_rule")
    board.equals(Sum(_joint(j), (j, 1, K)), "concept_posterior.insert")
    board.by(bayes(h[k], board.context), "posterior.bayes")
    board.result({posterior(h[k]): Over(Factors(_fits[k], prior(h[k])), Factors(Power(size(h[k]), N), EVIDENCE))})
    board.say("concept_posterior.moral")


def odds(board: Board) -> None:
    board.context = _if_consistent()
    board.say("concept_odds.question", first=h[j], second=h[k], evidence=EVIDENCE)
    board.start(Over(posterior(h[j]), posterior(h[k])))
    board.equals(Factors(_prior_odds(j, k), Over(likelihood(h[j]), likelihood(h[k]))), "posterior.bayes")
    board.equals(_odds(j, k), "concept_posterior.insert")
    board.say("concept_odds.moral")


def estimates(board: Board) -> None:
    board.context = _in_general()
    board.say("concept_estimates.question", map=MAP, mle=MLE)
    log_prior, normaliser = log(prior(h[k])), Minus(log(EVIDENCE))
    board.start(log(posterior(h[k])))
    board.equals(Terms(log_prior, log(likelihood(h[k])), normaliser), "posterior.bayes")
    shortfall = Minus(Factors(N, log(size(h[k]))))
    board.equals(Terms(log_prior, log(_fits[k]), shortfall, normaliser), "concept_posterior.insert")
    board.say("concept_estimates.moral", count=N, fits=log(_fits[k]))


def convergence(board: Board) -> None:
    board.context = _if_consistent()
    board.say("concept_convergence.question", small=h[j], large=h[k])
    board.start(posterior(h[k]))
    board.then(Sign.AT_MOST, Over(posterior(h[k]), posterior(h[j])), "concept_convergence.at_most_one")
    board.equals(_odds(k, j), "concept_convergence.odds")
    board.say("concept_convergence.suppose", small=h[j], ratio=_ratio, range=And(_ratio > 0, _ratio < 1))
    board.claim(
        Limit(Factors(_prior_odds(k, j), Power(_ratio, N)), N, oo), Sign.EQUAL, S.Zero, "concept_convergence.geometric"
    )
    board.say("concept_convergence.moral")


def averaging(board: Board) -> None:
    board.context = _in_general()
    board.say("concept_predictive.question", x=NEW, answer=ANSWER, says=_says[k], h=h[k])
    board.by(stated(belongs(NEW, h[k]), _says[k], board.context), "concept_predictive.certain")
    board.by(model_average(NEW, h, board.context), "concept_predictive.average")
    board.equals(Sum(Factors(_says[k], posterior(h[k])), (k, 1, K)), "concept_predictive.certain")
    board.result({belongs(NEW): Factors(Over(1, EVIDENCE), Sum(_joint(k, _says[k]), (k, 1, K)))})
    board.say("concept_predictive.moral")


def plugging_in(board: Board) -> None:
    board.context = _in_general()
    board.say("concept_plug_in.question", h=h[j], says=_says[j])
    board.start(size(Terms(Sum(Factors(_says[k], posterior(h[k])), (k, 1, K)), Minus(_says[j]))))
    gap = Bracket(Terms(_says[k], Minus(_says[j])))
    board.equals(size(Sum(Factors(gap, posterior(h[k])), (k, 1, K))), "concept_plug_in.adds_up")
    board.then(Sign.AT_MOST, Terms(1, Minus(posterior(h[j]))), "concept_plug_in.others")
    board.say("concept_plug_in.moral")


def mixture(board: Board) -> None:
    by_rules, by_intervals = likelihood(RULES), likelihood(INTERVALS)
    rest, u, v = Terms(1, Minus(SHARE)), Symbol("u"), Symbol("v")
    board.context = board.context.within({u: POSITIVE, v: POSITIVE})
    for name, value in {prior(RULES): SHARE, prior(INTERVALS): rest, by_rules: u, by_intervals: v}.items():
        board.recall(stated(name, value, board.context))
    board.recall(sum_over_cases(EVIDENCE, [RULES, INTERVALS], board.context))
    board.say("concept_mixture.question", rules=RULES, intervals=INTERVALS, share=SHARE, evidence=by_rules)
    total = Terms(Factors(SHARE, by_rules), Factors(rest, by_intervals))
    board.by(bayes(RULES, board.context), "posterior.bayes", Over(Factors(SHARE, by_rules), total))
    board.by(bayes(INTERVALS, board.context), "concept_mixture.otherwise", Terms(1, Minus(posterior(RULES))))
    board.result(
        {Over(posterior(RULES), posterior(INTERVALS)): Factors(Over(SHARE, rest), Over(by_rules, by_intervals))}
    )
    board.say("concept_mixture.moral", share=SHARE)


@cache
def _in_general() -> Context:
    """What the size principle and Bayes' rule have shown of hypotheses j and k, whose priors are any weights."""
    board = Board(CONTEXT.defining({_fits[k]: Product(_holds[k, n], (n, 1, N))}), ())
    for i in (j, k):
        weigh(board, h[i], WEIGHT[i], Over(_holds[i, n], size(h[i])), _likelihood(i))
    board.recall(evidence(h, board.context))
    return board.context.freeing(_fits[k])


def _if_consistent() -> Context:
    return _in_general().defining({_fits[k]: S.One})


def _likelihood(i: Symbol) -> Expr:
    return Over(_fits[i], Power(size(h[i]), N))


def _joint(i: Symbol, *before: Expr) -> Expr:
    return Over(Factors(*before, _fits[i], prior(h[i])), Power(size(h[i]), N))


def _prior_odds(first: Symbol, second: Symbol) -> Expr:
    return Over(prior(h[first]), prior(h[second]))


def _odds(first: Symbol, second: Symbol) -> Expr:
    return Factors(_prior_odds(first, second), Power(Over(size(h[second]), size(h[first])), N))
