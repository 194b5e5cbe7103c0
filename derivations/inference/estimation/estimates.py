"""A maximum for the data at hand: by its formula where that applies, and otherwise by search."""

import math
from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from sympy import Abs, Basic, Expr, Float, Ge, Gt, Max, Min, Piecewise, Rational, S

from derivations.algebra.conditions import inside, margins
from derivations.algebra.powers import one_exponential, under_one_radical
from derivations.algebra.signs import gap
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import SIGNIFICANT_DIGITS, rounded
from derivations.compute.spread import spread_about
from derivations.errors import OutOfReachError
from derivations.inference.core.board import Board, Reason
from derivations.inference.core.example import Example, with_value
from derivations.inference.core.solution import Quantity, Recipe
from derivations.inference.estimation.ascent import climb
from derivations.inference.estimation.maximum import Maximum
from derivations.phrases import Phrase, words
from derivations.terms.binding import conjuncts, depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.matrices import Determinant, Inverse
from derivations.terms.nodes import Indicator, Smallest
from derivations.terms.products import is_symmetric
from derivations.terms.symbols import name_of
from derivations.terms.written import Minus, Numeral, Terms, plain

_NUMERICAL = Quantity(closed_form=False)
_ALONG_RIDGE = 0.02  # standard errors


class _NoMaximumError(Exception):
    def __init__(self, why: Phrase) -> None:
        self.why = why


def estimates(example: Example, maximum: Maximum, label: Reason) -> dict[str, Quantity]:
    """Each unknown's estimate by name. Their values are fixed in the example, for results that build on them."""
    goal, context = maximum.goal, maximum.context
    if maximum.ascent:
        return climb(example, maximum.ascent, label)
    if maximum.failure:
        return {name_of(u): Quantity(closed_form=False, note=maximum.failure) for u in goal.ranges}
    general = {u: replace(_NUMERICAL, note=words("example.needs_data")) for u in maximum.unsolved}
    for unknown, estimate in maximum.estimates.items():
        quantity = example.general(under_one_radical(estimate, context), context, maximum.provisos, goal.hats[unknown])
        is_closed = not depends(quantity.expr, *(goal.hats[u] for u in maximum.unsolved))
        general[unknown] = replace(quantity, closed_form=is_closed)
    found = general
    if example.problem.has_data:
        first = next(iter(goal.hats.values()))
        try:
            found = (_by_formulas if example.problem.model.dimensions else _for_data)(example, maximum, general, label)
            _require_constraints(example, maximum)
        except _NoMaximumError as error:
            found = {u: example.without_value(q, error.why) for u, q in general.items()}
        except MissingValueError as missing:
            why = words("example.needs", name=first, variable=missing.variable)
            found = {u: example.without_value(q, why) for u, q in general.items()}
        except OutOfReachError as obstacle:
            why = words("example.out_of_reach", name=first, why=str(obstacle))
            found = {u: example.without_value(q, why) for u, q in general.items()}
    return {name_of(unknown): found[unknown] for unknown in goal.ranges}


def is_interior(example: Example, maximum: Maximum) -> bool:
    """Whether the data give every unknown an estimate, and none at an end of its range."""
    goal, calculator = maximum.goal, Calculator(example.board(maximum.context).context)
    try:
        gaps = [m for u, hat in goal.hats.items() for m in margins(hat, goal.ranges[u].substituted(goal.hats))]
        return all(example.holds(Gt(margin, 0, evaluate=False), calculator) for margin in gaps)
    except OutOfReachError:
        return False


def _for_data(
    example: Example, maximum: Maximum, general: Mapping[Expr, Quantity], label: Reason
) -> dict[Expr, Quantity]:
    goal, found = maximum.goal, {}
    if maximum.unsolved:
        found = _search(example, maximum, maximum.profile, maximum.unsolved, label)
    if not _formulas_apply(example, maximum):
        if example.is_vector(next(iter(goal.hats))):
            raise _NoMaximumError(words("example.unbounded", conditions=maximum.conditions))
        example.board(maximum.context).say("example.formula_fails")
        context = maximum.context.freeing(*goal.hats.values())
        found = _search(example, replace(maximum, context=context), goal.formula, list(goal.ranges), label)
        # The general formula is not what gave these values, and the note says so.
        note = words("maximum.not_by_formula")
        return {u: replace(q, formula=general[u].formula, expr=general[u].expr, note=note) for u, q in found.items()}
    for unknown in sorted(maximum.estimates, key=lambda u: depends(maximum.estimates[u], *goal.hats.values())):
        hat, written = goal.hats[unknown], under_one_radical(maximum.estimates[unknown], maximum.context)
        if isinstance(written, Piecewise):
            calculator = Calculator(example.board(maximum.context).context)
            written, case = next(piece for piece in written.args if _meets(example, piece.cond, calculator))
            example.board(maximum.context).say("maximum.case", conditions=conjuncts(case))
        spread = _spread(example, maximum, unknown)
        quantity = example.fix(hat, maximum.context, label, spread=spread, written=written)
        stated, domain = general[unknown], goal.ranges[unknown]
        if quantity.exact in (domain.lower, domain.upper):
            example.board(maximum.context).say("example.on_the_boundary")
            quantity = replace(quantity, note=words("example.on_the_boundary"))
        quantity = replace(quantity, formula=stated.formula, expr=stated.expr, note=quantity.note or stated.note)
        quantity = replace(quantity, recipe=quantity.recipe and replace(quantity.recipe, formula=stated.formula))
        found[unknown] = quantity if general[unknown].closed_form else replace(quantity, closed_form=False, exact=None)
    return found


