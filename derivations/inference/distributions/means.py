"""The mean and the variance of a function of one random number, each by the step that a book would take."""

from collections.abc import Callable, Iterable
from functools import partial

from sympy import Add, Basic, Expr, Integral, S, exp, gamma, log

from derivations.algebra.collecting import collect
from derivations.algebra.conditions import strict_conditions_for, supposing
from derivations.algebra.powers import as_gammas
from derivations.algebra.signs import gap, sign_of
from derivations.calculus.forms import simplest, tidy
from derivations.calculus.integration import Integrand, directly, evaluate
from derivations.calculus.limits import convergence, limit, tails_of
from derivations.calculus.route import Route, Row, times
from derivations.errors import OutOfReachError
from derivations.families.integrals import by_integrals
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.core.reasons import show_factored, show_row, show_simplified
from derivations.inference.core.statement import stated
from derivations.inference.core.worked import is_numerical
from derivations.inference.distributions.law import Law, Mean, attempt, supposed
from derivations.logic.generating import moment_from_generating_function
from derivations.logic.probability import expected_value, variance_from_moments
from derivations.logic.rules import by_integration, by_rewriting
from derivations.logic.theorem import Theorem
from derivations.notation import text
from derivations.phrases import words
from derivations.proof.judge import Verdict
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.nodes import At, Partial
from derivations.terms.written import Factors, Minus, Power, Terms

Technique = Callable[[Integrand], Route | None]

_HIGHEST_ORDER = 4


class NoMeanError(OutOfReachError):
    """The integral diverges for all values of the parameters, and the board shows why."""


def mean(board: Board, law: Law, function: Expr) -> Mean:
    """Writes the derivation of E[function], unless it has been written before."""
    if law.lattice:
        raise OutOfReachError(words("law.lattice", x=text(law.x)))
    if function not in law.means:
        law.means[function] = _derived(board, law, function)
    return law.means[function]


def variance(board: Board, law: Law, function: Expr) -> Mean:
    first, second = mean(board, law, function), mean(board, law, function**2)
    name, conditions = law.moment("Var", function), jointly([first, second], board.context)
    with supposed(board, conditions):
        recall(board, first, second)
        board.by(variance_from_moments(name, board.context), "posterior_variance.identity")
        inserted = Terms(second.formula, Minus(Power(first.formula, 2)))
        board.equals(inserted, "posterior_variance.insert", by_integration())
        show_factored(board, formula := simplest(second.formula - first.formula**2, board.context), by_integration())
        return _kept(board, name, formula, conditions)


def recall(board: Board, *means: Mean) -> None:
    """Lets their names stand for their formulas."""
    for found in means:
        board.recall(found.theorem, found.formula)


def jointly(means: Iterable[Mean], context: Context) -> tuple[Basic, ...]:
    """The conditions of all, less those that the others imply."""
    return strict_conditions_for((gap(condition) for found in means for condition in found.conditions), context)


def exponential(statistic: Expr, t: Expr) -> Expr:
    """exp(t log x) is xᵗ."""
    return statistic.args[0] ** t if isinstance(statistic, log) else exp(t * statistic)


def _derived(board: Board, law: Law, function: Expr) -> Mean:
    ways: list[Callable[[Board, Law, Expr], Mean | None]] = [
        _by_linearity,
        partial(_by_integral, directly),
        _divergent,
        partial(_by_generating_function, directly),
        partial(_by_integral, evaluate),
        partial(_by_generating_function, evaluate),
    ]
    is_hopeless = _has_factorials(function, law) and not law.weighted(function, board.context).has_few_terms
    is_of_mixture = law.formula.is_Add and law.formula.has(exp) and function.has(log(law.formula))
    for way in [] if is_of_mixture else ways[:1] if is_hopeless else ways:
        known = dict(law.means)
        with attempt(board):
            if found := way(board, law, function):
                return found
        for wiped in law.means.keys() - known.keys():
            del law.means[wiped]
    return _as_an_integral(board, law, function)


def _as_an_integral(board: Board, law: Law, function: Expr) -> Mean:
    body = function * law.formula
    conditions = convergence(body, law.x, law.support, board.context)
    route = Route((Row(law.distribution.over(body), words("mean.insert")),), conditions)
    parts = list(board.parts)
    try:
        found = _along(route, board, law, function)
    except UnverifiedStepError as error:
        if error.args[0].gaps["verdict"] is Verdict.WRONG:
            raise
        board.parts[:] = parts
        raise OutOfReachError(words("mean.undecided", name=text(law.moment("E", function)))) from None
    if is_numerical(found.formula):
        board.say("mean.no_closed_form")
    return found


def _has_factorials(function: Expr, law: Law) -> bool:
    """The mean of a term such as log x! has no closed form worth the search."""
    return any(depends(part, law.x) for part in as_gammas(function).atoms(gamma)) and function.has(log)


def definition_of(board: Board, law: Law, function: Expr) -> Theorem:
    name = law.moment("E", function)
    if law.support.points or function in law.subjects:
        weighted = function * law.formula if law.support.points else Factors(function, law.density)
        return stated(name, law.distribution.over(weighted), board.context)
    return expected_value(name, law.density, law.distribution.over, board.context)


def _kept(board: Board, name: Expr, formula: Expr, conditions: tuple[Basic, ...]) -> Mean:
    theorem = board.theorem
    board.keep(formula)
    return Mean(name, formula, conditions, theorem)


