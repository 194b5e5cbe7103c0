"""The Wald and score statistics: a distance and a slope, each squared and scaled by the information."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations_with_replacement

from sympy import Expr, Matrix, Sum, fraction

from derivations.algebra.powers import in_factors
from derivations.algebra.rational import factored, length, shortest
from derivations.inference.classical.hypothesis import Hypothesis, Statistic, at
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.estimation.curvature import Information, is_elementary, may_simplify
from derivations.inference.estimation.maximum import Goal
from derivations.inference.estimation.peaks import slope_of
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.nodes import At, Partial
from derivations.terms.written import Factors, Minus, Over, Power, Terms, plain


def wald_statistic(board: Board, analysis: Analysis, hypothesis: Hypothesis, information: Information) -> Statistic:
    name, hats = analysis.names.symbol("W", "V"), hypothesis.goal.hats
    distances = [Terms(hats[unknown], Minus(null)) for unknown, null in hypothesis.fixed.items()]
    board.say("tests.distance")
    if categories := analysis.unknown_categories:
        return _defined(
            board, name, Sum(_form(Matrix([at(information.entries[0], hats)]), distances), categories.range)
        )
    labels, values = _taken_at(board, analysis, information, hats, "hat")
    weights = _effective(labels, analysis, hypothesis)
    _show_entries(board, weights, values)
    board.define(name, _form(weights, distances), "board.definition")
    return _inserted(board, name, _form(_simplified(weights, values, hats, board.context), distances))


def score_statistic(board: Board, analysis: Analysis, hypothesis: Hypothesis, information: Information) -> Statistic:
    name, goal, point = analysis.names.symbol("S", "R"), hypothesis.goal, hypothesis.point
    if categories := analysis.unknown_categories:
        ((theta, null),) = point.items()
        count, mean = theta * derivative(goal.formula, theta), information.entries[0] * theta * null
        board.say("tests.pearson", count=count, mean=mean)
        return _defined(board, name, Sum(Over(Power(Terms(count, Minus(mean)), 2), mean), categories.range))
    board.say("tests.slope")
    slopes = {}
    for unknown in hypothesis.fixed:
        position = analysis.model.unknowns.index(unknown) + 1
        label = analysis.names.symbol(f"U_{position}" if len(hypothesis.fixed) > 1 else "U")
        slopes[label] = at(score(goal, unknown, board.context), point)
        board.define(label, _evaluated(Partial(goal.function, unknown), point), "tests.at_null")
        board.equals(slopes[label], "maximum.differentiate")
        board.keep(slopes[label])
    board.say("tests.scale_slopes" if len(slopes) > 1 else "tests.scale_slope")
    labels, values = _taken_at(board, analysis, information, point, "tilde")
    weights = _effective(labels, analysis, hypothesis).inv(method="ADJ").applyfunc(factored)
    _show_entries(board, weights, values)
    board.define(name, _form(weights, list(slopes)), "board.definition")
    formula = plain(_form(_simplified(weights, values, point, board.context), list(slopes.values())))
    return _inserted(board, name, formula)


def score(goal: Goal, unknown: Expr, context: Context) -> Expr:
    """The slope of the log-likelihood, over one denominator where that is no more than a little longer."""
    slope = slope_of(goal.formula, unknown, goal.ranges[unknown], context, goal.named)
    if not may_simplify(slope.collected, list(goal.hats)):
        return slope.first
    joined = goal.named(in_factors(slope.collected, context))
    return joined if length(joined) <= length(slope.first) + 3 else shortest(slope.collected, slope.first)


def _taken_at(
    board: Board, analysis: Analysis, information: Information, point: Mapping[Expr, Expr], accent: str
) -> tuple[Matrix, dict[Expr, Expr]]:
    """The names of the information's entries at the point, I(θ̂) or Î₁₁, and their values."""
    labels = {label: at(label, point) for label in information.labels if label != 0}
    if len(labels) > 1:
        labels = {label: analysis.names.marked(label, accent) for label in labels}
        board.say(f"tests.{accent}")
        board.context = board.context.defining({new: _evaluated(old, point) for old, new in labels.items()})
    entries = zip(information.labels, information.entries, strict=True)
    values = {labels[label]: at(entry, point) for label, entry in entries if label != 0}
    return information.labels.applyfunc(lambda label: labels.get(label, label)), values


def _show_entries(board: Board, weights: Matrix, values: Mapping[Expr, Expr]) -> None:
    """Those that a hat or a tilde has just named, and that the statistic uses."""
    for label, value in values.items():
        if label.is_Symbol and weights.has(label) and is_elementary(value):
            board.claim(label, Sign.EQUAL, value, "maximum.insert")


def _effective(information: Matrix, analysis: Analysis, hypothesis: Hypothesis) -> Matrix:
    """The information on the tested unknowns, less what it costs to estimate the nuisances."""
    tested = [i for i, unknown in enumerate(analysis.model.unknowns) if unknown in hypothesis.fixed]
    rest = [i for i in range(information.rows) if i not in tested]
    own, mixed = information[tested, tested], information[tested, rest]
    return own - (mixed * information[rest, rest].inv(method="ADJ") * mixed.T).applyfunc(factored) if rest else own


def _form(weights: Matrix, vector: Sequence[Expr]) -> Expr:
    """vᵀAv for a symmetric A, term by term."""
    terms = []
    for i, j in combinations_with_replacement(range(len(vector)), 2):
        if (weight := weights[i, j] * (1 if i == j else 2)) != 0:
            is_negative = weight.is_Mul and weight.could_extract_minus_sign()
            above, below = fraction(-weight if is_negative else weight)
            product = Factors(above, *([Power(vector[i], 2)] if i == j else [vector[i], vector[j]]))
            product = product if below == 1 else Over(product, below)
            terms.append(Minus(product) if is_negative else product)
    return Terms(*terms) if terms[1:] else terms[0]


def _simplified(weights: Matrix, values: Mapping[Expr, Expr], point: Mapping[Expr, Expr], context: Context) -> Matrix:
    def simplified(weight: Expr) -> Expr:
        weight = substitute(weight, values)
        return in_factors(weight, context) if weight != 0 and may_simplify(weight, list(point.values())) else weight

    return weights.applyfunc(simplified)


def _defined(board: Board, name: Expr, formula: Expr) -> Statistic:
    board.define(name, formula, "board.definition")
    board.result({name: formula})
    return Statistic(name, formula)


def _inserted(board: Board, name: Expr, formula: Expr) -> Statistic:
    """Ends the statistic's chain. An information that is an integral is too long to write out again."""
    if is_elementary(plain(formula)):
        board.equals(formula, "information.insert")
        board.keep(formula)
        board.result({name: formula})
    return Statistic(name, formula)


def _evaluated(expr: Expr, point: Mapping[Expr, Expr]) -> Expr:
    return reduce(lambda inner, place: At(inner, *place), point.items(), expr)
