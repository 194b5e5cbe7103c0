"""Theorems, and the rules that only pass their assumptions on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational

from derivations.logic.deciding import holds, is_same
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At
from derivations.terms.unfolding import key_of, names_reached


@dataclass(frozen=True, init=False)
class Theorem:
    """A claim that follows from its assumptions, for every size. Only the rules of this package make one."""

    claim: Claim
    assumptions: frozenset[Assumption]

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("a theorem is made by a rule of derivations.logic")

    @property
    def doubts(self) -> frozenset[Assumption]:
        """The assumptions that nobody has stated."""
        return frozenset(assumption for assumption in self.assumptions if assumption.origin is not Origin.STATED)

    @property
    def is_axiom(self) -> bool:
        """Whether the claim is itself stated, as a definition or Bayes' rule is."""
        return Assumption(self.claim, Origin.STATED) in self.assumptions


def sealed(claim: Claim, context: Context, inherited: Iterable[Assumption] = ()) -> Theorem:
    """The theorem that a rule has established. No other package may import this.

    It rests on the premises' assumptions, and on whatever the context assumes about the names in the claim.
    """
    names = names_reached(claim.parts, context)
    bearing = (a for a in context.assumptions if not a.about or not names.isdisjoint(a.about))
    conditions = (c for c in context.conditions if not names.isdisjoint(names_reached([c], context)))
    assumptions = {_within(replace(assumption, about=frozenset()), context) for assumption in (*inherited, *bearing)}
    theorem = object.__new__(Theorem)
    object.__setattr__(theorem, "claim", claim)
    object.__setattr__(theorem, "assumptions", frozenset(assumptions | {_stated(c) for c in conditions}))
    return theorem


def assumed(claim: Claim, origin: Origin, context: Context) -> Theorem:
    """The claim follows from itself, so it is as strong as its origin."""
    return sealed(claim, context, [Assumption(claim, origin)])


def chain(first: Theorem, second: Theorem, context: Context) -> Theorem:
    """A = B and B ≤ C give A ≤ C. Raises ``ValueError`` if the two do not join."""
    a, b = first.claim, second.claim
    signs = {a.sign, b.sign} - {Sign.EQUAL} or {Sign.EQUAL}
    variables = {frozenset(claim.variables) for claim in (a, b) if claim.variables}
    if len(signs) > 1 or Sign.ABOUT in signs or len(variables) > 1 or a.solves or b.solves:
        raise ValueError(f"'{a.sign}' and '{b.sign}' do not form a chain")
    if not is_same(a.right, b.left):
        raise ValueError(f"a chain that has reached {a.right} cannot go on from {b.left}")
    claim = Claim(a.left, signs.pop(), b.right, a.variables or b.variables)
    return sealed(claim, context, first.assumptions | second.assumptions)


def chained(rows: Sequence[Theorem | None], context: Context) -> Theorem | None:
    """The rows as one theorem, if each of them was proved."""
    proved = [row for row in rows if row is not None]
    return reduce(partial(chain, context=context), proved) if len(proved) == len(rows) else None


def weakened(theorem: Theorem, doubts: Iterable[Assumption], context: Context) -> Theorem:
    return sealed(theorem.claim, context, [*theorem.assumptions, *doubts])


def instance(name: Expr, index: Symbol, position: Expr, context: Context) -> Theorem:
    """What holds of E[θ_k | D] for each k holds of E[θ_1 | D]."""
    return sealed(Claim(substitute(name, {index: position}), Sign.EQUAL, At(name, index, position)), context)


def using(theorem: Theorem, context: Context) -> Context:
    """The context in which the name on the left of an equation stands for its right side.

    Whatever is then shown about that name rests on the equation's assumptions.
    """
    claim = theorem.claim
    if claim.sign is not Sign.EQUAL or claim.solves:
        raise ValueError("only an equation can stand in for a name")
    rewritten = replace(context, definitions={**context.definitions, claim.left: claim.right})
    return resting_on(theorem, rewritten)


def resting_on(theorem: Theorem, context: Context) -> Context:
    """The context in which the name on the left carries the theorem's assumptions."""
    about = frozenset({key_of(theorem.claim.left)})
    return context.assume(*(replace(assumption, about=about) for assumption in theorem.assumptions))


def _stated(condition: Basic) -> Assumption:
    return Assumption(condition, Origin.STATED)


def _within(assumption: Assumption, context: Context) -> Assumption:
    """A condition that was supposed for a premise is only a guess where it is neither supposed nor follows."""
    condition = assumption.claim
    if not isinstance(condition, Relational) or assumption.origin is not Origin.STATED:
        return assumption
    is_met = condition in context.conditions or holds(Claim.of(condition), context)
    return assumption if is_met else replace(assumption, origin=Origin.GUESSED)
