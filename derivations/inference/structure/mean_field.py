"""Mean-field variational inference: each factor from its full conditional, and the evidence lower bound."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Expr, Product, Sum, Tuple, log

from derivations.compute.plates.algorithms import Factor, MeanField
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.families.kernel import Kernel
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.statement import stated
from derivations.inference.running.mean_field import run_mean_field
from derivations.inference.structure.averaging import Averaging
from derivations.inference.structure.conditionals import conditional_of
from derivations.inference.structure.counts import Counts
from derivations.inference.structure.factors import conclude, free_arguments, with_names
from derivations.inference.structure.joint import Joint, log_of, over_plates, require_fixed_supports
from derivations.logic.quoted import Quotation, quoted
from derivations.models.conditional import Conditional, recognised, weighed
from derivations.models.naming import wholes
from derivations.phrases import words
from derivations.terms.binding import substitute_entries
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import term
from derivations.terms.symbols import name_of
from derivations.terms.unfolding import unfold
from derivations.terms.written import Factors, Minus, Terms, exponential


class Approximation(Struct, frozen=True):
    """``context`` leaves the arguments of all the factors free."""

    factors: Mapping[Expr, Factor]
    context: Context


def derive_mean_field(board: Board, analysis: Analysis, joint: Joint) -> Approximation:
    model = analysis.model
    require_fixed_supports(model, joint.terms)
    conditionals = {unknown: conditional_of(analysis, unknown) for unknown in model.unknowns}
    if nameless := [name_of(u) for u, found in conditionals.items() if found.distribution.family is None]:
        raise OutOfReachError(words("mean_field.no_family", theta=nameless[0]))
    named = {unknown: with_names(analysis, found.distribution, "tilde") for unknown, found in conditionals.items()}
    for density in named.values():
        free_arguments(board, density)
    q = analysis.names.symbol("q", "g").name
    board.say("mean_field.question")
    product = Factors(*(over_plates(Product, term(q, model.draw(u)), model.variable(u).plates) for u in named))
    board.by(stated(term(q, *wholes(*named)), product, board.context), "mean_field.factorisation")
    board.say("mean_field.families", densities=tuple(density.named for density in named.values()))
    shares = {
        unknown: density.arguments["p"]
        for unknown, density in named.items()
        if density.support.integer and density.categories
    }
    counts, factors, free = Counts.of(analysis, shares), {}, board.context
    for unknown, found in conditionals.items():
        board.say("mean_field.next", theta=model.draw(unknown))
        others = Averaging(model, {other: named[other] for other in named if other != unknown}, free)
        logarithm = _log_conditional(board, analysis, joint, found)
        mean = others.write(board, logarithm, "averaging.linearity")
        best = Claim(
            term(q, model.draw(unknown)), Sign.PROPORTIONAL, exponential(term("E", logarithm)), (model.draw(unknown),)
        )
        factors[unknown] = _factor(board, best, mean, found, named[unknown], others, counts)
        board.context = board.context.freeing(*named[unknown].arguments.values(), best.left)
    board.say("mean_field.repeat")
    return Approximation(factors, board.context)


def _log_conditional(board: Board, analysis: Analysis, joint: Joint, found: Conditional) -> Expr:
    """The terms of the log joint density that hold one entry of the unknown."""
    unknown, counts = found.distribution.variate, Counts.of(analysis).counts
    logarithm = log_of(found.factors, board.context) if found.weighing else found.kernel.log
    for count in counts:
        logarithm = substitute_entries(logarithm, count.name, count.definition)
    plates = analysis.model.variable(unknown).plates
    board.confirm(
        Claim(joint.name, Sign.PROPORTIONAL, exponential(over_plates(Sum, logarithm, plates)), wholes(unknown))
    )
    return logarithm


def _factor(
    board: Board, best: Claim, mean: Expr, found: Conditional, named: Distribution, others: Averaging, counts: Counts
) -> Factor:
    """``best`` says that the factor is proportional to exp(mean)."""
    unknown, model = named.variate, others.model
    prior, kernel = model.distribution(unknown), _averaged(found, mean, others, counts)
    weighing = weighed(prior, exponential(mean), board.context) if found.weighing else None
    distribution = (
        weighing.distribution
        if weighing
        else recognised(kernel, prior, replace(found.message, tidy=counts.named), model)
    )
    if distribution is None or distribution.family is not named.family:
        raise OutOfReachError(words("mean_field.no_family", theta=name_of(unknown)))
    values = Tuple(*distribution.arguments.values())
    counts.introduce(board, values)
    board.say("mean_field.best")
    board.by(quoted(Quotation.MEAN_FIELD, best, board.context), Quotation.MEAN_FIELD.value)
    if not weighing:
        board.proportional(kernel.expr, best.variables, "posterior.collect")
    return conclude(board, distribution, named, counts.used_in(values), weighing)


def _averaged(found: Conditional, mean: Expr, others: Averaging, counts: Counts) -> Kernel:
    """The conditional's kernel, with the mean of each coefficient in its place."""
    unknown, context = found.distribution.variate, counts.defined_in(others.context)
    if found.kernel.categories is None:
        kernel = Kernel.of(exponential(mean), [unknown], context)
        return replace(kernel, terms={function: counts.named(weight) for function, weight in kernel.terms.items()})
    spelt_out = ((function, unfold(weight, found.kernel.context)) for function, weight in found.kernel.terms.items())
    return replace(
        found.kernel, terms={f: counts.named(others.mean(weight)) for f, weight in spelt_out}, context=context
    )


def derive_bound(board: Board, analysis: Analysis, joint: Joint, approximation: Approximation) -> MeanField:
    model, named = analysis.model, {unknown: factor.distribution for unknown, factor in approximation.factors.items()}
    averaging, means = Averaging(model, named, board.context), {}
    board.say("elbo.question", evidence=log(analysis.names.evidence))
    for variable, distribution in model.nodes.items():
        shown = over_plates(Sum, log(distribution.named), variable.plates)
        means[term("E", shown)] = averaging.write(board, joint.terms[variable.name], "averaging.linearity", shown)
    board.say("elbo.entropies")
    for unknown, density in named.items():
        plates = model.variable(unknown).plates
        shown, logarithm = (
            over_plates(Sum, each, plates) for each in (log(density.named), log_of(density.formula, board.context))
        )
        means[Minus(term("E", shown))] = -averaging.write(board, logarithm, "averaging.linearity", shown)
    board.say("elbo.together")
    board.define(name := analysis.names.symbol("Lcal", "Fcal"), Terms(*means), "board.definition")
    board.keep(bound := Add(*means.values()))
    board.result({name: bound})
    field = MeanField(approximation.factors, bound, board.context)
    analysis.later(run_mean_field, field)
    return field
