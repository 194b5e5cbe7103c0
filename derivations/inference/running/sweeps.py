"""The derived algorithms as blocks of array statements. The numbers and the printed programs both come from these."""

from collections.abc import Collection

from sympy import Expr

from derivations.compute.plates.algorithms import Assign, ExpectationMaximisation, GibbsSampler, MeanField, Normalise
from derivations.compute.plates.blocks import Block, block_of
from derivations.compute.plates.iteration import HEIGHT, Iteration, Range
from derivations.compute.plates.tree import Statement
from derivations.inference.running.members import drawn
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix, is_number
from derivations.terms.symbols import owner


class EmSweep:
    """The E step also finds the log-likelihood, with which it shares most of its work."""

    def __init__(self, em: ExpectationMaximisation, context: Context, given: Collection[Expr]) -> None:
        self.unknowns, self.context = tuple(em.successors), context
        self.successors = {owner(unknown): owner(successor) for unknown, successor in em.successors.items()}
        self.shares = tuple(each.name for each in em.e_step if isinstance(each, Normalise))
        self.expectations = tuple(each.name for each in em.e_step if isinstance(each, Assign))
        self.e_step = block_of((*em.e_step, Assign(HEIGHT, em.log_likelihood)), context, (*given, *self.successors))
        starts = {successor: name for name, successor in self.successors.items()}
        self.m_step = block_of(em.m_step, context, (*given, *self.successors, *self.e_step.outputs), starts)

    def iteration(self) -> Iteration:
        ranges = {owner(unknown): self._range(unknown) for unknown in self.unknowns}
        return Iteration(self.e_step + self.m_step, self.successors, ranges, tuple(map(owner, self.shares)))

    def _range(self, unknown: Expr) -> Range:
        if isinstance(unknown, Matrix) and unknown.structure.is_definite and not is_number(unknown):
            return Range(is_definite=True)
        domain = self.context.domain_of(owner(unknown) if isinstance(unknown, Matrix) else unknown)
        ends = {"lower": (domain.lower, domain.includes_lower), "upper": (domain.upper, domain.includes_upper)}
        excluded = {side: end for side, (end, is_included) in ends.items() if end.is_number and not is_included}
        return Range(float(excluded.get("lower", "-inf")), float(excluded.get("upper", "inf")))


class MeanFieldSweep:
    """The labels come first, since all that they need is a few numbers for each component."""

    def __init__(self, field: MeanField, context: Context, given: Collection[Expr]) -> None:
        self.context = context
        order = sorted(field.factors, key=lambda unknown: not field.factors[unknown].distribution.support.integer)
        self.factors = {unknown: field.factors[unknown] for unknown in order}
        self.arguments = {u: tuple(map(owner, f.distribution.arguments.values())) for u, f in self.factors.items()}
        known = (*given, *(name for names in self.arguments.values() for name in names))
        self.updates = {u: block_of(f.instructions, context.joined(f.context), known) for u, f in self.factors.items()}
        self.bound = block_of([Assign(HEIGHT, field.bound)], context, known)
        self.block = sum(self.updates.values(), Block(())) + self.bound

    def iteration(self) -> Iteration:
        return Iteration(self.block, {name: name for names in self.arguments.values() for name in names})


class GibbsSweep:
    """The labels come last, since they are the one part of a start that can be told from the data."""

    def __init__(self, sampler: GibbsSampler, context: Context, given: Collection[Expr]) -> None:
        self.updates: dict[Expr, Block] = {}
        for unknown, factor in sorted(sampler.factors.items(), key=lambda item: item[1].distribution.support.integer):
            draw = Block((Statement((owner(unknown),), drawn(factor.distribution, context)),))
            known = (*given, *map(owner, sampler.factors))
            self.updates[unknown] = block_of(factor.instructions, context.joined(factor.context), known) + draw
        self.block = sum(self.updates.values(), Block(()))
