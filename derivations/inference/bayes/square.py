"""Completing the square in any quadratic exponent, of a number or a vector, and reading a normal density off it."""

from functools import partial

from msgspec import Struct
from sympy import Add, E, Expr, Mul, S, exp, pi

from derivations.algebra.collecting import collect
from derivations.algebra.linear import natural_parameters
from derivations.algebra.matrices import in_matrix_factors, tidied
from derivations.algebra.powers import Powers
from derivations.algebra.rational import factored, shortest
from derivations.inference.bayes.update import Update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.logic.theorem import Theorem, defined
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.matrices import Dot, Matrix, Structure, Transpose, shape_of
from derivations.terms.products import dot, inverted, transposed
from derivations.terms.symbols import vector
from derivations.terms.written import Bracket, Factors, Minus, Over, Power, Terms, plain


class Quadratic(Struct, frozen=True):
    """-½ precision θ² + slope θ, or -½ θᵀ precision θ + θᵀ slope."""

    precision: Expr
    slope: Expr

    @classmethod
    def in_density(cls, density: Expr, theta: Expr, context: Context) -> "Quadratic":
        exponent = _exponent(density, context)
        if isinstance(theta, Matrix):
            terms, square = natural_parameters(tidied(exponent), theta), Dot(theta, Transpose(theta))
            return cls(in_matrix_factors(-2 * terms.get(square, S.Zero)), terms.get(theta, S.Zero))
        return cls.of(collect(exponent, [theta], context), theta)

    @classmethod
    def of(cls, terms: dict[Expr, Expr], theta: Expr) -> "Quadratic":
        return cls(-2 * terms.get(theta**2, S.Zero), terms.get(theta, S.Zero))

    @property
    def centre(self) -> Expr:
        return shortest(self.slope / self.precision, factored(self.slope / self.precision))

    @property
    def area(self) -> Expr:
        """The integral of the exponential over all numbers."""
        exponent = Over(Power(self.slope, 2), Factors(2, self.precision))
        return Factors(Power(Over(2 * pi, self.precision), S.Half), exp(exponent, evaluate=False))

    def written(self, theta: Expr) -> Expr:
        if isinstance(theta, Matrix):
            row = transposed(theta)
            return Terms(Minus(Factors(Over(1, 2), dot(row, self.precision, theta))), dot(row, self.slope))
        return Terms(Minus(Factors(Over(self.precision, 2), Power(theta, 2))), Factors(self.slope, theta))

    @property
    def written_centre(self) -> Expr:
        is_vector = isinstance(self.precision, Matrix)
        return dot(inverted(self.precision), self.slope) if is_vector else Over(self.slope, self.precision)


def is_quadratic(found: Update) -> bool:
    theta = found.posterior.variate
    return set(found.kernel.terms) == {theta, theta**2}


def multiply_out(board: Board, found: Update, likelihood: Expr) -> None:
    """From likelihood times prior to one term for each power of a number."""
    theta, whole = found.posterior.variate, Quadratic.of(found.kernel.terms, found.posterior.variate)
    prior = Quadratic.in_density(found.prior.formula, theta, board.context)
    exponents = (_exponent(factor, board.context) for factor in (likelihood, found.prior.formula))
    board.proportional(
        _exp(*(t for e in exponents for t in Add.make_args(e) if depends(t, theta))), [theta], "square.one_exponent"
    )
    shares = (_data_share(whole, prior), prior)
    terms = [term for each in shares for term in (-each.precision * theta**2 / 2, each.slope * theta) if term != 0]
    board.proportional(_exp(*terms), [theta], "square.multiply_out")
    gathered = Minus(Factors(Over(1, 2), whole.precision, theta**2)), Factors(whole.slope, theta)
    board.equals(_exp(*gathered), "square.gather_powers")


def complete_the_square(board: Board, analysis: Analysis, found: Update, proportional: Theorem) -> None:
    """Derives the posterior's arguments from the last row's exponent, and goes on with the posterior's kernel."""
    theta = found.posterior.variate
    is_vector = isinstance(theta, Matrix)
    prior = Quadratic.in_density(found.prior.formula, theta, board.context)
    whole = (
        Quadratic.in_density(board.last, theta, board.context) if is_vector else Quadratic.of(found.kernel.terms, theta)
    )
    # The coefficients' names serve only here, so no later formula is written with them.
    aside = Board(board.context.within(found.context.domains), board.focus, board.parts)
    named = _named(aside, analysis, found, whole)
    aside.say("square.complete_vector" if is_vector else "square.complete")
    constant = (_complete_for_vector if is_vector else _complete_for_number)(aside, theta, named)
    mean, spread = map(plain, found.posterior.positional)
    gaps = {"constant": constant, "theta": theta, "mean": mean, "spread": spread, "precision": named.precision}
    exponent = _exponent(found.family_kernel, board.context)
    aside.say("square.compare_vector" if is_vector else "square.compare", exponent=exponent, **gaps)
    _read_off(aside, found, named, whole, prior)

    for name, body in found.definitions.items():
        board.recall(defined(name, body, board.context))
    board.context = board.context.within(found.context.domains)
    board.say("square.with_parameters")
    board.resume(proportional)
    board.proportional(found.family_kernel, [theta], "square.completed")


