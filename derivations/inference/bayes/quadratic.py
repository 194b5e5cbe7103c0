"""Bayes' rule for a vector or a matrix: completing the square, gathering the traces, and dividing out the posterior."""

from collections.abc import Sequence

from sympy import Add, E, Expr, Mul, exp

from derivations.algebra.linear import natural_parameters, paired
from derivations.algebra.matrices import multiplied_out, tidied
from derivations.algebra.powers import Powers
from derivations.inference.bayes.square import complete_the_square
from derivations.inference.bayes.update import Update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.logic.probability import evidence_formula, same_density
from derivations.logic.theorem import Theorem
from derivations.phrases import words
from derivations.terms.assumption import Assumption
from derivations.terms.binding import depends
from derivations.terms.nodes import Term
from derivations.terms.products import dot, inverted, transposed
from derivations.terms.written import Factors, Over, Terms, plain


def derive_matrix_stage(board: Board, analysis: Analysis, found: Update, likelihood: Expr) -> None:
    """From likelihood times prior to the posterior's density, for which its name then stands."""
    theta = found.posterior.variate
    is_vector = theta.shape[1] == 1
    board.by(found.conditional.bayes, "posterior.bayes")
    board.equals(Factors(likelihood, found.prior.formula), "posterior.insert")
    powers, exponent = _kernel(likelihood * plain(found.prior.formula), theta, board)
    board.proportional(powers * exp(exponent), [theta], "likelihood.drop_constants")
    if is_vector:
        board.proportional(
            powers * exp(_varying(multiplied_out(exponent, [theta]), theta)), [theta], "square.multiply_out"
        )
    gathered = powers * exp(paired(natural_parameters(exponent, theta)), evaluate=False)
    board.equals(gathered, "square.gather_powers" if is_vector else "square.gather_traces")
    proportional = board.theorem
    if is_vector and not analysis.is_concise:
        complete_the_square(board, analysis, found, proportional)
    elif is_vector:
        _state_the_square(board, found, proportional)
    else:
        board.say("square.recognise", theta=theta, family=found.family.title)
        define_arguments(board, found)
        board.say("square.with_names")
        board.resume(proportional)
    board.proportional(found.posterior.named, [theta], "square.same_kernel")
    board.say("square.normalise")
    board.by(same_density(board.theorem, board.context), "square.same_density")


def define_arguments(board: Board, found: Update) -> None:
    for name, body in found.definitions.items():
        board.define(name, body, "board.definition")
    board.context = board.context.within(found.context.domains)


def _state_the_square(board: Board, found: Update, proportional: Theorem) -> None:
    theta, (centre, spread) = found.posterior.variate, map(plain, found.posterior.positional)

    def form(left: Expr, right: Expr) -> Expr:
        return dot(transposed(left), inverted(spread), right)

    board.say("square.quadratic", theta=theta)
    define_arguments(board, found)
    board.say("square.add_and_subtract", theta=theta, term=form(centre, centre) / 2)
    board.resume(proportional)
    board.equals(exp(Terms(-form(theta, theta) / 2, form(theta, centre)), evaluate=False), "posterior.with_names")
    completed = Terms(-form(theta - centre, theta - centre) / 2, form(centre, centre) / 2)
    board.equals(exp(completed, evaluate=False), "posterior.complete_square")


def divide_out(
    board: Board, found: Update, names: tuple[Term, Term, Term], independent: Sequence[Assumption] = ()
) -> None:
    """Begins the chain for p(D) from the names of the posterior, the likelihood and the prior."""
    board.say("square.divide_out", theta=found.posterior.variate)
    board.by(evidence_formula(*names, board.context, independent), "square.bayes_formula")


def show_evidence(
    board: Board, found: Update, names: tuple[Term, Term, Term], independent: Sequence[Assumption]
) -> Expr:
    """p(D), or the probability of the data given the outer unknowns."""
    theta = found.posterior.variate
    divide_out(board, found, names, independent)
    board.equals(Over(Factors(names[1], found.prior.named), found.posterior.named), "square.insert_densities")
    reason = words("square.at_centre", theta=theta, centre=found.posterior.positional[0])
    board.equals(found.marginal, reason if theta.shape[1] == 1 else words("square.cancels", theta=theta))
    board.keep(found.marginal)
    return found.marginal


def _kernel(product: Expr, theta: Expr, board: Board) -> tuple[Expr, Expr]:
    """The powers that hold the unknown, and the terms of the exponential's exponent that do."""
    powers = Powers.of(product, board.context)
    exponent = Add(*(tidied(e) for base, e, _ in powers if base == E))
    return Mul(*(base**e for base, e, _ in powers if depends(base, theta))), _varying(exponent, theta)


def _varying(exponent: Expr, theta: Expr) -> Expr:
    """The terms that hold the unknown, with any factor that they share given to each."""
    if exponent.is_Mul and len(brackets := [f for f in exponent.args if f.is_Add and depends(f, theta)]) == 1:
        return Add(*(exponent / brackets[0] * term for term in Add.make_args(_varying(brackets[0], theta))))
    if exponent.is_Add:
        return Add(*(_varying(term, theta) for term in exponent.args))
    return exponent if depends(exponent, theta) else 0 * exponent
