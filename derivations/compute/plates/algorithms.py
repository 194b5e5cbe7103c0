"""Derived algorithms as data. An instruction holds for all values of the indices in its name, as in r_nk."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from sympy import Expr, Indexed

from derivations.families.family import Distribution
from derivations.terms.context import Context
from derivations.terms.domain import Domain


@dataclass(frozen=True)
class Assign:
    name: Expr
    formula: Expr

    @property
    def names(self) -> tuple[Expr, ...]:
        return (self.name,)


@dataclass(frozen=True)
class Normalise:
    """The name becomes exp(logarithm), scaled to add up to 1 over its last index."""

    name: Indexed
    logarithm: Expr

    @property
    def names(self) -> tuple[Expr, ...]:
        return (self.name,)


@dataclass(frozen=True)
class Maximise:
    """The names get the values in their domains that maximise a formula, which has no free index."""

    domains: Mapping[Expr, Domain]
    objective: Expr

    @property
    def names(self) -> tuple[Expr, ...]:
        return tuple(self.domains)


Instruction: TypeAlias = Assign | Normalise | Maximise


@dataclass(frozen=True)
class ExpectationMaximisation:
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


@dataclass(frozen=True)
class Factor:
    """The distribution of one unknown. Each of its arguments is a name that the instructions set.

    It has no family if none was recognised, and its formula is then its kernel. ``context`` defines this factor's
    names, and leaves those of the other factors free.
    """

    distribution: Distribution
    instructions: tuple[Instruction, ...]
    context: Context


@dataclass(frozen=True)
class GibbsSampler:
    """Each unknown's full conditional, whose instructions read the other unknowns."""

    factors: Mapping[Expr, Factor]


@dataclass(frozen=True)
class MeanField:
    """Each unknown's factor, whose instructions read the other factors' arguments, as the bound does."""

    factors: Mapping[Expr, Factor]
    bound: Expr
    context: Context
