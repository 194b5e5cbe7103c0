"""What every kind of posterior can do. The summaries and the predictive are written against this alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sympy import Add, Basic, Expr

from derivations.algebra.powers import Powers
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.models.support import narrowed
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Density, Term
from derivations.terms.written import plain


@dataclass(frozen=True)
class Average:
    """A posterior expectation, which is finite if the conditions hold.

    If it is left to quadrature, ``averaged`` is the function of the remaining unknowns that the kernel weighs.
    """

    formula: Expr
    conditions: tuple[Basic, ...] = ()
    averaged: Expr | None = None


@dataclass(frozen=True)
class Posterior:
    """p(θ | D) equals ``density`` on the likelihood's ranges."""

    analysis: Analysis
    likelihood: Likelihood
    density: Expr

    @property
    def normalised(self) -> Expr:
        """The density of a lone unknown, with its constant."""
        return self.density

    def average(self, board: Board, name: Term, function: Expr, bounds: Sequence[Basic] = ()) -> Average:
        """Derives ``name``, the posterior mean of a function of the unknowns that is zero outside the bounds."""
        raise NotImplementedError

    def evidence(self, board: Board) -> Expr:
        """Derives p(D)."""
        raise NotImplementedError

    def marginal(self, board: Board, unknown: Expr) -> Expr | None:
        """The posterior density of one unknown, if it has one that can be written down."""
        return self.density if len(self.analysis.model.unknowns) == 1 else None

    def log_kernel(self, context: Context) -> Expr:
        """The logarithm of the density, without the terms that are free of the unknowns."""
        logarithm = Powers.of(plain(written_out(self.density)), context).log
        return Add(*(part for part in Add.make_args(logarithm) if depends(part, *self.analysis.model.unknowns)))

    def named(self, formula: Expr) -> Expr:
        """The formula with names for the sums in it."""
        return self.likelihood.statistics.named(formula)

    def spelt_out(self, formula: Expr) -> Expr:
        """The formula in the model's own symbols, where that is still easy to read."""
        return formula

    def ranges(self, bounds: Sequence[Basic] = ()) -> Mapping[Expr, Domain]:
        return self.cut(self.likelihood.ranges, bounds)

    def cut(self, ranges: Mapping[Expr, Domain], bounds: Sequence[Basic]) -> Mapping[Expr, Domain]:
        ranges = dict(ranges)
        for bound in bounds:
            ranges[bound.lhs] = narrowed(ranges[bound.lhs], bound, self.analysis.model)
        return ranges


def written_out(expr: Expr) -> Expr:
    """The expression with each named density replaced by its formula."""
    return expr.replace(Density, lambda *args: args[-1])
