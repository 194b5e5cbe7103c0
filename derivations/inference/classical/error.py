"""The exact bias, variance and mean squared error of the maximum likelihood estimator."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec import Struct
from sympy import Add, Basic, Expr, Mul, S, Sum, nan, oo, zoo

from derivations.algebra.powers import in_factors
from derivations.algebra.sums import tidy_sums, unnested, unshadowed
from derivations.calculus.forms import simplest
from derivations.errors import OutOfReachError
from derivations.inference.classical.sampling import Estimator, Sampling, linear_weights, tried
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.reasons import show_simplified
from derivations.inference.core.solution import Quantity
from derivations.inference.core.worked import is_numerical
from derivations.inference.distributions.law import Law, Mean, supposed
from derivations.inference.distributions.means import mean, recall, variance
from derivations.logic.quoted import Quotation
from derivations.logic.rules import by_integration
from derivations.models.model import Model
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.nodes import term
from derivations.terms.written import Minus, Power, Terms, plain

Errors = Mapping[Expr, Mean | Phrase]  # by unknown, each as it was found or with the reason why it was not


class _Linear(Struct, frozen=True):
    """The estimator is offset + scale Σ_n function(x_n), where the function may hold known numbers of the n-th."""

    offset: Expr
    scale: Expr
    function: Expr


def derive_bias(board: Board, analysis: Analysis, sampling: Sampling) -> Errors:
    board.say("bias.question")

    def bias(unknown: Expr, estimator: Estimator) -> Mean:
        centre = _moment(board, analysis, sampling, estimator, "E")
        with supposed(board, centre.conditions):
            board.quote(Quotation.BIAS, term("Bias", estimator.hat), Sign.EQUAL, Terms(centre.name, Minus(unknown)))
            found = _concluded(
                board, Terms(centre.formula, Minus(unknown)), centre.formula - unknown, centre.conditions
            )
        if found.formula == 0:
            board.say("bias.none", hat=estimator.hat)
        return found

    return _for_each(board, analysis, "bias", sampling.estimators, bias)


def derive_variance(board: Board, analysis: Analysis, sampling: Sampling, biases: Errors) -> Errors:
    board.say("variance.question")

    def spread(unknown: Expr, estimator: Estimator) -> Mean:
        found = _moment(board, analysis, sampling, estimator, "Var")
        with supposed(board, found.conditions):
            _box(board, found)
        return found

    return _for_each(board, analysis, "variance", _if_found(sampling, biases), spread)


def derive_mse(board: Board, analysis: Analysis, sampling: Sampling, biases: Errors, variances: Errors) -> None:
    board.say("mse.question")

    def mse(unknown: Expr, estimator: Estimator) -> Mean:
        bias, spread = biases[unknown], variances[unknown]
        assert isinstance(bias, Mean) and isinstance(spread, Mean)
        with supposed(board, spread.conditions):  # a variable that has a variance has a mean
            recall(board, bias, spread)
            parts = Terms(spread.name, Power(bias.name, 2))
            board.quote(Quotation.SQUARED_ERROR, term("MSE", estimator.hat), Sign.EQUAL, parts)
            inserted = Terms(spread.formula, Power(bias.formula, 2)) if bias.formula != 0 else spread.formula
            return _concluded(board, inserted, spread.formula + bias.formula**2, spread.conditions)

    _for_each(board, analysis, "mse", _if_found(sampling, variances), mse)


def at_truth(name: Expr, formula: Expr, conditions: Sequence[Basic], context: Context, example: Example) -> Quantity:
    """Only data tell N, so without them there is just the formula."""
    if not example.problem.has_data:
        return example.general(formula, context, conditions)
    return example.given(example.problem.truth).work(name, formula, context, f"{example.topic}.label", conditions)


def _if_found(sampling: Sampling, earlier: Errors) -> dict[Expr, Estimator | Phrase]:
    return {u: found if isinstance(found, Phrase) else sampling.estimators[u] for u, found in earlier.items()}


def _for_each(
    board: Board,
    analysis: Analysis,
    topic: str,
    estimators: Mapping[Expr, Estimator | Phrase],
    derive: Callable[[Expr, Estimator], Mean],
) -> Errors:
    errors: dict[Expr, Mean | Phrase] = {}
    evaluations: dict[Expr, Callable[[Example], Quantity]] = {}
    for unknown, estimator in estimators.items():
        found = estimator if isinstance(estimator, Phrase) else tried(board, partial(derive, unknown, estimator))
        if isinstance(found, Phrase):
            board.parts.append(note := words(f"{topic}.withheld", hat=analysis.names.estimate(unknown), why=found))
            evaluations[unknown] = partial(lambda note, _: Quantity(closed_form=False, note=note), note)
        else:
            evaluations[unknown] = partial(at_truth, found.name, found.formula, found.conditions, board.context)
        errors[unknown] = found
    analysis.report(topic, Example.by_unknown, evaluations)
    return errors


def _moment(board: Board, analysis: Analysis, sampling: Sampling, estimator: Estimator, operator: str) -> Mean:
    """The estimator's mean or variance: from one observation's if it is linear, and else from its statistic's law."""
    model, of = analysis.model, mean if operator == "E" else variance
    name = term(operator, estimator.hat, given=analysis.names.likelihood.given)
    if estimator.partial:
        raise OutOfReachError(words("bias.partial"))
    if not (sampling.one and (linear := _linear(estimator, model, sampling.one, board.context))):
        law = estimator.known_law()
        function = substitute(estimator.formula, {estimator.statistics[0]: law.x})
        ends = (plain(end) for end in (law.support.lower, law.support.upper) if not end.is_infinite)
        if law.is_discrete and any(substitute(function, {law.x: end}).has(zoo, oo, -oo, nan) for end in ends):
            raise OutOfReachError(words("bias.not_finite"))
        found = of(board, law, function)
        with supposed(board, found.conditions):
            recall(board, found)
            board.quote(Quotation.SAME_VARIABLE, name, Sign.EQUAL, found.name)
            return _kept(board, found.formula, found.formula, found.conditions)

    board.say("bias.linear" if operator == "E" else "variance.linear", hat=estimator.hat, x=sampling.one.x)
    found = of(board, sampling.one, linear.function)
    if any(depends(condition, model.index) for condition in found.conditions):
        raise OutOfReachError(words("bias.conditions_vary"))
    offset, scale = (linear.offset, linear.scale) if operator == "E" else (0, linear.scale**2)
    with supposed(board, found.conditions):
        recall(board, found)
        quotation = Quotation.LINEAR_MEAN if operator == "E" else Quotation.INDEPENDENT_VARIANCES
        board.quote(quotation, name, Sign.EQUAL, offset + scale * Sum(found.name, model.observations))
        inserted = offset + scale * Sum(found.formula, model.observations)
        return _kept(
            board,
            inserted,
            offset + scale * tidy_sums(unnested(Sum(found.formula, model.observations))),
            found.conditions,
        )


