"""The Bayes estimate under a smooth loss: its mean is a sum of posterior moments, which calculus minimises."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from sympy import Add, Basic, Expr, Integral, Pow, S, Symbol, exp, log

from derivations.algebra.collecting import collect
from derivations.algebra.conditions import conditions_for
from derivations.algebra.powers import in_factors, neat
from derivations.algebra.rational import roots
from derivations.algebra.signs import sign_of
from derivations.errors import OutOfReachError
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.posterior import Average
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.inference.decisions.risk import Decision, Estimate
from derivations.inference.distributions.law import attempt
from derivations.inference.estimation.estimates import estimates
from derivations.inference.estimation.maximum import Goal, Maximum
from derivations.inference.summaries.moments import conclude
from derivations.logic.probability import linearity
from derivations.logic.rules import by_integration
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.nodes import Partial
from derivations.terms.symbols import name_of
from derivations.terms.written import plain


def by_moments(board: Board, decision: Decision, loss: Expr) -> Estimate:
    d, theta = decision.action, decision.unknown
    terms = _separated(loss, decision, board.context)
    functions = sorted((function for function in terms if function != 1), key=lambda f: (f != theta, str(f)))
    decision.derive_means(board, functions)
    conditions = tuple(dict.fromkeys(c for function in functions for c in decision.means[function].conditions))

    board.say("bayes_estimate.multiply_out")
    board.start(loss)
    board.equals(Add(*(coefficient * function for function, coefficient in terms.items())), "bayes_estimate.expand")
    board.by(linearity(decision.mean_of(loss), terms, board.context), "bayes_estimate.linearity")
    risk = plain(board.last)
    board.define(decision.risk, risk, "bayes_estimate.risk")

    blanks = {decision.mean_of(function): Symbol(f"#mean{n}") for n, function in enumerate(functions)}
    ranges = {blank: _range_of_mean(f, board.context) for blank, f in zip(blanks.values(), functions, strict=True)}
    best = None
    with attempt(board):  # a root that is best only for means that go together is left to the search
        best = _minimise(board, decision, risk, blanks, ranges)
    if best is None:
        board.say("bayes_estimate.search")
        goal = Goal(-decision.risk, -risk, {d: board.context.domain_of(d)}, {d: decision.hat})
        search = partial(_searched, Maximum(goal, board.context, profile=goal.formula), decision)
        return decision.if_finite(functions, board.context, search)

    means = {decision.mean_of(function): decision.means[function].formula for function in functions}
    needed = _where_defined(risk, d, substitute(best, blanks), board.context.within(ranges))
    needed = tuple(substitute(substitute(c, {b: mean for mean, b in blanks.items()}), means) for c in needed)
    board.context = board.context.defining({decision.hat: best})
    board.say("bayes_estimate.minimiser")
    board.claim(decision.hat, Sign.EQUAL, best, "average.as_found")
    inserted = substitute(best, means)
    if isinstance(decision.posterior, ClosedPosterior) and not inserted.has(Integral):
        board.equals(best := neat(inserted, board.context), "bayes_estimate.insert", by_integration())
    elif isinstance(decision.posterior, ClosedPosterior):
        best = inserted
    estimate = conclude(board, decision.posterior, decision.hat, Average(best, conditions + needed), decision.label)
    return decision.if_finite(functions, board.context, estimate)


def _separated(loss: Expr, decision: Decision, context: Context) -> dict[Expr, Expr]:
    """The loss as functions of the unknowns, each with a coefficient in the action."""
    d = decision.action
    multiplied_out = plain(loss).replace(exp, lambda exponent: exp(exponent.expand()))
    terms = collect(multiplied_out, decision.analysis.model.unknowns, context)
    if any(depends(function, d) for function in terms):
        raise OutOfReachError(words("bayes_estimate.inseparable"))
    return terms


def _where_defined(risk: Expr, d: Expr, best: Expr, context: Context) -> tuple[Basic, ...]:
    """That the loss has a value at the root: a logarithm or a radical of the action needs a positive argument."""
    parts = (part for part in risk.atoms(log, Pow) if not (part.is_Pow and part.exp.is_Integer))
    arguments = sorted((part.args[0] for part in parts if depends(part.args[0], d)), key=str)
    return conditions_for((substitute(argument, {d: best}) for argument in arguments), context)


def _range_of_mean(function: Expr, context: Context) -> Domain:
    if function.is_Symbol and (domain := context.domain_of(function)).lower.is_number and domain.upper.is_number:
        return domain.interior
    return POSITIVE if sign_of(function, context) == 1 else REAL


def _minimise(
    board: Board, decision: Decision, risk: Expr, blanks: Mapping[Expr, Expr], ranges: Mapping[Expr, Domain]
) -> Expr | None:
    """The argument holds whatever the means are, so it is judged with a free number behind each."""
    d, hat, name, context = decision.action, decision.hat, decision.risk, board.context
    free, back = substitute(risk, blanks), {blank: mean for mean, blank in blanks.items()}
    board.context = general = replace(context.within(ranges), definitions={**context.definitions, **blanks})
    slope, candidates = derivative(free, d), []
    convexity = sign_of(bend := in_factors(derivative(slope, d), general), general)
    if convexity in (0, -1):
        raise OutOfReachError(words("bayes_estimate.no_minimum"))
    board.claim(Partial(name, d), Sign.EQUAL, substitute(slope, back), "maximum.differentiate")
    with suppress(OutOfReachError):
        candidates = [in_factors(root, general) for root in roots(slope, d)]
    if context.domain_of(d).lower == 0:
        candidates = [root for root in candidates if sign_of(root, general) != -1]
    if len(candidates) != 1:
        board.context = context
        return None
    best = substitute(candidates[0], back)
    board.say("bayes_estimate.stationary")
    board.solves(hat, best, [substitute(slope, {**back, d: hat})], "bayes_estimate.solve")
    board.say("bayes_estimate.is_minimum")
    board.context = general.defining({hat: best})
    if convexity == 1:
        board.claim(Partial(name, d, d), Sign.EQUAL, substitute(bend, back), "maximum.differentiate_again")
        board.then(Sign.AT_LEAST, S.Zero, "bayes_estimate.convex")
    else:
        board.claim(name, Sign.AT_LEAST, substitute(name, {d: hat}), "maximum.none_better")
    board.context = context
    return best


def _searched(maximum: Maximum, decision: Decision, example: Example) -> Quantity:
    return estimates(example, maximum, decision.label)[name_of(decision.action)]
