"""The posterior predictive: the probability of new data, averaged over the posterior."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace
from sympy import Basic, Eq, Expr, Indexed, Integral, Mul, S, Symbol, Tuple

from derivations.algebra.powers import Powers, as_gammas
from derivations.compute.calculator import Calculator
from derivations.families.family import Distribution
from derivations.families.kernel import Kernel
from derivations.families.recognition import recognise
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.finite import FinitePosterior
from derivations.inference.bayes.posterior import Average, Integrand, Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example, with_value
from derivations.inference.core.settings import NEXT, allows
from derivations.inference.core.solution import Quantity
from derivations.inference.core.statement import stated
from derivations.inference.core.statistics import counted_values
from derivations.inference.core.worked import equation
from derivations.inference.summaries.counts import successes
from derivations.inference.summaries.moments import conclude
from derivations.logic.probability import complement
from derivations.models.independence import independence
from derivations.models.naming import event
from derivations.models.support import widest_support
from derivations.phrases import words
from derivations.terms.assumption import Assumption
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.domain import SIZE, Domain
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Indicator, OrderStatistic, Term
from derivations.terms.symbols import Name, name_of, owner, vector
from derivations.terms.written import plain

Chances = dict[Term, Expr]


def predictive(board: Board, analysis: Analysis, posterior: Posterior) -> Chances:
    """Returns the probability of each outcome, if the outcomes are counted."""
    new, renewed = new_observation(board, analysis)
    name = analysis.names.p(new.whole(new.variate), given=(analysis.names.data,))
    board.say("predictive.question", x=new.whole(new.variate))
    if posterior.likelihood.statistics.counts:
        return _by_outcome(board, analysis, posterior, new, name)

    if new.total is not None and new.categories:
        board.grant(Eq(new.categories.sum(lambda count: count, new.variate), new.total))
    # A bound that all N observations set, the new one sets alone.
    bounds = tuple(
        bound.replace(lambda part: isinstance(part, OrderStatistic), lambda s: substitute(s.args[0], renewed))
        for bound in posterior.likelihood.bounds
    )
    # A finite posterior tries each value of the unknown, and any other integrates only within the bounds.
    flags = map(Indicator, bounds) if isinstance(posterior, FinitePosterior) else ()
    drawn = new_draw(board, analysis, name.subjects[0], Mul(plain(new.formula), *flags))
    integrand = Integrand(name, plain(new.formula), bounds, *drawn)
    average = _named_average(board, analysis, posterior, integrand, new, "predictive_family")
    analysis.report("predictive", at_new_observation, name, average, new, renewed, board.context)
    return {}


def new_observation(board: Board, analysis: Analysis) -> tuple[Distribution, dict[Expr, Expr]]:
    """The distribution of x̃, and the new name for each entry that an observation has."""
    model = analysis.model
    entries = [
        model.observation.variate,
        *(v for v in model.knowns if depends(v, model.index) and v != model.censoring),
    ]
    renewed = {entry: _for_new_observation(entry, analysis) for entry in entries}
    new = model.observation.substituted(renewed)
    domains = {renewed[entry]: model.context.domain_of(entry).substituted(renewed) for entry in entries[1:]}
    board.context = board.context.within({**domains, new.variate: widest_support(model).substituted(renewed)})
    return new, renewed


def at_new_observation(
    example: Example, name: Term, average: Average, new: Distribution, renewed: Mapping[Indexed, Expr], context: Context
) -> Quantity:
    problem, at = example.problem, example.problem.at
    quantity = example.general(average.formula, context, average.conditions)
    if at is None:
        return quantity
    example.values |= {owner(new.variate): at} | {owner(renewed[e]): v for e, v in problem.at_knowns.items()}
    sheet = example.board(context)
    if problem.has_data:
        features = (equation(renewed[e], value) for e, value in problem.at_knowns.items() if isinstance(e, Matrix))
        sheet.say("predictive.at", at=(*features, equation(new.whole(new.variate), at)))
    support, calculator = context.domain_of(new.variate), Calculator(sheet.context)
    entries = Tuple(*at) if isinstance(at, tuple) else Tuple(at)
    possible = all(allows(support, value, calculator) for value in entries)
    if not possible or (new.total is not None and problem.has_data and sum(entries) != calculator(new.total)):
        return example.without_value(with_value(quantity, S.Zero), words("predictive.impossible"))
    if missing := [name_of(e) for e in renewed if renewed[e] != new.variate and e not in problem.at_knowns]:
        options = tuple(f"{known}{NEXT}" for known in missing)
        return example.without_value(quantity, words("predictive.needs_new", options=options))
    worked = example.work(name, average.formula, context, "predictive.label", average.conditions)
    return replace(worked, formula=quantity.formula)


def several_more(board: Board, analysis: Analysis, posterior: Posterior) -> None:
    """The number of successes in M more trials."""
    trials = analysis.names.symbol("M", "R")
    count = analysis.names.marked(trials, subscript=Name.of(posterior.likelihood.statistics.counts[1].name).subscript)
    board.context = board.context.within({trials: SIZE, count: Domain(S.Zero, trials, integer=True)})
    new = successes(analysis, count, trials)
    board.say("future.question", trials=trials, count=count, value=counted_values(analysis.model)[1])
    name = analysis.names.p(count, given=(analysis.names.data,))
    integrand = Integrand(name, plain(new.formula), (), *new_draw(board, analysis, count, new.formula))
    average = _named_average(board, analysis, posterior, integrand, new, "future_family")
    analysis.report("future", Example.general, average.formula, board.context)


def new_draw(board: Board, analysis: Analysis, x: Basic, density: Expr) -> tuple[Term, tuple[Assumption]]:
    """The model's word on new data: p(x | θ) is this density, and given θ they are independent of the old."""
    model, unknowns = analysis.model, analysis.names.likelihood.given
    name, further = model.p(x, given=unknowns), Symbol("#new")
    board.recall(stated(name, density, board.context))
    fact = independence(model, [further], [model.data], unknowns, new={further: model.observation.variate})
    return name, (replace(fact, claim=substitute(fact.claim, {further: x})),)


