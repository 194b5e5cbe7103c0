"""The maximum of a function of one vector or matrix, where its gradient gives a linear equation."""

from sympy import Add, Basic, Expr, Gt, S, Sum, log

from derivations.algebra.conditions import conditions_for, supposing
from derivations.algebra.linear import LinearEquation, linear_equation, simplest_equation
from derivations.algebra.matrices import in_matrix_factors, multiplied_out, tidied
from derivations.algebra.signs import is_semidefinite, sign_of
from derivations.errors import OutOfReachError
from derivations.inference.core.board import Board
from derivations.inference.estimation.peaks import Abbreviation, Peak, Slope
from derivations.logic.maximum import log_determinant_inequality
from derivations.logic.rules import by_algebra, by_rewriting
from derivations.logic.theorem import Theorem, chained
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import REAL
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Determinant, Dot, Matrix, Trace, Transpose, is_number
from derivations.terms.nodes import Partial
from derivations.terms.products import dot, factors_of, inverted, is_definite, trace
from derivations.terms.written import Minus, Terms


class _Linear(Peak, frozen=True):
    equation: LinearEquation | None = None

    def solve(self, board: Board, function: Expr, name: Expr, reason: str) -> None:
        assert self.equation is not None
        unknown, everywhere = self.slope.unknown, supposing(board.context, self.conditions)
        board.context = at_root = everywhere.defining({name: self.value})
        if self.equation.left != unknown:
            board.claim(substitute(self.equation.left, {unknown: name}), Sign.EQUAL, self.equation.right, reason)
        board.context = everywhere
        board.solves(name, self.value, [substitute(self.slope.first, {unknown: name})], "maximum.solve")
        for condition in self.conditions:
            if isinstance(condition.gts, Determinant):
                board.say("matrix_peak.invertible", matrix=condition.gts.args[0], condition=condition)
            else:
                board.say("maximum.provided", conditions=(condition,))
        self.why_a_maximum(board, function)
        board.context = at_root

    def why_a_maximum(self, board: Board, function: Expr) -> None:
        raise NotImplementedError


class Vertex(_Linear, frozen=True):
    """The function is quadratic, with the gradient -left (W - value) right for two definite matrices."""

    left: Expr = S.One
    right: Expr = S.One

    def argue(self, board: Board, function: Expr, name: Expr) -> None:
        board.start(Partial(function, self.slope.unknown))
        board.equals(self.slope.first, "matrix_peak.gradient_of_square")
        board.equals(self.slope.collected, "matrix_peak.factor")
        board.say("matrix_peak.set_to_zero")
        self.solve(board, function, name, "matrix_peak.zero_gradient")

    def why_a_maximum(self, board: Board, function: Expr) -> None:
        unknown = self.slope.unknown
        if unknown.shape[1] == 1:
            board.say("maximum.is_it_a_maximum")
            board.claim(Partial(function, unknown, Transpose(unknown)), Sign.EQUAL, -self.left, "matrix_peak.hessian")
        board.say("matrix_peak.concave" if unknown.shape[1] == 1 else "matrix_peak.quadratic", theta=unknown)

    def theorem(self, formula: Expr, best: Expr, context: Context) -> Theorem | None:
        """The function is its peak less a square."""
        step, peak = self.slope.unknown - best, substitute(formula, {self.slope.unknown: best})
        scale, middle = factors_of(self.left)
        square = Dot(Transpose(step), *middle, step)
        lowered = Terms(peak, Minus(scale / 2 * (square if self.right == 1 else Trace(Dot(square, self.right)))))
        context = context.freeing(self.slope.unknown)
        rows = Claim(formula, Sign.EQUAL, lowered), Claim(lowered, Sign.AT_MOST, peak)
        return chained([by_algebra(row, context) for row in rows], context)


