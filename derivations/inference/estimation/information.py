"""What the Fisher information gives in a regular model: standard errors and the Jeffreys prior."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import StrEnum, auto
from functools import partial, reduce

from msgspec.structs import replace
from sympy import Abs, Expr, Mul, S, Symbol, sqrt

from derivations.algebra.powers import Powers
from derivations.errors import OutOfReachError
from derivations.families.kernel import Kernel
from derivations.families.recognition import recognise
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Quantity
from derivations.inference.estimation.curvature import (
    Information,
    Named,
    information_matrix,
    information_on_simplex,
    may_simplify,
    reported,
)
from derivations.inference.estimation.estimates import is_interior
from derivations.inference.estimation.maximum import Maximum
from derivations.logic.quoted import Quotation
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At, term
from derivations.terms.symbols import name_of, owner
from derivations.terms.written import Power


class Irregularity(StrEnum):
    """Why the large-sample theory of maximum likelihood does not apply to a model."""

    MOVING_SUPPORT = auto()
    KINKS = auto()
    DISCRETE = auto()
    NO_MAXIMUM = auto()


def fisher_information(
    board: Board, analysis: Analysis, likelihood: Likelihood, maximum: Maximum, derived: Information | None = None
) -> Information | Irregularity:
    """``derived`` is the information, if a Jeffreys prior has needed it already."""
    if obstacle := refuse_irregular(board, analysis, likelihood, maximum):
        return obstacle
    if analysis.unknown_categories:
        information = information_on_simplex(board, analysis, analysis.unknown_categories, maximum)
    else:
        board.say("information.why")
        information = derived or information_matrix(board, analysis, likelihood)
    if information.determinant.value == 0:
        raise OutOfReachError(words("information.singular"))
    standard_errors(board, analysis, information.variances, maximum)
    _jeffreys(board, analysis, information.determinant)
    return information


def refuse_irregular(board: Board, analysis: Analysis, likelihood: Likelihood, maximum: Maximum) -> Irregularity | None:
    """Says so, and leaves the results blank, if the model is not regular."""
    if obstacle := _irregularity(analysis, likelihood, maximum):
        board.say(f"information.{obstacle}")
        blank = Quantity(note=words(f"information.{obstacle}"))
        analysis.state("fisher_information", blank)
        analysis.state("jeffreys_prior", blank)
        analysis.state("standard_error", {name_of(unknown): blank for unknown in analysis.model.unknowns})
    return obstacle


def _irregularity(analysis: Analysis, likelihood: Likelihood, maximum: Maximum) -> Irregularity | None:
    if likelihood.bounds:
        return Irregularity.MOVING_SUPPORT
    if any(depends(kink, *analysis.model.unknowns) for kink in likelihood.formula.atoms(Abs)):
        return Irregularity.KINKS
    if any(domain.integer or domain.points for domain in maximum.goal.ranges.values()):
        return Irregularity.DISCRETE
    return Irregularity.NO_MAXIMUM if maximum.failure else None


def standard_errors(board: Board, analysis: Analysis, variances: Mapping[Expr, Named], maximum: Maximum) -> None:
    unknowns, hats = analysis.model.unknowns, dict(maximum.goal.hats)
    board.say("information.standard_error")
    # An estimate that has no formula is known only to lie in its range.
    board.context = board.context.within({hats[u]: maximum.goal.ranges[u] for u in maximum.unsolved})
    entries = {entry for variance in variances.values() for entry in variance.written.atoms(Symbol)} - set(unknowns)
    labels = {entry: analysis.names.marked(entry, "hat") for entry in entries} if len(unknowns) > 1 else {}
    if labels:
        board.say("information.at_estimate")
        at_estimate = {label: reduce(_taken_at, hats.items(), entry) for entry, label in labels.items()}
        board.context = board.context.defining(at_estimate)

    errors: dict[Expr, Callable[[Example], Quantity]] = {}
    for unknown, variance in variances.items():
        name, formula = term("se", hats[unknown]), _at(Power(variance.value, S.Half), hats)
        board.quote(Quotation.LARGE_SAMPLE, name, Sign.EQUAL, _at(Power(variance.written, S.Half), hats | labels))
        if may_simplify(variance.value, unknowns):
            with suppress(UnverifiedStepError):
                board.equals(shorter := _at(_root(variance.value, board.context), hats), "information.insert")
                board.keep(formula := shorter)
        errors[unknown] = partial(_standard_error, unknown, name, formula, board.context, maximum)
    analysis.report("standard_error", Example.by_unknown, errors)


def _standard_error(
    unknown: Expr, name: Expr, formula: Expr, context: Context, maximum: Maximum, example: Example
) -> Quantity:
    error = reported(example, formula, context)
    if not is_estimated(example, unknown):
        return error
    if example.is_vector(unknown) or is_interior(example, maximum):
        return replace(example.work(name, formula, context, "information.label"), closed_form=error.closed_form)
    return example.without_value(error, words("information.at_an_end"))


def is_estimated(example: Example, unknown: Expr) -> bool:
    estimates = example.results["mle"]
    estimate = estimates[name_of(unknown)] if isinstance(estimates, Mapping) else None
    return isinstance(estimate, Quantity) and estimate.value is not None


def _jeffreys(board: Board, analysis: Analysis, determinant: Named) -> None:
    unknowns, subjects = list(analysis.model.unknowns), analysis.names.likelihood.given
    name = term(analysis.names.p().operator + "_J", *subjects)
    board.say("information.jeffreys")
    board.quote(Quotation.JEFFREYS_PRIOR, name, Sign.PROPORTIONAL, Power(determinant.written, S.Half))
    if not may_simplify(determinant.value, unknowns):
        analysis.report("jeffreys_prior", reported, sqrt(determinant.value), board.context)
        return
    varying = Mul(*(factor for factor in Mul.make_args(determinant.value) if depends(factor, *unknowns)))
    kernel = Kernel.of(sqrt(varying), unknowns, board.context, analysis.unknown_categories)
    board.proportional(kernel.expr, subjects, "algebra.insert_and_drop")
    analysis.report("jeffreys_prior", Example.general, kernel.expr, board.context)
    match = len(unknowns) == 1 and recognise(kernel, unknowns[0], analysis.model.context.domain_of(unknowns[0]))
    if match and not match.conditions:
        board.proportional(match.distribution.named, subjects, "predictive.recognise")


def _root(variance: Expr, context: Context) -> Expr:
    """σ/√N, but √(θ(1 - θ)/N)."""
    split = Powers.of(sqrt(variance), context)
    radicals = [base for base, exponent, _ in split if not (exponent.is_Integer or base.is_number)]
    return split.expr if len(radicals) <= 1 else Power(variance, S.Half)


def _taken_at(expr: Expr, place: tuple[Expr, Expr]) -> Expr:
    return At(expr, *place)


def _at(expr: Expr, hats: Mapping[Expr, Expr]) -> Expr:
    return substitute(expr, {owner(unknown): owner(hat) for unknown, hat in hats.items()})
