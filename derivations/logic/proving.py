"""The attempt to prove, through the normal form, a claim that has survived the numerical test."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Basic, Expr, Indexed, Integral, Limit, Piecewise, S, Symbol
from sympy.core.function import AppliedUndef

from derivations.errors import OutOfReachError
from derivations.logic.normal_form import are_equal, are_proportional
from derivations.numeric.evaluate.frame import key_of
from derivations.numeric.evaluate.program import program_for
from derivations.terms.binding import RANGED, free_variables
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At, Partial, SimplexIntegral
from derivations.terms.symbols import owner
from derivations.terms.unfolding import unfold

_LARGEST = 600  # distinct subexpressions
_BEYOND_ALGEBRA = (Integral, SimplexIntegral, Limit, Piecewise)


def is_proved(claim: Claim, context: Context) -> bool:
    """Whether an equation, a proportionality or a solution follows by algebra."""
    if claim.sign not in (Sign.EQUAL, Sign.PROPORTIONAL):
        return False
    pairs = [(At(expr, claim.left, claim.right), S.Zero) for expr in claim.solves] or [(claim.left, claim.right)]
    parts = {part for pair in pairs for side in pair for part in program_for(context).parts(side)}
    if len(parts) > _LARGEST or any(isinstance(part, _BEYOND_ALGEBRA) for part in parts):
        return False
    if any(isinstance(head, Indexed) and not all(i.is_Symbol for i in head.indices) for head in context.definitions):
        return False  # a sum cannot be unfolded if one of its entries has a definition of its own
    context = replace(context, conditions=tuple(c for c in context.conditions if not c.has(Integral, SimplexIntegral)))
    # Most steps hold whatever the statistics stand for, and are shorter with those left as names.
    names = _constant_names(parts, claim, context)
    contexts = [context.freeing(*names), context] if names else [context]
    return any(all(_follows(*pair, claim, attempt) for pair in pairs) for attempt in contexts)


def _follows(left: Expr, right: Expr, claim: Claim, context: Context) -> bool:
    try:
        left, right = unfold(left, context), unfold(right, context)
        if left.has(S.NaN, S.ComplexInfinity):
            return False
        if claim.sign is Sign.PROPORTIONAL:
            return are_proportional(left, right, claim.variables, context)
        return left == right or are_equal(left, right, context)
    except (OutOfReachError, RecursionError):
        return False


def _constant_names(parts: set[Basic], claim: Claim, context: Context) -> list[Expr]:
    """The defined symbols and entries that no sum, derivative or call in the claim makes vary."""
    varied = {key_of(v) for part in (*parts, *claim.variables) for v in _varied(part, claim, context)}
    program = program_for(context)
    heads = {head for part in parts if isinstance(part, Symbol | Indexed) and (head := context.head_of(part))}
    return [
        head
        for head in heads
        if owner(head) not in context.values
        and varied.isdisjoint(program.compile(context.definitions[head]).reads - set(map(str, head.args[1:])))
    ]


def _varied(part: Basic, claim: Claim, context: Context) -> Iterator[Expr]:
    if part in claim.variables:
        yield part
    if isinstance(part, RANGED):
        yield from (limits[0] for limits in part.args[1:])
    elif isinstance(part, Partial | At):
        for variable in part.args[1:] if isinstance(part, Partial) else part.args[1:2]:
            yield from free_variables(variable)
    elif isinstance(part, Indexed | AppliedUndef) and (head := context.head_of(part)) is not None:
        for formal in head.indices if isinstance(head, Indexed) else head.args:
            yield from free_variables(formal)
