"""Derivations as chains of rows, and what a reader of some of those rows must be told."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, IndexedBase, Symbol
from sympy.core.function import AppliedUndef

from derivations.proof.derivation import Derivation, Display, Step
from derivations.proof.judge import Verdict, judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Density, Partial, Term
from derivations.terms.symbols import Name, key_of, name_of

Chain = tuple[Step, ...]


def rows_of(derivation: Derivation) -> list[Step]:
    """The working, without results, which repeat it, and inequalities that stand alone, which rest on the words."""
    steps = [s for part in derivation.parts if isinstance(part, Display) and not part.is_result for s in part.steps]
    return [step for chain in chains_of(steps) if is_equality(chain[0]) for step in chain]


def chains_of(rows: Iterable[Step]) -> list[Chain]:
    chains: list[Chain] = []
    for row in rows:
        chains.append((*chains.pop(), row) if row.continues else (row,))
    return chains


def is_equality(row: Step) -> bool:
    return row.claim.sign in (Sign.EQUAL, Sign.PROPORTIONAL)


def is_given(row: Step) -> bool:
    return row.judgement.verdict is Verdict.GIVEN


def is_name(side: Basic) -> bool:
    return isinstance(side, Symbol | Indexed | Matrix | AppliedUndef | Term)


def is_definition(row: Step) -> bool:
    return is_given(row) and not row.continues and isinstance(row.claim.left, Symbol | Indexed | Matrix)


def is_equation(row: Step, following: Step) -> bool:
    """Whether the row is an equation that the following one solves."""
    return bool(following.claim.solves) and not (
        row.continues or is_name(row.claim.left) or row.claim.left.has(Partial)
    )


def slope_solved(rows: Sequence[Step], place: int) -> Partial | None:
    """The derivative whose root the row states: the nearest one by the row's unknown, hat or no hat."""
    unknown = Name.of(name_of(rows[place].claim.left))
    for row in reversed(rows[:place]):
        slope = row.claim.left
        if isinstance(slope, Partial) and len(slope.args) == 2 and isinstance(slope.args[1], Symbol | Indexed | Matrix):
            variable = Name.of(name_of(slope.args[1]))
            if unknown.stem == variable.stem and unknown.subscript.startswith(variable.subscript):
                return slope
    return None


def labels(*sides: Basic) -> set[Basic]:
    """The names that a reader sees in these formulas."""
    found: set[Basic] = set()
    for side in sides:
        if is_name(side) or isinstance(side, IndexedBase):
            found.add(key_of(side))
        if isinstance(side, Density):
            found |= labels(*side.arguments)
        elif not isinstance(side, Term | IndexedBase):
            found |= labels(*side.args)
    return found


def mentioned(row: Step) -> set[Basic]:
    return labels(row.claim.left, row.claim.right)


def rests_on(row: Step, context: Context) -> set[Basic]:
    """The names in a row, and those in their definitions."""
    found: set[Basic] = set()
    new = mentioned(row)
    while new:
        found |= new
        new = labels(*(body for head, body in context.definitions.items() if key_of(head) in new)) - found
    return found


def preamble(lines: Sequence[Step], earlier: Sequence[Step], results: Sequence[Step]) -> tuple[Step, ...]:
    """What the earlier rows establish about the names in the lines. A result is preferred to its working."""
    needed = set().union(*map(mentioned, lines))
    explained = {key_of(line.claim.left) for line in lines if is_given(line) and not line.continues}
    facts: list[Step] = []
    for chain in reversed(chains_of(earlier)):
        head = chain[0].claim.left
        if is_name(head) and key_of(head) in needed - explained and chain[0].claim.sign is Sign.EQUAL:
            explained.add(key_of(head))
            stated = [result for result in results if result.claim.left == head and not result.claim.right.has(Density)]
            facts[:0] = stated[-1:] or _summary(chain)
            needed = needed.union(*map(mentioned, facts))
        elif _relates_definitions(chain[0], needed):
            facts.insert(0, chain[0])
            needed |= mentioned(chain[0])
    return tuple(facts)


def _summary(chain: Chain) -> Iterator[Step]:
    """The head of a chain and what it comes to, by formula rather than by a family's name."""
    first = chain[0]
    formulas = [row for row in chain if row.claim.sign is Sign.EQUAL and not isinstance(row.claim.right, Density)]
    last = formulas[-1] if formulas else first
    if last is first or is_definition(first):
        yield first
    if last is not first:
        claim = Claim(first.claim.left, Sign.EQUAL, last.claim.right)
        judgement = last.judgement if all(map(is_given, chain)) else judge(claim, last.context)
        if judgement.verified or judgement.verdict is Verdict.GIVEN:
            yield replace(last, claim=claim, judgement=judgement, continues=False)


def _relates_definitions(row: Step, needed: set[Basic]) -> bool:
    """Whether the row is a fact such as N_1 + N_0 = N, which says what defined names in use add up to."""
    left: Expr = row.claim.left
    defined = {key_of(head) for head in row.context.definitions}
    return not is_name(left) and isinstance(row.claim.right, Symbol) and bool(labels(left) & defined & needed)
