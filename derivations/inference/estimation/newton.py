"""Generalised linear models: the gradient, the Hessian, concavity and Newton's step.

The unknowns enter each observation's density through one name μ_n, which is a function of a linear predictor.
"""

from collections.abc import Mapping
from itertools import combinations_with_replacement

from msgspec import Struct
from sympy import Add, Dummy, Expr, Indexed, Mul, S, Sum, Tuple

from derivations.algebra.matrices import in_matrix_factors, tidied
from derivations.algebra.powers import in_factors
from derivations.algebra.rational import roots
from derivations.algebra.signs import is_semidefinite, sign_of
from derivations.errors import OutOfReachError
from derivations.inference.core.board import Board
from derivations.inference.estimation.ascent import Ascent
from derivations.inference.estimation.maximum import Goal, Maximum
from derivations.logic.cases import by_summands
from derivations.models.naming import Naming
from derivations.phrases import words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Blocks, Diagonal, Dot, Inverse, Matrix, Stack, Structure, Transpose, shape_of
from derivations.terms.nodes import Partial
from derivations.terms.products import dot, transposed
from derivations.terms.symbols import Name, name_of, vector
from derivations.terms.written import Factors, Minus, Terms, plain


class _Link(Struct, frozen=True):
    """The function is Σ_n each(μ_n) + penalty, and ∂μ_n/∂θ is rate · features[θ], with the rate in terms of μ_n."""

    response: Indexed
    limits: Tuple
    each: Expr
    penalty: Expr
    rate: Expr
    features: Mapping[Expr, Expr]
    context: Context

    @property
    def score(self) -> Expr:
        return in_factors(derivative(self.each, self.response) * self.rate, self.context)

    @property
    def weight(self) -> Expr:
        return in_factors(-derivative(self.score, self.response) * self.rate, self.context)

    def gradient(self, unknown: Expr) -> Expr:
        return self.total(self.score, self.features[unknown]) + self.pull(unknown)

    def hessian(self, first: Expr, second: Expr) -> Expr:
        outer = dot(self.features[first], transposed(self.features[second]))
        return self.bend(first, second) - self.total(self.weight, outer)

    def pull(self, unknown: Expr) -> Expr:
        return tidied(gradient(self.penalty, unknown))

    def bend(self, first: Expr, second: Expr) -> Expr:
        return S.Zero if self.pull(first) == 0 else tidied(gradient(self.pull(first), transposed(second)))

    def total(self, *factors: Expr) -> Expr:
        return Sum(Mul(*factors), self.limits)


def response_in(goal: Goal, context: Context) -> Indexed | None:
    """The name μ_n, if the function has one."""
    names = (entry for entry in goal.formula.atoms(Indexed) if entry in context.definitions)
    return next((name for name in names if depends(context.definitions[name], *goal.ranges)), None)


def by_newton(board: Board, goal: Goal, response: Indexed, names: Naming) -> Maximum:
    link, unknowns = _link(goal, response, board.context), list(goal.ranges)
    board.say("newton.chain_rule", response=response)
    for unknown, feature in link.features.items():
        board.claim(Partial(response, unknown), Sign.EQUAL, link.rate * feature, "newton.through_the_predictor")
        chained = Sum(Factors(derivative(link.each, response), link.rate * feature), link.limits)
        board.claim(
            Partial(goal.function, unknown), Sign.EQUAL, chained + link.pull(unknown), "newton.chain", by_summands
        )
        board.equals(link.gradient(unknown), "average.cancel", by_summands)
    board.say("newton.hessian", theta=tuple(unknowns))
    for first, second in combinations_with_replacement(unknowns, 2):
        curvature = Partial(goal.function, first, transposed(second))
        board.claim(curvature, Sign.EQUAL, link.hessian(first, second), "maximum.differentiate_again", by_summands)
    _show_concavity(board, link, unknowns, names)
    if len(unknowns) == 1:
        slope, hessian = _in_matrices(board, goal, link, names)
    else:
        slope = Blocks(*([link.gradient(unknown)] for unknown in unknowns))
        hessian = Blocks(*([link.hessian(first, second) for second in unknowns] for first in unknowns))
        board.say("newton.joint_step", theta=tuple(unknowns))
    ascent = Ascent(goal.hats, goal.formula, slope, hessian, board.context)
    return Maximum(goal, board.context, profile=goal.formula, ascent=ascent)


