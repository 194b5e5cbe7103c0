"""The number game for any space and any data: K hypotheses and N examples."""

from sympy import And, Expr, Limit, Product, S, Sum, Symbol, log, oo

from derivations.inference.concepts.symbols import (
    ANSWER,
    DATA,
    EVIDENCE,
    INTERVALS,
    MAP,
    MLE,
    NEW,
    RULES,
    SHARE,
    K,
    N,
    belongs,
    h,
    likelihood,
    posterior,
    prior,
    size,
)
from derivations.inference.core.board import Board
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE, UNIT, Domain
from derivations.terms.nodes import term
from derivations.terms.symbols import vector
from derivations.terms.written import Bracket, Factors, Minus, Over, Power, Terms

j, k, n = Symbol("j"), Symbol("k"), Symbol("n")
_x, _holds, _fits, _weight, _says = map(vector, "xmcwy")
_ratio = Symbol("r")
_BIT = Domain(S.Zero, S.One, integer=True)
_HYPOTHESIS = Domain(S.One, K, integer=True)

CONTEXT = Context(
    domains={
        N: SIZE,
        K: SIZE,
        j: _HYPOTHESIS,
        k: _HYPOTHESIS,
        n: Domain(S.One, N, integer=True),
        SHARE: UNIT,
        _ratio: UNIT,
    }
    | {h[k]: SIZE, _weight[k]: POSITIVE, _holds[k, n]: _BIT, _fits[k]: _BIT, _says[k]: _BIT},
    # Each prior is any positive number.
    definitions={prior(h[i]): _weight[i] for i in (j, k)},
)


def strong_sampling(board: Board) -> None:
    one = term("p", _x[n], given=(h[k],))
    board.say("concept_likelihood.question", h=h[k], size=size(h[k]), holds=_holds[k, n], x=_x[n])
    board.define(one, Over(_holds[k, n], size(h[k])), "concept_likelihood.strong")
    board.define(_fits[k], Product(_holds[k, n], (n, 1, N)), "concept_likelihood.consistent")
    board.say("concept_likelihood.independent", count=N, data=DATA)
    board.define(likelihood(h[k]), Product(one, (n, 1, N)), "concept_likelihood.product")
    board.equals(Product(Over(_holds[k, n], size(h[k])), (n, 1, N)), "concept_likelihood.strong")
    board.equals(Factors(_chance(k), Product(_holds[k, n], (n, 1, N))), "concept_likelihood.pull_out")
    board.result({likelihood(h[k]): _likelihood(k)})
    board.say("concept_likelihood.moral")


def bayes_rule(board: Board) -> None:
    board.remember({likelihood(h[i]): _likelihood(i) for i in (j, k)})
    board.say("concept_posterior.question", count=K)
    board.define(EVIDENCE, Sum(Factors(likelihood(h[j]), prior(h[j])), (j, 1, K)), "evidence.sum_rule")
    board.equals(Sum(_joint(j), (j, 1, K)), "concept_posterior.insert")
    board.define(posterior(h[k]), Over(Factors(likelihood(h[k]), prior(h[k])), EVIDENCE), "posterior.bayes")
    board.result({posterior(h[k]): Over(Factors(_fits[k], prior(h[k])), Factors(Power(size(h[k]), N), EVIDENCE))})
    board.say("concept_posterior.moral")


def odds(board: Board) -> None:
    _suppose_consistent(board)
    board.say("concept_odds.question", first=h[j], second=h[k], evidence=EVIDENCE)
    board.start(Over(posterior(h[j]), posterior(h[k])))
    board.equals(Factors(_prior_odds(j, k), Over(likelihood(h[j]), likelihood(h[k]))), "posterior.bayes")
    board.equals(_odds(j, k), "concept_posterior.insert")
    board.say("concept_odds.moral")


