"""A step as the judge needs it: a claim with nothing undefined in it, and the scope that the page gives it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sympy import Basic, Expr, Indexed, Integral, Product, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.algebra.sums import with_named_sums
from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.uninterpreted import occurrences, stood_in
from derivations.checking.page.heads import (
    atoms,
    differentiated_by,
    is_constant,
    is_sample_mean,
    is_variable,
    key_of,
    names_in,
    stem_of,
)
from derivations.checking.page.symbol_table import Fact
from derivations.errors import OutOfReachError
from derivations.terms.binding import depends, free_variables, peel
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE
from derivations.terms.nodes import SimplexIntegral
from derivations.terms.symbols import Name, name_of, owner, vector
from derivations.terms.written import Over

_MOST_DEFINITIONS = 60
_MOST_KNOWN_SUMS = 30


@dataclass(frozen=True)
class ProofObligation:
    """``variables`` and ``opaque`` are, for each side, what it depends on once all definitions are followed."""

    sides: tuple[Expr, ...]
    context: Context
    variables: tuple[frozenset[str], ...]
    opaque: tuple[frozenset[tuple[Expr, frozenset[Expr]]], ...]
    expansion: Expansion

    @property
    def has_integral(self) -> bool:
        return any(side.has(Integral, SimplexIntegral) for side in self.sides)

    @property
    def unmatched(self) -> list[Expr]:
        """The undefined functions and probabilities of a kind that only one side has."""
        kinds = [{_kind(found) for found, _ in side} for side in self.opaque]
        odd = {found for side in self.opaque for found, _ in side if not all(_kind(found) in some for some in kinds)}
        return sorted(odd, key=str)


def _kind(opaque: Expr) -> object:
    return opaque.func if isinstance(opaque, AppliedUndef) else (opaque.operator.lower(), len(opaque.given) > 0)


def set_up(
    sides: Sequence[Expr],
    expansion: Expansion,
    varying: Sequence[Expr] = (),
    free: Sequence[Expr] = (),
    independent: bool = False,
) -> ProofObligation:
    """``varying`` are the variables of a proportionality; ``free`` are names whose definitions are to be ignored."""
    sides = [expansion(side) for side in sides]
    moving = {owner(variable) for side in sides for variable in differentiated_by(side)}
    if expansion.view.with_assumptions:
        # A derivative may be taken at the value that was found for its variable.
        moving = {
            v
            for v in moving
            if name_of(v) in expansion.view.unassumed or not expansion.table.assumption(v, expansion.at)
        }
    unbound = {*map(owner, free), *varying, *moving}
    definitions = _definitions(sides, expansion, unbound) if expansion.view.with_symbols else {}
    if expansion.view.with_assumptions:
        table, at = expansion.table, expansion.at
        in_force = (
            (total, value) for stated, total, value in table.sums.seen_from(at, None) if table.is_in_force(stated, at)
        )
        latest = deque(in_force, _MOST_KNOWN_SUMS)
        values = {total: value for total, value in latest if not (at.varied and value == 1)}
        sides = [with_named_sums(side, values) for side in sides]
        definitions = {head: with_named_sums(body, values) for head, body in definitions.items()}

    reached = [_reached(side, definitions) for side in sides]
    opaque = tuple(frozenset(found for part in parts for found in occurrences(part)) for parts in reached)
    heads = set(map(owner, definitions))
    indices = {
        index for parts in reached for part in parts for entry in atoms(part, Indexed) for index in entry.indices
    }
    sizes = {
        v for parts in reached for part in parts for s in atoms(part, Sum) for v in free_variables(Tuple(*peel(s)[2:]))
    }
    variables = tuple(
        frozenset(name_of(v) for part in parts for v in free_variables(part) - heads - (indices - sizes))
        for parts in reached
    )

    formulas, positives = stood_in([*sides, *definitions.values()], frozenset(varying), independent)
    constraints = _constraints(formulas, expansion) if expansion.view.with_constraints else []
    domains = expansion.domains.of([*formulas, *constraints], expansion.at) | dict.fromkeys(positives, POSITIVE)
    context = Context(domains, dict(zip(definitions, formulas[len(sides) :], strict=True)), tuple(constraints))
    return ProofObligation(tuple(formulas[: len(sides)]), context, variables, opaque, expansion)


def _definitions(sides: Sequence[Expr], expansion: Expansion, unbound: set[Expr]) -> dict[Expr, Expr]:
    """The definitions of the symbols and vectors that the sides need, leaving out any that would close a circle."""
    definitions: dict[Expr, Expr] = {}
    bound = {limits[0] for side in sides for integral in atoms(side, Integral) for limits in integral.limits}
    waiting, seen = [name for side in sides for name in _names(side)], set()
    for name in waiting:
        if key_of(name) in seen or owner(name) in unbound | bound or name_of(name) in expansion.view.undefined:
            continue
        seen.add(key_of(name))
        facts = expansion.table.definitions(name, expansion.at, may_follow=name != expansion.own_head)
        fact = expansion.choose(name, [fact for fact in facts if _may_serve(fact, sides, expansion)])
        head, body = (fact.head.name, expansion.body(fact)) if fact else (name, _customary(name, sides, expansion))
        expansion.is_guess |= fact is None and key_of(name) in expansion.table.obscure
        if body is None:
            continue
        if len(definitions) == _MOST_DEFINITIONS:
            raise OutOfReachError(f"it rests on more than {_MOST_DEFINITIONS} definitions")
        if any(depends(part, head) for part in _reached(body, definitions)):
            expansion.is_guess = True
        else:
            definitions[head] = body
            waiting += _names(body)
    return definitions


def _may_serve(fact: Fact, sides: Sequence[Expr], expansion: Expansion) -> bool:
    """A definition that comes later counts only if it introduces a name, rather than restricting a free variable."""
    if fact.statement.position < expansion.at.position or fact.statement.host == expansion.at.position:
        return True
    head = fact.head.name
    if fact.statement.is_implied or name_of(head) in expansion.table.arguments:
        return False
    is_marked = Name.of(name_of(head)).accents and not is_variable(fact.value)
    return bool(is_marked) or fact.value.has(Sum) or not all(depends(side, head) for side in sides)


def _customary(name: Expr, sides: Sequence[Expr], expansion: Expansion) -> Expr | None:
    """x̄ is the mean of the x_i, wherever the step sums over them."""
    if not is_sample_mean(name):
        return None
    data = vector(stem_of(name))
    for total in sorted(Tuple(*sides).atoms(Sum, Product), key=str):
        body, index, first, last = peel(total)
        if first == 1 and body.has(data[index]):
            return Over(Sum(data[index], (index, first, last)), last)
    return None


def _constraints(formulas: Sequence[Expr], expansion: Expansion) -> list[Basic]:
    """The latest constraint on each set of variables, and those that a named density puts on its vectors."""
    at, everything = expansion.at, Tuple(*formulas)
    latest: dict[frozenset[Expr], Basic] = {}
    for stated, constraint in expansion.domains.totals.seen_from(at, None):
        if stated.position <= at.position:
            latest[free_variables(constraint.lhs)] = constraint
    for stated, constraint in expansion.table.constraints.seen_from(at, None):
        if stated is not at and (stated.position < at.position or stated.section == at.section):
            latest[free_variables(constraint.lhs)] = constraint
    relevant = (c for c in latest.values() if depends(everything, *(c.lhs.atoms(Indexed) or free_variables(c.lhs))))
    # On its constraint a Lagrangian's sign slips would vanish, so it and all derivatives are judged off it.
    return [c for c in relevant if not at.varied or not (is_constant(c.rhs) or names_in(c) & at.varied)]


@lru_cache(maxsize=1 << 12)
def _names(expr: Basic) -> tuple[Expr, ...]:
    free = free_variables(expr)
    symbols = [variable for variable in free if isinstance(variable, Symbol)]
    return tuple(sorted([*symbols, *(entry for entry in atoms(expr, Indexed) if entry.base in free)], key=str))


def _reached(expr: Expr, definitions: dict[Expr, Expr]) -> list[Expr]:
    """The expression, and the bodies of the definitions that it leads to."""
    parts, heads = [expr], list(definitions)
    for part in parts:
        for head in [head for head in heads if depends(part, head)]:
            heads.remove(head)
            parts.append(definitions[head])
    return parts
