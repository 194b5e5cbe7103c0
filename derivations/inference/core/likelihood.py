"""The likelihood: from the product over observations to the statistics that it depends on."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace
from sympy import Basic, E, Eq, Expr, Indexed, Mul, Product, Sum, Tuple, log

from derivations.algebra.collecting import collect
from derivations.algebra.powers import Powers, cancel_gammas
from derivations.families.kernel import Kernel
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.statement import stated
from derivations.inference.core.statistics import (
    Statistics,
    counted_values,
    name_counts,
    name_means,
    name_totals,
    name_vector_counts,
)
from derivations.models.support import around_support, bound_on_unknown, moving_ends, narrowed
from derivations.proof.derivation import Part
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Indicator, OrderStatistic
from derivations.terms.written import Factors, Power, plain


class Likelihood(Struct, frozen=True):
    """p(D | θ) is ``formula`` where each unknown is within its range, and 0 elsewhere.

    ``bounds`` are the inequalities by which the data narrow those ranges.
    """

    formula: Expr
    ranges: Mapping[Expr, Domain]
    bounds: tuple[Basic, ...]
    statistics: Statistics

    @property
    def everywhere(self) -> Expr:
        return Mul(self.formula, *map(Indicator, self.bounds))


def derive_likelihood(board: Board, analysis: Analysis) -> Likelihood:
    model, p = analysis.model, analysis.names.likelihood
    density, inequalities = model.observation.formula, moving_ends(model)
    bounds = tuple(bound_on_unknown(inequality, model) for inequality in inequalities)
    raw = Powers.of(cancel_gammas(plain(density)), board.context).over(model.observations).expr

    board.say("likelihood.question", theta=tuple(p.given))
    if bounds:
        _with_indicators(board, analysis, raw, inequalities, bounds)
    else:
        product = Product(analysis.names.observation, model.observations)
        board.by(stated(p, product, board.context), "likelihood.independence")
        board.equals(Product(density, model.observations), "likelihood.insert")
        if not _needs_counts(raw, analysis, board.context):
            board.equals(raw, "likelihood.collect")

    aside: list[Part] = []
    if (
        values := counted_values(model)
        if _needs_counts(raw, analysis, board.context) or _is_counted(raw, analysis)
        else ()
    ):
        statistics = name_counts(board, analysis, values)
        at_values = (substitute(plain(density), {model.observation.variate: value}) for value in values)
        formula = Mul(*(chance**count for chance, count in zip(at_values, statistics.counts, strict=True)))
    else:
        written = len(board.parts)
        statistics = _name_sums(board, analysis, raw)
        formula = statistics.named(raw)
        if not formula.has(*statistics.names):
            # A name is introduced where it is first needed.
            aside, board.parts[written:] = board.parts[written:], []
    board.result({p: Factors(formula, *map(Indicator, bounds)) if bounds else formula})
    board.context = board.context.freeing(model.observation.variate)
    board.parts += aside
    factorisation(board, analysis, formula, bounds, statistics)

    analysis.later(Example.summarise, statistics.names, board.context)
    ranges = {unknown: model.context.domain_of(unknown) for unknown in model.unknowns}
    for bound in bounds:
        ranges[bound.lhs] = narrowed(ranges[bound.lhs], bound, model)
    board.rewrite(p, formula)
    board.context = statistics.detached(board.context, formula)
    return Likelihood(formula, ranges, bounds, statistics)


def _with_indicators(
    board: Board, analysis: Analysis, raw: Expr, inequalities: list[Basic], bounds: tuple[Basic, ...]
) -> None:
    """Judged for data on both sides of the bounds, since the indicators are the point."""
    model, inside = analysis.model, board.context
    board.say("likelihood.moving_support", inequalities=tuple(inequalities))
    board.context = inside.within({model.observation.variate: around_support(model)})
    each = Factors(model.observation.formula, *map(Indicator, inequalities))
    product = Product(each, model.observations)
    board.by(stated(analysis.names.likelihood, product, board.context), "likelihood.independence")
    board.equals(Factors(raw, *map(Indicator, bounds)), "likelihood.extreme")
    board.context = replace(board.context, domains=inside.domains)


def _name_sums(board: Board, analysis: Analysis, raw: Expr) -> Statistics:
    model = analysis.model
    if model.categories and depends(raw, model.categories.size):
        return name_vector_counts(board, analysis, raw)
    is_counts = model.observation.total is not None and model.observation.support.integer
    return name_totals(board, analysis, raw) if is_counts else name_means(board, analysis, raw)


def _is_counted(raw: Expr, analysis: Analysis) -> bool:
    """Whether counting each value is the natural summary: there are only two, or the model lists them."""
    return len(counted_values(analysis.model)) == 2 or raw.has(Indicator)


def _needs_counts(raw: Expr, analysis: Analysis, context: Context) -> bool:
    """Whether only counting reduces the data."""
    return bool(counted_values(analysis.model)) and not _factorises(_kernel(raw, analysis, context), analysis)


def _kernel(formula: Expr, analysis: Analysis, context: Context) -> Kernel:
    return Kernel.of(formula, analysis.model.unknowns, context, analysis.unknown_categories)


def _factorises(kernel: Kernel, analysis: Analysis) -> bool:
    return not any(depends(function, *analysis.model.recorded) for function in kernel.terms)


def factorisation(
    board: Board, analysis: Analysis, formula: Expr, bounds: tuple[Basic, ...], statistics: Statistics
) -> None:
    kernel = _kernel(formula, analysis, board.context)
    if not _factorises(kernel, analysis):
        # In (1 - p)^(Σ x_n - N k), it takes the logarithm to part the data from the unknowns.
        terms = collect(kernel.log, analysis.model.unknowns, board.context)
        kernel = replace(kernel, terms={function: weight for function, weight in terms.items() if function != 1})
    if not _factorises(kernel, analysis):
        board.say("likelihood.no_reduction")
        return
    terms = {function: statistics.named(coefficient) for function, coefficient in kernel.terms.items()}
    parts = (*terms.values(), *(bound.rhs for bound in bounds))
    found = {s for part in parts for s in _statistics_in(part, analysis, statistics)}
    if not found:
        board.say("likelihood.no_information")
        return
    if any(
        (isinstance(s, Sum) and not formula.has(s)) or (s in statistics.names and not formula.has(s)) for s in found
    ):
        for base in sorted((new.args[0] for new in Tuple(*found).atoms(log) - formula.atoms(log)), key=str)[:1]:
            board.say("likelihood.through_logarithms", identity=Eq(base, Power(E, log(base)), evaluate=False))
        board.say("likelihood.multiplied_out")
        board.start(analysis.names.likelihood)
        board.proportional(replace(kernel, terms=terms).expr, analysis.names.likelihood.given, "square.multiply_out")
    order = [*statistics.names, *sorted(found, key=str)]
    sufficient = tuple(sorted(found, key=order.index))
    if len(found) > 1 or any(isinstance(each, Indexed) for each in found):  # N_k is one for each category
        board.say("likelihood.sufficient", statistics=sufficient)
    else:
        board.say("likelihood.one_sufficient", statistics=sufficient)


def _statistics_in(expr: Basic, analysis: Analysis, statistics: Statistics) -> list[Expr]:
    if expr in statistics.names or isinstance(expr, Sum | OrderStatistic):
        body = statistics.definitions.get(expr, expr)
        return [expr] if depends(body, *analysis.model.recorded) else []
    return [s for arg in expr.args for s in _statistics_in(arg, analysis, statistics)]
