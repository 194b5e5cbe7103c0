"""The Bayes estimate under a loss that is linear on each side of the truth: a quantile of the posterior."""

from functools import partial

from msgspec.structs import replace
from sympy import Abs, Basic, Expr, Gt, Lt, Max, Min, S

from derivations.algebra.conditions import decisive
from derivations.algebra.powers import in_factors
from derivations.algebra.signs import gap, sign_of
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import rounded
from derivations.errors import OutOfReachError
from derivations.families.supports import over
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.finite import FinitePosterior
from derivations.inference.bayes.update import split_off
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example, with_value
from derivations.inference.core.solution import Quantity
from derivations.inference.core.worked import equation
from derivations.inference.decisions.risk import Decision, Estimate
from derivations.inference.summaries.moments import conclude
from derivations.logic.deciding import holds
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import REAL, Domain
from derivations.terms.nodes import Indicator, Partial
from derivations.terms.written import Factors, Minus, Terms, plain

KINKS = (Abs, Max, Min, Indicator)


def by_quantile(board: Board, decision: Decision, loss: Expr) -> Estimate:
    theta, d, posterior = decision.unknown, decision.action, decision.posterior
    (too_high, weight), (too_low, other) = (_cost(board, decision, loss, side) for side in (1, -1))
    if weight != other:
        raise OutOfReachError(words("bayes_estimate.not_linear"))
    if isinstance(posterior, FinitePosterior):
        return _among_values(board, decision, posterior, loss)
    support, density = posterior.ranges()[theta], posterior.marginal(board, theta)
    if density is None or support.integer:
        raise OutOfReachError(words("bayes_estimate.no_density", theta=theta))
    functions = [function for function in (weight, weight * theta) if function != 1]
    decision.derive_means(board, functions)

    context, weighted = board.context, density if weight == 1 else Factors(weight, density)
    below, above = (partial(_over, theta, part) for part in (Domain(support.lower, d), Domain(d, support.upper)))
    board.context = context.within({d: support.interior})
    board.say("bayes_estimate.split", d=d)
    sides = (
        _times(too_high, below(Factors(Terms(d, -theta), weighted))),
        _times(too_low, above(Factors(Terms(theta, -d), weighted))),
    )
    board.define(decision.risk, Terms(*sides), "bayes_estimate.risk")
    slope = Terms(_times(too_high, below(weighted)), Minus(_times(too_low, above(weighted))))
    board.claim(Partial(decision.risk, d), Sign.EQUAL, slope, "bayes_estimate.leibniz")
    board.context = context

    share = in_factors(too_low / (too_high + too_low), context)
    kind = "weighted_quantile" if weight != 1 else "median" if share == S.Half else "quantile"
    board.say(f"bayes_estimate.{kind}", d=d, share=share)
    total = share if weight == 1 else Factors(share, decision.mean_of(weight))
    reached = over(weighted, theta, Domain(support.lower, decision.hat))
    board.define_implicitly(reached, total)
    if kind == "median" and _is_symmetric(decision, density, context):
        mean = decision.means[theta]
        board.say("bayes_estimate.symmetric")
        board.solves(decision.hat, mean.formula, [reached - total], "bayes_estimate.centre")
        board.context = context.defining({decision.hat: mean.formula})
        return decision.if_finite(functions, context, conclude(board, posterior, decision.hat, mean, decision.label))
    estimate = partial(_quantile, decision, over(weighted, theta, support), share, reached - total, context)
    return decision.if_finite(functions, context, estimate)