def _by_formulas(
    example: Example, maximum: Maximum, general: Mapping[Expr, Quantity], label: Reason
) -> dict[Expr, Quantity]:
    """No search is made over matrices. Where a formula's condition fails, there is no single maximum to find."""
    goal, calculator, found = maximum.goal, Calculator(example.board(maximum.context).context), {}
    if maximum.unsolved:
        raise _NoMaximumError(words("degenerate.no_search", name=tuple(goal.hats[u] for u in maximum.unsolved)))
    for condition in maximum.conditions:
        if not example.holds(condition, calculator):
            raise _NoMaximumError(_degeneracy(condition, maximum))
    for unknown in sorted(maximum.estimates, key=lambda u: depends(maximum.estimates[u], *goal.hats.values())):
        hat, stated = goal.hats[unknown], general[unknown]
        quantity = example.fix(hat, maximum.context, label, inside(hat, goal.ranges[unknown]))
        found[unknown] = replace(quantity, formula=stated.formula, expr=stated.expr, note=quantity.note or stated.note)
    return found


def _degeneracy(condition: Basic, maximum: Maximum) -> Phrase:
    """What it means that the data do not meet a condition."""
    if not isinstance(condition.gts, Determinant):
        return words("degenerate.no_maximum", condition=condition)
    matrix = condition.gts.args[0]
    is_of_design = any(
        estimate.has(Inverse(matrix)) and not is_symmetric(estimate) for estimate in maximum.estimates.values()
    )
    return words("degenerate.collinear" if is_of_design else "degenerate.singular", matrix=matrix)


def _require_constraints(example: Example, maximum: Maximum) -> None:
    calculator = Calculator(example.board(maximum.context).context)
    if broken := tuple(c for c in maximum.goal.constraints_at_hats if not _holds_throughout(example, c, calculator)):
        example.withdraw(example.topic)
        raise _NoMaximumError(words("maximum.constraint_broken", constraints=broken))


def _holds_throughout(example: Example, constraint: Basic, calculator: Calculator) -> bool:
    model = example.problem.model
    if not depends(constraint, model.index):
        return example.holds(constraint, calculator)
    least = Smallest(gap(constraint), model.observations)
    return example.holds(Ge(least, 0, evaluate=False), calculator)


def _meets(example: Example, condition: Basic, calculator: Calculator) -> bool:
    return all(example.holds(part, calculator) for part in conjuncts(condition))


def _formulas_apply(example: Example, maximum: Maximum) -> bool:
    """Whether the data meet the conditions, and give estimates at which the function is finite."""
    if not maximum.estimates:
        return True
    goal, calculator = maximum.goal, Calculator(example.board(maximum.context).context)
    if not all(example.holds(condition, calculator) for condition in maximum.conditions):
        return False
    peaks = (arg for estimate in maximum.estimates.values() for arg in _unclipped(estimate))
    if any(calculator.number(peak) is None for peak in peaks):
        return False
    by_cases = [estimate for estimate in maximum.estimates.values() if isinstance(estimate, Piecewise)]
    if not all(any(_meets(example, piece.cond, calculator) for piece in cases.args) for cases in by_cases):
        return False
    for unknown, hat in goal.hats.items():
        if example.is_vector(hat):
            return None not in map(calculator.number, example.entries(hat))
        value, (lower, upper) = calculator.number(hat), calculator.ends(goal.ranges[unknown].substituted(goal.hats))
        if value is None or not lower <= value <= upper:
            return False
    if all(isinstance(maximum.estimates.get(unknown), Piecewise | Max | Min) for unknown in goal.hats):
        return True  # a density may be infinite at its mode
    try:
        return calculator.number(substitute(goal.formula, goal.hats)) is not None
    except MissingValueError:
        return True


def _unclipped(estimate: Expr) -> list[Expr]:
    """The innermost arguments of a maximum or a minimum, which has no value if one of them has none."""
    if not isinstance(estimate, Max | Min):
        return []
    return [inner for arg in estimate.args for inner in _unclipped(arg) or [arg]]


