"""Whether a claim follows by arithmetic or by algebra. "No" means only that it was not shown."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain

from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, Integral, Limit, Pow, S, Symbol, Tuple, oo
from sympy.core.function import AppliedUndef

from derivations.errors import OutOfReachError
from derivations.logic.arithmetic import holds_exactly
from derivations.logic.normal_form import are_equal, are_proportional, is_nonnegative, is_positive
from derivations.terms.binding import RANGED, free_variables
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import At, Partial, SimplexIntegral
from derivations.terms.parts import has
from derivations.terms.symbols import owner
from derivations.terms.unfolding import formals_of, parts_of, unfold, variables_read
from derivations.terms.written import Power

_LARGEST = 600  # distinct subexpressions

Rewriting = Callable[[Expr, Context], tuple[Expr, Context]]


def holds(claim: Claim, context: Context, rewritten: Rewriting | None = None) -> bool:
    """``rewritten`` puts something of equal value in place of an unfolded side, such as an integral's."""
    if claim.sign is Sign.PROPORTIONAL:
        claim = replace(claim, variables=tuple(_base(variable) for variable in claim.variables))
        context = context.freeing(*(head for head in context.definitions if owner(head) in map(owner, claim.variables)))
    pairs = [(At(expr, claim.left, claim.right), S.Zero) for expr in claim.solves] or [(claim.left, claim.right)]
    parts = parts_of(chain(*pairs), context.freeing_fixed())
    if not _is_within_reach(claim, parts, bool(rewritten)) or not context.are_numbers(parts):
        return False

    def by_arithmetic() -> bool:
        return claim.sign is not Sign.PROPORTIONAL and all(holds_exactly(a, claim.sign, b, context) for a, b in pairs)

    def by_algebra() -> bool:
        attempts = simplest_first(parts, claim.variables, context)
        return any(all(_follows(*pair, claim, attempt, rewritten) for pair in pairs) for attempt in attempts)

    # Arithmetic unfolds every name, and without values it helps only where they all cancel.
    if context.values or not any(map(free_variables, chain(*pairs))):
        return by_arithmetic() or by_algebra()
    return by_algebra() or by_arithmetic()


def is_same(first: Expr, second: Expr, context: Context) -> bool:
    """Whether the two differ only in how they are written."""
    if first == second:
        return True
    is_alike = first.args and (first.func, len(first.args)) == (second.func, len(second.args))
    if is_alike and all(is_same(a, b, context) for a, b in zip(first.args, second.args, strict=True)):
        return True
    if not (isinstance(first, Expr) and isinstance(second, Expr)):
        return False
    parts = parts_of([first, second], context.freeing_fixed())
    # With g = θ², ∂g/∂θ is not 0. Any definition that reads no varying name can stay folded.
    bare = Context(definitions={head: context.definitions[head] for head in _varying(parts, (), context)})
    claim = Claim(first, Sign.EQUAL, second)
    return context.are_numbers(parts) and _follows(first, second, claim, bare, _with_canonical_indices)


def _with_canonical_indices(expr: Expr, context: Context) -> tuple[Expr, Context]:
    return expr.as_dummy() if has(expr, *RANGED, Limit) else expr, context


def simplest_first(parts: Collection[Basic], variables: Iterable[Expr], context: Context) -> list[Context]:
    """Most steps hold whatever the statistics stand for, and are shorter with those left as names."""
    if any(
        isinstance(head, Indexed | Matrix) and not all(i.is_Symbol for i in head.indices)
        for head in context.definitions
    ):
        return []  # a sum cannot be unfolded if one of its entries has a definition of its own
    usable = {c: parts_of([c], context) for c in context.conditions if not c.has(Integral, SimplexIntegral)}
    context = replace(context, conditions=tuple(c for c in usable if context.are_numbers(usable[c])))
    heads = {head for part in parts if isinstance(part, Symbol | Indexed | Matrix) and (head := context.head_of(part))}
    # With g = θ², the condition ∂g/∂θ = c must not become 0 = c.
    heads -= _varying(parts, variables, context).union(*(_varying(each, (), context) for each in usable.values()))
    names = [head for head in heads if owner(head) not in context.values]
    # A matrix such as m_N has to be written out to cancel, but the sums over the data inside it need not be.
    summaries = [name for name in names if context.definitions[name].has(*RANGED)]
    has_between = summaries and any(isinstance(name, Matrix) for name in set(names) - set(summaries))
    return [context.freeing(*folded) for folded in (names, summaries if has_between else ()) if folded] + [context]


def throughout(domain: Domain, variable: Expr, context: Context) -> Context:
    """The context for every point of a range. What was known of one value of the variable, as k > 1, is forgotten."""

    def is_tied(formula: Basic) -> bool:
        return variable in variables_read(formula, context)

    def untied(own: Domain) -> Domain:
        return replace(
            own, lower=-oo if is_tied(own.lower) else own.lower, upper=oo if is_tied(own.upper) else own.upper
        )

    context = context.freeing(variable)
    domains = {name: own if name.has(variable) else untied(own) for name, own in context.domains.items()}
    conditions = tuple(condition for condition in context.conditions if not is_tied(condition))
    values = {name: value for name, value in context.values.items() if name != variable}
    return replace(context, domains={**domains, variable: domain}, conditions=conditions, values=values)


def _base(variable: Expr) -> Expr:
    return variable.args[0] if isinstance(variable, Pow | Power) else variable


def _is_within_reach(claim: Claim, parts: Collection[Basic], may_integrate: bool) -> bool:
    if claim.sign is Sign.ABOUT or (claim.sign is Sign.PROPORTIONAL and not claim.variables) or len(parts) > _LARGEST:
        return False
    has_limit = any(isinstance(part, Integral | SimplexIntegral | Limit) for part in parts)
    has_series = any(isinstance(part, RANGED) and part.args[-1].has(oo, -oo) for part in parts)
    # A derivative may not always pass under an integral sign, or into a series.
    if (has_limit or has_series) and any(isinstance(part, Partial) for part in parts):
        return False
    return may_integrate or not has_limit


def _varying(parts: Collection[Basic], variables: Iterable[Expr], context: Context) -> set[Expr]:
    """The heads of the definitions that read one of the variables, or one that a sum or a derivative makes vary."""
    varied = {*map(owner, variables), *(owner(v) for part in parts for v in _varied(part, context))}
    heads = {head for part in parts if varied and (head := context.head_of(part)) is not None}
    return {h for h in heads if varied & (variables_read(context.definitions[h], context) - formals_of(h))}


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
            yield from _moving(variable)
    elif isinstance(part, Indexed | Matrix | AppliedUndef) and (head := context.head_of(part)) is not None:
        for formal in head.args if isinstance(head, AppliedUndef) else head.indices:
            yield from _moving(formal)


def _moving(variable: Expr) -> frozenset[Expr]:
    """A matrix keeps its sizes while it varies."""
    return free_variables(Tuple(*(matrix.label for matrix in variable.atoms(Matrix))) or variable)