def _cost(board: Board, decision: Decision, loss: Expr, side: int) -> tuple[Expr, Expr]:
    """The loss for each unit by which the action is too high (side 1) or too low: a constant times a weight."""
    theta, d, context = decision.unknown, decision.action, board.context
    order = (Gt if side == 1 else Lt)(d, theta)
    inside, error = context.assuming(order), side * (d - theta)
    cost = in_factors(_resolved(plain(loss), inside) / error, context)
    constant, weight = split_off(cost, (theta,))
    others = (unknown for unknown in decision.analysis.model.unknowns if unknown != theta)
    if depends(cost, d, *others) or cost == 0:
        raise OutOfReachError(words("bayes_estimate.not_linear"))
    if sign_of(constant, context) != 1 or sign_of(weight, context) != 1:
        raise OutOfReachError(words("bayes_estimate.unsigned", cost=cost))
    board.context = inside
    board.say("bayes_estimate.too_high" if side == 1 else "bayes_estimate.too_low", order=order)
    board.claim(loss, Sign.EQUAL, _times(cost, error), "bayes_estimate.on_this_side")
    board.context = context
    return constant, weight


def _resolved(loss: Basic, context: Context) -> Expr:
    """The loss without each kink whose side the context decides."""
    loss = loss.func(*(_resolved(arg, context) for arg in loss.args)) if loss.has(*KINKS) else loss
    if isinstance(loss, Abs | Indicator):
        inner = loss.args[0]
        if sign := sign_of(in_factors(gap(inner) if isinstance(loss, Indicator) else inner, context), context):
            return S(int(sign == 1)) if isinstance(loss, Indicator) else sign * inner
    if isinstance(loss, Max | Min):
        return decisive(loss, context)
    return loss


def _times(constant: Expr, rest: Expr) -> Expr:
    return rest if constant == 1 else Factors(constant, rest)


def _is_symmetric(decision: Decision, density: Expr, context: Context) -> bool:
    theta, posterior = decision.unknown, decision.posterior
    if not (isinstance(posterior, ClosedPosterior) and posterior.ranges()[theta].interior == REAL):
        return False
    mirrored = substitute(density, {theta: 2 * decision.means[theta].formula - theta})
    return holds(Claim(density, Sign.EQUAL, mirrored), context)


def _quantile(
    decision: Decision, whole: Expr, share: Expr, excess: Expr, context: Context, example: Example
) -> Quantity:
    blank = Quantity(closed_form=False, note=words("example.needs_data"))
    if not example.problem.has_data:
        return blank
    sheet = example.board(context)
    calculator = Calculator(sheet.context)
    try:
        value, lower, upper = calculator.quantiles(whole, [float(calculator(share)), 0.025, 0.975])
    except MissingValueError as missing:
        return example.without_value(blank, words("example.needs", name=decision.hat, variable=missing.variable))
    spread = float(upper - lower)
    sheet.solves(decision.hat, rounded(value, spread), [excess], decision.label, Sign.ABOUT)
    return replace(blank, value=float(value), note=None, spread=spread)


def _among_values(board: Board, decision: Decision, posterior: FinitePosterior, loss: Expr) -> Estimate:
    terms = (Factors(substitute(plain(loss), {decision.unknown: v}), chance) for v, chance in posterior.chances.items())
    board.define(decision.risk, Terms(*terms), "bayes_estimate.risk")
    board.say("bayes_estimate.among_values", d=decision.action)
    return partial(_least_risk, decision, posterior, board.context)


def _least_risk(decision: Decision, posterior: FinitePosterior, context: Context, example: Example) -> Quantity:
    names = {value: substitute(decision.risk, {decision.action: value}) for value in posterior.chances}
    risks = {value: example.work(name, name, context, "bayes_estimate.risk").value for value, name in names.items()}
    numbers = {value: risk for value, risk in risks.items() if isinstance(risk, float)}
    if len(numbers) < len(risks):
        return Quantity(note=words("example.needs_data"))
    best, *others = sorted(numbers, key=numbers.__getitem__)
    if others and numbers[others[0]] <= numbers[best] * (1 + 1e-14):
        return example.without_value(Quantity(), words("bayes_estimate.tie", first=best, second=others[0]))
    sheet = example.board(context)
    for other in others:
        sheet.confirm(Claim(names[best], Sign.LESS, names[other]))
    sheet.say("bayes_estimate.least", best=equation(decision.hat, best))
    return with_value(Quantity(), best)


def _over(theta: Expr, domain: Domain, body: Expr) -> Expr:
    return over(body, theta, domain)