def _search(
    example: Example, maximum: Maximum, formula: Expr, unknowns: Sequence[Expr], label: Reason
) -> dict[Expr, Quantity]:
    from derivations.compute.optimum import optimum
    from derivations.compute.search import Failure

    goal = maximum.goal
    hats = [goal.hats[unknown] for unknown in unknowns]
    calculator = Calculator(example.board(maximum.context).context)
    peak = optimum(formula, {unknown: goal.ranges[unknown] for unknown in unknowns}, calculator)
    if peak.failure:
        key = "example.not_unique" if peak.failure is Failure.NOT_UNIQUE else "example.no_maximum"
        raise _NoMaximumError(words(key, name=tuple(hats)))

    for unknown, position, end in zip(unknowns, peak.point, peak.ends, strict=True):
        example.found_by_search(goal.hats[unknown], _value_at(position, end, goal.ranges[unknown], calculator))
    board = example.board(maximum.context)
    height = one_exponential(substitute(formula, goal.hats))
    found, widths = {}, dict(zip(unknowns, peak.widths, strict=False))
    for unknown, hat, end in zip(unknowns, hats, peak.ends, strict=True):
        domain, value = goal.ranges[unknown], example.values[hat]
        is_exact = bool(end) or domain.integer
        spread = widths.get(unknown) or spread_about(
            formula, dict(zip(unknowns, hats, strict=True)), unknown, domain, Calculator(board.context)
        )
        if is_exact or any(depends(kink, unknown) for kink in formula.atoms(Abs, Indicator)):
            _beats_neighbours(board, height, hat, domain.substituted(goal.hats), spread)
            shown = (
                (Sign.EQUAL, value)
                if is_exact and isinstance(value, Rational)
                else (Sign.ABOUT, rounded(value, spread))
            )
            board.claim(hat, *shown, "example.at_the_end" if end else "example.by_search")
        else:
            _is_stationary(board, height, hat, spread)
        quantity = with_value(Quantity(closed_form=is_exact, spread=spread), value)
        note = words("example.on_the_boundary") if end else None
        found[unknown] = replace(quantity, note=note, recipe=Recipe(hat, board.context, name=hat))
    if len(peak.ridge) > 1:
        _beats_ridge(board, height, dict(zip(hats, peak.ridge, strict=True)))
    return found


def _value_at(position: float, end: int, domain: Domain, calculator: Calculator) -> Expr:
    """As a Float, what was found by search cannot pass for exact in the results that build on it."""
    if end:
        return calculator(domain.upper if end > 0 else domain.lower)
    return Rational(position) if domain.integer else Float(position, 30)


def _is_stationary(board: Board, height: Expr, hat: Expr, spread: float | None) -> None:
    """Has the judge confirm that a root of the derivative rounds to the digits shown."""
    context, values = board.context, dict(board.context.values)
    digits = _digits(values.pop(hat), spread)
    board.context = replace(context, values=values)
    board.solves(hat, digits, [derivative(plain(height), hat)], "example.numerically", Sign.ABOUT)
    board.context = context


def _spread(example: Example, maximum: Maximum, unknown: Expr) -> float | None:
    if example.is_vector(unknown):
        return None
    goal, calculator = maximum.goal, Calculator(example.board(maximum.context).context)
    return spread_about(goal.formula, goal.hats, unknown, goal.ranges[unknown], calculator)


def _digits(value: Expr, spread: float | None) -> Expr:
    if not value.is_zero:
        return rounded(value, spread)
    decimals = SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(min(spread or 1, 1)))
    return Numeral(f"{0:.{decimals}f}")


def _beats_ridge(board: Board, height: Expr, ridge: Mapping[Expr, float]) -> None:
    """Each estimate has been confirmed with the others held still. Along a ridge, they could all be off together."""
    for share in (-_ALONG_RIDGE, _ALONG_RIDGE):
        _no_higher(board, height, {hat: hat + Rational(share * step) for hat, step in ridge.items()})


def _no_higher(board: Board, height: Expr, moves: Mapping[Expr, Expr]) -> None:
    """Judged by the difference, which may be slight beside the height."""
    board.judged(Claim(Terms(substitute(height, moves), Minus(height)), Sign.AT_MOST, S.Zero), "maximum.none_better")


def _beats_neighbours(board: Board, height: Expr, hat: Expr, domain: Domain, spread: float | None) -> None:
    """Has the judge confirm a maximum at which no derivative vanishes."""
    calculator = Calculator(board.context)
    value, ends = calculator(hat), calculator.ends(domain)
    step = (
        1 if domain.integer else min(Float(spread / 10) if spread else (abs(value) + 1) / 1000, (ends[1] - ends[0]) / 4)
    )
    for neighbour in (value - step, value + step):
        if ends[0] <= neighbour <= ends[1]:
            _no_higher(board, height, {hat: Rational(neighbour) if neighbour.is_Float else neighbour})