class Spread(_Linear, frozen=True):
    """The function is weight · log|Λ| - tr(scatter Λ), where Λ is the unknown or its inverse."""

    weight: Expr = S.One
    scatter: Expr = S.One
    precision: Expr = S.One

    def argue(self, board: Board, function: Expr, name: Expr) -> None:
        unknown = self.slope.unknown
        is_inverted = self.precision != unknown
        board.say("matrix_peak.two_rules")
        traced = trace(dot(self.precision, *factors_of(self.scatter)[1]))
        board.claim(Partial(log(Determinant(unknown)), unknown), Sign.EQUAL, inverted(unknown), "matrix_peak.log_det")
        reason = "matrix_peak.through_an_inverse" if is_inverted else "matrix_peak.trace_is_linear"
        board.claim(Partial(traced, unknown), Sign.EQUAL, tidied(gradient(traced, unknown)), reason)
        board.say("matrix_peak.together")
        board.claim(Partial(function, unknown), Sign.EQUAL, self.slope.first, "maximum.differentiate")
        board.say("matrix_peak.clear_inverses" if is_inverted else "matrix_peak.set_to_zero", theta=unknown)
        self.solve(board, function, name, "matrix_peak.zero_gradient")

    def why_a_maximum(self, board: Board, function: Expr) -> None:
        board.say("matrix_peak.concave_in_precision", precision=self.precision)

    def theorem(self, formula: Expr, best: Expr, context: Context) -> Theorem | None:
        context = context.freeing(self.slope.unknown)
        claim = Claim(formula, Sign.AT_MOST, substitute(formula, {self.slope.unknown: best}))
        constant = Add(
            *(term for term in Add.make_args(formula.expand(deep=False)) if not depends(term, self.slope.unknown))
        )
        known = log_determinant_inequality(self.weight, self.scatter, self.precision, constant, context)
        return known and by_rewriting(known)(claim, context)


def gradient_of(objective: Expr, unknown: Matrix, named: Abbreviation) -> Slope:
    first = tidied(gradient(objective, unknown))
    if any(depends(total, unknown) for total in first.atoms(Sum)):
        apart = named(multiplied_out(first, [unknown]))
        return Slope(unknown, REAL, apart if unknown.structure.is_definite else first, in_matrix_factors(apart))
    return Slope(unknown, REAL, first := named(first), in_matrix_factors(first))


def find_matrix_peak(slope: Slope, context: Context) -> Peak | None:
    try:
        return _spread(slope, context) if slope.unknown.structure.is_definite else _vertex(slope, context)
    except OutOfReachError:
        return None


def _vertex(slope: Slope, context: Context) -> Vertex | None:
    unknown = slope.unknown
    whole, equation = linear_equation(-slope.collected, unknown), simplest_equation(slope.collected, unknown)
    if whole.carrier != unknown or not all(is_semidefinite(side, context) for side in (whole.before, whole.after)):
        return None
    conditions = _invertible(equation.before, context) + _invertible(equation.after, context)
    return Vertex(slope, equation.solution, conditions, equation, whole.before, whole.after)


def _spread(slope: Slope, context: Context) -> Spread | None:
    """By Λ the gradient is weight · Λ⁻¹ - scatter. By Σ = Λ⁻¹ it is the same between two factors Λ, negated."""
    unknown = slope.unknown
    terms = Add.make_args(slope.first)
    is_precision = not any(len(factors_of(term)[1]) > 1 and depends(term, unknown) for term in terms)
    cleared = Add(*(-dot(unknown, term, unknown) for term in terms))
    whole = linear_equation(slope.first if is_precision else cleared, unknown)
    weight = factors_of(whole.before)[0]
    precision = unknown if is_precision else inverted(unknown)
    if whole.left != weight * inverted(precision) or not is_semidefinite(whole.right, context):
        return None
    equation = simplest_equation(whole.left - whole.right, unknown)
    conditions = conditions_for([weight], context) + _invertible(whole.right, context)
    return Spread(slope, equation.solution, conditions, equation, weight, whole.right, precision)


def _invertible(matrix: Expr, context: Context) -> tuple[Basic, ...]:
    """The condition for a semidefinite matrix to have an inverse, unless its form shows that it has."""
    inner = dot(*factors_of(matrix)[1])
    is_sure = is_number(inner) or is_definite(inner, lambda number: sign_of(number, context) == 1)
    return () if is_sure else (Gt(Determinant(inner), 0, evaluate=False),)
