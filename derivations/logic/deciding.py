"""Whether a claim follows by arithmetic or by algebra. "No" means only that it was not shown."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from sympy import Basic, Expr, Indexed, Integral, Limit, S, Symbol
from sympy.core.function import AppliedUndef

from derivations.errors import OutOfReachError
from derivations.logic.arithmetic import holds_exactly
from derivations.logic.normal_form import are_equal, are_proportional, is_nonnegative, is_positive
from derivations.terms.binding import RANGED, free_variables
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At, Partial, SimplexIntegral
from derivations.terms.symbols import owner
from derivations.terms.unfolding import parts_of, unfold, variables_read
from derivations.terms.written import plain

_LARGEST = 600  # distinct subexpressions

Rewriting = Callable[[Expr, Context], tuple[Expr, Context]]


def holds(claim: Claim, context: Context, rewritten: Rewriting | None = None) -> bool:
    """``rewritten`` puts something of equal value in place of an unfolded side, such as an integral's."""
    parts = parts_of(claim.parts, context.freeing_fixed())
    if claim.sign is Sign.ABOUT or len(parts) > _LARGEST or not context.are_numbers(parts):
        return False
    pairs = [(At(expr, claim.left, claim.right), S.Zero) for expr in claim.solves] or [(claim.left, claim.right)]
    if not rewritten and any(isinstance(part, Integral | SimplexIntegral | Limit) for part in parts):
        return False
    if claim.sign is not Sign.PROPORTIONAL and all(holds_exactly(a, claim.sign, b, context) for a, b in pairs):
        return True
    attempts = simplest_first(parts, claim.variables, context)
    return any(all(_follows(*pair, claim, attempt, rewritten) for pair in pairs) for attempt in attempts)


def is_same(first: Expr, second: Expr) -> bool:
    """Whether the two differ only in how they are written."""
    if first == second:
        return True
    is_alike = first.args and (first.func, len(first.args)) == (second.func, len(second.args))
    if is_alike and all(map(is_same, first.args, second.args)):
        return True
    if not (isinstance(first, Expr) and isinstance(second, Expr)):
        return False
    return plain(first).as_dummy() == plain(second).as_dummy() or _is_identity(first, second)


def simplest_first(parts: Iterable[Basic], variables: Iterable[Expr], context: Context) -> list[Context]:
    """Most steps hold whatever the statistics stand for, and are shorter with those left as names."""
    if any(isinstance(head, Indexed) and not all(i.is_Symbol for i in head.indices) for head in context.definitions):
        return []  # a sum cannot be unfolded if one of its entries has a definition of its own
    context = replace(context, conditions=tuple(c for c in context.conditions if not c.has(Integral, SimplexIntegral)))
    parts = list(parts)
    varied = {*map(owner, variables), *(owner(v) for part in parts for v in _varied(part, context))}
    heads = {head for part in parts if isinstance(part, Symbol | Indexed) and (head := context.head_of(part))}
    names = [
        head
        for head in heads
        if owner(head) not in context.values
        and varied.isdisjoint(variables_read(context.definitions[head], context) - set(head.args[1:]))
    ]
    return [context.freeing(*names), context] if names else [context]


def _is_identity(first: Expr, second: Expr) -> bool:
    return _follows(first, second, Claim(first, Sign.EQUAL, second), Context(), None)


def _follows(left: Expr, right: Expr, claim: Claim, context: Context, rewritten: Rewriting | None) -> bool:
    try:
        left, right = unfold(left, context), unfold(right, context)
        if rewritten:
            left, context = rewritten(left, context)
            right, context = rewritten(right, context)
        if left.has(S.NaN, S.ComplexInfinity):
            return False
        match claim.sign:
            case Sign.PROPORTIONAL:
                return are_proportional(left, right, claim.variables, context)
            case Sign.EQUAL:
                return left == right or are_equal(left, right, context)
        gap = left - right if claim.sign in (Sign.GREATER, Sign.AT_LEAST) else right - left
        return (is_positive if claim.sign in (Sign.GREATER, Sign.LESS) else is_nonnegative)(gap, context)
    except (OutOfReachError, RecursionError):
        return False


def _varied(part: Basic, context: Context) -> Iterator[Expr]:
    """The variables that a sum, a derivative or a call makes vary."""
    if isinstance(part, RANGED):
        yield from (limits[0] for limits in part.args[1:])
    elif isinstance(part, Partial | At | SimplexIntegral):
        for variable in part.args[1:] if isinstance(part, Partial) else part.args[1:2]:
            yield from free_variables(variable)
    elif isinstance(part, Indexed | AppliedUndef) and (head := context.head_of(part)) is not None:
        for formal in head.indices if isinstance(head, Indexed) else head.args:
            yield from free_variables(formal)
