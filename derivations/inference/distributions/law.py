"""One random number with its distribution, and how conditions and failed attempts are kept off a board."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, Symbol

from derivations.algebra.conditions import supposing
from derivations.calculus.integration import Integrand
from derivations.equality import PartlyCompared
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.core.statement import stated
from derivations.logic.theorem import Theorem
from derivations.models.naming import Naming
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Term, term, written_out
from derivations.terms.symbols import name_of
from derivations.terms.written import plain


class Mean(Struct, frozen=True):
    """An expectation or a variance, which is the formula if the conditions hold. That may be an integral still."""

    name: Term
    formula: Expr
    conditions: tuple[Basic, ...]
    theorem: Theorem


class Law(PartlyCompared, frozen=True):
    """The variate is a symbol, and ``density`` the name p(x | θ). ``means`` has those that have been derived.

    The values of a discrete variable need not be whole numbers. They are then those of the support at which the
    formula of the ``lattice`` lies in its domain.
    """

    distribution: Distribution
    density: Term
    names: Naming
    lattice: tuple[Expr, Domain] | None = None
    subjects: Mapping[Expr, Expr] = field(default_factory=dict)  # how a function is written in E[...]: as log p(x), say
    means: dict[Expr, Mean] = field(default_factory=dict)
    is_shown: bool = True  # as in ``Analysis``

    incidental = ("means",)

    @property
    def x(self) -> Symbol:
        return self.distribution.variate

    @property
    def support(self) -> Domain:
        return self.distribution.support

    @property
    def formula(self) -> Expr:
        return plain(written_out(self.distribution.formula))

    @property
    def is_discrete(self) -> bool:
        return bool(self.support.integer or self.support.points or self.lattice)

    @property
    def t(self) -> Symbol:
        """The argument of a generating function."""
        return self.names.symbol("t", "r", "z")

    def moment(self, operator: str, function: Expr) -> Term:
        return term(operator, self.subjects.get(function, function), given=self.density.given)

    def density_of(self, y: Symbol) -> Term:
        return term(self.density.operator, y, given=self.density.given)

    def of(self, distribution: Distribution, lattice: tuple[Expr, Domain] | None = None) -> "Law":
        """That of another variable, under the same parameters."""
        return Law(distribution, self.density_of(distribution.variate), self.names, lattice, is_shown=self.is_shown)

    def weighted(self, function: Expr, context: Context) -> Integrand:
        """The function times the density."""
        spare = (self.names.symbol("u", "j"), self.names.symbol("w", "i"), self.names.symbol("z", "l"))
        return Integrand(function * self.formula, self.x, self.support, context, spare, [self.distribution])


def one_observation(board: Board, analysis: Analysis) -> Law:
    """The parameters are fixed numbers now, anywhere inside the range that the family allows."""
    model, observation = analysis.model, analysis.model.observation
    if observation.total is not None:
        raise OutOfReachError(words("law.vector"))
    x = Symbol(name_of(observation.variate))
    one = observation.substituted({observation.variate: x})
    ranges = {
        name: (model.without_priors or model.context).domain_of(name) for name in (*model.unknowns, *model.knowns)
    }
    ranges = {name: domain.interior for name, domain in ranges.items() if not (domain.integer or domain.points)}
    board.context = board.context.within({**ranges, x: one.support})
    law = Law(one, model.p(x, given=analysis.names.likelihood.given), analysis.names, is_shown=analysis.is_shown)
    board.recall(stated(law.density, one.formula, board.context))
    if one.categories and isinstance(chances := one.positional[0], Indexed):
        # The product of θ_k to the power 𝕀(x = k) is θ_x.
        law = law.of(Distribution(x, substitute(chances, {one.categories.index: x}), one.support))
        board.rewrite(law.density, law.formula)
    return law


@contextmanager
def supposed(board: Board, conditions: Sequence[Basic]) -> Iterator[None]:
    """The rows that are written meanwhile may rely on the conditions, and later ones may not."""
    before = board.context
    board.context = supposing(before, conditions)
    try:
        yield
    finally:
        board.context = replace(board.context, conditions=before.conditions).within(
            {name: before.domain_of(name) for name in board.context.domains if any(c.has(name) for c in conditions)}
        )


@contextmanager
def attempt(board: Board) -> Iterator[None]:
    """If the judge does not confirm one of the rows that are written meanwhile, all of them are wiped."""
    parts, context = list(board.parts), board.context
    try:
        yield
    except UnverifiedStepError:
        board.parts[:], board.context = parts, context
