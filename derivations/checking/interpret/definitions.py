"""The definitions on a page that a step needs."""

from collections.abc import Sequence

from sympy import Expr, Integral, Product, Sum, Tuple

from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.randomness import NOISE
from derivations.checking.page.heads import is_sample_mean, is_variable, key_of, sizes_fixed_by, stem_of, uses_in
from derivations.checking.page.symbol_table import Fact
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.binding import depends, peel
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import OrderStatistic
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name, name_of, owner, vector
from derivations.terms.written import Over, Terms

_MOST_DEFINITIONS = 60


def needed_definitions(sides: Sequence[Expr], expansion: Expansion, unbound: set[Expr]) -> dict[Expr, Expr]:
    """The definitions of the symbols and vectors that the sides need, leaving out any that would close a circle."""
    definitions: dict[Expr, Expr] = {}
    bound = {limits[0] for side in sides for integral in atoms(side, Integral) for limits in integral.limits}
    waiting, seen = [name for side in sides for name in uses_in(side)], set()
    for name in waiting:
        if key_of(name) in seen or owner(name) in unbound | bound or name_of(name) in expansion.view.undefined:
            continue
        seen.add(key_of(name))
        facts = expansion.table.definitions(name, expansion.at, may_follow=name != expansion.own_head)
        fact = expansion.choose(name, [fact for fact in facts if _may_serve(fact, sides, expansion)])
        head, body = (
            (fact.head.name, expansion.body(fact, expansion)) if fact else (name, _customary(name, sides, expansion))
        )
        is_misshapen = body is not None and sizes_fixed_by(head, body) is None
        expansion.is_unsure |= is_misshapen or (fact is None and key_of(name) in expansion.table.obscure)
        if body is None or is_misshapen:
            continue
        if len(definitions) == _MOST_DEFINITIONS:
            raise OutOfReachError(words("step.too_many_definitions", count=_MOST_DEFINITIONS))
        if any(depends(part, head) for part in reached_from(body, definitions)):
            expansion.is_unsure = True
        else:
            definitions[head] = body
            waiting += uses_in(body)
    return definitions


def _may_serve(fact: Fact, sides: Sequence[Expr], expansion: Expansion) -> bool:
    """A definition that comes later counts only if it introduces a name, rather than restricting a free variable."""
    if noise := _noise_in(fact.value):  # in y = Xβ + ε, y is data to any step that does not speak of ε
        return any(depends(side, noise) for side in sides)
    if fact.statement.position < expansion.at.position or fact.statement.host == expansion.at.position:
        return True
    head = fact.head.name
    if fact.statement.is_implied or name_of(head) in expansion.table.arguments:
        return False
    is_marked = Name.of(name_of(head)).accents and not is_variable(fact.value)
    return bool(is_marked) or fact.value.has(Sum) or not all(depends(side, head) for side in sides)


def _noise_in(body: Expr) -> Matrix | None:
    terms = body.args if isinstance(body, Terms) else ()
    return next((term for term in terms if isinstance(term, Matrix) and stem_of(term) in NOISE), None)


def _customary(name: Expr, sides: Sequence[Expr], expansion: Expansion) -> Expr | None:
    """x̄ is the mean of the x_i, wherever the step sums over them."""
    data = vector(stem_of(name))
    for total in sorted(Tuple(*sides).atoms(Sum, Product, OrderStatistic), key=str) if is_sample_mean(name) else ():
        body, index, first, last = peel(total)
        entry = name.named(data[index]) if isinstance(name, Matrix) else data[index]
        if first == 1 and entry in uses_in(body):
            mean = Over(Sum(entry, (index, first, last)), last)
            return mean if expansion.takes_for_the_mean(name, entry) else None
    return None


def reached_from(expr: Expr, definitions: dict[Expr, Expr]) -> list[Expr]:
    """The expression, and the bodies of the definitions that it leads to."""
    parts, heads = [expr], list(definitions)
    for part in parts:
        for head in [head for head in heads if depends(part, head)]:
            heads.remove(head)
            parts.append(definitions[head])
    return parts
