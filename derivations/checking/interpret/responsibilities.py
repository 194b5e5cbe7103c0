"""The responsibilities r_nk of a mixture. The M step holds them fixed, although their formula has the parameters."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from sympy import Add, Basic, Expr, Indexed, Sum, Symbol, Tuple

from derivations.checking.interpret.lookup import Lookup
from derivations.checking.page.densities import as_density
from derivations.checking.page.heads import is_constant, stem_of
from derivations.checking.page.results import DATA
from derivations.checking.prose.lexicon import pattern
from derivations.phrases import words
from derivations.terms.binding import peel, substitute
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE
from derivations.terms.nodes import Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of, vector
from derivations.terms.written import Bracket, Over, plain

_LETTERS = frozenset({"r", "gamma", "tau", "w", "q", "phi", "T", "z"})
_PASSAGE = 3000  # characters before a step, in which the words are looked for


class Responsibility(Struct, frozen=True):
    """``component`` is the range over which its entries add up to 1, if that is known."""

    entry: Indexed
    component: Tuple | None = None

    def fixed_in(self, context: Context, is_normalised: bool) -> Context:
        """They are any positive numbers, or else the shares of such numbers in their total."""
        if self.component is None or not is_normalised:
            return context.within({self.entry: POSITIVE})
        weight = vector(str(words("latent.unnormalised", name=name_of(self.entry))))[self.entry.indices]
        (index, *ends), other = self.component, Symbol("component#")
        total = Sum(substitute(weight, {index: other}), (other, *ends))
        return context.within({weight: POSITIVE}).defining({self.entry: Over(weight, total)})


def looks_like_one(name: Basic) -> bool:
    """r_nk, or r_nk^(t)."""
    is_entry = isinstance(name, Indexed) and name.rank in (2, 3) and all(i.is_Symbol for i in name.indices)
    return is_entry and stem_of(name) in _LETTERS


def may_be_one(entry: Indexed) -> bool:
    """On a page about mixtures it may have any letter but the data's, and two components need only one index."""
    return looks_like_one(entry) or (entry.rank == 2 and stem_of(entry) not in DATA) or stem_of(entry) in ("r", "gamma")


def is_about_mixtures(lookup: Lookup) -> bool:
    end = lookup.at.sentence.span.end
    return bool(pattern("responsibility").search(lookup.page.text[max(end - _PASSAGE, 0) : end]))


def by_formula(head: Expr, body: Expr, lookup: Lookup) -> Responsibility | None:
    """One term's share of a sum, or the probability of a label."""
    if not isinstance(head, Indexed) or is_constant(body):
        return None
    while isinstance(body, Bracket):
        body = body.args[0]
    top, bottom = map(plain, body.args) if isinstance(body, Over) else (None, None)
    if isinstance(bottom, Sum) and head.rank > 1:
        share, bound, *ends = peel(bottom)
        for index in head.indices:
            if substitute(share, {bound: index}) == top:
                return Responsibility(head, Tuple(index, *ends))
    if isinstance(bottom, Add) and top in bottom.args and stem_of(head) in _LETTERS and is_about_mixtures(lookup):
        return Responsibility(head)
    if not looks_like_one(head) or not is_about_mixtures(lookup):
        return None
    is_probability = as_density(body) is not None or (isinstance(body, Term) and body.operator.startswith("E"))
    return Responsibility(head, _components(head, lookup) if is_probability else None)


def by_custom(formulas: Sequence[Expr], definitions: Mapping[Expr, Expr], lookup: Lookup) -> list[Responsibility]:
    """Those that have no formula, on a page that speaks of responsibilities."""
    entries = {
        entry.base: entry for entry in sorted(atoms(Tuple(*formulas), Indexed), key=str) if looks_like_one(entry)
    }
    defined = {head.base for head in definitions if isinstance(head, Indexed)}
    own = [entry for base, entry in entries.items() if base not in defined]
    return (
        [Responsibility(e, _components(e, lookup)) for e in own] if len(own) == 1 and is_about_mixtures(lookup) else []
    )


def _components(entry: Indexed, lookup: Lookup) -> Tuple:
    index = Symbol("k") if Symbol("k") in entry.indices else entry.indices[-1]
    ranges = lookup.at.operands[0].vocabulary.ranges
    return Tuple(index, *ranges.get(index.name, (1, Symbol("K"))))
