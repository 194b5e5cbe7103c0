"""A row worked again from a changed left side, where the step is routine: differentiate, collect, simplify or solve."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace
from sympy import Expr, Mul, Symbol, nan, zoo
from sympy.core.function import AppliedUndef

from derivations.algebra.powers import Powers, cancel_gammas, in_factors
from derivations.algebra.rational import roots
from derivations.algebra.sums import tidy_sums
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.proof.derivation import Step
from derivations.terms.binding import depends
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.nodes import Partial
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain

_MOST_GROWTH = 18  # characters; a row that swells any more shows where the slip is


def redone(row: Step, left: Expr, context: Context) -> Iterator[Expr]:
    """Right sides for the row, now that it starts from ``left`` in ``context``."""
    right = plain(row.claim.right)

    with suppress(OutOfReachError):
        if row.claim.left.has(Partial):
            yield from _unless_swollen(_differentiated(left, context), right)
        elif row.claim.sign is Sign.PROPORTIONAL:
            yield from _unless_swollen(_collected(right * plain(left) / plain(row.claim.left), row, context), right)
        elif _simplified(row.claim.left, row.context) == right:
            yield from _unless_swollen(_simplified(left, context), right)


def numerator(row: Step, zero: Expr, unknown: Expr) -> Iterator[Expr]:
    """Left sides for an equation that says ``zero`` vanishes: its factors that hold the unknown."""
    if row.claim.right == 0:
        above, _ = in_factors(plain(zero), row.context).as_numer_denom()
        yield from (factor for factor in Mul.make_args(above) if factor.is_Add and depends(factor, unknown))


def only_root(row: Step, zero: Expr) -> Iterator[Expr]:
    with suppress(OutOfReachError):
        found = roots(plain(zero), row.claim.left) if isinstance(row.claim.left, Symbol) else []
        if len(found) == 1 and not found[0].is_number:
            yield from _unless_swollen(found[0], plain(row.claim.right))


def _collected(product: Expr, row: Step, context: Context) -> Expr:
    factors = Mul.make_args(Powers.of(product, context).expr)
    return Mul(*(factor for factor in factors if depends(factor, *row.claim.variables)))


def _simplified(side: Expr, context: Context) -> Expr:
    return in_factors(cancel_gammas(plain(side)), context)


def _differentiated(side: Expr, context: Context) -> Expr:
    functions = {head: body for head, body in context.definitions.items() if isinstance(head, AppliedUndef)}
    return tidy_sums(unfold(side, replace(context, definitions=functions)), split=False)


def _unless_swollen(new: Expr, old: Expr) -> Iterator[Expr]:
    if len(text(new)) <= len(text(old)) + _MOST_GROWTH and not new.has(nan, zoo):
        yield new