def _linear(estimator: Estimator, model: Model, one: Law, context: Context) -> _Linear | None:
    x = model.observation.variate
    if (weights := linear_weights(estimator.formula, x, context)) is None:
        return None
    offset = weights.pop(S.One, S.Zero)
    functions = {s: substitute(substitute(peel(s)[0], {peel(s)[1]: model.index}), {x: one.x}) for s in weights}
    if len(weights) == 1:
        ((statistic, scale),) = weights.items()
        return _Linear(offset, scale, functions[statistic])
    whole = in_factors(Add(*(weight * functions[statistic] for statistic, weight in weights.items())), context)
    scale = Mul(*(factor for factor in Mul.make_args(whole) if not depends(factor, one.x, model.index)))
    return _Linear(offset, scale, unshadowed(whole / scale))


def _kept(board: Board, inserted: Expr, value: Expr, conditions: tuple[Basic, ...]) -> Mean:
    """Ends a chain that has reached the names of known means."""
    board.equals(inserted, "maximum.insert", by_integration())
    show_simplified(board, value := value if is_numerical(value) else simplest(value, board.context), by_integration())
    theorem = board.theorem
    board.keep(value)
    return Mean(theorem.claim.left, value, conditions, theorem)


def _concluded(board: Board, inserted: Expr, value: Expr, conditions: tuple[Basic, ...]) -> Mean:
    found = _kept(board, inserted, value, conditions)
    _box(board, found)
    return found


def _box(board: Board, found: Mean) -> None:
    board.result({found.name: found.formula}, provided=found.conditions)
