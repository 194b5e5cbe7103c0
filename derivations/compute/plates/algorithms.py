"""Derived algorithms as data. An instruction holds for all values of the indices in its name, as in r_nk."""

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct
from sympy import Expr, Indexed

from derivations.families.family import Distribution
from derivations.terms.context import Context
from derivations.terms.domain import Domain


class Assign(Struct, frozen=True):
    name: Expr
    formula: Expr

    @property
    def names(self) -> tuple[Expr, ...]:
        return (self.name,)


class Normalise(Struct, frozen=True):
    """The name becomes exp(logarithm), scaled to add up to 1 over its last index."""

    name: Indexed
    logarithm: Expr

    @property
    def names(self) -> tuple[Expr, ...]:
        return (self.name,)


class Maximise(Struct, frozen=True):
    """The names get the values in their domains that maximise a formula, which has no free index."""

    domains: Mapping[Expr, Domain]
    objective: Expr

    @property
    def names(self) -> tuple[Expr, ...]:
        return tuple(self.domains)


Instruction: TypeAlias = Assign | Normalise | Maximise


class ExpectationMaximisation(Struct, frozen=True):
    """The E step reads the unknowns. The M step reads what that has set, and sets the unknowns' ``successors``.

    ``context`` defines each name that is assigned or normalised, and gives each index its range.
    ``posterior`` is the latent variable's distribution, whose arguments the E step sets.
    """

    e_step: tuple[Instruction, ...]
    m_step: tuple[Instruction, ...]
    successors: Mapping[Expr, Expr]
    log_likelihood: Expr
    context: Context
    posterior: Distribution


class Factor(Struct, frozen=True):
    """The distribution of one unknown. Each of its arguments is a name that the instructions set.

    It has no family if none was recognised, and its formula is then its kernel. ``context`` defines this factor's
    names, and leaves those of the other factors free.
    """

    distribution: Distribution
    instructions: tuple[Instruction, ...]
    context: Context


class GibbsSampler(Struct, frozen=True):
    """Each unknown's full conditional, whose instructions read the other unknowns."""

    factors: Mapping[Expr, Factor]


class MeanField(Struct, frozen=True):
    """Each unknown's factor, whose instructions read the other factors' arguments, as the bound does."""

    factors: Mapping[Expr, Factor]
    bound: Expr
    context: Context
