"""The posterior of a model with vectors or matrices."""

from msgspec.structs import astuple
from sympy import Add, Expr, Mul

from derivations.algebra.matrices import in_matrix_factors, tidied
from derivations.algebra.powers import Powers
from derivations.errors import OutOfReachError
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.conjugacy import closed_updates, derive_closed
from derivations.inference.bayes.numerical import joint_bayes
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.phrases import words
from derivations.terms.binding import free_variables, substitute
from derivations.terms.context import Context
from derivations.terms.matrices import Inverse, Matrix
from derivations.terms.products import dot, factors_of
from derivations.terms.symbols import owner
from derivations.terms.unfolding import variables_read
from derivations.terms.written import Factors, plain


class MatrixPosterior(ClosedPosterior, frozen=True):
    def spelt_out(self, formula: Expr) -> Expr:
        """A mean such as m_N in the model's own symbols. Other names would become too long."""
        definitions = {name: body for stage in self.stages for name, body in stage.update.definitions.items()}
        if formula not in definitions or not isinstance(formula, Matrix) or formula.shape[1] != 1:
            return formula
        return _with_scale_inside(tidied(substitute(definitions[formula], definitions)))


class UnnormalisedPosterior(Posterior, frozen=True):
    """``density`` is likelihood times prior, whose integral is not known."""

    def evidence(self, board: Board) -> Expr:
        raise OutOfReachError(words("unnormalised.no_integral"))

    def log_kernel(self, context: Context) -> Expr:
        unknowns, terms = set(map(owner, self.analysis.model.unknowns)), Powers.of(self.density, context).log
        return Add(*(term for term in Add.make_args(terms) if unknowns & variables_read(term, context)))


def derive_posterior(board: Board, analysis: Analysis, likelihood: Likelihood) -> Posterior:
    board.say("posterior.question", theta=analysis.names.likelihood.given)
    hidden = variables_read(likelihood.formula, board.context) - free_variables(likelihood.formula)
    is_explicit = hidden.isdisjoint(map(owner, analysis.model.unknowns))
    if is_explicit and (updates := closed_updates(analysis, likelihood, board)):
        closed = derive_closed(board, analysis, likelihood, updates)
        return MatrixPosterior(*astuple(closed))
    return _unnormalised(board, analysis, likelihood)


def _unnormalised(board: Board, analysis: Analysis, likelihood: Likelihood) -> Posterior:
    model = analysis.model
    joint_bayes(board, analysis, analysis.names.likelihood, model.unknowns)
    board.equals(Factors(likelihood.formula, *(prior.named for prior in model.priors)), "posterior.insert")
    board.say("unnormalised.no_family")
    analysis.state("conjugate", None)
    analysis.state("posterior", {"family": None, "parameters": {}})
    return UnnormalisedPosterior(
        analysis, likelihood, Mul(likelihood.formula, *(plain(p.formula) for p in model.priors))
    )


def _with_scale_inside(mean: Expr) -> Expr:
    """β (αI + βXᵀX)⁻¹ Xᵀy is ((α/β) I + XᵀX)⁻¹ Xᵀy."""
    scale, (first, *rest) = factors_of(mean)
    terms = Add.make_args(first.args[0]) if isinstance(first, Inverse) else ()
    if scale not in (factors_of(term)[0] for term in terms):
        return in_matrix_factors(mean)
    return dot(Inverse(Add(*(term / scale for term in terms))), *rest)
