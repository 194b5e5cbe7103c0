"""A row worked again from a changed left side, where the step is routine: differentiate, collect, simplify or solve."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import Expr, Mul, Symbol, nan, zoo
from sympy.core.function import AppliedUndef

from derivations.algebra.binding import depends
from derivations.algebra.nodes import Partial
from derivations.algebra.powers import Powers, cancel_gammas, in_factors
from derivations.algebra.rational import roots
from derivations.algebra.scope import Scope
from derivations.algebra.sums import tidy_sums
from derivations.algebra.unfolding import unfold
from derivations.algebra.written import plain
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.proof.claim import Sign
from derivations.proof.derivation import Step

_MOST_GROWTH = 18  # characters; a row that swells any more shows where the slip is


def redone(row: Step, left: Expr, scope: Scope) -> Iterator[Expr]:
    """Right sides for the row, now that it starts from ``left`` in ``scope``."""
    right = plain(row.claim.right)

    with suppress(OutOfReachError):
        if row.claim.left.has(Partial):
            yield from _unless_swollen(_differentiated(left, scope), right)
        elif row.claim.sign is Sign.PROPORTIONAL:
            yield from _unless_swollen(_collected(right * plain(left) / plain(row.claim.left), row, scope), right)
        elif _simplified(row.claim.left, row.scope) == right:
            yield from _unless_swollen(_simplified(left, scope), right)


def numerator(row: Step, zero: Expr, unknown: Expr) -> Iterator[Expr]:
    """Left sides for an equation that says ``zero`` vanishes: its factors that hold the unknown."""
    if row.claim.right == 0:
        above, _ = in_factors(plain(zero), row.scope).as_numer_denom()
        yield from (factor for factor in Mul.make_args(above) if factor.is_Add and depends(factor, unknown))


def only_root(row: Step, zero: Expr) -> Iterator[Expr]:
    with suppress(OutOfReachError):
        found = roots(plain(zero), row.claim.left) if isinstance(row.claim.left, Symbol) else []
        if len(found) == 1 and not found[0].is_number:
            yield from _unless_swollen(found[0], plain(row.claim.right))


def _collected(product: Expr, row: Step, scope: Scope) -> Expr:
    factors = Mul.make_args(Powers.of(product, scope).expr)
    return Mul(*(factor for factor in factors if depends(factor, *row.claim.variables)))


def _simplified(side: Expr, scope: Scope) -> Expr:
    return in_factors(cancel_gammas(plain(side)), scope)


def _differentiated(side: Expr, scope: Scope) -> Expr:
    functions = {head: body for head, body in scope.definitions.items() if isinstance(head, AppliedUndef)}
    return tidy_sums(unfold(side, replace(scope, definitions=functions)), split=False)


def _unless_swollen(new: Expr, old: Expr) -> Iterator[Expr]:
    if len(text(new)) <= len(text(old)) + _MOST_GROWTH and not new.has(nan, zoo):
        yield new
