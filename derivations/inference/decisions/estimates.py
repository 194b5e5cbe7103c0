"""Bayes estimates: for each loss, the action whose posterior expected loss is least."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace
from sympy import Abs, Expr, Pow, log

from derivations.errors import OutOfReachError
from derivations.families.supports import over
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.inference.decisions.quantile import KINKS, by_quantile
from derivations.inference.decisions.risk import Decision, Estimate
from derivations.inference.decisions.smooth import by_moments
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.symbols import name_of
from derivations.terms.written import Minus, Power, Terms, plain

_SUBSCRIPTS = {"squared": "sq", "absolute": "abs", "zero_one": "01", "stated": "B"}


def bayes_estimates(
    board: Board, analysis: Analysis, posterior: Posterior, means: Mapping[Expr, Average], *_: object
) -> None:
    """Under the model's own loss, or else under the three usual ones."""
    model, names, loss = analysis.model, analysis.names, analysis.model.loss
    d, known = loss.action if loss else names.symbol("delta", "t", "u"), dict(means)
    board.say("bayes_estimate.question", d=d)
    found: dict[str, dict[Expr, Estimate]] = {}
    for kind in ["stated"] if loss else ["squared", "absolute", "zero_one"]:
        for theta in [loss.unknown] if loss else model.unknowns:
            hat, label = names.estimate(theta, _SUBSCRIPTS[kind]), words(f"bayes_estimate.{kind}_label")
            decision = Decision(analysis, posterior, theta, d, hat, label, known)
            error = Terms(theta, Minus(d))
            formula = loss.formula if loss else Power(error, 2) if kind == "squared" else Abs(error, evaluate=False)
            method = _by_mode if kind == "zero_one" else partial(_under, formula, kind)
            found.setdefault(kind, {})[theta] = _attempt(board, decision, method)
    analysis.report("bayes_estimate", lambda example: {kind: example.by_unknown(each) for kind, each in found.items()})


def _attempt(board: Board, decision: Decision, method: Callable[[Board, Decision], Estimate]) -> Estimate:
    """One loss that is out of reach leaves the others their estimates."""
    own, means = Board(board.context, (decision.action, *board.focus)), dict(decision.means)
    try:
        estimate = method(own, replace(decision, means=means))
    except OutOfReachError as obstacle:
        why = words("bayes_estimate.out_of_reach", hat=decision.hat, why=str(obstacle))
        board.parts.append(why)
        return partial(_blank, why)
    board.parts += own.parts
    return estimate


def _blank(why: Phrase, _: Example) -> Quantity:
    return Quantity(closed_form=False, note=why)


def _under(loss: Expr, kind: str, board: Board, decision: Decision) -> Estimate:
    theta, d = decision.unknown, decision.action
    # An action may be any number, unless the loss has it under a logarithm, a root or a fraction bar.
    bases = (
        part.args[0]
        for part in plain(loss).atoms(Pow, log)
        if not (part.is_Pow and part.exp.is_nonnegative and part.exp.is_Integer)
    )
    is_free = not any(depends(base, d) for base in bases)
    board.context = board.context.within({d: REAL if is_free else board.context.domain_of(theta).interior})
    board.say(f"bayes_estimate.{kind}", theta=theta)
    board.define(decision.analysis.names.function("L", "W")(theta, d), loss, "bayes_estimate.loss")
    has_kink = any(depends(kink, d) for kink in plain(loss).atoms(*KINKS))
    return (by_quantile if has_kink else by_moments)(board, decision, loss)


def _by_mode(board: Board, decision: Decision) -> Estimate:
    theta, d, names = decision.unknown, decision.action, decision.analysis.names
    support = decision.posterior.ranges()[theta]
    mode = names.estimate(theta, "MAP")
    if decision.analysis.model.unknowns[1:]:
        board.say("bayes_estimate.joint_mode", hat=decision.hat, mode=mode)
    elif support.integer or support.points:
        board.say("bayes_estimate.exactly_right", theta=theta, d=d)
    else:
        width = names.symbol("epsilon", "eta")
        board.context = board.context.within({width: POSITIVE})
        board.say("bayes_estimate.zero_one", theta=theta, d=d, width=width)
        board.define(
            decision.risk,
            Terms(1, Minus(over(names.posterior, theta, Domain(d - width, d + width)))),
            "bayes_estimate.risk",
        )
        board.say("bayes_estimate.narrow", d=d, width=width, twice=2 * width)
    if not decision.analysis.model.unknowns[1:]:
        board.say("bayes_estimate.is_mode", hat=decision.hat, mode=mode)
    return partial(_mode, theta)


def _mode(theta: Expr, example: Example) -> Quantity:
    modes = example.results["map"]
    mode = modes[name_of(theta)] if isinstance(modes, Mapping) else None
    assert isinstance(mode, Quantity)
    return mode