def _link(goal: Goal, response: Indexed, context: Context) -> _Link:
    unknowns, predictor = list(goal.ranges), Dummy()
    terms = Add.make_args(goal.formula)
    sums = [term.as_independent(Sum, as_Add=False) for term in terms if term.has(response)]
    linear = _linear_predictor(plain(context.definitions[response]), unknowns)
    if linear is None or any(depends(term, *unknowns) for term in terms if term.has(response)):
        raise OutOfReachError(words("newton.no_predictor"))
    curve = substitute(
        plain(context.definitions[response]).replace(lambda part: part == -linear, lambda _: -predictor),
        {linear: predictor},
    )
    inverses = [] if depends(curve, *unknowns) else roots(curve - response, predictor)
    if len(inverses) != 1 or not all(isinstance(total, Sum) for _, total in sums):
        raise OutOfReachError(words("newton.no_predictor"))
    return _Link(
        response,
        limits=Tuple(*peel(sums[0][1])[1:]),
        each=Add(*(scale * total.function for scale, total in sums)),
        penalty=Add(*(term for term in terms if not term.has(response))),
        rate=in_factors(substitute(derivative(curve, predictor), {predictor: inverses[0]}), context),
        features={unknown: tidied(gradient(linear, unknown)) for unknown in unknowns},
        context=context,
    )


def _linear_predictor(expr: Expr, unknowns: list[Expr]) -> Expr | None:
    """The largest part that holds the unknowns and is linear in them, such as b + wᵀx_n."""
    if not any(depends(gradient(expr, unknown), *unknowns) for unknown in unknowns):
        return -expr if expr.could_extract_minus_sign() else expr
    parts = (_linear_predictor(part, unknowns) for part in expr.args if depends(part, *unknowns))
    return None if isinstance(expr, Dot) else next(filter(None, parts), None)


def _show_concavity(board: Board, link: _Link, unknowns: list[Expr], names: Naming) -> None:
    bends = {(first, second): link.bend(first, second) for first in unknowns for second in unknowns}
    is_concave = all(is_semidefinite(-bend, board.context) if a == b else bend == 0 for (a, b), bend in bends.items())
    if sign_of(link.weight, board.context) != 1 or not is_concave:
        raise OutOfReachError(words("newton.not_concave"))
    if len(unknowns) > 1:
        board.say("newton.joint_concavity", weight=link.weight)
        board.claim(link.weight, Sign.AT_LEAST, S.Zero, "maximum.everywhere")
    else:
        (unknown,) = unknowns
        u = unknown.named(vector(names.symbol("u", "v", "z").name))
        board.say("newton.direction", direction=u)
        squares = link.total(link.weight, dot(transposed(u), link.features[unknown]) ** 2)
        board.start(Dot(Transpose(u), link.hessian(unknown, unknown), u))
        board.equals(dot(transposed(u), bends[unknown, unknown], u) - squares, "newton.squares")
        board.then(Sign.AT_MOST, S.Zero, "newton.weights_positive")
    board.say("newton.concave")


def _in_matrices(board: Board, goal: Goal, link: _Link, names: Naming) -> tuple[Expr, Expr]:
    """The gradient and the Hessian with the design matrix, and Newton's step in those terms."""
    ((unknown, feature),) = link.features.items()
    letter = Name.of(name_of(feature)).stem.capitalize() if isinstance(feature, Matrix) else "X"
    bodies = {
        (letter, "Z"): (Stack(transposed(feature), link.limits), Structure.GENERAL, "squares.rows"),
        ("r", "e"): (Stack(link.score, link.limits), Structure.GENERAL, "newton.residuals"),
        ("R", "W"): (Diagonal(Stack(link.weight, link.limits)), Structure.DIAGONAL, "squares.weights"),
    }
    board.say("newton.stack")
    design, residuals, weights = defined = [
        Matrix(vector(names.symbol(*wishes).name), *shape_of(body), structure)
        for wishes, (body, structure, _) in bodies.items()
    ]
    for name, (body, _, reason) in zip(defined, bodies.values(), strict=True):
        board.define(name, body, reason)
    slope = dot(transposed(design), residuals) + link.pull(unknown)
    information = in_matrix_factors(dot(transposed(design), weights, design) - link.bend(unknown, unknown))
    board.say("newton.in_matrices")
    g = unknown.named(vector(names.symbol("g", "s").name))
    h = Matrix(vector(names.symbol("H").name), *shape_of(information), Structure.SYMMETRIC)
    for name, body, value, reason in (
        (g, link.gradient(unknown), slope, "newton.gradient"),
        (h, link.hessian(unknown, unknown), -information, "matrix_peak.hessian"),
    ):
        board.define(name, body, reason)
        board.equals(value, "newton.as_a_product")
        board.keep(value)
    board.say("newton.step", theta=unknown)
    following = names.marked(unknown, "prime")
    board.define(following, Terms(unknown, Minus(Dot(Inverse(h), g))), "newton.newton_step")
    board.equals(step := Terms(unknown, Dot(Inverse(information), slope)), "newton.insert")
    board.result({following: step})
    return slope, -information
