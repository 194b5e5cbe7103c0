"""What the Fisher information gives in a regular model: standard errors and the Jeffreys prior."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Abs, Expr, Mul, S, Symbol, sqrt

from derivations.algebra.binding import depends, substitute
from derivations.algebra.nodes import term
from derivations.algebra.powers import Powers
from derivations.algebra.scope import Scope
from derivations.algebra.symbols import name_of, owner
from derivations.algebra.written import Power
from derivations.errors import OutOfReachError
from derivations.inference.board import Board, UnverifiedStepError, words
from derivations.inference.desk import Desk
from derivations.inference.estimation.curvature import (
    Named,
    information_matrix,
    information_on_simplex,
    may_simplify,
    reported,
)
from derivations.inference.estimation.estimates import is_interior
from derivations.inference.estimation.maximum import Maximum
from derivations.inference.example import Example
from derivations.inference.kernel import Kernel
from derivations.inference.likelihood import Likelihood
from derivations.inference.recognition import recognise
from derivations.inference.solution import Quantity
from derivations.proof.claim import Sign


def fisher_information(board: Board, desk: Desk, likelihood: Likelihood, maximum: Maximum) -> None:
    if obstacle := _irregularity(desk, likelihood, maximum):
        board.say(obstacle)
        blank = Quantity(note=words(obstacle))
        desk.state("fisher_information", blank)
        desk.state("jeffreys_prior", blank)
        desk.state("standard_error", {name_of(unknown): blank for unknown in desk.model.unknowns})
        return
    if desk.unknown_categories:
        information = information_on_simplex(board, desk, desk.unknown_categories, maximum)
    else:
        information = information_matrix(board, desk, likelihood)
    if information.determinant.value == 0:
        raise OutOfReachError("the information has no inverse, as the data cannot tell the unknowns apart")
    _standard_errors(board, desk, information.variances, maximum)
    _jeffreys(board, desk, information.determinant)


def _irregularity(desk: Desk, likelihood: Likelihood, maximum: Maximum) -> str | None:
    if likelihood.bounds:
        return "information.moving_support"
    if any(depends(kink, *desk.model.unknowns) for kink in likelihood.formula.atoms(Abs)):
        return "information.kinks"
    if any(domain.integer or domain.points for domain in maximum.goal.ranges.values()):
        return "information.discrete"
    return "information.no_maximum" if maximum.failure else None


def _standard_errors(board: Board, desk: Desk, variances: Mapping[Expr, Named], maximum: Maximum) -> None:
    unknowns, hats = desk.model.unknowns, dict(maximum.goal.hats)
    board.say("information.standard_error")
    # An estimate that has no formula is known only to lie in its range.
    board.scope = board.scope.within({hats[u]: maximum.goal.ranges[u] for u in maximum.unsolved})
    entries = {entry for variance in variances.values() for entry in variance.written.atoms(Symbol)} - set(unknowns)
    labels = {entry: desk.names.marked(entry, "hat") for entry in entries} if len(unknowns) > 1 else {}
    if labels:
        board.say("information.at_estimate")
        board.remember({label: _at(board.scope.definitions[entry], hats) for entry, label in labels.items()})

    errors: dict[Expr, Callable[[Example], Quantity]] = {}
    for unknown, variance in variances.items():
        name, formula = term("se", hats[unknown]), _at(Power(variance.value, S.Half), hats)
        board.define(name, _at(Power(variance.written, S.Half), hats | labels), "information.large_sample")
        if may_simplify(variance.value, unknowns):
            with suppress(UnverifiedStepError):
                board.equals(shorter := _at(_root(variance.value, board.scope), hats), "information.insert")
                formula = shorter
        board.remember({name: formula})
        errors[unknown] = partial(_standard_error, unknown, name, formula, board.scope, maximum)
    desk.report("standard_error", Example.by_unknown, errors)


def _standard_error(
    unknown: Expr, name: Expr, formula: Expr, scope: Scope, maximum: Maximum, example: Example
) -> Quantity:
    error = reported(example, formula, scope)
    if not _is_estimated(example, unknown):
        return error
    if example.is_vector(unknown) or is_interior(example, maximum):
        return replace(example.work(name, formula, scope, "information.label"), closed_form=error.closed_form)
    return example.without_value(error, words("information.at_an_end"))


def _is_estimated(example: Example, unknown: Expr) -> bool:
    estimates = example.results["mle"]
    estimate = estimates[name_of(unknown)] if isinstance(estimates, Mapping) else None
    return isinstance(estimate, Quantity) and estimate.value is not None


def _jeffreys(board: Board, desk: Desk, determinant: Named) -> None:
    unknowns, subjects = list(desk.model.unknowns), desk.names.likelihood.given
    name = term(desk.names.p().operator + "_J", *subjects)
    board.say("information.jeffreys")
    board.given(name, Sign.PROPORTIONAL, Power(determinant.written, S.Half), "board.definition")
    if not may_simplify(determinant.value, unknowns):
        desk.report("jeffreys_prior", reported, sqrt(determinant.value), board.scope)
        return
    varying = Mul(*(factor for factor in Mul.make_args(determinant.value) if depends(factor, *unknowns)))
    kernel = Kernel.of(sqrt(varying), unknowns, board.scope, desk.unknown_categories)
    board.proportional(kernel.expr, subjects, "likelihood.drop_constants")
    desk.report("jeffreys_prior", Example.general, kernel.expr, board.scope)
    match = len(unknowns) == 1 and recognise(kernel, unknowns[0], desk.model.scope.domain_of(unknowns[0]))
    if match and not match.conditions:
        board.proportional(match.distribution.named, subjects, "predictive.recognise")


def _root(variance: Expr, scope: Scope) -> Expr:
    """σ/√N, but √(θ(1 - θ)/N)."""
    split = Powers.of(sqrt(variance), scope)
    radicals = [base for base, exponent, _ in split if not (exponent.is_Integer or base.is_number)]
    return split.expr if len(radicals) <= 1 else Power(variance, S.Half)


def _at(expr: Expr, hats: Mapping[Expr, Expr]) -> Expr:
    return substitute(expr, {owner(unknown): owner(hat) for unknown, hat in hats.items()})
