"""The likelihood of censored data: the density for an exact value, and the survival function for the others."""

from msgspec.structs import replace
from sympy import Expr, Product, S, Sum, Symbol

from derivations.algebra.powers import Powers, cancel_gammas, neat
from derivations.algebra.rational import length
from derivations.calculus.forms import tidy
from derivations.errors import OutOfReachError
from derivations.families.kernel import Kernel, simplified
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood, factorisation
from derivations.inference.core.statement import stated
from derivations.inference.core.statistics import Statistics
from derivations.inference.core.worked import is_numerical
from derivations.inference.distributions.extremes import chance_of_one_draw
from derivations.inference.distributions.law import one_observation
from derivations.models.support import moving_ends
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.written import Factors, Power, Terms, plain


def censored_likelihood(board: Board, analysis: Analysis, _: object) -> Likelihood:
    model, names, flag = analysis.model, analysis.names, analysis.model.censoring
    assert flag is not None
    if moving_ends(model):
        raise OutOfReachError(words("censoring.moving_support"))
    x, p = model.observation.variate, names.likelihood
    survival, cut = _survival(board, analysis)
    name = names.function("S", "G")

    def each(density: Expr, tail: Expr) -> Expr:
        return Factors(Power(density, flag), Power(tail, Terms(1, -flag)))

    board.define(name(cut), survival, "censoring.survival")
    board.say("censoring.each", flag=flag)
    product = Product(each(names.observation, name(x)), model.observations)
    board.by(stated(p, product, board.context), "censoring.independence")
    inserted = each(model.observation.formula, substitute(survival, {cut: x}))
    board.equals(Product(inserted, model.observations), "likelihood.insert")
    if (
        hazard := _hazard(model.observation.formula, tail := substitute(survival, {cut: x}), board.context)
    ) is not None:
        inserted = Factors(Power(hazard, flag), tail)
        board.equals(Product(inserted, model.observations), "censoring.hazard")
    raw = Powers.of(cancel_gammas(plain(inserted)), board.context).over(model.observations).expr
    board.equals(raw, "likelihood.collect")

    statistics = _name_totals(board, analysis, raw)
    board.result({p: (formula := statistics.named(raw))})
    factorisation(board, analysis, formula, (), statistics)
    analysis.later(Example.summarise, statistics.names, board.context)
    board.rewrite(p, formula)
    return Likelihood(formula, {u: model.context.domain_of(u) for u in model.unknowns}, (), statistics)


def _survival(board: Board, analysis: Analysis) -> tuple[Expr, Symbol]:
    """P(x > c) in closed form, and the c."""
    context, cut = board.context, analysis.names.symbol("c", "s", "m", purpose="censoring")
    law = one_observation(board, analysis)
    board.context = board.context.within({cut: law.support if law.is_discrete else law.support.interior})
    board.say("censoring.question", cut=cut)
    _, survival = chance_of_one_draw(board, law, cut, is_below=False)
    if is_numerical(survival) or survival.has(Sum):
        raise OutOfReachError(words("censoring.no_survival"))
    board.context = replace(board.context, domains=context.domains)
    return survival, cut


def _hazard(density: Expr, survival: Expr, context: Context) -> Expr | None:
    """Their ratio, if the survival function cancels against a factor of the density."""
    ratio = simplified(neat(tidy(plain(density) / survival, context), context), context)
    return ratio if length(ratio) <= length(plain(density)) else None


def _name_totals(board: Board, analysis: Analysis, raw: Expr) -> Statistics:
    """The number of exact values, and the total of all if it is needed: a mean of censored values would mislead."""
    model, names = analysis.model, analysis.names
    exact, total = Sum(model.censoring, model.observations), Sum(model.observation.variate, model.observations)
    count = names.symbol("r", "d", "R", purpose="censoring")
    board.say("censoring.totals")
    board.define(count, exact, "censoring.count")
    board.context = board.context.within({count: Domain(S.Zero, model.size, integer=True)})
    definitions = {count: exact}
    if any(coefficient.has(total) for coefficient in Kernel.of(raw, model.unknowns, board.context).terms.values()):
        definitions[time := names.symbol("T", "W", purpose="censoring")] = total
        board.define(time, total, "censoring.total")
    return Statistics(model, definitions, {body: name for name, body in definitions.items()})