def estimates(board: Board) -> None:
    _suppose_posterior(board)
    board.remember({likelihood(h[k]): _likelihood(k)})
    board.say("concept_estimates.question", map=MAP, mle=MLE)
    log_prior, normaliser = log(prior(h[k])), Minus(log(EVIDENCE))
    board.start(log(posterior(h[k])))
    board.equals(Terms(log_prior, log(likelihood(h[k])), normaliser), "posterior.bayes")
    shortfall = Minus(Factors(N, log(size(h[k]))))
    board.equals(Terms(log_prior, log(_fits[k]), shortfall, normaliser), "concept_posterior.insert")
    board.say("concept_estimates.moral", count=N, fits=log(_fits[k]))


def convergence(board: Board) -> None:
    _suppose_consistent(board)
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
    _suppose_posterior(board)
    board.say("concept_predictive.question", x=NEW, answer=ANSWER, says=_says[k], h=h[k])
    board.define(belongs(NEW, h[k]), _says[k], "concept_predictive.certain")
    average = Sum(Factors(belongs(NEW, h[k]), posterior(h[k])), (k, 1, K))
    board.define(belongs(NEW), average, "concept_predictive.average")
    board.equals(Sum(Factors(_says[k], posterior(h[k])), (k, 1, K)), "concept_predictive.certain")
    board.result({belongs(NEW): Factors(Over(1, EVIDENCE), Sum(_joint(k, _says[k]), (k, 1, K)))})
    board.say("concept_predictive.moral")


def plugging_in(board: Board) -> None:
    _suppose_posterior(board)
    board.say("concept_plug_in.question", h=h[j], says=_says[j])
    board.start(size(Terms(Sum(Factors(_says[k], posterior(h[k])), (k, 1, K)), Minus(_says[j]))))
    gap = Bracket(Terms(_says[k], Minus(_says[j])))
    board.equals(size(Sum(Factors(gap, posterior(h[k])), (k, 1, K))), "concept_plug_in.adds_up")
    board.then(Sign.AT_MOST, Terms(1, Minus(posterior(h[j]))), "concept_plug_in.others")
    board.say("concept_plug_in.moral")


def mixture(board: Board) -> None:
    by_rules, by_intervals = likelihood(RULES), likelihood(INTERVALS)
    unknowns = {by_rules: Symbol("u"), by_intervals: Symbol("v")}
    board.context = board.context.defining(unknowns).within(dict.fromkeys(unknowns.values(), POSITIVE))
    rest = Terms(1, Minus(SHARE))
    board.say("concept_mixture.question", rules=RULES, intervals=INTERVALS, share=SHARE, evidence=by_rules)
    total = Terms(Factors(SHARE, by_rules), Factors(rest, by_intervals))
    board.define(posterior(RULES), Over(Factors(SHARE, by_rules), total), "posterior.bayes")
    board.define(posterior(INTERVALS), Terms(1, Minus(posterior(RULES))), "concept_mixture.otherwise")
    board.result(
        {Over(posterior(RULES), posterior(INTERVALS)): Factors(Over(SHARE, rest), Over(by_rules, by_intervals))}
    )
    board.say("concept_mixture.moral", share=SHARE)


def _suppose_posterior(board: Board) -> None:
    board.remember({EVIDENCE: Sum(_joint(j), (j, 1, K))})
    board.remember({posterior(h[i]): Over(_joint(i), EVIDENCE) for i in (j, k)})


def _suppose_consistent(board: Board) -> None:
    """The posterior as it was derived, for hypotheses that hold all of the data."""
    _suppose_posterior(board)
    board.remember({_fits[k]: S.One} | {likelihood(h[i]): _chance(i) for i in (j, k)})


def _chance(i: Symbol) -> Expr:
    return Over(1, Power(size(h[i]), N))


def _likelihood(i: Symbol) -> Expr:
    return Over(_fits[i], Power(size(h[i]), N))


def _joint(i: Symbol, *before: Expr) -> Expr:
    return Over(Factors(*before, _fits[i], prior(h[i])), Power(size(h[i]), N))


def _prior_odds(first: Symbol, second: Symbol) -> Expr:
    return Over(prior(h[first]), prior(h[second]))


def _odds(first: Symbol, second: Symbol) -> Expr:
    return Factors(_prior_odds(first, second), Power(Over(size(h[second]), size(h[first])), N))
