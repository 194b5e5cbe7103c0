"""Stand-ins for what a page uses without defining: f(x), p(θ | x), E[XY].

A step that holds for arbitrary stand-ins holds whatever they are. Probabilities are ratios of one joint table, so the
product rule and Bayes' rule hold, and nothing else does.
"""

from collections.abc import Iterator, Sequence
from random import Random

from sympy import Add, Basic, Eq, Expr, IndexedBase, Limit, Mul, Rational, Symbol, exp, sin
from sympy.core.function import AppliedUndef

from derivations.algebra.binding import RANGED, free_variables
from derivations.algebra.nodes import At, Partial, SimplexIntegral, Term
from derivations.algebra.symbols import name_of, owner
from derivations.algebra.written import Over, plain
from derivations.checking.heads import differentiated_by, is_variable
from derivations.proof.wording import spelt

PROBABILITIES = ("p", "P", "f")


def occurrences(expr: Basic, varying: frozenset[Expr] = frozenset()) -> Iterator[tuple[Expr, frozenset[Expr]]]:
    """Each undefined call or term, with those of its variables that a sum, an integral or a derivative varies."""
    if isinstance(expr, Term | AppliedUndef):
        yield plain(expr), varying & free_variables(expr)
        return
    if isinstance(expr, RANGED):
        varying |= {limits[0] for limits in expr.args[1:]}
    elif isinstance(expr, At | SimplexIntegral | Limit):
        varying |= {owner(expr.args[1])}
    elif isinstance(expr, Partial):
        varying |= set(map(owner, differentiated_by(expr)))
    for arg in expr.args:
        yield from occurrences(arg, varying)


def stood_in(
    sides: Sequence[Expr], varying: frozenset[Expr], independent: bool = False
) -> tuple[list[Expr], list[Expr]]:
    """The sides with stand-ins, and the symbols among those that are probabilities.

    With ``independent``, every joint probability is the product of its marginals.
    """
    moving = frozenset().union(*(v for side in sides for _, v in occurrences(side, varying)))
    positives: list[Expr] = []

    def stand_in(label: str, name: str, arguments: Sequence[Expr], is_positive: bool) -> Expr:
        if moving:
            return _arbitrary(name, arguments)
        positives.extend([Symbol(label)] * is_positive)
        return Symbol(label)

    def joint(items: Sequence[Basic], operator: str) -> Expr:
        parts = sorted({_outcome(item, moving) for item in items}, key=str)
        groups = [[part] for part in parts] if independent else [parts]
        return Mul(*(
            stand_in(f"{operator}({', '.join(p[0] for p in group)})", operator + str([p[1] for p in group]), [a for p in group for a in p[2]], True)
            for group in groups if group
        ))  # fmt: skip

    def replaced(expr: Basic) -> Basic:
        if isinstance(expr, Term) and expr.operator not in ("E", "Var", "Cov", "E_under"):
            operator = "p" if expr.operator == "P" else expr.operator
            return Over(joint([*expr.subjects, *expr.given], operator), joint(expr.given, operator))
        if isinstance(expr, Term):
            label, name, arguments = _outcome(expr, moving)
            return stand_in(label, name, arguments, False)
        if isinstance(expr, AppliedUndef):
            arguments = [_scalar(replaced(argument)) for argument in expr.args if isinstance(argument, Expr)]
            return stand_in(spelt(plain(expr)), expr.name, arguments, False)
        return expr.func(*map(replaced, expr.args)) if expr.has(Term, AppliedUndef) else expr

    return [replaced(side) for side in sides], positives


def _outcome(item: Basic, moving: frozenset[Expr]) -> tuple[str, str, tuple[Expr, ...]]:
    """How it is shown, which variable it is an outcome of, and the numbers that it varies with."""
    item = plain(item)
    if is_variable(item):
        return spelt(item), name_of(item).lower() if len(name_of(item)) == 1 else name_of(item), (_scalar(item),)
    if isinstance(item, Eq) and is_variable(item.lhs) and not item.rhs.has(Term, AppliedUndef):
        return spelt(item), _outcome(item.lhs, moving)[1], (_scalar(item.rhs),)
    varying = sorted(moving & free_variables(item), key=str)
    return spelt(item), spelt(item), tuple(map(_scalar, varying))


def _scalar(expr: Expr) -> Expr:
    return expr[1] if isinstance(expr, IndexedBase) else expr


def _arbitrary(name: str, arguments: Sequence[Expr]) -> Expr:
    """A smooth, positive, integrable function with no symmetry, which is the same wherever the name is."""
    random = Random(name)

    def number() -> Expr:
        return Rational(random.randint(300, 1300), 997)

    bumps = [exp(-((argument - number()) ** 2) * number() / 9) for argument in arguments]
    return number() * Mul(*bumps) * (2 + sin(Add(*(number() * argument / 2 for argument in arguments)) + number()))
