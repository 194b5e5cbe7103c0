"""A proportionality in one entry of a list, as in the full conditional of μ_k. The other entries stay as they are."""

from msgspec.structs import replace
from sympy import Eq, Indexed, Piecewise, Product, Sum, Symbol, Tuple

from derivations.checking.interpret.obligation import ProofObligation
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.binding import depends, substitute, substitute_entries
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of, owner, vector


def with_one_entry_varying(obligation: ProofObligation, entry: Indexed) -> ProofObligation:
    """The judge varies a whole list, so the others are given a list of their own."""
    whole, context = Tuple(*obligation.sides), obligation.context
    blank = Symbol("entry#")
    is_hidden = any(depends(body, entry) for body in context.definitions.values())
    if not is_hidden and not depends(substitute(whole, {entry: blank}), entry):
        return obligation
    ranks = {other.rank for other in atoms(whole, Indexed) if other.base == entry.base}
    if is_hidden or ranks != {1} or entry.rank != 1 or entry.base in map(owner, atoms(whole, Matrix)):
        obligation.expansion.doubt = obligation.expansion.doubt or words("latent.one_entry", name=spelt(entry))
        return obligation
    place = Symbol("place#")
    others = vector(str(words("latent.others", name=name_of(entry))))[place]
    either = Piecewise((entry, Eq(place, entry.indices[0])), (others, True))
    sides = tuple(substitute_entries(side, entry.base[place], either) for side in obligation.sides)
    domains = {others: context.domain_of(entry.base[place])}
    for ranged in sorted(atoms(whole, Sum, Product), key=str):
        for index, first, last in ranged.limits:
            if ranged.has(entry.base[index]) and isinstance(entry.indices[0], Symbol):
                domains[entry.indices[0]] = Domain(first, last, integer=True)
    return replace(obligation, sides=sides, context=context.within(domains))
