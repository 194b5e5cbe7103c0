"""The share of a derivation, and of its numbers, that one unknown's conditional, update or factor needs."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, Symbol, Tuple

from derivations.phrases import Phrase
from derivations.proof.derivation import Display, Part, Step, Table
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term, term
from derivations.terms.symbols import owner

# The sentences that open the working for some unknowns, that for all of them, and what no part asks for.
_FOR_SOME = ("gibbs.next", "mean_field.next", "maximum_by_parts.part")
_FOR_ALL = ("em.freeze",)
_FOR_NONE = ("em.likelihood", "em.repeat", "gibbs.sweep", "gibbs.metropolis", "mean_field.repeat")
_END_POINT = "running.fixed_point"


def places_for(unknowns: Collection[Expr], parts: Sequence[Part], free: Collection[Expr]) -> set[int]:
    """The positions of the parts about these unknowns, and of those that define what they use, other than ``free``."""
    wanted, places, is_kept = set(map(owner, unknowns)), set[int](), True
    for place, part in enumerate(parts):
        if isinstance(part, Phrase) and part.key in _FOR_SOME:
            subjects = part.gaps["theta"]
            is_kept = not wanted.isdisjoint(map(owner, subjects if isinstance(subjects, tuple) else (subjects,)))
        elif isinstance(part, Phrase) and part.key in (*_FOR_ALL, *_FOR_NONE):
            is_kept = part.key in _FOR_ALL
        places |= {place} if is_kept else set()
    for place in reversed(range(max(places, default=0))):
        used = Tuple(*(step.claim.right for later in places if later > place for step in _steps(parts[later])))
        if any(_defines(step.claim.left, used, free) for step in _steps(parts[place])):
            places |= {place, place - 1} if isinstance(parts[place - 1], Phrase) else {place}
    return places


def numbers_for(names: Collection[Expr], parts: Iterable[Part]) -> Iterator[Part]:
    """The rows and columns for these names, up to where an iteration goes on to its end."""
    wanted = set(map(owner, names))
    for part in takewhile(lambda part: not (isinstance(part, Phrase) and part.key == _END_POINT), parts):
        if isinstance(part, Table):
            columns = [n for n, head in enumerate(part.header) if n == 0 or owner(head) in wanted]
            if columns[1:]:
                header, *rows = (tuple(row[n] for n in columns) for row in (part.header, *part.rows))
                yield Table(header, tuple(rows))
        elif isinstance(part, Display) and (steps := tuple(_chains_for(wanted, part.steps))):
            yield replace(part, steps=steps)


def _chains_for(wanted: Collection[Expr], steps: Iterable[Step]) -> Iterator[Step]:
    is_kept = False
    for step in steps:
        is_kept = is_kept if step.continues else owner(step.claim.left) in wanted
        if is_kept:
            yield step


def _steps(part: Part) -> tuple[Step, ...]:
    return part.steps if isinstance(part, Display) else ()


def _defines(left: Expr, used: Basic, free: Collection[Expr]) -> bool:
    """Whether it is a name among those used, such as N_k or E[log w_k]."""
    if isinstance(left, Term):
        return left == term("E", *left.subjects) and used.has(left)
    return isinstance(left, Symbol | Indexed | Matrix) and owner(left) not in free and used.has(owner(left))