def _named(board: Board, analysis: Analysis, found: Update, whole: Quadratic) -> Quadratic:
    theta, purpose = found.posterior.variate, f"square of {found.posterior.named}"
    wishes = ("A", "P", "A_2"), ("b", "h", "b_2") if isinstance(theta, Matrix) else ("C", "H", "C_2")
    precision, slope = (analysis.names.symbol(*each, purpose=purpose) for each in wishes)
    if isinstance(theta, Matrix):
        size = shape_of(theta)[0]
        precision = Matrix(vector(precision.name), size, size, Structure.DEFINITE)
        slope = Matrix(vector(slope.name), size, S.One, Structure.GENERAL)
    named = Quadratic(precision, slope)
    board.say("square.has_the_form", theta=theta, form=named.written(theta))
    board.define(precision, whole.precision, "square.quadratic_coefficient")
    board.define(slope, whole.slope, "square.linear_coefficient")
    return named


def _complete_for_number(board: Board, theta: Expr, named: Quadratic) -> Expr:
    """Gives the term that is left over."""
    a, b = named.precision, named.slope
    half, centre, constant = Over(a, 2), Over(b, a), b**2 / (2 * a)
    square, cross, added = Power(theta, 2), Minus(Factors(2, centre, theta)), Power(centre, 2)
    board.start(named.written(theta))
    board.equals(Minus(Factors(half, Terms(square, cross))), words("square.factor_out", factor=Minus(half)))
    board.equals(
        Terms(Minus(Factors(half, Terms(square, cross, added))), constant),
        words("square.add_and_subtract_term", term=constant),
    )
    board.equals(Terms(Minus(Factors(half, Power(Terms(theta, Minus(centre)), 2))), constant), "square.perfect_square")
    return constant


def _complete_for_vector(board: Board, theta: Expr, named: Quadratic) -> Expr:
    a, b = named.precision, named.slope
    centre, half = dot(inverted(a), b), Over(1, 2)
    square, cross, added = dot(transposed(theta), a, theta), dot(transposed(theta), b), dot(transposed(b), centre)
    constant = Factors(half, added)
    board.start(named.written(theta))
    board.equals(Minus(Factors(half, Terms(square, -2 * cross))), words("square.factor_out", factor=Minus(half)))
    board.equals(
        Terms(Minus(Factors(half, Terms(square, -2 * cross, added))), constant),
        words("square.add_and_subtract_term", term=constant),
    )
    completed = dot(transposed(theta - centre), a, theta - centre)
    board.equals(Terms(Minus(Factors(half, completed)), constant), "square.perfect_square")
    return constant


def _read_off(board: Board, found: Update, named: Quadratic, whole: Quadratic, prior: Quadratic) -> None:
    """Equates the precision and the centre with the posterior's own, and solves for the names in those."""
    theta, (centre, spread) = found.posterior.variate, map(plain, found.posterior.positional)
    is_vector, data = isinstance(theta, Matrix), _data_share(whole, prior)
    is_weighted = 0 not in (prior.precision, data.precision)
    for name, body in found.definitions.items():
        board.recall(defined(name, body, board.context))

    precision = inverted(spread) if is_vector else 1 / spread
    for name in filter(partial(depends, spread), found.definitions):
        board.claim(precision, Sign.EQUAL, named.precision, "square.same_precision")
        board.equals(whole.precision, words("square.insert", names=(named.precision,)))
        if name != precision:
            board.claim(name, Sign.EQUAL, found.definitions[name], words("square.solve_for", name=name))
    if is_weighted:
        board.say("square.precisions_add", prior=prior.precision, data=data.precision)

    board.say("square.centre")
    board.start(centre if centre in found.definitions else named.written_centre)
    board.equals(named.written_centre, "square.same_centre")
    inserted = words("square.insert", names=(named.precision, named.slope))
    if is_vector:
        board.equals(found.definitions.get(centre, centre), inserted)
        if is_weighted:
            board.say("square.weighted_vector")
        return
    if is_weighted and data.centre.is_Atom:
        weighted = Terms(*(Factors(each.precision, _as_factor(each.centre)) for each in (data, prior)))
        board.equals(Over(weighted, Terms(data.precision, prior.precision)), inserted)
    else:
        board.equals(Over(whole.slope, whole.precision), inserted)
    board.equals(substitute(centre, found.definitions), "square.clear_fractions")
    if is_weighted:
        board.say("square.weighted", prior=prior.centre, data=data.centre)


def _data_share(whole: Quadratic, prior: Quadratic) -> Quadratic:
    differences = (whole.precision - prior.precision, whole.slope - prior.slope)
    if whole.precision.has(Matrix) and shape_of(whole.precision)[0] != 1:
        return Quadratic(*(in_matrix_factors(tidied(each)) for each in differences))
    return Quadratic(*(shortest(each, factored(each)) for each in differences))


def _exponent(density: Expr, context: Context) -> Expr:
    return Add(*(e for base, e, _ in Powers.of(plain(density), context) if base == E))


def _as_factor(value: Expr) -> Expr:
    return Bracket(value) if value.could_extract_minus_sign() else value


def _exp(*terms: Expr) -> Expr:
    signed = [Minus(-term) if isinstance(term, Mul) and term.could_extract_minus_sign() else term for term in terms]
    return exp(Terms(*signed) if signed[1:] else signed[0], evaluate=False)