def _named_average(
    board: Board, analysis: Analysis, posterior: Posterior, integrand: Integrand, new: Distribution, family_key: str
) -> Average:
    average = posterior.average(board, integrand)
    formula = average.formula
    if isinstance(posterior, ClosedPosterior) and not formula.has(Integral):
        support = board.context.domain_of(new.variate)
        match = (
            None
            if new.categories
            else recognise(Kernel.of(as_gammas(formula), [new.variate], board.context), new.variate, support)
        )
        if match and not match.conditions:
            board.equals(match.distribution.named, "predictive.recognise")
            formula = match.distribution.named
            analysis.state(family_key, match.family.name)
        board.result({integrand.name: formula}, provided=average.conditions)
    return Average(formula, average.conditions)


def _by_outcome(board: Board, analysis: Analysis, posterior: Posterior, new: Distribution, name: Term) -> Chances:
    values, categories = counted_values(analysis.model), analysis.unknown_categories
    outcomes = [categories.index] if categories and not values else values[::-1] if len(values) == 2 else values
    chances: Chances = {}
    evaluations: dict[Expr, Callable[[Example], Quantity]] = {}
    for outcome in outcomes:
        asked = event(name, outcome)
        if len(values) == 2 and chances:
            board.by(complement(asked, next(iter(chances)), board.context), "predictive.complement")
            evaluations[outcome] = partial(Example.fix, name=asked, context=board.context, label="predictive.label")
            continue
        chance = substitute(plain(new.formula), {new.variate: outcome})
        drawn = new_draw(board, analysis, asked.subjects[0], chance)
        average = posterior.average(board, Integrand(asked, Powers.of(chance, board.context).expr, (), *drawn))
        evaluations[outcome] = conclude(board, posterior, asked, average, "predictive.label")
        chances[asked] = average.formula
    analysis.report("predictive", _of_outcome, evaluations, new.support)
    return chances


def _of_outcome(
    example: Example, evaluations: Mapping[Expr, Callable[[Example], Quantity]], support: Domain
) -> Quantity:
    """Works out every outcome, and reports the one asked for, or else the first."""
    quantities = {outcome: evaluation(example) for outcome, evaluation in evaluations.items()}
    at, first = example.problem.at, next(iter(quantities))
    quantity = quantities.get(at, quantities[first])
    if at is not None and not allows(support, at, Calculator(Context(values=example.values))):
        return example.without_value(with_value(quantity, S.Zero), words("predictive.impossible"))
    if isinstance(at, Expr) and isinstance(quantity.value, list):
        exact = quantity.exact[int(at) - 1] if quantity.exact else None
        return replace(quantity, exact=exact, value=quantity.value[int(at) - 1])
    if at is None and not isinstance(quantity.value, list):
        return replace(quantity, note=words("predictive.of_outcome", outcome=first))
    return quantity


def _for_new_observation(entry: Indexed, analysis: Analysis) -> Expr:
    """x̃ for x_n, and x̃_k for x_nk."""
    symbol = analysis.names.marked(Symbol(name_of(entry)), "tilde")
    if isinstance(entry, Matrix):
        return entry.named(vector(symbol.name))
    return vector(symbol.name)[entry.indices[1:]] if len(entry.indices) > 1 else symbol
