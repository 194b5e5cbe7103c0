"""The method of moments."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from sympy import Basic, Eq, Expr, Ge, Gt, Pow, S, Sum, Symbol, Tuple

from derivations.algebra.conditions import conditions_for
from derivations.algebra.powers import under_one_radical
from derivations.algebra.rational import roots
from derivations.algebra.signs import gap, sign_of
from derivations.calculus.forms import simplest
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.errors import OutOfReachError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.core.worked import is_numerical
from derivations.inference.distributions.law import Law, Mean, one_observation, supposed
from derivations.inference.distributions.means import NoMeanError, mean
from derivations.models.support import moving_ends, range_without_prior, widest_support
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.nodes import Smallest
from derivations.terms.symbols import name_of

_HIGHEST_ORDER = 4

Solution = dict[Expr, Expr]


def method_of_moments(board: Board, analysis: Analysis) -> None:
    model, unknowns = analysis.model, analysis.model.unknowns
    if analysis.unknown_categories:
        raise OutOfReachError(words("method_of_moments.vector"))
    law = one_observation(board, analysis)
    if depends(law.distribution.over(law.formula), model.index):
        raise OutOfReachError(words("method_of_moments.not_identical"))
    board.say("method_of_moments.question", unknowns=unknowns)
    try:
        moments = _informative_moments(board, law, unknowns)
    except NoMeanError:
        _without_estimates(board, analysis, words("method_of_moments.no_moment"))
        return

    samples, statistics = _sample_moments(board, analysis, list(moments))
    hats = {unknown: analysis.names.estimate(unknown, "MM") for unknown in unknowns}
    equations = [moments[order].formula - samples[order] for order in moments]
    shown = tuple(Eq(substitute(moments[k].formula, hats), samples[k], evaluate=False) for k in moments)
    board.say("method_of_moments.match", equations=shown)
    # The equations are solved for any values of the sample's moments.
    sample, ranges = board.context, {unknown: range_without_prior(unknown, model) for unknown in unknowns}
    board.context = board.context.freeing(*statistics)
    needs = [*(c for moment in moments.values() for c in moment.conditions), *model.context.conditions]
    needs = [c for c in needs if depends(c, *unknowns)] + [c for u in unknowns for c in _within(u, ranges[u])]
    solutions = [
        each for each in _solutions(equations, unknowns, board.context) if _may_meet(needs, each, board.context)
    ]
    if len(solutions) != 1:
        key = "method_of_moments.several" if solutions else "method_of_moments.no_closed_form"
        _without_estimates(board, analysis, words(key))
        return

    estimates = {hats[unknown]: _written(solutions[0][unknown], board.context) for unknown in unknowns}
    conditions = _conditions(needs, solutions[0], board.context)
    with supposed(board, conditions):
        for hat, estimate in estimates.items():
            others = {unknown: hat if hats[unknown] == hat else value for unknown, value in solutions[0].items()}
            zeros = [zero for zero in (substitute(e, others) for e in equations) if depends(zero, hat)]
            board.solves(hat, estimate, zeros, "maximum.solve")
        board.context = board.context.defining(estimates)
        board.result(estimates, provided=conditions)
    context = board.context.defining({name: sample.definitions[name] for name in statistics})
    analysis.report("method_of_moments", _evaluated, hats, statistics, conditions, context)


def _informative_moments(board: Board, law: Law, unknowns: Sequence[Expr]) -> dict[int, Mean]:
    """As many as there are unknowns, by order. One that is the same for all their values says nothing."""
    moments: dict[int, Mean] = {}
    for order in range(1, _HIGHEST_ORDER + 1):
        moment = mean(board, law, law.x**order)
        if is_numerical(moment.formula):
            raise OutOfReachError(words("method_of_moments.no_formula"))
        if depends(moment.formula, *unknowns):
            moments[order] = moment
        else:
            board.say("method_of_moments.says_nothing", name=moment.name)
        if len(moments) == len(unknowns):
            return moments
    raise OutOfReachError(words("method_of_moments.too_few", most=_HIGHEST_ORDER))


def _sample_moments(board: Board, analysis: Analysis, orders: list[int]) -> tuple[dict[int, Expr], list[Expr]]:
    """Each in the names of some statistics, and those names. Beside the mean, the second is written m₂ + x̄²."""
    model, x = analysis.model, analysis.model.observation.variate
    samples: dict[int, Expr] = {}
    names, support = [], widest_support(model)
    board.say("method_of_moments.sample" if orders[1:] else "method_of_moments.one_sample")
    for order in orders:
        if order == 1:
            name, body, domain = analysis.names.marked(Symbol(name_of(x)), "bar"), x, support.interior
        elif order == 2 and 1 in samples:
            name, body, domain = analysis.names.symbol("m_2"), (x - samples[1]) ** 2, POSITIVE
        else:
            is_positive = order % 2 == 0 or sign_of(support.lower, board.context) in (0, 1)
            name, body, domain = analysis.names.symbol(f"mprime_{order}"), x**order, POSITIVE if is_positive else REAL
        board.define(name, Sum(body, model.observations) / model.size, "board.definition")
        board.context = board.context.within({name: domain})
        samples[order] = name + samples[1] ** 2 if order == 2 and 1 in samples else name
        names.append(name)
        if samples[order] != name:
            raw = Sum(x**order, model.observations) / model.size
            board.claim(raw, Sign.EQUAL, samples[order], "method_of_moments.second")
    return samples, names


def _solutions(equations: list[Expr], unknowns: Sequence[Expr], context: Context) -> list[Solution]:
    """By elimination: the first equation gives one unknown, whichever lets the rest be solved."""
    if not equations:
        return [{}]
    first, *rest = equations
    for unknown in (unknown for unknown in unknowns if depends(first, unknown)):
        others = [other for other in unknowns if other != unknown]
        with suppress(OutOfReachError):
            found = [
                {unknown: simplest(substitute(root, later), context), **later}
                for root in roots(first, unknown)
                for later in _solutions(
                    [simplest(substitute(e, {unknown: root}), context) for e in rest], others, context
                )
            ]
            if found:
                return found
    return []


def _written(estimate: Expr, context: Context) -> Expr:
    """√(m/2), but √2 x̄/√π."""
    has_root = any(not (power.exp.is_Integer or power.base.is_number) for power in estimate.atoms(Pow))
    return under_one_radical(estimate, context) if has_root else estimate


def _within(unknown: Expr, domain: Domain) -> list[Basic]:
    ends = (unknown - domain.lower, domain.includes_lower), (domain.upper - unknown, domain.includes_upper)
    return [
        (Ge if included else Gt)(margin, 0, evaluate=False)
        for margin, included in ends
        if not margin.has(S.Infinity, S.NegativeInfinity)
    ]


def _may_meet(needs: Sequence[Basic], solution: Solution, context: Context) -> bool:
    gaps = (simplest(substitute(gap(need), solution), context) for need in needs)
    return not Tuple(*solution.values()).has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit) and all(
        sign_of(each, context) not in (0, -1) for each in gaps
    )


def _conditions(needs: Sequence[Basic], solution: Solution, context: Context) -> tuple[Basic, ...]:
    radicands = (p.base for value in solution.values() for p in value.atoms(Pow) if not p.exp.is_Integer)
    positives = [*radicands, *(simplest(substitute(gap(need), solution), context) for need in needs)]
    # Two brackets of unknown sign may both be negative, so their product stays whole.
    whole = [each for each in positives if len(conditions_for([each], context)) > 1]
    single = conditions_for((each for each in positives if each not in whole), context)
    return (*single, *(Gt(each, 0, evaluate=False) for each in dict.fromkeys(whole)))


def _without_estimates(board: Board, analysis: Analysis, why: Phrase) -> None:
    board.parts.append(why)
    blank = Quantity(closed_form=False, note=why)
    analysis.state("method_of_moments", {name_of(unknown): blank for unknown in analysis.model.unknowns})


def _evaluated(
    example: Example, hats: Mapping[Expr, Expr], statistics: list[Expr], conditions: tuple[Basic, ...], context: Context
) -> Result:
    example = example.given({})
    example.summarise([name for name in statistics if name not in example.values], context)
    example.statistics += statistics
    general = {u: example.general(context.definition_of(hat), context, conditions) for u, hat in hats.items()}
    if not example.problem.has_data:
        return {name_of(unknown): quantity for unknown, quantity in general.items()}
    calculator = Calculator(example.board(context).context)
    with suppress(MissingValueError):  # the estimate's own row says which value is missing
        if broken := tuple(condition for condition in conditions if not example.holds(condition, calculator)):
            why = words("method_of_moments.outside", conditions=broken)
            return {name_of(unknown): example.without_value(quantity, why) for unknown, quantity in general.items()}
    found = {u: example.fix(hat, context, "method_of_moments.label", conditions) for u, hat in hats.items()}
    if all(quantity.value is not None for quantity in found.values()) and _rules_out_data(example, hats, context):
        example.board(context).say("method_of_moments.rules_out")
    return {name_of(unknown): quantity for unknown, quantity in found.items()}


def _rules_out_data(example: Example, hats: Mapping[Expr, Expr], context: Context) -> bool:
    model, calculator = example.problem.model, Calculator(example.board(context).context)
    gaps = (Smallest(substitute(gap(end), hats), model.observations) for end in moving_ends(model))
    return any(calculator(least) < 0 for least in gaps)