def _by_integral(technique: Technique, board: Board, law: Law, function: Expr) -> Mean | None:
    route = technique(law.weighted(function, board.context))
    if not route:
        return None
    return _at_once(board, law, function, route.value, route.conditions) or _along(route, board, law, function)


def _at_once(board: Board, law: Law, function: Expr, value: Expr, conditions: tuple[Basic, ...]) -> Mean | None:
    """If nobody reads the rows, the judge is asked for the value itself. They are written only if that fails."""
    if not law.is_shown:
        with attempt(board), supposed(board, conditions):
            board.by(definition_of(board, law, function), "board.definition")
            board.equals(value, "mean.insert", by_integration())
            return _kept(board, law.moment("E", function), value, conditions)
    return None


def _along(route: Route, board: Board, law: Law, function: Expr) -> Mean:
    with supposed(board, route.conditions):
        board.by(definition_of(board, law, function), "board.definition")
        # Two integrals that are both 0 differ by nothing but rounding, which the judge cannot weigh.
        for row in (row for row in route.rows if route.value != 0 or not row.formula.has(Integral)):
            show_row(board, row, by_integrals(row.densities, board.context))
        return _kept(board, law.moment("E", function), route.value, route.conditions)


def _by_linearity(board: Board, law: Law, function: Expr) -> Mean | None:
    """A few values are added up as they are, and a bracket that the density has too is left whole."""
    terms = collect(function, [law.x], board.context)
    constant = terms.pop(S.One, S.Zero)
    if len(factorials := [part for part in terms if _has_factorials(part, law)]) > 1:
        terms[Add(*(terms.pop(part) * part for part in factorials))] = S.One
    is_bracket = function.is_Add and law.formula.has(function)
    is_whole = list(terms) == [function] or (not constant and len(terms) == 1 < len(factorials))
    if is_whole or is_bracket or law.weighted(function, board.context).has_few_terms:
        return None
    parts, context = list(board.parts), board.context
    try:
        means = {part: mean(board, law, part) for part in terms}
    except NoMeanError:
        if len(terms) == 1:
            raise
        board.parts[:], board.context = parts, context  # infinite parts may cancel
        return None
    name, conditions = law.moment("E", function), jointly(means.values(), board.context)
    with supposed(board, conditions):
        for each in (function, *terms):
            board.recall(definition_of(board, law, each))
        combination = constant + Add(*(terms[part] * found.name for part, found in means.items()))
        known = (law.distribution.integrates_to_one(board.context), *(found.theorem for found in means.values()))
        board.claim(name, Sign.EQUAL, combination, "mean.linear", by_integration(*known))
        recall(board, *means.values())
        value = substitute(combination, {found.name: found.formula for found in means.values()})
        board.equals(value, "mean.insert_means", by_integration())
        show_simplified(board, value := simplest(value, board.context), by_integration())
        return _kept(board, name, value, conditions)


def _by_generating_function(technique: Technique, board: Board, law: Law, function: Expr) -> Mean | None:
    """E[Tʳ] is a derivative of E[exp(tT)]. For T = log x, that is to differentiate a normaliser by its shape."""
    (statistic, order), t = function.as_base_exp(), law.t
    if not (order.is_Integer and 0 < order <= _HIGHEST_ORDER) or depends(function, t):
        return None
    tilt = exponential(statistic, t)
    route = None if tilt in law.means else technique(law.weighted(tilt, board.context))
    if not (found := route or law.means.get(tilt)):
        return None
    formula = found.value if isinstance(found, Route) else found.formula
    at_zero = [substitute(gap(condition), {t: S.Zero}) for condition in found.conditions]
    value = formula
    for _ in range(order):
        value = derivative(value, t)
    value = substitute(value, {t: S.Zero})
    if value.has(S.NaN, S.ComplexInfinity, law.x) or any(margin.is_nonpositive for margin in at_zero):
        return None
    name, conditions = law.moment("E", function), strict_conditions_for(at_zero, board.context)
    inside = supposing(board.context, conditions)
    value = simplest(tidy(value, inside), inside)
    if kept := _at_once(board, law, function, value, conditions):
        return kept
    if route:
        board.say("mean.generating" if statistic == law.x else "mean.generating_of", statistic=statistic, t=t)
        law.means[tilt] = _along(route, board, law, tilt)
    with supposed(board, conditions):
        board.recall(definition_of(board, law, function))
        theorem = moment_from_generating_function(law.means[tilt].theorem, name, t, board.context)
        slope = At(Partial(formula, *[t] * order), t, S.Zero)
        rule = by_rewriting(theorem, by_integration()) if theorem else by_integration()
        board.claim(name, Sign.EQUAL, slope, "mean.at_zero", rule)
        board.equals(value, "maximum.differentiate")
        return _kept(board, name, value, conditions)


def _divergent(board: Board, law: Law, function: Expr) -> None:
    """By comparison with a power. Raises ``NoMeanError`` if that shows the integral to diverge."""
    tails = tails_of(function * law.formula, law.x, law.support, board.context)
    if not (tail := next((tail for tail in tails if sign_of(tail.margin, board.context) in (0, -1)), None)):
        return
    name = law.moment("E", function)
    board.say("mean.tail", name=name, body=Factors(function, law.density), x=law.x, end=tail.end)
    scaled = times(function / tail.distance**tail.power, law.density)
    board.claim(limit(scaled, law.x, law.support, tail.end), Sign.EQUAL, tail.size, "mean.leading_term")
    board.say("mean.diverges", like=tail.size * tail.distance**tail.power, name=name)
    raise NoMeanError(words("mean.none", name=text(name)))
