"""Theorems, and the rules that only pass their assumptions on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from msgspec.structs import replace
from sympy import Basic, Expr, Symbol, true
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from derivations.logic.deciding import holds, is_same
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import conjuncts, free_variables, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At, Term
from derivations.terms.symbols import key_of
from derivations.terms.unfolding import names_reached


@dataclass(frozen=True, init=False, slots=True)
class Theorem:
    """A claim that follows from its assumptions, for every size. Only the rules of this package make one.

    It lists the conditions, guesses and tested rows that it rests on. Domains and definitions say what its names mean,
    and are those of the context in which it was made.
    """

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

    It rests on the premises' assumptions, and on whatever the context assumes about the names that bear on the claim.
    """
    names = _names_bearing_on(claim, context)
    bearing = (a for a in context.assumptions if not a.about or not names.isdisjoint(a.about))
    conditions = (c for c in context.conditions if not names.isdisjoint(names_reached([c], context)))
    bare = {replace(each, about=frozenset()) if each.about else each for each in {*inherited, *bearing}}
    assumptions = {_within(assumption, context) for assumption in bare}
    theorem = object.__new__(Theorem)
    object.__setattr__(theorem, "claim", claim)
    object.__setattr__(theorem, "assumptions", frozenset(assumptions | {_stated(c) for c in conditions}))
    return theorem


def assumed(claim: Claim, origin: Origin, context: Context) -> Theorem:
    """The claim follows from itself, so it is as strong as its origin."""
    return sealed(claim, context, [Assumption(claim, origin)])


def axiom(claim: Claim, context: Context, premises: Iterable[Assumption] = ()) -> Theorem:
    """An instance of a named rule, which is as strong as its premises."""
    return sealed(claim, context, [Assumption(claim, Origin.STATED), *premises])


def defined(name: Expr, body: Expr, context: Context) -> Theorem:
    """A new name may be said to equal anything. Raises ``ValueError`` if it already has a meaning, as E[θ | D] has."""
    context.defining({name: body})
    return assumed(Claim(name, Sign.EQUAL, body), Origin.STATED, context)


def chain(first: Theorem, second: Theorem, context: Context) -> Theorem:
    """A = B and B ≤ C give A ≤ C. Raises ``ValueError`` if the two do not join."""
    a, b = first.claim, second.claim
    signs = {a.sign, b.sign} - {Sign.EQUAL} or {Sign.EQUAL}
    variables = {frozenset(claim.variables) for claim in (a, b) if claim.variables}
    if len(signs) > 1 or Sign.ABOUT in signs or len(variables) > 1 or a.solves or b.solves:
        raise ValueError(f"'{a.sign}' and '{b.sign}' do not form a chain")
    if not is_same(a.right, b.left, context):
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
    if not isinstance(name, Term) or index not in free_variables(name):
        raise ValueError(f"{name} is no term with the index {index}")
    return sealed(Claim(substitute(name, {index: position}), Sign.EQUAL, At(name, index, position)), context)


def using(theorem: Theorem, context: Context) -> Context:
    """The context in which the name on the left of an equation stands for its right side.

    Whatever is then shown about that name rests on the equation's assumptions.
    """
    claim = theorem.claim
    if claim.sign is not Sign.EQUAL or claim.solves:
        raise ValueError("only an equation can stand in for a name")
    # ℓ(θ̂) = 0 says nothing of ℓ(θ), though a definition's arguments are formal.
    arguments = free_variables(claim.left) if isinstance(claim.left, AppliedUndef) else ()
    if any(context.head_of(argument) is not None for argument in arguments):
        return resting_on(theorem, context)
    rewritten = replace(context, definitions={**context.definitions, claim.left: claim.right})
    return resting_on(theorem, rewritten)


def resting_on(theorem: Theorem, context: Context) -> Context:
    """The context in which the name on the left carries the theorem's assumptions."""
    about = frozenset({key_of(theorem.claim.left)})
    return context.assume(*(replace(assumption, about=about) for assumption in theorem.assumptions))


def _names_bearing_on(claim: Claim, context: Context) -> set[Basic]:
    """Its own names, and those that conditions and domains tie them to: x > σ makes |x| = x rest on σ > 0."""
    names = names_reached(claim.parts, context)
    ties = [(tied := names_reached([condition], context), tied) for condition in context.conditions]
    ends = ((name, (domain.lower, domain.upper)) for name, domain in context.domains.items())
    ties += [({key_of(name)}, names_reached(both, context)) for name, both in ends if any(map(free_variables, both))]
    while more := set().union(*(tied for ours, tied in ties if ours & names)) - names:
        names |= more
    return names


def _stated(condition: Basic) -> Assumption:
    return Assumption(condition, Origin.STATED)


def _within(assumption: Assumption, context: Context) -> Assumption:
    """A condition that was supposed for a premise is only a guess where it is neither supposed nor follows."""
    condition = assumption.claim
    if not isinstance(condition, Boolean) or assumption.origin is not Origin.STATED or condition in context.conditions:
        return assumption
    needs = set(conjuncts(condition)) - {true, *context.conditions}
    is_met = all(isinstance(need, Relational) and holds(Claim.of(need), context) for need in needs)
    return assumption if is_met else replace(assumption, origin=Origin.GUESSED)
