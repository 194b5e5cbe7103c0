"""Stand-ins for what a page uses without defining: f(x), p(θ | x), E[XY].

A step that holds for arbitrary stand-ins holds whatever they are. Probabilities are ratios of one joint table, so the
product rule and Bayes' rule hold, and nothing else does.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from random import Random

from sympy import Add, Basic, Eq, Expr, IndexedBase, Limit, Mul, Rational, Symbol, Tuple, exp, sin
from sympy.core.function import AppliedUndef

from derivations.checking.page.heads import atoms, differentiated_by, is_variable, names_in
from derivations.notation import spelt
from derivations.terms.binding import RANGED, free_variables
from derivations.terms.nodes import At, Partial, SimplexIntegral, Term, term
from derivations.terms.symbols import name_of, owner
from derivations.terms.written import Over, plain, rebuilt


@lru_cache(maxsize=1 << 14)
def occurrences(expr: Basic, varying: frozenset[Expr] = frozenset()) -> frozenset[tuple[Expr, frozenset[Expr]]]:
    """Each undefined call or term, with those of its variables that a sum, an integral or a derivative varies."""
    if not atoms(expr, Term, AppliedUndef):
        return frozenset()
    if isinstance(expr, Term | AppliedUndef):
        return frozenset({(plain(expr), varying & free_variables(expr))})
    if isinstance(expr, RANGED):
        varying |= {limits[0] for limits in expr.args[1:]}
    elif isinstance(expr, At | SimplexIntegral | Limit):
        varying |= {owner(expr.args[1])}
    elif isinstance(expr, Partial):
        varying |= set(map(owner, differentiated_by(expr)))
    return frozenset().union(*(occurrences(arg, varying) for arg in expr.args))


def stood_in(
    sides: Sequence[Expr], varying: frozenset[Expr], independent: bool = False
) -> tuple[list[Expr], list[Expr]]:
    """The sides with stand-ins, and the symbols among those that are probabilities.

    With ``independent``, every joint probability is the product of its marginals.
    """
    moving = frozenset().union(*(v for side in sides for _, v in occurrences(side, varying)))
    positives: list[Expr] = []

    def probability(items: Sequence[Basic], operator: str) -> Expr:
        labels, names, arguments = zip(*sorted({_outcome(item, moving) for item in items}, key=str), strict=True)
        if moving:
            return _arbitrary(f"{operator}{names}", tuple(chain(*arguments)))
        positives.append(Symbol(f"{operator}({', '.join(labels)})"))
        return positives[-1]

    def joint(items: Sequence[Basic], operator: str) -> Expr:
        groups = [[item] for item in items] if independent else [items]
        return Mul(*(probability(group, operator) for group in groups if group))

    def replaced(expr: Basic) -> Basic:
        if _is_probability(expr):
            operator = expr.operator.lower()
            return Over(joint([*expr.subjects, *expr.given], operator), joint(expr.given, operator))
        if isinstance(expr, Term):
            label, name, arguments = _outcome(expr, moving)
            return _arbitrary(name, arguments) if moving else Symbol(label)
        if isinstance(expr, AppliedUndef) and moving:
            return _arbitrary(expr.name, tuple(_scalar(replaced(a)) for a in expr.args if isinstance(a, Expr)))
        if isinstance(expr, AppliedUndef):
            return Symbol(_label(expr))
        return rebuilt(expr, tuple(map(replaced, expr.args))) if atoms(expr, Term, AppliedUndef) else expr

    return [replaced(side) for side in sides], positives


def summed_out(body: Expr, variable: Symbol) -> Expr | None:
    """The sum rule: over all θ, p(x | θ) p(θ) gives p(x). Nothing, unless the body is such a product."""
    constants: list[Expr] = []
    powers: Counter[frozenset[Basic]] = Counter()  # of the joint probabilities
    for factor in Mul.make_args(plain(body)):
        base, exponent = factor.as_base_exp()
        if not any(name_of(v) == variable.name for v in free_variables(factor)):
            constants.append(factor)
        elif _is_probability(base) and base.operator in ("p", "P") and exponent.is_Integer:
            powers[frozenset((*base.subjects, *base.given))] += int(exponent)
            powers[frozenset(base.given)] -= int(exponent)
        else:
            return None
    joints = {items: power for items, power in powers.items() if items and power}
    holding = [items for items in joints if variable.name in names_in(Tuple(*items))]
    if len(holding) != 1 or joints.pop(holding[0]) != 1:
        return None
    outcomes = [item for item in holding[0] if variable.name in names_in(item)]
    value = outcomes[0].rhs if isinstance(outcomes[0], Eq) else outcomes[0]
    if len(outcomes) != 1 or not isinstance(value, Symbol | IndexedBase):
        return None
    remaining = [(holding[0] - set(outcomes), 1), *joints.items()]
    return Mul(*constants, *(term("p", *sorted(items, key=str)) ** power for items, power in remaining if items))


def _is_probability(expr: Basic) -> bool:
    """L(θ | x) and E[θ | x] look like probabilities, but do not follow their rules."""
    return isinstance(expr, Term) and expr.operator in ("p", "P", "f", "q")


def _outcome(item: Basic, moving: frozenset[Expr]) -> tuple[str, str, tuple[Expr, ...]]:
    """How it is shown, which variable it is an outcome of, and the numbers that it varies with."""
    item = plain(item)
    if is_variable(item):
        return _label(item), name_of(item).lower() if len(name_of(item)) == 1 else name_of(item), (_scalar(item),)
    if isinstance(item, Eq) and is_variable(item.lhs) and not item.rhs.has(Term, AppliedUndef):
        return _label(item), _outcome(item.lhs, moving)[1], (_scalar(item.rhs),)
    varying = sorted(moving & free_variables(item), key=str)
    return _label(item), _label(item), tuple(map(_scalar, varying))


@lru_cache(maxsize=1 << 10)
def _label(item: Basic) -> str:
    """The name of a stand-in. It is shown in counterexamples, and must differ wherever the items do."""
    return spelt(plain(item))


def _scalar(expr: Expr) -> Expr:
    return expr[1] if isinstance(expr, IndexedBase) else expr


@lru_cache(maxsize=1 << 10)
def _arbitrary(name: str, arguments: tuple[Expr, ...]) -> Expr:
    """A smooth, positive, integrable function with no symmetry, which is the same wherever the name is."""
    random = Random(name)

    def number() -> Expr:
        return Rational(random.randint(300, 1300), 997)

    bumps = [exp(-((argument - number()) ** 2) * number() / 9) for argument in arguments]
    return number() * Mul(*bumps) * (2 + sin(Add(*(number() * argument / 2 for argument in arguments)) + number()))
