"""What every kind of posterior can do. The summaries and the predictive are written against this alone."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct
from sympy import Add, Basic, Expr, Indexed, S

from derivations.algebra.powers import Powers
from derivations.families.supports import Categories, over
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.logic.probability import Marginalising, expected_value, sum_rule
from derivations.logic.theorem import Theorem
from derivations.models.independence import independence
from derivations.models.model import Model
from derivations.models.support import narrowed
from derivations.terms.assumption import Assumption
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Term, written_out
from derivations.terms.written import plain


class Integrand(Struct, frozen=True):
    """A function of the unknowns, zero outside the ``bounds``, whose posterior mean is ``name``.

    For E[θ² | D] it is θ² itself. For p(x̃ | D) it is the value of the ``conditional`` p(x̃ | θ), in which the data can
    be left out because of an independence.
    """

    name: Term
    function: Expr
    bounds: tuple[Basic, ...] = ()
    conditional: Term | None = None
    independent: tuple[Assumption, ...] = ()

    def averaged(
        self, name: Term, density: Term, over: Marginalising, context: Context, about: Expr = S.Zero
    ) -> Theorem:
        """The rule by which the name is the function's mean under this density."""
        if self.conditional is None:
            return expected_value(name, density, over, context, about)
        return sum_rule(name, self.conditional, density, over, context, self.independent, about)


class Average(Struct, frozen=True):
    """A posterior mean, which is finite if the conditions hold. ``integrand`` is what is left to quadrature."""

    formula: Expr
    conditions: tuple[Basic, ...] = ()
    integrand: Integrand | None = None


class Posterior(Struct, frozen=True):
    """p(θ | D) equals ``density`` on the likelihood's ranges."""

    analysis: Analysis
    likelihood: Likelihood
    density: Expr

    @property
    def normalised(self) -> Expr:
        """The density of a lone unknown, with its constant."""
        return self.density

    def average(self, board: Board, integrand: Integrand) -> Average:
        """Derives the integrand's posterior mean, for which its name then stands."""
        raise NotImplementedError

    def evidence(self, board: Board) -> Expr:
        """Derives p(D), which then stands for the formula that is returned."""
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

    def over(self, unknowns: Sequence[Expr], bounds: Sequence[Basic] = ()) -> Marginalising:
        """The integral over these unknowns, as far as the likelihood and the bounds allow them."""
        ranges = self.cut(self.likelihood.ranges, bounds)
        return partial(over_all, {unknown: ranges[unknown] for unknown in unknowns}, self.analysis.unknown_categories)


def left_out(model: Model, prior: Term, known: Sequence[Expr]) -> list[Assumption]:
    """The independence by which a prior such as p(μ) need not mention all of the known variables."""
    others = [variable for variable in known if variable not in prior.given]
    return [independence(model, prior.subjects, others, prior.given)] if others else []


def over_all(ranges: Mapping[Expr, Domain], categories: Categories | None, body: Expr) -> Expr:
    for unknown, domain in reversed(list(ranges.items())):
        body = over(body, unknown, domain, categories if isinstance(unknown, Indexed) else None)
    return body
